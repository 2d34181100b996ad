-- Calls that a host program makes in every frame leave no growing heap.
local formats = require("formic.formats")
local support = require("spec.support")

local DOTS = support.model([[
  model:space({ width = 10, height = 10 })
  local Dot = model:kind("dot", { capacity = 5000, state = { energy = "f32" } })
  model:setup(function(world) for _ = 1, 5000 do world:spawn(Dot, 5, 5) end end)
  local LONG = ("x"):rep(1e6)
  model:measure("text", function(world) return LONG .. world.tick end)
]])

describe("a loop in a host program", function()
  after_each(support.close_worlds)

  for name, call in pairs({
    ["world:entities"] = function(world)
      assert(#world:entities("dot") == 5000)
    end,
    ["world:measure"] = function(world)
      assert(#world:step():measure("text") > 1e6)
    end,
    ["formats.grid"] = function()
      formats.grid(400, 300, math.max)
    end,
  }) do
    it("keeps the heap small while it calls " .. name, function()
      local world = support.open(DOTS, { threads = 1, backend = "lua" })
      collectgarbage()
      local before, peak = collectgarbage("count"), 0
      for _ = 1, 100 do -- each call allocates about a megabyte
        call(world)
        peak = math.max(peak, collectgarbage("count"))
      end
      assert.is_true(peak < 3 * before + 10000, ("%.0f kB, from %.0f"):format(peak, before))
    end)
  end

  it("leaves a collector that the program has stopped alone", function()
    local world = support.open(DOTS, { threads = 1, backend = "lua" })
    collectgarbage("stop")
    world:entities("dot")
    local running = collectgarbage("isrunning")
    collectgarbage("restart")
    assert.is_false(running)
  end)
end)
