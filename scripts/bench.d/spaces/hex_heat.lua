-- Heat on a walled plate of hexagons: each cell moves towards its neighbours.
local formic = require("formic")

local model = formic.model("hex_heat")
local p = model:params({ size = 256 })
model:space({ shape = "hex", width = p.size, height = p.size, cell = { heat = "f64" } })

model:setup(function(world)
  for cell in world:cells() do
    cell.heat = world:random()
  end
end)

model:cells(function(cell)
  local flow = 0
  for other in cell:neighbours(1) do
    flow = flow + (other.heat - cell.heat)
  end
  cell.heat = cell.heat + 0.1 * flow
end)

model:measure("heat", function(world)
  return world:sum_cells("heat")
end)

return model
