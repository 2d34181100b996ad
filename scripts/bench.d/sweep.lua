-- What `formic sweep` adds to 10,000 small runs: its processor time, workers included, over that of the same setups
-- and ticks in a bare loop. Each setting costs one load of the model, so the shape of the sweep matters.
local formic = require("formic")

local MODEL, TICKS, RUNS, ROUNDS = "examples/schelling.lua", 20, 10000, 2
local PARAMS, SETTINGS = { size = 20, agents = 300 }, { 1, 100, 10000 }

---The settings differ by too little to change the runs, so one baseline serves all.
---@param settings integer
---@return number seconds
local function sweep(settings)
  local out, program = os.tmpname(), (os.getenv("FORMIC_BUILD") or "build") .. "/formic"
  local options = ("--set size=%d --set agents=%d --ticks %d"):format(PARAMS.size, PARAMS.agents, TICKS)
  local grid = ("--vary wanted=7.0001:%.4f:0.0001 --seeds %d"):format(7 + settings / 10000, RUNS / settings)
  local line = "'%s' sweep %s %s %s --out %s.d 2>%s && times || cat %s; rm -r %s %s.d"
  local pipe = assert(io.popen(line:format(program, MODEL, options, grid, out, out, out, out, out)))
  local printed = pipe:read("*a")
  pipe:close()
  local user_minutes, user, system_minutes, system = printed:match("\n(%d+)m([%d.]+)s (%d+)m([%d.]+)s")
  assert(user, printed)
  return 60 * (user_minutes + system_minutes) + user + system
end

---@return number seconds
local function bare()
  local world = formic.open(MODEL, { params = PARAMS, threads = 1 })
  local start = os.clock()
  for seed = 1, RUNS do
    world:reset(seed):step(TICKS)
  end
  local seconds = os.clock() - start
  world:close()
  return seconds
end

return function()
  local baseline, best = math.huge, {}
  for _ = 1, ROUNDS do
    baseline = math.min(baseline, bare())
    for _, settings in ipairs(SETTINGS) do
      best[settings] = math.min(best[settings] or math.huge, sweep(settings))
    end
  end
  print(("sweep: %d runs of %.2f ms each; the target is 1.3"):format(RUNS, 1000 * baseline / RUNS))
  for _, settings in ipairs(SETTINGS) do
    print(
      ("  %3d settings x %5d seeds  %.2f times their ticks"):format(
        settings,
        RUNS / settings,
        best[settings] / baseline
      )
    )
  end
end
