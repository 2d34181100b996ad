-- Reuses a result that is known already: that of the same operation on the same state, or what was last stored. On the
-- way it simplifies instructions, and drops the branches and checks that an earlier one has decided.
local Builder = require("formic.compile.ir.builder")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local simplify = require("formic.compile.ir.simplify")

---Each part of the state has a version, which is new after anything that may write it, and is part of the key of
---anything that reads it. So a write need not search for what it makes stale.
---@class formic.Numbering: formic.Builder
---@field known table<any, any> What holds on every way here: conditions that are decided, and instructions by
---their keys. A load that a store has answered has that `value`.
---@field learnt { key: any, time: integer }[] What is in `known`, oldest first.
---@field versions table<string, integer>
---@field changes { place: string, was?: integer }[] To `versions`.
---@field [string] any
local Numbering = setmetatable({}, { __index = Builder })
Numbering.__index = Numbering

local LOADS = { set = "get", write = "read" }

local INCIDENTAL = { where = true, from = true, unpredictable = true }

---@return integer time Later than any before.
function Numbering:now()
  self.time = self.time + 1
  return self.time
end

---@param thing any
---@return integer|string
function Numbering:name(thing)
  if thing == 0 or thing ~= thing then -- as keys, 0 and -0 are one, and NaN is none
    return ("%a"):format(thing) .. "n"
  end
  self.names[thing] = self.names[thing] or self:now()
  return self.names[thing]
end

