-- How translated code reaches a world in C: through src/native/verbs.h, and pointers loaded once for many turns.
-- Another emitter offers the same methods. Those for actions give code whose value is that of a verb in core.h.
local numbers = require("formic.compile.numbers")
local values = require("formic.compile.values")
local session = require("formic.runtime.session")

local C_TYPES = { bool = "uint8_t", enum = "uint8_t", id = "int64_t", f32 = "float", f64 = "double" }
for _, bits in ipairs({ 8, 16, 32 }) do
  C_TYPES["u" .. bits], C_TYPES["i" .. bits] = "uint" .. bits .. "_t", "int" .. bits .. "_t"
end
local MIRROR_REACH = 7
local CORE = "fmn_core(turn)"

---@class formic.Pointer
---@field name string
---@field ctype string
---@field source string
---@field owner? string|integer Of a field's array.

---@class formic.Target
---@field unit formic.Unit
---@field pointers formic.Pointer[]
---@field own table<integer, formic.FieldRef> The fields of a cell rule's own cell, which are kept in locals.
---@field nearby string[] Statements that prefetch what an entity at `x`, `y` will read.
local Target = {}
Target.__index = Target

---@param unit formic.Unit
---@return formic.Target
function Target.new(unit)
  return setmetatable({ unit = unit, pointers = {}, own = {}, nearby = {} }, Target)
end

---Every byte that is not a letter or digit is escaped, so no text from a model can end the literal.
---@param text string
---@return string literal
function Target.quote(text)
  return '"' .. text:gsub("[^%w ]", function(character)
    return ("\\%03o"):format(character:byte())
  end) .. '"'
end

---@param field formic.Field
---@return string
function Target.ctype(field)
  return C_TYPES[field.type]
end

---@param pointer formic.Pointer
---@return string code
function Target:pointer(pointer)
  if not self.pointers[pointer.name] then
    self.pointers[pointer.name] = pointer
    table.insert(self.pointers, pointer)
  end
  return "state->" .. pointer.name
end

---A member of a frozen table that is no constant.
---@param source table
---@param key any
---@return formic.Value?
function Target:variable(source, key)
  return require("formic.compile.native.variables").read(self, source, key)
end

---@param statement string
function Target:prefetch(statement)
  if not table.concat(self.nearby):find(statement, 1, true) then
    table.insert(self.nearby, statement)
  end
end

---@param kind formic.KindDeclaration
---@return string code An fmn_kind.
function Target:kind(kind)
  return self:pointer({
    name = "kind" .. kind.number,
    ctype = "fmn_kind",
    source = ("fmn_kind_at(world, %d)"):format(kind.number),
  })
end

---@param kind formic.KindDeclaration
---@param field formic.Field
---@return boolean
function Target.may_mirror(kind, field)
  return kind.solid and not kind.continuous and not field.memory and C_TYPES[field.type] == "uint8_t"
end

---@param ref formic.FieldRef
---@param world? string
---@return string code An fmi_column.
local function column(ref, world)
  local table = ref.kind and ("kinds[%d].table"):format(ref.kind.number)
    or ref.action and ("actions[%d].args"):format(ref.action.number)
    or ref.owner
  return ("%s->%s.columns[%d]"):format(world or "turn->world", table, ref.number)
end

---@param ref formic.FieldRef
---@param array "data"|"seen"
---@return string code
function Target:array(ref, array)
  local parallel = self.unit.mode == "parallel" or self.unit.mode == "cell"
  array = parallel and array or "data"
  return self:pointer({
    name = ("%s_%s_%d"):format(array, ref.owner, ref.number),
    ctype = C_TYPES[ref.field.type] .. " *",
    source = column(ref, "world") .. "." .. array,
    owner = ref.owner,
  })
end

---@return boolean
function Target:buffering()
  return self.unit.mode == "parallel"
end

---@return string code Whether the stream of the turn is an entity's.
function Target:stream_is_entity()
  return self.unit.mode == "apply" and "turn->ids != 0" or self.unit.kind and "1" or "0"
