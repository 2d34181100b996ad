-- Lists the offsets of the other cells within a reach of one, in the order of a set.

---@param axes integer
---@param reach integer
---@param manhattan boolean
---@return integer[][] offsets
return function(axes, reach, manhattan)
  local offsets, deep = {}, axes == 3 and reach or 0
  for dz = 0 - deep, deep do
    for dy = 0 - reach, reach do
      for dx = 0 - reach, reach do
        local steps = math.abs(dx) + math.abs(dy) + math.abs(dz)
        if steps > 0 and (not manhattan or steps <= reach) then
          offsets[#offsets + 1] = { dx, dy, axes == 3 and dz or nil }
        end
      end
    end
  end
  return offsets
end
