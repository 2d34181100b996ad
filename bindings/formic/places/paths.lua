-- A file's rings and lines, as the viewer draws them: see `fmi_lines` in src/view/scene.h.
local derived = require("formic.formats.derived")
local features = require("formic.places.features")
local parsing = require("formic.formats.parsing")
local projection = require("formic.places.projection")
local roles = require("formic.formats.gis.shapes")

local HEADER, MOST_POINTS = 5, 64 -- short paths have small boxes, so that few are in sight once zoomed in

---@param shapes formic.Shapes
---@param size { width: integer, height: integer }
---@param first integer A point.
---@param last integer
---@param paths? any Where to write it.
---@param at integer
---@return integer at After it, unless it is out of the space or has a point that could not be projected.
local function add_path(shapes, size, first, last, paths, at)
  local xy, left, top, right, bottom = shapes.xy, math.huge, math.huge, -math.huge, -math.huge
  for i = 2 * first, 2 * last, 2 do
    if xy[i] ~= xy[i] or xy[i + 1] ~= xy[i + 1] then
      return at
    end
    left, right = math.min(left, xy[i]), math.max(right, xy[i])
    top, bottom = math.min(top, xy[i + 1]), math.max(bottom, xy[i + 1])
  end
  if right < 0 or bottom < 0 or left > size.width or top > size.height then
    return at
  end
  local count = last - first + 1
  if paths then
    paths[at], paths[at + 1], paths[at + 2], paths[at + 3], paths[at + 4] = count, left, top, right, bottom
    for i = 0, 2 * count - 1 do
      paths[at + HEADER + i] = xy[2 * first + i]
    end
  end
  return at + HEADER + 2 * count
end

---@param frame? formic.MapFrame
---@param size { width: integer, height: integer } The space's.
---@param content formic.Sheet
---@param rows? integer[]
---@param only? "borders"|"roads" Its rings alone, or its lines.
---@return { paths: any, count: integer }
return function(frame, size, content, rows, only)
  local listed = rows and table.concat(rows, " ") or "all"
  local name = ("paths %s %d %d %s %s"):format(only, size.width, size.height, listed, projection.name(frame))
  return derived(content, name, function()
    local shapes = features.in_space(frame, content)
    local wanted = { [roles.LINE] = only ~= "borders", [roles.SHELL] = only ~= "roads", [roles.HOLE] = only ~= "roads" }
    local function fill(paths)
      local at = 0
      for number = 1, rows and #rows or shapes.count do
        local row = rows and rows[number] or number - 1
        for part = shapes.first_part[row], shapes.first_part[row + 1] - 1 do
          local last = wanted[shapes.roles[part]] and shapes.first_point[part + 1] - 1 or 0
          for first = shapes.first_point[part], last - 1, MOST_POINTS - 1 do
            at = add_path(shapes, size, first, math.min(first + MOST_POINTS - 1, last), paths, at)
          end
        end
      end
      return at
    end
    local paths = parsing.allocate("float", fill(nil))
    return { paths = paths, count = fill(paths) }
  end)
end
