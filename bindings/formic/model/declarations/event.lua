-- `model:event`. Its handler comes by `model:on`: see model/events.lua.
local check = require("formic.language.check")
local declaring = require("formic.model.declaring")
local errors = require("formic.language.errors")
local events = require("formic.model.events")
local fields = require("formic.model.fields")
local handles = require("formic.language.handles")
local verbs = require("formic.language.verbs")
local wording = require("formic.base.wording")

---@class formic.EventDeclaration
---@field name string
---@field number integer From 0.
---@field target "world"|"cell"|"entity"
---@field kind? formic.KindDeclaration
---@field capacity integer That of one on cells may be missing until the space is declared.
---@field fields formic.Field[]
---@field handler formic.LayerDeclaration Missing until `model:on`.
---@field handle any
---@field members table
---@field where string

---@type table<string, formic.Declarer>
local declare = {}

function declare.event(model, name, options)
  local what = ('the event "%s"'):format(declaring.unused(model.events, name, "event"))
  check.options(options, { "target", "args", "capacity" }, what)
  local kind = declaring.kind_of(model, options.target)
  if not kind and options.target ~= "cell" and options.target ~= "world" then
    errors.fail('the target of %s must be a kind, "cell" or "world", got %s', what, wording.describe(options.target))
  end
  local handle, members = handles.new("event", name)
  for _, verb in pairs(verbs.of.event) do
    if not verb.member then
      members[verb.name] = function()
        handles.too_early(what)
      end
    end
  end
  table.insert(model.events, {
    name = name,
    number = #model.events,
    target = kind and "entity" or options.target,
    kind = kind,
    capacity = options.capacity ~= nil and check.count(options.capacity, 0, "the capacity of " .. what) or nil,
    fields = fields.add({}, options.args, name, { scalar = "an argument of an event" }),
    handle = handle,
    members = members,
    where = errors.where(),
  })
  if kind then
    kind.has_events = true
  end
  events.size(model, model.events[#model.events])
  return handle
end

return declare
