-- Finds where the edges of a list begin, and which of its columns are their ends.
local cells = require("formic.formats.csv.cells")
local csv_rows = require("formic.formats.csv.rows")
local headings = require("formic.formats.networks.edge_headings")
local lookalikes = require("formic.formats.networks.edge_lookalikes")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

---@class formic.EdgeHeader
---@field line integer The edges are the rows after it.
---@field names string[] Of all columns. That of the rows' labels is empty.
---@field from integer
---@field to integer
---@field first? formic.Row Of the edges, if there is no header.

local header = {}

local SAMPLE, TITLES = 200, 10

---@param row formic.Row
---@param from integer
---@param to integer
---@param below? formic.Row
---@return formic.EdgeHeader
local function of_row(row, from, to, below)
  if below and row[-1] and below[-1] and #below == #row + 1 and below.filled > #row then -- R gives row names no heading
    return { line = row.line, names = { "", unpack(row) }, from = from + 1, to = to + 1 }
  end
  return { line = row.line, names = { unpack(row) }, from = from, to = to }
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
---@param place integer
---@return boolean heads Whether the first row has a word in lower case there, and all the others a name or a code.
local function heads_names(rows, place)
  for number = 2, #rows do
    if not (rows[number][place] or ""):find("[%u%d\128-\255]") then
      return false
    end
  end
  return #rows > 2 and rows[1][place]:find("^%l[%l_]*$") ~= nil
end

---@param file formic.Delimited
---@param rows formic.Row[]
---@return boolean is_header Whether the first row is one, though its names are not known for ends.
local function has_header(file, rows)
  local first = rows[1]
  local heads = heads_names(rows, 1) and heads_names(rows, 2)
  for place = 1, #first do
    heads = heads or heads_numbers(rows, place)
  end
  local all_text = cells.count_numbers(first) == 0
  if #first > 2 and first[1] == "" or heads and all_text and not recurs(file, first) then
    return true
  elseif all_text and file.delimiter ~= " " and not recurs(file, first) then
    local format = "%s and %s may be headings or an edge; %s"
    parsing.fail(first.line, format, wording.describe(first[1]), wording.describe(first[2]), headings.ADVICE)
  end
  return false
end

---Nodes may be called v1 and v2, or gene1 and gene2, as well as columns may.
---@param file formic.Delimited
---@param rows formic.Row[]
---@param number integer Of a row that has a known pair of headings.
---@param from integer
---@return boolean
local function are_headings(file, rows, number, from)
  local stem = rows[number][from]:match("^(.*)[1aA]$") or rows[number][from]:match("^[ui]$") and ""
  if not stem then
    return true
  end
  for _, row in ipairs(stem ~= "" and rows or {}) do
    if row ~= rows[number] and (row[from] or ""):sub(1, #stem) == stem then
      return false
    end
  end
  return (number == 1 or rows[number - 1].filled == 1) and not recurs(file, rows[number])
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
---@param expected? formic.EndHeadings
---@return formic.EdgeHeader
function header.find(file, expected)
  local rows = {}
  for row in csv_rows.rows(file) do
    rows[#rows + 1] = not row.comment and row or nil
    if #rows == SAMPLE then
      break
    end
  end
  local first = rows[1] or parsing.fail(1, "there are no edges here")
  for number = 1, math.min(#rows, TITLES) do
    local from, to = headings.ends(rows[number], expected)
    if from and to and (expected and expected.required or are_headings(file, rows, number, from)) then
      return of_row(rows[number], from, to, rows[number + 1])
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
  local from, to = headings.ends(noted and #noted == #first and noted or {}, expected)
  if noted and from and to then
    noted.line = first.line - 1
    return of_row(noted, from, to)
  elseif expected and expected.required then
    headings.refuse(first, expected, first.line)
  elseif #first < 2 then
    parsing.fail(first.line, "an edge needs two nodes, parted by a comma or a blank")
  end
  lookalikes.refuse_matrix(rows)
  if has_header(file, rows) then
    from, to = headings.first_two(first, first.line)
    return of_row(first, from, to, rows[2])
  end
  lookalikes.refuse_columns(rows, file.delimiter)
  local names = { unpack({ "from", "to", "weight", "time" }, 1, #first) }
  return { line = first.line - 1, names = names, from = 1, to = 2, first = first }
end

return header
