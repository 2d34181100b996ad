-- Keeps, beside a variable that holds a cell, what a loop works out from that cell's fields. In
-- `if level(cell) < level(lowest) then lowest = cell end` each round would otherwise wait for the choice of the round
-- before, and then for memory. The loop writes none of those fields, so a value changes only when the variable does.
local Builder = require("formic.compile.ir.builder")
local copy = require("formic.base.copy")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local operations = require("formic.compile.ir.operations")
local spaces = require("formic.language.spaces")

-- In simple instructions. Anything slower might be paid for where Lua would not have reached it.
local DEAREST = 12

---@param loop formic.Instruction
---@param cells integer
---@return table<formic.IRVariable, boolean> kept Those that it sets, and only ever to the number of a cell.
---@return table<formic.Instruction, boolean> within
local function survey(loop, cells)
  local kept, within = {}, {}
  ir.walk({ loop }, function(instruction)
    within[instruction] = true
    for _, result in ipairs(instruction.results or {}) do
      within[result] = true
    end
    if instruction.op == "set" then
      local is_cell = ir.is_whole(instruction[1]) and ir.within(instruction[1], 0, cells - 1)
      kept[instruction.variable] = is_cell and not instruction.unsure and kept[instruction.variable] ~= false
    end
  end)
  return kept, within
end

---@param loop formic.Instruction
---@param cells integer
---@return formic.Instruction[] derived What follows from the fields of a kept cell alone, in order.
---@return table<any, formic.Instruction> origins The `get` that each comes from.
local function derive(loop, cells)
  local kept, within = survey(loop, cells)
  local derived, origins, all = {}, {}, nil
  ir.walk(loop.blocks[1], function(instruction)
    local origin, first = nil, instruction[1] ---@type any, any
    if instruction.op == "look" or instruction.op == "read" then
      if instruction.field.owner == "cell" and within[first] and first.op == "get" and kept[first.variable] then
        all = all or effects.of({ loop })
        origin = ir.is_whole(first) and not all:may("writes", "field", instruction.field) and first
      end
    elseif
      (instruction.type == "f64" or ir.WHOLE[instruction.type])
      and effects.is_pure(instruction)
      and effects.is_safe(instruction)
      and (operations[instruction.op].cost or 1) <= DEAREST
    then
      for _, operand in ipairs(instruction) do
        if within[operand] and origin ~= false then
          origin = (origin == nil or origin == origins[operand]) and origins[operand] or false
        end
      end
    end
    derived[#derived + 1], origins[instruction] = origin and instruction or nil, origin or nil
  end)
  return derived, origins
end

---@param b formic.Builder
---@param loop formic.Instruction
---@param cells integer
local function carry(b, loop, cells)
  local derived, origins = derive(loop, cells)
  if not derived[1] then
    return
  end
  local carriers, loads, begun = {}, {}, {}
  for _, instruction in ipairs(derived) do
    carriers[instruction] = { type = instruction.type }
  end
  ---Copies that nothing needs are dead code, and value numbering finds most of the rest worked out already.
  local function refresh(builder, variable, cell)
    local copies = {}
    for _, instruction in ipairs(derived) do
      if origins[instruction].variable == variable then
        local new = copy(instruction)
        for i, operand in ipairs(instruction) do
          new[i] = operand == origins[instruction] and cell or copies[operand] or operand
        end
        copies[instruction] = new
        builder:append(new)
        builder:emit("set", { new, variable = carriers[instruction] })
      end
    end
  end
  for _, instruction in ipairs(derived) do
    local variable = origins[instruction].variable
    if not begun[variable] then
      -- Until the loop sets it, it may hold something that is no cell, whose fields Lua then does not read.
      local first = b:emit("get", { variable = variable, type = variable.type })
      begun[variable] = true
      refresh(b, variable, b:to_whole(b:select(b:is_within(first, 0, cells - 1), first, 0), 0, cells - 1))
    end
  end
  local stale = {}
  Builder.rewrite(loop.blocks[1], function(builder, instruction)
    if instruction.op == "set" and begun[instruction.variable] then
      stale[instruction] = true
    elseif instruction.op == "get" and begun[instruction.variable] then
      for _, each in ipairs(derived) do
        local load = { variable = carriers[each], type = each.type, low = each.low, high = each.high }
        loads[each] = origins[each] == instruction and builder:emit("get", load) or loads[each]
      end
    end
  end)
  -- The copies are made first, since replacing an instruction changes the operands of those that follow from it.
  Builder.rewrite(loop.blocks[1], function(builder, instruction)
    if stale[instruction] then
      refresh(builder, instruction.variable, instruction[1])
    end
  end)
  Builder.rewrite(loop.blocks[1], function(_, instruction)
    return loads[instruction] ~= nil, loads[instruction]
  end)
end

---@param callback formic.Callback
return function(callback)
  local cells = spaces.of(callback.model.space).cells
  local function go_through(block)
    local b = Builder.new({})
    for _, instruction in ipairs(block) do
      b.where, b.from = instruction.where, instruction.from
      if instruction.op == "for" then
        carry(b, instruction, cells)
      end
      for _, inner in ipairs(instruction.blocks or {}) do
        b.size = b.size + go_through(inner)
      end
      b:append(instruction)
    end
    table.move(b.block, 1, #b.block, 1, block)
    return b.size
  end
  local added = 0
  for _, body in ipairs(ir.bodies(callback)) do
    added = added + go_through(body)
  end
  return added > 0
end
