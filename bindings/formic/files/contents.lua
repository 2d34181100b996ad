-- Reads, digests, replaces, extends and copies files.
local C = require("formic.base.ffi")
local Draft = require("formic.files.draft")
local Failure = require("formic.base.failure")
local garbage = require("formic.base.garbage")
local paths = require("formic.files.paths")

require("formic.base.headers")("src/formats/formats.h")

local contents = {}

local MIB, PIECE = 2 ^ 20, 2 ^ 16
local LARGEST_SOURCE, LARGEST_DATA = 64 * MIB, 512 * MIB

contents.LARGEST_DATA = LARGEST_DATA

---@param path string
---@param largest? integer By default, the limit for source code.
---@return string? bytes, string? problem
function contents.read(path, largest)
  largest = largest or LARGEST_SOURCE
  local file, problem = io.open(path, "rb")
  if not file then
    return nil, "cannot read " .. problem
  end
  local pieces, size = {}, 0
  local _, cause = file:read(0)
  -- A pipe states no size, and a growing file too small a one.
  local stated = not cause and file:seek("end") or 0
  file:seek("set")
  while not cause and math.max(size, stated) <= largest do
    local piece
    piece, cause = file:read(math.max(stated - size, PIECE))
    if not piece then
      break
    end
    pieces[#pieces + 1], size = piece, size + #piece
  end
  file:close()
  if cause or math.max(size, stated) > largest then
    return nil, ("cannot read %s: %s"):format(path, cause or ("it is larger than %d MiB"):format(largest / MIB))
  end
  garbage.charge(size)
  return #pieces == 1 and pieces[1] or table.concat(pieces)
end

---Reads a data file, and raises if that fails.
---@param path string
---@return string
function contents.load(path)
  local bytes, problem = contents.read(path, LARGEST_DATA)
  return bytes or error(problem, 0)
end

---@param bytes string
---@return string
function contents.digest(bytes)
  return bit.tohex(C.fmi_bytes_digest(bytes, #bytes), 16)
end

---Never leaves half of a file under its name.
---@param path string
---@param bytes string
function contents.replace(path, bytes)
  garbage.charge(#bytes)
  local draft = Draft.open(path)
  draft:write(bytes)
  draft:commit()
end

---@param path string
---@return file*
function contents.append(path)
  local file, problem = io.open(path, "ab")
  return file or Failure.raise("io", "cannot write %s", problem)
end

---Writes to an open file and flushes it, so that nothing is lost however the run ends.
---@param file file*|formic.Continued
---@param name string For the error.
---@param bytes string
function contents.write(file, name, bytes)
  local ok, cause = file:write(bytes)
  if ok then
    ok, cause = file:flush()
  end
  if not ok then
    Failure.raise("io", "cannot write %s: %s", name, cause)
  end
end

---@param from string
---@param to string
function contents.copy(from, to)
  paths.check(C.fmi_file_copy(from, to), to)
end

---@param path string
---@param size integer The bytes that stay.
function contents.cut(path, size)
  paths.check(C.fmi_file_cut(path, size), path)
end

return contents
