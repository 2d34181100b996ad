-- Generators, metrics and routes, against NetworkX and known answers.
local compare = require("spec.compare")
local json = require("dkjson")
local support = require("spec.support")

local function ask_networkx(questions)
  local command = { "/usr/bin/python3", "spec/networkx_answers.py" }
  return (json.decode(support.succeed(command, { stdin = json.encode(questions) })))
end

-- `build(n)` leaves n nodes among holes, and no links. `edges` lists the links by the nodes' places.
local HEAD = [[
model:space({ width = 12, height = 12, wrap = true })
local state = { place = "u32", part = "u16", n = "f32" }
local Node = model:kind("node", { capacity = 1500, continuous = true, state = state })
local Club = model:kind("club", { capacity = 50, state = { place = "u32", part = "u8" } })
local Tie = model:link("tie", { from = Node, capacity = 3000, state = { cost = "f32" } })
local Arc = model:link("arc", { from = Node, capacity = 3000, directed = true, state = { cost = "u8" } })
local Member = model:link("member", { from = Node, to = Club, capacity = 3000, state = { cost = "u8" } })
local function build(world, n, clubs)
  for _, Kind in ipairs({ Node, Club }) do
    for entity in world:each(Kind) do entity:die() end
  end
  for i = 1, n do
    if i % 7 == 2 then world:spawn(Node, 0, 0):die() end
    world:spawn(Node, world:uniform(0, 12), world:uniform(0, 12), { place = i })
  end
  for i = 1, clubs or 0 do world:spawn(Club, i % 12, i * 5 % 11, { place = n + i }) end
  return world:each(Node):sorted("place")
end
local function edges(world, Link)
  local list = {}
  for link in world:each(Link) do list[#list + 1] = { link.from.place, link.to.place, link.cost } end
  table.sort(list, function(a, b) return a[1] < b[1] or a[1] == b[1] and a[2] < b[2] end)
  return list
end
local function encode(value)
  if type(value) ~= "table" then return ("%.17g"):format(value or -1) end
  local parts = {}
  for i, item in ipairs(value) do parts[i] = encode(item) end
  return "[" .. table.concat(parts, ",") .. "]"
end
]]

---Runs each body as a tick of its own, and gives the nested lists of numbers that they return.
local function results(bodies)
  local source = HEAD .. "local BODIES = {\n"
  for _, body in ipairs(bodies) do
    source = source .. ("function(world)\n%s\nend,\n"):format(body)
  end
  source = source .. "}\nmodel:step(function(world) print(encode(BODIES[world.tick](world))) end)\n"
  local run = support.formic({ "run", support.model_file(support.model(source)), "--ticks", #bodies, "--backend=lua" })
  assert(run.status == 0, run.stderr)
  local all = {}
  for line in ("\n" .. run.stdout .. run.stderr):gmatch("\n(%[[^\n]*)") do
    all[#all + 1] = json.decode(line)
  end
  assert.equal(#bodies, #all)
  return all
end

local function pairs_of(edges)
  local list = {}
  for i, edge in ipairs(edges) do
    list[i] = { edge[1], edge[2] }
  end
  return list
end

describe("world:generate", function()
  it("makes the regular networks that NetworkX does", function()
    local bodies, questions = {}, {}
    local function case(nodes, call, ...)
      bodies[#bodies + 1] = ("build(world, %d) world:generate(Tie, %s) return edges(world, Tie)"):format(nodes, call)
      questions[#questions + 1] = { "edges", ... }
    end
    for n = 1, 7 do
      case(n, '"complete"', "complete_graph", { n })
      for k = 0, n do
        case(n, ('"ring", { k = %d }'):format(k), "watts_strogatz_graph", { n, k, 0 })
      end
    end
    for _, size in ipairs({ { 1, 4 }, { 4, 1 }, { 2, 2 }, { 2, 5 }, { 3, 3 }, { 5, 4 } }) do
      for _, wrap in ipairs({ false, true }) do
        local call = ('"lattice", { width = %d, wrap = %s }'):format(size[2], wrap)
        case(size[1] * size[2], call, "grid_2d_graph", { size[1], size[2], wrap })
      end
    end
    case(16, '"lattice"', "grid_2d_graph", { 4, 4 })
    case(5, '"barabasi_albert", { m = 4 }', "star_graph", { 4 })
    case(6, '"erdos_renyi", { links = 15 }', "complete_graph", { 6 })
    local expected = ask_networkx(questions)
    for i, edges in ipairs(results(bodies)) do
      assert.same(expected[i], pairs_of(edges), bodies[i])
    end
  end)

  it("makes random networks with the statistics of those of NetworkX", function()
    local SEEDS, bodies, questions = 60, {}, {}
    for _, case in ipairs({
      { '"erdos_renyi", { p = 0.1 }', "gnp_random_graph", { 50, 0.1 } },
      { '"erdos_renyi", { links = 120 }', "gnm_random_graph", { 50, 120 } },
      { '"watts_strogatz", { k = 6, p = 0.3 }', "watts_strogatz_graph", { 50, 6, 0.3 } },
      { '"barabasi_albert", { m = 3 }', "barabasi_albert_graph", { 50, 3 } },
      { '"configuration", { degree = "n" }', "random_regular_graph", { 5, 50 } },
    }) do
      questions[#questions + 1] = { "means", case[2], case[3], SEEDS }
      bodies[#bodies + 1] = ([[
        local sums = { 0, 0, 0, 0 }
        for _, node in ipairs(build(world, 50)) do node.n = 5 end
        for _ = 1, %d do
          for link in world:each(Tie) do link:die() end
          sums[1] = sums[1] + world:generate(Tie, %s)
          sums[2] = sums[2] + world:clustering(Tie)
          sums[3] = sums[3] + world:each(Node):max(function(node) return node:degree(Tie) end)
          sums[4] = sums[4] + world:each(Node):sum(function(node) return node:degree(Tie) ^ 2 end)
        end
        return sums]]):format(SEEDS, case[1])
    end
    local expected = ask_networkx(questions)
    for i, sums in ipairs(results(bodies)) do
      for figure, sum in ipairs(sums) do
        local mean, sd = unpack(expected[i][figure])
        assert.near(mean, sum / SEEDS, 4 * sd * math.sqrt(2 / SEEDS) + 1e-9, questions[i][2] .. " " .. figure)
      end
    end
  end)

  it("gives a ring its known figures, and keeps its size through any rewiring", function()
    local ring, sizes = unpack(results({
      [[build(world, 20)
        return { world:generate(Tie, "ring", { k = 4 }), world:clustering(Tie), world:mean_path(Tie) }]],
      [[local sizes = {}
        for k = 2, 18, 2 do
          build(world, 20)
          sizes[k / 2] = { world:generate(Tie, "watts_strogatz", { k = k, p = 1 }),
            world:generate(Arc, "watts_strogatz", { k = k, p = 1 }) }
        end
        return sizes]],
    }))
    assert.same({ 40, 0.5 }, { ring[1], ring[2] })
    assert.near(2.894737, ring[3], 1e-6)
    for half = 1, 9 do
      assert.same({ 20 * half, 40 * half }, sizes[half])
    end
  end)

  it("gives the same ids and order of neighbours in every process", function()
    local body = [[local nodes, found = build(world, 100), {}
      world:generate(Tie, "barabasi_albert", { m = 5 })
      for other, link in nodes[1]:linked(Tie) do found[#found + 1] = { other.id, link.id } end
      return found]]
    local found = results({ body })[1]
    assert.same(found, results({ body })[1])
    assert.is_true(#found > 16)
    for i = 2, #found do
      assert.is_true(found[i - 1][1] < found[i][1])
    end
  end)

  it("attaches by degree, and gives every pair the same chance", function()
    local to_hub, by_pair = unpack(results({
      [[local nodes, hits, stars = build(world, 5), 0, 0
        for _ = 1, 12000 do
          for link in world:each(Tie) do link:die() end
          world:generate(Tie, "barabasi_albert", { m = 1 })
          local hub = nodes[3]:link_to(Tie, nodes[1]) and nodes[4]:link_to(Tie, nodes[1])
          stars, hits = stars + (hub and 1 or 0), hits + (hub and nodes[5]:link_to(Tie, nodes[1]) and 1 or 0)
        end
        return { hits / stars }]],
      [[local nodes, counts = build(world, 4), { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }
        for _ = 1, 3000 do
          world:generate(Arc, "erdos_renyi", { links = 2 })
          for link in world:each(Arc) do
            local pair = 4 * link.from.place + link.to.place - 4
            counts[pair] = counts[pair] + 1
            link:die()
          end
        end
        return counts]],
    }))
    assert.near(1 / 2, to_hub[1], 0.035)
    for pair, count in ipairs(by_pair) do
      assert.near(pair % 5 == 1 and 0 or 500, count, pair % 5 == 1 and 0 or 80)
    end
  end)

  it("gives each its degree, links all within a radius, and adds to what is there", function()
    local wrong = results({
      [[local wrong, nodes = 0, build(world, 200)
        for i, node in ipairs(nodes) do node.n = i <= 2 and 90 or i % 5 end
        nodes[1].n = 90 + world:sum(Node, "n") % 2
        world:generate(Tie, "configuration", { degree = "n" })
        world:generate(Arc, "configuration", { degree = "n" })
        return { world:count(Node, function(node)
          return node:degree(Tie) ~= node.n or node:degree(Arc) ~= node.n or node:linked_from(Arc):count() ~= node.n
        end) }]],
      [[local wrong, nodes = 0, build(world, 60, 20)
        for _, Link in ipairs({ Tie, Arc, Member }) do
          assert(world:generate(Link, "within", { radius = 2.5 }) > 50)
          for _, a in ipairs(nodes) do
            for b in world:each(Link == Member and Club or Node) do
              if (a ~= b and a:distance(b) <= 2.5) ~= (a:link_to(Link, b) ~= nil) then wrong = wrong + 1 end
            end
          end
        end
        return { wrong }]],
      [[build(world, 9, 4)
        return { world:generate(Tie, "ring") - 9, world:generate(Tie, "complete") - 27,
          world:generate(Arc, "lattice") - 24, world:generate(Member, "erdos_renyi", { links = 30 }) - 30,
          world:generate(Member, "complete") - 6 }]],
    })
    assert.same({ { 0 }, { 0 }, { 0, 0, 0, 0, 0 } }, wrong)
  end)
end)

describe("metrics and routes", function()
  it("agree with NetworkX, with direction, hubs, holes and two kinds", function()
    local bodies, LINKS = {}, { "Tie", "Arc", "Member", "Tie", "Arc" }
    for i, link in ipairs(LINKS) do
      bodies[i] = ([[
        local Link, hub = %s, %s
        local all = build(world, hub and 110 or 40, Link == Member and 15)
        world:generate(Link, "erdos_renyi", { links = hub and 150 or 60 })
        for i = 2, hub and 100 or 0 do
          if i % 9 > 0 then all[1]:link(Link, all[i]) end
          if i % 9 == 0 or i % 4 == 0 then all[i]:link(Link, all[1]) end
        end
        for link in world:each(Link) do link.cost = world:random(0, 9) if world:chance(0.1) then link:die() end end
        for club in world:each(Club) do all[#all + 1] = club end
        local found = { edges(world, Link), { world:components(Link, "part") }, {}, {}, {}, {},
          { world:clustering(Link), world:mean_path(Link) } }
        for i, a in ipairs(all) do
          local b = world:choice(all)
          found[3][i], found[4][i], found[5][i], found[6][i] = a.part, a:clustering(Link), { a.place, b.place }, {}
          for j, weight in ipairs({ false, "cost" }) do
            local length, steps = world:route(Link, a, b, weight or nil)
            local at, sum = a, 0
            for _, step in ipairs(steps or {}) do
              at, sum = step, sum + (weight and at:link_to(Link, step).cost or at:link_to(Link, step) and 1)
            end
            assert(not length or at == b and sum == length)
            found[6][i][j] = length or -1
          end
        end
        return found]]):gsub("%%s, %%s", link .. ", " .. tostring(i > 3), 1)
    end
    local found, questions = results(bodies), {}
    for i, ours in ipairs(found) do
      local nodes = {}
      for place in ipairs(ours[3]) do
        nodes[place] = place
      end
      questions[i] = { "metrics", nodes, ours[1], LINKS[i] == "Arc", ours[5] }
    end
    for i, theirs in ipairs(ask_networkx(questions)) do
      local ours = found[i]
      assert.same({ theirs.components, theirs.labels, theirs.lengths }, { ours[2], ours[3], ours[6] })
      for place, share in ipairs(theirs["local"]) do
        assert.near(share, ours[4][place], 1e-12)
      end
      assert.near(theirs.clustering, ours[7][1], 1e-12)
      assert.near(theirs.mean_path, ours[7][2], 1e-12)
    end
  end)

  it("count a tail as 0, and forget the weights of the dead", function()
    local found = results({
      [[local a, b, c, d = unpack(build(world, 4))
        a:link(Tie, b) b:link(Tie, c) a:link(Tie, c) c:link(Tie, d)
        return { world:clustering(Tie) }]],
      [[local a, b, c = unpack(build(world, 3))
        a:link(Tie, b, { cost = 1 }) b:link(Tie, c, { cost = 1 }) a:link(Tie, c, { cost = 5 })
        local found = { (world:route(Tie, a, c)), (world:route(Tie, a, c, "cost")) }
        b:die()
        return found]],
      [[local a, c = unpack(world:each(Node):sorted("place"))
        world:spawn(Node, 0, 0)
        local found = { (world:route(Tie, a, c, "cost")), a:degree(Tie), (world:route(Tie, a, a)) }
        a:link_to(Tie, c).cost = math.huge
        found[4] = world:route(Tie, a, c, "cost") or -1
        return found]],
    })
    assert.near(7 / 12, found[1][1], 1e-15)
    assert.same({ { 1, 2 }, { 5, 1, 0, -1 } }, { found[2], found[3] })
  end)

  it("name what is wrong", function()
    local cases = {
      ['generate(Tie, "erdos_reyni", { p = 1 })'] = 'did you mean "erdos_renyi"?',
      ['generate(Tie, "erdos_renyi", { p = 1, links = 2 })'] = "needs just one of `p`",
      ['generate(Tie, "erdos_renyi", { p = 0 / 0 })'] = "needs `p`: a chance from 0 to 1; got nan",
      ['generate(Tie, "erdos_renyi", { links = 1e9 })'] = "more than the 44850 that the living can have",
      ['generate(Tie, "watts_strogatz", { k = 4 })'] = "needs `p`",
      ['generate(Tie, "ring", { k = 2.5 })'] = "needs `k`: a whole number",
      ['generate(Tie, "ring", { n = 2 })'] = 'has no option "n"',
      ['generate(Tie, "ring", 4)'] = "must be a plain table",
      ['generate(Tie, "barabasi_albert", { m = 300 })'] = "needs at least 301",
      ['generate(Tie, "lattice")'] = "300 nodes make no square lattice",
      ['generate(Tie, "lattice", { width = 7, wrap = true })'] = "300 is no multiple of 7",
      ['generate(Tie, "complete")'] = "this network has 44850 links",
      ['generate(Tie, "erdos_renyi", { p = 0.9 })'] = "passed its capacity of 3000",
      ['generate(Tie, "within", { radius = math.huge })'] = "capacity",
      ['generate(Tie, "configuration", { degree = "place" })'] = "from 0 to 299, the number of others",
      ['generate(Member, "ring")'] = "links those of one kind",
      ['components(Member, "part")'] = "too many for club.part",
      ['components(Tie, "n")'] = "that holds whole numbers",
      ["route(Tie, a, world:each(Club):pick())"] = "route needs an entity that a tie link can join",
      ['route(Tie, a, a:link(Tie, b, { cost = -1 }).to, "cost")'] = "a weight cannot be below 0",
      ["each(Club):pick():travel({}, 1)"] = "travel needs a continuous entity",
      ["each(Node):pick():travel({ 4 }, 1)"] = "must be a cell, an entity or a step of a path, got 4",
      ["each(Node):pick():travel({ b }, -1)"] = "the distance",
      ["route(Tie, a, b, true)"] = "must be the name of a field",
    }
    for call, text in pairs(cases) do
      local setup = "model:setup(function(world)\nlocal a, b = unpack(build(world, 300, 1))\nworld:%s --!\nend)\n"
      support.fails(support.model(HEAD .. setup:format(call)), text, { "--backend=lua" })
    end
  end)

  it("lead a traveller round every bend, in steps of any length", function()
    local model = support.model([[
      model:space({ width = 10, height = 10, wrap = true })
      local Stop = model:kind("stop", { capacity = 9, continuous = true })
      local state = { pace = "f64", legs = "u8", way = formic.list("id", 9) }
      local Car = model:kind("car", { capacity = 9, continuous = true, state = state })
      local Road = model:link("road", { from = Stop, capacity = 9 })
      model:setup(function(world)
        local start, bend, stop = world:spawn(Stop, 0, 0), world:spawn(Stop, 3, 0), world:spawn(Stop, 3, 4)
        start:link(Road, bend) bend:link(Road, stop)
        local _, steps = world:route(Road, start, stop)
        for _, pace in ipairs({ 5, 1, 100 }) do
          world:spawn(Car, 0, 0, { pace = pace, legs = pace == 1 and 5 or 1, way = steps })
        end
        local gone = world:spawn(Stop, 5, 5)
        world:spawn(Car, 9, 0, { pace = 2, legs = 1, way = { gone, bend } })
        gone:die()
        local car = world:spawn(Car, 0, 0)
        car:travel(steps, 4)
        assert(#steps == 1 and steps[1] == stop)
        car:travel(steps, 1)
        local _, cells = world:path(0, 0, 0, 4)
        world:spawn(Car, 0.5, 0.5):travel(cells, 2.25)
        assert(#cells == 2)
      end)
      model:drive(Car, function(self, world)
        if world.tick <= self.legs then self:travel(self.way, self.pace) end
      end)
    ]])
    local found = {}
    for i, car in ipairs(support.open(model, { backend = "lua" }):step(6):entities("car")) do
      found[i] = { car.x, car.y, #car.way }
    end
    support.close_worlds()
    assert.same({ { 3, 2, 1 }, { 3, 2, 1 }, { 3, 4, 0 }, { 1, 0, 1 }, { 3, 2, 0 }, { 0.5, 2.75, 0 } }, found)
  end)

  it("give the same results when compiled", function()
    local difference, refusals = compare.run(require("spec.random_networks")(1), "native", 4)
    assert.same({ nil, {} }, { difference, refusals })
  end)
end)
