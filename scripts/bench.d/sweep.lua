-- What `formic sweep` adds to 10,000 small runs: its processor time, workers included, over that of the same setups
-- and ticks in a bare loop.
local formic = require("formic")

local MODEL, TICKS, RUNS, ROUNDS = "examples/schelling.lua", 20, 10000, 2
local PARAMS, SETTINGS = { size = 20, agents = 300 }, { 1, 100, 10000 }

---The settings differ by too little to change the runs, so one baseline serves all.
---@param settings integer
---@param backend string
---@return number seconds
local function sweep(settings, backend)
  local out, program = os.tmpname(), (os.getenv("FORMIC_BUILD") or "build") .. "/formic"
  local options = ("--set size=%d --set agents=%d --ticks %d --backend %s"):format(
    PARAMS.size,
    PARAMS.agents,
    TICKS,
    backend
  )
  local grid = ("--vary wanted=7.0001:%.4f:0.0001 --seeds %d"):format(7 + settings / 10000, RUNS / settings)
  local line = "'%s' sweep %s %s %s --out %s.d 2>%s && times || cat %s; rm -r %s %s.d"
  local pipe = assert(io.popen(line:format(program, MODEL, options, grid, out, out, out, out, out)))
  local printed = pipe:read("*a")
  pipe:close()
  local user_minutes, user, system_minutes, system = printed:match("\n(%d+)m([%d.]+)s (%d+)m([%d.]+)s")
  assert(user, printed)
  return 60 * (user_minutes + system_minutes) + user + system
end

---@param backend string
---@return number seconds
local function bare(backend)
  local world = formic.open(MODEL, { params = PARAMS, threads = 1, backend = backend })
  local start = os.clock()
  for seed = 1, RUNS do
    world:reset(seed):step(TICKS)
  end
  local seconds = os.clock() - start
  world:close()
  return seconds
end

return function()
  print(("sweep: processor time of %d runs over that of their ticks alone; the target is 1.3"):format(RUNS))
  for _, backend in ipairs({ "lua", "auto" }) do
    local baseline, best = math.huge, {}
    for _ = 1, ROUNDS do
      baseline = math.min(baseline, bare(backend))
      for _, settings in ipairs(SETTINGS) do
        best[settings] = math.min(best[settings] or math.huge, sweep(settings, backend))
      end
    end
    for _, settings in ipairs(SETTINGS) do
      local format = "  %-4s  %.2f ms a run  %5d settings x %5d seeds  %.2f"
      print(format:format(backend, 1000 * baseline / RUNS, settings, RUNS / settings, best[settings] / baseline))
    end
  end
end
