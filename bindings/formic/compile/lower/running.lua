-- Variables that the compiler's own loops carry from round to round. Their ranges are known beforehand, or follow from
-- what one round puts in them, so they stay out of the flow, and no loop is lowered again on their account.
local ir = require("formic.compile.ir.instructions")
local slots = require("formic.compile.lower.slots")
local types = require("formic.compile.lower.types")

---A number or a flag.
---@class formic.Running
---@field b formic.Lowering
---@field variable formic.IRVariable
---@field start formic.Instruction
---@field low? number
---@field high? number
local Running = {}
Running.__index = Running

local running = {
  ---That are kept where it can be helped. With offsets, so many fill a third of the scratch that a page has.
  MOST_ROWS = 2 ^ 20,
}

---@param b formic.Lowering
---@param first formic.Operand
---@param low? number Bounds, if it is whole.
---@param high? number
---@return formic.Running
function running.new(b, first, low, high)
  local variable = { name = "running" }
  local self =
    setmetatable({ b = b, variable = variable, start = b:emit("set", { first, variable = variable }) }, Running)
  self:bound(low, high)
  variable.type = type(first) == "boolean" and "bool" or variable.type
  return self
end

---Says what it may hold, before its first use in a round.
---@param low? number Bounds, if it is whole.
---@param high? number
---@param first? number What it starts with instead.
function Running:bound(low, high, first)
  self.low, self.high = low and low + 0, high and high + 0 -- a range may end in -0, which is no whole operand
  self.start[1] = first and first + 0 or self.start[1]
  self.variable.type = low and high and ir.wider("i32", ir.whole_type(low, high)) or "f64"
end

---@return formic.Instruction
function Running:get()
  return self.b:emit("get", { variable = self.variable, type = self.variable.type, low = self.low, high = self.high })
end

---@param operand formic.Operand
function Running:set(operand)
  self.b:emit("set", { operand, variable = self.variable })
end

---@param term formic.Operand That leaves it within its bounds.
---@return formic.Instruction sum
function Running:add(term)
  local sum = self.b:emit("add", { self:get(), term, type = self.variable.type, low = self.low, high = self.high })
  self:set(sum)
  return sum
end

---Has a variable start as the worst that a number can be.
---@param variable formic.Running
---@param number formic.Value
---@param beats "<"|">"
---@param beyond integer How much worse still, if it is whole.
---@return formic.Operand number As the variable holds it.
function running.start_as_worst(variable, number, beats, beyond)
  if not number.whole then
    variable:bound(nil, nil, beats == "<" and math.huge or -math.huge)
    return number.real
  end
  local low, high = number.low - beyond, number.high + beyond
  variable:bound(low, high, beats == "<" and high or low)
  return number.int
end

---Values that one round leaves for the code after the loop, or that each leaves in a row of its own.
---@class formic.Saved
---@field b formic.Lowering
---@field size? number
---@field slots formic.Slot[]
---@field types formic.Type[]
local Saved = {}
Saved.__index = Saved

-- A longer array is better kept off the stack, where it would be cleared at every turn.
running.MOST_ON_STACK = 32

---@param b formic.Lowering
---@param size number
---@return boolean long Whether an array goes in the callback's scratch.
function running.is_long(b, size)
  return size > running.MOST_ON_STACK and b.has_heap and not b.recursing or false
end

---@param b formic.Lowering
---@param size? number Of rows.
---@return formic.Saved
function running.saved(b, size)
  return setmetatable({ b = b, size = size and math.max(size, 1), slots = {}, types = {} }, Saved)
end

---@param given formic.Value[] Views and numbers.
---@param row? formic.Operand
function Saved:save(given, row)
  local b, size = self.b, self.size
  for i, value in ipairs(given) do
    self.slots[i] = self.slots[i]
      or slots.new({ size = size, long = size and running.is_long(b, size), where = b.where })
    self.types[i] = types.join(self.types[i], value)
    slots.assign(b, self.slots[i], value, row)
  end
end

---@param row? formic.Operand
---@return formic.Value[] values Only where they have been saved.
function Saved:load(row)
  local loaded = {}
  for i, slot in ipairs(self.slots[1] and self.slots or self.b.stop()) do
    local value = slots.load(self.b, slot, row, self.types[i])
    if types.only(value, "cell") then -- to work out one's place is cheaper than to keep everyone's
      value.ref = self.b:to_whole(value.ref, 0, self.b.space.cells - 1)
      local x, y, z = self.b.space.coordinates(self.b, value.ref)
      value.x, value.y, value.z = x.int, y.int, z and z.int
    end
    loaded[i] = value
  end
  return loaded
end

return running
