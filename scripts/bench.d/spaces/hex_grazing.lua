-- Grazers on hexagons: each steps to the cell in reach with the most grass and eats it, and the grass grows back.
local formic = require("formic")

local model = formic.model("hex_grazing")
local p = model:params({ size = 300, grazers = 20000, sight = 2 })
model:space({ shape = "hex", width = p.size, height = p.size, wrap = true, cell = { grass = "f32" } })

local Grazer = model:kind("grazer", { capacity = p.grazers, state = { eaten = "f32" } })

model:setup(function(world)
  for cell in world:cells() do
    cell.grass = world:random()
  end
  for _ = 1, p.grazers do
    world:spawn(Grazer, world:random_empty())
  end
end)

model:drive(Grazer, { order = "shuffled" }, function(self)
  local most, best_x, best_y = -1, 0, 0
  for cell, dx, dy in self:cells(p.sight) do
    if cell.grass > most then
      most, best_x, best_y = cell.grass, dx, dy
    end
  end
  self:move(best_x, best_y)
  self.eaten, self:cell().grass = self.eaten + most, 0
end)

model:cells(function(cell)
  cell.grass = cell.grass + 0.05 * (1 - cell.grass)
end)

model:measure("eaten", function(world)
  return world:mean(Grazer, "eaten")
end)

return model
