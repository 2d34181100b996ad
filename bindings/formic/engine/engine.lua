-- Opens a world, steps it and applies inputs to it. Every kind of run does those through this module; timeline.lua adds
-- the memory that rewinding needs. The public face of both is host_world.lua.
local Backends = require("formic.engine.backends")
local C = require("formic.base.ffi")
local Claims = require("formic.files.claims")
local Failure = require("formic.base.failure")
local States = require("formic.engine.lua_states")
local copy = require("formic.base.copy")
local ffi = require("ffi")
local saves = require("formic.engine.saves")
local status = require("formic.base.status")

---@class formic.EngineOptions
---@field path string
---@field source? string By default, the file at `path`.
---@field seed? integer
---@field params? table<string, any>
---@field inherited? table<string, any> Values for those parameters that the model has and `params` lacks.
---@field program? formic.Program What is known of the model's files.
---@field readings? formic.Reading[] What the top level is to find in data files, if not what they hold now.
---@field stamps? table<string, any> Gets a stamp for each file that is looked at, even if the model fails to load.
---@field threads? integer
---@field backend? string
---@field device? string
---@field varied? formic.Varied[] The parameters that `set_params` will be asked to change.
---@field compile_after? number The seconds that a run lasts before `auto` starts a compiler, if not the usual.
---@field replacing? boolean It takes over from a running engine, so it must not wait for a compiler.
---@field outputs? formic.Outputs What becomes of the files that the model writes.
---@field logs? table<string, boolean> The files that the model goes on writing: see runtime/model_logs.lua.
---@field profile? boolean
---@field slow_layers? formic.SlowLayers It is to look at this run.
---@field jit? boolean False turns LuaJIT's compiler off.
---@field tracing? boolean Hash after every layer.
---@field watch? boolean Let Ctrl-C interrupt it.
---@field guard? any An `fmi_guard *` that may interrupt it too.

---@class formic.Varied: formic.Tunable
---@field bounded boolean Whether all its values are numbers, so that the bounds hold.

---Code and parameters. Files that `sources` lacks are read from the disk.
---@class formic.Version
---@field sources table<string, string>
---@field modules table<string, string>
---@field params table<string, any>
---@field readings? formic.Reading[] Of its top level, in a version that has run.

---What comes from outside between two ticks: a new version of the model, or a message that has been checked.
---@class formic.Input
---@field version? formic.Version
---@field name? string
---@field fields? formic.Message

---@class formic.Engine
---@field overrides table<string, any> The parameters that were given values.
---@field generation integer Goes up when `world`, `outline` and `states` are replaced.
---@field options formic.EngineOptions
---@field outputs formic.Outputs
---@field claims formic.Claims
---@field states formic.States
---@field backends formic.Backends
---@field world any The `fm_world *`.
---@field reads any Points to the count of the run's reads of data files: see runtime/readings.lua.
---@field read_at_load? table<string, string> Where it read each parameter while it loaded, if any are `varied`.
---@field program formic.Program
---@field outline formic.Outline
---@field threads integer
---@field seed integer
local Engine = {}
Engine.__index = Engine

Engine.BACKENDS = { "auto", "lua", "native", "opencl" }
Engine.MOST_THREADS, Engine.LARGEST_SEED = C.FM_MAX_THREADS, 2 ^ 53 - 1

---@param program formic.Program
---@return table request
function Engine:load_request(program)
  return {
    jit = self.options.jit ~= false,
    params = self.options.params or {},
    program = program,
    outputs = self.outputs,
    logs = self.options.logs,
    inherited = self.options.inherited or {},
    record_param_reads = self.options.varied ~= nil,
  }
end

---Closes the engine if a step of opening it fails.
---@param step fun(self: formic.Engine)
---@return formic.Engine
function Engine:attempt(step)
  local ok, problem = pcall(step, self)
  if not ok then
    self:close()
    error(problem, 0)
  end
  return self
end

---Runs the model's file in the first state.
function Engine:load()
  local options = self.options
  local program = options.program
    or { path = options.path, sources = { [options.path] = options.source }, code = {}, modules = {}, sites = {} }
  program = copy(program)
  program.readings = options.readings
  local ok, loaded = pcall(self.states.load, self.states, self:load_request(program))
  for path, stamp in pairs(options.stamps and self.states:ask({ name = "stamps" }) or {}) do
    options.stamps[path] = stamp
  end
  if not ok then
    error(loaded, 0)
  end
  self.program, self.outline, self.overrides = loaded.program, loaded.outline, {}
  self.program.readings = self.states:ask({ name = "readings" }).readings
  for name, param in pairs(self.outline.params) do
    if (options.params or {})[name] ~= nil or (options.inherited or {})[name] ~= nil then
      self.overrides[name] = param.value
    end
  end
