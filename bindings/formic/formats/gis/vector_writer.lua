-- Writes a table with geometries as GeoJSON or as a GeoPackage.
local contents = require("formic.files.contents")
local crs = require("formic.formats.gis.crs")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local parsing = require("formic.formats.parsing")
local paths = require("formic.files.paths")
local shapes = require("formic.formats.gis.shapes")
local side_files = require("formic.formats.side_files")
local staging = require("formic.formats.gis.staging")

local G = gdal.functions({
  GDALClose = "void (*)(void *)",
  GDALCreate = "void *(*)(void *, const char *, int, int, int, int, const char **)",
  GDALDatasetCommitTransaction = "int (*)(void *)",
  GDALDatasetCreateLayer = "void *(*)(void *, const char *, void *, int, const char **)",
  GDALDatasetStartTransaction = "int (*)(void *, int)",
  GDALGetDriverByName = "void *(*)(const char *)",
  OGR_F_Create = "void *(*)(void *)",
  OGR_F_Destroy = "void (*)(void *)",
  OGR_F_SetFID = "int (*)(void *, int64_t)",
  OGR_F_SetFieldDouble = "void (*)(void *, int, double)",
  OGR_F_SetFieldInteger64 = "void (*)(void *, int, int64_t)",
  OGR_F_SetFieldNull = "void (*)(void *, int)",
  OGR_F_SetFieldString = "void (*)(void *, int, const char *)",
  OGR_F_SetGeometryDirectly = "int (*)(void *, void *)",
  OGR_Fld_Create = "void *(*)(const char *, int)",
  OGR_Fld_Destroy = "void (*)(void *)",
  OGR_Fld_SetSubType = "void (*)(void *, int)",
  OGR_G_AddGeometryDirectly = "int (*)(void *, void *)",
  OGR_G_CreateGeometry = "void *(*)(int)",
  OGR_G_SetPoints = "void (*)(void *, int, const void *, int, const void *, int, const void *, int)",
  OGR_L_CreateFeature = "int (*)(void *, void *)",
  OGR_L_CreateField = "int (*)(void *, void *, int)",
  OGR_L_GetLayerDefn = "void *(*)(void *)",
})

---@class formic.VectorColumn
---@field name string
---@field type "integer"|"real"|"boolean"|"text"
---@field get fun(row: integer): number|string|boolean|nil With rows from 0.

---@class formic.VectorTable
---@field crs? string
---@field shapes formic.Shapes
---@field columns formic.VectorColumn[]

local vector_writer = { DRIVERS = { geojson = "GeoJSON", json = "GeoJSON", gpkg = "GPKG" } }

local FIELD_TYPES = { boolean = 0, real = 2, text = 4, integer = 12 }
-- The types of WKB. The first three follow the roles of parts, and each has a type for several, three further on.
local ANY, POLYGON, SEVERAL, COLLECTION, RING = 0, 3, 3, 7, 101

---@param source formic.Shapes
---@param row integer
---@return integer? type Nil for a shape without parts.
local function type_of(source, row)
  local type
  for part = source.first_part[row], source.first_part[row + 1] - 1 do
    local own = source.roles[part] + 1
    if own <= POLYGON then
      type = not type and own or (type == own or type == own + SEVERAL) and own + SEVERAL or COLLECTION
    end
  end
  return type
end

---A GIS wants one type in a layer, so single polygons among multiple ones become multiple too.
---@param source formic.Shapes
---@return integer
local function common_type(source)
  local common
  for row = 0, source.count - 1 do
    local type = type_of(source, row) or common
    if common and type ~= common and (math.abs(type - common) ~= SEVERAL or math.max(type, common) == COLLECTION) then
      return ANY
    end
    common = type and math.max(type, common or type)
  end
  return common or ANY
end

---@param source formic.Shapes
---@param xy any
---@param row integer
---@param type integer
---@return any geometry
local function geometry_of(source, xy, row, type)
  local whole, member = type > POLYGON and G.OGR_G_CreateGeometry(type) or nil, nil
  for part = source.first_part[row], source.first_part[row + 1] - 1 do
    local role, first = source.roles[part], source.first_point[part]
    local points = G.OGR_G_CreateGeometry(role >= shapes.SHELL and RING or role + 1)
    G.OGR_G_SetPoints(points, source.first_point[part + 1] - first, xy + 2 * first, 16, xy + 2 * first + 1, 16, nil, 0)
    if role ~= shapes.HOLE then
      member = role == shapes.SHELL and G.OGR_G_CreateGeometry(POLYGON) or points
      if whole then
        G.OGR_G_AddGeometryDirectly(whole, member)
      end
    end
    if role >= shapes.SHELL then
      G.OGR_G_AddGeometryDirectly(member, points)
    end
  end
  return whole or member
end

---GeoPackage takes names that differ by case alone for one, and has two columns of its own.
---@param columns formic.VectorColumn[]
---@param name string
---@return string
local function free_name(columns, name)
  for _, column in ipairs(columns) do
    if column.name:lower() == name then
      return free_name(columns, name .. "_")
    end
  end
  return name
