-- Makes, lists and removes folders.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local status = require("formic.base.status")

require("formic.base.headers")("src/engine/folders.h")

local folders = {}

---Makes a folder, and those above it.
---@param path string
function folders.make(path)
  status.check(C.fmi_folder_make(path, status.error))
end

---@param path string
function folders.remove(path)
  C.fmi_folder_remove(path)
end

---Makes an empty file that no other process can have made.
---@param prefix string Its path, but for the number at the end.
---@param after integer
---@return integer number The first after that which no file had.
function folders.create_numbered(prefix, after)
  local number, created = after, 0
  while created == 0 do
    number = number + 1
    created = C.fmi_create_file(prefix .. number)
  end
  if created < 0 then
    error(("cannot write %s: %s"):format(prefix .. number, ffi.string(C.fmi_system_error())), 0)
  end
  return number
end

---@return string path Of a temporary folder, which is not made yet.
function folders.temporary()
  local parent = (os.getenv("TMPDIR") or ""):match("^/.*") or "/tmp"
  return ("%s/formic-%s"):format(parent, bit.tohex(C.fmi_random_tag(), 16))
end

---@param folder string
---@return string[] paths Of the plain files under it.
function folders.list(folder)
  local walk, paths = C.fmi_walk_open(folder), {}
  if walk == nil then
    error("no memory to list " .. folder, 0)
  end
  local path = C.fmi_walk_next(walk)
  while path ~= nil do
    paths[#paths + 1] = ffi.string(path)
    path = C.fmi_walk_next(walk)
  end
  C.fmi_walk_close(walk)
  return paths
end

---@param folder string
---@return string[] names Of what is directly in it, in no order. A folder that is not there has none.
function folders.names(folder)
  local listing, names = C.fmi_listing_open(folder), {}
  if listing == nil then
    return names
  end
  local entry = C.fmi_listing_next(listing)
  while entry ~= nil do
    local name = ffi.string(entry)
    names[#names + 1] = name ~= "." and name ~= ".." and name or nil
    entry = C.fmi_listing_next(listing)
  end
  C.fmi_listing_close(listing)
  return names
end

return folders