end

---Loads a model and works out its memory, but neither reserves nor runs it.
---@param options formic.EngineOptions
---@return formic.Engine
function Engine.plan(options)
  local threads = options.threads or math.min(C.fmi_core_count(), Engine.MOST_THREADS)
  local engine =
    setmetatable({ options = options, threads = threads, states = States.new(threads, options.guard) }, Engine)
  engine.backends, engine.generation = Backends.new(engine), 1
  engine.outputs = copy(options.outputs or {})
  engine.claims = Claims.new(engine.outputs.run)
  engine.outputs.run = engine.claims.run
  return engine:attempt(function(self)
    if options.watch then
      C.fmi_watch(self.states.host)
    end
    self:load()
    self.world = ffi.cast("fm_world *", self.states:ask({ name = "plan", threads = threads }))
  end)
end

---@return integer count How many Lua states the model needs: one, unless a layer runs in parallel.
function Engine:state_count()
  for _, layer in ipairs(self.outline.layers) do
    if layer.parallel then
      return self.threads
    end
  end
  return 1
end

---Opens a world whose setup has not run yet.
---@param options formic.EngineOptions
---@return formic.Engine
function Engine.open_empty(options)
  return Engine.plan(options):attempt(function(self)
    local last = self:state_count() - 1
    self.read_at_load = self.states:ask({ name = "open" })
    for _, reading in ipairs(self.states:ask({ name = "readings" }).readings) do -- of a function that gives the rock
      table.insert(self.program.readings, reading)
    end
    self.reads = ffi.cast("double *", self.states:ask({ name = "begin_readings", count = 0 }))
    self.states:load(self:load_request(self.program), 1, last)
    self.backends:device():attach(self)
    self.states:ask({ name = "bind", world = ffi.cast("uint64_t", self.world) }, 0, last)
    self.world.tracing, self.seed = options.tracing and 1 or 0, options.seed or 1
    self.world.profiling = options.profile and 1 or 0
    self.backends:attach()
  end)
end

---@param options formic.EngineOptions
---@param save? string The path of a save to start from, in place of the setup.
---@return formic.Engine engine, string? dropped What the save held and the model has no place for.
function Engine.open(options, save)
  if save then
    return saves.resume(options, save, Engine.open_empty)
  end
  return Engine.open_empty(options):attempt(Engine.reset)
end

---@return formic.Version
function Engine:version()
  return { sources = self.program.sources, modules = self.program.modules, params = copy(self.overrides) }
end

---@param params table<string, any>
---@return formic.Version version Whatever the model's files hold now.
function Engine:version_on_disk(params)
  return { sources = { [self.options.path] = self.options.source }, modules = {}, params = params }
end

---@param version formic.Version
---@return formic.Program
function Engine:program_for(version)
  local same = true
  for path, source in pairs(self.program.sources) do
    same = same and version.sources[path] == source
  end
  return same and self.program
    or { path = self.options.path, sources = version.sources, modules = version.modules, code = {}, sites = {} }
end

---Keeps the model from emptying the files that it is writing when its code runs again.
---@return table<string, boolean> paths
function Engine:interrupt_logs()
  return self.states:ask({ name = "interrupt_logs" })
end

---Makes this the engine of another version, with a new world and new Lua states. On failure nothing changes.
---@param version formic.Version
---@param fill? fun(other: formic.Engine): any Gives the new world its state, while the old one is still there.
---@return any result Of `fill`.
function Engine:replace(version, fill)
  local options, result = copy(self.options), nil
  options.replacing, options.outputs = true, self.outputs
  options.program, options.params, options.inherited = self:program_for(version), nil, version.params
  options.readings, options.logs = version.readings, self:interrupt_logs()
  local ok, other = pcall(function()
    return Engine.open_empty(options):attempt(function(opened)
      result = fill and fill(opened)
    end)
  end)
  if not ok then
    if options.watch then
      C.fmi_watch(self.states.host)
    end
    error(other, 0)
  end
  self:close()
  other.generation, other.backends.engine = self.generation + 1, self
  for key in pairs(self) do
    self[key] = nil
  end
  for key, value in pairs(other) do
    self[key] = value
  end
  return result
end

