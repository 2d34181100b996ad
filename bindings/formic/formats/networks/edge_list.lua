-- Reads a list of edges, one to a line.
local C = require("formic.base.ffi")
local Names = require("formic.formats.networks.edge_names")
local columns = require("formic.formats.csv.columns")
local contents = require("formic.files.contents")
local csv_rows = require("formic.formats.csv.rows")
local delimit = require("formic.formats.csv.delimiter")
local edge_data = require("formic.formats.networks.edge_data")
local edge_nodes = require("formic.formats.networks.edge_nodes")
local encoding = require("formic.formats.encoding")
local ffi = require("ffi")
local header = require("formic.formats.networks.edge_header")
local headings = require("formic.formats.networks.edge_headings")
local lookalikes = require("formic.formats.networks.edge_lookalikes")
local network = require("formic.formats.networks.network")
local parsing = require("formic.formats.parsing")
local remarks = require("formic.formats.networks.edge_remarks")
local sheet = require("formic.formats.sheet")
local wording = require("formic.base.wording")

local edge_list = {}

ffi.cdef("int strncmp(const char *first, const char *second, size_t size);")

local SAMPLE = 50
local SORTS = { directed = true, undirected = false, mutual = false } -- Gephi's column `Type`

---@param words string[] Two for each edge.
---@param data formic.ListedColumn[]
---@param lines? integer[]
---@return formic.Network
local function of_columns(words, data, lines)
  local given, from, to = network.names(words), {}, {}
  for row = 1, #words / 2 do
    from[row], to[row] = given[2 * row - 1], given[2 * row]
  end
  local all = { { name = "from", values = from }, { name = "to", values = to }, unpack(data) }
  return edge_nodes(network.sheet(all, #from, lines))
end

---@param records table[]
---@return table[] records In which a plain pair, such as { 3, 4 }, has `from` and `to`.
local function with_names(records)
  local named = {}
  for row, record in ipairs(records) do
    local is_pair = type(record) == "table" and rawget(record, 2) ~= nil and #record <= 3
    named[row] = is_pair and { from = record[1], to = record[2], weight = record[3] } or record
  end
  return named
end

---@param records table[] A model's own, or some of a table's.
---@param expected? formic.EndHeadings
---@return formic.Network
function edge_list.of_records(records, expected)
  local keys, words, data = {}, {}, {}
  records = with_names(records)
  for row, record in ipairs(records) do
    for key in next, type(record) == "table" and record or parsing.fail(nil, "item %d is no record", row) do
      keys[key] = true
    end
  end
  local names = wording.names(keys)
  local from, to = headings.ends(names, expected)
  if not from and expected and expected.required and records[1] then
    headings.refuse(names, expected)
  end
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
  local file, parted, count, numeric, spaced = delimit(text), 0, 0, true, false
  for row in csv_rows.scan(file) do
    if not row.comment then
      count, parted = count + 1, parted + (row.count > 1 and 1 or 0)
      local line = file.source:sub(row.start + 1, row.next)
      numeric, spaced = numeric and line:find("^[%d%s.eE+-]*$") ~= nil, spaced or line:find("%d +[%d-]") ~= nil
    end
    if count == SAMPLE then
      break
    end
  end
  local is_mixed = numeric and spaced -- KONECT has both tabs and blanks
  file.delimiter = 2 * parted > count and not is_mixed and file.delimiter or " "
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

---Makes no Lua string of the cell, which is slow once there are millions.
---@param row any An `fmi_csv`.
---@param place integer
---@param word string
---@return boolean
local function holds(row, place, word)
  local cell = row.cells[place - 1]
  return cell.spelling == C.FMI_CSV_TEXT
    and cell.size == #word
    and ffi.C.strncmp(row.text + cell.start, word, #word) == 0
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
  elseif holds(row, from, names[from]) and holds(row, to, names[to]) then
    parsing.fail(row.line, "the header comes again here; keep one list to a file")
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
---@param expected? formic.EndHeadings
---@param declared? integer How many nodes it says that it has.
---@return formic.Network
local function read_table(text, expected, declared)
  local file = cut(text)
  local top = header.find(file, expected)
  local kept, places = { "from", "to" }, { top.from, top.to }
  for place, name in ipairs(top.names) do
    if place ~= top.from and place ~= top.to and name ~= "" then
      kept[#kept + 1], places[#places + 1] = name, place
    end
  end
  local tallies, list, count, letters = ffi.new("fmi_csv_column[?]", #places), {}, 0, 0
  local names = Names.new(file.source)
  for i, place in ipairs(places) do
    list[i] = tallies[i - 1]
    list[i].place, list[i].sort = place - 1, i <= 2 and C.FMI_CSV_VERBATIM or C.FMI_CSV_PLAIN
  end
  for row in edges_of(file, top) do
    check_row(row, top)
    C.fmi_csv_tally(row, tallies, #places)
    names:note(row, top.from, 1)
    names:note(row, top.to, 2)
    count = count + 1
  end
  names:check_strays(count)
  names:check_gaps(list[1], count)
  names:check_gaps(list[2], count)
  parsing.raise(columns.settle(file.source, list, kept))
  for i, column in ipairs(list) do
    letters, column.sort = letters + column.letters, i <= 2 and names.all_whole and C.FMI_CSV_PLAIN or column.sort
  end
  local edges = sheet.new(network.distinct(kept), math.max(top.line, 1), count, letters)
  local arrays = ffi.new("fmi_csv_sheet", sheet.arrays(edges))
  for row in edges_of(file, top) do
    C.fmi_csv_store(row, tallies, #places, arrays)
  end
  local result = edge_nodes(edges, declared)
  if top.first then
    lookalikes.refuse_counts(result, top.first)
  end
  for place, name in ipairs(kept) do
    if name:lower() == "type" then
      note_directions(result, place)
    end
  end
  return result
end

---@param path string
---@param choice formic.Choice
---@return formic.Network
function edge_list.read(path, choice)
  lookalikes.refuse_format(path)
  local bytes = contents.load(path)
  local text, said = remarks.take(encoding(bytes, remarks.is_matrix_market(bytes)))
  local result = edge_data.recognises(text) and of_columns(edge_data.read(text))
    or read_table(text, choice.ends, said.node_count)
  result.two_mode = said.two_mode
  if result.directed == nil then
    result.directed = said.directed
  end
  return result
end

return edge_list
