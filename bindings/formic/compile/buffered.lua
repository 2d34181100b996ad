-- What a buffered action returns, in compiled code: see runtime/buffered.lua.
local flow = require("formic.compile.flow")
local numbers = require("formic.compile.numbers")
local runtime = require("formic.runtime.buffered")
local text = require("formic.text")
local values = require("formic.compile.values")

local MISUSE = runtime.MISUSE

local buffered = {}

---@param atom formic.Atom
---@return boolean
local function is_buffered(atom)
  return atom.sort == "buffered"
end

---@param atom formic.Atom
---@return boolean
local function is_other(atom)
  return atom.sort ~= "buffered"
end

---@param atom formic.Atom
---@return boolean
local function is_boolean(atom)
  return atom.sort == "boolean"
end

---@param unit formic.Unit
---@return formic.Value
function buffered.result(unit)
  return values.of(unit:atom("buffered", { sort = "buffered", description = text.describe(runtime.result) }))
end

---Fails if a value that is about to be a condition is such a result.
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
local function as_nil(unit, value)
  return flow.branch(unit, values.test(value, is_buffered), function()
    return { values.none }
  end, function()
    return { values.narrow(value, is_other) }
  end)[1]
end

---Such a result equals nil, and cannot be compared with true or false.
---@param unit formic.Unit
---@param a formic.Value
---@param b formic.Value
---@return formic.Value a, formic.Value b
function buffered.compared(unit, a, b)
  if not (values.may_be(a, "buffered") or values.may_be(b, "buffered")) then
    return a, b
  end
  unit:fail_if(numbers.both(values.test(a, is_buffered), values.test(b, is_boolean)), "%s", MISUSE)
  unit:fail_if(numbers.both(values.test(b, is_buffered), values.test(a, is_boolean)), "%s", MISUSE)
  return as_nil(unit, a), as_nil(unit, b)
end

return buffered
