-- The objects that declarations return. Each is empty while the model loads, and is filled in once its world is open.
local constants = require("formic.base.constants")
local errors = require("formic.language.errors")
local order = require("formic.language.order")
local wording = require("formic.base.wording")

local handles = {}

---What to do in place of calling one, by its role.
---@type table<string, string>
local IN_PLACE_OF_A_CALL = {
  kind = "make an entity with world:spawn",
  ["link kind"] = "make a link with self:link(Link, other)",
  event = "schedule it with its `after` or `at`",
  channel = "use its `sample` or `deposit`",
  ["rally field"] = "use its `sample` or `deposit`",
}

---@param role string
---@param label string
---@return string? complaint If that is the role of a handle that cannot be called.
function handles.uncallable(role, label)
  return IN_PLACE_OF_A_CALL[role] and ("%s cannot be called; %s"):format(label, IN_PLACE_OF_A_CALL[role])
end

---@param role string
---@param name string
---@param meta? table
---@return any handle, table members
function handles.new(role, name, meta)
  local label, members = ('the %s "%s"'):format(role, name), { _role = role, name = name }
  meta = meta or {}
  function meta.__tostring()
    return label
  end
  meta.__newindex = meta.__newindex or function()
    errors.fail("%s cannot be changed", label)
  end
  meta.__call = meta.__call or function()
    errors.fail("%s", handles.uncallable(role, label))
  end
  local handle = constants(members, function(key)
    local known = {}
    for _, member in ipairs(wording.names(members)) do
      known[#known + 1] = not member:find("^_") and member or nil
    end
    errors.fail("%s has no %s; %s", label, wording.describe(key), wording.suggest(key, known))
  end, meta)
  order.register(handle)
  return handle, members
end

---@param value any
---@param role string
---@return boolean
function handles.is(value, role)
  return type(value) == "cdata" and value._role == role
end

---@param what string
function handles.too_early(what)
  errors.fail("%s cannot be used while the model loads; use it in model:setup or a layer", what)
end

return handles
