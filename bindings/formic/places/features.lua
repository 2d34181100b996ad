-- The features of a vector file, as they lie in a space.
local derived = require("formic.formats.derived")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local projection = require("formic.places.projection")
local wording = require("formic.base.wording")

local abs, max, min = math.abs, math.max, math.min

local LEAP_METRES = 5e6

local features = {
  UNDEFINED = "reaches beyond where the space's coordinate system is defined, or across its seam",
  BARE_DEGREES = "names no coordinate system, but looks like longitude and latitude; "
    .. 'give it one, as in formats.read(path, { crs = "EPSG:4326" })',
}

---@param shapes formic.Shapes
---@param first integer A part.
---@param stop integer
---@return number left, number top, number right, number bottom Of the points that are not NaN.
---@return boolean whole Whether all are such.
function features.bounds(shapes, first, stop)
  local xy, left, top, right, bottom, whole = shapes.xy, math.huge, math.huge, -math.huge, -math.huge, true
  for i = 2 * shapes.first_point[first], 2 * shapes.first_point[stop] - 2, 2 do
    local x, y = xy[i], xy[i + 1]
    if x == x and y == y then
      left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    else
      whole = false
    end
  end
  return left, top, right, bottom, whole
end

---Degrees that are taken for metres would make a speck in the middle of the space.
---@param frame formic.MapFrame
---@param what string
---@param left number
---@param top number
---@param right number
---@param bottom number
function features.refuse_bare_degrees(frame, what, left, top, right, bottom)
  local is_speck = max(right - left, abs(bottom - top)) < max(frame.width, frame.height) * frame.cell / 50
  if frame.from_degrees and is_speck and max(abs(left), abs(right)) <= 360 and max(abs(top), abs(bottom)) <= 90 then
    error(what .. " " .. features.BARE_DEGREES, 0)
  end
end

---An edge that crosses where the globe was cut open would run across the whole map, so its end is made NaN.
---@param shapes formic.Shapes In cells, with short edges.
---@param leap number
local function break_at_seams(shapes, leap)
  local xy = shapes.xy
  for part = 0, shapes.first_part[shapes.count] - 1 do
    for at = 2 * shapes.first_point[part] + 2, 2 * shapes.first_point[part + 1] - 2, 2 do
      if abs(xy[at] - xy[at - 2]) > leap or abs(xy[at + 1] - xy[at - 1]) > leap then
        xy[at], xy[at + 1] = 0 / 0, 0 / 0
      end
    end
  end
end

---@param frame formic.MapFrame
---@param content formic.Sheet
---@return formic.Shapes
local function carried(frame, content)
  local own = content.shapes --[[@as formic.Shapes]]
  local parts = own.first_part[own.count]
  if projection.differs(frame, content.crs, content.path) then
    local system = parsing.naming(content.path, require("formic.places.systems").describe, content.crs)
    local dense = parsing.naming(content.path, require("formic.places.densify"), own, system)
    projection.into(frame, content.crs, dense.xy, dense.first_point[parts], content.path)
    break_at_seams(dense, LEAP_METRES / frame.cell_size)
    return dense
  elseif not content.crs and own.first_point[parts] > 0 then
    features.refuse_bare_degrees(frame, content.path, features.bounds(own, 0, parts))
  end
  local shapes = require("formic.base.copy")(own)
  shapes.xy = parsing.allocate("double", 2 * own.first_point[parts])
  ffi.copy(shapes.xy, own.xy, 16 * own.first_point[parts])
  projection.to_cells(frame, shapes.xy, own.first_point[parts])
  return shapes
end

---@param frame? formic.MapFrame
---@param content formic.Sheet
---@return formic.Shapes shapes In cells. Those that were projected have more points than in the file.
function features.in_space(frame, content)
  if not frame then
    projection.differs(frame, content.crs, content.path)
    return content.shapes
  end
  return derived(content, "shapes " .. projection.name(frame), function()
    return carried(frame, content)
  end)
end

---@param content formic.Sheet
---@param row integer From 0.
---@return string
function features.name(content, row)
  return ("feature %s of %s"):format(wording.number(row + 1), content.path)
end

return features
