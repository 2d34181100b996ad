-- The key to a scene's colours and shapes.
local colours = require("formic.base.colours")
local labels = require("formic.ui.picture.labels")
local theme = require("formic.ui.picture.theme")

local LABEL, FAINT = { size = 12, room = 160 }, { size = 11, colour = theme.faint }
local GAP, BAR, MOST_SWATCHES = 22, 72, 10

local legend = { ROW = 24 }

---One label, symbol or bar.
---@alias formic.LegendPiece { w: number, joined?: boolean, draw: fun(x: number, y: number) }

---@class formic.LegendItem
---@field x number
---@field y number
---@field w number
---@field h number
---@field shading? formic.Shading
---@field piece formic.LegendPiece

---@param canvas formic.Canvas
---@param text string
---@param style formic.TextStyle
---@param after number
---@return formic.LegendPiece
local function label(canvas, text, style, after)
  return {
    w = math.min(canvas:measure(text, style), style.room or math.huge) + after,
    draw = function(x, y)
      canvas:text(text, x, y, style)
    end,
  }
end

---@param canvas formic.Canvas
---@param shape string?
---@param colour integer
---@param floor integer
---@return formic.LegendPiece
local function symbol(canvas, shape, colour, floor)
  return {
    w = 18,
    joined = true,
    draw = function(x, y)
      if not shape then
        canvas:fill(x - 1, y - 7, 14, 14, theme.hover, 3)
        canvas:fill(x, y - 6, 12, 12, floor, 2)
        return canvas:fill(x, y - 6, 12, 12, colour, 2)
      end
      if shape == "line" or shape == "pointer" then
        canvas:line(x, y, x + (shape == "line" and 12 or 6), y, 2, colour)
        return canvas:figure("arrow", x + 9, y, 10, shape == "pointer" and colour or 0, 0)
      end
      local arrow = shape == "arrow"
      canvas:figure(shape, x + 6, y, arrow and 14 or 11, colour, arrow and 0 or nil)
    end,
  }
end

---@param canvas formic.Canvas
---@param ramp integer[]
---@param floor integer
---@return formic.LegendPiece
local function bar(canvas, ramp, floor)
  return {
    w = BAR + 5,
    joined = true,
    draw = function(x, y)
      canvas:fill(x - 1, y - 6, BAR + 2, 12, theme.hover)
      canvas:fill(x, y - 5, BAR, 10, floor)
      for step = 0, BAR - 2, 2 do
        canvas:fill(x + step, y - 5, 2, 10, colours.along(ramp, step / (BAR - 2)))
      end
    end,
  }
end

---@param canvas formic.Canvas
---@param shading formic.Shading
---@param floor integer
---@return formic.LegendPiece[]
local function pieces_of(canvas, shading, floor)
  local part, swatches, pieces = shading.part, shading.swatches, {}
  local shape = part.role == "link" and (part.directed and "pointer" or "line") or part.shape
  local function add(piece)
    pieces[#pieces + 1] = piece
  end
  if part.field and part.field.shape then
    add(label(canvas, ("%s %s:"):format(shape and part.name or "cell", part.field.name), LABEL, 8))
    add(label(canvas, "equal arrays share a colour", FAINT, 0))
  elseif part.role == "rally" or not (swatches and swatches[1] or shading.ramp and not swatches) then
    add(symbol(canvas, part.role == "rally" and "arrow" or shape, part.colour or 0, floor))
    add(label(canvas, part.name, LABEL, 0))
  elseif swatches then
    if shape or part.field.names then
      add(label(canvas, part.name .. ":", LABEL, 8))
    end
    for i = 1, math.min(#swatches, MOST_SWATCHES) do
      add(symbol(canvas, shape, swatches[i].colour, floor))
      add(label(canvas, swatches[i].label, LABEL, i < #swatches and 10 or 0))
    end
    add(#swatches > MOST_SWATCHES and label(canvas, ("and %d more"):format(#swatches - MOST_SWATCHES), FAINT, 0) or nil)
  else
    add(shape and symbol(canvas, shape, colours.along(shading.ramp, 0.5), floor))
    local name = part.field and (shape and part.name or "cell") .. " " .. part.field.name or part.name
    add(label(canvas, name, LABEL, 8))
    add(label(canvas, labels.short(shading.low), FAINT, 5))
    add(bar(canvas, shading.ramp, floor))
    add(label(canvas, labels.short(shading.high) .. (part.scale == "log" and " (log)" or ""), FAINT, 0))
  end
  return pieces
end

---Lays the legend out in rows, for the scene as it was last drawn.
---@param canvas formic.Canvas
---@param scene formic.Scene
---@param width number
---@return formic.LegendItem[] items, number height
function legend.arrange(canvas, scene, width)
  local items, x, y = {}, 0, 0
  local function place(pieces, shading)
    local total = 0
    for _, piece in ipairs(pieces) do
      total = total + piece.w
    end
    for i, piece in ipairs(pieces) do
      local needed = i == 1 and total or piece.joined and piece.w + pieces[i + 1].w or 0
      if x > 0 and x + needed > width then
        x, y = 0, y + legend.ROW
      end
      items[#items + 1] = { x = x, y = y, w = piece.w, h = legend.ROW, piece = piece, shading = shading }
      x = x + piece.w
    end
    x = x + GAP
  end
  local floor = scene.raw.floor_colour
  for _, kinds in ipairs({ true, false }) do
    for _, shading in ipairs(scene.shadings) do
      if (shading.part.role == "kind") == kinds then
        place(pieces_of(canvas, shading, floor), shading)
      end
    end
  end
  if scene.outline.space.rock then
    place({ symbol(canvas, nil, scene.raw.rock_colour, floor), label(canvas, "rock", LABEL, 0) })
  end
  local pose = scene.pose
  if scene.sheet.form == "volume" and pose.axis >= 0 then
    place({
      label(canvas, ("slice at %s = %d"):format(("xyz"):sub(pose.axis + 1, pose.axis + 1), pose.slice), FAINT, 0),
    })
  end
  return items, items[1] and y + legend.ROW or 0
end

---@param canvas formic.Canvas
---@param scene formic.Scene
---@param items formic.LegendItem[]
---@param x number
---@param y number
function legend.draw(canvas, scene, items, x, y)
  for _, item in ipairs(items) do
    item.piece.draw(x + item.x, y + item.y + item.h / 2)
    if item.shading and scene.hidden[item.shading] then
      canvas:fill(x + item.x - 1, y + item.y, item.w + 1, item.h, colours.fade(theme.panel, 0.7))
    end
  end
end

return legend
