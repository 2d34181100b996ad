-- The bar over the scene, and the timeline under it.
local labels = require("formic.ui.picture.labels")
local theme = require("formic.ui.picture.theme")

local toolbar = { HEIGHT = 48, TIMELINE_HEIGHT = 36 }

---@type table<string, fun(canvas: formic.Canvas, x: number, y: number, colour: integer)>
local icons = {}

function icons.play(canvas, x, y, colour)
  canvas:figure("triangle", x + 1, y, 14, colour, 0)
end

function icons.pause(canvas, x, y, colour)
  canvas:fill(x - 6, y - 7, 4, 14, colour, 1)
  canvas:fill(x + 2, y - 7, 4, 14, colour, 1)
end

function icons.step(canvas, x, y, colour)
  canvas:figure("triangle", x - 2, y, 11, colour, 0)
  canvas:fill(x + 4, y - 6, 2, 12, colour)
end

function icons.back(canvas, x, y, colour)
  canvas:figure("triangle", x + 2, y, 11, colour, math.pi)
  canvas:fill(x - 6, y - 6, 2, 12, colour)
end

---@param frame table
---@return string words, integer colour
local function status(frame)
  if frame.error then
    return "stopped by an error", theme.error
  elseif frame.stopped then
    return "complete", theme.accent
  elseif frame.paused then
    return "paused", theme.warning
  end
  return labels.short(frame.speed or 0, 2) .. " ticks/s", theme.faint
end

---@param window formic.Window
---@param box formic.Box
function toolbar.draw(window, box)
  local canvas, frame, x, y = window.canvas, window.frame, box.x + 12, box.y + box.h / 2
  ---@param width number
  ---@param gap number
  ---@param button table Its name is that of a command.
  local function add(width, gap, button)
    if window.controls:button({ x = x, y = y - 15, w = width, h = 30 }, button) then
      window:command(button.name)
    end
    x = x + width + gap
  end
  canvas:box(box, theme.panel)
  canvas:fill(box.x, box.y + box.h - 1, box.w, 1, theme.border)
  local paused, rate = window:expected("paused"), window:expected("rate")
  add(
    44,
    4,
    { name = "toggle", icon = paused and icons.play or icons.pause, on = paused, tip = "Run or pause (Space)" }
  )
  add(32, 4, { name = "back", icon = icons.back, tip = "Back one tick ( , )" })
  add(32, 4, { name = "step", icon = icons.step, tip = "One tick ( . )" })
  add(58, 18, { name = "reset", label = "Reset", tip = "Start again from tick 0 (Ctrl+R)" })
  add(26, 78, { name = "slower", label = "−", tip = "Slower ( [ )" })
  canvas:text(rate == 0 and "flat out" or labels.short(rate) .. " / s", x - 39, y, { align = 0.5, room = 74 })
  add(26, 18, { name = "faster", label = "+", tip = "Faster ( ] )" })
  if window.scene.sheet then
    add(40, 18, { name = "fit", label = "Fit", tip = "Show the whole space (Home)" })
  end

  local left, words, colour = x, status(frame)
  x = box.x + box.w - 42
  add(30, 0, { name = "help", label = "?", tip = "Keys and mouse (F1)" })
  left = left + canvas:text("tick ", left, y, { size = 14, colour = theme.faint })
  local tick, style = labels.short(frame.tick), { size = 14, face = "bold" }
  canvas:text(tick, left, y, style)
  left = left + canvas:measure(tick:gsub("%d", "0"), style) + 14
  left = left + math.max(110, canvas:text(words, left, y, { colour = colour, room = math.max(0, x - left - 40) })) + 14
  if x - left > 100 then
    canvas:text(frame.outline.name, x - 44, y, { size = 15, face = "bold", align = 1, room = x - left - 44 })
  end
end

---@param window formic.Window
---@param box formic.Box
function toolbar.draw_timeline(window, box)
  local canvas, frame, y = window.canvas, window.frame, box.y + box.h / 2
  local first, last, style = frame.first, frame.last, { size = 11, colour = theme.faint }
  canvas:box(box, theme.panel)
  local left = box.x + 12 + canvas:text("Timeline", box.x + 12, y, { size = 12 }) + 14
  left = left + canvas:text(labels.short(first), left, y, style) + 6
  local right = box.x + box.w - 18 - math.max(36, canvas:measure(labels.short(last):gsub("%d", "0"), style))
  canvas:text(labels.short(last), right + 6, y, style)
  local track = { x = left, y = box.y + 4, w = right - left, h = box.h - 8 }
  local place = window.controls:slider("timeline", track, last > first and (frame.tick - first) / (last - first) or 0)
  local tick = place and math.floor(first + place * (last - first) + 0.5)
  if tick then
    local knob = { x = left + 7 + place * (track.w - 14), y = track.y, w = 0, h = 0 }
    window.controls.tip = { text = "tick " .. labels.short(tick), box = knob }
    if tick ~= window.sought then
      window:sent(window.live:seek(tick))
    end
  end
  window.sought = tick
end

return toolbar
