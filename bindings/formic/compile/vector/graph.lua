-- Arithmetic without control flow: a list of nodes, each worked out for every cell. Equal nodes are one, constants are
-- folded, and each whole number gets the tightest range that its operands allow, since that decides how many fit in
-- a vector.
local ir = require("formic.compile.ir.instructions")

---An instruction, of an operation in ir/operations.lua or one of these:
---
---   near     a `field` or `channel` at `dx`, `dy` and any `dz`; past an edge, any value unless `wrap_x` or the like
---   gather   the `field` of any cell, or any value if there is no such cell
---   inside   whether the cell at `offset` along `axis` lies before the edge
---   column   the cell's x                      nth_draw     the draw that follows so many others
---   row      its y, as `plane` is its z        draw_below   whether the top 53 bits of a draw are below a number
---   narrow   its operand, in a smaller range   unusual      whether a number is NaN, or overflows an f32
---   stale    whether a device has a `channel`  flush_f32    0 in place of what would be a subnormal f32
---@class formic.GraphNode: formic.Instruction
---@field by_lane? boolean It has no form for vectors. If it varies, a further operand says which cells need it.
---@field unsupported? boolean If it is needed, the rule cannot be vectorised.
---@field varies? boolean It may differ between the cells of a row. If not, its range holds on every path.

---@class formic.Graph
---@field nodes formic.GraphNode[] Each comes after its operands.
---@field known table<string, formic.GraphNode>
---@field names table<any, integer>
---@field count integer
local Graph = {}
Graph.__index = Graph

