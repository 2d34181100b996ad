-- Every operation of the intermediate form, and its effects. Passes and emitters ask this table through ir/effects.lua,
-- and know no effect from anywhere else.
local ir = require("formic.compile.ir.instructions")

---`reads`, `looks` and `writes` list parts of the state. "position:kind" is the positions of the kind in the
---instruction's attribute `kind`, if it has one. To look is to read what may be another's, as that one shows it.
---
---   field:F      a field of entities, cells or globals    births:K    a kind's new slots, and all in their rows
---   position:K   where those of a kind are                deaths:K    who of them is dead
---   refusal:K    whose actions were refused               victims:K   the deaths that others bring about
---   occupancy    which cells hold a solid                 channel:C, store, events, variable:V
---   path:P       the steps that a search has found        output      messages, a measure's answer, a stop
---   foreign:F    a field in a row that need not be the turn's own; or with a kind, the place of one such
---   route        what the last call of `network` left for the thread to read
---   anything     all of the world                         index:K     its bins, which its first use in a layer fixes
---
---@class formic.Operation
---@field takes string[] The sort of each operand: a machine type, "whole", "number" or "any". "..." takes any more.
---@field gives? formic.MachineType Without it, an instruction that has a result says its own type.
---@field reads? string
---@field looks? string
---@field writes? string
---@field row? integer If it writes its field in one row alone, which of its operands that is.
---@field draws? boolean|fun(instruction: formic.Instruction): boolean
---@field fails? boolean It may end the turn with an error.
---@field safe? boolean|fun(instruction: formic.Instruction): boolean It is defined on any operands, so that it may run
---where Lua would not have reached it.
---@field maskable? fun(instruction: formic.Instruction): boolean? It can take a `predicate`. While that is false it has
---no effect and is defined on any operands, and its result means nothing.
---@field cost? number In simple instructions, if it is safe or maskable and takes more than one.
---@field acts? boolean It is an action, which waits for the end of a `together` layer or a cell rule.
---@field control? boolean It steers the flow.
---@field what? string The construct in Lua's terms, for a target that lacks it.

---@type table<string, formic.Operation>
local operations = {}

---@param names string
---@param signature string Such as "number number -> bool".
---@param row table
local function define(names, signature, row)
  local takes, gives = signature:match("^(.-)%s*%->%s*(.*)$")
  row.takes, row.gives = {}, gives
  for sort in (takes or signature):gmatch("%S+") do
    table.insert(row.takes, sort)
  end
  for name in names:gmatch("%S+") do
    operations[name] = row
  end
end

---Whole numbers are worked out in 32 bits unless the result's type has 64, so narrower ones cannot overflow.
---@param instruction formic.Instruction
---@return boolean
local function cannot_overflow(instruction)
  local limit = instruction.type == "i64" and 2 ^ 31 or 2 ^ 15
  for _, operand in ipairs(instruction.type == "f64" and {} or instruction) do
    if ir.WHOLE[ir.type_of(operand)][2] > limit then
      return false
    end
  end
  return true
end

---@param instruction formic.Instruction
---@return boolean
local function by_positive_constant(instruction)
  return type(instruction[2]) == "number" and instruction[2] > 0
end

---@param instruction formic.Instruction
---@return boolean
local function of_whole(instruction)
  return ir.is_whole(instruction[1])
end

---The row of an input exists wherever the callback runs, as does that of the globals. So does one that a loop lists.
---@param instruction formic.Instruction
---@return boolean
local function in_known_row(instruction)
  local row = instruction[1]
  return row == 0 or type(row) == "table" and (row.is_input or row.is_listed) == true
end

---@param at any
---@param depth integer
---@return number? low, number? high Bounds that hold even where Lua would not have reached it.
local function sure_range(at, depth)
  local low, high
  if type(at) ~= "table" or at.op == "position" and in_known_row(at) or at.op == "locate" and at.wrap then
    return ir.range(at)
  elseif depth > 0 and at.op == "to_whole" then
    low, high = sure_range(at[1], depth - 1)
  elseif depth > 0 and (at.op == "add" or at.op == "multiply") and not at.predicate then
    local a_low, a_high = sure_range(at[1], depth - 1)
    local b_low, b_high = sure_range(at[2], depth - 1)
    if a_low and a_high and b_low and b_high and a_low >= 0 and b_low >= 0 then
      low, high = 0, at.op == "add" and a_high + b_high or a_high * b_high
    end
  end
  -- Its type may have been narrowed by a test that has now failed.
  if low and high and low >= 0 and ir.WHOLE[at.type] and high <= ir.WHOLE[at.type][2] then
    return math.floor(low), math.floor(high)
  end
