-- Tables that a callback makes. One whose keys are few and known while compiling becomes a variable for each key.
-- lists.lua has those that grow, arrays.lua those with many whole keys, records.lua those of which several are in use
-- at once, and heap.lua all the rest.
local arrays = require("formic.compile.lower.arrays")
local checks = require("formic.compile.lower.checks")
local constants = require("formic.compile.lower.constants")
local copy = require("formic.base.copy")
local flow = require("formic.compile.lower.flow")
local heap = require("formic.compile.lower.heap")
local infer = require("formic.compile.lower.infer")
local lists = require("formic.compile.lower.lists")
local liveness = require("formic.compile.lower.liveness")
local order = require("formic.language.order")
local records = require("formic.compile.lower.records")
local slots = require("formic.compile.lower.slots")
local wording = require("formic.base.wording")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local MOST_KEYS = 260 -- enough for a count of each value of a byte

---What is known of the tables that one constructor makes, in one call of its function. Its items are their keys.
---@class formic.Shape
---@field grows? boolean
---@field pooled? boolean
---@field without_gaps? boolean Nil comes only last, until it is `written`.
---@field written? boolean
---@field has_metatable? boolean
---@field held_table? boolean A member that was a table has been written over.
---@field size? integer Of a list,
---@field raises? integer and how often that has been raised.

local METATABLE = types.METATABLE

local tables = {}

---@param b formic.Lowering
---@param atom formic.Atom
---@param key any
local function add_key(b, atom, key)
  arrays.give_up(atom)
  if #atom.shape == MOST_KEYS then
    heap.promote(
      b,
      atom,
      ("a table made in the callback has over %d keys"):format(MOST_KEYS),
      "make it at the top level if it is constant, or else append its items with `t[#t + 1] = x`"
    )
  elseif type(key) ~= "number" and type(key) ~= "string" and not types.is_hidden(key) or key ~= key then
    local reason = ("a table made in the callback has %s as a key"):format(wording.describe(key))
    heap.promote(b, atom, reason, "use numbers or strings")
  end
  table.insert(atom.shape, key)
  atom.slots[key] = slots.new({ member = true })
end

---@param b formic.Lowering
---@param key? any Tells apart several that one construct makes.
---@return formic.Context site Of the construct being lowered, in this call of its function.
function tables.site(b, key)
  return b.within(b.within(b.frame.path, b.position), key or 0)
end

