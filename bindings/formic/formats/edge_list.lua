-- Reads a list of edges, one to a line, and finds the nodes that it names.
local C = require("formic.base.ffi")
local columns = require("formic.formats.csv_columns")
local contents = require("formic.files.contents")
local csv_rows = require("formic.formats.csv_rows")
local delimit = require("formic.formats.csv_delimiter")
local edge_data = require("formic.formats.edge_data")
local encoding = require("formic.formats.encoding")
local ffi = require("ffi")
local header = require("formic.formats.edge_header")
local network = require("formic.formats.network")
local parsing = require("formic.formats.parsing")
local sheet = require("formic.formats.sheet")
local wording = require("formic.base.wording")

local edge_list = {}

local SAMPLE, QUOTE = 50, ('"'):byte()
local SORTS = { directed = true, undirected = false, mutual = false } -- Gephi's column `Type`

---Nodes whose names are numbers go in their order, so that they match a table of them. Others go as they come.
---@param count integer Of the edges.
---@param name_at fun(at: integer): string|number Of each end, from 0. All are numbers, or none.
---@return (string|number)[] names, any ends
local function find_nodes(count, name_at)
  local ends, names, nodes = parsing.allocate("uint32_t", 2 * count), {}, {}
  for at = 0, 2 * count - 1 do
    local name = name_at(at)
    local node = nodes[name]
    if not node then
      node = #names
      nodes[name], names[node + 1] = node, name
    end
    ends[at] = node
  end
  if type(names[1]) == "number" then
    table.sort(names)
    local places = parsing.allocate("uint32_t", #names)
    for place, name in ipairs(names) do
      places[nodes[name]] = place - 1
    end
    for at = 0, 2 * count - 1 do
      ends[at] = places[ends[at]]
    end
  end
  return names, ends
end

---@param words string[] Two for each edge.
---@param data formic.ListedColumn[]
---@param lines? integer[]
---@return formic.Network
local function of_columns(words, data, lines)
  local given = network.names(words)
  local names, ends = find_nodes(#words / 2, function(at)
    return given[at + 1]
  end)
  local listed = { nodes = {}, node_count = #names, edges = data, edge_count = #words / 2, ends = ends, lines = lines }
  local result = network.pack(listed, names, nil)
  result.edge_list = true
  return result
end

edge_list.names_ends = header.ends

---@param records table[] A model's own, or some of a table's.
---@return formic.Network
function edge_list.of_records(records)
  local keys, words, data = {}, {}, {}
  for row, record in ipairs(records) do
    for key in next, type(record) == "table" and record or parsing.fail(nil, "item %d is no record", row) do
      keys[key] = true
    end
  end
  local names = wording.names(keys)
  local from, to = header.ends(names)
  for place, name in ipairs(names) do
    local values = {}
    for row, record in ipairs(records) do
      local sort = type(rawget(record, name))
      if sort == "number" or sort == "string" or sort == "boolean" then
        values[row] = record[name]
      end
    end
    data[#data + 1] = place ~= from and place ~= to and { name = name, values = values } or nil
  end
  for at = 1, 2 * #records do
    local row = math.ceil(at / 2)
    local name = from and records[row][names[at % 2 == 1 and from or to]]
    if type(name) ~= "string" and type(name) ~= "number" then
      parsing.fail(nil, "record %d needs the names of two nodes as `from` and `to`", row)
    end
    words[at] = type(name) == "number" and wording.number(name) or name
  end
  return of_columns(words, data)
end

---@param text string
---@return formic.Delimited file Parted by blanks, unless something else parts most of its first rows.
local function cut(text)
  local file, parted, count = delimit(text), 0, 0
  for row in csv_rows.scan(file) do
    count, parted = count + (row.comment and 0 or 1), parted + (not row.comment and row.count > 1 and 1 or 0)
    if count == SAMPLE then
      break
    end
  end
  file.delimiter = 2 * parted > count and file.delimiter or " "
  return file
end

---@param file formic.Delimited
---@param top formic.EdgeHeader
---@return fun(): any next_row As from `csv_rows.scan`.
local function edges_of(file, top)
  local next_row = csv_rows.scan(file)
  return function()
    local row = next_row()
    while row and (row.comment or row.line <= top.line) do
      if row.line > top.line and row.count == #top.names and csv_rows.word(row, 1):find("^#%w") then
        parsing.fail(row.line, "this may be a comment or an edge; put a blank after `#`, or quote the first cell")
      end
      row = next_row()
    end
    return row
  end
end

---@param row any An `fmi_csv`.
---@param top formic.EdgeHeader
local function check_row(row, top)
  local names, from, to = top.names, top.from, top.to
  if row.count < #names or row.last_filled > #names then
    local format = "this line has %d cells, but the list begins with %d; give each edge as many"
    parsing.fail(row.line, format, row.count, #names)
  elseif row.cells[from - 1].size == 0 or row.cells[to - 1].size == 0 then
    parsing.fail(row.line, "this edge lacks one of its two nodes")
  elseif row.cells[from - 1].spelling == C.FMI_CSV_TEXT and csv_rows.word(row, from) == names[from] then
    if csv_rows.word(row, to) == names[to] then
      parsing.fail(row.line, "the header comes again here; keep one list to a file")
    end
  end
end

---@param cell any An `fmi_csv_cell`.
---@return boolean
local function is_whole(cell)
  local number, spelling = cell.number, cell.spelling
  return number % 1 == 0 and math.abs(number) < 2 ^ 53 and spelling ~= C.FMI_CSV_PADDED and spelling < C.FMI_CSV_COMMA
end

---A few words among numbers are a gap or a spreadsheet's error, and no nodes.
---@param source string
---@param from any An `fmi_csv_column`.
---@param to any
---@param count integer Of the edges.
local function check_strays(source, from, to, count)
  local numbers = from.numbers + to.numbers
  local strays = 2 * count - numbers
  for _, column in ipairs(strays < numbers / 2 and strays <= math.max(1, numbers / 100) and { from, to } or {}) do
    for _, first in ipairs({ column.first[C.FMI_CSV_NA], column.first[C.FMI_CSV_TEXT] }) do
      if first.line > 0 and source:byte(first.start) ~= QUOTE then
        local word = wording.describe(source:sub(first.start + 1, first.start + first.size))
        local format = "%s is not a number, unlike the other nodes; correct it, or quote it if it is a name"
        parsing.fail(first.line, format, word)
      end
    end
  end
end

---@param result formic.Network
---@param place integer Of Gephi's column `Type`, if it is that.
local function note_directions(result, place)
  local _, word_at = sheet.cells(result.edges)
  for row = 0, result.edges.count - 1 do
    if SORTS[word_at(row, place):lower()] == nil then
      return
    end
  end
  network.set_direction(result, result.edges.count, function(edge)
    return SORTS[word_at(edge - 1, place):lower()]
  end)
end

---Goes through the text twice, so as to keep nothing of a row but its values.
---@param text string
---@return formic.Network
local function read_table(text)
  local file = cut(text)
  local top = header.find(file)
  local headings, places = { "from", "to" }, { top.from, top.to }
  for place, name in ipairs(top.names) do
    if place ~= top.from and place ~= top.to and name ~= "" then
      headings[#headings + 1], places[#places + 1] = name, place
    end
  end
  local tallies, list, count, letters, numbered = ffi.new("fmi_csv_column[?]", #places), {}, 0, 0, true
  for i, place in ipairs(places) do
    list[i] = tallies[i - 1]
    list[i].place, list[i].sort = place - 1, i <= 2 and C.FMI_CSV_VERBATIM or C.FMI_CSV_PLAIN
  end
  for row in edges_of(file, top) do
    check_row(row, top)
    C.fmi_csv_tally(row, tallies, #places)
    count, numbered = count + 1, numbered and is_whole(row.cells[top.from - 1]) and is_whole(row.cells[top.to - 1])
  end
  check_strays(file.source, list[1], list[2], count)
  parsing.raise(columns.settle(file.source, list, headings))
  for i, column in ipairs(list) do
    letters, column.sort = letters + column.letters, i <= 2 and numbered and C.FMI_CSV_PLAIN or column.sort
  end
  local edges = sheet.new(network.distinct(headings), math.max(top.line, 1), count, letters)
  local arrays, value_at = ffi.new("fmi_csv_sheet", sheet.arrays(edges)), sheet.cells(edges)
  for row in edges_of(file, top) do
    C.fmi_csv_store(row, tallies, #places, arrays)
  end
  local names, ends = find_nodes(count, function(at)
    return value_at(bit.rshift(at, 1), bit.band(at, 1) + 1) --[[@as string|number]]
  end)
  local nodes = network.sheet({ { name = "node", values = names } }, #names)
  local result = { nodes = nodes, edges = edges, ends = ends, edge_list = true }
  edges.of_edges = true
  for place, name in ipairs(headings) do
    if name:lower() == "type" then
      note_directions(result, place)
    end
  end
  return result
end

---@param path string
---@return formic.Network
function edge_list.read(path)
  local text = contents.load(path)
  local symmetry = text:match("^%%%%MatrixMarket%s+matrix%s+coordinate%s+%a+%s+(%a+)")
  text = encoding(text, symmetry ~= nil)
  if symmetry then
    text = text:gsub("\n([ \t]*%d)", "\n# %1", 1) -- the matrix's size
  end
  if text:find("%", 1, true) then
    text = text:gsub("^[ \t]*%%", "# "):gsub("\n[ \t]*%%", "\n# ")
  end
  local result = edge_data.recognises(text) and of_columns(edge_data.read(text)) or read_table(text)
  if symmetry == "symmetric" then
    result.directed = false
  end
  return result
end

return edge_list
