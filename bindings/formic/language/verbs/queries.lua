-- The verbs that find entities.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local narrow, type = require("formic.language.sets").narrow, type

local band, counted, floor, rawequal = bit.band, require("formic.language.results").count, math.floor, rawequal

local AROUND = { { sort = "kind" }, { sort = "radius" }, { sort = "filter", optional = true } }
local ROUND = { "other: formic.Entity", "dx: number", "dy: number" }
local ONE_FOUND = { "other: formic.Entity?", "dx: number", "dy: number" }

---@param query function One of the core's.
---@param on formic.Receiver
---@param slot integer
---@param kind any
---@param radius number
---@param manhattan boolean
---@param column? formic.Column
---@param wanted? number
---@return integer count
local function ask(query, on, slot, kind, radius, manhattan, column, wanted)
  local by = column and column.pointer
  return (counted(query(on.context, on.pointer, slot, kind._pointer, radius, manhattan, by, wanted or 0)))
end

---@param on formic.Receiver
---@param slot integer
---@param kind any
---@param radius number
---@param manhattan boolean
---@param column? formic.Column
---@param wanted? number
---@return any set
local function neighbours(on, slot, kind, radius, manhattan, column, wanted)
  return (on.views(kind).found(ask(C.fmi_neighbours, on, slot, kind, radius, manhattan, column, wanted), on, slot))
end

---By metric: what orders offsets as their lengths do.
local GAUGES = {
  chebyshev = function(_, dx, dy, dz)
    return (math.max(math.abs(dx), math.abs(dy), math.abs(dz or 0)))
  end,
  manhattan = function(_, dx, dy, dz)
    return math.abs(dx) + math.abs(dy) + math.abs(dz or 0)
  end,
  euclidean = function(_, dx, dy, dz)
    return dx * dx + dy * dy + (dz and dz * dz or 0)
  end,
}

---@param on formic.Receiver
---@param kind any
---@param count integer
---@return any other, number? dx, number? dy, number? dz
local function first_found(on, kind, count)
  if count == 0 then
    return nil
  end
  local found, top = on.context.found, on.context.top
  local other = on.views(kind).make(found.slot[top])
  if on.zs then
    return other, found.x[top], found.y[top], found.z[top]
  end
  return other, found.x[top], found.y[top]
end

---The usual case of fmi_count for solids, with the tests where LuaJIT can fold them.
---@param on formic.Receiver
---@param slot integer
---@param kind any
---@param radius number
---@param column? formic.Column
---@param wanted number
---@return integer? count Nil if the core must decide.
local function count_in_mirror(on, slot, kind, radius, column, wanted)
  if on.continuous or on.zs or not kind._mirrored or not (radius >= 0 and radius < 8) then
    return nil
  end
  local mirror, r, x, y = column and column.mirror or kind._presence, floor(radius), on.xs[slot], on.ys[slot]
  if mirror.built == 0 or band(wanted, 255) ~= wanted or wanted == 255 or not on.space.is_block(x, y, r) then
    return nil
  end
  local own_mark = rawequal(kind, on.kind) and band(on.flags[slot], C.FMI_DEAD) == 0
  own_mark = own_mark and (not column or column.stored(slot) == wanted)
  local count = on.space.hexagons and C.fmi_mirror_hexagon or C.fmi_mirror_square
  return count(on.world, mirror, x, y, r, wanted + 1) - (own_mark and 1 or 0)
end

---@param fold "count"|"nearest"|"pick"
---@return function lower
local function folding(fold)
  return function(b, self, kind, radius, manhattan, field, wanted)
    if field and not wanted then
      local set = b.sources.neighbours(b, self, kind, radius, manhattan)
      local metric = b.space.hexagons and b:coordinate(self, "y") or b.sources.metric(self, manhattan)
      return b:finish_set(fold, set, field, nil, fold == "nearest" and metric or nil)
    end
    return b:fold(b:filtered(b:near(self, kind, radius, manhattan), field, wanted), fold)
  end
