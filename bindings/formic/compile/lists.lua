-- Lists that a callback builds with `t[#t + 1] = x` or table.insert. Each becomes arrays, so the loops around every
-- append must bound its length.
local flow = require("formic.compile.flow")
local holders = require("formic.compile.holders")
local numbers = require("formic.compile.numbers")
local places = require("formic.compile.places")
local values = require("formic.compile.values")

local SHORT = 256 -- items, which every target has room for on its stack

-- A bound that has been raised this often depends on itself.
local MOST_RAISES = 8

local lists = { SHORT = SHORT }

---@param unit formic.Unit
---@return integer items The most that one array may have.
function lists.limit(unit)
  return unit.target.most_items or SHORT
end

---@param atom formic.Atom
---@return integer items The most that it is assumed to have. lists.raise_bounds checks that.
function lists.longest(atom)
  return atom.longest or math.max(atom.keys.size or 0, SHORT)
end

---@param unit formic.Unit
---@param atom formic.Atom
---@param format string
---@param ... any
local function set_length(unit, atom, format, ...)
  unit:store(atom.slots.length, numbers.whole(unit, 0, lists.longest(atom), format, ...))
end

---@param unit formic.Unit
---@param atom formic.Atom
---@param index string From 0.
---@param value formic.Value
function lists.store(unit, atom, index, value)
  local slot = atom.slots.items
  unit:check_storable(value)
  unit:emit("%s", unit.assignment(slot, value, "[" .. index .. "]"))
  unit.flow[slot] = values.join(unit.flow[slot], value)
end

---@param unit formic.Unit
---@param atom formic.Atom
---@param items { key: any, value: formic.Value }[]
function lists.construct(unit, atom, items)
  atom.slots.items, atom.slots.length = atom.slots.items or unit:slot(true), atom.slots.length or unit:slot(true)
  atom.appends, unit.flow[atom.slots.items] = atom.appends or {}, nil
  atom.walks = atom.walks or {}
  set_length(unit, atom, "0")
  places.shorten(unit, atom)
  for i, item in ipairs(items) do
    if item.key ~= i or i < #items and not atom.keys.without_gaps and values.may_be(item.value, "nil") then
      unit:refuse("a list that grows may have no other keys, and no gaps")
    end
    lists.put(unit, atom, nil, item.value, "item " .. i)
  end
end

---@param unit formic.Unit
---@param atom formic.Atom
---@return formic.Value
function lists.length(unit, atom)
  return unit:load(atom.slots.length)
end

---@param atom formic.Atom
---@return integer rounds The most that a loop over it makes, if lists.walk is told of the loop.
function lists.rounds(atom)
  local size = atom.slots.items and atom.slots.items.size
  return size and math.max(size, atom.keys.size or 0) or lists.longest(atom)
end

---Notes that the innermost loop goes over a list. What the loops around add to it later makes that loop longer.
---@param unit formic.Unit
---@param atom formic.Atom
function lists.walk(unit, atom)
  for _, loop in ipairs(atom.walks and unit.loops or {}) do
    atom.walks[loop.before or loop.start] = holders.any(loop.round and loop.round.start or loop.start, atom)
  end
end

---@param unit formic.Unit
---@return boolean raised Whether any list of a finished callback may be longer than was assumed.
function lists.raise_bounds(unit)
  local raised = false
  for _, slot in ipairs(unit.slots) do
    local atom = slot.list
    if atom and (slot.size > SHORT or atom.outgrew_walk) and slot.size > (atom.keys.size or 0) then
      raised, atom.keys.size, atom.keys.raises = true, slot.size, (atom.keys.raises or 0) + 1
      if atom.keys.raises > MOST_RAISES then
        unit.where = slot.where
        unit:refuse("a list grows in a loop that its own length bounds; give the loop a constant limit")
      end
    end
  end
  return raised
end

---Makes room for as many items as the loops around an append may give it.
---@param unit formic.Unit
---@param atom formic.Atom
---@param place string
local function reserve(unit, atom, place)
  local times, slot, walked, longest = 1, atom.slots.items, false, nil
  for _, loop in ipairs(unit.loops) do
    if holders.any(loop.start, atom) then
      times, longest = times * loop.rounds, longest and longest.rounds >= loop.rounds and longest or loop
    end
    if loop.round and holders.any(loop.round.start, atom) and not holders.any(loop.before, atom) then
      place = place .. "#" .. loop.round.number -- an earlier round made the list
    end
    walked = walked or atom.walks[loop.before or loop.start]
  end
  local more, where = times - (atom.appends[place] or 0), unit.where
  if more <= 0 then
    return
  end
  holders.blame(unit, longest)
  atom.appends[place], atom.outgrew_walk = times, atom.outgrew_walk or walked
  slot.size, slot.list = (slot.size or 0) + more, atom
  slot.long, slot.where = slot.size > SHORT, longest and unit.where or slot.where or where
  if slot.size > lists.limit(unit) then
    unit:refuse(
      "a list may grow past %d items here; use a `for` loop with a lower limit, or `pick` for one neighbour at random",
      lists.limit(unit)
    )
  end
  unit.where = where
