-- What each operation becomes in the graph of a cell rule. Every node must be defined on any operands, since it is also
-- worked out for cells that would not have reached it.
local Graph = require("formic.compile.vector.graph")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local stencil = require("formic.compile.stencil")

-- The neighbours up to this far away are loaded side by side.
local WIDEST_MARGIN = 16

-- In three dimensions, a longer reach has more cells than a graph has room for.
local DEEPEST_COUNT = 4

-- A constant array with up to this many runs of equal items is read by comparing.
local MOST_RUNS = 6

---What is known of a coordinate, or of a part of a cell's index, in terms of the cell whose turn it is.
---@class formic.Shift
---@field axis "x"|"y"|"z"|"plane"|"line"|"row" A plane is z times the height, and a line is that plus y. A row is y,
---or a line, times the width.
---@field offset integer For a line or a row, that of its y.
---@field plane? formic.Shift That of its z.
---@field wrap? boolean
---@field walled? boolean It is -1 past a wall.

---@type table<string, fun(f: formic.Flattening, instruction: any, ...: any): any>
local of = {}
local rules = { of = of }

local is, range = Graph.is, Graph.range

local AXES = { x = true, y = true, z = true }

---@param operand any
---@return formic.Shift?
local function shift_of(operand)
  if is(operand, "add") and operand.type ~= "f64" and type(operand[2]) == "number" then
    local shift = shift_of(operand[1])
    local plain = shift and AXES[shift.axis] and not (shift.wrap or shift.walled)
    return shift and plain and { axis = shift.axis, offset = shift.offset + operand[2] } or nil
  end
  return type(operand) == "table" and (operand.shift or operand.op == "narrow" and shift_of(operand[1])) or nil
end

---@param f formic.Flattening
---@param axis string
---@return integer
local function size_of(f, axis)
  return f.space.sizes[axis]
end

---@param f formic.Flattening
---@param shift? formic.Shift
---@return boolean?
local function is_near(f, shift)
  return shift and math.abs(shift.offset) <= math.min(WIDEST_MARGIN, size_of(f, shift.axis) - 1)
end

---@param f formic.Flattening
---@param value any
---@param facts table
---@return any value A node of its own, which has those facts.
local function noted(f, value, facts)
  if type(value) ~= "table" then
    return value
  end
  local key, words = facts.near or facts.shift, {}
  for i, name in ipairs({ "axis", "offset", "wrap", "walled", "dx", "dy", "dz", "wrap_x", "wrap_y", "wrap_z" }) do
    words[i] = ("%s %s"):format(key[name], key.plane and key.plane[name])
  end
  facts[1], facts.original = value, table.concat(words, " ")
  return f:whole("narrow", facts, range(value))
end

---@param f formic.Flattening
---@param axis string
---@param offset integer
---@return any condition
local function inside(f, axis, offset)
  return math.abs(offset) <= f.inset[axis]
    or f:node("inside", { axis = axis, offset = offset, type = "bool", varies = axis == "x" })
end

---@param f formic.Flattening
---@param x any Whole, as are the others.
---@param y any
---@param z? any
---@return any cell
function rules.index(f, x, y, z)
  local line = z and f:integer("add", f:integer("multiply", z, size_of(f, "y")), y) or y
  return f:integer("add", f:integer("multiply", line, size_of(f, "x")), x)
end

---@param f formic.Flattening
---@return table<formic.Instruction, any>
function rules.inputs(f)
  local inputs, sizes, given = f.callback.inputs, f.space.sizes, {}
  for i, axis in ipairs(f.space.axes) do
    local node = { varies = axis == "x" or nil, shift = { axis = axis, offset = 0 } }
    given[inputs[axis]] =
      f:whole(({ "column", "row", "plane" })[i], node, f.inset[axis], sizes[axis] - 1 - f.inset[axis])
  end
  local cell = rules.index(f, given[inputs.x], given[inputs.y], inputs.z and given[inputs.z])
  given[inputs.cell] = noted(f, cell, { near = { dx = 0, dy = 0 } })
  return given
end

