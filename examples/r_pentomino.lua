-- Conway's Life from five cells. They settle at generation 1103 with 116 cells, six gliders included.
local formic = require("formic")

local model = formic.model("r_pentomino")
-- At this size no glider reaches the edge by then.
local p = model:params({ size = 540, pattern = "data/r_pentomino.rle" })
model:space({ width = p.size, height = p.size, cell = { alive = "bool" } })

model:setup(function(world)
  world:paste(p.pattern, "alive", p.size / 2 - 1, p.size / 2 - 1)
end)

model:cells(function(cell)
  local around = cell:count(1, "alive", true)
  cell.alive = around == 3 or (around == 2 and cell.alive)
end)

model:measure("alive", function(world)
  return world:count_cells("alive", true)
end)

return model
