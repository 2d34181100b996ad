-- Checks the keys and tests that a set's methods are given, and the numbers that they give.
local array_types = require("formic.language.array_types")
local checks = require("formic.compile.lower.checks")
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local links = require("formic.language.links")
local no_space = require("formic.language.no_space")
local rows = require("formic.language.verbs")
local says = require("formic.language.sets").says
local sets = require("formic.compile.lower.sets")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")
local wording = require("formic.base.wording")

local NO_NUMBERS = require("formic.language.parameters").summable_field.says.wrong

local keys = {}

---@param b formic.Lowering
---@param value formic.Value A number or a boolean.
---@return formic.Value
local function as_number(b, value)
  return flow.divide(b, value, types.is_number, function(number)
    return { number }
  end, function(flag)
    return { values.number(b:select(values.test(b, flag, types.is_truthy), 1, 0)) }
  end)[1]
end

---Keeps those whose built-in member has a value, or else those whose has not.
---@type formic.SetStage
local MEMBER = {
  test = function(b, member, passes, name, wanted)
    local given = sets.apply(b, name, member)
    local held = types.only(given, "entity") and views.read(b, given, b:lift("id")) or as_number(b, given)
    local holds = b:compare(held.int or held.real, "==", wanted.int or wanted.real)
    return passes and holds or not passes and b:negation(holds)
  end,
}

---@param b formic.Lowering
---@param owner? formic.FieldOwner
---@param named table<string, formic.FieldRef|true> It gains the owner's fields, and true for each built-in member.
---@return table<string, formic.FieldRef|true> named
local function add_names(b, owner, named)
  for name, row in pairs(owner and rows.of[owner.sort] or {}) do
    named[name] = row.member or named[name]
  end
  for _, ref in ipairs(owner and fields.all(b.model, owner) or {}) do
    named[ref.field.name] = ref
  end
  return named
end

---@param b formic.Lowering
---@param set formic.Chain Of views.
---@param name string
---@return formic.FieldOwner owner Of the field or the member that has that name.
local function owner_of(b, set, name)
  local form, members = set[1].form, {}
  local way = form.way and form.way(unpack(set[1]))
  for member, row in pairs(way and rows.of.entity or {}) do
    members[member] = row.member and not no_space.refusal(b.model.space, row)
  end
  local owner, complaint
  if way then
    owner, complaint = links.owner_of(way, name, members)
    checks.fail_if(b, complaint ~= nil, complaint or "")
  end
  return way and owner == "link" and fields.owner(way.link) or form.owner(unpack(set[1]))
end

---@param b formic.Lowering
---@param set formic.Chain
---@param given formic.Value
---@param wrong string A message, with %s for the method and for what it was given.
---@param method string
---@param go fun(key?: formic.Value, ref?: formic.FieldRef): formic.Value[]? For each function or name that it may be.
---@return formic.Value[]
local function resolve(b, set, given, wrong, method, go)
  local form = set[1].form
  given = checks.expect(b, given, function(atom)
    return types.is_function(atom) or form.plain and atom == types.NIL or not form.plain and types.is_string(atom)
  end, function(shown)
    return (form.plain and says.no_name or wrong):format(method, shown)
  end)
  local named = add_names(b, form.owner and form.owner(unpack(set[1])), {})
  add_names(b, form.way and fields.owner(form.way(unpack(set[1])).link), named)
  return flow.split(b, texts.match(b, given, wording.names(named)), function(key, atom)
    if not types.is_string(atom) then
      return go(atom ~= types.NIL and key or nil)
    end
    checks.expect(b, key, types.is_known, function(shown)
      return ("there is no field %s; %s"):format(shown, wording.suggest(nil, wording.names(named)))
    end)
    local owner = owner_of(b, set, atom.value)
    local ref = add_names(b, owner, {})[atom.value]
    if not ref or ref ~= true and ref.field.memory and b.mode ~= "full" and b.mode ~= "measure" then
      views.unnamed(b, owner, atom.value)
    elseif ref ~= true and ref.field.shape then
      checks.fail_if(b, true, array_types.not_single(ref.field, method))
    end
    return go(key, ref ~= true and ref or nil)
  end)
end

---Fails if a key that must give numbers names an end of a link.
---@param b formic.Lowering
---@param method string
---@param key formic.Value One function, or the name of a built-in member.
function keys.check_no_end(b, method, key)
  local name = key.atoms[1].value
  if name == "from" or name == "to" then
    checks.fail_if(b, true, NO_NUMBERS:format(method, wording.describe(name), "entity"))
  end
end

---@param b formic.Lowering
---@param set formic.Chain
---@param method string
---@param given formic.Value
---@param numeric boolean Whether it must give numbers.
---@param go fun(key?: formic.Value, ref?: formic.FieldRef): formic.Value[]?
---@return formic.Value[]
function keys.key(b, set, method, given, numeric, go)
  return resolve(b, set, given, says.no_key, method, function(key, ref)
    if numeric and ref and not ref.row.summable then
      checks.fail_if(b, true, NO_NUMBERS:format(method, wording.describe(ref.field.name), ref.field.type))
    elseif numeric and key and not ref then
      keys.check_no_end(b, method, key)
    end
    return go(key, ref)
  end)
end

---@param b formic.Lowering
---@param value formic.Value That a `bool` field must have.
---@return formic.Value value True for nil.
local function or_true(b, value)
  return flow.divide(b, value, types.is_present, function(given)
    return { given }
  end, function()
    return { values.boolean(true) }
  end)[1]
end

---@param b formic.Lowering
---@param field formic.Field
---@param value formic.Value That a filter wants in it.
---@return formic.Value number As it is stored.
function keys.wanted(b, field, value)
  return views.encode(b, field, field.type == "bool" and or_true(b, value) or value, true)
end

---@param b formic.Lowering
---@param set formic.Chain
---@param method string
---@param test formic.Value
---@param value formic.Value
---@param passes boolean False for those that fail the test.
---@param go fun(set: formic.Chain): formic.Value[]? Given the set with that stage.
---@return formic.Value[]
function keys.test(b, set, method, test, value, passes, go)
  return resolve(b, set, test, says.no_test, method, function(key, ref)
    local stage = { form = sets.TEST, passes, key }
    if key and types.only(key, "string") then
      local name = key.atoms[1].value
      local wanted = keys.wanted(b, ref and ref.field or rows.member_field(owner_of(b, set, name).sort, name), value)
      stage = { form = ref and sets.FIELD or MEMBER, passes, ref or key, wanted }
    end
    return go(sets.with(set, stage))
  end)
end

---@param atom formic.Atom
---@return boolean
local function is_summable(atom)
  return atom == types.NUMBER or atom.sort == "boolean"
end

---@param b formic.Lowering
---@param method string
---@param key? formic.Value
---@param member formic.Value[]
---@return formic.Value number
function keys.number(b, method, key, member)
  return as_number(b, checks.expect_shown(b, sets.apply(b, key, member), is_summable, says.no_number, method))
end

---@param b formic.Lowering
---@param method string
---@param key? formic.Value
---@param member formic.Value[]
---@return formic.Value number Not NaN.
function keys.ordered(b, method, key, member)
  local number = keys.number(b, method, key, member)
  checks.fail_if(b, not number.low and b:negation(b:compare(number.real, "==", number.real)), says.nan:format(method))
  return number
end

return keys
