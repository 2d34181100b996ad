-- Wandering voters on hexagons: each steps to a free neighbouring cell, and takes the opinion of one beside it.
local formic = require("formic")

local model = formic.model("hex_voters")
local p = model:params({ size = 200, voters = 20000 })
model:space({ shape = "hex", width = p.size, height = p.size, wrap = true })

local Voter = model:kind("voter", { capacity = p.voters, solid = true, state = { opinion = "u8" } })

model:setup(function(world)
  for i = 1, p.voters do
    local x, y = world:random_empty()
    world:spawn(Voter, x, y, { opinion = i % 2 })
  end
end)

model:drive(Voter, { order = "shuffled" }, function(self)
  local _, dx, dy = self:cell():neighbours(1):pick()
  self:move(dx, dy)
  local other = self:pick(Voter, 1)
  if other then
    self.opinion = other.opinion
  end
end)

model:measure("ayes", function(world)
  return world:sum(Voter, "opinion")
end)

return model
