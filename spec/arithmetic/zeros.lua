-- Every way to a zero with a sign, from whole numbers that a LuaJIT with an integer type holds as integers. Each field
-- holds 1 / result, and its measure counts the cells where that is minus infinity.
local model = require("formic").model("zeros")

local NAMES = [[negated literal product scaled squared difference quotient remainder of_zero floor ceil floor_zero fmod
  modf fraction abs min max sqrt rad ldexp power odd_power atan2 offset counted length bits folded]]
local fields = { a = "i8", b = "i32", real = "f64" }
for name in NAMES:gmatch("%S+") do
  fields[name] = "f64"
  model:measure(name, function(world)
    return world:count_cells(name, -math.huge)
  end)
end
model:space({ width = 24, height = 24, cell = fields })

local EMPTY, NONE, LESS = {}, 0, -3
local LOADED = 1 / (NONE * LESS) .. " " .. 1 / -NONE .. " " .. 1 / (0 * -1)
model:measure("loaded", function()
  return LOADED
end)

model:cells(function(cell, world)
  cell.a, cell.b, cell.real = world:random(-1, 1), world:random(-2, 2), world:random(-2, 2) / -4
end)

model:cells(function(cell)
  local a, b, real = cell.a, cell.b, cell.real
  cell.negated, cell.literal = 1 / -a, 1 / (a * -0)
  cell.product, cell.scaled, cell.squared = 1 / (a * b), 1 / (a * -3), 1 / (2 * a * a * b)
  cell.difference, cell.quotient = 1 / (-a - b), 1 / (a / (b + 0.5))
  cell.remainder, cell.of_zero = 1 / (b % -2), 1 / (real % 5)
  cell.offset, cell.length, cell.bits = 1 / ((cell.x - 12) * (cell.y - 12)), 1 / (#EMPTY * b), 1 / (bit.band(a, 2) * b)
end)

model:cells(function(cell)
  local a, b, real = cell.a, cell.b, cell.real
  cell.floor, cell.ceil, cell.floor_zero = 1 / (math.floor(real) * b), 1 / math.ceil(real), 1 / math.floor(real)
  local whole, fraction = math.modf(real)
  cell.fmod, cell.modf, cell.fraction = 1 / math.fmod(b, 2), 1 / whole, 1 / fraction
  cell.abs, cell.min, cell.max = 1 / -math.abs(a), 1 / math.min(real, a), 1 / math.max(a, real)
  cell.sqrt, cell.rad = 1 / math.sqrt(-a), 1 / math.rad(real)
  cell.power, cell.odd_power, cell.atan2 = 1 / (-a) ^ 2, 1 / (-a) ^ 3, math.atan2(a * b, -1) / 0
end)

model:cells(function(cell)
  cell.folded = 1 / (NONE * LESS + -NONE)
  for i = -1, cell.a do
    cell.counted = 1 / (i * cell.b)
  end
end)

-- No device runs this one.
model:cells(function(cell)
  cell.ldexp = 1 / math.ldexp(cell.real, cell.b)
end)

return model