end

---@param at any A cell's number, or a coordinate of one. Its stated range is within the space's.
---@return boolean sure Whether it is within that range even where Lua would not have reached it.
local function is_in_space(at)
  local low, high = sure_range(at, 5)
  return type(at) == "table" and low ~= nil and low >= 0 and high <= (at.high or -1)
end

---So does the cell under an entity, and any on a wrapped space.
---@param load formic.Instruction
---@return boolean
local function in_known_place(load)
  return in_known_row(load) or load.field.owner == "cell" and is_in_space(load[1])
end

---The counter of a loop keeps to its range in every arm of the loop's body, and any list has a head.
---@param item formic.Instruction
---@return boolean
local function in_known_item(item)
  local shape = item.field.field.shape
  local function is_sure(index, last)
    return (type(index) == "number" or index.is_counter == true) and ir.is_whole(index) and ir.within(index, 1, last)
  end
  local outer = item[2] ---@type any
  local has_outer = shape.columns and is_sure(outer, shape.length)
    or not shape.columns and (outer == 0 or outer.op == "read_head" or outer.op == "look_head")
  return in_known_row(item) and has_outer and is_sure(item[3], shape.columns or shape.length)
end

---@return boolean
local function always()
  return true
end

local SLOW = 100

-- Arithmetic. A whole result is exact. Any other is the double that the `lua` back end gives.
define("add subtract multiply", "number number", { safe = cannot_overflow, maskable = always })
define("negate", "number", { safe = cannot_overflow })
define("quotient remainder", "whole whole", { safe = by_positive_constant, cost = 4 }) -- as in C
define("modulo", "whole whole", { safe = by_positive_constant, cost = 6 }) -- as in Lua, by a number above 0
define("to_whole", "number", { safe = of_whole }) -- rounds towards 0
define("floor trunc abs", "number -> f64", { safe = true })
define("sqrt fraction", "number -> f64", { safe = true, cost = 12 })
define("sin cos tan asin acos atan sinh cosh tanh exp log log2 log10", "number -> f64", { safe = true, cost = SLOW })
define("divide min max", "number number -> f64", { safe = true, cost = 4 })
define("fmod pow atan2", "number number -> f64", { safe = true, cost = SLOW })
define("canonical round_f32", "number -> f64", { safe = true, cost = 4 }) -- as a field of f64 or f32 keeps it
define("significand", "number -> f64", { safe = true, cost = SLOW, what = "`math.frexp`" })
define("exponent", "number -> i16", { safe = true, cost = SLOW, what = "`math.frexp`" })
define("ldexp", "number whole -> f64", { safe = true, cost = SLOW, what = "`math.ldexp`" })

-- Headings, as in src/base/maths_portable.h.
define("wrap_degrees", "number -> f64", { safe = true, cost = 8 })
define("turn_between", "number number -> f64", { safe = true, cost = 12 })
define("sin_heading cos_heading", "number -> f64", { safe = true, cost = SLOW })
define("heading_of", "number number -> f64", { safe = true, cost = SLOW })

-- The `bit` library, on 32 bits.
define("tobit", "number", { safe = true })
define("bnot bswap", "whole", { safe = true })
define("band bor bxor lshift rshift arshift rol ror", "whole whole", { safe = true })

-- Conditions. Both sides of an `and` or an `or` have been worked out already.
define("less at_most equal", "number number -> bool", { safe = true })
define("is_finite overflows_f32", "number -> bool", { safe = true })
define("not", "bool -> bool", { safe = true })
define("and or", "bool bool -> bool", { safe = true })
define("select", "bool any any", { safe = true })

