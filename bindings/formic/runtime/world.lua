-- The `world` that callbacks are given, and its store.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local methods = require("formic.runtime.methods")
local session = require("formic.language.session")
local view = require("formic.runtime.view")

local context = session.context

---@param owner any A kind, or the cells.
---@return table views Those that the running callback gets.
local function views(owner)
  return context.mode <= C.FMI_MEASURE and owner._full or owner._other
end

-- A chain of functions, since a loop would end the trace.
local find = function(_)
  return nil
end
for _, declaration in ipairs(session.model.kinds) do
  local kind, otherwise = declaration.handle, find
  find = function(id)
    local slot = C.fmi_find(kind._pointer, id)
    if slot >= 0 then
      return (views(kind).make(slot))
    end
    return (otherwise(id))
  end
end

---An object must be made after its type's methods are set, and its verbs must know it.
---@param role formic.Subject
---@param members table Those of its receiver.
---@return any
local function the_only(role, members)
  local ctype = ffi.typeof("struct {}")
  members.label = "the " .. role
  view.define(ctype, { role = role, on = methods.receiver(members) })
  members.handle = ctype()
  return members.handle
end

return the_only("world", {
  views = views,
  find = find,
  fetch = methods.fetch,
  globals = session.globals,
  store = the_only("store", {}),
  messages = session.model.messages,
  -- Most models use none of these, and need not wait for them to load.
  search = function()
    return require("formic.runtime.path_search")
  end,
  grids = function()
    return require("formic.runtime.grids")
  end,
  places = function()
    return require("formic.runtime.places")
  end,
  imports = function()
    return require("formic.runtime.imports.apply")
  end,
})
