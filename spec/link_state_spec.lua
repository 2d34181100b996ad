-- Links as state: in saves, reloads and rewinds, and as the commands and a host program show them.
local support = require("spec.support")

local MODEL = support.model([[
  local Person = model:kind("person", { capacity = 6 })
  local Club = model:kind("club", { capacity = 1 })
  local Knows = model:link("knows", { from = Person, capacity = 9,
    state = { trust = "u8", met = formic.list("u8", 2) } })
  local Joins = model:link("joins", { from = Person, to = Club, capacity = 4, directed = true })
  model:setup(function(world)
    local people = {}
    for i = 1, 4 do people[i] = world:spawn(Person) end
    for i = 1, 3 do people[i + 1]:link(Knows, people[i], { trust = 10 * i, met = { i } }) end
    people[3]:link(Joins, world:spawn(Club))
  end)
  model:after(function(world) --[=[tick]=] end)
]])

local TICK, KNOWS, JOINS = "%-%-%[=%[tick%]=%]", "local Knows = .-} }%)", "local Joins = [^\n]*"

local CHURN = support.model([[
  local Person = model:kind("person", { capacity = 80 })
  local Knows = model:link("knows", { from = Person, capacity = 2000, state = { age = "u16" } })
  model:setup(function(world) for _ = 1, 60 do world:spawn(Person) end end)
  model:drive(Person, function(self, world)
    if self:degree(Knows) > 3 then self:unlink(Knows, self:linked(Knows):pick()) end
    self:link(Knows, world:each(Person):pick())
  end)
  model:after(function(world)
    world:each(Knows):pick().age = world.tick
    if world.tick % 3 == 0 then
      world:each(Person):pick():die()
      world:spawn(Person)
    end
  end)
]])

