-- The charts of a model with nothing to place, in the room that a scene would have.
local chart = require("formic.ui.picture.chart")
local theme = require("formic.ui.picture.theme")

local MARGIN, GAP, BEST_SHAPE = 20, 20, 3.5
local NOTHING = "The model has no space, no links and no measures, so there is nothing to draw."

---@param count integer
---@param box formic.Box
---@return integer columns As many as bring each chart nearest to the best shape.
local function columns_for(count, box)
  local best, least = 1, math.huge
  for columns = 1, count do
    local off = math.abs(math.log(box.w / columns / (box.h / math.ceil(count / columns)) / BEST_SHAPE))
    if off < least then
      best, least = columns, off
    end
  end
  return best
end

---@param window formic.Window
---@param box formic.Box
return function(window, box)
  local canvas, frame = window.canvas, window.frame
  local present = { tick = frame.tick, values = frame.measures }
  local all, drawn, top = chart.plots(frame.outline), {}, box.y + MARGIN
  canvas:box(box, theme.panel)
  if not all[1] then
    canvas:text(NOTHING, box.x + box.w / 2, box.y + box.h / 2, { colour = theme.faint, align = 0.5, room = box.w })
  end
  for _, lines in ipairs(all) do
    local height = chart.height(lines, frame.measures, 0)
    if chart.height(lines, frame.measures, 1) > height then
      drawn[#drawn + 1] = lines
    else -- a measure that gives text has only its heading
      local area = { x = box.x + MARGIN, y = top, w = box.w - 2 * MARGIN, h = height }
      chart.draw(canvas, area, lines, window.live.history, present)
      top = top + height + GAP / 2
    end
  end
  local room = { x = box.x + MARGIN, y = top, w = box.w - 2 * MARGIN + GAP, h = box.y + box.h - top - MARGIN / 2 + GAP }
  local columns = columns_for(#drawn, room)
  local width, height = math.floor(room.w / columns), math.floor(room.h / math.max(1, math.ceil(#drawn / columns)))
  for i, lines in ipairs(drawn) do
    local x, y = room.x + (i - 1) % columns * width, room.y + math.floor((i - 1) / columns) * height
    chart.draw(canvas, { x = x, y = y, w = width - GAP, h = height - GAP }, lines, window.live.history, present)
  end
end
