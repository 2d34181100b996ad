-- Entities, links, records and networks, written as files and read back.
-- luacheck: no max line length
local formats = require("formic.formats")
local support = require("spec.support")

local MAP = '{"type":"FeatureCollection","features":[{"type":"Feature","properties":{"Name":"=ring","pop":5,"share":0.5},'
  .. '"geometry":{"type":"Polygon","coordinates":[[[10,60],[10.2,60],[10.2,60.1],[10,60.1],[10,60]],'
  .. "[[10.05,60.02],[10.05,60.08],[10.15,60.08],[10.05,60.02]]]}}]}"

local MODEL = support.model([[
  local p = model:params({ space = "map", people = "", links = "", continuous = true, directed = true, fail = false })
  if p.space ~= "none" then
    model:space(p.space == "map" and { map = "map.geojson", width = 50 } or { width = 50, height = 50 })
  end
  local Person = model:kind("person", { capacity = 6, continuous = p.continuous and p.space ~= "none",
    state = { node = "f64", size = "f32", ill = "bool", mood = { "sad", "glad" }, tags = formic.list("i8", 2) } })
  local Knows = model:link("knows", { from = Person, capacity = 9, directed = p.directed, state = { trust = "f64" } })
  model:setup(function(world)
    if p.links:find("graphml") then
      return world:link_from(Knows, p.links)
    elseif p.people ~= "" then
      world:spawn_from(Person, p.people)
      return world:link_from(Knows, p.links, { nodes = p.people })
    end
    for i = 1, 6 do
      local fields = { node = i % 6 + 1, size = i / 3, ill = i > 3, mood = i < 3 and "glad" or "sad", tags = i > 4 and { -i } or {} }
      local at = p.continuous and i / 7 or 0
      if p.space == "none" then world:spawn(Person, fields) else world:spawn(Person, 7 * i + at, 5 + at, fields) end
    end
    for _, pair in ipairs({ { 2, 1 }, { 1, 2 }, { 5, 3 }, { 4, 5 } }) do
      world:get(pair[1]):link(Knows, world:get(pair[2]), { trust = 1 / pair[1] })
    end
  end)
  model:step(function() assert(not p.fail) end)
  model:measure("lon", function(world) return p.space == "map" and (world:lonlat(7 + 1 / 7, 5 + 1 / 7)) or 0 end)]])

local function run(folder, ...)
  return support.formic({ "run", "model.lua", "--ticks", 1, "--backend", "lua", "--threads", 1, ... }, { cwd = folder })
end

local function new_folder()
  return support.folder({ ["model.lua"] = MODEL, ["map.geojson"] = MAP })
end

