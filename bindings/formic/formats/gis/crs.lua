-- Coordinate reference systems. They are kept as WKT, and x is always the easting or the longitude.
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")

local G = gdal.functions({
  OCTDestroyCoordinateTransformation = "void (*)(void *)",
  OCTNewCoordinateTransformation = "void *(*)(void *, void *)",
  OCTTransformEx = "int (*)(void *, int, double *, double *, double *, int *)",
  OSRExportToWktEx = "int (*)(void *, char **, const char **)",
  OSRImportFromESRI = "int (*)(void *, const char **)",
  OSRIsSame = "int (*)(void *, void *)",
  OSRNewSpatialReference = "void *(*)(const char *)",
  OSRRelease = "void (*)(void *)",
  OSRSetAxisMappingStrategy = "void (*)(void *, int)",
  OSRSetFromUserInput = "int (*)(void *, const char *)",
  VSIFree = "void (*)(void *)",
})

local TRADITIONAL_GIS_ORDER, BATCH = 0, 4096
local WKT_OPTIONS = { "FORMAT=WKT2_2018", "MULTILINE=NO" }

local crs = {
  WGS84 = 'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    .. 'UNIT["degree",0.0174532925199433],AXIS["Latitude",NORTH],AXIS["Longitude",EAST],AUTHORITY["EPSG","4326"]]',
}

---Only within `gdal.call`, at whose end the system is freed.
---@param text string WKT, a code such as "EPSG:27700", a PROJ string, or ArcInfo's lines.
---@return any system An OGRSpatialReferenceH.
function crs.open(text)
  local system, lines = gdal.own(G.OSRNewSpatialReference(nil), G.OSRRelease), {}
  for line in text:gmatch("[^\r\n]+") do
    lines[#lines + 1] = line
  end
  -- GDAL would take anything else for the name of a file, or for an address.
  local known = text:find("^%s*[%u_]+%s*[[(]")
    or text:find("^%s*%+")
    or text:find("^https?://www%.opengis%.net/def/crs/")
    or text:find("^[%w_ :.+()-]+$")
    or text:find("^[%w ]+ / ")
  local is_arcinfo = text:lower():find("^%s*projection%s")
  if
    is_arcinfo and G.OSRImportFromESRI(system, gdal.words(lines)) ~= 0
    or not is_arcinfo and (not known or G.OSRSetFromUserInput(system, text) ~= 0)
  then
    gdal.fail("'%s' is no coordinate system that GDAL knows", #text > 60 and lines[1]:sub(1, 60) .. "..." or text)
  end
  G.OSRSetAxisMappingStrategy(system, TRADITIONAL_GIS_ORDER)
  return system
end

---@param system any
---@param options? string[]
---@return string
function crs.wkt(system, options)
  local text = ffi.new("char *[1]") --[[@as any]]
  local code = G.OSRExportToWktEx(system, text, gdal.words(options or WKT_OPTIONS))
  gdal.own(text[0], G.VSIFree)
  return code == 0 and ffi.string(text[0]) or gdal.fail("its coordinate system cannot be written as WKT")
end

---Only within `gdal.call`.
---@param text string What a .prj file holds.
---@return string? wkt Nil if it says that the system is unknown, or is not on the Earth.
function crs.of_prj(text)
  if not text:find("%S") or text:find("^%s*{[%x-]+}") or text:find("^%s*LOCAL_CS") then
    return nil
  end
  return crs.wkt(crs.open(text))
end

---@param text string
---@return string wkt As ESRI spells it; or as it is, if that cannot say it.
function crs.as_esri(text)
  return gdal.call(function()
    local ok, wkt = pcall(crs.wkt, crs.open(text), { "FORMAT=WKT1_ESRI", "MULTILINE=NO" })
    return ok and wkt or text
  end)
end

---@param one string
---@param other string
---@return boolean
function crs.same(one, other)
  return one == other or gdal.call(function()
    return G.OSRIsSame(crs.open(one), crs.open(other)) ~= 0
  end)
end

---Only within `gdal.call`. A point that has no place in the other system becomes NaN.
---@param from any
---@param to any
---@param xy any Pairs of doubles, which it changes.
---@param count integer
function crs.transform(from, to, xy, count)
  local way = gdal.own(G.OCTNewCoordinateTransformation(from, to), G.OCTDestroyCoordinateTransformation)
  if way == nil then
    gdal.fail("there is no way from the one coordinate system to the other")
  end
  local x, y, done = ffi.new("double[?]", BATCH), ffi.new("double[?]", BATCH), ffi.new("int[?]", BATCH)
  for first = 0, count - 1, BATCH do
    local size, pairs = math.min(BATCH, count - first), xy + 2 * first
    for i = 0, size - 1 do
      x[i], y[i] = pairs[2 * i], pairs[2 * i + 1]
    end
    G.OCTTransformEx(way, size, x, y, nil, done)
    for i = 0, size - 1 do
      pairs[2 * i], pairs[2 * i + 1] = done[i] ~= 0 and x[i] or 0 / 0, done[i] ~= 0 and y[i] or 0 / 0
    end
  end
end

---As `crs.transform`, between two texts, and anywhere.
---@param from string
---@param to string
---@param xy any
---@param count integer
function crs.carry(from, to, xy, count)
  gdal.call(function()
    crs.transform(crs.open(from), crs.open(to), xy, count)
  end)
end

---@param text string As for `crs.open`.
---@return string wkt
function crs.spelt_out(text)
  return gdal.call(function()
    return crs.wkt(crs.open(text))
  end)
end

return crs
