-- Hands GDAL a part of some shapes, within `gdal.call`.
local gdal = require("formic.formats.gis.gdal")
local shapes_of = require("formic.formats.gis.shapes")

local G = gdal.functions({
  OGR_G_AddGeometryDirectly = "int (*)(void *, void *)",
  OGR_G_CreateGeometry = "void *(*)(int)",
  OGR_G_SetPoints = "void (*)(void *, int, const void *, int, const void *, int, const void *, int)",
})

local POINT, LINE_STRING, POLYGON, LINEAR_RING = 1, 2, 3, 101

local ogr = {}

---@param shapes formic.Shapes
---@param part integer
---@param type integer
---@return any
local function path(shapes, part, type)
  local geometry, first = G.OGR_G_CreateGeometry(type), shapes.first_point[part]
  local xy = shapes.xy + 2 * first
  G.OGR_G_SetPoints(geometry, shapes.first_point[part + 1] - first, xy, 16, xy + 1, 16, nil, 0)
  return geometry
end

---@param shapes formic.Shapes
---@param part integer It is no hole.
---@return integer stop The part after it and its holes.
function ogr.after(shapes, part)
  local parts = shapes.first_part[shapes.count]
  repeat
    part = part + 1
  until part == parts or shapes.roles[part] ~= shapes_of.HOLE
  return part
end

---@param shapes formic.Shapes
---@param part integer It is no hole.
---@return any geometry A point, a line, or a polygon with its holes, for the caller to destroy.
function ogr.geometry(shapes, part)
  if shapes.roles[part] ~= shapes_of.SHELL then
    return path(shapes, part, shapes.roles[part] == shapes_of.LINE and LINE_STRING or POINT)
  end
  local polygon = G.OGR_G_CreateGeometry(POLYGON)
  for ring = part, ogr.after(shapes, part) - 1 do
    G.OGR_G_AddGeometryDirectly(polygon, path(shapes, ring, LINEAR_RING))
  end
  return polygon
end

return ogr
