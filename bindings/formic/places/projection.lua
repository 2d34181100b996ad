-- Carries coordinates between a file's system and the cells of a space. GDAL is loaded only if the systems differ.
local parsing = require("formic.formats.parsing")

local floor, HUGE, NAN = math.floor, math.huge, 0 / 0

---Where a space lies on the earth.
---@class formic.MapFrame
---@field crs? string As WKT. Nil if the map names no system.
---@field west number Of the space's corner, in the units of that system.
---@field north number
---@field cell number The side of a cell, in those units.
---@field metres number In one of those units.
---@field cell_size number In metres.
---@field width integer
---@field height integer
---@field from_degrees? boolean The map itself is in longitude and latitude.
---@field lacks_prj? string The path of a shapefile that names no system, and looks as if it were in degrees.
---@field unplaced? boolean The map is a grid that says neither where it lies nor how large it is.

local projection = { WGS84 = "OGC:CRS84" }

-- The east and south edges are outside a space. What lies on them, but for rounding, is moved in.
local EDGE, JUST_INSIDE = 2 ^ -30, 1 - 2 ^ -44

---@param frame formic.MapFrame
---@return number[] transform GDAL's six numbers.
function projection.transform(frame)
  return { frame.west, frame.cell, 0, frame.north, 0, -frame.cell }
end

---@param frame? formic.MapFrame
---@return string name For what is derived from it.
function projection.name(frame)
  if not frame then
    return ""
  end
  local cells = ("%a %a %a %d %d"):format(frame.west, frame.north, frame.cell, frame.width, frame.height)
  return ("%s %s %s"):format(cells, frame.from_degrees, frame.crs)
end

---@param frame? formic.MapFrame
---@param crs? string
---@param what string
---@return boolean differ Whether coordinates in that system must be projected.
function projection.differs(frame, crs, what)
  if crs and not frame then
    local format = "%s has a coordinate system, so the space needs a map: give model:space a `map`; "
      .. "or, if its coordinates are cells, read it with formats.read(path, { crs = false })"
    error(format:format(what), 0)
  elseif not (crs and frame and frame.crs) or crs == frame.crs then
    return false
  end
  return not parsing.naming(what, require("formic.formats.gis.crs").same, crs, frame.crs)
end

---@param frame? formic.MapFrame
---@param content formic.Raster|formic.Sheet
---@return string complaint That none of it is in the space.
function projection.outside(frame, content)
  local cause = not frame and "without a `map`, its coordinates are taken as cells"
    or frame and content.crs and not frame.crs and "the map names no coordinate system; give formats.read its `crs`"
    or frame and frame.crs and not content.crs and "it names no coordinate system, so it was taken to be in the space's"
    or "check its coordinate system, and the map's"
  return ("%s lies outside the space; %s"):format(content.path or "the grid", cause)
end

---Rounds projected coordinates to a millimetre, so that the last bits of PROJ's arithmetic seldom show.
---@param xy any
---@param count integer
---@param metres number In a unit.
function projection.round(xy, count, metres)
  local per_unit = 1000 * metres
  for i = 0, 2 * count - 1 do
    local value = xy[i]
    xy[i] = value > -HUGE and value < HUGE and floor(value * per_unit + 0.5) / per_unit or NAN
  end
end

---@param at number
---@param size integer
---@param slack number
---@return number
local function within_edges(at, size, slack)
  slack = slack + size * EDGE
  if at > size * JUST_INSIDE and at < size + slack then
    return size * JUST_INSIDE
  end
  return at < 0 and at > -slack and 0 or at
end

---From the frame's own system to cells, in place.
---@param frame formic.MapFrame
---@param xy any
---@param count integer
function projection.to_cells(frame, xy, count)
  local west, north, cell, width, height = frame.west, frame.north, frame.cell, frame.width, frame.height
  local slack = frame.crs and 1e-3 / frame.cell_size or 0
  for i = 0, 2 * count - 2, 2 do
    xy[i] = within_edges((xy[i] - west) / cell, width, slack)
    xy[i + 1] = within_edges((north - xy[i + 1]) / cell, height, slack)
  end
end

---From cells to the frame's own system, in place.
---@param frame formic.MapFrame
---@param xy any
---@param count integer
function projection.from_cells(frame, xy, count)
  local west, north, cell = frame.west, frame.north, frame.cell
  for i = 0, 2 * count - 2, 2 do
    xy[i], xy[i + 1] = west + xy[i] * cell, north - xy[i + 1] * cell
  end
end

---Carries points into the space, in place. One that PROJ cannot place becomes NaN.
---@param frame? formic.MapFrame Without one, they are taken as the space's own.
---@param crs? string
---@param xy any Each point's x and y, as doubles.
---@param count integer
---@param what string Their file, for an error.
function projection.into(frame, crs, xy, count, what)
  if projection.differs(frame, crs, what) and frame then
    parsing.naming(what, require("formic.formats.gis.crs").carry, crs, frame.crs, xy, count)
    projection.round(xy, count, frame.metres)
  end
  if frame then
    projection.to_cells(frame, xy, count)
  end
end

---The other way.
---@param frame? formic.MapFrame
---@param crs? string Without one, they come out in the frame's.
---@param xy any
---@param count integer
---@param what string
function projection.out_of(frame, crs, xy, count, what)
  if frame then
    projection.from_cells(frame, xy, count)
  end
  if projection.differs(frame, crs, what) and frame then
    parsing.naming(what, require("formic.formats.gis.crs").carry, frame.crs, crs, xy, count)
  end
end

return projection
