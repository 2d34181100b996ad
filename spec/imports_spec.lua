-- world:spawn_from and world:link_from: which column fills what, where each lands, and which entity is which node.
-- luacheck: no max line length
local compare = require("spec.compare")
local formic = require("formic")
local support = require("spec.support")

local function graphml(default, body)
  local keys = ""
  for key in ("node:club:string node:x:double node:y:double node:bipartite:int edge:weight:double"):gmatch("%S+") do
    local owner, name, type = key:match("(.*):(.*):(.*)")
    local is_used = body:find('key="' .. name .. '"', 1, true)
    keys = keys
      .. (is_used and ('<key id="%s" for="%s" attr.name="%s" attr.type="%s"/>'):format(name, owner, name, type) or "")
  end
  local format = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">%s<graph edgedefault="%s">%s</graph></graphml>'
  return format:format(keys, default, body)
end

local function features(...)
  local list = {}
  for i, feature in ipairs({ ... }) do
    list[i] = ('{"type":"Feature","properties":{%s},"geometry":%s}'):format(feature[1], feature[2] or "null")
  end
  return ('{"type":"FeatureCollection","features":[%s]}'):format(table.concat(list, ","))
end

local function square(x, y)
  local format = '{"type":"Polygon","coordinates":[[[X,Y],[X.1,Y],[X.1,Y.1],[X,Y.1],[X,Y]]]}'
  return (format:gsub("[XY]%.?1?", { X = x / 10, ["X.1"] = (x + 1) / 10, Y = y / 10, ["Y.1"] = (y + 1) / 10 }))
end

local folder = support.folder({
  ["people.csv"] = "id,name,Years,note,x,y\n30,Ann,31,a,1,2\n10,Bo,58,b,3,4\n20,Cy,7,c,5,6\n40,Di,9,d,7,8\n",
  ["knows.csv"] = "from,to,weight,since\n10,20,1,1990\n20,10,2,1991\n30,30,3,1992\n30,10,4,1993\n10,20,5,1994\n",
  ["named.csv"] = "source,target\nCy,Ann\nBo,Cy\n",
  ["homes.csv"] = "from,to\n10,10\n20,10\n30,7\n",
  ["slip.csv"] = "agee,county\n1,2\n",
  ["long.csv"] = "node,word,share\n1,a,0.5\n3982626979,b,1\n5982626979,c,1\n",
  ["codes.csv"] = 'code,on\n"06037",1.0\n"01001",0\nNA,NA\n',
  ["ring.graphml"] = graphml(
    "undirected",
    '<node id="7"><data key="club">red</data></node><node id="5"><data key="club">blue</data></node>'
      .. '<node id="9"><data key="club">blue</data></node><node id="1"><data key="club">red</data></node>'
      .. '<edge source="7" target="5"><data key="weight">2</data></edge>'
      .. '<edge source="9" target="5"><data key="weight">3</data></edge>'
  ),
  ["drawn.graphml"] = graphml("directed", '<node id="a"><data key="x">2.5</data><data key="y">12</data></node>'),
  ["mixed.graphml"] = graphml(
    "undirected",
    '<node id="a"/><node id="b"/><node id="c"/><edge source="a" target="b"/><edge source="b" target="c" directed="true"/>'
  ),
  ["halves.graphml"] = graphml(
    "undirected",
    '<node id="1"><data key="bipartite">1</data></node><node id="2"><data key="bipartite">0</data></node>'
      .. '<node id="3"><data key="bipartite">0</data></node><edge source="1" target="3"/>'
  ),
  ["map.geojson"] = features(
    { '"id":9,"x":1,"y":1,"pop":5,"code":11', square(100, 600) },
    { '"id":8,"x":1,"y":1,"pop":6,"code":12', square(101, 600) },
    { '"id":7,"x":1,"y":1,"pop":700,"code":13', square(101, 601) }
  ),
  ["gap.geojson"] = features({ '"pop":1', square(100, 600) }, { '"pop":2' }),
  ["far.geojson"] = features({ '"pop":1', '{"type":"Point","coordinates":[11,60]}' }),
  ["stops.csv"] = "x,y,Longitude,Latitude\n1,1,10.15,60.15\n",
  ["gis.csv"] = "X,Y\n10.15,60.15\n",
  ["bend.geojson"] = features({ '"lanes":2', '{"type":"LineString","coordinates":[[200,100],[203,100],[203,104]]}' }),
})

