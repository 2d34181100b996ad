-- Tells from all the cells of a CSV file's column how each of them is to be read: see src/formats/csv.h.
local C = require("formic.base.ffi")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/formats/csv.h")

local columns = {}

---@param column any An `fmi_csv_column`.
---@param spelling integer
---@return boolean
local function has(column, spelling)
  return column.first[spelling].line > 0
end

---@param source string
---@param list any[] Of `fmi_csv_column`.
---@param spelling integer
---@return { line: integer, word: string }? cell
local function earliest(source, list, spelling)
  local found
  for _, column in ipairs(list) do
    local first = column.first[spelling]
    found = first.line > 0 and not (found and found.line <= first.line) and first or found
  end
  return found and { line = found.line, word = source:sub(found.start + 1, found.start + found.size) }
end

---Whether 1,234 is a thousand or one and a bit can only be told from the other numbers.
---@param source string
---@param list any[] The columns of numbers.
function columns.check_commas(source, list)
  local grouped, doubtful = earliest(source, list, C.FMI_CSV_GROUPED), earliest(source, list, C.FMI_CSV_DOUBTFUL)
  local sure, point = earliest(source, list, C.FMI_CSV_COMMA), earliest(source, list, C.FMI_CSV_POINT)
  if grouped then
    parsing.fail(grouped.line, "%s has thousands separators; save numbers without them", wording.describe(grouped.word))
  elseif doubtful and not sure then
    local format = "the comma in %s may mark decimals or thousands; write %s or %s"
    parsing.fail(doubtful.line, format, doubtful.word, doubtful.word:gsub(",", "."), (doubtful.word:gsub(",", "")))
  elseif sure and point then
    local format = "%s has a point, but %s on line %d has a decimal comma; use one of them, and no thousands separators"
    parsing.fail(point.line, format, point.word, sure.word, sure.line)
  end
end

---@param list any[]
---@return boolean typed Whether quotes tell text from numbers, as in the tables that R and formic write.
local function quotes_mark_text(list)
  local typed = false
  for _, column in ipairs(list) do
    if has(column, C.FMI_CSV_TEXT) then
      return false
    end
    typed = typed or column.bare
  end
  return typed
end

---@param column any
---@param is_quoted boolean Whether its quotes say that it is text.
---@return integer sort
local function sort_of(column, is_quoted)
  local padded = has(column, C.FMI_CSV_PADDED)
  if column.texts > 0 then
    return (padded or is_quoted) and C.FMI_CSV_VERBATIM or C.FMI_CSV_MIXED
  elseif has(column, C.FMI_CSV_COMMA) or has(column, C.FMI_CSV_DOUBTFUL) or has(column, C.FMI_CSV_GROUPED) then
    return C.FMI_CSV_PLAIN
  end
  local only_digits = not (has(column, C.FMI_CSV_POINT) or has(column, C.FMI_CSV_SIGNED))
  return (padded and only_digits or is_quoted and column.respelt) and C.FMI_CSV_CODES or C.FMI_CSV_PLAIN
end

---A code may have letters among its digits, but "Total" is none.
---@param source string
---@param column any
local function check_text(source, column)
  local stray = earliest(source, { column }, C.FMI_CSV_TEXT)
  if not stray or column.sort == C.FMI_CSV_VERBATIM and stray.word:find("^%a*%d[%w.-]*$") then
    return
  elseif column.numbers > column.texts or column.numbers > 0 and stray.word:find("^#%u.*[!?]$") then
    local format = "%s is not a number, unlike most of column %d; correct it, or quote it if it is text"
    parsing.fail(stray.line, format, wording.describe(stray.word), column.place + 1)
  end
end

---Gives each column its sort, unless that is verbatim already.
---@param source string
---@param list any[] Of `fmi_csv_column`, with all rows counted.
function columns.settle(source, list)
  local plain, typed = {}, quotes_mark_text(list)
  for _, column in ipairs(list) do
    if column.sort ~= C.FMI_CSV_VERBATIM then
      column.sort = sort_of(column, typed and not column.bare)
      check_text(source, column)
    end
    plain[#plain + 1] = column.sort == C.FMI_CSV_PLAIN and column or nil
  end
  columns.check_commas(source, plain)
end

return columns
