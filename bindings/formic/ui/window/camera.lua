-- Which part of the scene's sheet the window shows. Until the user moves it, that is all of it.
local Scene = require("formic.ui.picture.scene")

local MARGIN, LARGEST_CELL = 8, 128

---@class formic.WindowCamera
---@field x number The place in the middle of the view, in cells.
---@field y number
---@field size number Of a cell, in points.
---@field fitted boolean
---@field fitting_size number
---@field box formic.Box
---@field space formic.SceneSheet
local Camera = {}
Camera.__index = Camera

---@return formic.WindowCamera
function Camera.new()
  return setmetatable({ fitted = true }, Camera)
end

---Call it before each drawing.
---@param box formic.Box
---@param space formic.SceneSheet
---@param pixels number To a point.
function Camera:frame(box, space, pixels)
  self.fitted = self.fitted or space.width ~= self.space.width or space.height ~= self.space.height
  self.box, self.space = box, space
  local width, height = math.max(1, box.w - 2 * MARGIN), math.max(1, box.h - 2 * MARGIN)
  self.fitting_size = Scene.fitting_scale(space, width * pixels, height * pixels) / pixels
  if self.fitted then
    self.x, self.y, self.size = space.width / 2, space.height / 2, self.fitting_size
  end
  self.x, self.y = math.max(0, math.min(space.width, self.x)), math.max(0, math.min(space.height, self.y))
end

---@param x number In cells.
---@param y number
---@return number x, number y In points.
function Camera:to_window(x, y)
  local box = self.box
  return box.x + box.w / 2 + (x - self.x) * self.size, box.y + box.h / 2 + (y - self.y) * self.size
end

---@param x number In points.
---@param y number
---@return number x, number y In cells.
function Camera:to_space(x, y)
  local box = self.box
  return self.x + (x - box.x - box.w / 2) / self.size, self.y + (y - box.y - box.h / 2) / self.size
end

---@param dx number In points.
---@param dy number
function Camera:pan(dx, dy)
  self.x, self.y, self.fitted = self.x - dx / self.size, self.y - dy / self.size, false
end

---@param factor number
---@param x? number The point that stays where it is; by default the middle.
---@param y? number
function Camera:zoom(factor, x, y)
  x, y = x or self.box.x + self.box.w / 2, y or self.box.y + self.box.h / 2
  local before_x, before_y = self:to_space(x, y)
  self.size = math.min(math.max(LARGEST_CELL, self.fitting_size), self.size * factor)
  self.fitted = self.size <= self.fitting_size * 1.001
  local after_x, after_y = self:to_space(x, y)
  self.x, self.y = self.x + before_x - after_x, self.y + before_y - after_y
end

---Brings a place as near the middle as it can go without showing more of the outside.
---@param x number In cells.
---@param y number
function Camera:follow(x, y)
  local function along(at, length, room)
    local half = room / self.size / 2
    return 2 * half >= length and length / 2 or math.max(half, math.min(length - half, at))
  end
  self.x, self.y = along(x, self.space.width, self.box.w), along(y, self.space.height, self.box.h)
end

return Camera
