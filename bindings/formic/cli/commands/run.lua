local C = require("formic.base.ffi")
local Engine = require("formic.engine.engine")
local options = require("formic.cli.options")
local progress = require("formic.cli.progress")
local rows = require("formic.cli.rows")
local run_files = require("formic.cli.run_files")
local saves = require("formic.engine.saves")

---An output of a run besides its table.
---@class formic.RunOutput
---@field declare fun(parser: any) Adds its options.
---@field start fun(engine: formic.Engine, arguments: table, watchers: formic.RunWatcher[]) Adds those asked for.

---@class formic.RunWatcher
---@field row? fun() Called for each state that the table has a row for.
---@field finish fun(ending: formic.Ending) Called however the run ends. The world may be broken.

---@type formic.RunOutput[]
local OUTPUTS = {
  require("formic.cli.outputs.grid"),
  require("formic.cli.outputs.tables"),
  (require("formic.cli.outputs.pictures")),
}

local USUAL_TICKS = 100
local say = progress.say

local command = { summary = "Run a model and print its measures as CSV." }

---@param parser any
function command.declare(parser)
  options.model(parser)
  options.whole(parser, "--ticks", "How many ticks to make (default: 100, or no limit with --watch).", 0)
  options.seed(parser)
  options.whole(parser, "--every", "Print a row every N ticks, besides the first and the last.", 1):default("1")
  parser:flag("--hash", "Add a column with the hash of the whole state.")
  parser:flag("--profile", "Afterwards, show the time spent by layer and phase.")
  parser:option("--csv", "Write the rows to a file instead of standard output."):argname("FILE")
  parser:option("--save", "Write a save at the end, or after the tick in which Ctrl-C is pressed."):argname("FILE")
  options.whole(parser, "--checkpoint-every", "Also write the save every N ticks.", 1)
  parser:flag("--watch", "Run live, and reload the model whenever one of its files is saved.")
  options.live(parser)
  for _, output in ipairs(OUTPUTS) do
    output.declare(parser)
  end
end

---@class formic.Run
---@field engine formic.Engine
---@field arguments table
---@field watchers formic.RunWatcher[]
---@field write_row fun(): number
---@field report fun(done: integer)
---@field done integer Ticks made.
---@field measuring number Seconds.
---@field written? boolean Whether the last tick has a row.
local Run = {}
Run.__index = Run

---Writes all that is due for the state after a tick.
---@return boolean last
function Run:visit()
  local engine, arguments, done = self.engine, self.arguments, self.done
  local last, every = done >= arguments.ticks or engine:stopped(), arguments.checkpoint_every
  if arguments.save and (last or every and done > 0 and engine:tick() % every == 0) then
    saves.write(engine, arguments.save)
  end
  local row = done == 0 or last or engine:tick() % arguments.every == 0
  self.written = false
  self.measuring, self.written = row and self.write_row() or self.measuring, row
  for _, watcher in ipairs(self.watchers) do
    if row and watcher.row then
      watcher.row()
    end
  end
  return last
end

---Raises if Ctrl-C has been pressed, once the save is written.
function Run:look_up()
  local engine, path = self.engine, self.arguments.save
  local ok, problem = pcall(self.report, self.done)
  if not ok and engine.world.broken == 0 then
    if path then
      saves.write(engine, path)
    end
    if not self.written then
      pcall(self.write_row)
    end
    problem = ("interrupted after tick %d%s"):format(engine:tick(), path and ", which is saved in " .. path or "")
  end
  if not ok then
    error(problem, 0)
  end
end

function Run:batch()
  local first = self.engine:tick()
  for tick in self.engine:run_until(first + self.arguments.ticks) do
    self.done = tick - first
    if not self:visit() then
      self:look_up()
    end
  end
end

