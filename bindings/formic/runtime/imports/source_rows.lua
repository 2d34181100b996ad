-- The rows that a verb takes from its source: those of a file, some of them, or records of the model's own.
local copy = require("formic.base.copy")
local data_files = require("formic.runtime.data_files")
local errors = require("formic.language.errors")
local headings = require("formic.formats.headings")
local sheets = require("formic.formats.sheet")
local shown = require("formic.formats.shown")
local wording = require("formic.base.wording")

---Rows count from 0, and columns from 1.
---@class formic.SourceRows
---@field path string
---@field unit string What stands between the path and a row's number in a message.
---@field names string[]
---@field count integer
---@field value fun(row: integer, column: integer): formic.SheetValue
---@field word fun(row: integer, column: integer): string As it is written.
---@field line fun(row: integer): integer
---@field crs? string That of the columns x and y of a network's nodes.
---@field sheet? formic.Sheet
---@field totals? formic.Fault|{ column?: integer } The sheet's, unless the model has chosen the rows itself.
---@field origin fun(row: integer): integer Its row in the sheet.
local Rows = {}
Rows.__index = Rows

---@param row integer
---@return integer
local function same(row)
  return row
end

---@param value any
---@return string
local function spelled(value)
  return type(value) == "number" and wording.number(value) or value == nil and "" or tostring(value)
end

---@generic F: function
---@param read F Of a row and a column.
---@param faults table<integer, formic.Fault>
---@param path string
---@return F
local function unless_faulty(read, faults, path)
  return function(row, column)
    if faults[column] then
      errors.fail("%s:%d: %s", path, faults[column].line, faults[column].message)
    end
    return read(row, column)
  end
end

---@param sheet formic.Sheet
---@param path string
---@param noun? string What a row is, if the file has no lines to name it by. Features and nodes are known as such.
---@return formic.SourceRows
function Rows.of_sheet(sheet, path, noun)
  local value, word, lines = sheets.cells(sheet)
  if sheet.faults then
    value, word = unless_faulty(value, sheet.faults, path), unless_faulty(word, sheet.faults, path)
  end
  noun = sheet.shapes and "feature" or sheet.key and sheet.key:find(" nodes$") and "node" or noun
  return setmetatable({
    path = path,
    unit = noun and (": %s "):format(noun) or ":",
    names = sheet.names,
    count = sheet.count,
    sheet = sheet,
    value = value,
    word = word,
    origin = same,
    line = function(row)
      return lines[row]
    end,
  }, Rows)
end

---@return formic.SourceRows
function Rows:copy()
  return setmetatable(copy(self), Rows)
end

---@param count integer
---@param chosen? any For each new row, from 0, that which it is of these. Nil for the same.
---@return formic.SourceRows
function Rows:select(count, chosen)
  local some = self:copy()
  some.count = count
  for _, name in ipairs(chosen and { "value", "word", "line", "origin" } or {}) do
    local of_all = self[name]
    some[name] = function(row, column)
      return of_all(chosen[row], column)
    end
  end
  return some
end

---@param heading string It takes the place of any column of that name.
---@param value_at fun(row: integer): formic.SheetValue
---@return formic.SourceRows
function Rows:with(heading, value_at)
  local more, added = self:copy(), self:find(heading) or #self.names + 1
  more.names = copy(self.names)
  more.names[added] = heading
  function more.value(row, column)
    if column == added then
      return value_at(row)
    end
    return self.value(row, column)
  end
  function more.word(row, column)
    return column == added and spelled(value_at(row)) or self.word(row, column)
  end
  return more
end

