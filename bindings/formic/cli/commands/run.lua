local C = require("formic.ffi")
local Engine = require("formic.host.engine")
local csv = require("formic.cli.csv")
local options = require("formic.cli.options")
local progress = require("formic.cli.progress")
local saves = require("formic.host.saves")

---An output of a run besides its table.
---@class formic.RunOutput
---@field declare fun(parser: any) Adds its options.
---@field start fun(engine: formic.Engine, arguments: table): formic.RunWatcher? Nil if it was not asked for.

---@class formic.RunWatcher
---@field tick fun(row: boolean) Called for the first state and after every tick; `row` if the table has a row for it.
---@field finish fun() Called however the run ends. The world may be broken.

---@type formic.RunOutput[]
local OUTPUTS = require("formic.folder")("formic.cli.outputs")

local command = { summary = "Run a model and print its measures as CSV." }

---@param parser any
function command.declare(parser)
  options.model(parser)
  options.ticks(parser)
  options.seed(parser)
  options.whole(parser, "--every", "Print a row every N ticks, besides the first and the last.", 1):default("1")
  parser:flag("--hash", "Add a column with the hash of the whole state.")
  parser:flag("--profile", "Afterwards, show the time spent by layer and phase.")
  parser:option("--csv", "Write the rows to a file instead of standard output."):argname("FILE")
  parser:option("--save", "Write a save at the end, or after the tick in which Ctrl-C is pressed."):argname("FILE")
  options.whole(parser, "--checkpoint-every", "Also write the save every N ticks.", 1)
  options.resume(parser)
  for _, output in ipairs(OUTPUTS) do
    output.declare(parser)
  end
end

---@param engine formic.Engine
---@param arguments table
---@return fun(): number write_row Returns the seconds it has taken so far.
local function start_table(engine, arguments)
  local write, names, header = csv.open(arguments.csv), engine.outline.measures, { "tick" }
  for i, name in ipairs(names) do
    header[i + 1] = csv.heading(name)
  end
  header[#header + 1] = arguments.hash and "hash" or nil
  write(header)
  local seconds = 0
  return function()
    local start = C.fmi_now()
    local values, row = engine:measure(1, #names), { csv.value(engine:tick()) }
    for i = 1, #names do
      row[i + 1] = csv.value(values[i])
    end
    row[#row + 1] = arguments.hash and engine:hash() or nil
    write(row)
    seconds = seconds + C.fmi_now() - start
    return seconds
  end
end

---@param engine formic.Engine
---@param arguments table
---@param watchers formic.RunWatcher[]
local function make_ticks(engine, arguments, watchers)
  local write_row, report = start_table(engine, arguments), progress.start("tick", arguments.ticks)
  local measuring = 0
  for done = 0, arguments.ticks do
    local signalled = arguments.save and C.fmi_caught_signal() ~= 0
    local last = done == arguments.ticks or engine:stopped() or signalled
    local every = arguments.checkpoint_every
    if arguments.save and (last or every and done > 0 and engine:tick() % every == 0) then
      saves.write(engine, arguments.save)
    end
    local row = done == 0 or last or engine:tick() % arguments.every == 0
    measuring = row and write_row() or measuring
    for _, watcher in ipairs(watchers) do
      watcher.tick(row)
    end
    if signalled then
      error(("interrupted after tick %d, which is saved in %s"):format(engine:tick(), arguments.save), 0)
    elseif last then
      break
    end
    if arguments.save then
      pcall(report, done) -- it raises on a signal, which here waits for the save
    else
      report(done)
    end
    engine:step(1)
  end
  if arguments.profile then
    progress.clear()
    require("formic.cli.profile")(engine, measuring)
  end
end

---Finds what is wrong with the files to be written before the run, and not after it.
---@param engine formic.Engine
---@param arguments table
local function check_files(engine, arguments)
  if arguments.save then
    saves.probe(engine, arguments.save)
  end
  if arguments.csv then
    engine:spare_sources(arguments.csv, "--csv")
    for _, option in ipairs({ "save", "resume" }) do
      local path = arguments[option]
      if path and (path == arguments.csv or C.fmi_same_file(path, arguments.csv)) then
        error(("--csv would overwrite the save %s; choose another name"):format(path), 0)
      end
    end
  end
end

---@param arguments table
---@return formic.Engine
local function open(arguments)
  if not arguments.resume then
    return Engine.open(options.engine(arguments))
  end
  local engine, dropped = saves.resume(options.engine(arguments), arguments.resume)
  if dropped then
    io.stderr:write(("formic: dropped from %s, since the model lacks them: %s\n"):format(arguments.resume, dropped))
  end
  return engine
end

---@param arguments table
function command.run(arguments)
  if arguments.checkpoint_every and not arguments.save then
    options.misuse("run", "--checkpoint-every needs --save FILE")
  end
  local engine, watchers = open(arguments), {}
  if arguments.save then
    C.fmi_defer_signals()
  end
  local ok, problem = pcall(function()
    check_files(engine, arguments)
    for _, output in ipairs(OUTPUTS) do
      watchers[#watchers + 1] = output.start(engine, arguments)
    end
    make_ticks(engine, arguments, watchers)
  end)
  for _, watcher in ipairs(watchers) do
    local finished, cause = pcall(watcher.finish)
    ok, problem = ok and finished, ok and cause or problem
  end
  engine:close()
  if not ok then
    error(problem, 0)
  end
end

return command
