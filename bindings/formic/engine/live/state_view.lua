-- The read-only `state` that a controller or a host program is given. It always shows the newest snapshot, and what it
-- returns are copies.
local ffi = require("ffi")
local no_space = require("formic.language.no_space")
local reader = require("formic.engine.snapshot_reader")
local wording = require("formic.base.wording")

---@class formic.State
---@field tick integer
---@field width integer
---@field height integer
---@field depth? integer
---@field paused boolean
---@field stopped boolean
---@field lost integer Outward messages that found a queue full.
---@field measures table<string, any>
---@field params table<string, any>
---@field globals table<string, any>
local State = {}

---@class formic.StateSource
---@field snapshot any
---@field frame formic.Frame
---@field fail fun(format: string, ...: any): any

local SOURCE = {}

---@param state any
---@return formic.StateSource
local function source_of(state)
  local source = type(state) == "table" and rawget(state, SOURCE)
    or error("call the state's functions with a colon, as in state:count(Kind)", 3)
  return source.snapshot and source or error("this live run is closed", 3)
end

---@param source formic.StateSource
---@param what string
---@param items any
---@param count integer
---@param wanted any A name, or what a declaration returned.
---@return any item
local function named(source, what, items, count, wanted)
  local names = {}
  wanted = type(wanted) == "cdata" and wanted.name or wanted
  for i = 1, count do
    names[i] = ffi.string(items[i - 1].name)
    if names[i] == wanted then
      return items[i - 1]
    end
  end
  return source.fail("the model has no %s %s; %s", what, wording.describe(wanted), wording.suggest(wanted, names))
end

---@param source formic.StateSource
---@param kind any
---@return any kind An `fmi_snapshot_kind`, of entities or of links.
---@return fun(snapshot: any, kind: any): formic.ReadColumn[] columns
local function kind_of(source, kind)
  local snapshot = source.snapshot
  local links = reader.by_name(snapshot.links, snapshot.link_count)[type(kind) == "cdata" and kind.name or kind]
  if links then
    return links, reader.links
  end
  return named(source, "kind", snapshot.kinds, snapshot.kind_count, kind), reader.entities
end

---@param source formic.StateSource
---@param columns formic.ReadColumn[]
---@param name any
---@return fun(row: integer): any
local function getter(source, columns, name)
  local names = {}
  for i, column in ipairs(columns) do
    if column.name == name and column.shape then
      source.fail("a total needs a field that holds one value, but %s is %s", name, wording.a(column.shape.form))
    elseif column.name == name then
      return column.get
    end
    names[i] = column.name
  end
  return source.fail("there is no field %s; %s", wording.describe(name), wording.suggest(name, names))
end

---@param source formic.StateSource
---@param what string
---@return any space
local function space_for(source, what)
  local space = source.snapshot.space
  return space.absent == 0 and space or source.fail("%s", no_space.complaint(what))
end

---@param source formic.StateSource
---@param x any
---@param y any
---@param z any
---@return integer? cell
local function locate(source, x, y, z)
  if type(x) ~= "number" or type(y) ~= "number" or not (math.abs(x) < 2 ^ 53 and math.abs(y) < 2 ^ 53) then
    source.fail("a position must be two finite numbers, got %s and %s", wording.describe(x), wording.describe(y))
  end
  local space, cell = space_for(source, "a cell"), 0
  if space.depth ~= 0 and not (type(z) == "number" and math.abs(z) < 2 ^ 53) then
    source.fail(require("formic.language.depth").says.finite, "z", wording.describe(z))
  end
  local point, sizes = { x, y, z }, { space.width, space.height, space.depth ~= 0 and space.depth or nil }
  for axis = #sizes, 1, -1 do
    local at = math.floor(point[axis])
    if space.wrap == 0 and (at < 0 or at >= sizes[axis]) then
      return nil
    end
    cell = cell * sizes[axis] + at % sizes[axis]
  end
  return cell
end

---@param name string
---@return any
function State:measure(name)
  local source = source_of(self)
  local names = source.frame.outline.measures
  for _, known in ipairs(names) do
    if known == name then
      return source.frame.measures[name]
    end
  end
  source.fail("the model has no measure %s; %s", wording.describe(name), wording.suggest(name, names))
end

