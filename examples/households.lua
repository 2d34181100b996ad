-- An epidemic that passes in households, in workplaces and between neighbours in the street. Each case recovers after a
-- time of its own. Close the workplaces with `work = 0`, and most of the town is spared.
local formic = require("formic")

local model = formic.model("households")
local p = model:params({
  size = 80,
  homes = 500,
  family = 4,
  firms = 60,
  cases = 10,
  days = { 6, min = 1, max = 30, help = "the mean length of an illness" },
  home = { 0.08, min = 0, max = 1, help = "the daily chance of catching it from one at home" },
  work = { 0.02, min = 0, max = 1, help = "the same, from one at work" },
  street = { 0.01, min = 0, max = 1, help = "the same, from one in the next cell" },
})
model:space({ width = p.size, height = p.size })

local HEALTH = { "well", "ill", "immune" }
local Person = model:kind("person", { capacity = p.homes * p.family, state = { health = HEALTH } })
local Home = model:kind("home", { capacity = p.homes, state = { ill = "u32" } })
local Firm = model:kind("firm", { capacity = p.firms, state = { ill = "u32" } })
local LivesIn = model:link("lives_in", { from = Person, to = Home, capacity = Person.capacity })
local WorksAt = model:link("works_at", { from = Person, to = Firm, capacity = Person.capacity })
local Recover = model:event("recover", { target = Person })

function Person:fall_ill(world)
  self.health = "ill"
  Recover:after(world:gamma(4, p.days / 4), self)
end

model:setup(function(world)
  for _ = 1, p.firms do
    world:spawn(Firm, world:random_empty())
  end
  for _ = 1, p.homes do
    local home = world:spawn(Home, world:random_empty())
    for place = 1, p.family do
      local person = world:spawn(Person, home.x, home.y)
      person:link(LivesIn, home)
      if place <= 2 then
        person:link(WorksAt, person:pick(Firm, 12) or person:nearest(Firm, math.huge))
      end
    end
  end
  for _, person in ipairs(world:each(Person):sample(p.cases)) do
    person:fall_ill(world)
  end
end)

model:on(Recover, function(_, person)
  person.health = "immune"
end)

for _, place in ipairs({ { Home, LivesIn }, { Firm, WorksAt } }) do
  local Place, Member = place[1], place[2]
  model:drive(Place, function(self)
    self.ill = self:linked(Member):where("health", "ill"):count()
  end)
end

model:drive(Person, function(self, world)
  if self.health == "well" then
    local spared = (1 - p.home) ^ self:linked(LivesIn):sum("ill")
      * (1 - p.work) ^ self:linked(WorksAt):sum("ill")
      * (1 - p.street) ^ self:count(Person, 1, "health", "ill")
    if world:chance(1 - spared) then
      self:fall_ill(world)
    end
  end
  if world:chance(0.2) then
    self:move_to(self:linked(LivesIn):pick())
  else
    self:move(world:random(-1, 1), world:random(-1, 1))
  end
end)

model:after(function(world)
  if world:count(Person, "health", "ill") == 0 then
    world:stop()
  end
end)

for _, health in ipairs(HEALTH) do
  model:measure(health, function(world)
    return world:count(Person, "health", health) / Person.capacity
  end)
end

model:look({
  kinds = {
    person = { field = "health" },
    home = { colour = "#8b93a180", shape = "ring", size = 1.3 },
    firm = { colour = "green", size = 1.8 },
  },
  links = { lives_in = "#8b93a160", works_at = "#009e7360" },
  plots = { HEALTH },
})

return model
