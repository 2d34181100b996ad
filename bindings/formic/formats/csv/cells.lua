-- What the cells of a CSV file spell, each by itself.
local C = require("formic.base.ffi")
local ffi = require("ffi")

require("formic.base.headers")("src/formats/csv.h")

local cells = {}

local number = ffi.new("double[1]")

---@param word string
---@return integer spelling
local function spell(word)
  return tonumber(C.fmi_csv_spell(word, #word, number)) --[[@as integer]]
end

---@param word string
---@return number? value Also of one with a decimal comma. NaN if it has thousands separators.
function cells.number(word)
  return spell(word) >= C.FMI_CSV_WHOLE and number[0] or nil
end

---@param word string
---@return boolean text Whether it is no number, boolean or gap.
function cells.is_text(word)
  return spell(word) == C.FMI_CSV_TEXT
end

---@param row string[]
---@return integer
function cells.count_numbers(row)
  local count = 0
  for _, word in ipairs(row) do
    count = count + (cells.number(word) and 1 or 0)
  end
  return count
end

---@param row string[]
---@return boolean numbers Whether it has some, and besides them only gaps. A lone `inf` is a heading.
function cells.only_numbers(row)
  local infinite = 0
  for _, word in ipairs(row) do
    local spelling = spell(word)
    if spelling > C.FMI_CSV_NA and spelling < C.FMI_CSV_INFINITY then
      return false
    end
    infinite = infinite + (spelling == C.FMI_CSV_INFINITY and 1 or 0)
  end
  return infinite > 1 or cells.count_numbers(row) > 0
end

return cells
