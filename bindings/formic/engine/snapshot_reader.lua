-- Reads a snapshot, with no model and no world.
local C = require("formic.base.ffi")
local ffi = require("ffi")

require("formic.base.headers")("src/store/save.h")

local reader = {}

local REALS, INTEGERS = ffi.typeof("const double *"), ffi.typeof("const int32_t *")

---@param items any A C array of structs that have a `name`.
---@param count integer
---@return table<string, any> items By name.
---@return string[] names In order.
function reader.by_name(items, count)
  local named, names = {}, {}
  for i = 1, count do
    names[i] = ffi.string(items[i - 1].name)
    named[names[i]] = items[i - 1]
  end
  return named, names
end

---@param kind any An `fmi_snapshot_kind`, or anything with its `x`, `y` and `continuous`.
---@return any xs, any ys, number centre What to add to each to get where the entity is drawn.
function reader.positions(kind)
  local type = kind.continuous ~= 0 and REALS or INTEGERS
  return ffi.cast(type, kind.x), ffi.cast(type, kind.y), kind.continuous ~= 0 and 0 or 0.5
end

---@class formic.ReadColumn
---@field name string
---@field type string
---@field names? string[]
---@field memory? boolean
---@field shape? formic.ArrayShape It is an array, and has the next two.
---@field length? fun(row: integer): integer What `#` gives in a model.
---@field element? fun(row: integer, i: integer, j?: integer): any Nil beyond the end of a list.
---@field get fun(row: integer): any An array comes as a new table.

---@param name string
---@param code integer
---@param data any
---@param names? string[]
---@return formic.ReadColumn
local function column(name, code, data, names)
  local types = require("formic.language.types")
  local type = types.by_constant[tonumber(code)]
  local values = ffi.cast("const " .. type.ctype .. " *", data) --[[@as any]]
  local domain = types.domain({ type = type.name, names = names })
  local function get(row)
    return (type.decode(values[row], domain))
  end
  return { name = name, type = type.name, names = names, get = get }
end

---@param read formic.ReadColumn It reads the array's memory as so many values of its type.
---@param given any Its `fmi_snapshot_column`.
local function read_as_array(read, given)
  local array_types = require("formic.language.array_types")
  local shape, value_at = assert(array_types.shape(given.array)), read.get
  local stride, offset = array_types.lay_out(read.type, shape)
  local bytes = require("formic.language.types").named[read.type].bytes
  local headers = shape.form ~= "array" and ffi.cast("const uint32_t *", given.data) --[[@as any]]
  local function length(row)
    return headers and headers[row * stride / 4] or shape.length
  end
  local function element(row, i, j)
    if i > length(row) then
      return nil
    end
    local place = headers and (headers[row * stride / 4 + 1] + i - 1) % shape.length or i - 1
    return value_at((row * stride + offset) / bytes + (j and place * shape.columns + j - 1 or place))
  end
  read.shape, read.length, read.element = shape, length, element
  function read.get(row)
    local copy = {}
    for i = 1, length(row) do
      copy[i] = shape.columns and {} or element(row, i)
      for j = 1, shape.columns or 0 do
        copy[i][j] = element(row, i, j)
      end
    end
    return copy
  end
end

