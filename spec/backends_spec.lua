require("formic")
local compare = require("spec.compare")
local random_model = require("spec.random_model")
local random_turns = require("spec.random_turns")
local support = require("spec.support")

describe("the native back end", function()
  for name, generate in pairs({ model = random_model, ["short drivers"] = random_turns }) do
    for seed = 1, 20 do
      it(("gives the states and errors of the lua back end on random %s %d"):format(name, seed), function()
        local difference, refusals, trace = compare.run(generate(seed), "native", 6)
        assert.is_nil(difference)
        assert.same({}, refusals)
        assert.matches("^setup: ", trace[1])
      end)
    end
  end

  for _, name in ipairs({ "ants", "fish", "flocking", "life", "schelling", "wolfsheep" }) do
    it("translates all of " .. name .. ", to the same effect", function()
      local difference, refusals, trace = compare.run(support.read("examples/" .. name .. ".lua"), "native", 25)
      assert.is_nil(difference)
      assert.same({}, refusals)
      assert.is_nil(trace.problem)
    end)
  end
end)
