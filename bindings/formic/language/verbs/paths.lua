-- The verbs that find ways around rock.
local C = require("formic.base.ffi")

require("formic.base.headers")("src/world/paths.h")

local counted, floor = require("formic.language.results").count, math.floor

return {
  {
    name = "path",
    of = "world",
    callers = "looking",
    parameters = { { sort = "position", suffix = "0" }, { sort = "position", suffix = "1" }, { sort = "costs" } },
    results = { "length: number?", "steps: { x: integer, y: integer, z: integer? }[]?" },
    summary = "The length and the steps of a shortest way around rock, or nil. With `{ cost = field }`, of a cheapest.",
    page = "maps.md",
    run = function(on, _, x0, y0, z0, x1, y1, z1, cost)
      return on.search().path(x0 and on.space.index(x0, y0, z0), x1 and on.space.index(x1, y1, z1), cost)
    end,
    lower = function(b, _, from, _, _, to, _, _, cost)
      return b:path(b:cell_or_none(from), b:cell_or_none(to), cost)
    end,
  },
  {
    name = "distances",
    of = "world",
    callers = "writing",
    advice = "fill the field in setup or middleware, and follow it with world:downhill",
    parameters = {
      { sort = "real_field" },
      { name = "goals", sort = "any", type = "table|string|formic.Kind" },
      { sort = "value_and_costs" },
    },
    summary = "Fills a cell field with the length of the way to the nearest goal, or `math.huge`.",
    page = "maps.md",
    run = function(on, world, column, goals, value, cost)
      on.search().distances(world, column, goals, value, cost)
    end,
    lower = function(b, _, field, goals, value, cost)
      b:distances(field, goals, value, cost)
    end,
  },
  {
    name = "downhill",
    of = "world",
    callers = "looking",
    parameters = { { sort = "real_field" }, { sort = "point" }, { sort = "costs" } },
    results = { "dx: integer", "dy: integer" },
    third = "dz: integer",
    summary = "`dx, dy` of the next step in a field that `distances` filled; `0, 0` at a goal, or with none in reach.",
    page = "maps.md",
    run = function(on, _, column, x, y, z, cost)
      local step = counted(C.fmi_downhill(on.context, column.pointer, cost and cost.pointer, x, y, z or 0))
      local row, plane = floor(step / 3), floor(step / 9)
      if z then
        return step - 3 * row - 1, row - 3 * plane - 1, plane - 1
      end
      return step - 3 * row - 1, row - 4
    end,
    lower = function(b, _, field, x, y, z, cost)
      local step, one = b:emit("downhill", { x.real, y.real, z and z.real, field = field, cost = cost }), b.number(1)
      local dx = b:arithmetic("-", b:whole(0, 2, "remainder", { step, 3 }), one)
      if not z then
        return { dx, b:arithmetic("-", b:whole(3, 5, "quotient", { step, 3 }), b.number(4)) }
      end
      local row = b:whole(0, 2, "remainder", { b:whole(0, 8, "quotient", { step, 3 }).int, 3 })
      return { dx, b:arithmetic("-", row, one), b:arithmetic("-", b:whole(0, 2, "quotient", { step, 9 }), one) }
    end,
  },
}
