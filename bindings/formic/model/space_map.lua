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

---@param model formic.Declarations
---@param options table
---@param rock? formic.Raster
---@return formic.MapFrame frame, formic.Selection map, formic.Raster? rock
return function(model, options, rock)
  local sizes = sizes_of(options)
  local content, rows = model.read_source(options.map)
  content = require("formic.formats.table_features").implied(content)
  if not (content and (content.values or content.shapes)) then
    local given = require("formic.base.wording").describe(options.map)
      .. (content and ", which has no geometry" or "")
      .. (content and content.cells and "; a table needs lon and lat, or WKT, or else formats.read's `crs`" or "")
    errors.fail("`map` needs a raster or a vector file, as a path or as formats.read gives it, got %s", given)
  end
  local frame = require("formic.places.frame")(content, rows, sizes)
  rock = rock and require("formic.places.warp")(frame, rock)
  if rock and (rock.width ~= frame.width or rock.height ~= frame.height) then
    local format = "the rock's grid does not say where it lies, so it must have the %d by %d cells of the space, "
      .. "but it has %d by %d"
    errors.fail(format, frame.width, frame.height, rock.width, rock.height)
  end
  return frame, { content = content, rows = rows }, rock
end