local MODEL = [[
  local formats, G = require("formic.formats"), model:globals({ made = "u32", loops = "u32", repeats = "u32" })
  %s
  local Person = model:kind("person", { capacity = 7, continuous = %s, state = { %s } })
  local Home = model:kind("home", { capacity = 3, state = { node = "u8" } })
  local Knows = model:link("knows", { from = Person, capacity = %d, directed = %s, state = { %s } })
  local Lives = model:link("lives", { from = Person, to = Home, capacity = 9 })
  local function note(made, loops, repeats) G.made, G.loops, G.repeats = made, loops or 0, repeats or 0 end
  model:setup(function(world) %s end)
  model:measure("results", function() return G.made .. " " .. G.loops .. " " .. G.repeats end)]]

local function open(body, given)
  given = given or {}
  local source = MODEL:format(
    given.space and ("model:space({ %s })"):format(given.space) or "",
    given.continuous or false,
    given.state or "",
    given.capacity or 9,
    given.directed or false,
    given.link or 'weight = "f32"',
    body
  )
  return support.open_file(
    support.write(folder .. "/model.lua", support.model(source)),
    { backend = "lua", threads = 1 }
  )
end

local function listed(records, ...)
  local words = {}
  for i, record in ipairs(records) do
    local values = {}
    for place, key in ipairs({ ... }) do
      values[place] = tostring(record[key])
    end
    words[i] = table.concat(values, ":")
  end
  return table.concat(words, " ")
end

local function people(world, ...)
  return listed(world:entities("person"), ...)
end

local function links(world, name, ...)
  return listed(world:links(name or "knows"), "from", "to", ...)
end

local PLAIN, MAPPED = "width = 10, height = 10", 'map = "map.geojson", width = 20'

