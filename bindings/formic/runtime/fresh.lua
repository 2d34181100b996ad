-- Compiles a module anew. LuaJIT ties its traces, and the constants in them, to a function's source: code that serves
-- several kinds or layers is fastest when each has a copy.
local core = require("formic.core")

---@param name string A module in this folder.
---@return any
return function(name)
  return core.compile("formic.runtime." .. name)()
end
