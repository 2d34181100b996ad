-- Spawns an entity for each row of a table.
local array_columns = require("formic.formats.array_columns")
local csv = require("formic.formats.csv")
local data_files = require("formic.runtime.data_files")
local errors = require("formic.language.errors")
local given_arrays = require("formic.runtime.given_arrays")
local no_space = require("formic.language.no_space")
local session = require("formic.language.session")
local wording = require("formic.base.wording")

local TRUTHS = { ["1"] = true, ["0"] = false, yes = true, no = false, ["true"] = true, ["false"] = false }
local BUILT_IN = { x = { name = "x" }, y = { name = "y" }, id = { name = "id" } }
BUILT_IN.z = session.space.depth and { name = "z" } or nil

---@param kind any
---@param heading string It stands for none of the places.
---@param places formic.TableColumn[]
---@return string complaint
local function unknown(kind, heading, places)
  local folded, names, first, last = heading:lower():gsub(" ", "_"), {}, nil, nil
  for _, place in ipairs(places) do
    local name = place.field.name
    local is_meant = place.row and folded:sub(1, #name) == name:lower() and folded:find("^[%d_.%[%]]*$", #name + 1)
    if is_meant and (not first or first.field == place.field) then
      first, last = first or place, place
    end
    names[#names + 1] = names[#names] ~= name and name or nil
  end
  local advice = first
    and last
    and ("the columns of its %s go from %s to %s"):format(first.field.shape.form, first.heading, last.heading)
  advice = advice or wording.suggest(heading, names)
  return ("a %s has no field %s; %s"):format(kind.name, wording.describe(heading), advice)
end

---@param kind any
---@param sheet formic.Sheet
---@param path string
---@return formic.TableColumn[] places What each column stands for.
local function match_columns(kind, sheet, path)
  local fields, matched, seen = { BUILT_IN.x, BUILT_IN.y, BUILT_IN.id, BUILT_IN.z }, {}, {}
  for _, column in ipairs(kind._columns.list) do
    fields[#fields + 1] = column.field
  end
  local places, by_heading, headings = array_columns.spread(fields), {}, {}
  for _, place in ipairs(places) do
    for _, heading in ipairs({ place.heading, place.row and array_columns.bracketed(place) }) do
      by_heading[heading], headings[#headings + 1] = by_heading[heading] or place, heading
    end
  end
  for number, heading in ipairs(sheet.names) do
    local place = by_heading[heading] or by_heading[csv.match(heading, headings)]
    if not place then
      errors.fail("%s:%d: %s", path, sheet.line, unknown(kind, heading, places))
    elseif session.space.absent and session.space.sizes[place.heading] then
      errors.fail("%s:%d: %s", path, sheet.line, no_space.complaint("the column " .. place.heading, "take it out"))
    elseif seen[place.heading] then
      errors.fail('%s:%d: two columns stand for "%s"', path, sheet.line, place.heading)
    end
    matched[number], seen[place.heading] = place, true
  end
  if BUILT_IN.z and not (seen.x and seen.y and seen.z) then
    errors.fail("%s:%d: the space has a depth, so spawn_from needs the columns x, y and z", path, sheet.line)
  elseif not (seen.x and seen.y or session.space.absent) then
    errors.fail("%s:%d: spawn_from needs the columns x and y", path, sheet.line)
  end
  return matched
end

---@param field formic.Field
---@param word string
---@param value any
---@return any
local function convert(field, word, value)
  if field.names then
    return csv.match(word, field.names) or value
  elseif field.type == "bool" and TRUTHS[word:lower()] ~= nil then
    return TRUTHS[word:lower()]
  end
  return value
end

---@param places formic.TableColumn[]
---@param words string[]
---@param values formic.SheetValue[]
---@return table fields, table at
local function read_row(places, words, values)
  local fields, at, ends, arrays = {}, {}, {}, {}
  for number, place in ipairs(places) do
    local field, name = place.field, place.field.name
    local value = convert(field, words[number], values[number])
    if BUILT_IN[name] then
      at[name] = value
    elseif not place.row then
      fields[name] = value
    elseif value ~= nil then
      arrays[#arrays + 1] = not fields[name] and field or nil
      fields[name] = given_arrays.put(fields[name], field, value, place.row, place.column)
      ends[name] = ends[name] and ends[name].row > place.row and ends[name] or place
    end
  end
  for _, field in ipairs(arrays) do
    local list, last = fields[field.name], ends[field.name]
    for i = 1, field.shape.form ~= "array" and field.type ~= "id" and last.row or 0 do
      if list[i] == nil then
        local format = "%s has a value, but item %d of that %s has none; only its last items may be empty"
        errors.fail(format, last.heading, i, field.shape.form)
      end
    end
  end
  return fields, at
end

---@param world any
---@param kind any
---@param fields table
---@param at table
local function spawn(world, kind, fields, at)
  local arguments = {}
  for i, axis in ipairs(session.space.absent and {} or session.space.axes) do
    arguments[i] = at[axis] or ""
  end
  arguments[#arguments + 1] = fields
  if not world:spawn(kind, unpack(arguments)) then
    local place = table.concat(arguments, ", ", 1, #arguments - 1)
    errors.fail("cannot spawn a %s at %s: that cell is rock or taken", kind.name, place)
  end
end

---@param world any
---@param kind any
---@param path any
---@return integer count
return function(world, kind, path)
  if type(path) ~= "string" then
    errors.fail("spawn_from needs the path of a CSV file, got %s", wording.describe(path))
  end
  local sheet, found = data_files.load(path)
  if not sheet.names then
    errors.fail("%s:1: spawn_from needs a table whose header names x, y and fields, but this is a grid", found)
  end
  ---@cast sheet formic.Sheet
  local places = match_columns(kind, sheet, found)
  local function take(words, values)
    spawn(world, kind, read_row(places, words, values))
  end
  for line, words, values in require("formic.formats.sheet").rows(sheet) do
    local ok, problem = pcall(take, words, values)
    if not ok then
      errors.fail("%s:%d: %s", found, line, require("formic.base.failure").of(problem).text)
    end
  end
  return sheet.count
end
