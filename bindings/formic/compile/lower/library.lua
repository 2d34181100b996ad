-- The standard functions that compile: those of maths.lua, and a few of `string`, `table` and the base library.
local array_reads = require("formic.compile.lower.array_reads")
local checks = require("formic.compile.lower.checks")
local classes = require("formic.runtime.classes")
local closures = require("formic.compile.lower.closures")
local comparisons = require("formic.compile.lower.comparisons")
local constants = require("formic.compile.lower.constants")
local copy = require("formic.base.copy")
local flow = require("formic.compile.lower.flow")
local heap = require("formic.compile.lower.heap")
local heap_library = require("formic.compile.lower.heap_library")
local lists = require("formic.compile.lower.lists")
local liveness = require("formic.compile.lower.liveness")
local loader = require("formic.runtime.loader")
local metatables = require("formic.compile.lower.metatables")
local order = require("formic.language.order")
local sequences = require("formic.language.sequences")
local strings = require("formic.compile.lower.strings")
local table_library = require("formic.runtime.table_library")
local tables = require("formic.compile.lower.tables")
local wording = require("formic.base.wording")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local MOST_VALUES = 250 -- as a Lua function may hold

---@type table<function, formic.Builtin>
local library = copy(require("formic.compile.lower.maths"))

library[table_library.concat] = require("formic.compile.lower.concatenation")
library[table_library.sort] = require("formic.compile.lower.sorting")

