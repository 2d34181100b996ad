-- The panel beside the scene: parameters, globals, and the charts unless they stand in for the scene.
local chart = require("formic.ui.picture.chart")
local parameters = require("formic.ui.window.parameters")
local lookup = require("formic.ui.interface.lookup")
local theme = require("formic.ui.picture.theme")

local MARGIN, HEADING, ROW, GAP, LEAST_CHART, MOST_CHART = 16, 34, 20, 8, 112, 230

---@param window formic.Window
---@param box formic.Box
---@return number height
local function draw_contents(window, box)
  local canvas, frame, outline = window.canvas, window.frame, window.frame.outline
  local x, y, width = box.x + MARGIN, box.y - window.scroll, box.w - 2 * MARGIN
  local function heading(title)
    canvas:text(title, x, y + HEADING - 13, { size = 10, face = "bold", colour = theme.faint })
    y = y + HEADING
  end
  if next(outline.params) then
    heading("PARAMETERS")
    y = parameters(window, x, y, width)
  end
  if outline.globals[1] then
    heading("GLOBALS")
    for _, row in ipairs(lookup.describe(frame.snapshot.globals, 0)) do
      local taken = canvas:text(row[2], x + width, y + ROW / 2, { size = 12, align = 1, room = width / 2 })
      canvas:text(row[1], x, y + ROW / 2, { size = 12, room = width - taken - 8 })
      y = y + ROW
    end
  end
  local plots = window.scene.sheet and chart.plots(outline) or {}
  if plots[1] then
    heading("MEASURES")
  end
  local room, charts = box.y + box.h - y - window.scroll, 0
  for _, lines in ipairs(plots) do
    local fixed = chart.height(lines, frame.measures, 0)
    room, charts = room - fixed - GAP, charts + chart.height(lines, frame.measures, 1) - fixed
  end
  local share = math.max(LEAST_CHART, math.min(MOST_CHART, math.floor(room / math.max(1, charts))))
  for _, lines in ipairs(plots) do
    local height = chart.height(lines, frame.measures, share)
    if y + height > box.y and y < box.y + box.h then
      local area = { x = x, y = y, w = width, h = height }
      chart.draw(canvas, area, lines, window.live.history, { tick = frame.tick, values = frame.measures })
    end
    y = y + height + GAP
  end
  return y + window.scroll - box.y
end

local sidebar = {}

---@param window formic.Window
---@param width number Of the window.
---@return number
function sidebar.width(window, width)
  local outline = window.frame.outline
  local empty = not next(outline.params)
    and not outline.globals[1]
    and not (window.scene.sheet and chart.plots(outline)[1])
  return empty and 0 or math.floor(math.max(250, math.min(420, 0.29 * width)))
end

---@param window formic.Window
---@param box formic.Box
function sidebar.draw(window, box)
  local canvas, controls = window.canvas, window.controls
  canvas:within(box, function()
    canvas:box(box, theme.panel)
    canvas:fill(box.x, box.y, 1, box.h, theme.border)
    local height = draw_contents(window, box)
    local scroll = window.scroll - (controls:over(box) and 48 * controls.turn or 0)
    if height > box.h then
      local held, _, lit = controls:touch("scroll", { x = box.x + box.w - 12, y = box.y, w = 12, h = box.h })
      local top, length = box.y + box.h * window.scroll / height, box.h * box.h / height
      canvas:fill(box.x + box.w - 8, top + 2, 5, length - 4, lit and theme.faint or theme.hover, 3)
      scroll = held and (controls.y - box.y) / box.h * height - box.h / 2 or scroll
    end
    window.scroll = math.floor(math.max(0, math.min(height - box.h, scroll)))
  end)
end

return sidebar
