-- The cells around one, row by row. Compiled anew for each shape and class of views: see base/fresh.lua.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local extent = require("formic.language.spaces.extent")
local session = require("formic.language.session")

local abs, floor, max, min = math.abs, math.floor, math.max, math.min
local arshift, band, rshift, tobit = bit.arshift, bit.band, bit.rshift, bit.tobit
local context = session.context

---@param declared { width: integer, height: integer, wrap: boolean }
---@param loop formic.AreaLoop
---@param hexagons? formic.Hexagons
---@return formic.Area
return function(declared, loop, hexagons)
  local WIDTH, HEIGHT, WRAP = declared.width, declared.height, declared.wrap
  local make, metric, by_offset = loop.make, loop.metric, loop.by_offset
  local steps = hexagons and hexagons.steps or false
  local HALFWAY = steps and WRAP and not by_offset and WIDTH % 2 == 0 and WIDTH / 2

  ---The places are those of a rectangle, less its centre if that is left out. Neither this nor `advance` has a branch,
  ---since the end of a row would leave the compiled loop.
  ---@param set any
  ---@param at integer
  ---@return integer dx, integer dy
  local function offsets_at(set, at)
    if by_offset then
      at = at + rshift(set._row - at - 1, 31)
    end
    local row = tobit(floor((at + 0.5) * set._scale)) -- tobit alone rounds one way on x86-64 and another on ARM64
    return set._left + tobit(at - row * (set._right - set._left + 1)), set._top + row
  end

  ---@param cursor any
  ---@param dx integer
  ---@param dy integer
  ---@return integer dx, integer dy
  local function advance(cursor, dx, dy)
    local ended = rshift(cursor._right - dx - 1, 31)
    return dx + 1 + band(0 - ended, cursor._left - dx - 1), dy + ended
  end

  ---@param set any
  ---@param dx integer
  ---@param dy integer
  ---@return integer dx A row of hexagons that goes all the way round begins one earlier if it leans to the right.
  local function shifted(set, dx, dy)
    return HALFWAY and set._right == HALFWAY and dx - band(dy, set._line + 1, 1) or dx
  end

  ---@param set any
  ---@param dx integer
  ---@param dy integer
  ---@return boolean
  local function too_far(set, dx, dy)
    if steps then
      return steps(set._line, shifted(set, dx, dy), dy) > set._radius
    end
    return metric == "manhattan" and abs(dx) + abs(dy) > set._radius
      or metric == "euclidean" and dx * dx + dy * dy > set._radius * set._radius
  end

  ---@param set any
  ---@param dx integer
  ---@param dy integer
  ---@return any cell
  local function cell_at(set, dx, dy)
    local x, y = set._column + dx, set._line + dy
    if WRAP and not (x >= 0 and x < WIDTH and y >= 0 and y < HEIGHT) then
      x, y = x % WIDTH, y % HEIGHT
    end
    return (make(x, y))
  end

  local area = {}

  function area.member(set, at)
    local dx, dy = offsets_at(set, at)
    dx = shifted(set, dx, dy)
    return cell_at(set, dx, dy), dx, dy
  end

  if metric ~= "chebyshev" then
    function area.has(set, at)
      return not too_far(set, offsets_at(set, at))
    end
  end

  ---The places of a cross are those above its centre, those in its row, and those below. No metric leaves any out.
  function area.member_in_line(set, at)
    local dx = at + set._top + set._left
    if by_offset then
      dx = dx + rshift(-1 - dx, 31)
    end
    local dy = min(dx - set._left, 0) + max(dx - set._right, 0)
    dx = band(dx, arshift(abs(dy) - 1, 31))
    return cell_at(set, dx, dy), dx, dy
  end

  function area.count_in_line(set)
    return set._right - set._left + set._bottom - set._top + (by_offset and 0 or 1)
  end

  function area.next(cursor)
    local dx, dy = cursor._dx, cursor._dy
    if metric == "chebyshev" then
      if by_offset and dx == 0 and dy == 0 then
        dx, dy = advance(cursor, dx, dy)
      end
    else
      while dy <= cursor._bottom and (by_offset and dx == 0 and dy == 0 or too_far(cursor, dx, dy)) do
        dx, dy = advance(cursor, dx, dy)
      end
    end
    if dy > cursor._bottom then
      return nil
    end
    cursor._dx, cursor._dy = advance(cursor, dx, dy)
    dx = shifted(cursor, dx, dy)
    return cell_at(cursor, dx, dy), dx, dy
  end

  function area.lay(set, x, y, radius)
    if (radius < 0 or radius ~= radius or by_offset and radius > 16) and C.fmi_cell_reach(context, radius) < 0 then
      errors.fail_core()
    end
    local left, right = extent(x, WIDTH, floor(radius), WRAP, by_offset)
    local top, bottom = extent(y, HEIGHT, floor(radius), WRAP, by_offset)
    local width = right - left + 1
    set._column, set._line, set._radius, set._scale = x, y, radius, 1 / width
    set._left, set._top, set._right, set._bottom, set._dx, set._dy = left, top, right, bottom, left, top
    if by_offset then
      set._row = -top * width - left
    end
    return width * (bottom - top + 1) - (by_offset and 1 or 0)
  end

  return area
end
