-- `model:look`: how the model is drawn. What it leaves is plain data, with colours and enum values as numbers.
local array_types = require("formic.language.array_types")
local check = require("formic.language.check")
local errors = require("formic.language.errors")
local wording = require("formic.base.wording")

local list = check.list

local SHAPES = { "circle", "square", "triangle", "diamond", "arrow", "ring", "hexagon" }
local OPTIONS = {
  look = {
    "floor",
    "rock",
    "cells",
    "kinds",
    "links",
    "channels",
    "view",
    "slice",
    "plots",
    "caption",
    "borders",
    "roads",
    "scale_bar",
  },
  cells = { "field", "colour", "colours", "ramp", "min", "max", "scale" },
  kind = { "field", "colour", "colours", "ramp", "min", "max", "scale", "shape", "size", "heading" },
  link = { "field", "colour", "colours", "ramp", "min", "max", "scale", "width" },
  channel = { "colour", "ramp", "min", "max", "scale" },
  rally = { "colour", "max" },
}

---@param value any
---@param what string
---@return integer
local function colour(value, what)
  local colours = require("formic.base.colours")
  local parsed = type(value) == "string" and colours.parse(value)
  if not parsed then
    local advice = wording.suggest(value, wording.names(colours.NAMED))
    errors.fail('%s must be "#rrggbb" or the name of a colour, got %s; %s', what, wording.describe(value), advice)
  end
  return parsed --[[@as integer]]
end

---@param value any
---@param what string
---@return integer[]
local function ramp(value, what)
  if type(value) ~= "table" then
    local ramps = require("formic.base.colours").RAMPS
    return { unpack(ramps[check.choice(value, wording.names(ramps), what)]) }
  end
  local stops = {}
  for i, stop in ipairs(list(value, what)) do
    stops[i] = colour(stop, "each colour of " .. what)
  end
  if #stops < 2 then
    errors.fail("%s needs two colours or more", what)
  end
  return stops
end

---@generic T
---@param items T[]
---@param name any
---@param sort string
---@param what string
---@return T
local function named(items, name, sort, what)
  local names = {}
  for i, item in ipairs(items) do
    if item.name == name then
      return item
    end
    names[i] = item.name
  end
  return errors.fail("%s: there is no %s %s; %s", what, sort, wording.describe(name), wording.suggest(name, names))
end

---@param fields formic.Field[]
---@param name any
---@param what string
---@return formic.Field
local function single(fields, name, what)
  local field = named(fields, name, "field", what)
  return field.shape and errors.fail("%s", array_types.not_single(field, what)) or field
end

---@param given any
---@param field formic.Field
---@param what string
---@return table<integer, integer> colours By the number that the field stores.
local function colours_by_value(given, field, what)
  local places, result, low = { [false] = 0, [true] = 1 }, {}, field.type:find("^i") and -127 or 0
  for place, name in ipairs(field.names or {}) do
    places[name] = place - 1
  end
  for key, value in require("formic.language.order").pairs(check.type(given, "table", what)) do
    if field.names then
      check.choice(key, field.names, "a key of " .. what)
    elseif field.type == "bool" and type(key) ~= "boolean" then
      errors.fail("the keys of %s must be [true] and [false], got %s", what, wording.describe(key))
    elseif field.type:find("^f") or field.type == "id" then
      errors.fail('%s cannot list the values of "%s", which is of type %s; use `ramp`', what, field.name, field.type)
    elseif field.type ~= "bool" and not wording.is_whole(key, low, low + 253) then
      local format = "the keys of %s must be whole numbers from %d to %d, got %s"
      errors.fail(format, what, low, low + 253, wording.describe(key))
    end
    result[places[key] or key] = colour(value, ("%s[%s]"):format(what, wording.describe(key)))
  end
  return result
end

---@param given any
---@param fields formic.Field[]
---@param what string
---@return string[]|false|nil
local function heading(given, fields, what)
  if given and #list(given, what) ~= 2 and #given ~= 3 then
    errors.fail('%s must name two fields, such as { "vx", "vy" }, or three in a space with depth', what)
  end
  local names = given and {}
  for i, name in ipairs(given or {}) do
    names[i] = single(fields, name, what).name
  end
  return names
