-- The links that reloads have dropped: see dropped.lua.
local dropped_parts = require("formic.engine.dropped_parts")
local ffi = require("ffi")
local reader = require("formic.engine.snapshot_reader")

local append, array, keep = dropped_parts.append, dropped_parts.array, dropped_parts.keep
local keep_columns, return_columns = dropped_parts.keep_columns, dropped_parts.return_columns
local by_name = reader.by_name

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
return function(parts, snapshot, world)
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
