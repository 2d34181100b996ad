-- `self:travel`. Its compiled form, in compile/lower/travel.lua, does the same arithmetic in the same order.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local is = require("formic.language.handles").is
local is_array = require("formic.language.sequences").is_array
local lengths = require("formic.base.lengths")
local results = require("formic.language.results")
local session = require("formic.language.session")
local wording = require("formic.base.wording")

local describe, fail, outcome = wording.describe, errors.fail, results.outcome

local SAYS = {
  grid = "travel needs a continuous entity, and %s is on the grid; use move_to, or declare its kind continuous",
  no_list = 'travel needs a field of the type formic.list("id", n), or a list of cells or entities, got %s',
  frozen = "travel takes the places that it reaches off its list, but this one is frozen; give it a copy",
  no_place = "a place to travel through must be a cell, an entity or a step of a path, got %s",
}

---@param on formic.Receiver
---@param id? number
---@return any entity Nil for the dead.
local function entity_of(on, id)
  for _, kind in ipairs(id and session.model.kinds or {}) do
    local slot = C.fmi_find(kind.handle._pointer, id)
    if slot >= 0 then
      return (on.views(kind.handle).make(slot))
    end
  end
  return nil
end

---@param on formic.Receiver
---@param place any
---@return number x, number y, number? z
local function point_of(on, place)
  if is(place, "entity") then
    return place.x, place.y, on.space.depth and place.z or nil
  end
  local is_cell = is(place, "cell") or type(place) == "table"
  for _, axis in ipairs(on.space.axes) do
    if not (is_cell and wording.is_whole(place[axis], 0, on.space.sizes[axis] - 1)) then
      fail(SAYS.no_place, describe(place))
    end
  end
  return place.x + 0.5, place.y + 0.5, on.space.depth and place.z + 0.5 or nil
end

---@param list any
---@return integer length
local function checked_length(list)
  if is_array(list) and list._on.form ~= "array" and list._field.type == "id" then
    list._on.before_write()
    return #list
  elseif type(list) ~= "table" then
    fail(SAYS.no_list, describe(list))
  elseif session.frozen_values[list] then
    fail(SAYS.frozen)
  end
  return (lengths.of(list))
end

---@param on formic.Receiver
---@param slot integer
---@param list any
---@param left number
---@return boolean?
local function travel(on, slot, list, left)
  if not on.continuous then
    fail(SAYS.grid, on.label)
  elseif type(list) == "nil" then
    return (results.refuse(on, on.pointer, slot))
  end
  local length, reached, of_ids = checked_length(list), 0, type(list) ~= "table"
  local x, y, z = on.xs[slot], on.ys[slot], on.space.depth and on.zs[slot] or nil
  while reached < length do
    local place = of_ids and entity_of(on, list[reached + 1])
    if place or not of_ids then
      local to_x, to_y, to_z = point_of(on, place or rawget(list, reached + 1))
      local dx, dy, dz = on.space.short_way(to_x - x, to_y - y, z and to_z - z)
      local far = math.sqrt(dx * dx + dy * dy + (dz and dz * dz or 0))
      if far > left then
        x, y, z = x + dx / far * left, y + dy / far * left, z and z + dz / far * left
        break
      end
      x, y, z, left = to_x, to_y, to_z, left - far
    end
    reached = reached + 1
  end
  local done = outcome(
    on,
    z and C.fmi_cube_move_to(on.context, on.pointer, slot, x, y, z) or C.fmi_move_to(on.context, on.pointer, slot, x, y)
  )
  for _ = 1, done == false and 0 or reached do
    local _ = of_ids and list:shift() or not of_ids and table.remove(list, 1)
  end
  return done
end

return {
  {
    name = "travel",
    of = "entity",
    callers = "acting",
    parameters = {
      { name = "list", sort = "any", type = "any[]?" },
      { name = "distance", sort = "extent", what = "the distance" },
    },
    results = { "done: boolean?" },
    summary = "A move that far through the places of a list, which loses those that it reaches. Nil is refused.",
    page = "networks.md",
    buffered = true,
    run = travel,
    lower = function(b, self, list, distance)
      return b:travel(SAYS, self, list, distance)
    end,
  },
}
