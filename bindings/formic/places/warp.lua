-- Resamples a raster to the cells of a space. Each cell takes the value under its centre, so classes stay classes.
local copy = require("formic.base.copy")
local derived = require("formic.formats.derived")
local features = require("formic.places.features")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local projection = require("formic.places.projection")
local raster = require("formic.formats.raster")

local floor = math.floor

local BATCH, SLACK = 2 ^ 18, 1e-9 -- cells; a centre on a border belongs to the cell after it, whatever the rounding

---@param frame formic.MapFrame
---@param source formic.Raster
---@param what string
---@return { values: any }
local function resample(frame, source, what)
  local x0, xx, xy, y0, yx, yy = unpack(source.transform)
  local width, height, values, cells = source.width, source.height, source.values, frame.width * frame.height
  local projected = projection.differs(frame, source.crs, what)
  local system = projected and parsing.naming(what, require("formic.places.systems").describe, source.crs)
  local turn = system and not system.metres and 360 / system.degrees
  local west, area = x0 + math.min(0, xx * width) + math.min(0, xy * height), xx * yy - xy * yx
  if not source.crs then
    features.refuse_bare_degrees(frame, what, x0, y0, x0 + xx * width, y0 + yy * height)
  end

  local out, points, met = parsing.allocate("double", cells), ffi.new("double[?]", 2 * math.min(cells, BATCH)), false
  for first = 0, cells - 1, BATCH do
    local count = math.min(BATCH, cells - first)
    for i = 0, count - 1 do
      points[2 * i], points[2 * i + 1] = (first + i) % frame.width + 0.5, floor((first + i) / frame.width) + 0.5
    end
    projection.out_of(frame, projected and source.crs or nil, points, count, what)
    for i = 0, count - 1 do
      local dx, dy = (turn and (points[2 * i] - west) % turn + west or points[2 * i]) - x0, points[2 * i + 1] - y0
      local column, row = floor((dx * yy - dy * xy) / area + SLACK), floor((dy * xx - dx * yx) / area + SLACK)
      if column >= 0 and column < width and row >= 0 and row < height then
        out[first + i], met = values[row * width + column], true
      else
        out[first + i] = 0 / 0
      end
    end
  end
  if not met then
    error(projection.outside(frame, source), 0)
  end
  return { values = out }
end

---@param frame? formic.MapFrame
---@param source formic.Raster
---@return formic.Raster raster Of the space's size; or the source itself, if it or the space lies nowhere on the earth.
return function(frame, source)
  if not (frame and source.transform) or frame.unplaced then
    return source
  end
  local transform, what = projection.transform(frame), source.path or "the grid"
  local is_aligned = source.width == frame.width and source.height == frame.height
  for i, number in ipairs(transform) do
    is_aligned = is_aligned and number == source.transform[i]
  end
  if is_aligned and not projection.differs(frame, source.crs, what) then
    return source
  end
  local warped = copy(source)
  warped.values = derived(source, "warped " .. projection.name(frame), function()
    return resample(frame, source, what)
  end).values
  warped.width, warped.height, warped.c_type, warped.crs, warped.key =
    frame.width, frame.height, "double", frame.crs, nil
  warped.warped_from = source
  raster.place(warped, transform)
  return warped
end
