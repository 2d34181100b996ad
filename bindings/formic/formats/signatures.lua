-- Tells the files that a library reads from those that formic reads itself, without loading either reader.
local paths = require("formic.files.paths")

---@class formic.Signature
---@field name string For errors.
---@field signs? string[] Patterns of a file's first bytes. One that matches settles it, whatever the extension.
---@field extensions? string Those that settle it where no row's sign matches, parted by blanks.
---@field accepts? fun(head: string, path: string): any Whether a file with such an extension is of this format.
---@field drivers? string GDAL's, parted by commas. No other may open the file.
---@field only_rasters? boolean
---@field advice? string For a format that is not read.
---@field reader? string A module with `read(path, choice, signature)`; by default the one for GDAL's datasets.

local signatures = {}

local HEAD = 2 ^ 12

---@param _ string
---@param path string
---@return boolean
local function has_header_file(_, path)
  local stem = path:gsub("%.%w+$", "")
  return paths.is_file(stem .. ".hdr") or paths.is_file(stem .. ".HDR") or paths.is_file(path .. ".hdr")
end

---@param head string
---@param path string
---@return any
local function is_json(head, path)
  return path:lower():find("geojson$") and not head:find("^%s*<")
    or head:gsub("%z", ""):find("^[\239\187\191\254\255\30%s[]*{")
end

---@type formic.Signature[]
local ALL = {
  { name = "a TIFF", signs = { "^II[*+]%z", "^MM%z[*+]" }, extensions = "tif tiff", drivers = "GTiff" },
  { name = "a shapefile", extensions = "shp", drivers = "ESRI Shapefile" },
  { name = "a GeoPackage", signs = { "^SQLite format 3%z" }, extensions = "gpkg", drivers = "GPKG" },
  {
    name = "GeoJSON",
    signs = { '^[\239\187\191%s]*{.-"type"%s*:%s*"Feature' },
    extensions = "geojson json topojson geojsonl geojsons",
    accepts = is_json,
    drivers = "GeoJSON,GeoJSONSeq,TopoJSON,ESRIJSON",
  },
  {
    name = "OpenStreetMap",
    signs = { "^[\239\187\191%s]*<.-<osm[%s>]", "^[\239\187\191%s]*<osm[%s>]", "^....\n\tOSMHeader" },
    extensions = "osm pbf",
    reader = "formic.formats.gis.osm",
  },
  {
    name = "GraphML",
    signs = { "^[\239\187\191%s]*<.-<graphml[%s>]", "^[\239\187\191%s]*<graphml[%s>]" },
    extensions = "graphml",
    reader = "formic.formats.networks.graphml",
  },
  { name = "GML", signs = { "^%s*graph%s*%[" }, extensions = "gml", reader = "formic.formats.networks.gml" },
  {
    name = "Pajek",
    signs = { "^%s*%*[Vv]ertices%s+%d" },
    extensions = "net paj pajek",
    accepts = function(head)
      return ("\n" .. head:gsub("[%z\128-\255]", "")):find("[\r\n]%s*[*%%]")
    end,
    reader = "formic.formats.networks.pajek",
  },
  { name = "an edge list", extensions = "edgelist edges ncol net", reader = "formic.formats.networks.edge_list" },
  { name = "a zip archive", extensions = "zip shz", reader = "formic.formats.gis.zip" },
  { name = "FlatGeobuf", signs = { "^fgb\3fgb" }, drivers = "FlatGeobuf" },
  { name = "KML", extensions = "kml", drivers = "LIBKML" },
  { name = "GPX", extensions = "gpx", drivers = "GPX" },
  {
    name = "netCDF or HDF5",
    signs = { "^CDF[\1\2\5]", "^\137HDF" },
    drivers = "netCDF,HDF5,HDF5Image",
    only_rasters = true,
  },
  { name = "GRIB", signs = { "^GRIB...[\1\2]" }, drivers = "GRIB" },
  { name = "an Erdas image", signs = { "^EHFA_HEADER_TAG" }, drivers = "HFA" },
  { name = "a Surfer grid", signs = { "^DSAA%s", "^DS[BR]B" }, drivers = "GSAG,GSBG,GS7BG" },
  { name = "a raster of R with its .gri", signs = { "^%[general%]" }, drivers = "RRASTER" },
  { name = "the cells of a raster of R", extensions = "gri", advice = "read the .grd" },
  { name = "a PCRaster map", signs = { "^RUU CROSS SYSTEM" }, advice = "make a GeoTIFF of it with gdal_translate" },
  { name = "a JPEG", signs = { "^\255\216\255" }, drivers = "JPEG" },
  { name = "JPEG 2000", signs = { "^%z%z%z\12jP  ", "^\255O\255Q" }, drivers = "JP2OpenJPEG" },
  { name = "a GIF", signs = { "^GIF8[79]a" }, drivers = "GIF" },
  { name = "a BMP", signs = { "^BM....%z%z%z%z" }, drivers = "BMP" },
  { name = "a raw raster", extensions = "bil bip bsq flt", drivers = "ENVI,EHdr" },
  { name = "a raw raster", extensions = "img dat bin raw envi dem", accepts = has_header_file, drivers = "ENVI,EHdr" },
  { name = "a SAGA grid", extensions = "sdat", drivers = "SAGA" },
  { name = "an Idrisi raster", extensions = "rst", drivers = "RST" },
  { name = "an SRTM tile", extensions = "hgt", drivers = "SRTMHGT" },
  { name = "a DTED tile", extensions = "dt0 dt1 dt2", drivers = "DTED" },
  {
    name = "an XYZ grid",
    extensions = "xyz",
    accepts = function(head)
      return not head:find("[,;\t]") -- that is a table
    end,
    drivers = "XYZ",
  },
  -- These name other files and servers, which could be anywhere and would count in no digest.
  {
    name = "a virtual dataset or the description of a service",
    signs = { "^[^,]-<VRTDataset", "^[^,]-<OGRVRTDataSource", "^[^,]-<GDAL_WMT?S", "^[^,]-<WCS_GDAL", "^[^,]-<OGRWFS" },
    extensions = "vrt",
    advice = "formic reads only files that hold their data, so copy it with gdal_translate or ogr2ogr",
  },
  { name = "a side file of a shapefile", extensions = "shx dbf", advice = "read the .shp" },
}

---@param head string A file's first bytes.
---@param path string
---@return formic.Signature?
function signatures.match(head, path)
  for _, signature in ipairs(ALL) do
    for _, sign in ipairs(signature.signs or {}) do
      if head:find(sign) then
        return signature
      end
    end
  end
  local word = " " .. paths.extension(path) .. " "
  for _, signature in ipairs(head:find("^\137PNG") and {} or head:find("^version https://git") and {} or ALL) do
    local listed = signature.extensions and (" " .. signature.extensions .. " "):find(word, 1, true)
    if listed and (not signature.accepts or signature.accepts(head, path)) then
      return signature
    end
  end
end

---@param path string
---@return formic.Signature? signature Nil for what formic reads itself, and for a pipe, which can be read only once.
function signatures.find(path)
  local file = paths.is_file(path) and io.open(path, "rb")
  local head = file and file:read(HEAD)
  if file then
    file:close()
  end
  return head and signatures.match(head, path) or nil
end

signatures.HEAD = HEAD

return signatures
