-- The geometry of hex.lua, for compiled code.
local C = require("formic.base.ffi")

-- As in square_lowering.lua.
local SMALL_REACH, STENCIL_REACH = 3, 10

---The same for compiled code, where `y` is a coordinate.
---@class formic.HexagonsLowering
---@field parity fun(b: any, y: formic.Operand): formic.Operand 1 in an odd row. A plain builder will do.
---@field steps fun(b: formic.Toolkit, y: formic.Value, offset: formic.Value[]): formic.Value
---@field way fun(b: formic.Toolkit, y: formic.Value, offset: formic.Value[]): formic.Value[]
---@field distance fun(b: formic.Toolkit, y: formic.Value, offset: formic.Value[]): formic.Value Between centres.

---@param b formic.Toolkit
---@param low number
---@param high number
---@param op string
---@param instruction table
---@return formic.Instruction whole In 32 bits if they will do, so that a C compiler can follow it through a loop.
local function whole(b, low, high, op, instruction)
  instruction.type, instruction.low, instruction.high = math.max(-low, high) < 2 ^ 30 and "i32" or "i64", low, high
  return b:emit(op, instruction)
end

---@param b formic.Toolkit
---@param at formic.Operand
---@return formic.Operand
local function parity(b, at)
  return type(at) == "number" and at % 2 or whole(b, 0, 1, "band", { at, 1 })
end

