-- A table with a header, packed into one block of memory: a number for each cell, then each row's line and the start of
-- its words, then each cell's sort, then the words, each with a zero after it.
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

---@class formic.Sheet
---@field names string[] As they are written.
---@field line integer Of the header.
---@field count integer Of the rows.
---@field c_type string
---@field cells any The block.
---@field shapes? formic.Shapes In a vector file. Its lines are the features' numbers, and only texts have words.
---@field crs? string
---@field crs_given? boolean By the caller, and not by the file.
---@field ways? formic.Ways In OpenStreetMap.
---@field rare? formic.Sheet Its tags whose keys have no column: a feature's number, a key and a value for each.
---@field of_edges? boolean Whether it is that of a network.
---@field faults? table<integer, formic.Fault> By column. Each counts only for those who use that column.
---@field totals? formic.Fault|{ column?: integer } If the last row sums the others; that column has its label.
---@field path? string
---@field key? string It names the content for all Lua states.
---@field from_library? boolean

---@alias formic.SheetValue number|string|boolean|nil

local sheet = {}

ffi.cdef("size_t strlen(const char *text);")

local NUMBER, TEXT, TRUE, FALSE, MISSING = 0, 1, 2, 3, 4
sheet.SORTS = { NUMBER = NUMBER, TEXT = TEXT, TRUE = TRUE, MISSING = MISSING }

local BOOLEANS = { [TRUE] = true, [FALSE] = false }

---@param source formic.Sheet
---@return any numbers, any lines, any starts, any sorts, any words
local function arrays(source)
  local cells = source.count * #source.names
  local lines = ffi.cast("uint32_t *", source.cells + cells)
  local sorts = ffi.cast("uint8_t *", lines + 2 * source.count)
  return source.cells, lines, lines + source.count, sorts, ffi.cast("char *", sorts + cells)
end
sheet.arrays = arrays

---@param names string[]
---@param line integer
---@param count integer
---@param letters integer The bytes of all words, at most.
---@return formic.Sheet
---@return fun(line: integer, word: string, value: formic.SheetValue) add To call for each cell, row by row.
function sheet.new(names, line, count, letters)
  local width, cell, at = #names, 0, 0
  local result = { names = names, line = line, count = count, c_type = "double" }
  result.cells = parsing.allocate("double", count * width + count + math.ceil((2 * count * width + letters) / 8))
  local numbers, lines, starts, sorts, words = arrays(result)
  return result,
    function(row_line, word, value)
      if cell % width == 0 then
        lines[cell / width], starts[cell / width] = row_line, at
      end
      if type(value) == "number" then
        numbers[cell], sorts[cell] = value, NUMBER
      else
        sorts[cell] = value == nil and MISSING or value == true and TRUE or value == false and FALSE or TEXT
      end
      ffi.copy(words + at, word, #word)
      cell, at = cell + 1, at + #word + 1
    end
end

---@param source formic.Sheet
---@return fun(): integer?, string[], formic.SheetValue[] next_row Gives a row's line, words and values.
function sheet.rows(source)
  local _, lines, starts, sorts, letters = arrays(source)
  local row, width = -1, #source.names
  return function()
    row = row + 1
    local words, values = {}, {}
    if row >= source.count then
      return nil, words, values
    end
    local at = starts[row]
    for place = 1, width do
      local cell, word = row * width + place - 1, ffi.string(letters + at)
      words[place], at = word, at + #word + 1
      values[place] = sorts[cell] == NUMBER and source.cells[cell]
        or sorts[cell] == TEXT and word
        or BOOLEANS[sorts[cell]]
      if word == "" and sorts[cell] ~= MISSING and sorts[cell] ~= TEXT then
        words[place] = sorts[cell] == NUMBER and wording.number(source.cells[cell]) or tostring(values[place])
      end
    end
    return lines[row], words, values
  end
end

---Reads single cells, by a row from 0 and a column from 1. The sheet must outlive these.
---@param source formic.Sheet
---@return fun(row: integer, place: integer): formic.SheetValue value_at
---@return fun(row: integer, place: integer): string word_at
---@return any lines By row.
function sheet.cells(source)
  local numbers, lines, starts, sorts, letters = arrays(source)
  local width = #source.names
  local function written(row, place)
    local at = letters + starts[row]
    for _ = 2, place do
      at = at + ffi.C.strlen(at) + 1
    end
    return ffi.string(at)
  end
  local function value_at(row, place)
    local cell = row * width + place - 1
    local sort = sorts[cell]
    return sort == NUMBER and numbers[cell] or sort == TEXT and written(row, place) or BOOLEANS[sort]
  end
  local function word_at(row, place)
    local word = written(row, place)
    local value = word == "" and value_at(row, place)
    return word == "" and value ~= nil and (type(value) == "number" and wording.number(value) or tostring(value))
      or word
  end
  return value_at, word_at, lines
end

return sheet
