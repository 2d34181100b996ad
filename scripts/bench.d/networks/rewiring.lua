-- An infection that never ends, so that every tick reads every link, on a network that may rewire 1% of them in each.
local model = require("formic").model("rewiring")
local p = model:params({
  people = 1000000,
  contacts = 20,
  rewiring = { "none", choices = { "none", "together", "ordered", "middleware" } },
})
local LINKS = p.people * p.contacts / 2

local Person = model:kind("person", { capacity = p.people, state = { ill = "bool" } })
-- Both ends may give up one link at once, and then each makes a new one.
local Contact = model:link("contact", { from = Person, capacity = LINKS + math.ceil(LINKS / 200) })

model:setup(function(world)
  for _ = 1, p.people do
    world:spawn(Person, { ill = world:chance(0.3) })
  end
  world:generate(Contact, "erdos_renyi", { links = LINKS })
end)

local function rewire(self, world)
  if world:chance(p.contacts / 200) and self:degree(Contact) > 0 then
    self:unlink(Contact, self:linked(Contact):pick())
    self:link(Contact, world:each(Person):pick())
  end
end

model:drive(Person, function(self, world)
  local ill = self:linked(Contact):where("ill"):count()
  self.ill = world:chance(1 - 0.9 ^ ill)
  if p.rewiring == "together" then
    rewire(self, world)
  end
end)

if p.rewiring == "middleware" then
  model:after(function(world)
    for _ = 1, LINKS / 100 do
      local link = world:each(Contact):pick()
      link:die()
      link.from:link(Contact, world:each(Person):pick())
    end
  end)
elseif p.rewiring == "ordered" then
  model:drive(Person, { order = "ordered" }, rewire)
end

model:measure("links", function(world)
  return world:count(Contact)
end)

return model
