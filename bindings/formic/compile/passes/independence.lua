-- Finds what lets a C compiler take many turns of a cell rule at once: that they are `independent` of each other, and
-- that the loop can be `flat`, as the rule never asks where it is, so that short rows do not cut it short.
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")

---@param callback formic.Callback
return function(callback)
  if callback.mode ~= "cell" then
    return
  end
  -- A turn reads nothing that another writes, except the room of its arrays, and the context of its calls to the core.
  callback.independent, callback.flat = not effects.of(callback.body).acts, true
  ir.walk_all(callback, function(instruction)
    local shares = instruction.variable and instruction.variable.size or instruction.results and instruction.op ~= "for"
    callback.independent = callback.independent and not shares
    for i = 1, #instruction do
      local operand, inputs = instruction[i], callback.inputs
      callback.flat = callback.flat and operand ~= inputs.x and operand ~= inputs.y and operand ~= inputs.z
    end
  end)
end
