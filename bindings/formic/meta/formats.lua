---@meta
-- luacheck: ignore 212 241
-- The values of `require "formic.formats"`.

---A rectangle of numbers, which cannot be changed.
---@class formic.Grid
---@field width integer
---@field height integer
---@field rule? string Of a Life pattern.
---@field xllcorner? number The west edge of a raster that is not rotated.
---@field yllcorner? number Its south edge.
---@field cellsize? number
---@field dx? number The width of a cell.
---@field dy? number Its height.
---@field transform? number[] GDAL's geotransform.
---@field crs? string The coordinate system, as WKT.
---@field nodata? number The number that stood for no data in the file.
local Grid = {}

---The cell's state, 1 for blocked terrain, the raster's value or the grey level. Nil for no data, and outside.
---@param x number From 0, in the west.
---@param y number From 0, in the north.
---@return number?
function Grid:get(x, y) end

---A feature's shape, in its file's coordinates, with the longitude first.
---@class formic.Geometry
local Geometry = {}

---In square metres, or in the file's own units if it names no system.
---@return number
function Geometry:area() end

---Of its lines and of all its rings, in metres, or in the file's own units if it names no system.
---@return number
function Geometry:length() end

---It may lie outside the shape. Nil for a feature without a shape.
---@return number x, number y
function Geometry:centroid() end

---Nil for a feature without a shape.
---@return number west, number south, number east, number north
function Geometry:bounds() end

---Whether a point is inside one of its polygons, and not on the border.
---@param x number
---@param y number
---@return boolean
function Geometry:contains(x, y) end

---@class formic.ReadOptions
---@field layer? string Which of a file's layers or variables, or of a zip archive's files.
---@field band? integer Which of a raster's bands, from 1.
---@field crs? string|integer|false The file's coordinate system, in place of any that it names; false for none.

---@class formic.WriteOptions
---@field black? number PNG: the value drawn black.
---@field white? number PNG: the value drawn white.
---@field rule? string RLE: the rule in the header.
---@field like? formic.Grid ESRI and GeoTIFF: a raster whose place on the map to take.
