-- Each generator against igraph's, on one thread. Both make the links and their index, in fresh memory.
-- The figures are CPU time.
local timing = require("scripts.timing")

local MODEL = [[
local model = require("formic").model("generated")
local nodes, side = %d, math.sqrt(%d)
model:space({ width = math.floor(side), height = math.floor(side), wrap = true })
local Node = model:kind("node", { capacity = nodes, continuous = true, state = { wanted = "u8" } })
local Tie = model:link("tie", { from = Node, capacity = 11e6 })
model:setup(function(world)
  for i = 0, nodes - 1 do
    world:spawn(Node, world:uniform(0, world.width), world:uniform(0, world.height), { wanted = 2 + 2 * (i %% 19) })
  end
end)
model:step(function(world)
  world:generate(Tie, "%s", { %s })
end)
model:measure("links", function(world)
  return world:count(Tie)
end)
return model
]]

local CASES = {
  { "complete", "", 4000 },
  { "ring", "k = 20" },
  { "lattice", "wrap = true" },
  { "erdos_renyi p", "p = 20 / nodes" },
  { "erdos_renyi links", "links = 10 * nodes" },
  { "watts_strogatz", "k = 20, p = 0.1" },
  { "barabasi_albert", "m = 10" },
  { "configuration", 'degree = "wanted"' },
  { "within", "radius = math.sqrt(20 / math.pi)" },
}

return function()
  if os.execute("/usr/bin/python3 -c 'import igraph' 2>/dev/null") ~= 0 then
    return print("skipped: it needs Debian's python3-igraph")
  end
  local path = os.tmpname()
  print(("%-18s %8s %9s %9s %9s %6s"):format("generator", "nodes", "links", "formic ms", "igraph ms", "ratio"))
  for _, case in ipairs(CASES) do
    local name, nodes, links = case[1], case[3] or 1e6, 0
    local file = assert(io.open(path, "w"))
    file:write(MODEL:format(nodes, nodes, name:match("%S+"), case[2]))
    file:close()
    local ratio, ours, theirs = timing.ratio(function()
      local world = require("formic").open(path, { threads = 1, backend = "lua" })
      local start = os.clock()
      world:step()
      local seconds = os.clock() - start
      links = world:measure("links")
      world:close()
      return 1000 * seconds
    end, function()
      local command = ("/usr/bin/python3 scripts/bench.d/generators.py '%s' %d"):format(name, nodes)
      return assert(tonumber(timing.output(command):match("%S+")))
    end, 3)
    print(("%-18s %8d %9d %9.0f %9.0f %6.2f"):format(name, nodes, links, ours, theirs, ratio))
  end
  os.remove(path)
end
