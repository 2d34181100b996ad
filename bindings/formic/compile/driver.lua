-- Runs the compiler on a callback, or on all of a model: lower and infer, then the passes, then an emitter.
local Failure = require("formic.base.failure")
local compile_handlers = require("formic.compile.handlers")
local copy = require("formic.base.copy")
local ir = require("formic.compile.ir.instructions")
local lower = require("formic.compile.lower.callback")
local passes = require("formic.compile.passes")

---@class formic.CompileOptions: formic.LoweringOptions
---@field target "c"|"opencl"
---@field checked? boolean The intermediate form is checked after each stage.
---@field partly? boolean Some handlers may be compiled while others stay on LuaJIT.
---@field emit? fun(callback: formic.Callback): any Gives the callback's `code`, or raises a formic.Refusal.

---@class formic.Compilation
---@field model formic.Declarations
---@field layers formic.Callback[] Each has its `place` in the model, with the setup at 0.
---@field actions formic.Callback[][] For each action, one for each kind of source that compiles.
---@field measures formic.Callback[] Each has its `number`.
---@field refusals table<integer, formic.Refusal> By the layer's place.
---@field action_refusals table<integer, formic.Refusal>
---@field handler_refusals table<formic.LayerDeclaration, formic.Refusal>
---@field measure_refusals table<integer, formic.Refusal>

---What to leave alone: layers by their place, and the `measures`.
---@alias formic.Skipped table<integer|"measures", boolean>

local driver = {}

---@param target "c"|"opencl"
---@param emit? fun(callback: formic.Callback): any
---@return formic.CompileOptions options As the environment has them.
function driver.options(target, emit)
  local without = passes.parse(os.getenv("FORMIC_SKIP_PASSES"))
  return { target = target, emit = emit, without = without, checked = os.getenv("FORMIC_CHECK_IR") ~= nil }
end

---@param layer? formic.LayerDeclaration
---@return formic.Mode
local function mode_of(layer)
  if not layer then
    return "apply"
  end
  return layer.type == "measure" and "measure"
    or not layer.order and "full"
    or layer.order ~= "together" and "sequential"
    or layer.type == "cells" and "cell"
    or "parallel"
end

---@param model formic.Declarations
---@param callback table Its `name`, and its `layer`, or its `action` and the `kind` of source.
---@param options formic.CompileOptions
---@return formic.Callback? callback, formic.Refusal? refusal
function driver.callback(model, callback, options)
  local layer = callback.layer
  callback.model, callback.mode, callback.kind = model, mode_of(layer), layer and layer.kind or callback.kind
  callback.where = (layer or callback.action).where
  local ok, problem = xpcall(function()
    if layer and layer.handlers then
      local lowering = copy(options)
      lowering.emit = nil
      compile_handlers(callback, function(handler)
        return driver.callback(model, handler, lowering)
      end, options.partly)
    else
      lower(callback, options)
      passes.run(callback, options)
    end
    callback.code = options.emit and options.emit(callback)
  end, function(raised)
    raised = Failure.is(raised) and tostring(raised) or raised
    return type(raised) == "string" and options.checked and debug.traceback(raised) or raised
  end)
  if ok then
    return callback, nil
  elseif type(problem) == "table" then
    return nil, problem
  end
  local advice = "this is a fault of formic's, and the result on LuaJIT is right; please report it"
  return nil, { where = callback.where, reason = "the compiler failed: " .. problem, advice = advice }
end

---@param callback formic.Callback
---@param performed? table To add to.
---@return table<formic.ActionDeclaration, table<formic.KindDeclaration, boolean>> performed The sources of each action.
function driver.performed(callback, performed)
  performed = performed or {}
  ir.walk_all(callback, function(instruction)
    if instruction.op == "perform" then
      performed[instruction.action] = performed[instruction.action] or {}
      performed[instruction.action][instruction.kind] = true
    end
  end)
  return performed
end

---An action is tried for every kind of source if a layer on LuaJIT may emit it, though it is usually for one.
---@param all formic.Compilation
---@param action formic.ActionDeclaration
---@param sources table<formic.KindDeclaration, boolean> In compiled layers.
---@param options formic.CompileOptions
---@return formic.Callback[], formic.Refusal?
local function compile_action(all, action, sources, options)
  local callbacks, needed, any = {}, nil, nil
  for _, kind in ipairs(all.model.kinds) do
    if sources[kind] or next(all.refusals) then
      local name = ("apply%d_%d"):format(action.number, kind.number)
      local callback, refusal = driver.callback(all.model, { name = name, action = action, kind = kind }, options)
      callbacks[#callbacks + 1], needed, any = callback, needed or sources[kind] and refusal or nil, any or refusal
    end
  end
  return callbacks, needed or #callbacks == 0 and any or nil
end

---An `apply` on LuaJIT may print, so a layer that calls one at once must not be undone and done again.
---@param all formic.Compilation
local function refuse_repeats(all)
  for i = #all.layers, 1, -1 do
    local layer = all.layers[i]
    local performed = layer.may_bail_out and layer.mode ~= "parallel" and driver.performed(layer) or {}
    for number, action in ipairs(all.model.actions) do
      if performed[action] and all.action_refusals[number] then
        all.refusals[table.remove(all.layers, i).place] = all.action_refusals[number]
        break
      end
    end
  end
end

---Compiles as much of a model as will go, and says what kept the rest on LuaJIT.
---@param model formic.Declarations
---@param options formic.CompileOptions
---@param skipped? formic.Skipped
---@return formic.Compilation
function driver.model(model, options, skipped)
  local all, performed = { model = model, layers = {}, actions = {}, refusals = {}, action_refusals = {} }, {}
  all.handler_refusals = {}
  for place = 0, #model.layers do
    local layer = model.layers[place] or model.setup
    if layer and skipped and skipped[place] then
      all.refusals[place] = { where = layer.where, reason = "it is pinned to another back end" }
    elseif layer and layer.type ~= "diffuse" then
      local attempt = { name = "layer" .. place, layer = layer, place = place }
      local callback, refusal = driver.callback(model, attempt, options)
      all.handler_refusals = attempt.refusals or all.handler_refusals
      all.layers[#all.layers + 1], all.refusals[place] = callback, refusal
      performed = callback and driver.performed(callback, performed) or performed
    end
  end
  for i, action in ipairs(model.actions) do
    all.actions[i], all.action_refusals[i] = compile_action(all, action, performed[action] or {}, options)
  end
  refuse_repeats(all)
  all.measures, all.measure_refusals = {}, {}
  for i, measure in ipairs(skipped and skipped.measures and {} or model.measures) do
    local callback = { name = "measure" .. i, layer = measure, number = i }
    all.measures[#all.measures + 1], all.measure_refusals[i] = driver.callback(model, callback, options)
  end
  return all
end

return driver
