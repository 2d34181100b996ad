-- Points a view of a cell at another.
local space = require("formic.language.session").space

local coordinates = space.coordinates

---@param cell any
---@param index integer
return function(cell, index)
  local x, y, z = coordinates(index)
  cell._cell, cell._x, cell._y = index, x, y
  if z then
    cell._z = z
  end
end
