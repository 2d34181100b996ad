-- Makes a network of a table of edges, by finding the nodes that it names.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local network = require("formic.formats.network")
local new_table = require("table.new")
local parsing = require("formic.formats.parsing")
local sheet = require("formic.formats.sheet")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/node_numbers.h")

---@param edges formic.Sheet
---@param ends any
---@return (string|number)[] names
local function find_names(edges, ends)
  local arrays, found = ffi.new("fmi_csv_sheet", sheet.arrays(edges)), ffi.new("fmi_bytes") --[[@as any]]
  arrays.rows = edges.count
  local problem = status.problem(C.fmi_number_nodes(arrays, #edges.names, ends, found, status.error))
  local firsts = problem and parsing.fail(nil, "%s", problem)
    or ffi.gc(ffi.cast("uint32_t *", found.data), C.fmi_bytes_free)
  local count, value_at = tonumber(found.size) / 4, sheet.cells(edges)
  local names = new_table(count + 1, 0)
  for node = 0, count - 1 do
    names[node + 1] = value_at(bit.rshift(firsts[node], 1), bit.band(firsts[node], 1) + 1)
  end
  return names
end

---Nodes whose names are numbers go in their order, so that they match a table of them. Others go as they come.
---@param edges formic.Sheet Its first two columns are all numbers, or all text.
---@param declared? integer The file says that its nodes are the numbers from 1 to this, with an edge or not.
---@return formic.Network
return function(edges, declared)
  local ends = parsing.allocate("uint32_t", 2 * edges.count)
  local names = find_names(edges, ends)
  if declared then
    for _, name in ipairs({ names[1], names[#names] }) do
      if type(name) ~= "number" or name < 1 or name > declared then
        parsing.fail(nil, "its nodes must be the numbers from 1 to %d, but one is %s", declared, name)
      end
    end
    for at = 0, 2 * edges.count - 1 do
      ends[at] = names[ends[at] + 1] - 1
    end
    for node = 1, declared do
      names[node] = node
    end
  end
  edges.of_edges = true
  local nodes = network.sheet({ { name = "node", values = names } }, #names)
  return { nodes = nodes, edges = edges, ends = ends, edge_list = true }
end
