-- Turns a move into arithmetic and a store, where it acts at once, no solid can stop it and no query seeks its kind.
-- Any other on the grid gains, as more operands, the place that it starts from, which the turn may know already, and
-- is marked `started`.
-- In a `together` layer, the only move of a solid is marked `single`, and is buffered as a step from cell to cell.
local Builder = require("formic.compile.ir.builder")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local spaces = require("formic.language.spaces")

---Far out, the sum of doubles that the core takes is not that of integers.
---@param operand formic.Operand
---@return boolean
local function is_exact(operand)
  return ir.is_whole(operand) and ir.within(operand, -2 ^ 52, 2 ^ 52)
end

---@param b formic.Builder
---@param kind formic.KindDeclaration
---@param size integer
---@param op string
---@param instruction table
---@return formic.Instruction
local function coordinate(b, kind, size, op, instruction)
  instruction.type, instruction.low, instruction.high = "f64", 0, size
  return kind.continuous and b:emit(op, instruction) or b:emit_whole(0, size - 1, op, instruction)
end

---@param b formic.Builder
---@param move formic.Instruction
---@param from formic.Operand[]
---@param declared table The space.
---@return formic.Operand moved
local function expand(b, move, from, declared)
  local space, kind, self, moved = spaces.shape(declared).lowering(declared), move.kind, move[1], move[2]
  local to, under = {}, {}
  for i, axis in ipairs(space.axes) do
    local size, aim = space.sizes[axis], move[2 + i]
    aim = move.relative and b:emit("add", { from[i], aim, type = kind.continuous and "f64" or "i64" }) or aim
    to[i] = coordinate(b, kind, size, "confine", { aim, size = size, wrap = declared.wrap })
    under[i] = declared.rock and b:to_whole(to[i], 0, size - 1)
  end
  if declared.rock then
    moved = b:both(
      moved,
      b:negation(b:emit("rock", {
        space.index(b --[[@as any]], under[1], under[2], under[3]),
      }))
    )
  end
  for i = 1, #to do
    local at = b:select(moved, to[i], from[i])
    if declared.rock and at ~= to[i] and at ~= from[i] then
      at.unpredictable = true
    end
    to[i] = at
  end
  b:emit("place", { self, to[1], to[2], to[3], kind = kind, foreign = move.foreign })
  local refusal = b:nested(function()
    b:emit("refuse", { self, move[2], kind = kind, by_rock = declared.rock and true })
  end)
  b:emit("if", { moved, blocks = { {}, refusal } })
  return moved
end

---@param block formic.Block
---@return number most The moves that it can make, or infinity if an action may move its entity before those.
local function most_moves(block)
  local most = 0
  for _, instruction in ipairs(block) do
    local op, inner = instruction.op, 0
    for _, nested in ipairs(instruction.blocks or {}) do
      inner = math.max(inner, most_moves(nested))
    end
    local unknown = op == "perform" and not instruction.action.kind
      or instruction.callee and effects.of({ instruction }).acts
      or inner > 0 and op ~= "if"
    most = most + (unknown and math.huge or op == "move" and 1 or inner)
  end
  return most
end

---@param callback formic.Callback
return function(callback)
  if callback.mode == "parallel" and callback.kind.solid and not callback.kind.continuous then
    local single = most_moves(callback.body) == 1 or nil
    ir.walk(callback.body, function(move)
      move.single = move.op == "move" and single or nil
    end)
  end
  if callback.mode ~= "sequential" then
    return
  end
  local all, declared = effects.of(callback.body), callback.model.space
  local space = spaces.shape(declared).lowering(declared)
  return Builder.rewrite_all(callback, function(b, move)
    local kind = move.op == "move" and move.kind
    local free = kind and not kind.solid and not all:may("writes", "index", kind)
    if not kind or kind.continuous and not free then
      return false
    end
    local from, exact, bounded = {}, true, true
    for i, axis in ipairs(space.axes) do
      from[i] = coordinate(b, kind, space.sizes[axis], "position", { move[1], kind = kind, axis = axis })
      exact, bounded = exact and is_exact(move[2 + i]), bounded and ir.range(move[2 + i]) ~= nil
    end
    if not (kind.continuous or free and exact) then
      table.move(from, 1, #from, #move + 1, move).started = true
      return false
    elseif not bounded then
      -- The core words the error.
      local finite = true ---@type formic.Operand
      for i = 3, #move do
        finite = b:both(finite, b:emit("is_finite", { move[i] }))
      end
      b:emit("if", { finite, blocks = { {}, { move } } })
    end
    return true, expand(b, move, from, declared)
  end)
end
