-- Bounds what one round of a loop does to each variable that holds whole numbers. A store either puts a number of known
-- range there, or adds such a number to what the variable held earlier in the round. So its value is always one that
-- was put there, or the one before the loop, plus some of the additions that have been made since. With a limit on the
-- rounds, that keeps a counter or a sum an integer.
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")

---@class formic.Change
---@field down number The most that a round takes away, as a number that is 0 or less.
---@field up number The most that it adds.
---@field low number The range of what it stores outright.
---@field high number

-- How many operations may lie between a load and a store.
local DEEPEST = 6

-- No loop makes more rounds than this, just as no run makes more ticks: each looks out for an interruption, so that
-- they would take many days.
local ENDLESS = 2 ^ 50

local induction = {}

---@param value any
---@param variable formic.IRVariable
---@param within table<formic.Instruction, boolean> The instructions of the round.
---@param depth integer
---@return number? low, number? high Of its difference from something that the variable has held.
local function difference(value, variable, within, depth)
  if not within[value] or depth > DEEPEST then
    return nil, nil
  elseif value.variable == variable then
    return 0, 0
  elseif value.op == "select" then
    local yes_low, yes_high = difference(value[2], variable, within, depth + 1)
    local no_low, no_high = difference(value[3], variable, within, depth + 1)
    if yes_low and yes_high and no_low and no_high then
      return math.min(yes_low, no_low), math.max(yes_high, no_high)
    end
  end
  for side = 1, value.op == "add" and 2 or value.op == "subtract" and 1 or 0 do
    local low, high = difference(value[side], variable, within, depth + 1)
    local least, most = ir.range(value[3 - side])
    if low and least then
      return low + (value.op == "add" and least or -most), high + (value.op == "add" and most or -least)
    end
  end
  return nil, nil
end

---@param op string
---@param loop table Its operands, attributes and results.
---@return number rounds The most that it can make, and at least 1.
function induction.rounds(op, loop)
  local counter = op == "for" and loop.results[1]
  if counter and counter.type ~= "f64" then
    return counter.high - counter.low + 1
  end
  return (op == "loop" or op == "for") and ENDLESS or op == "each_link" and loop.most or math.huge
end

---@param round formic.Block
---@return table<formic.IRVariable, formic.Change>
function induction.changes(round)
  local changes, within = {}, {}
  local function go_through(block, times)
    for _, instruction in ipairs(block) do
      local variable, value = effects.variable_set_by(instruction), instruction[#instruction]
      if variable and ir.WHOLE[variable.type] then
        local change = changes[variable] or { down = 0, up = 0, low = math.huge, high = -math.huge }
        local low, high = difference(value, variable, within, 0)
        if low then
          change.down = change.down + (low < 0 and low * times or 0)
          change.up = change.up + (high > 0 and high * times or 0)
        else
          low, high = ir.range(value)
          change.low, change.high = math.min(change.low, low), math.max(change.high, high)
        end
        changes[variable] = change
      end
      within[instruction] = true
      for _, inner in ipairs(instruction.blocks or {}) do
        go_through(inner, instruction.op == "if" and times or times * induction.rounds(instruction.op, instruction))
      end
    end
  end
  go_through(round, 1)
  return changes
end

return induction
