-- In each tick one entity is linked to all the others, in random order, and then loses those links in another.
local model = require("formic").model("hub")
local p = model:params({ spokes = 1000000 })
local Hub = model:kind("hub", { capacity = 1 })
local Spoke = model:kind("spoke", { capacity = p.spokes })
local Tie = model:link("tie", { from = Spoke, to = Hub, capacity = p.spokes })

model:setup(function(world)
  world:spawn(Hub)
  for _ = 1, p.spokes do
    world:spawn(Spoke)
  end
end)

model:drive(Spoke, { order = "shuffled" }, function(self, world)
  self:link(Tie, world:each(Hub):pick())
end)

model:drive(Spoke, { order = "shuffled" }, function(self, world)
  self:unlink(Tie, world:each(Hub):pick())
end)

return model
