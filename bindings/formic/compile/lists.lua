-- Lists that a callback builds with `t[#t + 1] = x` or table.insert. Each becomes arrays, so the loops around every
-- append must bound its length.
local flow = require("formic.compile.flow")
local numbers = require("formic.compile.numbers")
local values = require("formic.compile.values")

local LONGEST = 256

local lists = { LONGEST = LONGEST }

---@param unit formic.Unit
---@param atom formic.Atom
---@param items { key: any, value: formic.Value }[]
function lists.construct(unit, atom, items)
  atom.slots.items, atom.slots.length = atom.slots.items or unit:slot(true), atom.slots.length or unit:slot(true)
  atom.appends, unit.flow[atom.slots.items] = atom.appends or {}, nil
  unit:store(atom.slots.length, numbers.whole(unit, 0, LONGEST, "0"))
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
    local function present(one)
      return one ~= values.NIL
    end
    flow.branch(unit, values.test(value, present), function()
      lists.put(unit, atom, key, values.narrow(value, present), place)
    end, function() end)
    return
  elseif values.may_be(value, "table") or values.may_be(value, "closure") then
    unit:refuse("a list that grows may hold numbers, views and constants, but no table made in a callback")
  end
  local times, slot = 1, atom.slots.items
  for _, loop in ipairs(unit.loops) do
    times = times * (require("formic.compile.tables").is_held(loop.start, atom) and loop.rounds or 1)
  end
  slot.size = (slot.size or 0) - (atom.appends[place] or 0)
  atom.appends[place] = math.max(atom.appends[place] or 0, times)
  slot.size = slot.size + atom.appends[place]
  if slot.size > LONGEST then
    unit:refuse("a list may grow past %d items here; for one neighbour at random, there is `pick`", LONGEST)
  end
  local length = unit:load(atom.slots.length).int
  local index = key and unit:temp("int32_t", "%s - 1", key.int) or length
  unit:emit("%s", unit.assignment(slot, value, "[" .. index .. "]"))
  unit.flow[slot] = values.join(unit.flow[slot], value)
  unit:store(atom.slots.length, numbers.whole(unit, 0, LONGEST, "%s + (%s == %s)", length, index, length))
end

---@param unit formic.Unit
---@param atom formic.Atom
---@param key formic.Value One thing.
---@return formic.Value
function lists.read(unit, atom, key)
  local slot = atom.slots.items
  if not (atom.item or unit.flow[slot]) or not values.only(key, "number") then
    return values.none
  end
  local at, whole = key.int or key.real, key.whole and "1" or ("fmn_floor(%s) == %s"):format(key.real, key.real)
  local inside = unit:temp("uint8_t", "%s >= 1 && %s <= %s && %s", at, at, unit:load(atom.slots.length).int, whole)
  local index = unit:temp("int32_t", "%s ? (int32_t)%s - 1 : 0", inside, at)
  return flow.select(
    unit,
    inside,
    atom.item and atom.item(index) or unit:load(slot, nil, "[" .. index .. "]"),
    values.none
  )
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
  unit.removals = (unit.removals or 0) + 1
  flow.branch(unit, values.test(removed, values.is_present), function()
    if place then
      flow.loop(unit, ("for (int32_t %s = %s; %s < %s; %s++)"):format(at, place.int, at, length.int, at), function()
        unit:emit("%s", unit.assignment(slot, unit:load(slot, nil, "[" .. at .. "]"), "[" .. at .. " - 1]"))
      end)
    end
    unit:store(atom.slots.length, numbers.whole(unit, 0, LONGEST, "%s - 1", length.int))
  end, function() end)
  return removed
end

return lists
