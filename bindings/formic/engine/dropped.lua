-- The state that reloads have dropped, kept so that it comes back if its name does. A value of this class never
-- changes, so a checkpoint can share it.
local C = require("formic.base.ffi")
local copy = require("formic.base.copy")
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

---@class formic.Dropped
---@field parts table<string, formic.DroppedPart>
---@field size number In bytes.
local dropped = {}

---@type formic.Dropped
dropped.NONE = { parts = {}, size = 0 }

local by_name = reader.by_name

---@param components integer
---@param name any
---@return string
local function channel_key(components, name)
  return ("channel %d %s"):format(components, ffi.string(name))
end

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

---Links between other kinds, or that have gained or lost their direction, are not the same links.
---@param name any
---@param from any The kind at one end, in a world or a snapshot.
---@param to any
---@param directed integer
---@return string
local function link_key(name, from, to, directed)
  return ("link %d %q %q %q"):format(directed, ffi.string(from.name), ffi.string(to.name), ffi.string(name))
end

---@param snapshot any
---@param kind any One of its `links`.
---@return formic.DroppedPart
local function keep_links(snapshot, kind)
  local part = { size = 0, count = kind.count, next_link_id = snapshot.next_link_id }
  keep(part, "id", kind.id, 8)
  for _, side in ipairs({ "from", "to" }) do
    local ids, id_at = array(snapshot, "int64_t", kind.count), reader.link_end(snapshot, kind, side)
    for row = 0, kind.count - 1 do
      ids[row] = id_at(row)
    end
    keep(part, side, ids, 8)
  end
  return part
end

---A link that has lost an end meanwhile is gone, as it would have been anyway.
---@param snapshot any It has the kinds at both ends.
---@param part formic.DroppedPart
---@param to any The `fmi_kind` that they come back to.
local function return_links(snapshot, part, to)
  local kind, places = append(snapshot, snapshot, "links", "link_count", "fmi_snapshot_kind"), {}
  for place, name in ipairs((select(2, by_name(snapshot.kinds, snapshot.kind_count)))) do
    places[name] = place - 1
  end
  kind.name, kind.directed = to.name, to.links.directed
  kind.from, kind.to = places[ffi.string(to.links.ends[0].name)], places[ffi.string(to.links.ends[1].name)]
  local id, count = array(snapshot, "int64_t", part.count), 0
  local x, y = array(snapshot, "int32_t", part.count), array(snapshot, "int32_t", part.count)
  for row = 0, part.count - 1 do
    local first = reader.slot(snapshot.kinds[kind.from], assert(tonumber(part.from[row])))
    local second = reader.slot(snapshot.kinds[kind.to], assert(tonumber(part.to[row])))
    if first and second then
      id[count], x[count], y[count], count = part.id[row], first, second, count + 1
    end
  end
  kind.count, kind.id, kind.x, kind.y, kind.flags = count, id, x, y, array(snapshot, "uint8_t", count)
end

---Keeps the links that a world has no place for, and brings back those that it has.
---@param parts table<string, formic.DroppedPart>
---@param snapshot any Its kinds of entity have come back.
---@param world any
local function exchange_links(parts, snapshot, world)
  for _, part in pairs(parts) do -- the checkpoints of a world with no links do not count them
    if part.next_link_id and part.next_link_id > snapshot.next_link_id then
      snapshot.next_link_id = part.next_link_id
    end
  end
  local staying = {}
  for i = world.kind_count, world.kind_count + world.link_count - 1 do
    local to = world.kinds[i]
    local key = link_key(to.name, to.links.ends[0], to.links.ends[1], to.links.directed)
    if parts[key] then
      return_links(snapshot, parts[key], to)
    end
    staying[key], parts[key] = to.table, nil
  end
  for i = 0, snapshot.link_count - 1 do
    local kind = snapshot.links[i]
    local key = link_key(kind.name, snapshot.kinds[kind.from], snapshot.kinds[kind.to], kind.directed)
    keep_columns(parts, key, kind.table, staying[key], kind.count, kind.id)
    if staying[key] then
      return_columns(parts, snapshot, key, kind.table, staying[key], kind.count, kind.id)
    else
      parts[key] = keep_links(snapshot, kind)
    end
  end
end

---@param name any
---@param aim any An `fmi_event_aim`.
---@param kind any The name of its targets' kind, or an empty one.
---@return string
local function event_key(name, aim, kind)
  return ("event %d %q %s"):format(tonumber(aim), ffi.string(kind), ffi.string(name))
end

---Makes the rows of some events a choice of their own, in ascending `order`, by which their arguments are kept.
---@param snapshot any
---@param events any One of its `fmi_snapshot_events`. Those whose time has passed are left out.
local function list_by_order(snapshot, events)
  local rows, order = {}, events.order
  for row = 0, events.count - 1 do
    rows[#rows + 1] = events.time[row] >= tonumber(snapshot.tick) and row or nil
  end
  table.sort(rows, function(a, b)
    return order[a] < order[b]
  end)
  local function choose(holder, member, width)
    local old, new = ffi.cast("const char *", holder[member]), array(snapshot, "char", #rows * width)
    for i, row in ipairs(rows) do
      ffi.copy(new + (i - 1) * width, old + row * width, width)
    end
    holder[member] = ffi.cast("void *", new)
  end
  for _, member in ipairs({ "time", "order", "target" }) do
    choose(events, member, 8)
  end
  for i = 0, events.table.count - 1 do
    choose(events.table.columns[i], "data", events.table.columns[i].size)
  end
  events.count = #rows
end

---@param from any An `fmi_snapshot_table`.
---@param to any An `fmi_table`.
---@return boolean
local function has_same_names(from, to)
  local _, old = by_name(from.columns, from.count)
  local _, new = by_name(to.columns, to.count)
  return table.concat(old, " ") == table.concat(new, " ")
end

---Keeps the events that a world has no place for, and brings back those that it has.
---@param parts table<string, formic.DroppedPart>
---@param snapshot any
---@param world any
local function exchange_events(parts, snapshot, world)
  local queues = {}
  for _, part in pairs(parts) do -- a world with no events does not count them
    snapshot.scheduled = part.scheduled and part.scheduled > snapshot.scheduled and part.scheduled or snapshot.scheduled
  end
  for i = 0, world.events ~= nil and world.events.count - 1 or -1 do
    local queue = world.events.queues[i]
    local kind = queue.kind ~= nil and queue.kind.name or ""
    local key = event_key(queue.name, queue.aim, kind)
    local part = parts[key]
    queues[key], parts[key] = queue, nil
    if part then
      local events = append(snapshot, snapshot, "events", "event_count", "fmi_snapshot_events")
      events.name, events.aim, events.kind, events.count = queue.name, queue.aim, kind, part.count
      events.time, events.order, events.target = ffi.cast("double *", part.time), part.id, part.target
      list_by_order(snapshot, events)
    end
  end
  for i = 0, snapshot.event_count - 1 do
    local events = snapshot.events[i]
    local key = event_key(events.name, events.aim, events.kind)
    local listing = queues[key] and queues[key].listing
    if not (listing and has_same_names(events.table, listing)) then
      list_by_order(snapshot, events)
      keep_columns(parts, key, events.table, listing, events.count, events.order)
    end
    if listing then
      return_columns(parts, snapshot, key, events.table, listing, events.count, events.order)
    else
      parts[key] = { size = 0, count = events.count, scheduled = snapshot.scheduled }
      for member, name in pairs({ time = "time", id = "order", target = "target" }) do
        keep(parts[key], member, events[name], 8)
      end
    end
  end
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
