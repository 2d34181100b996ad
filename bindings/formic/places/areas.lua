-- Cuts a file's polygons into the pieces that random points are drawn from: see src/world/areas.h.
local C = require("formic.base.ffi")
local derived = require("formic.formats.derived")
local features = require("formic.places.features")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local projection = require("formic.places.projection")
local shapes_of = require("formic.formats.gis.shapes")

require("formic.base.headers")("src/formats/trapezoids.h")

local abs = math.abs

---A ring whose points are in line gains some area by being projected, so it is judged as its file has it.
---@param shapes formic.Shapes
---@param row integer
---@return boolean
local function has_bent_ring(shapes, row)
  local xy = shapes.xy
  for part = shapes.first_part[row], shapes.first_part[row + 1] - 1 do
    local first = 2 * shapes.first_point[part]
    local last = shapes.roles[part] == shapes_of.SHELL and 2 * shapes.first_point[part + 1] - 2 or 0
    for at = first + 4, last, 2 do
      local x, y = xy[first], xy[first + 1]
      local ax, ay, bx, by = xy[at - 2] - x, xy[at - 1] - y, xy[at] - x, xy[at + 1] - y
      local reach = abs(ax) + abs(ay) + abs(bx) + abs(by)
      if abs(ax * by - ay * bx) > 2 ^ -50 * reach * (reach + abs(x) + abs(y)) then
        return true
      end
    end
  end
  return false
end

---@param frame? formic.MapFrame
---@param content formic.Sheet
---@return { words: any, first: any } areas Each row's `fmi_trapezoids`, from word `first[row]`.
local function cut(frame, content)
  local shapes = features.in_space(frame, content)
  local view, first, areas = shapes_of.view(shapes), parsing.allocate("double", shapes.count + 1), ffi.new("fmi_areas")
  ---@cast areas any
  ffi.gc(areas, C.fmi_areas_free)
  for row = 0, shapes.count - 1 do
    local part, stop = shapes.first_part[row], shapes.first_part[row + 1]
    local is_sound = has_bent_ring(content.shapes, row) and select(5, features.bounds(shapes, part, stop))
    if not C.fmi_areas_add(areas, view, part, is_sound and stop or part) then
      parsing.fail(nil, "there is no memory to cut up its polygons")
    end
    first[row + 1] = areas.size / 8
  end
  local words = parsing.allocate("uint64_t", first[shapes.count])
  ffi.copy(words, areas.bytes, areas.size)
  C.fmi_areas_free(areas)
  return { words = words, first = first }
end

---@type table<formic.Sheet, { words: any, first: any }> A Lua state has one space.
local known = setmetatable({}, { __mode = "k" })

---@param frame? formic.MapFrame
---@param content formic.Sheet
---@param row integer From 0.
---@return any area An `fmi_trapezoids`, which lives as long as the content does.
---@return integer bytes
return function(frame, content, row)
  local areas = known[content]
  if not areas then
    areas = derived(content, "areas " .. projection.name(frame), function()
      return parsing.naming(content.path, cut, frame, content)
    end)
    known[content] = areas
  end
  local first = areas.first[row]
  local bytes = 8 * (areas.first[row + 1] - first)
  if bytes == 8 then
    local shapes = features.in_space(frame, content)
    local whole = select(5, features.bounds(shapes, shapes.first_part[row], shapes.first_part[row + 1]))
    local cause = whole and "has no area" or features.UNDEFINED
    error(("%s %s, so no point can be drawn from it"):format(features.name(content, row), cause), 0)
  end
  return areas.words + first, bytes
end
