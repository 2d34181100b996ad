-- Goes through CSV text row by row.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")

require("formic.base.headers")("src/formats/csv.h")

local csv_rows = {}

---@class formic.Delimited
---@field source string
---@field delimiter string A blank stands for any run of blanks and tabs.
---@field width integer The most common number of cells; one only if no row has more.

---The cells are trimmed. Those that were quoted are also at their negative places.
---@class formic.Row: { [integer]: string }
---@field start integer In the text, from 0.
---@field line integer
---@field filled integer How many cells are not empty.
---@field after_gap boolean Whether an empty row comes before it.
---@field comment boolean Whether it starts with `#`.

local FAULTS = {
  [C.FMI_CSV_UNCLOSED] = "a quote is opened here and never closed",
  [C.FMI_CSV_AFTER_QUOTE] = 'text follows a closing quote; inside quotes, write a quote as ""',
  [C.FMI_CSV_NO_MEMORY] = "there is no memory for this row",
}

---@param file formic.Delimited
---@param from? formic.Row|{ start: integer, line: integer } The first to give, if not the file's.
---@return fun(): any next_row Gives one and the same `fmi_csv`, at each row that is not empty.
function csv_rows.scan(file, from)
  local start, line = from and from.start or 0, from and from.line or 1
  local csv = ffi.new("fmi_csv", nil, #file.source, start, line, file.delimiter:byte()) --[[@as any]]
  ffi.gc(csv, C.fmi_csv_free)
  return function()
    csv.text = file.source -- which this function thus keeps alive
    local outcome = tonumber(C.fmi_csv_next(csv))
    if outcome == C.FMI_CSV_ROW then
      return csv
    end
    return FAULTS[outcome] and parsing.fail(csv.next_line, "%s", FAULTS[outcome])
  end
end

---@param csv any An `fmi_csv`.
---@param place integer From 1.
---@return string
function csv_rows.word(csv, place)
  local cell = csv.cells[place - 1]
  return ffi.string(csv.text + cell.start, cell.size)
end

---@param csv any An `fmi_csv`.
---@return formic.Row
function csv_rows.copy(csv)
  local row = { start = csv.start, line = csv.line, filled = csv.filled }
  row.after_gap, row.comment = csv.after_gap, csv.comment
  local letters = ffi.new("char[?]", csv.next - csv.start)
  for place = 1, csv.count do
    local text = ffi.string(letters, C.fmi_csv_text(csv, csv.cells + (place - 1), letters))
    row[place] = parsing.trim(text)
    if csv.cells[place - 1].quoted then
      row[-place] = text
    end
  end
  return row
end

---@param file formic.Delimited
---@return fun(): formic.Row? next_row
function csv_rows.rows(file)
  local next_row = csv_rows.scan(file)
  return function()
    local csv = next_row()
    return csv and csv_rows.copy(csv)
  end
end

---@param file formic.Delimited
---@param first formic.Row
---@return fun(): any next_row As from `scan`, for the rows below the first that are no comments.
function csv_rows.below(file, first)
  local next_row = csv_rows.scan(file, first)
  next_row()
  return function()
    local csv = next_row()
    while csv and csv.comment do
      if csv.count == file.width and file.width > 1 and csv_rows.word(csv, 1):find("^#%w") then
        parsing.fail(csv.line, "this may be a comment or a row; put a blank after `#`, or quote the first cell")
      end
      csv = next_row()
    end
    return csv
  end
end

---@param file formic.Delimited
---@param row formic.Row
---@return formic.Row? next The next that is no comment.
function csv_rows.after(file, row)
  local csv = csv_rows.below(file, row)()
  return csv and csv_rows.copy(csv)
end

return csv_rows
