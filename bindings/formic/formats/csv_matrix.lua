-- CSV files of numbers alone, which are grids, and the labels that pandas and R put around a matrix.
local C = require("formic.base.ffi")
local cells = require("formic.formats.csv_cells")
local columns = require("formic.formats.csv_columns")
local csv_rows = require("formic.formats.csv_rows")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local wording = require("formic.base.wording")

local matrix = {}

local LABELS = "the first row and column may be labels, or cells of a grid that lacks its first; "
  .. "save it without labels, or write NA in the first cell"
local COLUMN_LABELS = "this row counts from 0, as pandas labels columns; save the grid with header=False, "
  .. "or write 0.0 first if these are cells"
local THOUSANDS = "blanks may part cells or thousands in %s; take them out, or start the title with `#`"
local CLEARLY_COUNTED = 5

---@param words string[]
---@return number? step From each number to the next, if that is always the same.
---@return boolean ordered Whether there are several, and they only rise or only fall.
local function trend(words)
  local step, ordered, last = nil, #words > 1, nil
  local even = ordered
  for _, word in ipairs(words) do
    local value = cells.number(word)
    if not value then
      return nil, false
    elseif last then
      step = step or value - last
      ordered = ordered and (value - last) * step > 0
      even = ordered and even and math.abs((value - last) / step - 1) < 1e-6
    end
    last = value
  end
  return even and step or nil, ordered
end

---@param words string[]
---@param from number
---@return boolean
local function counts_from(words, from)
  return cells.number(words[1] or "") == from and (#words == 1 or trend(words) == 1)
end

---@param words string[]
---@return boolean
local function all_differ(words)
  local seen = {}
  for _, word in ipairs(words) do
    if seen[word] then
      return false
    end
    seen[word] = true
  end
  return #words > 1
end

---@param edge string[] The first row or column, without the corner.
---@param inner string[] The one beside it.
---@param other string[] The first column or row.
---@return boolean axis Whether it counts from 0, or goes in even steps that the cells do not share, and `other` suits.
local function is_axis(edge, inner, other)
  local ordered = select(2, trend(other))
  if counts_from(edge, 0) then
    return #edge > 1 and ordered or #edge > 2 and all_differ(other)
  end
  return #edge > 2 and ordered and trend(edge) ~= nil and trend(inner) == nil
end

---@param row formic.Row
---@param width integer
---@return string[]
local function after_first(row, width)
  return table.move(row, 2, width, 1, {})
end

---@param file formic.Delimited
---@param first formic.Row
---@param width integer
---@return boolean labelled It fails if that cannot be told.
local function has_labels(file, first, width)
  local second = csv_rows.after(file, first)
  if second and first[1] == "0" and width >= CLEARLY_COUNTED and file.delimiter ~= " " then
    if trend(table.move(first, 1, width, 1, {})) == 1 and not select(2, trend(after_first(second, width))) then
      parsing.fail(first.line, COLUMN_LABELS)
    end
  end
  if not (second and width > 1 and (first[1] == "" or first[1] == "Unnamed: 0")) then
    return false
  end
  local top, left, beside = after_first(first, width), { second[1] }, { second[2] }
  for csv in csv_rows.below(file, second) do
    left[#left + 1], beside[#beside + 1] = csv_rows.word(csv, 1), csv_rows.word(csv, 2)
  end
  local several = #top > 1 or #left > 1
  if first[1] ~= "" or second[-1] and not second[-2] or several and counts_from(top, 0) and counts_from(left, 0) then
    return true
  end
  if
    table.concat(top, " ") == table.concat(left, " ") and all_differ(top)
    or several and counts_from(top, 1) and counts_from(left, 1)
    or is_axis(top, after_first(second, width), left)
    or is_axis(left, beside, top)
    or cells.is_text(left[1]) and cells.is_text(left[#left])
  then
    parsing.fail(first.line, LABELS)
  end
  return false
end

---@param row formic.Row
---@return boolean
local function is_grouped(row)
  local text = table.concat(row, " ", 1, math.min(#row, 4))
  return (text:find("^%-?[1-9]%d?%d? %d%d%d$") or text:find("^%-?[1-9]%d?%d? %d%d%d %d%d%d$")) ~= nil
end

---One column of numbers such as `1 250` under its heading looks like a grid under a title.
---@param file formic.Delimited
---@param first formic.Row
local function check_thousands(file, first)
  if file.delimiter ~= " " or not is_grouped(first) or csv_rows.scan(file)().line == first.line then
    return
  end
  for csv in csv_rows.below(file, first) do
    if not is_grouped(csv_rows.copy(csv)) then
      return
    end
  end
  parsing.fail(first.line, THOUSANDS, wording.describe(table.concat(first, " ")))
end

---@param first formic.Row Of the file's table.
---@return boolean
function matrix.begins_with(first)
  return cells.only_numbers(first)
    or cells.number(first[1]) ~= nil
    or first[1] == "Unnamed: 0" and counts_from(after_first(first, #first), 0)
end

---@param file formic.Delimited
---@param first formic.Row
---@return formic.Raster
function matrix.read(file, first)
  check_thousands(file, first)
  local width, height, padded = #first, 1, first[#first] == ""
  for csv in csv_rows.below(file, first) do
    if csv.count ~= width then
      parsing.fail(csv.line, "this row has %d cells, but line %d has %d", csv.count, first.line, width)
    end
    padded, height = padded and csv.last_filled < width, height + 1
  end
  width = padded and width - 1 or width
  local margin = has_labels(file, first, width) and 1 or 0
  local result, filled = raster.new(width - margin, height - margin, "double"), 0
  local all = ffi.new("fmi_csv_column")
  ---@param csv any
  local function take(csv)
    local stop = C.fmi_csv_numbers(csv, margin, width, all, result.values + filled)
    if stop < width then
      local word = wording.describe(csv_rows.word(csv, stop + 1))
      parsing.fail(csv.line, "%s is not a number, and a file without a header is a grid", word)
    end
    filled = filled + result.width
  end
  if margin == 0 then
    take(csv_rows.scan(file, first)())
  end
  for csv in csv_rows.below(file, first) do
    take(csv)
  end
  columns.check_commas(file.source, { all })
  return result
end

return matrix
