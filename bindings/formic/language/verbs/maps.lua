-- The verbs that carry grids and tables into the world and out of it.
local LAYER = { name = "field", sort = "any", type = "string|formic.Channel" }
local PLANE = { name = "z", sort = "any", type = "number", optional = true }

return {
  {
    name = "paste",
    of = "world",
    callers = "writing",
    parameters = {
      { name = "source", sort = "any", type = "formic.Grid|string" },
      LAYER,
      { name = "x", sort = "any", type = "number", optional = true },
      { name = "y", sort = "any", type = "number", optional = true },
      PLANE,
    },
    summary = "Copies a grid into a cell field or a channel, with its north-west corner at x, y. "
      .. "With a depth, into plane z.",
    page = "maps.md",
    run = function(on, _, grid, field, x, y, z)
      on.grids().paste(grid, field, x, y, z)
    end,
    lower = function(b, _, ...)
      return b.data.paste(b, ...)
    end,
  },
  {
    name = "spawn_from",
    of = "world",
    callers = "writing",
    parameters = { { sort = "kind" }, { name = "path", sort = "any", type = "string" } },
    results = { "count: integer" },
    summary = "Spawns an entity for each row of a CSV table, and returns how many.",
    page = "maps.md",
    run = function(on, world, kind, path)
      return (on.spawn_from(world, kind, path))
    end,
  },
  {
    name = "grid",
    of = "world",
    callers = "surveying",
    parameters = { LAYER, PLANE },
    results = { "grid: formic.Grid" },
    summary = 'A copy of a cell field, a channel or `"rock"`, for `formats.write`. With a depth, of plane z.',
    page = "maps.md",
    run = function(on, _, field, z)
      return (on.grids().show(field, z))
    end,
  },
}
