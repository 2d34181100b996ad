-- Writes a network as GraphML, or its edges as a table.
local contents = require("formic.files.contents")
local parsing = require("formic.formats.parsing")
local paths = require("formic.files.paths")
local table_writer = require("formic.formats.table_writer")

---@class formic.WrittenNetwork
---@field directed boolean
---@field nodes formic.WrittenTable Their names are in the column `node`.
---@field edges formic.WrittenTable With the columns `from` and `to`.
---@field ends any Two rows of `nodes` for each edge, as uint32_t.

local network_writer = {}

---@param path string
---@return boolean
function network_writer.is_graphml(path)
  return paths.extension(path) == "graphml"
end

---@param columns formic.WrittenColumn[]
---@param count integer
---@return formic.Sheet
local function sheet_of(columns, count)
  local listed = {}
  for i, column in ipairs(columns) do
    listed[i] = { name = column.name, values = {} }
    for row = 1, count do
      listed[i].values[row] = column.get(row - 1)
    end
  end
  return require("formic.formats.networks.network").sheet(listed, count)
end

---@param path string It is replaced whole.
---@param source formic.WrittenNetwork
function network_writer.write(path, source)
  if not network_writer.is_graphml(path) then
    return table_writer.write(path, source.edges)
  end
  local nodes = parsing.naming(path, sheet_of, table_writer.with_coordinates(source.nodes, path), source.nodes.count)
  local edges = parsing.naming(path, sheet_of, source.edges.columns, source.edges.count)
  local network = { directed = source.directed, nodes = nodes, edges = edges, ends = source.ends }
  contents.replace(path, parsing.naming(path, require("formic.formats.networks.graphml_writer"), network))
end

return network_writer
