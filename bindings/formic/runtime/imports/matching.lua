-- Finds the column of a source that fills each field, by its heading or as `columns` says.
local array_columns = require("formic.formats.array_columns")
local errors = require("formic.language.errors")
local headings = require("formic.formats.headings")
local wording = require("formic.base.wording")

---A field, or an element of one, and the column that fills it.
---@class formic.Filling
---@field place formic.TableColumn
---@field column integer

---A field's heading, those of an array's elements, or false for none.
---@alias formic.ColumnChoices table<string, string|string[]|false>

local matching = {}

-- These say which row it is or where it lies, so they are no slips for a field such as `mode` or `code`.
local STRUCTURAL = {}
for heading in ("id node from to source target x y z lon lat easting northing"):gmatch("%S+") do
  STRUCTURAL[heading] = true
end

---@param fields formic.Field[]
---@return formic.TableColumn[] places
---@return table<string, formic.TableColumn> by_heading With both spellings of an element.
---@return string[] spellings
local function spell(fields)
  local places, by_heading, spellings = array_columns.spread(fields), {}, {}
  for _, place in ipairs(places) do
    for _, heading in ipairs({ place.heading, place.row and array_columns.bracketed(place) }) do
      by_heading[heading], spellings[#spellings + 1] = by_heading[heading] or place, heading
    end
  end
  return places, by_heading, spellings
end

---@param fields formic.Field[]
---@param names? string[] To add them to.
---@return string[] names What `columns` may have as keys for those fields.
function matching.keys(fields, names)
  names = names or {}
  for _, field in ipairs(fields) do
    names[#names + 1] = field.shape and field.name or nil
  end
  local spellings = select(3, spell(fields))
  return table.move(spellings, 1, #spellings, #names + 1, names)
end

---@param verb string
---@param choices any
---@param keys string[]
---@return formic.ColumnChoices
function matching.check(verb, choices, keys)
  if type(choices) == "nil" then
    return {}
  elseif type(choices) ~= "table" or choices[1] ~= nil then
    local format = '%s needs `columns` as a table of field = heading, such as { age = "years" }, got %s'
    errors.fail(format, verb, type(choices) == "table" and "a list" or wording.describe(choices))
  end
  local unknown = wording.unknown_option(choices, keys, "field")
  if unknown then
    errors.fail("`columns` is a table of field = heading, but what %s fills %s", verb, unknown)
  end
  return choices
end

---@param rows formic.SourceRows
---@param key string
---@param heading any What `columns` gives for the key.
---@return integer|false column
function matching.chosen(rows, key, heading)
  if heading ~= false and type(heading) ~= "string" then
    errors.fail("`columns` needs a heading or false for `%s`, got %s", key, wording.describe(heading))
  end
  return heading ~= false
    and (rows.count > 0 or #rows.names > 0) -- an empty list, or an empty GeoJSON file, has no headings to check
    and (
      rows:find(heading)
      or rows:fail(nil, "there is no column %s; %s", wording.describe(heading), wording.suggest(heading, rows.names))
    )
end

---@param rows formic.SourceRows
---@param places formic.TableColumn[]
---@param choices formic.ColumnChoices
---@return table<formic.TableColumn, integer|false> columns For the places that `choices` speaks of.
local function choose(rows, places, choices)
  local columns, counts = {}, {}
  for _, place in ipairs(places) do
    local name, heading = place.field.name, choices[place.heading]
    if heading == nil and place.row then
      heading = choices[array_columns.bracketed(place)]
    end
    local whole = place.row and choices[name]
    counts[name] = (counts[name] or 0) + 1
    if heading == nil and place.row and whole ~= nil then
      local shape = assert(place.field.shape)
      local room = shape.length * (shape.columns or 1)
      if whole and (type(whole) ~= "table" or #whole > room) then
        errors.fail("`%s` is an array, so `columns` needs a list of up to %d headings for it, or false", name, room)
      end
      heading = whole and whole[counts[name]] or false
    end
    if heading ~= nil then
      columns[place] = matching.chosen(rows, place.heading, heading)
    end
  end
  return columns
end

---@param heading string It stands for none of the places.
---@param places formic.TableColumn[]
---@param choices formic.ColumnChoices
---@return formic.Field? array The one that it seems to be an element of.
---@return string? advice
local function array_meant(heading, places, choices)
  local folded, first, last = heading:lower():gsub(" ", "_"), nil, nil
  for _, place in ipairs(places) do
    local name = place.field.name
    local is_meant = place.row and folded:sub(1, #name) == name:lower() and folded:find("^[%d_.%[%]]*$", #name + 1)
    if is_meant and choices[name] == nil and (not first or first.field == place.field) then
      first, last = first or place, place
    end
  end
  if first and last then
    local format = "the columns of its %s go from %s to %s"
    return first.field, format:format(first.field.shape.form, first.heading, last.heading)
  end
end

---@param owner string
---@param rows formic.SourceRows
---@param unused string[]
---@param places formic.TableColumn[]
---@param columns table<formic.TableColumn, integer|false>
---@param choices formic.ColumnChoices
local function refuse_slips(owner, rows, unused, places, columns, choices)
  local format, unfilled = "%s has no field %s; %s", {}
  for _, heading in ipairs(unused) do
    local array, advice = array_meant(heading, places, choices)
    if array then
      advice = ("%s; to choose them, give the columns { %s = { HEADING, ... } }"):format(advice, array.name)
      rows:fail(nil, format, owner, wording.describe(heading), advice)
    end
  end
  for _, place in ipairs(places) do
    unfilled[#unfilled + 1] = columns[place] == nil and place.heading or nil
  end
  local heading, name = headings.misspelt(unused, unfilled)
  if heading then
    local advice = 'did you mean "%s"? If so, give the columns { %s = %s }; if not, { %s = false }'
    local shown = wording.describe(heading)
    rows:fail(nil, format, owner, shown, advice:format(name, name, shown, name))
  end
end

---A column that fills nothing is passed over, unless it looks like a slip.
---@param owner string Such as "a person".
---@param fields formic.Field[]
---@param rows formic.SourceRows
---@param choices formic.ColumnChoices
---@return formic.Filling[] fillings In the order of the fields and their elements.
function matching.fillings(owner, fields, rows, choices)
  local places, by_heading, spellings = spell(fields)
  local columns, by_name, used, unused, fillings = choose(rows, places, choices), {}, {}, {}, {}
  for _, heading in pairs(choices) do
    for _, one in ipairs(type(heading) == "table" and heading or { heading }) do
      used[type(one) == "string" and rows:find(one) or 0] = true
    end
  end
  for column, heading in ipairs(rows.names) do
    local place = by_heading[heading] or by_heading[headings.match(heading, spellings)]
    if not place then
      unused[#unused + 1] = not (used[column] or STRUCTURAL[heading:lower()]) and heading or nil
    elseif by_name[place] then
      rows:fail(nil, 'two columns stand for "%s"', place.heading)
    elseif columns[place] == nil then
      columns[place], by_name[place] = column, true
    end
  end
  refuse_slips(owner, rows, unused, places, columns, choices)
  local totals = rows.totals
  for _, place in ipairs(places) do
    fillings[#fillings + 1] = columns[place] and { place = place, column = columns[place] } or nil
    totals = totals and not (totals.column and columns[place] == totals.column) and totals or nil
  end
  if totals then
    errors.fail("%s:%d: %s", rows.path, totals.line, totals.message)
  end
  return fillings
end

return matching
