-- Life 1.05, which has blocks of rows under `#P X Y`, and Life 1.06, which has a line `X Y` for each live cell.
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local wording = require("formic.base.wording")

local life = {}

local PAIR = "([-+]?%d+)[%s,;]+([-+]?%d+)[%s,;]*$"
local DEAD, STRANGER, FARTHEST = ("."):byte(), "[^.Oo*]", 2 ^ 52

---@param line string
---@return boolean
function life.recognises(line)
  return line:find("^#%s*[Ll][Ii][Ff][Ee]%s+1%.0[56]") ~= nil
end

---@param source string
---@return boolean placed Whether it says where its cells lie, as a file of plain rows does not.
function life.has_places(source)
  for _, line in parsing.lines(source) do
    if life.recognises(line) or line:find("^#[Pp]%s*" .. PAIR) or line:find("^" .. PAIR) then
      return true
    end
  end
  return false
end

---@param source string
---@return integer line Of the header, above which there can only be a title; or 0.
local function find_header(source)
  for number, line in parsing.lines(source) do
    if life.recognises(line) then
      return number
    end
  end
  return 0
end

---@param text string
---@param line integer
---@return number x, number y
local function read_place(text, line)
  local x, y = text:match("^%s*" .. PAIR)
  x, y = tonumber(x), tonumber(y)
  if not (x and y and math.abs(x) < FARTHEST and math.abs(y) < FARTHEST) then
    parsing.fail(line, "a place is two whole numbers, x and y; got %s", wording.describe(parsing.trim(text)))
  end
  return assert(x), assert(y)
end

---@param source string
---@param visit fun(x: number, y: number, row: string, line: integer)
---@return string? rule
local function each_row(source, visit)
  local header, x, y, rule = find_header(source), 0, 0, nil
  for number, line in parsing.lines(source) do
    local tag, rest = line:match("^#(%a)%f[%A](.*)")
    tag = number > header and tag and tag:upper()
    if tag == "P" then
      x, y = read_place(rest == "" and "0 0" or rest, number)
    elseif tag == "N" and rest == "" then
      rule = "B3/S23"
    elseif tag == "R" then
      rule = rest:match("^%s*([^%s/]*/%S*)$") or rule
    elseif tag == "I" then
      parsing.fail(number, "#I includes another pattern, as only Xlife does; save the whole as RLE")
    elseif number > header and line:find("^[^#!]") then
      local row = parsing.trim(line:match("^[^#]*"))
      if row:find("^[-+%d]") then
        local left, top = read_place(row, number)
        visit(left, top, "*", number)
      elseif row:find(STRANGER) then
        parsing.fail(number, "%s is no cell; use `.` for dead and `*` for alive", wording.describe(row:match(STRANGER)))
      else
        visit(x, y, row, number)
        y = y + 1
      end
    end
  end
  return rule
end

---@param source string
---@return formic.Raster pattern The least rectangle that holds all rows and cells.
function life.read(source)
  local left, top, right, bottom = math.huge, math.huge, -math.huge, -math.huge
  local rule = each_row(source, function(x, y, row, line)
    left, top, right, bottom = math.min(left, x), math.min(top, y), math.max(right, x + #row), math.max(bottom, y + 1)
    raster.check_size(right - left, bottom - top, line)
  end)
  if right < left then
    parsing.fail(1, "the pattern has no cells")
  end
  local result = raster.new(right - left, bottom - top, "uint8_t")
  each_row(source, function(x, y, row)
    for at = 1, #row do
      if row:byte(at) ~= DEAD then
        result.values[(y - top) * result.width + x - left + at - 1] = 1
      end
    end
  end)
  result.rule = rule
  return result
end

return life
