-- The verbs that carry grids and tables into the world and out of it.
local LAYER = { name = "field", sort = "any", type = "string|formic.Channel" }
local SOURCE = { name = "source", sort = "any", type = "string|table" }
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
    parameters = { { sort = "kind" }, SOURCE, { name = "columns", sort = "any", type = "table", optional = true } },
    results = { "count: integer" },
    summary = "Spawns an entity for each row of a table, each feature or each node, and returns how many.",
    page = "maps.md",
    run = function(on, _, kind, source, columns)
      return (on.imports().spawn_from(on.context, kind, source, columns))
    end,
    lower = function(b, _, ...)
      return b.data.spawn_from(b, ...)
    end,
  },
  {
    name = "link_from",
    of = "world",
    callers = "writing",
    advice = "call it in setup or middleware",
    parameters = {
      { sort = "link_kind" },
      SOURCE,
      { name = "options", sort = "any", type = "table", optional = true },
    },
    results = { "made: integer", "loops: integer", "repeats: integer" },
    summary = "Makes links from a network, an edge list, polygons that touch, or roads.",
    page = "networks.md",
    run = function(on, _, link, source, options)
      return on.imports().link_from(on.context, link, source, options)
    end,
    lower = function(b, _, ...)
      return b.data.link_from(b, ...)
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
