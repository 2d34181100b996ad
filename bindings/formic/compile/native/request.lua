-- Answers a host that wants its model as C. It runs in the state that loaded the model.
local session = require("formic.runtime.session")

---@class formic.NativeCode
---@field source? string Nil if nothing translates.
---@field refusals table<integer, formic.Refusal>
---@field actions { name: string, where: string, refusal?: formic.Refusal }[]

---@param request { skipped: table<integer, boolean>, tunables?: formic.Tunable[] }
---@return formic.NativeCode
return function(request)
  -- This code runs once, so compiling it would cost more than it saves.
  local compiling = jit.status()
  jit.off()
  require("formic.compile.native.variables").choose(request.tunables)
  local translation =
    require("formic.compile.whole")(session.model, require("formic.compile.native.target").new, request.skipped)
  local code, anything = { refusals = translation.refusals, actions = {} }, #translation.layers > 0
  for i, action in ipairs(session.model.actions) do
    code.actions[i] = { name = action.name, where = action.where, refusal = translation.action_refusals[i] }
    anything = anything or #translation.actions[i] > 0
  end
  code.source = anything and require("formic.compile.native.module").source(translation, "fmi_host_apply") or nil
  if compiling then
    jit.on()
  end
  return code
end
