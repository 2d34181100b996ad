-- Completes a model's events. Their handlers make up one layer, which comes first.
local C = require("formic.base.ffi")
local declaring = require("formic.model.declaring")
local errors = require("formic.language.errors")
local spaces = require("formic.language.spaces")

local SPARE = 1024

local events = {}

---Gives an event the usual capacity if it has none, once its targets can be counted.
---@param model formic.Declarations
---@param event formic.EventDeclaration
function events.size(model, event)
  local targets = event.kind and event.kind.capacity
    or event.target == "world" and 1
    or model.space and spaces.of(model.space).cells
  event.capacity = event.capacity or targets and math.min(targets + SPARE, C.FMI_MAX_EVENTS)
  event.members.capacity = event.capacity
end

---@param model formic.Declarations
---@param handle any That of an event.
---@param func any
function events.handle(model, handle, func)
  for _, event in ipairs(model.events) do
    if rawequal(event.handle, handle) then
      if event.handler then
        errors.fail("%s is handled twice", tostring(handle))
      end
      func = declaring.callback(model, func, "the last argument of model:on")
      event.handler = { type = "on", func = func, event = event, where = errors.where() }
      return
    end
  end
  errors.fail("%s belongs to another model", tostring(handle))
end

---@param model formic.Declarations Its file has returned.
function events.finish(model)
  local handlers = {}
  for i, event in ipairs(model.events) do
    events.size(model, event)
    handlers[i] = event.handler
    if not event.handler then
      local format = "%s has no handler; give it one with model:on(Event, function(world, target, args) ... end)"
      errors.fail_at(event.where, format, tostring(event.handle))
    end
  end
  if handlers[1] then
    table.insert(model.layers, 1, { type = "events", handlers = handlers, backend = "auto", where = handlers[1].where })
  end
end

return events
