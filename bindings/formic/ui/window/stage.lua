-- The scene and its legend: panning, turning, zooming and picking.
local C = require("formic.ui.picture.rasteriser")
local ffi = require("ffi")
local legend = require("formic.ui.picture.legend")
local reader = require("formic.engine.snapshot_reader")
local slicer = require("formic.ui.window.slicer")
local theme = require("formic.ui.picture.theme")

local LEAST_DRAG, MARGIN, WHEEL_ZOOM, DEGREES_PER_POINT = 4, 12, 1.25, 0.4

local stage = {}

---@param window formic.Window
---@param button string
local function click(window, button)
  local camera, point = window.camera, window.canvas.scale
  local x, y = camera:to_space(window.controls.x, window.controls.y)
  local hit, sent, problem = window:click(x, y, button, { scale = camera.size * point, point = point })
  window:sent(sent, problem)
  if button == "left" or not hit then
    window.selected, window.following = hit, hit ~= nil and hit.id ~= nil
  end
end

---@param window formic.Window
---@param box formic.Box
local function steer(window, box)
  local controls, camera = window.controls, window.camera
  local over = controls:over(box)
  for _, cover in ipairs(controls.covers) do
    over = over and not controls:over(cover)
  end
  controls.covers = {}
  if over and controls.turn ~= 0 then
    camera:zoom(WHEEL_ZOOM ^ controls.turn, controls.x, controls.y)
  end
  if over and controls.pressed then
    controls.held, window.drag = "stage", { x = controls.x, y = controls.y, moved = false }
    window.drag.turns = window.scene.sheet.form == "volume" and controls.pressed == "left"
  end
  if controls.held == "stage" then
    local drag = window.drag
    local dx, dy = controls.x - drag.x, controls.y - drag.y
    if drag.moved or math.abs(dx) + math.abs(dy) >= LEAST_DRAG then
      if drag.turns then
        slicer.turn(window.scene.pose, -DEGREES_PER_POINT * dx, DEGREES_PER_POINT * dy)
      else
        camera:pan(dx, dy)
      end
      drag.x, drag.y, drag.moved, window.following =
        controls.x, controls.y, true, drag.turns == true and window.following
    elseif controls.released then
      click(window, controls.released)
    end
  end
end

---@param window formic.Window
---@return { x: number, y: number }? at Where on the sheet the selected entity is, once the scene is composed.
local function selected_entity(window)
  local scene, chosen = window.scene, window.scene.chosen
  if chosen and chosen.slot < scene.crowds[chosen.place].count then
    return C.fmi_sheet_entity(scene.raw, chosen.place, chosen.slot)
  end
end

---@param window formic.Window
---@param cell integer[]
local function mark_cell(window, cell)
  local camera, corners = window.camera, ffi.new("fmi_spot[6]") --[[@as any]]
  local count = C.fmi_sheet_cell(window.scene.raw, ffi.new("int32_t[3]", cell[1], cell[2], cell[3] or 0), corners)
  local middle_x, middle_y = (corners[0].x + corners[count / 2].x) / 2, (corners[0].y + corners[count / 2].y) / 2
  local grown = (math.max(camera.size, 8) + 2) / camera.size
  local function corner(i)
    local at = corners[i % count]
    return camera:to_window(middle_x + grown * (at.x - middle_x), middle_y + grown * (at.y - middle_y))
  end
  for i = 1, count do
    local x0, y0 = corner(i - 1)
    local x1, y1 = corner(i)
    window.canvas:line(x0, y0, x1, y1, 2, theme.text)
  end
end

---@param window formic.Window
local function mark_selection(window)
  local canvas, scene, at = window.canvas, window.scene, selected_entity(window)
  if at then
    local diameter = scene.crowds[scene.chosen.place].diameter / canvas.scale + 14
    local x, y = window.camera:to_window(at.x, at.y)
    canvas:figure("ring", x, y, diameter + 3, theme.backdrop)
    canvas:figure("ring", x, y, diameter, theme.text)
  elseif window.selected and window.selected.cell then
    mark_cell(window, window.selected.cell)
  end
end

---@param window formic.Window
---@param box formic.Box
local function draw_legend(window, box)
  local scene, canvas = window.scene, window.canvas
  local items, height = legend.arrange(canvas, scene, box.w - 2 * MARGIN)
  -- It does not shrink again for this model and width, or the scene would jump as its numbers change.
  window.legend_height = math.max(window.legend_height, math.min(height, 4 * legend.ROW))
  canvas:box(box, theme.panel)
  canvas:within(box, function()
    legend.draw(canvas, scene, items, box.x + MARGIN, box.y + 4)
    for i, item in ipairs(items) do
      local area = { x = box.x + MARGIN + item.x, y = box.y + 4 + item.y, w = item.w, h = item.h }
      local tip = item.shading and (scene.hidden[item.shading] and "Click to show" or "Click to hide")
      if tip and select(2, window.controls:touch("legend " .. i, area, tip)) then
        scene.hidden[item.shading] = not scene.hidden[item.shading]
      end
    end
  end)
end

---@param window formic.Window
---@param box formic.Box
---@return formic.Box view The part of the box that the scene got.
function stage.draw(window, box)
  local canvas, camera, state = window.canvas, window.camera, window.frame.snapshot
  local scene = window.scene
  if box.w ~= window.legend_width then
    window.legend_width, window.legend_height = box.w, legend.ROW
  end
  local view = { x = box.x, y = box.y, w = box.w, h = box.h - window.legend_height - 4 }
  camera:frame(view, scene.sheet, canvas.scale)
  steer(window, view)
  camera:frame(view, scene.sheet, canvas.scale)
  local place, slot = reader.find(state, window.selected and window.selected.id or 0)
  scene.chosen = place and { place = place, slot = slot }
  scene:compose(state, camera.size * canvas.scale, canvas.scale)
  local at = selected_entity(window)
  if at and window.following then
    camera:follow(at.x, at.y)
  end
  canvas:within(view, function()
    local left, top = camera:to_window(0, 0)
    local pixels = canvas.scale
    canvas:box(view, theme.backdrop)
    left, top = math.floor(left * pixels + 0.5), math.floor(top * pixels + 0.5)
    scene:paint(canvas, { x = left, y = top, scale = camera.size * pixels })
    mark_selection(window)
    if scene.sheet.form == "volume" then
      slicer.draw(window, view)
    end
  end)
  draw_legend(window, { x = box.x, y = view.y + view.h, w = box.w, h = box.h - view.h })
  return view
end

return stage
