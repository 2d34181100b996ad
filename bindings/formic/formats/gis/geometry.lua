-- A record's `geometry`: its row, as item 0 of a table whose metatable knows the sheet. What the methods keep for
-- later changes no answer, so any thread may call them.
local C = require("formic.base.ffi")
local derived = require("formic.formats.derived")
local ffi = require("ffi")
local new_table = require("table.new")
local parsing = require("formic.formats.parsing")
local shapes = require("formic.formats.gis.shapes")
local wording = require("formic.base.wording")

local getmetatable, type = debug.getmetatable, type

---What a Lua state knows of one sheet's geometries.
---@class formic.GeometryHome
---@field sheet formic.Sheet
---@field view any Its `fmi_shapes`.
---@field boxes? any The bounds of each.
---@field ground? formic.Ground
---@field ground_view? any
---@field area table<integer, number>
---@field length table<integer, number>

local geometry = { methods = {} }

local methods, out = geometry.methods, ffi.new("double[4]")

---@type table<table, formic.GeometryHome> By metatable.
local homes = setmetatable({}, { __mode = "k" })

---@param value any
---@return formic.GeometryHome? home, integer row
local function find(value)
  local home = type(value) == "table" and homes[getmetatable(value) or false]
  local row = home and rawget(value, 0)
  if home and type(row) == "number" and row >= 0 and row < home.sheet.count then
    return home, row
  end
  return nil, 0
end

---@param value any
---@param name string
---@return formic.GeometryHome home, integer row
local function open(value, name)
  local home, row = find(value)
  if not home then
    error(("%s needs a colon, as in record.geometry:%s(%s)"):format(name, name, name == "contains" and "x, y" or ""), 3)
  end
  return home, row
end

---@param home formic.GeometryHome
---@param name "area"|"length"
---@param row integer
---@return number
local function measure(home, name, row)
  local ground, sheet = require("formic.formats.gis.ground"), home.sheet
  if not home.ground then
    local on = ground.of(sheet.crs)
    local points = on.mercator
      and derived(sheet, "longitudes and latitudes", function()
        return { xy = ground.points(sheet.crs, sheet.shapes.xy, shapes.point_count(sheet.shapes)) }
      end)
    home.ground, home.ground_view = on, shapes.view(sheet.shapes, points and points.xy or nil)
  end
  local value = ground[name](home.ground, home.ground_view, row)
  if value ~= value then
    parsing.fail(nil, "feature %d has no %s: it lies off the Earth, so the file names the wrong system", row + 1, name)
  end
  return value
end

for _, name in ipairs({ "area", "length" }) do
  methods[name] = function(self)
    local home, row = open(self, name)
    local known = home[name]
    known[row + 1] = known[row + 1] or parsing.naming(home.sheet.path or "a map", measure, home, name, row)
    return known[row + 1]
  end
end

---@return number? x, number? y
function methods.centroid(self)
  local home, row = open(self, "centroid")
  if C.fmi_shapes_centroid(home.view, row, out) then
    return out[0], out[1]
  end
  return nil
end

---@param home formic.GeometryHome
---@return any boxes
local function boxes_of(home)
  home.boxes = derived(home.sheet, "bounds", function()
    local boxes = parsing.allocate("double", 4 * home.sheet.count)
    for row = 0, home.sheet.count - 1 do
      C.fmi_shapes_bounds(home.view, row, boxes + 4 * row)
    end
    return { boxes = boxes }
  end).boxes
  return home.boxes
end

---@return number? west, number? south, number? east, number? north
function methods.bounds(self)
  local home, row = open(self, "bounds")
  local boxes, at = home.boxes or boxes_of(home), 4 * row
  if boxes[at] <= boxes[at + 2] then
    return boxes[at], boxes[at + 1], boxes[at + 2], boxes[at + 3]
  end
  return nil
end

---@param x number
---@param y number
---@return boolean
function methods.contains(self, x, y)
  local home, row = open(self, "contains")
  if type(x) ~= "number" or type(y) ~= "number" then
    error(("contains needs two numbers, got %s and %s"):format(wording.describe(x), wording.describe(y)), 2)
  end
  local boxes, at = home.boxes or boxes_of(home), 4 * row
  local near = x > boxes[at] and y > boxes[at + 1] and x < boxes[at + 2] and y < boxes[at + 3]
  return near and C.fmi_shapes_contains(home.view, row, x, y)
end

---@param value table
---@return string
local function describe(value)
  return ("the geometry of feature %d"):format(select(2, find(value)) + 1)
end

---@param sheet formic.Sheet
---@return fun(row: integer): table make Rows count from 0.
function geometry.maker(sheet)
  local meta = { __index = methods, __tostring = describe }
  homes[meta] = { sheet = sheet, view = shapes.view(sheet.shapes), area = {}, length = {} }
  return function(row)
    local value = new_table(1, 0) -- one allocation, where a key that is a string would take two
    value[0] = row
    return setmetatable(value, meta)
  end
end

---@param value any
---@return formic.Sheet? sheet, integer row Nil unless it is a geometry.
function geometry.behind(value)
  local home, row = find(value)
  return home and home.sheet, row
end

return geometry
