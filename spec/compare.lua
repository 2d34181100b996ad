-- Runs one model on two back ends, and says where they part.
local Engine = require("formic.engine.engine")
local Failure = require("formic.base.failure")
local Outbox = require("formic.engine.live.outbox")
local wording = require("formic.base.wording")

local compare = {}

local function show(value)
  return ("%s:%s"):format(type(value), type(value) == "number" and ("%a"):format(value) or ("%q"):format(value))
end

---An outbox that keeps what it is told.
local function listener(engine, trace)
  local outbox = Outbox.new(engine, {}, true)
  function outbox.send(_, name, fields)
    local words = { name }
    for _, key in ipairs(wording.names(fields)) do
      words[#words + 1] = key .. "=" .. show(fields[key])
    end
    trace[#trace + 1] = table.concat(words, " ")
  end
  return outbox
end

---Why callbacks that the back end might have run did not get there.
local function refusals_of(engine, backend)
  local reasons = {}
  for _, layer in pairs(engine.backends:layers()) do
    local placement = engine.backends:placement(layer)
    local expected = layer.type ~= "diffuse" and (backend == "native" or layer.parallel)
    reasons[#reasons + 1] = expected and placement.backend ~= backend and placement.reason or nil
  end
  for _, action in ipairs(backend == "native" and engine.backends:action_placements() or {}) do
    reasons[#reasons + 1] = action.placement.reason
  end
  for _, handler in ipairs(backend == "native" and engine.backends:handler_placements() or {}) do
    reasons[#reasons + 1] = handler.placement.reason
  end
  for _, measure in ipairs(backend == "native" and engine.backends:measure_placements() or {}) do
    reasons[#reasons + 1] = measure.placement.reason
  end
  return reasons
end

---LuaJIT also names the variable that held a wrong value, which compiled code does not know.
local function without_variable(problem)
  return (problem:gsub("%l+ '[^']*' %((a %l+ value)%)", "%1"):gsub("`[^`]*` %((a %l+ value)%)", "%1"))
end

---All that can be seen of a run: its messages, its hashes and, last, its error's first line, which is also `problem`.
---`report` is the whole error.
---@param options { backend: string, ticks: integer, threads?: integer, watched?: boolean } `watched` adds the messages
---and each layer's hash. Those take compiled code off its fastest paths, and fetch the state from a device.
---@return string[] trace, string[] refusals
function compare.trace(source, options)
  local trace, refusals, engine = {}, {}, nil
  local backend, watched = options.backend, options.watched
  local ok, problem = pcall(function()
    engine = Engine.open_empty({
      path = "model",
      source = source,
      backend = backend,
      threads = options.threads or 1,
      tracing = watched,
    })
    refusals = backend == "lua" and {} or refusals_of(engine, backend)
    local outbox = watched and listener(engine, trace)
    engine:reset()
    trace[1] = "setup: " .. engine:hash()
    for tick = 1, options.ticks do
      if outbox then
        outbox:during(engine.step, engine, 1)
      else
        engine:step(1)
      end
      for i, layer in ipairs(watched and engine.outline.layers or {}) do
        local hash = bit.tohex(engine.world.layers[i - 1].hash, 16)
        trace[#trace + 1] = ("tick %d, %s: %s"):format(tick, layer.where, hash)
      end
      trace[#trace + 1] = ("tick %d: %s"):format(tick, engine:hash())
      for i, name in ipairs(watched and engine.outline.measures or {}) do
        trace[#trace + 1] = ("tick %d, %s: %s"):format(tick, name, show(engine:measure(i, i)[i]))
      end
    end
  end)
  trace.bail_outs = {}
  for place = 0, engine and engine.world and #engine.outline.layers or -1 do
    local layer = place == 0 and engine.world.setup or engine.world.layers[place - 1]
    table.insert(trace.bail_outs, layer.bail_outs > 0 and require("ffi").string(layer.bail_reason) or nil)
  end
  if engine then
    engine:close()
  end
  if not ok then
    trace.problem, trace.report = Failure.of(problem):headline(), without_variable(tostring(problem))
    trace[#trace + 1] = without_variable(trace.problem)
  end
  return trace, refusals
end

---Compares a back end with `lua`: watched on one thread, then left alone on three.
---@return string? difference, string[] refusals, string[] trace That of `lua`, watched, with the
---`bail_outs` of the other: why each layer last went back to LuaJIT.
function compare.run(source, backend, ticks)
  local first, actual, refusals
  for _, watched in ipairs({ true, false }) do
    local expected = compare.trace(source, { backend = "lua", ticks = ticks, watched = watched })
    local threads = watched and 1 or 3
    actual, refusals = compare.trace(source, { backend = backend, ticks = ticks, watched = watched, threads = threads })
    first = first or expected
    first.bail_outs = watched and actual.bail_outs or first.bail_outs
    for i = 1, math.max(#expected, #actual) do
      if expected[i] ~= actual[i] then
        return ("lua: %s\n%s on %d: %s"):format(expected[i], backend, threads, actual[i]), refusals, first
      end
    end
    -- A device does not undo a failed `apply`, and has no traceback for a passed budget.
    if backend ~= "opencl" and expected.report ~= actual.report then
      return ("lua: %s\n%s on %d: %s"):format(expected.report, backend, threads, actual.report), refusals, first
    end
  end
  return nil, refusals, first
end

---Calls a function while the heap of compiled code, and the depth of its recursion, are restricted.
---@param bytes? integer
function compare.with_heap(bytes, func, ...)
  local C = require("formic.base.ffi")
  require("ffi").cdef("void fmi_heap_restrict(uint32_t bytes);")
  local function finish(ok, ...)
    C.fmi_heap_restrict(2 ^ 32 - 1)
    return not ok and error(..., 0) or ..., select(2, ...)
  end
  C.fmi_heap_restrict(bytes or 2 ^ 32 - 1)
  return finish(pcall(func, ...))
end

return compare
