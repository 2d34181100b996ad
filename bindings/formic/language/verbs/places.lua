-- The verbs of a space that lies on a map.

---@param name string
---@return formic.Parameter
local function number(name)
  return { name = name, sort = "any", type = "number" }
end

---@param name string
---@return fun(b: formic.Toolkit) lower
local function needs_proj(name)
  return function(b)
    b:refuse(("`%s` needs PROJ, which only Lua has"):format(name), "work in the space's own x and y")
  end
end

return {
  {
    name = "cell_size",
    of = "world",
    member = true,
    results = { "cell_size: number" },
    summary = "The side of a cell in metres, in a space with a [map](places.md).",
    needs_map = true,
    run = function(on)
      return on.space.cell_size
    end,
    lower = function(b)
      return b.number(b.model.space.frame.cell_size)
    end,
  },
  {
    name = "locate",
    of = "world",
    parameters = { number("lon"), number("lat") },
    results = { "x: number", "y: number" },
    summary = "Where a longitude and a latitude of WGS 84 are in the space, or beyond its edges.",
    page = "places.md",
    needs_map = true,
    on_device = true,
    run = function(on, _, longitude, latitude)
      return on.places().locate(longitude, latitude)
    end,
    lower = needs_proj("locate"),
  },
  {
    name = "lonlat",
    of = "world",
    parameters = { number("x"), number("y") },
    results = { "lon: number", "lat: number" },
    summary = "The longitude and latitude of a point.",
    page = "places.md",
    needs_map = true,
    on_device = true,
    run = function(on, _, x, y)
      return on.places().lonlat(x, y)
    end,
    lower = needs_proj("lonlat"),
  },
  {
    name = "random_point",
    of = "world",
    parameters = { { name = "feature", sort = "any", type = "table" } },
    results = { "x: number", "y: number" },
    summary = "A point drawn uniformly from the area of a feature of a vector file.",
    page = "places.md",
    on_device = true,
    run = function(on, _, feature)
      return on.places().random_point(feature)
    end,
    lower = function(b, _, feature)
      return b:random_point(feature)
    end,
  },
  {
    name = "paint",
    of = "world",
    callers = "writing",
    parameters = {
      { name = "source", sort = "any", type = "table|string" },
      { name = "field", sort = "any", type = "string|formic.Channel" },
      { name = "attribute", sort = "any", type = "string", optional = true },
    },
    summary = "Gives each cell whose centre a feature covers that feature's attribute, or its number from 1.",
    page = "places.md",
    run = function(on, _, source, field, attribute)
      on.places().paint(source, field, attribute)
    end,
    lower = function(b, _, ...)
      return b.data.paint(b, ...)
    end,
  },
}
