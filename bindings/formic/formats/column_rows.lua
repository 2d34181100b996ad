-- Spells the columns of a snapshot as rows of CSV, a block at a time.
local C = require("formic.base.ffi")
local array_columns = require("formic.formats.array_columns")
local csv = require("formic.formats.csv.writer")

local column_rows = {}

local VALUES_AT_ONCE = 32768

---@param columns formic.ReadColumn[]
---@return string[] headings Not yet quoted. An array has one for each element.
function column_rows.headings(columns)
  local headings = {}
  for i, place in ipairs(array_columns.spread(columns)) do
    headings[i] = place.heading
  end
  return headings
end

---@param columns formic.ReadColumn[]
---@param count integer
---@param take fun(lines: string[]) Called for each block. The lines have no ends.
---@param despite_signals? boolean It writes what a run leaves, which Ctrl-C may have ended.
function column_rows.each_block(columns, count, take, despite_signals)
  local places, row, lines = array_columns.spread(columns), {}, {}
  for number = 0, count - 1 do
    for i, place in ipairs(places) do
      row[i] = csv.value((place.field.element or place.field.get)(number, place.row, place.column))
    end
    lines[#lines + 1] = table.concat(row, ",")
    if #lines * #places >= VALUES_AT_ONCE or number == count - 1 then
      take(lines)
      lines = (despite_signals or C.fmi_caught_signal() == 0) and {} or error("interrupted", 0)
    end
  end
end

return column_rows