local ATTRIBUTES = { "type", "low", "high", "field", "channel", "data", "number", "axis", "offset", "dx", "dy" }
table.move({ "dz", "wrap_x", "wrap_y", "wrap_z", "own", "original" }, 1, 6, #ATTRIBUTES + 1, ATTRIBUTES)

-- The division makes a double of an integer, which has no -0.
local FOLD = {}
for op, operator in pairs({ add = "+", subtract = "-", multiply = "*", divide = "/" }) do
  FOLD[op] = assert(loadstring(("local a, b = ...; return a / 1 %s b"):format(operator)))
end

---@param operand any
---@param op string
---@return boolean
local function is(operand, op)
  return type(operand) == "table" and operand.op == op
end
Graph.is = is

---@param operand any
---@return number low, number high Of a whole number.
local function range(operand)
  local low, high = ir.range(operand)
  return assert(low), assert(high)
end
Graph.range = range

---@return formic.Graph
function Graph.new()
  return setmetatable({ nodes = {}, known = {}, names = {}, count = 0 }, Graph)
end

---@param thing any
---@return string|integer
function Graph:name(thing)
  if type(thing) == "number" then
    return ("%a"):format(thing)
  elseif not self.names[thing] then
    self.count = self.count + 1
    self.names[thing] = self.count
  end
  return self.names[thing]
end

---@param op string
---@param node table Its operands and attributes.
---@return any node That one, or an equal one.
function Graph:node(op, node)
  local key = { op } ---@type any[]
  for i = 1, #node do
    key[i + 1], node.varies = self:name(node[i]), node.varies or type(node[i]) == "table" and node[i].varies
  end
  for place, attribute in ipairs(ATTRIBUTES) do
    key[#key + 1] = node[attribute] and place .. "=" .. self:name(node[attribute]) or nil
  end
  local text = table.concat(key, " ")
  if not self.known[text] then
    node.op, self.known[text], self.nodes[#self.nodes + 1] = op, node, node
  end
  return self.known[text]
end

---@param op string
---@param node table
---@param low number
---@param high number
---@return any whole
function Graph:whole(op, node, low, high)
  node.type, node.low, node.high = ir.whole_type(low, high), low + 0, high + 0
  node.unsupported = node.unsupported or math.max(-low, high) > 2 ^ 62
  return low == high and low + 0 or self:node(op, node)
end

---@param op string
---@param ... any
---@return any real
function Graph:real(op, ...)
  return self:node(op, { type = "f64", ... })
end

---@param operand any
---@return any condition Where a whole number stands for one.
function Graph:truth(operand)
  return ir.type_of(operand) == "bool" and operand or operand and self:compare("equal", operand, 1)
end

---@param operand any
---@return any number Where a condition stands for one.
function Graph.number(_, operand)
  if type(operand) == "boolean" then
    return operand and 1 or 0
  end
  local is_bit = is(operand, "equal") and operand[2] == 1 and ir.is_whole(operand[1]) and ir.within(operand[1], 0, 1)
  return is_bit and operand[1] or operand
end

---@param condition any
---@return any
function Graph:negation(condition)
  if type(condition) == "boolean" then
    return not condition
  end
  return is(condition, "not") and condition[1] or self:node("not", { condition, type = "bool" })
end

---@param a any
---@param b any
---@return boolean
local function opposite(a, b)
  return is(a, "not") and a[1] == b or is(b, "not") and b[1] == a
end

---@param a any
---@param b any
---@return any
function Graph:both(a, b)
  if type(a) == "boolean" or type(b) == "boolean" then
    return a == true and b or a and b and a
  end
  return a == b and a or not opposite(a, b) and self:node("and", { a, b, type = "bool" })
end

---@param a any
---@param b any
---@return any
function Graph:either(a, b)
  if type(a) == "boolean" or type(b) == "boolean" then
    return a == true or b == true or a or b
  elseif is(a, "and") and is(b, "and") and a[1] == b[1] and opposite(a[2], b[2]) then
    return a[1]
  elseif is(b, "and") and opposite(a, b[1]) then -- a search that stops at its first find leaves these
    return self:either(a, b[2])
  elseif is(a, "and") and is(b, "and") and is(b[1], "and") and a[1] == b[1][1] and opposite(a[2], b[1][2]) then
    return self:both(a[1], self:either(a[2], b[2]))
  end
  return a == b and a or opposite(a, b) or self:node("or", { a, b, type = "bool" })
end

---@param op "less"|"at_most"|"equal"
---@param a any
---@param b any
---@return any condition
function Graph:compare(op, a, b)
  a, b = self:number(a), self:number(b)
  if type(a) == "number" and type(b) == "number" then
    return op ~= "equal" and a < b or op ~= "less" and a == b
  elseif op == "equal" and type(a) == "number" then
    a, b = b, a
  end
  local unit, chance = is(a, "unit") and a or is(b, "unit") and b, is(a, "unit") and b or a
  -- As in passes/strength_reduction.lua.
  if unit and op ~= "equal" and type(chance) == "number" and ir.within(chance, 0, 1) then
    local steps = (unit == a) == (op == "less") and math.ceil(chance * ir.EXACT) or math.floor(chance * ir.EXACT) + 1
    local below = chance == 1 or self:node("draw_below", { unit[1], steps + 0, type = "bool" })
    return unit == a and below or unit ~= a and self:negation(below)
  end
  local a_whole, b_whole = ir.is_whole(a), ir.is_whole(b)
  if a_whole and not b_whole and type(b) == "number" and math.abs(b) < ir.EXACT then
    return (op ~= "equal" or b == 0) and self:compare(op, a, (op == "less" and math.ceil(b) or math.floor(b)) + 0)
  elseif b_whole and not a_whole and type(a) == "number" and math.abs(a) < ir.EXACT then
    return self:compare(op, (op == "less" and math.floor(a) or math.ceil(a)) + 0, b)
  elseif a_whole and b_whole then
    local a_low, a_high = range(a)
    local b_low, b_high = range(b)
    if a_low > b_high or a_high < b_low then
      return op ~= "equal" and a_high < b_low
    elseif op == "less" and a_low == b_high or op == "at_most" and a_high == b_low or a == b then
      return op ~= "less"
    elseif op == "equal" and ir.type_of(a) == "bool" and type(b) == "number" then
      return b == 1 and a or self:negation(a)
    elseif op == "equal" and is(a, "add") and type(a[2]) == "number" and type(b) == "number" then
      return self:compare(op, a[1], b - a[2])
    elseif op == "equal" and is(a, "add") and is(b, "add") and a[2] == b[2] then
      return self:compare(op, a[1], b[1])
    end
  end
  return self:node(op, { a, b, type = "bool" })
end

---@param condition any
---@param yes any
---@param no any
---@return any
function Graph:select(condition, yes, no)
  if condition == true or yes == no and (yes ~= 0 or 1 / yes == 1 / no) then
    return yes
  elseif condition == false then
    return no
  elseif is(condition, "not") then
    return self:select(condition[1], no, yes)
  end
  yes = is(yes, "select") and yes[1] == condition and yes[2] or yes
  no = is(no, "select") and no[1] == condition and no[3] or no
  local type = ir.wider(ir.type_of(yes), ir.type_of(no))
  if type == "bool" or ir.WHOLE[type] and ir.within(yes, 0, 1) and ir.within(no, 0, 1) then
    yes, no = self:truth(yes), self:truth(no)
    return yes == true and self:either(condition, no)
      or no == true and self:either(self:negation(condition), yes)
      or self:either(self:both(condition, yes), self:both(self:negation(condition), no))
  end
  yes, no = self:number(yes), self:number(no)
  if not ir.WHOLE[type] then
    local unsupported = not (ir.is_whole(yes) or ir.type_of(yes) == "f64")
    return self:node("select", { condition, yes, no, type = type, unsupported = unsupported })
  elseif is(yes, "add") and yes[1] == no then -- adding nothing is cheaper than choosing
    return self:integer("add", no, self:select(condition, yes[2], 0))
  elseif is(no, "add") and no[1] == yes then
    return self:integer("add", yes, self:select(condition, 0, no[2]))
  end
  local yes_low, yes_high = range(yes)
  local no_low, no_high = range(no)
  return self:whole("select", { condition, yes, no }, math.min(yes_low, no_low), math.max(yes_high, no_high))
end

---@param op string "add", "subtract" or "multiply".
---@param a any Whole, as is the other.
---@param b any
---@return any whole
function Graph:integer(op, a, b)
  a, b = self:number(a), self:number(b)
  if type(a) == "number" and op ~= "subtract" then
    a, b = b, a
  end
  if op == "subtract" and type(b) == "number" then
    op, b = "add", 0 - b
  end
  if b == (op == "multiply" and 1 or 0) then
    return a
  elseif op == "add" and is(a, "add") and type(b) == "number" and type(a[2]) == "number" then
    return self:integer(op, a[1], a[2] + b)
  end
  local fold, a_low, a_high = FOLD[op], range(a)
  local b_low, b_high = range(b)
  local p, q, r, s = fold(a_low, b_low), fold(a_low, b_high), fold(a_high, b_low), fold(a_high, b_high)
  return self:whole(op, { a, b }, math.min(p, q, r, s), math.max(p, q, r, s))
end

---@param op "add"|"subtract"|"multiply"|"divide"
---@param a any
---@param b any
---@return any number The double that Lua gives, as a whole number where that is the same.
function Graph:arithmetic(op, a, b)
  a, b = self:number(a), self:number(b)
  if type(a) == "number" and type(b) == "number" then
    return (FOLD[op](a, b))
  elseif op ~= "divide" and ir.is_whole(a) and ir.is_whole(b) then
    local least = op == "multiply" and 0 or -2 ^ 26 -- a product with a negative number may be -0
    if ir.within(a, least, 2 ^ 26) and ir.within(b, least, 2 ^ 26) then
      return self:integer(op, a, b)
    end
  end
  return self:real(op, a, b)
end

---@param whole any
---@param low number That it lies within for the cells that use it.
---@param high number
---@return any whole
function Graph:narrow(whole, low, high)
  whole = self:number(whole)
  local least, most = range(whole)
  low, high = math.max(low, least), math.min(high, most)
  if low > high then -- no cell gets here
    return 0
  elseif low == least and high == most then
    return whole
  elseif whole.varies and (whole.op == "subtract" or whole.op == "add") then -- narrower lanes may then do for it
    return self:whole(whole.op, { whole[1], whole[2] }, low, high)
  elseif not whole.varies then
    whole = self:select(self:is_within(whole, low, high), whole, low)
  end
  return self:whole("narrow", { whole }, low, high)
end

---@param number any
---@param low number
---@param high number
---@return any condition
function Graph:is_within(number, low, high)
  return self:both(self:compare("at_most", low, number), self:compare("at_most", number, high))
end

---@param number any
---@param low number That it lies within for the cells that use it, once it is rounded towards 0.
---@param high number
---@return any whole
function Graph:to_whole(number, low, high)
  if type(number) == "number" then
    return number > low - 1 and number < high + 1 and math.modf(number) + 0 or low
  elseif ir.is_whole(number) then
    return self:narrow(number, low, high)
  elseif not number.varies then
    number = self:real("trunc", number)
    number = self:select(self:is_within(number, low, high), number, low)
  end
  return self:whole("to_whole", { number }, low, high)
end

---@param a any Whole, as is the other.
---@param b any Above 0 for the cells that use it.
---@return any whole Rounded towards 0.
function Graph:quotient(a, b)
  a, b = self:number(a), self:narrow(b, 1, math.huge)
  local low, high = range(a)
  if b == 0 or b == 1 then
    return a
  elseif type(b) == "number" then
    return self:whole("quotient", { a, b }, math.modf(low / b), (math.modf(high / b)))
  end
  return self:to_whole(self:real("divide", a, b), math.min(low, 0), math.max(high, 0))
end

---@param a any Whole, as is the other.
---@param b any Above 0 for the cells that use it.
---@return any whole Lua's `a % b`.
function Graph:modulo(a, b)
  a, b = self:number(a), self:narrow(b, 1, math.huge)
  local least, most = range(b)
  local past_byte = is(a, "add") and type(a[2]) == "number" and ir.within(a[1], 0, 255) and a[1].high == 255
  if type(a) == "number" and type(b) == "number" or b == 0 then
    return b ~= 0 and a % b + 0 or 0
  elseif ir.within(a, 0, least - 1) then
    return a
  elseif least == most and b <= 128 and past_byte then
    return self:modulo(self:integer("add", self:modulo(a[1], b), a[2] % b), b) -- a byte stays a byte
  elseif least == most and b <= 2 ^ 30 and math.frexp(b) == 0.5 then
    return self:whole("band", { a, b - 1 }, 0, b - 1)
  end
  local rest
  if ir.within(a, -least, 2 * least - 1) then
    rest = self:select(self:compare("less", a, b), a, self:narrow(self:integer("subtract", a, b), 0, most - 1))
  else
    local multiple = self:integer("multiply", self:quotient(a, b), b)
    rest = self:whole("subtract", { a, multiple }, range(a) < 0 and 1 - most or 0, most - 1)
  end
  if range(a) < 0 then
    rest = self:select(self:compare("less", rest, 0), self:integer("add", rest, b), rest)
  end
  return self:narrow(rest, 0, most - 1)
end

return Graph
