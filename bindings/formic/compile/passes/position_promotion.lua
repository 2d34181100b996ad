-- Keeps an entity's place in variables, where its turn may try one move after another. A move that is refused leaves
-- the place as it was, so that is read again only after one that is made. It marks as `tested` the moves whose outcome
-- a branch waits for, which gain nothing from being made without one.
local Builder = require("formic.compile.ir.builder")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local spaces = require("formic.language.spaces")

---@param callback formic.Callback
return function(callback)
  local self, kind, tested = callback.inputs.self, callback.kind, false
  if callback.mode ~= "sequential" or not kind or kind.continuous then
    return
  end
  local own, tests, previous = {}, {}, {}
  ir.walk(callback.body, function(instruction)
    own[instruction] = instruction.op == "move" and instruction[1] == self
    if instruction.op == "if" and own[previous] and instruction[1] == previous then
      previous.tested, tests[instruction], tested = true, true, true
    end
    previous = instruction
  end)
  local others = tested and effects.of_those(callback, function(instruction)
    return not own[instruction]
  end)
  if not others or others:may("writes", "position", kind) then
    return
  end
  local space, variables = spaces.of(callback.model.space), {}
  for _, axis in ipairs(space.axes) do
    variables[axis] = { type = "i32", name = axis }
  end
  local function load(b)
    for _, axis in ipairs(space.axes) do
      local at = b:emit_whole(0, space.sizes[axis] - 1, "position", { self, kind = kind, axis = axis })
      b:emit("set", { at, variable = variables[axis] })
    end
  end
  local function after_loads(block, where)
    local b = Builder.new({})
    b.where = where
    load(b)
    return table.move(block, 1, #block, #b.block + 1, b.block)
  end
  Builder.rewrite(callback.body, function(b, instruction)
    if instruction.op == "position" and instruction[1] == self then
      instruction.op, instruction.variable = "get", variables[instruction.axis]
      instruction[1], instruction.kind, instruction.axis = nil, nil, nil
    elseif tests[instruction] then
      instruction.blocks[1] = after_loads(instruction.blocks[1], instruction.where)
    elseif own[instruction] and not instruction.tested then
      b:append(instruction)
      load(b)
      return true, instruction
    end
  end)
  callback.body = after_loads(callback.body, callback.where)
  return true
end
