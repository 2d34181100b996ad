-- The parameters that differ between the settings of a sweep, and the axes that suit their values.
local Axis = require("formic.ui.figure.axis")
local wording = require("formic.base.wording")

---@class formic.Factor
---@field name string
---@field values formic.ParamValue[] By setting, from 1.
---@field levels formic.ParamValue[] Its different values. Numbers are in order, and others as they first come.
---@field places table<formic.ParamValue, integer> Of each among the levels.
---@field numeric boolean Whether all are finite numbers.
local Factor = {}
Factor.__index = Factor

local MOST_NAMED = 8

---@param design formic.Design
---@return formic.Factor[]
function Factor.all_of(design)
  local all, varying = {}, {}
  for place, name in ipairs(design.names) do
    all[place] = setmetatable({ name = name, values = {}, levels = {}, places = {}, numeric = true }, Factor)
  end
  for setting = 1, design.count do
    for place, value in ipairs(design:setting(setting - 1)) do
      local factor = all[place]
      factor.values[setting] = value
      if not factor.places[value] then
        factor.levels[#factor.levels + 1], factor.places[value] = value, 0
        factor.numeric = factor.numeric and type(value) == "number" and math.abs(value) < math.huge
      end
    end
  end
  for _, factor in ipairs(all) do
    if type(factor.levels[1]) == "number" then
      table.sort(factor.levels)
    end
    for place, level in ipairs(factor.levels) do
      factor.places[level] = place
    end
    varying[#varying + 1] = factor.levels[2] ~= nil and factor or nil
  end
  return varying
end

---@param value formic.ParamValue
---@return string
function Factor.spell(value)
  local text = type(value) == "number" and wording.number(value) or tostring(value)
  return type(value) == "number" and #text > 10 and ("%.6g"):format(value) or text
end

---@return formic.FigureAxis
function Factor:named_axis()
  local names = {}
  for place, level in ipairs(self.levels) do
    names[place] = Factor.spell(level)
  end
  return Axis.named(self.name, names)
end

---@return boolean
function Factor:is_whole()
  for _, level in ipairs(self.levels) do
    if level % 1 ~= 0 then
      return false
    end
  end
  return true
end

---Values such as 1, 10, 100 and 1000 get a logarithmic one.
---@param margin? number
---@return formic.FigureAxis
function Factor:axis(margin)
  if not self.numeric then
    return self:named_axis()
  end
  local levels = self.levels --[[@as number[] ]]
  local low, middle, high = levels[1], levels[math.ceil(#levels / 2)], levels[#levels]
  local log = low > 0 and levels[3] and high >= 100 * low and middle <= high / 8
  return Axis.numeric(self.name, low, high, { whole = self:is_whole(), log = log, margin = margin })
end

---For a heat map, whose cells are all one size. Many evenly spaced numbers get round marks.
---@return formic.FigureAxis axis, number step
function Factor:cell_axis()
  local levels = self.levels --[[@as number[] ]]
  local even = self.numeric and #levels > MOST_NAMED
  local step = even and (levels[#levels] - levels[1]) / (#levels - 1) or 1
  for place = 2, even and #levels or 0 do
    even = even and math.abs(levels[place] - levels[place - 1] - step) < step * 1e-6
  end
  if not even then
    return self:named_axis(), 1
  end
  local options = { whole = self:is_whole(), margin = 0 }
  return Axis.numeric(self.name, levels[1] - step / 2, levels[#levels] + step / 2, options), step
end

---@param axis formic.FigureAxis One of its own.
---@param setting integer From 1.
---@return number value As the axis counts.
function Factor:along(axis, setting)
  local value = self.values[setting]
  return axis.names and self.places[value] or value --[[@as number]]
end

return Factor
