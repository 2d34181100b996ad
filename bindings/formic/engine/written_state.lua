-- The entities of a kind, or the links of one, as the writers of tables and networks take them.
local array_columns = require("formic.formats.array_columns")
local ffi = require("ffi")
local geometries = require("formic.formats.gis.shapes")
local reader = require("formic.engine.snapshot_reader")
local types = require("formic.language.types")

local written_state = {}

local SORTS = { bool = "boolean", enum = "text" }

---@param columns formic.ReadColumn[]
---@return formic.WrittenColumn[] columns One for each element of an array.
local function flat(columns)
  local result = {}
  for i, place in ipairs(array_columns.spread(columns)) do
    local column = place.field
    local function element(row)
      return column.element(row, place.row, place.column)
    end
    local type = SORTS[column.type] or types.named[column.type].real and "real" or "integer"
    result[i] = { name = place.heading, type = type, get = place.row and element or column.get }
  end
  return result
end

---Gives a table its shapes, on the map if there is one. One that stands on a cell is at its centre.
---@param written formic.WrittenTable
---@param frame? formic.MapFrame
---@param role integer
---@param ends { kind: any, rows?: any }[] For each point of a shape: the entities, and which of them each row has.
---@return formic.WrittenTable written
local function place(written, frame, role, ends)
  local count, each = written.count, #ends
  local shapes = {
    count = count,
    xy = ffi.new("double[?]", 2 * each * count),
    first_part = ffi.new("uint32_t[?]", count + 1),
    first_point = ffi.new("uint32_t[?]", count + 1),
    roles = ffi.new("uint8_t[?]", count + 1, role),
  }
  for row = 0, count do
    shapes.first_part[row], shapes.first_point[row] = row, each * row
  end
  for i, point in ipairs(ends) do
    local xs, ys, centre = reader.positions(point.kind)
    for row = 0, count - 1 do
      local slot, at = point.rows and point.rows[row] or row, 2 * (each * row + i - 1)
      shapes.xy[at], shapes.xy[at + 1] = xs[slot] + centre, ys[slot] + centre
    end
  end
  if frame then
    require("formic.places.projection").out_of(frame, frame.crs, shapes.xy, each * count, "the entities")
  end
  written.shapes, written.crs, written.in_cells = shapes, frame and frame.crs, not frame
  return written
end

---@param snapshot any
---@param kind any One of its `kinds`.
---@param frame? formic.MapFrame
---@return formic.WrittenTable
function written_state.entities(snapshot, kind, frame)
  local written = { count = kind.count, columns = flat(reader.entities(snapshot, kind)) }
  return snapshot.space.absent == 0 and place(written, frame, geometries.POINT, { { kind = kind } }) or written
end

---@param link any
---@return any from, any to The rows of each link's ends.
local function ends_of(link)
  return ffi.cast("const int32_t *", link.x), ffi.cast("const int32_t *", link.y)
end

---@param snapshot any
---@param link any One of its `links`.
---@param frame? formic.MapFrame
---@return formic.WrittenTable
function written_state.links(snapshot, link, frame)
  local written, from, to = { count = link.count, columns = flat(reader.links(snapshot, link)) }, ends_of(link)
  local ends = { { kind = snapshot.kinds[link.from], rows = from }, { kind = snapshot.kinds[link.to], rows = to } }
  return snapshot.space.absent == 0 and place(written, frame, geometries.LINE, ends) or written
end

---@param first formic.WrittenColumn[]
---@param second formic.WrittenColumn[]
---@param count integer The rows of the first.
---@return formic.WrittenColumn[] columns With the rows of the second below, and nil where one lacks a column.
local function stacked(first, second, count)
  local columns, by_name = {}, {}
  for half, list in ipairs({ first, second }) do
    for _, column in ipairs(list) do
      local both = by_name[column.name] or { name = column.name, type = column.type }
      columns[#columns + 1] = not by_name[column.name] and both or nil
      by_name[column.name], both[half] = both, column.get
      both.type = (both.type == "text" or column.type == "text") and "text" or column.type
    end
  end
  for _, both in ipairs(columns) do
    function both.get(row)
      local get = both[row < count and 1 or 2]
      return get and get(row < count and row or row - count)
    end
  end
  return columns
end

---A node's name is its entity's id. A field `node` takes that place if it tells them all apart, so it is read back.
---@param columns formic.WrittenColumn[] The first has the ids.
---@param count integer
local function name_nodes(columns, count)
  for i, column in ipairs(columns) do
    if column.name == "node" then
      local seen, distinct = {}, 0
      for row = 0, count - 1 do
        local name = column.get(row)
        if name and name == name and not seen[name] then
          seen[name], distinct = true, distinct + 1
        end
      end
      if distinct == count then
        columns[1] = table.remove(columns, i)
        return
      end
      column.name = "_node"
    end
  end
  columns[1].name = "node"
end

---@param snapshot any
---@param link any One of its `links`.
---@param frame? formic.MapFrame
---@param path string
---@return formic.WrittenNetwork
function written_state.network(snapshot, link, frame, path)
  local with_coordinates = require("formic.formats.table_writer").with_coordinates
  local first, skipped = written_state.entities(snapshot, snapshot.kinds[link.from], frame), 0
  local second = link.from ~= link.to and written_state.entities(snapshot, snapshot.kinds[link.to], frame)
  local fields = second and stacked(first.columns, second.columns, first.count) or nil
  local nodes = { count = first.count, columns = with_coordinates(first, path, fields) }
  if second then
    local columns = stacked(nodes.columns, with_coordinates(second, path, fields), first.count)
    nodes = { count = first.count + second.count, columns = columns }
    skipped = first.count
    local function half(row)
      return row < skipped and 0 or 1
    end
    table.insert(nodes.columns, 2, { name = "bipartite", type = "integer", get = half }) -- as NetworkX has it
  end
  name_nodes(nodes.columns, nodes.count)
  local ends, from, to = ffi.new("uint32_t[?]", 2 * link.count), ends_of(link)
  for row = 0, link.count - 1 do
    ends[2 * row], ends[2 * row + 1] = from[row], skipped + to[row]
  end
  local edges = { count = link.count, columns = flat({ unpack(reader.links(snapshot, link), 2) }) }
  return { directed = link.directed ~= 0, nodes = nodes, edges = edges, ends = ends }
end

return written_state