-- Variables, arrays of them, and constant arrays. A store is `unsure` if it is of the row of something that may turn
-- out to have none, such as a cell past a wall. Its operand's range then need not hold.
define("get", "", { reads = "variable:variable", safe = true })
define("set", "any", { writes = "variable:variable", safe = true })
define("get_item", "whole", { reads = "variable:variable" })
define("set_item", "whole any", { writes = "variable:variable" })
define("constant_item", "whole", {}) -- of `data`

-- Control.
define("if", "bool", { control = true }) -- one that `stays` is to be left a branch
define("loop", "", { control = true }) -- only a jump ends it
define("for", "number number number", { control = true }) -- first, last, step; it yields the counter
define("jump label", "", { control = true }) -- `label`
define("finally", "", { control = true }) -- the rest of the callback runs even if the turn has failed
define("call", "...", {}) -- of `callee`, whose effects it has
define("return", "...", { control = true }) -- from a function, with its results
define("decline", "", { control = true }) -- an action's `apply` refuses
define("fail", "bool ...", { fails = true }) -- with a message's `parts`, and a number or span between each two
define("poll", "", { fails = true }) -- if the run has been interrupted

-- Strings. A text holds its bytes, and a span points at those of a text or a constant.
local MAKES_STRING = "a string made at run time"
define("span", "text -> span", { safe = true, cost = SLOW, what = MAKES_STRING })
define("length", "span", { safe = true, cost = SLOW, what = MAKES_STRING })
define("same_text", "span span -> bool", { safe = true, cost = SLOW, what = MAKES_STRING })
define("compare_texts", "span span -> i32", { what = "`<` or `>` on strings" })
define("byte", "span whole", { what = "`string.byte`" }) -- at a place from 0, within it
define("join", "span span -> text", { what = MAKES_STRING })
define("cut", "span whole whole -> text", { what = "`string.sub`" })
define("number_text", "number -> text", { what = MAKES_STRING })
define("text_shown", "span -> text", { what = MAKES_STRING })
define("whole_text", "number whole bool -> text", { what = "`string.format`" }) -- its least width; with zeros or not
define("printed", "span number -> text", { what = "`string.format`" })
define("parse", "span -> bool", { what = "`tonumber`" }) -- also gives the number
define("uuid", "whole -> text", { what = "`uuid`" })

-- `table.sort`: src/backend/native/sorting.h chooses the steps. Each gives its number, and two places from 0.
define("sort_begin", "whole -> sorter", { writes = "sorter", what = "`table.sort`" })
define("sort_step", "sorter bool -> u8", { writes = "sorter", what = "`table.sort`" }) -- given the last answer

-- The turn's heap: see src/backend/native/heap.h. Things in it go by their addresses. A `part` is a member of a struct,
-- and `items` is the struct of a table's items. A key that is `boxed` stands for something other than a number.
define("heap_begin", "", { writes = "heap", fails = true })
define("heap_new", "-> i32", { writes = "heap", fails = true }) -- a `struct`
define("heap_string", "span -> i32", { writes = "heap", fails = true }) -- the same for the same bytes
define("heap_get", "whole", { reads = "heap:part heap:items" })
define("heap_set", "whole any", { writes = "heap:part" })
define("heap_find", "whole number -> i32", { reads = "heap:items" }) -- an item, which may be absent
define("heap_claim heap_insert", "whole number -> i32", { writes = "heap:items", fails = true }) -- one to fill
define("heap_erase heap_remove", "whole number", { writes = "heap:items" })
define("heap_length", "whole", { writes = "heap:items", fails = true })
define("heap_last_index", "whole", { reads = "heap:items" })
define("heap_keys", "whole -> i32", { reads = "heap:items", writes = "heap", fails = true }) -- it yields their count
define("heap_next", "whole bool number -> i32", { reads = "heap:items", writes = "heap" }) -- a list of one key, or 0
define("heap_key", "whole whole -> f64", { reads = "heap" }) -- from such a list; NaN for a string
define("heap_key_text", "whole whole -> text", { reads = "heap" })
define("heap_linked", "-> i32", { writes = "heap" }) -- the oldest address linked to another since the last
define("heap_reuse", "whole whole -> i32", { writes = "heap" }) -- see lower/heap_reuse.lua
define("descend ascend", "", { writes = "depth", fails = true }) -- by the `slots` that a call takes of LuaJIT's stack

