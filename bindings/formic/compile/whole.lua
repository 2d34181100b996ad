-- Translates as much of a model as will go, and says what kept the rest on LuaJIT.
local translate = require("formic.compile.translate")

---@class formic.Translation
---@field model formic.Declarations
---@field layers formic.Unit[] Each has its `layer`, and its `number` unless it is the setup.
---@field actions formic.Unit[][] For each action, a unit for each kind of source that translates.
---@field refusals table<integer, formic.Refusal> By the layer's place in the model, with the setup at 0.
---@field action_refusals table<integer, formic.Refusal>

---@param translation formic.Translation
---@param action formic.ActionDeclaration
---@param kind formic.KindDeclaration
---@return boolean
local function is_emitted(translation, action, kind)
  for _, unit in ipairs(translation.layers) do
    if unit.uses[("emit %d from %d"):format(action.number, kind.number)] then
      return true
    end
  end
  return false
end

---An action is tried for every kind of source, though it is usually written for one.
---@param translation formic.Translation
---@param action formic.ActionDeclaration
---@param new_target fun(unit: formic.Unit): formic.Target
---@return formic.Unit[], formic.Refusal?
local function translate_action(translation, action, new_target)
  local units, needed, any = {}, nil, nil
  for _, kind in ipairs(translation.model.kinds) do
    local emitted = is_emitted(translation, action, kind)
    if emitted or next(translation.refusals) then
      local prefix = ("apply%d_%d"):format(action.number, kind.number)
      local unit, refusal = translate(translation.model, { prefix = prefix, action = action, kind = kind }, new_target)
      units[#units + 1], needed, any = unit, needed or emitted and refusal or nil, any or refusal
    end
  end
  return units, needed or #units == 0 and any or nil
end

---@param model formic.Declarations
---@param new_target fun(unit: formic.Unit): formic.Target
---@param skipped? table<integer, boolean> Layers to leave alone, by their place.
---@return formic.Translation
return function(model, new_target, skipped)
  local translation = { model = model, layers = {}, actions = {}, refusals = {}, action_refusals = {} }
  for place = 0, #model.layers do
    local layer = model.layers[place] or model.setup
    if layer and skipped and skipped[place] then
      translation.refusals[place] = { where = layer.where, reason = "it is pinned to another back end" }
    elseif layer and layer.type ~= "diffuse" then
      local unit, refusal =
        translate(model, { prefix = "layer" .. place, layer = layer, kind = layer.kind }, new_target)
      if unit then
        unit.layer, unit.number = layer, place > 0 and place - 1 or nil
      end
      translation.layers[#translation.layers + 1], translation.refusals[place] = unit, refusal
    end
  end
  for i, action in ipairs(model.actions) do
    translation.actions[i], translation.action_refusals[i] = translate_action(translation, action, new_target)
  end
  return translation
end
