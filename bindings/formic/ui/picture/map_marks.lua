-- What a scene takes from its space's map: borders, roads and the scale. The window, pictures and pages share it.
local sharing = require("formic.formats.sharing")
local theme = require("formic.ui.picture.theme")

local WIDTHS = { borders = 1, roads = 1.5 }

---@class formic.Lines As an `fmi_lines`.
---@field paths any
---@field count integer
---@field width number
---@field colour integer
---@field serial integer
---@field content formic.Sheet It keeps the paths for the next scene.

local map_marks = {}

local made = 0

---@param outline formic.Outline
---@return formic.Lines[] lines From the bottom up.
function map_marks.lines(outline)
  local list = {}
  for _, asked in ipairs(outline.lines or {}) do
    local content = sharing.find(asked.key) -- which is gone if a reload has just replaced this outline
    if content then
      local space, sort = outline.space, not asked.named and asked.sort or nil
      local found = require("formic.places.paths")(space.frame, space, content, asked.rows, sort)
      made = made + 1
      local lines = { paths = found.paths, count = found.count, serial = made, content = content }
      lines.width, lines.colour = asked.width or WIDTHS[asked.sort], asked.colour or theme[asked.sort]
      list[#list + 1] = lines.count > 0 and lines or nil
    end
  end
  return list
end

---@param outline formic.Outline
---@return number metres To a cell, or 0 if there is to be no scale bar.
function map_marks.cell_size(outline)
  local frame = outline.space.frame
  return frame and not frame.unplaced and (outline.look or {}).scale_bar ~= false and frame.cell_size or 0
end

return map_marks