-- Fields, by row: a slot, a cell, or 0 for the globals.
define("read", "whole", { reads = "field:field", safe = in_known_row })
define("look", "whole", { looks = "field:field", safe = in_known_place })
define("write", "whole number", {
  writes = "field:field foreign:foreign",
  row = 1,
  maskable = function(write)
    return write.foreign and write.field.owner == "cell"
  end,
})
define("argument", "", { safe = true }) -- `field` of the action being applied, or the event being handled

-- Array fields, by row. A whole field is one part of the state, so no pass can take two views of one array for two.
-- An item is named by the `head` of a list, the row of a table of two dimensions or else 0, and then its index from 1.
define("read_item", "whole whole whole", { reads = "field:field", safe = in_known_item, cost = 2 })
define("look_item", "whole whole whole", { looks = "field:field", safe = in_known_item, cost = 2 })
define("write_item", "whole whole whole number", { writes = "field:field foreign:foreign", row = 1 })
define("read_count read_head", "whole", { reads = "field:field", safe = in_known_row })
define("look_count look_head", "whole", { looks = "field:field", safe = in_known_row })
define("write_count write_head", "whole whole", { writes = "field:field foreign:foreign", row = 1 })

-- A birth takes for each array 0, or what one of the last three gives for that field of the young, which is `staged`.
define("stage_item", "whole whole number", { writes = "staging" })
define("stage_count", "whole", { writes = "staging" })
define("staged_array", "-> f64", { writes = "staging" })
define("read_array", "whole -> f64", { reads = "field:field", writes = "staging" })
define("look_array", "whole -> f64", { looks = "field:field", writes = "staging" })

-- What an entity of `kind` has besides its fields, by slot.
define("position", "whole", { reads = "position:kind", safe = in_known_row }) -- along `axis`
define("place", "whole number ...", { writes = "position:kind foreign:foreign" }) -- no solid or index need know
define("id", "whole -> i64", { safe = in_known_row })
define("has_turn", "whole -> bool", { safe = true })
define("alive", "whole -> bool", { reads = "deaths:kind", safe = in_known_row })
define("refused", "whole -> bool", { reads = "refusal:kind", safe = in_known_row })

-- The world.
define("tick seed", "-> i64", { safe = true })
define("parameter", "", { safe = true }) -- `number`, of those that may change while the code is in use
define("rock", "whole -> bool", {})
define("population", "", { reads = "births:kind deaths:kind", safe = true })
define("rows", "", { reads = "births:kind", safe = true }) -- how many slots are in use, by the living or the dead
define("living_before nth_living", "whole", { reads = "births:kind deaths:kind" }) -- a slot's rank, and the reverse
define("find", "number -> i32", { reads = "births:kind deaths:kind" }) -- the slot with an id, or less than 0
define("locate", "number -> i32", { safe = of_whole, cost = 3 }) -- a finite coordinate on an axis of `size`, or -1
define("confine", "number", {}) -- the same, but stopped at a wall; both may `wrap`
define("short_way", "number", {}) -- an offset along a wrapped axis of `size`

-- Draws.
define("draw", "-> bits", { draws = true, maskable = always, cost = 10 })
define("draws_made", "-> bits", { draws = true }) -- their count,
define("redraw", "bits", { draws = true }) -- which this sets, so that the same come again
define("unit", "bits -> f64", { safe = true }) -- in [0, 1)
define("unit_steps", "bits -> i64", { safe = true }) -- that times 2^53
define("below", "bits whole", { safe = by_positive_constant })
define("between uniform normal", "number number -> f64", { draws = true, fails = true })
define("exponential poisson", "number -> f64", { draws = true, fails = true })
define("binomial gamma beta lognormal", "number number -> f64", { draws = true, fails = true })
define("random_empty", "-> i32", { reads = "occupancy", draws = true }) -- a cell, or less than 0
define("random_empty_near", "whole number ... -> i32", { reads = "occupancy position:asker", draws = true })