---@param kind any
---@param field? string
---@param value? any
---@return integer
function State:count(kind, field, value)
  local source = source_of(self)
  local found, columns = kind_of(source, kind)
  if field == nil then
    return found.count
  end
  local get, count = getter(source, columns(source.snapshot, found), field), 0
  for row = 0, found.count - 1 do
    count = count + (get(row) == value and 1 or 0)
  end
  return count
end

---@param kind any
---@param field string
---@param by? string
---@param wanted? any
---@return number
function State:sum(kind, field, by, wanted)
  local source = source_of(self)
  local found, columns = kind_of(source, kind)
  local get, sum = getter(source, columns(source.snapshot, found), field), 0
  local filter = by ~= nil and getter(source, columns(source.snapshot, found), by)
  for row = 0, found.count - 1 do
    local value = (not filter or filter(row) == wanted) and get(row)
    sum = sum + (value == true and 1 or type(value) == "string" and source.fail("cannot sum names") or value or 0)
  end
  return sum
end

---@param kind any
---@param field string
---@param by? string
---@param wanted? any
---@return number
function State:mean(kind, field, by, wanted)
  return self:sum(kind, field, by, wanted) / self:count(kind, by, wanted)
end

---@param kind any
---@return fun(): table?
function State:each(kind)
  local source = source_of(self)
  local frame, row, found, columns_of = source.frame, -1, kind_of(source, kind)
  local columns, count = columns_of(source.snapshot, found), found.count
  return function()
    if source.frame ~= frame or not source.snapshot then
      source.fail("this loop over entities was kept past the state that it began in")
    end
    row = row + 1
    return row < count and reader.record(columns, row) or nil
  end
end

---@param id integer?
---@return table? entity, string? kind
function State:get(id)
  local source = source_of(self)
  if id ~= nil and type(id) ~= "number" then
    source.fail("an id must be a number, got %s", wording.describe(id))
  end
  local place, slot = reader.find(source.snapshot, id or 0)
  if not slot then
    return nil
  end
  local kind = source.snapshot.kinds[place]
  return reader.record(reader.entities(source.snapshot, kind), slot), ffi.string(kind.name)
end

---@param x number
---@param y number
---@param z? number
---@return table? cell
function State:cell(x, y, z)
  local source = source_of(self)
  local cell = locate(source, x, y, z)
  return cell and reader.record(reader.cells(source.snapshot), cell)
end

---@param channel any A channel or a rally field, which answers with a number for each axis.
---@param x number
---@param y number
---@param z? number
---@return number ...
function State:sample(channel, x, y, z)
  local source = source_of(self)
  local field = named(source, "channel", source.snapshot.fields, source.snapshot.field_count, channel)
  local cell = locate(source, x, y, z)
  local parts = {}
  for i = 1, field.components do
    parts[i] = cell and field.values[cell * field.components + i - 1] or 0
  end
  return unpack(parts)
end

---@param prefix? formic.Tuple
---@return { key: formic.Tuple, values: formic.Tuple }[] records Of the store, in order of key.
function State:records(prefix)
  local found = {}
  for _, record in ipairs(reader.records(source_of(self).snapshot)) do
    local matches = true
    for i, part in ipairs(prefix or {}) do
      matches = matches and record.key[i] == part
    end
    found[#found + 1] = matches and record or nil
  end
  return found
end

---@type table<string, fun(source: formic.StateSource): any>
local READERS = {}
for _, name in ipairs({ "tick", "paused", "stopped", "lost", "measures", "params" }) do
  READERS[name] = function(source)
    return source.frame[name]
  end
end
for _, name in ipairs({ "width", "height" }) do
  READERS[name] = function(source)
    return space_for(source, "`" .. name .. "`")[name]
  end
end
function READERS.depth(source)
  local depth = space_for(source, "`depth`").depth
  return depth ~= 0 and depth or nil
end
function READERS.globals(source)
  return reader.record(reader.columns(source.snapshot.globals), 0)
end

local meta = {}

function meta.__index(state, key)
  local source = source_of(state)
  if READERS[key] then
    return READERS[key](source)
  elseif not State[key] then
    local names = wording.names(READERS)
    for _, name in ipairs(wording.names(State)) do
      names[#names + 1] = name
    end
    source.fail("the state has no %s; %s", wording.describe(key), wording.suggest(key, names))
  end
  return State[key]
end

function meta.__newindex(state)
  source_of(state).fail("the state is read-only; change the world by sending a message")
end

---@param source formic.StateSource Its owner keeps it up to date.
---@return formic.State
return function(source)
  return setmetatable({ [SOURCE] = source }, meta)
end
