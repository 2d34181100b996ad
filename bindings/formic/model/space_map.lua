-- The `map` of `model:space`, and the options that go with it.
local check = require("formic.language.check")
local errors = require("formic.language.errors")

---@param options table
---@return formic.FrameOptions
local function sizes_of(options)
  if options.depth ~= nil or options.shape == "hex" then
    errors.fail(
      "a space with a `map` is flat and has square cells; leave out `%s`",
      options.depth and "depth" or "shape"
    )
  elseif options.cell_size ~= nil and (options.width ~= nil or options.height ~= nil) then
    local other = options.width ~= nil and "width" or "height"
    errors.fail("with a `map`, `%s` and `cell_size` each settle the other; give only one of them", other)
  end
  local crs = options.crs
  return {
    width = options.width ~= nil and check.count(options.width, 1, "the space's width") or nil,
    height = options.height ~= nil and check.count(options.height, 1, "the space's height") or nil,
    cell_size = options.cell_size ~= nil and check.between(options.cell_size, 1e-9, 1e9, "cell_size, in metres,")
      or nil,
    crs = type(crs) == "number" and "EPSG:" .. crs or crs ~= nil and check.type(crs, "string", "crs") or nil,
  }
end

---@param frame formic.MapFrame
---@param content formic.Sheet
---@param rows? integer[]
---@return formic.Raster mask Of the cells that `paint` would fill.
local function covered(frame, content, rows)
  local strip = require("formic.places.rasterise")(frame, frame, content, rows)
  local mask, first = require("formic.formats.raster").blank("rock", frame.width, frame.height), strip.top * frame.width
  for cell = 0, frame.width * frame.height - 1 do
    local at = cell - first
    mask.values[cell] = at >= 0 and at < strip.width * strip.height and strip.numbers[at] > 0 and 1 or 0
  end
  return mask
end

---@param model formic.Declarations
---@param frame formic.MapFrame
---@param source string|table
---@return formic.Raster
local function rock_on(model, frame, source)
  local content, rows = model.read_source(source)
  if content and content.shapes then
    return covered(frame, content, rows)
  end
  local rock = model.read_raster(source, "rock, if it is no function and no vector file,")
  rock = require("formic.places.warp")(frame, rock)
  if rock.width ~= frame.width or rock.height ~= frame.height then
    local format = "the rock's grid does not say where it lies, so it must have the %d by %d cells of the space, "
      .. "but it has %d by %d"
    errors.fail(format, frame.width, frame.height, rock.width, rock.height)
  end
  return rock
end

---@param model formic.Declarations
---@param options table
---@param rock? string|table
---@return formic.MapFrame frame, formic.Selection map, formic.Raster? rock
return function(model, options, rock)
  local sizes = sizes_of(options)
  local content, rows = model.read_source(options.map)
  content = require("formic.formats.gis.table_features").implied(content)
  if not (content and (content.values or content.shapes)) then
    local given = require("formic.base.wording").describe(options.map)
      .. (content and ", which has no geometry" or "")
      .. (content and content.cells and "; a table needs lon and lat, or WKT, or else formats.read's `crs`" or "")
    errors.fail("`map` needs a raster or a vector file, as a path or as formats.read gives it, got %s", given)
  end
  local frame = require("formic.places.frame")(content, rows, sizes)
  return frame, { content = content, rows = rows }, rock and rock_on(model, frame, rock)
end
