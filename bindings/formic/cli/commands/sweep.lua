local C = require("formic.base.ffi")
local Design = require("formic.study.design")
local Engine = require("formic.engine.engine")
local options = require("formic.cli.options")
local paths = require("formic.files.paths")
local progress = require("formic.cli.progress")
local wording = require("formic.base.wording")

local command = { summary = "Run a model for many settings and seeds, and gather its measures in tables." }

local LOG_SECONDS, LONGEST_WAIT = 10, 0.5

---@param parser any
function command.declare(parser)
  options.model(parser, { threads = true })
  parser
    :option("--vary", "Give a parameter several values: A,B,C or FROM:TO:STEP.")
    :argname("NAME=VALUES")
    :count("*")
    :convert(require("formic.study.vary").parse)
  parser
    :option("--sample", "Draw settings from each --vary NAME=FROM:TO: lhs:N, or sobol:N for SALib.")
    :argname("METHOD:N")
    :convert(require("formic.study.sample").parse)
  parser:option("--design", "A CSV file with a column for each parameter and a row for each setting."):argname("FILE")
  options.whole(parser, "--seeds", "Run each setting with seeds 1 to N.", 1, Design.MOST_RUNS):default("1")
  options.ticks(parser)
  options.whole(parser, "--every", "Keep a row every N ticks, besides the first and the last.", 1)
  parser:option("--track", "Add a measure's least, greatest, mean and peak tick."):argname("MEASURE"):count("*")
  parser:option("--entities", "Keep a table of the entities of a kind."):argname("KIND"):count("*")
  parser:option("--out", "The folder for the tables. The same command resumes it."):argname("DIR"):count(1)
  options.whole(parser, "--threads", "How many cores to use (default: all).", 1, Engine.MOST_THREADS)
  parser:flag("--retry", "Make the runs that failed before again.")
end

---@param format string
---@param ... any
local function say(format, ...)
  progress.say(format:format(...))
end

---A terminal gets a line that is redrawn, and a log gets a new line at growing intervals.
---@param status formic.RunStatus
---@param before integer The runs that were finished at the start.
---@return fun()
local function reporter(status, before)
  local terminal, start = C.fmi_is_terminal(2), C.fmi_now()
  local redraw, due = progress.start("run", status.runs - before), start + LOG_SECONDS
  return function()
    if C.fmi_caught_signal() ~= 0 then
      return
    elseif terminal then
      pcall(redraw, status:tally() - before) -- it raises on Ctrl-C, which the pool must see first
    elseif C.fmi_now() >= due then
      local finished, spent = status:tally(), C.fmi_now() - start
      local left = finished > before
        and (", %.0f s left"):format(spent * (status.runs - finished) / (finished - before))
      say("%d of %d runs%s", finished, status.runs, left or "")
      due = C.fmi_now() + math.max(LOG_SECONDS, spent / 10)
    end
  end
end

---@param folder formic.SweepFolder
---@return boolean done
local function conclude(folder)
  return folder.status:alone(function()
    local written = paths.exists(folder.path .. "/results.csv") and paths.exists(folder.path .. "/summary.csv")
    return folder.status:tally() == folder.study.runs and (written or require("formic.study.conclusion")(folder))
  end)
end

---Ranks wait for each other, to take over from one that dies. The tasks of an array give their machines back instead.
---@param folder formic.SweepFolder
---@param launch formic.Launch
---@param cores integer
---@return boolean done
local function share_runs(folder, launch, cores)
  local status, runs = folder.status, folder.study.runs
  local before = status:tally()
  local speaks = launch.rank == 0 or launch.array
  local slow_layers = speaks and require("formic.engine.slow_layers").new(progress.say) or nil
  local pool, wait = require("formic.study.worker_pool").new(folder, launch, cores, slow_layers), 0.01
  local report = speaks and reporter(status, before) or function() end
  if before > 0 and before < runs and launch.ranks == 1 then
    say("resuming after %d of %d runs", before, runs)
  end
  while true do
    pool:work(report)
    local finished = status:tally()
    if C.fmi_caught_signal() ~= 0 then
      error(("interrupted after %d of %d runs; the same command resumes"):format(finished, runs), 0)
    elseif conclude(folder) then
      return true
    elseif launch.array and finished < runs then
      return false
    end
    C.fmi_sleep(wait)
    wait = math.min(2 * wait, LONGEST_WAIT)
  end
end

---@param arguments table
---@return string[] words With the options that results depend on.
local function command_of(arguments)
  local words = { "formic", "sweep", arguments.model }
  ---@param option string
  ---@param value any
  local function add(option, value)
    if value then
      words[#words + 1], words[#words + 2] = option, type(value) == "number" and wording.number(value) or value
    end
  end
  add("--design", arguments.design)
  for _, axis in ipairs(arguments.vary) do
    add(axis.where:match("^(%S+) (.*)"))
  end
  add("--sample", arguments.sample and ("%s:%d"):format(arguments.sample.method, arguments.sample.size))
  for _, option in ipairs({ "track", "entities" }) do
    for _, name in ipairs(arguments[option]) do
      add("--" .. option, name)
    end
  end
  for _, pair in ipairs(arguments.set) do
    add("--set", table.concat(pair, "="))
  end
  for _, name in ipairs({ "seeds", "ticks", "every", "out" }) do
    add("--" .. name, arguments[name])
  end
  return words
end

---@param arguments table
function command.run(arguments)
  if arguments.out == "" then
    error("--out needs the name of a folder", 0)
  end
  local study = require("formic.study.study")(options.engine(arguments), arguments, command_of(arguments))
  local launch = require("formic.study.launcher")()
  for _, note in ipairs(launch.rank == 0 and study.design.notes or {}) do
    say("%s", note)
  end
  local folder = require("formic.study.folder").open(arguments.out, study, require("formic.cli.run_files").claims())
  if folder.status.lockless and launch.ranks > 1 and launch.rank == 0 then
    say("%s has no file locks, so some runs will be made twice", folder.path)
  end
  if arguments.retry then
    folder:forget_failures()
  end
  folder.status:alone(function()
    require("formic.study.appends").take_back(folder)
    return paths.exists(folder.path .. "/manifest.json") or require("formic.study.manifest")(folder)
  end)
  if not share_runs(folder, launch, arguments.threads or launch.cores) then
    return say("other tasks are making the last runs, and will write %s/results.csv", folder.path)
  end
  local _, failed = folder.status:tally()
  if (folder.files_left or 0) > 0 then
    local format =
      "%d files of the model's stay in their runs' folders under %s, since a name was taken or a run failed"
    say(format, folder.files_left, require("formic.study.run_folders").parent(folder))
  end
  if launch.rank > 0 and not launch.array then
    return
  elseif failed > 0 then
    local format = "%d of %d runs failed: see %s/failures.csv. The others are in results.csv"
    error(format:format(failed, study.runs, folder.path), 0)
  end
  say("%d runs are in %s/results.csv", study.runs, folder.path)
end

return command
