-- Turns the cells of a source into the numbers that fields store.
local C = require("formic.base.ffi")
local headings = require("formic.formats.headings")
local parsing = require("formic.formats.parsing")
local types = require("formic.language.types")
local wording = require("formic.base.wording")

local values = {}

local TRUTHS = { ["1"] = true, ["0"] = false, yes = true, no = false, ["true"] = true, ["false"] = false }
local WIDENING = { "u8", "i8", "u16", "i16", "u32", "i32", "f64" }
local UNBOUNDED = { inf = math.huge, infinity = math.huge, ["-inf"] = -math.huge, ["-infinity"] = -math.huge }
local LONGEST_WHOLE = 2 ^ 53

-- A rounded name is another's.
local NAMING = { node = true, id = true, osmid = true, osm_id = true, osm_way_id = true, from = true, to = true }

---Codes with a leading zero are text, and so are all the values of some files.
---@param value formic.SheetValue
---@return formic.SheetValue value A number, if it spells one that loses no digit.
function values.number(value)
  if type(value) ~= "string" then
    return value
  end
  local number = parsing.number(value)
  if not number then
    return UNBOUNDED[value:lower()] or value
  end
  return math.abs(number) >= LONGEST_WHOLE and value:find("^%-?%d+$") and value or number
end

---Blanks inside quotes are part of a text, but of no value that a field holds.
---@param value formic.SheetValue
---@return formic.SheetValue
local function unpadded(value)
  if type(value) ~= "string" then
    return value
  end
  return value:find("%S") and parsing.trim(value) or nil
end

---@param rows formic.SourceRows
---@param column integer
---@param field formic.Field
---@return fun(row: integer): formic.SheetValue read Gives a cell as the sort of value that the field takes, if it can.
local function reader(rows, column, field)
  local value_at, word_at, names, known = rows.value, rows.word, field.names, {}
  if names then
    return function(row)
      local word = word_at(row, column)
      known[word] = known[word] or headings.match(word, names)
      return known[word] or unpadded(value_at(row, column))
    end
  elseif field.type == "bool" then
    return function(row)
      local value = unpadded(value_at(row, column))
      local truth = TRUTHS[value == 1 and "1" or value == 0 and "0" or type(value) == "string" and value:lower()]
      if truth ~= nil then
        return truth
      end
      return value
    end
  end
  return function(row)
    return (values.number(unpadded(value_at(row, column))))
  end
end

---@param read fun(row: integer): formic.SheetValue
---@param count integer
---@return string type The first that holds all the numbers of a column.
local function type_for(read, count)
  local place = 1
  for row = 0, count - 1 do
    local value = read(row)
    while type(value) == "number" do
      local type = types.named[WIDENING[place]]
      if type.encode(value, types.domain({ type = type.name })) then
        break
      end
      place = place + 1
    end
  end
  return WIDENING[place]
end

---@param field formic.Field
---@param value formic.SheetValue It does not fit.
---@param read fun(row: integer): formic.SheetValue
---@param count? integer Nil for a column of names, whose next version may have longer ones.
---@return string
local function advice(field, value, read, count)
  if field.names or field.heading or field.type == "id" then
    return ""
  elseif type(value) == "number" then
    return ('; "%s" would hold the column'):format(count and type_for(read, count) or "f64")
  end
  return type(value) == "boolean" and '; "bool" would hold it'
    or type(value) == "string" and value:find("^%-?%d+$") and "; no type keeps so many digits"
    or ("; text fits only an enum that lists it, and the columns { %s = false } leave the field out"):format(field.name)
end

---@param rows formic.SourceRows
---@param column integer
---@param field formic.Field
---@param is_key? boolean
---@return fun(row: integer): number? stored Nil for a missing value. It fails if the value does not fit.
function values.encoder(rows, column, field, is_key)
  local read, encode, domain = reader(rows, column, field), types.encoder(field), types.domain(field)
  local heading = rows.names[column]
  local is_name = is_key or NAMING[heading:lower()]
  local exact = is_name and field.type == "f32"
  return function(row)
    local value = read(row)
    if value == nil then
      return nil
    end
    local stored, why = encode(value, domain)
    if exact and stored and stored ~= value and value % 1 == 0 then
      stored, why = nil, ("f32 would round it to %s"):format(wording.number(stored))
    end
    if not stored then
      local origin = headings.match(heading, { field.name }) and ""
        or (" (column %s)"):format(wording.describe(heading))
      local more = why and why:find("; use ") and "" or advice(field, value, read, not is_name and rows.count or nil)
      rows:fail(row, "%s%s%s", types.misfit(field, value, why), more, origin)
    end
    return stored
  end
end

---@param fillings formic.Filling[]
---@param fields formic.Field[]
---@return { field: integer, element: integer, filling?: formic.Filling }[] targets A list's length follows its items.
local function targets_of(fillings, fields)
  local numbers, targets = {}, {}
  for i, field in ipairs(fields) do
    numbers[field] = i - 1
  end
  for i, filling in ipairs(fillings) do
    local place, shape = filling.place, filling.place.field.shape
    local element = shape and (place.row - 1) * (shape.columns or 1) + (place.column or 1) - 1 or 0
    targets[#targets + 1] = { field = numbers[place.field], element = element, filling = filling }
    if shape and shape.form ~= "array" and not (fillings[i + 1] and fillings[i + 1].place.field == place.field) then
      targets[#targets + 1] = { field = numbers[place.field], element = C.FMI_LIST_LENGTH }
    end
  end
  return targets
end

---Fills in all of an `fmi_import_rows` but its points.
---@param block formic.PlanBlock
---@param out any
---@param rows formic.SourceRows
---@param fields formic.Field[]
---@param fillings formic.Filling[]
---@param key? formic.Field
function values.plan(block, out, rows, fields, fillings, key)
  local targets = targets_of(fillings, fields)
  local count, width = rows.count, #targets
  local list, numbers, lines
  out.count, out.width, out.unit = count, width, block:text(rows.unit)
  list, out.targets = block:array("fmi_import_target", width)
  numbers, out.values = block:array("double", count * width)
  lines, out.lines = block:array("uint32_t", count)
  for row = 0, count - 1 do
    lines[row] = rows.line(row)
  end
  local lengths = {}
  for i, target in ipairs(targets) do
    list[i - 1].field, list[i - 1].element = target.field, target.element
    local place = target.filling and target.filling.place
    local field = place and place.field
    local encode = place and values.encoder(rows, target.filling.column, field, field == key)
    local form = field and field.shape and field.shape.form ~= "array" and field.shape.form
    for row = 0, count - 1 do
      local stored = not encode and lengths[row] or encode and encode(row)
      if stored and form and place then
        local length = lengths[row] or 0
        if place.row > length + 1 and field.type ~= "id" then
          local format = "%s has a value, but item %d of that %s has none; only its last items may be empty"
          rows:fail(row, format, place.heading, length + 1, form)
        end
        lengths[row] = place.row
      end
      numbers[row * width + i - 1] = stored or 0
    end
    lengths = encode and lengths or {}
  end
end

return values
