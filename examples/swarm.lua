-- A swarm answers a call. A bee that finds the flowers, or hears of them, points those around it that way.
local formic = require("formic")

local model = formic.model("swarm")
local p = model:params({ size = 128, bees = 1000, earshot = 5, evaporate = { 0.2, min = 0, max = 1 } })
local FLOWERS_X, FLOWERS_Y, FLOWERS_RADIUS = 0.7 * p.size, 0.3 * p.size, 8
model:space({ width = p.size, height = p.size })

local call = model:rally("call", { evaporate = p.evaporate, radius = p.earshot })
local Bee = model:kind("bee", { capacity = p.bees, continuous = true, state = { arrived = "bool" } })

model:setup(function(world)
  for _ = 1, p.bees do
    world:spawn(Bee, world:uniform(0, p.size), world:uniform(0, p.size))
  end
end)

model:drive(Bee, function(self, world)
  local dx, dy = FLOWERS_X - self.x, FLOWERS_Y - self.y
  self.arrived = dx * dx + dy * dy < FLOWERS_RADIUS ^ 2
  if not self.arrived then
    dx, dy = call:sample(self.x, self.y)
  end
  local length = math.sqrt(dx * dx + dy * dy)
  if length > 0.001 then
    dx, dy = dx / length, dy / length
    call:deposit(self.x - p.earshot * dx, self.y - p.earshot * dy, dx, dy) -- to those behind it
  end
  self:move(dx + world:normal(0, 1.5), dy + world:normal(0, 1.5))
end)

model:diffuse()

model:measure("arrived", function(world)
  return world:count(Bee, "arrived", true)
end)

return model
