-- The save from which every run of a sweep branches off.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local saves = require("formic.engine.saves")
local status = require("formic.base.status")

---@class formic.Branch
---@field path string
---@field digest string
---@field tick integer
---@field params table<string, formic.ParamValue>
---@field snapshot any
---@field bytes any The `fmi_blob` that the snapshot lies in.
local Branch = {}
Branch.__index = Branch

---The workers share a copy, so that nothing which becomes of the file can change the later runs.
---@param path string
---@return formic.Branch
function Branch.read(path)
  local mapped, out = saves.read(path), ffi.new("fmi_snapshot *[1]")
  local bytes = ffi.new("fmi_blob") --[[@as any]]
  local code = C.fmi_blob_set(bytes, mapped.mapping, mapped.mapped, status.error)
  C.fmi_snapshot_free(ffi.gc(mapped, nil))
  status.check(code)
  status.check(C.fmi_save_unpack(bytes.data, bytes.size, false, out, status.error))
  local branch = { path = path, bytes = bytes, snapshot = out[0], tick = tonumber(out[0].tick) }
  if branch.snapshot.stopped ~= 0 then
    error(
      ("the model had stopped at tick %.0f in %s, so no run would go on; save it sooner"):format(branch.tick, path),
      0
    )
  end
  branch.digest, branch.params = bit.tohex(C.fmi_bytes_digest(bytes.data, bytes.size), 16), saves.params(out[0])
  return setmetatable(branch, Branch)
end

---Takes the place of the setup.
---@param engine formic.Engine
---@param seed integer
---@return string? dropped What the save holds and the model has no place for.
function Branch:start(engine, seed)
  local ok, result = pcall(saves.branch, engine, self.snapshot, seed)
  if not ok then
    error(("cannot load %s: %s"):format(self.path, result), 0)
  end
  return result
end

return Branch