end

---@param where string
---@return string code The context, knowing that an action comes from this line.
local function core_from(where)
  for site, place in ipairs(session.sites) do
    if place == where then
      return ("fmn_core_from(turn, %d)"):format(site)
    end
  end
  return "fmn_core_from(turn, 0)"
end

---@param where string
---@param message string
---@return string
function Target:fail(where, message)
  return ("fmi_native_fail(turn->context, %s, %s)"):format(Target.quote(where), Target.quote(message))
end

---@param where string
---@return string
function Target:fail_core(where)
  return ("fmi_native_fail_core(turn->context, %s)"):format(Target.quote(where))
end

---@param where string
---@param ref formic.FieldRef
---@param value string
---@return string
function Target:misfit(where, ref, value)
  return ("(fmi_misfit(turn->context, &%s, %s), %s)"):format(column(ref), value, self:fail_core(where))
end

---@param where string
---@param radius string
---@return string
function Target:bad_radius(where, radius)
  return ("(fmi_bad_radius(turn->context, %s), %s)"):format(radius, self:fail_core(where))
end

---@return string
function Target:halted()
  return "*" .. self:pointer({ name = "halt", ctype = "volatile int32_t *", source = "context->halt" })
end

---@return string
function Target:seed()
  return self:pointer({ name = "seed", ctype = "int64_t", source = "world->seed" })
end

---@return string
function Target:tick()
  return self:pointer({ name = "tick", ctype = "int64_t", source = "world->tick" })
end

---@param cell string
---@return string
function Target:rock(cell)
  return ("%s[%s]"):format(self:pointer({ name = "rock", ctype = "uint8_t *", source = "world->rock" }), cell)
end

---@param kind formic.KindDeclaration
---@param name "x"|"y"|"id"
---@param slot string
---@return string
function Target:built_in(kind, name, slot)
  local ctype = name == "id" and "int64_t" or kind.continuous and "double" or "int32_t"
  return ("((%s *)%s.%s)[%s]"):format(ctype, self:kind(kind), name, slot)
end

---@param kind formic.KindDeclaration
---@param slot string
---@return string
function Target:refused(kind, slot)
  return ("(%s.flags[%s] & FMI_REFUSED) != 0"):format(self:kind(kind), slot)
end

---@param kind formic.KindDeclaration
---@param slot string
---@return string
function Target:alive(kind, slot)
  return ("(!(%s.flags[%s] & FMI_DEAD))"):format(self:kind(kind), slot)
end

---@param kind formic.KindDeclaration
---@param count "used"|"live"
---@return string
function Target:population(kind, count)
  return ("%s.kind->%s"):format(self:kind(kind), count)
end

---@param ref formic.FieldRef
---@param row? string
---@param access? formic.Access
---@return string lvalue
function Target:field(ref, row, access)
  if ref.action then
    return ("turn->context->act.args[%d]"):format(ref.number)
  elseif ref.owner == "cell" and access == "own" and self.unit.mode == "cell" then
    self.own[ref.number] = ref
    return "own" .. ref.number
  end
  local array = self:array(ref, access == "other" and "seen" or "data")
  if ref.owner == "cell" then
    self:prefetch(("fmn_fetch_rows(%s, sizeof *%s, SPACE.width, x, y, REACH);"):format(array, array))
  end
  return ("%s[%s]"):format(array, row or 0)
end

---@param ref formic.FieldRef
---@param row? string
---@param access? formic.Access
---@param value string It fits.
---@return string statement
function Target:store(ref, row, access, value)
  local statement = ("%s = %s;"):format(self:field(ref, row, access), value)
  if not ref.kind or self:buffering() or not Target.may_mirror(ref.kind, ref.field) then
    return statement
  end
  local mirror = "%s if (FMN_UNLIKELY(%s->built)) fmi_mirror_write(turn->context, %s.kind, %s, &%s);"
  return mirror:format(statement, self:mirror(ref.kind, ref), self:kind(ref.kind), row, column(ref))
end

