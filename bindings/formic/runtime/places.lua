-- What the verbs of language/verbs/places.lua do.
local C = require("formic.base.ffi")
local data_files = require("formic.runtime.data_files")
local errors = require("formic.language.errors")
local session = require("formic.language.session")
local shown = require("formic.formats.shown")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/world/areas.h")

local space = session.model.space
local frame = space.frame --[[@as formic.MapFrame]] -- nil only in the verbs that do without

local places = {}

---@param verb string
local function check_squares(verb)
  if space.depth or space.shape then
    errors.fail("%s needs a flat space of square cells", verb)
  end
end

---@param source any
---@param layer any
---@param attribute any
---@return formic.Raster raster, formic.Column? column, formic.ChannelDeclaration? channel
function places.plan_paint(source, layer, attribute)
  check_squares("paint")
  local content, rows = data_files.source(source)
  content = require("formic.formats.gis.table_features").implied(content)
  local is_none = type(source) == "table" and not content and next(source) == nil
  if not (is_none or content and content.shapes) then
    local advice = content and (content.values and "; for a grid, use world:paste" or ", which has no geometry") or ""
    errors.fail("paint needs a vector file, or some of its features, got %s%s", wording.describe(source), advice)
  end
  local column, channel = require("formic.runtime.grids").find(layer)
  local values, strip = { [0] = 0 / 0 }, { top = 0, width = 1, height = 1 }
  if content then
    local field = column and column.field or { owner = "channel", name = assert(channel).name, type = "f32" }
    values = require("formic.runtime.imports.remembered")(function()
      return require("formic.runtime.paint_values")(source, field, attribute)
    end, column or channel, source, attribute)
    strip = require("formic.places.rasterise")(frame, space, content --[[@as formic.Sheet]], rows)
  end
  local raster, numbers = require("formic.formats.raster").blank("paint", strip.width, strip.height), strip.numbers
  for cell = 0, strip.width * strip.height - 1 do
    raster.values[cell] = values[numbers and numbers[cell] or 0]
  end
  raster.painted, raster.top = true, strip.top
  return raster, column, channel
end

---@param source any
---@param layer any
---@param attribute any
function places.paint(source, layer, attribute)
  local raster, column, channel = places.plan_paint(source, layer, attribute)
  require("formic.runtime.grids").apply(raster, column, channel, 0, raster.top)
end

---@param feature any
---@return any area An `fmi_trapezoids`.
---@return integer bytes
function places.area_of(feature)
  check_squares("random_point")
  local content, rows = shown.behind(feature)
  if not (content and content.shapes and (rows and #rows or content.count) == 1) then
    local given = content and content.shapes and ("%d features"):format(rows and #rows or content.count)
    errors.fail("random_point needs one feature of a vector file, got %s", given or wording.describe(feature))
  end
  return require("formic.places.areas")(frame, content --[[@as formic.Sheet]], rows and rows[1] or 0)
end

---@type table<table, any> Only those that cannot change are remembered.
local areas = setmetatable({}, { __mode = "k" })

---@param feature any
---@return number x, number y
function places.random_point(feature)
  local area = areas[feature]
  if not area then
    area = places.area_of(feature)
    areas[feature] = session.frozen_values[feature] and area or nil
  end
  local x = C.fmi_random_point(session.context, area)
  return x, session.context.second
end

local locator

---@param verb string
---@param a any
---@param b any
---@return formic.Locator
local function locator_for(verb, a, b)
  if type(a) ~= "number" or type(b) ~= "number" or a - a ~= 0 or b - b ~= 0 then
    errors.fail("%s needs two finite numbers, got %s and %s", verb, wording.describe(a), wording.describe(b))
  elseif not frame.crs then
    errors.fail("%s needs a coordinate system, and the map names none; give formats.read its `crs`", verb)
  end
  locator = locator or require("formic.places.locator")(frame)
  return locator
end

---@param longitude any
---@param latitude any
---@return number x, number y
function places.locate(longitude, latitude)
  local locate = locator_for("locate", longitude, latitude).locate
  if math.abs(latitude) > 90 or math.abs(longitude) > 360 then
    local format = "locate needs a longitude and then a latitude, in degrees, got %s and %s"
    errors.fail(format, wording.describe(longitude), wording.describe(latitude))
  end
  local x, y = locate(longitude, latitude)
  if x ~= x then
    local format = "longitude %s, latitude %s is beyond where the space's coordinate system is defined"
    errors.fail(format, wording.describe(longitude), wording.describe(latitude))
  end
  return x, y
end

---@param x any
---@param y any
---@return number longitude, number latitude
function places.lonlat(x, y)
  local longitude, latitude = locator_for("lonlat", x, y).lonlat(x, y)
  if longitude ~= longitude then
    errors.fail("the point %s, %s is off the globe", wording.describe(x), wording.describe(y))
  end
  return longitude, latitude
end

return places
