-- A file that takes its name only when it is whole. Until then the earlier file stays as it is.
local C = require("formic.ffi")
local ffi = require("ffi")
local places = require("formic.places")

---@class formic.Draft
---@field path string
---@field handle string A path by which a library or another program can write it.
---@field native any The `fmi_draft`.
local Draft = {}
Draft.__index = Draft

---@param path string
---@return formic.Draft
function Draft.open(path)
  local native = ffi.gc(ffi.new("fmi_draft"), C.fmi_draft_discard) --[[@as any]]
  places.check(C.fmi_draft_open(native, path), path)
  return setmetatable({ path = path, handle = ffi.string(native.handle), native = native }, Draft)
end

---@param bytes string
function Draft:write(bytes)
  places.check(C.fmi_draft_write(self.native, bytes, #bytes), self.path)
end

---@param ending? formic.Ending That of the run. If it was cut short, an earlier file stays and this one goes beside it.
function Draft:commit(ending)
  if (ending or "done") ~= "done" and places.is_file(self.path) then
    local partial = places.beside(ffi.string(self.native.place.path), "partial")
    io.stderr:write(("formic: the run was cut short, so %s is left as it was; see %s\n"):format(self.path, partial))
    self.native.place.path = partial:sub(1, C.FMI_PATH_SIZE - 1)
  end
  places.check(C.fmi_draft_commit(self.native, false), self.path)
end

function Draft:discard()
  C.fmi_draft_discard(self.native)
end

---Leaves the draft to be committed or discarded by a finaliser, which may run after the draft's own would have.
function Draft:pin()
  ffi.gc(self.native, nil)
end

---Raises unless a file can be written there.
---@param path string
function Draft.probe(path)
  -- Whoever reads a pipe would take the closing of a trial for the end.
  if select(2, places.find(path)) ~= "special" or places.find(path .. "/.") then
    Draft.open(path):discard()
  end
end

---Starts a file that grows as a run goes on. The earlier one is replaced and not emptied, so claims can put it back.
---@param path string
---@return file*
function Draft.stream(path)
  if select(2, places.find(path)) == "file" then
    Draft.open(path):commit()
  end
  local file, problem = io.open(path, "ab")
  return file or error("cannot write " .. problem, 0)
end

return Draft
