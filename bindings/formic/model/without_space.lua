-- Finishes a model that has declared no space.
local copy = require("formic.base.copy")
local errors = require("formic.language.errors")
local no_space = require("formic.language.no_space")

---@param where string
---@param what string
---@param instead? string
local function refuse(where, what, instead)
  errors.fail_at(where, "%s", no_space.complaint(what, instead))
end

---@param model formic.Declarations
return function(model)
  for _, kind in ipairs(model.kinds) do
    if kind.solid or kind.continuous then
      local option = kind.solid and "solid" or "continuous"
      refuse(kind.where, ('the %s kind "%s"'):format(option, kind.name), ("leave out `%s`"):format(option))
    end
  end
  for _, channel in ipairs(model.channels) do
    refuse(channel.where, tostring(channel.handle))
  end
  for _, action in ipairs(model.actions) do
    if action.target == "cell" then
      refuse(action.where, "an action on a cell")
    end
  end
  for _, event in ipairs(model.events) do
    if event.target == "cell" then
      refuse(event.where, "an event on a cell")
    end
  end
  for _, layer in ipairs(model.layers) do
    if layer.type == "cells" or layer.type == "diffuse" then
      refuse(layer.where, "model:" .. layer.type)
    end
  end
  for _, brush in ipairs(model.brushes) do
    refuse(brush.where, "model:brush", "use model:button")
  end
  model.space = copy(no_space.SPACE) --[[@as any]]
  model.space.fields, model.space.where = {}, model.where
end
