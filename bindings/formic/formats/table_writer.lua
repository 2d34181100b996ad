-- Writes a table as CSV, or has GDAL write it as GeoJSON or GeoPackage.
local Draft = require("formic.files.draft")
local buffer = require("string.buffer")
local column_rows = require("formic.formats.column_rows")
local copy = require("formic.base.copy")
local csv = require("formic.formats.csv.writer")
local ffi = require("ffi")
local geometries = require("formic.formats.gis.shapes")
local parsing = require("formic.formats.parsing")
local paths = require("formic.files.paths")
local wording = require("formic.base.wording")

---@class formic.WrittenColumn
---@field name string
---@field type "integer"|"real"|"boolean"|"text"
---@field get fun(row: integer): formic.SheetValue Rows count from 0.

---@class formic.WrittenTable
---@field count integer
---@field columns formic.WrittenColumn[]
---@field shapes? formic.Shapes One for each row.
---@field crs? string Theirs.
---@field in_cells? boolean They are in a space without a map, so a column of them would add nothing.

local table_writer = {}

local POINT, LINE, SHELL, HOLE = geometries.POINT, geometries.LINE, geometries.SHELL, geometries.HOLE
local WKT_NAMES = { [POINT] = "POINT", [LINE] = "LINESTRING", [SHELL] = "POLYGON" }
local BY_GDAL = { geojson = true, json = true, gpkg = true }

---@param path string
---@return boolean
function table_writer.takes(path)
  return paths.extension(path) == "csv" or table_writer.needs_gdal(path)
end

---@param path string
---@return boolean
function table_writer.needs_gdal(path)
  return BY_GDAL[paths.extension(path)] or false
end

local text = buffer.new()

---@param shapes formic.Shapes
---@param xy any
---@param row integer
---@param in_degrees boolean They are rounded to so few digits that none needs trying.
---@return string? wkt
local function well_known_text(shapes, xy, row, in_degrees)
  local first, stop, roles, members, alike = shapes.first_part[row], shapes.first_part[row + 1], shapes.roles, 0, true
  for part = first, stop - 1 do
    if roles[part] ~= HOLE then
      members, alike = members + 1, alike and roles[part] == roles[first]
    end
  end
  if members == 0 then
    return nil
  end
  text
    :reset()
    :put(members == 1 and "" or alike and "MULTI" .. WKT_NAMES[roles[first]] .. " (" or "GEOMETRYCOLLECTION (")
  for part = first, stop - 1 do
    local role = roles[part]
    text:put(part > first and "," or "")
    if role ~= HOLE and (members == 1 or not alike) then
      text:put(WKT_NAMES[role], " ")
    end
    for point = shapes.first_point[part], shapes.first_point[part + 1] - 1 do
      local x, y = xy[2 * point], xy[2 * point + 1]
      text:put(point > shapes.first_point[part] and "," or role == SHELL and "((" or "(")
      if in_degrees and math.abs(x) + math.abs(y) < 1e3 then
        text:putf("%.15g %.15g", x, y)
      else
        text:put(wording.number(x), " ", wording.number(y))
      end
    end
    text:put(role >= SHELL and not (part + 1 < stop and roles[part + 1] == HOLE) and "))" or ")")
  end
  return text:put(members > 1 and ")" or ""):tostring()
end

---@param shapes formic.Shapes
---@return boolean
function table_writer.only_points(shapes)
  for row = 0, shapes.count - 1 do
    local first, stop = shapes.first_part[row], shapes.first_part[row + 1]
    if stop > first + 1 or stop > first and shapes.roles[first] ~= POINT then
      return false
    end
  end
  return true
end

---@param columns formic.WrittenColumn[]
---@param ... string[] Sets of names.
---@return string[] names The first set of which no column has any, or else the last with underscores before it.
local function free_names(columns, ...)
  local taken, names = {}, {}
  for _, column in ipairs(columns) do
    taken[column.name:lower()] = true
  end
  for i = 1, math.huge do
    names = select(i, ...) or { "_" .. names[1], names[2] and "_" .. names[2] }
    if not (taken[names[1]:lower()] or taken[names[2] or ""]) then
      break
    end
  end
  return names
end

---For the formats that have no geometry. Points get two columns, and other shapes one of well-known text. They are in
---degrees of WGS 84, which a GIS takes for granted there, unless they name no system.
---@param source formic.WrittenTable
---@param path string
---@param beside? formic.WrittenColumn[] Those whose names are taken; by default its own.
---@return formic.WrittenColumn[]
function table_writer.with_coordinates(source, path, beside)
  local columns, shapes = copy(source.columns), source.shapes
  if not shapes or source.in_cells then
    return columns
  end
  local count = geometries.point_count(shapes)
  local xy = ffi.new("double[?]", 2 * count)
  ffi.copy(xy, shapes.xy, 16 * count)
  if source.crs then
    local crs = require("formic.formats.gis.crs")
    parsing.naming(path, crs.carry, source.crs, crs.WGS84, xy, count)
    for i = 0, 2 * count - 1 do
      xy[i] = math.floor(xy[i] * 1e9 + 0.5) / 1e9 -- a tenth of a millimetre
    end
  end
  if not table_writer.only_points(shapes) then
    local function get(row)
      return well_known_text(shapes, xy, row, source.crs ~= nil)
    end
    columns[#columns + 1] = { name = free_names(columns, { "WKT" })[1], type = "text", get = get }
    return columns
  end
  local names = source.crs and free_names(beside or columns, { "lon", "lat" }, { "longitude", "latitude" })
    or free_names(beside or columns, { "easting", "northing" })
  for axis, name in ipairs(names) do
    local function get(row)
      local part = shapes.first_part[row]
      return part < shapes.first_part[row + 1] and xy[2 * shapes.first_point[part] + axis - 1] or nil
    end
    columns[#columns + 1] = { name = name, type = "real", get = get }
  end
  return columns
end

---@param source formic.WrittenTable
---@return formic.VectorTable
local function with_shapes(source)
  local none = geometries.builder()
  for _ = 1, source.shapes and 0 or source.count do
    none.next()
  end
  return { crs = source.crs, shapes = source.shapes or none.finish(), columns = source.columns }
end

---Raises if a library is missing, or the format refuses a column.
---@param path string
---@param source formic.WrittenTable It need have no rows.
function table_writer.check(path, source)
  if table_writer.needs_gdal(path) then
    require("formic.formats.gis.vector_writer").check(path, with_shapes(source))
  end
end

---@param path string It is replaced whole.
---@param source formic.WrittenTable
function table_writer.write(path, source)
  if table_writer.needs_gdal(path) then
    return require("formic.formats.gis.vector_writer").write(path, with_shapes(source))
  end
  local columns, headings = table_writer.with_coordinates(source, path), {}
  for i, column in ipairs(columns) do
    headings[i] = csv.heading(column.name)
  end
  local draft = Draft.open(path)
  draft:write(table.concat(headings, ",") .. "\n")
  column_rows.each_block(columns, source.count, function(lines)
    draft:write(table.concat(lines, "\n") .. "\n")
  end, true)
  draft:commit()
end

return table_writer
