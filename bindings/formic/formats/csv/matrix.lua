-- CSV files of numbers alone, which are grids, and the labels that pandas and R put around a matrix.
local C = require("formic.base.ffi")
local cells = require("formic.formats.csv.cells")
local columns = require("formic.formats.csv.columns")
local csv_rows = require("formic.formats.csv.rows")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local sheet = require("formic.formats.sheet")
local wording = require("formic.base.wording")

local matrix = {}

local LABELS = "the first row and column may be labels, or cells of a grid that lacks its first; "
  .. "save it without labels, or write NA in the first cell"
local COLUMN_LABELS = "this row counts from 0, as pandas labels columns; save the grid with header=False, "
  .. "or write 0.0 first if these are cells"
local THOUSANDS = "blanks may part cells or thousands in %s; take them out, or start the title with `#`"
local DIGITS = "each digit may be a cell, or each line a code; part the cells with blanks, or give the column a heading"
local CLEARLY_COUNTED, CLEARLY_LARGER, NEARLY_ALL = 5, 10, 0.8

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

---@param edge string[]
---@param inner string[]
---@return boolean larger Whether all its numbers dwarf those, as years and codes do.
local function dwarfs(edge, inner)
  local least, greatest = math.huge, 0
  for i, word in ipairs(edge) do
    least = math.min(least, cells.number(word) or 0)
    greatest = math.max(greatest, math.abs(cells.number(inner[i]) or 0))
  end
  return greatest > 0 and least > CLEARLY_LARGER * greatest
end

---@param edge string[] The first row or column, without the corner.
---@param inner string[] The one beside it.
---@param other string[] The first column or row.
---@return boolean axis Whether it counts from 0, or has steps or a size that the cells do not share, and `other` suits.
local function is_axis(edge, inner, other)
  local ordered = select(2, trend(other))
  if counts_from(edge, 0) then
    return #edge > 1 and ordered or #edge > 2 and all_differ(other)
  end
  local step, monotonic = trend(edge)
  return #edge > 2 and ordered and step ~= nil and math.abs((trend(inner) or 0) / step - 1) > 1e-6
    or monotonic and dwarfs(edge, inner) and (#other == 1 or all_differ(other))
end

---@param row formic.Row
---@param width integer
---@return string[]
local function after_first(row, width)
  return table.move(row, 2, width, 1, {})
end

---@param row? formic.Row
---@param width integer
---@return boolean counts Whether nearly all its cells count up from some number, as in a ramp or a map of distances.
local function mostly_counts(row, width)
  local tally, most = {}, 0
  for place = 1, row and width or 0 do
    local value = cells.number(assert(row)[place])
    if value and value - value == 0 then
      local start = ("%.6f"):format(value - place)
      tally[start] = (tally[start] or 0) + 1
      most = math.max(most, tally[start])
    end
  end
  return most >= NEARLY_ALL * width
end

---@param file formic.Delimited
---@param first formic.Row
---@param width integer
---@return boolean headed Whether the first row is labels, in a grid whose rows have none. It fails if it may be.
local function has_headings(file, first, width)
  local second = csv_rows.after(file, first)
  if not second then
    return false
  end
  local quoted, counts, fractions, smooth = true, width > 2 and file.delimiter ~= " ", true, true
  for place = 1, width do
    quoted = quoted and first[-place] ~= nil and second[-place] == nil
    counts, fractions = counts and first[place] == tostring(place - 1), fractions and second[place]:find("%.") ~= nil
    smooth = smooth and math.abs((cells.number(second[place]) or math.huge) - (place - 1)) <= 1
  end
  local is_cells = not counts
    or smooth and width >= CLEARLY_COUNTED
    or mostly_counts(second, width)
    or mostly_counts(csv_rows.after(file, second), width)
  if not (quoted or is_cells) then
    if fractions or width >= CLEARLY_COUNTED and not select(2, trend(after_first(second, width))) then
      parsing.fail(first.line, COLUMN_LABELS)
    end
  end
  return quoted
end

---@param file formic.Delimited
---@param first formic.Row
---@param width integer
---@return boolean labelled Whether the first row and column are labels. It fails if that cannot be told.
local function has_labels(file, first, width)
  local second = csv_rows.after(file, first)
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

---A maze of 0 and 1 with nothing between them looks like one column of numbers.
---@param file formic.Delimited
---@param first formic.Row
local function check_digits(file, first)
  local size, padded, binary, varied, count = #first[1], false, true, false, 0
  for csv in csv_rows.scan(file, first) do
    local word = csv_rows.word(csv, 1)
    if not csv.comment then
      if csv.count > 1 or size < 3 or #word ~= size or word:find("%D") then
        return
      end
      padded, binary, count = padded or word:find("^0") ~= nil, binary and not word:find("[2-9]"), count + 1
      varied = varied or word ~= first[1]
    end
  end
  if count > 1 and (padded or binary and varied and size > 3 and count > 2) then
    parsing.fail(first.line, DIGITS)
  end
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
  check_digits(file, first)
  local width, height, padded = #first, 1, first[#first] == ""
  for csv in csv_rows.below(file, first) do
    if csv.count ~= width then
      parsing.fail(csv.line, "this row has %d cells, but line %d has %d", csv.count, first.line, width)
    end
    padded, height = padded and csv.last_filled < width, height + 1
  end
  width = padded and width - 1 or width
  local margin = has_labels(file, first, width) and 1 or 0
  local headed = margin == 1 or has_headings(file, first, width)
  local result, filled = raster.new(width - margin, headed and height - 1 or height, "double"), 0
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
  if not headed then
    take(csv_rows.scan(file, first)())
  end
  for csv in csv_rows.below(file, first) do
    take(csv)
  end
  parsing.raise(columns.comma_faults(file.source, { all }))
  return result
end

---R heads the columns of a matrix V1, V2 and so on, which makes it a table until a grid is asked for.
---@param source formic.Sheet
---@return formic.Raster? grid Nil for any other table.
function matrix.of_sheet(source)
  local width, value_at = #source.names, sheet.cells(source)
  for place, name in ipairs(source.names) do
    if name ~= "V" .. place and name ~= "X" .. place then
      return nil
    end
  end
  parsing.raise(source.faults)
  local result = source.count > 0 and raster.new(width, source.count, "double") or nil
  for cell = 0, width * source.count - 1 do
    local value = value_at(math.floor(cell / width), cell % width + 1)
    if type(value) == "string" then
      return nil
    end
    assert(result).values[cell] = value == nil and 0 / 0 or value == true and 1 or value or 0
  end
  return result
end

return matrix
