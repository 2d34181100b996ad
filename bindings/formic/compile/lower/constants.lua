-- Tables that were made while the model loaded. They are frozen, so a read at a known key is a constant, and any other
-- is a look-up in constant arrays, whose code is as short for a million entries as for three.
local flow = require("formic.compile.lower.flow")
local ir = require("formic.compile.ir.instructions")
local numbers = require("formic.compile.lower.numbers")
local session = require("formic.language.session")
local wording = require("formic.base.wording")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

-- The C compiler takes about a second and 100 MB for each million items.
local MOST_ITEMS, MOST_CHOICES = 2 ^ 22, 2 ^ 16

local FEW = 1024 -- combinations of arguments, for which a function is worked out beforehand

local constants = {}

---@param b formic.Lowering
local function refuse_size(b)
  b:refuse(
    ("it picks from over %d tables or strings, or over %d values in all"):format(MOST_CHOICES, MOST_ITEMS),
    "copy what it needs into lists of numbers while the model loads, or paste it into a cell field"
  )
end

---@param b formic.Lowering
---@param source table
---@return boolean
function constants.is_parameters(b, source)
  for _, params in ipairs(b.model.param_tables) do
    if rawequal(source, params) then
      return true
    end
  end
  return false
end

---@type table<table, boolean> Tables that are constants here, though LuaJIT would let a callback change them.
local frozen_late = {}

---Guards what has been worked out while compiling, since the compiled code would not see a change to it.
---@generic T
---@param value T
---@return T value
function constants.freeze(value)
  if type(value) == "table" and not session.frozen_values[value] then
    session.frozen_values[value], frozen_late[value] = true, true
    for _, member in next, value do
      constants.freeze(member)
    end
  end
  return value
end

---@param b formic.Lowering
---@param value formic.Value It is about to be changed.
function constants.check_frozen(b, value)
  for _, atom in ipairs(value.atoms) do
    if atom.sort == "frozen" and frozen_late[atom.value] then
      b:refuse("it changes what it has read from a file", "copy what it needs into a table of its own")
    end
  end
end

---@param b formic.Lowering
---@param source table
---@param key any
---@return formic.Value
local function read_member(b, source, key)
  local variable = b.options.variable and constants.is_parameters(b, source) and b.options.variable(key, b.callback)
  if not variable then
    return b:lift(rawget(source, key))
  elseif variable.boolean then
    return values.boolean(b:emit("parameter", { number = variable.number, type = "bool" }))
  end
  local make = variable.whole and numbers.whole or numbers.real
  return make(b, variable.low, variable.high, "parameter", { number = variable.number })
end

