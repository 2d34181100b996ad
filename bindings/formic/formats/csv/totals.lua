-- Finds the row of totals that a spreadsheet has below its table, which is no entity and no setting.
local C = require("formic.base.ffi")
local cells = require("formic.formats.csv.cells")
local sheet = require("formic.formats.sheet")
local wording = require("formic.base.wording")

local LABELS = { "%f[%a]total", "%f[%a]sum[am]?e?%f[%A]", "%f[%a]somme", "gesamt" }

---@param source formic.Sheet
---@return boolean sums Whether some column's last number is the sum of those above it.
local function has_sum(source)
  local value_at = sheet.cells(source)
  for place = 1, #source.names do
    local last, sum = value_at(source.count - 1, place), 0
    for row = 0, type(last) == "number" and source.count - 2 or -1 do
      local value = value_at(row, place)
      sum = sum + (type(value) == "number" and value or 0)
    end
    if sum ~= 0 and math.abs(last / sum - 1) < 1e-3 then
      return true
    end
  end
  return false
end

---"Total" may also name a scenario, so it takes a sum besides. The only word in a column of numbers needs none.
---@param source formic.Sheet With all its rows.
---@param last formic.Row
---@param columns any[] The `fmi_csv_column` of each of the sheet's.
---@return formic.Fault? totals
return function(source, last, columns)
  local place, number = 1, nil
  while last[place] == "" do
    place = place + 1
  end
  local label = last[place]
  if source.count < 3 or not (label and cells.is_text(label)) then
    return nil
  end
  for i, column in ipairs(columns) do
    number = column.place == place - 1 and i or number
  end
  local column = columns[number]
  local found = column and column.texts == 1 and column.numbers > 1 and column.first[C.FMI_CSV_TEXT].line > 0
  found = found and not label:find("%d")
  for _, pattern in ipairs(LABELS) do
    found = found or label:lower():find(pattern) ~= nil and has_sum(source)
  end
  local format = "the row %s seems to sum up the others; take it out, or give it another label"
  return found and { column = number, line = last.line, message = format:format(wording.describe(label)) } or nil
end
