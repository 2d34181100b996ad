-- The methods of native/target.lua for math.frexp and math.ldexp, which every C library gets exactly right.

---@class formic.Target
local Target = {}

---@param x string
---@return string fraction, string exponent
function Target:frexp(x)
  local exponent = ("%s != 0 && fmn_finite(%s) ? __builtin_ilogb(%s) + 1 : 0"):format(x, x, x)
  return ("__builtin_frexp(%s, (int[1]){0})"):format(x), exponent
end

---@param x string
---@param exponent string It fits an int.
---@return string
function Target:ldexp(x, exponent)
  return ("__builtin_ldexp(%s, %s)"):format(x, exponent)
end

return Target
