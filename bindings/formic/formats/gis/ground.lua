-- Lengths and areas in metres: on the ellipsoid for longitude and latitude, and for Mercator, whose metres are not the
-- ground's; in the plane for other systems; and in the file's own units where it names none.
local C = require("formic.base.ffi")
local crs = require("formic.formats.gis.crs")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local parsing = require("formic.formats.parsing")
local shapes = require("formic.formats.gis.shapes")

local G = gdal.functions({
  OSRCloneGeogCS = "void *(*)(void *)",
  OSRGetAngularUnits = "double (*)(void *, char **)",
  OSRGetAttrValue = "const char *(*)(void *, const char *, int)",
  OSRGetInvFlattening = "double (*)(void *, int *)",
  OSRGetLinearUnits = "double (*)(void *, char **)",
  OSRGetSemiMajor = "double (*)(void *, int *)",
  OSRIsGeographic = "int (*)(void *)",
  OSRRelease = "void (*)(void *)",
  OSRSetAxisMappingStrategy = "void (*)(void *, int)",
  geod_init = "void (*)(void *, double, double)",
  geod_inverse = "void (*)(const void *, double, double, double, double, double *, double *, double *)",
  geod_polygonarea = "void (*)(const void *, double *, double *, int, double *, double *)",
})

local GEODESIC_SIZE = 128 -- doubles; more than PROJ's struct geod_geodesic

---@class formic.Ground
---@field unit number The metres in a unit of the system, or with an ellipsoid the degrees.
---@field ellipsoid? any
---@field mercator? boolean

local ground = {}

---@type table<string, formic.Ground>
local known = {}

-- These two are arithmetic alone, so they need no `gdal.call` once they are found.
local geod_inverse, geod_polygonarea

---@param text string
---@return formic.Ground
local function survey(text)
  local system = crs.open(text)
  local method = G.OSRGetAttrValue(system, "PROJECTION", 0)
  method = method ~= nil and ffi.string(method) or ""
  local mercator = (method:find("^Mercator") or method:find("Pseudo.Mercator")) ~= nil
  if not mercator and G.OSRIsGeographic(system) == 0 then
    return { unit = G.OSRGetLinearUnits(system, nil) }
  end
  local ellipsoid, inverse = ffi.new("double[?]", GEODESIC_SIZE), G.OSRGetInvFlattening(system, nil)
  G.geod_init(ellipsoid, G.OSRGetSemiMajor(system, nil), inverse == 0 and 0 or 1 / inverse)
  geod_inverse, geod_polygonarea = G.geod_inverse, G.geod_polygonarea
  local degrees = math.deg(G.OSRGetAngularUnits(system, nil))
  return { unit = math.abs(degrees - 1) < 1e-9 and 1 or degrees, ellipsoid = ellipsoid, mercator = mercator }
end

---@param system? string
---@return formic.Ground
function ground.of(system)
  known[system or ""] = known[system or ""] or system and gdal.call(survey, system) or { unit = 1 }
  return known[system or ""]
end

---@param system? string
---@param xy any
---@param count integer
---@return any xy What is to be measured: the same points, or a block of those of Mercator as longitudes and latitudes.
function ground.points(system, xy, count)
  if not ground.of(system).mercator then
    return xy
  end
  local copy = parsing.allocate("double", 2 * count)
  ffi.copy(copy, xy, 16 * count)
  gdal.call(function()
    local from = crs.open(system --[[@as string]])
    local to = gdal.own(G.OSRCloneGeogCS(from), G.OSRRelease)
    G.OSRSetAxisMappingStrategy(to, 0)
    crs.transform(from, to, copy, count)
  end)
  return copy
end

local result = ffi.new("double[1]")

---@param on formic.Ground
---@param xy any
---@param at integer The first of two points.
---@return number
local function step(on, xy, at)
  local unit, x0, y0, x1, y1 = on.unit, xy[2 * at], xy[2 * at + 1], xy[2 * at + 2], xy[2 * at + 3]
  if not on.ellipsoid then
    return unit * math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0))
  end
  geod_inverse(on.ellipsoid, y0 * unit, x0 * unit, y1 * unit, x1 * unit, result, nil, nil)
  return result[0]
end

---@param system? string
---@param xy any For each segment x and y of one end, and of the other.
---@param count integer Of the segments.
---@return any lengths A block of doubles.
function ground.segments(system, xy, count)
  local on, points, lengths = ground.of(system), ground.points(system, xy, 2 * count), parsing.allocate("double", count)
  for i = 0, count - 1 do
    lengths[i] = step(on, points, 2 * i)
  end
  return lengths
end

---@param on formic.Ground
---@param view any An `fmi_shapes` with coordinates from `ground.points`.
---@param row integer
---@return number
function ground.length(on, view, row)
  local sum = 0
  for part = view.first_part[row], view.first_part[row + 1] - 1 do
    for point = view.first_point[part], view.first_point[part + 1] - 2 do
      sum = sum + step(on, view.xy, point)
    end
  end
  return sum
end

---@param on formic.Ground
---@param view any
---@param row integer
---@return number
function ground.area(on, view, row)
  if not on.ellipsoid then
    return C.fmi_shapes_area(view, row) * on.unit * on.unit
  end
  local sum = 0
  for part = view.first_part[row], view.first_part[row + 1] - 1 do
    if view.roles[part] >= shapes.SHELL then
      local xy, count = view.xy + 2 * view.first_point[part], view.first_point[part + 1] - view.first_point[part] - 1
      local longitudes, latitudes = ffi.new("double[?]", count), ffi.new("double[?]", count)
      for i = 0, count - 1 do
        longitudes[i], latitudes[i] = xy[2 * i] * on.unit, math.min(math.max(xy[2 * i + 1] * on.unit, -90), 90)
      end
      geod_polygonarea(on.ellipsoid, latitudes, longitudes, count, result, nil)
      sum = sum + (view.roles[part] == shapes.HOLE and -1 or 1) * math.abs(result[0])
    end
  end
  return sum
end

return ground
