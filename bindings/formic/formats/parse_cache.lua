-- The contents of data files, parsed once and shared by all Lua states of the process: see src/formats/shared.h.
local C = require("formic.base.ffi")
local contents = require("formic.files.contents")
local ffi = require("ffi")
local sharing = require("formic.formats.sharing")
local side_files = require("formic.formats.side_files")

local parse_cache = {}

local LARGE, SETTLED = 2 ^ 20, 2 -- bytes, and seconds since a change, after which another would show in the stamp
local about = ffi.new("fmi_file_info") --[[@as any]]

---@type table<string, { stamp: string, digest: string }> By path.
local large = {}

---A large file is hashed once for all threads.
---@param path string
---@return string
local function digest_of(path)
  if C.fmi_file_stat(path, about) ~= 0 or about.size < LARGE or tonumber(about.changed) / 1e9 > os.time() - SETTLED then
    return bit.tohex(C.fmi_file_digest(path), 16)
  end
  local stamp = ("digest of %s %s"):format(path, C.fmi_file_stamp(path))
  if not large[path] or large[path].stamp ~= stamp then
    large[path] = sharing.find(stamp)
      or sharing.publish(stamp, { stamp = stamp, digest = bit.tohex(C.fmi_file_digest(path), 16) })
  end
  return large[path].digest
end

parse_cache.file_digest = digest_of

---@param path string
---@return string digest Of what the file and its side files hold now; zeros if it is missing, or is no regular file.
function parse_cache.digest(path)
  local parts = { digest_of(path) }
  for _, side in ipairs(side_files.find(path)) do
    parts[#parts + 1] = side.ending .. digest_of(side.path)
  end
  return parts[2] and contents.digest(table.concat(parts)) or parts[1]
end

---Fails if the file or a side file is over the limit, before any time goes to its digest.
---@param path string
---@return string stamp It changes whenever one of them does.
function parse_cache.stamp(path)
  local stamp = ""
  for _, file in ipairs({ { path = path }, unpack(side_files.find(path)) }) do
    if C.fmi_file_stat(file.path, about) == 0 and about.size > contents.LARGEST_DATA then
      error(("cannot read %s: it is larger than %d MiB"):format(file.path, contents.LARGEST_DATA / 2 ^ 20), 0)
    end
    stamp = stamp .. tostring(C.fmi_file_stamp(file.path))
  end
  return stamp
end

---@param choice? formic.Choice
---@return string variant Empty for the usual way to read a file.
function parse_cache.variant(choice)
  local chosen = choice and (choice.layer or choice.band or choice.reader)
  local part = choice and chosen and (" %q %s %s"):format(choice.layer or "", choice.band, choice.reader) or ""
  local ends = choice and choice.ends
  part = ends and ("%s ends %q %q %s"):format(part, ends.from, ends.to, ends.required) or part
  return choice and choice.crs ~= nil and ("%s crs %q"):format(part, tostring(choice.crs)) or part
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
