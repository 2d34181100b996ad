-- Tells from all the cells of a CSV file's column how each of them is to be read: see src/formats/csv.h.
local C = require("formic.base.ffi")
local headings = require("formic.formats.headings")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/formats/csv.h")

local columns = {}

local fault = parsing.fault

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
---@return formic.Fault[] faults By the place in the list, with holes.
function columns.comma_faults(source, list)
  local sure, point, faults = earliest(source, list, C.FMI_CSV_COMMA), earliest(source, list, C.FMI_CSV_POINT), {}
  for i, column in ipairs(list) do
    local grouped = earliest(source, { column }, C.FMI_CSV_GROUPED)
    local doubtful = earliest(source, { column }, C.FMI_CSV_DOUBTFUL)
    if grouped then
      local format = "%s has thousands separators; save numbers without them"
      faults[i] = fault(grouped.line, format, wording.describe(grouped.word))
    elseif doubtful and not sure then
      local format, word = "the comma in %s may mark decimals or thousands; write %s or %s", doubtful.word
      faults[i] = fault(doubtful.line, format, word, word:gsub(",", "."), (word:gsub(",", "")))
    elseif sure and point and (doubtful or has(column, C.FMI_CSV_COMMA) or has(column, C.FMI_CSV_POINT)) then
      local format =
        "%s has a point, but %s on line %d has a decimal comma; use one of them, and no thousands separators"
      faults[i] = fault(point.line, format, point.word, sure.word, sure.line)
    end
  end
  return faults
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

---Hours, months and other small numbers are padded too, so two digits make a code only under a code's heading.
---@param column any It has only digits, and some have a zero in front.
---@param heading string
---@return boolean
local function is_code(column, heading)
  local subject = headings.subject(heading)
  return subject == "code" or subject ~= "time" and (column.longest > 2 or not column.bare)
end

---@param column any
---@param heading string
---@param is_quoted boolean Whether its quotes say that it is text.
---@return integer sort
local function sort_of(column, heading, is_quoted)
  local padded = has(column, C.FMI_CSV_PADDED)
  if column.texts > 0 then
    return (padded or is_quoted) and C.FMI_CSV_VERBATIM or C.FMI_CSV_MIXED
  elseif has(column, C.FMI_CSV_COMMA) or has(column, C.FMI_CSV_DOUBTFUL) or has(column, C.FMI_CSV_GROUPED) then
    return C.FMI_CSV_PLAIN
  end
  local only_digits = not (has(column, C.FMI_CSV_POINT) or has(column, C.FMI_CSV_SIGNED))
  local respelt = column.respelt or column.zero_last and column.uneven -- prices all have the same decimals
  local coded = padded and only_digits and is_code(column, heading) or is_quoted and respelt
  return coded and C.FMI_CSV_CODES or C.FMI_CSV_PLAIN
end

---A code may have letters among its digits, but "Total" is none.
---@param source string
---@param column any
---@return formic.Fault?
local function text_fault(source, column)
  local stray = earliest(source, { column }, C.FMI_CSV_TEXT)
  if not stray or column.sort == C.FMI_CSV_VERBATIM and stray.word:find("^%a*%d[%w.-]*$") then
    return nil
  elseif column.numbers > column.texts or column.numbers > 0 and stray.word:find("^#%u.*[!?]$") then
    local format = "%s is not a number, unlike most of column %d; correct it, or quote it if it is text"
    return fault(stray.line, format, wording.describe(stray.word), column.place + 1)
  end
end

---Gives each column its sort, unless that is verbatim already.
---@param source string
---@param list any[] Of `fmi_csv_column`, with all rows counted.
---@param names string[] Their headings.
---@return formic.Fault[] faults By the place in the list, with holes.
function columns.settle(source, list, names)
  local plain, places, faults, typed = {}, {}, {}, quotes_mark_text(list)
  for i, column in ipairs(list) do
    if column.sort ~= C.FMI_CSV_VERBATIM then
      column.sort = sort_of(column, names[i], typed and not column.bare)
      faults[i] = text_fault(source, column)
    end
    if column.sort == C.FMI_CSV_PLAIN then
      plain[#plain + 1], places[#plain + 1] = column, i
    end
  end
  for i, found in pairs(columns.comma_faults(source, plain)) do
    faults[places[i]] = found
  end
  return faults
end

return columns
