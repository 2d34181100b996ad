-- What the operations of a driver become in a graph, beyond those of a cell rule (vector/rules.lua). A lane is an
-- entity. Its place is held like a field, which a move writes, and each deposit of a `together` driver fills fields of
-- its own for the runner to buffer. Any other action is a doubt, so a driver gains as long as it seldom emits one.
local ir = require("formic.compile.ir.instructions")
local rules = require("formic.compile.vector.rules")
local types = require("formic.language.types")

---A column that is no field of the model's.
---@class formic.LaneColumn
---@field name string
---@field row table
---@field field table

---@class formic.Flattening
---@field columns? table<string, formic.LaneColumn> Each axis, and `id`.
---@field own? formic.GraphNode Stands for the turn's slot, which no lane can use as a number.
---@field deposits? { deposit: formic.Instruction, [integer]: formic.LaneColumn }[] Its cell or -1, and its amounts.

local LIMIT = 2 ^ 30

---@type table<string, fun(f: formic.Flattening, instruction: any, ...: any): any>
local of = setmetatable({}, { __index = rules.of })
local turns = { of = of }

---@param name string
---@param type string
---@return formic.LaneColumn
local function column(name, type)
  return { name = name, row = types.named[type], field = {} }
end

---@param f formic.Flattening
---@return table<formic.Instruction, any>
function turns.inputs(f)
  local type = f.callback.kind.continuous and "f64" or "i32"
  f.columns, f.deposits = { id = column("id", "id") }, {}
  for _, axis in ipairs(f.space.axes) do
    f.columns[axis] = column(axis, type)
  end
  f.own = f:whole("own", { varies = true, unsupported = true }, 0, 2 ^ 31 - 1)
  return { [f.callback.inputs.self] = f.own }
end

---@param f formic.Flattening
---@param axis string
---@return integer
local function size_of(f, axis)
  return f.space.sizes[axis]
end

---@param f formic.Flattening
---@param axis string
---@param at any
---@return any
local function within_space(f, axis, at)
  return f.callback.kind.continuous and at or f:narrow(at, 0, size_of(f, axis) - 1)
end

---A `together` turn has not moved yet.
function of.position(f, position, row)
  local place = row == f.own and f.columns[position.axis] or f.give_up()
  local now = f:get(place)
  return within_space(f, position.axis, f.callback.mode == "parallel" and f.initial[place] or now)
end

function of.id(f, _, row)
  return row == f.own and rules.load(f, "near", { field = f.columns.id, dx = 0, dy = 0, own = true }) or f.give_up()
end

function of.read(f, read, row)
  if row == f.own then
    return f:get(read.field)
  end
  return rules.of.look(f, read, row)
end

---As fmi_confine. A doubt is left where that would have to divide, or to mend a rounding.
---@param f formic.Flattening
---@param at any
---@param size integer
---@return any
local function confine_real(f, at, size)
  local below, above = f:compare("less", at, 0), f:compare("at_most", size, at)
  if not f.callback.model.space.wrap then
    f:doubt(f:negation(rules.of.is_finite(f, nil, at)))
    return f:select(below, 0, f:select(above, size - 2 ^ (select(2, math.frexp(size - 0.5)) - 53), at))
  end
  at = f:select(below, f:real("add", at, size), f:select(above, f:real("subtract", at, size), at))
  f:doubt(f:negation(f:both(f:compare("at_most", 0, at), f:compare("less", at, size))))
  return at
end

---@param f formic.Flattening
---@param from any
---@param step any
---@param size integer
---@return any
local function confine_whole(f, from, step, size)
  if not (ir.is_whole(step) and ir.within(step, -LIMIT, LIMIT)) then
    f:doubt(
      f:negation(f:both(f:is_within(step, -LIMIT, LIMIT), f:compare("equal", rules.of.floor(f, nil, step), step)))
    )
    step = f:to_whole(step, -LIMIT, LIMIT)
  end
  local at = f:integer("add", from, step)
  if f.callback.model.space.wrap then
    return f:modulo(at, size)
  end
  return f:narrow(
    f:select(f:compare("less", at, 0), 0, f:select(f:compare("less", at, size), at, size - 1)),
    0,
    size - 1
  )