end

---@param b formic.Toolkit
---@param self formic.Value
---@param ... formic.Value A point.
---@return formic.Value[] offset
local function lower_offset(b, self, ...)
  local offset = { ... }
  for i, axis in ipairs(b.space.axes) do
    offset[i] = b.space.short_way(b, b:arithmetic("-", offset[i], b:coordinate(self, axis)), axis)
  end
  return b.space.hexagons and b.space.hexagons.way(b, b:coordinate(self, "y"), offset) or offset
end

return {
  {
    name = "neighbours",
    of = "entity",
    callers = "looking",
    parameters = AROUND,
    results = ROUND,
    third = "dz: number",
    summary = "The [set](sets.md) of the others within `r`, as `other, dx, dy`.",
    has_manhattan = true,
    loop = true,
    run = function(on, slot, kind, radius, manhattan, column, wanted)
      if type(column) == "function" then
        local set = narrow(neighbours(on, slot, kind, radius, manhattan), column)
        set._passing = false
        return set
      end
      return (neighbours(on, slot, kind, radius, manhattan, column, wanted))
    end,
    lower = function(b, round, self, kind, radius, manhattan, field, wanted)
      local set = b.sources.neighbours(b, self, kind, radius, manhattan, wanted and field, wanted)
      return b:give_set(round, set, not wanted and field or nil)
    end,
  },
  {
    name = "here",
    of = "entity",
    callers = "looking",
    parameters = { { sort = "kind" }, { sort = "no_filter", what = "here" } },
    results = ROUND,
    third = "dz: number",
    summary = "The set of the others in its cell, as `other, dx, dy`.",
    loop = true,
    run = function(on, slot, kind)
      return (on.views(kind).found(C.fmi_here(on.context, on.pointer, slot, kind._pointer), on, slot))
    end,
    lower = function(b, round, self, kind)
      return b:give_set(round, b.sources.here(b, self, kind))
    end,
  },
  {
    name = "count",
    of = "entity",
    callers = "looking",
    parameters = AROUND,
    results = { "count: integer" },
    summary = "How many others are within `r`.",
    has_manhattan = true,
    run = function(on, slot, kind, radius, manhattan, column, wanted)
      if type(column) == "function" then
        return (narrow(neighbours(on, slot, kind, radius, manhattan), column):count())
      end
      return not manhattan and count_in_mirror(on, slot, kind, radius, column, wanted or 0)
        or (ask(C.fmi_count, on, slot, kind, radius, manhattan, column, wanted))
    end,
    lower = folding("count"),
  },
  {
    name = "nearest",
    of = "entity",
    callers = "looking",
    parameters = AROUND,
    results = ONE_FOUND,
    third = "dz: number",
    summary = "`other, dx, dy` of the nearest other, or nil. Ties are broken at random. `r` may be `math.huge`.",
    has_manhattan = true,
    run = function(on, slot, kind, radius, manhattan, column, wanted)
      if type(column) == "function" then
        local set = narrow(neighbours(on, slot, kind, radius, manhattan), column)
        local hexagons = on.space.hexagons
        local gauge = hexagons and hexagons.gauge(set._y) or GAUGES[on.space.metric(on.continuous, manhattan)]
        return set._fold(set, "nearest", gauge)(set)
      end
      return first_found(on, kind, ask(C.fmi_nearest, on, slot, kind, radius, manhattan, column, wanted))
    end,
    lower = folding("nearest"),
  },
  {
    name = "pick",
    of = "entity",
    callers = "looking",
    parameters = AROUND,
    results = ONE_FOUND,
    third = "dz: number",
    summary = "`other, dx, dy` of another chosen at random, or nil.",
    has_manhattan = true,
    run = function(on, slot, kind, radius, manhattan, column, wanted)
      if type(column) == "function" then
        return narrow(neighbours(on, slot, kind, radius, manhattan), column):pick()
      end
      return first_found(on, kind, ask(C.fmi_pick, on, slot, kind, radius, manhattan, column, wanted))
    end,
    lower = folding("pick"),
  },
  {
    name = "distance",
    of = "entity",
    parameters = { { sort = "site" } },
    results = { "distance: number" },
    summary = "To an entity or a cell (its centre, from a continuous one), the short way, by the caller's metric.",
    run = function(on, slot, x, y, z)
      return z and C.fmi_cube_distance(on.world, on.pointer, slot, x, y, z)
        or C.fmi_distance(on.world, on.pointer, slot, x, y)
    end,
    lower = function(b, self, ...)
      local offset, hexagons = lower_offset(b, self, ...), b.space.hexagons
      if hexagons then
        return { hexagons.steps(b, b:coordinate(self, "y"), offset) }
      end
      return { b.space.length(b, offset, self.atoms[1].kind.continuous) }
    end,
  },
  {
    name = "offset",
    of = "entity",
    parameters = { { sort = "place" } },
    results = { "dx: number", "dy: number" },
    third = "dz: number",
    summary = "`dx, dy`, the short way to an entity or a cell.",
    run = function(on, slot, x, y, z)
      if on.space.hexagons then
        return on.space.hexagons.way(on.ys[slot], on.space.short_way(x - on.xs[slot], y - on.ys[slot]))
      end
      return on.space.short_way(x - on.xs[slot], y - on.ys[slot], z and z - on.zs[slot])
    end,
    lower = lower_offset,
  },
  {
    name = "uuid",
    of = "entity",
    results = { "uuid: string" },
    summary = "A UUID derived from the seed and the id. At 36 bytes it does not fit a part of the store; key by `id`.",
    run = function(on, slot)
      local letters = ffi.new("char[37]")
      C.fmi_uuid(on.world, on.ids[slot], letters)
      return ffi.string(letters)
    end,
    lower = function(b, self)
      return { b:text(36, b:emit("uuid", { b:emit("id", { self.ref, kind = self.atoms[1].kind }) })) }
    end,
  },
  {
    name = "entities",
    of = "cell",
    callers = "looking",
    parameters = { { sort = "kind" }, { sort = "no_filter", what = "cell:entities" } },
    results = { "entity: formic.Entity" },
    summary = "The set of those in it.",
    loop = true,
    run = function(on, cell, kind)
      local count = on.space.depth and C.fmi_cube_in_cell(on.context, cell._x, cell._y, cell._z, kind._pointer)
        or C.fmi_in_cell(on.context, cell._x, cell._y, kind._pointer)
      return (on.views(kind).found(count))
    end,
    lower = function(b, round, cell, kind)
      return b:give_set(round, b.sources.entities(b, cell, kind))
    end,
  },
  {
    name = "get",
    of = "world",
    callers = "looking",
    parameters = { { name = "id", sort = "number", what = "an id", nullable = true } },
    results = { "entity: formic.Entity?" },
    summary = "The entity, or nil if it is dead or `id` is nil.",
    run = function(on, _, id)
      return id and (on.find(id))
    end,
    lower = function(b, _, id)
      local function among(number)
        local kind = id and b.model.kinds[number]
        local slot = kind and b:emit("find", { id.real, kind = kind })
        return not slot and { b.none }
          or b:branch(b:compare(slot, ">=", 0), function()
            return { b:entity(kind, slot) }
          end, function()
            return among(number + 1)
          end)
      end
      return among(1)
    end,
  },
  {
    name = "each",
    of = "world",
    callers = "looking",
    parameters = { { sort = "any_kind" }, { sort = "no_filter", what = "world:each" } },
    results = { "entity: formic.Entity" },
    summary = "The set of the living, in order of id. Those born after the call are left out.",
    loop = true,
    run = function(on, _, kind)
      return (on.views(kind).each())
    end,
    lower = function(b, round, _, kind)
      return b:give_set(round, b.sources.each(b, kind))
    end,
  },
}
