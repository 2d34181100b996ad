-- Refuses to compare an enum field with a string that is none of its names. An enum reads as a plain string, so the
-- rewritten source also hands over what the string was read from: see syntax/comparisons.lua.
local constants = require("formic.base.constants")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local is_array = require("formic.language.sequences").is_array
local wording = require("formic.base.wording")

local tonumber, type, typeof = tonumber, type, ffi.typeof

---@type table<any, table<string, formic.Field>> By the number of a view's C type, or by a message's table.
local by_owner = setmetatable({}, { __mode = "k" })

local enums = {
  ---@type table<string, boolean> The names of all the model's enums.
  names = {},
  ---@type table<string, table<string, boolean>> Those of all the enums called the same, which one function may serve.
  by_field = {},
}

---@param fields formic.Field[]
---@return table<string, formic.Field>
local function enums_among(fields)
  local found = {}
  for _, field in ipairs(fields) do
    for _, name in ipairs(field.names or {}) do
      local has = enums.by_field[field.name] or {}
      found[field.name], enums.by_field[field.name] = field, has
      has[name], enums.names[name] = true, true
    end
  end
  return found
end

---@param owner ffi.ctype*|table The type of some views, or one message.
---@param fields formic.Field[]
function enums.register(owner, fields)
  by_owner[type(owner) == "table" and owner or tonumber(typeof(owner))] = enums_among(fields)
end

local declared = false

---@param model formic.Declarations
function enums.declare(model)
  enums.register(typeof(model.global_access.handle), model.globals)
  declared = true
  for _, owners in ipairs({ { model.space }, model.kinds, model.links, model.actions, model.events, model.messages }) do
    for _, owner in pairs(owners) do
      enums_among(owner.fields)
    end
  end
end

---@type table<string, table<string, boolean>> By a field's name and a string: whether no such enum may have it.
local doubtful = constants({}, function(key)
  return constants({}, function(name)
    local has = enums.by_field[key]
    return not declared or has ~= nil and not has[name]
  end)
end)

---@param field formic.Field
---@param shown string The string, as a message shows it.
---@param literal? string The string, if the source spells it out.
---@return string
function enums.complaint(field, shown, literal)
  local advice = wording.nearest(literal, field.names) and "" or "; nil or false can stand for none of them"
  return ("%s.%s is never %s; %s%s"):format(
    field.owner,
    field.name,
    shown,
    wording.suggest(literal, field.names),
    advice
  )
end

---@param owner any
---@param key any
---@param name string
---@param literal? boolean
local function check(owner, key, name, literal)
  local fields = by_owner[type(owner) == "cdata" and tonumber(typeof(owner)) or type(owner) == "table" and owner]
  local field = fields and fields[key]
  if field and not enums.by_field[key][name] then
    errors.fail("%s", enums.complaint(field, wording.describe(name), literal and name or nil))
  end
end

local names = enums.names

---@param array any What an element may have been read from.
---@param name string
---@param spelt? boolean
local function check_element(array, name, spelt)
  local field = is_array(array) and array._field
  if field and not (spelt and enums.by_field[field.name] or names)[name] then
    errors.fail("%s", enums.complaint(field, wording.describe(name), spelt and name or nil))
  end
end

---`a == b`. A string that is not written out may have come from another enum, so it may be any enum's name.
---@param a any
---@param a_owner any What `a` was read from, if it was,
---@param a_key any and by which key.
---@param b any
---@param b_owner any
---@param b_key any
---@param literal? boolean The source spells out the key of one, and the other.
---@param spelt? boolean It spells out the other, at least.
---@return boolean
function enums.equal(a, a_owner, a_key, b, b_owner, b_key, literal, spelt)
  if type(a) == "string" and type(b) == "string" then
    if type(a_key) == "number" then
      check_element(a_owner, b, spelt)
    elseif a_key and (literal and doubtful[a_key][b] or not literal and not names[b]) then
      check(a_owner, a_key, b, literal)
    end
    if type(b_key) == "number" then
      check_element(b_owner, a, spelt)
    elseif b_key and (literal and doubtful[b_key][a] or not literal and not names[a]) then
      check(b_owner, b_key, a, literal)
    end
  end
  return a == b
end

return enums
