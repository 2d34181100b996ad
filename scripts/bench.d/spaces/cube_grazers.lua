-- Grazers walk at random through a wrapped cube, one at a time, and eat what has grown in their cells.
local formic = require("formic")

local model = formic.model("cube_grazers")
local p = model:params({ size = 64, grazers = 50000, regrow = 10 })
model:space({ width = p.size, height = p.size, depth = p.size, wrap = true, cell = { ripe = "i32" } })

local Grazer = model:kind("grazer", { capacity = p.grazers, state = { meals = "i32" } })

model:setup(function(world)
  for _ = 1, p.grazers do
    world:spawn(Grazer, world:random_empty())
  end
end)

model:drive(Grazer, { order = "shuffled" }, function(self, world)
  self:move(world:random(-1, 1), world:random(-1, 1), world:random(-1, 1))
  local cell = self:cell()
  if cell.ripe <= world.tick then
    cell.ripe = world.tick + p.regrow
    self.meals = self.meals + 1
  end
end)

model:measure("meals", function(world)
  return world:mean(Grazer, "meals")
end)

return model