---@param key any
---@param value any
function Numbering:learn(key, value)
  if self.known[key] == nil then
    self.known[key], self.learnt[#self.learnt + 1] = value, { key = key, time = self:now() }
  end
end

---@param condition? formic.Operand
---@param holds? boolean
function Numbering:assume(condition, holds)
  if type(condition) == "table" then
    self:learn(condition, holds)
    for i = 1, (condition.op == "not" or condition.op == (holds and "and" or "or")) and #condition or 0 do
      self:assume(condition[i], holds ~= (condition.op == "not"))
    end
  end
end

---@param since integer
function Numbering:forget(since)
  while self.learnt[1] and self.learnt[#self.learnt].time > since do
    self.known[table.remove(self.learnt).key] = nil
  end
end

---@param part string
---@param subject any
function Numbering:renew(part, subject)
  local place = part == "anything" and part or part .. self:name(subject)
  self.changes[#self.changes + 1], self.versions[place] = { place = place, was = self.versions[place] }, self:now()
end

---@param instruction formic.Instruction With its blocks.
function Numbering:note_writes(instruction)
  if instruction.variable then
    return effects.variable_set_by(instruction) and self:renew("variable", instruction.variable)
  end
  for part, subjects in pairs(effects.of({ instruction }).writes) do
    for subject in pairs(subjects) do
      self:renew(part, subject)
    end
  end
end

---@param instruction formic.Instruction
---@return string key Of its operation, its operands and the state that it reads.
function Numbering:key(instruction)
  local key = instruction.op .. (instruction.axis or "") .. self:name(instruction.data or instruction.number or false)
  for i = 1, #instruction do
    key = key .. " " .. self:name(instruction[i])
  end
  for _, touch in ipairs(effects.touches(instruction)) do
    local place = touch.part .. self:name(instruction[touch.attribute] or touch.attribute == "")
    local world = not effects.PRIVATE[touch.part] and self.versions.anything or 0
    key = key .. place .. "@" .. math.max(self.versions[place] or 0, world)
  end
  return key
end

---@param a formic.Instruction
---@param b formic.Instruction With the same key.
---@return boolean agrees Whether `b` has each attribute of `a` that matters.
local function agrees(a, b)
  for name, value in pairs(a) do
    if type(name) == "string" and b[name] ~= value and not INCIDENTAL[name] then
      return false
    end
  end
  return true
end

---@param value formic.Operand
---@param instruction formic.Instruction
---@return formic.Operand? value If it is of a type and a range that all who use that instruction can take.
function Numbering.stand_in(_, value, instruction)
  if type(value) == "boolean" or value == 0 and 1 / value > 0 or value == 1 then
    local holds = value == true or value == 1
    value = instruction.type == "bool" and holds or instruction.type ~= "bool" and (holds and 1 or 0)
  end
  local low, high = ir.range(instruction) ---@type any, any
  if ir.wider(ir.type_of(value), instruction.type) == instruction.type and (not low or ir.within(value, low, high)) then
    return value
  end
end

---@param instruction formic.Instruction It has no blocks.
---@return formic.Operand result
function Numbering:add(instruction)
  local op, result = instruction.op, simplify(self, instruction)
  if result ~= nil then
    return result
  end
  local scalar = instruction.type == "f64" or ir.WHOLE[instruction.type]
  if scalar and not instruction.results and not instruction.callee and effects.is_removable(instruction) then
    local key = self:key(instruction)
    local earlier = self.known[key]
    -- Even the types and ranges must agree: those of one that has been run early may not have held.
    if earlier and earlier.value ~= nil then
      result = self:stand_in(earlier.value, instruction)
    elseif earlier and agrees(earlier, instruction) and agrees(instruction, earlier) then
      result = earlier
    end
    self:learn(key, instruction)
  elseif op == "fail" and instruction[1] == false then
    result = false
  else
    self:note_writes(instruction)
  end
  if result ~= nil then
    return result
  elseif LOADS[op] then
    local load = { instruction[#instruction - 1], op = LOADS[op], field = instruction.field }
    load.variable, load.value = instruction.variable, instruction[#instruction]
    self:learn(self:key(load), load)
  elseif op == "place" then
    for i, axis in ipairs({ "x", "y", instruction[4] and "z" }) do
      local load = { instruction[1], op = "position", kind = instruction.kind, axis = axis, value = instruction[i + 1] }
      self:learn(self:key(load), load)
    end
  elseif op == "fail" then
    self:assume(instruction[1], false)
  elseif op == "jump" then
    self.first_jumps[instruction.label] = self.first_jumps[instruction.label] or self:now()
  elseif op == "label" or op == "finally" then
    self:forget(op == "finally" and 0 or self.first_jumps[instruction.label] or self.time)
  end
  self:append(instruction)
  return instruction
end

---What `simplify` builds is numbered too.
function Numbering:emit(op, instruction)
  Builder.emit(self, op, instruction)
  return self:add(table.remove(self.block))
end

---@param block formic.Block
---@param condition? formic.Operand
---@param holds? boolean Throughout the block.
---@return formic.Block
function Numbering:inner(block, condition, holds)
  local since = self:now()
  self:assume(condition, holds)
  block = self:nested(function()
    self:go_through(block)
  end)
  self:forget(since)
  return block
end

---@param branch formic.Instruction
function Numbering:branch(branch)
  simplify(self, branch)
  local blocks, changes, first = assert(branch.blocks), self.changes, #self.changes + 1
  if type(branch[1]) == "boolean" then
    return self:go_through(blocks[branch[1] and 1 or 2])
  end
  blocks[1] = self:inner(blocks[1], branch[1], true)
  -- The second arm sees nothing of the first, and what follows sees both.
  local last = #changes
  for i = last, first, -1 do
    self.versions[changes[i].place] = changes[i].was
  end
  blocks[2] = self:inner(blocks[2], branch[1], false)
  for i = first, last do
    self.versions[changes[i].place] = self:now()
  end
  self:append(branch)
end

---@param block formic.Block
function Numbering:go_through(block)
  local replaced = self.replaced
  for _, instruction in ipairs(block) do
    for i = 1, #instruction do
      if replaced[instruction[i]] ~= nil then
        instruction[i] = replaced[instruction[i]]
      end
    end
    local predicate = replaced[instruction.predicate]
    self.where, self.from = instruction.where, instruction.from
    instruction.predicate = type(predicate) == "table" and predicate
      or predicate == false and Builder.emit(self, "not", { true })
      or predicate == nil and instruction.predicate
      or nil
    if instruction.op == "if" then
      self:branch(instruction)
    elseif instruction.blocks then
      self:note_writes(instruction)
      instruction.blocks[1] = self:inner(instruction.blocks[1])
      self:append(instruction)
    else
      replaced[instruction] = self:add(instruction)
    end
  end
end

---@param callback formic.Callback
return function(callback)
  for _, owner in ipairs({ callback, unpack(callback.functions) }) do
    local b = setmetatable(Builder.new({}), Numbering) --[[@as formic.Numbering]]
    b.known, b.learnt, b.versions, b.changes, b.time = {}, {}, {}, {}, 0
    b.names, b.replaced, b.first_jumps = {}, {}, {}
    b:go_through(owner.body)
    owner.body = b.block
  end
end
