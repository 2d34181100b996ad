-- Life on hexagons: a cell is born with two living neighbours, and lives on with three or four.
local formic = require("formic")

local model = formic.model("hex_life")
local p = model:params({ size = 512 })
model:space({ shape = "hex", width = p.size, height = p.size, wrap = true, cell = { alive = "bool" } })

model:setup(function(world)
  for cell in world:cells() do
    cell.alive = world:chance(0.3)
  end
end)

model:cells(function(cell)
  local living = cell:count(1, "alive", true)
  if cell.alive then
    cell.alive = living == 3 or living == 4
  else
    cell.alive = living == 2
  end
end)

model:measure("alive", function(world)
  return world:count_cells("alive", true)
end)

return model