---The model may have changed its records, or given them more keys, so their values count and not the file's.
---@param record_at fun(row: integer): table
---@return formic.SourceRows
function Rows:from_records(record_at)
  local own, known, added = self:copy(), { geometry = self.sheet and self.sheet.shapes and true }, {}
  for _, name in ipairs(self.names) do
    known[name], known[name:lower()] = true, true
  end
  local last -- all the stretches of a road have one record
  for row = 0, self.count - 1 do
    local record = record_at(row)
    for key in next, record ~= last and record or {} do
      added[key] = not known[key] or nil
    end
    last = record
  end
  local more = wording.names(added)
  own.names = table.move(more, 1, #more, #self.names + 1, copy(self.names))
  function own.value(row, column)
    return record_at(row)[own.names[column]]
  end
  function own.word(row, column)
    local value = own.value(row, column)
    return column <= #self.names and value == self.value(row, column) and self.word(row, column) or spelled(value)
  end
  return own
end

---@param source any
---@return table[]? records If it is a list of them, or one feature.
local function records_in(source)
  if type(source) ~= "table" then
    return nil
  end
  local records = type(rawget(source, "geometry")) ~= "nil" and { source } or source
  for _, record in ipairs(records) do
    if type(record) ~= "table" then
      return nil
    end
  end
  return (records[1] or next(records) == nil) and records or nil
end

---@param records table[]
---@return formic.SourceRows
local function nameless(records)
  local rows = { path = "the list", unit = ": record ", names = {}, count = #records, origin = same }
  function rows.line(row)
    return row + 1
  end
  return setmetatable(rows, Rows)
end

---@param records table[]
---@return formic.Content? content, integer[]? rows Those of their geometries, if they all have one from the same file.
local function behind_geometries(records)
  local geometries = {}
  for i, record in ipairs(records) do
    geometries[i] = rawget(record, "geometry") or false
  end
  local content, rows = shown.behind(geometries)
  return content, rows
end

---@param source any
---@return boolean
function Rows.is_network(source)
  return type(source) == "table" and type(rawget(source, "edges")) == "table"
end

---Of a network, it gives the nodes.
---@param source any A path, what `formats.read` gave, a list of records, or one feature.
---@param what string
---@return formic.SourceRows
function Rows.of_source(source, what)
  local whole = Rows.is_network(source) and shown.behind(source)
  source = Rows.is_network(source) and source.nodes or source
  local records = records_in(source)
  local content, path, chosen, is_own
  if type(source) == "string" then
    content, path = data_files.load(source)
    records = content.rare and shown.show(content) -- only they have all the tags
  else
    content, chosen = shown.behind(source)
    if content and records and records[1] and not require("formic.formats.records").behind(records[1]) then
      records = nil -- they are geometries
    elseif records and not content then
      is_own, content, chosen = true, behind_geometries(records)
    end
    path = content and content.path
  end
  if not (content or records) then
    local format = "%s needs the path of a table, a vector file or a network, or a list of records, got %s"
    errors.fail(format, what, wording.describe(source))
  elseif content and content.values then
    local format = "%s: %s needs a table with a header, but this is a grid; if it is an edge list, give it to link_from"
    errors.fail(format, path and path .. ":1" or "the source", what)
  end
  local rows = content and Rows.of_sheet(content.nodes or content, path or "the list") or nameless(records)
  rows.totals = type(source) == "string" and content and content.totals or nil
  rows.crs, rows.names = (whole or content or {}).crs, is_own and {} or rows.names
  if chosen then
    rows = rows:select(#chosen, table.move(chosen, 1, #chosen, 0, {}))
  end
  return records and rows:from_records(function(row)
    return records[row + 1]
  end) or rows
end

---@param source any What these rows of a sheet were taken from.
---@return formic.SourceRows rows With the values of its records, if it is a list that has them all.
function Rows:as_in(source)
  local records = records_in(source)
  local content, chosen = shown.behind(source)
  if not (records and content and self.sheet and content.cells == self.sheet.cells) then
    return self
  end
  local by_origin = {}
  for i, record in ipairs(records) do
    by_origin[chosen and chosen[i] or i - 1] = record
  end
  for row = 0, self.count - 1 do
    if not by_origin[self.origin(row)] then
      return self
    end
  end
  return self:from_records(function(row)
    return by_origin[self.origin(row)]
  end)
end

---@param heading string
---@return integer? column That with the heading, in any case.
function Rows:find(heading)
  local found = headings.match(heading, self.names)
  for column, name in ipairs(self.names) do
    if name == found or not found and headings.match(name, { heading }) then
      return column
    end
  end
end

---@param row? integer Nil for the header.
---@param format string
---@param ... any
---@return any never
function Rows:fail(row, format, ...)
  local line = row and self.line(row) or self.unit == ":" and self.sheet and self.sheet.line
  return errors.fail("%s%s: %s", self.path, line and self.unit .. line or "", format:format(...))
end

return Rows
