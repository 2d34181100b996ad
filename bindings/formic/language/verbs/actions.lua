-- The verbs that change entities and cells.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local results = require("formic.language.results")

local explain, outcome, refuse, tobit, xpcall = errors.explain, results.outcome, results.refuse, bit.tobit, xpcall

local DONE = { "done: boolean?" }

---@param on formic.Receiver
---@param x? integer
---@param y integer
---@param z? integer
---@return integer
local function cell_or_none(on, x, y, z)
  return x and on.space.index(x, y, z) or C.FM_NONE
end

---@param x formic.Value
---@param y formic.Value
---@param z? formic.Value
---@return formic.Operand ... As integers if all are, since no place tells -0 from 0.
local function point(x, y, z)
  local member = x.whole and y.whole and (z or y).whole and "int" or "real"
  return x[member], y[member], z and z[member]
end

---@param relative boolean
---@return function lower
local function moving(relative)
  return function(b, self, x, y, z)
    if not x then
      return b:act("refuse", self, {})
    end
    return b:act("move", self, { relative = relative, solid = self.atoms[1].kind.solid, point(x, y, z) })
  end
end

---@param b formic.Toolkit
---@param parent formic.Value|false
---@param birth table The point, and any attributes.
---@param young formic.KindDeclaration
---@param stored formic.Operand[]
---@return formic.Value[]
local function lower_birth(b, parent, birth, young, stored)
  birth.young, birth.solid = young, young.solid
  return b:act("spawn", parent, table.move(stored, 1, #stored, #birth + 1, birth))
end

---@param b formic.Toolkit
---@param parent formic.Value
---@param young formic.KindDeclaration
---@param stored formic.Operand[]
---@return formic.Value[]
local function lower_spawn(b, parent, young, stored)
  local birth = { at_parent = true, point(unpack(b:point_of(parent))) }
  return lower_birth(b, parent, birth, young, stored)
end

return {
  {
    name = "move",
    of = "entity",
    callers = "moving",
    parameters = { { sort = "step" } },
    results = DONE,
    summary = "Wraps, or stops at the edge, which is no refusal. Only the destination is tested for rock.",
    buffered = true,
    run = function(on, slot, dx, dy, dz)
      if dz then
        return (outcome(on, C.fmi_cube_move(on.context, on.pointer, slot, dx, dy, dz)))
      elseif not on.continuous and tobit(dx) == dx and tobit(dy) == dy then
        return (outcome(on, C.fmi_step(on.context, on.pointer, slot, tobit(dx), tobit(dy))))
      end
      return (outcome(on, C.fmi_move(on.context, on.pointer, slot, dx, dy)))
    end,
    lower = moving(true),
  },
  {
    name = "move_to",
    of = "entity",
    callers = "moving",
    parameters = { { sort = "destination", nullable = true } },
    results = DONE,
    summary = "As `move`, to a point `x, y`, an entity or a cell: to its centre, if continuous. "
      .. "Nil is refused, so `self:move_to(set:pick())` is safe.",
    buffered = true,
    run = function(on, slot, x, y, z)
      if not x then
        return (refuse(on, on.pointer, slot))
      elseif z then
        return (outcome(on, C.fmi_cube_move_to(on.context, on.pointer, slot, x, y, z)))
      end
      return (outcome(on, C.fmi_move_to(on.context, on.pointer, slot, x, y)))
    end,
    lower = moving(false),
  },
  {
    name = "swap",
    of = "entity",
    callers = "moving",
    parameters = { { sort = "entity", nullable = true } },
    results = DONE,
    summary = "Exchanges their places, solid or not; one on the grid gets whole numbers. "
      .. "Refused for nil, and if a solid would come to a third one's cell.",
    buffered = true,
    run = function(on, slot, other_kind, other)
      if not other then
        return (refuse(on, on.pointer, slot))
      end
      return (outcome(on, C.fmi_swap_places(on.context, on.pointer, slot, other_kind._pointer, other)))
    end,
    lower = function(b, self, kind, other)
      if not other then
        return b:act("refuse", self, {})
      end
      return b:act("swap", self, { other.ref, partner = kind, solid = kind.solid or self.atoms[1].kind.solid })
    end,
  },
  {
    name = "die",
    of = "entity",
    callers = "moving",
    parameters = { { sort = "reason" } },
    results = DONE,
    summary = "The reason goes into the [`died` message](live.md).",
    buffered = true,
    run = function(on, slot, reason)
      if reason and on.world.outbox ~= nil then
        C.fmi_post_reason(on.context, on.pointer, slot, false, reason)
      end
      return (outcome(on, C.fmi_die(on.context, on.pointer, slot)))
    end,
    lower = function(b, self, reason)
      return b:act("die", self, { reason, solid = self.atoms[1].kind.solid })
    end,
  },
  {
    name = "kill",
    of = "entity",
    callers = "moving",
    parameters = { { sort = "entity", nullable = true }, { sort = "reason_or_offset" } },
    results = DONE,
    summary = "As `die`, for another. Nil is refused.",
    buffered = true,
    run = function(on, slot, other_kind, other, reason)
      if not other then
        return (refuse(on, on.pointer, slot))
      elseif reason and on.world.outbox ~= nil then
        C.fmi_post_reason(on.context, other_kind._pointer, other, true, reason)
      end
      return (outcome(on, C.fmi_kill(on.context, on.pointer, slot, other_kind._pointer, other)))
    end,
    lower = function(b, self, kind, other, reason)
      if not other then
        return b:act("refuse", self, {})
      end
      return b:act("kill", self, { other.ref, reason, victim = kind, solid = kind.solid })
    end,
  },
  {
    name = "spawn",
    of = "entity",
    callers = "acting",
    parameters = { { sort = "kind" }, { sort = "fields" } },
    results = DONE,
    summary = "A newborn in the same place.",
    buffered = true,
    fails_later = true,
    run = function(on, slot, young)
      return (outcome(on, C.fmi_spawn(on.context, on.pointer, slot, young._pointer)))
    end,
    lower = lower_spawn,
  },
  {
    name = "clone",
    of = "entity",
    callers = "moving",
    parameters = { { sort = "changed_fields" } },
    results = DONE,
    summary = "As `spawn` of its own kind, with all the fields that it has at the call, but for those given.",
    buffered = true,
    fails_later = true,
    run = function(on, slot, values)
      on.kind._columns.take(values, slot)
      return (outcome(on, C.fmi_spawn(on.context, on.pointer, slot, on.pointer)))
    end,
    lower = function(b, self, stored)
      return lower_spawn(b, self, self.atoms[1].kind, stored)
    end,
  },
  {
    name = "spawn_at",
    of = "entity",
    callers = "acting",
    parameters = { { sort = "kind" }, { sort = "point", nullable = true }, { sort = "fields" } },
    results = DONE,
    summary = "Refused at nil, and outside a space that does not wrap.",
    buffered = true,
    fails_later = true,
    run = function(on, slot, young, x, y, z)
      if not x then
        return (refuse(on, on.pointer, slot))
      elseif z then
        return (outcome(on, C.fmi_cube_spawn_at(on.context, on.pointer, slot, young._pointer, x, y, z)))
      end
      return (outcome(on, C.fmi_spawn_at(on.context, on.pointer, slot, young._pointer, x, y)))
    end,
    lower = function(b, self, young, x, y, z, stored)
      return x and lower_birth(b, self, { point(x, y, z) }, young, stored) or b:act("refuse", self, {})
    end,
  },
  {
    name = "spawn",
    of = "world",
    callers = "writing",
    advice = "have a driver call self:spawn or self:spawn_at",
    parameters = { { sort = "kind" }, { sort = "birthplace" }, { sort = "fields" } },
    results = { "entity: formic.Entity?" },
    summary = "Needs full access. Returns the entity, or nil if rock or a solid is in the way.",
    run = function(on, _, kind, x, y, z)
      local placed = z and C.fmi_cube_place(on.context, kind._pointer, x, y, z)
        or C.fmi_place(on.context, kind._pointer, x, y)
      if outcome(on, placed) then
        return (on.views(kind).make(kind._pointer.used - 1))
      end
      return nil
    end,
    lower = function(b, _, young, x, y, z, stored)
      local slot = b.result("i32")
      local born = lower_birth(b, false, { results = { slot }, point(x, y, z) }, young, stored)[1]
      return { b:choose(born.tag, b:entity(young, slot), b.none) }
    end,
  },
  {
    name = "set",
    of = "world",
    callers = "acting",
    parameters = { { sort = "position" }, { sort = "assignment" } },
    results = DONE,
    summary = "An action that writes a cell's field.",
    buffered = true,
    run = function(on, _, x, y, z, column, value)
      return (outcome(on, C.fmi_cell_set(on.context, cell_or_none(on, x, y, z), column.number, value)))
    end,
    lower = function(b, _, spot, _, _, field, value)
      return b:act("set_cell", nil, { b:cell_or_none(spot), value.real, field = field })
    end,
  },
  {
    name = "add",
    of = "world",
    callers = "acting",
    parameters = {
      { sort = "position" },
      { sort = "numeric_field" },
      { name = "amount", sort = "number", what = "the amount" },
    },
    results = DONE,
    summary = "An action that adds to a cell's field.",
    buffered = true,
    fails_later = true,
    run = function(on, _, x, y, z, column, amount)
      return (outcome(on, C.fmi_cell_add(on.context, cell_or_none(on, x, y, z), column.number, amount)))
    end,
    lower = function(b, _, spot, _, _, field, amount)
      return b:act("add_to_cell", nil, { b:cell_or_none(spot), amount.real, field = field })
    end,
  },
  {
    name = "increase",
    of = "world",
    callers = "increasing",
    parameters = { { sort = "numeric_global" }, { name = "amount", sort = "finite", what = "the amount" } },
    summary = "An [action](#actions) that adds to a global, also from a cell rule. It is never refused.",
    on_device = true,
    run = function(on, _, column, amount)
      outcome(on, C.fmi_increase(on.context, column.number, amount))
    end,
    lower = function(b, _, field, amount)
      b:emit("increase", { amount.int or amount.real, field = field })
    end,
  },
  {
    name = "stop",
    of = "world",
    callers = "acting",
    summary = "Ends the run after this tick.",
    on_device = true,
    run = function(on)
      C.fmi_stop(on.context)
    end,
    lower = function(b)
      b:emit("stop")
    end,
  },
  {
    name = "call",
    of = "action",
    callers = "acting",
    parameters = { { sort = "parties" } },
    results = DONE,
    summary = "Emits one of the model's own actions.",
    buffered = true,
    run = function(on, _, kind, slot, place)
      local context = on.context
      if not place then
        return (refuse(on, kind._pointer, slot))
      elseif context.mode == C.FMI_PARALLEL then
        return (outcome(on, C.fmi_emit(context, on.number, place)))
      elseif not C.fmi_apply_begin(context, on.number, kind._pointer, slot, place) then
        return false
      end
      local ok, result = xpcall(on.apply, explain)
      local done = C.fmi_apply_end(context, ok and result)
      if not ok then
        error(result, 0)
      elseif context.error.status ~= 0 then -- there is no room for its events
        errors.fail_core()
      end
      return done
    end,
    lower = function(b, action, source, target, stored)
      if not target then
        return b:act("refuse", source, {})
      end
      return b:act("perform", source, { action = b:declaration(action.atoms[1]), target.ref, unpack(stored) })
    end,
  },
}