---@param declared { width: integer, height: integer, wrap: boolean }
---@param space formic.SpaceLowering That of as many squares, which this changes.
---@return formic.SpaceLowering
return function(declared, space)
  local width, height, wrap = declared.width, declared.height, declared.wrap
  local over_cross, most_in_square, span = space.area, space.most_in, width + height
  local hexagons = { parity = parity }
  space.hexagons = hexagons

  ---@param b formic.Toolkit
  ---@param offset formic.Value
  ---@return formic.Operand
  local function int(b, offset)
    return offset.int or b:to_whole(offset.real, -span, span)
  end

  ---@param b formic.Toolkit
  ---@param offset formic.Operand
  ---@param far integer
  ---@return formic.Operand
  local function size_of(b, offset, far)
    local back = whole(b, -far, far, "subtract", { 0, offset })
    return whole(b, 0, far, "select", { b:compare(offset, "<", 0), back, offset })
  end

  function hexagons.steps(b, y, offset)
    local dx, odd = int(b, offset[1]), parity(b, int(b, y))
    local down = size_of(b, int(b, offset[2]), span)
    local against = whole(b, 0, 1, "select", { b:compare(dx, ">", 0), whole(b, 0, 1, "subtract", { 1, odd }), odd })
    local rows = whole(b, 0, span, "quotient", { whole(b, 0, span + 1, "add", { down, against }), 2 })
    local steps = whole(b, 0, 2 * span, "add", { size_of(b, dx, span), rows })
    return b.number(whole(b, 0, 2 * span, "select", { b:compare(steps, "<", down), down, steps }))
  end

  function hexagons.way(b, y, offset)
    if not wrap or width % 2 == 1 then
      return offset
    end
    local dx, half = int(b, offset[1]), width / 2
    local longer = b:select(b:compare(parity(b, int(b, y)), "==", 1), -half, half)
    local turns = b:both(b:compare(dx, "==", longer), b:compare(parity(b, int(b, offset[2])), "==", 1))
    local back = whole(b, -span, span, "subtract", { 0, dx })
    return { b.number(whole(b, -width, width, "select", { turns, back, dx })), offset[2] }
  end

  function hexagons.distance(b, y, offset)
    local lean = b:arithmetic("-", b.number(0.5), b.number(parity(b, int(b, y))))
    local across = b:arithmetic("+", offset[1], b:arithmetic("*", b.number(parity(b, int(b, offset[2]))), lean))
    local down = b:arithmetic("*", b.number(0.75), b:arithmetic("*", offset[2], offset[2]))
    return b:real(0, math.huge, "sqrt", { b:arithmetic("+", b:arithmetic("*", across, across), down).real })
  end

  function space.most_within(reach)
    return 3 * reach * (reach + 1) + 1
  end

  ---@param area formic.AreaLowering
  ---@return integer far The most steps that it may reach.
  local function furthest(area)
    local limit = wrap and area.by_offset and C.FMI_LONGEST_FLAT_REACH or span
    return math.max(math.floor(math.min(area.radius.high or math.huge, limit)), 0)
  end

  function space.most_in(area)
    return math.min(most_in_square(area), space.most_within(furthest(area)) - (area.by_offset and 1 or 0))
  end

  ---@param b formic.Toolkit
  ---@param area formic.AreaLowering
  ---@param axis string
  ---@param size integer
  ---@return formic.Operand least, formic.Operand most The offsets that stop at the walls, or meet no cell twice.
  local function limits(b, area, axis, size)
    if wrap then
      return 0 - math.floor((size - 1) / 2), math.floor(size / 2)
    end
    local from = area.spot[axis]
    return whole(b, 1 - size, 0, "subtract", { 0, from }), whole(b, 0, size - 1, "subtract", { size - 1, from })
  end

  function space.area(b, area, round)
    if area.in_line then -- the cells of a column are as many steps away as they are rows
      return over_cross(b, area, round)
    end
    local radius, far, from = area.radius, furthest(area), area.spot
    local is_within = radius.whole and radius.high <= far
    local reach = radius.constant and far
      or b:to_whole(is_within and radius.int or b:emit("min", { radius.real, far }), 0, far)
    local small = radius.constant and far <= (b.mode == "cell" and STENCIL_REACH or SMALL_REACH)
    local odd = parity(b, from.y)

    local function is_clipped(size)
      return wrap and not area.by_offset and 2 * far >= size or not (wrap or small)
    end
    local function clip(first, last, least, most)
      return whole(b, -far, far, "select", { b:compare(first, "<", least), least, first }),
        whole(b, -far, far, "select", { b:compare(most, "<", last), most, last })
    end
    local function moved(axis, offset, size)
      local outside = not wrap and is_clipped(size) and 0 or far
      return b.number(whole(b, 0 - outside, size - 1 + outside, "add", { from[axis], offset }))
    end

    local top, bottom = radius.constant and 0 - far or whole(b, -far, 0, "negate", { reach }), reach
    if is_clipped(height) then
      top, bottom = clip(top, bottom, limits(b, area, "y", height))
    end
    local dy = b.result("i32", 0 - far, far)
    b:loop("for", { top, bottom, 1, results = { dy } }, 2 * far + 1, function(exit)
      if far > SMALL_REACH then
        b:emit("poll")
      end
      -- The length of a row does not depend on which way it leans, so a C compiler can write it out.
      local down = size_of(b, dy, far)
      local indent = whole(b, 0, far, "quotient", { whole(b, 0, far + 1, "add", { down, odd }), 2 })
      local left = whole(b, -far, far, "subtract", { indent, reach })
      local rest = whole(b, 0, 2 * far, "subtract", { whole(b, 0, 2 * far, "add", { reach, reach }), down })
      if is_clipped(width) then
        local least, most = limits(b, area, "x", width)
        if wrap and width % 2 == 0 then -- halfway round, the way to the left is the shorter in a row that leans right
          local leans = whole(b, 0, 1, "select", { b:compare(odd, "==", 0), parity(b, down), 0 })
          least = whole(b, -width, 0, "subtract", { least, leans })
          most = whole(b, 0, width, "subtract", { most, leans })
        end
        left, most = clip(left, whole(b, -far, far, "add", { left, rest }), least, most)
        rest = whole(b, -2 * far, 2 * far, "subtract", { most, left })
      end
      local along = b.result("i32", 0, 2 * far)
      b:loop("for", { 0, rest, 1, results = { along } }, 2 * far + 1, function()
        local dx = whole(b, 0 - far, far, "add", { left, along })
        local spot, offset =
          space.locate(b, moved("x", dx, width), moved("y", dy, height)), { b.number(dx), b.number(dy) }
        b:branch(b:both(spot.inside, not area.by_offset or b:negation(b:is_nought(offset))), function()
          round(exit, { b:cell(spot.x, spot.y), unpack(offset) })
          return b.flow and {} or b.stop()
        end)
      end)
    end)
  end

  return space
end
