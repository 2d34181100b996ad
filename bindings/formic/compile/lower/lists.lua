-- Lists that a callback builds with `t[#t + 1] = x` or table.insert. Where the loops around every append
-- bound its length, each becomes a length and arrays. The rest go to the heap.
local bounds = require("formic.compile.lower.bounds")
local flow = require("formic.compile.lower.flow")
local heap = require("formic.compile.lower.heap")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local liveness = require("formic.compile.lower.liveness")
local slots = require("formic.compile.lower.slots")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local SHORT = 256 -- items, which every target has room for on its stack

-- A bound that has been raised this often depends on itself.
local MOST_RAISES = 8

local lists = { SHORT = SHORT, MOST_ITEMS = 2 ^ 27 }

---@param b formic.Lowering
---@param atom formic.Atom
local function leave_for_gaps(b, atom)
  heap.promote(b, atom, "a list that grows has other keys, or gaps", "keep those in a table of their own")
end

---@param b formic.Lowering
---@param atom formic.Atom
function lists.check_own(b, atom)
  if atom.item then
    b:refuse("it changes the steps of a path", "copy the steps that it needs into a list of its own")
  end
end

---@param b formic.Lowering
---@param atom formic.Atom
---@return integer edit
function lists.note_edit(b, atom)
  b.edits = b.edits + 1
  atom.last_edit = b.edits
  return b.edits
end

---@param atom formic.Atom
---@return integer items The most that it is assumed to have. lists.raise_bounds checks that.
function lists.longest(atom)
  return atom.longest or math.max(atom.shape.size or 0, SHORT)
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param op string
---@param operands formic.Operand[]
local function set_length(b, atom, op, operands)
  slots.store(b, atom.slots.length, values.number(b:emit_whole(0, lists.longest(atom), op, operands)))
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param items { key: any, value: formic.Value }[]
function lists.construct(b, atom, items)
  if not atom.appends then
    for _, name in ipairs({ "items", "length", "version", "filled" }) do -- bounds.lua keeps the last two
      atom.slots[name] = slots.new({ member = true })
    end
    atom.appends, atom.walks, atom.slots.length.is_bounded = {}, {}, true
  end
  b.flow[atom.slots.items] = nil
  set_length(b, atom, "to_whole", { 0 })
  bounds.shorten(b, atom)
  for i, item in ipairs(items) do
    if item.key ~= i or i < #items and not atom.shape.without_gaps and types.may_be(item.value, "nil") then
      leave_for_gaps(b, atom)
    end
    lists.put(b, atom, nil, item.value, i)
  end
end

---@param b formic.Lowering
---@param atom formic.Atom
---@return formic.Value
function lists.length(b, atom)
  return slots.load(b, atom.slots.length)
end

---@param atom formic.Atom
---@return integer rounds The most that a loop over it makes, if lists.walk is told of the loop.
function lists.rounds(atom)
  local size = atom.slots.items and atom.slots.items.size
  return size and math.max(size, atom.shape.size or 0) or lists.longest(atom)
end

---Notes that the innermost loop goes over a list. What the loops around add to it later makes that loop longer.
---@param b formic.Lowering
---@param atom formic.Atom
function lists.walk(b, atom)
  for _, loop in ipairs(atom.walks and b.loops or {}) do
    atom.walks[loop.before or loop.start] = liveness.is_held(loop.round and loop.round.start or loop.start, atom)
  end
end

---@param b formic.Lowering Of a finished callback.
---@return boolean raised Whether any list may be longer than was assumed.
function lists.raise_bounds(b)
  local raised = false
  for _, atom in ipairs(b.trail) do
    local slot, shape = atom.appends and atom.slots.items, atom.shape
    if slot and slot.size and (slot.long or atom.outgrew_walk) and slot.size > (shape.size or 0) then
      raised, shape.size, shape.raises = true, slot.size, (shape.raises or 0) + 1
      if shape.raises > MOST_RAISES and b.has_heap then
        b.origin(atom.site).in_heap = true
      elseif shape.raises > MOST_RAISES then
        b.where = slot.where
        b:refuse("a list grows in a loop that its own length bounds", "give the loop a constant limit")
      end
    end
  end
  return raised
end