-- A query goes through a `source`, keeps those that pass a `filter`, and either makes a `fold` of them or runs a block
-- for each. The filter is a field, whose wanted value is the last operand. `placed` is the kind, if its places matter.
--
-- A point or an offset is as many operands, or results, as the space has axes.
--
--   source      goes through                         operands              yields
--   "near"      the others of `kind` within reach    slot, radius, alive   slot, offset
--   "in_cell"   those of `kind` in a cell            point                 slot
--   "here"      the others of `kind` in one's cell   slot                  slot, offset
--   "kind"      the living of `kind`                 for a loop, any rows  slot
--   "around"    the cells around one                 point, radius
--   "cells"     every cell
--
-- The folds are "count", "sum" of `field`, and "pick" and "nearest", which give whether they found one, and yield it.
-- One with a `method` takes a point too, before the filter's: see passes/query_selection.lua.
local QUERIES = {
  reads = "position:asker position:placed births:kind deaths:kind",
  looks = "field:filter field:field",
  writes = "index:placed",
  draws = function(query)
    return query.fold == "pick" or query.fold == "nearest"
  end,
  safe = function(query)
    local safe = query.method == "presence" and not query.uses_index
    for i = 1, safe and #query or 0 do
      safe = safe and is_in_space(query[i])
    end
    return safe
  end,
}
define("fold each use_index", "...", QUERIES) -- the last is all that is left of a query whose answer is not wanted

-- Actions give whether they took effect. Each takes the slot of the entity of `kind` that acts, and whether that is
-- alive. A reason for a death is a span, or false. `solid` is set if a solid may come, go or move, and `foreign` is
-- the kind if the one that acts need not be the one whose turn it is.
---@param name string
---@param signature string
---@param reads string
---@param writes string
---@param maskable? fun(instruction: formic.Instruction): boolean?
local function action(name, signature, reads, writes, maskable)
  local row = { reads = "deaths:kind " .. reads, writes = "refusal:kind " .. writes, maskable = maskable, cost = 8 }
  row.fails, row.acts = true, true
  define(name, "whole bool " .. signature .. " -> bool", row)
end

---@param instruction formic.Instruction A birth or a death.
---@return boolean?
local function is_batched(instruction)
  return instruction.batched and (instruction.at_parent or not instruction.young)
end
action("refuse", "", "", "", function(refusal)
  return refusal.by_rock == true
end)
-- By or to, as `relative` says.
action("move", "number number ...", "position:kind", "position:kind foreign:foreign occupancy:solid")
action("die", "any", "", "deaths:kind victims:victim occupancy:solid output", is_batched)
action("kill", "whole any", "deaths:victim", "deaths:victim victims:victim occupancy:solid output")
-- No pass follows an exchange of places, so to them this may do anything. The other parts are for a device.
local SWAPPED = "anything position:kind position:partner occupancy:solid"
action("swap", "whole", SWAPPED .. " deaths:partner", SWAPPED)
action("set_cell", "whole number", "", "field:field", always) -- a cell less than 0 is refused
action("add_to_cell", "whole number", "field:field", "field:field")
operations.set_cell.row, operations.add_to_cell.row = 3, 3
action("perform", "whole ...", "anything", "anything") -- `action`, on a target, with its arguments
-- One of `young` at a point, which is its parent's if `at_parent`, with a value for each field. It yields the slot.
action("spawn", "number number ...", "births:young deaths:young", "births:young occupancy:solid", is_batched)
-- Its point is followed by a vector, or by an amount and zeros.
define("deposit", "number ... -> bool", {
  writes = "channel:channel refusal:kind",
  fails = true,
  acts = true,
})
define("increase", "number", { reads = "field:field", writes = "field:field", fails = true, acts = true }) -- a global
define("stop", "", { writes = "output" })

-- Events, of the type `event`. A target is as src/world/events.h has it, and a schedule ends with the arguments.
define("schedule", "number whole ...", { writes = "events", fails = true, acts = true, what = "an event" })
define("cancel", "whole", { writes = "events", fails = true, acts = true, what = "an event" })
define("due", "whole -> f64", { reads = "events", what = "an event" }) -- less than 0 if none is pending
define("time", "-> f64", { safe = true }) -- where that may not be the tick
define("event_target", "", { safe = true }) -- the slot or the cell of the one being handled

