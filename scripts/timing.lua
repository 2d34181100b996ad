-- What the benchmark suites share. Rivals take turns, and each counts its best round, since other work on the
-- machine only ever adds time.
local timing = {}

local ROUNDS = tonumber(os.getenv("FORMIC_BENCH_ROUNDS")) or 5
local BASELINES = os.getenv("FORMIC_BASELINES") or "../shared/baselines"

---@class formic.BenchCase
---@field model string
---@field size string
---@field ticks integer
---@field runs integer
---@field set string

---@type formic.BenchCase[]
timing.CASES = {}
for _, case in ipairs({
  { "schelling", "small", 20, 500, "size=40 agents=1000 radius=1 wanted=3" },
  { "schelling", "large", 20, 100, "" },
  { "schelling", "huge", 20, 3, "size=1000 agents=800000" },
  { "flocking", "small", 100, 100, "size=100 birds=200 vision=5" },
  { "flocking", "large", 100, 30, "" },
  { "flocking", "huge", 100, 1, "size=1500 birds=40000" },
  { "wolfsheep", "small", 100, 500, "size=25 sheep=60 wolves=40 regrow=20 sheep_birth=0.2 wolf_birth=0.1" },
  { "wolfsheep", "large", 100, 30, "" },
  { "wolfsheep", "huge", 100, 1, "size=1000 sheep=100000 wolves=50000" },
}) do
  table.insert(timing.CASES, { model = case[1], size = case[2], ticks = case[3], runs = case[4], set = case[5] })
end

---@param command string
---@return string output
function timing.output(command)
  local pipe = assert(io.popen(command))
  local text = pipe:read("*a")
  pipe:close()
  return text
end

---@param model string
---@param set string Such as "size=10 birds=3".
---@param options string
---@return string command
function timing.command(model, set, options)
  return ("build/formic bench examples/%s.lua %s %s"):format(model, options, (set:gsub("%S+", "--set %0")))
end

---@param command string
---@return fun(): number milliseconds
function timing.formic(command)
  return function()
    return tonumber(timing.output(command):match("([%d.]+)%s*$")) or error("failed: " .. command)
  end
end

---@param source string
---@param arguments string
---@return (fun(): number)? milliseconds Nil if there is no such file.
function timing.plain_c(source, arguments)
  local program = "build/baseline-" .. source:match("([^/]+)%.c$")
  if os.execute(("test -f %s && cc -O3 -march=native %s -lm -o %s"):format(source, source, program)) ~= 0 then
    return nil
  end
  return function()
    return assert(tonumber(timing.output(program .. " " .. arguments):match("median_ms=([%d.]+)")))
  end
end

---@param ... fun(): number
---@return number ... The least that each gave.
function timing.best(...)
  local least = {}
  for _ = 1, ROUNDS do
    for i, measure in ipairs({ ... }) do
      least[i] = math.min(least[i] or math.huge, measure())
    end
  end
  return unpack(least)
end

---@param label string
---@param ratio number
---@param goal? string
---@param detail string
function timing.report(label, ratio, goal, detail)
  print(("%-44s %6.2fx  %-14s %s"):format(label, ratio, goal and "goal " .. goal or "", detail))
end

---@param backend string
---@param goal fun(case: formic.BenchCase): string? Nil leaves a case out.
function timing.against_c(backend, goal)
  for _, case in ipairs(timing.CASES) do
    if goal(case) then
      local label = ("%s %s, time over C"):format(case.model, case.size)
      local options = ("--backend %s --threads 1 --ticks %d --repeat %d"):format(backend, case.ticks, case.runs)
      local ours = timing.formic(timing.command(case.model, case.set, options))
      local plain = timing.plain_c(("%s/%s.c"):format(BASELINES, case.model), case.size .. " " .. case.runs)
      local ms, c_ms = timing.best(ours, plain)
      if c_ms then
        timing.report(label, ms / c_ms, goal(case), ("%.3f ms, C %.3f ms"):format(ms, c_ms))
      else
        print(("%s %s: %.3f ms; no baseline in %s"):format(case.model, case.size, ms, BASELINES))
      end
    end
  end
end

---The time of ticks alone: a run with them, less a run without.
---@param model string
---@param set string
---@param ticks integer
---@param options string
---@return fun(): number with, fun(): number without
function timing.ticks(model, set, ticks, options)
  local function run(count)
    return timing.formic(timing.command(model, set, ("%s --ticks %d --repeat 3"):format(options, count)))
  end
  return run(ticks), run(0)
end

---@param backend string
---@param goal string
function timing.two_threads(backend, goal)
  local length = backend == "lua" and 1 or 4
  for _, case in ipairs({
    { "flocking", "size=1500 birds=40000 order=together", 20 * length },
    { "fish", "size=5600 fish=1000000 predators=150", 3 * length },
    { "life", "size=4096", 2 * length ^ 3 },
  }) do
    local one, one_setup = timing.ticks(case[1], case[2], case[3], "--threads 1 --backend " .. backend)
    local two, two_setup = timing.ticks(case[1], case[2], case[3], "--threads 2 --backend " .. backend)
    local a, b, c, d = timing.best(one, one_setup, two, two_setup)
    local detail = ("%.2f and %.2f ms a tick"):format((a - b) / case[3], (c - d) / case[3])
    timing.report(case[1] .. " huge, speed of two threads over one", (a - b) / (c - d), goal, detail)
  end
end

return timing
