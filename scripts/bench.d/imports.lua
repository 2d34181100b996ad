-- link_from and spawn_from on files of two sizes, from the text to the world. The figures are CPU time.
local MODEL = [[
local model = require("formic").model("imports")
local Node = model:kind("node", { capacity = %d, state = { node = "u32", age = "u8" } })
local Tie = model:link("tie", { from = Node, capacity = %d, state = { weight = "f32" } })
model:step(function(world)
  %s
end)
return model
]]

local CASES = {
  { "edge list", "# from to", "%d\t%d", "world:link_from(Tie, PATH)" },
  { "weighted CSV", "from,to,weight", "%d,%d,%d.5", "world:link_from(Tie, PATH)" },
  { "by key", "from,to,weight", "%d,%d,%d.5", 'for _ = 1, 2 do world:link_from(Tie, PATH, { key = "node" }) end' },
  { "table", "node,other,age", "%d,%d,%d", "world:spawn_from(Node, PATH)" },
}

---@return number seconds
local function time(case, lines)
  local stem = os.tmpname()
  local path = stem .. (case[2]:find("^#") and ".txt" or ".csv")
  local file = assert(io.open(path, "w"))
  file:write(case[2], "\n")
  for _ = 1, lines do
    file:write(case[3]:format(math.random(lines / 5), math.random(lines / 5), math.random(99)), "\n")
  end
  file:close()
  local source = MODEL:format(lines, lines, (case[4]:gsub("PATH", ("%q"):format(path))))
  local world = require("formic").open_string(source, { threads = 1, backend = "lua" })
  local start = os.clock()
  world:step()
  local seconds = os.clock() - start
  world:close()
  os.remove(path)
  os.remove(stem)
  return seconds
end

return function()
  print(("%-14s %12s %12s %6s"):format("source", "100,000 (s)", "a million", "ratio"))
  for _, case in ipairs(CASES) do
    local small, large = math.min(time(case, 1e5), time(case, 1e5)), time(case, 1e6)
    print(("%-14s %12.2f %12.2f %6.1f"):format(case[1], small, large, large / small))
  end
end
