-- What is read from a view or a handle without a call.
local C = require("formic.base.ffi")

local band, tonumber = bit.band, tonumber

---@param of formic.Subject
---@param result string
---@param summary string
---@param run fun(on: formic.Receiver, self: any): any
---@param lower fun(b: formic.Toolkit, self: formic.Value, name: string): formic.Value
---@return table row
local function member(of, result, summary, run, lower)
  local name = result:match("%w+")
  return { name = name, of = of, member = true, results = { result }, summary = summary, run = run, lower = lower }
end

---@param row table
---@return table row Of a member that only a model with a depth has.
local function deep(row)
  row.deep = true
  return row
end

---@param on formic.Receiver
---@return string
local function declared_name(on)
  return on.declaration.name
end

---@param on formic.Receiver
---@return integer
local function declared_capacity(on)
  return on.declaration.capacity
end

---@param b formic.Toolkit
---@param handle formic.Value
---@param name string
---@return formic.Value
local function lower_declared(b, handle, name)
  return b:lift(b:declaration(handle.atoms[1])[name])
end

---@param b formic.Toolkit
---@param entity formic.Value
---@param axis string
---@return formic.Value
local function lower_position(b, entity, axis)
  return b:coordinate(entity, axis)
end

---@param b formic.Toolkit
---@param cell formic.Value
---@param axis string
---@return formic.Value
local function lower_place(b, cell, axis)
  return b.number(b:to_whole(cell[axis], 0, b.space.sizes[axis] - 1))
end

---@param b formic.Toolkit
---@param name "width"|"height"|"depth"
---@return formic.Value
local function lower_size(b, _, name)
  return b.number(b.model.space[name])
end

return {
  member("entity", "x: number", "Its position. Members are read only.", function(on, slot)
    return on.xs[slot]
  end, lower_position),
  member("entity", "y: number", "", function(on, slot)
    return on.ys[slot]
  end, lower_position),
  deep(member("entity", "z: number", "Only with a [depth](spaces.md#three-dimensions).", function(on, slot)
    return on.zs[slot]
  end, lower_position)),
  member("entity", "id: integer", "Ids start at 1 and are never reused.", function(on, slot)
    return (tonumber(on.ids[slot]))
  end, function(b, self)
    return b:whole(1, 2 ^ 53, "id", { self.ref, kind = self.atoms[1].kind })
  end),
  member("entity", "refused: boolean", "Whether one of its actions was refused in the last tick.", function(on, slot)
    return band(on.flags[slot], C.FMI_REFUSED) ~= 0
  end, function(b, self)
    return b.boolean(b:emit("refused", { self.ref, kind = self.atoms[1].kind }))
  end),

  member("cell", "x: integer", "Read only.", function(_, cell)
    return cell._x
  end, lower_place),
  member("cell", "y: integer", "", function(_, cell)
    return cell._y
  end, lower_place),
  member("cell", "rock: boolean", "", function(on, cell)
    return on.rock and on.rock[cell._cell] ~= 0
  end, function(b, cell)
    return b.boolean(b.model.space.rock ~= nil and b:emit("rock", { cell.ref }))
  end),
  deep(member("cell", "z: integer", "Only with a depth.", function(_, cell)
    return cell._z
  end, lower_place)),

  member("world", "tick: integer", "0 in setup, and n while tick n is made.", function(on)
    return (tonumber(on.world.tick))
  end, function(b)
    return b:whole(0, 2 ^ 50, "tick")
  end),
  member("world", "time: number", "The tick, but in a handler the time of its [event](events.md).", function(on)
    return (C.fmi_time(on.world))
  end, function(b)
    local may_handle = b.mode == "apply" and b.model.events[1] and b.options.target == "c" or b.callback.whole
    return may_handle and b:real(0, 2 ^ 50, "time", {}) or b:whole(0, 2 ^ 50, "tick")
  end),
  member("world", "seed: integer", "The same for the whole run.", function(on)
    return (tonumber(on.world.seed))
  end, function(b)
    return b:whole(0, 2 ^ 53, "seed")
  end),
  member("world", "width: integer", "", function(on)
    return on.space.width
  end, lower_size),
  member("world", "height: integer", "", function(on)
    return on.space.height
  end, lower_size),
  deep(member("world", "depth: integer", "Only if the space has one.", function(on)
    return on.space.depth
  end, lower_size)),
  member("world", "store: formic.Store", "[The store](saves.md).", function(on)
    return on.store
  end, function(b)
    return b.of(b:atom("store", { sort = "store" }))
  end),

  member("channel", "name: string", "As it was declared.", declared_name, lower_declared),
  member("event", "name: string", "As it was declared.", declared_name, lower_declared),
  member("event", "capacity: integer", "", declared_capacity, lower_declared),
  member("kind", "name: string", "As it was declared.", declared_name, lower_declared),
  member("kind", "capacity: integer", "", declared_capacity, lower_declared),
}
