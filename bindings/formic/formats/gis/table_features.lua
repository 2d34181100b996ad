-- Takes the rows of a table for features, by a column of WKT or by two of coordinates.
local derived = require("formic.formats.derived")
local ffi = require("ffi")
local headings = require("formic.formats.headings")
local parsing = require("formic.formats.parsing")
local shapes_of = require("formic.formats.gis.shapes")
local sheet = require("formic.formats.sheet")
local wording = require("formic.base.wording")

local table_features = {}

local WKT_HEADINGS = "_wkt wkt geometry geom the_geom wkt_geom shape"

---@param source formic.Sheet
---@return table<string, integer> places By heading, in lower case.
local function places_of(source)
  local places = {}
  for place = #source.names, 1, -1 do
    places[source.names[place]:lower()] = place
  end
  return places
end

---@param source formic.Sheet
---@return integer? column One that begins with WKT.
local function wkt_column(source)
  local places, value_at = places_of(source), sheet.cells(source)
  for heading in WKT_HEADINGS:gmatch("%S+") do
    local first ---@type formic.SheetValue
    for row = 0, places[heading] and source.count - 1 or -1 do
      first = first or value_at(row, places[heading])
    end
    if
      type(first) == "string" and (first:find("^[%a ]+%([%s(]*[%d.+-]") or first:find(" EMPTY$") or heading == "wkt")
    then
      return places[heading]
    end
  end
end

---@param source formic.Sheet
---@param ... string Keys of `headings.PLACES`.
---@return integer[]? columns
local function pair_of(source, ...)
  local places = places_of(source)
  for _, sort in ipairs({ ... }) do
    for across, down in headings.PLACES[sort]:gmatch("([%w_]+) ([%w_]+)") do
      if places[across] and places[down] then
        return { places[across], places[down] }
      end
    end
  end
end

---GDAL gets the one column as a CSV file. It gives no shape for what it cannot read.
---@param source formic.Sheet
---@param column integer
---@return formic.Shapes
local function from_wkt(source, column)
  local value_at, word_at, lines = sheet.cells(source)
  local rows = { "n,WKT" }
  for row = 0, source.count - 1 do
    rows[row + 2] = ('1,"%s"'):format((word_at(row, column):gsub("%s", " "):gsub('"', "?")))
  end
  local text = table.concat(rows, "\n") .. "\n"
  local file = { path = "shapes.csv", bytes = ffi.new("char[?]", #text + 1, text), size = #text }
  local plan = { name = "WKT", drivers = "CSV", options = { "KEEP_GEOM_COLUMNS=NO", "MAX_LINE_SIZE=-1" } }
  local read = require("formic.formats.gis.dataset").read_staged
  local shapes = require("formic.formats.gis.gdal").call(read, { file }, {}, plan).shapes
  for row = 0, source.count - 1 do
    local is_blank = value_at(row, column) == nil or word_at(row, column):upper():find("EMPTY%s*$")
    if shapes.first_part[row] == shapes.first_part[row + 1] and not is_blank then
      parsing.fail(lines[row], "%s is no geometry in WKT", wording.describe(word_at(row, column):sub(1, 40)))
    end
  end
  return shapes
end

---@param source formic.Sheet
---@param pair integer[]
---@return formic.Shapes
local function from_pair(source, pair)
  parsing.raise(source.faults and { source.faults[pair[1]], source.faults[pair[2]] })
  local builder, value_at, word_at, lines = shapes_of.builder(), sheet.cells(source)
  for row = 0, source.count - 1 do
    if value_at(row, pair[1]) ~= nil or value_at(row, pair[2]) ~= nil then
      local point = {}
      for axis, column in ipairs(pair) do
        local value = value_at(row, column)
        point[axis] = type(value) == "string" and parsing.number(value) or value
        if type(point[axis]) ~= "number" or point[axis] - point[axis] ~= 0 then
          local given = wording.describe(word_at(row, column))
          parsing.fail(lines[row], "%s must be a number, got %s", source.names[column], given)
        end
      end
      builder.add(shapes_of.POINT, point)
    end
    builder.next()
  end
  return builder.finish()
end

---@param shapes formic.Shapes
---@return boolean
local function may_be_degrees(shapes)
  for i = 0, 2 * shapes_of.point_count(shapes) - 1 do
    if math.abs(shapes.xy[i]) > (i % 2 == 0 and 360 or 90) then
      return false
    end
  end
  return true
end

---Makes a vector file of a table that has just been read.
---@param source formic.Sheet
---@param in_degrees? boolean Whether its system is longitude and latitude.
function table_features.convert(source, in_degrees)
  local column = wkt_column(source)
  local pair = in_degrees and pair_of(source, "degrees", "cells") or pair_of(source, "map", "cells", "degrees")
  if not (column or pair) then
    local needs = "a column WKT, or lon and lat, easting and northing, or x and y"
    parsing.fail(source.line, "to have a `crs`, a table needs %s", needs)
  end
  source.shapes = column and from_wkt(source, column) or from_pair(source, assert(pair))
  local taken, lines = places_of(source).geometry, select(2, sheet.arrays(source))
  if taken then
    source.names[taken] = source.names[taken] .. "_1"
  end
  for row = 0, source.count - 1 do
    lines[row] = row + 1
  end
end

---For a caller that needs shapes. With longitude and latitude a table is in WGS 84, and else it names no system.
---@param content? formic.Content
---@return any content The same, unless it is a table, or a network's nodes, with such columns.
function table_features.implied(content)
  if content and content.edges then
    return table_features.of_nodes(content --[[@as formic.Network]])
  elseif not (content and content.cells) or content.shapes then
    return content
  end
  ---@cast content formic.Sheet
  local column, degrees = wkt_column(content), pair_of(content, "degrees")
  local pair = degrees or pair_of(content, "map")
  if not (column or pair) then
    return content
  end
  local features = derived(content, "features", function()
    local own = require("formic.base.copy")(content)
    own.shapes = parsing.naming(content.path, column and from_wkt or from_pair, content, column or pair)
    own.key = content.key and content.key .. " features"
    own.crs = degrees and (not column or may_be_degrees(own.shapes)) and require("formic.formats.gis.crs").WGS84 or nil
    return own
  end)
  features.path = content.path
  return features
end

---@param network formic.Network
---@return any content Its nodes as points, if it says where on the earth they are. Otherwise the same.
function table_features.of_nodes(network)
  local nodes = network.nodes
  local pair = network.crs and pair_of(nodes, "cells")
  if not pair then
    nodes = table_features.implied(nodes)
    return nodes.shapes and nodes or network
  end
  local features = derived(nodes, "points", function()
    local own = require("formic.base.copy")(nodes)
    own.shapes, own.key = parsing.naming(network.path, from_pair, nodes, pair), nodes.key and nodes.key .. " points"
    own.crs = parsing.naming(network.path, require("formic.formats.gis.crs").spelt_out, network.crs)
    return own
  end)
  features.path = network.path
  return features
end

return table_features
