-- Makes a network of a table of edges, by finding the nodes that it names.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local sheet = require("formic.formats.sheet")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/node_numbers.h")

---@param count integer
---@param letters integer
---@return formic.Sheet nodes They are the numbers from 1.
local function blank_nodes(count, letters)
  local nodes = sheet.new({ "node" }, 1, count, letters)
  local numbers, lines = sheet.arrays(nodes)
  for node = 0, count - 1 do
    numbers[node], lines[node] = node + 1, node + 1
  end
  return nodes
end

---Makes no Lua string of a name, since a million of them would take longer than all the rest.
---@param edges formic.Sheet
---@param ends any It is filled.
---@return formic.Sheet nodes
local function find_nodes(edges, ends)
  local own = ffi.new("fmi_csv_sheet", sheet.arrays(edges)) --[[@as any]]
  local found = ffi.new("fmi_bytes") --[[@as any]]
  own.rows = edges.count
  local problem = status.problem(C.fmi_number_nodes(own, #edges.names, ends, found, status.error))
  local firsts = problem and parsing.fail(nil, "%s", problem)
    or ffi.gc(ffi.cast("uint32_t *", found.data), C.fmi_bytes_free)
  local count, letters, at = tonumber(found.size) / 4, 0, 0
  local is_text = count > 0 and own.sorts[0] == sheet.SORTS.TEXT
  local function word_of(node)
    local word = own.words + own.starts[bit.rshift(firsts[node], 1)]
    word = word + bit.band(firsts[node], 1) * (ffi.C.strlen(word) + 1)
    return word, tonumber(ffi.C.strlen(word))
  end
  for node = 0, is_text and count - 1 or -1 do
    local _, size = word_of(node)
    letters = letters + size
  end
  local nodes = blank_nodes(count, letters)
  local numbers, _, starts, sorts, words = sheet.arrays(nodes)
  for node = 0, count - 1 do
    if is_text then
      local word, size = word_of(node)
      ffi.copy(words + at, word, size)
      starts[node], sorts[node], at = at, sheet.SORTS.TEXT, at + size + 1
    else
      numbers[node] = own.numbers[bit.rshift(firsts[node], 1) * #edges.names + bit.band(firsts[node], 1)]
    end
  end
  return nodes
end

---Nodes whose names are numbers go in their order, so that they match a table of them. Others go as they come.
---@param edges formic.Sheet Its first two columns are all numbers, or all text.
---@param declared? integer The file says that its nodes are the numbers from 1 to this, with an edge or not.
---@return formic.Network
return function(edges, declared)
  local ends = parsing.allocate("uint32_t", 2 * edges.count)
  local nodes = find_nodes(edges, ends)
  if declared then
    local name_of = sheet.cells(nodes)
    for at = 0, 2 * edges.count - 1 do
      local name = name_of(ends[at], 1)
      if type(name) ~= "number" or name < 1 or name > declared then
        local line = select(2, sheet.arrays(edges))[bit.rshift(at, 1)]
        parsing.fail(line, "the nodes are the numbers from 1 to %d, and %s is none of them", declared, name)
      end
      ends[at] = name - 1
    end
    nodes = blank_nodes(declared, 0)
  end
  edges.of_edges = true
  return { nodes = nodes, edges = edges, ends = ends, edge_list = true }
end
