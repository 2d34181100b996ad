-- Takes the branch out of a short `if`. A model's conditions are often coin flips to the processor, and a wrong guess
-- costs as much as a whole turn. So both arms run: what is safe anywhere as it is, and the rest under a predicate.
local Builder = require("formic.compile.ir.builder")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local operations = require("formic.compile.ir.operations")

-- In simple instructions, for both arms together: about two wrong guesses' worth.
local BUDGET = 80

---@param instruction formic.Instruction
---@param used table<any, boolean>
---@return number
local function cost_of(instruction, used)
  local row, type = operations[instruction.op], instruction.variable and instruction.variable.type or instruction.type
  local scalar = not type or type == "f64" or type == "bits" or ir.WHOLE[type]
  local masked = effects.is_maskable(instruction) and (not row.acts or not used[instruction])
  local converts = scalar and (masked or instruction.op == "fail" or effects.is_safe(instruction))
  return converts and (row.cost or 1) or math.huge
end

---@param arm formic.Block
---@param tags table<formic.IRVariable, boolean> It gains those of lowering's own variables that the arm makes constant.
---@return boolean again Whether one was there already.
local function note_tags(arm, tags)
  local again = false
  for _, store in ipairs(arm) do
    if store.op == "set" and type(store[1]) ~= "table" and not store.variable.name then
      again, tags[store.variable] = again or tags[store.variable] == true, true
    end
  end
  return again
end

---A C compiler joins a branch to the later one that tests its tag, as in `if prey and self:kill(prey)`, and the two
---then cost one guess. So the second stays if the first has, and the first stays if it tells a value from nil.
---@param branch formic.Instruction
---@param kept table<formic.IRVariable, boolean> The tags of the branches that have stayed.
---@return boolean
local function is_joined(branch, kept)
  local test, tags, yes, no = branch[1], {}, unpack(branch.blocks) ---@type any
  test = test.op == "equal" and test[1] or test
  note_tags(yes, tags)
  return type(test) == "table" and kept[test.variable] or #no < #yes and note_tags(no, tags)
end

---In `if cell.food and distance < best then best = distance end` most rounds of a loop may fail the first test, and a
---branch lets those go by. Without one, each round would wait for the `best` of the one before.
---@param branch formic.Instruction
---@param carried table<formic.IRVariable, boolean> The locals that the loop around it takes from round to round.
---@return boolean
local function guards_recurrence(branch, carried)
  local function recurs(test)
    local found = carried[test.variable]
    for _, operand in ipairs(test) do
      found = found or type(operand) == "table" and carried[operand.variable]
    end
    return found
  end
  local guards = false
  ir.walk({ branch }, function(test)
    guards = guards or (test.op == "less" or test.op == "at_most") and recurs(test)
  end)
  return guards and not recurs(branch[1])
end

---@param loop formic.Instruction
---@return table<formic.IRVariable, boolean> carried The variables that a round reads and then sets.
local function carried_by(loop)
  local carried, first = {}, {}
  ir.walk({ loop }, function(access)
    if access.variable then
      first[access.variable] = first[access.variable] or access.op
      carried[access.variable] = carried[access.variable] or access.op == "set" and first[access.variable] == "get"
    end
  end)
  return carried
end

---@param arm formic.Block
---@return table<formic.Instruction, formic.Operand> steps The flag that each store adds to a whole variable, if any.
local function counting_stores(arm)
  local steps, current = {}, {}
  for _, instruction in ipairs(arm) do
    local variable, sum = instruction.variable, instruction[1] --[[@as any]]
    if instruction.op == "get" then
      current[variable] = instruction
    elseif instruction.op == "set" then
      local adds = type(sum) == "table" and sum.op == "add" and ir.is_whole(sum) and sum[1] == current[variable]
      if adds and ir.WHOLE[variable.type] and (sum[2] == 1 or ir.type_of(sum[2]) == "bool") then
        steps[instruction] = sum[2] == 1 or sum[2]
      end
      current[variable] = nil
    end
  end
  return steps
end

---@param b formic.Builder
---@param instruction formic.Instruction
---@param taken formic.Operand Whether its arm is.
---@param step? formic.Operand If it counts. To add the condition keeps a loop's next round from waiting for a choice.
local function predicate(b, instruction, taken, step)
  local variable = effects.variable_set_by(instruction)
  if variable and step then
    instruction[1] = b:emit("add", { instruction[1][1], b:both(taken, step), type = "i64" })
  elseif variable then
    local old = b:emit("get", { variable = variable, type = variable.type })
    instruction[1] = b:emit("select", { taken, instruction[1], old, type = variable.type, unpredictable = true })
  elseif instruction.op == "fail" then
    instruction[1] = b:both(taken, instruction[1])
  elseif not effects.is_safe(instruction) then
    instruction.predicate = b:both(taken, instruction.predicate or true) --[[@as formic.Instruction]]
  end
  b:append(instruction)
end

---@param callback formic.Callback
return function(callback)
  -- A cell rule is better left to be vectorised, which one that looks at entities is not.
  local looks = callback.mode == "cell" and next(callback.by_cell or {})
  if callback.mode ~= "sequential" and callback.mode ~= "full" and callback.mode ~= "parallel" and not looks then
    return
  end
  local used, kept, carried = {}, {}, {}
  ir.walk_all(callback, function(instruction)
    for i = 1, #instruction do
      used[type(instruction[i]) == "table" and instruction[i]] = true
    end
    for _, block in ipairs(instruction.blocks or {}) do
      local around = instruction.op ~= "if" and carried_by(instruction) or carried[instruction]
      for _, inner in ipairs(block) do
        carried[inner] = around
      end
    end
    -- An action that is buffered cannot be masked, any more than one whose outcome is used.
    used[instruction] = used[instruction] or callback.mode == "parallel" or callback.mode == "cell"
  end)
  return Builder.rewrite_all(callback, function(b, branch)
    if branch.op ~= "if" or type(branch[1]) ~= "table" or branch.stays then
      return false
    end
    local cost = 0
    for _, arm in ipairs(branch.blocks) do
      for _, instruction in ipairs(arm) do
        cost = cost + cost_of(instruction, used)
      end
    end
    if cost > BUDGET or is_joined(branch, kept) or carried[branch] and guards_recurrence(branch, carried[branch]) then
      note_tags(branch.blocks[1], kept)
      note_tags(branch.blocks[2], kept)
      return false
    end
    for i, taken in ipairs({ branch[1], b:negation(branch[1]) }) do
      local steps = counting_stores(branch.blocks[i])
      for _, instruction in ipairs(branch.blocks[i]) do
        predicate(b, instruction, taken, steps[instruction])
      end
    end
    return true
  end)
end
