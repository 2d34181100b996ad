-- Schelling's model in a wrapped cube: a solid with too few of its own colour around it tries a step at random.
local formic = require("formic")

local model = formic.model("cube_schelling")
local p = model:params({ size = 48, agents = 50000, wanted = 7 })
model:space({ width = p.size, height = p.size, depth = p.size, wrap = true })

local Agent = model:kind("agent", { capacity = p.agents, solid = true, state = { colour = "u8", happy = "bool" } })

model:setup(function(world)
  for i = 1, p.agents do
    local x, y, z = world:random_empty()
    world:spawn(Agent, x, y, z, { colour = i % 2 })
  end
end)

model:drive(Agent, { order = "shuffled" }, function(self, world)
  self.happy = self:count(Agent, 1, "colour", self.colour) >= p.wanted
  if not self.happy then
    self:move(world:random(-1, 1), world:random(-1, 1), world:random(-1, 1))
  end
end)

model:measure("happy", function(world)
  return world:count(Agent, "happy", true)
end)

return model
