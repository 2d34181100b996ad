local support = require("spec.support")

local function open(name, options)
  return support.open_file("examples/" .. name .. ".lua", options)
end

---The mean of a figure over seeds 1 to `seeds`, each run for `ticks` or until it stops.
local function mean(name, params, seeds, ticks, figure)
  local world, sum = open(name, { params = params, threads = 1 }), 0
  for seed = 1, seeds do
    local value = figure(world:reset(seed):step(ticks))
    sum = sum + (value == true and 1 or value or 0)
  end
  return sum / seeds
end

local function measure(name)
  return function(world)
    return world:measure(name)
  end
end

describe("the examples with known answers", function()
  after_each(support.close_worlds)

  it("R-pentomino settles at generation 1103 with 116 cells", function()
    local world = open("r_pentomino")
    assert.equal(5, world:measure("alive"))
    assert.not_equal(116, world:step(1102):measure("alive"))
    for _ = 1, 5 do
      assert.equal(116, world:step():measure("alive"))
    end
  end)

  it("Langton's ant builds a highway of period 104 after some 10,000 steps", function()
    local world = open("langton")
    local function period()
      local ant, black = world:entities("ant")[1], world:measure("black")
      local later = world:step(104):entities("ant")[1]
      return { math.abs(later.x - ant.x), math.abs(later.y - ant.y), world:measure("black") - black }
    end
    world:step(9000)
    assert.not_same({ 2, 2, 12 }, period())
    world:step(1000)
    for _ = 1, 10 do
      assert.same({ 2, 2, 12 }, period())
    end
  end)

  it("fire crosses half of all forests at the percolation threshold", function()
    local function crossing(density, seeds)
      return mean("forest_fire", { size = 64, density = density }, seeds, 1e5, measure("crossed"))
    end
    assert.is_true(crossing(0.54, 50) < 0.1)
    assert.near(0.5, crossing(0.592746, 300), 0.09) -- three standard errors, or 0.005 in density
    assert.is_true(crossing(0.645, 50) > 0.9)
  end)

  it("wealth becomes geometrically distributed", function()
    assert.near(2 / 3, mean("wealth", {}, 4, 600, measure("gini")), 0.015)
    assert.near(1 / 3, mean("wealth", { coins = 2 }, 4, 1500, measure("broke")), 0.015)
  end)

  it("an epidemic reaches the final size that R0 gives, and none starts below R0 = 1", function()
    assert.near(0.7968, mean("sir", {}, 8, 1e4, measure("recovered")), 0.015)
    assert.near(0.9405, mean("sir", { contact = 0.3 }, 4, 1e4, measure("recovered")), 0.015)
    assert.is_true(mean("sir", { contact = 0.05 }, 8, 1e4, measure("recovered")) < 0.01)
  end)

  it("a hall takes about twice as long to empty through half its doors", function()
    local function ticks(params)
      return mean("evacuation", params, 3, 5000, function(world)
        assert.equal(0, world:measure("inside"))
        return world.tick
      end)
    end
    assert.near(2, ticks({ south_doors = false }) / ticks({}), 0.25)
  end)

  it("Sugarscape feeds 234 of its 400 citizens", function()
    assert.near(234, mean("sugarscape", {}, 12, 200, measure("citizens")), 6) -- three standard errors
  end)

  it("Axelrod's cultures merge into one with 5 variants, and some twenty are left with 15", function()
    assert.near(1, mean("axelrod", { variants = 5 }, 4, 2000, measure("cultures")), 0.25)
    assert.near(20, mean("axelrod", {}, 8, 2000, measure("cultures")), 8)
  end)

  it("El Farol's crowd keeps varying about the number of its seats", function()
    for _, seats in ipairs({ 60, 40 }) do
      local world, sum, overfull = open("el_farol", { params = { seats = seats }, threads = 1 }):step(100), 0, 0
      for _ = 1, 200 do
        local crowd = world:step():measure("crowd")
        sum, overfull = sum + crowd, overfull + (crowd >= seats and 1 or 0)
      end
      assert.near(seats, sum / 200, 2.5)
      assert.near(100, overfull, 35)
    end
  end)

  it("a genetic algorithm rises at the pace that its selection gives, and finds the optimum", function()
    local world = open("genetic", { params = { mutation = 0 }, threads = 1 })
    for generation = 5, 25, 5 do
      assert.near((1 + math.sin(generation / math.sqrt(math.pi * 100))) / 2, world:step(5):measure("mean"), 0.05)
    end
    assert.equal(1, world:step(10):measure("best"))
  end)

  it("a mutant takes over with Kimura's probability", function()
    local function fixed(advantage)
      return mean("wright_fisher", { genes = 20, mutants = 4, advantage = advantage }, 600, 1e4, measure("frequency"))
    end
    assert.near(0.2, fixed(0), 0.05) -- three standard errors
    assert.near((1 - math.exp(-0.4)) / (1 - math.exp(-2)), fixed(0.05), 0.06)
  end)

  it("opinions end in as many camps as twice the tolerance goes into 1", function()
    for tolerance, camps in pairs({ [0.35] = 1, [0.2] = 2, [0.14] = 3 }) do
      assert.equal(camps, mean("opinions", { tolerance = tolerance }, 3, 100, measure("camps")))
    end
  end)

  it("a share of 0.318 cooperates in the spatial dilemma", function()
    local world, sum = open("dilemma"):step(50), 0
    for _ = 1, 100 do
      sum = sum + world:step():measure("cooperators")
    end
    assert.near(12 * math.log(2) - 8, sum / 100, 0.01)
  end)

  it("Hotelling's two shops end in the middle of town", function()
    assert.is_true(mean("hotelling", {}, 4, 0, measure("from_middle")) > 8)
    assert.is_true(mean("hotelling", {}, 4, 40, measure("from_middle")) <= 2)
  end)

  it("an outbreak on a random network reaches the size of its giant component", function()
    assert.near(0.7968, mean("outbreak", {}, 4, 40, measure("immune")), 0.01)
    assert.is_true(mean("outbreak", { chance = 0.1 }, 1, 40, measure("immune")) < 0.02)
  end)

  it("a little rewiring shortens paths long before it lowers clustering", function()
    local world = open("small_world", { params = { rewired = 0 } })
    local path, clustering = world:measure("path"), world:measure("clustering")
    assert.near(50400 / 999, path, 1e-9)
    assert.near(2 / 3, clustering, 1e-9)
    for rewired, shortened in pairs({ [0.01] = 0.177, [0.1] = 0.088, [1] = 0.065 }) do
      world = open("small_world", { params = { rewired = rewired } })
      assert.near(shortened, world:measure("path") / path, 0.15 * shortened)
      assert.near((1 - rewired) ^ 3, world:measure("clustering") / clustering, 0.03)
    end
  end)

  it("preferential attachment leaves a share of 2 / (m + 2) with the least degree", function()
    assert.near(2 / 3, mean("attachment", { arrivals = 500 }, 8, 9, measure("least_linked")), 0.01)
    assert.near(2 / 5, mean("attachment", { arrivals = 500, links = 3 }, 8, 9, measure("least_linked")), 0.01)
  end)

  it("an epidemic over homes, firms and streets needs the firms", function()
    assert.is_true(mean("households", {}, 2, 999, measure("immune")) > 0.6)
    assert.is_true(mean("households", { work = 0 }, 2, 999, measure("immune")) < 0.1)
  end)

  it("a visit to a queue takes as long as theory says", function()
    assert.near(5, mean("queue", {}, 1, 4e5, measure("visit")), 0.25)
    assert.near(2, mean("queue", { arrivals = 0.5 }, 1, 5e4, measure("visit")), 0.1)
  end)

  it("water begins to cross at the threshold of each lattice", function()
    for lattice, threshold in pairs({ square = 0.593, hex = 0.5, cube = 0.312 }) do
      local function crossing(more)
        local params = { lattice = lattice, size = lattice == "cube" and 16 or 40, density = threshold + more }
        return mean("percolation", params, 20, 1e4, measure("crossed"))
      end
      assert.is_true(crossing(-0.06) <= 0.15, lattice)
      assert.is_true(crossing(0.06) >= 0.85, lattice)
    end
  end)

  it("commuters lose time in a short rush, and more when a bridge is shut", function()
    local function minutes(params)
      return mean("commuters", params, 1, 2000, measure("minutes"))
    end
    local usual = minutes({})
    assert.is_true(minutes({ spread = 30 }) < usual / 2)
    assert.is_true(minutes({ closed = "Middle Bridge" }) > usual * 1.25)
  end)

  it("a flock in three dimensions comes to fly one way", function()
    local world = open("murmuration", { params = { size = 30, birds = 100 } })
    assert.is_true(world:measure("polarisation") < 0.25)
    assert.is_true(world:step(300):measure("polarisation") > 0.9)
  end)
end)
