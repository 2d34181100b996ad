-- The methods that a model gives its kinds, as in `function Wolf:hunt(world)`.
--
-- A method hides a verb of its name, except in its own text. The parser marks each call that stands in a function of
-- the same name with the line on which that function ends, and a kind knows where each of its methods ends.
local depth = require("formic.language.depth")
local errors = require("formic.language.errors")
local verbs = require("formic.language.verbs")
local wording = require("formic.base.wording")

local kind_methods = {
  ---@type table<string, boolean> Those of all kinds.
  names = {},
}

---@param kind formic.KindDeclaration
---@param name string
---@return string? owner What has the name already.
local function owner_of(kind, name)
  for _, field in ipairs(kind.fields) do
    if field.name == name then
      return "one of its fields"
    end
  end
  if kind.methods[name] then
    return "a method that ends at " .. kind.method_ends[name]
  end
  local row = verbs.of.kind[name] or verbs.of.entity[name]
  return (name:find("^_") or row and row.member) and "something of the engine's" or nil
end

---@param kind formic.KindDeclaration
---@param name string
---@param func function
function kind_methods.define(kind, name, func)
  local owner = owner_of(kind, name)
  if owner then
    errors.fail('the kind "%s" cannot have a method `%s`, which names %s; choose another name', kind.name, name, owner)
  end
  local info = debug.getinfo(func, "S")
  kind.methods[name], kind.method_ends[name] = func, ("%s:%d"):format(info.source:sub(2), info.lastlinedefined)
  kind.members[name], kind_methods.names[name] = func, true
end

---@param kind formic.KindDeclaration
---@param name any
---@param within? string Where the function ends that the call is marked with.
---@return function? method Nil if the name means something else there.
function kind_methods.find(kind, name, within)
  return kind.method_ends[name] ~= within and kind.methods[name] or nil
end

---What is said of a name that a view lacks.
---@param label string
---@param key any
---@param role string The subject of the view's verbs.
---@param fields string[]
---@param methods? table<string, function>
---@return string
function kind_methods.lacking(label, key, role, fields, methods)
  local readable, called = {}, {}
  for name, row in pairs(verbs.of[role] or {}) do
    (row.member and readable or called)[name] = true
  end
  for name in pairs(methods or {}) do
    called[name] = true
  end
  for _, name in ipairs(fields) do
    readable[name], called[name] = true, nil
  end
  local choices = wording.names(readable)
  for _, name in ipairs(wording.names(called)) do
    choices[#choices + 1] = name
  end
  local advice = (depth.lacking[role] or {})[key]
    or wording.suggest(key, choices, role ~= "world" and wording.names(readable) or nil)
  return ("%s has no field or verb %s; %s"):format(label, wording.describe(key), advice)
end

return kind_methods
