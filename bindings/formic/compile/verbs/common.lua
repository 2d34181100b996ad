-- What the verbs share: views, positions, and checks on arguments.
local flow = require("formic.compile.flow")
local numbers = require("formic.compile.numbers")
local values = require("formic.compile.values")

local common = {}

---@param unit formic.Unit
---@return formic.Access access That of the views a callback finds.
local function found_access(unit)
  return unit.mode == "full" and "full" or "other"
end

---@param unit formic.Unit
---@param kind formic.KindDeclaration
---@param slot string
---@param access? formic.Access
---@return formic.Value
function common.entity(unit, kind, slot, access)
  access = access or found_access(unit)
  return values.of(unit:atom(access .. kind.number, { sort = "entity", kind = kind, access = access }), { ref = slot })
end

---@param unit formic.Unit
---@param x string
---@param y string
---@param access? formic.Access
---@param index? string
---@return formic.Value
function common.cell(unit, x, y, access, index)
  access = access or found_access(unit)
  index = index or unit:temp("int32_t", "%s * %d + %s", y, unit.model.space.width, x)
  return values.of(unit:atom(access .. "cell", { sort = "cell", access = access }), { ref = index, x = x, y = y })
end

---@param unit formic.Unit
---@param list { handle?: any, name: string }[]
---@param atom formic.Atom A handle.
---@return any declaration
function common.declaration(unit, list, atom)
  for _, declaration in ipairs(list) do
    if declaration.name == atom.value.name then
      return declaration
    end
  end
  return unit:refuse("%s belongs to another model", values.describe(atom))
end

---Translates something for each kind that an argument may be.
---@param unit formic.Unit
---@param value? formic.Value
---@param verb string
---@param case fun(kind: formic.KindDeclaration): formic.Value[]?
---@return formic.Value[]
function common.each_kind(unit, value, verb, case)
  return flow.split(unit, value or values.none, function(_, atom)
    unit:fail_if(atom.sort ~= "kind", "%s needs a kind from model:kind, got %s", verb, values.describe(atom))
    return case(common.declaration(unit, unit.model.kinds, atom))
  end)
end

---@param unit formic.Unit
---@param verb string
---@param modes string The modes that allow it.
function common.allowed(unit, verb, modes)
  if not modes:find(unit.mode, 1, true) then
    unit:refuse("%s is not allowed in this kind of callback", verb)
  end
end

common.LOOKING, common.ACTING = "full sequential parallel cell", "full sequential parallel"

---@param unit formic.Unit
---@param entity formic.Value
---@param axis "x"|"y"
---@return formic.Value
function common.position(unit, entity, axis)
  local kind, size = entity.atoms[1].kind, unit.model.space[axis == "x" and "width" or "height"]
  local code = unit.target:built_in(kind, axis, entity.ref)
  unit.uses[("read %d.%s"):format(kind.number, axis)] = true
  return kind.continuous and numbers.real(unit, 0, size - 2 ^ -53 * size, "%s", code)
    or numbers.whole(unit, 0, size - 1, "%s", code)
end

---@param unit formic.Unit
---@param entity formic.Value
---@return string x, string y Of the cell it is in.
function common.cell_position(unit, entity)
  local x, y = common.position(unit, entity, "x"), common.position(unit, entity, "y")
  return x.int or unit:temp("int32_t", "(int32_t)%s", x.real), y.int or unit:temp("int32_t", "(int32_t)%s", y.real)
end

---@param unit formic.Unit
---@param at formic.Value
---@param size integer
---@return string coordinate Inside the space, or else -1.
---@return boolean sure That it is inside.
local function coordinate(unit, at, size)
  local wrap = unit.model.space.wrap and 1 or 0
  if numbers.within(at, 0, size - 2 ^ -53 * size) then
    return unit:temp("int32_t", "(int32_t)%s", at.int or at.real), true
  end
  return unit:temp("int32_t", "fmn_locate_%s(%s, %d, %d)", at.int and "int" or "real", at.int or at.real, size, wrap),
    wrap == 1
end

---The cell under a point: floor, then wrap.
---@param unit formic.Unit
---@param x? formic.Value
---@param y? formic.Value
---@return string x, string y, string|boolean inside
function common.locate(unit, x, y)
  local space, point = unit.model.space, { x or values.none, y or values.none }
  for i, at in ipairs(point) do
    point[i] = numbers.argument(unit, at, "a position")
    unit:fail_if(
      not point[i].low and ("!fmn_finite(%s)"):format(point[i].real),
      "a position must be two finite numbers"
    )
  end
  local column, sure_of_column = coordinate(unit, point[1], space.width)
  local row, sure_of_row = coordinate(unit, point[2], space.height)
  return column, row, sure_of_column and sure_of_row or unit:temp("uint8_t", "(%s | %s) >= 0", column, row)
end

---@param unit formic.Unit
---@param cell string An index, or less than 0.
---@return formic.Value[] position Two numbers, or nil.
function common.cell_or_nil(unit, cell)
  local width, height = unit.model.space.width, unit.model.space.height
  return flow.branch(unit, ("(%s >= 0)"):format(cell), function()
    return {
      numbers.whole(unit, 0, width - 1, "(uint32_t)%s %% %du", cell, width),
      numbers.whole(unit, 0, height - 1, "(uint32_t)%s / %du", cell, width),
    }
  end, function()
    return { values.none }
  end)
end

---@param unit formic.Unit
---@param value? formic.Value
---@return formic.Value
function common.radius(unit, value)
  local radius = numbers.argument(unit, value, "the radius")
  if not (numbers.within(radius, 0, math.huge) or radius.constant == math.huge) then
    unit:leave_if(("!(%s >= 0)"):format(radius.real), unit.target:bad_radius(unit.where, radius.real))
  end
  return radius
end

return common
