-- `formats.write` of a list of records, or of a network.
local geometries = require("formic.formats.gis.shapes")
local given_records = require("formic.formats.given_records")
local network_writer = require("formic.formats.networks.writer")
local paths = require("formic.files.paths")
local table_writer = require("formic.formats.table_writer")

local records_writer = {}

---@param value any
---@return "records"|"network"|nil
function records_writer.sort_of(value)
  if type(value) ~= "table" then
    return nil
  elseif type(value.edges) == "table" and (value.nodes == nil or type(value.nodes) == "table") then
    return "network"
  end
  return (value[1] ~= nil or next(value) == nil) and "records" or nil
end

---Records without a geometry are points if they say where they lie: in degrees, or else in the space.
---@param written formic.WrittenTable
---@param frame? formic.MapFrame
---@param path string
local function place(written, frame, path)
  written.shapes = given_records.points(written, "lon", "lat") or given_records.points(written, "longitude", "latitude")
  if written.shapes then
    written.crs = require("formic.formats.gis.crs").WGS84
    return
  end
  local shapes = given_records.points(written, "x", "y")
  if shapes and frame then
    local count = geometries.point_count(shapes)
    require("formic.places.projection").out_of(frame, frame.crs, shapes.xy, count, path)
  end
  written.shapes, written.crs = shapes, shapes and frame and frame.crs
end

---A line or a polygon in a CSV file also gets the coordinates of a point in it, where `spawn_from` can put it.
---@param written formic.WrittenTable
---@param path string
local function add_inner_points(written, path)
  local shapes, points =
    written.shapes, --[[@as formic.Shapes]]
    geometries.builder()
  local inner = require("formic.places.inner_points")(nil, { shapes = shapes, path = path } --[[@as any]])
  for row = 0, written.count - 1 do
    if inner[2 * row] == inner[2 * row] then
      points.add(geometries.POINT, { inner[2 * row], inner[2 * row + 1] })
    end
    points.next()
  end
  local as_points = { count = written.count, columns = written.columns, shapes = points.finish(), crs = written.crs }
  written.columns = table_writer.with_coordinates(as_points, path)
end

---@param path string
---@param value table
---@param frame? formic.MapFrame That of the model which writes it.
function records_writer.write(path, value, frame)
  if records_writer.sort_of(value) == "network" then
    if not (network_writer.is_graphml(path) or paths.extension(path) == "csv") then
      error(("cannot write %s: the name of a network must end in .graphml or .csv"):format(path), 0)
    end
    return network_writer.write(path, given_records.network(value))
  elseif not table_writer.takes(path) then
    error(("cannot write %s: the name of a table must end in .csv, .geojson or .gpkg"):format(path), 0)
  end
  local written = given_records.table(value)
  if table_writer.needs_gdal(path) and not written.shapes then
    place(written, frame, path)
  elseif written.shapes and not (table_writer.needs_gdal(path) or table_writer.only_points(written.shapes)) then
    add_inner_points(written, path)
  end
  table_writer.write(path, written)
end

return records_writer
