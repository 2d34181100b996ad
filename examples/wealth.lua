-- Boltzmann wealth: everyone starts equal, and now and then gives a coin to someone at random. Wealth ends up
-- geometrically distributed: with m coins a head, 1 / (1 + m) have none and the Gini index is (1 + m) / (1 + 2m).
local formic = require("formic")

local model = formic.model("wealth")
local p = model:params({ people = 2500, coins = 1, rate = { 0.1, min = 0, max = 1, step = 0.01 } })
local SIDE = math.ceil(math.sqrt(p.people))
model:space({ width = SIDE, height = SIDE })

local Person = model:kind("person", { capacity = p.people, state = { coins = "u32" } })

local Give = model:action("give", {
  target = Person,
  apply = function(giver, taker)
    giver.coins = giver.coins - 1
    taker.coins = taker.coins + 1
  end,
})

model:setup(function(world)
  for i = 0, p.people - 1 do
    world:spawn(Person, i % SIDE, math.floor(i / SIDE), { coins = p.coins })
  end
end)

model:drive(Person, { order = "shuffled" }, function(self, world)
  if self.coins > 0 and world:random() < p.rate then
    Give(self, world:get(world:random(1, p.people)))
  end
end)

model:measure("broke", function(world)
  return world:count(Person, "coins", 0) / p.people
end)

model:measure("gini", function(world)
  local purses, weighted = {}, 0
  for person in world:each(Person) do
    purses[#purses + 1] = person.coins
  end
  table.sort(purses)
  for rank, coins in ipairs(purses) do
    weighted = weighted + (2 * rank - p.people - 1) * coins
  end
  return weighted / (p.people * world:sum(Person, "coins"))
end)

return model
