-- A network, as a file lists it: a table of nodes, a table of edges, and which nodes each edge joins.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local new_table = require("table.new")
local parsing = require("formic.formats.parsing")
local sheet = require("formic.formats.sheet")

---@class formic.Network
---@field nodes formic.Sheet Its first heading is `node`.
---@field edges formic.Sheet Its first headings are `from` and `to`, which hold the nodes' names.
---@field ends any Two `uint32_t` for each edge: rows of `nodes`, from 0.
---@field directed? boolean Nil if the file does not say.
---@field both_ways? any In a file that has both sorts of edge, a `uint8_t` for each: 1 if it is undirected.
---@field edge_list? boolean Whether the nodes are known only from the edges.
---@field two_mode? boolean Whether such a list says that each column has names of its own.
---@field crs? string Of the nodes' `x` and `y`.
---@field crs_given? boolean By the caller, and not by the file.
---@field path? string
---@field key? string

---@class formic.ListedColumn
---@field name string
---@field values table<integer, formic.SheetValue> By row, from 1.

require("formic.base.headers")("src/formats/sheet.h")

---A file can declare nodes that it does not list, so its size does not limit them.
local network = { MOST_DECLARED = 50e6 }

local STRUCTURAL = { node = true, from = true, to = true }

---@param words string[]
---@return (string|number)[] names Numbers, if all the words are whole ones that lose nothing so, as 007 would.
function network.names(words)
  local numbers = {}
  for i, word in ipairs(words) do
    local number = tonumber(word)
    if not (number and math.abs(number) < 2 ^ 53 and word == ("%d"):format(number)) then
      return words
    end
    numbers[i] = number
  end
  return numbers
end

---@param names string[] Each that is taken gains `_`. Those that name the nodes are taken in any case.
---@return string[] names
function network.distinct(names)
  local taken = {}
  for place, name in ipairs(names) do
    while taken[name] or STRUCTURAL[name:lower()] and taken[name:lower()] do
      name = name .. "_"
    end
    names[place], taken[name] = name, true
  end
  return names
end

---Goes column by column, and over the values that there are, since most of the cells may be empty.
---@param columns formic.ListedColumn[] They have no value beyond the count.
---@param count integer
---@param lines? integer[] By default, the rows are counted from 1.
---@return formic.Sheet
function network.sheet(columns, count, lines)
  local names, width, letters = {}, #columns, 0
  local used = parsing.allocate("uint32_t", count + 1) -- the letters of each row, from 1
  for place, column in ipairs(columns) do
    for row, value in pairs(column.values) do
      if type(value) == "string" then
        used[row], letters = used[row] + #value, letters + #value
      end
    end
    names[place] = column.name
  end
  if letters >= 2 ^ 31 or count * width >= 2 ^ 28 then
    parsing.fail(nil, "its %d rows of %d columns are too many to hold; take out some attributes", count, width)
  end
  local result, at = sheet.new(network.distinct(names), 1, count, letters), 0
  local numbers, own_lines, starts, sorts, words = sheet.arrays(result)
  for row = 1, count do
    own_lines[row - 1], starts[row - 1], at, used[row] = lines and lines[row] or row, at, at + used[row] + width, at
  end
  ffi.fill(sorts, count * width, C.FMI_SHEET_MISSING)
  for place, column in ipairs(columns) do
    for row, value in pairs(column.values) do
      local cell = (row - 1) * width + place - 1
      if type(value) == "number" then
        numbers[cell], sorts[cell] = value, C.FMI_SHEET_NUMBER
      elseif type(value) == "string" then
        ffi.copy(words + used[row] + (place - 1), value, #value)
        sorts[cell], used[row] = C.FMI_SHEET_TEXT, used[row] + #value
      else
        sorts[cell] = value and C.FMI_SHEET_TRUE or C.FMI_SHEET_FALSE
      end
    end
  end
  return result
end

---@param self formic.Network
---@param count integer Of its edges.
---@param is_directed fun(edge: integer): boolean From 1.
function network.set_direction(self, count, is_directed)
  local both_ways, undirected = parsing.allocate("uint8_t", count), 0
  for edge = 1, count do
    both_ways[edge - 1] = is_directed(edge) and 0 or 1
    undirected = undirected + both_ways[edge - 1]
  end
  if count > 0 then
    self.directed = undirected < count
    self.both_ways = self.directed and undirected > 0 and both_ways or nil
  end
end

---What a reader has found, before it is packed.
---@class formic.ListedNetwork
---@field node_count integer
---@field edge_count integer
---@field ends any
---@field nodes formic.ListedColumn[]
---@field edges formic.ListedColumn[]
---@field notes table<string, string> The attributes of the whole graph that are text.
---@field warnings string

---@param columns formic.ListedColumn[]
---@param name string
---@return table<integer, formic.SheetValue>? values Of the column of that name, which is taken off the list.
function network.take(columns, name)
  for place, column in ipairs(columns) do
    if column.name == name then
      return table.remove(columns, place).values
    end
  end
  return nil
end

---@param listed formic.ListedNetwork
---@param names (string|number)[] Of the nodes.
---@param directed? boolean
---@param marks? table<integer, boolean> The edges that say for themselves whether they are directed.
---@return formic.Network
function network.pack(listed, names, directed, marks)
  local result, sorts = { ends = listed.ends, directed = directed }, {}
  local from, to = new_table(listed.edge_count + 1, 0), new_table(listed.edge_count + 1, 0)
  for edge = 1, listed.edge_count do
    from[edge], to[edge] = names[listed.ends[2 * edge - 2] + 1], names[listed.ends[2 * edge - 1] + 1]
  end
  if marks then
    network.set_direction(result, listed.edge_count, function(edge)
      return marks[edge] or marks[edge] == nil and directed or false
    end)
  end
  for edge = 1, result.both_ways and listed.edge_count or 0 do
    sorts[edge] = result.both_ways[edge - 1] == 0
  end
  local edges = { { name = "from", values = from }, { name = "to", values = to } }
  edges[3] = result.both_ways and { name = "directed", values = sorts }
  result.edges = network.sheet(table.move(listed.edges, 1, #listed.edges, #edges + 1, edges), listed.edge_count)
  result.edges.of_edges = true
  result.nodes = network.sheet({ { name = "node", values = names }, unpack(listed.nodes) }, listed.node_count)
  return result
end

return network
