-- The verbs of a kind that has a heading. The arithmetic is in src/base/maths_portable.h.
local C = require("formic.base.ffi")
local direction = require("formic.language.direction")

local LAST_HEADING, outcome = require("formic.language.types").LAST_HEADING, require("formic.language.results").outcome

local LARGEST = 1.7976931348623157e308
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
---@param heading formic.Value
---@param distance formic.Value Finite.
---@return formic.Value dx, formic.Value dy
local function lower_step(b, heading, distance)
  local far = distance.low and math.max(-distance.low, distance.high) or LARGEST
  local function part(op, length)
    return b:real(-far, far, "multiply", { length.real, b:real(-1, 1, op, { heading.real }).real })
  end
  return part("sin_heading", distance), part("cos_heading", b:arithmetic("*", distance, b.number(-1)))
end

---@param b formic.Toolkit
---@param self formic.Value
---@param field formic.FieldRef
---@param x formic.Value
---@param y formic.Value
---@return formic.Value
local function lower_towards(b, self, field, x, y)
  local dx = b.space.short_way_from_afar(b, b:arithmetic("-", x, b:coordinate(self, "x")), "x").real
  local dy = b.space.short_way_from_afar(b, b:arithmetic("-", y, b:coordinate(self, "y")), "y").real
  local there = b:both(b:compare(dx, "==", 0), b:compare(dy, "==", 0))
  return b:choose(there, lower_heading(b, self, field), b:real(0, LAST_HEADING, "heading_of", { dx, dy }))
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
      local dx, dy = lower_step(b, lower_heading(b, self, field), distance)
      return b:act("move", self, { relative = true, solid = self.atoms[1].kind.solid, dx.real, dy.real })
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
    lower = function(b, self, field, x, y)
      return { lower_towards(b, self, field, x, y) }
    end,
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
    lower = function(b, self, field, x, y)
      b:store(self, field, lower_towards(b, self, field, x, y))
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
      local dx, dy = lower_step(b, degrees and lower_turned(b, heading, degrees) or heading, distance)
      local x, y = b:arithmetic("+", b:coordinate(self, "x"), dx), b:arithmetic("+", b:coordinate(self, "y"), dy)
      local spot = b.space.locate(b, x, y)
      return { b:choose(spot.inside, b:cell(spot.x, spot.y), b.none) }
    end,
  },
}
