-- The doors into a worker's Lua state, which src/engine/states.c calls. Requests come from engine/lua_states.lua.
local C = require("formic.base.ffi")
local Failure = require("formic.base.failure")
local buffer = require("string.buffer")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local garbage = require("formic.base.garbage")
local model_logs = require("formic.runtime.model_logs")
local param_reads = require("formic.language.param_reads")
local readings = require("formic.runtime.readings")
local session = require("formic.language.session")
local status = require("formic.base.status")
local wording = require("formic.base.wording")

-- A verb is many small functions, and a driver with many branches needs a trace for each way through it.
local JIT_OPTIONS = { "maxtrace=8000", "maxrecord=16000", "maxside=400", "maxsnap=2000", "maxirconst=4000" }
local JIT_MEMORY = { "sizemcode=256", "maxmcode=32768", "loopunroll=60", "callunroll=8" }
-- A side trace that begins before a layer's loop is compiled runs on round that loop, fails, and is given up for good.
local JIT_PATIENCE = "hotexit=200"

local worker = { explain = errors.explain }

---@type formic.Bound
local bound

---@type table<string, fun(request: table): any>
local requests = {}

---Loads the model. The first state reads its files, and answers with their code for the others.
function requests.load(request)
  package.path, package.cpath = request.lua_path, request.c_path
  jit.opt.start(unpack(JIT_OPTIONS))
  jit.opt.start(unpack(JIT_MEMORY))
  jit.opt.start(JIT_PATIENCE)
  pcall(jit.opt.start, "-fma") -- older versions have no such option
  if not request.jit then
    jit.off()
  end
  session.outputs = request.outputs
  session.host = ffi.cast("fmi_host *", request.host)
  session.halt, session.overrides = C.fmi_host_halt(session.host, session.worker), request.params
  for name, value in pairs(request.inherited) do
    if session.overrides[name] == nil then
      session.overrides[name], session.inherited[name] = value, true
    end
  end
  session.worker = request.controller and 1 or session.worker -- so that the top level prints once
  if request.record_param_reads and session.worker == 0 then
    param_reads.open()
  end
  readings.begin(0, request.program.readings)
  session.model = model_logs.loading(request.logs, function()
    return require("formic.runtime.loader").load(request.program, request.controller)
  end)
  if request.controller then
    readings.stop()
  end
  return session.worker == 0 and { program = request.program, outline = require("formic.model.outline")(session.model) }
end

function requests.stamps()
  return require("formic.runtime.loader").stamps
end

function requests.readings()
  return readings.news()
end

---@return any address Of the count of reads.
function requests.begin_readings(request)
  readings.begin(request.count, request.past, request.watching)
  return ffi.cast("uint64_t", readings.count)
end

function requests.interrupt_logs()
  return model_logs.interrupt()
end

function requests.appended()
  return readings.appended
end

function requests.plan(request)
  session.world = require("formic.model.plan").world(session.model, request.threads)
  C.fmi_host_adopt(session.host, session.world)
  return ffi.cast("uint64_t", session.world)
end

---@return table<string, string>? read_at_load See language/param_reads.lua.
function requests.open()
  if C.fmi_host_open(session.host, status.error) ~= C.FM_OK then
    require("formic.model.plan").fail_for_memory(session.model)
  end
  require("formic.runtime.fill_rock")()
  return param_reads.close()
end

function requests.bind(request)
  session.world = ffi.cast("fm_world *", request.world)
  session.context = session.world.contexts[session.worker]
  bound = require("formic.runtime.bind")
end

---Runs a callback that only reads, between ticks.
---@param turn function
---@param where string
---@param number integer That of the measure, for its random draws.
---@return any value
local function observe(turn, where, number)
  session.where = where
  C.fmi_measure_begin(session.world, number)
  local ok, value = xpcall(turn, errors.explain)
  C.fmi_measure_end(session.world)
  if not ok then
    error(value, 0)
  end
  return value
end

