-- Small vector files and rasters, and models that read them.
local support = require("spec.support")

local geography = {}

local WGS84 = 'GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],'
  .. 'PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]]'

---The texts of .prj files.
geography.PRJ = {
  degrees = WGS84,
  utm32 = 'PROJCS["WGS_1984_UTM_Zone_32N",'
    .. WGS84
    .. ',PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000],PARAMETER["False_Northing",0],'
    .. 'PARAMETER["Central_Meridian",9],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0],'
    .. 'UNIT["Meter",1]]',
}

local function nested(list)
  local items = {}
  for i, item in ipairs(list) do
    items[i] = type(item) == "table" and nested(item) or ("%.17g"):format(item)
  end
  return "[" .. table.concat(items, ",") .. "]"
end

function geography.ring(west, south, east, north)
  return { { west, south }, { east, south }, { east, north }, { west, north }, { west, south } }
end

---@param properties? string The members of a JSON object.
function geography.feature(type, coordinates, properties)
  local format = '{"type":"Feature","properties":{%s},"geometry":{"type":"%s","coordinates":%s}}'
  return format:format(properties or "", type, nested(coordinates))
end

function geography.box(west, south, east, north, properties)
  return geography.feature("Polygon", { geography.ring(west, south, east, north) }, properties)
end

---@param epsg? integer
function geography.geojson(features, epsg)
  local crs = epsg and ('"crs":{"type":"name","properties":{"name":"EPSG:%d"}},'):format(epsg) or ""
  return ('{"type":"FeatureCollection",%s"features":[%s]}'):format(crs, table.concat(features, ",\n"))
end

---@param rows string[]
function geography.asc(west, south, size, rows)
  local header = "ncols %d\nnrows %d\nxllcorner %s\nyllcorner %s\ncellsize %s\nNODATA_value -9999\n"
  return header:format(select(2, rows[1]:gsub("%S+", "")), #rows, west, south, size) .. table.concat(rows, "\n") .. "\n"
end

local PRELUDE = [[local formats = require("formic.formats")
local function near(expected, found, slack)
  assert(math.abs(found - expected) <= slack, ("expected %.12g, found %.12g"):format(expected, found))
end
local function drawing(world, field)
  local text, grid = "", world:grid(field)
  for y = 0, world.height - 1 do
    for x = 0, world.width - 1 do text = text .. grid:get(x, y) end
    text = text .. (y < world.height - 1 and " " or "")
  end
  return text
end
local function shows(expected, world, field)
  assert(drawing(world, field) == expected, "the cells are " .. drawing(world, field))
end
local function refuses(text, ...)
  local ok, message = pcall(...)
  assert(not ok and tostring(message):find(text, 1, true), tostring(message))
end
]]

---Writes a model beside some files. It has `formats`, and the checks `near`, `shows` and `refuses`.
function geography.model(files, declarations)
  return support.write(support.folder(files) .. "/model.lua", support.model(PRELUDE .. declarations))
end

function geography.open(files, declarations, options)
  return support.open_file(geography.model(files, declarations), options or { backend = "lua", threads = 1 })
end

return geography
