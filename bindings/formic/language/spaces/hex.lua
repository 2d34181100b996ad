-- A plane of hexagons with pointed tops. They are stored as squares are, and odd rows lie half a cell to the right.
local errors = require("formic.language.errors")
local square = require("formic.language.spaces.square")

local abs, band, max, rshift = math.abs, bit.band, math.max, bit.rshift

local hex = {}

---What goes by the row that an offset starts from, as src/space/hex.h has it.
---@class formic.Hexagons
---@field steps fun(y: integer, dx: integer, dy: integer): integer
---@field gauge fun(y: integer): fun(other: any, dx: integer, dy: integer): integer A key that gives those.
---@field way fun(y: integer, dx: integer, dy: integer): integer, integer Of two short ways, the one of fewer steps.

---@param y integer
---@param dx integer
---@param dy integer
---@return integer
local function steps(y, dx, dy)
  local down = abs(dy)
  return (max(down, abs(dx) + rshift(down + band(y + rshift(0 - dx, 31), 1), 1)))
end

local GAUGES = {}
for y = 0, 1 do
  GAUGES[y] = function(_, dx, dy)
    return (steps(y, dx, dy))
  end
end

---@param options table
---@param map? formic.Raster
---@return { width: integer, height: integer, wrap: boolean }
function hex.declare(options, map)
  local declared = square.declare(options, map)
  if declared.wrap and declared.height % 2 == 1 then
    local format = "a wrapped space of hexagons needs an even height, so that its last row fits its first; got %.0f"
    errors.fail(format, declared.height)
  end
  return declared
end

---@param declared { width: integer, height: integer, wrap: boolean }
---@return formic.Space
function hex.new(declared)
  local space, HALF, WRAP = square.new(declared), declared.width / 2, declared.wrap

  function space.metric()
    return "hexagonal"
  end

  local function gauge(y)
    return GAUGES[band(y, 1)]
  end

  local function way(y, dx, dy)
    if WRAP and dx == HALF * (1 - 2 * band(y, 1)) and band(dy, 1) == 1 then
      return 0 - dx, dy
    end
    return dx, dy
  end

  space.shape, space.hexagons = "hex", { steps = steps, gauge = gauge, way = way }
  return space
end

---@param declared { width: integer, height: integer, wrap: boolean }
---@return formic.SpaceLowering
function hex.lowering(declared)
  return require("formic.language.spaces.hex_lowering")(declared, square.lowering(declared))
end

---@param row formic.Verb
---@return string? complaint If the verb means nothing among hexagons.
function hex.refusal(row)
  local format = "`%s` is for squares: all six neighbours of a hexagon share a side with it, so use `%s`"
  return row.manhattan and format:format(row.name, row.name:sub(1, -2)) or nil
end

return hex
