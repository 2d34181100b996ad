-- Draws snapshots of one model. The window and the picture files share it.
local C = require("formic.ui.picture.rasteriser")
local Shading = require("formic.ui.picture.shading")
local copy = require("formic.base.copy")
local ffi = require("ffi")
local map_marks = require("formic.ui.picture.map_marks")
local sheet = require("formic.ui.picture.sheet")
local style = require("formic.ui.picture.style")
local theme = require("formic.ui.picture.theme")

local ARROW_SPACING = 20 -- points

---@alias formic.Camera { x: number, y: number, scale: number } As an `fmi_camera`, in pixels.

---@class formic.Scene
---@field outline formic.Outline
---@field shadings formic.Shading[] One for each part, from the bottom up.
---@field hidden table<formic.Shading, boolean>
---@field sheet formic.SceneSheet Nil if the model has nothing to place, and then nothing may be drawn.
---@field pose formic.Pose Whoever draws may change it.
---@field first_pose formic.Pose The look's.
---@field chosen? { place: integer, slot: integer } An entity whose links stand out.
---@field layout? any The `fmi_layout *` of a network.
---@field raw any
---@field layers any
---@field marks formic.Lines[]
---@field lines any
---@field arrows any
---@field ties any
---@field crowds any One for each kind.
local Scene = {}
Scene.__index = Scene

---@param a any
---@param b any
---@return boolean
local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key, value in pairs(a) do
    if not same(value, b[key]) then
      return false
    end
  end
  for key in pairs(b) do
    if a[key] == nil then
      return false
    end
  end
  return true
end

