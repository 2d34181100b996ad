-- Only a large kind has its turns fetched ahead, so the random models never reach that code.
local compare = require("spec.compare")
local support = require("spec.support")

local MODEL = [[
model:space({ width = 256, height = 256, wrap = true })
local Ant = model:kind("ant", { capacity = 5000, state = { met = "f64" } })
model:setup(function(world)
  for _ = 1, Ant.capacity do world:spawn(Ant, world:random_empty()) end
end)
for radius = 0, 1 do
  model:drive(Ant, { order = "shuffled" }, function(self, world)
    local other = self:pick(Ant, radius)
    self.met = self.met + (other and other.id or 0)
    self:move(world:random(-1, 1), world:random(-1, 1))
  end)
end
]]

describe("a large kind", function()
  it("moves among its own, through lists by cell and by bin", function()
    local source = support.model(MODEL)
    local listing = support.formic({ "info", support.model_file(source), "--ir" }).stdout
    assert.matches('fetched.*method="links".*fetched.*method="linked"', listing)
    local actual, refusals = compare.trace(source, { backend = "native", ticks = 2 })
    assert.same({}, refusals)
    assert.same(compare.trace(source, { backend = "lua", ticks = 2 }), actual)
  end)
end)
