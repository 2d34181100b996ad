-- Finds which feature each cell of a space belongs to.
local derived = require("formic.formats.derived")
local features = require("formic.places.features")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local ogr = require("formic.places.ogr")
local parsing = require("formic.formats.parsing")
local projection = require("formic.places.projection")
local roles = require("formic.formats.gis.shapes")

local G = gdal.functions({
  GDALAddBand = "int (*)(void *, int, const char **)",
  GDALClose = "void (*)(void *)",
  GDALCreate = "void *(*)(void *, const char *, int, int, int, int, const char **)",
  GDALGetDriverByName = "void *(*)(const char *)",
  GDALRasterizeGeometries = "int (*)(void *, int, const int *, int, void **, void *, void *, const double *, "
    .. "const char **, void *, void *)",
  GDALSetGeoTransform = "int (*)(void *, double *)",
  OGR_G_DestroyGeometry = "void (*)(void *)",
})

---Whole rows of cells, so that GDAL rounds a polygon's crossings alike whatever else is painted with it.
---@class formic.PaintedStrip
---@field top integer
---@field width integer
---@field height integer
---@field numbers? any For each cell, the feature's place among those given, from 1; or 0.

local GDT_UINT32 = 4
local OPTIONS = { [roles.SHELL] = {}, [roles.LINE] = { "ALL_TOUCHED=TRUE" }, [roles.POINT] = {} }

-- A ring round the far side of the globe encloses the whole map in an azimuthal system.
local FAR_METRES = 1e7

---@param frame? formic.MapFrame
---@param shapes formic.Shapes
---@param part integer
---@param size { width: integer, height: integer }
---@return boolean
local function is_on_far_side(frame, shapes, part, size)
  local xy, far = shapes.xy, frame and frame.crs and FAR_METRES / frame.cell_size
  if not far or math.max(size.width, size.height) > far then
    return false
  end
  for at = 2 * shapes.first_point[part], 2 * shapes.first_point[part + 1] - 2, 2 do
    local dx, dy = xy[at] - size.width / 2, xy[at + 1] - size.height / 2
    if dx * dx + dy * dy < far * far then
      return false
    end
  end
  return true
end

---@param frame? formic.MapFrame
---@param size { width: integer, height: integer }
---@param content formic.Sheet
---@param rows? integer[]
---@return table<integer, { parts: integer[], numbers: integer[] }> by_role What may reach the space.
---@return integer first, integer stop The rows of cells that it may reach.
local function choose(frame, size, content, rows)
  local shapes, by_role, any = features.in_space(frame, content), {}, false
  local highest, lowest = size.height, 0
  for number = 1, rows and #rows or shapes.count do
    local row = rows and rows[number] or number - 1
    local part = shapes.first_part[row]
    while part < shapes.first_part[row + 1] do
      local stop, role = ogr.after(shapes, part), shapes.roles[part]
      local left, top, right, bottom, whole = features.bounds(shapes, part, stop)
      local reaches = right >= 0 and bottom >= 0 and left < size.width and top < size.height
      if reaches and not is_on_far_side(frame, shapes, part, size) then
        if not whole then
          error(("%s %s; cut it there"):format(features.name(content, row), features.UNDEFINED), 0)
        end
        highest, lowest = math.min(highest, top), math.max(lowest, bottom)
        by_role[role] = by_role[role] or { parts = {}, numbers = {} }
        table.insert(by_role[role].parts, part)
        table.insert(by_role[role].numbers, number)
      end
      part, any = stop, true
    end
  end
  if any and not rows and not next(by_role) then
    error(projection.outside(frame, content), 0)
  end
  local first = math.max(math.floor(highest) - 1, 0)
  return by_role, first, math.min(math.max(math.floor(lowest) + 2, first + 1), size.height)
end

---@param shapes formic.Shapes
---@param by_role table
---@param strip formic.PaintedStrip It gains its `numbers`.
---@return formic.PaintedStrip
local function burn(shapes, by_role, strip)
  local numbers = parsing.allocate("uint32_t", strip.width * strip.height)
  local driver = G.GDALGetDriverByName("MEM")
  local dataset = gdal.own(G.GDALCreate(driver, "", strip.width, strip.height, 0, GDT_UINT32, nil), G.GDALClose)
  local band_options = {
    "DATAPOINTER=0x" .. bit.tohex(ffi.cast("uint64_t", numbers) --[[@as integer]], 16),
  }
  if dataset == nil or G.GDALAddBand(dataset, GDT_UINT32, gdal.words(band_options)) ~= 0 then
    gdal.fail("there is nothing to paint it on")
  end
  G.GDALSetGeoTransform(dataset, ffi.new("double[6]", 0, 1, 0, strip.top, 0, 1))
  for _, role in ipairs({ roles.SHELL, roles.LINE, roles.POINT }) do
    local chosen = by_role[role]
    if chosen then
      local count = #chosen.parts
      local geometries, values = ffi.new("void *[?]", count), ffi.new("double[?]", count)
      for i, part in ipairs(chosen.parts) do
        geometries[i - 1] = gdal.own(ogr.geometry(shapes, part), G.OGR_G_DestroyGeometry)
        values[i - 1] = chosen.numbers[i]
      end
      local band, options = ffi.new("int[1]", 1), gdal.words(OPTIONS[role])
      if G.GDALRasterizeGeometries(dataset, 1, band, count, geometries, nil, nil, values, options, nil, nil) ~= 0 then
        gdal.fail("it cannot be painted")
      end
    end
  end
  strip.numbers = numbers
  return strip
end

---@param frame? formic.MapFrame
---@param size { width: integer, height: integer } The space's.
---@param content formic.Sheet
---@param rows? integer[]
---@return formic.PaintedStrip
return function(frame, size, content, rows)
  local listed = rows and table.concat(rows, " ") or "all"
  local name = ("cells %d %d %s %s"):format(size.width, size.height, listed, projection.name(frame))
  return derived(content, name, function()
    local by_role, first, stop = choose(frame, size, content, rows)
    local strip = { top = first, width = size.width, height = stop - first }
    return parsing.naming(content.path, gdal.call, burn, features.in_space(frame, content), by_role, strip)
  end, rows ~= nil)
end
