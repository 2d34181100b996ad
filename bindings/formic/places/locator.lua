-- Carries single points between longitude and latitude and a space. PROJ takes milliseconds to find the way, so each
-- Lua state keeps it.
local crs = require("formic.formats.gis.crs")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local parsing = require("formic.formats.parsing")
local projection = require("formic.places.projection")

local G = gdal.functions({
  OCTDestroyCoordinateTransformation = "void (*)(void *)",
  OCTNewCoordinateTransformation = "void *(*)(void *, void *)",
  OCTTransform = "int (*)(void *, int, double *, double *, double *)",
})

local PER_DEGREE = 1e9 -- a tenth of a millimetre

---Each gives NaN where PROJ gives nothing.
---@class formic.Locator
---@field locate fun(longitude: number, latitude: number): number, number
---@field lonlat fun(x: number, y: number): number, number

---@param from string
---@param to string
---@return any
local function open(from, to)
  local way = G.OCTNewCoordinateTransformation(crs.open(from), crs.open(to))
  if way == nil then
    gdal.fail("its coordinate system has no longitude and latitude")
  end
  return ffi.gc(way, G.OCTDestroyCoordinateTransformation)
end

local point = ffi.new("double[2]")

---@param way any
local function carry(way)
  if G.OCTTransform(way, 1, point, point + 1, nil) == 0 or (point[0] + point[1]) * 0 ~= 0 then
    point[0], point[1] = 0 / 0, 0 / 0
  end
end

---@param frame formic.MapFrame
---@return formic.Locator
return function(frame)
  local inward, outward
  return {
    locate = function(longitude, latitude)
      inward = inward or parsing.naming("the map", gdal.call, open, crs.WGS84, frame.crs)
      point[0], point[1] = longitude, latitude
      gdal.call(carry, inward)
      projection.round(point, 1, frame.metres)
      projection.to_cells(frame, point, 1)
      return point[0], point[1]
    end,
    lonlat = function(x, y)
      outward = outward or parsing.naming("the map", gdal.call, open, frame.crs, crs.WGS84)
      point[0], point[1] = x, y
      projection.from_cells(frame, point, 1)
      gdal.call(carry, outward)
      return math.floor(point[0] * PER_DEGREE + 0.5) / PER_DEGREE, math.floor(point[1] * PER_DEGREE + 0.5) / PER_DEGREE
    end,
  }
end
