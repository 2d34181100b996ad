-- What each stage of a set keeps. Compiled anew for each stage of each plan: see base/fresh.lua.
local C = require("formic.base.ffi")
local closures = require("formic.runtime.sets.record").closures

local abs, floor, tonumber = math.abs, math.floor, tonumber

---@alias formic.Keeps fun(set: any, p: any, q: any, member: any, dx: any, dy: any, dz: any, r: any, s: any): any It is
---given the values that the stage was, as `p`, `q`, `r` and `s`.

---@type table<string, fun(detail: any, call: function): formic.Keeps>
local tests = {}

---A function that was made while the model loaded, and so belongs to the plan.
function tests.call(func, call)
  return function(_, _, _, member, dx, dy, dz)
    return (call(func, member, dx, dy, dz))
  end
end

function tests.closure(_, call)
  return function(_, func, _, member, dx, dy, dz)
    return (call(func, member, dx, dy, dz))
  end
end

function tests.value()
  return function(_, _, _, value)
    return value
  end
end

---@param field { column: formic.Column, row: string }
function tests.field(field)
  local stored, row = field.column.stored, field.row
  return function(_, wanted, _, member)
    return tonumber(stored(member[row])) == wanted
  end
end

function tests.member(name)
  return function(_, wanted, _, member)
    local value = member[name]
    return (value == true and 1 or value or 0) == wanted
  end
end

function tests.within()
  return function(_, square, _, _, dx, dy, dz)
    return (dz and dx * dx + dy * dy + dz * dz or dx * dx + dy * dy) <= square
  end
end

---The root is taken so that `math.sqrt(3)`, whose square is less than 3, reaches those that far away.
function tests.within_hexagons()
  return function(set, radius, row, _, dx, dy)
    local across = dx + dy % 2 * (0.5 - (row or set._y) % 2)
    return math.sqrt(across * across + 0.75 * (dy * dy)) <= radius
  end
end

---@param offset number
---@param from number
---@return boolean stays Whether it leads to the same cell along its axis.
local function is_level(offset, from)
  return offset >= floor(from) - from and offset < floor(from) + 1 - from
end

---@param whole boolean The offsets are.
function tests.in_line(whole)
  return function(set, _, _, _, dx, dy, dz)
    local same_x, same_y = dx == 0, dy == 0
    if not whole then
      same_x, same_y = is_level(dx, set._x), is_level(dy, set._y)
    end
    if not dz or whole and dz == 0 or not whole and is_level(dz, set._z) then
      return same_x or same_y
    end
    return same_x and same_y
  end
end

---It is given the least cosine, and the three parts of the cone's axis.
function tests.in_deep_cone()
  return function(_, cosine, x, _, dx, dy, dz, y, z)
    return x * dx + y * dy + z * dz >= cosine * math.sqrt(dx * dx + dy * dy + dz * dz)
  end
end

function tests.in_cone()
  return function(_, half, heading, _, dx, dy)
    return dx == 0 and dy == 0 or abs(C.fm_turn_between(heading, C.fm_heading_of(dx, dy))) <= half
  end
end

---@class formic.PlanStage
---@field test string One of those above.
---@field detail? any
---@field negated? boolean
---@field values integer How many numbers it is given.
---@field of_link? boolean It tests the link that follows each member.
---@field offsets? formic.SetOffsets

---Gives what holds the place of the asker, as a set does, and the member's offsets from there.
---@alias formic.SetOffsets fun(slot: integer, member: any): any, number, number, number?

---@param stage formic.PlanStage
---@param keeps formic.Keeps
---@return formic.Keeps keeps For a source that yields `other, link`.
local function adapted(stage, keeps)
  local offsets = stage.offsets
  if offsets then
    return function(set, p, q, member, _, _, _, r, s)
      local asker, dx, dy, dz = offsets(set._row, member)
      return (keeps(asker, p, q, member, dx, dy, dz, r, s))
    end
  end
  return stage.of_link and function(set, p, q, _, link)
    return (keeps(set, p, q, link))
  end or keeps
end

---@param stage formic.PlanStage
---@param yields integer How many values the source does.
---@param place integer That of its numbers among the set's values, or of its closure among the set's closures.
---@param before? fun(set: any, member: any, dx: any, dy: any, dz: any): boolean The stages that come first.
---@return fun(set: any, member: any, dx: any, dy: any, dz: any): boolean passes, formic.Keeps keeps
return function(stage, yields, place, before)
  local call = require("formic.base.fresh")("formic.runtime.sets.calls")[yields]
  local keeps = adapted(stage, tests[stage.test](stage.detail, call))
  local values, negated = stage.values, stage.negated or false
  local is_closure, earlier = stage.test == "closure", before or false -- a nil would be no constant in a trace

  local function passes(set, member, dx, dy, dz)
    if earlier and not earlier(set, member, dx, dy, dz) then
      return false
    end
    local p = is_closure and closures[set][place] or values > 0 and set._values[place]
    local r, s = values > 2 and set._values[place + 2], values > 2 and set._values[place + 3]
    return not keeps(set, p, values > 1 and set._values[place + 1], member, dx, dy, dz, r, s) == negated
  end

  return passes, keeps
end
