-- Links, hexagons and three dimensions: what is drawn, and what the pointer finds there.
local Canvas = require("formic.ui.picture.canvas")
local Engine = require("formic.engine.engine")
local Scene = require("formic.ui.picture.scene")
local lookup = require("formic.ui.interface.lookup")
local pictures = require("spec.pictures")
local support = require("spec.support")

local FLOOR, ROCK, RED, GREEN, BLUE = "1c2129", "6b7483", "ff0000", "00ff00", "0000ff"
local ROW = math.sqrt(3) / 2

local engine, scene

local function open(body)
  engine = Engine.open({ path = "model.lua", source = support.model(body), threads = 1, backend = "lua" })
  scene = Scene.new(engine.outline)
end

local function draw(scale)
  local canvas = Canvas.new(math.ceil(scene.sheet.width * scale), math.ceil(scene.sheet.height * scale))
  scene:draw(engine:snapshot(), canvas, { x = 0, y = 0, scale = scale })
  return pictures.of_canvas(canvas)
end

local function middle(found)
  assert(found.count > 0, "the colour is not there")
  return (found.left + found.right + 1) / 2, (found.top + found.bottom + 1) / 2
end

local function id_at(x, y, scale)
  local place, slot = lookup.entity(scene, x / scale, y / scale, scale)
  return place and tonumber(engine:snapshot().kinds[place].id[slot])
end

after_each(function()
  if engine then
    engine:close()
    engine = nil
  end
end)

