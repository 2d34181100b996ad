-- Life patterns in plain text: `.` is dead and `O` alive.
local life = require("formic.formats.life")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local wording = require("formic.base.wording")

local cells = {}

local DEAD, STRANGER = ("."):byte(), "[^.Oo*]"

---@param line string
---@return boolean
function cells.resembles(line)
  return line:find("^![Nn]ame") ~= nil or line:find("^[.O*]+$") ~= nil and line:find(".", 1, true) ~= nil
end

---@param source string
---@return formic.Raster
function cells.read(source)
  if life.has_places(source) then
    return life.read(source)
  end
  local rows, height, width, blanks, first_blank, indent = {}, 0, 0, 0, nil, nil
  local filled, spaced = 0, true
  for number, line, start in parsing.lines(source) do
    local title = filled == 0 and line:find("^%w") and line:find("[^%sOo.*].*[^%sOo.*]")
    if line == "" then
      blanks, first_blank = blanks + 1, first_blank or filled > 0 and number or nil
    elseif not line:find("^[!#]") and not title then
      local margin = source:find("%S", start) - start
      if line:find(STRANGER) then
        parsing.fail(
          number,
          "%s is no cell; use `.` for dead and `O` for alive",
          wording.describe(line:match(STRANGER))
        )
      elseif margin ~= (indent or margin) then
        parsing.fail(number, "this row is indented unlike the first; use `.` for dead cells")
      end
      spaced = spaced and (filled == 0 or blanks > 0)
      height = height + (filled > 0 and blanks or 0) + 1
      rows[height], width, filled, blanks, indent = line, math.max(width, #line), filled + 1, 0, margin
      raster.check_size(width, height, number)
    end
  end
  if filled == 0 then
    parsing.fail(1, "there is no row of `.` and `O`")
  elseif spaced and filled > 2 then
    parsing.fail(first_blank, "blank lines part all rows, as spacing or as dead rows; delete them, or put `.` in them")
  end
  local result = raster.new(width, height, "uint8_t")
  for y, row in pairs(rows) do
    for x = 1, #row do
      result.values[(y - 1) * width + x - 1] = row:byte(x) == DEAD and 0 or 1
    end
  end
  return result
end

return cells
