-- Preferential attachment (Barabasi and Albert, 1999). Each newcomer links to others in proportion to their degree, so
-- hubs grow. With one link each, a share 4 / (k (k + 1) (k + 2)) ends with degree k: two thirds are leaves.
local formic = require("formic")

local model = formic.model("attachment")
local p = model:params({
  nodes = 2000,
  links = 1,
  arrivals = { 5, min = 1, max = 1000, step = 1, help = "in each tick" },
})

local Node = model:kind("node", { capacity = p.nodes })
local Tie = model:link("tie", { from = Node, capacity = p.nodes * p.links })

model:setup(function(world)
  for _ = 0, p.links do
    world:spawn(Node)
  end
  world:generate(Tie, "complete")
end)

-- A node is at as many ends as its degree.
local function pick_by_degree(world)
  local tie = world:each(Tie):pick()
  return world:chance(0.5) and tie.from or tie.to
end

model:step(function(world)
  for _ = 1, math.min(p.arrivals, p.nodes - world:count(Node)) do
    local newcomer = world:spawn(Node)
    while newcomer:degree(Tie) < p.links do
      newcomer:link(Tie, pick_by_degree(world)) -- a loop or a repeat is refused
    end
  end
  if world:count(Node) == p.nodes then
    world:stop()
  end
end)

local function degree(node)
  return node:degree(Tie)
end

model:measure("hub", function(world)
  return world:each(Node):max(degree)
end)
model:measure("least_linked", function(world)
  return world:mean(Node, function(node)
    return degree(node) == p.links
  end)
end)

return model
