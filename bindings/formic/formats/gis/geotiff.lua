-- Writes a raster as a GeoTIFF, in the smallest type that holds its values exactly.
local crs = require("formic.formats.gis.crs")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local raster = require("formic.formats.raster")
local staging = require("formic.formats.gis.staging")

local G = gdal.functions({
  GDALClose = "void (*)(void *)",
  GDALCreate = "void *(*)(void *, const char *, int, int, int, int, const char **)",
  GDALGetDriverByName = "void *(*)(const char *)",
  GDALGetRasterBand = "void *(*)(void *, int)",
  GDALRasterIO = "int (*)(void *, int, int, int, int, int, void *, int, int, int, int, int)",
  GDALSetGeoTransform = "int (*)(void *, double *)",
  GDALSetRasterNoDataValue = "int (*)(void *, double)",
  GDALSetSpatialRef = "int (*)(void *, void *)",
})

local FLOAT32, FLOAT64, WRITE, USUAL_NODATA = 6, 7, 1, -9999
local WHOLE_TYPES =
  { { 1, 0, 255 }, { 3, -2 ^ 15, 2 ^ 15 - 1 }, { 2, 0, 2 ^ 16 - 1 }, { 5, -2 ^ 31, 2 ^ 31 - 1 }, { 4, 0, 2 ^ 32 - 1 } }
local OPTIONS = { "COMPRESS=DEFLATE" }

-- What a GIS has left beside an earlier file of the name would be taken to describe the new one.
local geotiff = { STALE = "+.aux.xml +.ovr +.msk .tfw" }

local single = ffi.new("float[1]")

---@param value number
---@return boolean
local function is_single(value)
  single[0] = value
  return single[0] == value or value ~= value
end

---@param source formic.Raster
---@return integer type, number? nodata
local function storage(source)
  local values, nodata = source.values, source.nodata or USUAL_NODATA
  local singles, gaps, taken, infinite = true, false, false, false
  for cell = 0, source.width * source.height - 1 do
    local value = values[cell]
    singles, gaps = singles and is_single(value), gaps or value ~= value
    taken, infinite = taken or value == nodata, infinite or math.abs(value) == math.huge
  end
  local low, high, whole = raster.survey(source)
  nodata = taken and 0 / 0 or nodata
  local marked = gaps or source.nodata and not taken
  if whole and not infinite and not source.single and (not marked or nodata % 1 == 0) then
    low, high = marked and math.min(low, nodata) or low, marked and math.max(high, nodata) or high
    for _, type in ipairs(WHOLE_TYPES) do
      if low >= type[2] and high <= type[3] then
        return type[1], marked and nodata or nil
      end
    end
  end
  return singles and (not marked or is_single(nodata)) and FLOAT32 or FLOAT64, marked and nodata or nil
end

---@param file any
---@param source formic.Raster
---@param place formic.Raster
---@param nodata? number
local function fill(file, source, place, nodata)
  local band, width, row = G.GDALGetRasterBand(file, 1), source.width, ffi.new("double[?]", source.width)
  if nodata then
    G.GDALSetRasterNoDataValue(band, nodata)
  end
  if place.transform then
    G.GDALSetGeoTransform(file, ffi.new("double[6]", place.transform))
  end
  if place.crs then
    G.GDALSetSpatialRef(file, crs.open(place.crs))
  end
  for y = 0, source.height - 1 do
    for x = 0, width - 1 do
      local value = source.values[y * width + x]
      row[x] = value == value and value or nodata
    end
    G.GDALRasterIO(band, WRITE, 0, y, width, 1, row, width, 1, FLOAT64, 0, 0)
  end
end

---@param source formic.Raster
---@param like? table As for an ESRI grid, a raster of another height shares its south-west corner.
---@return formic.Raster
local function place_of(source, like)
  if not like or like.height == source.height or not like.cellsize then
    return like or source
  end
  local place = { width = source.width, height = source.height, c_type = source.c_type, crs = like.crs }
  raster.place_corner(
    place,
    like.xllcorner or 0,
    like.yllcorner or 0,
    like.dx or like.cellsize,
    like.dy or like.cellsize
  )
  return place
end

---@param name string
---@param source formic.Raster
---@param place formic.Raster
local function create(name, source, place)
  local type, nodata = storage(source)
  local file =
    G.GDALCreate(G.GDALGetDriverByName("GTiff"), name, source.width, source.height, 1, type, gdal.words(OPTIONS))
  if gdal.own(file, G.GDALClose) ~= nil then
    fill(file, source, place, nodata)
  end
  if gdal.failure() then
    gdal.fail("GDAL cannot write it")
  end
end

---@param source formic.Raster
---@param options formic.WriteOptions
---@param path string
---@return string bytes
---@return table<string, string> beside An .aux.xml by its path, if a TIFF's tags cannot hold the coordinate system.
function geotiff.write(source, options, path)
  return gdal.call(function()
    local name = staging.folder() .. "grid.tif"
    gdal.call(create, name, source, place_of(source, options.like))
    return assert(staging.contents(name)), { [path .. ".aux.xml"] = staging.contents(name .. ".aux.xml") }
  end)
end

return geotiff
