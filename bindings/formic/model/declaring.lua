-- What the files in declarations/ share.
local check = require("formic.language.check")
local errors = require("formic.language.errors")

local declaring = {}

---@param list { name: string }[]
---@param name any
---@param what string
---@return string name
function declaring.unused(list, name, what)
  check.name(name, "model:" .. what)
  for _, item in ipairs(list) do
    if item.name == name then
      errors.fail('the %s "%s" is declared twice', what, name)
    end
  end
  return name
end

---Kinds of entity and of link are named in the same places: in errors, reports and drivers.
---@param others { name: string }[] The declarations of the other sort.
---@param name string
function declaring.unshared(others, name)
  for _, other in ipairs(others) do
    if other.name == name then
      errors.fail('a kind and a link kind are both called "%s"; give one of them another name', name)
    end
  end
end

---@param model formic.Declarations
---@param func any
---@param what string
---@return function
function declaring.callback(model, func, what)
  table.insert(model.callbacks, check.type(func, "function", what))
  return func
end

---@param model formic.Declarations
---@param handle any
---@return formic.KindDeclaration?
function declaring.kind_of(model, handle)
  for _, kind in ipairs(model.kinds) do
    if rawequal(kind.handle, handle) then
      return kind
    end
  end
end

---@param model formic.Declarations
---@param handle any
---@return formic.LinkDeclaration?
function declaring.link_of(model, handle)
  for _, link in ipairs(model.links) do
    if rawequal(link.handle, handle) then
      return link
    end
  end
end

return declaring
