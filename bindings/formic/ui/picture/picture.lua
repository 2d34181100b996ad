-- The whole space with a caption under it, as picture files show it.
local Canvas = require("formic.ui.picture.canvas")
local Scene = require("formic.ui.picture.scene")
local labels = require("formic.ui.picture.labels")
local legend = require("formic.ui.picture.legend")
local sheet = require("formic.ui.picture.sheet")
local theme = require("formic.ui.picture.theme")

local PIXELS, MARGIN, HEADING, NARROWEST = 800, 12, 26, 320

---Its size is settled by the first drawing, since all frames of a recording must agree.
---@class formic.Picture
---@field pixels integer
---@field canvas formic.Canvas
---@field scene? formic.Scene
---@field scale number
---@field size { width: number, height: number } Of the scene in cells, as it was first drawn.
---@field caption boolean
---@field area formic.Box Of the scene, in pixels.
local Picture = {}
Picture.__index = Picture

---@param pixels? integer The most that the space's longer side may take.
---@return formic.Picture
function Picture.new(pixels)
  return setmetatable({ pixels = pixels or PIXELS }, Picture)
end

local warned = false

---@return boolean
local function can_write()
  local ok, problem = pcall(require("formic.ui.picture.font").get, "regular", 12)
  if not ok and not warned then
    io.stderr:write("formic: pictures will have no caption: ", tostring(problem), "\n")
    warned = true
  end
  return ok
end

---@param snapshot any
function Picture:settle(snapshot)
  local outline, space = self.scene.outline, sheet.taken(self.scene.sheet, self.scene.pose)
  local scale = Scene.fitting_scale(space, self.pixels, self.pixels)
  local width = math.max(1, math.floor(space.width * scale + 0.5))
  local height = math.max(1, math.floor(space.height * scale + 0.5))
  local point, caption = math.max(1, math.floor(math.max(width, height) / 400) / 2), 0
  self.caption = (outline.look or {}).caption ~= false and can_write()
  if self.caption then
    width = math.max(width, NARROWEST * point)
    local trial = Canvas.new(1, 1, point)
    self.scene:compose(snapshot, scale, point)
    -- With room to spare, for the numbers in it may grow longer.
    caption = MARGIN + HEADING + select(2, legend.arrange(trial, self.scene, width / point - 2 * MARGIN - 40))
  end
  self.scale, self.size = scale, space
  self.area = { x = 0, y = 0, w = width, h = height }
  self.canvas = Canvas.new(width, height + math.ceil(caption * point), point)
end

---@param outline formic.Outline
---@param snapshot any
---@return formic.Canvas
function Picture:draw(outline, snapshot)
  if not self.scene or self.scene.outline ~= outline then
    self.scene = Scene.new(outline, self.scene)
  end
  if not self.scene.sheet then -- a reload has taken away its links
    return assert(self.canvas)
  elseif not self.canvas then
    self:settle(snapshot)
  end
  local canvas, area, space = self.canvas, self.area, sheet.taken(self.scene.sheet, self.scene.pose)
  local same_size = space.width == self.size.width and space.height == self.size.height
  local scale = same_size and self.scale or Scene.fitting_scale(space, area.w, area.h)
  local width, top = canvas.width / canvas.scale, area.h / canvas.scale
  canvas:fill(0, 0, width, canvas.height, theme.backdrop)
  local whole = self.scene.sheet
  local function corner(room, taken, side)
    return math.floor(math.max(0, room - taken * scale) / 2) - (side - taken) * scale / 2
  end
  local camera = { x = corner(area.w, space.width, whole.width), y = corner(area.h, space.height, whole.height) }
  camera.scale = scale
  canvas:within({ x = 0, y = 0, w = width, h = top }, function()
    self.scene:draw(snapshot, canvas, camera)
  end)
  if self.caption then
    local tick = "tick " .. labels.short(tonumber(snapshot.tick) --[[@as number]])
    local y = top + MARGIN / 2 + HEADING / 2
    canvas:fill(0, top, width, canvas.height, theme.panel)
    local taken = canvas:text(tick, width - MARGIN, y, { colour = theme.faint, align = 1 })
    canvas:text(outline.name, MARGIN, y, { face = "bold", size = 14, room = width - taken - 3 * MARGIN })
    legend.draw(canvas, self.scene, legend.arrange(canvas, self.scene, width - 2 * MARGIN), MARGIN, y + HEADING / 2)
  end
  return canvas
end

return Picture
