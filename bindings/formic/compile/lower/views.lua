-- Entities, links, cells, globals and an action's arguments: making their views, and reading and writing their fields.
local array_items = require("formic.compile.lower.array_items")
local callers = require("formic.language.callers")
local checks = require("formic.compile.lower.checks")
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local kind_methods = require("formic.language.kind_methods")
local no_space = require("formic.language.no_space")
local numbers = require("formic.compile.lower.numbers")
local rows = require("formic.language.verbs")
local wording = require("formic.base.wording")
local texts = require("formic.compile.lower.texts")
local type_rows = require("formic.language.types")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local HIDDEN = require("formic.language.parameters").field.says.hidden

-- These have the members of another sort.
local MEMBERS_OF = { step = "cell", ["link kind"] = "kind" }

local views = {}

---@param b formic.Lowering
---@return formic.Access access That of the views which a callback finds.
local function found_access(b)
  return (b.mode == "full" or b.mode == "measure") and "full" or "other"
end

---@param b formic.Lowering
---@param kind formic.KindDeclaration|formic.LinkDeclaration
---@param slot formic.Operand
---@param access? formic.Access
---@return formic.Value
function views.entity(b, kind, slot, access)
  access = access or found_access(b)
  local atom = { sort = fields.owner(kind).sort, kind = kind, access = access }
  atom.payload = access == "own" and b.mode ~= "apply" and { ref = slot } or nil
  return values.of(b:atom(access .. kind.number, atom), { ref = slot })
end

---@param b formic.Lowering
---@param x formic.Operand
---@param y formic.Operand
---@param z? formic.Operand
---@param index? formic.Operand Given for the callback's own cell.
---@return formic.Value
function views.cell(b, x, y, z, index)
  local access = index and "own" or found_access(b)
  local atom = { sort = "cell", access = access, deep = z ~= nil }
  atom.payload = index and { ref = index, x = x, y = y, z = z }
  return values.of(b:atom(access .. "cell", atom), { ref = index or b.space.index(b, x, y, z), x = x, y = y, z = z })
end

---@param b formic.Lowering
---@param atom formic.Atom The handle of a kind, a link kind, a channel or an action.
---@return any declaration
function views.declaration(b, atom)
  for _, declaration in ipairs(b.model[atom.sort:gsub(" kind$", "") .. "s"]) do
    if declaration.name == atom.value.name then
      return declaration
    end
  end
  return b:refuse_mistake(types.describe(atom) .. " belongs to another model")
end

