-- Lowers one callback of a loaded model to the intermediate form. The model is frozen, so every upvalue is a constant.
local Toolkit = require("formic.compile.lower.toolkit")
local checks = require("formic.compile.lower.checks")
local flow = require("formic.compile.lower.flow")
local frames = require("formic.compile.lower.frames")
local heap_reuse = require("formic.compile.lower.heap_reuse")
local ir = require("formic.compile.ir.instructions")
local lists = require("formic.compile.lower.lists")
local lower_body = require("formic.compile.lower.statements")
local spaces = require("formic.language.spaces")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

---A parameter that may change while the code is in use. It only ever has values of this type and range.
---@class formic.RunTimeParameter
---@field number integer
---@field boolean? boolean
---@field whole? boolean
---@field low? number
---@field high? number

---@class formic.LoweringOptions
---@field target "c"|"opencl"
---@field without table<string, boolean> The passes that are turned off.
---@field holds_files? boolean The code is to hold what data files give, as they are now.
---@field variable? fun(name: any, callback: formic.Callback): formic.RunTimeParameter? Asked at each read of one.

local MOST_ROUNDS = 100

local NO_ANSWER = "a measure must return a number, a string, a boolean or nil, got %s"

---@param b formic.Lowering
---@param event formic.EventDeclaration The one being handled.
---@return formic.Value
local function event_target(b, event)
  if event.target == "world" then
    return values.none
  end
  local place = b:emit_whole(0, event.kind and 2 ^ 31 - 1 or b.space.cells - 1, "event_target", {})
  if event.kind then
    return views.entity(b, event.kind, place)
  end
  local x, y, z = b.space.coordinates(b --[[@as formic.Toolkit]], place)
  return views.cell(b, x.int, y.int, z and z.int)
end

---@param b formic.Lowering
---@return formic.Value[] arguments
local function take_inputs(b)
  local callback, space = b.callback, b.space
  local action, inputs, world = callback.action, callback.inputs, values.of(b:atom("world", { sort = "world" }))
  local function entity(name, kind)
    inputs[name] = inputs[name] or ir.result("i32", 0, 2 ^ 31 - 1)
    return views.entity(b, kind, inputs[name], "own")
  end
  local function cell(name)
    inputs[name] = inputs[name] or ir.result("i32", 0, space.cells - 1)
    for _, axis in ipairs(space.axes) do
      inputs[axis] = inputs[axis] or ir.result("i32", 0, space.sizes[axis] - 1)
    end
    return views.cell(b, inputs.x, inputs.y, inputs.z, inputs[name])
  end
  local event = callback.layer and callback.layer.event
  if event then
    return { world, event_target(b, event), values.of(b:atom("args", { sort = "args", action = event })) }
  elseif action then
    local source = entity("source", callback.kind)
    local target = action.kind and entity("target", action.kind) or action.target == "cell" and cell("target")
    return { source, target or source, values.of(b:atom("args", { sort = "args", action = action })), world }
  elseif b.mode == "full" or b.mode == "measure" then
    return { world, b.mode == "full" and values.of(b:atom("private", { sort = "private" })) or nil }
  end
  return { callback.kind and entity("self", callback.kind) or cell("cell"), world }
end