end

---@param fields formic.Field[] Of the cells.
---@return formic.Field|false field The one that holds one value, unless there are more; or else an array.
local function only_field(fields)
  local singles = {}
  for _, field in ipairs(fields) do
    singles[#singles + 1] = not field.shape and field or nil
  end
  return #singles <= 1 and (singles[1] or fields[1])
end

---@param given any
---@param sort string A key of OPTIONS.
---@param fields? formic.Field[]
---@param what string
---@return table|false
local function part(given, sort, fields, what)
  if given == false then
    return false
  end
  given = check.options(type(given) == "string" and { colour = given } or given, OPTIONS[sort], what)
  local result = {}
  local function option(name, read, ...)
    if given[name] ~= nil then
      result[name] = read(given[name], ...)
    end
  end
  fields = fields or {}
  local field = given.field ~= nil and named(fields, given.field, "field", what .. ".field")
    or sort == "cells" and only_field(fields)
  for _, name in
    ipairs((sort == "kind" or sort == "link") and { "colours", "ramp", "min", "max", "scale" } or { "colours" })
  do
    if given[name] ~= nil and not field then
      errors.fail("%s.%s needs `field`, the field to colour by", what, name)
    end
  end
  for _, name in ipairs(field and field.shape and { "colours", "ramp", "min", "max", "scale" } or {}) do
    if given[name] ~= nil then
      errors.fail("%s", array_types.not_single(field --[[@as formic.Field]], what .. "." .. name))
    end
  end
  result.field = field and field.name or nil
  option("colour", colour, what .. ".colour")
  option("colours", colours_by_value, field, what .. ".colours")
  option("ramp", ramp, what .. ".ramp")
  option("min", check.between, -1e300, 1e300, what .. ".min")
  option("max", check.between, sort == "rally" and 1e-20 or -1e300, 1e300, what .. ".max")
  option("scale", check.choice, { "linear", "log" }, what .. ".scale")
  option("shape", check.choice, SHAPES, what .. ".shape")
  option("size", check.between, 0.01, 100, what .. ".size")
  option("width", check.between, 0.1, 20, what .. ".width")
  option("heading", heading, fields, what .. ".heading")
  if result.min and result.max and result.min >= result.max then
    local format = "%s.min must be less than its max, got %s and %s"
    errors.fail(format, what, wording.describe(result.min), wording.describe(result.max))
  end
  return result
end

---@param given any
---@param declared table[]
---@param sort string
---@return table<string, table|false>?
local function parts(given, declared, sort)
  local what, result = "look." .. sort .. "s", {}
  for key in pairs(given == nil and {} or check.type(given, "table", what)) do
    check.type(key, "string", ("each key of %s, the name of a %s,"):format(what, sort))
  end
  for _, name in ipairs(wording.names(given or {})) do
    local item = named(declared, name, sort, what)
    result[name] = part(given[name], item.rally and "rally" or sort, item.fields, what .. "." .. name)
  end
  return result
end

---@param given table
---@param model formic.Declarations
---@return { histogram: string, of: string }
local function histogram(given, model)
  local what = "a histogram in look.plots"
  check.options(given, { "histogram", "of" }, what)
  if type(given.histogram) ~= "string" or type(given.of) ~= "string" then
    errors.fail('%s needs the names of a field and a kind, as in { histogram = "wealth", of = "person" }', what)
  end
  local field = single(named(model.kinds, given.of, "kind", what).fields, given.histogram, what)
  if field.type == "id" then
    errors.fail('%s cannot count the values of "%s", which is of type id; choose another field', what, field.name)
  end
  return { histogram = field.name, of = given.of }
end

---@param given table
---@param model formic.Declarations
---@return { x: string, y: string }
local function phase_plot(given, model)
  local what = "a phase plot in look.plots"
  check.options(given, { "x", "y" }, what)
  if given.x == nil or given.y == nil then
    errors.fail('%s needs two measures, as in { x = "sheep", y = "wolves" }', what)
  end
  return {
    x = named(model.measures, given.x, "measure", what).name,
    y = named(model.measures, given.y, "measure", what).name,
  }
end

---@param given any
---@param model formic.Declarations
---@return table plot A list of measures, a histogram or a phase plot.
local function plot(given, model)
  given = type(given) == "table" and given or { given }
  if given.histogram ~= nil or given.of ~= nil then
    return histogram(given, model)
  elseif given.x ~= nil or given.y ~= nil then
    return phase_plot(given, model)
  end
  local lines = {}
  for i, name in ipairs(list(given, "each plot")) do
    lines[i] = named(model.measures, name, "measure", "look.plots").name
  end
  return lines[1] and lines or errors.fail("each plot of look.plots needs a measure or more")
end

---@param given any
---@param model formic.Declarations
---@return table[]
local function plots(given, model)
  local result = {}
  for i, item in ipairs(list(given, "look.plots")) do
    result[i] = plot(item, model)
  end
  return result
end

---@param given any
---@return { turn?: number, tilt?: number, spin?: number }
local function view(given)
  local result = {}
  given = check.options(given, { "turn", "tilt", "spin" }, "look.view")
  for _, name in ipairs({ "turn", "tilt", "spin" }) do
    local most = name == "tilt" and 90 or 360
    result[name] = given[name] ~= nil and check.between(given[name], -most, most, "look.view." .. name) or nil
  end
  return result
end

---@param given any
---@param space table
---@return { axis: integer, at: integer }
local function slice(given, space)
  local sides, found = { space.width, space.height, space.depth }, {}
  given = check.options(given, { "x", "y", "z" }, "look.slice")
  for axis, name in ipairs({ "x", "y", "z" }) do
    if given[name] ~= nil and not wording.is_whole(given[name], 0, sides[axis] - 1) then
      local format = "look.slice.%s must be a whole number from 0 to %d, got %s"
      errors.fail(format, name, sides[axis] - 1, wording.describe(given[name]))
    end
    found[#found + 1] = given[name] and { axis = axis - 1, at = given[name] }
  end
  return #found == 1 and found[1] or errors.fail("look.slice needs one of x, y and z, as in { z = 10 }")
end

---@param model formic.Declarations
---@param given any
---@param what string
---@return table[]?
local function map_lines(model, given, what)
  return given ~= nil and require("formic.model.map_lines").read(model, given, what, colour) or nil
end

---@param model formic.Declarations
---@param given table
---@return table
local function read(model, given)
  if model.space.absent and (given.rock or given.cells) then
    errors.fail("%s", require("formic.language.no_space").complaint(given.rock and "look.rock" or "look.cells"))
  elseif given.cells and not model.space.fields[1] then
    errors.fail("look.cells needs a model:space whose `cell` lists a field")
  elseif (given.view or given.slice) and not model.space.depth then
    errors.fail("look.%s needs a model:space with a `depth`", given.view and "view" or "slice")
  elseif given.scale_bar and not model.space.frame then
    errors.fail("look.scale_bar needs a model:space with a `map`")
  end
  return {
    floor = given.floor ~= nil and colour(given.floor, "look.floor") or nil,
    rock = given.rock ~= nil and colour(given.rock, "look.rock") or nil,
    cells = given.cells and part(given.cells, "cells", model.space.fields, "look.cells"),
    kinds = parts(given.kinds, model.kinds, "kind"),
    links = parts(given.links, model.links, "link"),
    view = given.view ~= nil and view(given.view) or nil,
    slice = given.slice and slice(given.slice, model.space),
    channels = parts(given.channels, model.channels, "channel"),
    plots = given.plots ~= nil and plots(given.plots, model) or nil,
    caption = given.caption == nil or check.flag(given.caption, "look.caption"),
    borders = map_lines(model, given.borders, "look.borders"),
    roads = map_lines(model, given.roads, "look.roads"),
    scale_bar = given.scale_bar == nil or check.flag(given.scale_bar, "look.scale_bar"),
  }
end

---@type table<string, formic.Declarer>
local declare = {}

function declare.look(model, given)
  local where = errors.where()
  model.look = check.options(given, OPTIONS.look, "model:look")
  function model.read_look()
    require("formic.language.session").where = where
    model.look = read(model, given)
  end
end

return declare
