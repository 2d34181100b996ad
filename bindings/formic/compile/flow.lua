-- Branches, jumps and loops, and what they do to the types of variables.
local Unit = require("formic.compile.unit")
local values = require("formic.compile.values")

-- The passes over a loop after which a range that still grows is given up.
local PATIENCE = 2

local flow = {}

---@param a? formic.Flow
---@param b? formic.Flow
---@return formic.Flow? joined A new table.
local function join(a, b)
  if not a and not b then
    return nil
  end
  local result = {}
  for slot, type in pairs(a or {}) do
    result[slot] = type
  end
  for slot, type in pairs(b or {}) do
    result[slot] = result[slot] and result[slot] ~= type and values.join(result[slot], type) or type
  end
  return result
end

---@param lines (string|table)[]
---@param flat? string[]
---@return string[] flat
function flow.flatten(lines, flat)
  flat = flat or {}
  for _, line in ipairs(lines) do
    if type(line) == "table" then
      flow.flatten(line, flat)
    else
      flat[#flat + 1] = line
    end
  end
  return flat
end

---@class formic.Arm
---@field lines table
---@field flow? formic.Flow At its end.
---@field results formic.Value[]
---@field speculatable boolean Its code has no effect and is defined on any input, so it needs no branch.

---Translates a part aside, leaving the unit as it was.
---@param unit formic.Unit
---@param part fun(): formic.Value[]?
---@param start? formic.Flow
---@return formic.Arm
local function aside(unit, part, start)
  local lines, before, guarded, where = unit.lines, unit.flow, unit.guarded, unit.where
  unit.lines, unit.flow = {}, join(start or before)
  local results = unit:attempt(part) or {}
  local arm =
    { lines = unit.lines, flow = unit.flow, results = results, speculatable = unit.flow and unit.guarded == guarded }
  unit.lines, unit.flow, unit.where = lines, before, where
  return arm
end

---Brings together the lists of values that several paths end with.
---@param unit formic.Unit
---@param paths { lines: table, results: formic.Value[] }[]
---@return fun(): formic.Value[] load To call where the paths have met.
function flow.merge(unit, paths)
  local slots, types = {}, {}
  for _, path in ipairs(paths) do
    for i = #slots + 1, #path.results do
      slots[i] = unit:slot()
    end
  end
  for _, path in ipairs(paths) do
    for i, slot in ipairs(slots) do
      local value = path.results[i] or values.none
      table.insert(path.lines, Unit.assignment(slot, value))
      types[i] = values.join(types[i], value)
    end
  end
  return function()
    local results = {}
    for i, slot in ipairs(slots) do
      results[i] = unit:load(slot, types[i])
    end
    return results
  end
end

---A choice between two values, without a branch.
---@param unit formic.Unit
---@param condition string
---@param yes formic.Value
---@param no formic.Value
---@return formic.Value
function flow.select(unit, condition, yes, no)
  local type = values.join(yes, no)
  local boolean = type.atoms[#type.atoms].id <= 1
  return Unit.assemble(type, function(member, ctype)
    local a, b = yes[member] or no[member], no[member] or yes[member]
    if member == "tag" and boolean then
      return unit:speculatable(ctype, "(%s & %s) | (!%s & %s)", condition, a, condition, b)
    end
    return a == b and a or unit:speculatable(ctype, "%s ? %s : %s", condition, a, b)
  end)
end

---@param unit formic.Unit
---@param condition string|boolean
---@param yes fun(): formic.Value[]?
---@param no fun(): formic.Value[]?
---@return formic.Value[] results
function flow.branch(unit, condition, yes, no)
  if type(condition) == "boolean" then
    return (condition and yes or no)() or {}
  end
  local first, second = aside(unit, yes), aside(unit, no)
  if first.speculatable and second.speculatable then
    table.insert(unit.lines, { first.lines, second.lines })
    local results = {}
    for i = 1, math.max(#first.results, #second.results) do
      results[i] = flow.select(unit, condition, first.results[i] or values.none, second.results[i] or values.none)
    end
    return results
  end
  local alive = {}
  alive[1] = first.flow and first
  alive[#alive + 1] = second.flow and second
  local load = flow.merge(unit, alive)
  unit.guarded = unit.guarded + 1
  table.insert(unit.lines, { ("if (%s) {"):format(condition), first.lines, "} else {", second.lines, "}" })
  unit.flow = join(first.flow, second.flow) or Unit.stop()
  return load()
end

---@param value formic.Value One thing.
---@return formic.Atom atom Where that stands for many tables, it comes with the `row` of this one.
local function atom_of(value)
  local atom = value.atoms[1]
  return atom.pooled and setmetatable({ row = value.ref }, { __index = atom }) or atom
end

---Translates something once for each thing that a value may be.
---@param unit formic.Unit
---@param value formic.Value
---@param case fun(value: formic.Value, atom: formic.Atom): formic.Value[]?
---@return formic.Value[] results
function flow.split(unit, value, case)
  local atom = value.atoms[1]
  if #value.atoms == 1 then
    return case(value, atom_of(value)) or {}
  end
  local function is_it(other)
    return other == atom
  end
  return flow.branch(unit, values.test(value, is_it), function()
    local one = values.narrow(value, is_it)
    return case(one, atom_of(one))
  end, function()
    local rest = values.narrow(value, function(other)
      return other ~= atom
    end)
    return flow.split(unit, rest, case)
  end)
end

---@param unit formic.Unit
---@return formic.Label
function flow.label(unit)
  return { name = unit:name("to") }
end

---@param unit formic.Unit
---@param label formic.Label
function flow.jump(unit, label)
  label.flow = join(label.flow, unit.flow)
  unit:emit("goto %s;", label.name)
  Unit.stop()
end

---Places a label. The flow may have ended before it, and may still have ended after.
---@param unit formic.Unit
---@param label formic.Label
function flow.land(unit, label)
  if label.flow then
    unit:emit("%s:;", label.name)
    unit.flow = join(unit.flow, label.flow)
  end
end

---Translates a loop's body again and again, until the types at its start hold for every round.
---@param unit formic.Unit
---@param header? string Such as "for (...)". Without one, only a jump ends the loop.
---@param body fun(exit: formic.Label)
---@param rounds? number The most that it can make.
function flow.loop(unit, header, body, rounds)
  local start = join(unit.flow) --[[@as formic.Flow]]
  for pass = 1, math.huge do
    local exit, settled, opening = flow.label(unit), true, {}
    table.insert(unit.loops, { start = start, rounds = rounds or math.huge, frame = unit.frame, opening = opening })
    local round = aside(unit, function()
      body(exit)
    end, start)
    table.remove(unit.loops)
    for slot, type in pairs(round.flow or {}) do
      local before = start[slot]
      local joined = values.join(before, type)
      if before and not values.covers(before, joined) or not before and slot.member then
        if pass > PATIENCE and before and (before.low ~= joined.low or before.high ~= joined.high) then
          joined.low, joined.high, joined.whole, joined.signed_zero = nil, nil, nil, nil
        end
        start[slot], settled = joined, false
      end
    end
    if settled then
      unit:emit("%s {", header or "for (;;)")
      table.insert(unit.lines, { opening, round.lines, "}" })
      unit.flow = header and start or nil
      flow.land(unit, exit)
      return unit.flow or Unit.stop()
    end
  end
end

return flow