describe("a picture of hexagons", function()
  ---From a point that is given from the centre of cell (0, 0).
  local function on_sheet(x, y)
    return x + 0.5, y + 1 / math.sqrt(3)
  end

  local function centre(column, row, scale)
    local x, y = on_sheet(column + row % 2 / 2, row * ROW)
    return x * scale, y * scale
  end

  for row, around in pairs({ [4] = "3,3 4,3 3,4 5,4 3,5 4,5", [5] = "4,4 5,4 3,5 5,5 4,6 5,6" }) do
    it(("shows the neighbours of (4, %d) all round it"):format(row), function()
      open(([[model:space({ width = 9, height = 9, shape = "hex", cell = { near = "bool" } })
        model:setup(function(world) for cell in world:cell(4, %d):neighbours(1) do cell.near = true end end)
        model:look({ cells = "#f00" })]]):format(row))
      local image, found = draw(20), {}
      local x, y = centre(4, row, 20)
      for _, degrees in ipairs({ 240, 300, 180, 0, 120, 60 }) do
        local dx, dy = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
        local colours =
          { image:at(x + 8 * dx, y + 8 * dy), image:at(x + 12 * dx, y + 12 * dy), image:at(x + 32 * dx, y + 32 * dy) }
        assert.same({ FLOOR, RED, FLOOR }, colours)
        found[#found + 1] = table.concat(assert(lookup.cell(scene, x / 20 + dx, y / 20 + dy)), ",")
      end
      assert.equal(around, table.concat(found, " "))
    end)
  end

  it("finds the pointer's cell by the nearest centre, and not by rounding", function()
    open([[model:space({ width = 2, height = 2, shape = "hex", rock = function(x, y) return x == 0 and y == 1 end })]])
    local image, x, y = draw(200), on_sheet(0.45, 0.4)
    assert.same({ 0, 1 }, lookup.cell(scene, x, y))
    assert.equal(ROCK, image:at(200 * x, 200 * y))
    assert.same({ 0, 0 }, lookup.cell(scene, on_sheet(0, 0.55)))
    assert.is_nil(lookup.cell(scene, on_sheet(-0.3, ROW)))
    assert.equal("000000", image:at(centre(-0.8, 1, 200)))
  end)

  it("puts entities, channels and arrows on their cells at any zoom", function()
    open([[model:space({ width = 12, height = 12, shape = "hex" })
      local Tile = model:kind("tile", { capacity = 1, solid = true })
      local Dot = model:kind("dot", { capacity = 1 })
      local heat, go = model:channel("heat"), model:rally("go")
      model:setup(function(world)
        world:spawn(Tile, 9, 11) world:spawn(Dot, 2, 7) heat:deposit(7, 3, 1) go:deposit(5, 5, 1, 0)
      end)
      model:look({ kinds = { tile = { colour = "#f00", shape = "hexagon" }, dot = { colour = "#0f0", size = 0.8 } },
        channels = { heat = { ramp = { "none", "#00f" } }, go = "#ff0" } })]])
    for _, scale in ipairs({ 1.9, 3, 7.5, 40 }) do
      local image = draw(scale)
      for colour, cell in pairs({
        [RED] = { 9, 11 },
        [GREEN] = { 2, 7 },
        [BLUE] = { 7, 3 },
        ffff00 = scale > 20 and { 5, 5 } or nil,
      }) do
        local x, y = centre(cell[1], cell[2], scale)
        local found_x, found_y = middle(image:find(colour))
        assert.is_true(math.abs(found_x - x) + math.abs(found_y - y) < 2, colour .. " at " .. scale)
      end
      local x, y = centre(2, 7, scale)
      assert.equal(2, id_at(x, y, scale))
    end
  end)
end)

describe("a picture of links", function()
  local PAIR = [[model:space({ width = 20, height = 20, wrap = %s })
    local P = model:kind("p", { capacity = 4 })
    local L = model:link("l", { from = P, capacity = 4, directed = %s, state = { sort = { "a", "b" } } })
    model:setup(function(world)
      world:spawn(P, 2, 5):link(L, world:spawn(P, 17, 5))
      world:spawn(P, 12, 15):link(L, world:spawn(P, 5, 15), { sort = "b" })
    end)
    model:look({ links = { l = { field = "sort", colours = { a = "#f00", b = "#0f0" }, width = 3 } } })]]

  it("joins their ends, in the colours of a field", function()
    open(PAIR:format(false, false))
    local image = draw(10)
    assert.same(
      { RED, FLOOR, GREEN, FLOOR },
      { image:at(100, 55), image:at(5, 55), image:at(90, 155), image:at(90, 158) }
    )
  end)

  it("takes the short way where the space wraps", function()
    open(PAIR:format(true, false))
    local image = draw(10)
    assert.same(
      { FLOOR, RED, RED, GREEN },
      { image:at(100, 55), image:at(2, 55), image:at(197, 55), image:at(90, 155) }
    )
  end)

  it("has a head at the end that a link points to", function()
    open(PAIR:format(false, true))
    local image = draw(10)
    local function thickness(x)
      return 20 - image:find(FLOOR, { left = x, right = x, top = 145, bottom = 164 }).count
    end
    assert.is_true(thickness(69) >= thickness(111) + 2)
  end)

  local NETWORK = [[local P = model:kind("p", { capacity = 99, state = { mark = { "no", "one", "two" } } })
    local Home = model:kind("home", { capacity = 1 })
    local L = model:link("l", { from = P, capacity = 99 })
    local In = model:link("in", { from = P, to = Home, capacity = 99, directed = true })
    model:setup(function(world)
      for i = 1, 30 do world:spawn(P, { mark = i == 7 and "one" or i == 8 and "two" or "no" }) end
      for i = 1, 30 do world:get(i):link(L, world:get(i % 30 + 1)) end
      world:get(7):link(In, world:spawn(Home))
    end)
    model:step(function(world)
      if world.tick == 2 then world:get(1):die() world:spawn(P):link(L, world:get(20)) end
    end)
    model:look({ kinds = { p = { field = "mark", colours = { one = "#f00", two = "#0f0" } }, home = "#00f" } })]]

  it("places entities that have no position, keeps them there, and leaves the state alone", function()
    open(NETWORK)
    local hash, image = engine:hash(), draw(4)
    local x, y = middle(image:find(RED))
    local next_x, next_y = middle(image:find(GREEN))
    local home_x, home_y = middle(image:find(BLUE))
    assert.same({ 7, 8, 31 }, { id_at(x, y, 4), id_at(next_x, next_y, 4), id_at(home_x, home_y, 4) })
    assert.is_true(math.abs(next_x - x) + math.abs(next_y - y) < 70)
    assert.same({ { "l", "2" }, { "in", "1 out, 0 in" } }, lookup.degrees(engine:snapshot(), 0, 6))
    assert.is_nil(lookup.cell(scene, 50, 50))
    assert.equal(hash, engine:hash())

    engine:step(1)
    scene = Scene.new(engine.outline)
    assert.is_true(image.bytes == draw(4).bytes)
    engine:step(1)
    scene = Scene.new(engine.outline, scene)
    local later_x, later_y = middle(draw(4):find(RED))
    assert.is_true(math.abs(later_x - x) + math.abs(later_y - y) < 40)
  end)

  it("has the same places in the last picture as in the recordings", function()
    local source = NETWORK .. ' model:after(require("formic.middleware").record("b.gif"))'
    local folder = support.folder({ ["model.lua"] = support.model(source) })
    local words = { "run", "model.lua", "--ticks", 3, "--backend", "lua", "--png", "a.png", "--record", "a.gif" }
    assert.equal(0, support.formic(words, { cwd = folder }).status)
    local x, y = middle(pictures.frames(folder .. "/a.png")[1]:find(RED, { bottom = 799 }))
    for _, name in ipairs({ "/a.gif", "/b.gif" }) do
      assert.equal(RED, table.remove(pictures.frames(folder .. name)):at(x, y), name)
    end
  end)
end)

describe("a picture in three dimensions", function()
  local BOX = [[model:space({ width = 8, height = 6, depth = 4, cell = { v = { "no", "a", "b" } } })
    local P = model:kind("p", { capacity = 2, state = { v = { "low", "high" } } })
    model:setup(function(world)
      world:cell(6, 1, 2).v, world:cell(1, 4, 0).v = "a", "b"
      world:spawn(P, 3, 3, 3, { v = "high" }) world:spawn(P, 3, 3, 0)
    end)
    model:look({ cells = { colours = { a = "#f00", b = "#0f0" } },
      kinds = { p = { field = "v", colours = { high = "#00f" } } }, %s })]]

  it("is a flat picture from above, where the nearer hides the farther", function()
    open(BOX:format("view = { turn = 0, tilt = 90 }"))
    local image = draw(20)
    local left, top = (scene.sheet.width - 8) * 10, (scene.sheet.height - 6) * 10
    assert.same({ RED, BLUE }, { image:at(left + 130, top + 30), image:at(left + 70, top + 70) })
    assert.equal(0, image:find(GREEN).count)
    assert.equal(1, id_at(left + 70, top + 70, 20))
    scene.pose.tilt = -90
    assert.equal(0, draw(20):find(BLUE).count)
    assert.equal(2, id_at(left + 70, top + 50, 20))
  end)

  it("has z upward", function()
    open(BOX:format("view = { turn = 0, tilt = 0 }, slice = { y = 1 }"))
    local x, y = middle(draw(20):find(RED))
    assert.near(scene.sheet.width * 10 + 50, x, 1)
    assert.near(scene.sheet.height * 10 - 10, y, 1)
  end)

  it("shows the cells of its slice, and finds them under the pointer from any side", function()
    open(BOX:format("slice = { x = 1 }"))
    assert.same({ 0, 1 }, { scene.pose.axis, scene.pose.slice })
    for turn = 25, 360, 80 do
      for axis, slice in ipairs({ 1, 4, 0 }) do
        scene.pose.turn, scene.pose.tilt, scene.pose.axis, scene.pose.slice =
          turn, turn > 200 and -50 or 35, axis - 1, slice
        local image = draw(20)
        local x, y = middle(image:find(GREEN))
        assert.same({ 1, 4, 0 }, lookup.cell(scene, x / 20, y / 20))
        assert.equal(0, image:find(RED).count)
      end
    end
  end)

  it("points an entity along its heading and pitch, and an arrow along its rally field", function()
    open([[model:space({ width = 2, height = 1, depth = 1 })
      local Bird = model:kind("bird", { capacity = 1, continuous = true, heading = true })
      local go = model:rally("go")
      model:setup(function(world)
        world:spawn(Bird, 0.5, 0.9, 0.5, { heading = 90, pitch = 45 }) go:deposit(1, 0, 0, 0, 0, 1)
      end)
      model:look({ kinds = { bird = "#f00" }, channels = { go = "#0f0" },
        view = { turn = 0, tilt = 0 }, slice = { y = 0 } })]])
    local image, x, y = draw(100), scene.sheet.width * 50 - 50, scene.sheet.height * 50
    assert.equal(RED, image:at(x + 25, y - 25))
    assert.not_equal(RED, image:at(x - 25, y + 25))
    local head, tail = image:find(GREEN, { bottom = y }), image:find(GREEN, { top = y + 5 })
    assert.is_true(tail.left > x + 90 and head.right - head.left > tail.right - tail.left + 10)
  end)

  it("spins with the ticks", function()
    open(BOX:format("view = { turn = 10, spin = 20 }"))
    engine:step(2)
    local spun = draw(10)
    scene.pose.turn, scene.pose.spin = 50, 0
    assert.is_true(spun.bytes == draw(10).bytes)
  end)
end)

describe("model:look", function()
  for look, advice in pairs({
    ["links = { knws = {} }"] = 'did you mean "knows"?',
    ['links = { knows = { ramp = "magma" } }'] = "needs `field`",
    ["links = { knows = { width = 0 } }"] = "must be a number from 0.1 to 20",
    ["view = { tilt = 91 }"] = "must be a number from -90 to 90",
    ["slice = { z = 3 }"] = "a whole number from 0 to 2, got 3",
    ["slice = { x = 0, y = 0 }"] = "needs one of x, y and z",
  }) do
    it("refuses " .. look, function()
      local head = [[model:space({ width = 2, height = 2, depth = 3 })
        model:link("knows", { from = model:kind("p", { capacity = 2 }), capacity = 1 })]]
      support.fails(support.model(("%s\nmodel:look({ %s }) --!"):format(head, look)), advice)
    end)
  end

  it("refuses a view of a flat space", function()
    support.fails(support.model("model:space({ width = 2, height = 2 })\nmodel:look({ view = {} }) --!"), "`depth`")
  end)
end)
