-- The verbs that find cells.
local C = require("formic.base.ffi")
local narrow, type = require("formic.language.sets").narrow, type

local counted, floor = require("formic.language.results").count, math.floor

local ROUND = { "cell: formic.Cell", "dx: integer", "dy: integer" }

---@param on formic.Receiver
---@param cell any
---@param radius number
---@param manhattan boolean
---@return any set
local function neighbours(on, cell, radius, manhattan)
  return (
    on.views(on.cells).around
      [on.space.metric(false, manhattan)](on, 0, cell._x, cell._y, radius, on.space.depth and cell._z)
  )
end

return {
  {
    name = "cell",
    of = "entity",
    callers = "looking",
    results = { "cell: formic.Cell" },
    summary = "The cell it is in.",
    run = function(on, slot)
      return (on.views(on.cells).make(floor(on.xs[slot]), floor(on.ys[slot]), on.zs and floor(on.zs[slot])))
    end,
    lower = function(b, self)
      local spot = b:spot_of(self)
      return { b:cell(spot.x, spot.y, spot.z) }
    end,
  },
  {
    name = "cells",
    of = "entity",
    callers = "looking",
    parameters = { { sort = "radius" }, { sort = "no_filter", what = "cells" } },
    results = ROUND,
    third = "dz: integer",
    summary = "The set of the cells within `r`, its own included, as `cell, dx, dy`, row by row.",
    has_manhattan = true,
    loop = true,
    run = function(on, slot, radius, manhattan)
      local within = on.views(on.cells).within[on.space.metric(on.continuous, manhattan)]
      return (within(on, slot, floor(on.xs[slot]), floor(on.ys[slot]), radius, on.zs and floor(on.zs[slot])))
    end,
    lower = function(b, round, self, radius, manhattan)
      return b:give_set(round, b.sources.around(b, self, radius, manhattan))
    end,
  },
  {
    name = "neighbours",
    of = "cell",
    callers = "looking",
    parameters = { { sort = "radius" }, { sort = "no_filter", what = "cell:neighbours" } },
    results = ROUND,
    third = "dz: integer",
    summary = "The set of the other cells within `r`, as `cell, dx, dy`, without those past a wall.",
    has_manhattan = true,
    loop = true,
    run = neighbours,
    lower = function(b, round, cell, radius, manhattan)
      return b:give_set(round, b.sources.around(b, cell, radius, manhattan))
    end,
  },
  {
    name = "count",
    of = "cell",
    callers = "looking",
    parameters = { { sort = "radius" }, { sort = "filter" } },
    results = { "count: integer" },
    summary = "How many of those pass.",
    has_manhattan = true,
    run = function(on, cell, radius, manhattan, column, wanted)
      if type(column) == "function" then
        return (narrow(neighbours(on, cell, radius, manhattan), column):count())
      elseif on.space.depth then
        local x, y, z = cell._x, cell._y, cell._z
        return (counted(C.fmi_cube_cell_count(on.context, x, y, z, radius, manhattan, column.pointer, wanted)))
      end
      return (counted(C.fmi_cell_count(on.context, cell._x, cell._y, radius, manhattan, column.pointer, wanted)))
    end,
    lower = function(b, cell, radius, manhattan, field, wanted)
      if not wanted then
        return b:finish_set("count", b.sources.around(b, cell, radius, manhattan), field)
      end
      b.space.check_reach(b, b:radius(radius))
      local around = { cell.x, cell.y, cell.z, source = "around", manhattan = manhattan }
      table.insert(around, radius.real)
      around.most = radius.high and b.space.most_within(math.floor(math.max(radius.high, 0)))
      return b:fold(b:filtered(around, field, wanted), "count")
    end,
  },
  {
    name = "cell",
    of = "world",
    callers = "looking",
    parameters = { { sort = "position" } },
    results = { "cell: formic.Cell" },
    summary = "Rounds down, then wraps. Nil outside.",
    run = function(on, _, x, y, z)
      return x and on.views(on.cells).make(x, y, z)
    end,
    lower = function(b, _, spot)
      return { b:cell_or_nil(spot) }
    end,
  },
  {
    name = "cells",
    of = "world",
    callers = "looking",
    parameters = { { sort = "no_filter", what = "world:cells" } },
    results = { "cell: formic.Cell" },
    summary = "The set of all the cells, row by row.",
    loop = true,
    run = function(on)
      return (on.views(on.cells).each())
    end,
    lower = function(b, round)
      return b:give_set(round, b.sources.each(b))
    end,
  },
  {
    name = "contains",
    of = "world",
    parameters = { { sort = "point" } },
    results = { "inside: boolean" },
    summary = "Whether the point is inside the space, without wrapping.",
    on_device = true,
    run = function(on, _, x, y, z)
      return (on.space.contains(x, y, z))
    end,
    lower = function(b, _, ...)
      return { b.boolean(b.space.contains(b, ...)) }
    end,
  },
}
