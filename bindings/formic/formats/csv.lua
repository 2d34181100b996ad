-- CSV files: a table under a header, or a grid if there are only numbers.
local delimited = require("formic.formats.delimited")
local input = require("formic.formats.input")
local raster = require("formic.formats.raster")
local text = require("formic.text")

local csv = {}

local LARGEST, LONGEST_NUMBER = 64 * 2 ^ 20, 64
local MISSING = { [""] = true, na = true, ["n/a"] = true, ["#n/a"] = true, nan = true, null = true }
local WORDS = { ["true"] = true, ["false"] = false, inf = math.huge, ["-inf"] = -math.huge }

---@class formic.Sheet
---@field names string[] As they are written.
---@field line integer Of the header.
---@field rows { line: integer, words: string[], values: (number|string|boolean)[] }[] A missing value is nil.

---@param word string
---@return boolean
local function numeric(word)
  return input.number(word) ~= nil
    or #word <= LONGEST_NUMBER and word:find("^[-+]?%d[%d.]*,[%d,.]*%d[eE]?[-+]?%d*$") ~= nil
end

---@param row formic.Row
---@return integer
local function count_numbers(row)
  local count = 0
  for _, word in ipairs(row) do
    count = count + (numeric(word) and 1 or 0)
  end
  return count
end

---@param row formic.Row
---@return boolean
local function only_numbers(row)
  for _, word in ipairs(row) do
    if not (numeric(word) or MISSING[word:lower()]) then
      return false
    end
  end
  return count_numbers(row) > 0
end

