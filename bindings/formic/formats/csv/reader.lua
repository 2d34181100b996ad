-- CSV files: a table under a header, or a grid if there are only numbers.
local C = require("formic.base.ffi")
local cells = require("formic.formats.csv.cells")
local columns = require("formic.formats.csv.columns")
local csv_rows = require("formic.formats.csv.rows")
local delimit = require("formic.formats.csv.delimiter")
local ffi = require("ffi")
local find_header = require("formic.formats.csv.header")
local find_totals = require("formic.formats.csv.totals")
local matrix = require("formic.formats.csv.matrix")
local parsing = require("formic.formats.parsing")
local sheet = require("formic.formats.sheet")
local wording = require("formic.base.wording")

local csv = {}

local LARGEST, MOST_COLUMNS = 64 * 2 ^ 20, 1e6

---@param line string
---@return boolean
function csv.resembles(line)
  return line:find("^[^#!][^,;\t]*[,;\t]") ~= nil
    or line:find('^"[^"]*" +["%d-]') ~= nil
    or cells.number(line:match("^%S*")) ~= nil
    or cells.only_numbers({ line:match("^(%S+) +(%S+)") })
end

---@param first formic.Header
---@param row any An `fmi_csv`.
---@param number integer Of the row, from 1.
---@param width integer
local function check_row(first, row, number, width)
  local label = row.cells[0]
  local unlabelled = first.labels == "quoted" and not label.quoted
    or first.labels == "counted" and label.number ~= number
  if row.count < width or row.last_filled > width or unlabelled then
    local names = first.labels and width - 1 or width
    local advice = row.count == names and ", and the rows above have a label besides"
      or row.count == names + 1 and "; if the first is a row's label, give that column a heading"
    local format = "this row has %d cells, but the header on line %d has %d%s"
    parsing.fail(row.line, format, row.count, first.line, names, advice or "")
  end
  local may_repeat = row.cells[width - 1].size == #first[width] and csv_rows.word(row, width) == first[width]
  if may_repeat and table.concat(csv_rows.copy(row), "\n") == table.concat(first, "\n") then
    parsing.fail(row.line, "the header comes again here; keep one table to a file")
  end
end

---R and pandas give the labels of rows an empty heading, which pandas and readr name when they read the file again.
---@param first formic.Header
---@param width integer
---@return string[] names, integer[] places Of the columns that hold data.
---@return integer[] nameless The places that must be empty.
---@return formic.Fault[] repeats By the place among the names, with holes.
local function name_columns(first, width)
  local names, places, nameless, seen, repeats = {}, {}, {}, {}, {}
  for column = 1, width do
    local name = first[column]
    local is_label = #names == 0 and (name:find("^Unnamed: 0[.%d]*$") or name:find("^%.%.%.%d$"))
    if name == "" then
      nameless[#nameless + 1] = column > 1 and column or nil
    elseif not (is_label and column < width) then
      if seen[name] then
        repeats[#names + 1] = parsing.fault(first.line, "two columns are called %s", wording.describe(name))
        repeats[seen[name]] = repeats[#names + 1]
      end
      names[#names + 1], places[#places + 1], seen[name] = name, column, #names + 1
    end
  end
  return names, places, nameless, repeats
end

---@param file formic.Delimited
---@param first formic.Header
---@param is_text? fun(heading: string): boolean
---@return formic.Sheet
local function read_sheet(file, first, is_text)
  local width = #first
  while first[width] == "" do
    width = width - 1
  end
  if width == 0 or width > MOST_COLUMNS then
    parsing.fail(first.line, "a table has from 1 to %d columns, and this header has %d", MOST_COLUMNS, width)
  end
  local names, places, nameless, repeats = name_columns(first, width)
  local tallies, list, count, letters = ffi.new("fmi_csv_column[?]", #names), {}, 0, 0
  for i, name in ipairs(names) do
    list[i] = tallies[i - 1]
    list[i].place, list[i].sort = places[i] - 1, is_text and is_text(name) and C.FMI_CSV_VERBATIM or C.FMI_CSV_PLAIN
  end
  for row in csv_rows.below(file, first) do
    count = count + 1
    check_row(first, row, count, width)
    for i = 1, #nameless do
      if row.cells[nameless[i] - 1].size > 0 then
        parsing.fail(first.line, "column %d has values but no name", nameless[i])
      end
    end
    C.fmi_csv_tally(row, tallies, #names)
  end
  local faults = columns.settle(file.source, list, names)
  for i, column in ipairs(list) do
    letters, faults[i] = letters + column.letters, repeats[i] or faults[i]
  end
  local result = sheet.new(names, first.line, count, letters)
  local arrays = ffi.new("fmi_csv_sheet", sheet.arrays(result)) --[[@as any]]
  for row in csv_rows.below(file, first) do
    C.fmi_csv_store(row, tallies, #names, arrays)
    if arrays.rows == count then
      result.totals = find_totals(result, csv_rows.copy(row), list)
    end
  end
  result.faults = next(faults) and faults
  return result
end

---Goes through the text twice, so as to keep nothing of a row but its values.
---@param source string
---@param is_text? fun(heading: string): boolean Picks columns to take as they are written.
---@return formic.Sheet|formic.Raster
function csv.read(source, is_text)
  if #source > LARGEST then
    parsing.fail(nil, "the limit for a CSV file is %d MiB", LARGEST / 2 ^ 20)
  end
  local file = delimit(source)
  local first = find_header(file, is_text)
  return matrix.begins_with(first) and matrix.read(file, first) or read_sheet(file, first, is_text)
end

return csv
