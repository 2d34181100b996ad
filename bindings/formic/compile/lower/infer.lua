-- Brings the types to a fixed point. What an expression lowers to depends on its types, so inference has no pass of its
-- own: a part is lowered on the types known so far, and again if it turns out to widen them.
--
-- That is only ever a loop, or the statements since a table was made. Types only widen, and a loop remembers those that
-- it ended with, so the work grows with the depth of loops, and does not double with it.
local flow = require("formic.compile.lower.flow")
local induction = require("formic.compile.lower.induction")
local slots = require("formic.compile.lower.slots")
local types = require("formic.compile.lower.types")

-- How often a range may grow before it is given up. That of a sum is found in one step, and grows only with its terms'.
local PATIENCE, SUM_STRAIN = 2, 1 / 4

-- After this many rounds a loop gives up the ranges of all the locals that it changes, not one more in each round.
local MOST_ROUNDS = 10

---@class formic.Loop
---@field start formic.Flow
---@field rounds number The most that it can make.
---@field frame formic.Frame
---@field opening? formic.Block Begins each round. A loop that is written out has none, but has these:
---@field before? formic.Flow
---@field round? { number: integer, start: formic.Flow }

---Raised when a table needs more than its constructor gave it, such as another key.
---@class formic.Revision
---@field since integer The length of the trail before the table was made.

---@class formic.Lowering
---@field trail table[] What can be taken back: for a jump the list that it joined, and for a table its atom.
---@field stale? integer The `since` of a revision that is still to be made.
---@field heads table<formic.Context, { types: formic.Flow, widenings: table<formic.Slot, number>, changes: table }>

local infer = {}

