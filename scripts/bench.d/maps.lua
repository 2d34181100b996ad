-- The time that one core takes to project, paint and draw polygons in longitude and latitude, at two sizes.
require("formic")

local Canvas = require("formic.ui.picture.canvas")
local Engine = require("formic.engine.engine")
local Scene = require("formic.ui.picture.scene")
local formats = require("formic.formats")
local shown = require("formic.formats.shown")

local PIXELS, SIDE_POINTS = 1000, 5

local MODEL = [[
local model = require("formic").model("districts")
model:space({ map = %q, width = 1000, cell = { district = "u32" } })
model:setup(function(world) world:paint(%q, "district") end)
return model
]]

---Districts with wavy borders, of 20 points each.
local function write_map(path, side)
  local features = {}
  local function point(u, v)
    local x, y = u + 0.15 * math.sin(7 * v + u), v + 0.15 * math.sin(5 * u - v)
    return ("[%.6f,%.6f]"):format(5 + 8 * x / side, 47 + 5 * y / side)
  end
  for cell = 0, side * side - 1 do
    local u, v, ring = cell % side * SIDE_POINTS, math.floor(cell / side) * SIDE_POINTS, {}
    for _, way in ipairs({ { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }) do
      for _ = 1, SIDE_POINTS do
        ring[#ring + 1], u, v = point(u / SIDE_POINTS, v / SIDE_POINTS), u + way[1], v + way[2]
      end
    end
    local format = '{"type":"Feature","properties":{},"geometry":{"type":"Polygon","coordinates":[[%s,%s]]}}'
    features[cell + 1] = format:format(table.concat(ring, ","), ring[1])
  end
  local file = assert(io.open(path, "w"))
  file:write('{"type":"FeatureCollection","features":[', table.concat(features, ",\n"), "]}")
  file:close()
end

local function timed(work, ...)
  local start = os.clock()
  local result = work(...)
  return 1000 * (os.clock() - start), result
end

local function best_ms(scene, snapshot, canvas, zoom, pan)
  local corner, best = PIXELS * (1 - zoom) / 2, math.huge
  for frame = 1, 7 do
    local camera = { x = corner + frame * pan, y = corner, scale = zoom }
    best = math.min(best, (timed(scene.draw, scene, snapshot, canvas, camera)))
  end
  return best
end

return function()
  print("Polygons of 20 points in 1000 cells and 1000 pixels across, in ms")
  print("Opening reads, projects and paints. Areas are for random_point. A bare frame has no borders.")
  local row = "%9s %7s %6s %7s %7s %7s %6s %8s %6s %5s"
  print(row:format("polygons", "read", "open", "areas", "scene", "panning", "zoom 4", "zoom 32", "still", "bare"))
  local canvas = Canvas.new(PIXELS, PIXELS)
  for _, side in ipairs({ 71, 224 }) do
    local path = os.tmpname()
    os.remove(path)
    path = path .. ".geojson"
    write_map(path, side)
    local reading, map = timed(formats.read, path)
    local opening, engine =
      timed(Engine.open, { path = "districts.lua", source = MODEL:format(path, path), threads = 1 })
    os.remove(path)
    local cutting = timed(require("formic.places.areas"), engine.outline.space.frame, shown.behind(map), 0)
    local making, scene = timed(Scene.new, engine.outline)
    local snapshot, figures = engine:snapshot(), { side * side, reading, opening, cutting, making }
    for _, zoom in ipairs({ 1, 4, 32 }) do
      figures[#figures + 1] = best_ms(scene, snapshot, canvas, zoom, 1)
    end
    figures[#figures + 1] = best_ms(scene, snapshot, canvas, 1, 0)
    scene.raw.line_count = 0
    figures[#figures + 1] = best_ms(scene, snapshot, canvas, 1, 0)
    print((row:gsub("s", ".0f")):format(unpack(figures)))
    engine:close()
  end
end
