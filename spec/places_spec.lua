-- Spaces that lie on a map, and the verbs that go with them.
local geography = require("spec.geography")
local lfs = require("lfs")
local support = require("spec.support")

local asc, box, feature, geojson = geography.asc, geography.box, geography.feature, geography.geojson
local open, ring, PRJ = geography.open, geography.ring, geography.PRJ

local UTM = 32632
local SAMPLES = os.getenv("FORMIC_SAMPLES") or support.root .. "/../shared/samples"

---Opens a model whose map is `features`, and runs `setup`.
local function on_map(features, epsg, options, setup, files)
  files = files or {}
  files["map.geojson"] = geojson(features, epsg)
  local format = 'local map = formats.read("map.geojson") model:space({ map = map, %s }) '
    .. "model:setup(function(world) %s end)"
  return open(files, format:format(options, setup or ""))
end

local DISTANCE = [[local function metres(lon0, lat0, lon1, lat1)
  local x0, y0 = world:locate(lon0, lat0)
  local x1, y1 = world:locate(lon1, lat1)
  return math.sqrt((x1 - x0) ^ 2 + (y1 - y0) ^ 2) * world.cell_size, x1 - x0, y1 - y0
end
]]

describe("a space with a map", function()
  after_each(support.close_worlds)

  it("has square cells, with x east and y south, from degrees or from Mercator", function()
    local setup = DISTANCE
      .. [[local east, dx = metres(10, 60, 10.01, 60)
      local north, _, dy = metres(10, 60, 10, 60.01)
      near(558.00, east, 0.01) near(1114.12, north, 0.01) assert(dx > 0 and dy < 0)
      near(200, world.height, 1)
      local lon, lat = world:lonlat(world:locate(10.003, 60.007))
      near(10.003, lon, 1e-7) near(60.007, lat, 1e-7)
      refuses("a longitude and then a latitude", world.locate, world, 35, -120)
      refuses("two finite numbers", world.lonlat, world, 1)]]
    on_map({ box(10, 60, 10.01, 60.01) }, nil, "width = 100", setup)
    on_map({ box(1113194.9, 8399737.9, 1114308.1, 8401964.6) }, 3857, "width = 100", setup)
  end)

  it("measures in metres where the map is in feet, and takes the system that it is given", function()
    on_map({ box(2e6, 7e5, 2003937, 703937) }, 2264, "cell_size = 100", "assert(world.width == 12)")
    local setup = "near(500000 - 421184.697, world:locate(9, 45) * world.cell_size, 0.002)"
    on_map({ box(8, 45, 10, 46) }, nil, 'cell_size = 1000, crs = "EPSG:32632"', setup)
  end)

  it("stays in one piece across the antimeridian, round a pole, and over the whole globe", function()
    local setup = DISTANCE .. "near(111e3, metres(179.5, 0, -179.5, 0), 1e3) assert(world.width == 23)"
    on_map({ box(179, -1, 180, 1), box(-180, -1, -179, 1) }, nil, "cell_size = 1e4", setup)
    on_map({ box(179, -1, -179, 1) }, nil, "cell_size = 1e4", setup)
    local pole = [[local x, y = world:locate(0, -90) near(10, x, 1e-3) near(10, y, 1e-3)
      world:paint(map, "n") near(100 * math.pi, world:sum_cells("n"), 4)]]
    on_map({ box(-180, -90, 180, -80) }, nil, 'width = 20, cell = { n = "u8" }', pole)
    local globe = [[near(510.07e12, 2 * world.width * select(2, world:locate(0, 0)) * world.cell_size ^ 2, 1e10)
      world:paint(map, "n") assert(world:sum_cells("n") == 20 * 8)]]
    on_map({ box(-180, -90, 180, 90) }, nil, 'width = 20, cell = { n = "u8" }', globe)
    local seam = 'refuses("across its seam", world.paint, world, map, "n")'
    on_map({ box(-180, -90, 180, 90), box(170, 0, -170, 9) }, nil, 'width = 20, cell = { n = "u8" }', seam)
  end)

  it("holds its east and south edges, a line of no height and a single point", function()
    local corners = { feature("Point", { 10, 60 }), feature("Point", { 11, 61 }), feature("Point", { 12, 59 }) }
    on_map(
      corners,
      nil,
      "width = 7",
      "for _, f in ipairs(map) do assert(world:contains(world:locate(f.geometry:centroid()))) end"
    )
    on_map(
      { box(0, 0, 4500, 1000) },
      UTM,
      "",
      "assert(world.cell_size == 5 and world.width == 900 and world.height == 200)"
    )
    local line = feature("LineString", { { 0, 5 }, { 8, 5 } })
    on_map({ line }, UTM, 'width = 4, cell = { n = "u8" }', 'world:paint(map, "n") shows("1111", world, "n")')
    on_map(
      { feature("Point", { 10, 60 }) },
      nil,
      "cell_size = 3",
      "near(0.5, world:locate(10, 60), 0) assert(world.height == 1)"
    )
  end)

  it("refuses what cannot be meant", function()
    for options, text in pairs({
      ["depth = 3"] = "is flat and has square cells; leave out `depth`",
      ['shape = "hex"'] = "leave out `shape`",
      ["width = 5, cell_size = 2"] = "give only one of them",
      ["width = 5, height = 9"] = "a width of 5 makes it 5 high, not 9",
      ["cell_size = 1e-5"] = "more than a space can have",
      ["cell_size = 0"] = "cell_size",
      ["crs = 4326"] = "must be a projected system",
      ['crs = "nonsense"'] = "nonsense",
    }) do
      support.raises(text, on_map, { box(0, 0, 10, 10) }, UTM, options)
    end
    support.raises("single point", on_map, { feature("Point", { 1, 2 }) }, UTM, "width = 5")
    support.raises("has no width", on_map, { feature("LineString", { { 1, 2 }, { 1, 9 } }) }, UTM, "width = 5")
    support.raises("has a latitude of", on_map, { box(0, 0, 10, 5000) }, 4326, "")
    support.raises("no geometry", open, { ["a.csv"] = "x,y\n1,2\n" }, 'model:space({ map = "a.csv" })')
    support.raises("needs a `map`", open, {}, "model:space({ width = 1, height = 1, cell_size = 3 })")
    open(
      { ["a.geojson"] = geojson({ box(0, 0, 1, 1) }) },
      [[model:space({ width = 1, height = 1, cell = { n = "u8" } })
      model:setup(function(world)
        refuses("give model:space a `map`", world.locate, world, 1, 1)
        refuses("give model:space a `map`", world.paint, world, "a.geojson", "n")
      end)]]
    )
  end)

  it("takes a file's system from the model, where it names none or a wrong one", function()
    local files = {
      ["a.asc"] = asc(10, 60, 0.01, { "1" }),
      ["b.asc"] = asc(10, 60, 0.01, { "1" }),
      ["b.prj"] = PRJ.utm32,
      ["c.geojson"] = geojson({ box(0, 0, 8, 8) }),
    }
    support.raises("looks like longitude and latitude", open, files, 'model:space({ map = "a.asc", cell_size = 30 })')
    open(
      files,
      [[model:space({ map = formats.read("a.asc", { crs = 4326 }), cell_size = 10 })
      assert(not formats.read("a.asc").crs and formats.read("b.asc", { crs = "EPSG:4326" }).crs:find("^GEOG"))
      assert(formats.read("c.geojson", { crs = false })[1].geometry:area() == 64)
      assert(formats.read("c.geojson")[1].geometry:area() > 1e11)
      refuses("'nonsense' is no coordinate system", formats.read, "a.asc", { crs = "nonsense" })
      model:setup(function(world) assert(world.width == 56 and world.height == 112) end)]]
    )
  end)

  it("takes a table with coordinates or WKT for features", function()
    open(
      {
        ["a.csv"] = "name,Lon,Lat\na,10,60\nb,,\nc,10.01,60.01\n",
        ["b.csv"] = 'n,geometry\n1,"POLYGON ((0 0,10 0,10 10,0 10,0 0),(2 2,8 2,8 8,2 8,2 2))"\n2,\n',
        ["c.csv"] = 'n,WKT\n1,POINT (1 2)\n2,"POLYGON ((0 0,1"\n',
        ["d.csv"] = "x,y\n1,2\n3,\n",
      },
      [[model:space({ map = "a.csv", width = 2, cell = { n = "u8" } })
      local rings = formats.read("b.csv", { crs = false })
      assert(rings[1].geometry:area() == 64 and not rings[2].geometry:bounds())
      assert(not formats.read("a.csv")[1].geometry)
      refuses("c.csv:3: ", formats.read, "c.csv", { crs = false })
      refuses("d.csv:3: y must be a number", formats.read, "d.csv", { crs = 27700 })
      model:setup(function(world) world:paint("a.csv", "n") shows("03 00 00 10", world, "n") end)]]
    )
  end)

  it("has rock where features cover it", function()
    open(
      { ["a.geojson"] = geojson({ box(0, 0, 30, 60), box(10, 10, 30, 20) }, UTM) },
      [[local map = formats.read("a.geojson") model:space({ map = map, cell_size = 10, rock = map[2] })
      model:setup(function(world) shows("000 000 000 000 011 000", world, "rock") end)]]
    )
  end)

  it("has north up where a system's axes point west, and cuts a raster of the globe at 180 degrees", function()
    local upright = "local _, dx, dy = metres(28, -30, 29, -29) assert(dx > 0 and dy < 0)"
    on_map({ box(0, 3.2e6, 1e5, 3.3e6) }, 2053, "width = 10", DISTANCE .. upright)
    open(
      {
        ["a.asc"] = asc(0, -90, 90, { "1 2 3 4", "1 2 3 4" }),
        ["a.prj"] = PRJ.degrees,
        ["b.geojson"] = geojson({ box(-60, 0, 60, 80) }),
      },
      [[model:space({ map = "a.asc", width = 4, cell = { n = "u8" } })
      model:setup(function(world)
        world:paste("a.asc", "n") world:paint("b.geojson", "n") shows("3112 3412", world, "n")
      end)]]
    )
  end)

  it("keeps a raster's grid, and shifts and reprojects others without blending them", function()
    local files = {
      ["map.asc"] = asc(499980, 4982930, 10, { "1 2 3 4", "5 6 7 8", "9 1 2 3", "4 5 6 -9999" }),
      ["map.prj"] = PRJ.utm32,
      ["part.asc"] = asc(500000, 4982950, 20, { "7 -9999", "9 1" }),
      ["degrees.asc"] = asc(8, 44, 1, { "1 9", "3 7" }),
      ["degrees.prj"] = PRJ.degrees,
      ["mask.asc"] = asc(499980, 4982950, 20, { "0 1" }),
      ["far.asc"] = asc(0, 0, 1, { "1" }),
    }
    open(
      files,
      [[model:space({ map = "map.asc", rock = "mask.asc", cell = { n = "u8" } })
      model:setup(function(world)
        assert(world.cell_size == 10)
        shows("0011 0011 1111 1111", world, "rock")
        world:paste("map.asc", "n") shows("1234 5678 9123 4560", world, "n")
        world:paste("part.asc", "n") shows("1299 5699 9123 4560", world, "n")
        world:paste("degrees.asc", "n") shows("1199 1199 3377 3377", world, "n")
        world:paste("far.asc", "n", 1, 3) shows("1199 1199 3377 3177", world, "n")
        refuses("far.asc lies outside the space", world.paste, world, "far.asc", "n")
        local grid = world:grid("n")
        assert(grid.xllcorner == 499980 and grid.yllcorner == 4982930 and grid.cellsize == 10)
      end)]]
    )
    open(
      files,
      [[model:space({ map = "degrees.asc", width = 4, cell = { n = "u8" } })
      model:setup(function(world) world:paste("degrees.asc", "n")
        shows("1199 1199 1199 3377 3377 3377", world, "n") end)]]
    )
  end)

  it("paints the cells whose centres are covered, with no gap at a border that runs through them", function()
    local features = {
      feature("Polygon", { ring(0, 0, 2.5, 4), ring(1, 1, 2, 2) }, '"use":"Farm","wet":"yes","size":7'),
      feature("Polygon", { { { 2.5, 0 }, { 6.5, 4 }, { 2.5, 4 }, { 2.5, 0 } } }, '"use":"town","wet":"no","size":300'),
      feature("Polygon", { { { 2.5, 0 }, { 7, 0 }, { 7, 4 }, { 6.5, 4 }, { 2.5, 0 } } }, '"use":null'),
      box(0, 3, 2, 4, '"use":"town"'),
    }
    local others = geojson({
      feature("Point", { 1.2, 2.2 }),
      feature("LineString", { { 0.5, 2.5 }, { 2.5, 2.5 }, { 2.5, 0.5 } }),
      feature("LineString", { { 4, 0 }, { 4, 4 } }),
      feature("Point", { 7, 0 }),
      feature("Point", { 70, 0 }),
    }, UTM)
    local cell = 'cell_size = 1, cell = { n = "u8", m = "u8", wet = "bool", use = { "none", "farm", "town" } }'
    on_map(
      features,
      UTM,
      cell,
      [[
      world:paint(map, "n") shows("4412223 1112233 1012333 1113333", world, "n")
      world:paint(map, "use", "USE") shows("2212220 1112200 1012000 1110000", world, "use")
      world:paint(map, "wet", "wet") shows("0010000 1110000 1010000 1110000", world, "wet")
      world:paint({ map[4], map[2] }, "m") shows("1102220 0002200 0002000 0000000", world, "m")
      world:paint({}, "m")
      world:paint("others.geojson", "m") shows("1102320 2122300 0022300 0020304", world, "m")
      refuses("feature 2: 300 does not fit", world.paint, world, map, "n", "size")
      refuses('has no attribute "sise"', world.paint, world, map, "n", "sise")
      refuses("has 4 features", world.paint, world, map, "use")
    ]],
      { ["others.geojson"] = others }
    )
  end)

  it("paints features one by one as it does all at once, and keeps few of those", function()
    local features = {}
    for i = 0, 39 do
      local points = { { 0, i }, { 9, i + 0.3 }, { 9, i + 1.3 }, { 0, i + 1 }, { 0, i } }
      features[i + 1] = feature("Polygon", { points }, '"n":' .. i + 1)
    end
    local setup = [[
      world:paint(map, "all")
      for _, each in ipairs(map) do world:paint(each, "single", "n") end
      shows(drawing(world, "all"), world, "single")]]
    on_map(features, UTM, 'cell_size = 1, cell = { all = "u8", single = "u8" }', setup)

    local derived, content, made = require("formic.formats.derived"), {}, 0
    local function make()
      made = made + 1
      return {}
    end
    local whole = derived(content, "whole", make)
    for i = 0, 100 do
      derived(content, "some " .. i % 100, make, true)
      derived(content, "some " .. i % 100, make, true)
    end
    assert.equal(102, made)
    assert.equal(whole, derived(content, "whole", make))
  end)

  it("draws points uniformly, from no hole, from slivers and from rings that cross", function()
    local features = {
      feature("Polygon", { ring(0, 0, 10, 10), ring(2, 2, 8, 8) }),
      feature("MultiPolygon", { { ring(0, 0, 1, 1) }, { ring(5, 0, 8, 1) } }),
      feature("Polygon", { { { 0, 0 }, { 10, 10 }, { 10, 10 - 1e-7 }, { 0, 0 } } }),
      feature("Polygon", { { { 0, 0 }, { 4, 8 }, { 0, 8 }, { 2, 0 }, { 0, 0 } } }),
      feature("Polygon", { { { 0, 0 }, { 1, 1 }, { 3, 3 }, { 0, 0 } } }),
      feature("Point", { 1, 1 }),
    }
    on_map(
      features,
      UTM,
      "cell_size = 1",
      [[
      local function share(feature, test)
        local count = 0
        for _ = 1, 20000 do
          local x, y = world:random_point(feature)
          assert(feature.geometry:contains(x, 10 - y))
          count = count + (test(x, 10 - y) and 1 or 0)
        end
        return count / 20000
      end
      near(20 / 64, share(map[1], function(x) return x < 2 end), 0.015)
      near(3 / 4, share(map[2], function(x) return x > 2 end), 0.015)
      near(1 / 4, share(map[3], function(x) return x < 5 end), 0.015)
      near(1 / 5, share(map[4], function(_, y) return y < 8 / 3 end), 0.015)
      refuses("feature 5 of", world.random_point, world, map[5])
      refuses("has no area", world.random_point, world, map[6])
      refuses("got 6 features", world.random_point, world, map)
    ]]
    )
    on_map({ features[1], features[5] }, nil, "width = 50", 'refuses("has no area", world.random_point, world, map[2])')
  end)

  it("gives drivers the same points on any number of threads", function()
    local path = geography.model(
      { ["map.geojson"] = geojson({ box(10, 60, 11, 61), box(11, 60, 12, 61) }) },
      [[
      local map = formats.read("map.geojson")
      model:space({ map = map, width = 50 })
      local Dot = model:kind("dot", { capacity = 3000, continuous = true, state = { lon = "f64" } })
      model:setup(function(world) for _ = 1, 3000 do world:spawn(Dot, 0, 0) end end)
      model:drive(Dot, { order = "together" }, function(self, world)
        local x, y = world:random_point(map[self.id % 2 + 1])
        self.lon = world:lonlat(x, y)
        near(10.5 + self.id % 2, self.lon, 0.5001)
      end)]]
    )
    local function hash(threads)
      return support.open_file(path, { threads = threads, backend = "lua" }):step(2):hash()
    end
    assert.equal(hash(1), hash(3))
  end)

  local with_samples = lfs.attributes(SAMPLES .. "/geo") and it or pending
  with_samples("finds Raleigh in Wake county", function()
    local declarations = [[local map = formats.read(%q)
      model:space({ map = map, width = 400, cell = { county = "u8" } })
      model:setup(function(world)
        world:paint(map, "county")
        assert(map[world:cell(world:locate(-78.64, 35.78)).county].name == "Wake")
      end)]]
    open({}, declarations:format(SAMPLES .. "/geo/nc.shp"))
  end)

  it("refuses a save or a reload whose space lay elsewhere", function()
    local declarations = 'model:space({ map = "map.geojson", width = 10, cell = { n = "u8" } })'
    local path = geography.model({ ["map.geojson"] = geojson({ box(0, 0, 10, 10) }, UTM) }, declarations)
    local world, save, map = support.open_file(path), path .. ".save", path:gsub("model.lua$", "map.geojson")
    world:step(1):save(save)
    for text, other in pairs({
      ["its corner is at 5, 10, and was at 0, 10"] = geojson({ box(5, 0, 15, 10) }, UTM),
      ["its cells are 2 m wide, and were 1 m"] = geojson({ box(0, -10, 20, 10) }, UTM),
      ["it is projected differently"] = geojson({ box(0, 0, 10, 10) }, UTM + 1),
    }) do
      support.write(map, other)
      support.raises(text, world.reload, world)
      support.raises(text, world.load, support.open_file(path), save)
    end
    support.write(map, geojson({ box(0, 0, 5, 10), box(5, 0, 10, 10) }, UTM))
    assert.equal(1, support.open_file(path):load(save).tick)
  end)
end)
