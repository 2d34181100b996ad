-- Chooses where a space lies, and how large its cells are, from its map.
local derived = require("formic.formats.derived")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local projection = require("formic.places.projection")
local shapes_of = require("formic.formats.gis.shapes")
local wording = require("formic.base.wording")

local abs, max, min = math.abs, math.max, math.min
local points_of = shapes_of.point_count

local USUAL_SIDE, LATTICE, SLACK = 1000, 32, 2 ^ -32

---@class formic.FrameOptions
---@field width? integer
---@field height? integer
---@field cell_size? number
---@field crs? string

---A map's extent in the space's system.
---@class formic.Extent
---@field crs? string
---@field metres number
---@field west number
---@field north number
---@field across number
---@field down number
---@field cell? number The size that suits a raster.
---@field from_degrees? boolean

---@param raster formic.Raster
---@param x number
---@param y number
---@return number x, number y
local function on_map(raster, x, y)
  local t = raster.transform --[[@as number[] ]]
  return t[1] + x * t[2] + y * t[3], t[4] + x * t[5] + y * t[6]
end

---@param raster formic.Raster
---@param system? formic.System
---@return formic.Shapes lines Across it, with its edges; and first those of its middle cell.
local function lattice(raster, system)
  local builder, pole = shapes_of.builder(), system and not system.metres and 90 / system.degrees
  -- A raster of every longitude has no edge to keep, and other files are cut at 180 degrees.
  local is_round = pole and raster.transform[2] * raster.width > 4 * pole * (1 - 1e-6)
  local function line(x, y, dx, dy, steps)
    local points = {}
    for step = 0, steps do
      local east, north = on_map(raster, x + dx * step / steps, y + dy * step / steps)
      points[#points + 1] = is_round and max(-2 * pole, min(east - raster.transform[1] - 2 * pole, 2 * pole)) or east
      points[#points + 1] = pole and max(-pole, min(north, pole)) or north
    end
    builder.add(shapes_of.LINE, points)
  end
  local x, y = math.floor((raster.width - 1) / 2), math.floor((raster.height - 1) / 2)
  line(x, y + 0.5, 1, 0, 1)
  line(x + 0.5, y, 0, 1, 1)
  for step = 0, LATTICE do
    line(raster.width * step / LATTICE, 0, 0, raster.height, LATTICE)
    line(0, raster.height * step / LATTICE, raster.width, 0, LATTICE)
  end
  builder.next()
  return builder.finish()
end

---@param shapes formic.Shapes
---@param system formic.System
---@return string wkt
local function equal_area(shapes, system)
  local count = points_of(shapes)
  local xy = ffi.new("double[?]", 2 * count)
  ffi.copy(xy, shapes.xy, 16 * count)
  if system.metres then
    require("formic.formats.gis.crs").carry(system.wkt, system.globe, xy, count)
  end
  for i = 0, 2 * count - 1 do
    xy[i] = xy[i] * system.degrees
    if xy[i] ~= xy[i] or abs(xy[i]) > (i % 2 == 1 and 90 or 720) + 1e-6 then
      local format = "it says that it is in longitude and latitude, but has a %s of %s; "
        .. "correct that, or give formats.read its `crs`"
      parsing.fail(nil, format, i % 2 == 1 and "latitude" or "longitude", wording.number(xy[i]))
    end
  end
  local centre = require("formic.places.centre")
  return require("formic.places.systems").equal_area(system.globe, centre(shapes, xy))
end

---@param shapes formic.Shapes
---@param part integer
---@return number dx, number dy
local function chord(shapes, part)
  local first, last = 2 * shapes.first_point[part], 2 * shapes.first_point[part + 1] - 2
  return shapes.xy[last] - shapes.xy[first], shapes.xy[last + 1] - shapes.xy[first + 1]
end

---@param shapes formic.Shapes
---@param extent table It gains their bounds.
local function bound(shapes, extent)
  local xy, west, east, south, north = shapes.xy, math.huge, -math.huge, math.huge, -math.huge
  for i = 0, 2 * points_of(shapes) - 2, 2 do
    if xy[i] ~= xy[i] or xy[i + 1] ~= xy[i + 1] then
      parsing.fail(nil, "it reaches beyond where the space's coordinate system is defined; choose another `crs`")
    end
    west, east, south, north = min(west, xy[i]), max(east, xy[i]), min(south, xy[i + 1]), max(north, xy[i + 1])
  end
  extent.west, extent.north, extent.across, extent.down = west, north, east - west, north - south
end

---@param content formic.Raster|formic.Sheet
---@param rows? integer[]
---@param target? formic.System
---@return formic.Extent
local function extent_of(content, rows, target)
  local own = content.crs and require("formic.places.systems").describe(content.crs)
  local all = content.shapes or lattice(content --[[@as formic.Raster]], own)
  local shapes = rows and shapes_of.select(all, rows) or all
  if points_of(shapes) == 0 then
    parsing.fail(nil, "it has no geometry to take a map's extent from")
  end
  local extent = { crs = target and target.wkt, metres = target and target.metres or 1 }
  local projected = own and own.globe
  if own and target then
    projected = not require("formic.formats.gis.crs").same(own.wkt, target.wkt) and target.wkt or nil
  end
  if own and projected then
    shapes = require("formic.places.densify")(all, own, rows)
    extent.crs, extent.from_degrees = extent.crs or equal_area(shapes, own), not own.metres or nil
    require("formic.formats.gis.crs").carry(content.crs, extent.crs, shapes.xy, points_of(shapes))
    projection.round(shapes.xy, points_of(shapes), extent.metres)
  elseif own then
    extent.crs, extent.metres = content.crs, own.metres
  end
  bound(shapes, extent)
  local t = content.transform or {}
  if content.values and projected then
    local ax, ay = chord(shapes, 0)
    local bx, by = chord(shapes, 1)
    -- A cell may be a whole band round the globe, which has no chord.
    local least = math.sqrt(extent.across * extent.down / (4 * content.width * content.height))
    extent.cell = tonumber(("%.3g"):format(max(math.sqrt(abs(ax * by - ay * bx)), least)))
  elseif content.values then
    local wide, high = math.sqrt(t[2] * t[2] + t[5] * t[5]), math.sqrt(t[3] * t[3] + t[6] * t[6])
    if t[3] == 0 and t[5] == 0 then
      wide, high = abs(t[2]), abs(t[6])
      -- Files give the two sides to fewer digits than they have.
      high = abs(wide - high) * content.height < 1e-3 * wide and wide or high
      extent.across, extent.down = wide * content.width, high * content.height
    end
    extent.cell = min(wide, high)
  end
  return extent
end

---@param extent formic.Extent
---@param options formic.FrameOptions
---@return number cell In the extent's units.
local function cell_for(extent, options)
  local longer = max(extent.across, extent.down)
  if options.cell_size then
    return options.cell_size / extent.metres
  elseif longer == 0 then
    parsing.fail(nil, "it is a single point, so it has no extent; give `cell_size`, or a map of the area around it")
  elseif options.width or options.height then
    local name, span = options.width and "width" or "height", options.width and extent.across or extent.down
    if span == 0 then
      parsing.fail(nil, "it has no %s; give `cell_size` or `%s` instead", name, options.width and "height" or "width")
    end
    local cell = span / options[name]
    return extent.cell and abs(cell / extent.cell - 1) < SLACK and extent.cell or cell
  elseif extent.cell then
    return extent.cell
  end
  local least = longer * extent.metres / USUAL_SIDE * (1 - SLACK)
  local digit, power = ("%.15e"):format(least):match("^(%d).*e(.*)")
  return tonumber(((digit == "1" and 2 or digit < "5" and 5 or 10) .. "e" .. power)) / extent.metres
end

---@param extent formic.Extent
---@param options formic.FrameOptions
---@return formic.MapFrame
local function divide(extent, options)
  local cell = cell_for(extent, options)
  local frame = { crs = extent.crs, metres = extent.metres, from_degrees = extent.from_degrees, cell = cell }
  frame.cell_size = options.cell_size or cell * extent.metres
  frame.width = max(1, math.ceil(extent.across / cell * (1 - SLACK)))
  frame.height = max(1, math.ceil(extent.down / cell * (1 - SLACK)))
  frame.west = extent.west - (extent.across == 0 and cell / 2 or 0)
  frame.north = extent.north + (extent.down == 0 and cell / 2 or 0)
  if frame.width * frame.height >= 2 ^ 31 then
    local format = "cells of %.6g m would make it %.0f by %.0f, which is more than a space can have; give %s"
    parsing.fail(nil, format, frame.cell_size, frame.width, frame.height, "a larger `cell_size`")
  elseif options.height and options.height ~= frame.height then
    local format = "with square cells, a width of %d makes it %d high, not %d; leave out `width` or `height`"
    parsing.fail(nil, format, frame.width, frame.height, options.height)
  end
  return frame
end

---A grid that does not say where it lies is taken cell for cell.
---@param grid formic.Raster
---@param options formic.FrameOptions
---@return formic.MapFrame
local function cell_for_cell(grid, options)
  if options.crs or (options.width or grid.width) ~= grid.width or (options.height or grid.height) ~= grid.height then
    local format = "it does not say where it lies, so the space takes its %d by %d cells as they are; leave out `%s`"
    parsing.fail(nil, format, grid.width, grid.height, options.crs and "crs" or options.width and "width" or "height")
  end
  local cell = options.cell_size or 1
  local frame = { west = 0, north = grid.height * cell, cell = cell, metres = 1, cell_size = cell }
  frame.width, frame.height, frame.unplaced = grid.width, grid.height, not options.cell_size or nil
  return frame
end

---@param content formic.Raster|formic.Sheet
---@param extent formic.Extent
---@return boolean lacks Whether it is a shapefile without a system, within the range of degrees and, unlike a drawing
---in plain units, away from the origin.
local function lacks_prj(content, extent)
  local ending = content.shapes and not (content.crs or content.crs_given) and (content.path or ""):sub(-4):lower()
  local west, east, south, north = extent.west, extent.west + extent.across, extent.north - extent.down, extent.north
  return (ending == ".shp" or ending == ".zip")
    and max(-2 * west, east, -4 * south, 4 * north) <= 361
    and max(min(abs(west), abs(east)), min(abs(south), abs(north))) > max(extent.across, extent.down) / 2
end

---@param content formic.Raster|formic.Sheet
---@param rows? integer[] Of its features, if not all.
---@param options formic.FrameOptions
---@return formic.MapFrame
return function(content, rows, options)
  local what = "the map " .. (content.path or "")
  if content.values and not content.transform then
    return parsing.naming(what, cell_for_cell, content, options)
  end
  local name = ("extent %s %s"):format(options.crs, rows and table.concat(rows, " ") or "all")
  local extent = derived(content, name, function()
    local target = options.crs and parsing.naming("crs", require("formic.places.systems").describe, options.crs)
    if target and not target.metres then
      local format = "cells are square on the ground, so `crs` must be a projected system, and %s is in degrees; "
        .. "leave it out, or give the map's file that system if it names none"
      error(format:format(wording.describe(options.crs)), 0)
    end
    return parsing.naming(what, extent_of, content, rows, target)
  end)
  local reach = max(abs(extent.west), abs(extent.west + extent.across), 4 * abs(extent.north))
  local longer = max(extent.across, extent.down)
  if not content.crs and reach <= 360 and longer > 0 and longer * extent.metres < (options.cell_size or 0) then
    error(("%s is smaller than one cell: it %s"):format(what, require("formic.places.features").BARE_DEGREES), 0)
  end
  local frame = parsing.naming(what, divide, extent, options)
  frame.lacks_prj = lacks_prj(content, extent) and content.path or nil
  return frame
end
