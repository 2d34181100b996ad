-- The geometry of square.lua, for compiled code. A point has a `z` only in a space with a depth.
local C = require("formic.base.ffi")

-- Up to this radius a loop over cells has constant bounds, which a C compiler unrolls.
local SMALL_REACH = 3

-- A cell rule keeps them up to this radius, since it is vectorised only with them.
local STENCIL_REACH = 10

---@param b formic.Toolkit
---@param low number
---@param high number
---@param op string
---@param instruction table
---@return formic.Instruction place In 32 bits however small it is, so that a C compiler can follow it through a loop.
local function place(b, low, high, op, instruction)
  instruction.type, instruction.low, instruction.high = high < 2 ^ 31 and "i32" or "i64", low, high
  return b:emit(op, instruction)
end

---@param declared { width: integer, height: integer, depth?: integer, wrap: boolean }
---@return formic.SpaceLowering
return function(declared)
  local width, height, depth, wrap = declared.width, declared.height, declared.depth, declared.wrap
  local longest_wrapped = depth and C.FMI_LONGEST_DEEP_REACH or C.FMI_LONGEST_FLAT_REACH
  local axes = { "x", "y", depth and "z" }
  local sizes = {
    x = width,
    y = height,
    z = depth --[[@as integer]],
  }
  local space = { axes = axes, sizes = sizes, cells = width * height * (depth or 1) }

  ---@param b formic.Toolkit
  ---@param at formic.Value
  ---@param axis string
  ---@return formic.Operand coordinate Or -1.
  local function locate(b, at, axis)
    local size = space.sizes[axis]
    if at.low and at.low >= 0 and at.high < size then
      return at.int or place(b, 0, size - 1, "to_whole", { at.real })
    end
    return place(b, wrap and 0 or -1, size - 1, "locate", { at.int or at.real, axis = axis, size = size, wrap = wrap })
  end

  ---@param b formic.Toolkit
  ---@param spot table<string, formic.Operand>
  ---@return formic.Operand condition Whether it lies past no wall.
  local function is_inside(b, spot)
    local inside = true ---@type formic.Operand
    for _, axis in ipairs(axes) do
      inside = b:both(inside, b:compare(spot[axis], ">=", 0))
    end
    return inside
  end

  function space.locate(b, ...)
    local spot = {}
    for i, axis in ipairs(axes) do
      spot[axis] = locate(b, (select(i, ...)), axis)
    end
    spot.inside = is_inside(b, spot)
    return spot
  end

  function space.contains(b, ...)
    local inside = true ---@type formic.Operand
    for i, axis in ipairs(axes) do
      local at = select(i, ...)
      at = at.int or at.real
      inside = b:both(inside, b:both(b:compare(at, ">=", 0), b:compare(at, "<", space.sizes[axis])))
    end
    return inside
  end

  function space.index(b, x, y, z)
    if z then
      local rows = height * depth
      y = place(b, 0, rows - 1, "add", { place(b, 0, rows - height, "multiply", { z, height }), y })
    end
    return place(b, 0, space.cells - 1, "add", { place(b, 0, space.cells - width, "multiply", { y, width }), x })
  end

  function space.coordinates(b, cell)
    local x = b:whole(0, width - 1, "remainder", { cell, width })
    local row = b:whole(0, space.cells / width - 1, "quotient", { cell, width })
    if not depth then
      return x, row
    end
    local y = b:whole(0, height - 1, "remainder", { row.int, height })
    return x, y, b:whole(0, depth - 1, "quotient", { row.int, height })
  end

  function space.short_way(b, offset, axis)
    local size = space.sizes[axis]
    return wrap and (offset.whole and b.whole or b.real)(b, -size, size, "short_way", { offset.real, size = size })
      or offset
  end

  function space.short_way_from_afar(b, offset, axis)
    local size = space.sizes[axis]
    if wrap and not (offset.low and offset.low > -size and offset.high < size) then
      offset = b:real(-size, size, "fmod", { offset.real, size })
    end
    return space.short_way(b, offset, axis)
  end

  function space.length(b, offset, continuous)
    local far, whole = width + height + (depth or 0), true
    if continuous then
      return b:real(0, far, "sqrt", { b:square(offset).real })
    end
    local longest = b:emit("abs", { offset[1].real })
    for i, along in ipairs(offset) do
      longest = i > 1 and b:real(0, far, "max", { longest, b:emit("abs", { along.real }) }).real or longest
      whole = whole and along.whole
    end
    return b.number(whole and b:to_whole(longest, 0, far) or longest)
  end

  function space.most_within(reach)
    return (2 * reach + 1) ^ #axes
  end

  function space.offsets(b, radius, whole)
    local offsets = {}
    for i, axis in ipairs(space.axes) do
      local reach = math.max(math.min(space.sizes[axis], radius.high or math.huge), 0)
      local result = whole and b.result("i32", 0 - math.floor(reach), math.floor(reach))
      offsets[i] = b.number(whole and reach < 1 and 0 or result or b.result("f64", -reach - 1, reach + 1))
    end
    return offsets
  end

  function space.check_reach(b, radius)
    local message = ("on a wrapped space a cell's radius may be %d at most, got %s"):format(longest_wrapped, b.SHOWN)
    b:fail_if(wrap and b:compare(radius.real, ">", longest_wrapped), message, radius.real)
  end

  ---@param area formic.AreaLowering
  ---@param axis string
  ---@return integer far The longest offset that it may have.
  local function furthest(area, axis)
    local limit = wrap and area.by_offset and longest_wrapped or space.sizes[axis]
    return math.max(math.floor(math.min(area.radius.high or math.huge, limit)), 0)
  end

  function space.most_in(area)
    local most = 1
    for _, axis in ipairs(axes) do
      local side = math.min(2 * furthest(area, axis) + 1, wrap and area.by_offset and math.huge or space.sizes[axis])
      most = area.in_line and most + side - 1 or most * side
    end
    return most - (area.by_offset and 1 or 0)
  end

  ---@param b formic.Toolkit
  ---@param area formic.AreaLowering
  ---@param axis string
  ---@return formic.Operand first, formic.Operand last Of its offsets.
  ---@return fun(offset: formic.Operand): formic.Operand at It is -1 past a wall.
  local function extent(b, area, axis)
    local size, radius, from, far = space.sizes[axis], area.radius, area.spot[axis], furthest(area, axis)
    local is_within = radius.whole and radius.high <= far
    local reach = radius.constant and far
      or b:to_whole(is_within and radius.int or b:emit("min", { radius.real, far }), 0, far)
    local small = radius.constant and far <= (b.mode == "cell" and STENCIL_REACH or SMALL_REACH)
    local clipped, back, on = not wrap and not small, reach, reach
    if wrap and not area.by_offset then
      back, on = math.floor((size - 1) / 2), math.floor(size / 2)
    elseif clipped then
      back, on = from, place(b, 0, size - 1, "subtract", { size - 1, from })
    end
    back, on = b:select(b:compare(reach, "<", back), reach, back), b:select(b:compare(reach, "<", on), reach, on)
    local first = type(back) == "number" and 0 - back or place(b, 0 - far, 0, "negate", { back })
    return first,
      on,
      function(offset)
        local at = place(b, clipped and 0 or -far, size - 1 + (clipped and 0 or far), "add", { from, offset })
        return locate(b, b.number(at), axis)
      end
  end

  ---@alias formic.AreaRound fun(exit: formic.Label, offset: formic.Value[], spot: table<string, formic.Operand>)

  ---@param b formic.Toolkit
  ---@param area formic.AreaLowering
  ---@param body formic.AreaRound
  local function over_box(b, area, body)
    local offset, spot = {}, {}
    local function along(i, exit)
      local axis = axes[i]
      if not axis then
        return body(exit, offset, spot)
      end
      local far, first, last, at = furthest(area, axis), extent(b, area, axis)
      local step = b.result("i32", 0 - far, far)
      b:loop("for", { first, last, 1, results = { step } }, 2 * far + 1, function(own)
        if far > SMALL_REACH and axis ~= "x" then
          b:emit("poll")
        end
        offset[i], spot[axis] = b.number(step), at(step)
        along(i - 1, exit or own)
      end)
    end
    along(#axes)
  end

  ---It goes along each axis but the first up to the centre, from the last axis on; then along the whole row; and then
  ---on from the centre along the others. A C compiler writes those legs out.
  ---@param b formic.Toolkit
  ---@param area formic.AreaLowering
  ---@param body formic.AreaRound
  local function over_cross(b, area, body)
    local arms, far, middle, legs = {}, 0, #axes, 2 * #axes - 1
    for i, axis in ipairs(axes) do
      arms[i] = { far = furthest(area, axis) }
      arms[i].first, arms[i].last, arms[i].at = extent(b, area, axis)
      far = math.max(far, arms[i].far)
    end
    local leg = b.result("i32", 1, legs)
    b:loop("for", { 1, legs, 1, results = { leg }, unrolled = b.has_heap or nil }, legs, function(exit)
      local step, on = b.result("i32", 0 - far, far), { b:compare(leg, "==", middle) }
      local first, last = b:select(on[1], arms[1].first, 1), b:select(on[1], arms[1].last, arms[middle].last)
      for i = 2, middle do
        local before, after = b:compare(leg, "==", middle + 1 - i), i < middle and b:compare(leg, "==", middle - 1 + i)
        first, last = b:select(before, arms[i].first, first), b:select(before, -1, b:select(after, arms[i].last, last))
        on[i] = i < middle and b:either(before, after) or b:negation(b:either(on[1], on[2] or false))
      end
      b:loop("for", { first, last, 1, results = { step } }, 2 * far + 1, function()
        local offset, spot = {}, {}
        for i, arm in ipairs(arms) do
          local along = place(b, 0 - arm.far, arm.far, "select", { on[i], step, 0 })
          offset[i], spot[axes[i]] = b.number(along), arm.at(along)
        end
        body(exit, offset, spot)
      end)
    end)
  end

  function space.area(b, area, round)
    local over = area.in_line and over_cross or over_box
    over(b, area, function(exit, offset, spot)
      local wanted, radius = is_inside(b, spot), area.radius
      if area.by_offset then
        wanted = b:both(wanted, b:negation(b:is_nought(offset)))
      end
      if area.manhattan and not area.in_line then
        wanted = b:both(wanted, b:compare(b:steps(offset).real, "<=", radius.real))
      elseif area.continuous and not area.in_line then
        wanted = b:both(wanted, b:compare(b:square(offset).real, "<=", b:arithmetic("*", radius, radius).real))
      end
      b:branch(wanted, function()
        round(exit, { b:cell(spot.x, spot.y, spot.z), unpack(offset) })
        return b.flow and {} or b.stop()
      end)
    end)
  end

  return space
end
