-- Answers a host that wants its model as C. It runs in the state that loaded the model.
local session = require("formic.language.session")

---@class formic.NativeCode
---@field source? string Nil if nothing compiles.
---@field scratch formic.Scratch
---@field refusals table<integer, formic.Refusal>
---@field actions { name: string, where: string, refusal?: formic.Refusal }[]
---@field measures { name: string, where: string, refusal?: formic.Refusal }[]
---@field handlers { name: string, where: string, refusal?: formic.Refusal }[]
---@field slow_handler? formic.Refusal That of the first which is not compiled.
---@field slow_actions table<integer, integer> By a compiled layer's place, one that it emits and that is not compiled.
---@field listing? string The intermediate form, if it was asked for.

---@class formic.NativeRequest
---@field skipped formic.Skipped
---@field seconds number
---@field tunables? formic.Tunable[]
---@field listing? boolean

-- The model runs between slices, so a slice ends only in code that the model does not use.
local COMPILER = "@bindings/formic/compile/"

local OPTIONS = { parameters = "world->variables", most_scratch = 2 ^ 30 }

local ALONE = { full = true, measure = true, sequential = true }

---@type thread? The compilation that is under way.
local task

---@type table<string, formic.Packed> What a library will look for as it is loaded.
local lent = {} -- luacheck: ignore 241

---@param callbacks formic.Callback[]
---@return formic.Scratch
local function scratch_of(callbacks)
  local all = { ways = 0, scans = 0, lists = 0, parallel_lists = 0 }
  for _, callback in ipairs(callbacks) do
    local scratch, alone = callback.code.scratch, ALONE[callback.mode]
    local lists = alone and "lists" or "parallel_lists"
    all.ways, all.scans = math.max(all.ways, scratch.ways or 0), math.max(all.scans, scratch.scans or 0)
    all[lists] = all[lists] + scratch.bytes
  end
  return all
end

---@param request formic.NativeRequest
---@return formic.NativeCode
local function compile(request)
  local driver, module = require("formic.compile.driver"), require("formic.compile.emit.native.module")
  local options = driver.options("c", function(callback)
    return require("formic.compile.emit.native.callback")(callback, OPTIONS)
  end)
  options.partly = true
  options.variable = require("formic.compile.tunables").choose(request.tunables)
  local all = driver.model(session.model, options, request.skipped)
  local callbacks, listings = module.callbacks(all), {}
  local code = { refusals = all.refusals, actions = {}, slow_actions = {}, scratch = scratch_of(callbacks) }
  for _, layer in ipairs(all.layers) do
    local performed = driver.performed(layer)
    for i, action in ipairs(session.model.actions) do
      code.slow_actions[layer.place] = performed[action] and all.action_refusals[i] and i
        or code.slow_actions[layer.place]
    end
  end
  for i, action in ipairs(session.model.actions) do
    code.actions[i] = { name = action.name, where = action.where, refusal = all.action_refusals[i] }
  end
  code.handlers = {}
  for i, event in ipairs(session.model.events) do
    local refusal = all.handler_refusals[event.handler] or all.refusals[1]
    code.handlers[i] = { name = event.name, where = event.handler.where, refusal = refusal }
    code.slow_handler = code.slow_handler or refusal
  end
  code.measures = {}
  for i, measure in ipairs(session.model.measures) do
    code.measures[i] = { name = measure.name, where = measure.where, refusal = all.measure_refusals[i] }
  end
  for _, callback in ipairs(request.listing and callbacks or {}) do
    for _, part in ipairs(callback.handlers or { callback }) do
      listings[#listings + 1] = require("formic.compile.ir.print")(part)
    end
  end
  for place = 0, request.listing and #session.model.layers or -1 do
    local refusal = all.refusals[place]
    listings[#listings + 1] = refusal
      and ("layer%d stays on LuaJIT: %s: %s"):format(place, refusal.where, refusal.reason)
  end
  local data, parts =
    require("formic.compile.emit.native.data"), { callbacks[1] and module.source(all, "fmi_host_apply") }
  for i, block in ipairs(data.blocks(callbacks)) do
    parts[i + 1], lent[block.name] = data.borrowing(block), block
  end
  code.source = parts[1] and table.concat(parts)
  code.listing = table.concat(listings, "\n\n")
  return code
end

---Begins a compilation or goes on with it, for about `seconds`.
---@param request formic.NativeRequest
---@return formic.NativeCode? code Nil if it needs more time.
return function(request)
  -- This code runs once, so compiling it would cost more than it saves.
  local compiling = jit.status()
  jit.off()
  task = task or coroutine.create(function()
    return compile(request)
  end)
  local ok, result = pcall(require("formic.core").resume_for, task, request.seconds, COMPILER)
  if compiling then
    jit.on()
  end
  if not ok or result then
    task = nil
  end
  return not ok and error(result, 0) or result
end
