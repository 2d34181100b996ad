-- Tables that no static form can hold. They lie in the turn's heap (src/backend/native/heap.h), and a value names one
-- by its address, so any number of them may be kept anywhere. Those of one constructor share a struct, with a member
-- for each constant key, and items for the keys that vary.
--
-- The code bails out where the heap is full, or where Lua's result depends on how LuaJIT laid a table out.
local checks = require("formic.compile.lower.checks")
local flow = require("formic.compile.lower.flow")
local heap_types = require("formic.compile.lower.heap_types")
local ir = require("formic.compile.ir.instructions")
local rereads = require("formic.compile.lower.rereads")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local wording = require("formic.base.wording")

local MOST_ITEMS, MOST_MEMBERS, FEW_NAMES = 2 ^ 30, 64, 16

---@class formic.HeapStruct
---@field has_items? boolean It begins with an fmi_heap_table,
---@field presence? formic.HeapPart or else, as an item does, with this.

---@class formic.HeapPart
---@field struct formic.HeapStruct
---@field type formic.MachineType
---@field is_tag? boolean It is kept so that zeros mean nil.

---@class formic.HeapSlot: formic.LastingType
---@field struct formic.HeapStruct
---@field parts table<string, formic.HeapPart> For the members of a value.

---@class formic.HeapTables: formic.Atom
---@field struct formic.HeapStruct
---@field members table<any, formic.HeapSlot> By key.
---@field keys any[] Those of the members.
---@field items formic.HeapSlot Never nil.
---@field varying table<string, boolean> By Lua's type, the keys that lead to items instead of members.
---@field numbers formic.LastingType Those among the keys of the items,
---@field strings formic.LastingType and those.
---@field made? boolean
---@field listed? integer The last round that relied on there being no more keys.

local heap = { promote = heap_types.promote, MOST_ITEMS = MOST_ITEMS }

---@param atom formic.Atom
---@return boolean
function heap.holds(atom)
  return atom.sort == "heap"
end

---@param slot formic.HeapSlot
---@param member string
---@param type formic.MachineType
---@return formic.HeapPart
local function part_of(slot, member, type)
  local part = slot.parts[member] or { struct = slot.struct, is_tag = member == "tag", type = member == "tag" and "u8" }
  slot.parts[member], part.type = part, member == "real" and "f64" or ir.wider(part.type or nil, type)
  return part
end

---@param b formic.Lowering
---@param slot formic.HeapSlot
---@param address formic.Operand
---@return formic.Value
local function load(b, slot, address)
  return values.assemble(heap_types.read(b, slot) or values.none, function(member, instruction)
    instruction[1], instruction.part = address, part_of(slot, member, instruction.type)
    instruction.items = slot.struct.presence and slot.struct
    return b:emit("heap_get", instruction)
  end)
end

---Writes every member that a load may ask for. The emitter drops those that none does.
---@param b formic.Lowering
---@param slot formic.HeapSlot
---@param address formic.Operand
---@param value formic.Value That the slot has admitted.
local function store(b, slot, address, value)
  for _, member in ipairs(values.MEMBERS) do
    local operand = value[member]
    if operand then
      local type = member == "int" and ir.whole_type(value.low, value.high) or ir.type_of(operand)
      local links = member == "ref" and types.may_be(value, "heap") or nil
      b:emit("heap_set", { address, operand, part = part_of(slot, member, type), links = links })
    end
  end
end

