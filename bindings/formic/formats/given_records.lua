-- Turns a list of records, or a network of them, into what the writers take.
local ffi = require("ffi")
local geometries = require("formic.formats.gis.shapes")
local shown = require("formic.formats.shown")
local wording = require("formic.base.wording")

local given_records = {}

---@param format string
---@param ... any
---@return any never
local function refuse(format, ...)
  error("formats.write " .. format:format(...), 0)
end

---@param records table[]
---@param first string[] The keys that come first, if any record has them.
---@return string[] keys Those of the file that the records are from, in its order, and then the others by name.
local function keys_of(records, first)
  local left, keys = {}, {}
  for i, record in ipairs(records) do
    if type(record) ~= "table" then
      refuse("needs a list of records, which are tables, but number %d is %s", i, wording.describe(record))
    end
    for key in next, record do
      left[type(key) == "string" and key or refuse("needs names as keys, but record %d has %s", i, tostring(key))] =
        true
    end
  end
  local sheet = shown.behind(records)
  local names = sheet and sheet.names or {}
  for place, name in ipairs(table.move(names, 1, #names, #first + 1, { unpack(first) })) do
    local key = left[name] and name or left[name:lower()] and name:lower()
    if key or place > #first and not records[1] then
      keys[#keys + 1], left[key or name] = name, nil
    end
  end
  local others = wording.names(left)
  return table.move(others, 1, #others, #keys + 1, keys)
end

---Adds a column, or one for each item if the values are lists.
---@param columns formic.WrittenColumn[]
---@param name string
---@param count integer
---@param get fun(row: integer): any
local function add_column(columns, name, count, get)
  local sorts, length, whole = {}, 0, true
  for row = 0, count - 1 do
    local value = get(row)
    local sort = type(value)
    sorts[sort], whole = true, whole and (sort ~= "number" or value % 1 == 0 and math.abs(value) <= 2 ^ 53)
    local is_list = sort == "table" and not wording.names(value)[1] and select(2, name:gsub("_%d+", "")) < 8
    length = is_list and math.max(length, table.maxn(value)) or length
    if not (is_list or sort == "nil" or sort == "number" or sort == "string" or sort == "boolean") then
      local format = "takes numbers, text, booleans and lists of them, but `%s` of record %d is %s"
      refuse(format, name, row + 1, wording.describe(value))
    end
  end
  sorts["nil"] = nil
  local is_mixed = #wording.names(sorts) > 1
  if sorts.table and is_mixed then
    refuse("needs `%s` to be a list in all the records, or in none", name)
  end
  for i = 1, length do
    add_column(columns, name .. "_" .. i, count, function(row)
      return (get(row) or {})[i]
    end)
  end
  local function spelled(row)
    local value = get(row)
    return type(value) == "number" and wording.number(value) or value ~= nil and tostring(value) or nil
  end
  local sort = (is_mixed or sorts.string) and "text" or sorts.boolean and "boolean" or whole and "integer" or "real"
  columns[#columns + 1] = not sorts.table and { name = name, type = sort, get = is_mixed and spelled or get } or nil
end

---@param builder formic.ShapesBuilder
---@param shapes formic.Shapes
---@param row integer
local function copy_parts(builder, shapes, row)
  for part = shapes.first_part[row], shapes.first_part[row + 1] - 1 do
    local xy, first = {}, 2 * shapes.first_point[part]
    for at = first, 2 * shapes.first_point[part + 1] - 1 do
      xy[at - first + 1] = shapes.xy[at]
    end
    builder.add(shapes.roles[part], xy)
  end
end

---@param records table[]
---@param written formic.WrittenTable It gains their shapes.
local function add_geometries(records, written)
  local builder, source = geometries.builder(), nil
  for i, record in ipairs(records) do
    local sheet, rows = shown.behind(record.geometry)
    if record.geometry ~= nil and not (sheet and rows and sheet.shapes) then
      refuse("needs each `geometry` from a vector file, but that of record %d is not", i)
    elseif sheet and source and sheet.crs ~= source.crs then
      refuse("needs geometries in one coordinate system, but those of %s and %s differ", source.path, sheet.path)
    end
    if sheet and rows then
      copy_parts(builder, sheet.shapes --[[@as formic.Shapes]], rows[1])
    end
    builder.next()
    source = source or sheet
  end
  written.shapes, written.crs = builder.finish(), source and source.crs
end

---@param records table[]
---@param first? string[]
---@return formic.WrittenTable
function given_records.table(records, first)
  local written, has_geometry = { count = #records, columns = {} }, false
  for _, record in ipairs(records) do -- a CSV file may have text under that heading
    has_geometry = has_geometry or type(record) == "table" and type(rawget(record, "geometry")) == "table"
  end
  for _, name in ipairs(keys_of(records, first or { "id", "x", "y", "z" })) do
    local key = name:lower()
    if not (has_geometry and name == "geometry") then
      add_column(written.columns, name, #records, function(row)
        local value = rawget(records[row + 1], name)
        if value == nil and getmetatable(records[row + 1]) then
          return records[row + 1][key]
        end
        return value
      end)
    end
  end
  if has_geometry then
    add_geometries(records, written)
  end
  return written
end

---@param written formic.WrittenTable
---@param across string
---@param down string
---@return formic.Shapes? points If it has those columns, and they hold numbers. A row that lacks one has no point.
function given_records.points(written, across, down)
  local getters = {}
  for _, column in ipairs(written.columns) do
    getters[column.name:lower()] = (column.type == "real" or column.type == "integer") and column.get or nil
  end
  if not (getters[across] and getters[down]) then
    return nil
  end
  local builder = geometries.builder()
  for row = 0, written.count - 1 do
    local xy = { getters[across](row), getters[down](row) }
    if xy[1] and xy[2] then
      builder.add(geometries.POINT, xy)
    end
    builder.next()
  end
  return builder.finish()
end

---@param network { nodes?: table[], edges: table[], directed?: boolean } Without `nodes`, they are the edges' ends.
---@return formic.WrittenNetwork
function given_records.network(network)
  local edges, nodes, rows = given_records.table(network.edges, { "from", "to" }), network.nodes or {}, {}
  for i, node in ipairs(nodes) do
    local name = type(node) == "table" and node.node
    if not name or name ~= name or rows[name] then
      return refuse("needs each node to be a record with a name of its own as `node`, but number %d is not", i)
    end
    rows[name] = i - 1
  end
  local ends = ffi.new("uint32_t[?]", 2 * edges.count)
  for at = 0, 2 * edges.count - 1 do
    local number, side = math.floor(at / 2) + 1, at % 2 == 0 and "from" or "to"
    local name = network.edges[number][side]
    if not (network.nodes or name == nil or name ~= name or rows[name]) then
      rows[name], nodes[#nodes + 1] = #nodes, { node = name }
    end
    ends[at] = rows[name]
      or refuse("needs a node's name as `%s` of edge %d, got %s", side, number, wording.describe(name))
  end
  local directed = network.directed or false
  return { directed = directed, nodes = given_records.table(nodes, { "node" }), edges = edges, ends = ends }
end

return given_records
