local Engine = require("formic.host.engine")
local options = require("formic.cli.options")
local progress = require("formic.cli.progress")

local command = { summary = "Check that a model gives the same state however it is run." }

local REFERENCE = { label = "1 thread", threads = 1 }
local VARIANTS = {
  { label = "2 threads", threads = 2 },
  { label = "3 threads", threads = 3 },
  { label = "16 threads", threads = 16 },
  { label = "the JIT off", threads = 1, jit = false },
  { label = "the native back end", threads = 2, backend = "native" },
}

---@param parser any
function command.declare(parser)
  options.model(parser, { threads = true, backend = true })
  options.ticks(parser)
  options.seed(parser)
end

---@alias formic.HashReport fun(tick: integer, layer: formic.LayerOutline?, hash: string)

---Runs the model, and reports the hash after the setup and after every layer.
---@param arguments table
---@param variant table
---@param checkpoint formic.HashReport
---@return integer ticks
local function trace(arguments, variant, checkpoint)
  local given = options.engine(arguments)
  given.threads, given.jit, given.backend, given.tracing = variant.threads, variant.jit, variant.backend or "lua", true
  local engine, report = Engine.open(given), progress.start(variant.label .. ": tick", arguments.ticks)
  checkpoint(0, engine.outline.setup, engine:hash())
  while engine:tick() < arguments.ticks and not engine:stopped() do
    report(engine:tick())
    engine:step(1)
    for i, layer in ipairs(engine.outline.layers) do
      checkpoint(engine:tick(), layer, bit.tohex(engine.world.layers[i - 1].hash, 16))
    end
  end
  local ticks = engine:tick()
  engine:close()
  progress.clear()
  return ticks
end

---@param arguments table
function command.run(arguments)
  local expected = {}
  local ticks = trace(arguments, REFERENCE, function(_, _, hash)
    expected[#expected + 1] = hash
  end)
  local no_compiler = require("formic.host.native").missing_compiler()
  for _, variant in ipairs(VARIANTS) do
    if variant.backend and no_compiler then
      print("skipped: the native back end, since " .. no_compiler)
      break
    end
    local place = 0
    trace(arguments, variant, function(tick, layer, hash)
      place = place + 1
      if hash ~= expected[place] then
        local format = "%s: with %s, the state first differs from %s at tick %d, in the layer `%s`; "
          .. "look there for the clock, files, addresses or ffi"
        local where, label = layer and layer.where or arguments.model, layer and layer.label or "setup"
        error(format:format(where, variant.label, "a run on " .. REFERENCE.label, tick, label), 0)
      end
    end)
    print(
      ("ok: %s gives the same state as %s, after every layer of %d ticks"):format(variant.label, REFERENCE.label, ticks)
    )
  end
end

return command
