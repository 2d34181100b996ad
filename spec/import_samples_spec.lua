-- Public networks and maps, against the values that NetworkX and GDAL give for them. The files are not in the
-- repository: they are looked for in FORMIC_SAMPLES, or else in ../shared/samples.
-- luacheck: no max line length
local lfs = require("lfs")
local support = require("spec.support")

local SAMPLES = os.getenv("FORMIC_SAMPLES") or support.root .. "/../shared/samples"

local MODEL = [[
  local PATH = %q
  %s
  local Node = model:kind("node", { capacity = 7000, continuous = %s, state = { node = "f64", %s } })
  local Tie = model:link("tie", { from = Node, capacity = 13000, directed = %s, state = { weight = "f64", length = "f64" } })
  local G = model:globals({ made = "u32", loops = "u32", repeats = "u32" })
  model:setup(function(world) G.made, G.loops, G.repeats = %s end)
  model:measure("found", function(world)
    local function named(name) return world:each(Node):where("node", name):min_by("id") end
    local function route(a, b, weight) return (world:route(Tie, named(a), named(b), weight)) end
    local hub, words = world:each(Node):max_by(function(node) return node:degree(Tie) end), {}
    for i, value in ipairs({ %s }) do words[i] = ("%%.%df"):format(value):gsub("%%.0*$", "") end
    return table.concat(words, " ")
  end)]]

local function found(name, values, given)
  given = given or {}
  local space = given.mapped and "model:space({ map = PATH, width = 200 })" or ""
  local setup = given.setup or ("world:link_from(Tie, PATH, { %s })"):format(given.options or "")
  local source = MODEL:format(
    SAMPLES .. "/" .. name,
    space,
    given.mapped or false,
    given.state or "",
    given.directed or false,
    setup,
    values,
    given.digits or 6
  )
  return support.open(support.model(source), { backend = "lua", threads = 1 }):measure("found")
end

local SHAPE = "world:count(Node), G.made + G.loops + G.repeats, G.made, (world:components(Tie)), "
  .. "world:clustering(Tie), world:mean_path(Tie), hub:degree(Tie), hub.node"

describe("the samples", function()
  if not lfs.attributes(SAMPLES .. "/networks") then
    return pending("are not here")
  end
  after_each(support.close_worlds)

  it("give the karate club", function()
    for _, name in ipairs({ "gml", "graphml", "edgelist" }) do
      assert.equal("34 78 78 1 0.570638 2.408200 17 33", found("networks/karate." .. name, SHAPE))
    end
    local values =
      'world:count(Node, "club", "Officer"), world:sum(Tie, "weight"), route(0, 33), route(0, 33, "weight")'
    for _, name in ipairs({ "gml", "graphml" }) do
      assert.equal(
        "17 231 2 3",
        found("networks/karate." .. name, values, { state = 'club = { "Mr. Hi", "Officer" }' })
      )
    end
  end)

  it("give the worm's neurons, with direction and without", function()
    local values = "G.made, G.repeats, world:mean_path(Tie), route(1, 100), route(100, 1), "
      .. 'route(1, 100, "weight"), route(100, 1, "weight")'
    for _, name in ipairs({ "networks/celegans.net", "networks/celegans.csv" }) do
      assert.equal("297 2359 2148 1 0.292363 2.455319 134 45", found(name, SHAPE))
      assert.equal("2345 14 3.991884 3 4 4 6", found(name, values, { directed = true }))
    end
  end)

  it("give the Internet's systems", function()
    local expected = "6474 26467 12572 1 0.252222 3.705003 1458 701 1323"
    assert.equal(expected, found("networks/as20graph.txt", SHAPE .. ", G.loops"))
  end)

  it("give counties and docking stations", function()
    local values =
      'world:count(Node), G.made, world:sum(Node, "bir74"), world:sum(Node, "sid74"), world:get(1):degree(Tie)'
    local given = { mapped = true, state = 'bir74 = "u32", sid74 = "u8"', options = 'touching = "queen"' }
    assert.equal("100 245 329962 667 3", found("geo/nc.shp", values, given))
    given.options = 'touching = "rook"'
    assert.equal("100 231 329962 667 3", found("geo/nc.shp", values, given))
    given = { mapped = true, state = 'nbikes = "u8", nempty = "u8"', setup = "world:spawn_from(Node, PATH), 0, 0" }
    values = 'G.made, world:sum(Node, "nbikes"), world:sum(Node, "nempty")'
    assert.equal("742 9055 9911", found("geo/cycle_hire.geojson", values, given))
  end)

  it("give streets, and routes by their lengths", function()
    local routes = 'route(53055513, 53061537, "length"), route(53061537, 53055513, "length"), '
      .. 'route(436645466, 3982626979, "length"), route(3982626979, 436645466, "length")'
    local given, path = { mapped = true, directed = true, digits = 2 }, "geo/west-oakland.osm"
    local values = "world:count(Node), G.made, (world:components(Tie)), " .. routes
    assert.equal("147 254 3 555.18 555.18 277.06 31.43", found(path, values, given))
    assert.equal("7751.8", found(path, 'world:sum(Tie, "length")', { digits = 1 }))
  end)
end)
