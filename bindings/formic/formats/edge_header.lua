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
  origin/destination origin/dest orig/dest sender/receiver sender/recipient ego/alter tail/head parent/child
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

-- Headings that differ only so may also be of dates, so they count only among the first columns.
local TWINS, TWINS_WITHIN = "from/to source/target origin/destination start/end 1/2 a/b", 3

---@param first string
---@param second string
---@return boolean twins Such as from_station and to_station, or person1 and person2.
local function are_twins(first, second)
  first, second = first:lower(), second:lower()
  for from, to in TWINS:gmatch("(%w+)/(%w+)") do
    local before, after = first:match("^(%a%a%a.*)" .. from .. "$"), #from > 1 and first:match("^" .. from .. "(.*)")
    if before and second == before .. to or after and second == to .. after then
      return true
    end
  end
  return false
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
  for place = 2, math.min(#names, TWINS_WITHIN) do
    if are_twins(names[place - 1], names[place]) then
      return place - 1, place
    end
  end
  return nil, nil
end

---@param row formic.Row
---@param from? integer
---@param to? integer
---@return formic.EdgeHeader
local function of_row(row, from, to)
  local first = #row > 2 and (row[1] == "" or row[1]:find("^Unnamed: 0")) and 2 or 1
  if not from and #row > first + 1 and row[first]:lower() == "id" then
    parsing.fail(row.line, "the column `id` may be of edges or of nodes; call the columns of the ends from and to")
  end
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

---Nodes may be called v1 and v2, or gene1 and gene2, as well as columns may.
---@param file formic.Delimited
---@param rows formic.Row[]
---@param number integer Of a row that has a known pair of headings.
---@param from integer
---@return boolean
local function are_headings(file, rows, number, from)
  local stem = rows[number][from]:match("^(.*)[1aA]$") or rows[number][from]:match("^u$") and ""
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
    if from and are_headings(file, rows, number, from) then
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
