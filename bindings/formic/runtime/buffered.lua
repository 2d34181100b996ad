-- What a buffered action returns. It equals nil, but unlike nil it can be recognised wherever the model takes it, and
-- so be refused as a condition, which would never hold.
local errors = require("formic.runtime.errors")
local ffi = require("ffi")

local istype, type = ffi.istype, type
local Result = ffi.typeof("struct {}")

local buffered = {
  MISUSE = "this action is buffered until its layer ends, so it has no result to test; "
    .. "read `refused` in the next tick, "
    .. 'put what depends on it in an action\'s `apply`, or give the layer order = "shuffled"',
}

ffi.metatype(Result, {
  __eq = function(a, b)
    if type(a) == "boolean" or type(b) == "boolean" then
      errors.fail("%s", buffered.MISUSE)
    end
    return (type(a) == "nil" or istype(Result, a)) and (type(b) == "nil" or istype(Result, b))
  end,
  __index = function(_, key)
    if key ~= "_role" then
      errors.fail("attempt to index the result of a buffered action")
    end
  end,
  __tostring = function()
    return "nil"
  end,
})

buffered.result = Result()

---@generic T
---@param value T
---@return T
function buffered.test(value)
  if type(value) == "cdata" and istype(Result, value) then
    errors.fail("%s", buffered.MISUSE)
  end
  return value
end

---A model's `assert`.
---@param ... any
---@return any ...
function buffered.assert(...)
  buffered.test((...))
  return assert(...)
end

return buffered