-- Links. Their kind has rows as any other, and its `births` and `deaths` stand for who is linked to whom. These follow
-- those of the kind `link` from one `side`, by the slot of an entity. A horizon is a row that the links must be below.
-- One that leads to entities reads the births of their `kind`, as every way of reaching another does.
local LINKS = "births:link deaths:link"
define("link_horizon", "-> i64", { reads = "births:link", safe = true })
define("degree", "whole", { reads = LINKS })
define("find_link", "whole whole -> i32", { reads = LINKS }) -- the row of that to another, or less than 0
define("count_links", "whole whole", { reads = LINKS }) -- below a horizon
-- These yield the other's slot and the link's row. The loop makes at `most` so many rounds.
define("each_link", "whole whole", { reads = LINKS .. " births:kind" })
define("nth_link", "whole whole whole", { reads = LINKS .. " births:kind" })
define("link_end", "whole", { reads = "births:kind", safe = in_known_row }) -- by a link's row
-- To one of the kind `partner`. The first takes a value for each field, and yields the row.
action("link", "whole ...", LINKS .. " deaths:partner", "births:link")
action("unlink", "whole", LINKS .. " deaths:partner", "deaths:link victims:link")
operations.link.what, operations.unlink.what = "`link`", "`unlink`"

-- A `call` of a function in src/network/network.h on the kind `link`, with its operands, and then the columns of the
-- attributes that `columns` lists. It gives a number, and yields a second. It reads the living of `kind` and `partner`,
-- and may read a `weight` and places, write labels in two fields, add links of the kind `made`, and draw.
define("network", "...", {
  reads = LINKS .. " births:kind deaths:kind births:partner deaths:partner position:asker position:placed",
  looks = "field:weight",
  writes = "births:made field:field field:other_field anything:field anything:other_field index:placed route",
  draws = function(call)
    return call.draws
  end,
  fails = true,
  what = "a verb that goes through a whole network",
})
define("route_step", "whole -> i32", { reads = "route", what = "`world:route`" }) -- a slot

-- What files give, which is `packed`: see compile/packed.lua.
define("packed_item", "whole", { what = "`get` of a grid" })
-- In the area that begins at a byte. It gives x, and yields y.
define("random_point", "whole -> f64", { draws = true, what = "`world:random_point`" })
-- Of the shape at a place, among `count`. Its other attributes are the arrays of an fmi_shapes.
define("contains", "whole number number -> bool", { what = "`contains`" })
-- Into a `field` or a `channel`, as fmi_paste takes it.
define("paste", "number number number bool", { writes = "field:field channel:channel anything", fails = true })
-- A `call` in src/network/imports.h, which spawns those of `young` and `partner`, and adds links of the kind `made`.
define("import", "", {
  reads = "anything",
  writes = "births:young births:partner births:made occupancy anything",
  draws = true,
  fails = true,
})

-- Channels. These yield a second number where there is one.
define("sample gradient", "number ... -> f64", { reads = "channel:channel", fails = true })
define("channel_total", "-> f64", { reads = "channel:channel", fails = true })

-- Paths. A search may have a field as its `cost`.
define("downhill", "number ... -> u8", { looks = "field:field field:cost", fails = true }) -- see fmi_downhill
define("find_path", "whole whole -> f64", {
  looks = "field:cost",
  writes = "path:path",
  fails = true,
  what = "`world:path`",
})
define("path_step", "whole -> i32", { reads = "path:path", what = "`world:path`" })
define("distances_begin", "", { writes = "goals", fails = true, what = "`world:distances`" })
define("distances_goal", "whole", { writes = "goals", what = "`world:distances`" })
define("distances_fill", "", {
  reads = "goals",
  looks = "field:cost",
  writes = "field:field",
  fails = true,
  what = "`world:distances`",
})

-- The store, and messages. A part of a tuple takes three operands: its sort, its number and its span.
local STORE = "`world.store`"
define("store_get", "... -> record", { reads = "store", what = STORE }) -- it yields whether there is one
define("store_set", "...", { writes = "store", fails = true, what = STORE }) -- the key has `key_operands`
define("store_delete", "... -> bool", { writes = "store", what = STORE })
define("store_each", "...", { reads = "store", fails = true, what = STORE }) -- it yields each record
define("record_part", "record -> i32", { reads = "store", what = STORE }) -- the tag of `part`; yields number and text
define("emit", "...", { writes = "output", what = "`world:emit`" }) -- the message `name`: a name, a value, and so on
define("answer", "whole number span", { writes = "output", what = "a measure" })

return operations
