-- The benchmark models against the means and standard deviations of plain C programs with the same rules.
local support = require("spec.support")

local SEEDS = { small = 200, large = 16 }

local CONTENT = [[
model:measure("content", function(world)
  local content = 0
  for person in world:each(Person) do
    content = content + (person:count(Person, p.radius, "group", person.group) >= p.wanted and 1 or 0)
  end
  return content / p.agents
end)
]]

local IN_SIGHT = [[
model:measure("in_sight", function(world)
  local seen = 0
  for bird in world:each(Bird) do
    seen = seen + bird:count(Bird, p.vision)
  end
  return seen / p.birds
end)
]]

-- Each figure is a tick, a measure, its mean and its standard deviation.
local CASES = {
  {
    name = "schelling",
    measures = CONTENT,
    small = { params = { size = 40, agents = 1000, radius = 1, wanted = 3 }, { 20, "content", 0.9984, 0.0014 } },
    large = { { 20, "content", 0.9996, 0.0004 } },
  },
  {
    name = "flocking",
    measures = IN_SIGHT,
    small = {
      params = { size = 100, birds = 200, vision = 5 },
      { 100, "polarisation", 0.202, 0.100 },
      { 100, "in_sight", 4.12, 0.47 },
    },
    large = { { 100, "polarisation", 0.139, 0.071 }, { 100, "in_sight", 48.3, 8.2 } },
  },
  {
    name = "wolfsheep",
    measures = "",
    small = {
      params = { size = 25, sheep = 60, wolves = 40, regrow = 20, sheep_birth = 0.2, wolf_birth = 0.1 },
      { 10, "sheep", 77.7, 11.9 },
      { 10, "wolves", 56.7, 8.1 },
      { 10, "grass", 236, 18 },
      { 25, "sheep", 52.2, 12.7 },
      { 25, "wolves", 44.5, 10.0 },
      { 25, "grass", 318, 34 },
      { 100, "sheep", 87.2, 16.1 },
      { 100, "wolves", 19.3, 9.2 },
      { 100, "grass", 240, 37 },
    },
    large = {
      { 10, "sheep", 2668, 87 },
      { 10, "wolves", 1393, 60 },
      { 10, "grass", 4019, 111 },
      { 25, "sheep", 1407, 78 },
      { 25, "wolves", 3092, 112 },
      { 25, "grass", 5267, 128 },
      { 100, "sheep", 1346, 119 },
      { 100, "wolves", 2388, 163 },
      { 100, "grass", 5984, 223 },
    },
  },
}

describe("over many seeds", function()
  after_each(support.close_worlds)

  for _, case in ipairs(CASES) do
    for _, size in ipairs({ "small", "large" }) do
      it(("%s %s has the statistics of the C baseline"):format(size, case.name), function()
        local figures, runs = case[size], SEEDS[size]
        local source = support.read("examples/" .. case.name .. ".lua"):gsub("return model%s*$", "")
        local world = support.open(source .. case.measures .. "return model", { params = figures.params, threads = 1 })
        local sums, squares = {}, {}
        for seed = 1, runs do
          world:reset(seed)
          for i, figure in ipairs(figures) do
            local value = world:step(figure[1] - world.tick):measure(figure[2])
            sums[i], squares[i] = (sums[i] or 0) + value, (squares[i] or 0) + value * value
          end
        end
        for i, figure in ipairs(figures) do
          local tick, name, mean, spread = unpack(figure)
          local label = ("%s at tick %d"):format(name, tick)
          -- Three and a half standard errors, counting the baseline's own as that of 200 runs.
          assert.near(mean, sums[i] / runs, 3.5 * spread * math.sqrt(1 / runs + 1 / 200), label)
          assert.near(spread, math.sqrt((squares[i] - sums[i] ^ 2 / runs) / (runs - 1)), 0.6 * spread, label)
        end
      end)
    end
  end
end)