end

---Appends a value, or replaces one if the list has grown since `key` was worked out.
---@param unit formic.Unit
---@param atom formic.Atom
---@param key? formic.Value One more than a length that the list had.
---@param value formic.Value
---@param place string Tells this append from the others.
function lists.put(unit, atom, key, value, place)
  if atom.item then
    unit:refuse("it adds to the steps of a path")
  elseif values.may_be(value, "nil") then
    flow.branch(unit, values.test(value, values.is_present), function()
      lists.put(unit, atom, key, values.narrow(value, values.is_present), place)
    end, function() end)
    return
  end
  reserve(unit, atom, place)
  local length = unit:load(atom.slots.length).int
  local index = key and unit:temp("int32_t", "%s - 1", key.int) or assert(length)
  lists.store(unit, atom, index, value)
  set_length(unit, atom, "%s + (%s == %s)", length, index, length)
  places.fill(unit, atom)
  atom.edits = (atom.edits or 0) + 1
end

---@param unit formic.Unit
---@param atom formic.Atom
---@param key formic.Value One thing.
---@param value formic.Value
---@param holder? formic.Slot
function lists.write(unit, atom, key, value, holder)
  if atom.item then
    unit:refuse("it writes to the steps of a path")
  elseif not values.only(key, "number") then
    unit:refuse("a list that grows may have no other keys, and no gaps")
  elseif not places.is_within(unit, atom, key, holder) then
    unit:refuse(
      "it writes to a list at a place that may lie outside it; take the place from `for i = 1, #t`, `ipairs(t)` or "
        .. "`math.random(#t)`, with no removal since, or append with `t[#t + 1] = x`"
    )
  elseif not unit.flow[atom.slots.items] then
    return -- it is empty so far, so this is not reached
  elseif values.may_be(value, "nil") then
    unit:refuse("it may put nil within a list; use table.remove, or give a default with `or`")
  end
  lists.store(unit, atom, unit:temp("int32_t", "%s - 1", key.int), value)
  atom.edits = (atom.edits or 0) + 1
end

---@param unit formic.Unit
---@param atom formic.Atom
---@param key formic.Value One thing.
---@param holder? formic.Slot
---@return formic.Value
function lists.read(unit, atom, key, holder)
  local slot = atom.slots.items
  if not (atom.item or unit.flow[slot]) or not values.only(key, "number") then
    return values.none
  end
  local at, whole = key.int or key.real, key.whole and "1" or ("fmn_floor(%s) == %s"):format(key.real, key.real)
  local inside = unit:temp("uint8_t", "%s >= 1 && %s <= %s && %s", at, at, unit:load(atom.slots.length).int, whole)
  -- Even a place that is known to be within is checked, since the read may be run in an arm that is not taken.
  local index = unit:temp("int32_t", "%s ? (int32_t)%s - 1 : 0", inside, at)
  local item = atom.item and atom.item(index) or unit:load(slot, nil, "[" .. index .. "]")
  return places.is_within(unit, atom, key, holder) and item or flow.select(unit, inside, item, values.none)
end

---@param unit formic.Unit
---@param atom formic.Atom
---@param place? formic.Value Whole. By default, the last.
---@return formic.Value removed Nil if the list has no such place.
function lists.remove(unit, atom, place)
  if atom.item then
    unit:refuse("it takes from the steps of a path")
  end
  local slot, length = atom.slots.items, lists.length(unit, atom)
  local removed, at = lists.read(unit, atom, place or length), unit:name("i")
  unit.removals, atom.edits = unit.removals + 1, (atom.edits or 0) + 1
  atom.last_removal = unit.removals
  flow.branch(unit, values.test(removed, values.is_present), function()
    if place then
      flow.loop(unit, ("for (int32_t %s = %s; %s < %s; %s++)"):format(at, place.int, at, length.int, at), function()
        unit:emit("%s", unit.assignment(slot, unit:load(slot, nil, "[" .. at .. "]"), "[" .. at .. " - 1]"))
      end)
    end
    set_length(unit, atom, "%s - 1", length.int)
    places.shorten(unit, atom)
  end, function() end)
  return removed
end

return lists