---@return formic.Failure failure The core's last. A callback has left its lines and its entity in the world's trace.
function Engine:failure()
  local failure, world, wheres = status.failure(), self.world, {}
  for where in ffi.string(world.trace.places):gmatch("(.-)" .. string.char(C.FMI_PLACE_END)) do
    wheres[#wheres + 1] = where
  end
  failure.tick, world.trace.places[0] = self:tick(), 0
  local event = ffi.string(C.fmi_show_event(world).text)
  failure.event = event ~= "" and event or nil
  if wheres[1] then
    local entity = ffi.string(C.fmi_show_subject(world, world.trace.subject, false).text)
    failure.entity = entity ~= "" and entity or nil
    failure:trace(wheres, self.program.sources)
  elseif failure.code ~= "interrupted" then
    local layer = world.layer ~= nil and (self.outline.layers[world.layer.number + 1] or self.outline.setup)
    local place = Failure.place(self.program.sites[world.failed_site] or layer and layer.where or self.options.path)
    failure.file, failure.line = place.file, place.line
  end
  return failure
end

---@param code any Of a call into the core that was given `status.error`.
function Engine:check(code)
  if code ~= C.FM_OK then
    error(self:failure(), 0)
  end
end

---@param seed? integer
function Engine:reset(seed)
  self.seed = seed or self.seed
  self.backends:set_up()
end

---Makes as many ticks as can be made before the back ends need another look.
---@param ticks integer
---@return integer left
function Engine:step_batch(ticks)
  local backends, slow_layers, batch = self.backends, self.options.slow_layers, ticks
  if backends.pending and ticks > 0 and not self:stopped() then
    backends:poll()
    batch = 1
  elseif slow_layers and backends.uncompiled[1] then
    batch = slow_layers:look(self, ticks)
  end
  self:check(C.fm_world_step(self.world, batch, status.error))
  return ticks - batch
end

---Makes some ticks, or fewer if the model stops.
---@param ticks integer
function Engine:step(ticks)
  -- A single tick must not enter the loop, or LuaJIT gives up compiling the caller's.
  ticks = self:step_batch(ticks)
  while ticks > 0 and not self:stopped() do
    ticks = self:step_batch(ticks)
  end
end

---For a loop that sees the present state, and then each that the run reaches until a tick or until the model stops.
---@param last integer
---@param every? integer It skips the ticks that are no multiple of this, but never the last.
---@return fun(): integer?, boolean? states Each one's tick, and whether it is the last.
function Engine:run_until(last, every)
  local seen, ended = false, false
  every = every or 1
  return function()
    if ended then
      return nil
    elseif seen then
      self:step(math.min(every - self:tick() % every, last - self:tick()))
    end
    seen, ended = true, self:tick() >= last or self:stopped()
    return self:tick(), ended
  end
end

---Applies an input. If a version fails, nothing changes; if a message does, the world is broken.
---@param input formic.Input
---@param kept formic.Dropped What earlier versions dropped, which comes back if this one has a place for it.
---@param loaded? fun(other: formic.Engine) Called once a version has loaded, before the state is moved to it.
---@return formic.Dropped kept, string? dropped
function Engine:input(input, kept, loaded)
  local dropped
  if input.version then
    self:replace(input.version, function(other)
      if loaded then
        loaded(other)
      end
      kept, dropped = saves.migrate(self, other, kept)
    end)
  else
    self.states:ask({ module = "formic.runtime.handle_message", message = input.name, fields = input.fields })
  end
  return kept, dropped
end

---Gives `varied` parameters new values without loading the model again, if nothing holds the old ones.
---@param values table<string, formic.ParamValue>
---@return boolean done If not, nothing has changed.
function Engine:set_params(values)
  for name in pairs(values) do
    if self.read_at_load[name] or not self.backends:follows(name) then
      return false
    end
  end
  self.backends.native:restart_wait()
  return self.states:ask({ module = "formic.engine.set_params", values = values }, 0, self:state_count() - 1)
end

---@return integer
function Engine:tick()
  return tonumber(self.world.tick) --[[@as integer]]
end

---@return boolean
function Engine:stopped()
  return self.world.stopped ~= 0
end

---@return string
function Engine:hash()
  return bit.tohex(C.fm_world_hash(self.world), 16)
end

---@return any snapshot An `fmi_snapshot *` over the world's own arrays, good until the world changes.
function Engine:snapshot()
  require("formic.base.headers")("src/store/state.h")
  local out = ffi.new("fmi_snapshot *[1]")
  self:check(C.fmi_snapshot_of(self.world, out, status.error))
  return ffi.gc(out[0], C.fmi_snapshot_free)
end

---@param first integer
---@param last integer
---@return table<integer, any> values By the measure's place in the model.
function Engine:measure(first, last)
  return first <= last and self.states:ask({ name = "measure", first = first, last = last }) or {}
end

---@return table<string, any> values Of all the measures.
function Engine:named_measures()
  local names, named = self.outline.measures, {}
  for place, value in pairs(self:measure(1, #names)) do
    named[names[place]] = value
  end
  return named
end

function Engine:close()
  self.states:close()
  self.backends.native:close()
  self.claims:close()
  self.world = nil
end

return Engine