---One of some Lua values, chosen at run time.
---@param b formic.Lowering
---@param items any[] It may have nil in it.
---@param count integer
---@param index formic.Operand From 0, and less than `count`.
---@return formic.Value
function constants.choose(b, items, count, index)
  if type(index) == "number" or count == 1 then
    return b:lift(items[count == 1 and 1 or index + 1])
  end
  local atoms, seen, tags, reals = {}, {}, {}, {}
  local number ---@type any
  for i = 1, count do
    local item = items[i]
    local atom = type(item) == "number" and types.NUMBER or b:atom_of(item)
    atoms[#atoms + 1], seen[atom] = not seen[atom] and atom or nil, true
    tags[i], reals[i] = atom.id, atom == types.NUMBER and item or 0
    -- Most items of a long list lie within the range so far, and so add nothing to its type.
    local inside = atom == types.NUMBER and number and number.low and item > number.low and item < number.high
    if atom == types.NUMBER and not (inside and item ~= 0 and (item % 1 == 0 or not number.whole)) then
      number = types.join(number, values.number(item))
    end
    if #atoms > MOST_CHOICES then
      refuse_size(b)
    end
  end
  local type = types.join(number, { atoms = types.sorted(atoms) })
  if number then
    type.low, type.high, type.whole, type.constant = number.low, number.high, number.whole, number.constant
    type.signed_zero = number.signed_zero
  end
  return values.assemble(type, function(member, instruction)
    local item = b:constant_item(member == "tag" and tags or reals, index)
    if member == "int" and not ir.is_whole(item) then
      return b:to_whole(item, type.low, type.high)
    elseif member == "tag" and instruction.type == "bool" then
      return b:compare(item, "==", 1)
    end
    item.low, item.high = instruction.low or item.low, instruction.low and instruction.high or item.high
    return item
  end)
end

---@param b formic.Lowering
---@param value formic.Value
---@return formic.Operand place Of what it is among its atoms, from 0.
local function ordinal(b, value)
  return values.by_tag(b, value, function(_, place)
    return place - 1
  end)
end

---@param b formic.Lowering
---@param value formic.Value Each thing that it may be is one Lua value.
---@param change fun(value: any): any
---@return formic.Value
function constants.map(b, value, change)
  local items = {}
  for i, atom in ipairs(value.atoms) do
    items[i] = change(atom.value)
  end
  return constants.choose(b, items, #value.atoms, ordinal(b, value))
end

---@param b formic.Lowering
---@param value formic.Value
---@return any[]? options All the Lua values that it may be, if they are few. A missing one is nil.
---@return integer count, formic.Operand place Of the one that it is, from 0.
local function options_of(b, value)
  local options, known, constant = {}, types.known(value)
  if known then
    return { constant }, 1, 0
  elseif value.parts and #value.atoms == 1 then
    return constants.tabulate(b, value.parts, function(first, second)
      return value.parts.format and value.parts.format:format(first) or first .. (second or "")
    end)
  elseif types.only(value, "number") and value.whole and not value.signed_zero and value.high - value.low < FEW then
    for number = value.low, value.high do
      options[#options + 1] = number + 0
    end
    return options, #options, b:plus(value.int, -value.low + 0)
  elseif values.narrow(value, types.is_known) ~= value then
    return nil, 0, 0
  end
  for i, atom in ipairs(value.atoms) do
    options[i] = atom.value
  end
  return options, #value.atoms, ordinal(b, value)
end

---Works a function out while compiling, for all that its arguments may be.
---@param b formic.Lowering
---@param arguments formic.Value[]
---@param func function
---@return any[]? results Nil if there would be too many.
---@return integer count, formic.Operand place Of the right one, from 0.
function constants.tabulate(b, arguments, func)
  local columns, total, place = {}, 1, 0 ---@type table, integer, formic.Operand
  for i, argument in ipairs(arguments) do
    local options, count, at = options_of(b, argument)
    if not options or total * count > FEW then
      return nil, 0, 0
    end
    columns[i] = { options = options, count = count, stride = total }
    at = (total == 1 or count == 1) and at or b:emit_whole(0, total * (count - 1), "multiply", { at, total })
    total, place = total * count, b:plus(at, place)
  end
  local results = {}
  for row = 0, total - 1 do
    local given = {}
    for i, column in ipairs(columns) do
      given[i] = column.options[math.floor(row / column.stride) % column.count + 1]
    end
    results[row + 1] = func(unpack(given, 1, #columns))
  end
  return results, total, place
end

---@param b formic.Lowering
---@param value formic.Value
---@return formic.Value value The same, as one of some constants if it is a text such as `"w" .. i` with few forms.
function constants.as_constant(b, value)
  if not value.parts then
    return value
  end
  local options, count, place = constants.tabulate(b, { value }, tostring)
  return options and constants.choose(b, options, count, place) or value
end

---@param keys any[]
---@return any[] keys Sorted. Those of a list come in order already, and there may be millions.
local function in_order(keys)
  for i = 2, #keys do
    if keys[i] < keys[i - 1] then
      table.sort(keys)
      break
    end
  end
  return keys
end

---@param source table
---@param key formic.Value A number.
---@param found? table<number, boolean> Those to leave out.
---@param keys? number[] To add to.
---@return number[] keys Those of a table that the key may be, in order unless they were added to others.
function constants.numbers_in(source, key, found, keys)
  local sorted, low, high = keys == nil, key.low or -math.huge, key.high or math.huge
  found, keys = found or {}, keys or {}
  for candidate in next, source do
    local possible = type(candidate) == "number" and (not key.whole or candidate % 1 == 0) and not found[candidate]
    if possible and candidate >= low and candidate <= high then
      keys[#keys + 1], found[candidate] = candidate, true
    end
  end
  return sorted and in_order(keys) or keys
end

---Reads tables whose keys run from the same whole number without gaps, however their lengths differ.
---@param b formic.Lowering
---@param object formic.Value
---@param key formic.Value
---@param first integer
---@return formic.Value? value Nil if they are no such lists.
local function read_lists(b, object, key, first)
  local items, starts, lasts, count = {}, {}, {}, 0
  for i, atom in ipairs(object.atoms) do
    local keys = constants.numbers_in(atom.value, key)
    starts[i], lasts[i] = count, first + #keys - 1
    for place, each in ipairs(keys) do
      if each ~= first + place - 1 then
        return nil
      end
      count = count + 1
      items[count] = atom.value[each]
    end
  end
  local function of_object(list)
    return values.by_tag(b, object, function(_, place)
      return list[place]
    end)
  end
  local at = key.int or key.real
  local inside = b:both(b:is_within(at, first, of_object(lasts)), b:is_whole(at))
  local offset = b:plus(b:to_whole(b:select(inside, at, first), first, first + count - 1), -first)
  local index = #starts == 1 and offset or b:select(inside, b:plus(of_object(starts), offset), 0)
  return values.select(
    b,
    inside,
    constants.choose(b, count > MOST_ITEMS and refuse_size(b) or items, count, index),
    values.none
  )
end

---@param b formic.Lowering
---@param object formic.Value
---@param keys any[] It may have nil in it.
---@param count integer
---@param place formic.Operand Of the key among those, from 0.
---@return formic.Value
local function read_at(b, object, keys, count, place)
  local items, all = {}, #object.atoms * count
  for i, atom in ipairs(all > MOST_ITEMS and refuse_size(b) or object.atoms) do
    for j = 1, count do
      items[(i - 1) * count + j] = rawget(atom.value, keys[j])
    end
  end
  local row = ordinal(b, object)
  row = (row == 0 or count == 1) and row or b:emit_whole(0, all - count, "multiply", { row, count })
  return constants.choose(b, items, all, b:plus(place, row))
end

---@param b formic.Lowering
---@param object formic.Value
---@param key formic.Value A number or a text, known only at run time.
---@return formic.Value
local function search(b, object, key)
  local keys, found = {}, {}
  for _, atom in ipairs(object.atoms) do
    if key.text then
      for _, name in ipairs(wording.names(atom.value)) do
        keys[#keys + 1], found[name] = not found[name] and name or nil, true
      end
    else
      constants.numbers_in(atom.value, key, found, keys)
    end
  end
  if not keys[1] then
    return values.none
  end
  in_order(keys)
  local listed = not key.text
    and keys[1] % 1 == 0
    and math.abs(keys[1]) < 2 ^ 30
    and read_lists(b, object, key, keys[1])
  if listed then
    return listed
  end
  local place, present = texts.search(b, keys, key.text and texts.span(b, key) or key.int or key.real)
  return values.select(b, present, read_at(b, object, keys, #keys, place), values.none)
end

---@param b formic.Lowering
---@param object formic.Value It is only ever a frozen table.
---@param key formic.Value
---@return formic.Value
function constants.read(b, object, key)
  local known, name = types.known(key)
  if known and #object.atoms == 1 then
    return read_member(b, object.atoms[1].value, name)
  end
  for _, atom in ipairs(b.options.variable and object.atoms or {}) do
    if (known or not types.may_be(key, "number")) and constants.is_parameters(b, atom.value) then
      return flow.split(b, object, function(one)
        return flow.split(b, key, function(each)
          return { types.known(each) and constants.read(b, one, each) or search(b, one, each) }
        end)
      end)[1]
    end
  end
  if known then
    return read_at(b, object, { name }, 1, 0)
  end
  return flow.divide(b, key, types.is_known, function(names)
    local keys = {}
    for i, atom in ipairs(names.atoms) do
      keys[i] = atom.value
    end
    return { read_at(b, object, keys, #names.atoms, ordinal(b, names)) }
  end, function(rest)
    return flow.split(b, rest, function(one, atom)
      if one.constant then
        return { read_at(b, object, { one.constant }, 1, 0) }
      end
      return { (atom == types.NUMBER or atom.sort == "text") and search(b, object, one) or values.none }
    end)
  end)[1]
end

return constants
