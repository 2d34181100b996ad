local C = require("formic.base.ffi")
local Engine = require("formic.engine.engine")
local figure = require("formic.cli.outputs.figure")
local options = require("formic.cli.options")
local progress = require("formic.cli.progress")
local wording = require("formic.base.wording")

local command = { summary = "Run a model for many settings and seeds, and gather its measures in tables." }

local LOG_SECONDS = 10

---@param parser any
function command.declare(parser)
  options.model(parser, { threads = true })
  parser
    :option("--vary", "Give a parameter several values: A,B,C or FROM:TO:STEP.")
    :argname("NAME=VALUES")
    :count("*")
    :convert(function(word)
      local complaint = options.encoding_complaint("--vary", word)
      if complaint then
        return nil, complaint
      end
      return require("formic.study.vary").parse(word)
    end)
  parser
    :option("--sample", "Draw settings from each --vary NAME=FROM:TO: lhs:N, or sobol:N for SALib.")
    :argname("METHOD:N")
    :convert(require("formic.study.sample").parse)
  parser:option("--design", "A CSV file with a column for each parameter and a row for each setting."):argname("FILE")
  parser
    :option("--seeds", "Run each setting with seeds 1 to N, or FROM to TO.")
    :argname("N|FROM:TO")
    :convert(require("formic.study.seeds"))
    :default("1")
  parser:option("--resume", "Start every run from a save, with its own seed and parameters."):argname("FILE")
  options.ticks(parser)
  options.whole(parser, "--every", "Keep a row every N ticks, besides the first and the last.", 1)
  parser:option("--track", "Add a measure's least, greatest, mean and peak tick."):argname("MEASURE"):count("*")
  parser:option("--entities", "Keep a table of the entities of a kind."):argname("KIND"):count("*")
  figure.declare(parser)
  parser
    :option(
      "--out",
      "The folder for the tables. The same command resumes it, and one with more values or seeds grows it."
    )
    :argname("DIR")
    :count(1)
  options.whole(parser, "--threads", "How many cores to use (default: all).", 1, Engine.MOST_THREADS)
  parser:flag("--retry", "Make the runs that failed before again.")
end

---@param format string
---@param ... any
local function say(format, ...)
  progress.say(format:format(...))
end

---A terminal gets a line that is redrawn, and a log gets a new line at growing intervals.
---@param count fun(): integer The runs that are finished.
---@param before integer Those that were at the start.
---@param runs integer
---@return fun()
local function reporter(count, before, runs)
  local terminal, start = C.fmi_is_terminal(2), C.fmi_now()
  local redraw, due = progress.start("run", runs - before), start + LOG_SECONDS
  return function()
    if C.fmi_caught_signal() ~= 0 then
      return
    elseif terminal then
      pcall(redraw, count() - before) -- it raises on Ctrl-C, which the pool must see first
    elseif C.fmi_now() >= due then
      local finished, spent = count(), C.fmi_now() - start
      local left = finished > before and (", %.0f s left"):format(spent * (runs - finished) / (finished - before))
      say("%d of %d runs%s", finished, runs, left or "")
      due = C.fmi_now() + math.max(LOG_SECONDS, spent / 10)
    end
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
  add("--seeds", arguments.seeds.word)
  for _, name in ipairs({ "resume", "ticks", "every", "out" }) do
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
  for _, notes in ipairs(launch.rank == 0 and { study.design.notes, study.notes } or {}) do
    for _, note in ipairs(notes) do
      say("%s", note)
    end
  end
  local folder = require("formic.study.folder").open(arguments.out, study, require("formic.cli.run_files").claims())
  local draw = figure.prepare(arguments, folder)
  launch.cores = arguments.threads or launch.cores
  local voice = { say = progress.say, reporter = reporter }
  local failed, why = require("formic.study.take_part")(folder, launch, arguments.retry, voice)
  if why == "others" then
    return say("other tasks are making the last runs, and will write %s/results.csv", folder.path)
  elseif why == "overtaken" then
    return say("all runs are made, but the tables in %s are those of a later command", folder.path)
  end
  if launch.rank > 0 and not launch.array then
    return
  end
  draw()
  if failed > 0 then
    local others = failed < study.runs and ". The others are in results.csv" or ""
    error(("%d of %d runs failed: see %s/failures.csv%s"):format(failed, study.runs, folder.path, others), 0)
  end
  say("%d %s in %s/results.csv", study.runs, study.runs == 1 and "run is" or "runs are", folder.path)
end

return command
