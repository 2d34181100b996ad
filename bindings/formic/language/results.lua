-- What the core's answers mean to a verb. Each of these raises the core's error if the answer says there is one.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")

local PARALLEL = C.FMI_PARALLEL

local results = {}

---@param answer integer
---@return integer
function results.count(answer)
  if answer < 0 then
    errors.fail_core()
  end
  return answer
end

---@param answer number
---@return number
function results.number(answer)
  if answer ~= answer then
    errors.fail_core()
  end
  return answer
end

---@param on formic.Receiver
---@param answer integer From an action.
---@return boolean? done Nil if it was buffered.
function results.outcome(on, answer)
  if answer < 0 then
    errors.fail_core()
  elseif on.context.mode ~= PARALLEL then
    return answer ~= 0
  end
  return nil
end

---Refuses an action of an entity whose argument is nil.
---@param on formic.Receiver
---@param kind any The `fmi_kind *`.
---@param slot integer
---@return boolean?
function results.refuse(on, kind, slot)
  return (results.outcome(on, C.fmi_refuse(on.context, kind, slot)))
end

return results
