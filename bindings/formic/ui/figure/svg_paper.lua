-- Draws a figure as SVG.
local lpeg = require("lpeg")
local paper = require("formic.ui.figure.paper")

local P, R = lpeg.P, lpeg.R

-- XML takes only whole UTF-8, and neither control characters nor U+FFFE and U+FFFF.
local tail = R("\128\191")
local wide = R("\194\223") * tail
  + (P("\224") * R("\160\191") + P("\237") * R("\128\159") + R("\225\236", "\238\239") * tail) * tail
  + (P("\240") * R("\144\191") + P("\244") * R("\128\143") + R("\241\243") * tail) * tail * tail
local markup = lpeg.S("<>&") / { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;" }
local ESCAPE = lpeg.Cs((markup + R(" ~") + (wide - "\239\191" * R("\190\191")) + R("\0\31") / " " + P(1) / "?") ^ 0)

local ANCHORS = { [0] = "start", [0.5] = "middle", [1] = "end" }
local OPENING = '<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0f %.0f"'
  .. ' font-family="DejaVu Sans, Helvetica, Arial, sans-serif">'

---@param attribute "fill"|"stroke"
---@param colour integer
---@return string
local function paint(attribute, colour)
  local opacity = math.floor(colour / 2 ^ 24) / 255
  local faded = opacity < 1 and (' %s-opacity="%.2f"'):format(attribute, opacity) or ""
  return ('%s="#%06x"%s'):format(attribute, colour % 2 ^ 24, faded)
end

---@param width number
---@param height number
---@return formic.Paper
return function(width, height)
  local parts, self = { OPENING:format(width, height, width, height) }, {}
  ---@param format string
  ---@param ... any
  local function add(format, ...)
    parts[#parts + 1] = format:format(...)
  end
  function self.fill(x, y, w, h, colour)
    local format = '<rect x="%.2f" y="%.2f" width="%.2f" height="%.2f" %s shape-rendering="crispEdges"/>'
    add(format, x, y, w, h, paint("fill", colour))
  end
  function self.line(xs, ys, thickness, colour)
    local points = {}
    for i, x in ipairs(xs) do
      points[i] = ("%.2f,%.2f"):format(x, ys[i])
    end
    local format = '<polyline points="%s" fill="none" %s stroke-width="%g" stroke-linejoin="round"/>'
    add(format, table.concat(points, " "), paint("stroke", colour), thickness)
  end
  function self.band(xs, tops, bottoms, colour)
    local points = {}
    for i, x in ipairs(xs) do
      points[i], points[2 * #xs + 1 - i] = ("%.2f,%.2f"):format(x, tops[i]), ("%.2f,%.2f"):format(x, bottoms[i])
    end
    add('<polygon points="%s" %s/>', table.concat(points, " "), paint("fill", colour))
  end
  function self.dot(x, y, diameter, colour)
    add('<circle cx="%.2f" cy="%.2f" r="%g" %s/>', x, y, diameter / 2, paint("fill", colour))
  end
  function self.text(text, x, y, lettering, colour)
    local turn = lettering.upright and (' transform="rotate(-90 %.2f %.2f)"'):format(x, y) or ""
    local format = '<text x="%.2f" y="%.2f" font-size="%g" text-anchor="%s" %s%s>%s</text>'
    local size, anchor = lettering.size, ANCHORS[lettering.align or 0]
    add(format, x, y + 0.35 * size, size, anchor, paint("fill", colour or paper.INK), turn, ESCAPE:match(text))
  end
  function self.save(path)
    require("formic.files.contents").replace(path, table.concat(parts, "\n") .. "\n</svg>\n")
  end
  return self
end
