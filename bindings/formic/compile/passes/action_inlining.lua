-- Puts the `apply` of a user's action in the place of each `perform` that acts at once, where passes see its effects.
local Builder = require("formic.compile.ir.builder")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local lower = require("formic.compile.lower.callback")
local spaces = require("formic.language.spaces")

-- In instructions, for each `perform`. A longer `apply` outweighs its call.
local LONGEST = 400

---The core undoes an `apply` that declines or fails. In line, only writes to fields are undone. So nobody may die
---before a `decline`, and only a `fail` may fail. A failure breaks the world, and its report shows no more than fields.
---@param apply formic.Callback
---@return boolean
local function suits(apply)
  local size, died, fits = 0, false, not apply.functions[1]
  ir.walk(apply.body, function(instruction)
    local op, row = instruction.op, instruction[1]
    local is_party = row == apply.inputs.source or row == apply.inputs.target
    size, died = size + 1, died or op == "die" or op == "kill"
    if op == "die" or op == "kill" or op == "write" then
      fits = fits and is_party and not (op == "kill" and instruction[4]) -- a reason is posted even if it is refused
    elseif instruction.link then
      fits = false
    elseif op == "decline" then
      fits = fits and not died
    elseif op ~= "fail" then
      local own = effects.of({})
      own:add(instruction)
      own.writes.variable = nil
      fits = fits and not own.fails and not next(own.writes) and not (instruction.variable or {}).size
    end
  end)
  return fits and size <= LONGEST
end

---@param site? formic.CallSite
---@param caller formic.CallSite
---@return formic.CallSite site A copy of the chain, which ends with the caller.
local function called_from(site, caller)
  return site and { where = site.where, from = called_from(site.from, caller) } or caller
end

---@param b formic.Builder
---@param perform formic.Instruction
---@param apply formic.Callback
---@return table<formic.Instruction, formic.Operand> actual What stands for each input.
local function bind(b, perform, apply)
  local inputs, sizes = apply.inputs, spaces.of(apply.model.space).sizes
  local actual = { [inputs.source] = perform[1], [inputs.target or false] = perform[3] }
  if inputs.x then
    actual[inputs.x] = b:emit_whole(0, sizes.x - 1, "remainder", { perform[3], sizes.x })
    actual[inputs.y] = b:emit_whole(0, sizes.y * (sizes.z or 1) - 1, "quotient", { perform[3], sizes.x })
  end
  if inputs.z then
    actual[inputs.z] = b:emit_whole(0, sizes.z - 1, "quotient", { actual[inputs.y], sizes.y })
    actual[inputs.y] = b:emit_whole(0, sizes.y - 1, "remainder", { actual[inputs.y], sizes.y })
  end
  return actual
end

