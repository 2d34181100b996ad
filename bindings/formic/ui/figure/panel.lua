-- Draws one panel of a figure: its axes, its curves or heat map, and its key.
local colours = require("formic.base.colours")
local labels = require("formic.ui.picture.labels")
local paper = require("formic.ui.figure.paper")

---@alias formic.Estimate { x: number, y?: number, low?: number, high?: number } One without a `y` breaks its curve.

---@class formic.Curve
---@field points formic.Estimate[]
---@field colour integer
---@field label? string For the key.
---@field thin? boolean It is one of many, and shows no intervals.
---@field smooth? boolean It has a band and no dots, however few its points are.

---@class formic.Panel
---@field x formic.FigureAxis
---@field y formic.FigureAxis
---@field curves formic.Curve[]
---@field dots? { x: number, y: number }[]
---@field cells? { x: number, y: number, value: number }[] Of a heat map.
---@field steps? { x: number, y: number } From one of its cells to the next.
---@field bar? formic.FigureAxis What the colours stand for.

local panel = { HEIGHT = 250, RAMP = colours.RAMPS.viridis }

local WIDTH, BAR_ROOM, LONGEST_KEY, LONGEST_NAME, MOST_LINES = 340, 70, 170, 90, 3
local MARK, TITLE, TICK, RULE, ROW = 10, 11, 4, 0.8, 15
local GRID, GAP_COLOUR, DOT, MOST_DOTTED, SHADES = 0xffebebeb, 0xffd9d9d9, 0xff707784, 30, 96

---@param self formic.Panel
---@return number width Of its key or colour bar.
local function key_width(self)
  local width = self.bar and BAR_ROOM or 0
  for _, curve in ipairs(self.curves) do
    width = math.max(width, curve.label and 30 + math.min(LONGEST_KEY, paper.width(curve.label, MARK)) or 0)
  end
  return width
end

---@param self formic.Panel
---@return number
function panel.width(self)
  return WIDTH + key_width(self)
end

---@param marks { label: string }[]
---@return number width
local function widest(marks)
  local width = 0
  for _, mark in ipairs(marks) do
    width = math.max(width, paper.width(mark.label, MARK))
  end
  return width
end

---@param axis formic.FigureAxis
---@param length number
---@return formic.AxisMark[] marks
---@return integer? lines The most that a label is broken into. Nil if they do not fit, and must stand upright.
local function marks_along(axis, length)
  local most = axis.names and length / (MARK + 3) or 7
  local marks = axis:marks(most)
  while not axis.names and most > 2 and (widest(marks) + 8) * #marks > length do
    most = most - 1
    marks = axis:marks(most)
  end
  local room, deepest = axis.names and length / #marks - 4 or math.huge, 1
  for _, mark in ipairs(marks) do
    mark.lines = paper.wrap(mark.label, MARK, room)
    for i, line in ipairs(mark.lines) do
      deepest = math.max(deepest, paper.width(line, MARK) <= room and i or math.huge)
    end
  end
  return marks, deepest <= MOST_LINES and deepest or nil
end

---@param sheet formic.Paper
---@param area formic.Box
local function draw_frame(sheet, area)
  local left, top, right, bottom = area.x, area.y, area.x + area.w, area.y + area.h
  sheet.line({ left, right, right, left, left }, { top, top, bottom, bottom, top }, RULE, paper.INK)
end

---@alias formic.Placing fun(value: number): number

---@param sheet formic.Paper
---@param self formic.Panel
---@param curve formic.Curve
---@param across formic.Placing
---@param up formic.Placing
local function draw_curve(sheet, self, curve, across, up)
  local dotted = self.x.names or not (curve.smooth or curve.thin) and #curve.points <= MOST_DOTTED
  local xs, ys, tops, bottoms = {}, {}, {}, {}
  local function finish()
    if not (dotted or curve.thin) and xs[2] then
      sheet.band(xs, tops, bottoms, colours.fade(curve.colour, 0.22))
    end
    if xs[2] and not self.x.names then
      sheet.line(xs, ys, curve.thin and 0.9 or 1.5, curve.colour)
    end
    for i, x in ipairs((dotted or not xs[2]) and xs or {}) do
      if bottoms[i] > tops[i] then
        sheet.line({ x, x }, { tops[i], bottoms[i] }, 1, curve.colour)
        sheet.line({ x - 3, x + 3 }, { tops[i], tops[i] }, 1, curve.colour)
        sheet.line({ x - 3, x + 3 }, { bottoms[i], bottoms[i] }, 1, curve.colour)
      end
      sheet.dot(x, ys[i], 4.5, curve.colour)
    end
    xs, ys, tops, bottoms = {}, {}, {}, {}
  end
  for _, point in ipairs(curve.points) do
    local i, y = #xs + 1, point.y
    if y then
      xs[i], ys[i], tops[i], bottoms[i] = across(point.x), up(y), up(point.high or y), up(point.low or y)
    else
      finish()
    end
  end
  finish()
end

