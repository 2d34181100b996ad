-- The events that reloads have dropped: see dropped.lua.
local dropped_parts = require("formic.engine.dropped_parts")
local ffi = require("ffi")
local reader = require("formic.engine.snapshot_reader")

local append, array, keep = dropped_parts.append, dropped_parts.array, dropped_parts.keep
local keep_columns, return_columns = dropped_parts.keep_columns, dropped_parts.return_columns
local by_name = reader.by_name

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
return function(parts, snapshot, world)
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