---@param b formic.Lowering
---@param ref formic.FieldRef
---@param op string
---@param instruction table
---@return formic.Value
function views.decode(b, ref, op, instruction)
  local row, names = ref.row, ref.field.names
  if row.real then
    local heading = ref.field.heading or nil
    return numbers.real(b, heading and 0, heading and type_rows.LAST_HEADING, op, instruction)
  elseif row.name == "bool" then
    instruction.type = "bool"
    return values.boolean(b:emit(op, instruction))
  elseif names then
    local stored, atoms, ids = b:emit_whole(0, #names - 1, op, instruction), {}, {}
    for i, name in ipairs(names) do
      atoms[i] = b:atom_of(name)
      ids[i], ids.scattered = atoms[i].id, ids.scattered or atoms[i].id ~= atoms[1].id + i - 1
    end
    local tag = #names == 1 and ids[1] or ids.scattered and b:constant_item(ids, stored) or b:plus(stored, ids[1])
    return { atoms = types.sorted(atoms), tag = tag }
  end
  local value = numbers.whole(b, math.min(row.low, 0), row.high, op, instruction)
  if row.name == "id" then
    value.low = row.low
    return values.select(b, b:compare(value.int, ">", 0), value, values.none)
  end
  return value
end

---@param field formic.Field
---@param why? string
---@return fun(shown: string, atom: formic.Atom): string
local function misfit(field, why)
  return function(shown, atom)
    return type_rows.misfit(field, atom.value, why, shown)
  end
end

---Fails unless a number is whole, and within a type's range.
---@param b formic.Lowering
---@param field formic.Field
---@param value formic.Value
---@return formic.Value
local function encode_whole(b, field, value)
  local row, at = type_rows.named[field.type], value.int or value.real
  local fits = types.within(value, row.low, row.high) or b:is_within(at, row.low, row.high)
  fits = b:both(fits, b:is_whole(at))
  checks.fail_if(b, b:negation(fits), misfit(field)(checks.SHOWN, types.NUMBER), value.real)
  return values.number(b:to_whole(at, row.low, row.high))
end

---Fails if a value does not fit a field.
---@param b formic.Lowering
---@param field formic.Field
---@param value? formic.Value
---@param as_is? boolean A number is neither checked nor rounded, as that of a filter.
---@return formic.Value number What is stored.
function views.encode(b, field, value, as_is)
  local row, places = type_rows.named[field.type], field.names and type_rows.domain(field).places
  value = checks.expect(b, texts.match(b, value or values.none, field.names or {}), function(atom)
    return places and atom.sort == "string" and places[atom.value]
      or not places and atom.sort == row.lua_type
      or row.name == "id" and (atom.sort == "entity" or atom == types.NIL)
  end, misfit(field))
  if places or row.name == "bool" then
    return values.number(values.by_tag(b, value, function(atom)
      return places and places[atom.value] or atom.id
    end))
  elseif row.name == "id" then
    return flow.split(b, value, function(one, atom)
      return {
        atom == types.NUMBER and encode_whole(b, field, one)
          or atom == types.NIL and values.number(0)
          or views.read(b, one, b:lift("id")),
      }
    end)[1]
  elseif as_is then
    return value
  elseif field.heading then
    checks.fail_unless_finite(b, value, misfit(field)(checks.SHOWN, types.NUMBER))
    return numbers.real(b, 0, type_rows.LAST_HEADING, "wrap_degrees", { value.real })
  elseif not row.real then
    return encode_whole(b, field, value)
  elseif not row.overflow then
    return value.low and value or numbers.real(b, nil, nil, "canonical", { value.real })
  end
  local overflows = not types.within(value, -1e38, 1e38) and b:emit("overflows_f32", { value.real })
  checks.fail_if(b, overflows, misfit(field, row.overflow)(checks.SHOWN, types.NUMBER), value.real)
  return numbers.real(b, nil, nil, "round_f32", { value.real })
end

---An entity from `world:get` may be of any kind, so to use what only another kind has is no sign of a mistake.
---@param b formic.Lowering
---@param atom formic.Atom
---@param name any
---@return boolean lacks Whether it is an entity that lacks a field or a method which another kind has.
local function is_of_another_kind(b, atom, name)
  if atom.sort ~= "entity" or rows.of.entity[name] or atom.kind.methods[name] or fields.find(b.model, atom, name) then
    return false
  end
  for _, kind in ipairs(b.model.kinds) do
    if kind.methods[name] or fields.find(b.model, { sort = "entity", kind = kind }, name) then
      return true
    end
  end
  return false
end

---@param kind formic.KindDeclaration
---@return string[]
local function field_names(kind)
  local names = {}
  for i, field in ipairs(kind.fields) do
    names[i] = field.name
  end
  return names
end

---@param atom formic.Atom An entity.
---@param name any
---@return string
local function lacking(atom, name)
  return kind_methods.lacking(types.describe(atom), name, "entity", field_names(atom.kind), atom.kind.methods)
end

---For the same reason, a field that this kind lacks or hides is an error only if the line runs with this kind.
---@param b formic.Lowering
---@param owner formic.FieldOwner
---@param name any
---@return boolean have Whether it is an entity, and some kind has such a field: in `state`, if its own is memory.
function views.other_kinds_have(b, owner, name)
  local own = fields.find(b.model, owner, name)
  for _, kind in ipairs(owner.sort == "entity" and b.model.kinds or {}) do
    local ref = fields.find(b.model, { sort = "entity", kind = kind }, name)
    if ref and not (own and ref.field.memory) then
      return true
    end
  end
  return false
end

---@param kind formic.KindDeclaration
---@param name string
---@return string complaint As runtime/columns.lua has it.
function views.no_field(kind, name)
  local advice = wording.suggest(name, field_names(kind))
  return ("%s has no field %s; %s"):format(wording.a(kind.name), wording.describe(name), advice)
end

---Fails or refuses, for a verb that is given the name of a field which is missing or hidden.
---@param b formic.Lowering
---@param owner formic.FieldOwner
---@param name string
---@return any never
function views.unnamed(b, owner, name)
  if not views.other_kinds_have(b, owner, name) then
    b:refuse_mistake(wording.describe(name) .. " is no field that can be named here")
  end
  local ref = fields.find(b.model, owner, name)
  return checks.fail_if(
    b,
    true,
    ref and HIDDEN:format(ref.field.owner, name) or views.no_field(assert(owner.kind), name)
  )
end

---Fails unless a value has a method, where some kind has one of that name.
---@param b formic.Lowering
---@param object formic.Value
---@param name string
---@return formic.Value
function views.expect_method(b, object, name)
  return checks.expect(b, object, function(atom)
    return not (kind_methods.names[name] and is_of_another_kind(b, atom, name))
  end, function(_, atom)
    return lacking(atom, name)
  end)
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param name any
---@param within? integer The mark of a call: see language/kind_methods.lua.
---@return function? method The one that the name means, on an entity or on its kind.
function views.method(b, atom, name, within)
  local kind = atom.sort == "entity" and atom.kind or atom.sort == "kind" and views.declaration(b, atom)
  return kind and kind_methods.find(kind, name, within and b.frame.source.path .. ":" .. within) or nil
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param key formic.Value One thing, which is none of its fields.
---@return any
local function refuse_key(b, atom, key)
  local known, name = types.known(key)
  if not known then
    b:refuse("it names a field by a string or a number that is made at run time", "choose among the fields with `if`")
  elseif (rows.of[atom.sort] or {})[name] then
    b:refuse(("it takes `%s` of %s as a value"):format(name, types.describe(atom)), "call it with a colon, or read it")
  end
  if is_of_another_kind(b, atom, name) then
    checks.fail_if(b, true, lacking(atom, name))
  end
  return b:refuse_mistake(("%s has no field %s"):format(types.describe(atom), wording.describe(name)))
end

---@param b formic.Lowering
---@param atom formic.Atom
---@return boolean
function views.is_read_only(b, atom)
  return atom.access ~= "own" and not callers.modes[b.mode].free
end

---Fails if a field is the memory of another. A turn with full access may have found its own entity.
---@param b formic.Lowering
---@param object formic.Value One thing.
---@param ref formic.FieldRef
function views.check_memory(b, object, ref)
  local atom = object.atoms[1]
  if atom.access ~= "other" or not ref.field.memory then
    return
  elseif views.is_read_only(b, atom) then
    local is_shown_elsewhere = views.other_kinds_have(b, atom, ref.field.name)
    checks.fail_if(b, is_shown_elsewhere, HIDDEN:format(ref.field.owner, ref.field.name))
    b:refuse_mistake("it reads the memory of another entity")
  end
  local is_own = b:emit("has_turn", { object.ref, kind = atom.kind })
  checks.fail_if(b, b:negation(is_own), HIDDEN:format(ref.field.owner, ref.field.name))
end

---Reads a field, whoever may see it.
---@param b formic.Lowering
---@param object formic.Value One thing.
---@param ref formic.FieldRef
---@return formic.Value
function views.load(b, object, ref)
  if ref.field.shape then
    return array_items.view(b, object, ref)
  end
  return views.decode(b, ref, object.atoms[1].access == "other" and "look" or "read", { object.ref or 0, field = ref })
end

---Writes a field, whoever may write it.
---@param b formic.Lowering
---@param object formic.Value One thing.
---@param ref formic.FieldRef
---@param stored formic.Value
function views.store(b, object, ref, stored)
  local foreign = object.atoms[1].access == "other" and ref or nil
  b:emit("write", { object.ref or 0, stored.real, field = ref, foreign = foreign })
end

---@param b formic.Lowering
---@param object formic.Value One thing, and no table.
---@param key formic.Value One thing.
---@return formic.Value
function views.read(b, object, key)
  local atom, name = object.atoms[1], key.atoms[1].value
  local ref, row = fields.find(b.model, atom, name), (rows.of[MEMBERS_OF[atom.sort] or atom.sort] or {})[name]
  local method = views.method(b, atom, name)
  if method then
    return b:lift(method)
  elseif not ref then
    local is_member = row and row.member and (atom.sort ~= "step" or b.space.sizes[name])
    local unplaced = is_member and no_space.refusal(b.model.space, row)
    if unplaced then
      checks.fail_if(b, true, unplaced)
    end
    return is_member and row.lower(b, object, name) or refuse_key(b, atom, key)
  elseif ref.action then
    return views.decode(b, ref, "argument", { field = ref })
  end
  views.check_memory(b, object, ref)
  return views.load(b, object, ref)
end

---@param b formic.Lowering
---@param atom formic.Atom A view.
---@param what string That is written.
---@param is_field? boolean False if nobody can write that.
function views.check_writable(b, atom, what, is_field)
  if is_field ~= false and b.mode == "measure" then
    b:refuse("a measure only reads", "change the world in model:after instead")
  elseif is_field == false or views.is_read_only(b, atom) then
    b:refuse_mistake(("it writes %s, which it may not"):format(what))
  end
end

---@param b formic.Lowering
---@param object formic.Value One thing, and no table that the callback made.
---@param key formic.Value One thing.
---@return formic.FieldRef ref The field that they name, which the callback may write.
function views.writable(b, object, key)
  local atom, name = object.atoms[1], key.atoms[1].value
  local ref = fields.find(b.model, atom, name)
  if not ref and atom.sort == "entity" and not (rows.of.entity[name] or atom.kind.methods[name]) then
    refuse_key(b, atom, key)
  end
  local what = ("%s of %s"):format(types.describe(key.atoms[1]), types.describe(atom))
  views.check_writable(b, atom, what, ref ~= nil and not ref.action)
  ---@cast ref -nil
  views.check_memory(b, object, ref)
  return ref
end

return views