---A cell that has room for its value shows it.
---@param sheet formic.Paper
---@param self formic.Panel
---@param across formic.Placing
---@param up formic.Placing
local function draw_cells(sheet, self, across, up)
  local steps, bar, longest = assert(self.steps), assert(self.bar), 0
  for _, cell in ipairs(self.cells) do
    longest = math.max(longest, #self.cells <= 100 and paper.width(labels.short(cell.value, 3), MARK - 1) or math.huge)
  end
  for _, cell in ipairs(self.cells) do
    local x, y, share = across(cell.x - steps.x / 2), up(cell.y + steps.y / 2), bar:share(cell.value)
    local w, h = across(cell.x + steps.x / 2) - x, up(cell.y - steps.y / 2) - y
    sheet.fill(x, y, w, h, colours.along(panel.RAMP, share))
    if w >= longest + 4 and h >= MARK + 4 then
      local ink = share < 0.6 and paper.WHITE or paper.INK
      sheet.text(labels.short(cell.value, 3), x + w / 2, y + h / 2, { size = MARK - 1, align = 0.5 }, ink)
    end
  end
end

---@param sheet formic.Paper
---@param axis formic.FigureAxis
---@param box formic.Box
local function draw_bar(sheet, axis, box)
  for shade = 0, SHADES - 1 do -- each lies over the last, so that no viewer shows seams
    sheet.fill(box.x, box.y, box.w, box.h * (1 - shade / SHADES), colours.along(panel.RAMP, (shade + 0.5) / SHADES))
  end
  draw_frame(sheet, box)
  local marks, right = axis:marks(7), box.x + box.w
  for _, mark in ipairs(marks) do
    local y = box.y + box.h * (1 - axis:share(mark.value))
    sheet.line({ right, right + TICK }, { y, y }, RULE, paper.INK)
    sheet.text(mark.label, right + TICK + 2, y, { size = MARK })
  end
  local x, lettering = right + TICK + 13 + widest(marks), { size = TITLE, align = 0.5, upright = true }
  sheet.text(paper.fit(axis.title, TITLE, box.h), x, box.y + box.h / 2, lettering)
end

---@param sheet formic.Paper
---@param curves formic.Curve[]
---@param x number
---@param y number
local function draw_key(sheet, curves, x, y)
  for i, curve in ipairs(curves) do
    if curve.label then
      local middle = y + ROW * (i - 0.5)
      sheet.line({ x, x + 14 }, { middle, middle }, 2, curve.colour)
      sheet.text(paper.fit(curve.label, MARK, LONGEST_KEY), x + 19, middle, { size = MARK })
    end
  end
end

---@param sheet formic.Paper
---@param self formic.Panel
---@param x number
---@param y number
function panel.draw(sheet, self, x, y)
  local y_marks = self.y:marks(self.y.names and 11 or 7)
  local left = 28 + math.max(28, math.min(widest(y_marks), LONGEST_NAME))
  local right = 14 + (self.bar and math.max(0, widest(self.bar:marks(7)) - 34) or 0)
  local area = { x = x + left, y = y + 12, w = WIDTH - left - right }
  local x_marks, lines = marks_along(self.x, area.w)
  local depth = lines and lines * (MARK + 2) - 2 or math.min(widest(x_marks), LONGEST_NAME)
  area.h = panel.HEIGHT - 12 - depth - 34
  local bottom = area.y + area.h
  local function across(value)
    return area.x + area.w * self.x:share(value)
  end
  local function up(value)
    return bottom - area.h * self.y:share(value)
  end

  for _, mark in ipairs(y_marks) do
    local at = up(mark.value)
    sheet.line({ area.x, area.x + area.w }, { at, at }, RULE, GRID)
    sheet.line({ area.x - TICK, area.x }, { at, at }, RULE, paper.INK)
    sheet.text(paper.fit(mark.label, MARK, LONGEST_NAME), area.x - TICK - 3, at, { size = MARK, align = 1 })
  end
  for _, mark in ipairs(x_marks) do
    local at = across(mark.value)
    sheet.line({ at, at }, { bottom, bottom + TICK }, RULE, paper.INK)
    for i, line in ipairs(lines and mark.lines or { paper.fit(mark.label, MARK, LONGEST_NAME) }) do
      local lettering = { size = MARK, align = lines and 0.5 or 1, upright = not lines }
      sheet.text(line, at, bottom + TICK + (lines and i * (MARK + 2) - 4 or 3), lettering)
    end
  end
  local title = { size = TITLE, align = 0.5 }
  sheet.text(paper.fit(self.x.title, TITLE, area.w), area.x + area.w / 2, bottom + depth + 20, title)
  title.upright = true
  sheet.text(paper.fit(self.y.title, TITLE, area.h + 16), x + 12, area.y + area.h / 2, title)

  if self.cells then
    sheet.fill(area.x, area.y, area.w, area.h, GAP_COLOUR)
    draw_cells(sheet, self, across, up)
  end
  local crowded = self.dots and #self.dots > 200
  for _, dot in ipairs(self.dots or {}) do
    sheet.dot(across(dot.x), up(dot.y), crowded and 2 or 3.2, colours.fade(DOT, crowded and 0.35 or 0.55))
  end
  for _, curve in ipairs(self.curves) do
    draw_curve(sheet, self, curve, across, up)
  end
  draw_frame(sheet, area)
  draw_key(sheet, self.curves, area.x + area.w + 10, area.y)
  if self.bar then
    draw_bar(sheet, self.bar, { x = area.x + area.w + 10, y = area.y, w = 11, h = area.h })
  end
end

return panel
