-- The arithmetic of an offset, which is a list of a number for each axis. Sums go in the order of the axes.
local numbers = require("formic.compile.lower.numbers")

local offsets = {}

---@param b formic.Lowering
---@param offset formic.Value[]
---@return formic.Value square Of its straight-line length.
function offsets.square(b, offset)
  local sum
  for _, along in ipairs(offset) do
    local square = numbers.arithmetic(b, "*", along, along)
    sum = sum and numbers.arithmetic(b, "+", sum, square) or square
  end
  return sum
end

---@param op "add"|"max"
---@return fun(b: formic.Lowering, offset: formic.Value[]): formic.Value
local function of_sizes(op)
  return function(b, offset)
    local result
    for i = 2, #offset do
      local before = result and result.real or b:emit("abs", { offset[1].real })
      result = numbers.real(b, nil, nil, op, { before, b:emit("abs", { offset[i].real }) })
    end
    return result
  end
end

---Its length in straight steps, and along its longest axis.
offsets.steps, offsets.longest = of_sizes("add"), of_sizes("max")

---@param b formic.Lowering
---@param offset formic.Value[]
---@return formic.Operand condition Whether it leads nowhere.
function offsets.is_nought(b, offset)
  local all = true ---@type formic.Operand
  for _, along in ipairs(offset) do
    all = b:both(all, b:compare(along.int or along.real, "==", 0))
  end
  return all
end

return offsets
