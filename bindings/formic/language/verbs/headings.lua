-- The verbs of a kind that has a heading. The arithmetic is in src/base/maths_portable.h.
local C = require("formic.base.ffi")
local direction = require("formic.language.direction")

local LAST_HEADING, outcome = require("formic.language.types").LAST_HEADING, require("formic.language.results").outcome

local HEADING, OWN_HEADING, GOAL = { sort = "heading" }, { sort = "own_heading" }, { sort = "goal" }
local DISTANCE = { name = "distance", sort = "finite", what = "the distance" }

---@param on formic.Receiver
---@param slot integer
---@param column formic.Column
---@return number
local function heading_of(on, slot, column)
  return ((on.access == "other" and column.seen or column.get)(slot))
end

---@param on formic.Receiver
---@param slot integer
---@param column formic.Column
---@param x number
---@param y number
---@param z? number
---@return number heading, number? pitch
local function towards(on, slot, column, x, y, z)
  local dx, dy, dz = on.space.short_way_from_afar(x - on.xs[slot], y - on.ys[slot], z and z - on.zs[slot])
  local is_plumb = dx == 0 and dy == 0
  local heading = is_plumb and heading_of(on, slot, column) or C.fm_heading_of(dx, dy)
  if not dz then
    return heading
  elseif is_plumb and dz == 0 then
    return heading, (heading_of(on, slot, on.kind._columns.pitch))
  end
  return heading, (C.fm_heading_of(dz, -math.sqrt(dx * dx + dy * dy)))
end

---@param b formic.Toolkit
---@param self formic.Value
---@param field formic.FieldRef
---@return formic.Value
local function lower_heading(b, self, field)
  return b:real(0, LAST_HEADING, self.atoms[1].access == "other" and "look" or "read", { self.ref, field = field })
end

---@param b formic.Toolkit
---@param heading formic.Value
---@param degrees formic.Value Finite.
---@return formic.Value
local function lower_turned(b, heading, degrees)
  return b:real(0, LAST_HEADING, "wrap_degrees", { b:arithmetic("+", heading, degrees).real })
end

---@param b formic.Toolkit
---@param self formic.Value
---@return formic.Value? pitch Only in a space with a depth.
local function lower_pitch(b, self)
  return b.space.sizes.z and lower_heading(b, self, b:field_of(self, "pitch"))
end

---@param b formic.Toolkit
---@param self formic.Value
---@param field formic.FieldRef
---@param ... formic.Value A point.
---@return formic.Value[] angles The heading, and any pitch.
local function lower_towards(b, self, field, ...)
  local offset = { ... }
  for i, axis in ipairs(b.space.axes) do
    offset[i] = b.space.short_way_from_afar(b, b:arithmetic("-", offset[i], b:coordinate(self, axis)), axis)
  end
  local dx, dy, dz = offset[1].real, offset[2].real, offset[3] and offset[3].real
  local is_plumb = b:both(b:compare(dx, "==", 0), b:compare(dy, "==", 0))
  local heading = b:choose(is_plumb, lower_heading(b, self, field), b:real(0, LAST_HEADING, "heading_of", { dx, dy }))
  if not dz then
    return { heading }
  end
  local level = b:emit("sqrt", { b:square({ offset[1], offset[2] }).real })
  local slope = b:real(0, LAST_HEADING, "heading_of", { dz, b:emit("negate", { level, type = "f64" }) })
  local is_there = b:both(is_plumb, b:compare(dz, "==", 0))
  return { heading, b:choose(is_there, assert(lower_pitch(b, self)), slope) }
end

return {
  {
    name = "turn",
    of = "entity",
    callers = "moving",
    parameters = { OWN_HEADING, { name = "degrees", sort = "finite", what = "the turn" } },
    summary = "Adds to its [heading](#headings), so to the right. It is a write to that field, not an action.",
    run = function(_, slot, column, degrees)
      column.set(slot, column.get(slot) + degrees)
    end,
    lower = function(b, self, field, degrees)
      b:store(self, field, lower_turned(b, lower_heading(b, self, field), degrees))
    end,
  },
  {
    name = "forward",
    of = "entity",
    callers = "moving",
    parameters = { HEADING, DISTANCE },
    results = { "done: boolean?" },
    summary = "A `move` along the heading that it has at the call.",
    buffered = true,
    run = function(on, slot, column, distance)
      local pitch = on.kind._columns.pitch
      local dx, dy, dz = direction(distance, column.get(slot), pitch and pitch.get(slot))
      if dz then
        return (outcome(on, C.fmi_cube_move(on.context, on.pointer, slot, dx, dy, dz)))
      end
      return (outcome(on, C.fmi_move(on.context, on.pointer, slot, dx, dy)))
    end,
    lower = function(b, self, field, distance)
      local dx, dy, dz = unpack(b:direction(distance, lower_heading(b, self, field), lower_pitch(b, self)))
      local move = { dx.real, dy.real, dz and dz.real, relative = true, solid = self.atoms[1].kind.solid }
      return b:act("move", self, move)
    end,
  },
  {
    name = "towards",
    of = "entity",
    parameters = { HEADING, GOAL },
    results = { "heading: number" },
    third = "pitch: number",
    summary = "The heading to an entity, a cell's centre or a point `x, y`, the short way; its own if it is there.",
    run = towards,
    lower = lower_towards,
  },
  {
    name = "face",
    of = "entity",
    callers = "moving",
    parameters = { OWN_HEADING, GOAL },
    summary = "Takes the heading that `towards` gives.",
    run = function(on, slot, column, x, y, z)
      local heading, pitch = towards(on, slot, column, x, y, z)
      column.set(slot, heading)
      if pitch then
        on.kind._columns.pitch.set(slot, pitch)
      end
    end,
    lower = function(b, self, field, ...)
      local heading, pitch = unpack(lower_towards(b, self, field, ...))
      b:store(self, field, heading)
      if pitch then
        b:store(self, b:field_of(self, "pitch"), pitch)
      end
    end,
  },
  {
    name = "ahead",
    of = "entity",
    callers = "looking",
    parameters = { HEADING, DISTANCE, { name = "degrees", sort = "finite", what = "the turn", optional = true } },
    results = { "cell: formic.Cell?" },
    summary = "The cell that far along its heading, or `degrees` to the right of that. Nil outside.",
    run = function(on, slot, column, distance, degrees)
      local heading, pitch = heading_of(on, slot, column) + (degrees or 0), on.kind._columns.pitch
      local dx, dy, dz = direction(distance, heading, pitch and heading_of(on, slot, pitch))
      local x, y, z = on.space.locate(on.xs[slot] + dx, on.ys[slot] + dy, dz and on.zs[slot] + dz)
      return x and (on.views(on.cells).make(x, y, z))
    end,
    lower = function(b, self, field, distance, degrees)
      local heading = lower_heading(b, self, field)
      local point =
        b:direction(distance, degrees and lower_turned(b, heading, degrees) or heading, lower_pitch(b, self))
      for i, axis in ipairs(b.space.axes) do
        point[i] = b:arithmetic("+", b:coordinate(self, axis), point[i])
      end
      return { b:cell_or_nil(b.space.locate(b, unpack(point))) }
    end,
  },
}
