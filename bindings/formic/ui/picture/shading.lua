-- Turns a part's colours into the rasteriser's table, and follows the range of its values from frame to frame.
local C = require("formic.ui.picture.rasteriser")
local array_types = require("formic.language.array_types")
local colours = require("formic.base.colours")
local labels = require("formic.ui.picture.labels")

local MOST_GROUPS = 8
local LOG_SPAN = 1000 -- a log scale is linear below this fraction of its top, so that it can start at zero

---@class formic.Shading
---@field part formic.Part
---@field low number Nil until a ramp has been drawn.
---@field high number
---@field ramp? integer[] The one in use.
---@field swatches? { label: string, colour: integer }[]
---@field last_group? number
---@field table integer[]
---@field table_key? string
local Shading = {}
Shading.__index = Shading

---@param part formic.Part
---@return formic.Shading
function Shading.new(part)
  return setmetatable({ part = part, table = {} }, Shading)
end

---The range grows at once but shrinks only when the values have left most of it, so that colours seldom jump.
---@param least number
---@param most number
function Shading:follow(least, most)
  local part = self.part
  if least > most then
    least, most = 0, 0
  end
  if part.role ~= "kind" and part.role ~= "link" and (least < most / 2 or part.role ~= "cells") then
    least, most = math.min(least, 0), math.max(most, 0)
  end
  least, most = part.min or least, part.max or most
  if self.low and least >= self.low and most <= self.high and most - least > (self.high - self.low) / 4 then
    return
  end
  local signed = part.signed_ramp and least < 0 and not part.min and not part.max
  local low, high = labels.axis(least, math.max(least, most), least == 0 and 1 or 5)
  if signed then
    high = labels.round_up(math.max(-least, most))
    low = -high
  end
  self.low, self.high = part.min or low, part.max or high
  if self.low >= self.high then
    self.low, self.high = part.min or self.high - 1, part.max or self.low + 1
  end
  self.ramp = signed and part.signed_ramp or part.ramp
end

---@param value number
---@return number
local function root(value)
  return value < 0 and -math.sqrt(-value) or math.sqrt(value)
end

---@param value number
---@return number place 0 to 1 along the ramp.
function Shading:place(value)
  local low, high = self.low, self.high
  if self.part.scale == "log" then
    local unit = math.max(math.abs(low), math.abs(high)) / LOG_SPAN
    local function curve(v)
      return (v < 0 and -1 or 1) * math.log(1 + math.abs(v) / unit)
    end
    value, low, high = curve(value), curve(low), curve(high)
  end
  return (value - low) / (high - low)
end

---@param paint any
function Shading:fill_ramp(paint)
  paint.low, paint.high, paint.root = self.low, self.high, self.part.scale == "log"
  local key = self.low .. " " .. self.high
  for i = 0, key ~= self.table_key and 255 or -1 do
    local place = i / 255
    if paint.root then
      local rooted = root(self.low) + place * (root(self.high) - root(self.low))
      place = self:place(rooted * math.abs(rooted))
    end
    self.table[i] = colours.along(self.ramp, place)
  end
  for i = 0, 255 do
    paint.colours[i] = self.table[i]
  end
  self.table_key, self.swatches = key, nil
end

---@param paint any
---@param values table<integer, integer>
function Shading:fill_values(paint, values)
  local field, low = assert(self.part.field), 0
  for value in pairs(values) do
    low = math.min(low, value - 1)
  end
  -- Values with no colour of their own take the ends of the table, so those are left free.
  low = field.type:find("^i") and math.min(low, -1) or 0
  paint.low, paint.high, paint.root, self.swatches = low, low + 255, false, {}
  for value = low, low + 255 do
    paint.colours[value - low] = values[value] or self.part.colour or 0
    if values[value] then
      local label = field.names and field.names[value + 1]
        or field.type == "bool" and (value == 1 and field.name or "not " .. field.name)
        or field.name .. " " .. value
      table.insert(self.swatches, { label = label, colour = values[value] })
    end
  end
end

---@param paint any An `fmi_paint` whose `values` are set.
---@param count integer
function Shading:fill(paint, count)
  local part = self.part
  local shape = part.field and part.field.shape
  paint.array = array_types.desc(shape)
  if shape then
    paint.colours[0], paint.colours[1] = part.colour, part.opacity
    return
  elseif paint.values.data == nil then
    paint.colours[0], self.swatches = part.colour or 0, {}
    return
  elseif part.values then
    return self:fill_values(paint, part.values)
  end
  local range = part.min and part.max and { low = part.min, high = part.max } or C.fmi_values_range(paint.values, count)
  if part.groups then
    self.last_group = range.low < 0 and math.huge or math.max(self.last_group or 0, range.high)
    if self.last_group < MOST_GROUPS then
      local values = {}
      for value = 0, self.last_group do
        values[value] = colours.entities(value + 1)
      end
      return self:fill_values(paint, values)
    end
  end
  self:follow(range.low, range.high)
  self:fill_ramp(paint)
end

return Shading
