-- Loads a folder of modules that each add to the same thing, such as the commands.
local core = require("formic.core")

---@param package string Such as "formic.cli.commands".
---@return any[] modules In order of name.
---@return string[] names
return function(package)
  local modules, names = {}, {}
  for i, path in ipairs(core.list("bindings/" .. package:gsub("%.", "/") .. "/")) do
    names[i] = path:match("([^/]+)%.lua$")
    modules[i] = require(package .. "." .. names[i])
  end
  return modules, names
end