---@param b formic.Builder
---@param apply formic.Callback
---@param actual table<formic.Instruction, formic.Operand>
---@param own? formic.Instruction The input that stands for the entity whose turn it is.
---@return fun(builder: formic.Builder) undo
local function remember(b, apply, actual, own)
  local writes, seen = {}, {}
  ir.walk(apply.body, function(write)
    local row, field = write[1], write.field
    if write.op == "write" then
      write.foreign, seen[field] = row ~= own and field.kind and field or nil, seen[field] or {}
    end
    if write.op == "write" and not seen[field][row] then
      local held = field.row --[[@as any]]
      local type = held.real and "f64"
        or held.name == "bool" and "bool"
        or ir.whole_type(math.min(held.low, 0), held.high)
      local old = b:emit(write.foreign and "look" or "read", { actual[row], field = field, type = type })
      writes[#writes + 1], seen[field][row] = { actual[row], old, field = field, foreign = write.foreign }, true
    end
  end)
  return function(builder)
    for _, write in ipairs(writes) do
      builder:emit("write", { write[1], write[2], field = write.field, foreign = write.foreign })
    end
  end
end

---@param b formic.Builder
---@param perform formic.Instruction
---@param apply formic.Callback
---@param kept formic.IRVariable Becomes true if the action takes effect.
local function expand(b, perform, apply, kept)
  local actual, done = bind(b, perform, apply), {}
  local own = not perform.foreign and apply.inputs.source or nil
  local undo, caller = remember(b, apply, actual, own), { where = perform.where, from = perform.from }
  local written = false
  ir.walk(apply.body, function(instruction)
    written = written or instruction.blocks ~= nil and instruction.op ~= "if" -- an earlier round may have written
    instruction.from = called_from(instruction.from, caller)
    if instruction.op == "read" and instruction.field.kind and instruction[1] ~= own then
      instruction.op = "look"
    elseif instruction.op == "die" and instruction[1] ~= own then
      instruction.victim = instruction.kind
    end
    for i = 1, #instruction do
      instruction[i] = actual[instruction[i] or 0] or instruction[i]
    end
  end)
  Builder.rewrite(apply.body, function(inner, instruction)
    local op = instruction.op
    written = written or op == "write"
    if op == "argument" then
      local given = perform[4 + instruction.field.number]
      if instruction.type == "bool" then
        return true, ir.type_of(given) == "bool" and given or given ~= false and inner:compare(given, "==", 1)
      end
      local low, high = ir.range(instruction)
      local whole = instruction.type ~= "f64" and low and high and inner:to_whole(given, low, high)
      return true, whole or inner:emit("canonical", { given })
    elseif op == "decline" then
      undo(inner)
      inner:emit("jump", { label = done })
      return true
    elseif op == "fail" and written then
      local condition = instruction[1]
      local failure = inner:nested(function()
        undo(inner)
        instruction[1] = true
        inner:append(instruction)
      end)
      inner:emit("if", { condition, blocks = { failure, {} } })
      return true
    elseif op == "kill" then
      -- What is refused within an `apply` is not its entity's own refusal.
      local both = inner:both(instruction[2], inner:emit("alive", { instruction[3], kind = instruction.victim }))
      inner:emit("if", { both, blocks = { { instruction }, {} } })
      return true, both
    end
  end)
  for _, instruction in ipairs(apply.body) do
    b:append(instruction)
  end
  b:emit("set", { true, variable = kept })
  b:emit("label", { label = done })
end

---@param callback formic.Callback
---@param options formic.CompileOptions
return function(callback, options)
  if callback.mode ~= "sequential" then
    return
  end
  local unsuited, targets = {}, {}
  local changed = Builder.rewrite(callback.body, function(b, perform)
    local action = perform.op == "perform" and perform.action
    if not action or unsuited[action] then
      return false
    end
    local apply = { name = callback.name, model = callback.model, mode = "apply", action = action, kind = perform.kind }
    apply.where = action.where
    local lowered, problem = pcall(lower, apply, options)
    if not lowered and type(problem) ~= "table" then
      error(problem, 0)
    elseif not (lowered and suits(apply)) then
      unsuited[action] = true
      return false
    end
    local kept, present = { type = "bool" }, perform[2]
    if action.kind then
      local alive = b:emit("alive", { perform[3], kind = action.kind })
      present, targets[alive] = b:both(present, alive), true
    end
    b:emit("set", { false, variable = kept })
    local body = b:nested(function()
      expand(b, perform, apply, kept)
    end)
    b:emit("if", { present, blocks = { body, {} } })
    local done = b:emit("get", { variable = kept, type = "bool" })
    local refusal = b:nested(function()
      b:emit("refuse", { perform[1], perform[2], kind = perform.kind })
    end)
    b:emit("if", { done, blocks = { {}, refusal } })
    return true, done
  end)
  -- A target was alive when it was found.
  local all = changed and effects.of(callback.body)
  return all
      and Builder.rewrite(callback.body, function(_, alive)
        return targets[alive] and not all:may("writes", "deaths", alive.kind), true
      end)
    or changed
end