---@param kind formic.KindDeclaration
---@param ref? formic.FieldRef
---@return string code An fmi_mirror *.
function Target:mirror(kind, ref)
  return self:pointer({
    name = ("mirror_%d_%s"):format(kind.number, ref and ref.number or "all"),
    ctype = "fmi_mirror *",
    source = ref and "&" .. column(ref, "world") .. ".mirror" or ("&world->kinds[%d].presence"):format(kind.number),
  })
end

---@return string bits
function Target:draw()
  return ("fmn_draw(turn, %s)"):format(self:stream_is_entity())
end

---@param verb "between"|"uniform"|"normal"
---@param a string
---@param b string
---@return string number NaN on failure.
function Target:distribution(verb, a, b)
  return ("fmn_drew(turn, fmi_random_%s(%s, %s, %s))"):format(verb, CORE, a, b)
end

---@return string cell
function Target:random_empty()
  local obstacles = self.unit.model.space.rock ~= nil
  for _, kind in ipairs(self.unit.model.kinds) do
    obstacles = obstacles or kind.solid
  end
  return ("fmn_random_empty(turn, %s, SPACE, %s)"):format(self:stream_is_entity(), obstacles)
end

---@param kind formic.KindDeclaration
---@param slot string
---@param radius string
---@param manhattan boolean
---@return string cell
function Target:random_empty_near(kind, slot, radius, manhattan)
  return ("fmn_drew(turn, fmi_random_empty_near(%s, %s.kind, %s, %s, %s))"):format(
    CORE,
    self:kind(kind),
    slot,
    radius,
    manhattan
  )
end

---@param member "slot"|"x"|"y"
---@param at string
---@return string
function Target:found(member, at)
  return ("%s.%s[%s]"):format(
    self:pointer({ name = "found", ctype = "fmi_entries", source = "context->found" }),
    member,
    at
  )
end

---@param query formic.Query
---@param x string
---@param y string
---@return string? condition, string? count
function Target:count_in_mirror(query, x, y)
  local kind, filter, value, space = query.kind, query.filter, query.value or values.number(0), self.unit.model.space
  local reach = math.floor(query.radius.constant)
  local suits = kind.solid and not query.manhattan and reach <= MIRROR_REACH
  if not suits or filter and not (Target.may_mirror(kind, filter.field) and value.whole) then
    return nil, nil
  elseif space.wrap and 2 * reach >= math.min(space.width, space.height) then
    return nil, nil
  end
  local mirror = self:mirror(kind, filter)
  self:prefetch(
    ("if (%s->built) fmn_fetch_rows(%s->cells, 1, fmi_mirror_stride(SPACE), x, y, %d);"):format(mirror, mirror, reach)
  )
  local condition = ("fmn_mirror_serves(%s, SPACE, %s, %s, %d)"):format(mirror, x, y, reach)
  local count = ("fmi_count_square(SPACE, %s->cells, %s, %s, %d, %s + 1)"):format(mirror, x, y, reach, value.int)
  if filter then
    condition = ("%s && %s >= 0 && %s < 255"):format(condition, value.int, value.int)
  end
  if query.from == kind then -- it has counted the asker, if that is alive and passes the filter
    local passes = filter and ("(%s[%s] == %s)"):format(self:array(filter, "seen"), query.slot, value.int) or "1"
    local alive = (self.unit.deadly or self.unit.mode == "full") and self:alive(kind, query.slot) or "1"
    count = ("%s - (%s & %s)"):format(count, passes, alive)
  end
  return condition, count
end

