-- Gives an event its verbs, and calls its handler. Compiled anew for each: see base/fresh.lua.
local C = require("formic.base.ffi")
local columns_of = require("formic.runtime.columns")
local ffi = require("ffi")
local methods = require("formic.runtime.methods")
local session = require("formic.language.session")
local verbs = require("formic.language.verbs")
local view = require("formic.runtime.view")
local world = require("formic.runtime.world")

local context, registers, coordinates = session.context, session.registers, session.space.coordinates
local handled = ffi.cast("fmi_handled *", session.world.events.handled) --[[@as any]]

---@param event formic.EventDeclaration
---@param columns formic.Columns
---@param layout any The `fmi_table` of its arguments.
---@return any args The view of those of the event that is being handled.
local function args_of(event, columns, layout)
  local Args, readers = ffi.typeof("struct {}"), {}
  for _, column in ipairs(columns.list) do
    readers[column.field.name] = function()
      return (column.decode(handled.args[column.number]))
    end
  end
  view.define(Args, {
    role = "args",
    on = methods.receiver({ label = "the arguments of " .. columns.owner }),
    fields = event.fields,
    readers = readers,
    show = function()
      return C.fmi_show_row(event.name, layout, handled.args)
    end,
  })
  return Args()
end

---@param event formic.EventDeclaration
---@return fun() handle Runs the handler of the event that the core has made the one `handled`.
return function(event)
  local label, layout = tostring(event.handle), session.world.events.queues[event.number].listing
  local columns, kind = columns_of(event.fields, layout, label), event.kind and event.kind.handle
  local args, size = args_of(event, columns, layout), #event.fields * ffi.sizeof("double")
  local on = methods.receiver({
    label = label,
    declaration = event,
    handle = event.handle,
    number = event.number,
    aim = event.target,
    target = kind,
    args = columns,
    own_args = args,
    take_own_args = function()
      ffi.copy(context.values, handled.args, size)
    end,
  })
  for name, verb in pairs(verbs.of.event) do
    event.members[name] = verb.member and verb.run(on) or methods.make(verb, on)
  end

  local func, where, on_cell = event.handler.func, event.handler.where, event.target == "cell"
  return function()
    session.where, registers.epoch = where, bit.tobit(registers.epoch + 1)
    context.views, context.cursors = 0, 0
    if on_cell then
      func(world, session.cells._full.make(coordinates(handled.slot)), args)
    else
      func(world, kind and kind._full.make(handled.slot), args)
    end
  end
end