end

---@param f formic.Flattening
---@param point any[] Inside the space, for the lanes that use it.
---@return any cell
local function cell_under(f, point)
  local whole = {}
  for i = #point, 1, -1 do
    whole[i] = f:to_whole(point[i], 0, size_of(f, f.space.axes[i]) - 1)
  end
  return rules.index(f, unpack(whole, 1, #point))
end

---@param f formic.Flattening
---@param margin integer
---@param ... any A point, and anything more.
---@return any cell For the lanes that are that far inside the space. The others have a doubt.
local function cell_inside(f, margin, ...)
  local point = {}
  for i, axis in ipairs(f.space.axes) do
    local at = f:number((select(i, ...)))
    f:doubt(f:negation(f:both(f:compare("at_most", margin, at), f:compare("less", at, size_of(f, axis) - margin))))
    point[i] = at
  end
  return cell_under(f, point)
end

function of.move(f, move, _, _, ...)
  local kind, to = assert(f.callback.kind), {}
  if kind.solid then
    f.give_up()
  end
  for i, axis in ipairs(f.space.axes) do
    local from = move.relative and within_space(f, axis, f:get(f.columns[axis])) or 0
    local step, size = f:number((select(i, ...))), size_of(f, axis)
    to[i] = kind.continuous and confine_real(f, f:arithmetic("add", from, step), size)
      or confine_whole(f, from, step, size)
    f:set(f.columns[axis], to[i])
  end
  if f.callback.model.space.rock then
    f:doubt(f:truth(rules.of.rock(f, nil, cell_under(f, to))))
  end
  return true
end

function of.deposit(f, deposit, ...)
  if f.callback.mode ~= "parallel" then
    return of.die(f)
  end
  local outputs, amounts = { deposit = deposit }, { select(#f.space.axes + 1, ...) }
  for i = 1, 1 + (deposit.channel.rally and #amounts or 1) do
    outputs[i] = column(("deposit%d_%d"):format(#f.deposits + 1, i), i == 1 and "i32" or "f64")
    f.initial[outputs[i]], f.places[#f.places + 1] = i == 1 and -1 or 0, outputs[i]
    f:set(outputs[i], i == 1 and cell_inside(f, 0, ...) or f:number(amounts[i - 1]))
  end
  for _, amount in ipairs(amounts) do
    f:doubt(f:negation(rules.of.is_finite(f, nil, f:number(amount))))
  end
  table.insert(f.deposits, outputs)
  return true
end

function of.gradient(f, gradient, ...)
  if f.callback.model.space.rock or f.space.hexagons then
    f.give_up()
  end
  f:doubt(f:node("stale", { channel = gradient.channel, type = "bool" }))
  local cell, stride = cell_inside(f, 1, ...), 1
  local function slope(step)
    local ahead = rules.load(f, "gather", { f:integer("add", cell, step), channel = gradient.channel })
    local behind = rules.load(f, "gather", { f:integer("subtract", cell, step), channel = gradient.channel })
    return f:real("multiply", f:real("subtract", ahead, behind), 0.5)
  end
  for i = 1, #f.space.axes - 1 do
    stride = stride * size_of(f, f.space.axes[i])
    f.values[gradient.results[i]] = slope(stride)
  end
  return slope(1)
end

function of.die(f)
  if f.active == true then
    f.give_up()
  end
  f:doubt(true)
  return true
end
of.refuse, of.spawn, of.set_cell, of.add_to_cell, of.perform, of.stop, of.emit =
  of.die, of.die, of.die, of.die, of.die, of.die, of.die

return turns
