-- The contents of data files, parsed once and shared by all Lua states of the process: see src/formats/shared.h.
local C = require("formic.base.ffi")
local contents = require("formic.files.contents")
local ffi = require("ffi")
local sharing = require("formic.formats.sharing")
local side_files = require("formic.formats.side_files")

local parse_cache = { derive = require("formic.formats.derived") }

---@param path string
---@return string digest Of what the file and its side files hold now; zeros if it is missing, or is no regular file.
function parse_cache.digest(path)
  local parts = { bit.tohex(C.fmi_file_digest(path), 16) }
  for _, side in ipairs(side_files.find(path)) do
    parts[#parts + 1] = side.ending .. bit.tohex(C.fmi_file_digest(side.path), 16)
  end
  return parts[2] and contents.digest(table.concat(parts)) or parts[1]
end

---@param path string
---@return string stamp It changes whenever the file or a side file does.
function parse_cache.stamp(path)
  local stamp = tostring(C.fmi_file_stamp(path))
  for _, side in ipairs(side_files.find(path)) do
    stamp = stamp .. tostring(C.fmi_file_stamp(side.path))
  end
  return stamp
end

---@param choice? formic.Choice
---@return string variant Empty for the usual way to read a file.
function parse_cache.variant(choice)
  local chosen = choice and (choice.layer or choice.band or choice.reader)
  return choice and chosen and (" %q %s %s"):format(choice.layer or "", choice.band, choice.reader) or ""
end

---The extension can decide how the same bytes are read.
---@param path string
---@param digest string
---@param variant? string
---@return string
local function key_of(path, digest, variant)
  local is_tile = path:lower():find("%.hgt$") -- whose name is its place
  return digest .. (path:match(is_tile and "[^/]*$" or "%.%w+$") or "") .. (variant or "")
end

---Keeps a file's content from being freed, until `parse_cache.release` or the garbage collector lets go of it.
---@param path string
---@param digest string
---@param variant? string
---@return any? block Nil if no state has that content.
---@return number bytes
function parse_cache.hold(path, digest, variant)
  local block = C.fmi_shared_find(key_of(path, digest, variant))
  if block == nil then
    return nil, 0
  end
  return ffi.gc(block, C.fmi_shared_release), tonumber(C.fmi_shared_size(block)) --[[@as number]]
end

---@param block any
function parse_cache.release(block)
  C.fmi_shared_release(ffi.gc(block, nil))
end

---@param path string
---@param digest string
---@param variant? string
---@return formic.Content? content Nil if no state has it.
function parse_cache.find(path, digest, variant)
  return sharing.find(key_of(path, digest, variant))
end

---@param path string
---@param digest string
---@param variant? string
---@param content formic.Content It gains its `key`, as do a network's sheets.
---@return formic.Content content
function parse_cache.publish(path, digest, variant, content)
  content.key = key_of(path, digest, variant)
  if content.edges then
    content.nodes.key, content.edges.key = content.key .. " nodes", content.key .. " edges"
  end
  return sharing.publish(content.key, content)
end

return parse_cache
