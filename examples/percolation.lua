-- Water seeps from the west through open cells. It gets across above a density of 0.593 on squares,
-- 0.5 on hexagons and 0.312 in cubes.
local formic = require("formic")

local model = formic.model("percolation")
local p = model:params({
  size = 64,
  density = { 0.55, min = 0, max = 1 },
  lattice = { "hex", choices = { "square", "hex", "cube" } },
})
model:space({
  width = p.size,
  height = p.size,
  depth = p.lattice == "cube" and p.size or nil,
  shape = p.lattice == "hex" and "hex" or nil,
  cell = { ground = { "shut", "dry", "front", "wet" } },
})

model:setup(function(world)
  for cell in world:cells() do
    if world:chance(p.density) then
      cell.ground = cell.x == 0 and "front" or "dry"
    end
  end
end)

model:cells(function(cell)
  local around = p.lattice == "hex" and cell:neighbours(1) or cell:neighbours4(1)
  if cell.ground == "front" then
    cell.ground = "wet"
  elseif cell.ground == "dry" and around:where("ground", "front"):any() then
    cell.ground = "front"
  end
end)

model:after(function(world)
  if world:count_cells("ground", "front") == 0 then
    world:stop()
  end
end)

model:measure("crossed", function(world)
  return world:cells():any(function(cell)
    return cell.x == p.size - 1 and cell.ground == "wet"
  end)
end)

model:look({ cells = { colours = { dry = "brown", front = "white", wet = "sky" } } })

return model
