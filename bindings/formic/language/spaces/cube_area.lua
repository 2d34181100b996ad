-- The cells around one, plane by plane. Compiled anew for each shape and class of views: see base/fresh.lua.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local extent = require("formic.language.spaces.extent")
local session = require("formic.language.session")

local abs, floor, max, min = math.abs, math.floor, math.max, math.min
local arshift, band, rshift, tobit = bit.arshift, bit.band, bit.rshift, bit.tobit
local context = session.context

---@param declared { width: integer, height: integer, depth: integer, wrap: boolean }
---@param loop formic.AreaLoop
---@return formic.Area
return function(declared, loop)
  local WIDTH, HEIGHT, DEPTH, WRAP = declared.width, declared.height, declared.depth, declared.wrap
  local make, metric, by_offset = loop.make, loop.metric, loop.by_offset

  ---The places are those of a box, less its centre if that is left out. As in square_area.lua, there is no branch.
  ---@param set any
  ---@param at integer
  ---@return integer dx, integer dy, integer dz
  local function offsets_at(set, at)
    if by_offset then
      at = at + rshift(set._row - at - 1, 31)
    end
    local height = set._bottom - set._top + 1
    local row = tobit(floor((at + 0.5) * set._scale))
    local plane = tobit(floor((row + 0.5) / height))
    local dx = set._left + tobit(at - row * (set._right - set._left + 1))
    return dx, set._top + tobit(row - plane * height), set._front + plane
  end

  ---@param set any
  ---@param dx integer
  ---@param dy integer
  ---@param dz integer
  ---@return any cell
  local function cell_at(set, dx, dy, dz)
    local x, y, z = set._column + dx, set._line + dy, set._plane + dz
    if WRAP then
      x, y, z = x % WIDTH, y % HEIGHT, z % DEPTH
    end
    return (make(x, y, z))
  end

  local area = {}

  function area.member(set, at)
    local dx, dy, dz = offsets_at(set, at)
    return cell_at(set, dx, dy, dz), dx, dy, dz
  end

  if metric ~= "chebyshev" then
    function area.has(set, at)
      local dx, dy, dz = offsets_at(set, at)
      if metric == "manhattan" then
        return abs(dx) + abs(dy) + abs(dz) <= set._radius
      end
      return dx * dx + dy * dy + dz * dz <= set._radius * set._radius
    end
  end

  ---The places of a cross run along z to its centre's plane, along y to its row, through that, and out the same way.
  function area.member_in_line(set, at)
    local dx = at + set._front + set._top + set._left
    if by_offset then
      dx = dx + rshift(-1 - dx, 31)
    end
    local dy = min(dx - set._left, 0) + max(dx - set._right, 0)
    local dz = min(dy - set._top, 0) + max(dy - set._bottom, 0)
    dx, dy = band(dx, arshift(abs(dy) - 1, 31)), band(dy, arshift(abs(dz) - 1, 31))
    return cell_at(set, dx, dy, dz), dx, dy, dz
  end

  function area.count_in_line(set)
    return set._right - set._left + set._bottom - set._top + set._back - set._front + (by_offset and 0 or 1)
  end

  function area.lay(set, x, y, radius, z)
    if (radius < 0 or radius ~= radius or by_offset and radius > 16) and C.fmi_cell_reach(context, radius) < 0 then
      errors.fail_core()
    end
    local left, right = extent(x, WIDTH, floor(radius), WRAP, by_offset)
    local top, bottom = extent(y, HEIGHT, floor(radius), WRAP, by_offset)
    local front, back = extent(z, DEPTH, floor(radius), WRAP, by_offset)
    local width, height = right - left + 1, bottom - top + 1
    set._column, set._line, set._plane, set._radius, set._scale = x, y, z, radius, 1 / width
    set._left, set._top, set._front, set._right, set._bottom, set._back = left, top, front, right, bottom, back
    if by_offset then
      set._row = (-front * height - top) * width - left
    end
    return width * height * (back - front + 1) - (by_offset and 1 or 0)
  end

  return area
end
