-- Life in a wrapped cube: a cell is born with 6 to 8 of its 26 neighbours alive, and lives on with 5 to 10.
local formic = require("formic")

local model = formic.model("cube_life")
local p = model:params({ size = 96 })
model:space({ width = p.size, height = p.size, depth = p.size, wrap = true, cell = { alive = "bool" } })

model:setup(function(world)
  for cell in world:cells() do
    cell.alive = world:chance(0.3)
  end
end)

model:cells(function(cell)
  local n = cell:count(1, "alive", true)
  cell.alive = n >= 6 and n <= 8 or cell.alive and n >= 5 and n <= 10
end)

model:measure("alive", function(world)
  return world:count_cells("alive", true)
end)

return model
