-- Writes out, without a branch, a loop of a few rounds that only looks and may stop early, such as one along a line of
-- sight. Where it stops is a coin flip to the processor, and a wrong guess costs more than all the rounds. A round that
-- Lua would not reach sets no variable and fails no check, and reads only what is there.
local Builder = require("formic.compile.ir.builder")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local operations = require("formic.compile.ir.operations")

-- The second is in simple instructions, for all rounds together: about three wrong guesses' worth.
local MOST_ROUNDS, BUDGET = 8, 160

-- The operands of these say where they read. 0 is always a place.
local LOADS = { read = true, look = true, rock = true, constant_item = true, position = true, fold = true }

---@param instruction formic.Instruction
---@return boolean
local function is_load(instruction)
  return LOADS[instruction.op]
    and (instruction.op ~= "fold" or instruction.method == "presence" and not instruction.uses_index)
end

---Within a round, conditions leave out whether the round itself is reached, so rounds need not wait for each other.
---@class formic.Unrolling
---@field b formic.Builder
---@field own table<any, boolean> The labels in the loop, and the variables that nothing else uses.
---@field round formic.Operand Whether Lua would reach this one.
---@field copies table<formic.Instruction, formic.Operand>
---@field jumps table<table, formic.Operand> By label, whether one has been taken that has not yet arrived.
---@field exits table[] The labels outside.
---@field sure table<formic.Operand, boolean> The coordinates that are inside the space in any round.
---@field turns integer Counts the jumps and labels.
---@field cost number

---@param b formic.Builder
---@param x any
---@param y any
---@return formic.Operand
local function either(b, x, y)
  local opposite = type(x) == "table"
    and type(y) == "table"
    and (x.op == "not" and x[1] == y or y.op == "not" and y[1] == x)
  return opposite or b:either(x, y)
end

---@param u formic.Unrolling
---@param instruction formic.Instruction
---@param reached formic.Operand
local function copy(u, instruction, reached)
  local b, new = u.b, {}
  for key, value in pairs(instruction) do
    new[key] = type(key) == "number" and type(value) == "table" and u.copies[value] or value
  end
  local inner = u.copies[new.predicate] or new.predicate or true -- a search within this one leaves those
  new.predicate = nil
  local op, variable = new.op, effects.variable_set_by(new)
  local type_of = variable and variable.type or new.type
  u.cost = u.cost + (op == "get" and 0 or operations[op].cost or 1)
  local is_scalar = (not type_of or type_of == "f64" or ir.WHOLE[type_of]) and not (variable and variable.size)
  if not is_scalar or new.results or new.blocks or new.callee then
    u.cost = math.huge
  elseif variable then
    local old, own = b:emit("get", { variable = variable, type = variable.type }), u.own[variable]
    local is_flag = own and ir.within(new[1], 0, 1)
    new[1] = b:emit("select", {
      own and reached or b:both(u.round, reached),
      new[1],
      old,
      type = variable.type,
      unpredictable = not is_flag or nil,
    })
  elseif op == "fail" then
    new[1] = b:both(b:both(u.round, reached), new[1])
  elseif is_load(new) and not effects.is_safe(new) then
    for i = 1, #new do
      if not u.sure[new[i]] and type(new[i]) == "table" then
        new[i] = b:emit("select", { b:both(u.round, reached), new[i], 0, type = new[i].type, unpredictable = true })
      end
    end
  elseif not effects.is_safe(new) and effects.is_pure(new) and effects.is_maskable(new) then
    local taken = b:both(b:both(u.round, reached), inner)
    new.predicate = type(taken) == "table" and taken or nil
    u.cost = taken == false and math.huge or u.cost
  elseif not effects.is_safe(new) then
    u.cost = math.huge
  end
  u.sure[new] = op == "locate" and new.wrap or op == "position" and effects.is_safe(new)
  u.copies[instruction] = new
  b:append(new)
end

