-- Water seeps from the west through the open cells of a walled cube, by their faces.
local formic = require("formic")

local model = formic.model("cube_seepage")
local p = model:params({ size = 96, density = 0.45 })
model:space({ width = p.size, height = p.size, depth = p.size, cell = { ground = { "shut", "dry", "front", "wet" } } })

model:setup(function(world)
  for cell in world:cells() do
    if world:chance(p.density) then
      cell.ground = cell.x == 0 and "front" or "dry"
    end
  end
end)

model:cells(function(cell)
  local around = cell:neighbours4(1)
  if cell.ground == "front" then
    cell.ground = "wet"
  elseif cell.ground == "dry" and around:where("ground", "front"):any() then
    cell.ground = "front"
  end
end)

model:measure("wet", function(world)
  return world:count_cells("ground", "wet")
end)

return model
