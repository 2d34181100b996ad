-- The state that reloads have dropped, kept so that it comes back if its name does. A value of this class never
-- changes, so a checkpoint can share it.
local copy = require("formic.base.copy")
local dropped_parts = require("formic.engine.dropped_parts")
local exchange_events = require("formic.engine.dropped_events")
local exchange_links = require("formic.engine.dropped_links")
local ffi = require("ffi")
local reader = require("formic.engine.snapshot_reader")

---@class formic.Dropped
---@field parts table<string, formic.DroppedPart>
---@field size number In bytes.
local dropped = {}

---@type formic.Dropped
dropped.NONE = { parts = {}, size = 0 }

local append, array, keep = dropped_parts.append, dropped_parts.array, dropped_parts.keep
local keep_columns, return_columns = dropped_parts.keep_columns, dropped_parts.return_columns
local by_name = reader.by_name

---@param components integer
---@param name any
---@return string
local function channel_key(components, name)
  return ("channel %d %s"):format(components, ffi.string(name))
end

---Adds what a snapshot has and a world has no place for.
---@param parts table<string, formic.DroppedPart>
---@param from any
---@param world any
local function keep_missing(parts, from, world)
  keep_columns(parts, "globals", from.globals, world.globals, 1)
  keep_columns(parts, "cell", from.cell, world.cell, from.space.cells)
  local channels, kinds = by_name(world.channels, world.field_count), by_name(world.kinds, world.kind_count)
  for name, field in pairs(by_name(from.fields, from.field_count)) do
    if not channels[name] or channels[name].field.rally ~= (field.components > 1) then
      local part = { size = 0, count = from.space.cells }
      keep(part, "data", field.values, 4 * field.components)
      parts[channel_key(field.components, name)] = part
    end
  end
  for name, kind in pairs(by_name(from.kinds, from.kind_count)) do
    keep_columns(parts, "kind " .. name, kind.table, kinds[name] and kinds[name].table, kind.count, kind.id)
    if not kinds[name] then
      local part, place = { size = 0, count = kind.count, continuous = kind.continuous }, 4 + 4 * kind.continuous
      for member, width in pairs({ id = 8, x = place, y = place, z = kind.deep ~= 0 and place or nil, flags = 1 }) do
        keep(part, member, kind[member], width)
      end
      parts["kind " .. name] = part
    end
  end
end

---@param kind any An `fmi_snapshot_kind`, or a part that holds a kind.
---@param space any An `fmi_space`.
---@return fun(row: integer): integer cell_of, any x, any y, any z
local function places_of(kind, space)
  local x, y = reader.positions(kind)
  local z = space.depth ~= 0 and ffi.cast(ffi.typeof(x), kind.z) --[[@as any]]
  return function(row)
    return ((z and math.floor(z[row]) or 0) * space.height + math.floor(y[row])) * space.width + math.floor(x[row])
  end,
    x,
    y,
    z
end

---@param snapshot any
---@param world any
---@return any taken A byte for each cell: whether one of the snapshot's entities will be a solid there.
local function solid_cells(snapshot, world)
  local taken, kinds = array(snapshot, "uint8_t", snapshot.space.cells), by_name(world.kinds, world.kind_count)
  for name, kind in pairs(by_name(snapshot.kinds, snapshot.kind_count)) do
    local cell_of = places_of(kind, snapshot.space)
    for row = 0, kinds[name] and kinds[name].solid ~= 0 and kind.count - 1 or -1 do
      taken[cell_of(row)] = 1
    end
  end
  return taken
end

---No edit could free a cell that another solid has moved to, so such an entity is left out and the reload goes ahead.
---@param snapshot any
---@param part formic.DroppedPart
---@param world any
---@param to any The `fmi_kind` that it comes back to.
---@return integer left_out
local function return_kind(snapshot, part, world, to)
  local taken = to.solid ~= 0 and solid_cells(snapshot, world)
  local kind = append(snapshot, snapshot, "kinds", "kind_count", "fmi_snapshot_kind")
  local place, count = part.continuous ~= 0 and "double" or "int32_t", 0
  local id, flags = array(snapshot, "int64_t", part.count), array(snapshot, "uint8_t", part.count)
  local x, y = array(snapshot, place, part.count), array(snapshot, place, part.count)
  local cell_of, old_x, old_y, old_z = places_of(part, snapshot.space)
  local z = old_z and array(snapshot, place, part.count) or nil
  local old_flags = ffi.cast("uint8_t *", part.flags)
  for row = 0, part.count - 1 do
    if not taken or taken[cell_of(row)] == 0 then
      id[count], x[count], y[count], flags[count] = part.id[row], old_x[row], old_y[row], old_flags[row]
      if z then
        z[count] = old_z[row]
      end
      count = count + 1
    end
  end
  kind.name, kind.count, kind.continuous = to.name, count, part.continuous
  kind.id, kind.x, kind.y, kind.flags = id, x, y, flags
  kind.deep, kind.z = z and 1 or 0, z
  return part.count - count
end

---Readies a snapshot for the world that a reload has made: adds to it what comes back, and keeps what will be dropped.
---@param before formic.Dropped The snapshot points into it.
---@param snapshot any
---@param world any
---@return formic.Dropped after
---@return string[] lost What could not come back.
function dropped.exchange(before, snapshot, world)
  local parts, lost, size = copy(before.parts), {}, 0
  keep_missing(parts, snapshot, world)
  return_columns(parts, snapshot, "globals", snapshot.globals, world.globals, 1)
  return_columns(parts, snapshot, "cell", snapshot.cell, world.cell, snapshot.space.cells)
  for i = 0, world.field_count - 1 do
    local name, components = world.channels[i].name, world.fields[i].components
    local key = channel_key(components, name)
    if parts[key] then
      local field = append(snapshot, snapshot, "fields", "field_count", "fmi_snapshot_field")
      field.name, field.components, field.values = name, components, ffi.cast("float *", parts[key].data)
      parts[key] = nil
    end
  end
  for i = 0, world.kind_count - 1 do
    local to = world.kinds[i]
    local name = ffi.string(to.name)
    local key = "kind " .. name
    local left_out = parts[key] and return_kind(snapshot, parts[key], world, to) or 0
    parts[key], lost[#lost + 1] =
      nil, left_out > 0 and ("%d of kind %s whose cells are taken"):format(left_out, name) or nil
    local from = by_name(snapshot.kinds, snapshot.kind_count)[name]
    if from then
      return_columns(parts, snapshot, key, from.table, to.table, from.count, from.id)
    end
  end
  exchange_links(parts, snapshot, world)
  exchange_events(parts, snapshot, world)
  for _, part in pairs(parts) do
    size = size + part.size
  end
  return { parts = parts, size = size }, lost
end

return dropped