---@param outline formic.Outline
---@param before? formic.Scene Parts that are as they were in it keep their ranges and stay hidden, nodes keep their
---places, and a volume stays as it was turned.
---@return formic.Scene
function Scene.new(outline, before)
  local shadings, look, parts = {}, outline.look or {}, style(outline)
  for i, part in ipairs(parts) do
    for _, shading in ipairs(before and before.shadings or {}) do
      shadings[i] = shadings[i] or same(shading.part, part) and shading or nil
    end
    shadings[i] = shadings[i] or Shading.new(part)
  end
  local self = setmetatable({ outline = outline, shadings = shadings, sheet = sheet.of(outline) }, Scene)
  self.hidden = before and before.hidden or setmetatable({}, { __mode = "k" })
  self.layout, self.first_pose = before and before.layout, sheet.pose(outline, parts)
  local kept = before and same(before.first_pose, self.first_pose) and same(before.sheet, self.sheet)
  self.pose = before and kept and before.pose or copy(self.first_pose)
  self.layers, self.arrows = ffi.new("fmi_paint[?]", #shadings), ffi.new("fmi_arrows[?]", #shadings)
  self.ties, self.crowds = ffi.new("fmi_ties[?]", #shadings), ffi.new("fmi_crowd[?]", #outline.kinds)
  self.marks = map_marks.lines(outline)
  self.lines = ffi.new("fmi_lines[?]", #self.marks)
  for i, lines in ipairs(self.marks) do
    self.lines[i - 1] = lines
  end
  local raw = ffi.new("fmi_scene", {
    wrap = outline.space.wrap,
    floor_colour = 0xff000000 + (look.floor or theme.floor) % 2 ^ 24,
    rock_colour = 0xff000000 + (look.rock or theme.rock) % 2 ^ 24,
    layers = self.layers,
    lines = self.lines,
    line_count = #self.marks,
    cell_size = map_marks.cell_size(outline),
    arrows = self.arrows,
    ties = self.ties,
    crowds = self.crowds,
    crowd_count = #outline.kinds,
  }) --[[@as any]]
  if self.sheet then
    raw.form, raw.sheet_width, raw.sheet_height =
      ("FMI_%s_SCENE"):format(self.sheet.form:upper()), self.sheet.width, self.sheet.height
    raw.width, raw.height, raw.depth = unpack(self.sheet.sides)
  end
  self.raw = raw
  return self
end

---@param values any An `fmi_values`.
---@param columns any An `fmi_snapshot_table`.
---@param column? integer
local function point_at(values, columns, column)
  local found = column and column >= 0 and columns.columns[column]
  values.data, values.type = found and found.data or nil, found and found.type or 0
end

---Gives a kind's crowd its entities, which are not yet drawn.
---@param snapshot any
---@param place integer
function Scene:enlist(snapshot, place)
  local kind, crowd = snapshot.kinds[place], self.crowds[place]
  crowd.x, crowd.y, crowd.id, crowd.flags = kind.x, kind.y, kind.id, kind.flags
  crowd.z, crowd.count, crowd.continuous =
    self.sheet.form == "volume" and kind.z or nil, kind.count, kind.continuous ~= 0
end

---@param part formic.Part
---@param snapshot any
---@return any ties Not yet drawn.
function Scene:add_ties(part, snapshot)
  local raw, links, chosen = self.raw, snapshot.links[part.place], self.chosen
  local ties, from, to = self.ties[raw.tie_count], part.ends[1], part.ends[2]
  ties.from, ties.to, ties.flags, ties.count, ties.width = links.x, links.y, links.flags, links.count, 0
  ties.from_crowd, ties.to_crowd, ties.directed = from, to, part.directed
  ties.from_chosen = chosen and chosen.place == from and chosen.slot or -1
  ties.to_chosen = chosen and chosen.place == to and chosen.slot or -1
  raw.tie_count = raw.tie_count + 1
  return ties
end

---@param shading formic.Shading
---@param snapshot any
---@param scale number
function Scene:add(shading, snapshot, scale)
  local part, raw, cells = shading.part, self.raw, snapshot.space.cells
  if part.role == "kind" then
    local kind, crowd, heading = snapshot.kinds[part.place], self.crowds[part.place], part.heading or {}
    crowd.shape = "FMI_" .. part.shape:upper()
    crowd.diameter = C.fmi_crowd_diameter(raw, crowd, scale, part.size or 0, part.fills)
    point_at(crowd.heading_x, kind.table, heading[1])
    point_at(crowd.heading_y, kind.table, heading[2])
    point_at(crowd.heading_z, kind.table, heading[3])
    point_at(crowd.paint.values, kind.table, part.column)
    shading:fill(crowd.paint, kind.count)
  elseif part.role == "link" then
    local ties = self:add_ties(part, snapshot)
    ties.width = part.width * raw.point
    point_at(ties.paint.values, snapshot.links[part.place].table, part.column)
    shading:fill(ties.paint, ties.count)
  elseif part.role == "rally" then
    local arrows, field = self.arrows[raw.arrow_count], snapshot.fields[part.place]
    local range = C.fmi_values_range(ffi.new("fmi_values", field.values, C.FM_F32), field.components * cells)
    shading:follow(0, math.max(-range.low, range.high))
    arrows.vectors, arrows.longest, arrows.colour = field.values, shading.high, part.colour
    arrows.spacing, raw.arrow_count = ARROW_SPACING * raw.point, raw.arrow_count + 1
  else
    local paint = self.layers[raw.layer_count]
    if part.role == "cells" then
      point_at(paint.values, snapshot.cell, part.column)
    else
      paint.values.data, paint.values.type = snapshot.fields[part.place].values, C.FM_F32
    end
    shading:fill(paint, cells)
    raw.layer_count = raw.layer_count + 1
  end
end

---Points `raw` at a snapshot, for drawing or picking, and lays a network out. What the legend hides keeps its place.
---@param snapshot any An `fmi_snapshot *` of this scene's model.
---@param scale number Pixels to a cell.
---@param point number Pixels to a point.
function Scene:compose(snapshot, scale, point)
  local raw, pose = self.raw, self.pose
  raw.rock, raw.point, raw.layer_count, raw.arrow_count, raw.tie_count = snapshot.rock, point, 0, 0, 0
  raw.pose = { (pose.turn + pose.spin * tonumber(snapshot.tick)) % 360, pose.tilt, pose.axis, pose.slice }
  for place = 0, raw.crowd_count - 1 do
    self.crowds[place].count, self.crowds[place].diameter = 0, 0
  end
  for _, shading in ipairs(self.shadings) do
    for _, place in ipairs(shading.part.ends or { shading.part.role == "kind" and shading.part.place or nil }) do
      self:enlist(snapshot, place)
    end
  end
  for _, shading in ipairs(self.shadings) do
    if not self.hidden[shading] then
      self:add(shading, snapshot, scale)
    elseif shading.part.role == "link" then
      self:add_ties(shading.part, snapshot)
    end
  end
  if self.sheet.form == "network" then
    self.layout = self.layout or ffi.gc(C.fmi_layout_new(), C.fmi_layout_free)
    if self.layout == nil or not C.fmi_layout_place(self.layout, raw, snapshot.tick) then
      error("no memory to lay out the network", 0)
    end
  end
end

---Draws what was last composed, within the canvas's clip.
---@param canvas formic.Canvas
---@param camera formic.Camera
function Scene:paint(canvas, camera)
  canvas.scratch = canvas.scratch or ffi.new("uint32_t[?]", C.fmi_scene_scratch(canvas.width, canvas.height) / 4 + 1)
  C.fmi_scene_draw(self.raw, ffi.new("fmi_camera", camera.x, camera.y, camera.scale), canvas.raw, canvas.scratch)
end

---@param snapshot any
---@param canvas formic.Canvas
---@param camera formic.Camera
function Scene:draw(snapshot, canvas, camera)
  self:compose(snapshot, camera.scale, canvas.scale)
  self:paint(canvas, camera)
end

---Small cells are given a whole number of pixels, or some would look wider than others.
---@param size { width: number, height: number, form?: string } A sheet, or a part of one.
---@param width number In pixels.
---@param height number
---@return number scale The largest at which it fits.
function Scene.fitting_scale(size, width, height)
  local scale, tiled = math.min(width / size.width, height / size.height), size.form == "square" or size.form == "hex"
  return tiled and math.floor(scale) >= 0.75 * scale and math.floor(scale) or scale
end

return Scene
