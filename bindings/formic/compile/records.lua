-- Tables that are kept while their constructor makes the next, as the candidates in a list are. Each key becomes an
-- array and each table a row, which a value names by its `ref`. So aliases and `==` mean what they do in Lua.
local holders = require("formic.compile.holders")
local lists = require("formic.compile.lists")
local values = require("formic.compile.values")

-- Arrays on the stack are cleared at every turn, and a record has several.
local MOST_ON_STACK = 32

local records = {}

---The rows are used again from the start of each round of the innermost loop that carries none over.
---@param unit formic.Unit
---@param atom formic.Atom
---@return number rows, formic.Loop? longest The loop that does most to multiply them.
local function count_rows(unit, atom)
  local rows, longest, emptied = 1, nil, false
  for i = #unit.loops, 1, -1 do
    local loop = unit.loops[i]
    if not emptied and loop.opening and not holders.any(loop.start, atom) then
      table.insert(loop.opening, atom.count.name .. "_int = 0;")
      emptied = true
    elseif not (emptied and loop.opening) then
      rows, longest = rows * loop.rounds, longest and longest.rounds >= loop.rounds and longest or loop
    end
  end
  return rows, longest
end

---@param unit formic.Unit
---@param slot formic.Slot
---@param row string
---@param value formic.Value
local function store(unit, slot, row, value)
  unit:check_storable(value)
  unit:emit("%s", unit.assignment(slot, value, "[" .. row .. "]"))
  unit.flow[slot] = values.join(unit.flow[slot], value)
end

---@param unit formic.Unit
---@param atom formic.Atom
---@param given table<any, formic.Value>
---@return formic.Value
function records.construct(unit, atom, given)
  atom.count = atom.count or unit:slot(true)
  local count, where = atom.count, unit.where
  local rows, longest = count_rows(unit, atom)
  holders.blame(unit, longest)
  if rows > lists.limit(unit) then
    unit:refuse(
      "a table made in a loop is kept while the next is made, and there may be over %d of them; "
        .. "keep its members in locals, or use a `for` loop with a known limit",
      lists.limit(unit)
    )
  end
  count.used.int, count.high = true, math.max(count.high, rows)
  local row = unit:temp("int32_t", "%s_int", count.name)
  unit:emit("%s_int = %s + 1;", count.name, row)
  for _, key in ipairs(atom.keys) do
    local slot = atom.slots[key]
    slot.size, slot.long, slot.where = count.high, count.high > MOST_ON_STACK, unit.where
  end
  unit.where = where
  for _, key in ipairs(atom.keys) do
    store(unit, atom.slots[key], row, given[key] or values.none)
  end
  return values.of(atom, { ref = row })
end

---@param unit formic.Unit
---@param record formic.Atom With its `row`.
---@param slot formic.Slot
---@return formic.Value
function records.load(unit, record, slot)
  -- A read may be run for a value that turns out to be something else, whose `ref` is no row.
  local row =
    unit:temp("int32_t", "(uint32_t)%s < (uint32_t)%s_int ? %s : 0", record.row, record.count.name, record.row)
  return unit:load(slot, nil, "[" .. row .. "]")
end

---@param unit formic.Unit
---@param record formic.Atom With its `row`.
---@param slot formic.Slot
---@param value formic.Value
function records.store(unit, record, slot, value)
  store(unit, slot, record.row, value)
end

return records
