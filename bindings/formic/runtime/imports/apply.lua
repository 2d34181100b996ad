-- `world:spawn_from` and `world:link_from`. Each makes a plan of its source, and has the core apply it.
local C = require("formic.base.ffi")
local counted = require("formic.language.results").count
local remembered = require("formic.runtime.imports.remembered")

local apply = {}

---@param context any
---@param kind any Its handle.
---@param source any
---@param columns any
---@return integer count
function apply.spawn_from(context, kind, source, columns)
  local plan = remembered(require("formic.runtime.imports.plan_spawn"), kind._declaration, source, columns)
  return (counted(C.fmi_spawn_from(context, kind._pointer, plan.bytes, plan.name)))
end

---@param context any
---@param link any Its handle.
---@param source any
---@param options any
---@return integer made, integer loops, integer repeats
function apply.link_from(context, link, source, options)
  local plan = remembered(require("formic.runtime.imports.plan_links"), link._declaration, source, options)
  return counted(C.fmi_link_from(context, link._pointer, plan.bytes, plan.name)), context.second, context.third
end

return apply
