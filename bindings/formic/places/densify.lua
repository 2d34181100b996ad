-- Adds points to long edges, which are straight in their file's system but curve in another.
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local shapes_of = require("formic.formats.gis.shapes")

local abs, ceil, max, min = math.abs, math.ceil, math.max, math.min

-- Steps are a share of the file's extent. One of a kilometre strays from its chord by centimetres, and one of ten by
-- metres, which is far less than a cell of so large a map.
local SHARE, SHORTEST, LONGEST, MOST_PIECES = 1 / 500, 1e3, 1e4, 4096
local METRES_PER_DEGREE = 1e5

---@param shapes formic.Shapes
---@param system formic.System
---@return number step In the system's units.
local function step_for(shapes, system)
  local metres, xy, reach = system.metres or METRES_PER_DEGREE * system.degrees, shapes.xy, 0
  for at = 2, 2 * shapes_of.point_count(shapes) - 2, 2 do
    reach = max(reach, abs(xy[at] - xy[0]), abs(xy[at + 1] - xy[1]))
  end
  return max(SHORTEST, min(SHARE * reach * metres, LONGEST)) / metres
end

---@param all formic.Shapes
---@param system formic.System
---@param rows? integer[] Those to keep.
---@return formic.Shapes dense With arrays of its own.
return function(all, system, rows)
  local shapes, step = rows and shapes_of.select(all, rows) or all, step_for(all, system)
  local turn = system.metres and math.huge or 360 / system.degrees
  local parts, xy, first_point = shapes.first_part[shapes.count], shapes.xy, shapes.first_point

  ---An edge goes the short way round the globe, unless it goes the whole way.
  ---@param from integer
  ---@param to integer
  ---@return integer pieces, number dx, number dy
  local function edge(from, to)
    local dx, dy = xy[2 * to] - xy[2 * from], xy[2 * to + 1] - xy[2 * from + 1]
    if abs(dx) > turn / 2 and abs(dx) < turn * (1 - 1e-6) then
      dx = dx < 0 and dx + turn or dx - turn
    end
    return max(1, min(ceil(max(abs(dx), abs(dy)) / step), MOST_PIECES)), dx, dy
  end

  local dense = { count = shapes.count, first_point = parsing.allocate("uint32_t", parts + 1) }
  dense.first_part, dense.roles = parsing.allocate("uint32_t", shapes.count + 1), parsing.allocate("uint8_t", parts)
  ffi.copy(dense.first_part, shapes.first_part, 4 * (shapes.count + 1))
  ffi.copy(dense.roles, shapes.roles, parts)
  local total = 0
  for part = 0, parts - 1 do
    for point = first_point[part], first_point[part + 1] - 1 do
      total = total + (point > first_point[part] and edge(point - 1, point) or 1)
    end
    dense.first_point[part + 1] = total
  end
  if total >= 2 ^ 28 then
    parsing.fail(nil, "its edges are too many and too long to project; keep only the part that the model needs")
  end

  local out, at = parsing.allocate("double", 2 * total), 0
  for part = 0, parts - 1 do
    for point = first_point[part], first_point[part + 1] - 1 do
      if point > first_point[part] then
        -- Neighbours go along their border in opposite directions, and must get the same points.
        local before = point - 1
        local forward = xy[2 * before] < xy[2 * point]
          or xy[2 * before] == xy[2 * point] and xy[2 * before + 1] < xy[2 * point + 1]
        local from = forward and before or point
        local pieces, dx, dy = edge(from, forward and point or before)
        for piece = 1, pieces - 1 do
          local share = (forward and piece or pieces - piece) / pieces
          out[at], out[at + 1], at = xy[2 * from] + share * dx, xy[2 * from + 1] + share * dy, at + 2
        end
      end
      out[at], out[at + 1], at = xy[2 * point], xy[2 * point + 1], at + 2
    end
  end
  dense.xy = out
  return dense
end
