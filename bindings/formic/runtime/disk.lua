-- A model's way to the disk.
local copy = require("formic.copy")

local disk = {
  ---@type table<string, boolean> The data files that this state has read.
  read = {},
}

---Called before a data file is read.
---@param path string
function disk.reading(path)
  disk.read[path] = true
end

---@return table io, table os The libraries as a model sees them.
function disk.libraries()
  return copy(io), copy(os)
end

return disk