---The drivers of a rota are the branches of one callback, so that passes see all that can happen between two turns.
---@param b formic.Toolkit
---@param path formic.Context
local function lower_rota(b, path)
  local layer, inputs = assert(b.callback.layer), b.callback.inputs
  inputs.member = inputs.member or ir.result("i32", 0, #layer.kinds - 1)
  for i = 1, #layer.kinds do
    inputs["self" .. i] = inputs["self" .. i] or ir.result("i32", 0, 2 ^ 31 - 1)
  end
  b:for_actor(function(self, place)
    local arguments = { self, values.of(b:atom("world", { sort = "world" })) }
    frames.expand(b, b:atom_of(layer.funcs[place]), arguments, b.within(path, place), { tail = true })
  end)
end

---@param b formic.Toolkit
---@param path formic.Context
local function lower(b, path)
  local callback = b.callback
  if callback.layer and callback.layer.funcs then
    return lower_rota(b, path)
  end
  local func = callback.action and callback.action.apply or callback.layer.func
  local result = frames.expand(b, b:atom_of(func), take_inputs(b), path, { tail = true })[1] or values.none
  if b.mode == "measure" then
    result = checks.expect_shown(b, result, function(atom)
      return atom.id <= types.NUMBER.id or types.is_string(atom)
    end, NO_ANSWER)
    b:emit("answer", texts.add_plain(b, {}, result))
  elseif b.mode == "apply" then
    local declines = values.test(b, result, function(atom)
      return atom == types.FALSE
    end)
    flow.branch(b, declines, function()
      b:emit("decline")
    end)
  end
end

---@param callback formic.Callback It gains the functions that the block calls.
---@param block formic.Block
local function collect_functions(callback, block)
  ir.walk(block, function(instruction)
    local callee = instruction.callee
    if callee and not callee.name then
      callee.name = "" -- it may be met again within
      collect_functions(callback, callee.body)
      table.insert(callback.functions, callee)
      callee.name = ("%s_helper%d"):format(callback.name, #callback.functions)
    end
  end)
end

---The types of the heap name the atoms of earlier rounds.
---@param b formic.Lowering
---@param earlier formic.Lowering
local function carry_atoms(b, earlier)
  for key, atom in pairs(earlier.atoms) do
    b.atoms[key] = atom.sort ~= "table" and atom.sort ~= "closure" and atom or nil
  end
  b.next_id, b.edits = earlier.next_id, earlier.edits -- an atom knows its last edit by this count
end

---What lies in the workspace would be shared by all the calls of a function that are under way.
---@param b formic.Lowering
---@param func formic.Function A recursive one.
local function check_reentrant(b, func)
  ir.walk(func.body, function(instruction)
    if instruction.path or instruction.op == "store_each" then
      b.where = instruction.where
      b:refuse("a recursive function finds a path, or loops over the store", "do that before the recursion")
    end
  end)
end

---Raises a formic.Refusal if the callback cannot be compiled.
---@param callback formic.Callback It gains its inputs, its body and its functions.
---@param options formic.LoweringOptions
return function(callback, options)
  local model, path, lasting = callback.model, {}, {}
  local space = spaces.shape(model.space).lowering(model.space)
  local b ---@type formic.Lowering
  callback.inputs = {}
  for round = 1, MOST_ROUNDS do
    local members = { callback = callback, model = model, mode = callback.mode, options = options, space = space }
    members.where, members.body, members.has_heap = callback.where, lower_body, options.target == "c"
    members.round, members.lasting = round, lasting
    local earlier = b
    b = Toolkit.new(members, Toolkit)
    if earlier and earlier.may_bail_out then
      carry_atoms(b, earlier)
      b.may_bail_out = true
    end
    local ok, problem = pcall(b.attempt, b, lower, b, path)
    -- What is refused on the types so far may not be so on wider ones.
    if not ok and not (b.unsettled and type(problem) == "table") then
      error(problem, 0)
    elseif ok and not lists.raise_bounds(b) and not b.unsettled then
      break
    elseif round == MOST_ROUNDS then
      b:refuse("the types of what its tables hold never settle", "keep one sort of thing in each table")
    end
  end
  callback.body, callback.functions, callback.may_bail_out = b.block, {}, b.may_bail_out
  if b.may_bail_out then
    table.insert(b.block, 1, { op = "heap_begin", where = callback.where })
    heap_reuse(callback, b.starts)
  end
  collect_functions(callback, b.block)
  for _, func in ipairs(callback.functions) do
    if func.recursive then
      check_reentrant(b, func)
    end
  end
end