---@param verb "count"|"nearest"|"pick"|"neighbours"
---@param query formic.Query
---@return string count Of those found, who are listed from `query.top` on.
function Target:query(verb, query)
  local from, kind, radius = query.from, query.kind, query.radius
  local code = ("fmn_drew(turn, fmi_%s(fmn_core_at(turn, %s), %s.kind, %s, %s.kind, %s, %s, %s, %s))"):format(
    verb,
    query.top,
    self:kind(from),
    query.slot,
    self:kind(kind),
    radius.real,
    query.manhattan,
    query.filter and "&" .. column(query.filter) or "0",
    query.filter and query.value.real or "0"
  )
  if from.continuous or kind.continuous or not (radius.constant and numbers.within(radius, 0, 2 ^ 20)) then
    return code
  end
  local x, y, index =
    self:built_in(from, "x", query.slot), self:built_in(from, "y", query.slot), "&" .. self:kind(kind) .. ".kind->index"
  if verb == "count" and kind.solid then
    local condition, count = self:count_in_mirror(query, x, y)
    return condition and ("__builtin_expect(%s, 1) ? %s : %s"):format(condition, count, code) or code
  end
  self:prefetch(("fmn_fetch_bin(%s, x, y);"):format(index))
  self:prefetch(("fmn_fetch_entries(%s, x, y);"):format(index))
  if verb == "pick" and radius.constant < 1 and not query.filter then
    local here = "fmi_index_plain(%s) ? fmn_pick_here(turn, %s, %s, %s, %s, %s, %s) : %s"
    local skip = from == kind and query.slot or "UINT32_MAX"
    return here:format(index, self:stream_is_entity(), self:kind(kind), x, y, skip, query.top, code)
  elseif from == kind then
    return code -- the asker is always there
  end
  return ("fmi_none_near(%s, SPACE, %s, %s, %d) ? 0 : %s"):format(index, x, y, math.floor(radius.constant), code)
end

---@param kind formic.KindDeclaration
---@param x string
---@param y string
---@param top string
---@return string count
function Target:in_cell(kind, x, y, top)
  return ("fmi_in_cell(fmn_core_at(turn, %s), %s, %s, %s.kind)"):format(top, x, y, self:kind(kind))
end

---@param kind formic.KindDeclaration
---@param id string
---@return string slot Or less than 0.
function Target:find(kind, id)
  return ("fmi_find(%s.kind, %s)"):format(self:kind(kind), id)
end

---@param ref formic.FieldRef
---@param x string
---@param y string
---@param radius string It is valid.
---@param manhattan boolean
---@param value string
---@return string
function Target:cell_count(ref, x, y, radius, manhattan, value)
  return ("fmi_cell_count(turn->context, %s, %s, %s, %s, &%s, %s)"):format(x, y, radius, manhattan, column(ref), value)
end

---@param ref formic.FieldRef
---@param x string
---@param y string
---@return string step As fmi_downhill gives it.
function Target:downhill(ref, x, y)
  return ("fmi_downhill(turn->context, &%s, %s, %s)"):format(column(ref), x, y)
end

---@param ref formic.FieldRef
---@param value? string To count; without it, the sum.
---@return string
function Target:total(ref, value)
  local kind = ref.kind and self:kind(ref.kind) .. ".kind" or "0"
  return ("fmi_total_%s(turn->context, %s, &%s%s)"):format(
    value and "count" or "sum",
    kind,
    column(ref),
    value and ", " .. value or ""
  )
end

---@param verb "sample"|"gradient"|"total"
---@param channel formic.ChannelDeclaration
---@param x any A value, except for a total.
---@param y any
---@return string number NaN on failure.
function Target:read_channel(verb, channel, x, y)
  if verb == "total" then
    return ("fmi_channel_total(turn->context, %d)"):format(channel.number)
  elseif verb == "sample" and not channel.rally then
    self:prefetch(("fmn_fetch_rows(world->fields[%d].values, 4, SPACE.width, x, y, 1);"):format(channel.number))
    return ("fmn_sample(turn, %d, SPACE, %s, %s)"):format(channel.number, x.real, y.real)
  end
  return ("fmi_channel_%s(turn->context, %d, %s, %s)"):format(verb, channel.number, x.real, y.real)
end

---@return string number The second that the last read of a channel gave.
function Target:second()
  return "turn->context->second"
end

---@param kind formic.KindDeclaration
---@param slot string
---@return string
function Target:refuse(kind, slot)
  return ("fmi_refuse(%s, %s.kind, %s)"):format(CORE, self:kind(kind), slot)