---Makes room for as many items as the loops around an append may give it.
---@param b formic.Lowering
---@param atom formic.Atom
---@param site any
local function reserve(b, atom, site)
  local times, slot, walked, longest = 1, atom.slots.items, false, nil
  site = b.within(atom.appends, site)
  for _, loop in ipairs(b.loops) do
    if liveness.is_held(loop.start, atom) then
      times, longest = times * loop.rounds, longest and longest.rounds >= loop.rounds and longest or loop
    end
    if loop.round and liveness.is_held(loop.round.start, atom) and not liveness.is_held(loop.before, atom) then
      site = b.within(site, loop.round.number) -- an earlier round made the list
    end
    walked = walked or atom.walks[loop.before or loop.start]
  end
  local more = math.max(times, 1) - (site.times or 0)
  if more > 0 then
    local size = (slot.size or 0) + more
    site.times, atom.outgrew_walk = math.max(times, 1), atom.outgrew_walk or walked
    slots.resize(slot, size, size > SHORT, longest and liveness.line_in(b, longest) or slot.where or b.where)
  end
  if slot.size > lists.MOST_ITEMS or slot.long and b.recursing then
    b.where = slot.where
    heap.promote(
      b,
      atom,
      "a list may grow past any limit here, as in a `while` loop or one whose last number is not bounded",
      "use a `for` loop with a constant limit and `break`, or `pick` for one neighbour at random"
    )
  end
end

---Appends a value, or replaces one if the list has grown since `key` was worked out.
---@param b formic.Lowering
---@param atom formic.Atom
---@param key? formic.Value One more than a length that the list had.
---@param value formic.Value
---@param site any Tells this append from the others.
function lists.put(b, atom, key, value, site)
  lists.check_own(b, atom)
  flow.divide(b, value, types.is_present, function(item)
    reserve(b, atom, site)
    local length = lists.length(b, atom).int
    local index = key and b:plus(key.int, -1) or length
    slots.store(b, atom.slots.items, item, index)
    set_length(b, atom, "add", { length, not key and 1 or b:compare(index, "==", length) })
    bounds.fill(b, atom)
    lists.note_edit(b, atom)
  end)
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param key formic.Value One thing.
---@param value formic.Value
---@param holder? formic.Slot
function lists.write(b, atom, key, value, holder)
  lists.check_own(b, atom)
  if not types.only(key, "number") then
    leave_for_gaps(b, atom)
  elseif not bounds.is_within(b, atom, key, holder) then
    heap.promote(
      b,
      atom,
      "it writes to a list at a place that may lie outside it",
      "append with `t[#t + 1] = x`, or take the place from that same list's `#t`, `ipairs(t)` or `math.random(#t)`. "
        .. "A table counts as a list once it is appended to, sorted, or measured while its length varies"
    )
  elseif not b.flow[atom.slots.items] then
    return -- it is empty so far, so this is not reached
  elseif types.may_be(value, "nil") then
    heap.promote(b, atom, "it may put nil within a list", "use table.remove, or give a default with `or`")
  end
  slots.store(b, atom.slots.items, value, b:plus(key.int, -1))
  lists.note_edit(b, atom)
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param key formic.Value One thing.
---@param holder? formic.Slot
---@return formic.Value
function lists.read(b, atom, key, holder)
  if not (atom.item or b.flow[atom.slots.items]) or not types.only(key, "number") then
    return values.none
  end
  local at = key.int or key.real
  local inside = bounds.is_within(b, atom, key, holder)
    or b:both(b:is_within(at, 1, lists.length(b, atom).int), b:is_whole(at))
  if not inside then
    return values.none
  end
  local index = b:plus(b:to_whole(b:select(inside, at, 1), 1, lists.MOST_ITEMS), -1)
  return values.select(b, inside, atom.item and atom.item(index) or slots.load(b, atom.slots.items, index), values.none)
end

---@param b formic.Lowering
---@param atom formic.Atom The steps of a path.
---@return formic.Value first
local function shift_steps(b, atom)
  local first = lists.read(b, atom, values.number(1))
  atom.last_removal = lists.note_edit(b, atom)
  flow.divide(b, first, types.is_present, function()
    local removed = b:emit_whole(0, atom.longest, "add", { slots.load(b, atom.slots.removed).int, 1 })
    slots.store(b, atom.slots.removed, values.number(removed))
    set_length(b, atom, "subtract", { lists.length(b, atom).int, 1 })
  end)
  return first
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param place? formic.Value Whole. By default, the last.
---@return formic.Value removed Nil if the list has no such place.
function lists.remove(b, atom, place)
  if atom.item and place and place.constant == 1 then
    return shift_steps(b, atom)
  end
  lists.check_own(b, atom)
  local slot, length = atom.slots.items, lists.length(b, atom)
  local removed = lists.read(b, atom, place or length)
  atom.last_removal = lists.note_edit(b, atom)
  flow.divide(b, removed, types.is_present, function()
    if place then
      local at = ir.result("i32", 1, lists.MOST_ITEMS)
      infer.loop(b, "for", { place.int, b:plus(length.int, -1), 1, results = { at } }, math.huge, function()
        slots.assign(b, slot, slots.load(b, slot, at), b:plus(at, -1))
      end)
    end
    set_length(b, atom, "subtract", { length.int, 1 })
    bounds.shorten(b, atom)
  end)
  return removed
end

return lists
