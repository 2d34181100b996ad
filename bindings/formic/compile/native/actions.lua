-- The methods of native/target.lua for actions. Each gives code whose value is that of a verb in src/world/core.h.
local numbers = require("formic.compile.numbers")
local session = require("formic.runtime.session")

local CORE = "fmn_core(turn)"

---@class formic.Target
local Target = {}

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
  return reason and format:format(CORE, self:kind(kind), slot, killed, self.quote(reason), code) or code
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
