-- Draws a figure as PNG, with the viewer's canvas.
local C = require("formic.ui.picture.rasteriser")
local Canvas = require("formic.ui.picture.canvas")
local ffi = require("ffi")
local paper = require("formic.ui.figure.paper")

-- Three pixels to a point make about 300 to the inch, when a panel is as wide as a journal's column.
local SCALE, MOST_PIXELS = 3, 2e7

---@param canvas formic.Canvas
---@param text string
---@param x number
---@param y number
---@param lettering formic.Lettering
---@param colour integer
local function draw_upright(canvas, text, x, y, lettering, colour)
  local mask, scale = canvas:font({ size = lettering.size }):render(text), canvas.scale
  local turned = ffi.new("uint8_t[?]", mask.width * mask.height)
  for row = 0, mask.height - 1 do
    for column = 0, mask.width - 1 do
      turned[(mask.width - 1 - column) * mask.height + row] = mask.bytes:byte(row * mask.pitch + column + 1)
    end
  end
  local left, top = x * scale - mask.height / 2, y * scale - mask.width * (1 - (lettering.align or 0))
  C.fmi_canvas_mask(canvas.raw, left + 0.5, top + 0.5, turned, mask.height, mask.width, mask.height, colour)
end

---@param width number
---@param height number
---@return formic.Paper
return function(width, height)
  local scale = math.min(SCALE, math.sqrt(MOST_PIXELS / (width * height)))
  local canvas, self = Canvas.new(math.floor(width * scale), math.floor(height * scale), scale), {}
  function self.fill(x, y, w, h, colour)
    canvas:fill(x + 1e-6, y + 1e-6, w, h, colour) -- so that an edge that two share is never rounded both ways
  end
  function self.line(xs, ys, thickness, colour)
    for i = 2, #xs do
      canvas:line(xs[i - 1], ys[i - 1], xs[i], ys[i], thickness, colour)
    end
  end
  function self.band(xs, tops, bottoms, colour)
    for i = 2, #xs do
      for column = math.ceil(xs[i - 1] * scale), math.ceil(xs[i] * scale) - 1 do
        local share = (column / scale - xs[i - 1]) / (xs[i] - xs[i - 1])
        local top = tops[i - 1] + share * (tops[i] - tops[i - 1])
        local bottom = bottoms[i - 1] + share * (bottoms[i] - bottoms[i - 1])
        canvas:fill(column / scale, top, 1 / scale, bottom - top, colour)
      end
    end
  end
  function self.dot(x, y, diameter, colour)
    canvas:line(x, y, x, y, diameter, colour)
  end
  function self.text(text, x, y, lettering, colour)
    if lettering.upright then
      return draw_upright(canvas, text, x, y, lettering, colour or paper.INK)
    end
    canvas:text(text, x, y, { size = lettering.size, align = lettering.align, colour = colour or paper.INK })
  end
  function self.save(path)
    canvas:write_png(path)
  end
  return self
end
