-- The borders and roads that are drawn over a space, as plain data. The viewer finds each file's content by its key.
local check = require("formic.language.check")
local errors = require("formic.language.errors")

---@class formic.LinesOutline
---@field sort "borders"|"roads"
---@field key string
---@field rows? integer[]
---@field named? boolean The look names its source, so it is drawn whether that holds polygons or lines.
---@field colour? integer
---@field width? number

local map_lines = {}

---@param model formic.Declarations
---@param given any
---@param what string
---@param colour fun(value: any, what: string): integer
---@return table
local function one(model, given, what, colour)
  given = check.options(type(given) == "string" and { colour = given } or given, { "source", "colour", "width" }, what)
  local map = model.space.map or {}
  local content, rows = map.content, map.rows
  if given.source ~= nil then
    content, rows = model.read_source(given.source)
    content = require("formic.formats.gis.table_features").implied(content)
    if not (content and content.shapes) then
      local source = require("formic.base.wording").describe(given.source)
      errors.fail("%s.source needs a vector file, or some of its features, got %s", what, source)
    end
    require("formic.places.features").in_space(model.space.frame, content) -- so that it cannot fail in the viewer
  elseif not (content and content.shapes) then
    errors.fail("%s needs a `source`, since the space has no vector file as its `map`", what)
  end
  return {
    key = content.key,
    rows = rows,
    named = given.source ~= nil,
    colour = given.colour ~= nil and colour(given.colour, what .. ".colour") or nil,
    width = given.width ~= nil and check.between(given.width, 0.1, 20, what .. ".width") or nil,
  }
end

---@param model formic.Declarations
---@param given any `look.borders` or `look.roads`.
---@param what string
---@param colour fun(value: any, what: string): integer
---@return table[]
function map_lines.read(model, given, what, colour)
  local space, list = model.space, {}
  if given and (space.absent or space.depth or space.shape) then
    errors.fail("%s needs a flat space of square cells", what)
  end
  local is_list = type(given) == "table" and given[1] ~= nil
  if is_list and model.read_source(given) then
    errors.fail("%s takes features as its `source`, as in { source = features }", what)
  end
  for i, each in ipairs(is_list and check.list(given, what) or { given == true and {} or given or nil }) do
    list[i] = one(model, each, what, colour)
  end
  return list
end

---@param model formic.Declarations
---@return formic.LinesOutline[] lines From the bottom up.
function map_lines.outline(model)
  local map, lines = model.space.map, {}
  for _, sort in ipairs({ "borders", "roads" }) do
    local own = map and map.content.shapes and { key = map.content.key, rows = map.rows } or nil
    for _, each in ipairs(model.look and model.look[sort] or { own }) do
      each.sort = sort
      lines[#lines + 1] = each
    end
  end
  return lines
end

return map_lines
