-- The `opencl` back end against `native`, against itself at ten times the size, and against a plain copy.
-- FORMIC_BENCH_DEVICE picks the device as --device does. FORMIC_BENCH_LARGE=0 leaves out the runs of ten million.
require("formic")
local C = require("formic.ffi")
local Engine = require("formic.host.engine")
local ffi = require("ffi")
local timing = require("scripts.timing")

local DEVICE, MILLION, FIELD_SIDE = os.getenv("FORMIC_BENCH_DEVICE"), 1e6, 8192

-- Both keep their density as they grow.
local CASES = {
  {
    name = "boids",
    path = "examples/flocking.lua",
    params = function(count)
      return { birds = count, size = math.floor(7.5 * math.sqrt(count)), order = "together" }
    end,
  },
  {
    name = "fish",
    path = "examples/fish.lua",
    params = function(count)
      return { fish = count, size = math.floor(5.6 * math.sqrt(count)), predators = count * 150 / MILLION }
    end,
  },
}

local FIELD = [[
local model = require("formic").model("field")
model:space({ width = %d, height = %d })
model:channel("scent", { diffuse = 0.5, evaporate = 0.01 })
model:diffuse()
return model]]

---A profiled world waits for the device at the end of each layer, so the clock sees all its work.
---@param options table
---@return formic.Engine, fun(): number milliseconds Of one more tick.
local function open(options)
  options.device, options.profile = options.backend == "opencl" and DEVICE or nil, true
  local engine = Engine.open(options)
  engine:step(2) -- a driver may build kernels only when they first run
  return engine,
    function()
      local start = C.fmi_now()
      engine:step(1)
      return 1000 * (C.fmi_now() - start)
    end
end

---@param case table
---@param on_gpu boolean
local function agents(case, on_gpu)
  local device, on_device = open({ path = case.path, params = case.params(MILLION), backend = "opencl" })
  local native, on_cpu = open({ path = case.path, params = case.params(MILLION), backend = "native" })
  local ms, native_ms = timing.best(on_device, on_cpu)
  assert(device:hash() == native:hash(), "the back ends disagree on " .. case.name)
  native:close()
  local detail = ("%.2f ms a tick, native %.2f ms"):format(ms, native_ms)
  timing.report(
    ("a million %s, time over native"):format(case.name),
    ms / native_ms,
    not on_gpu and "<= 3" or nil,
    detail
  )
  if on_gpu and case.name == "boids" then
    timing.report("a million boids, time over 5 ms", ms / 5, "<= 1", "")
  end
  if os.getenv("FORMIC_BENCH_LARGE") ~= "0" then
    local large, at_scale = open({ path = case.path, params = case.params(10 * MILLION), backend = "opencl" })
    local large_ms, small_ms = timing.best(at_scale, on_device)
    large:close()
    detail = ("%.2f and %.2f ms a tick"):format(large_ms, small_ms)
    timing.report(("ten million %s, time over a million"):format(case.name), large_ms / small_ms, "about 10", detail)
  end
  device:close()
end

---A step reads and writes each cell once, as a copy does.
---@return boolean on_gpu
local function diffusion()
  local engine, step = open({ path = "field", source = FIELD:format(FIELD_SIDE, FIELD_SIDE), backend = "opencl" })
  local bytes, unused = 4 * FIELD_SIDE ^ 2, ffi.new("uint64_t[1]")
  local info = C.fmi_world_device(engine.world, unused, unused)
  local name, type = ffi.string(info.name), ffi.string(info.type)
  print(("device: %s (%s)"):format(name, type == "gpu" and "a GPU" or "not a GPU"))
  -- It gets about as many tries as the copy does.
  local rate = 2 * bytes / (math.min(timing.best(step, step, step, step)) / 1000)
  engine:close()
  assert(os.execute("cmake --build build --target bench_device >&2") == 0, "cannot build the baseline")
  local copy = timing.output(("build/bench_device %.0f '%s'"):format(bytes, (DEVICE or ""):gsub("'", [['\'']])))
  copy = assert(tonumber(copy), "the baseline failed")
  local detail = ("%.1f GB/s, copy %.1f GB/s"):format(rate / 1e9, copy / 1e9)
  timing.report("diffusion, bandwidth over a copy's", rate / copy, type == "gpu" and ">= 0.7" or nil, detail)
  return type == "gpu"
end

return function()
  local found, problem = require("formic.host.device").describe(DEVICE)
  if not found then
    return print("device: not measured: " .. problem)
  end
  local on_gpu = diffusion()
  for _, case in ipairs(found.has_doubles and CASES or {}) do
    agents(case, on_gpu)
  end
end