---@param f formic.Flattening
---@param op "near"|"gather"
---@param node table With a `field` or a `channel`, or else it is of the rock.
---@return any
function rules.load(f, op, node)
  local ref = node.field
  node.varies = true
  if node.channel or ref and ref.row.real then
    node.type = "f64"
    return f:node(op, node)
  elseif not ref or ref.row.name == "bool" then
    return f:whole(op, node, 0, 1)
  end
  local names = ref.field.names
  return f:whole(op, node, names and 0 or math.min(ref.row.low, 0), names and #names - 1 or ref.row.high)
end

---@param f formic.Flattening
---@param source table
---@param cell any
---@return any
local function load_at(f, source, cell)
  local near = type(cell) == "table" and cell.near
  for name, value in pairs(near or { cell }) do
    source[name] = value
  end
  return rules.load(f, near and "near" or "gather", source)
end

---@param f formic.Flattening
---@param at any Whole.
---@param size any
---@return any
local function wrapped(f, at, size)
  local result, shift = f:modulo(at, size), shift_of(at)
  -- Between walls the height may be odd, and then a row that the model wraps for itself changes its parity.
  local keeps_parity = shift and not (shift.walled or shift.wrap and size_of(f, "y") % 2 == 1)
  if f.parity and size == 2 and shift and shift.axis == "y" and keeps_parity then
    f.by_parity = true
    return (f.parity + shift.offset) % 2
  end
  if shift and not (shift.wrap or shift.walled) and AXES[shift.axis] and size == size_of(f, shift.axis) then
    local half = math.floor(size / 2)
    return noted(
      f,
      result,
      { shift = { axis = shift.axis, offset = (shift.offset + half) % size - half, wrap = true } }
    )
  end
  return result
end

function of.locate(f, locate, at)
  local size = locate.size
  if not ir.is_whole(at) then
    f:doubt(f:negation(f:is_within(at, -2 ^ 30, 2 ^ 30)))
    at = f:to_whole(of.floor(f, nil, at), -2 ^ 30, 2 ^ 30)
  end
  local shift = shift_of(at)
  if locate.wrap then
    return wrapped(f, at, size)
  elseif shift and shift.axis == locate.axis and is_near(f, shift) and not (shift.wrap or shift.walled) then
    local result = f:select(inside(f, shift.axis, shift.offset), f:narrow(at, 0, size - 1), -1)
    return noted(f, result, { shift = { axis = shift.axis, offset = shift.offset, walled = true } })
  end
  return f:select(f:is_within(at, 0, size - 1), f:narrow(at, 0, size - 1), -1)
end

function of.modulo(f, _, a, b)
  return wrapped(f, a, b)
end

function of.quotient(f, _, a, b)
  return f:quotient(a, b)
end

function of.remainder(f, remainder, a, b)
  return ir.within(a, 0, math.huge) and wrapped(f, a, b) or rules.other(f, remainder, a, b)
end

---@param f formic.Flattening
---@param x? formic.Shift
---@param row formic.Shift
---@return table? attributes Of a `near` load.
local function near_of(f, x, row)
  local z, near = row.plane, {}
  for axis, shift in pairs({ x = x, y = row, z = z }) do
    if not is_near(f, { axis = axis, offset = shift.offset }) then
      return nil
    end
    near["d" .. axis], near["wrap_" .. axis] = shift.offset, shift.offset ~= 0 and shift.wrap
  end
  near.dz, near.wrap_z = near.dz ~= 0 and near.dz or nil, near.wrap_z or nil
  return x and x.axis == "x" and near or nil
end

---@param f formic.Flattening
---@param op string
---@param first formic.Shift
---@param b any
---@return formic.Shift? shift Of a step in working out a cell's index, but for the last.
local function part_of_index(f, op, first, b)
  local second, row_axis = shift_of(b), f.space.sizes.z and "line" or "y"
  if op == "multiply" and first.axis == row_axis and b == size_of(f, "x") then
    return { axis = "row", offset = first.offset, wrap = first.wrap, plane = first.plane }
  elseif op == "multiply" and first.axis == "z" and b == size_of(f, "y") then
    return { axis = "plane", offset = first.offset, wrap = first.wrap }
  elseif op == "add" and first.axis == "plane" and second and second.axis == "y" then
    return { axis = "line", offset = second.offset, wrap = second.wrap, plane = first }
  end
end

function of.add(f, sum, a, b)
  if sum.type == "f64" then
    return f:arithmetic(sum.op, a, b)
  end
  local result, first = f:integer(sum.op, a, b), shift_of(a)
  local near = sum.op == "add" and first and first.axis == "row" and near_of(f, shift_of(b), first)
  local part = first and part_of_index(f, sum.op, first, b)
  if near or part then
    return noted(f, result, { near = near or nil, shift = part or nil })
  end
  return sum.low and f:narrow(result, sum.low, sum.high) or result
end
of.subtract, of.multiply, of.divide = of.add, of.add, of.add

function of.negate(f, negation, a)
  if negation.type ~= "f64" then
    return f:integer("subtract", 0, a)
  end
  return type(a) == "number" and a / -1 or f:real("negate", a)
end

function of.to_whole(f, conversion, a)
  return f:to_whole(f:number(a), range(conversion))
end

function of.floor(f, rounding, a)
  local op = rounding and rounding.op or "floor"
  return ir.is_whole(a) and a or type(a) == "number" and op == "floor" and math.floor(a) or f:real(op, a)
end
of.trunc = of.floor

function of.abs(f, _, a)
  if ir.is_whole(a) then
    return f:narrow(f:select(f:compare("less", a, 0), f:integer("subtract", 0, a), a), 0, math.huge)
  end
  return type(a) == "number" and math.abs(a) or f:real("abs", a)
end

function of.exp(f, call, ...)
  return f:real(call.op, ...)
end
of.log, of.sin, of.cos, of.pow = of.exp, of.exp, of.exp, of.exp
of.sin_heading, of.cos_heading, of.wrap_degrees = of.exp, of.exp, of.exp

function of.sqrt(f, _, a)
  return type(a) == "number" and math.sqrt(a) or f:real("sqrt", a)
end

function of.min(f, extreme, a, b)
  if not (ir.is_whole(a) and ir.is_whole(b)) then
    return f:real(extreme.op, a, b)
  end
  local less = f:compare("less", a, b)
  return extreme.op == "min" and f:select(less, a, b) or f:select(less, b, a)
end
of.max = of.min

function of.canonical(f, rounding, a)
  if ir.is_whole(a) and (rounding.op == "canonical" or ir.within(a, -2 ^ 24, 2 ^ 24)) then
    return a
  elseif type(a) ~= "table" or not a.varies then
    return f:real(rounding.op, a)
  elseif rounding.op == "canonical" then
    f:doubt(f:negation(f:compare("equal", a, a)))
    return a
  end
  f:doubt(f:node("unusual", { a, type = "bool" }))
  return f:real("round_f32", a)
end
of.round_f32 = of.canonical

function of.overflows_f32(f, test, a)
  if ir.is_whole(a) or type(a) ~= "table" or not a.varies then
    return not ir.is_whole(a) and rules.other(f, test, a)
  end
  f:doubt(f:node("unusual", { a, type = "bool" }))
  return false
end

function of.is_finite(f, _, a)
  return ir.is_whole(a) or f:compare("less", of.abs(f, nil, a), math.huge)
end

function of.band(f, logic, a, b)
  a, b = f:number(a), f:number(b)
  local small = ir.within(a, -2 ^ 31, 2 ^ 31 - 1) and ir.within(b, -2 ^ 31, 2 ^ 31 - 1)
  if small and type(a) == "number" and type(b) == "number" then
    return bit[logic.op](a, b)
  elseif small and a == (logic.op == "band" and -1 or 0) then
    return b
  elseif logic.op == "band" and type(b) == "number" and ir.within(b, 0, 2 ^ 30) and math.frexp(b + 1) == 0.5 then
    return wrapped(f, a, b + 1)
  elseif not small then
    return rules.other(f, logic, a, b)
  end
  local a_low, a_high = range(a)
  local b_low, b_high = range(b)
  local top = 2 ^ select(2, math.frexp(math.max(a_high, b_high, -1 - a_low, -1 - b_low)))
  return f:whole(logic.op, { a, b }, math.min(a_low, b_low) < 0 and -top or 0, top - 1)
end
of.bor, of.bxor = of.band, of.band

function of.lshift(f, shift, a, by)
  local factor = type(by) == "number" and 2 ^ (by % 32)
  if factor and shift.op == "lshift" and ir.within(a, 0, (2 ^ 31 - 1) / factor) then
    return f:integer("multiply", a, factor)
  elseif factor and shift.op ~= "lshift" and ir.within(a, 0, 2 ^ 31 - 1) then
    return f:quotient(a, factor)
  end
  return rules.other(f, shift, a, by)
end
of.rshift, of.arshift = of.lshift, of.lshift

function of.less(f, test, a, b)
  local strict, below, above =
    test.op == "less", type(a) == "number" and shift_of(b), type(b) == "number" and shift_of(a)
  local shift = test.op ~= "equal" and (below or above)
  -- A test for an edge is made for a whole block of cells at once.
  if shift and AXES[shift.axis] and not shift.wrap and is_near(f, shift) then
    local split = below and a + (strict and 1 or 0) or b + (strict and 0 or 1)
    local at_start = split == 0 and (shift.walled or shift.offset < 0)
    if at_start or split == size_of(f, shift.axis) and shift.offset > 0 and not shift.walled then
      local within = inside(f, shift.axis, shift.offset)
      return f:select(at_start == (below and true or false), within, f:negation(within))
    end
  end
  return f:compare(test.op, a, b)
end
of.at_most, of.equal = of.less, of.less

of["not"] = function(f, _, a)
  return f:negation(f:truth(a))
end

of["and"] = function(f, logic, a, b)
  return (logic.op == "and" and f.both or f.either)(f, f:truth(a), f:truth(b))
end
of["or"] = of["and"]

function of.select(f, choice, condition, yes, no)
  local result = f:select(f:truth(condition), yes, no)
  return choice.low and choice.type ~= "f64" and f:narrow(result, choice.low, choice.high) or result
end

function of.get(f, get)
  local value = f:get(get.variable)
  return get.low and get.type ~= "f64" and ir.is_whole(value) and f:narrow(value, get.low, get.high) or value
end

function of.set(f, set, value)
  f:set(set.variable, value)
end

function of.get_item(f, get, index)
  local value
  for i, place in ipairs(f:items_of(get.variable)) do
    value = f:select(i == 1 or f:compare("equal", index, i - 1), f:get(place), value)
  end
  f.steps = f.steps + get.variable.size
  return get.low and get.type ~= "f64" and f:narrow(value, get.low, get.high) or value
end

function of.set_item(f, set, index, value)
  for i, place in ipairs(f:items_of(set.variable)) do
    f:set(place, f:select(f:compare("equal", index, i - 1), value, f:get(place)))
  end
  f.steps = f.steps + set.variable.size
end

function of.constant_item(f, item, index)
  local data, starts = item.data, {}
  index = f:narrow(index, 0, #data - 1)
  local first, last = range(index)
  for i = first + 1, math.min(last + 1, first + 256) do
    starts[#starts + 1] = (i == first + 1 or data[i] ~= data[i - 1] or data[i] == 0 and 1 / data[i] ~= 1 / data[i - 1])
        and i
      or nil
  end
  if #starts > MOST_RUNS or last - first >= 256 or data.type == "span" then
    local node =
      { index, data = data, type = data.type, low = item.low, high = item.high, unsupported = data.type == "span" }
    return f:node("constant_item", node)
  end
  local value = data[starts[#starts]]
  for i = #starts - 1, 1, -1 do
    value = f:select(f:compare("less", index, starts[i + 1] - 1), data[starts[i]], value)
  end
  return value
end

function of.fail(f, _, condition)
  f:doubt(f:truth(condition))
end

---A block in which a cell adds to a global is taken turn by turn, so a rule gains as long as few do. Turns that go
---one at a time would see the global change.
function of.increase(f)
  if f.active == true or f.callback.mode == "sequential" then
    f.give_up()
  end
  f:doubt(true)
end

---The loop over the rows looks out for an interruption, and no turn that has been written out is long.
function of.poll() end

function of.look(f, look, row)
  return look.field.owner == "cell" and load_at(f, { field = look.field }, row) or rules.other(f, look, row)
end

function of.rock(f, _, cell)
  return load_at(f, {}, cell)
end

function of.read(f, read, row)
  if read.field.owner == "cell" then
    return f:get(read.field)
  end
  return rules.other(f, read, row)
end

function of.write(f, write, _, value)
  f:set(write.field, value)
end

---@param f formic.Flattening
---@param ... any A point.
---@return any cell, any inside
local function cell_at(f, ...)
  local point, within, cell = { ... }, true, nil
  for i, axis in ipairs(f.space.axes) do
    point[i] = of.locate(f, { axis = axis, size = size_of(f, axis), wrap = f.callback.model.space.wrap }, point[i])
  end
  for i = 1, #f.space.axes do
    within = f:both(within, of.less(f, { op = "at_most" }, 0, point[i]))
  end
  for i = #f.space.axes, 1, -1 do
    local start = cell and of.add(f, { op = "multiply" }, cell, size_of(f, f.space.axes[i]))
    cell = start and of.add(f, { op = "add" }, start, point[i]) or point[i]
  end
  return cell, within
end

function of.sample(f, sample, ...)
  if sample.channel.rally then
    f.give_up()
  end
  f:doubt(f:node("stale", { channel = sample.channel, type = "bool" }))
  local cell, within = cell_at(f, ...)
  return f:select(within, load_at(f, { channel = sample.channel }, cell), 0)
end

function of.fold(f, count, ...)
  local x, radius, wanted = ..., select(#f.space.axes + 1, ...)
  if count.source ~= "around" then
    local is_total = (count.source == "kind" or count.source == "cells") and not (type(x) == "table" and x.varies)
    return is_total and rules.other(f, count, x) or f.give_up()
  elseif
    type(radius) ~= "number" or not (radius >= 0 and radius <= (f.space.sizes.z and DEEPEST_COUNT or WIDEST_MARGIN))
  then
    f.give_up()
  end
  local sum = 0
  wanted = count.filter.row.overflow and of.round_f32(f, { op = "round_f32" }, wanted) or wanted
  for _, offset in ipairs(stencil(f.space, math.floor(radius), count.manhattan)) do
    local point = { ... }
    for i, step in ipairs(offset) do
      point[i] = f:integer("add", point[i], step)
    end
    point[1] = offset.lean and f:integer("add", point[1], wrapped(f, (select(2, ...)), 2)) or point[1]
    local cell, within = cell_at(f, unpack(point, 1, #offset))
    local same = f:compare("equal", load_at(f, { field = count.filter }, cell), wanted)
    sum, f.steps = f:integer("add", sum, f:both(within, same)), f.steps + 10
  end
  return sum
end

function of.draw(f)
  local made = f:get("draws")
  f:set("draws", f:integer("add", made, 1))
  return f:node("nth_draw", { made, type = "bits", varies = true })
end

function of.unit(f, _, bits)
  return f:real("unit", bits)
end

function of.below(f, _, bits, count)
  count = f:narrow(count, 1, math.huge)
  local most = select(2, range(count))
  return f:whole("below", { bits, count, unsupported = most >= 2 ^ 32 }, 0, math.max(most - 1, 0))
end

function of.between(f, _, a, b)
  local LIMIT = 2 ^ 30
  local whole = f:both(f:compare("equal", of.floor(f, nil, a), a), f:compare("equal", of.floor(f, nil, b), b))
  local ordered = f:both(f:compare("at_most", -LIMIT, a), f:is_within(b, a, LIMIT))
  f:doubt(f:negation(f:both(whole, ordered)))
  a, b = f:to_whole(a, -LIMIT, LIMIT), f:to_whole(b, -LIMIT, LIMIT)
  return f:integer("add", a, of.below(f, nil, of.draw(f), f:integer("add", f:integer("subtract", b, a), 1)))
end

function of.uniform(f, _, a, b)
  local span = f:arithmetic("subtract", b, a)
  f:doubt(f:negation(f:both(of.is_finite(f, nil, span), f:compare("at_most", a, b))))
  local value = f:arithmetic("add", a, f:arithmetic("multiply", span, f:real("unit", of.draw(f))))
  return f:select(f:compare("less", value, b), value, a)
end

---As fmi_random_normal.
function of.normal(f, _, mean, spread)
  f:doubt(
    f:negation(
      f:both(f:both(of.is_finite(f, nil, mean), of.is_finite(f, nil, spread)), f:compare("at_most", 0, spread))
    )
  )
  local log = f:real("log", f:real("subtract", 1, f:real("unit", of.draw(f))))
  local cosine = f:real("cos", f:real("multiply", 2 * math.pi, f:real("unit", of.draw(f))))
  local standard = f:real("multiply", f:real("sqrt", f:real("multiply", -2, log)), cosine)
  local value = f:real("add", mean, f:real("multiply", spread, standard))
  f:doubt(f:negation(f:compare("equal", value, value)))
  return value
end

---An operation with no form for vectors keeps its own, and is worked out for one cell after another.
---@param f formic.Flattening
---@param instruction formic.Instruction
---@param ... any
---@return any
function rules.other(f, instruction, ...)
  local node, sort = { ... }, instruction.type ---@type any, formic.MachineType
  for name, value in pairs(instruction) do
    node[name] = not tonumber(name) and value or node[name]
  end
  local by_operands = effects.is_pure(instruction) and not (instruction.size or instruction.kind)
  node.unsupported = not (effects.is_safe(instruction) or instruction.op == "fold")
    or not (sort == "f64" or ir.WHOLE[sort])
  for i = 1, #node do
    node.varies = node.varies or type(node[i]) == "table" and node[i].varies
  end
  node[#node + 1] = node.varies and f.active or nil
  node.original, node.by_lane = not by_operands and instruction or nil, true
  node.low, node.high = ir.WHOLE[sort] and node.low or nil, ir.WHOLE[sort] and node.high or nil
  return f:node(instruction.op, node)
end

return rules
