-- Reads OpenStreetMap, as XML or PBF: a feature for each object that has tags, and the nodes of each way.
local C = require("formic.base.ffi")
local dataset = require("formic.formats.gis.dataset")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local network = require("formic.formats.networks.network")
local parsing = require("formic.formats.parsing")
local roads = require("formic.formats.networks.roads")
local shapes = require("formic.formats.gis.shapes")
local sheet = require("formic.formats.sheet")
local staging = require("formic.formats.gis.staging")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/osm_ways.h")

---@class formic.Ways
---@field nodes any Three doubles for each, in order of id: its id, longitude and latitude.
---@field node_count integer
---@field steps any Each a node's place, or -1 for one that the file lacks.
---@field spans any For each feature, its first step and how many it has; none unless it is a way.

local osm = {}

-- A table with a column for every key would grow with the square of the file, so the rarest keys are kept apart.
local MOST_CELLS, FEWEST_COLUMNS = 2 ^ 17, 14

local AREAS = "aeroway,amenity,boundary,building,craft,geological,historic,landuse,leisure,military,natural,office,"
  .. "place,shop,sport,tourism,highway=platform,public_transport=platform"

-- Relations that are no areas give their tags under another name, which tells them from ways.
local SETTINGS = ([[
closed_ways_are_polygons=%s
[points]
osm_id=yes
all_tags=yes
unsignificant=created_by,converted_by,source,time,ele,attribution
[lines]
osm_id=yes
all_tags=yes
[multipolygons]
osm_id=yes
all_tags=yes
[multilinestrings]
osm_id=yes
[other_relations]
osm_id=yes
]]):format(AREAS)

local BACKSLASH = ("\\"):byte()

---@param text string
---@param at integer Just after an opening quote.
---@return string word, integer closing
local function quoted(text, at)
  local stop = text:find('"', at, true) or #text + 1
  if text:byte(stop - 1) ~= BACKSLASH then
    return text:sub(at, stop - 1), stop
  end
  stop = at
  while stop <= #text and text:sub(stop, stop) ~= '"' do
    stop = stop + (text:byte(stop) == BACKSLASH and 2 or 1)
  end
  return text:sub(at, stop - 1), stop
end

---@param word string
---@return string
local function unescaped(word)
  return word:find("\\", 1, true) and word:gsub("\\(.)", "%1") or word
end

---@class formic.TagColumn: formic.ListedColumn
---@field uses number
---@field first integer Its place among the keys, as they are met.

---@param columns formic.TagColumn[]
---@param by_key table<string, formic.TagColumn>
---@param row integer
---@param tags string As GDAL gives them: "key"=>"value","key"=>"value".
local function add_tags(columns, by_key, row, tags)
  local at = 2
  while at < #tags do
    local key, middle = quoted(tags, at)
    local value, last = quoted(tags, middle + 4)
    local column = by_key[key]
    if not column then
      column = { name = unescaped(key), values = {}, uses = 0, first = #columns + 1 }
      columns[#columns + 1], by_key[key] = column, column
    end
    column.values[row], column.uses, at = value ~= "" and unescaped(value) or nil, column.uses + 1, last + 3
  end
end

---@param columns formic.TagColumn[]
---@return formic.Sheet tags A row for each: a feature's number, a key and a value.
local function list_tags(columns)
  local rows, keys, values = {}, {}, {}
  for _, column in ipairs(columns) do
    for row, value in pairs(column.values) do
      local place = #rows + 1
      rows[place], keys[place], values[place] = row, column.name, value
    end
  end
  return network.sheet(
    { { name = "row", values = rows }, { name = "key", values = keys }, { name = "value", values = values } },
    #rows
  )
end

---@param c_type string
---@param items any
---@param count integer
---@return any block
local function block_of(c_type, items, count)
  local block = parsing.allocate(c_type, count)
  ffi.copy(block, items, count * ffi.sizeof(c_type))
  return block
end

---@param raw formic.Sheet As GDAL gives it.
---@param found any An `fmi_osm_ways`.
---@return formic.Sheet
local function arrange(raw, found)
  local place, value_at, outlines = {}, sheet.cells(raw), raw.shapes --[[@as formic.Shapes]]
  for column, name in ipairs(raw.names) do
    place[name] = column
  end
  local ids, types, tags, by_key, spans = {}, {}, {}, {}, parsing.allocate("uint32_t", 2 * raw.count)
  for row = 0, raw.count - 1 do
    local own, closed = value_at(row, place.all_tags), value_at(row, place.osm_way_id)
    local role = outlines.first_part[row] < outlines.first_part[row + 1] and outlines.roles[outlines.first_part[row]]
    local sort = (closed or own and role == shapes.LINE) and "way"
      or own and role == shapes.POINT and "node"
      or "relation"
    ids[row + 1], types[row + 1] = tonumber(closed or value_at(row, place.osm_id)), sort
    add_tags(tags, by_key, row + 1, (own or value_at(row, place.other_tags) or "") --[[@as string]])
    local way = sort == "way" and C.fmi_osm_way_find(found, ids[row + 1]) or nil
    if way ~= nil then
      spans[2 * row], spans[2 * row + 1] = way.first, way.count
    end
  end
  for _, key in ipairs(roads.KEYS) do
    (by_key[key] or {}).uses = math.huge
  end
  table.sort(tags, function(a, b)
    return a.uses > b.uses or a.uses == b.uses and a.first < b.first
  end)
  local columns, rare = { { name = "osm_id", values = ids }, { name = "osm_type", values = types } }, {}
  for _, column in ipairs(tags) do
    column.name = column.name:lower() == "geometry" and column.name .. "_" or column.name
    table.insert((#columns < FEWEST_COLUMNS or #columns * raw.count < MOST_CELLS) and columns or rare, column)
  end
  local content = network.sheet(columns, raw.count)
  content.shapes, content.crs, content.rare = raw.shapes, raw.crs, rare[1] and list_tags(rare)
  content.ways = {
    nodes = block_of("double", found.nodes, 3 * found.node_count),
    node_count = found.node_count,
    steps = block_of("int32_t", found.steps, found.step_count),
    spans = spans,
  }
  return content
end

---@param path string
---@return formic.Sheet
function osm.read(path)
  return gdal.call(function()
    local files, found = staging.load(path), gdal.own(ffi.new("fmi_osm_ways"), C.fmi_osm_ways_free)
    local file = files[1]
    local bytes = ffi.string(file.bytes, file.size)
    local is_pbf = bytes:find("^....\n\tOSMHeader") ~= nil
    if not is_pbf and (bytes:find("^BZh") or bytes:find("^\31\139")) then
      parsing.fail(nil, "this file is compressed; unpack it first")
    end
    local problem = status.problem(C.fmi_osm_ways_read(bytes, #bytes, is_pbf, found, status.error))
    if problem then
      local line, cause = problem:match("^line (%d+) has (.*)")
      parsing.fail(tonumber(line), "it cannot be read as OpenStreetMap: %s", cause and "this is " .. cause or problem)
    elseif found.mended ~= nil then
      file.bytes, file.size = found.mended, tonumber(found.mended_size) --[[@as integer]]
    end
    local settings = staging.show({ { path = "osmconf.ini", bytes = ffi.cast("char *", SETTINGS), size = #SETTINGS } })
    local options = { "CONFIG_FILE=" .. settings, "USE_CUSTOM_INDEXING=" .. (found.ascending and "YES" or "NO") }
    local plan = { name = "OpenStreetMap", drivers = "OSM", options = options, merged = true }
    return arrange(dataset.read_staged({ file }, {}, plan) --[[@as formic.Sheet]], found)
  end)
end

return osm
