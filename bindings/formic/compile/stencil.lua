-- Lists the offsets of the other cells within a reach of one, in the order of a set.

---Among hexagons an offset is that from an even row. From an odd one, those that `lean` lie one farther to the right.
---@param space { axes: string[], hexagons: any }
---@param reach integer
---@param manhattan boolean
---@return { [integer]: integer, lean?: boolean }[] offsets
return function(space, reach, manhattan)
  local offsets, deep = {}, space.axes[3] and reach or 0
  for dz = 0 - deep, deep do
    for dy = 0 - reach, reach do
      local indent = space.hexagons and math.abs(dy) / 2 or 0
      for dx = math.floor(indent) - reach, reach - math.ceil(indent) do
        local steps = math.abs(dx) + math.abs(dy) + math.abs(dz)
        if steps > 0 and (not manhattan or steps <= reach) then
          offsets[#offsets + 1] = { dx, dy, space.axes[3] and dz, lean = indent % 1 ~= 0 }
        end
      end
    end
  end
  return offsets
end