---@param layout any An `fmi_snapshot_table`.
---@param list? formic.ReadColumn[] To add them to.
---@return formic.ReadColumn[]
function reader.columns(layout, list)
  list = list or {}
  for i = 0, layout.count - 1 do
    local given, names = layout.columns[i], {}
    for place = 1, given.name_count do
      names[place] = ffi.string(given.names[place - 1])
    end
    list[#list + 1] = column(ffi.string(given.name), given.type, given.data, names[1] and names)
    list[#list].memory = given.memory ~= 0
    if given.array.form ~= C.FM_SCALAR then
      read_as_array(list[#list], given)
    end
  end
  return list
end

---@param snapshot any
---@param kind any One of its `fmi_snapshot_kind`s.
---@return formic.ReadColumn[] columns `id`; its coordinates, if there is a space; and its fields.
function reader.entities(snapshot, kind)
  local place = kind.continuous ~= 0 and C.FM_F64 or C.FM_I32
  local built_in = { column("id", C.FM_ID, kind.id), column("x", place, kind.x), column("y", place, kind.y) }
  built_in[4] = kind.deep ~= 0 and column("z", place, kind.z) or nil
  return reader.columns(kind.table, snapshot.space.absent ~= 0 and { built_in[1] } or built_in)
end

---@param events any An `fmi_snapshot_events`.
---@return formic.ReadColumn[] columns `time`; unless that is the world, the `target`; and its arguments.
function reader.events(events)
  local target = { name = "target", type = "f64" }
  function target.get(row)
    return tonumber(events.target[row])
  end
  return reader.columns(
    events.table,
    { column("time", C.FM_F64, events.time), events.aim ~= C.FMI_AT_WORLD and target or nil }
  )
end

---@param snapshot any
---@param kind any One of its `links`.
---@param side "from"|"to"
---@return fun(row: integer): number id Of the entity at that end.
function reader.link_end(snapshot, kind, side)
  local ids, slots = snapshot.kinds[kind[side]].id, ffi.cast(INTEGERS, side == "from" and kind.x or kind.y)
  return function(row)
    return (assert(tonumber(ids[slots[row]])))
  end
end

---@param snapshot any
---@param kind any One of its `links`.
---@return formic.ReadColumn[] columns `id`; `from` and `to`, which are the ids of entities; and its fields.
function reader.links(snapshot, kind)
  return reader.columns(kind.table, {
    column("id", C.FM_ID, kind.id),
    { name = "from", type = "id", get = reader.link_end(snapshot, kind, "from") },
    { name = "to", type = "id", get = reader.link_end(snapshot, kind, "to") },
  })
end

---@param columns formic.ReadColumn[]
---@param row integer
---@return table record A copy.
function reader.record(columns, row)
  local record = {}
  for _, read in ipairs(columns) do
    record[read.name] = read.get(row)
  end
  return record
end

---@param kind any An `fmi_snapshot_kind`.
---@param id number
---@return integer? slot
function reader.slot(kind, id)
  local low, high = 0, kind.count
  while low < high do
    local middle = math.floor((low + high) / 2)
    if tonumber(kind.id[middle]) < id then
      low = middle + 1
    else
      high = middle
    end
  end
  return low < kind.count and tonumber(kind.id[low]) == id and low or nil
end

---@param snapshot any
---@param id number
---@return integer? place, integer? slot That of the entity's kind, from 0, and its own within the kind.
function reader.find(snapshot, id)
  for place = 0, snapshot.kind_count - 1 do
    local slot = reader.slot(snapshot.kinds[place], id)
    if slot then
      return place, slot
    end
  end
end

---@param snapshot any
---@return formic.ReadColumn[] columns The coordinates, `rock` and the cells' fields.
function reader.cells(snapshot)
  local width, height, rock = snapshot.space.width, snapshot.space.height, snapshot.rock
  local function x(cell)
    return cell % width
  end
  local function y(cell)
    return math.floor(cell / width) % height
  end
  local function z(cell)
    return math.floor(cell / (width * height))
  end
  local function is_rock(cell)
    return rock ~= nil and rock[cell] ~= 0
  end
  local built_in = { { name = "x", type = "i32", get = x }, { name = "y", type = "i32", get = y } }
  built_in[3] = snapshot.space.depth ~= 0 and { name = "z", type = "i32", get = z } or nil
  built_in[#built_in + 1] = { name = "rock", type = "bool", get = is_rock }
  return reader.columns(snapshot.cell, built_in)
end

---@param snapshot any
---@return { key: formic.Tuple, values: formic.Tuple }[] records In order of key.
function reader.records(snapshot)
  local count, tuple, records = snapshot.record_count, ffi.new("fm_tuple"), {}
  local order = ffi.new("uint32_t[?]", 2 * count + 1) --[[@as any]]
  C.fmi_records_sort(snapshot.records, snapshot.shapes, count, order, order + count)
  ---@param slot integer
  ---@param half integer
  ---@return formic.Tuple
  local function read(slot, half)
    C.fmi_record_read(snapshot.records + slot, snapshot.shapes + slot, half, tuple)
    return require("formic.language.tuples").read(tuple)
  end
  for i = 1, count do
    records[i] = { key = read(order[i - 1], 0), values = read(order[i - 1], 1) }
  end
  return records
end

return reader
