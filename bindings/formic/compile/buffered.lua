-- The guards of runtime/buffered.lua, in compiled code.
local flow = require("formic.compile.flow")
local values = require("formic.compile.values")

local MISUSE = require("formic.runtime.buffered").MISUSE
local ACTORS = { entity = true, world = true, channel = true, action = true }

local buffered = {}

---@param atom formic.Atom
---@return boolean
local function is_other(atom)
  return atom.sort ~= "buffered"
end

---@param unit formic.Unit
---@param call formic.Node
---@param subject formic.Atom The callee, or what a method is called on.
---@param results formic.Value[]
---@return formic.Value[]
function buffered.outcome(unit, call, subject, results)
  if call.acts and ACTORS[subject.sort] and (unit.mode == "parallel" or unit.mode == "cell") then
    return { values.of(unit:atom("buffered", { sort = "buffered" })) }
  end
  return results
end

---@param unit formic.Unit
---@param value formic.Value
---@return formic.Value
function buffered.test(unit, value)
  return unit:expect(value, is_other, function()
    return MISUSE
  end)
end

---@param unit formic.Unit
---@param value formic.Value
---@return formic.Value
function buffered.plain(unit, value)
  if not values.may_be(value, "buffered") then
    return value
  end
  return flow.branch(unit, values.test(value, is_other), function()
    return { values.narrow(value, is_other) }
  end, function()
    return { values.none }
  end)[1]
end

return buffered
