-- Sums of products, which a processor with a fused multiply-add can round once instead of twice, and the operations
-- that are made of them. Each result has a field and a measure of its own, so a difference names its cause.
local model = require("formic").model("rounding")

local NAMES = "sum difference reversed squares remainder huge_remainder fmod quotient root folded tiny functions"
local fields = { a = "f64", b = "f64", c = "f64", single = "f32" }
for name in NAMES:gmatch("%S+") do
  fields[name] = "f64"
  model:measure(name, function(world)
    return world:sum_cells(name)
  end)
end
model:space({ width = 24, height = 24, cell = fields })

-- LuaJIT's parser works out the first, and its interpreter the second.
local STEP = 0.1
local LOADED = ("%.17g %.17g"):format(7.7 % 0.3, 123.456 % STEP)
model:measure("loaded", function()
  return LOADED
end)
model:measure("hot", function(world)
  local residue = 0
  for i = 1, 500 do
    local third = (i + world.tick) / 3
    residue = residue + (third * 3 - (i + world.tick)) + third % STEP
  end
  return residue
end)

model:cells(function(cell, world)
  cell.a, cell.b, cell.c = world:uniform(-10, 10), world:uniform(0.1, 1), world:normal(0.3, 2.1)
end)

model:cells(function(cell)
  local a, b, c = cell.a, cell.b, cell.c
  cell.sum, cell.difference, cell.reversed = a * b + c, a * c - b, a - b * c
  cell.squares, cell.remainder, cell.huge_remainder = a ^ 2 - c ^ 2, a % b, (a * 1e18) % 1000003
  cell.fmod, cell.quotient, cell.root = math.fmod(a * 1e9, b), a / b + c / 3, math.sqrt(b) + math.deg(a)
  cell.folded = 123.456 % STEP
  cell.tiny, cell.single = a * 1e-310 * b * 1e300, a * c * 1e-38
end)

model:cells(function(cell)
  local a, b = cell.a, cell.b
  cell.functions = math.sin(a) * math.exp(b) + math.log(b) * math.atan2(a, b) + b ^ a
end)

return model
