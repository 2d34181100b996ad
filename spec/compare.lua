-- Runs one model on two back ends, and says where they part.
local Engine = require("formic.host.engine")

local compare = {}

---The hash after the setup and after every layer, then the line of the error if there is one.
---@return string[] trace, string[] refusals Why layers stayed on LuaJIT.
function compare.trace(source, backend, ticks, threads)
  local trace, refusals, engine = {}, {}, nil
  local ok, problem = pcall(function()
    engine =
      Engine.open_empty({ path = "model", source = source, backend = backend, threads = threads or 1, tracing = true })
    for _, layer in pairs(backend == "lua" and {} or engine.backends:layers()) do
      local placement = engine.backends:placement(layer)
      local expected = backend == "native" or layer.parallel
      refusals[#refusals + 1] = expected and placement.backend == "lua" and placement.reason or nil
    end
    for _, action in ipairs(backend == "native" and engine.backends:action_placements() or {}) do
      refusals[#refusals + 1] = action.placement.backend == "lua" and action.placement.reason or nil
    end
    engine:reset()
    trace[1] = "setup: " .. engine:hash()
    for tick = 1, ticks do
      engine:step(1)
      for i, layer in ipairs(engine.outline.layers) do
        local hash = bit.tohex(engine.world.layers[i - 1].hash, 16)
        trace[#trace + 1] = ("tick %d, %s: %s"):format(tick, layer.where, hash)
      end
    end
  end)
  if engine then
    engine:close()
  end
  if not ok then
    trace[#trace + 1], trace.problem =
      problem:match("^model:%d+: ") and problem:gsub(": .*%(at", " (at") or problem, problem
  end
  return trace, refusals
end

---@return string? difference, string[] refusals, string[] trace
function compare.run(source, backend, ticks)
  local expected = compare.trace(source, "lua", ticks)
  local actual, refusals = compare.trace(source, backend, ticks, 2)
  for i = 1, math.max(#expected, #actual) do
    if expected[i] ~= actual[i] then
      local format = "lua: %s\n%s: %s\n%s\n%s"
      return format:format(expected[i], backend, actual[i], expected.problem or "", actual.problem or ""),
        refusals,
        expected
    end
  end
  return nil, refusals, expected
end

return compare
