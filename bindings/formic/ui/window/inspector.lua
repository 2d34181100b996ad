-- The card that shows the fields of the selected entity or cell.
local labels = require("formic.ui.picture.labels")
local lookup = require("formic.ui.interface.lookup")
local reader = require("formic.engine.snapshot_reader")
local theme = require("formic.ui.picture.theme")

local WIDTH, ROW, PADDING, CLOSE_UP = 220, 20, 12, 14
local WIDEST = 22 -- characters of a value
local HEADING = { size = 10, face = "bold", colour = theme.faint }

---@param rows table[]
---@param more table[]
local function append(rows, more)
  table.move(more, 1, #more, #rows + 1, rows)
end

---@param frame table
---@param at number[] A place within the cell.
---@return string[][]
local function cell_rows(frame, at)
  local state, space = frame.snapshot, frame.snapshot.space
  local x, y, z = math.floor(at[1]), math.floor(at[2]), math.floor(at[3] or 0)
  if x >= space.width or y >= space.height or z >= math.max(1, space.depth) then
    return { { "outside the space", "" } }
  end
  local cell = (z * space.height + y) * space.width + x
  local rows = lookup.describe(state.cell, cell, WIDEST)
  rows[#rows + 1] = state.rock ~= nil and { "rock", tostring(state.rock[cell] ~= 0) } or nil
  for i, channel in ipairs(frame.outline.channels) do
    local field, parts = state.fields[i - 1], {}
    for part = 1, field.components do
      parts[part] = labels.short(field.values[cell * field.components + part - 1], channel.rally and 3 or nil)
    end
    rows[#rows + 1] = { channel.name .. (channel.rally and " (rally)" or " (channel)"), table.concat(parts, ", ") }
  end
  return rows
end

---@param frame table
---@param selected table
---@return string title, table[] rows A row without a value is a heading.
---@return boolean alive
local function describe(frame, selected)
  if not selected.id then
    return "cell " .. table.concat(selected.cell, ", "), cell_rows(frame, selected.cell), false
  end
  local place, slot = reader.find(frame.snapshot, selected.id)
  if not place or not slot then
    return selected.title or "",
      { { selected.id < frame.snapshot.next_id and "has died" or "not born yet", "" } },
      false
  end
  local kind, declared = frame.snapshot.kinds[place], frame.outline.kinds[place + 1]
  local at, rows = lookup.position(frame.snapshot, place, slot), {}
  for i, coordinate in ipairs(at) do
    rows[i] = { ("xyz"):sub(i, i), labels.short(coordinate, 6) }
  end
  append(rows, lookup.describe(kind.table, slot, WIDEST))
  if selected.counted ~= frame.serial then -- it takes a pass over the links
    selected.counted, selected.degrees = frame.serial, lookup.degrees(frame.snapshot, place, slot)
  end
  rows[#rows + 1] = selected.degrees[1] and { "ITS LINKS" }
  append(rows, selected.degrees)
  local under = at[1] and cell_rows(frame, at) or {}
  rows[#rows + 1] = under[1] and { "ITS CELL" }
  append(rows, under)
  selected.title = ("%s #%.0f"):format(declared.name, selected.id)
  return selected.title, rows, true
end

---@param canvas formic.Canvas
---@param x number
---@param y number
---@param colour integer
local function cross(canvas, x, y, colour)
  canvas:line(x - 3.5, y - 3.5, x + 3.5, y + 3.5, 1.5, colour)
  canvas:line(x - 3.5, y + 3.5, x + 3.5, y - 3.5, 1.5, colour)
end

---@param window formic.Window
---@param view formic.Box
return function(window, view)
  local canvas, controls, selected = window.canvas, window.controls, window.selected
  if not selected then
    return
  end
  local title, rows, alive = describe(window.frame, selected)
  local foot = alive and 42 or 8
  local box = { x = view.x + PADDING, y = view.y + PADDING, w = WIDTH }
  box.h = math.min(38 + ROW * #rows + foot, view.h - 2 * PADDING)
  local left, right = box.x + PADDING, box.x + WIDTH - PADDING
  controls:card(box)
  canvas:text(title, left, box.y + 20, { face = "bold", room = WIDTH - 56 })
  if controls:button({ x = right - 18, y = box.y + 9, w = 22, h = 22 }, { name = "deselect", icon = cross }) then
    window.selected = nil
  end

  local list = { x = box.x, y = box.y + 38, w = WIDTH, h = box.h - 38 - foot }
  local scroll = (selected.scroll or 0) - (controls:over(box) and 2 * ROW * controls.turn or 0)
  selected.scroll = math.max(0, math.min(ROW * #rows - list.h, scroll))
  canvas:within(list, function()
    for i, row in ipairs(rows) do
      local y = list.y + ROW * (i - 0.5) - selected.scroll
      local taken = canvas:text(row[2] or "", right, y, { size = 12, align = 1, room = 0.6 * WIDTH })
      local style = { size = 12, colour = theme.faint, room = right - left - taken - 8 }
      canvas:text(row[1], left, row[2] and y or y + 2, row[2] and style or HEADING)
    end
  end)

  local camera = window.camera
  local on = window.following and not camera.fitted
  local button = { name = "follow", label = on and "Following" or "Follow", on = on }
  if alive and controls:button({ x = left, y = box.y + box.h - 36, w = right - left, h = 26 }, button) then
    window.following = not on
    if camera.fitted then
      camera:zoom(math.max(2.5, CLOSE_UP / camera.size))
    end
  end
end
