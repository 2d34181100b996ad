-- A Lua value while it is lowered: its type, and the operands that hold it at run time.
local copy = require("formic.base.copy")
local ir = require("formic.compile.ir.instructions")
local types = require("formic.compile.lower.types")

---Each operand but the tag is there only if the type needs it.
---@class formic.Value: formic.Type
---@field tag formic.Operand The id of the atom that it is.
---@field real? any The number.
---@field int? any The same as an integer, if it is whole. It is `real` too, unless that may be -0.
---@field ref? formic.Operand An entity's slot, a cell's index, or the row of a link or a table: see records.lua.
---@field x? formic.Operand The column of a cell or of a path's step. For an array, see array_items.lua.
---@field y? formic.Operand
---@field z? formic.Operand Of a cell or a step whose atom is `deep`.
---@field text? formic.Operand
---@field clamp? { low: number, high: number, whole?: boolean } What holds of a number unless it is NaN.
---@field parts? { [integer]: formic.Value, format?: string } The strings, or the number, that a text was made of.
---@field bound? formic.Bound
---@field holder? formic.Slot The variable that it was read from, if that is never assigned.
---@field type_of? formic.Slot The `holder` of the value whose `type` it is.
---@field implies? formic.Implications

---The values of a call or of `...`. Where their number varies, nil fills the list up.
---@class formic.Values
---@field [integer] formic.Value
---@field count? formic.Operand

-- Up to this many runs of tags are tested by comparing, and more by a constant array.
local MOST_RUNS = 4

local values = { MEMBERS = { "tag", "real", "int", "ref", "x", "y", "z", "text" } }

---@param atom formic.Atom
---@param payload? table
---@return formic.Value
function values.of(atom, payload)
  local value = payload or atom.payload and copy(atom.payload) or {}
  atom.alone = atom.alone or { atom }
  value.atoms, value.tag = atom.alone, atom.id
  return value
end

values.none = values.of(types.NIL)

local BOOLEANS = { types.FALSE, types.TRUE }

---@param condition formic.Operand
---@return formic.Value
function values.boolean(condition)
  if type(condition) == "boolean" then
    return values.of(condition and types.TRUE or types.FALSE)
  end
  return { atoms = BOOLEANS, tag = condition }
end

---@param operand formic.Operand A constant, or an instruction with its range.
---@return formic.Value
function values.number(operand)
  local value = values.of(types.NUMBER, { real = operand })
  value.low, value.high = ir.range(operand)
  if type(operand) == "number" then
    value.constant, value.signed_zero = operand, 1 / operand == -math.huge and operand == 0 or nil
  end
  if value.signed_zero or ir.is_whole(operand) then
    value.whole, value.int = true, value.signed_zero and 0 or operand
  end
  return value
end

