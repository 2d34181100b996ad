-- The methods of native/target.lua that move an entity.
local numbers = require("formic.compile.numbers")

local AXES = { "x", "y" }

---@class formic.Move
---@field kind formic.KindDeclaration
---@field slot string
---@field x formic.Value
---@field y formic.Value
---@field relative boolean

---@class formic.Target
local Target = {}

---@param move formic.Move
---@return string[] tests That its numbers must pass, or be an error.
local function usable(move)
  local tests, continuous = {}, move.kind.continuous
  for _, axis in ipairs(AXES) do
    local sure = move[axis].whole or continuous and move[axis].low
    tests[#tests + 1] = not sure and (continuous and "fmi_finite(%s)" or "fmi_whole(%s)"):format(move[axis].real) or nil
  end
  return tests
end

---Far out, the sum of doubles that the core takes is not that of integers.
---@param move formic.Move
---@param axis "x"|"y"
---@return boolean
local function may_round(move, axis)
  return move.relative and not numbers.within(move[axis], -2 ^ 52, 2 ^ 52)
end

---@param target formic.Target
---@param move formic.Move
---@param axis "x"|"y"
---@param whole boolean
---@return string code Before it is wrapped or clamped.
local function aim(target, move, axis, whole)
  local code = whole and "(int64_t)" .. (move[axis].int or move[axis].real) or move[axis].real
  return move.relative and code .. " + " .. target:built_in(move.kind, axis, move.slot) or code
end

---The move of one that no solid can stop and that nobody in this layer looks for: sums on the held row.
---@param target formic.Target
---@param move formic.Move
---@param code string The core's way of doing it.
---@return string moved
local function roam(target, move, code)
  local unit, kind, space, to = target.unit, move.kind, target.unit.model.space, {}
  local tests = table.concat(usable(move), " && ")
  unit:leave_if(tests ~= "" and "!(" .. tests .. ")", ("(%s, %s)"):format(code, target:fail_core(unit.where)))
  for i, axis in ipairs(AXES) do
    local whole = not kind.continuous and not may_round(move, axis)
    local format = whole and "fmi_confine_whole(%s, %d, %s)" or "fmi_confine(%s, %d, %s, %s)"
    local ctype, size = kind.continuous and "double" or "int32_t", i == 1 and space.width or space.height
    to[i] = unit:temp(ctype, format, aim(target, move, axis, whole), size, space.wrap, kind.continuous)
  end
  local moved = target:actor_alive(kind, "self")
  if space.rock then
    local cell = ("(int32_t)%s * %d + (int32_t)%s"):format(to[2], space.width, to[1])
    moved = unit:temp("uint8_t", "%s & !%s", moved, target:rock(cell))
  end
  for i, axis in ipairs(AXES) do
    local name = target:held_position(axis)
    unit:emit("%s = %s;", name, moved == "1" and to[i] or ("fmn_either(%s, %s, %s)"):format(moved, to[i], name))
    unit:emit("%s", target:deferred(("%s = %s;"):format(target:stored(kind, axis, "self"), name)))
  end
  if moved ~= "1" then
    local refusal = "if (FMN_UNLIKELY(!%s)) fmi_note_refusal(%s.kind, self);"
    unit:emit("%s", target:deferred(refusal:format(moved, target:kind(kind))))
  end
  target.held.roams = true
  return moved
end

---@param target formic.Target
---@param move formic.Move
---@param code string The core's way of doing it.
---@return string code
local function in_arrays(target, move, code)
  local kind, tests = move.kind, usable(move)
  local fast
  if target:buffering() then
    local op = move.relative and "FMI_MOVE" or "FMI_MOVE_TO"
    fast = ("fmn_buffer_move(turn, %s, %s, %s)"):format(op, move.x.real, move.y.real)
  elseif kind.continuous or target.unit.mode == "apply" then
    return code
  else
    for _, axis in ipairs(AXES) do
      tests[#tests + 1] = may_round(move, axis) and ("fmn_abs(%s) < 0x1p52"):format(move[axis].real) or nil
    end
    local x, y = aim(target, move, "x", true), aim(target, move, "y", true)
    fast = ("fmn_step(turn, %s, KIND%d, %s, %s, %s, %s, %s, %s)"):format(
      target:kind(kind),
      kind.number,
      move.slot,
      target:actor_alive(kind, move.slot),
      target:built_in(kind, "x", move.slot),
      target:built_in(kind, "y", move.slot),
      x,
      y
    )
  end
  return #tests == 0 and fast or ("%s ? %s : %s"):format(table.concat(tests, " && "), fast, code)
end

---@param kind formic.KindDeclaration
---@param slot string
---@param x formic.Value
---@param y formic.Value
---@param relative boolean
---@return string code, boolean? sure That it meets no error.
function Target:move(kind, slot, x, y, relative)
  local move, verb = { kind = kind, slot = self.held and "self" or slot, x = x, y = y, relative = relative }, "fmi_move"
  local format = "%s(fmn_core(turn), %s.kind, %s, %s, %s)"
  local code = format:format(relative and verb or verb .. "_to", self:kind(kind), move.slot, x.real, y.real)
  if not self.held then
    return in_arrays(self, move, code)
  elseif not kind.solid and not self.unit.known["query " .. kind.number] then
    return roam(self, move, code), true
  end
  local result = self.unit:effect("int32_t", in_arrays(self, move, code))
  for _, axis in ipairs(AXES) do
    self.unit:emit("%s = %s;", self:held_position(axis), self:stored(kind, axis, "self"))
  end
  return result
end

return Target