describe("--entities and --links", function()
  after_each(support.close_worlds)

  for _, params in ipairs({
    { space = "map" },
    { space = "map", continuous = false, directed = false },
    { space = "plain" },
    { space = "none" },
  }) do
    it("are read back as the same state, in the space " .. params.space, function()
      local folder, words = new_folder(), {}
      for name, value in pairs(params) do
        words[#words + 1] = ("--set=%s=%s"):format(name, value)
      end
      for _, name in ipairs({ "a.csv", "a.geojson", "a.gpkg", "b.csv", "b.graphml" }) do
        words[#words + 1] = (name:find("^a") and "--entities=person=" or "--links=knows=") .. name
      end
      local result = run(folder, unpack(words))
      assert.same({ 0, "" }, { result.status, result.stderr })
      local function state(people, links)
        params.people, params.links = people, links
        local world = support.open_file(folder .. "/model.lua", { params = params, backend = "lua", threads = 1 })
        return { world:entities("person"), world:links("knows") }
      end
      local first = state("", "")
      assert.same({ 6, params.directed == false and 3 or 4 }, { #first[1], #first[2] })
      for _, people in ipairs({ "a.csv", "a.geojson", "a.gpkg" }) do
        assert.same(first, state(people, "b.csv"), people)
      end
      assert.same(first, state("", "b.graphml"))
      if params.space == "map" and params.continuous == nil then
        local lon = support.rows(result.stdout)[1].lon
        assert.near(lon, formats.read(folder .. "/a.csv")[1].lon, 1e-7)
        assert.near(lon, formats.read(folder .. "/a.geojson")[1].geometry:centroid(), 1e-7)
        assert.near(lon, tonumber(formats.read(folder .. "/b.csv")[2].wkt:match("^LINESTRING %((%S+)")), 1e-7)
      end
    end)
  end

  it("keep two kinds apart, and a field `lon` from the place", function()
    local folder = support.folder({
      ["map.geojson"] = MAP,
      ["model.lua"] = support.model([[
      local p = model:params({ read = "" })
      model:space({ map = "map.geojson", width = 50 })
      local Person = model:kind("person", { capacity = 2, state = { lon = "f32", lat = "f32", v = "f64" } })
      local Home = model:kind("home", { capacity = 2, state = { v = { "hut", "flat" } } })
      local Lives = model:link("lives", { from = Person, to = Home, capacity = 1, directed = true })
      model:setup(function(world)
        if p.read ~= "" then return world:link_from(Lives, p.read, p.read == "l.csv" and { nodes = { from = "p.csv", to = "h.csv" } } or {}) end
        for i = 1, 2 do world:spawn(Person, i, 3, { lon = i, v = 1 / (i - 1) }) end
        for i = 1, 2 do world:spawn(Home, 4, i, { v = "flat" }) end
        world:get(2):link(Lives, world:get(3))
      end)]]),
    })
    local words =
      { "--entities=person=p.csv", "--entities=home=h.csv", "--links=lives=l.csv", "--links=lives=l.graphml" }
    assert.equal(0, run(folder, unpack(words)).status)
    local function state(read)
      local world =
        support.open_file(folder .. "/model.lua", { params = { read = read }, backend = "lua", threads = 1 })
      return { world:entities("person"), world:entities("home"), world:links("lives") }
    end
    local first = state("")
    assert.same({ first, first }, { state("l.csv"), state("l.graphml") })
  end)

  it("are checked before the run, and replace nothing that they should not", function()
    local folder = new_folder()
    for word, text in pairs({
      ["--entities=persn=a.csv"] = 'the model has no kind "persn"; did you mean "person"?',
      ["--links=person=a.csv"] = 'the model has no link kind "person"',
      ["--entities=person=a.graphml"] = "the name must end in .csv, .geojson or .gpkg",
      ["--entities=a.csv"] = "--entities needs KIND=FILE",
      ["--entities=person=none/a.csv"] = "cannot write none/a.csv",
      ["--entities=person=map.geojson"] = "map.geojson",
      ["--links=knows=out.csv"] = "out.csv",
    }) do
      local result = run(folder, word, "--csv=out.csv", word:find("map") and "--set=space=map" or "--set=space=plain")
      assert.is_true(result.status ~= 0)
      assert.matches(text, result.stderr, 1, true)
      assert.is_nil(io.open(folder .. "/out.csv"))
    end
    assert.equal(MAP, support.read(folder .. "/map.geojson"))
    support.write(folder .. "/a.csv", "earlier")
    assert.equal(1, run(folder, "--entities=person=a.csv", "--set=fail=true", "--set=space=none").status)
    assert.equal("earlier", support.read(folder .. "/a.csv"))
  end)
end)

describe("formats.write", function()
  local folder = new_folder() .. "/"

  it("writes records as CSV", function()
    formats.write(folder .. "r.csv", { { y = 2, x = 1, b = true, name = "=1+1", l = { 5, 6 } }, { x = 0.5, name = 7 } })
    assert.equal('x,y,b,l_1,l_2,name\n1,2,true,5,6,"\'=1+1"\n0.5,,,,,"7"\n', support.read(folder .. "r.csv"))
    formats.write(folder .. "r.csv", { { geometry = "POINT (1 2)" } })
    assert.equal('geometry\n"POINT (1 2)"\n', support.read(folder .. "r.csv"))
    support.raises("`f` of record 1 is a function", formats.write, folder .. "r.csv", { { f = print } })
    support.raises("must end in .csv, .geojson or .gpkg", formats.write, folder .. "r.png", { { n = 1 } })
  end)

  it("writes features with their geometry, and what the model has added", function()
    local map = formats.read(folder .. "map.geojson")
    map[1].rank = 3
    for _, name in ipairs({ "f.geojson", "f.gpkg" }) do
      formats.write(folder .. name, map)
      local back = formats.read(folder .. name)[1]
      assert.same({ "=ring", 5, 0.5, 3 }, { back.name, back.pop, back.share, back.rank })
      assert.near(map[1].geometry:area(), back.geometry:area(), 1)
    end
    formats.write(folder .. "f.csv", map)
    local wkt = "POLYGON ((10 60,10.2 60,10.2 60.1,10 60.1,10 60),(10.05 60.02,10.05 60.08,10.15 60.08,10.05 60.02))"
    local row = formats.read(folder .. "f.csv")[1]
    assert.same({ "=ring", wkt, true }, { row.name, row.wkt, map[1].geometry:contains(row.lon, row.lat) })
    assert.matches("^Name,pop,share,rank,lon,lat,WKT\n\"'=ring", support.read(folder .. "f.csv"))
    formats.write(folder .. "p.geojson", { { lon = 10, lat = 60, n = 1 } })
    assert.same({ 10, 60 }, { formats.read(folder .. "p.geojson")[1].geometry:centroid() })
  end)

  it("writes a network", function()
    local nodes = { { node = "a<b", age = 3 }, { node = "c" }, { node = "alone" } }
    formats.write(
      folder .. "n.graphml",
      { nodes = nodes, edges = { { from = "c", to = "a<b", w = 0.5 } }, directed = true }
    )
    formats.write(folder .. "again.graphml", formats.read(folder .. "n.graphml"))
    local back = formats.read(folder .. "again.graphml")
    assert.same({ true, 3, 3, "alone" }, { back.directed, #back.nodes, back.nodes[1].age, back.nodes[3].node })
    formats.write(folder .. "n.csv", back)
    assert.equal('from,to,w\n"c","a<b",0.5\n', support.read(folder .. "n.csv"))
    local stray = { nodes = nodes, edges = { { from = "c", to = "d" } } }
    support.raises('as `to` of edge 1, got "d"', formats.write, folder .. "n.graphml", stray)
  end)
end)
