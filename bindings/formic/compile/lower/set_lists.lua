-- The methods that make a table of a set. It is like any that a callback makes, and takes its form from its use.
local checks = require("formic.compile.lower.checks")
local closures = require("formic.compile.lower.closures")
local flow = require("formic.compile.lower.flow")
local heap = require("formic.compile.lower.heap")
local heap_library = require("formic.compile.lower.heap_library")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local keys = require("formic.compile.lower.set_keys")
local list_draws = require("formic.compile.lower.list_draws")
local lists = require("formic.compile.lower.lists")
local liveness = require("formic.compile.lower.liveness")
local numbers = require("formic.compile.lower.numbers")
local places = require("formic.compile.lower.set_places")
local running = require("formic.compile.lower.running")
local says = require("formic.language.sets").says
local sets = require("formic.compile.lower.sets")
local tables = require("formic.compile.lower.tables")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

-- A sample of up to this many looks through its swaps so far, and a larger one keeps a row for each member.
local FEW_SWAPS = 32

local set_lists = {
  ---@type table<string, formic.SetMethod>
  methods = {},
}
local methods = set_lists.methods

---@param b formic.Lowering
---@param key any Tells apart several that one call makes.
---@return formic.Value list An empty one.
function set_lists.new(b, key)
  local site = b.within(tables.site(b, "list"), key)
  site.shape = site.shape or { grows = true }
  return tables.construct(b, site, {})
end

---@param b formic.Lowering
---@param list formic.Value From set_lists.new.
---@param value formic.Value Nil is left out.
function set_lists.append(b, list, value)
  value = closures.kept(b, value)
  if heap.holds(list.atoms[1]) then
    return heap_library.insert(b, list, nil, value)
  end
  lists.put(b, list.atoms[1], nil, tables.moved(b, value), tables.site(b))
end

---@param b formic.Lowering
---@param fill fun(append: fun(value: formic.Value))
---@return formic.Value[] list
local function list_of(b, fill)
  local list = set_lists.new(b, 0)
  liveness.holding(b, list, function()
    fill(function(value)
      set_lists.append(b, list, value)
    end)
  end)
  return { list }
end

---@param b formic.Lowering
---@param count formic.Operand
---@param most number
---@param body fun(index: formic.Instruction, exit: formic.Label) For each from 0.
local function times(b, count, most, body)
  local index = ir.result("i32", 0, math.max(most - 1, 0))
  infer.loop(b, "for", { 0, b:plus(count, -1), 1, results = { index } }, most, function(exit)
    body(index, exit)
  end)
end

---@param b formic.Lowering
---@param count formic.Operand
---@param most number
---@param item fun(index: formic.Operand): formic.Value For each from 0.
---@return formic.Value list
function set_lists.counted(b, count, most, item)
  return list_of(b, function(append)
    times(b, count, most, function(index)
      append(item(index))
    end)
  end)[1]
end

---@param b formic.Lowering
---@param size number
---@param high number Of the whole numbers that it holds.
---@return fun(index: formic.Operand): formic.Instruction get, fun(index: formic.Operand, item: formic.Operand) set
local function array(b, size, high)
  local variable = { type = "i32", size = math.max(size, 1), long = running.is_long(b, size), where = b.where }
  return function(index)
    return b:emit("get_item", { index, variable = variable, type = "i32", low = 0, high = high })
  end, function(index, item)
    b:emit("set_item", { index, item, variable = variable })
  end
end

function methods.values(b, set, key)
  return list_of(b, function(append)
    sets.each(b, set, function(_, member)
      append(sets.apply(b, key, member))
    end)
  end)
end

function methods.shuffled(b, set)
  return { list_draws.shuffle(b, {}, methods.values(b, set)[1]) }
end

---What a shuffle has put at each place, where every place began with its own number.
---@class formic.Swaps
---@field at fun(place: formic.Operand, step: formic.Operand): formic.Operand
---@field put fun(place: formic.Operand, number: formic.Operand, step: formic.Operand)
---@field undo fun(steps: formic.Operand)

---@param b formic.Lowering
---@param steps number The most that it takes, of
---@param most number so many members.
---@return formic.Swaps
local function new_swaps(b, steps, most)
  local place_of, note_place = array(b, steps, most)
  local is_few = steps <= FEW_SWAPS or not running.is_long(b, most)
  local number_of, note_number = array(b, is_few and steps or most, most)
  local swaps = {}
  function swaps.at(place, step)
    if not is_few then
      local noted = number_of(place)
      return b:select(b:compare(noted, ">", 0), b:emit_whole(-1, most, "subtract", { noted, 1 }), place)
    end
    local number = running.new(b, place, 0, most)
    times(b, step, steps, function(earlier)
      number:set(b:select(b:compare(place_of(earlier), "==", place), number_of(earlier), number:get()))
    end)
    return number:get()
  end
  function swaps.put(place, number, step)
    note_place(step, place)
    note_number(is_few and step or place, is_few and number or b:plus(number, 1))
  end
  function swaps.undo(taken) -- scratch is never cleared
    times(b, is_few and 0 or taken, steps, function(step)
      note_number(is_few and step or place_of(step), 0)
    end)
  end
  return swaps
end

