---@meta
-- luacheck: ignore 212 241
-- The values of `require "formic.formats"`.

---A rectangle of numbers, which cannot be changed.
---@class formic.Grid
---@field width integer
---@field height integer
---@field rule? string From an RLE header.
---@field xllcorner? number The west edge of an ESRI raster.
---@field yllcorner? number Its south edge.
---@field cellsize? number
---@field nodata? number The number that stood for no data in the file.
local Grid = {}

---The cell's state, 1 for blocked terrain, the raster's value or the grey level. Nil for no data, and outside.
---@param x number From 0, in the west.
---@param y number From 0, in the north.
---@return number?
function Grid:get(x, y) end

---@class formic.WriteOptions
---@field black? number PNG: the value drawn black.
---@field white? number PNG: the value drawn white.
---@field rule? string RLE: the rule in the header.
---@field like? formic.Grid ESRI: a raster whose corner and cell size to take.
