-- Shows GDAL a file and its side files, in a folder of its memory. So it sees only what the file's digest covers, can
-- leave nothing on the disk, and never gets a user's path, which it might take for an address or a connection.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local parsing = require("formic.formats.parsing")
local side_files = require("formic.formats.side_files")

local G = gdal.functions({
  VSIFCloseL = "int (*)(void *)",
  VSIFileFromMemBuffer = "void *(*)(const char *, void *, uint64_t, int)",
  VSIGetMemFileBuffer = "const char *(*)(const char *, uint64_t *, int)",
  VSIRmdirRecursive = "int (*)(const char *)",
  VSIMkdir = "int (*)(const char *, long)",
})

---@class formic.StagedFile
---@field bytes any
---@field size integer
---@field path string As the user knows it.
---@field ending? string That of a side file.

local staging = { MOST_BYTES = require("formic.files.contents").LARGEST_DATA }

local folders = 0

---Only within `gdal.call`, at whose end it goes.
---@return string folder An empty one, with a slash at its end.
function staging.folder()
  folders = folders + 1
  local folder = ("/vsimem/formic-%p-%d"):format(staging, folders)
  G.VSIMkdir(folder, 493)
  return gdal.own(folder, G.VSIRmdirRecursive) .. "/"
end

---@param name string Of a file that GDAL has written in such a folder.
---@return string? bytes Nil if there is none.
function staging.contents(name)
  local size = ffi.new("uint64_t[1]")
  local bytes = G.VSIGetMemFileBuffer(name, size, 0)
  return bytes ~= nil and ffi.string(bytes, size[0]) or nil
end

---@param name string
---@param size number
function staging.check_size(name, size)
  if size > staging.MOST_BYTES then
    local format = "%s has %.0f MiB, over the limit of %d MiB; take a part of it with gdal_translate or ogr2ogr"
    parsing.fail(nil, format, name, math.ceil(size / 2 ^ 20), staging.MOST_BYTES / 2 ^ 20)
  end
end

---@param path string
---@return formic.StagedFile
local function map(path)
  local file = C.fmi_file_open(path)
  local size = file >= 0 and tonumber(C.fmi_file_size(file)) or 0
  local wanted = size > 0 and size <= staging.MOST_BYTES
  local bytes = wanted and C.fmi_file_map_copy(file, size) or nil
  local cause = (file < 0 or wanted and bytes == nil) and select(2, io.open(path))
  if file >= 0 then
    C.fmi_file_close(file)
  end
  if cause ~= false then
    parsing.fail(nil, "%s", cause or "there is no memory to read it")
  end
  gdal.own(bytes, function()
    C.fmi_memory_unmap(bytes, size)
  end)
  staging.check_size(path:match("[^/]*$"), size)
  return { bytes = ffi.cast("char *", bytes), size = size, path = path }
end

---Only within `gdal.call`, as long as which the bytes last.
---@param path string
---@return formic.StagedFile[] files The file itself, and then its side files.
function staging.load(path)
  local files = { map(path) }
  for i, side in ipairs(side_files.find(path)) do
    files[i + 1] = map(side.path)
    files[i + 1].ending = side.ending
  end
  return files
end

---Only within `gdal.call`. Extensions are put in lower case.
---@param files formic.StagedFile[]
---@return string name By which GDAL opens the first.
function staging.show(files)
  local base = files[1].path:match("[^/]*$"):gsub("[^%w._\128-\255-]", "_")
  local stem, extension = base:match("^(.*)(%.%w+)$")
  stem = staging.folder() .. (stem or base)
  local name = stem .. (extension or ""):lower()
  for _, file in ipairs(files) do
    local ending = file.ending or "+"
    local shown = ending:find("^%+") and name .. ending:sub(2) or stem .. ending
    G.VSIFCloseL(G.VSIFileFromMemBuffer(shown, file.bytes, file.size, 0))
  end
  return name
end

---@param path string
---@param work fun(name: string, files: formic.StagedFile[]): ...
---@return any ...
function staging.with(path, work)
  return gdal.call(function()
    local files = staging.load(path)
    return work(staging.show(files), files)
  end)
end

return staging
