-- Looks over the names in an edge list: whether all are whole numbers, and whether any is a slip that names no node.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/formats/csv.h")

---@class formic.EdgeNames
---@field source string
---@field all_whole boolean
---@field digits integer[] At each end, how many names are only digits.
---@field strays { line: integer, word: string, at: integer }[] The first few other names, once each.
---@field seen table<string, boolean>
local Names = {}
Names.__index = Names

local FEW, QUOTE = 10, ('"'):byte()
local GAPS = { NA = true, ["N/A"] = true, ["#N/A"] = true, NaN = true, nan = true, NULL = true }

---@param source string
---@return formic.EdgeNames
function Names.new(source)
  return setmetatable({ source = source, all_whole = true, digits = { 0, 0 }, strays = {}, seen = {} }, Names)
end

---@param row any An `fmi_csv`.
---@param place integer
---@param at 1|2 Which end.
function Names:note(row, place, at)
  local cell = row.cells[place - 1]
  local number, spelling = cell.number, cell.spelling
  if number >= 1e11 and spelling == C.FMI_CSV_POINT then
    local word = ffi.string(row.text + cell.start, cell.size)
    if word:find("^%d%.%d%d?%d?%d?%d?E%+%d%d$") then
      parsing.fail(row.line, "a spreadsheet has rounded this node to %s; save its column as text", word)
    end
  end
  local is_code = spelling == C.FMI_CSV_PADDED or spelling == C.FMI_CSV_LONG
  local is_whole = number % 1 == 0 and math.abs(number) < 2 ^ 53 and spelling < C.FMI_CSV_COMMA and not is_code
  self.all_whole = self.all_whole and is_whole
  if is_whole or is_code then
    self.digits[at] = self.digits[at] + 1
  elseif #self.strays <= FEW and (not cell.quoted or spelling > C.FMI_CSV_COMMA) then
    local word = ffi.string(row.text + cell.start, cell.size)
    self.strays[#self.strays + 1] = not self.seen[word] and { line = row.line, word = word, at = at } or nil
    self.seen[word] = true
  end
end

---A few words among numbers are a remark, a gap or a spreadsheet's error. Codes such as 12b may be more common.
---@param count integer Of the edges.
function Names:check_strays(count)
  local digits = self.digits[1] + self.digits[2]
  local others = 2 * count - digits
  local are_rare = others <= math.max(1, digits / 100)
  for _, stray in ipairs(self.strays) do
    local is_code = stray.word:find("%a") and stray.word:find("%d") and not stray.word:find("[%s#]")
    local among_numbers = digits >= 2 * others or 2 * self.digits[stray.at] > count
    if among_numbers and (are_rare or #self.strays <= FEW and not is_code) then
      local format = "%s is not a whole number, unlike the other nodes; correct it, or quote it if it is a name"
      parsing.fail(stray.line, format, wording.describe(stray.word))
    end
  end
end

---@param column any An `fmi_csv_column`, of one end.
---@param count integer
function Names:check_gaps(column, count)
  local first = column.first[C.FMI_CSV_NA]
  local word = self.source:sub(first.start + 1, first.start + first.size)
  local may_be_namibia = column.letters == 2 * count
  if GAPS[word] and self.source:byte(first.start) ~= QUOTE and not may_be_namibia then
    parsing.fail(first.line, "%s marks a missing node; remove this edge, or quote it if it is a name", word)
  end
end

return Names