---@param wanted formic.Value
function methods.sample(b, set, wanted)
  local most, all = math.max(sets.most(b, set), 1), places.of(b, set)
  local steps, count = math.max(math.min(math.floor(wanted.high or math.huge), most), 0), all.count.int
  local taken = b:to_whole(b:select(b:compare(wanted.real, "<", count), wanted.real, count), 0, steps)
  if steps > lists.SHORT and b.recursing then
    b:refuse("a recursive function takes a large sample", "do that before the recursion")
  end
  local swaps, chosen, choose = new_swaps(b, steps, most), array(b, steps, most - 1)
  times(b, taken, steps, function(step)
    local ahead = places.choose(b, numbers.whole(b, 1, most, "subtract", { count, step }))
    local place = b:emit_whole(0, most - 1, "add", { step, ahead })
    choose(step, swaps.at(place, step))
    swaps.put(place, swaps.at(step, step), step)
  end)
  swaps.undo(taken)
  return list_of(b, function(append)
    times(b, taken, steps, function(step)
      append(all.at(chosen(step))[1])
    end)
  end)
end

---A merge sort, which is stable, of the numbers from 0.
---@param b formic.Lowering
---@param count formic.Operand
---@param most number
---@param key fun(number: formic.Operand): formic.Operand
---@return fun(place: formic.Operand): formic.Operand number
local function sort(b, count, most, key)
  local last, from, width = most - 1, running.new(b, 0, 0, 1), running.new(b, 1, 1, 2 * most)
  local halves = { { array(b, most, last) }, { array(b, most, last) } }
  local function get(place)
    return b:select(b:compare(from:get(), "==", 0), halves[1][1](place), halves[2][1](place))
  end
  local function at_most(number, limit)
    return b:select(b:compare(number, "<", limit), number, limit)
  end
  times(b, count, most, function(place)
    halves[1][2](place, place)
  end)
  infer.loop(b, "loop", {}, math.huge, function(exit)
    flow.jump_if(b, b:compare(width:get(), ">=", count), exit)
    local left, middle = running.new(b, 0, 0, most), running.new(b, 0, 0, most)
    local right, stop = running.new(b, 0, 0, most), running.new(b, 0, 0, most)
    times(b, count, most, function(place)
      flow.branch(b, b:compare(place, "==", stop:get()), function()
        left:set(place)
        middle:set(at_most(b:plus(place, width:get()), count))
        right:set(middle:get())
        stop:set(at_most(b:plus(middle:get(), width:get()), count))
      end)
      local first, second = get(at_most(left:get(), b:plus(count, -1))), get(at_most(right:get(), b:plus(count, -1)))
      local precedes = b:both(b:compare(left:get(), "<", middle:get()), b:compare(key(first), "<=", key(second)))
      local is_left = b:either(b:compare(right:get(), ">=", stop:get()), precedes)
      local number = b:select(is_left, first, second)
      flow.branch(b, b:compare(from:get(), "==", 0), function()
        halves[2][2](place, number)
      end, function()
        halves[1][2](place, number)
      end)
      left:add(is_left)
      right:add(b:negation(is_left))
    end)
    from:set(b:emit_whole(0, 1, "subtract", { 1, from:get() }))
    width:add(width:get())
  end)
  return get
end

function methods.sorted(b, set, key)
  local most = math.max(sets.most(b, set), 1)
  if most > lists.SHORT and b.recursing then
    b:refuse("a recursive function sorts a large set", "do that before the recursion")
  end
  local count, rows = running.new(b, 0, 0, most), running.saved(b, most)
  sets.each(b, set, function(_, member)
    rows:save({ keys.ordered(b, "sorted", key, member), member[1] }, count:get())
    count:add(1)
  end)
  return list_of(b, function(append)
    flow.branch(b, b:compare(count:get(), ">", 0), function()
      local total = count:get()
      local number_at = sort(b, total, most, function(number)
        return rows:load(number)[1].real
      end)
      times(b, total, most, function(place)
        append(rows:load(number_at(place))[2])
      end)
    end)
  end)
end

---@param atom formic.Atom
---@return boolean
local function can_be_tallied(atom)
  return atom.id <= types.NUMBER.id or types.is_string(atom)
end

function methods.tally(b, set, key)
  local counts, most = tables.construct(b, tables.site(b, "tally"), {}), math.max(sets.most(b, set), 1)
  liveness.holding(b, counts, function()
    sets.each(b, set, function(_, member)
      local given = checks.expect_shown(b, sets.apply(b, key, member), can_be_tallied, says.untallied, "tally")
      flow.split(b, heap.merged_key(b, counts, given), function(value, atom)
        if atom == types.NUMBER and not value.low then
          local is_nan = b:negation(b:compare(value.real, "==", value.real))
          checks.fail_if(b, is_nan, says.untallied:format("tally", checks.SHOWN), value.real)
        elseif atom == types.NIL then
          return
        end
        local before = flow.divide(b, tables.read(b, counts, value), types.is_number, function(number)
          return { values.number(b:to_whole(number.int or number.real, 0, most)) }
        end, function()
          return { values.number(0) }
        end)[1]
        tables.write(b, counts, value, numbers.whole(b, 1, most, "add", { before.int, 1 }))
      end)
    end)
  end)
  return { counts }
end

return set_lists