---@param exchange formic.Exchange
function Run:live(exchange)
  local arguments, session = self.arguments, options.session(self.arguments)
  session.rate = session.rate or not arguments.watch and not self.engine.outline.controller and 0 or nil
  local observer = { say = say }
  function observer.ticked(made)
    self.done = self.done + made
    return self:visit()
  end
  function observer.idle()
    self:look_up()
  end
  function observer.fail(problem)
    if not arguments.watch or C.fmi_caught_signal() ~= 0 and self.engine.world.broken ~= 0 then
      error(problem, 0)
    end
    say(tostring(problem) .. "\nformic: paused at the last good state, until the model is saved again")
  end
  require("formic.engine.live.simulator").run(self.engine, exchange, session, observer)
end

---@param engine formic.Engine
---@param arguments table
---@param watchers formic.RunWatcher[]
---@param exchange? formic.Exchange
local function make_ticks(engine, arguments, watchers, exchange)
  if arguments.save then
    saves.probe(engine, arguments.save)
  end
  if arguments.log then
    require("formic.files.draft").probe(arguments.log)
  end
  -- A run that is refused leaves no output, so nothing becomes a watcher until all have started.
  local started = {}
  for _, output in ipairs(OUTPUTS) do
    output.start(engine, arguments, started)
  end
  local write_row, finish_rows = rows(engine, arguments.csv, arguments.hash, arguments.resume and arguments.every)
  table.move(started, 1, #started, 1, watchers)
  watchers[#watchers + 1] = { finish = finish_rows }
  local run = setmetatable({ engine = engine, arguments = arguments, watchers = started, done = 0, measuring = 0 }, Run)
  run.write_row, run.report = write_row, progress.start("tick", arguments.ticks)
  if exchange then
    run:live(exchange)
  else
    run:batch()
  end
  if arguments.profile then
    progress.clear()
    require("formic.cli.profile")(engine, run.measuring)
  end
end

---@param arguments table
---@param exchange? formic.Exchange
local function open_and_run(arguments, exchange)
  local given, watchers = options.engine(arguments), {}
  given.guard, given.stamps = exchange and exchange.simulator_guard, exchange and {}
  given.slow_layers = require("formic.engine.slow_layers").new(say)
  local engine, dropped = Engine.open(given, arguments.resume)
  require("formic.engine.warnings")(engine.outline)
  if engine.outline.controller and not exchange then
    say("the model's controller is skipped, since this run is not live; add --rate 30 or --watch to run it")
  end
  if dropped then
    say(("dropped from %s, since the model lacks them: %s"):format(arguments.resume, dropped))
  end
  if arguments.save then
    C.fmi_defer_signals()
  end
  local ok, problem = pcall(make_ticks, engine, arguments, watchers, exchange)
  -- The model may have caught the error that refused it one of these files.
  local allowed, refusal = pcall(run_files.claim, arguments)
  ok, problem = ok and allowed, problem or refusal
  -- Ctrl-C is how a run without a limit is meant to end.
  local meant = allowed and C.fmi_caught_signal() ~= 0 and arguments.ticks == math.huge
  local ending = (ok or meant) and "done" or "cut short"
  watchers[#watchers + 1] = {
    finish = function()
      if ending == "cut short" then
        run_files.keep_emptied(arguments)
      end
      engine.states:ask({ name = "finish_files", ending = ending })
    end,
  }
  for _, watcher in ipairs(watchers) do
    local finished, cause = pcall(watcher.finish, ending)
    ok, problem = ok and finished, ok and cause or problem
  end
  engine:close()
  if not ok then
    error(problem, 0)
  end
end

---@param arguments table
function command.run(arguments)
  if arguments.checkpoint_every and not arguments.save then
    options.misuse("run", "--checkpoint-every needs --save FILE")
  end
  arguments.ticks = arguments.ticks or arguments.watch and math.huge or USUAL_TICKS
  if not (arguments.watch or arguments.log or arguments.rate) then
    return open_and_run(arguments)
  end
  local threads = require("formic.engine.live.threads").new()
  local ok, problem = pcall(open_and_run, arguments, threads.exchange)
  local cause, unheard = threads:close()
  if unheard and unheard > 0 then
    say(("the controller was stuck when the run ended, and missed %d messages"):format(unheard))
  end
  if not ok or cause then
    error(problem or cause, 0)
  end
end

return command
