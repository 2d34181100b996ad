-- Spaces with a depth. Their queries are in depth_queries_spec.lua.
local formic = require("formic")
local support = require("spec.support")

local function run(declarations, ticks)
  return support.open(support.model(declarations), { backend = "lua" }):step(ticks or 0)
end

local function places(world, kind)
  local words = {}
  for i, entity in ipairs(world:entities(kind)) do
    words[i] = ("%g,%g,%g"):format(entity.x, entity.y, entity.z)
  end
  return table.concat(words, " ")
end

describe("a space with a depth", function()
  after_each(support.close_worlds)

  it("has 26 neighbours, or 6 by faces, and in a walled corner 7 or 3", function()
    local world = run([[
      model:space({ width = 3, height = 4, depth = 5, cell = { on = "bool" } })
      model:measure("counts", function(world)
        local inner, corner = world:cell(1, 1, 1), world:cell(2, 3, 4)
        return table.concat({
          inner:neighbours(1):count(), inner:neighbours4(1):count(),
          inner:count(1, "on", false), inner:count4(1, "on", false),
          corner:neighbours(1):count(), corner:neighbours4(1):count(),
          corner:count(1, "on", false), corner:count4(1, "on", false),
          world.depth, world:cells():count(), tostring(world:cell(0, 0, 5)),
          tostring(world:contains(2.5, 0, 4.5)), tostring(corner),
        }, " ")
      end)]])
    assert.equal("26 6 26 6 7 3 7 3 5 60 nil true cell { x = 2, y = 3, z = 4, on = false }", world:measure("counts"))
  end)

  it("lets an entity meet 7 other cells on a torus of 2 by 2 by 2", function()
    local world = run([[
      model:space({ width = 2, height = 2, depth = 2, wrap = true })
      local Ant = model:kind("ant", { capacity = 8, solid = true })
      model:setup(function(world) for cell in world:cells() do world:spawn(Ant, cell.x, cell.y, cell.z) end end)
      model:measure("met", function(world)
        local ant = world:get(1)
        return ant:cells(1):count(function(cell) return cell ~= ant:cell() end) .. " " .. ant:count(Ant, 1)
      end)]])
    assert.equal("7 7", world:measure("met"))
    assert.equal("0,0,0 1,0,0 0,1,0 1,1,0 0,0,1 1,0,1 0,1,1 1,1,1", places(world, "ant"))
  end)

  it("has a cone that is the same however it is tilted", function()
    run([[
      model:space({ width = 10, height = 10, depth = 10, wrap = true })
      local Eye = model:kind("eye", { capacity = 1, continuous = true, heading = true })
      local Dot = model:kind("dot", { capacity = 500, continuous = true, state = { name = "u8" } })
      -- Across, down and ahead. The last lies on the edge.
      local DOTS = { { 0, 0, 1 }, { 0.5, 0, 1 }, { 0, -0.5, 1 }, { 1.2, 0, 1 }, { 0, 0, -1 }, { 0.6, 0.8, 1 } }
      model:setup(function(world)
        local eye = world:spawn(Eye, 0, 0, 0)
        for round = 0, 60 do
          eye.heading, eye.pitch = round * 37, 90 + round * 53
          local h, p = math.rad(eye.heading), math.rad(eye.pitch)
          local ahead = { math.cos(p) * math.sin(h), -math.cos(p) * math.cos(h), math.sin(p) }
          local across = { math.cos(h), math.sin(h), 0 }
          local down = { -math.sin(p) * math.sin(h), math.sin(p) * math.cos(h), math.cos(p) }
          for name, dot in ipairs(DOTS) do
            local function along(i) return dot[1] * across[i] + dot[2] * down[i] + dot[3] * ahead[i] end
            world:spawn(Dot, along(1), along(2), along(3), { name = name })
          end
          local seen = eye:neighbours(Dot, 2):in_cone(90):values("name")
          table.sort(seen)
          assert(table.concat(seen, " ") == "1 2 3 6", table.concat(seen, " "))
          assert(eye:neighbours(Dot, 2):in_cone(360):in_cone(400):in_cone(0):count() == 1)
          for dot in world:each(Dot) do dot:die() end
        end
      end)]])
  end)

  it("gives a heading a pitch", function()
    local world = run([[
      local Bird = model:kind("bird", { capacity = 1, continuous = true, heading = true })
      model:space({ width = 9, height = 9, depth = 9, wrap = true })
      model:setup(function(world)
        local bird = world:spawn(Bird, 1, 1, 1, { heading = 30, pitch = -270 })
        assert(bird.pitch == 90 and bird:ahead(3) == world:cell(1, 1, 4))
        bird:forward(2)
        assert(bird.x == 1 and bird.y == 1 and bird.z == 3)
        local function towards(...) return table.concat({ bird:towards(...) }, " ") end
        assert(towards(3, 1, 5) == "90 45" and towards(1, 1, 8.5) == "30 270" and towards(1, 1, 3) == "30 90")
        bird:face(world:cell(3, 7, 0))
        bird:forward(bird:distance(world:cell(3, 7, 0)))
      end)]])
    assert.equal("3.5,7.5,0.5", places(world, "bird"))
  end)

  it("resolves actions along z, and keeps entities out of rock", function()
    local world = run(
      [[
      local function is_rock(_, y, z) return z == 5 and y == 0 end
      model:space({ width = 1, height = 2, depth = 6, cell = { marks = "u8" }, rock = is_rock })
      local Crab = model:kind("crab", { capacity = 9, solid = true })
      local Worm = model:kind("worm", { capacity = 9 })
      local Dig = model:action("dig", { target = "cell", apply = function(worm, cell)
        cell.marks = cell.z
        return worm:move_to(cell) and cell.z ~= 3
      end })
      model:setup(function(world)
        for _, z in ipairs({ 0, 2, 4 }) do world:spawn(Crab, 0, 0, z) end
        world:spawn(Worm, 0, 1, 0)
      end)
      model:drive(Crab, function(self) self:move(0, 0, self.z == 2 and -1 or 1) end)
      model:drive(Worm, function(self, world)
        Dig(self, world:cell(0, 1, 2))
        Dig(self, world:cell(0, 1, 3))
        world:add(0, 0, 1, "marks", 7)
        self:spawn(Worm)
        self:spawn_at(Worm, 0, 1, 4)
        self:spawn_at(Worm, 0, 1, 6)
        self:move(0, 0, 99)
      end)]],
      1
    )
    local crabs = places(world, "crab")
    assert.is_true(crabs == "0,0,1 0,0,2 0,0,4" or crabs == "0,0,0 0,0,1 0,0,4", crabs)
    assert.equal("0,1,5 0,1,2 0,1,4", places(world, "worm"))
    assert.same({ x = 0, y = 1, z = 2, rock = false, marks = 2 }, world:cell(0, 1, 2))
    assert.same({ 0, 7, true }, { world:cell(0, 1, 3).marks, world:cell(0, 0, 1).marks, world:cell(0, 0, 5).rock })
    support.raises("z must be a finite number too, got nil", world.cell, world, 0, 0)
  end)

  it("measures links and sets events in three dimensions", function()
    local world = run(
      [[
      model:space({ width = 5, height = 5, depth = 5, wrap = true, cell = { rung = "u8" } })
      local Bird = model:kind("bird", { capacity = 3, continuous = true, heading = true })
      local Sees = model:link("sees", { from = Bird, capacity = 2 })
      local Ring = model:event("ring", { target = "cell" })
      model:on(Ring, function(_, cell) cell.rung = cell.z end)
      model:setup(function(world)
        local bird = world:spawn(Bird, 1, 1, 0, { pitch = -90 })
        bird:link(Sees, world:spawn(Bird, 1, 1, 4))
        bird:link(Sees, world:spawn(Bird, 2, 1, 2))
        local seen = bird:linked(Sees)
        assert(seen:sum("z") == 6 and seen:within(2):sum("z") == 4)
        assert(seen:in_line():sum("z") == 4 and seen:in_cone(90):sum("z") == 4)
        Ring:after(0.5, world:cell(1, 2, 3))
      end)]],
      1
    )
    assert.equal(3, world:cell(1, 2, 3).rung)
  end)

  it("says so when z is left out", function()
    local world = run([[
      model:space({ width = 4, height = 4, depth = 4, wrap = true, cell = { silt = "u8" } })
      local Bird = model:kind("bird", { capacity = 2, continuous = true, heading = true })
      local Ant = model:kind("ant", { capacity = 2 })
      local formats = require("formic.formats")
      model:setup(function(world)
        local bird, ant = world:spawn(Bird, 1, 1, 1), world:spawn(Ant, 1, 1, 1)
        local function fails(text, verb, ...)
          local ok, problem = pcall(verb, ...)
          assert(not ok and tostring(problem):find(text, 1, true), tostring(problem))
        end
        fails("the space has a depth, so dz must be a number too, got nil", bird.move, bird, 1, 1)
        fails("so z must be a number too, got nil", bird.move_to, bird, 1, 1)
        fails("so z must be a number too, got a table", world.spawn, world, Bird, 1, 1, {})
        fails("so z must be a number too, got nil", bird.spawn_at, bird, Bird, 1, 1)
        fails("so z must be a number too, got nil", world.contains, world, 1, 1)
        fails("so z must be a finite number too, got nil", bird.face, bird, 1, 1)
        fails("three finite numbers x, y and z, got 1, 1 and nil", world.cell, world, 1, 1)
        fails('got 1, 1 and "silt"', world.set, world, 1, 1, "silt", 1)
        fails("got 1, 1 and nil", world.paste, world, formats.grid(1, 1, function() return 1 end), "silt", 1, 1)
        fails("needs x, y and z", world.paste, world, formats.grid(4, 4, function() return 1 end), "silt")
        fails("grid needs z in [0, 4)", world.grid, world, "silt", 4)
        fails('move needs whole numbers for "ant", got 0, 0, 0.5', ant.move, ant, 0, 0, 0.5)
        fails("move needs finite numbers, got 0, 0, nan", bird.move, bird, 0, 0, 0 / 0)
        fails("radius may be 256 at most", ant:cell().count, ant:cell(), 300, "silt", 1)
        fails("use move or move_to", function() ant.z = 2 end)
      end)]])
    assert.equal("1,1,1", places(world, "ant"))
  end)

  it("takes the names z and pitch, which a flat model may use", function()
    local SPACE, FLAT = "model:space({ width = 2, height = 2, depth = 2 }) ", "model:space({ width = 2, height = 2 }) "
    local BIRD = 'local Bird = model:kind("bird", { capacity = 1, continuous = true, heading = true, state = { %s } }) '
    for text, declarations in pairs({
      ["bird.z: that name is the engine's"] = BIRD:format('z = "u8"') .. SPACE,
      ["bird.pitch comes with `heading = true`"] = SPACE .. BIRD:format('pitch = "u8"'),
      ["cannot have a method `pitch`"] = BIRD:format("") .. "function Bird:pitch() end " .. SPACE,
      ["cell.z: that name is the engine's"] = 'model:space({ width = 2, height = 2, depth = 2, cell = { z = "u8" } })',
      ["depth must be a whole number, 1 or more, got 0"] = "model:space({ width = 2, height = 2, depth = 0 })",
      ["can have no depth"] = 'model:space({ width = 2, height = 2, depth = 2, shape = "hex" })',
      ["a space of 2000 by 2000 by 2000 would need"] = "model:space({ width = 2000, height = 2000, depth = 2000 })",
    }) do
      support.raises(text, run, declarations)
    end
    local setup = "model:setup(function(world) local bird = world:spawn(Bird, 1, 1) bird.z, bird.pitch = 7, -1 end)"
    local bird = run(FLAT .. BIRD:format('z = "u8", pitch = "i8"') .. setup):entities("bird")[1]
    assert.same({ id = 1, x = 1, y = 1, z = 7, pitch = -1, heading = 0 }, bird)
  end)

  it("reads and writes maps a plane at a time, or with the planes one below another", function()
    local folder = support.folder({
      ["ants.csv"] = "x,y,z\n1,0,2\n",
      ["flat.csv"] = "x,y\n1,0\n",
      ["model.lua"] = support.model([[
        local formats = require("formic.formats")
        local p = model:params({ ants = "ants.csv", rows = 1 })
        local rock = formats.grid(2, p.rows, function(x, y) return x == 0 and y == p.rows - 1 and 1 or 0 end)
        model:space({ height = 1, depth = 3, rock = rock, cell = { silt = "u8" } })
        local Ant = model:kind("ant", { capacity = 1 })
        model:setup(function(world)
          world:spawn_from(Ant, p.ants)
          world:paste(formats.grid(2, 3, function(x, y) return 1 + x + 2 * y end), "silt")
          world:paste(world:grid("silt", 2), "silt", 0, 0, 0)
        end)]]),
    })
    local path = folder .. "/model.lua"
    local world = support.open_file(path, { backend = "lua" })
    assert.equal("1,0,2", places(world, "ant"))
    assert.same({ true, true }, { world:cell(0, 0, 0).rock, world:cell(0, 0, 2).rock })
    support.raises("needs the columns x, y and z", support.open_file, path, { params = { ants = "flat.csv" } })
    local save, grid = folder .. "/a.save", folder .. "/silt.asc"
    local words =
      { "run", path, "--ticks=0", "--backend=lua", "--set=rows=3", "--save", save, "--grid", "silt=" .. grid }
    assert.equal("", support.formic(words).stderr)
    assert.matches("\n5 6\n3 4\n5 6\n$", support.read(grid))
    assert.matches("version 4.*2 x 1 x 3, with rock", support.formic({ "inspect", save }).stdout)
    assert.equal("id,x,y,z\n1,1,0,2\n", support.formic({ "inspect", save, "--entities=ant" }).stdout)
    local cells = "x,y,z,rock,silt 0,0,0,false,5 1,0,0,false,6 0,0,1,false,3 1,0,1,false,4 0,0,2,true,5 1,0,2,false,6 "
    assert.equal(cells, (support.formic({ "inspect", save, "--cells" }).stdout:gsub("\n", " ")))
  end)

  describe("has a state", function()
    local source = require("spec.random_depth")(3)

    it("that is the same on any number of threads, after a load and after a rewind", function()
      local path, world = support.folder() .. "/a.save", support.open(source, { backend = "lua", threads = 1 })
      local middle, last = world:step(2):save(path):hash(), world:step(2):hash()
      assert.equal(middle, world:rewind(2):hash())
      assert.equal(last, support.open(source, { backend = "lua", threads = 3, seed = 9 }):load(path):step(2):hash())
    end)

    it("that is the same when it is compiled", function()
      local difference, refusals, trace = require("spec.compare").run(source, "native", 3)
      assert.same({}, { difference, refusals[1], trace.problem })
    end)

    local SMALL = support.model([[
      model:space({ width = 2, height = 2, depth = 3 })
      local Ant = model:kind("ant", { capacity = 9, solid = true })
      model:setup(function(world) world:spawn(Ant, 1, 0, 2) world:spawn(Ant, 1, 0, 1) end)]])

    it("that a reload keeps, unless it changes the depth or the shape", function()
      local path = support.model_file(SMALL)
      local world = support.open_file(path, { backend = "lua" })
      local function reload(old, new)
        support.write(path, (SMALL:gsub(old, new)))
        return world:reload()
      end
      support.raises("would change size, from 2 by 2 by 3 to 2 by 2 by 4", reload, "depth = 3", "depth = 4")
      support.raises("would change size, from 2 by 2 by 3 to 2 by 2", reload, ", depth = 3", "")
      support.raises("would change shape, from squares to hexagons", reload, "depth = 3", 'shape = "hex"')
      local rock = "depth = 3, rock = function(_, _, z) return z == 1 end"
      support.raises("the ant at 1, 0, 1 would stand in rock", reload, "depth = 3", rock)
      reload('"ant"', '"bee"')
      reload("solid", "continuous")
      assert.equal("1,0,2 1,0,1", places(world, "ant"))
      assert.are_not.equal(support.open(SMALL):hash(), support.open((SMALL:gsub("0, 1%)", "0, 0)"))):hash())
    end)

    it("whose save is refused if it is marked as of an earlier format", function()
      local path, world = support.folder() .. "/a.save", support.open(SMALL, { backend = "lua" })
      local bytes = support.read(world:save(path) and path)
      assert.equal(3, bytes:byte(9))
      support.raises("it is damaged", world.load, world, support.write(path, bytes:sub(1, 8) .. "\1" .. bytes:sub(10)))
    end)

    it("that a live run shows, and that its spawn message adds to", function()
      local live = formic.live(support.model_file(SMALL), { backend = "lua", paused = true })
      finally(function()
        live:close()
      end)
      support.raises("spawn needs z in [0, 3), got nil", live.send, live, "spawn", { kind = "ant", x = 0, y = 0 })
      live:send("spawn", { kind = "ant", x = 0, y = 1, z = 2.5 })
      live:send("spawn", { kind = "ant" })
      local deadline = os.time() + 60
      while live:poll().state:count("ant") < 4 do
        require("formic.base.ffi").fmi_sleep(0.001)
        assert(os.time() < deadline, "the messages were not handled")
      end
      local state = live:poll().state
      assert.same({ id = 3, x = 0, y = 1, z = 2 }, (state:get(3)))
      assert.same({ 3, { x = 1, y = 1, z = 2, rock = false } }, { state.depth, state:cell(1, 1, 2) })
    end)
  end)
end)