end

---@param kind formic.KindDeclaration
---@param slot string
---@param x formic.Value
---@param y formic.Value
---@param relative boolean
---@return string
function Target:move(kind, slot, x, y, relative)
  local code = ("fmi_move%s(%s, %s.kind, %s, %s, %s)"):format(
    relative and "" or "_to",
    CORE,
    self:kind(kind),
    slot,
    x.real,
    y.real
  )
  local tests = {}
  for _, value in ipairs({ x, y }) do
    local sure = value.whole or kind.continuous and value.low
    tests[#tests + 1] = not sure and (kind.continuous and "fmi_finite(%s)" or "fmi_whole(%s)"):format(value.real) or nil
  end
  local fast
  if self:buffering() then
    fast = ("fmn_buffer_move(turn, %s, %s, %s)"):format(relative and "FMI_MOVE" or "FMI_MOVE_TO", x.real, y.real)
  elseif kind.continuous or self.unit.mode == "apply" then
    return code
  else
    local to = {}
    for axis, value in pairs({ x = x, y = y }) do
      to[axis] = ("(int64_t)%s%s"):format(
        value.int or value.real,
        relative and " + " .. self:built_in(kind, axis, slot) or ""
      )
      -- Far out, the sum of doubles that the core takes is not that of integers.
      if relative and not numbers.within(value, -2 ^ 52, 2 ^ 52) then
        tests[axis] = ("fmn_abs(%s) < 0x1p52"):format(value.real)
      end
    end
    tests[#tests + 1] = tests.x
    tests[#tests + 1] = tests.y
    fast = ("fmn_step(turn, %s, KIND%d, %s, %s, %s)"):format(self:kind(kind), kind.number, slot, to.x, to.y)
  end
  return #tests == 0 and fast or ("%s ? %s : %s"):format(table.concat(tests, " && "), fast, code)
end

---@param kind formic.KindDeclaration
---@return boolean
function Target:removes_in_line(kind)
  return not kind.solid and (self.unit.mode == "sequential" or self.unit.mode == "full")
end

---@param code string An action that ends a life.
---@param kind formic.KindDeclaration
---@param slot string
---@param killed boolean
---@param reason? string
---@return string code That first gives the reason, if anyone listens.
function Target:giving_reason(code, kind, slot, killed, reason)
  local format = "(turn->context->world->outbox ? fmi_post_reason(%s, %s.kind, %s, %s, %s) : (void)0, %s)"
  return reason and format:format(CORE, self:kind(kind), slot, killed, Target.quote(reason), code) or code
end

---@param kind formic.KindDeclaration
---@param slot string
---@param reason? string
---@return string
function Target:die(kind, slot, reason)
  local code = ("fmi_die(%s, %s.kind, %s)"):format(CORE, self:kind(kind), slot)
  if self:removes_in_line(kind) then
    code = ("fmn_remove(turn, %s, %s) ? 1 : %s"):format(self:kind(kind), slot, code)
  end
  return self:giving_reason(code, kind, slot, false, reason)
end

---@param kind formic.KindDeclaration
---@param slot string
---@param other_kind formic.KindDeclaration
---@param other string
---@param reason? string
---@return string
function Target:kill(kind, slot, other_kind, other, reason)
  local code = ("fmi_kill(%s, %s.kind, %s, %s.kind, %s)"):format(
    CORE,
    self:kind(kind),
    slot,
    self:kind(other_kind),
    other
  )
  if self:removes_in_line(other_kind) then
    code = ("%s && fmn_remove(turn, %s, %s) ? 1 : %s"):format(
      self:alive(kind, slot),
      self:kind(other_kind),
      other,
      code
    )
  end
  return self:giving_reason(code, other_kind, other, true, reason)
end

---@param stored formic.Value[]
---@param code string
---@return string code That runs with the values in the context.
local function with_values(stored, code)
  local parts = {}
  for i, value in ipairs(stored) do
    parts[i] = ("turn->context->values[%d] = %s, "):format(i - 1, value.real)
  end
  return "(" .. table.concat(parts) .. code .. ")"
end

---@class formic.Newborn
---@field kind formic.KindDeclaration
---@field stored formic.Value[]
---@field where string
---@field parent? formic.KindDeclaration
---@field slot? string The parent's.
---@field x? formic.Value By default, the parent's place.
---@field y? formic.Value

---@param newborn formic.Newborn
---@return string
function Target:spawn(newborn)
  local kind, space = newborn.kind, self.unit.model.space
  local parent, x, y = newborn.parent, newborn.x, newborn.y ---@type any, any, any
  local code = with_values(
    newborn.stored,
    ("fmi_%s(%s, %s%s.kind%s)"):format(
      not parent and "place" or x and "spawn_at" or "spawn",
      core_from(newborn.where),
      parent and ("%s.kind, %s, "):format(self:kind(parent), newborn.slot) or "",
      self:kind(kind),
      x and (", %s, %s"):format(x.real, y.real) or ""
    )
  )
  local inside = not x or numbers.within(x, 0, space.width - 1) and numbers.within(y, 0, space.height - 1)
  if self:buffering() or not inside or x and not kind.continuous and not (x.whole and y.whole) then
    return code
  end
  local slot, stores = self.unit:name("t"), {}
  local add = ("fmn_add(turn, %s, KIND%d, %s, %s)"):format(
    self:kind(kind),
    kind.number,
    x and x.real or self:built_in(parent, "x", newborn.slot),
    y and y.real or self:built_in(parent, "y", newborn.slot)
  )
  self.unit:emit("const int32_t %s = %s ? %s : FM_NONE;", slot, parent and self:alive(parent, newborn.slot) or 1, add)
  for i, field in ipairs(kind.fields) do
    local value, array =
      newborn.stored[i], self:array({ field = field, number = i - 1, owner = kind.number, kind = kind }, "data")
    stores[i] = ("%s[%s] = %s, "):format(array, slot, field.type:find("^f") and value.real or value.int)
  end
  return ("__builtin_expect(%s >= 0, 1) ? (%s1) : %s"):format(slot, table.concat(stores), code)
end

---@param verb "set"|"add"
---@param ref formic.FieldRef
---@param cell string Or -1.
---@param value formic.Value For `set`, it fits.
---@param where string
---@return string
function Target:change_cell(verb, ref, cell, value, where)
  local code = ("fmi_cell_%s(%s, %s, %d, %s)"):format(
    verb,
    verb == "add" and core_from(where) or CORE,
    cell,
    ref.number,
    value.real
  )
  if verb == "add" or self:buffering() then
    return code
  end
  local alive = self.unit.kind and self:alive(self.unit.kind, "self") or "1"
  local stored = ref.field.type:find("^f") and value.real or value.int
  return ("%s >= 0 && %s ? (%s = %s, 1) : %s"):format(cell, alive, self:field(ref, cell), stored, code)
end

---@param action formic.ActionDeclaration
---@param kind formic.KindDeclaration
---@param slot string
---@param target string
---@param stored formic.Value[]
---@return string
function Target:perform(action, kind, slot, target, stored)
  if self:buffering() then
    return with_values(stored, ("fmi_emit(%s, %d, %s)"):format(CORE, action.number, target))
  end
  return with_values(
    stored,
    ("fmn_apply(turn, %d, %s.kind, %s, %s)"):format(action.number, self:kind(kind), slot, target)
  )
end

---@param channel formic.ChannelDeclaration
---@param x formic.Value
---@param y formic.Value
---@param amount string
---@param amount_y string
---@param where string
---@return string
function Target:deposit(channel, x, y, amount, amount_y, where)
  return ("fmi_deposit(%s, %d, %s, %s, %s, %s)"):format(
    core_from(where),
    channel.number,
    x.real,
    y.real,
    amount,
    amount_y
  )
end

---@return string
function Target:stop()
  return "fmi_stop(turn->context)"
end

return Target
