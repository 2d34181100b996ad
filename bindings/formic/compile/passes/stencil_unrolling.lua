-- Writes out a cell rule's count around its own cell as one sum, which a C compiler can do for many cells at once.
local Builder = require("formic.compile.ir.builder")
local spaces = require("formic.language.spaces")
local stencil = require("formic.compile.stencil")

local LONGEST_REACH, MOST_CELLS = 3, 124

---@param callback formic.Callback
return function(callback)
  if callback.mode ~= "cell" then
    return
  end
  local inputs, space = callback.inputs, spaces.shape(callback.model.space).lowering(callback.model.space)
  local function shifted(b, axis, offset, lean)
    local low, high = offset, inputs[axis].high + offset + (lean and 1 or 0)
    if lean then
      offset = b:emit("add", { space.hexagons.parity(b, inputs.y), offset, type = "i32", low = low, high = low + 1 })
    end
    local at = offset == 0 and inputs[axis] or b:emit("add", { inputs[axis], offset, type = "i32" })
    at.low, at.high = low, high
    return { int = at, low = low, high = high }
  end
  ---@param b any A plain builder, which is all that the space needs here.
  return Builder.rewrite(callback.body, function(b, count)
    local radius, wanted = unpack(count, #space.axes + 1, #space.axes + 2)
    local own = count.source == "around"
    for i, axis in ipairs(space.axes) do
      own = own and count[i] == inputs[axis]
    end
    local short = own and type(radius) == "number" and radius >= 0 and radius < LONGEST_REACH + 1
    local offsets = short and stencil(space, math.floor(radius), count.manhattan)
    if not offsets or #offsets > MOST_CELLS then
      return false
    end
    local row, sum = count.filter.row, 0
    local type = row.real and "f64" or row.name == "bool" and "bool" or "i64"
    wanted = row.overflow and b:emit("round_f32", { wanted }) or wanted
    for _, offset in ipairs(offsets) do
      local point = {}
      for i, axis in ipairs(space.axes) do
        point[i] = shifted(b, axis, offset[i], axis == "x" and offset.lean)
      end
      local spot = space.locate(b, unpack(point))
      local cell = b:select(spot.inside, space.index(b, spot.x, spot.y, spot.z), inputs.cell)
      local look = { cell, field = count.filter, type = type }
      local seen = type == "i64" and b:emit_whole(math.min(row.low, 0), row.high, "look", look) or b:emit("look", look)
      sum = b:plus(b:both(spot.inside, b:emit("equal", { seen, wanted })), sum)
    end
    return true, sum
  end)
end