describe("the links of a world", function()
  local path, world

  local function reload(...)
    local source, edits = MODEL, { ... }
    for i = 1, #edits, 2 do
      local changed, count = source:gsub(edits[i], edits[i + 1])
      source = assert(count > 0 and changed, edits[i])
    end
    support.write(path, source)
    return select(2, world:reload())
  end

  ---Each as "id:from-to=trust".
  local function listed(name)
    local words = {}
    for i, link in ipairs(world:links(name)) do
      words[i] = ("%d:%d-%d%s"):format(link.id, link.from, link.to, link.trust and "=" .. link.trust or "")
    end
    return table.concat(words, " ")
  end

  before_each(function()
    path = support.model_file(MODEL)
    world = support.open_file(path, { backend = "lua" })
  end)
  after_each(support.close_worlds)

  it("reach a host program as tables", function()
    assert.same({ id = 2, from = 2, to = 3, trust = 20, met = { 2 } }, world:links("knows")[2])
    assert.equal("4:3-5", listed("joins"))
    support.raises('the model has no link kind "know"', world.links, world, "know")
  end)

  it("are in the hash, with their fields and their counter", function()
    local hashes = { [world:step():hash()] = true }
    for _, change in ipairs({
      "world:get(1):link_to(Knows, world:get(2)).trust = 11",
      "world:get(1):link(Knows, world:get(3)):die()",
      "world:get(1):link(Knows, world:get(3))",
      "world:get(1):link(Knows, world:get(4))",
    }) do
      reload(TICK, change)
      local hash = world:reset():step():hash()
      assert.is_nil(hashes[hash], change)
      hashes[hash] = true
    end
  end)

  it("go on alike after a save, a rewind or a reload", function()
    local straight = support.open(CHURN, { backend = "lua", threads = 1 }):step(40):hash()
    local save = support.folder() .. "/churn.save"
    local other = support.open_file(support.model_file(CHURN), { backend = "lua" }):step(19)
    other:save(save)
    assert.equal(straight, other:step(15):rewind(9):step(4):reload():step(11):hash())
    assert.equal(straight, other:reset(99):load(save):step(21):hash())
  end)

  it("follow a change of their fields, and get back one that was dropped", function()
    assert.equal("knows.trust", reload('trust = "u8"', 'cost = "f32"', TICK, "world:get(1):link(Knows, world:get(4))"))
    assert.same({ id = 1, from = 1, to = 2, cost = 0, met = { 1 } }, world:step():links("knows")[1])
    assert.is_nil(reload('trust = "u8"', 'trust = "f64", cost = "f32"'))
    assert.equal("1:1-2=10 2:2-3=20 3:3-4=30 5:1-4=0", listed("knows"))
  end)

  it("come back with their kind, apart from those of the dead, and never share an id", function()
    assert.equal(
      "link kind knows, link kind joins",
      reload(KNOWS, "", JOINS, "", TICK, "if world:get(1) then world:get(1):die() end")
    )
    world:step(3):rewind(1)
    reload(KNOWS, "", '"joins"', '"pays"', TICK, "world:get(2):link(Joins, world:get(5))")
    world:step()
    assert.equal("5:2-5", listed("pays"))
    assert.equal("link kind pays", reload())
    assert.equal("2:2-3=20 3:3-4=30", listed("knows"))
    assert.equal("4:3-5", listed("joins"))
  end)

  it("are dropped by a change of their ends or direction, until that is undone", function()
    assert.equal("link kind joins", reload(", directed = true", ""))
    assert.equal("", listed("joins"))
    assert.equal("kind club, link kind joins", reload('"club"', '"team"'))
    reload()
    assert.equal("4:3-5", listed("joins"))
  end)

  it("refuse a capacity that they do not fit", function()
    local hash = world:hash()
    support.raises('link kind "knows" has 3 links, more than its capacity of 2', reload, "capacity = 9", "capacity = 2")
    assert.equal(hash, world:hash())
  end)

  it("are shown by info and inspect", function()
    local info, save = support.formic({ "info", path }).stdout, support.folder() .. "/links.save"
    assert.matches("link kind knows +up to 9, between person and person +met: list%(u8, 2%), trust: u8", info)
    assert.matches("\n  links +%d", info)
    world:save(save)
    assert.matches("version 3.*link kind joins +1, from person to club", support.formic({ "inspect", save }).stdout)
    assert.equal(
      "id,from,to,met_1,met_2,trust\n1,1,2,1,,10\n2,2,3,2,,20\n3,3,4,3,,30\n",
      support.formic({ "inspect", save, "--links", "knows" }).stdout
    )
  end)

  it("are budgeted at 40 bytes each", function()
    local source = support.model([[
      local Person = model:kind("person", { capacity = 1000000 })
      model:link("knows", { from = Person, capacity = 10000000 })
      model:drive(Person, function() end)
    ]])
    local info = support.formic({ "info", support.model_file(source), "--backend", "lua" }).stdout
    assert.is_true(tonumber(info:match("\n  links +%S+ %S+ +(%d+) bytes")) <= 40 * 10000000)
  end)
end)

describe("model:link", function()
  for declaration, text in pairs({
    ['model:link("a", { capacity = 1 })'] = '`from` of the link kind "a" must be a kind from model:kind, got nil',
    ['model:link("a", { from = P, to = L, capacity = 1 })'] = '`to` of the link kind "a" must be a kind',
    ['model:link("a", { from = P })'] = 'the capacity of the link kind "a"',
    ['model:link("a", { from = P, capacity = 2e9 })'] = "a capacity of 2000000000 for a would need",
    ['model:link("a", { from = P, capacity = 1, state = { to = "u8" } })'] = "a.to: that name is the engine's",
    ['model:link("l", { from = P, capacity = 1 })'] = 'the link "l" is declared twice',
    ['model:link("p", { from = P, capacity = 1 })'] = 'a kind and a link kind are both called "p"',
    ['model:kind("l", { capacity = 1 })'] = 'a kind and a link kind are both called "l"',
  }) do
    it("refuses " .. declaration, function()
      local before =
        'local P = model:kind("p", { capacity = 1 })\nlocal L = model:link("l", { from = P, capacity = 1 })'
      support.fails(support.model(before .. "\n" .. declaration .. " --!\n"), text)
    end)
  end
end)
