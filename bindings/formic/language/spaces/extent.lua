-- The offsets along one axis of the cells around one.
local floor, min = math.floor, math.min

---@param at integer
---@param size integer
---@param reach number
---@param wrap boolean
---@param by_offset boolean As formic.AreaLoop has it.
---@return integer first, integer last
return function(at, size, reach, wrap, by_offset)
  if not wrap then
    return 0 - min(reach, at), min(reach, size - 1 - at)
  elseif by_offset then
    return 0 - reach, reach
  end
  return 0 - min(reach, floor((size - 1) / 2)), min(reach, floor(size / 2))
end