---@param type formic.Type
---@return table<string, formic.MachineType|false> members Those that a value of this type needs at run time.
function values.layout(type)
  local atoms, number = type.atoms, types.may_be(type, "number") and not type.constant
  local fixed = #atoms == 1 and atoms[1].payload
  local cell = not fixed and types.may_be(type, "cell") and "i32"
  local has_row = types.may_be(type, "entity") or types.may_be(type, "link") or types.may_be(type, "pooled")
  local array = not fixed and types.may_be(type, "array") and "i32"
  local place, last = cell or types.may_be(type, "step") and "i32", atoms[#atoms].id
  local deep = false
  for _, atom in ipairs(place and atoms or {}) do
    deep = deep or atom.deep == true
  end
  return {
    tag = #atoms > 1 and (last == 1 and "bool" or last < 256 and "u8" or "i32"),
    real = number and (not type.whole or type.signed_zero) and "f64" or false,
    int = number and type.whole and ir.whole_type(type.low, type.high) or false,
    ref = cell or array or not fixed and has_row and "i32",
    x = place or array,
    y = place,
    z = deep and place,
    text = type.longest ~= nil and "text",
  }
end

---@param type formic.Type
---@param fetch fun(member: string, instruction: table): formic.Operand Gets an instruction's type and range.
---@return formic.Value
function values.assemble(type, fetch)
  local value = types.join(type, type) --[[@as formic.Value]]
  local layout = values.layout(type)
  local first = type.atoms[1]
  for _, member in ipairs(values.MEMBERS) do
    if layout[member] then
      local number = member == "real" or member == "int"
      value[member] = fetch(member, { type = layout[member], low = number and type.low or nil, high = type.high })
    elseif #type.atoms == 1 and first.payload then
      value[member] = first.payload[member]
    end
  end
  if type.constant then
    value.real, value.int = type.constant, type.whole and type.constant + 0 or nil
  end
  value.tag, value.real = value.tag or first.id, value.real or value.int
  return value
end

---What is left of a value once it is known to be one of some atoms.
---@param value formic.Value
---@param atoms formic.Atom[]
---@return formic.Value
function values.restrict(value, atoms)
  local result = copy(value)
  result.atoms = #atoms == #value.atoms and value.atoms or atoms
  if #atoms == 1 then
    result.tag = atoms[1].id
    for member, operand in pairs(atoms[1].payload or {}) do
      result[member] = operand
    end
  end
  if not types.may_be(result, "number") then
    result.low, result.high, result.whole, result.constant, result.real, result.int = nil, nil, nil, nil, nil, nil
  end
  if result.longest and not types.may_be(result, "text") then
    result.longest, result.text = nil, nil
  end
  return result
end

---@param value formic.Value
---@param test fun(atom: formic.Atom): any
---@param passes? boolean False to keep what fails the test instead.
---@return formic.Value
function values.narrow(value, test, passes)
  local atoms = {}
  for _, atom in ipairs(value.atoms) do
    atoms[#atoms + 1] = (not test(atom)) == (passes == false) and atom or nil
  end
  return #atoms == #value.atoms and value or values.restrict(value, atoms)
end

---@param b formic.Builder
---@param value formic.Value
---@param item fun(atom: formic.Atom, place: integer): number|string
---@return formic.Operand item That of the atom which the value is.
function values.by_tag(b, value, item)
  local atoms, items, step = value.atoms, {}, true
  local first = atoms[1].id
  for place, atom in ipairs(atoms) do
    local given = item(atom, place)
    for at = #items + 1, atom.id - first + 1 do
      items[at] = given
    end
    step = step and type(given) == "number" and given - items[1] == atom.id - first
  end
  if #atoms == 1 then
    return items[1]
  end
  local index = first == 0 and value.tag or b:emit_whole(0, #items - 1, "subtract", { value.tag, first })
  return step and ir.is_whole(items[1]) and b:plus(index, items[1]) or b:constant_item(items, index)
end

---@param b formic.Builder
---@param value formic.Value
---@param test fun(atom: formic.Atom): any
---@return formic.Operand condition Whether it passes.
function values.test(b, value, test)
  if #value.atoms == 1 then
    return test(value.atoms[1]) and true or false
  end
  local atoms, runs, passing = value.atoms, {}, {}
  for i, atom in ipairs(atoms) do
    passing[i] = test(atom) and true or false
    if passing[i] and not passing[i - 1] then
      runs[#runs + 1] = { first = i }
    end
    if passing[i] then
      runs[#runs].last = i
    end
  end
  if #atoms == 2 and passing[1] ~= passing[2] and ir.type_of(value.tag) == "bool" then
    return passing[2] and value.tag or b:negation(value.tag)
  elseif #runs > MOST_RUNS then
    local answer = values.by_tag(b, value, function(_, place)
      return passing[place] and 1 or 0
    end)
    return b:compare(answer, "==", 1)
  end
  local condition = false ---@type formic.Operand
  for _, run in ipairs(runs) do
    local above, below = run.first > 1 and atoms[run.first].id, run.last < #atoms and atoms[run.last].id
    local within = run.first == run.last and b:compare(value.tag, "==", atoms[run.first].id)
      or b:both(not above or b:compare(value.tag, ">=", above), not below or b:compare(value.tag, "<=", below))
    condition = b:either(condition, within)
  end
  return condition
end

---@param b formic.Builder
---@param count? formic.Operand Of some values.
---@param skipped integer
---@return formic.Operand? count Of those after the first few, unless that is known.
function values.count_after(b, count, skipped)
  if not count or ir.within(count, 0, skipped) then
    return nil
  end
  local low, high = ir.range(count)
  local rest = { b:compare(count, ">", skipped), b:plus(count, -skipped), 0 }
  return b:emit_whole(math.max(low - skipped, 0), high - skipped, "select", rest)
end

---A choice between two values that have both been worked out.
---@param b formic.Builder
---@param condition formic.Operand
---@param yes formic.Value
---@param no formic.Value
---@return formic.Value
function values.select(b, condition, yes, no)
  if type(condition) == "boolean" then
    return condition and yes or no
  end
  return values.assemble(types.join(yes, no), function(member, instruction)
    local first, second = yes[member] or no[member], no[member] or yes[member]
    if instruction.type == "bool" and (first == 1 and second == 0 or first == 0 and second == 1) then
      return first == 1 and condition or b:negation(condition)
    elseif first == second and (first ~= 0 or member ~= "real") then
      return first
    end
    instruction[1], instruction[2], instruction[3] = condition, first, second
    return b:emit("select", instruction)
  end)
end

return values
