-- What the benchmark suites share. Rivals take turns, and each counts its best round, since other work on the
-- machine only ever adds time. Where that work comes and goes, only one rival may get a quiet round, so the headline
-- figures are medians of the rounds' own ratios.
local timing = {}

local ASKED = tonumber(os.getenv("FORMIC_BENCH_ROUNDS"))
local ROUNDS = ASKED or 5

---@class formic.BenchCase
---@field model string
---@field size string
---@field ticks integer
---@field runs integer
---@field set string

---@type formic.BenchCase[]
timing.CASES = {}
for _, case in ipairs({
  { "schelling", "small", 20, 200, "size=40 agents=1000 radius=1 wanted=3" },
  { "schelling", "large", 20, 30, "" },
  { "schelling", "huge", 20, 3, "size=1000 agents=800000" },
  { "flocking", "small", 100, 20, "size=100 birds=200 vision=5" },
  { "flocking", "large", 100, 7, "" },
  { "flocking", "huge", 100, 1, "size=1500 birds=40000" },
  { "wolfsheep", "small", 100, 200, "size=25 sheep=60 wolves=40 regrow=20 sheep_birth=0.2 wolf_birth=0.1" },
  { "wolfsheep", "large", 100, 11, "" },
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

---@param model string An example, or such as "ordinary/sir".
---@param set string Such as "size=10 birds=3".
---@param options string
---@return string command
function timing.command(model, set, options)
  local path = (model:find("/") and "scripts/bench.d/%s.lua" or "examples/%s.lua"):format(model)
  return ("build/formic bench %s %s %s"):format(path, options, (set:gsub("%S+", "--set %0")))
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
---@param flags? string
---@return fun(): number milliseconds, string program
function timing.plain_c(source, arguments, flags)
  local program = "build/baseline-" .. source:match("([^/]+)%.c$")
  local command = ("cc -O3 -march=native -fno-fast-math %s %s -lm -o %s"):format(flags or "", source, program)
  assert(os.execute(command) == 0, command)
  return function()
    return assert(tonumber(timing.output(program .. " " .. arguments):match("median_ms=([%d.]+)")))
  end,
    program
end

---@param count integer
---@param measures (fun(): number)[]
---@return number[] least That each gave.
---@return number[][] rounds
local function take_turns(count, measures)
  local least, rounds = {}, {}
  for round = 1, count do
    rounds[round] = {}
    for i, measure in ipairs(measures) do
      rounds[round][i] = measure()
      least[i] = math.min(least[i] or math.huge, rounds[round][i])
    end
  end
  return least, rounds
end

---@param rounds number[][]
---@param ratio fun(...: number): number Of one round's times.
---@return number
local function median(rounds, ratio)
  local ratios = {}
  for i, round in ipairs(rounds) do
    ratios[i] = ratio(unpack(round))
  end
  table.sort(ratios)
  return (ratios[math.floor((#ratios + 1) / 2)] + ratios[math.ceil((#ratios + 1) / 2)]) / 2
end

---@param count integer Of rounds, unless the environment says.
---@param measures (fun(): number)[]
---@return number[] least That each gave.
function timing.best_of(count, measures)
  return (take_turns(ASKED or count, measures))
end

---@param ... fun(): number
---@return number ... The least that each gave.
function timing.best(...)
  return unpack(timing.best_of(ROUNDS, { ... }))
end

---@param ours fun(): number
---@param rival fun(): number
---@param count? integer Of rounds.
---@return number ratio The median of the rounds' own.
---@return number our_least, number rival_least
function timing.ratio(ours, rival, count)
  local least, rounds = take_turns(count or ROUNDS, { ours, rival })
  return median(rounds, function(a, b)
    return a / b
  end), least[1], least[2]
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
      local plain = timing.plain_c(("scripts/bench.d/baselines/%s.c"):format(case.model), case.size .. " " .. case.runs)
      local typical, ms, c_ms = timing.ratio(ours, plain, case.size == "huge" and ROUNDS or 5 * ROUNDS)
      timing.report(label, typical, goal(case), ("at best %.3f ms, C %.3f ms: %.2fx"):format(ms, c_ms, ms / c_ms))
    end
  end
end

-- The random streams differ, so the measures agree only roughly. Beyond this, the two are not the same model.
local MOST_DISAGREEMENT = 0.1

---@param path string Without its extension.
---@param goal string
---@return number ratio
local function compare(path, goal)
  local ticks = assert(timing.output(("cat %s.c"):format(path)):match("#define TICKS (%d+)"))
  local options = ("%s.lua --ticks %d --threads 1 --backend native"):format(path, ticks)
  local start = ("build/formic run %s.lua --ticks 3 --every 3 --hash --backend "):format(path)
  assert(timing.output(start .. "lua") == timing.output(start .. "native"), path .. " differs between back ends")
  local plain, program = timing.plain_c(path .. ".c", "3", "-ffp-contract=off")
  local ours = tonumber(timing.output(("build/formic run %s --every %d"):format(options, ticks)):match("([^,%s]+)%s*$"))
  local theirs = tonumber(timing.output(program .. " 3"):match("measure=(%S+)"))
  local agree = ours and theirs and math.abs(ours - theirs) <= MOST_DISAGREEMENT * math.abs(theirs)
  assert(agree, ("%s measures %s, and its C %s"):format(path, ours, theirs))
  local ratio, ms, c_ms = timing.ratio(timing.formic(("build/formic bench %s --repeat 3"):format(options)), plain)
  local detail = ("at best %.1f ms, C %.1f ms: %.2fx"):format(ms, c_ms, ms / c_ms)
  timing.report(path:match("[^/]*$") .. ", time over plain C", ratio, goal, detail)
  return ratio
end

---Times each model in a folder on `native`, against the C file of the same name.
---@param folder string
---@param goal string
---@return number[] ratios
function timing.pairs(folder, goal)
  local names, ratios = {}, {}
  for name in require("lfs").dir(folder) do -- the device check has no lfs, and no need of this
    names[#names + 1] = name:match("^(.*)%.lua$")
  end
  table.sort(names)
  for i, name in ipairs(names) do
    ratios[i] = compare(folder .. "/" .. name, goal)
  end
  return ratios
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

---The time of ticks alone, from one run's profile.
---@param command string
---@param copies integer Started together.
---@return fun(): number milliseconds Their mean.
function timing.profiled(command, copies)
  return function()
    local pipes, sum = {}, 0
    for i = 1, copies do
      pipes[i] = assert(io.popen(command .. " --profile 2>&1 >/dev/null"))
    end
    for _, pipe in ipairs(pipes) do
      for line in pipe:lines() do
        local ticking = not (line:find("^setup") or line:find("^measures") or line:find("^total"))
        sum = sum + (ticking and tonumber(line:match("([%d.]+) +%d+%%$")) or 0)
      end
      pipe:close()
    end
    return sum > 0 and sum / copies or error("failed: " .. command)
  end
end

---Two separate runs at once share no work, so they show what the machine's second core is worth.
---@param name string
---@param run string A command that lacks only its number of threads.
---@param ticks integer
---@param goal string
function timing.second_thread(name, run, ticks, goal)
  local profiled = timing.profiled
  local least, rounds = take_turns(ROUNDS, { profiled(run .. 1, 1), profiled(run .. 2, 1), profiled(run .. 1, 2) })
  local typical = median(rounds, function(one, two)
    return one / two
  end)
  local apart = median(rounds, function(one, _, both)
    return 2 * one / both
  end)
  local format = "two separate runs %.2fx; at best %.2f and %.2f ms a tick: %.2fx"
  local detail = format:format(apart, least[1] / ticks, least[2] / ticks, least[1] / least[2])
  timing.report(name .. ", speed of two threads over one", typical, goal, detail)
end

---@param backend string
---@param goal string
function timing.two_threads(backend, goal)
  -- The ticks take about half a second on one thread.
  for _, case in ipairs({
    { "flocking", "size=1500 birds=40000 order=together", native = 90, lua = 40 },
    { "fish", "size=5600 fish=1000000 predators=150", native = 14, lua = 4 },
    { "life", "size=4096", native = 160, lua = 2 },
    { "ordinary/ants", "size=760 ants=60000", native = 90, lua = 25 },
    { "ordinary/gray_scott", "size=1024", native = 90, lua = 8 },
    { "ordinary/particles", "size=506 particles=100000", native = 50, lua = 12 },
    { "ordinary/sex_ratio", "size=885 animals=400000", native = 16, lua = 4 },
    { "ordinary/sir", "size=1992 people=1000000 first_cases=20000", native = 14, lua = 3 },
    { "ordinary/traffic", "lanes=2500 cars=500000", native = 45, lua = 4 },
  }) do
    local ticks = case[backend]
    local options = ("--backend %s --ticks %d --every 1000"):format(backend, ticks)
    local run = timing.command(case[1], case[2], options):gsub(" bench ", " run ") .. " --threads "
    timing.second_thread(case[1]:match("[^/]*$"), run, ticks, goal)
  end
end

return timing
