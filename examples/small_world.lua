-- Small worlds (Watts and Strogatz, 1998). Rewire one link in a hundred of a ring, and the mean path falls to under a
-- fifth while the clustering hardly changes. A rumour then reaches everyone in a few steps.
local formic = require("formic")

local model = formic.model("small_world")
local p = model:params({
  people = 1000,
  friends = 10,
  rewired = { 0.01, min = 0, max = 1, help = "the share of links that lead anywhere" },
})

local Person = model:kind("person", { capacity = p.people, state = { heard = "bool" } })
local Friend = model:link("friend", { from = Person, capacity = p.people * p.friends / 2 })
local network = model:globals({ clustering = "f64", path = "f64" })

model:setup(function(world)
  for i = 1, p.people do
    world:spawn(Person, { heard = i == 1 })
  end
  world:generate(Friend, "watts_strogatz", { k = p.friends, p = p.rewired })
  network.clustering, network.path = world:clustering(Friend), world:mean_path(Friend)
end)

model:drive(Person, function(self)
  self.heard = self.heard or self:linked(Friend):any("heard")
end)

model:after(function(world)
  if world:each(Person):all("heard") then
    world:stop()
  end
end)

model:measure("heard", function(world)
  return world:mean(Person, "heard")
end)
for _, name in ipairs({ "clustering", "path" }) do
  model:measure(name, function()
    return network[name]
  end)
end

return model
