-- Answers questions about effects from the table in ir/operations.lua.
local ir = require("formic.compile.ir.instructions")
local operations = require("formic.compile.ir.operations")

---@alias formic.Parts table<string, table<any, boolean>> By part of the state, the subjects, or `true` if it has none.

---All that some code may do.
---@class formic.Effects
---@field reads formic.Parts
---@field looks formic.Parts
---@field writes formic.Parts
---@field draws? boolean
---@field fails? boolean
---@field acts? boolean
local Effects = {}
Effects.__index = Effects

local effects = {}

local ACCESSES = { "reads", "looks", "writes" }

-- These belong to the callback, so no action of the model's can touch them.
effects.PRIVATE = { variable = true, sorter = true, path = true, route = true }

---@type table<formic.Operation, { access: string, part: string, attribute: string }[]>
local touches = {}
for _, row in pairs(operations) do
  touches[row] = {}
  for _, access in ipairs(ACCESSES) do
    for part, attribute in (row[access] or ""):gmatch("(%a+):?(%a*)") do
      table.insert(touches[row], { access = access, part = part, attribute = attribute })
    end
  end
end

---@param instruction formic.Instruction
---@param flag "draws"|"safe"|"maskable"
---@return boolean
local function has(instruction, flag)
  local answer = operations[instruction.op][flag]
  return answer == true or answer ~= nil and answer(instruction) == true
end

---@param parts formic.Parts
---@param part string
---@param subject any
local function note(parts, part, subject)
  parts[part] = parts[part] or {}
  parts[part][subject] = true
end

---@type table<formic.Function, formic.Effects> A pass only ever takes effects away, so these stay true.
local of_function = setmetatable({}, { __mode = "k" })

---@param other formic.Effects
function Effects:include(other)
  for _, access in ipairs(ACCESSES) do
    for part, subjects in pairs(other[access]) do
      for subject in pairs(part ~= "variable" and subjects or {}) do -- a function's variables are its own
        note(self[access], part, subject)
      end
    end
  end
  self.draws, self.fails, self.acts = self.draws or other.draws, self.fails or other.fails, self.acts or other.acts
end

---@param func formic.Function One that may lead to a call of itself.
---@return formic.Effects
local function of_recursive(func)
  local all, reached = effects.of({}), { func, [func] = true }
  for _, each in ipairs(reached) do -- it grows meanwhile
    ir.walk(each.body, function(instruction)
      local callee = instruction.callee
      if not callee then
        all:add(instruction)
      elseif not reached[callee] then
        reached[#reached + 1], reached[callee] = callee, true
      end
    end)
  end
  return all
end

---@param instruction formic.Instruction Its blocks are not looked into.
function Effects:add(instruction)
  local row, callee = operations[instruction.op], instruction.callee
  local touched = touches[row]
  for i = 1, #touched do
    local touch = touched[i]
    local subject = touch.attribute == "" or instruction[touch.attribute]
    if subject then
      note(self[touch.access], touch.part, subject)
    end
    if subject and touch.part == "deaths" and touch.access == "writes" then
      for _, link in ipairs(subject.links or {}) do -- they go with either end
        note(self.writes, "deaths", link)
        note(self.writes, "victims", link)
      end
    end
  end
  if row.draws or row.fails then
    self.draws, self.fails = self.draws or has(instruction, "draws"), self.fails or row.fails
    self.acts = self.acts or row.acts
  end
  if callee then
    of_function[callee] = of_function[callee] or callee.recursive and of_recursive(callee) or effects.of(callee.body)
    self:include(of_function[callee])
  end
end

---@param access "reads"|"looks"|"writes"
---@param part string
---@param subject? any By default, any at all.
---@return boolean
function Effects:may(access, part, subject)
  local subjects = self[access][part]
  if not effects.PRIVATE[part] and self[access == "writes" and access or "reads"].anything then
    return true
  end
  return subjects ~= nil and (subject == nil or subjects[subject] == true)
end

---@param other formic.Effects
---@return boolean changes Whether it may write something that the other reads, looks at or writes.
function Effects:disturbs(other)
  for _, access in ipairs(ACCESSES) do
    for part, subjects in pairs(other[access]) do
      for subject in pairs(subjects) do
        if part == "anything" and next(self.writes) or self:may("writes", part, subject) then
          return true
        end
      end
    end
  end
  return false
end

---@param block formic.Block
---@return formic.Effects
function effects.of(block)
  local all = setmetatable({ reads = {}, looks = {}, writes = {} }, Effects)
  ir.walk(block, function(instruction)
    all:add(instruction)
  end)
  return all
end

---@param callback formic.Callback
---@param test fun(instruction: formic.Instruction): any
---@return formic.Effects effects Of the instructions that pass a test, in its body or in its functions.
function effects.of_those(callback, test)
  local all = effects.of({})
  ir.walk_all(callback, function(instruction)
    if not instruction.callee and test(instruction) then
      all:add(instruction)
    end
  end)
  return all
end

---@param instruction formic.Instruction Its blocks are not looked into.
---@return boolean removable Whether only its results can tell that it ran.
function effects.is_removable(instruction)
  local row = operations[instruction.op]
  if instruction.callee then
    local all = effects.of({ instruction })
    return not (all.draws or all.fails or next(all.writes))
  end
  for _, touch in ipairs(touches[row]) do
    if touch.access == "writes" and (touch.attribute == "" or instruction[touch.attribute]) then
      return false
    end
  end
  return not (row.fails or row.control or instruction.blocks or has(instruction, "draws"))
end

---@param instruction formic.Instruction No call.
---@return { access: string, part: string, attribute: string }[] touches All that its operation may.
function effects.touches(instruction)
  return touches[operations[instruction.op]]
end

---@param instruction formic.Instruction
---@return formic.FieldRef? field The one that it writes by name,
---@return formic.Operand? row and where, if that is in one row alone.
function effects.field_written_by(instruction)
  local operation = operations[instruction.op]
  for _, touch in ipairs(touches[operation]) do
    if touch.access == "writes" and touch.part == "field" then
      return instruction[touch.attribute], operation.row and instruction[operation.row]
    end
  end
end

---@param instruction formic.Instruction
---@return formic.IRVariable? variable If writing that is its only effect.
function effects.variable_set_by(instruction)
  return operations[instruction.op].writes == "variable:variable" and instruction.variable or nil
end

---@param instruction formic.Instruction
---@return boolean pure Whether its result follows from its operands alone.
function effects.is_pure(instruction)
  local row = operations[instruction.op]
  return not (row.reads or row.looks or instruction.callee) and effects.is_removable(instruction)
end

---@param instruction formic.Instruction
---@return boolean safe Whether it is defined on any operands.
function effects.is_safe(instruction)
  return has(instruction, "safe")
end

---@param instruction formic.Instruction
---@return boolean
function effects.is_maskable(instruction)
  return has(instruction, "maskable")
end

return effects
