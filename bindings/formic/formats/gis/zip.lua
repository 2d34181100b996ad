-- Reads a map from a zip archive, in whatever folder of it.
local dataset = require("formic.formats.gis.dataset")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local parsing = require("formic.formats.parsing")
local paths = require("formic.files.paths")
local side_files = require("formic.formats.side_files")
local signatures = require("formic.formats.signatures")
local staging = require("formic.formats.gis.staging")

local G = gdal.functions({
  VSIFCloseL = "int (*)(void *)",
  VSIFOpenL = "void *(*)(const char *, const char *)",
  VSIFReadL = "size_t (*)(void *, size_t, size_t, void *)",
  VSIFree = "void (*)(void *)",
  VSIMalloc = "char *(*)(size_t)",
  VSICloseDir = "void (*)(void *)",
  VSIOpenDir = "void *(*)(const char *, int, const char **)",
  VSIGetNextDirEntry = "const struct { const char *name; int mode; uint64_t size; } *(*)(void *)",
})

local zip = {}

local MOST_MEMBERS = 1e4
local MAPS = " shp gpkg geojson topojson fgb kml gpx tif tiff nc img jp2 bil bip bsq flt sdat rst hgt "

---@param root string
---@return table<string, number> sizes Unpacked, by path in the archive.
---@return string[] maps
local function list(root)
  local folder, sizes, maps, others = gdal.own(G.VSIOpenDir(root, -1, nil), G.VSICloseDir), {}, {}, {}
  local entry, count = folder ~= nil and G.VSIGetNextDirEntry(folder) or nil, 0
  if entry == nil then
    parsing.fail(nil, "this zip archive is empty, damaged or cut short")
  end
  while entry ~= nil do
    local name = ffi.string(entry.name)
    local extension = paths.extension(name)
    sizes[name], count = tonumber(entry.size), count + 1
    if count > MOST_MEMBERS then
      parsing.fail(nil, "it holds more than the limit of %d files; unpack the one that you need", MOST_MEMBERS)
    elseif not ("/" .. name):find("/%.") and not name:find("^__MACOSX/") then
      table.insert(MAPS:find(" " .. extension .. " ", 1, true) and maps or extension == "json" and others or {}, name)
    end
    entry = G.VSIGetNextDirEntry(folder)
  end
  maps = maps[1] and maps or others
  table.sort(maps)
  return sizes, maps
end

---A layer is named by a file's path in the archive, its name or its stem; a slash and a layer of that file may follow.
---@param maps string[]
---@param wanted? string
---@return string member, string? layer
local function choose(maps, wanted)
  local found, layer = {}, nil
  for _, member in ipairs(wanted and maps or {}) do
    ---@cast wanted string
    local base = member:match("[^/]*$")
    for _, name in ipairs({ member, base, (base:gsub("%.%w+$", "")) }) do
      if wanted == member then
        return member, nil
      elseif (wanted .. "/"):sub(1, #name + 1) == name .. "/" then
        found[#found + 1], layer = member, wanted:sub(#name + 2):match(".+")
        break
      end
    end
  end
  if #maps == 0 then
    parsing.fail(nil, "this zip archive holds no shapefile, GeoPackage, GeoJSON or raster; unpack it first")
  elseif #maps == 1 and not (layer or found[1] and paths.extension(maps[1]) ~= "gpkg") then
    return maps[1], wanted
  elseif #found ~= 1 then
    dataset.refuse_layers(found[1] and found or maps, not found[1] and wanted or nil)
  end
  return found[1], layer
end

---@param root string
---@param file formic.StagedFile It gains its bytes.
local function unpack_into(root, file)
  local stream = gdal.own(G.VSIFOpenL(root .. "/" .. file.path, "rb"), G.VSIFCloseL)
  file.bytes = gdal.own(G.VSIMalloc(file.size + 1), G.VSIFree)
  if
    stream == nil
    or file.bytes == nil
    or G.VSIFReadL(file.bytes, 1, file.size + 1, stream) ~= file.size
    or gdal.failure()
  then
    parsing.fail(
      nil,
      "%s cannot be unpacked; the archive is damaged, has a password, or is not packed by deflate",
      file.path
    )
  end
end

---@param path string
---@param choice formic.ReadOptions
---@return formic.Raster|formic.Sheet
function zip.read(path, choice)
  return staging.with(path, function(name)
    local root = "/vsizip/{" .. name .. "}"
    local sizes, maps = list(root)
    local member, layer = choose(maps, choice.layer)
    local files = side_files.find(member, nil, function(side)
      return sizes[side]
    end) --[[@as formic.StagedFile[] ]]
    table.insert(files, 1, { path = member })
    local total = 0
    for _, file in ipairs(files) do
      file.size, total = sizes[file.path], total + sizes[file.path]
    end
    staging.check_size(member .. ", unpacked,", total)
    for _, file in ipairs(files) do
      unpack_into(root, file)
    end
    local signature = signatures.match(ffi.string(files[1].bytes, math.min(files[1].size, signatures.HEAD)), member)
    if not (signature and signature.drivers) or signature.reader then
      parsing.fail(nil, "%s is no map that can be read from an archive; unpack it first", member)
    end
    ---@type boolean, any
    local ok, content = pcall(dataset.read_staged, files, { layer = layer, band = choice.band }, signature)
    if not ok then
      error(type(content) == "table" and { message = member .. ": " .. content.message } or { message = content }, 0)
    end
    return content
  end)
end

return zip
