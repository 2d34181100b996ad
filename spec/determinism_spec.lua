local support = require("spec.support")

local TICKS = 12

local function hashes(world, ticks)
  local list = { world:hash() }
  for tick = 1, ticks do
    list[tick + 1] = world:step():hash()
  end
  return list
end

describe("determinism", function()
  after_each(support.close_worlds)

  for _, path in ipairs(support.examples()) do
    it(path .. " has the same hashes on 1, 2, 3 and 16 threads, and after a reset", function()
      local world = support.open_file(path, { seed = 7, threads = 1, backend = "lua" })
      local expected = hashes(world, TICKS)
      assert.not_equal(expected[1], expected[TICKS + 1])
      assert.same(expected, hashes(world:reset(), TICKS))
      for _, threads in ipairs({ 2, 3, 16 }) do
        assert.same(expected, hashes(support.open_file(path, { seed = 7, threads = threads }), TICKS))
      end
    end)

    it(path .. " passes `formic verify`, which also turns the JIT off", function()
      local result = support.formic({ "verify", path, "--ticks", 2 })
      assert.equal(0, result.status, result.stderr)
      assert.matches("ok: the JIT off", result.stdout)
    end)
  end

  it("holds for kinds large enough to be indexed and resolved in parallel", function()
    local params = { size = 700, birds = 40000, vision = 4, order = "together" }
    local expected = hashes(support.open_file("examples/flocking.lua", { params = params, threads = 1 }), 3)
    assert.same(expected, hashes(support.open_file("examples/flocking.lua", { params = params, threads = 3 }), 3))
  end)

  it("gives each seed a run of its own", function()
    local world = support.open_file("examples/wolfsheep.lua", { seed = 1 })
    assert.not_equal(world:step(2):hash(), world:reset(2):step(2):hash())
    assert.equal(world:hash(), support.open_file("examples/wolfsheep.lua", { seed = 2 }):step(2):hash())
  end)

  it("holds for what LuaJIT leaves to chance: the order of keys, powers, NaN and signed zeros", function()
    local result = support.formic({
      "verify",
      support.model_file(support.model([[
        model:space({ width = 30, height = 30, cell = { a = "f64", b = "f64", c = "f64", d = "f64" } })
        model:cells(function(cell, world)
          local x, a = world:uniform(-1, 1), 0
          for _, value in pairs({ one = 1, two = 2, three = 3, four = 4, five = 5, six = 6, [true] = 7 }) do
            a = a * x + value
          end
          cell.a, cell.b, cell.c = a, x ^ 2 + 2 ^ x + math.sin(x), math.ceil(x)
          cell.d = x < 0 and math.max(0 / 0, x) or math.min(x, 0 / 0)
        end)
      ]])),
      "--ticks=3",
    })
    assert.equal(0, result.status, result.stderr)
  end)

  it("is checked by `formic verify`, which names the first tick and layer that differ", function()
    local path = support.model_file(support.model([[
      model:space({ width = 8, height = 8, cell = { a = "f64" } })
      local Walker = model:kind("walker", { capacity = 1, state = { a = "f64" } })
      model:setup(function(world) world:spawn(Walker, 0, 0) end)
      model:cells(function(cell, world) cell.a = world:random() end)
      model:drive(Walker, function(self, world) self.a = world.tick >= 4 and os.clock() or 0 end)
    ]]))
    local result = support.formic({ "verify", path })
    assert.equal(1, result.status)
    assert.matches(path .. ":5: ", result.stderr, 1, true)
    assert.matches("at tick 4, in the layer `[^`]*walker", result.stderr)
  end)
end)
