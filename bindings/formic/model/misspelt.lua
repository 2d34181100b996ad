-- Serves a request to find the comparisons of an enum field with a string that is none of its names.
local loader = require("formic.runtime.loader")
local session = require("formic.runtime.session")
local text = require("formic.text")

---@class formic.Misspelling
---@field path string
---@field line integer
---@field message string

---The source does not tell whose field is meant, so enums that share a field name pool their names.
---@param model formic.Declarations
---@return table<string, table<string, boolean>> enums The set of names, by field name.
local function enums_of(model)
  local enums, globals = {}, { fields = model.globals }
  for _, owners in ipairs({ { model.space, globals }, model.kinds, model.actions, model.messages }) do
    for _, owner in pairs(owners) do
      for _, field in ipairs(owner.fields) do
        for _, name in ipairs(field.names or {}) do
          enums[field.name] = enums[field.name] or {}
          enums[field.name][name] = true
        end
      end
    end
  end
  return enums
end

---@param request { paths: string[] } Files that this state has rewritten.
---@return formic.Misspelling[]
return function(request)
  local enums, found = enums_of(session.model), {}
  for _, path in ipairs(request.paths) do
    for _, comparison in ipairs(assert(loader.tree(path)).chunk.comparisons) do
      local field, value = comparison.field, comparison.value
      if enums[field] and not enums[field][value] then
        local advice = text.suggest(value, text.names(enums[field]))
        local message = ("the enum `%s` is never %s; %s"):format(field, text.describe(value), advice)
        found[#found + 1] = { path = path, line = comparison.line, message = message }
      end
    end
  end
  return found
end
