-- The step that a heading makes.
local C = require("formic.base.ffi")

---@param distance number
---@param heading number
---@param pitch number|false
---@return number dx, number dy, number? dz
return function(distance, heading, pitch)
  local level = pitch and distance * C.fm_cos_heading(pitch) or distance
  local dx, dy = level * C.fm_sin_heading(heading), -level * C.fm_cos_heading(heading)
  return dx, dy, pitch and distance * C.fm_sin_heading(pitch) or nil
end