---@param u formic.Unrolling
---@param block formic.Block
---@param reached formic.Operand Whether the round would come to its start,
---@return formic.Operand reached and to its end.
local function flatten(u, block, reached)
  local b = u.b
  for _, instruction in ipairs(block) do
    local op, label = instruction.op, instruction.label
    if u.cost > BUDGET then
      break
    elseif op == "jump" then
      u.exits[#u.exits + 1] = not u.own[label] and u.jumps[label] == nil and label or nil
      u.jumps[label] = either(b, u.jumps[label] or false, b:both(u.own[label] or u.round, reached))
      reached = false
    elseif op == "label" then
      reached, u.jumps[label] = either(b, reached, u.jumps[label] or false), false
    elseif op == "if" then
      local test, yes, no = u.copies[instruction[1]] or instruction[1], unpack(instruction.blocks)
      local before = u.turns
      local through = flatten(u, yes, b:both(reached, test))
      through = either(b, through, flatten(u, no, b:both(reached, b:negation(test))))
      reached = u.turns == before and reached or through
    elseif op ~= "poll" then
      copy(u, instruction, reached)
    end
    u.turns = u.turns + (label and 1 or 0)
  end
  return reached
end

---@param loop formic.Instruction
---@param uses table<any, integer> Of each variable, in the whole callback.
---@return formic.Block? block Nil unless it suits.
local function unroll(loop, uses)
  local first, last, step = loop[1], loop[2], loop[3] ---@type any, any, any
  local whole = type(first) == "number" and step == 1 and ir.is_whole(first) and ir.is_whole(last)
  local most = whole and select(2, ir.range(last))
  if not most or most - first >= MOST_ROUNDS then
    return nil
  end
  local b, own, seen = Builder.new({}), {}, {}
  ir.walk(loop.blocks[1], function(instruction)
    local variable = instruction.variable
    if variable then
      seen[variable] = (seen[variable] or 0) + 1
      own[variable] = seen[variable] == uses[variable]
    elseif instruction.op == "label" then
      own[instruction.label] = true
    end
  end)
  local u = { b = b, own = own, round = true, copies = {}, jumps = {}, exits = {}, sure = {}, cost = 0, turns = 0 }
  b.where, b.from = loop.where, loop.from
  for counter = first, most do
    u.copies[loop.results[1]], u.round = counter, b:both(u.round, b:compare(counter, "<=", last))
    u.round = b:both(u.round, flatten(u, loop.blocks[1], true))
  end
  if not u.exits[1] or u.cost > BUDGET then
    return nil
  end
  for _, sum in ipairs(b.block) do
    sum.type = sum.op == "add" and sum.type == "i16" and "i32" or sum.type -- narrowing only adds conversions here
  end
  for _, label in ipairs(u.exits) do
    local jump = b:nested(function()
      b:emit("jump", { label = label })
    end)
    b:emit("if", { u.jumps[label], blocks = { jump, {} } })
  end
  if type(last) == "table" and last.op == "select" then
    last.unpredictable = true -- or a C compiler would branch on it, to leave rounds out
  end
  return b.block
end

---@param uses table<any, integer>
---@param block formic.Block
---@param each integer Is added for each use of a variable there.
local function count_uses(uses, block, each)
  ir.walk(block, function(instruction)
    uses[instruction.variable or false] = (uses[instruction.variable or false] or 0) + each
  end)
end

---@param callback formic.Callback
return function(callback)
  local uses = {}
  for _, body in ipairs(ir.bodies(callback)) do
    count_uses(uses, body, 1)
  end
  return (callback.mode == "parallel" or callback.mode == "sequential")
    and Builder.rewrite_all(callback, function(b, loop)
      local block = loop.op == "for" and unroll(loop, uses)
      if not block then
        return false
      end
      count_uses(uses, { loop }, -1) -- a loop around this one goes by the counts too
      count_uses(uses, block, 1)
      for _, instruction in ipairs(block) do
        b:append(instruction)
      end
      return true
    end)
end
