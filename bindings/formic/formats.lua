-- Reads and writes patterns, maps, rasters and tables, in a host program or a model: see docs/maps.md.
require("formic.core")

local Failure = require("formic.base.failure")
local raster = require("formic.formats.raster")
local session = require("formic.language.session")
local wording = require("formic.base.wording")

local data_files = session.halt and require("formic.runtime.data_files") -- only a model's state has `halt`

local formats = {}

---@param ok any
---@param format string
---@param value any
local function demand(ok, format, value)
  if not ok then
    error(format:format(wording.describe(value)), 3)
  end
end

---Reads a grid, a table or a vector file as a list of records, or a network. In a model the path is relative to the
---model's file.
---@param path string
---@param options? formic.ReadOptions
---@return any
function formats.read(path, options)
  local is_unseen = session.reading_unseen
  session.reading_unseen = false
  demand(type(path) == "string", "formats.read needs a path, got %s", path)
  demand(options == nil or type(options) == "table", "formats.read needs a table of options, got %s", options)
  local complaint = options and wording.unknown_option(options, { "band", "crs", "layer" })
  if complaint then
    error("formats.read " .. complaint, 2)
  end
  local layer, band = options and options.layer, options and options.band
  demand(layer == nil or type(layer) == "string", "formats.read needs a name as `layer`, got %s", layer)
  demand(band == nil or wording.is_whole(band, 1, 2 ^ 30), "formats.read needs a number from 1 as `band`, got %s", band)
  local crs = options and options.crs
  crs = wording.is_whole(crs, 1, 2 ^ 30) and "EPSG:" .. crs or crs
  demand(not crs or type(crs) == "string", "formats.read needs a coordinate system or false as `crs`, got %s", crs)
  local choice = { layer = layer, band = band, crs = crs }
  local content = data_files and data_files.load(path, choice) or require("formic.formats.dispatch").read(path, choice)
  local shown = require("formic.formats.shown")
  return is_unseen and shown.stand_in(content) or shown.show(content)
end

---Makes a grid from a function that gives each cell's number, a boolean for 1 or 0, or nil for no data.
---@param width integer
---@param height integer
---@param value_at fun(x: integer, y: integer): number|boolean|nil
---@return formic.Grid
function formats.grid(width, height, value_at)
  demand(wording.is_whole(width, 1, math.huge), "formats.grid needs a whole width from 1, got %s", width)
  demand(wording.is_whole(height, 1, math.huge), "formats.grid needs a whole height from 1, got %s", height)
  demand(type(value_at) == "function", "formats.grid needs a function of x and y, got %s", value_at)
  local result = raster.blank("formats.grid", width, height)
  for cell = 0, width * height - 1 do
    local value = value_at(cell % width, math.floor(cell / width))
    value = value == nil and 0 / 0 or value == true and 1 or value or 0
    demand(type(value) == "number", "a grid holds numbers, booleans and nil, got %s", value)
    result.values[cell] = value
  end
  return raster.show(result)
end

---Writes a grid as .asc, .tif, .png or .rle, a list of records as .csv, .geojson or .gpkg, or a network as .graphml or
---.csv, by the path's extension.
---@param path string
---@param value formic.Grid|table
---@param options? formic.WriteOptions
function formats.write(path, value, options)
  local source = raster.behind(value)
  demand(type(path) == "string", "formats.write needs a path first, got %s", path)
  demand(
    source or require("formic.places.records_writer").sort_of(value),
    "formats.write needs a grid from formats.read, formats.grid or world:grid, a list of records or a network, got %s",
    value
  )
  demand(source or options == nil, "formats.write has options only for a grid, got %s", options)
  demand(options == nil or type(options) == "table", "formats.write needs a table of options, got %s", options)
  if data_files then
    data_files.check_place("writing a file")
    path = session.beside_model(path)
  end
  if not data_files or session.worker == 0 then
    local disk = data_files and require("formic.runtime.disk")
    path = disk and disk.writing(path, "MODEL_OUTPUT", "formats.write") or path
    if source then
      local claim = disk and disk.side_claim("MODEL_OUTPUT", "formats.write")
      Failure.for_host(require("formic.formats.dispatch").write)(path, source, options or {}, claim)
    else
      local frame = session.model and session.model.space.frame
      Failure.for_host(require("formic.places.records_writer").write)(path, value, frame)
    end
  end
end

return formats