library[type] = function(b, arguments)
  checks.fail_if(b, not arguments[1], "bad argument #1 to 'type' (value expected)")
  local value, atoms = arguments[1], {}
  local tag = values.by_tag(b, value, function(atom)
    local name = b:atom_of(types.lua_type(atom))
    atoms[#atoms + 1], atoms[name] = not atoms[name] and name or nil, true
    return name.id
  end)
  local names = types.sorted({ unpack(atoms) })
  return { names[2] and { atoms = names, tag = tag, type_of = value.holder } or values.of(names[1]) }
end

for func, name in pairs({ [tonumber] = "tonumber", [tostring] = "tostring" }) do
  library[func] = function(b, arguments)
    checks.fail_if(b, not arguments[1], ("bad argument #1 to '%s' (value expected)"):format(name))
    if name == "tonumber" and arguments[2] then
      b:refuse("it gives `tonumber` a base, or a call that has several results", "give it one value, in brackets")
    end
    return { name == "tonumber" and strings.tonumber(b, arguments[1]) or strings.shown(b, arguments[1]) }
  end
end

for name, lower in pairs(strings.library) do
  library[string[name]] = function(b, arguments)
    local subject = strings.coerce(b, arguments[1], "bad argument #1 to '" .. name .. "' (string expected, got %s)")
    return { lower(b, subject, unpack(arguments, 2)) }
  end
end

---@param ... any
---@return table
local function pack(...)
  return { count = select("#", ...), ... }
end

-- These compile where their arguments have few enough values for every result to be worked out beforehand.
for name in ("byte char find gsub lower match rep reverse upper"):gmatch("%S+") do
  library[string[name]] = function(b, arguments)
    local least, most = math.huge, 0
    local rows, count, place = constants.tabulate(b, arguments, function(...)
      local given, row = pack(...), nil
      local is_safe = name ~= "rep" or (tonumber(given[2]) or 0) <= MOST_VALUES
      if is_safe and type(given[3]) ~= "function" and type(given[3]) ~= "table" then
        row = pack(pcall(string[name], ...))
      end
      if not (row and row[1] and row.count <= MOST_VALUES) then
        b:refuse(("`string.%s` may fail here, call back or give too much"):format(name), "work it out at the top level")
      end
      row = pack(unpack(assert(row), 2, row.count))
      least, most = math.min(least, row.count), math.max(most, row.count)
      return row
    end)
    if not rows and name == "byte" and #arguments <= 2 then
      return strings.byte(b, arguments[1], arguments[2])
    elseif not rows then
      b:refuse(
        ("it gives `string.%s` arguments that may have too many values"):format(name),
        "give it constants, enums or small whole numbers, or work it out while the model loads"
      )
    end
    local function column(key)
      local items = {}
      for i, row in ipairs(rows or {}) do
        items[i] = row[key]
      end
      return constants.choose(b, items, count, place)
    end
    local results = { count = least < most and column("count").int or nil }
    for i = 1, most do
      results[i] = column(i)
    end
    return results
  end
end

---@param b formic.Lowering
---@param name string
---@param arguments formic.Value[]
---@param count integer How many it must be given.
---@return formic.Value table The first.
local function table_argument(b, name, arguments, count)
  if #arguments < count then
    b:refuse_mistake(("it gives `%s` too few arguments"):format(name))
  elseif types.may_be(arguments[1], "step") then
    b:refuse(("it gives `%s` a step of a path"):format(name), "copy its `x` and `y` into a table")
  end
  local wrong = name == "rawset" and "%s needs a table, got %%s" or "bad argument #1 to '%s' (table expected, got %%s)"
  return checks.expect_type(b, arguments[1], types.is_table, wrong:format(name))
end

---@param b formic.Lowering
---@param metatable formic.Value
---@param change fun(metatable: table): table
---@return formic.Value
local function map_frozen(b, metatable, change)
  return flow.divide(b, metatable, types.is_known, function(frozen)
    return { constants.map(b, frozen, change) }
  end, function(made)
    return { made }
  end)[1]
end

library[loader.standard.setmetatable] = function(b, arguments)
  local object = table_argument(b, "setmetatable", arguments, 1)
  local metatable = checks.expect(b, arguments[2], function(atom)
    return atom == types.NIL or types.lua_type(atom) == "table"
  end, function()
    return "bad argument #2 to 'setmetatable' (nil or table expected)"
  end)
  local protected = values.test(b, metatables.handler(b, object, "__metatable"), types.is_present)
  checks.fail_if(b, protected, "cannot change a protected metatable")
  metatable = map_frozen(b, metatable, classes.metatable)
  constants.check_frozen(b, object)
  flow.split(b, object, function(one, atom)
    if atom.sort == "frozen" or types.may_be(metatable, "step") then
      b:refuse("it may give `setmetatable` a frozen table, or a step of a path", "give it a table made in the callback")
    end
    tables.set_metatable(b, one, metatable)
  end)
  return { object }
end

library[loader.standard.getmetatable] = function(b, arguments)
  checks.fail_if(b, not arguments[1], "bad argument #1 to 'getmetatable' (value expected)")
  return flow.divide(b, arguments[1], types.is_table, function(table)
    return flow.divide(b, metatables.handler(b, table, "__metatable"), types.is_present, function(shown)
      return { shown }
    end, function()
      return { map_frozen(b, tables.metatable(b, table), classes.original) }
    end)
  end, function(rest)
    return flow.split(b, rest, function(_, atom)
      local sort = types.lua_type(atom)
      return { b:lift(sort == "cdata" and "ffi" or getmetatable(({ string = "", ["function"] = type })[sort])) }
    end)
  end)
end

library[loader.standard.rawget] = function(b, arguments)
  return { tables.read(b, table_argument(b, "rawget", arguments, 2), arguments[2]) }
end

library[loader.standard.rawset] = function(b, arguments)
  local object = table_argument(b, "rawset", arguments, 3)
  constants.check_frozen(b, object)
  liveness.holding(b, object, function()
    flow.split(b, object, function(one, atom)
      flow.split(b, arguments[2], function(key)
        if atom.sort == "frozen" then
          b:refuse_mistake("it gives `rawset` a frozen table")
        end
        tables.write(b, one, key, closures.kept(b, arguments[3]))
      end)
    end)
  end)
  return { object }
end

library[rawequal] = function(b, arguments)
  checks.fail_if(b, not arguments[2], ("bad argument #%d to 'rawequal' (value expected)"):format(#arguments + 1))
  for _, atom in ipairs(types.join(arguments[1], arguments[2]).atoms) do
    if types.lua_type(atom) == "cdata" then
      b:refuse("it gives `rawequal` " .. types.describe(atom), "compare with `==`")
    end
  end
  return { values.boolean(comparisons.equal(b, arguments[1], arguments[2])) }
end

-- What `ipairs` and `pairs` give is used here only where a helper returns it: loops.lua has the direct loops.
library[sequences.ipairs] = function(b, arguments)
  arguments = { arguments[1] and checks.no_set(b, arguments[1]) }
  local is_array = arguments[1] and types.may_be(arguments[1], "array") -- the loop then checks what else it may be
  local list = is_array and arguments[1] or table_argument(b, "ipairs", arguments, 1)
  return { b:lift((ipairs({}))), list, values.number(0) }
end

library[order.pairs] = function(b, arguments)
  if
    not (arguments[1] and types.may_be(arguments[1], "frozen") and values.test(b, arguments[1], types.is_known) == true)
  then
    b:refuse("it keeps `pairs` of a table that it has made", "write the call directly after `for ... in`")
  end
  return { b:lift(order.next), checks.expect_type(b, arguments[1], types.is_table, "pairs needs a table, got %s") }
end

---@param b formic.Lowering
---@param list formic.Value One that grows.
---@param previous formic.Value
---@return formic.Value key
local function next_place(b, list, previous)
  previous = values.select(b, values.test(b, previous, types.is_present), previous, values.number(0))
  if values.narrow(previous, types.is_present).atoms[2] or not (previous.whole and previous.low >= 0) then
    heap.promote(b, list.atoms[1], "it gives `next` a key that may not be the list's", "loop with `ipairs`")
  end
  local last = tables.length(b, list.atoms[1])
  local is_inside = b:compare(previous.int, "<", last.int)
  local place =
    b:emit_whole(1, math.max(last.high or 1, 1), "to_whole", { b:select(is_inside, b:plus(previous.int, 1), 1) })
  return values.select(b, is_inside, values.number(place), values.none)
end

---@param b formic.Lowering
---@param object formic.Value One table, whose keys are known.
---@param previous formic.Value
---@return formic.Value key
local function next_key(b, object, previous)
  local keys, places = tables.keys(b, object.atoms[1]), {}
  for place, key in ipairs(keys) do
    places[key] = place
  end
  local after = flow.divide(b, previous, types.is_present, function(key)
    local place = constants.read(b, b:lift(places), key)
    if types.may_be(place, "nil") and object.atoms[1].slots then
      heap.promote(b, object.atoms[1], "it gives `next` a key that may not be the table's", "loop with `pairs`")
    elseif types.may_be(place, "nil") then
      b:refuse("it gives `next` a key that may not be the table's", "loop with `pairs`")
    end
    return { place }
  end, function()
    return { values.number(0) }
  end)[1].int
  local found = object.atoms[1].slots and #keys or after ---@type formic.Operand
  for place = object.atoms[1].slots and #keys or 0, 1, -1 do
    local is_present = values.test(b, tables.read(b, object, b:lift(keys[place])), types.is_present)
    found = b:select(b:both(is_present, b:compare(after, "<", place)), place - 1, found)
  end
  return constants.choose(b, keys, #keys + 1, found)
end

library[order.next] = function(b, arguments)
  local given = checks.expect_shown(b, arguments[1], function(atom)
    return types.lua_type(atom) == "table"
  end, "next needs a table, got %s")
  return flow.split(b, table_argument(b, "next", { given }, 1), function(object, atom)
    if heap.holds(atom) then
      return heap_library.next(b, object, arguments[2] or values.none)
    end
    local key = (tables.grows(atom) and next_place or next_key)(b, object, arguments[2] or values.none)
    return flow.divide(b, key, types.is_present, function(present)
      local value = values.narrow(tables.read(b, object, present), types.is_present)
      return { present, value.atoms[1] and value or b.stop() }
    end, function(none)
      return { none }
    end)
  end)
end

library[loader.standard.require] = function(b, arguments)
  return flow.split(b, arguments[1] or values.none, function(_, name)
    local module = loader.module(name.value)
    return { module ~= nil and b:lift(module) or b:refuse("it may require a module", "require it at the top level") }
  end)
end

library[select] = function(b, arguments)
  local _, which = types.known(arguments[1] or values.none)
  if which == "#" then
    return { values.number(#arguments - 1) }
  elseif wording.is_whole(which, 1 - #arguments, MOST_VALUES) and which ~= 0 then
    return { unpack(arguments, which > 0 and which + 1 or #arguments + which + 1) }
  end
  local place = arguments[1] or values.none
  if not (types.only(place, "number") and place.whole and types.within(place, 1, 2 ^ 31 - 2)) then
    b:refuse("it gives `select` a place that may not be a whole number from 1 up", "take the place from a `for` loop")
  end
  return flow.switch(b, #arguments, function(first)
    return b:compare(place.int, "<", first)
  end, function(first)
    return { unpack(arguments, first + 1) }
  end)
end

---@param b formic.Lowering
---@param name string
---@param list? formic.Value
---@param change fun(list: formic.Value, atom: formic.Atom): formic.Value[]?
---@return formic.Value[]
local function changing(b, name, list, change)
  return flow.split(b, list or values.none, function(one, atom)
    checks.fail_if(b, atom == types.NIL, name .. " needs a table, got nil")
    constants.check_frozen(b, one)
    if not (types.is_table(atom) and atom.sort ~= "frozen") then
      b:refuse(("it may give %s %s"):format(name, types.describe(atom)), "give it a list made in the callback")
    end
    return change(one, atom)
  end)
end

library[table_library.remove] = function(b, arguments)
  local place = arguments[2]
  local removed = changing(b, "table.remove", arguments[1], function(list, atom)
    if heap.holds(atom) then
      return { heap_library.remove(b, list, place) }
    elseif place and not (types.only(place, "number") and place.whole and types.within(place, -2 ^ 31, 2 ^ 31 - 1)) then
      heap.promote(
        b,
        atom,
        "it gives table.remove a place that may not be a small whole number",
        "take it from a `for` loop, `#t` or math.random"
      )
    end
    return { lists.remove(b, tables.as_list(atom), place) }
  end)[1]
  local count = b:select(values.test(b, removed, types.is_present), 1, 0)
  return count == 0 and {} or { removed, count = count ~= 1 and count or nil }
end

library[table_library.insert] = function(b, arguments)
  checks.fail_if(b, #arguments == 1 or #arguments > 3, "wrong number of arguments to 'insert'")
  return changing(b, "table.insert", arguments[1], function(list, atom)
    if heap.holds(atom) then
      return heap_library.insert(b, list, arguments[3] and arguments[2], closures.kept(b, arguments[#arguments]))
    elseif arguments[3] then
      local advice = "append with table.insert(t, x), and sort the list afterwards"
      heap.promote(b, atom, "it inserts into the middle of a list", advice)
    end
    tables.as_list(atom)
    liveness.holding(b, arguments[1], function()
      lists.put(b, atom, nil, tables.moved(b, closures.kept(b, arguments[2])), tables.site(b))
    end)
  end)
end

library[sequences.unpack] = function(b, arguments)
  local first, last = arguments[2] or values.number(1), arguments[3]
  local advice = "read the items one by one, as `t[1], t[2]`"
  for _, place in ipairs({ first, last }) do
    if not (types.only(place, "number") and wording.is_whole(place.constant, 0, MOST_VALUES)) then
      b:refuse("it gives `unpack` a place that varies", advice)
    end
  end
  return flow.split(b, arguments[1] or values.none, function(list, atom)
    if atom.sort == "array" then
      return array_reads.unpack(b, list, first, last)
    end
    checks.fail_if(b, types.lua_type(atom) ~= "table", "bad argument #1 to 'unpack' (table expected)")
    if not types.is_table(atom) or not last and tables.grows(atom) then
      b:refuse("it unpacks a list that grows, or a step of a path", advice)
    end
    local stop, items = last or tables.length(b, atom, list), {}
    if stop.high > MOST_VALUES then
      b:refuse("it unpacks a list that grows", advice)
    end
    for i = first.constant, stop.high do
      items[#items + 1] = tables.read(b, list, values.number(i))
    end
    return stop.constant and items or { count = values.count_after(b, stop.int, first.constant - 1), unpack(items) }
  end)
end

---Fails with a message of the model's own.
---@param b formic.Lowering
---@param condition formic.Operand
---@param message formic.Value
local function raise_if(b, condition, message)
  local _, words = types.known(message)
  if type(words) == "string" then
    return checks.fail_if(b, condition, words)
  end
  checks.fail_showing(b, condition, checks.SHOWN, function()
    checks.expect_shown(b, message, function(atom)
      return atom.id >= types.NUMBER.id
    end, "the model raised %s as an error")
    return texts.rough_span(b, strings.tostring(b, message))
  end)
end

library[error] = function(b, arguments)
  local _, level = types.known(arguments[2] or values.number(1))
  local message, frame, where = arguments[1] or values.none, b.frame, b.where
  local is_clear = wording.is_whole(level, 0, MOST_VALUES)
    and (level < 2 or values.test(b, message, types.is_string) == true)
  for _ = 2, is_clear and level or 0 do
    while frame.call.tail and frame.call.direct do
      frame = frame.caller
    end
    is_clear = is_clear and frame.call.direct == true
    if is_clear then
      frame, b.where, b.from = frame.caller, b.from.where, b.from.from
    end
  end
  if not is_clear then
    b.where = where
    b:refuse("it gives `error` a level that varies, or lies outside the callback", "leave the level out")
  end
  raise_if(b, true, message)
  return {}
end

library[assert] = function(b, arguments)
  local checked = arguments[1] or values.none
  raise_if(b, b:negation(values.test(b, checked, types.is_truthy)), arguments[2] or b:lift("assertion failed!"))
  return { values.narrow(checked, types.is_truthy), unpack(arguments, 2) }
end

return library
