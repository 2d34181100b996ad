-- Where paths lead, and which names are free.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local status = require("formic.base.status")

require("formic.base.headers")("src/engine/folders.h")

local paths = {}

local TYPES = { [0] = "free", "file", "redirected", "special" }
local place = ffi.new("fmi_location") --[[@as any]]

---@param errno integer
---@param path string
function paths.check(errno, path)
  status.check(C.fmi_write_status(errno, path, status.error))
end

---@param path string
---@return string? name Absolute and without links, if there is or could be a plain file; nil if the path leads nowhere.
---@return "free"|"file"|"redirected"|"special"|nil type See src/os/draft.h.
function paths.find(path)
  if C.fmi_location_find(place, path) == 0 then
    return ffi.string(place.path), TYPES[tonumber(place.type)]
  end
end

---@param path string
---@return boolean
function paths.is_file(path)
  return select(2, paths.find(path)) == "file"
end

---@param path string
---@return boolean Whether nothing is there.
function paths.is_free(path)
  return (select(2, paths.find(path)) or "free") == "free"
end

---@param path string
---@return boolean Whether anything there can be opened for reading.
function paths.exists(path)
  local file = io.open(path, "rb")
  return file ~= nil and file:close() ~= nil
end

---@param path string
---@return integer size -1 if there is no such file.
function paths.size(path)
  local file = paths.is_file(path) and io.open(path, "rb")
  if not file then
    return -1
  end
  local size = file:seek("end")
  file:close()
  return size
end

---@param path string
---@return string extension In lower case, without its dot.
function paths.extension(path)
  return (path:match("%.(%w+)$") or ""):lower()
end

---@param path string
---@param tag string
---@return string path Of a file that is not there yet, such as a-TAG.csv or a-TAG-2.csv for a.csv.
function paths.beside(path, tag)
  local stem, ending = path:match("^(.*[^/])(%.[^./]*)$")
  local candidate, count = ("%s-%s%s"):format(stem or path, tag, ending or ""), 1
  while not paths.is_free(candidate) do
    count = count + 1
    candidate = ("%s-%s-%d%s"):format(stem or path, tag, count, ending or "")
  end
  return candidate
end

return paths
