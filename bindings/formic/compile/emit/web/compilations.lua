-- Compiles a whole model for a page, again and again with different parameters left to vary. A callback is compiled
-- anew only if that changes one which it reads.
local driver = require("formic.compile.driver")
local emit = require("formic.compile.emit.native.callback")

---@class formic.WebCompilation: formic.Compilation
---@field problems string[] A line for each callback that does not compile.
---@field running table<string, boolean> The parameters that are read after the setup.

---@class formic.Attempt
---@field read table<string, formic.WebVariable|false> The parameters that it read, and as what.
---@field callback? formic.Callback
---@field refusal? formic.Refusal

---@type formic.NativeOptions
local OPTIONS = {
  parameters = "fmw_variables",
  most_scratch = 2 ^ 26, -- a browser gives a page its memory at once, and not as it is first used
  published = true,
}

---@param attempt formic.Attempt
---@param variables table<string, formic.WebVariable>
---@return boolean
local function still_holds(attempt, variables)
  for name, variable in pairs(attempt.read) do
    if variable ~= (variables[name] or false) then
      return false
    end
  end
  return true
end

---@param model formic.Declarations
---@param callback table As the driver takes it.
---@param variables table<string, formic.WebVariable>
---@param earlier formic.Attempt[] At this callback.
---@return formic.Attempt
local function attempt_at(model, callback, variables, earlier)
  for _, attempt in ipairs(earlier) do
    if still_holds(attempt, variables) then
      return attempt
    end
  end
  local attempt = { read = {} }
  local options = driver.options("c", function(lowered)
    return emit(lowered, OPTIONS)
  end)
  options.holds_files = true
  function options.variable(name)
    if model.params[name] then
      attempt.read[name] = variables[name] or false
    end
    return variables[name]
  end
  attempt.callback, attempt.refusal = driver.callback(model, callback, options)
  table.insert(earlier, attempt)
  return attempt
end

---@param model formic.Declarations
---@return fun(variables: table<string, formic.WebVariable>): formic.WebCompilation
return function(model)
  local attempts = {} ---@type table<string, formic.Attempt[]>
  return function(variables)
    local all = { model = model, layers = {}, actions = {}, measures = {}, problems = {}, running = {} }
    local performed = {}
    all.action_refusals = {} -- on a page, each is a problem
    local function add(list, callback, what)
      attempts[callback.name] = attempts[callback.name] or {}
      local attempt = attempt_at(model, callback, variables, attempts[callback.name])
      for name in pairs(callback.place ~= 0 and attempt.read or {}) do
        all.running[name] = true
      end
      local refusal = attempt.refusal
      if refusal then
        table.insert(all.problems, ("%s: in %s: %s; %s"):format(refusal.where, what, refusal.reason, refusal.advice))
      else
        table.insert(list, attempt.callback)
        driver.performed(attempt.callback, performed)
      end
    end
    for place = 0, #model.layers do
      local layer = model.layers[place] or model.setup
      if layer and layer.type ~= "diffuse" then
        local what = "model:" .. (layer.handlers and "on" or layer.type)
        add(all.layers, { name = "layer" .. place, layer = layer, place = place }, what)
      end
    end
    for i, action in ipairs(model.actions) do
      all.actions[i] = {}
      for _, kind in ipairs(model.kinds) do
        if performed[action] and performed[action][kind] then
          local apply = { name = ("apply%d_%d"):format(action.number, kind.number), action = action, kind = kind }
          add(all.actions[i], apply, ('the action "%s"'):format(action.name))
        end
      end
    end
    for i, measure in ipairs(model.measures) do
      add(
        all.measures,
        { name = "measure" .. i, layer = measure, number = i },
        ('the measure "%s"'):format(measure.name)
      )
    end
    return all
  end
end
