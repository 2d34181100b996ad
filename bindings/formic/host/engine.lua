-- Opens and runs a world. The public face of this is init.lua; the command line uses it directly.
local Backends = require("formic.host.backends")
local C = require("formic.ffi")
local States = require("formic.host.states")
local ffi = require("ffi")
local files = require("formic.files")

---@class formic.EngineOptions
---@field path string
---@field source? string By default, the file at `path`.
---@field seed? integer
---@field params? table<string, any>
---@field threads? integer
---@field backend? string
---@field device? string
---@field profile? boolean
---@field jit? boolean False turns LuaJIT's compiler off.
---@field tracing? boolean Hash after every layer.
---@field watch? boolean Let Ctrl-C interrupt it.

---@class formic.Engine
---@field options formic.EngineOptions
---@field states formic.States
---@field backends formic.Backends
---@field world any The `fm_world *`.
---@field program formic.Program
---@field outline formic.Outline
---@field threads integer
---@field seed integer
local Engine = {}
Engine.__index = Engine

Engine.BACKENDS = Backends.NAMES
Engine.MOST_THREADS, Engine.LARGEST_SEED = C.FM_MAX_THREADS, 2 ^ 53 - 1

---@param program formic.Program
---@param source? string
---@return table request
function Engine:load_request(program, source)
  return {
    name = "load",
    host = ffi.cast("uint64_t", self.states.host),
    lua_path = package.path,
    c_path = package.cpath,
    jit = self.options.jit ~= false,
    params = self.options.params or {},
    program = program,
    source = source,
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

---Loads a model and works out its memory, but neither reserves nor runs it.
---@param options formic.EngineOptions
---@return formic.Engine
function Engine.plan(options)
  local source, problem = options.source, nil
  if not source then
    source, problem = files.read(options.path)
  end
  if not source then
    error(problem, 0)
  end
  local threads = options.threads or math.min(C.fmi_core_count(), Engine.MOST_THREADS)
  local engine = setmetatable({ options = options, threads = threads, states = States.new(threads) }, Engine)
  engine.backends = Backends.new(engine)
  return engine:attempt(function(self)
    if options.watch then
      C.fmi_watch(self.states.host)
    end
    local loaded =
      self.states:ask(self:load_request({ path = options.path, code = {}, modules = {}, sites = {} }, source))
    self.program, self.outline = loaded.program, loaded.outline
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
    self.states:ask({ name = "open" })
    self.states:ask(self:load_request(self.program), 1, last)
    self.states:ask({ name = "bind", world = ffi.cast("uint64_t", self.world) }, 0, last)
    self.world.tracing, self.seed = options.tracing and 1 or 0, options.seed or 1
    self.world.profiling = options.profile and 1 or 0
    self.backends:attach()
  end)
end

---@param options formic.EngineOptions
---@return formic.Engine
function Engine.open(options)
  return Engine.open_empty(options):attempt(Engine.reset)
end

local failure = ffi.new("fm_error") --[[@as any]]

---Raises the core's failure. One from a callback has its file and line already.
---@param status any
function Engine:check(status)
  if status == C.FM_OK then
    return
  end
  local message, layer = ffi.string(failure.message), self.world.layer
  if status ~= C.FM_FAILED and status ~= C.FM_INTERRUPTED then
    local running = layer ~= nil and (self.outline.layers[layer.number + 1] or self.outline.setup)
    local where = self.program.sites[self.world.failed_site] or running and running.where or self.options.path
    message = where .. ": " .. message
  end
  error(("%s (at tick %d)"):format(message, self:tick()), 0)
end

---@param seed? integer
function Engine:reset(seed)
  self.seed = seed or self.seed
  self:check(C.fm_world_reset(self.world, self.seed, failure))
end

---@param ticks integer
function Engine:step(ticks)
  while self.backends.pending and ticks > 0 and not self:stopped() do
    self.backends:poll()
    self:check(C.fm_world_step(self.world, 1, failure))
    ticks = ticks - 1
  end
  self:check(C.fm_world_step(self.world, ticks, failure))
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
  require("formic.headers")("src/store/state.h")
  local out = ffi.new("fmi_snapshot *[1]")
  self:check(C.fmi_snapshot_of(self.world, out, failure))
  return ffi.gc(out[0], C.fmi_snapshot_free)
end

---@param first integer
---@param last integer
---@return table<integer, any> values By the measure's place in the model.
function Engine:measure(first, last)
  return first <= last and self.states:ask({ name = "measure", first = first, last = last }) or {}
end

function Engine:close()
  self.states:close()
  self.backends:close()
  self.world = nil
end

return Engine