---@param answer any An `fmi_answer`.
---@return number|string|boolean|nil
local function plain(answer)
  if answer.sort == C.FMI_NUMBER then
    return answer.number
  elseif answer.sort == C.FMI_TEXT then
    return ffi.string(answer.text.bytes, answer.text.length)
  elseif answer.sort ~= C.FMI_NIL then
    return answer.sort == C.FMI_TRUE
  end
end

---@param number integer
---@return number|string|boolean|nil
local function measure(number)
  local declared, world = session.model.measures[number], session.world
  -- A measure changes nothing, so LuaJIT can begin again whatever compiled code could not finish.
  if world.measures ~= nil and world.measures[number] ~= nil then
    if C.fmi_measure_compiled(world, number, status.error) == C.FM_OK then
      return plain(world.answer)
    end
    world.trace.places[0] = 0
  end
  local value = observe(bound.measures[number], declared.where, number)
  if value ~= nil and type(value) ~= "number" and type(value) ~= "string" and type(value) ~= "boolean" then
    local format = 'the measure "%s" must return a number, a string, a boolean or nil, got %s'
    errors.fail_at(declared.where, format, declared.name, wording.describe(value))
  end
  return value
end

function requests.measure(request)
  local values = {}
  for number = request.first, request.last do
    values[number] = measure(number)
  end
  return values
end

---Shows a resumed state to the middleware that saw just that state in the earlier run.
function requests.observe_resumed()
  local layers = session.model.layers
  -- A message since the tick, or any other layer after the middleware, may have changed the state.
  for i = session.world.handled == 0 and #layers or 0, 1, -1 do
    local resumed = session.observers[layers[i].func]
    if not resumed then
      return
    end
    observe(bound.alone({ type = "measure", func = resumed, where = layers[i].where }), layers[i].where, 0)
  end
end

function requests.check_grid(request)
  require("formic.runtime.grids").check_writing(request.layer, request.path)
end

function requests.write_grid(request)
  require("formic.runtime.grids").write(request.layer, request.path)
end

function requests.finish_files(request)
  return require("formic.runtime.disk").finish(request.ending)
end

function requests.heap()
  collectgarbage()
  return collectgarbage("count") * 1024
end

---@param request table
---@return any
local function serve(request)
  return (request.module and require(request.module) or requests[request.name])(request)
end

---@param encoded string
---@param number integer
---@return string answer The result, or else the failure.
function worker.answer(encoded, number)
  session.worker, session.where = number, session.where or "formic"
  local request = buffer.decode(encoded) --[[@as table]]
  local ok, result = xpcall(serve, errors.explain, request)
  if not ok then
    result = errors.explain(result) -- an overflow of the stack may have left no room for that
    if session.context and (result.traceback or request.name == "measure") then
      local entity = ffi.string(C.fmi_show_subject(session.world, result.subject, false).text)
      result.tick, result.entity = tonumber(session.world.tick), entity ~= "" and entity or nil
    end
  end
  local answer = buffer.encode(ok and { result } or { failure = result })
  garbage.charge(#encoded + #answer)
  return answer
end

---Hands the core what `run` or `apply` has raised.
---@param raised any
function worker.report(raised)
  local failure = errors.explain(raised)
  C.fmi_fail(session.context.error, C.FM_FAILED, "%s", failure.text)
  for _, place in ipairs(failure.traceback or { failure }) do
    C.fmi_trace_add(session.context, failure.subject, Failure.where(place))
  end
end

---@param number integer
---@param first integer
---@param stop integer
function worker.run(number, first, stop)
  if session.resets ~= session.world.resets then
    session.private, session.resets = {}, session.world.resets
  end
  if bound.layers[number] then
    session.where = (session.model.layers[number + 1] or session.model.setup).where
    bound.layers[number](first, stop)
  end
end

---@return boolean
function worker.apply()
  local number = session.context.action
  session.context.views, session.context.cursors = 0, 0 -- no turn of LuaJIT's is under way
  session.where = session.model.actions[number + 1].where
  return (bound.applies[number]())
end

return worker
