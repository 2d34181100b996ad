-- A point that stands for each feature: inside its largest polygon, or else halfway along its longest line, or else
-- its first point.
local derived = require("formic.formats.derived")
local features = require("formic.places.features")
local gdal = require("formic.formats.gis.gdal")
local ogr = require("formic.places.ogr")
local parsing = require("formic.formats.parsing")
local projection = require("formic.places.projection")
local roles = require("formic.formats.gis.shapes")

local G = gdal.functions({
  OGR_G_DestroyGeometry = "void (*)(void *)",
  OGR_G_GetX = "double (*)(void *, int)",
  OGR_G_GetY = "double (*)(void *, int)",
  OGR_G_IsEmpty = "int (*)(void *)",
  OGR_G_PointOnSurface = "void *(*)(void *)",
})

---@param xy any
---@param at integer Of a point's x.
---@return number length Of the edge that ends there.
local function edge(xy, at)
  local dx, dy = xy[at] - xy[at - 2], xy[at + 1] - xy[at - 1]
  return math.sqrt(dx * dx + dy * dy)
end

---@param shapes formic.Shapes
---@param part integer
---@return number size A line's length, or twice a ring's area.
local function size_of(shapes, part)
  local xy, first, size = shapes.xy, 2 * shapes.first_point[part], 0
  local is_line = shapes.roles[part] == roles.LINE
  for at = first + 2, 2 * shapes.first_point[part + 1] - 2, 2 do
    size = size + (is_line and edge(xy, at) or (xy[at] - xy[at - 2]) * (xy[at + 1] + xy[at - 1] - 2 * xy[first + 1]))
  end
  return math.abs(size)
end

---@param shapes formic.Shapes
---@param row integer
---@return integer part
local function chief_part(shapes, row)
  local chief, role, most = shapes.first_part[row], -1, 0
  for part = chief, shapes.first_part[row + 1] - 1 do
    local own, size = shapes.roles[part], size_of(shapes, part)
    if own ~= roles.HOLE and (own > role or own == role and size > most) then
      chief, role, most = part, own, size
    end
  end
  return chief
end

---@param shapes formic.Shapes
---@param part integer
---@return number x, number y
local function point_in(shapes, part)
  local xy, first = shapes.xy, 2 * shapes.first_point[part]
  local x, y = xy[first], xy[first + 1]
  if shapes.roles[part] == roles.LINE then
    local left = size_of(shapes, part) / 2
    for at = first + 2, 2 * shapes.first_point[part + 1] - 2, 2 do
      local length = edge(xy, at)
      if left < length then
        local share = left / length
        return xy[at - 2] + share * (xy[at] - xy[at - 2]), xy[at - 1] + share * (xy[at + 1] - xy[at - 1])
      end
      left = left - length
    end
  elseif shapes.roles[part] == roles.SHELL then
    local polygon = ogr.geometry(shapes, part)
    local point = G.OGR_G_PointOnSurface(polygon)
    if point ~= nil and G.OGR_G_IsEmpty(point) == 0 then
      x, y = G.OGR_G_GetX(point, 0), G.OGR_G_GetY(point, 0)
    end
    G.OGR_G_DestroyGeometry(point)
    G.OGR_G_DestroyGeometry(polygon)
  end
  return x, y
end

---@param shapes formic.Shapes
---@return { xy: any }
local function find(shapes)
  local xy = parsing.allocate("double", 2 * shapes.count)
  for row = 0, shapes.count - 1 do
    local first, stop = shapes.first_part[row], shapes.first_part[row + 1]
    xy[2 * row], xy[2 * row + 1] = 0 / 0, 0 / 0
    if first < stop and select(5, features.bounds(shapes, first, stop)) then
      xy[2 * row], xy[2 * row + 1] = point_in(shapes, chief_part(shapes, row))
    end
  end
  return { xy = xy }
end

---@param frame? formic.MapFrame
---@param content formic.Sheet
---@return any xy Each row's x and y in the space; NaN if it has no geometry, or none that can be projected.
return function(frame, content)
  return derived(content, "inner points " .. projection.name(frame), function()
    return parsing.naming(content.path, gdal.call, find, features.in_space(frame, content))
  end).xy
end
