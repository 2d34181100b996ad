-- Lets a space take its rock, and with it its size, from a file or a grid.
local errors = require("formic.runtime.errors")

---@param map formic.Raster
---@return fun(x: integer, y: integer): boolean
local function rock_of(map)
  local values, width, white, mask = map.values, map.width, map.white, nil
  return function(x, y)
    if mask == nil then -- only the first thread gets here
      local low, high, whole = require("formic.formats.raster").survey(map)
      mask = map.states or whole and low >= 0 and high == 1
    end
    local value = values[y * width + x]
    if value ~= value then
      return not white
    elseif mask then
      return value ~= 0
    end
    return white ~= nil and value < white / 2
  end
end

---@param declare table<string, function>
return function(declare)
  local declare_space = declare.space
  function declare.space(model, options)
    if type(options) ~= "table" or type(options.rock) ~= "string" and type(options.rock) ~= "table" then
      return declare_space(model, options)
    end
    local map = require("formic.formats.inputs").raster(options.rock, "rock, if it is no function,")
    local filled = { width = map.width, height = map.height }
    for key, value in pairs(options) do
      filled[key] = value
    end
    filled.rock = rock_of(map)
    declare_space(model, filled)
    if filled.width ~= map.width or filled.height ~= map.height then
      local format = "the rock's map is %d by %d cells, but the space is %.0f by %.0f; leave out width and height"
      errors.fail(format, map.width, map.height, filled.width, filled.height)
    end
  end
end
