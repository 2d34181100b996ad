-- Copies what a reload drops out of a snapshot, and back into a later one: see dropped.lua.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local garbage = require("formic.base.garbage")
local reader = require("formic.engine.snapshot_reader")

---The values of a field or a channel, or the entities of a kind or the events of a type without their fields.
---@class formic.DroppedPart
---@field size number In bytes.
---@field count integer
---@field data? any
---@field type? integer
---@field width? integer The bytes of one row.
---@field array? any An `fm_array_desc`.
---@field names? string[] Of an enum.
---@field id? any The entity of each row, or the order of its event, ascending.
---@field x? any
---@field y? any
---@field flags? any
---@field continuous? integer
---@field from? any For links, the ids of their ends.
---@field to? any
---@field next_link_id? any As it was when they were dropped.
---@field time? any
---@field target? any
---@field scheduled? any How many events ever were, when these were dropped.

local by_name = reader.by_name

---Copies an array into memory that the part owns.
---@param part formic.DroppedPart
---@param member string
---@param source any
---@param width integer
local function keep(part, member, source, width)
  local bytes = part.count * width
  garbage.charge(bytes)
  part[member], part.size = ffi.new("int64_t[?]", math.ceil(bytes / 8)), part.size + bytes
  ffi.copy(part[member], source, bytes)
end

---@param parts table<string, formic.DroppedPart>
---@param owner string
---@param from any An `fmi_snapshot_table`.
---@param to? any An `fmi_table`.
---@param count integer
---@param ids? any
local function keep_columns(parts, owner, from, to, count, ids)
  local staying = to and by_name(to.columns, to.count) or {}
  for name, column in pairs(by_name(from.columns, from.count)) do
    if not staying[name] then
      local part = { size = 0, count = count, type = column.type, width = column.size, names = {} }
      part.array = ffi.new("fm_array_desc", column.array)
      for i = 1, column.name_count do
        part.names[i] = ffi.string(column.names[i - 1])
      end
      keep(part, "data", column.data, column.size)
      if ids then
        keep(part, "id", ids, 8)
      end
      parts[owner .. "." .. name] = part
    end
  end
end

---@param snapshot any
---@param c_type string
---@param count integer
---@return any array Zeroed, and freed with the snapshot.
local function array(snapshot, c_type, count)
  local memory = C.fmi_snapshot_own(snapshot, count, ffi.sizeof(c_type))
  return ffi.cast(c_type .. " *", memory ~= nil and memory or error("no memory to bring back dropped state", 0))
end

---@param snapshot any
---@param holder any
---@param list string The member of `holder` that is an array.
---@param count string The member that is its length.
---@param c_type string
---@return any item A new last one.
local function append(snapshot, holder, list, count, c_type)
  local longer = array(snapshot, c_type, holder[count] + 1)
  ffi.copy(longer, holder[list], holder[count] * ffi.sizeof(c_type))
  holder[list], holder[count] = longer, holder[count] + 1
  return longer[holder[count] - 1]
end

---@param snapshot any
---@param part formic.DroppedPart
---@param to any The `fmi_column` that it comes back to.
---@param column any The `fmi_snapshot_column` to fill.
---@param count integer
---@param ids? any Rows whose id the part lacks were born meanwhile, and start as usual.
local function fill_column(snapshot, part, to, column, count, ids)
  local width, names = assert(part.width), assert(part.names)
  column.name, column.type, column.size, column.array, column.data = to.name, part.type, width, part.array, part.data
  local texts = array(snapshot, "const char *", #names)
  for i, name in ipairs(names) do
    texts[i - 1] = name
  end
  column.names, column.name_count = texts, #names
  if not ids then
    return
  end
  local kept = ffi.cast("uint8_t *", part.data) --[[@as any]]
  local data, blank, at = array(snapshot, "uint8_t", count * width), array(snapshot, "uint8_t", count), 0
  column.data, column.blank = data, blank
  for row = 0, count - 1 do
    while at < part.count and part.id[at] < ids[row] do
      at = at + 1
    end
    if at < part.count and part.id[at] == ids[row] then
      ffi.copy(data + row * width, kept + at * width, width)
    else
      blank[row] = 1
    end
  end
end

---@param parts table<string, formic.DroppedPart> Loses those that come back.
---@param snapshot any
---@param owner string
---@param from any An `fmi_snapshot_table`.
---@param to any An `fmi_table`.
---@param count integer
---@param ids? any
local function return_columns(parts, snapshot, owner, from, to, count, ids)
  for i = 0, to.count - 1 do
    local key = owner .. "." .. ffi.string(to.columns[i].name)
    if parts[key] then
      local column = append(snapshot, from, "columns", "count", "fmi_snapshot_column")
      fill_column(snapshot, parts[key], to.columns[i], column, count, ids)
      parts[key] = nil
    end
  end
end

return { keep = keep, keep_columns = keep_columns, array = array, append = append, return_columns = return_columns }
