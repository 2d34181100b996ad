-- Rectangles of numbers. Users get a grid, which shows a raster but cannot change it, so a model may keep one.
local ffi = require("ffi")
local garbage = require("formic.base.garbage")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

local floor, type = math.floor, type

---@class formic.Raster
---@field width integer
---@field height integer
---@field c_type string
---@field values any By cell; NaN where there is no data.
---@field warped_from? formic.Raster What it was resampled from.
---@field white? integer The largest grey level, in a picture.
---@field single? boolean Whether the values are f32, and need fewer digits.
---@field states? boolean Whether the values are the states of a pattern.
---@field painted? boolean Whether NaN only says that no feature covers a cell.
---@field top? integer Of one that is painted: the row of the space at which it begins.
---@field with_gaps? formic.Raster Of a copy of a layer: what a file gets, with no data where a pasted raster had none.
---@field rule? string
---@field xllcorner? number
---@field yllcorner? number
---@field cellsize? number
---@field dx? number
---@field dy? number
---@field transform? number[] GDAL's six numbers. The five above follow from them, unless the raster is rotated.
---@field crs? string
---@field crs_given? boolean By the caller, and not by the file.
---@field nodata? number
---@field path? string
---@field key? string It names the content for all Lua states.
---@field from_library? boolean

local raster = { MOST_CELLS = 1e8 }

local SHOWN = { "width", "height", "rule", "xllcorner", "yllcorner", "cellsize", "dx", "dy", "nodata", "crs" }

---@type table<formic.Grid, formic.Raster>
local shown = setmetatable({}, { __mode = "k" })

---@param width number
---@param height number
---@param line? integer
function raster.check_size(width, height, line)
  if math.max(width, 1) * math.max(height, 1) > raster.MOST_CELLS then
    local format = "a grid of %.0f by %.0f cells is over the limit of %.0f in all"
    parsing.fail(line, format, width, height, raster.MOST_CELLS)
  end
end

---@param width integer
---@param height integer
---@param c_type string
---@param line? integer
---@return formic.Raster
function raster.new(width, height, c_type, line)
  raster.check_size(width, height, line)
  return { width = width, height = height, c_type = c_type, values = parsing.allocate(c_type, width * height) }
end

---For what comes from no file, and may be made in every frame: its memory is the garbage collector's own.
---@param maker string For an error.
---@param width integer
---@param height integer
---@return formic.Raster
function raster.blank(maker, width, height)
  parsing.naming(maker, raster.check_size, width, height)
  garbage.charge(8 * width * height)
  return { width = width, height = height, c_type = "double", values = ffi.new("double[?]", width * height) }
end

---@param target formic.Raster
---@param west number
---@param south number
---@param dx number
---@param dy number
function raster.place_corner(target, west, south, dx, dy)
  target.transform = { west, dx, 0, south + target.height * dy, 0, -dy }
  target.xllcorner, target.yllcorner, target.cellsize, target.dx, target.dy = west, south, dx, dx, dy
end

---@param target formic.Raster
---@param transform? number[]
function raster.place(target, transform)
  local t = transform
  target.xllcorner, target.yllcorner, target.cellsize, target.dx, target.dy = nil, nil, nil, nil, nil
  if t and t[2] > 0 and t[3] == 0 and t[5] == 0 and t[6] < 0 then
    raster.place_corner(target, t[1], t[4] + target.height * t[6], t[2], -t[6])
  end
  target.transform = transform
end

---@param target formic.Raster
---@param other formic.Raster Of the same size.
function raster.place_like(target, other)
  for _, name in ipairs({ "xllcorner", "yllcorner", "cellsize", "dx", "dy", "transform", "crs" }) do
    target[name] = other[name]
  end
end

---@param source formic.Raster
---@return number low, number high, boolean whole, boolean gaps Of the finite values, and whether there are others.
function raster.survey(source)
  local values, low, high, whole, gaps = source.values, math.huge, -math.huge, true, false
  for cell = 0, source.width * source.height - 1 do
    local value = values[cell]
    if value - value == 0 then
      low, high, whole = math.min(low, value), math.max(high, value), whole and floor(value) == value
    else
      gaps = true
    end
  end
  return low, high, whole, gaps
end

---@param source formic.Raster
---@return formic.Grid
function raster.show(source)
  local width, height, values = source.width, source.height, source.values
  local grid = {}
  for _, name in ipairs(SHOWN) do
    grid[name] = source[name]
  end
  grid.transform = source.transform and { unpack(source.transform) }
  function grid.get(_, x, y)
    if type(x) ~= "number" or type(y) ~= "number" then
      error(
        ("grid:get needs a colon and two numbers, got %s and %s"):format(wording.describe(x), wording.describe(y)),
        2
      )
    elseif x >= 0 and x < width and y >= 0 and y < height then
      local value = values[floor(y) * width + floor(x)]
      return value == value and value or nil
    end
    return nil
  end
  shown[grid] = source
  return grid
end

---@param grid any
---@return formic.Raster? source Nil if this is no grid.
function raster.behind(grid)
  return shown[grid]
end

return raster
