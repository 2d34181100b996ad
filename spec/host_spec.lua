-- formic as a library.
local formic = require("formic")
local support = require("spec.support")

local WALK = support.model([[
  local p = model:params({ stride = 1, fail_at = -1 })
  model:space({ width = 100, height = 2, cell = { visits = "u8" } })
  local Walker = model:kind("walker", { capacity = 1, memory = { luck = "f64" } })
  model:setup(function(world) world:spawn(Walker, 0, 1, { luck = world:random() }) end)
  model:drive(Walker, function(self, world)
    assert(world.tick ~= p.fail_at, "tripped")
    world:add(self.x, self.y, "visits", 1)
    self:move(p.stride, 0)
  end)
  model:measure("x", function(world) return world:get(1).x end)
  model:measure("broken", function() error("no answer") end)
]])

local raises = support.raises

local function thread_count()
  return tonumber(support.read("/proc/self/status"):match("Threads:%s*(%d+)"))
end

describe("a host program", function()
  after_each(support.close_worlds)

  it("steps a world and reads it", function()
    local world = support.open(WALK, { params = { stride = 3 } })
    assert.same({ 0, 3, 15 }, { world:measure("x"), world:step():measure("x"), world:step(4):step(0):measure("x") })
    assert.same({ 5, false }, { world.tick, world.stopped })
    assert.same({ x = 3, y = 1, rock = false, visits = 1 }, world:cell(3.5, 1))
    assert.is_nil(world:cell(100, 0))
    assert.equal(0, world:reset():cell(3, 1).visits)
  end)

  it("gets the command's hashes", function()
    local run = support.formic({ "run", "examples/schelling.lua", "--seed=9", "--ticks=3", "--hash", "--set=wanted=9" })
    local world = support.open_file("examples/schelling.lua", { seed = 9, params = { wanted = 9 } })
    assert.equal(support.rows(run.stdout)[4].hash, world:step(3):hash())
  end)

  it("keeps several worlds apart", function()
    local a, b, other = support.open(WALK), support.open(WALK), support.open(WALK, { params = { stride = 2 } })
    for _ = 1, 3 do
      a:step()
      other:step()
    end
    other:close()
    assert.equal(a:hash(), b:step(3):hash())
  end)

  it("must reset a world after a failed step, but not after a failed measure", function()
    local world = support.open(WALK, { params = { fail_at = 3 } })
    raises("model:11: no answer", world.measure, world, "broken")
    local expected = world:step(2):hash()
    raises("model:6: tripped (at tick 3)", world.step, world, 5)
    raises("reset", world.step, world)
    raises("reset", world.hash, world)
    assert.equal(expected, world:reset():step(2):hash())
  end)

  it("is told what is wrong with a call", function()
    local world = support.open(WALK)
    raises('did you mean "threads"', formic.open_string, WALK, { thread = 2 })
    raises("threads", formic.open_string, WALK, { threads = 0 })
    raises("seed", formic.open_string, WALK, { seed = -1 })
    raises('did you mean "stride"', formic.open_string, WALK, { params = { strid = 2 } })
    raises("cannot read", formic.open, "absent.lua")
    raises("formic run", formic.model, "name")
    raises("whole number", world.step, world, 1.5)
    raises("colon", world.step, 1)
    raises('did you mean "broken"', world.measure, world, "brokn")
    raises('did you mean "walker"', world.entities, world, "Walker")
    world:close()
    world:close()
    raises("closed", world.step, world)
  end)

  it("gets its threads back from worlds that close, fail to open, or are forgotten", function()
    local before = thread_count()
    formic.open_string(WALK, { threads = 8 }):close()
    raises("boom", formic.open_string, "error('boom')", { threads = 8 })
    formic.open_string(WALK, { threads = 8 }):step()
    for _ = 1, 50 do -- the kernel lists a thread for a moment after it has been joined
      collectgarbage()
      if thread_count() > before then
        os.execute("sleep 0.01")
      end
    end
    assert.is_true(thread_count() <= before)
  end)
end)
