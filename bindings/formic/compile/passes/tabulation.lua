-- Reads a slow function from a constant array, where its arguments follow from one whole number with few values, as in
-- `(1 - p) ^ neighbours`. The array is filled by the functions of the `lua` back end, so it has their bits.
-- A count of others has many values, but is usually small. So the array holds the first few, and the call stays for
-- the rest.
local Builder = require("formic.compile.ir.builder")
local effects = require("formic.compile.ir.effects")
local guards = require("formic.runtime.guards")
local ir = require("formic.compile.ir.instructions")
local maths = require("formic.runtime.maths")

local MOST_VALUES, DEEPEST = 256, 6

local SLOW = { pow = guards.pow }
for name in ("sin cos tan asin acos atan atan2 sinh cosh tanh exp log log10"):gmatch("%S+") do
  SLOW[name] = maths[name]
end

local FUNCTIONS = setmetatable({ sqrt = math.sqrt, abs = math.abs }, { __index = SLOW })
-- The division makes a double of an integer, which has no -0.
for op, code in pairs({ add = "+ b", subtract = "- b", multiply = "* b", divide = "/ b", negate = "/ -1" }) do
  FUNCTIONS[op] = assert(loadstring("local a, b = ...; return a / 1 " .. code))
end

---@param callback formic.Callback
---@return table<any, boolean> counts The instructions that count others, and the variables that loops over others set.
local function find_counts(callback)
  local counts = {}
  ir.walk_all(callback, function(instruction)
    local op = instruction.op
    counts[instruction] = op == "degree" or op == "count_links" or op == "fold" and instruction.kind ~= nil
    ir.walk((op == "each" or op == "each_link") and instruction.blocks[1] or {}, function(inner)
      counts[effects.variable_set_by(inner) or false] = true
    end)
  end)
  return counts
end

---@param instruction formic.Instruction
---@param depth integer
---@param counts table<any, boolean>
---@return formic.Instruction|false|nil whole The one that its operands follow from, or false if there is none such.
local function sole_source(instruction, depth, counts)
  local found
  for _, operand in ipairs(instruction) do
    local source
    if type(operand) == "table" then
      local low, high = ir.range(operand)
      local is_count = low == 0 and (counts[operand] or operand.op == "get" and counts[operand.variable])
      local few = ir.is_whole(operand) and (high - low < MOST_VALUES or is_count)
      local follows = FUNCTIONS[operand.op] or operand.op == "constant_item" and operand.type == "f64"
      source = few and operand or follows and depth < DEEPEST and sole_source(operand, depth + 1, counts)
      if not source or found and found ~= source then
        return false
      end
    end
    found = found or source
  end
  return found
end

---@param operand any
---@param source formic.Instruction
---@param value number Of the source.
---@return number?
local function evaluate(operand, source, value)
  if type(operand) ~= "table" then
    return type(operand) == "boolean" and (operand and 1 or 0) or operand
  elseif operand == source then
    return value
  elseif operand.op == "constant_item" then
    return operand.data[evaluate(operand[1], source, value) + 1] or 0 -- no run reads past its end
  end
  local result = FUNCTIONS[operand.op](evaluate(operand[1], source, value), evaluate(operand[2], source, value))
  return operand.type ~= "f64" and result == 0 and 0 or result
end

---@param callback formic.Callback
return function(callback)
  local counts = find_counts(callback)
  return Builder.rewrite_all(callback, function(b, call)
    local source = SLOW[call.op] and sole_source(call, 0, counts)
    if not source then
      return false
    end
    local data, low, high = { type = "f64" }, ir.range(source) ---@type any, any, any
    local last = math.min(high, low + MOST_VALUES - 1)
    for value = low, last do
      data[#data + 1] = evaluate(call, source, value == 0 and 0 or value)
    end
    local function look_up()
      local index = b:plus(source, 0 - low)
      return b:emit("constant_item", { index, data = data, type = "f64", low = call.low, high = call.high })
    end
    if last == high then
      return true, look_up()
    end
    local variable = { type = "f64" }
    local small = b:nested(function()
      b:emit("set", { look_up(), variable = variable })
    end)
    local large = b:nested(function()
      b:append(call)
      b:emit("set", { call, variable = variable })
    end)
    b:emit("if", { b:compare(source, "<=", last), blocks = { small, large }, stays = true })
    return true, b:emit("get", { variable = variable, type = "f64", low = call.low, high = call.high })
  end)
end
