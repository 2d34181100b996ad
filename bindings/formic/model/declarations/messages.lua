-- `model:message`, `model:on` and `model:controller`.
local check = require("formic.language.check")
local declaring = require("formic.model.declaring")
local errors = require("formic.language.errors")
local events = require("formic.model.events")
local fields = require("formic.model.fields")
local handles = require("formic.language.handles")
local wording = require("formic.base.wording")

---@class formic.MessageOutline
---@field fields formic.Field[] Their types include "string".
---@field handled boolean

---@class formic.ControllerDeclaration
---@field rate number
---@field initialize? function
---@field update? function
---@field on table<string, function>
---@field where string

local HEARD = { "click", "complete", "died", "key", "statistics" }
local BUILT_IN = { "pause", "reset", "resume", "spawn", "step", unpack(HEARD) }

---@param model formic.Declarations
---@param on any
---@return table<string, function>
local function listeners(model, on)
  local names = { unpack(HEARD) }
  for _, name in ipairs(wording.names(model.messages)) do
    names[#names + 1] = name
  end
  for name, listener in pairs(check.type(on, "table", "`on` of the controller")) do
    check.type(listener, "function", "on." .. check.choice(name, names, "a message that the controller hears"))
  end
  return on
end

---@type table<string, formic.Declarer>
local declare = {}

function declare.message(model, name, types)
  if model.messages[check.name(name, "model:message")] then
    errors.fail('the message "%s" is declared twice', name)
  end
  for _, taken in ipairs(BUILT_IN) do
    if name == taken then
      errors.fail('the message "%s" is built in; choose another name', name)
    end
  end
  types = types == nil and {} or check.type(types, "table", ('the fields of the message "%s"'):format(name))
  local list = fields.add({}, types, name, { strings = true, scalar = "a field of a message" })
  model.messages[name] = { fields = list, handled = false }
end

function declare.on(model, name, func)
  if handles.is(name, "event") then
    return events.handle(model, name, func)
  elseif not model.messages[name] then
    local advice = wording.suggest(name, wording.names(model.messages))
    for _, event in ipairs(model.events) do
      advice = event.name == name and "for the event of that name, give what model:event returned" or advice
    end
    local format = "model:on needs a message from model:message first, or an event, got %s; %s"
    errors.fail(format, wording.describe(name), advice)
  elseif model.handlers[name] then
    errors.fail('the message "%s" is handled twice', name)
  end
  model.handlers[name] =
    { func = declaring.callback(model, func, "the last argument of model:on"), where = errors.where() }
  model.messages[name].handled = true
end

function declare.controller(model, options)
  check.options(options, { "rate", "initialize", "update", "on" }, "model:controller")
  model.controller = {
    rate = check.between(options.rate or 60, 0.001, 10000, "the controller's rate"),
    initialize = options.initialize and check.type(options.initialize, "function", "`initialize`"),
    update = options.update and check.type(options.update, "function", "`update`"),
    on = listeners(model, options.on or {}),
    where = errors.where(),
  }
end

return declare
