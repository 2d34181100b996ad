-- Emits and applies one of a model's own actions. Compiled anew for each: see base/fresh.lua.
local C = require("formic.base.ffi")
local aim_cell = require("formic.runtime.aim_cell")
local columns_of = require("formic.runtime.columns")
local ffi = require("ffi")
local methods = require("formic.runtime.methods")
local session = require("formic.language.session")
local verbs = require("formic.language.verbs")
local view = require("formic.runtime.view")
local world = require("formic.runtime.world")

local context = session.context

---@param action formic.ActionDeclaration
---@return fun(source: any, target: any, args: any): boolean? emit, fun(): boolean apply Applies `context.act`.
return function(action)
  local name, number, aim, func = action.name, action.number, action.target, action.apply
  local label, target_kind = ('the action "%s"'):format(name), action.kind and action.kind.handle
  local columns = columns_of(action.fields, session.world.actions[number].args, label)

  local Args, readers = ffi.typeof("struct {}"), {}
  for _, column in ipairs(columns.list) do
    readers[column.field.name] = function()
      return (column.decode(context.act.args[column.number]))
    end
  end
  view.define(Args, {
    role = "args",
    on = methods.receiver({ label = "the arguments of " .. label }),
    fields = action.fields,
    readers = readers,
    show = function()
      return C.fmi_show_row(name, session.world.actions[number].args, context.act.args)
    end,
  })
  local args = Args()

  local sources = {}
  for _, kind in ipairs(session.model.kinds) do
    sources[kind.number] = kind.handle._own(0)
  end
  ---@type any
  local party = aim == "cell" and session.cells._own(0, 0, 0) or target_kind and target_kind._own(0)

  ---@return boolean
  local function apply()
    local act = context.act
    local source = sources[act.source.kind]
    source._slot = act.source.slot
    if aim == "cell" then
      aim_cell(party, act.cell)
    elseif party then
      party._slot = act.target.slot
    end
    return func(source, party or source, args, world) ~= false
  end

  local on = methods.receiver({
    label = label,
    number = number,
    aim = aim,
    target = target_kind,
    args = columns,
    takes_none = #action.fields == 0,
    apply = apply,
  })
  return methods.make(verbs.of.action.call, on), apply
end
