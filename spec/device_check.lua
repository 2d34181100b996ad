-- Runs small models on the OpenCL device that scripts/check-kernels has set up, and compares them with the CPU.
require("formic")
local compare, models = require("spec.compare"), require("spec.device_models")

for _, name in ipairs({ "solids", "rounds", "chains" }) do
  local difference, _, trace = compare.run(models[name], "opencl", tonumber(arg[1]))
  if difference or trace.problem then
    error(name .. ": " .. (difference or trace.problem), 0)
  end
  print("ok - " .. name)
end
