-- Makes a network of lines: a node for each vertex, and an edge for each step from one to the next.
local ffi = require("ffi")
local ground = require("formic.formats.gis.ground")
local network = require("formic.formats.networks.network")
local parsing = require("formic.formats.parsing")
local shapes = require("formic.formats.gis.shapes")
local sheet = require("formic.formats.sheet")
local wording = require("formic.base.wording")

---The tags that roads are made by. Each needs a column.
local roads = { KEYS = { "highway", "oneway", "junction", "area" } }

local FORWARD, BACKWARD, BOTH = 1, 2, 3

-- OpenStreetMap's values, and the F, T and B of the shapefiles that are made from it.
local WAYS = {}
for way, words in ipairs({ "yes true 1 f ft y", "-1 reverse t tf", "no false 0 b n reversible alternating" }) do
  for word in words:gmatch("%S+") do
    WAYS[word] = way
  end
end

-- The keys of OpenStreetMap's other networks.
local CLASSES = {}
for key in ("railway waterway aerialway aeroway route power"):gmatch("%S+") do
  CLASSES[key], roads.KEYS[#roads.KEYS + 1] = true, key
end

local DRIVABLE = { unclassified = true, residential = true, living_street = true, service = true, road = true }
for class in ("motorway trunk primary secondary tertiary"):gmatch("%S+") do
  DRIVABLE[class], DRIVABLE[class .. "_link"] = true, true
end

---@param source formic.Sheet
---@return fun(row: integer, heading: string): formic.SheetValue tag The heading is in lower case.
local function tags_of(source)
  local value_at, places = sheet.cells(source), {}
  for place, name in ipairs(source.names) do
    places[name:lower()] = name ~= name:lower() and places[name:lower()] or place
  end
  return function(row, heading)
    if places[heading] then
      return value_at(row, places[heading])
    elseif places.other_tags then -- where ogr2ogr and QGIS put the tags of OpenStreetMap that they give no column
      return ("," .. tostring(value_at(row, places.other_tags))):match(',"' .. heading .. '"=>"([^"]*)"')
    end
  end
end

---A test that passes a way without tags, such as `way.highway ~= "service"`, is meant to leave some roads out, and not
---to bring rivers in. One that looks for a railway means to have it.
---@param where fun(record: table): any
---@return string[] keys Of the classes of way that it asks for.
local function classes_sought(where)
  local keys = { "highway" }
  local blank = setmetatable({ osm_id = 0, osm_type = "way" }, {
    __index = function(_, key)
      keys[#keys + 1] = CLASSES[key] and key or nil
    end,
  })
  local ok, passes = pcall(where, blank)
  return ok and passes and { "highway" } or keys
end

---@param source formic.Sheet Of OpenStreetMap.
---@param where? fun(record: table): any
---@return integer[] rows From 0: the ways to ask it about, or without it the roads for cars.
function roads.candidates(source, where)
  local rows, tag, spans = {}, tags_of(source), source.ways.spans
  local keys = where and classes_sought(where) or {}
  for row = 0, source.count - 1 do
    ---@type any
    local is_candidate = not where and DRIVABLE[tag(row, "highway")] and tag(row, "area") ~= "yes"
    for _, key in ipairs(keys) do
      is_candidate = is_candidate or tag(row, key)
    end
    rows[#rows + 1] = is_candidate and spans[2 * row + 1] > 0 and row or nil
  end
  return rows
end

---@param source formic.Sheet
---@param rows integer[]
---@return table<integer, integer> ways By row.
local function directions(source, rows)
  local tag, ways = tags_of(source), {}
  for _, row in ipairs(rows) do
    local oneway, junction = tag(row, "oneway"), tag(row, "junction")
    local implied = junction == "roundabout" or junction == "circular" or tag(row, "highway") == "motorway"
    ways[row] = oneway ~= nil and WAYS[tostring(oneway):lower()]
    if not ways[row] and oneway ~= nil and not (source.ways or tag(row, "osm_id")) then -- anyone may mistype a tag
      local format = "feature %d has %s as `oneway`; it must be yes, -1 for the other way, or no"
      parsing.fail(nil, format, row + 1, wording.describe(oneway))
    end
    ways[row] = ways[row] or implied and FORWARD or BOTH
  end
  return ways
end

---Runs of steps, each of which is a vertex's number, or -1 for a gap.
---@class formic.Walks
---@field steps any
---@field runs integer[] A row, its first step and the one after its last, for each.
---@field vertex_count integer
---@field name fun(vertex: integer, node: integer): number
---@field point fun(vertex: integer): any

---@param source formic.Sheet
---@param rows integer[]
---@return formic.Walks
local function walks_of_ways(source, rows)
  local ways, runs = assert(source.ways), {}
  for _, row in ipairs(rows) do
    local at, first = #runs, ways.spans[2 * row]
    runs[at + 1], runs[at + 2], runs[at + 3] = row, first, first + ways.spans[2 * row + 1]
  end
  local walks = { steps = ways.steps, runs = runs, vertex_count = ways.node_count }
  function walks.name(vertex)
    return ways.nodes[3 * vertex]
  end
  function walks.point(vertex)
    return ways.nodes + 3 * vertex + 1
  end
  return walks
end

---@param source formic.Sheet
---@param rows integer[]
---@return formic.Walks
local function walks_of_lines(source, rows)
  local lines = source.shapes --[[@as formic.Shapes]]
  local steps, runs, vertices, points = parsing.allocate("int32_t", shapes.point_count(lines)), {}, {}, {}
  local key = ffi.new("double[2]")
  for _, row in ipairs(rows) do
    for part = lines.first_part[row], lines.first_part[row + 1] - 1 do
      local at, first = #runs, lines.first_point[part]
      local stop = lines.roles[part] == shapes.LINE and lines.first_point[part + 1] or first
      runs[at + 1], runs[at + 2], runs[at + 3] = row, first, stop
      for point = first, stop - 1 do
        local x, y = lines.xy[2 * point], lines.xy[2 * point + 1]
        key[0], key[1] = x == 0 and 0 or x, y == 0 and 0 or y -- there are two zeros
        local place = ffi.string(key, 16)
        if not vertices[place] then
          vertices[place], points[#points + 1] = #points, point
        end
        steps[point] = vertices[place]
      end
    end
  end
  local walks = { steps = steps, runs = runs, vertex_count = #points }
  function walks.name(_, node)
    return node + 1
  end
  function walks.point(vertex)
    return lines.xy + 2 * points[vertex + 1]
  end
  return walks
end

---@param walks formic.Walks
---@param visit fun(row: integer, from: integer, to: integer)
local function each_segment(walks, visit)
  local runs, steps = walks.runs, walks.steps
  for at = 1, #runs, 3 do
    for step = runs[at + 1], runs[at + 2] - 2 do
      local from, to = steps[step], steps[step + 1]
      if from >= 0 and to >= 0 and from ~= to then
        visit(runs[at], from, to)
      end
    end
  end
end

---@param source formic.Sheet
---@param chosen? integer[] Rows, from 0. Nil for all.
---@param directed boolean
---@return formic.Linkage
function roads.make(source, chosen, directed)
  local rows = chosen or {}
  for row = 1, chosen and 0 or source.count do
    rows[row] = row - 1
  end
  local walks = (source.ways and walks_of_ways or walks_of_lines)(source, rows)
  local nodes, segments, names = parsing.allocate("uint32_t", walks.vertex_count), 0, {}
  each_segment(walks, function(_, from, to)
    nodes[from], nodes[to], segments = 1, 1, segments + 1
  end)
  local points = parsing.allocate("double", 2 * math.min(walks.vertex_count, 2 * segments))
  for vertex = 0, walks.vertex_count - 1 do
    if nodes[vertex] == 1 then
      local node, point = #names, walks.point(vertex)
      nodes[vertex], names[node + 1] = node, walks.name(vertex, node)
      points[2 * node], points[2 * node + 1] = point[0], point[1]
    end
  end
  local xy, at = parsing.allocate("double", 4 * segments), 0
  each_segment(walks, function(_, from, to)
    local a, b = 2 * nodes[from], 2 * nodes[to]
    xy[at], xy[at + 1], xy[at + 2], xy[at + 3], at = points[a], points[a + 1], points[b], points[b + 1], at + 4
  end)
  local metres, ways = ground.segments(source.crs, xy, segments), directed and directions(source, rows)
  local most, count, segment = directed and 2 * segments or segments, 0, 0
  local ends, origins = parsing.allocate("uint32_t", 2 * most), parsing.allocate("uint32_t", most)
  local lengths = parsing.allocate("double", most)
  local function add(row, from, to)
    ends[2 * count], ends[2 * count + 1], origins[count], lengths[count] = nodes[from], nodes[to], row, metres[segment]
    count = count + 1
  end
  each_segment(walks, function(row, from, to)
    local way = ways and ways[row] or FORWARD
    if way ~= BACKWARD then
      add(row, from, to)
    end
    if way ~= FORWARD then
      add(row, to, from)
    end
    segment = segment + 1
  end)
  return {
    nodes = network.sheet({ { name = "node", values = names } }, #names),
    node_count = #names,
    points = points,
    count = count,
    ends = ends,
    rows = origins,
    lengths = lengths,
  }
end

return roads
