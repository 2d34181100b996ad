-- Turns a volume and moves its slice, and draws the card that does the same.
local theme = require("formic.ui.picture.theme")

local WIDTH, HEIGHT, MARGIN, BUTTON = 340, 40, 12, 26
local AXES = { "x", "y", "z" }

local slicer = {}

---@param pose formic.Pose
---@param turn number Degrees.
---@param tilt number
function slicer.turn(pose, turn, tilt)
  pose.turn, pose.tilt = (pose.turn + turn) % 360, math.max(-90, math.min(90, pose.tilt + tilt))
end

---Slices across an axis, through the middle, or takes away the slice if it is across that axis already.
---@param scene formic.Scene
---@param axis integer From 0.
function slicer.choose(scene, axis)
  scene.pose.axis, scene.pose.slice =
    scene.pose.axis == axis and -1 or axis, math.floor(scene.sheet.sides[axis + 1] / 2)
end

---@param scene formic.Scene
---@param cells integer
function slicer.move(scene, cells)
  local pose = scene.pose
  pose.slice = math.max(0, math.min((scene.sheet.sides[pose.axis + 1] or 1) - 1, pose.slice + cells))
end

---@param window formic.Window
---@param view formic.Box
function slicer.draw(window, view)
  local canvas, controls, scene = window.canvas, window.controls, window.scene
  local pose, labelled = scene.pose, 54 + #AXES * (BUTTON + 4)
  local width = pose.axis < 0 and labelled + 4 or math.min(WIDTH, view.w - 2 * MARGIN)
  local box = { x = view.x + view.w - width - MARGIN, y = view.y + view.h - HEIGHT - MARGIN, w = width, h = HEIGHT }
  local middle = box.y + HEIGHT / 2
  controls:card(box)
  -- The buttons keep their places as the slider comes and goes.
  local left = box.x + box.w - labelled - 4
  canvas:text("Slice", left + 14, middle, { size = 12, colour = theme.faint })
  if pose.axis >= 0 then
    local last = scene.sheet.sides[pose.axis + 1] - 1
    local track = { x = box.x + 8, y = box.y + 8, w = left - box.x - 40, h = HEIGHT - 16 }
    local place = controls:slider("slice", track, pose.slice / math.max(1, last))
    pose.slice = place and math.floor(place * last + 0.5) or pose.slice
    canvas:text(tostring(pose.slice), left + 4, middle, { size = 12, align = 1 })
  end
  for i, name in ipairs(AXES) do
    local area = { x = left + 54 + (i - 1) * (BUTTON + 4), y = middle - BUTTON / 2, w = BUTTON, h = BUTTON }
    local on = pose.axis == i - 1
    local tip = on and "Take the slice away" or "Slice across " .. name
    if controls:button(area, { name = "slice " .. name, label = name, on = on, tip = tip }) then
      slicer.choose(scene, i - 1)
    end
  end
end

return slicer