---Has all the keys of one of Lua's types lead to items.
---@param b formic.Lowering
---@param atom formic.Atom
---@param sort string
function heap.vary(b, atom, sort)
  if not atom.varying[sort] then
    atom.varying[sort], atom.struct.has_items, b.unsettled = true, true, true
  end
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param key any
---@return formic.HeapSlot
local function member_of(b, atom, key)
  if not atom.members[key] then
    atom.members[key] = { struct = atom.struct, parts = {}, type = atom.made and types.join(nil, values.none) }
    atom.keys[#atom.keys + 1] = key
    b.unsettled = b.unsettled or atom.listed == b.round or types.is_hidden(key)
    if #atom.keys > MOST_MEMBERS and (type(key) == "number" or type(key) == "string") then
      heap.vary(b, atom, type(key))
    end
  end
  return atom.members[key]
end

---@param b formic.Lowering
---@param atom formic.Atom
---@return any[] keys Those of its members that a model can name.
function heap.member_keys(b, atom)
  local keys = {}
  for _, key in ipairs(atom.keys) do
    if not types.is_hidden(key) and not atom.varying[type(key)] then
      keys[#keys + 1] = key
    end
  end
  atom.listed = b.round
  return keys
end

---@param b formic.Lowering
---@param object formic.Value One constructor's table, here and below.
---@param key any
---@return formic.Value
function heap.read_member(b, object, key)
  return load(b, member_of(b, object.atoms[1], key), object.ref)
end

---@param b formic.Lowering
---@param object formic.Value
---@param key any
---@param value formic.Value
function heap.write_member(b, object, key, value)
  local slot = member_of(b, object.atoms[1], key)
  store(b, slot, object.ref, heap_types.admit(b, slot, value))
end

---@param atom formic.Atom
---@param key formic.Value One thing.
---@return boolean names, any name Whether it is the key of a member.
local function names_member(atom, key)
  local known, name = types.known(key)
  local sort = type(name)
  local plain = sort == "number" and name == name or sort == "string" or sort == "boolean"
  return known and plain and not atom.varying[sort], name
end

---@param b formic.Lowering
---@param object formic.Value
---@param key formic.Value One thing that can be a key, and is not a member's.
---@return table instruction The operands and attributes of one that looks for its item.
local function item_at(b, object, key)
  local atom, given = object.atoms[1], key.atoms[1]
  local instruction = { object.ref, items = atom.items.struct, boxed = given ~= types.NUMBER or nil }
  heap.vary(b, atom, (given == types.NUMBER or types.is_string(given)) and types.lua_type(given) or "other")
  if types.is_string(given) then
    if given.value and #given.value > texts.LONGEST then
      b:refuse(("a table has a key of over %d bytes"):format(texts.LONGEST), "shorten it")
    end
    instruction[2] = b:emit("heap_string", { texts.span(b, key) })
  elseif given == types.NUMBER then
    instruction[2] = key.int or key.real
  else
    heap_types.promote_all(b, key)
    instruction[2], instruction.has_table_key = heap.holds(given) and key.ref or 2 ^ 31 + given.id, heap.holds(given)
  end
  return instruction
end

---A key that may be one of many strings is looked up once, as a text, and not once for each.
---@param b formic.Lowering
---@param object formic.Value One table, of any form.
---@param key formic.Value
---@return formic.Value key
function heap.merged_key(b, object, key)
  local strings = heap.holds(object.atoms[1]) and key.atoms[FEW_NAMES] and values.narrow(key, types.is_string)
  if not (strings and strings.atoms[FEW_NAMES] and texts.longest(strings) <= texts.LONGEST) then
    return key
  end
  return flow.divide(b, key, types.is_string, function(string)
    return { texts.of(b, texts.longest(string), b:emit("join", { texts.span(b, string), "" })) }
  end, function(rest)
    return { rest }
  end)[1]
end

---@param atom formic.Atom
---@return boolean
local function can_be_key(atom)
  return atom ~= types.NIL and (types.lua_type(atom) ~= "cdata" or types.is_known(atom))
end

---@param b formic.Lowering
---@param key formic.Value One thing.
local function check_key(b, key)
  local atom = key.atoms[1]
  if atom.sort == "step" or atom.sort == "closure" or atom.sort == "private" then
    b:refuse("a table has a step of a path, or a function made in the callback, as a key", "use numbers or strings")
  end
  rereads.check_compared(b, key, key)
end

---@param b formic.Lowering
---@param atom formic.Atom
---@return boolean may
function heap.has_items(b, atom)
  return heap_types.read(b, atom.items) ~= nil
end

---@param b formic.Lowering
---@param list formic.Value
---@param place formic.Operand Within its length.
---@return formic.Value
function heap.item(b, list, place)
  local items = list.atoms[1].items
  return load(b, items, b:emit("heap_find", { list.ref, place, items = items.struct }))
end

---@param b formic.Lowering
---@param list formic.Value
---@param place formic.Operand Within its length.
---@param value formic.Value Another of its items.
function heap.replace(b, list, place, value)
  local items = list.atoms[1].items
  store(b, items, b:emit("heap_find", { list.ref, place, items = items.struct }), value)
end

---@param b formic.Lowering
---@param object formic.Value
---@param key formic.Value One thing.
---@return formic.Value
function heap.read(b, object, key)
  local atom = object.atoms[1]
  local is_member, name = names_member(atom, key)
  check_key(b, key)
  if is_member then
    return heap.read_member(b, object, name)
  elseif not can_be_key(key.atoms[1]) then
    return values.none
  end
  local address, struct = b:emit("heap_find", item_at(b, object, key)), atom.items.struct
  local present = b:emit("heap_get", { address, part = struct.presence, items = struct, type = "bool" })
  return values.select(b, present, load(b, atom.items, address), values.none)
end

---@param b formic.Lowering
---@param object formic.Value
---@param op "heap_claim"|"heap_insert"
---@param key formic.Value
---@param value formic.Value Never nil.
function heap.put(b, object, op, key, value)
  local atom = object.atoms[1]
  value, b.edits, atom.last_edit = heap_types.admit(b, atom.items, value), b.edits + 1, b.edits + 1
  if op == "heap_insert" then -- the items after it take other keys
    heap_types.admit(b, atom.numbers, values.number(ir.result("i32", 1, MOST_ITEMS)))
  elseif key.real or types.is_string(key.atoms[1]) then
    local text = not key.real and texts.of(b, texts.longest(key), "")
    heap_types.admit(b, text and atom.strings or atom.numbers, text or key)
  end
  store(b, atom.items, b:emit(op, item_at(b, object, key)), value)
end

---@param b formic.Lowering
---@param object formic.Value
---@param op "heap_erase"|"heap_remove"
---@param key formic.Value
function heap.take(b, object, op, key)
  local atom = object.atoms[1]
  b.edits, atom.last_edit = b.edits + 1, b.edits + 1
  if op == "heap_remove" then -- the items after it take other keys
    heap_types.admit(b, atom.numbers, values.number(ir.result("i32", 1, MOST_ITEMS)))
  end
  b:emit(op, item_at(b, object, key))
end

---@param b formic.Lowering
---@param object formic.Value
---@param key formic.Value One thing.
---@param value formic.Value
function heap.write(b, object, key, value)
  local is_member, name = names_member(object.atoms[1], key)
  check_key(b, key)
  if is_member then
    return heap.write_member(b, object, name, value)
  end
  checks.fail_if(b, key.atoms[1] == types.NIL, "table index is nil")
  checks.fail_if(b, not can_be_key(key.atoms[1]), "a view cannot be a table's key")
  if key.real and not key.low then
    checks.fail_if(b, b:negation(b:compare(key.real, "==", key.real)), "table index is NaN")
  end
  flow.divide(b, value, types.is_present, function(item)
    heap.put(b, object, "heap_claim", key, item)
  end, function()
    heap.take(b, object, "heap_erase", key)
  end)
end

---@param b formic.Lowering
---@param atom formic.Atom
---@param real formic.Instruction The key of an item, or NaN.
---@return formic.Value number With what is known of such keys.
function heap.listed_number(b, atom, real)
  local type = heap_types.read(b, atom.numbers)
  if not (type and type.whole) then
    return values.number(real)
  end
  local low, high = assert(type.low), assert(type.high)
  local number = atom.varying.string and b:select(b:compare(real, "==", real), real, low) or real
  return values.number(b:to_whole(number, low + 0, high + 0))
end

---@param b formic.Lowering
---@param atom formic.Atom
---@return number bytes
function heap.longest_key(b, atom)
  return (heap_types.read(b, atom.strings) or {}).longest or 0
end

---@param b formic.Lowering
---@param site formic.Context
---@param items { [integer]: { key: any, varying?: formic.Value, value: formic.Value }, varies?: boolean }
---@return formic.Value
function heap.construct(b, site, items)
  local item = {}
  item.presence = { struct = item, type = "bool" }
  local atom = b:atom(b.within(b.origin(site), heap), {
    sort = "heap",
    pooled = true,
    struct = {},
    members = {},
    keys = {},
    items = { struct = item, parts = {} },
    varying = {},
    numbers = {},
    strings = {},
  })
  local object, given = values.of(atom, { ref = b:emit("heap_new", { struct = atom.struct }) }), {}
  b.may_bail_out = true
  for _, each in ipairs(items) do
    if given[each.key] then
      b:refuse(("this table repeats the key %s"):format(wording.describe(each.key)), "keep only the last")
    elseif types.is_hidden(each.key) then
      heap.write_member(b, object, each.key, each.value)
    elseif not each.varying then
      heap.write(b, object, b:lift(each.key), each.value)
    end
    given[each.varying and each or each.key] = true
  end
  for _, key in ipairs(atom.keys) do
    if not given[key] then
      heap_types.admit(b, atom.members[key], values.none)
    end
  end
  atom.made = true
  -- Which of two values for one key is kept depends on which of them LuaJIT took for constants.
  for _, each in ipairs(items.varies and items or {}) do
    local is_nil = #items > 1 and b:negation(values.test(b, each.value, types.is_present))
    checks.fail_if(b, is_nil, "a table is made with a key that varies, and with nil")
    if each.varying then
      flow.split(b, each.varying, function(key)
        local is_taken = #items > 1 and values.test(b, heap.read(b, object, key), types.is_present)
        checks.fail_if(b, is_taken, "a table is made with one key twice")
        heap.write(b, object, key, each.value)
      end)
    end
  end
  return object
end

---@param b formic.Lowering
---@param atom formic.Atom
---@return integer? length If its members make a list of one length, as those of `{ x, y }` do.
local function fixed_length(b, atom)
  local length, count = 0, 0
  for _, key in ipairs(heap.member_keys(b, atom)) do
    count = count + (type(key) == "number" and 1 or 0)
  end
  while
    atom.members[length + 1] and not types.may_be(heap_types.read(b, atom.members[length + 1]) or values.none, "nil")
  do
    length = length + 1
  end
  return length == count and length or nil
end

---@param b formic.Lowering
---@param object formic.Value
---@return formic.Value
function heap.length(b, object)
  local atom = object.atoms[1]
  local fixed = not atom.varying.number and fixed_length(b, atom)
  if fixed then
    return values.number(fixed)
  end
  heap.vary(b, atom, "number")
  return values.number(b:emit_whole(0, MOST_ITEMS, "heap_length", { object.ref, items = atom.items.struct }))
end

---@param b formic.Lowering
---@param object formic.Value
---@return formic.Operand last As `sequences.last_index` gives it, but of the items alone.
function heap.last_index(b, object)
  local atom = object.atoms[1]
  if not next(atom.varying) then
    return 0
  end
  return b:emit_whole(-1, 2 ^ 31 - 1, "heap_last_index", { object.ref, items = atom.items.struct })
end

return heap
