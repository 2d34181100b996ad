-- The time that one core takes to draw a million entities in 1000 by 1000 pixels. The baseline is the least that any
-- drawing must do: clear the canvas, and write one pixel for each entity.
require("formic")

local Canvas = require("formic.ui.picture.canvas")
local Engine = require("formic.engine.engine")
local Scene = require("formic.ui.picture.scene")
local ffi = require("ffi")

local PIXELS, REPEATS = 1000, 15

local MODEL = [[
local model = require("formic").model("crowd")
local p = model:params({ size = 1000, continuous = false })
model:space({ width = p.size, height = p.size })
local state = p.continuous and { vx = "f64", vy = "f64" } or { group = "u8" }
local Dot = model:kind("dot", { capacity = 1e6, continuous = p.continuous, state = state })
model:setup(function(world)
  for i = 1, 1e6 do
    local x, y = world:uniform(0, p.size), world:uniform(0, p.size)
    if p.continuous then
      world:spawn(Dot, x, y, { vx = world:uniform(-1, 1), vy = world:uniform(-1, 1) })
    else
      world:spawn(Dot, math.floor(x), math.floor(y), { group = i % 2 })
    end
  end
end)
return model
]]

local function best_ms(work)
  local best = math.huge
  for _ = 1, REPEATS do
    local start = os.clock()
    work()
    best = math.min(best, os.clock() - start)
  end
  return 1000 * best
end

local function plot_points(kind, canvas, scale)
  local type, pixels = kind.continuous ~= 0 and "const double *" or "const int32_t *", canvas.pixels
  local xs, ys = ffi.cast(type, kind.x), ffi.cast(type, kind.y)
  ffi.fill(pixels, 4 * PIXELS * PIXELS)
  for i = 0, kind.count - 1 do
    pixels[math.floor(ys[i] * scale) * PIXELS + math.floor(xs[i] * scale)] = 0xffffff
  end
end

local NETWORK = [[
local model = require("formic").model("network")
local p = model:params({ nodes = 2000, links = 8000 })
local Node = model:kind("node", { capacity = p.nodes })
local Link = model:link("link", { from = Node, capacity = p.links + 1 })
local function add(world)
  while not world:get(world:random(p.nodes)):link(Link, world:get(world:random(p.nodes))) do end
end
model:setup(function(world)
  for _ = 1, p.nodes do world:spawn(Node) end
  for _ = 1, p.links do add(world) end
end)
model:step(function(world) world:each(Link):pick():die() add(world) end)
return model
]]

local function time_networks(canvas)
  print("\nLaying out and drawing a random network, in ms")
  print(("%9s %9s %9s %10s %9s"):format("nodes", "links", "at first", "unchanged", "changed"))
  for _, case in ipairs({ { 2000, 8000 }, { 2000, 1e6 }, { 1e5, 1e6 }, { 1e6, 1e6 } }) do
    local params = { nodes = case[1], links = case[2] }
    local engine = Engine.open({ path = "network.lua", source = NETWORK, params = params, threads = 1 })
    local scene = Scene.new(engine.outline)
    local function draw_ms()
      local snapshot, start = engine:snapshot(), os.clock()
      scene:draw(snapshot, canvas, { x = 0, y = 0, scale = PIXELS / scene.sheet.width })
      return 1000 * (os.clock() - start)
    end
    local first, unchanged, changed = draw_ms(), math.huge, math.huge
    for _ = 1, 3 do
      engine:step(1)
      changed, unchanged = math.min(changed, draw_ms()), math.min(unchanged, draw_ms())
    end
    print(("%9d %9d %9.0f %10.1f %9.1f"):format(case[1], case[2], first, unchanged, changed))
    engine:close()
  end
end

return function()
  print("Drawing a million entities in 1000 x 1000 pixels (target: 16 ms)")
  print(("%-12s %6s %5s %9s %12s %6s"):format("entities", "space", "zoom", "draw ms", "baseline ms", "ratio"))
  local canvas = Canvas.new(PIXELS, PIXELS)
  for _, case in ipairs({ { 2000 }, { 400 }, { 2000, true }, { 400, true } }) do
    local params = { size = case[1], continuous = case[2] }
    local engine = Engine.open({ path = "crowd.lua", source = MODEL, params = params, threads = 1, backend = "lua" })
    local scene, snapshot, fit = Scene.new(engine.outline), engine:snapshot(), PIXELS / params.size
    local baseline = best_ms(function()
      plot_points(snapshot.kinds[0], canvas, fit)
    end)
    for _, zoom in ipairs({ 1, 1.5, 2, 4, 8, 16 }) do
      local corner = PIXELS * (1 - zoom) / 2
      local ms = best_ms(function()
        scene:draw(snapshot, canvas, { x = corner, y = corner, scale = fit * zoom })
      end)
      local sort = params.continuous and "continuous" or "grid"
      print(("%-12s %6d %5g %9.2f %12.2f %6.2f"):format(sort, params.size, zoom, ms, baseline, ms / baseline))
    end
    engine:close()
  end
  time_networks(canvas)
end
