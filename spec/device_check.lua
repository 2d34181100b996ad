-- Runs small models on the OpenCL device that scripts/check-kernels has set up, and compares them with the CPU.
require("formic")
local compare, models = require("spec.compare"), require("spec.device_models")

local LINKED = [[
local model = require("formic").model("linked")
model:space({ width = 5, height = 4, depth = 3, wrap = true })
local Ant = model:kind("ant", { capacity = 12, state = { sum = "f32" } })
local Tie = model:link("tie", { from = Ant, capacity = 20, state = { pull = "f32" } })
model:setup(function(world)
  for _ = 1, 12 do world:spawn(Ant, world:random_empty()) end
  world:generate(Tie, "erdos_renyi", { links = 20 })
end)
model:drive(Tie, function(tie) tie.pull = tie.from:distance(tie.to) end)
model:drive(Ant, function(self, world)
  self.sum = self:linked(Tie):sum("pull") + self:count(Ant, 1)
  self:move(1, 0, world:random(-1, 1))
  if self.id == world.tick then self:die() end
end)
return model
]]

for _, name in ipairs({ "solids", "rounds", "chains", "tables", "linked" }) do
  local difference, refusals, trace = compare.run(models[name] or LINKED, "opencl", tonumber(arg[1]))
  local problem = difference or refusals[1] or trace.problem
  if problem then
    error(name .. ": " .. problem, 0)
  end
  print("ok - " .. name)
end
