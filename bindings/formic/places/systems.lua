-- What a space asks GDAL about coordinate systems, each of which is given as WKT.
local crs = require("formic.formats.gis.crs")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local ground = require("formic.formats.gis.ground")

local G = gdal.functions({
  OSRCloneGeogCS = "void *(*)(void *)",
  OSRGetAngularUnits = "double (*)(void *, char **)",
  OSRGetAttrValue = "const char *(*)(void *, const char *, int)",
  OSRGetAxis = "const char *(*)(void *, const char *, int, int *)",
  OSRGetLinearUnits = "double (*)(void *, char **)",
  OSRIsGeographic = "int (*)(void *)",
  OSRRelease = "void (*)(void *)",
  OSRSetCEA = "int (*)(void *, double, double, double, double)",
  OSRSetLAEA = "int (*)(void *, double, double, double, double)",
  OSRSetProjCS = "int (*)(void *, const char *)",
})

local STANDARD_PARALLEL = 30 -- Behrmann's, which EASE-Grid 2.0 has too
local WEST = 4 -- an OGRAxisOrientation

---@class formic.System
---@field wkt string
---@field metres? number In a unit, unless it is in longitude and latitude.
---@field globe? string Its longitude and latitude, if its own coordinates are no lengths to the east and north.
---@field degrees? number In a unit of those.

local systems = {}

---@param handle any
---@return boolean is_turned As Krovak's and South Africa's systems are, which would put the map on its head.
local function points_west(handle)
  local directions = ffi.new("int[2]")
  G.OSRGetAxis(handle, "PROJCS", 0, directions)
  G.OSRGetAxis(handle, "PROJCS", 1, directions + 1)
  return directions[0] == WEST or directions[1] == WEST
end

---@param text string WKT, or anything else that GDAL takes for a system.
---@return formic.System
function systems.describe(text)
  return gdal.call(function()
    local handle = crs.open(text)
    local system, method = { wkt = crs.wkt(handle) }, G.OSRGetAttrValue(handle, "PROJECTION", 0)
    local is_plate_carree = method ~= nil and ffi.string(method):find("^Equirectangular")
    system.metres = G.OSRIsGeographic(handle) == 0 and G.OSRGetLinearUnits(handle, nil) or nil
    if not system.metres or ground.of(system.wkt).mercator or is_plate_carree or points_west(handle) then
      local globe = gdal.own(G.OSRCloneGeogCS(handle), G.OSRRelease)
      system.globe = crs.wkt(globe)
      system.degrees = math.floor(math.deg(G.OSRGetAngularUnits(globe, nil)) * 1e12 + 0.5) / 1e12
    end
    return system
  end)
end

---@param globe string
---@param longitude number
---@param latitude? number
---@return string wkt Of Lambert's azimuthal system there; or, without a latitude, of his cylindrical one.
function systems.equal_area(globe, longitude, latitude)
  return gdal.call(function()
    local handle = crs.open(globe)
    G.OSRSetProjCS(handle, latitude and "Azimuthal equal-area" or "Cylindrical equal-area")
    if (latitude and G.OSRSetLAEA or G.OSRSetCEA)(handle, latitude or STANDARD_PARALLEL, longitude, 0, 0) ~= 0 then
      gdal.fail("it cannot be projected")
    end
    return crs.wkt(handle)
  end)
end

return systems