---@param b formic.Lowering
---@param length integer
---@param tables? boolean Whether to forget the tables made since then, as well as the jumps.
local function take_back(b, length, tables)
  local kept = {}
  for i = #b.trail, length + 1, -1 do
    local entry = table.remove(b.trail, i)
    if not entry.sort then
      table.remove(entry)
    elseif tables then
      b.atoms[entry.site] = nil
    else
      kept[#kept + 1] = entry
    end
  end
  for i = #kept, 1, -1 do
    table.insert(b.trail, kept[i])
    kept[i].born = length
  end
end

---@param entry formic.Type A whole number before a loop.
---@param change? formic.Change|false
---@param rounds number
---@return number? low, number? high For the whole loop, if they are exact.
local function reach(entry, change, rounds)
  if not change then
    return nil, nil
  end
  local low = math.min(entry.low, change.low) + (change.down < 0 and change.down * rounds or 0)
  local high = math.max(entry.high, change.high) + (change.up > 0 and change.up * rounds or 0)
  if low > -2 ^ 53 and high < 2 ^ 53 then
    return low, high
  end
end

---@param b formic.Lowering
---@param start formic.Flow It is widened.
---@param rounds number
---@param entry formic.Flow
---@param round formic.Path
---@param head table
---@param hasty boolean
---@return boolean settled
local function widen(b, start, rounds, entry, round, head, hasty)
  local settled, changes = true, nil
  for slot, type in pairs(round.flow or {}) do
    local before = start[slot]
    local joined = before ~= type and (before or slot.member) and types.join(before, type)
    head.changes[slot] = nil
    local is_whole = joined and joined.whole and before and before.whole and entry[slot] and entry[slot].whole
    if is_whole and not slot.is_bounded then
      changes = changes or rounds < math.huge and induction.changes(round.block)
      local change = changes and not before.constant and changes[slot.variables.int]
      local low, high = reach(entry[slot], change, rounds)
      if low and high then
        joined.low, joined.high = math.min(low, before.low), math.max(high, before.high)
      end
      head.changes[slot] = low and change or nil
    end
    if joined and hasty and joined.low and not slot.member then
      joined.low, joined.constant, head.widenings[slot] = nil, nil, PATIENCE
    end
    if joined and not (before and types.covers(before, joined)) then
      if before and (before.low ~= joined.low or before.high ~= joined.high or before.longest ~= joined.longest) then
        head.widenings[slot] = (head.widenings[slot] or 0) + (head.changes[slot] and SUM_STRAIN or 1)
      end
      if (head.widenings[slot] or 0) > PATIENCE and (hasty or not slots.limit(b, slot, joined)) then
        joined.low, joined.high, joined.whole, joined.signed_zero = nil, nil, nil, nil
        joined.longest = joined.longest and joined.longest ~= before.longest and math.huge or joined.longest
      end
      start[slot], head.types[slot], settled = joined, joined, false
    end
  end
  return settled
end

---Lowers a loop, whose body may end the flow.
---@param b formic.Lowering
---@param op "loop"|"for"|"each"|"each_link"|"store_each"
---@param instruction table Its operands, attributes and results.
---@param rounds number The most that it can make.
---@param body fun(exit: formic.Label)
function infer.loop(b, op, instruction, rounds, body)
  local outer, entry = b.context, assert(b.flow)
  local context = b.within(b.within(outer, b.position), op)
  local head = b.heads[context] or { types = {}, widenings = {}, changes = {} }
  local start = slots.join(entry) --[[@as formic.Flow]]
  b.heads[context] = head
  local counted = induction.rounds(op, instruction)
  if op == "for" then
    instruction.results[1].is_counter = true
  end
  for slot, type in pairs(head.types) do
    local first = entry[slot]
    start[slot] = (first or slot.member) and types.join(first, type) or nil
    -- A sum's range follows from where it begins, so a change in that does not count against it.
    local low, high = reach(first, first and first.whole and start[slot].whole and head.changes[slot], counted)
    if low then
      start[slot].low, start[slot].high, start[slot].constant = low, high, nil
    end
  end
  local trail, size, position = #b.trail, b.size, b.position
  for attempt = 1, math.huge do
    local exit, loop = flow.label(), { start = start, rounds = rounds, frame = b.frame, opening = {} }
    table.insert(b.loops, loop)
    local round = flow.aside(b, function()
      b.context, b.position = context, position
      body(exit)
    end, start)
    table.remove(b.loops)
    if widen(b, start, counted, entry, round, head, attempt == MOST_ROUNDS) then
      for i, first in ipairs(loop.opening) do
        table.insert(round.block, i, first)
      end
      instruction.blocks = { round.block }
      b.starts[b:emit(op, instruction)] = start
      b.flow = op ~= "loop" and slots.join(start) or nil -- a copy, since what follows changes it
      flow.land(b, exit)
      return b.flow or b.stop()
    end
    take_back(b, trail)
    b.size = size
  end
end

---Lowers again all that has been lowered since a table was made, now that more is known of its shape.
---@param atom formic.Atom
---@return any
function infer.revise(atom)
  error({ since = atom.born })
end

---The same, but once the block that made the table has ended, so that one revision serves for many new keys.
---@param b formic.Lowering
---@param atom formic.Atom
function infer.revise_later(b, atom)
  b.stale = math.min(b.stale or math.huge, atom.born)
end

---Lowers the items of a list in turn, going back where a revision asks for that.
---@param b formic.Lowering
---@param count integer
---@param lower fun(place: integer)
function infer.in_sequence(b, count, lower)
  local marks, place, block, loops = {}, 1, b.block, #b.loops
  while place <= count do
    local mark = { place = place, trail = #b.trail, length = #block, size = b.size, flow = slots.join(b.flow) }
    local ok, problem = pcall(b.attempt, b, lower, place)
    marks[#marks + 1], place = #b.trail > mark.trail and mark or nil, place + 1
    -- What is refused on the way to a revision may not be so after it.
    local since = not ok and type(problem) == "table" and problem.since or nil
    since = (not ok or place > count) and b.stale and math.min(b.stale, since or math.huge) or since
    if since and marks[1] and marks[1].trail <= since then
      repeat
        mark = table.remove(marks)
      until mark.trail <= since
      take_back(b, mark.trail, true)
      for i = #block, mark.length + 1, -1 do
        block[i] = nil
      end
      place, b.block, b.flow, b.size, b.heads = mark.place, block, mark.flow, mark.size, {}
      b.loops, b.stale = { unpack(b.loops, 1, loops) }, nil
    elseif not ok then
      error(problem, 0)
    end
  end
end

return infer
