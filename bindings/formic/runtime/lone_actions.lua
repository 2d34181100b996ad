-- Marks as `alone` the actions whose `apply` may clone, add to a global or use links. Any two such can tell which came
-- first, so the core does not resolve them in parallel. This goes by the names in the code that an `apply` can reach.
local errors = require("formic.language.errors")
local reachable = require("formic.runtime.reachable")
local util = require("jit.util")

---@param func any A function, or the prototype of one within it.
---@param names table<string, boolean> It gains the strings that the code holds.
local function add_names(func, names)
  for i = 1, util.funcinfo(func).gcconsts do
    local constant = util.funck(func, -i)
    if type(constant) == "string" then
      names[constant] = true
    elseif type(constant) == "proto" then
      add_names(constant, names)
    end
  end
end

---@param apply function
---@param scopes table[] What code reaches only by name: globals, modules, and the methods of each kind.
---@return table<string, boolean> names
local function names_in(apply, scopes)
  local names, found, pending = {}, {}, { apply }
  for _, scope in ipairs(scopes) do
    found[scope] = true
  end
  while pending[1] do
    for value in pairs(reachable(pending, found)) do
      if type(value) == "function" and errors.is_from_model(value) then
        add_names(value, names)
      end
    end
    for _, scope in ipairs(scopes) do
      for name, value in next, scope do
        local holds_code = type(value) == "function" or type(value) == "table"
        pending[#pending + 1] = holds_code and names[name] and not found[value] and value or nil
      end
    end
  end
  return names
end

---@param model formic.Declarations
---@param globals table
---@param modules table
return function(model, globals, modules)
  local scopes = { globals, modules }
  for _, kind in ipairs(model.kinds) do
    scopes[#scopes + 1] = kind.methods
  end
  for _, action in ipairs(model.actions) do
    local names = names_in(action.apply, scopes)
    local uses_links = model.links[1] and (names.link or names.unlink or names.link_to or names.degree)
    action.alone = names.clone or names.increase or uses_links or false
  end
end
