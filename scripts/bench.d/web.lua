-- Exported pages in Chromium against the `native` back end on one thread. Both time a setup and its ticks.
local Browser = require("spec.browser")
local timing = require("scripts.timing")

local TICKS = 100

-- `moved` is a radius. It gets a change too small to alter the work, but which makes the page leave the layers that
-- were compiled for its exported value.
local CASES = {
  { "ants", runs = 5 },
  { "fish", runs = 1, moved = "sight" },
  { "flocking", runs = 5, moved = "vision" },
  { "life", runs = 5 },
  { "schelling", runs = 5, moved = "radius" },
  { "wolfsheep", runs = 5 },
}

local TIME = [[
  const [runs, ticks, moved] = arguments;
  return (async () => {
    const { wasm, model } = (window.timed ??= await Simulator.open(page.source));
    for (const param of model.params.filter((param) => !param.fixed)) {
      const nudge = param.name === moved ? param.step || 1e-12 : 0;
      wasm.fmw_set(param.variable, param.value + nudge);
    }
    const times = Array.from({ length: runs }, (_, run) => {
      const start = performance.now();
      if (wasm.fmw_reset(run + 1) || wasm.fmw_step(ticks)) throw new Error("the model failed");
      return performance.now() - start;
    }).sort((a, b) => a - b);
    return (times[(runs - 1) >> 1] + times[runs >> 1]) / 2;
  })();
]]

---@param browser table
---@param case table
local function compare(browser, case)
  local name = case[1]
  local folder = timing.output("pwd"):match("[^\n]*") .. "/build/bench-web/" .. name
  local exported =
    timing.output(("build/formic export examples/%s.lua --web build/bench-web/%s 2>&1"):format(name, name))
  local size = exported:match("%((%d+ KB)") or error(exported)
  browser:visit("file://" .. folder .. "/index.html#ticks=0")
  local function page(moved)
    return function()
      return browser:run(TIME, case.runs, TICKS, moved or false)
    end
  end
  local options = ("--threads 1 --backend native --ticks %d --repeat %d"):format(TICKS, case.runs)
  local native, web, general = timing.best(timing.formic(timing.command(name, "", options)), page(), page(case.moved))
  local detail = ("%.1f ms, native %.1f ms; %s"):format(web, native, size)
  timing.report(name .. ", page over native", web / native, "<= 2.5", detail)
  if case.moved then
    timing.report("  with " .. case.moved .. " changed", general / native, nil, ("%.1f ms"):format(general))
  end
end

return function()
  local browser = Browser.open()
  local ok, problem = pcall(function()
    for _, case in ipairs(CASES) do
      compare(browser, case)
    end
  end)
  browser:close()
  assert(ok, problem)
end
