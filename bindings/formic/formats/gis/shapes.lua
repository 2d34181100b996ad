-- The geometries of a sheet's rows, as flat coordinates: see src/space/shapes.h.
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")

require("formic.base.headers")("src/space/shapes.h")

---@class formic.Shapes
---@field count integer
---@field first_part any By shape from 0, and one past the last.
---@field first_point any By part, and one past the last.
---@field roles any By part.
---@field xy any

local shapes = { POINT = 0, LINE = 1, SHELL = 2, HOLE = 3 }

---@param source formic.Shapes It must outlive the result.
---@param xy? any Other coordinates for its points.
---@return any view An `fmi_shapes`.
function shapes.view(source, xy)
  return ffi.new("fmi_shapes", source.count, source.first_part, source.first_point, source.roles, xy or source.xy)
end

---@param source formic.Shapes
---@return integer
function shapes.point_count(source)
  return source.first_point[source.first_part[source.count]]
end

---@param c_type string
---@param list number[]
---@return any
local function packed(c_type, list)
  local block = parsing.allocate(c_type, #list)
  for i, value in ipairs(list) do
    block[i - 1] = value
  end
  return block
end

---@class formic.ShapesBuilder
---@field add fun(role: integer, xy: number[]) Gives the present shape a part.
---@field next fun() Ends the present shape.
---@field finish fun(): formic.Shapes

---@return formic.ShapesBuilder
function shapes.builder()
  local first_part, first_point, roles, all = { 0 }, { 0 }, {}, {}
  return {
    add = function(role, xy)
      table.move(xy, 1, #xy, #all + 1, all)
      roles[#roles + 1], first_point[#first_point + 1] = role, #all / 2
    end,
    next = function()
      first_part[#first_part + 1] = #roles
    end,
    finish = function()
      return {
        count = #first_part - 1,
        first_part = packed("uint32_t", first_part),
        first_point = packed("uint32_t", first_point),
        roles = packed("uint8_t", roles),
        xy = packed("double", all),
      }
    end,
  }
end

---@param source formic.Shapes
---@param rows integer[] From 0.
---@return formic.Shapes
function shapes.select(source, rows)
  local first_part, first_point, parts, points = source.first_part, source.first_point, 0, 0
  for _, row in ipairs(rows) do
    parts = parts + first_part[row + 1] - first_part[row]
    points = points + first_point[first_part[row + 1]] - first_point[first_part[row]]
  end
  local result = {
    count = #rows,
    first_part = parsing.allocate("uint32_t", #rows + 1),
    first_point = parsing.allocate("uint32_t", parts + 1),
    roles = parsing.allocate("uint8_t", parts),
    xy = parsing.allocate("double", 2 * points),
  }
  parts, points = 0, 0
  for i, row in ipairs(rows) do
    for part = first_part[row], first_part[row + 1] - 1 do
      local size = first_point[part + 1] - first_point[part]
      ffi.copy(result.xy + 2 * points, source.xy + 2 * first_point[part], 16 * size)
      result.roles[parts], result.first_point[parts + 1] = source.roles[part], points + size
      parts, points = parts + 1, points + size
    end
    result.first_part[i] = parts
  end
  return result
end

return shapes
