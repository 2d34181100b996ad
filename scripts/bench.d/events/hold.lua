-- A million events, each of which counts itself and is set again, as in hold.c.
local model = require("formic").model("hold")
local p = model:params({ on_entities = true, asks = false })

local PENDING = 1000000
local Clock = model:kind("clock", { capacity = PENDING, state = { rings = "u32" } })
local G = model:globals({ rings = "u32" })
local Ring = model:event("ring", { target = p.on_entities and Clock or "world", capacity = PENDING })

model:setup(function(world)
  for _ = 1, PENDING do
    Ring:after(world:exponential(1), p.on_entities and world:spawn(Clock) or nil)
  end
end)

model:on(Ring, function(world, clock)
  local counter = clock or G
  counter.rings = counter.rings + 1
  if not (p.asks and Ring:due(clock)) then
    Ring:after(world:exponential(1), clock)
  end
end)

model:measure("events", function(world)
  return G.rings + world:sum(Clock, "rings")
end)

return model
