-- Borders, roads and the scale bar.
local Canvas = require("formic.ui.picture.canvas")
local Engine = require("formic.engine.engine")
local Scene = require("formic.ui.picture.scene")
local geography = require("spec.geography")
local pictures = require("spec.pictures")
local support = require("spec.support")

local FLOOR, INK = "1c2129", "e6e9ef"

local FILES = {
  ["map.geojson"] = geography.geojson({
    geography.box(0, 0, 500, 1000),
    geography.box(500, 0, 1000, 1000),
    geography.feature("LineString", { { 0, 750 }, { 1000, 750 } }),
  }, 32632),
  ["park.geojson"] = geography.geojson({ geography.box(700, 400, 900, 600) }, 32632),
}

local function draw(look, scale, corner)
  local path = geography.model(FILES, 'model:space({ map = "map.geojson", cell_size = 10 }) model:look(' .. look .. ")")
  local engine, canvas = Engine.open({ path = path, threads = 1, backend = "lua" }), Canvas.new(400, 400)
  local scene = Scene.new(engine.outline)
  scene:draw(engine:snapshot(), canvas, { x = 7, y = 7, scale = 4 }) -- which must leave no trace
  scene:draw(engine:snapshot(), canvas, { x = corner or 0, y = corner or 0, scale = scale or 4 })
  engine:close()
  return pictures.of_canvas(canvas)
end

local function bar_length(image)
  local found = image:find(INK, { top = 385, bottom = 385 })
  local length = 0
  while found.count > 0 and image:at(found.left + length, 385) == INK do
    length = length + 1
  end
  return length
end

describe("a map's scene", function()
  it("has borders and roads where they lie, and a scale bar of a round length at any zoom", function()
    local image = draw("{}")
    assert.not_equal(FLOOR, image:at(200, 200))
    assert.not_equal(FLOOR, image:at(100, 100))
    assert.same({ FLOOR, FLOOR }, { image:at(197, 200), image:at(100, 103) })
    assert.equal(200 / 10 * 4, bar_length(image))
    assert.equal(10 / 10 * 70, bar_length(draw("{}", 70, -3000)))
  end)

  it("takes other colours, widths and sources from the look, or leaves them out", function()
    local image = draw(
      [[{ roads = false, scale_bar = false,
      borders = { { colour = "#ff0000", width = 4 }, { source = "park.geojson", colour = "#00ff00", width = 2 } } }]]
    )
    assert.same(
      { count = 4, left = 198, right = 201, top = 200, bottom = 200 },
      image:find("ff0000", { left = 9, right = 390, top = 200, bottom = 200 })
    )
    local park = image:find("00ff00")
    assert.same({ 279, 159, 360, 240 }, { park.left, park.top, park.right, park.bottom })
    assert.equal(FLOOR, image:at(100, 100))
    assert.equal(0, bar_length(image))
    support.raises("look.roads.source needs a vector file", draw, "{ roads = { source = 3 } }")
  end)
end)
