-- Schelling's segregation on hexagons: one with too few neighbours of its own group moves to any free cell.
local formic = require("formic")

local model = formic.model("hex_segregation")
local p = model:params({ size = 300, people = 72000, wanted = 4 })
model:space({ shape = "hex", width = p.size, height = p.size, wrap = true })

local Person = model:kind("person", { capacity = p.people, solid = true, state = { group = "u8", happy = "bool" } })

model:setup(function(world)
  for i = 1, p.people do
    local x, y = world:random_empty()
    world:spawn(Person, x, y, { group = i % 2 })
  end
end)

model:drive(Person, { order = "shuffled" }, function(self, world)
  self.happy = self:count(Person, 1, "group", self.group) >= p.wanted
  if not self.happy then
    self:move_to(world:random_empty())
  end
end)

model:measure("happy", function(world)
  return world:count(Person, "happy", true)
end)

return model
