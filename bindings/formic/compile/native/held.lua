-- The methods of native/target.lua that keep the row of the entity whose turn it is in locals, named `me_...`.
--
-- That is sound in a `shuffled` or `ordered` layer that emits no user's action, since nothing else can change the row.
-- A write that the core or another view might read goes to the arrays at once, and any other when the turn ends.
local values = require("formic.compile.values")

---@class formic.HeldMember
---@field name string
---@field ctype string
---@field home string Where it lies in the arrays.
---@field stored_last? boolean
---@field bits? integer If it is a whole number from 0 that needs no more.

---@class formic.HeldRow
---@field members formic.HeldMember[]
---@field dead? formic.Slot Whether it has died, unless the layer kills others of its kind, who may be itself.
---@field roams? boolean It moves without telling the index.

local BITS = { bool = 1, enum = 8, u8 = 8, u16 = 16 }

---@class formic.Target
local Target = {}

function Target:hold()
  local unit = self.unit
  if not unit.known then
    return
  end
  for use in pairs(unit.known) do
    if use:find("^emit %d") then
      return
    end
  end
  self.held = { members = {} }
  if not unit.known["victim " .. unit.kind.number] then
    self.held.dead = unit:slot()
    unit.flow[self.held.dead] = values.boolean(false) -- as a variable starts
  end
end

---@param members formic.HeldMember[]
---@param member formic.HeldMember
---@return formic.HeldMember
local function enrol(members, member)
  for _, other in ipairs(members) do
    if other.name == member.name then
      return other
    end
  end
  members[#members + 1] = member
  return member
end

---@param axis "x"|"y"
---@return string
function Target:held_position(axis)
  local kind = self.unit.kind --[[@as formic.KindDeclaration]]
  return enrol(self.held.members, {
    name = "me_" .. axis,
    ctype = kind.continuous and "double" or "int32_t",
    home = self:stored(kind, axis, "self"),
  }).name
end

---@param ref formic.FieldRef
---@return formic.HeldMember
function Target:held_field(ref)
  return enrol(self.held.members, {
    name = "me_" .. ref.number,
    ctype = self.ctype(ref.field),
    home = self:array(ref, "data") .. "[self]",
    bits = BITS[ref.field.type],
  })
end

---@param member formic.HeldMember A field.
---@return string statement
function Target.write_back(member)
  return (member.ctype == "double" and "%s = fmn_canonical(%s);" or "%s = %s;"):format(member.home, member.name)
end

---Only a `for` can tell one NaN from another, by the sign of its step.
---@param ref formic.FieldRef
---@return boolean
function Target:takes_any_nan(ref)
  return self.held ~= nil and ref.kind ~= nil and ref.field.type == "f64" and not self.unit.known.unbounded_step
end

---@param ref formic.FieldRef
---@return boolean
function Target:stores_last(ref)
  local known, name = assert(self.unit.known), ("%d.%s"):format(ref.owner, ref.field.name)
  return known["read " .. name] and not known["look " .. name] and not self.may_mirror(ref.kind, ref.field) or false
end

---@param statement string It brings the arrays up to date with the turn, and does no harm if run twice or later.
---@return string statement
function Target:deferred(statement)
  self.deferrable[statement] = true
  return statement
end

---@param kind formic.KindDeclaration
---@param slot string Of the entity that acts.
---@return string
function Target:actor_alive(kind, slot)
  local dead = self.held and self.held.dead and self.unit:load(self.held.dead).tag
  return dead == "0" and "1" or dead and "(!" .. dead .. ")" or self:alive(kind, slot)
end

---@param kind formic.KindDeclaration
---@param slot string Of any entity.
---@return string
function Target:asker_alive(kind, slot)
  if not self.unit.deadly and self.unit.mode ~= "full" then
    return "1"
  end
  return slot == "self" and self:actor_alive(kind, slot) or self:alive(kind, slot)
end

return Target
