-- What `paint` gives the cells of each feature. Attributes fit a field as they do in `spawn_from`.
local Rows = require("formic.runtime.imports.source_rows")
local errors = require("formic.language.errors")
local headings = require("formic.formats.headings")
local types = require("formic.language.types")
local values = require("formic.runtime.imports.values")
local wording = require("formic.base.wording")

---@param rows formic.SourceRows
---@param field formic.Field
---@return fun(row: integer): number
local function numbering(rows, field)
  local last = field.names and #field.names - 1 or types.named[field.type].high
  if field.type ~= "bool" and last and rows.count > last then
    local advice = field.names and "name an attribute" or 'use a wider type, such as "u32"'
    errors.fail(
      "%s has %d features, but %s.%s holds numbers up to %d; %s",
      rows.path,
      rows.count,
      field.owner,
      field.name,
      last,
      advice
    )
  end
  return function(row)
    return row + 1
  end
end

---@param rows formic.SourceRows
---@param field formic.Field
---@param attribute any
---@return fun(row: integer): number?
local function reading(rows, field, attribute)
  local column = type(attribute) == "string" and rows:find(attribute)
  if not column then
    local advice = wording.suggest(attribute, rows.names)
    return errors.fail("%s has no attribute %s; %s", rows.path, wording.describe(attribute), advice)
  end
  local encode, names = values.encoder(rows, column, field), field.names
  return function(row)
    local value = rows.value(row, column)
    -- As in a grid, a number may stand for the name at that place.
    if names and wording.is_whole(value, 0, #names - 1) and not headings.match(rows.word(row, column), names) then
      return value --[[@as integer]]
    end
    return encode(row)
  end
end

---@param source any
---@param field formic.Field
---@param attribute any
---@return table<integer, number> values By a feature's place in the source, from 1. NaN leaves its cells as they are.
return function(source, field, attribute)
  local rows, list = Rows.of_source(source, "paint"), { [0] = 0 / 0 }
  local value_of = type(attribute) == "nil" and numbering(rows, field) or reading(rows, field, attribute)
  for row = 0, rows.count - 1 do
    list[row + 1] = value_of(row) or list[0]
  end
  return list
end