describe("spawn_from", function()
  after_each(support.close_worlds)

  it("fills fields by their names or by `columns`, and passes over the rest", function()
    local state = 'age = "u8", code = "u16", name = { "ann", "bo", "cy", "di" }, pair = formic.list("u8", 3)'
    local body = 'note(world:spawn_from(Person, "people.csv", { age = "years", code = "id", pair = { "y", "x" } }))'
    local world = open(body, { state = state, space = PLAIN })
    assert.equal(
      "1:30:31:ann:1:2 2:10:58:bo:3:4 3:20:7:cy:5:6 4:40:9:di:7:8",
      people(world, "id", "code", "age", "name", "x", "y")
    )
    assert.same({ { 2, 1 }, "4 0 0" }, { world:entities("person")[1].pair, world:measure("results") })
    world = open(
      'world:spawn_from(Person, "slip.csv", { age = false, count = false })',
      { state = 'age = "u8", count = "u8"' }
    )
    assert.equal("0:0", people(world, "age", "count"))
    world = open('world:spawn_from(Person, "codes.csv")', { state = 'code = "u32", on = "bool"' })
    assert.equal("6037:true 1001:false 0:false", people(world, "code", "on"))
  end)

  it("takes the records that the model has chosen, changed or made", function()
    local body = [[local all = formats.read("people.csv")
      all[2].years, all[2].rank = 59, 1
      world:spawn_from(Person, { all[4], all[2] })
      table.sort(all, function(a, b) return a.years < b.years end)
      world:spawn_from(Person, all)
      world:spawn_from(Person, { { years = 3, x = 0, y = 9 } })
      world:spawn_from(Person, {})]]
    local world = open(body, { state = 'years = "u8", rank = "u8"', space = PLAIN })
    assert.equal("9:0:7 59:1:3 7:0:5 9:0:7 31:0:1 59:1:3 3:0:0", people(world, "years", "rank", "x"))
  end)

  it("spawns nodes where the file has them, or else in empty cells", function()
    local state = 'node = "u8", club = { "red", "blue" }'
    assert.equal(
      "7:red 5:blue 9:blue 1:red",
      people(open('world:spawn_from(Person, "ring.graphml")', { state = state }), "node", "club")
    )
    local rocky = "width = 2, height = 2, rock = function(x, y) return x + y ~= 2 end"
    local world =
      open('world:spawn_from(Person, formats.read("ring.graphml").nodes)', { space = rocky, continuous = true })
    local xs = support.column(world, "person", "x")
    table.sort(xs)
    assert.is_true(#xs == 4 and xs[1] >= 1 and xs[1] < xs[2] and xs[4] < 2)
    assert.equal(
      "2:12",
      people(open('world:spawn_from(Person, "drawn.graphml")', { space = "width = 20, height = 20" }), "x", "y")
    )
  end)

  it("spawns inside each feature, whatever its own id, x and y say, and at a table's degrees", function()
    local body = [[local map = formats.read("map.geojson")
      world:spawn_from(Person, map, { own = "x" })
      world:spawn_from(Person, map[3])
      world:spawn_from(Person, "stops.csv")
      world:spawn_from(Person, "gis.csv")
      for person in world:each(Person) do
        person.inside = map[math.min(person.id, 3)].geometry:contains(world:lonlat(person.x, person.y))
      end]]
    local world = open(body, { state = 'pop = "u16", own = "u8", inside = "bool"', space = MAPPED, continuous = true })
    assert.equal(
      "1:5:1:true 2:6:1:true 3:700:1:true 4:700:0:true 5:0:0:true 6:0:0:true",
      people(world, "id", "pop", "own", "inside")
    )
  end)

  it("says where a value does not fit, and what would do", function()
    for _, case in ipairs({
      {
        '"slip.csv"',
        'age = "u8"',
        'slip.csv:1: a person has no field "agee"; did you mean "age"? If so, give the columns { age = "agee" }',
      },
      {
        '"people.csv", { age = "yeers" }',
        'age = "u8"',
        'people.csv:1: there is no column "yeers"; did you mean "Years"?',
      },
      {
        '"people.csv", { years = "age" }',
        'age = "u8"',
        'field = heading, but what spawn_from fills has no field "years"',
      },
      {
        '"long.csv"',
        'node = "f32"',
        'long.csv:3: 3982626979 does not fit person.node: f32 would round it to 3982627072; "f64" would',
      },
      { '"long.csv"', 'node = "u32"', "long.csv:4: 5982626979 does not fit person.node" },
      {
        '"long.csv"',
        'share = "u8"',
        'long.csv:2: 0.5 does not fit person.share: u8 holds whole numbers from 0 to 255; "f64"',
      },
      {
        '"long.csv"',
        'word = "f64"',
        'long.csv:2: "a" does not fit person.word: f64 holds a number; text fits only an enum',
      },
      {
        '"map.geojson"',
        'pop = "u8"',
        'map.geojson: feature 3: 700 does not fit person.pop: u8 holds whole numbers from 0 to 255; "u16"',
      },
      { "{ { n = 1 }, { n = -1 } }", 'n = "u8"', "the list: record 2: -1 does not fit person.n" },
      {
        '"people.csv") world:spawn_from(Person, "people.csv"',
        "",
        'people.csv:5: kind "person" passed its capacity of 7; raise `capacity` to 8',
      },
      { "7", "", "spawn_from needs the path of a table, a vector file or a network, or a list of records, got 7" },
      { '"slip.csv"', "", "slip.csv:1: spawn_from needs the columns x and y", PLAIN },
      { '"drawn.graphml"', "", "it lies at 2.5, 12, outside the space of 10 by 10", PLAIN },
      { '"map.geojson"', "", "give model:space a `map`", PLAIN },
      { '"gap.geojson"', "", "gap.geojson: feature 2: it has no geometry", MAPPED },
      { '"far.geojson"', "", "far.geojson: feature 1: it lies at ", MAPPED },
      { '"gis.csv"', "", "x and y may be cells of the space, or degrees", 'map = "map.geojson", width = 100' },
    }) do
      support.raises(
        case[3],
        open,
        ("world:spawn_from(Person, %s)"):format(case[1]),
        { state = case[2], space = case[4] }
      )
    end
  end)
end)

describe("link_from", function()
  after_each(support.close_worlds)
  local BY_CODE = 'world:spawn_from(Person, "people.csv", { code = "id" }) '

  it("spawns the nodes, keeps the first of repeats, and counts what it leaves out", function()
    local world = open('note(world:link_from(Knows, "knows.csv"))', { state = 'node = "u8"', capacity = 2 })
    assert.same(
      { "10 20 30", "1:2:1 1:3:4", "2 1 2" },
      { people(world, "node"), links(world, nil, "weight"), world:measure("results") }
    )
    world = open('note(world:link_from(Knows, "knows.csv", { columns = { weight = "since" } }))', { directed = true })
    assert.same({ "1:2:1990 2:1:1991 3:1:1993", "3 1 1" }, { links(world, nil, "weight"), world:measure("results") })
    world = open(
      [[world:link_from(Knows, "knows.csv", { where = function(edge) return edge.weight ~= 1 and edge.weight ~= 4 end })
      note(world:link_from(Knows, "knows.csv"))]]
    )
    assert.same({ "1:2:2 1:3:4", "1 1 3" }, { links(world, nil, "weight"), world:measure("results") })
  end)

  it("matches nodes to the living in order, by a key, or by a table of nodes", function()
    local given = { state = 'code = "f64"', directed = true }
    local world = open(
      'for i = 1, 6 do local p = world:spawn(Person) if i % 3 == 1 then p:die() end end world:link_from(Knows, "ring.graphml")',
      given
    )
    assert.equal("2:3:2 3:2:2 5:3:3 3:5:3", links(world, nil, "weight"))
    for _, body in ipairs({
      BY_CODE .. 'world:link_from(Knows, "knows.csv", { key = "code" })',
      BY_CODE .. 'world:link_from(Knows, "knows.csv", { nodes = "people.csv" })',
      'world:link_from(Knows, "knows.csv", { nodes = formats.read("people.csv"), key = "code" })',
    }) do
      world = open(body, given)
      assert.same({ "30 10 20 40", "2:3 3:2 1:2" }, { people(world, "code"), links(world) })
    end
    assert.equal("3:1 2:3", links(open('world:link_from(Knows, "named.csv", { nodes = "people.csv" })', given)))
    given.state = 'name = { "di", "cy", "bo", "ann" }'
    assert.equal(
      "3:1 2:3",
      links(open('world:spawn_from(Person, "people.csv") world:link_from(Knows, "named.csv", { key = "name" })', given))
    )
  end)

  it("takes a network as the model has left it, and an edge list's nodes from spawn_from", function()
    local given, read = { state = 'node = "u8", rank = "u8"' }, 'local net = formats.read("ring.graphml") '
    local world = open(read .. "net.edges[2].weight, net.nodes[1].rank = 8, 1 world:link_from(Knows, net)", given)
    assert.same({ "1 0 0 0", "1:2:2 2:3:8" }, { people(world, "rank"), links(world, nil, "weight") })
    world = open(read .. "table.remove(net.edges, 1) table.remove(net.nodes, 1) world:link_from(Knows, net)", given)
    assert.same({ "5 9 1", "1:2:3" }, { people(world, "node"), links(world, nil, "weight") })
    world = open('world:spawn_from(Person, "knows.csv") world:link_from(Knows, "knows.csv")', given)
    assert.same({ "10 20 30", "1:2 1:3" }, { people(world, "node"), links(world) })
    support.raises('has no field "weight"', open, 'world:spawn_from(Person, "knows.csv")', { state = 'weigth = "u8"' })
    assert.equal("0 0 0", open("note(world:link_from(Knows, {}))"):measure("results"))
    local body = 'world:link_from(Knows, { formats.read("knows.csv")[4] }, { columns = { weight = "since" } })'
    support.raises("knows.csv:5: 1993 does not fit", open, body, { link = 'weight = "u8"' })
  end)

  it("links two kinds", function()
    local world =
      open(BY_CODE .. 'world:link_from(Lives, "homes.csv", { key = { from = "code" } })', { state = 'code = "u8"' })
    assert.same({ "5:7 6:10", "2:6 3:6 1:5" }, { listed(world:entities("home"), "id", "node"), links(world, "lives") })
    world = open('world:link_from(Lives, "halves.graphml")', { state = 'node = "u8"' })
    assert.same(
      { "2 3", "3:1", "2:3" },
      { people(world, "node"), listed(world:entities("home"), "id", "node"), links(world, "lives") }
    )
  end)

  it("keeps the direction of a mixed file", function()
    assert.equal("1:2 2:1 2:3", links(open('world:link_from(Knows, "mixed.graphml")', { directed = true })))
  end)

  it("links polygons that touch, and the vertices of a road", function()
    local given = { state = 'code = "u8"', space = MAPPED }
    local world = open('world:link_from(Knows, "map.geojson", { touching = "rook" })', given)
    assert.same({ "11 12 13", "1:2 2:3" }, { people(world, "code"), links(world) })
    local body = [[local map = formats.read("map.geojson")
      world:spawn_from(Person, { map[2], map[3], map[1] })
      world:link_from(Knows, map, { touching = "rook", key = "code" })]]
    assert.equal("1:3 1:2", links(open(body, given)))
    given = { space = "width = 300, height = 200", continuous = true, link = 'length = "f64", lanes = "u8"' }
    world = open('world:link_from(Knows, "bend.geojson")', given)
    assert.same(
      { "200:100 203:100 203:104", "1:2:3:2 2:3:4:2" },
      { people(world, "x", "y"), links(world, nil, "length", "lanes") }
    )
  end)

  it("gives roads that are travelled round their bends", function()
    local body = [[world:link_from(Knows, "bend.geojson")
      local function drive(from, to, ...)
        local car, _, steps = world:spawn(Person, from.x, from.y), world:route(Knows, from, to, "length")
        for _, distance in ipairs({ ... }) do car:travel(steps, distance) end
      end
      local first, last = world:get(1), world:get(3)
      drive(first, last, 5) drive(first, last, 1, 1, 1, 1, 1) drive(first, last, 100) drive(last, first, 100)
      note(world:route(Knows, first, last, "length"), 0)]]
    local world = open(body, { space = "width = 300, height = 200", continuous = true, link = 'length = "f64"' })
    assert.matches(" 203:102 203:102 203:104 200:100$", people(world, "x", "y"))
    assert.equal("7 0 0", world:measure("results"))
  end)

  it("gives the same state in two processes", function()
    local text = { "from,to" }
    for i = 1, 500 do
      text[#text + 1] = ("n%d,n%d"):format(i % 97, i * i % 89)
    end
    local path = support.model_file(support.model([[
      local Node = model:kind("node", { capacity = 97 })
      local Tie = model:link("tie", { from = Node, capacity = 500 })
      model:setup(function(world) world:link_from(Tie, "ties.csv") end)]]))
    support.write(path:gsub("model%.lua$", "ties.csv"), table.concat(text, "\n"))
    local printed = support.succeed({ support.program, "run", path, "--ticks=0", "--hash", "--backend=lua" })
    assert.equal(support.open_file(path, { backend = "lua" }):hash(), support.rows(printed)[1].hash)
  end)

  it("says which edge or node is at fault", function()
    local function by_code(options)
      return BY_CODE .. ('world:link_from(Knows, "knows.csv", { %s })'):format(options)
    end
    local KEYED = 'world:link_from(Knows, "knows.csv", { key = "code" })'
    for _, case in ipairs({
      { by_code(""), 'knows.csv has 3 nodes for the kind "person", but 4 are alive' },
      { by_code('key = "id"'), 'give that table as `nodes`, or spawn_from it with { code = "id" }' },
      { by_code('keys = "code"'), 'link_from has no option "keys"; did you mean "key"?' },
      { BY_CODE .. "world:get(1):die() " .. KEYED, "knows.csv:4: no living person has 30 as its code" },
      { BY_CODE .. "world:get(4).code = 20 " .. KEYED, "knows.csv:2: more than one living person has 20 as its code" },
      {
        'world:link_from(Knows, "homes.csv", { nodes = "people.csv" })',
        'homes.csv:4: 7 is not in the column "id" of ',
      },
      { 'world:link_from(Knows, "named.csv", { key = "code" })', '"Cy" does not fit person.code' },
      { KEYED, 'knows.csv:5: the link kind "knows" passed its capacity of 1; raise `capacity` to 2', 1 },
      {
        'world:link_from(Knows, "knows.csv", { columns = { weight = "since" } })',
        "knows.csv:2: 1990 does not fit knows.weight",
      },
      {
        'world:link_from(Lives, "ring.graphml")',
        "it is at neither end of the edges, so it may be a person or a home",
      },
    }) do
      support.raises(case[2], open, case[1], { state = 'code = "u8"', link = 'weight = "u8"', capacity = case[3] })
    end
  end)
end)

describe("random models with data files", function()
  it("agree on every back end and count of threads, and after a resume", function()
    local source = require("spec.random_files")(2)
    local difference, refusals, trace = compare.run(source, "native", 3)
    assert.is_nil(difference or trace.problem)
    for _, refusal in ipairs(refusals) do
      assert.matches("works with files and grids", refusal)
    end
    for seed = 1, 6 do
      source = require("spec.random_files")(seed)
      local whole, save = formic.open_string(source, { backend = "lua", threads = 1 }), support.folder() .. "/a.save"
      whole:step(1)
      whole:save(save)
      local resumed = formic.open_string(source, { backend = "lua", threads = 3 })
      resumed:load(save)
      whole:step(2)
      resumed:step(2)
      assert.equal(whole:hash(), resumed:hash())
      whole:close()
      resumed:close()
    end
  end)
end)