end

---@param feature any
---@param columns formic.VectorColumn[]
---@param row integer
local function set_fields(feature, columns, row)
  for i, column in ipairs(columns) do
    local value = column.get(row)
    if value == nil or value ~= value then
      G.OGR_F_SetFieldNull(feature, i - 1)
    elseif type(value) == "string" or column.type == "text" then
      G.OGR_F_SetFieldString(
        feature,
        i - 1,
        type(value) == "number" and require("formic.base.wording").number(value) or tostring(value)
      )
    elseif column.type == "real" then
      G.OGR_F_SetFieldDouble(feature, i - 1, value)
    else
      G.OGR_F_SetFieldInteger64(feature, i - 1, value == true and 1 or value or 0)
    end
  end
end

---@param name string
---@param title string
---@param driver string
---@param source formic.VectorTable
---@param xy any
local function write_layer(name, title, driver, source, xy)
  local is_json, columns, forms = driver == "GeoJSON", source.columns, source.shapes
  local file = gdal.own(G.GDALCreate(G.GDALGetDriverByName(driver), name, 0, 0, 0, 0, nil), G.GDALClose)
  local options = is_json and { "SIGNIFICANT_FIGURES=17", "WRITE_NON_FINITE_VALUES=NO" }
    or { "FID=" .. free_name(columns, "fid"), "GEOMETRY_NAME=" .. free_name(columns, "geom") }
  local common, system =
    is_json and ANY or common_type(forms),
    not is_json and crs.open(source.crs or 'LOCAL_CS["Undefined Cartesian SRS"]') or nil
  local layer = file ~= nil and G.GDALDatasetCreateLayer(file, title, system, common, gdal.words(options)) or nil
  for _, column in ipairs(layer ~= nil and columns or gdal.fail("GDAL cannot write it")) do
    local field = gdal.own(G.OGR_Fld_Create(column.name, FIELD_TYPES[column.type]), G.OGR_Fld_Destroy)
    G.OGR_Fld_SetSubType(field, column.type == "boolean" and 1 or 0)
    if G.OGR_L_CreateField(layer, field, 0) ~= 0 then
      gdal.fail("the column %q cannot be written", column.name)
    end
  end
  local feature = gdal.own(G.OGR_F_Create(G.OGR_L_GetLayerDefn(layer)), G.OGR_F_Destroy)
  local batched = not is_json and G.GDALDatasetStartTransaction(file, 0) == 0
  for row = 0, forms.count - 1 do
    local type = type_of(forms, row)
    G.OGR_F_SetFID(feature, -1)
    G.OGR_F_SetGeometryDirectly(feature, type and geometry_of(forms, xy, row, common ~= ANY and common or type))
    set_fields(feature, columns, row)
    if G.OGR_L_CreateFeature(layer, feature) ~= 0 then
      gdal.fail("row %d cannot be written", row + 1)
    end
  end
  if batched and G.GDALDatasetCommitTransaction(file) ~= 0 or gdal.failure() then
    gdal.fail("GDAL cannot write it")
  end
end

---GeoJSON is always in WGS 84.
---@param source formic.VectorTable
---@return any xy
local function in_degrees(source)
  local count = shapes.point_count(source.shapes)
  local xy = parsing.allocate("double", 2 * count)
  ffi.copy(xy, source.shapes.xy, 16 * count)
  crs.carry(source.crs, crs.WGS84, xy, count)
  for i = 0, 2 * count - 1 do
    if xy[i] ~= xy[i] then
      parsing.fail(nil, "a point has no longitude and latitude, which GeoJSON needs; write a .gpkg")
    end
  end
  return xy
end

---@param path string
---@param source formic.VectorTable
---@return string bytes
local function encode(path, source)
  local driver = vector_writer.DRIVERS[paths.extension(path)]
  local xy = driver == "GeoJSON" and source.crs and in_degrees(source) or source.shapes.xy
  local title = path:match("([^/]*)%.%w+$"):gsub("[^%w_-]", "_"):gsub("^gpkg", "_gpkg"):gsub("^sqlite_", "_sqlite_")
  local name = staging.folder() .. "table." .. driver:lower()
  gdal.call(write_layer, name, title:find("^[%w_]") and title or "layer" .. title, driver, source, gdal.keep(xy))
  local bytes = assert(staging.contents(name))
  -- The first version of GeoJSON has this way to say that coordinates are not degrees.
  return driver == "GeoJSON" and not source.crs and bytes:gsub('\n"features"', '\n"crs": null,%0', 1) or bytes
end

---Raises what writing it would, and writes nothing.
---@param path string
---@param source formic.VectorTable
function vector_writer.check(path, source)
  parsing.naming(path, gdal.call, encode, path, source)
end

---@param path string Its extension is one of `vector_writer.DRIVERS`.
---@param source formic.VectorTable
function vector_writer.write(path, source)
  contents.replace(path, parsing.naming(path, gdal.call, encode, path, source))
  side_files.remove(path, paths.extension(path) == "gpkg" and "+-wal +-shm +-journal" or "")
end

return vector_writer
