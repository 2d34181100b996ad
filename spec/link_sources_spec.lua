-- The networks that `world:link_from` finds in edge lists, polygons, lines and OpenStreetMap.
local formats = require("formic.formats")
local shapes = require("formic.formats.gis.shapes")
local support = require("spec.support")
local touching = require("formic.formats.networks.touching")

local folder = support.folder()

local MODEL = [[
  local formats, PATH = require("formic.formats"), %q
  local function some(records, test)
    local kept = {}
    for _, record in ipairs(records) do kept[#kept + 1] = test(record) and record or nil end
    return kept
  end
  %s
  local Node = model:kind("node", { capacity = 99, continuous = %s, state = { node = "f64" } })
  local Tie = model:link("tie", { from = Node, capacity = 99, directed = %s, state = { length = "f64", toll = "u8" } })
  model:setup(function(world) world:link_from(Tie, %s) end)
  model:measure("links", function(world)
    local words = {}
    for tie in world:each(Tie) do words[#words + 1] = ("%%d>%%d%%s"):format(tie.from.node, tie.to.node, %s) end
    return table.concat(words, " ")
  end)]]

---@param given? { arguments?: string, undirected?: boolean, mapped?: boolean, shown?: string }
local function links(name, text, given)
  given = given or {}
  local path = text and support.write(folder .. "/" .. name, text) or name
  local space = given.mapped and "model:space({ map = PATH, width = 50 })" or ""
  local shown = given.shown and ('(":%%.2f"):format(tie.%s)'):format(given.shown) or '""'
  local source =
    MODEL:format(path, space, given.mapped or false, not given.undirected, given.arguments or "PATH", shown)
  return support.open(support.model(source), { backend = "lua", threads = 1 }):measure("links")
end

after_each(support.close_worlds)

describe("a network as a source", function()
  it("is an edge list, though formats.read gives a grid or a table", function()
    assert.equal("3>1 1>2", links("a.txt", "3 1\n1 2\n"))
    assert.equal("3>1 1>2", links("a.csv", "3,1\n1,2\n", { arguments = "formats.read(PATH)" }))
    assert.equal("3>1 1>2", links("a.csv", "a,b\n3,1\n1,2\n", { arguments = "formats.read(PATH)" }))
    local text, tolled = "toll,to,from\n0,1,3\n5,2,1\n", "function(edge) return edge.toll > 0 end"
    for _, arguments in ipairs({
      "PATH, { where = %s }",
      "some(formats.read(PATH), %s)",
      "{ { from = 1, to = 2, toll = 5 } }",
    }) do
      assert.equal("1>2:5.00", links("a.csv", text, { arguments = arguments:format(tolled), shown = "toll" }))
    end
  end)

  it("has its ends in the columns that the model names", function()
    local text, named = "toll,lender,borrower\n5,1,2\n", ', { columns = { from = "borrower", to = "Lender" } }'
    for _, source in ipairs({ "PATH", "formats.read(PATH)", "{ { lender = 1, borrower = 2, toll = 5 } }" }) do
      assert.equal("2>1:5.00", links("a.csv", text, { arguments = source .. named, shown = "toll" }))
    end
    local needs = 'a.csv:1: the ends need two columns called "borrower" and "Lender"'
    support.raises(needs, links, "a.csv", "a,b\n1,2\n", { arguments = "PATH" .. named })
  end)

  it("has the ends of two kinds under their names, and never in one kind", function()
    local path = support.write(folder .. "/a.csv", "club_id,person_id\n1,1\n1,2\n1,3\n")
    local source = ([[
      local Person, Club = model:kind("person", { capacity = 3 }), model:kind("club", { capacity = 3 })
      local In = model:link("member", { from = Person, to = Club, capacity = 3 })
      model:setup(function(world) world:link_from(In, %q) end)
      model:measure("clubs", function(world) return world:count(Club) end)]]):format(path)
    assert.equal(1, support.open(support.model(source), { backend = "lua", threads = 1 }):measure("clubs"))
    support.raises("two sorts of node", links, "out.members", "% bip unweighted\n1 1\n1 2\n")
  end)

  it("may be a list of pairs, or the map that it lies on", function()
    assert.equal("3>1 1>2", links("a.txt", "", { arguments = "{ { 3, 1 }, { 1, 2 } }" }))
    local text = [[<graphml><key id="c" for="graph" attr.name="crs"/><key id="x" for="node"/><key id="y" for="node"/>
      <graph edgedefault="directed"><node id="5"><data key="x">10</data><data key="y">60</data></node>
      <node id="6"><data key="x">10.01</data><data key="y">60.01</data></node><edge source="6" target="5"/>
      <data key="c">epsg:4326</data></graph></graphml>]]
    assert.equal("6>5:50.00", links("a.graphml", text, { mapped = true, shown = "from.x" }))
  end)

  it("never loses direction", function()
    local mixed = "*Vertices 3\n*Edges\n1 2\n*Arcs\n2 3\n"
    assert.equal("1>2 2>1 2>3", links("a.net", mixed))
    support.raises("both directed and undirected edges", links, "a.net", mixed, { undirected = true })
    local arcs = "PATH, { where = function(edge) return edge.directed end }"
    assert.equal("2>3", links("a.net", mixed, { undirected = true, arguments = arcs }))
    local arguments = "some(formats.read(PATH).edges, function(edge) return edge.to == 2 end)"
    assert.equal("1>2 2>1", links("a.net", mixed, { arguments = arguments }))
  end)
end)

describe("polygons", function()
  ---Each feature is a list of rings. One that begins with "hole" is that.
  local function pairs_of(...)
    local builder, found = shapes.builder(), {}
    for _, rings in ipairs({ ... }) do
      for _, ring in ipairs(rings) do
        builder.add(ring.hole and shapes.HOLE or shapes.SHELL, table.move(ring, 1, 2, #ring + 1, { unpack(ring) }))
      end
      builder.next()
    end
    local source = { shapes = builder.finish(), count = select("#", ...) }
    for i, rule in ipairs({ "queen", "rook" }) do
      local linkage, words = touching(source, nil, rule), {}
      for pair = 0, linkage.count - 1 do
        words[pair + 1] = (linkage.ends[2 * pair] + 1) .. "-" .. (linkage.ends[2 * pair + 1] + 1)
      end
      found[i] = table.concat(words, " ")
    end
    return table.concat(found, " / ")
  end

  local function box(x0, y0, x1, y1, hole)
    return { x0, y0, x1, y0, x1, y1, x0, y1, hole = hole }
  end

  it("touch at a corner for the queen, and along a side for both", function()
    assert.equal("1-2 1-3 2-3 / 1-2 2-3", pairs_of({ box(0, 0, 1, 1) }, { box(1, 0, 2, 1) }, { box(1, 1, 2, 2) }, {}))
    assert.equal(" / ", pairs_of({ box(0, 0, 1, 1) }, { box(1 + 1e-9, 0, 2, 1) }))
  end)

  it("touch where a vertex lies in the middle of a side, also a slanted one", function()
    assert.equal("1-2 1-3 / 1-2", pairs_of({ box(0, 0, 9, 1) }, { box(2, 1, 3, 2) }, { { 6, 1, 7, 2, 5, 2 } }))
    local below, above = { 0, 0, 0.3, 0.9, 1, 0 }, { 0.1, 0.3, 0.2, 0.6, 0, 1 }
    assert.equal("1-2 / 1-2", pairs_of({ below }, { above }))
  end)

  it("touch by any part, and in a hole", function()
    local ring = { box(0, 0, 9, 9), box(1, 1, 3, 3, true), box(4, 4, 8, 8, true) }
    local island, enclave = { box(5, 5, 6, 6) }, { box(20, 0, 21, 1), box(1, 1, 3, 3) }
    assert.equal("1-3 3-4 / 1-3 3-4", pairs_of(ring, island, enclave, { box(21, 0, 22, 1) }))
  end)

  it("touch where they overlap, and need not be valid", function()
    assert.equal("1-2 1-3 / 1-2 1-3", pairs_of({ box(0, 0, 9, 9) }, { box(8, 8, 12, 12) }, { box(2, 2, 3, 3) }))
    local sliver = { 35, 8, 35.001 - 7e-11, 8.001, 35, 8.001 }
    assert.equal("1-2 / 1-2", pairs_of({ { 35, 8, 35.001, 8.001, 35.001, 8 } }, { sliver }))
    local bow = { 0, 0, 2, 2, 2, 2, 2, 0, 0, 2 }
    assert.equal("1-2 1-3 2-3 / 1-2", pairs_of({ bow }, { box(2, 0, 3, 2) }, { { 2, 2, 2, 2, 2, 2 } }))
  end)

  it("touch a sea that they lie in, unless it has a hole for them", function()
    local sea = { box(0, 0, 99, 9) }
    for x = 1, 90, 3 do
      sea[#sea + 1] = box(x, 1, x + 2, 3, true)
    end
    local found = pairs_of(sea, { box(4.5, 1.5, 5, 2) }, { box(3.2, 1, 3.8, 2) }, { box(5, 5, 6, 6) })
    assert.equal("1-3 1-4 / 1-3 1-4", found)
  end)

  it("are all found in a large wall of bricks", function()
    local bricks = {}
    for brick = 0, 899 do
      local x, y = brick % 30 + math.floor(brick / 30) % 2 / 2, math.floor(brick / 30)
      bricks[brick + 1] = { box(x, y, x + 1, y + 1) }
    end
    assert.equal(2 * (30 * 29 + 29 * 59), select(2, pairs_of(unpack(bricks)):gsub("%-", "")))
  end)
end)

describe("roads", function()
  local function lines(...)
    local features = {}
    for i, line in ipairs({ ... }) do
      local form = '{"type":"Feature","properties":{%s},"geometry":{"type":"%s","coordinates":%s}}'
      features[i] = form:format(line[2] or "", line[3] or "LineString", line[1])
    end
    return ('{"type":"FeatureCollection","features":[%s]}'):format(table.concat(features, ","))
  end

  it("join at the vertices that lines share, and have lengths on the ellipsoid", function()
    local text = lines(
      { "[[10.01,60],[10,60],[10,60],[10,60.01]]", '"ONEWAY":"F"' },
      { "[[[9.99,60.005],[10.01,60.005]],[[10,60.01],[10.01,60]]]", '"ONEWAY":"T"', "MultiLineString" },
      { "[10,60]", nil, "Point" }
    )
    local found = links("a.geojson", text, { mapped = true, shown = "length" })
    assert.equal("1>2:558.00 2>3:1114.12 5>4:1115.83 1>3:1246.01", found)
    local exported = lines(
      { "[[10,60],[10.01,60]]", [["osm_id":"7","other_tags":"\"a:oneway\"=>\"no\",\"oneway\"=>\"-1\""]] },
      { "[[10.01,60],[10.02,60]]", [["osm_id":"8","other_tags":"\"oneway\"=>\"yess\""]] }
    )
    local one_way = links("a.geojson", exported, { mapped = true, shown = "length" })
    assert.equal("2>1:558.00 2>3:558.00 3>2:558.00", one_way)
    support.raises(
      'feature 1 has "maybe" as `oneway`',
      links,
      "a.geojson",
      lines({ "[[0,0],[1,1]]", '"oneway":"maybe"' })
    )
    support.raises(
      "a null in place of a ring",
      links,
      "a.geojson",
      lines({ "[null,[[0,0],[1,1],[1,0],[0,0]]]", nil, "Polygon" })
    )
    support.raises("give { touching", links, "a.geojson", lines({ "[[[0,0],[1,1],[1,0],[0,0]]]", nil, "Polygon" }))
  end)

  it("stay one-way when their links are written as lines and read again", function()
    local map = support.write(folder .. "/way.geojson", lines({ "[[10,60],[10.01,60.01]]", '"oneway":"yes"' }))
    local source = MODEL:format(map, "model:space({ map = PATH, width = 50 })", true, true, "PATH", '""')
    local model, written = support.write(folder .. "/way.lua", support.model(source)), folder .. "/ties.geojson"
    support.formic({ "run", model, "--ticks", 0, "--backend", "lua", "--links", "tie=" .. written })
    assert.equal("1>2", links(written, nil))
  end)

  local function way(id, nodes, tags)
    local body = nodes:gsub("%S+", '<nd ref="%0"/>') .. tags:gsub("(%S+)=(%S+)", '<tag k="%1" v="%2"/>')
    return ('<way id="%d">%s</way>\n'):format(id, body)
  end

  local function osm(before, after)
    local nodes = ""
    for id = 1, 12 do
      nodes = nodes .. ('<node id="%d" lat="%.3f" lon="%.3f"/>\n'):format(id, 60 + id % 3 / 1000, 10 + id / 1000)
    end
    return ('<?xml version="1.0"?>\n<osm version="0.6">\n%s%s%s</osm>\n'):format(
      after and before or "",
      nodes,
      after or before
    )
  end

  it("go one way as their tags say", function()
    local ways = {}
    for i, tags in ipairs({
      "oneway=yes",
      "",
      "oneway=true",
      "oneway=no",
      "oneway=1",
      "oneway=-1",
      "junction=roundabout",
    }) do
      ways[i] = way(i, i .. " " .. i + 1, "highway=primary " .. tags)
    end
    local text =
      osm(table.concat(ways) .. way(8, "8 9", "highway=motorway") .. way(9, "9 10", "highway=motorway oneway=no"))
    assert.equal("1>2 2>3 3>2 3>4 4>5 5>4 5>6 7>6 7>8 8>9 9>10 10>9", links("a.osm", text))
  end)

  it("join by nodes and not by places, and break where a node is missing", function()
    local bridge = '<node id="20" lat="60.002" lon="10.002"/>\n'
    local text = osm(bridge .. way(1, "1 2 99 3 4", "highway=service") .. way(2, "5 20 6", "highway=service"))
    assert.equal("1>2 3>4 5>20 6>20", links("a.osm", text, { undirected = true, mapped = true }))
  end)

  it("are read in any order, with negative ids, and without what was deleted", function()
    local deleted = way(2, "1 2", "highway=road"):gsub("<way", "<way action='delete'")
    local relation = '<relation id="1"><member type="way" ref="-1" role=""/><tag k="type" v="route"/></relation>'
    local text = osm(way(-1, "3 -5 1", "highway=road") .. deleted .. relation, '<node id="-5" lat="60" lon="10"/>')
    assert.equal("-5>3 -5>1", links("a.osm", text, { undirected = true }))
  end)

  it("are those for cars, unless `where` names others", function()
    local text = osm(
      way(1, "1 2", "highway=residential")
        .. way(2, "2 3", "highway=footway")
        .. way(3, "4 5", "railway=rail")
        .. way(4, "6 7 8 6", "building=yes")
        .. way(5, "9 10", "highway=service")
    )
    for test, expected in pairs({
      ['way.highway == "footway" or way.railway'] = "2>3 4>5",
      ["way.osm_id > 0"] = "1>2 2>3 9>10",
      ['way.railway ~= "tram" and way.highway ~= "footway"'] = "1>2 9>10",
      ['way.highway ~= "service"'] = "1>2 2>3",
      ['way.highway:find("^res")'] = "1>2",
    }) do
      local arguments = ("PATH, { where = function(way) return %s end }"):format(test)
      assert.equal(expected, links("a.osm", text, { undirected = true, arguments = arguments }))
    end
    assert.equal("1>2 9>10", links("a.osm", text, { undirected = true, arguments = "formats.read(PATH)" }))
    local arguments = "some(formats.read(PATH), function(way) return way.railway end)"
    assert.equal("4>5", links("a.osm", text, { undirected = true, arguments = arguments }))
    arguments = "some(formats.read(PATH), type)"
    assert.equal("1>2 2>1", links("a.osm", osm(way(1, "1 2", "highway=path")), { arguments = arguments }))
    support.raises("has no road for cars", links, "a.osm", osm(way(1, "1 2", "waterway=river")))
  end)

  it("keep every tag of a file that has thousands of keys", function()
    local ways = {}
    for id = 1, 600 do
      ways[id] = way(id, "3 4", ("barrier=fence key%d=a"):format(id))
    end
    local text = osm(table.concat(ways) .. way(601, "1 2", [[highway=road toll=7 name=a&quot;b\]]))
    assert.equal("1>2:7.00", links("a.osm", text, { undirected = true, shown = "toll" }))
    local records = formats.read(folder .. "/a.osm")
    assert.same(
      { "a", 'a"b\\', "way", 601 },
      { records[600].key600, records[601].name, records[601].osm_type, records[601].osm_id }
    )
  end)

  it("come from PBF too, unless it is cut short", function()
    local path = support.root .. "/spec/fixtures/corner.osm.pbf"
    assert.equal("2>1:558.00 1>5000000003:1114.12", links(path, nil, { shown = "length" }))
    support.raises("cut short", links, "b.osm.pbf", support.read(path):sub(1, -9))
    support.raises("a.osm:15: ", links, "a.osm", osm('<node id="50" lat="north" lon="1"/>'))
    support.raises("unclosed token at line 15", links, "a.osm", osm(way(1, "1 2", "highway=road")):sub(1, -12))
  end)
end)
