-- Finds where the edges of a list begin, and which of its columns are their ends.
local cells = require("formic.formats.csv_cells")
local csv_rows = require("formic.formats.csv_rows")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

---@class formic.EdgeHeader
---@field line integer The edges are the rows after it.
---@field names string[] Of all columns. That of the rows' labels is empty.
---@field from integer
---@field to integer

local header = {}

local SAMPLE, TITLES, WIDEST = 200, 10, 4

-- The likeliest come first. Case, marks between words, and `id`, `node` or `name` beside a word do not matter.
local PAIRS = [[from/to source/target source/destination source/dest src/dst src/dest src/tgt src/trg src/target
  origin/destination origin/dest orig/dest sender/receiver sender/recipient ego/alter start/end tail/head parent/child
  node1/node2 nodea/nodeb id1/id2 v1/v2 u/v]]

---@param heading string
---@return string
local function stem_of(heading)
  local word = heading:lower():gsub("%W", "")
  if word:find("^node%w$") then
    return word
  end
  return (word:gsub("(.)n?id$", "%1"):gsub("(.)node$", "%1"):gsub("(.)name$", "%1"):gsub("^node(..)", "%1"))
end

---@param names string[]
---@return integer? from, integer? to The places of the first pair of headings that is known for ends.
function header.ends(names)
  local places = {}
  for place = #names, 1, -1 do
    places[stem_of(names[place])] = place
  end
  for place, name in ipairs(names) do
    places[name:lower()] = place
  end
  for from, to in PAIRS:gmatch("(%w+)/(%w+)") do
    if places[from] and places[to] then
      return places[from], places[to]
    end
  end
  return nil, nil
end

---@param row formic.Row
---@param from? integer
---@param to? integer
---@return formic.EdgeHeader
local function of_row(row, from, to)
  local first = #row > 2 and (row[1] == "" or row[1]:find("^Unnamed: 0") or row[1]:lower() == "id") and 2 or 1
  return { line = row.line, names = { unpack(row) }, from = from or first, to = to or first + 1 }
end

---@param rows formic.Row[]
---@param place integer
---@return boolean heads Whether the first row has text in that column, and all the others numbers.
local function heads_numbers(rows, place)
  for number = 2, #rows do
    if cells.is_text(rows[number][place] or "") then
      return false
    end
  end
  return #rows > 1 and cells.is_text(rows[1][place])
end

---@param file formic.Delimited
---@param first formic.Row
---@return boolean recurs Whether one of the first row's first two cells is an end of a later row.
local function recurs(file, first)
  for row in csv_rows.scan(file, first) do
    if row.line > first.line and row.count > 1 and not row.comment then
      local from, to = csv_rows.word(row, 1), csv_rows.word(row, 2)
      if from == first[1] or from == first[2] or to == first[1] or to == first[2] then
        return true
      end
    end
  end
  return false
end

---@param rows formic.Row[]
---@return boolean
local function is_matrix(rows)
  local first, second = rows[1], rows[2] or {}
  local is_square = #first > 2 and #rows == #first
  for _, row in ipairs(is_square and rows or {}) do
    is_square = is_square and table.concat(row):find("^[01]+$") ~= nil
  end
  return is_square or #first > 2 and first[2] == second[1] and first[3] == (rows[3] or {})[1] and first[1] == ""
end

---@param file formic.Delimited
---@param rows formic.Row[]
---@return boolean is_header Whether the first row is one, though its names are not known for ends.
local function has_header(file, rows)
  local first = rows[1]
  local heads = #first > 2 and first[1] == "" or heads_numbers(rows, 1) and heads_numbers(rows, 2)
  for place = 3, #first do
    heads = heads or heads_numbers(rows, place)
  end
  local all_text = cells.count_numbers(first) == 0
  if heads and (all_text or first[1] == "") and not recurs(file, first) then
    return true
  elseif all_text and file.delimiter ~= " " and not recurs(file, first) then
    local format = "%s and %s may be headings or an edge; begin the file with a header that calls the ends from and to"
    parsing.fail(first.line, format, wording.describe(first[1]), wording.describe(first[2]))
  end
  return #first > 2 and first[1] == ""
end

---NumPy and SNAP write their headers as comments.
---@param file formic.Delimited
---@param first formic.Row
---@return formic.Row? cells Of a comment on the line above.
local function remark_above(file, first)
  local remark = ("\n" .. file.source:sub(math.max(first.start - 1000, 1), first.start)):match('\n#+([^\n"#]*)\n$')
  return remark and csv_rows.rows({ source = remark, delimiter = file.delimiter, width = #first })()
end

---@param file formic.Delimited
---@return formic.EdgeHeader
function header.find(file)
  local rows = {}
  for row in csv_rows.rows(file) do
    rows[#rows + 1] = not row.comment and row or nil
    if #rows == SAMPLE then
      break
    end
  end
  local first = rows[1] or parsing.fail(1, "there are no edges here")
  for number = 1, math.min(#rows, TITLES) do
    local from, to = header.ends(rows[number])
    local is_short = from and #rows[number][from] < 3 -- v1 and v2 may be nodes
    if from and not (is_short and (number > 1 or recurs(file, first))) then
      return of_row(rows[number], from, to)
    elseif cells.count_numbers(rows[number]) > 1 then
      break
    end
  end
  while rows[2] and rows[1].filled == 1 and rows[1].line < TITLES and cells.count_numbers(rows[1]) == 0 do
    if file.delimiter == " " or rows[1][1] == rows[2][1] then
      break
    end
    first = table.remove(rows, 1) and rows[1] -- a title
  end
  local noted = remark_above(file, first)
  if noted and #noted == #first and header.ends(noted) then
    noted.line = first.line - 1
    return of_row(noted, header.ends(noted))
  elseif #first < 2 then
    parsing.fail(first.line, "an edge needs two nodes, parted by a comma or a blank")
  elseif not is_matrix(rows) and has_header(file, rows) then
    return of_row(first)
  elseif is_matrix(rows) or #first > WIDEST then
    local format = "these %d columns look like a matrix; list an edge on each line, under the headings from and to"
    parsing.fail(first.line, format, #first)
  end
  return { line = first.line - 1, names = { unpack({ "from", "to", "weight", "time" }, 1, #first) }, from = 1, to = 2 }
end

return header
