-- Fills in an open world's rock, from the space's declaration.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local guards = require("formic.runtime.guards")
local session = require("formic.language.session")

---@param map formic.Raster
---@return fun(x: integer, y: integer, z?: integer): boolean is_rock
local function from_map(map)
  local low, high, whole = require("formic.formats.raster").survey(map.warped_from or map)
  local mask, white = map.states or whole and low >= 0 and high == 1, map.white
  local rows = map.height > session.space.height and session.space.height or 0 -- from one plane to the next
  return function(x, y, z)
    local value = map.values[((z or 0) * rows + y) * map.width + x]
    if value ~= value then
      return not white
    elseif mask then
      return value ~= 0
    end
    return white ~= nil and value < white / 2
  end
end

return function()
  local space, geometry, rock = session.model.space, session.space, session.world.rock
  local is_rock = space.rock --[[@as any]]
  is_rock = type(is_rock) == "table" and from_map(is_rock) or is_rock
  session.where = space.where
  for cell = 0, is_rock and geometry.cells - 1 or -1 do
    guards.poll()
    local answer = is_rock(geometry.coordinates(cell))
    if type(answer) == "number" then
      local format = "the rock function must return true or false, got %s; in Lua even 0 counts as true"
      errors.fail(format, require("formic.base.wording").describe(answer))
    end
    rock[cell] = answer and 1 or 0
  end
  C.fmi_rock_ready(session.world)
end