---Drops comments and titles.
---@param all formic.Row[]
---@param width integer
---@return formic.Row[] rows The header first, if there is one.
local function find_table(all, width)
  local rows, title = {}, nil
  for i, row in ipairs(all) do
    local following = all[i + 1]
    if row.comment then
      -- NumPy writes its header as a comment.
      if #rows == 0 and #row == width and width > 1 and following and only_numbers(following) then
        row[1], rows[1] = row[1]:gsub("^#%s*", ""), row
      elseif #rows > 0 and #row == width and width > 1 and row[1]:find("^#%w") then
        input.fail(row.line, "this may be a comment or a row; put a blank after `#`, or quote the first cell")
      end
    elseif #rows > 0 or only_numbers(row) then
      rows[#rows + 1] = row
    elseif following and (width > 1 and row.filled == 1 and following.filled > 1 or width > 1 and #row == 1) then
      title = title or false
    elseif following and count_numbers(following) == 0 and (following.after_gap and i < 10 and row.filled < width) then
      title = title or false
    elseif following and count_numbers(following) == 0 and #row < width and #following == width then
      title = row
    else
      rows[1] = row
    end
  end
  if not rows[1] then
    input.fail(1, "there is no table here")
  end
  local first, second, third = rows[1], rows[2], rows[3]
  if title and not (second and count_numbers(second) > 0) then
    input.fail(title.line, "this may be a title or a header with too few names; start a title with `#`")
  elseif third and count_numbers(second) == 0 and second.filled == width and only_numbers(third) then
    for _, word in ipairs(second) do
      if MISSING[word:lower()] or WORDS[word:lower()] then
        return rows
      end
    end
    input.fail(second.line, "this and line %d both look like a header; start the other with `#`", first.line)
  end
  return rows
end

---Whether 1,234 is a thousand or one and a bit can only be told from the other numbers.
---@param rows formic.Row[]
---@param columns table<integer, boolean> Those that hold numbers.
local function settle_commas(rows, columns)
  local doubtful, sure, point
  for _, row in ipairs(rows) do
    for column, word in ipairs(row) do
      if columns[column] and word:find(",", 1, true) then
        row[column] = word:gsub(",", ".")
        if not input.number(row[column]) then
          input.fail(row.line, "%s has thousands separators; save numbers without them", text.describe(word))
        end
        local found = { line = row.line, word = word }
        if word:find("^[-+]?[1-9]%d?%d?,%d%d%d$") then
          doubtful = doubtful or found
        else
          sure = sure or found
        end
      elseif columns[column] and word:find(".", 1, true) then
        point = point or { line = row.line, word = word }
      end
    end
  end
  if doubtful and not sure then
    local format = "the comma in %s may mark decimals or thousands; write %s or %s"
    input.fail(doubtful.line, format, doubtful.word, doubtful.word:gsub(",", "."), (doubtful.word:gsub(",", "")))
  elseif sure and point then
    local format = "%s has a point, but %s on line %d has a decimal comma; use one of them, and no thousands separators"
    input.fail(point.line, format, point.word, sure.word, sure.line)
  end
end

---@param rows formic.Row[]
---@param width integer
---@return table<integer, boolean> columns Those with nothing but numbers, booleans and gaps.
local function plain_columns(rows, width)
  local columns = {}
  for column = 1, width do
    local numbers, texts, stray = 0, 0, nil
    for _, row in ipairs(rows) do
      local word = row[column]
      if numeric(word) then
        numbers = numbers + 1
      elseif not MISSING[word:lower()] and WORDS[word:lower()] == nil then
        texts, stray = texts + 1, stray or not row[-column] and row or nil
      end
    end
    if stray and numbers > texts then
      local format = "%s is not a number, unlike most of column %d; correct it, or quote it if it is text"
      input.fail(stray.line, format, text.describe(stray[column]), column)
    end
    columns[column] = texts == 0
  end
  return columns
end

---@param word string
---@param plain boolean
---@return number|string|boolean|nil
local function value_of(word, plain)
  local number = input.number(word)
  if number then
    return math.abs(number) >= 2 ^ 53 and word:find("^%-?%d+$") and word or number -- a long identifier keeps its digits
  elseif plain then
    return WORDS[word:lower()]
  end
  return word ~= "" and word or nil
end

---@param row formic.Row
---@return integer
local function last_filled(row)
  local last = #row
  while row[last] == "" do
    last = last - 1
  end
  return last
end

---@param rows formic.Row[]
---@return formic.Raster
local function read_grid(rows)
  local width, padded = #rows[1], true
  for _, row in ipairs(rows) do
    padded = padded and row[width] == ""
    if #row ~= width then
      input.fail(row.line, "this row has %d cells, but line %d has %d", #row, rows[1].line, width)
    end
  end
  width = padded and width - 1 or width
  settle_commas(rows, plain_columns(rows, width))
  local result = raster.new(width, #rows, "double")
  for y, row in ipairs(rows) do
    for x = 1, width do
      local value = input.number(row[x]) or MISSING[row[x]:lower()] and 0 / 0
      result.values[(y - 1) * width + x - 1] = value
        or input.fail(row.line, "%s is not a number, and a file without a header is a grid", text.describe(row[x]))
    end
  end
  return result
end

---@param header formic.Row
---@param rows formic.Row[]
---@return formic.Sheet
local function read_sheet(header, rows)
  local width, sheet, kept, seen = last_filled(header), { names = {}, line = header.line, rows = {} }, {}, {}
  for column = 1, width do
    local name = header[column]
    if seen[name] then
      input.fail(header.line, "two columns are called %s", text.describe(name))
    elseif name ~= "" then
      kept[#kept + 1], sheet.names[#kept + 1], seen[name] = column, name, true
    end
  end
  for _, row in ipairs(rows) do
    if #row < width or last_filled(row) > width then
      input.fail(row.line, "this row has %d cells, but the header on line %d has %d", #row, header.line, width)
    elseif table.concat(row, "\n") == table.concat(header, "\n") then
      input.fail(row.line, "the header comes again here; keep one table to a file")
    end
    for column = 2, width do -- R and pandas put their row labels in a first column without a name
      if header[column] == "" and row[column] ~= "" then
        input.fail(header.line, "column %d has values but no name", column)
      end
    end
  end
  local plain = plain_columns(rows, width)
  settle_commas(rows, plain)
  for i, row in ipairs(rows) do
    local words, values = {}, {}
    for place, column in ipairs(kept) do
      words[place], values[place] = row[column], value_of(row[column], plain[column])
    end
    sheet.rows[i] = { line = row.line, words = words, values = values }
  end
  return sheet
end

---@param source string
---@return formic.Sheet|formic.Raster
function csv.read(source)
  if #source > LARGEST then
    input.fail(nil, "the limit for a CSV file is %d MiB", LARGEST / 2 ^ 20)
  end
  local rows = find_table(delimited(source))
  if only_numbers(rows[1]) or numeric(rows[1][1]) then
    return read_grid(rows)
  end
  return read_sheet(table.remove(rows, 1), rows)
end

---Keys are in lower case, so that a header's case never matters, unless that would merge two columns.
---@param sheet formic.Sheet
---@return table[]
function csv.records(sheet)
  local uses, keys, records = {}, {}, {}
  for _, name in ipairs(sheet.names) do
    uses[name:lower()] = (uses[name:lower()] or 0) + 1
  end
  for place, name in ipairs(sheet.names) do
    keys[place] = uses[name:lower()] == 1 and name:lower() or name
  end
  local any_case = {
    __index = function(record, key)
      if type(key) == "string" and uses[key:lower()] == 1 then
        return rawget(record, key:lower())
      end
    end,
  }
  for i, row in ipairs(sheet.rows) do
    records[i] = setmetatable({}, any_case)
    for place, key in ipairs(keys) do
      records[i][key] = row.values[place]
    end
  end
  return records
end

---Finds the name that a column stands for.
---@param heading string
---@param names string[]
---@return string?
function csv.match(heading, names)
  local found
  for _, name in ipairs(names) do
    if name == heading then
      return name
    end
    found = found or name:lower() == heading:lower():gsub(" ", "_") and name or nil
  end
  return found
end

return csv
