-- The arithmetic of an offset, which is a list of a number for each axis. Sums go in the order of the axes.
local numbers = require("formic.compile.lower.numbers")
local values = require("formic.compile.lower.values")

local LARGEST = 1.7976931348623157e308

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

---As language/direction.lua.
---@param b formic.Lowering
---@param distance formic.Value Finite.
---@param heading formic.Value
---@param pitch? formic.Value
---@return formic.Value[] offset
function offsets.direction(b, distance, heading, pitch)
  local far = distance.low and math.max(-distance.low, distance.high) or LARGEST
  local function part(length, op, angle)
    return numbers.real(b, -far, far, "multiply", { length.real, numbers.real(b, -1, 1, op, { angle.real }).real })
  end
  local level = pitch and part(distance, "cos_heading", pitch) or distance
  return {
    part(level, "sin_heading", heading),
    part(numbers.arithmetic(b, "*", level, values.number(-1)), "cos_heading", heading),
    pitch and part(distance, "sin_heading", pitch),
  }
end

return offsets
