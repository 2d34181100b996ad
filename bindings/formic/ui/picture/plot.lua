-- Gathers the measures of a run, and draws all their charts in one picture.
local Canvas = require("formic.ui.picture.canvas")
local History = require("formic.engine.history")
local chart = require("formic.ui.picture.chart")
local theme = require("formic.ui.picture.theme")

local WIDTH, MARGIN, HEADING, FOOT, GAP = 800, 20, 48, 26, 14

---@class formic.Plot
---@field outline formic.Outline
---@field pixels integer
---@field history formic.History
---@field heights table<integer, number> Of the charts. The first drawing settles them, for the frames of a recording.
---@field latest table<string, any>
local Plot = {}
Plot.__index = Plot

---Raises at once if it could not be drawn in the end.
---@param outline formic.Outline
---@param pixels? integer Its width.
---@return formic.Plot
function Plot.new(outline, pixels)
  if #chart.plots(outline) == 0 then
    error("there is nothing to plot; declare a measure with model:measure(name, function(world) ... end)", 0)
  end
  require("formic.ui.picture.font").get("regular", 12)
  local history = History.new(math.huge)
  return setmetatable(
    { outline = outline, pixels = pixels or WIDTH, history = history, latest = {}, heights = {} },
    Plot
  )
end

---@param outline formic.Outline
---@param tick integer
---@param measures table<string, any>
function Plot:add(outline, tick, measures)
  self.outline, self.latest = outline, measures
  self.history:add(tick, measures)
end

---@return formic.Canvas
function Plot:draw()
  local plots, scale = chart.plots(self.outline), math.max(1, self.pixels / WIDTH)
  local width = math.max(240, self.pixels) / scale
  local share, height = #plots == 1 and 0.52 or #plots <= 3 and 0.26 or 0.18, HEADING + FOOT - GAP
  for i, lines in ipairs(plots) do
    self.heights[i] = self.heights[i] or chart.height(lines, self.latest, math.max(128, width * share))
    height = height + self.heights[i] + GAP
  end
  local canvas, y = Canvas.new(math.floor(width * scale + 0.5), math.ceil(height * scale), scale), HEADING
  canvas:fill(0, 0, width + 1, height + 1, theme.panel)
  canvas:text(self.outline.name, MARGIN, HEADING / 2, { face = "bold", size = 15, room = width - 2 * MARGIN })
  local present = { tick = self.history.ticks[self.history.count] or 0, values = self.latest }
  for i, lines in ipairs(plots) do
    local box = { x = MARGIN, y = y, w = width - 2 * MARGIN, h = self.heights[i] }
    chart.draw(canvas, box, lines, self.history, present)
    y = y + box.h + GAP
  end
  canvas:text("tick", (width + 44) / 2, height - FOOT / 2 - 3, { size = 12, colour = theme.faint, align = 0.5 })
  return canvas
end

return Plot
