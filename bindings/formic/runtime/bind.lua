-- Ties a loaded model to its open world: makes the views, and a function to run each layer.
local C = require("formic.base.ffi")
local callers = require("formic.language.callers")
local constants = require("formic.base.constants")
local ffi = require("ffi")
local fresh = require("formic.base.fresh")
local session = require("formic.language.session")
local verbs = require("formic.language.verbs")

local model, world = session.model, session.world
local cells = {}
session.cells = constants(cells)

local columns_of = require("formic.runtime.columns")
local methods = require("formic.runtime.methods")

---@param declaration formic.KindDeclaration|formic.ChannelDeclaration
---@param subject formic.Subject
---@param on table
---@param members table It gains the verbs and members of the declaration's handle.
---@return table members
local function verbs_of(declaration, subject, on, members)
  on.declaration = declaration
  on = methods.receiver(on)
  for name, verb in pairs(verbs.of[subject]) do
    members[name] = verb.member and verb.run(on) or methods.make(verb, on)
  end
  return members
end

cells.columns = columns_of(model.space.fields, world.cell, "a cell")
cells._own = fresh("formic.runtime.row_views").cell("own")
for _, access in ipairs({ "other", "full" }) do
  local make = fresh("formic.runtime.row_views").cell(access)
  cells["_" .. access] = fresh("formic.runtime.cell_sets")(make, access == "full")
end

for _, kind in ipairs(model.kinds) do
  local members, pointer = kind.members, world.kinds + kind.number
  verbs_of(kind, "kind", {}, members)
  members._pointer, members._declaration = pointer, kind
  members._mirrored, members._presence = pointer.presence.cells ~= nil, ffi.cast("fmi_mirror *", pointer.presence)
  members._columns = columns_of(kind.fields, pointer.table, require("formic.base.wording").a(kind.name), pointer)
  members._own = fresh("formic.runtime.row_views").entity(kind, "own")
  members._other =
    fresh("formic.runtime.lists")(kind.handle, fresh("formic.runtime.row_views").entity(kind, "other"), false)
  members._full =
    fresh("formic.runtime.lists")(kind.handle, fresh("formic.runtime.row_views").entity(kind, "full"), true)
end

for _, link in ipairs(model.links) do
  require("formic.runtime.bind_links")(link)
end

local globals = columns_of(model.globals, world.globals, "model:globals")
session.globals = globals

---@param name string That of a global.
local function before_write(name)
  if not callers.is_free(session.context) then
    local advice = callers.mode() ~= "measure" and not globals.named[name].field.shape
    callers.forbid(("writing the global `%s`"):format(name), advice and "add to it with world:increase" or nil)
  end
  session.registers.changed = 1
end

---@type table<string, any> The view of each global that is an array, or false.
local global_arrays = constants({}, function(name)
  local column = globals.named[name]
  return column.field.shape and fresh("formic.runtime.array_view")(column, "global", before_write)(0) or false
end)

require("formic.model.api").connect(model, {
  get = function(name)
    return global_arrays[name] or (globals.named[name].get(0))
  end,
  set = function(name, ...) -- see array_column.lua
    local column = globals.named[name]
    before_write(name)
    column.set(0, (...))
  end,
  show = function()
    return ffi.string(C.fmi_show_row("globals", world.globals, nil).text)
  end,
  verbs = function(channel)
    local on =
      { label = tostring(channel.handle), number = channel.number, rally = channel.rally, handle = channel.handle }
    return verbs_of(channel, "channel", on, {})
  end,
  random = methods.make(verbs.of.math.random, methods.receiver({ label = "math" })),
})

---@class formic.Bound
local bound = {
  ---@type table<integer, formic.Turns> By the core's number for a layer; the setup is -1.
  layers = {},
  ---@type formic.Turns[]
  measures = {},
  ---@type table<integer, fun(): boolean>
  applies = {},
  alone = fresh("formic.runtime.turns").alone,
}

for _, action in ipairs(model.actions) do
  action.members._emit, bound.applies[action.number] = fresh("formic.runtime.action")(action)
end
for _, event in ipairs(model.events) do
  event.members._handle = fresh("formic.runtime.event")(event)
end
for i, layer in ipairs(model.layers) do
  local turns = fresh("formic.runtime.turns")
  bound.layers[i - 1] = (turns[layer.type] or turns.alone)(layer)
end
bound.layers[-1] = model.setup and bound.alone(model.setup)
for i, measure in ipairs(model.measures) do
  bound.measures[i] = bound.alone(measure)
end

return bound