---@param b formic.Lowering
---@param site formic.Context
---@return formic.Atom atom That of the tables which are made there.
function tables.atom(b, site)
  if not b.atoms[site] then
    site.shape = site.shape or {}
    table.insert(
      b.trail,
      b:atom(site, { sort = "table", site = site, shape = site.shape, slots = {}, born = #b.trail })
    )
  end
  table.insert(b.made, b.atoms[site])
  return b.atoms[site]
end

---@param b formic.Lowering
---@param site formic.Context
---@param items { [integer]: { key: any, value: formic.Value }, without_gaps?: boolean, varies?: boolean }
---@param dying? formic.Dying
---@return formic.Value
function tables.construct(b, site, items, dying)
  if items.varies or b.origin(site).in_heap then
    return heap.construct(b, site, items)
  end
  local is_first, atom, given = not b.atoms[site], tables.atom(b, site), {}
  local shape = atom.shape
  atom.pooled, shape.without_gaps = shape.pooled and not shape.grows, items.without_gaps
  if not (is_first or atom.pooled) and liveness.is_held(b.flow, atom, dying, items) then
    if not (shape.grows or shape.without_gaps) then
      shape.pooled = true
      infer.revise(atom)
    end
    b.where = liveness.line_in(b, b.loops[#b.loops])
    heap.promote(
      b,
      atom,
      "a list made in a loop is kept while the next is made",
      "keep what is needed of it in locals instead"
    )
  elseif shape.grows then
    lists.construct(b, atom, items)
    if shape.has_metatable then
      atom.slots[METATABLE] = atom.slots[METATABLE] or slots.new({ member = true })
      slots.store(b, atom.slots[METATABLE], values.none)
    end
    return values.of(atom)
  elseif arrays.holds(atom) then
    arrays.construct(b, atom, items)
    return values.of(atom)
  end
  for _, key in ipairs(shape) do
    atom.slots[key] = atom.slots[key] or slots.new({ member = true })
  end
  local known = #shape
  for _, item in ipairs(items) do
    if given[item.key] then
      b:refuse(("this table repeats the key %s"):format(wording.describe(item.key)), "keep only the last")
    elseif not atom.slots[item.key] then
      add_key(b, atom, item.key)
    end
    given[item.key] = item.value
  end
  if not is_first and #shape > known then
    infer.revise(atom) -- those made before this one lack the key
  elseif atom.pooled then
    return records.construct(b, atom, given)
  end
  for _, key in ipairs(shape) do
    slots.store(b, atom.slots[key], given[key] or values.none)
  end
  return values.of(atom)
end

---@param atom formic.Atom
---@return boolean movable Whether it is one table, whose members can be copied one by one.
local function is_movable(atom)
  local shape = atom.site and atom.shape
  return shape and shape[1] and not (shape.grows or shape.pooled or shape.without_gaps) or false
end

---@param b formic.Lowering
---@param old? formic.Type
---@param items { key: any, value: formic.Value }[]
---@return formic.Context? site Of one of the tables that was `old`, if that is out of use and has room for the items.
local function vacant_site(b, old, items)
  for _, atom in ipairs(old and old.atoms or {}) do
    local fits = is_movable(atom)
    for _, item in ipairs(items) do
      fits = fits and atom.slots[item.key]
    end
    if fits and not liveness.is_held(b.flow, atom, nil, items) then
      return atom.site
    end
  end
end

---A table that nothing else holds can be moved without anyone knowing. In `v = v + w` it takes the room of the one that
---it replaces, so `v` keeps one form, and the constructor is free to make the next however it is written.
---@param b formic.Lowering
---@param value formic.Value It is about to be stored,
---@param slot? formic.Slot here, or else in an array.
---@param key? any Of the member that the slot is.
---@return formic.Value
function tables.moved(b, value, slot, key)
  if not types.may_be(value, "table") then
    return value
  end
  local old, site = b.flow[slot], b.within(tables.site(b, "moved"), key or slot or false)
  local is_carried = slot and (not slot.member or old and values.narrow(old, types.is_table).atoms[1])
  if slot and old then
    b.flow[slot] = values.none
  end
  local function is_free(atom)
    return is_movable(atom) and not liveness.is_held(b.flow, atom)
  end
  local free = values.narrow(value, is_free)
  local function move(_, atom)
    local items = {}
    for i, name in ipairs(atom.shape) do
      items[i] = { key = name, value = slots.load(b, atom.slots[name]) }
      if types.may_be(items[i].value, "table") and liveness.is_held(b.flow, atom, nil, items) then
        return { values.of(atom) } -- it leads back to itself
      end
    end
    -- A row that is filled in later might hold nil, as far as types can tell, so a finished table is moved to it.
    local pays = b.loops[1] and (is_carried or not slot and (atom.shape.written or atom.slots[METATABLE]))
    local own = b.within(site, types.lua_type(atom))
    local home = vacant_site(b, old, items) or pays and not (own.shape and own.shape.grows) and own
    return { home and home ~= atom.site and tables.construct(b, home, items) or values.of(atom) }
  end
  return not free.atoms[1] and value
    or flow.divide(b, value, is_free, function()
      return flow.split(b, free, move)
    end, function(rest)
      return { rest }
    end)[1]
end

---@param atom formic.Atom
---@return boolean
function tables.grows(atom)
  return atom.sort == "table" and atom.shape.grows or false
end

---@param atom formic.Atom
---@return boolean
function tables.has_no_gaps(atom)
  return tables.grows(atom) or atom.sort == "table" and atom.shape.without_gaps and not atom.shape.written or false
end

---@param atom formic.Atom
---@return boolean plain Whether it is a table whose members are all that there is to it.
function tables.is_plain(atom)
  local members = types.is_table(atom) and (atom.slots or atom.members)
  return members and not members[METATABLE] or atom.sort == "frozen" and not debug.getmetatable(atom.value)
end

---@param atom formic.Atom
---@return formic.Atom list
function tables.as_list(atom)
  if not atom.shape.grows then
    atom.shape.grows = true
    infer.revise(atom)
  end
  return atom
end

---Makes a list of a table that the callback has made, so that its items can change places.
---@param b formic.Lowering
---@param atom formic.Atom
---@return boolean may_have_items
function tables.may_reorder(b, atom)
  if heap.holds(atom) then
    heap.vary(b, atom, "number")
    return heap.has_items(b, atom)
  end
  lists.check_own(b, tables.as_list(atom))
  return b.flow[atom.slots.items] ~= nil
end

---@param b formic.Lowering
---@param list formic.Value One that may be reordered.
---@param index formic.Operand From 0, and less than its length.
---@return formic.Value
function tables.item(b, list, index)
  local atom = list.atoms[1]
  return heap.holds(atom) and heap.item(b, list, b:plus(index, 1)) or slots.load(b, atom.slots.items, index)
end

---@param b formic.Lowering
---@param list formic.Value As for tables.item.
---@param index formic.Operand
---@param value formic.Value Another of its items.
function tables.replace(b, list, index, value)
  local atom = list.atoms[1]
  if heap.holds(atom) then
    return heap.replace(b, list, b:plus(index, 1), value)
  end
  slots.store(b, atom.slots.items, value, index)
end

---Lowers something for each of some numbers that a key may be, and once more for none of them.
---@param b formic.Lowering
---@param key formic.Value
---@param candidates number[] In order.
---@param case fun(key: number): formic.Value[]?
---@return formic.Value[]
local function among(b, key, candidates, case)
  local at, complete = key.int or key.real, key.whole and #candidates == key.high - key.low + 1
  return flow.switch(b, math.max(#candidates, 1), function(place)
    return b:compare(at, "<", candidates[place])
  end, function(place)
    return flow.branch(b, complete or candidates[1] ~= nil and b:compare(at, "==", candidates[place]), function()
      return case(candidates[place])
    end)
  end)
end

---@param b formic.Lowering
---@param object formic.Value One table, made in the callback.
---@param key formic.Value One thing.
---@return formic.Value
local function read(b, object, key)
  local atom = object.atoms[1]
  if heap.holds(atom) then
    return heap.read(b, object, key)
  elseif tables.grows(atom) then
    return lists.read(b, atom, key, object.holder)
  elseif arrays.holds(atom) then
    return arrays.read(b, atom, key)
  end
  local function member(name)
    return { atom.slots[name] and slots.load(b, atom.slots[name], atom.pooled and object.ref or nil) or values.none }
  end
  local known, name = types.known(key)
  if key.text then
    return flow.split(b, texts.match(b, key, wording.names(atom.slots)), function(_, matched)
      return member(matched.value)
    end)[1]
  elseif known or not types.only(key, "number") then
    return member(name)[1]
  end
  return among(b, key, constants.numbers_in(atom.slots, key), member)[1] or values.none
end

---@param atom formic.Atom
---@return boolean
local function is_frozen(atom)
  return atom.sort == "frozen"
end

---@param b formic.Lowering
---@param object formic.Value It is only ever a table.
---@return formic.Value
function tables.metatable(b, object)
  return flow.divide(b, object, is_frozen, function(frozen)
    return { constants.map(b, frozen, debug.getmetatable) }
  end, function(made)
    return flow.split(b, made, function(one, atom)
      if heap.holds(atom) then
        return { atom.members[METATABLE] and heap.read_member(b, one, METATABLE) or values.none }
      end
      local slot = atom.slots[METATABLE]
      return { slot and slots.load(b, slot, atom.pooled and one.ref or nil) or values.none }
    end)
  end)[1]
end

---@param b formic.Lowering
---@param value formic.Value
---@return any class The constant table that it is, its metatable or code, or else its sort. False if that varies.
function tables.class_of(b, value)
  local atom = #value.atoms == 1 and value.atoms[1]
  local class = atom and atom.slots and b.flow[atom.slots[METATABLE] or atom.slots[types.CODE]]
  return class and class.atoms[1].id or atom and (atom.sort == "frozen" and atom or types.lua_type(atom))
end

---@param b formic.Lowering
---@param object formic.Value One table, made in the callback.
---@param metatable formic.Value
function tables.set_metatable(b, object, metatable)
  local atom = object.atoms[1]
  if heap.holds(atom) then
    return heap.write_member(b, object, METATABLE, metatable)
  elseif not atom.slots[METATABLE] then
    atom.shape.has_metatable = true
    add_key(b, atom, METATABLE)
    infer.revise(atom)
  end
  slots.store(b, atom.slots[METATABLE], metatable, atom.pooled and object.ref or nil)
end

---As `rawget` does.
---@param b formic.Lowering
---@param object formic.Value It is only ever a table.
---@param key formic.Value
---@return formic.Value
function tables.read(b, object, key)
  return flow.divide(b, object, is_frozen, function(frozen)
    return { constants.read(b, frozen, key) }
  end, function(made)
    return flow.split(b, made, function(one)
      return flow.split(b, heap.merged_key(b, one, key), function(name)
        return { read(b, one, name) }
      end)
    end)
  end)[1]
end

---@param b formic.Lowering
---@param object formic.Value
---@param key formic.Value One that the object is sure to have.
---@return formic.Value key With no wider a range than the keys that a table made in the callback may have.
function tables.as_present(b, object, key)
  local atom = not object.atoms[2] and object.atoms[1]
  local varies = types.only(key, "number") and key.whole and not key.constant
  local is_members = atom and atom.sort == "table" and tables.is_plain(atom) and not tables.grows(atom)
  local keys = atom and varies and is_members and constants.numbers_in(atom.slots, key) or {}
  return keys[1] and values.number(b:to_whole(key.int, keys[1] + 0, keys[#keys] + 0)) or key
end

---@param b formic.Lowering
---@param object formic.Value One table, made in the callback.
---@param key formic.Value One thing.
---@param value formic.Value
function tables.write(b, object, key, value)
  local atom = object.atoms[1]
  if heap.holds(atom) then
    return heap.write(b, object, key, value)
  elseif types.only(value, "nil") and types.only(key, "string") and tables.grows(atom) then
    return -- a list has no such member to remove
  elseif tables.grows(atom) then
    return lists.write(b, atom, key, value, object.holder)
  end
  local function store(place)
    local slot, row = atom.slots[place], atom.pooled and object.ref or nil
    local old = b.flow[slot] or values.none
    atom.shape.held_table = atom.shape.held_table or types.may_be(old, "table") or types.may_be(old, "heap")
    slots.store(b, slot, tables.moved(b, value, not row and slot or nil, place), row)
  end
  local clamp = not key.whole and types.only(key, "number") and key.clamp
  if clamp and clamp.whole and clamp.high - clamp.low < MOST_KEYS and types.within(clamp, -2 ^ 31, 2 ^ 31) then
    checks.fail_if(b, b:negation(b:compare(key.real, "==", key.real)), "table index is NaN")
    key = values.number(b:to_whole(key.real, clamp.low + 0, clamp.high + 0))
  end
  if arrays.admit(atom, key) then
    return arrays.write(b, atom, key, tables.moved(b, value))
  end
  local known, name = types.known(key)
  local wanted = { name }
  -- With a variable for each of many keys, every access is a long chain of tests, and the C compiler takes minutes.
  if not known and key.whole and key.high - key.low < (b.has_heap and arrays.FEW_KEYS or MOST_KEYS) then
    for place = key.low, key.high do
      wanted[place - key.low + 1] = place
    end
  elseif key.text then
    heap.promote(
      b,
      atom,
      "it writes to a table at a string that is made at run time",
      "use constant strings, or an enum, as keys"
    )
  elseif not known then
    heap.promote(
      b,
      atom,
      ("it writes to a table at a key that is not known to be one of %d whole numbers at most"):format(MOST_KEYS),
      "append with `t[#t + 1] = x`, or make the key a local such as `math.max(1, math.min(math.floor(x), 10))`"
    )
  end
  checks.fail_if(b, known and name == nil, "table index is nil")
  local was_tuple, keys = tables.has_no_gaps(atom), #atom.shape
  atom.shape.written = true
  for _, place in ipairs(wanted) do
    if not atom.slots[place] then
      add_key(b, atom, place)
      infer.revise_later(b, atom)
    end
  end
  if was_tuple or atom.pooled and #atom.shape > keys then
    infer.revise(atom)
  elseif known then
    return store(name)
  end
  among(b, key, wanted, store)
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param object? formic.Value It is needed for one that may be in the heap.
---@return formic.Value
function tables.length(b, atom, object)
  if heap.holds(atom) then
    return heap.length(b, assert(object))
  elseif atom.sort ~= "table" then
    return values.number(#atom.value)
  elseif tables.grows(atom) then
    return lists.length(b, atom)
  elseif arrays.holds(atom) then
    tables.as_list(atom)
  end
  local length = 0 ---@type formic.Operand
  if tables.has_no_gaps(atom) then
    for _, key in ipairs(tables.keys(b, atom)) do
      length = b:plus(length, b:select(values.test(b, slots.load(b, atom.slots[key]), types.is_present), 1, 0))
    end
    return values.number(length)
  end
  while atom.slots[length + 1] and not types.may_be(slots.held(b, atom.slots[length + 1]), "nil") do
    length = length + 1
  end
  for _, key in ipairs(atom.shape) do
    if type(key) == "number" and key > length and not types.only(slots.held(b, atom.slots[key]), "nil") then
      tables.as_list(atom) -- its length varies
    end
  end
  return values.number(length)
end

---@param b formic.Lowering
---@param atom formic.Atom
---@return any[] keys All that it may have, in the order of `pairs`.
function tables.keys(b, atom)
  if tables.grows(atom) or heap.holds(atom) and next(atom.varying) then
    b:refuse("it gives a verb a table whose keys vary, or goes through a path with `pairs`", "write its keys out")
  end
  arrays.give_up(atom)
  local keys, members = {}, atom.value or copy(atom.slots or {})
  for _, key in ipairs(heap.holds(atom) and heap.member_keys(b, atom) or {}) do
    members[key] = true
  end
  if atom.slots then
    members[METATABLE] = nil
  end
  local ordered = pcall(function()
    for key in order.pairs(members) do
      keys[#keys + 1] = key
    end
  end)
  return ordered and keys or b:refuse("it goes through a table whose keys have no order", "use numbers or strings")
end

return tables
