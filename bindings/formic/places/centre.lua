-- Finds the middle of a map that is in longitude and latitude, wherever on the globe it lies.
local floor, max, min = math.floor, math.max, math.min

local POLAR, WIDEST = 45, 270 -- degrees of latitude and of longitude

---@param shapes formic.Shapes
---@param xy any
---@return number longitude In the middle of the widest gap between its parts.
local function widest_gap(shapes, xy)
  local covered = {}
  for part = 0, shapes.first_part[shapes.count] - 1 do
    for point = shapes.first_point[part], shapes.first_point[part + 1] - 1 do
      covered[floor(xy[2 * point] % 360) % 360 + 1] = true
    end
  end
  local widest, middle, run = 0, 180, 0
  for degree = 0, 719 do
    run = covered[degree % 360 + 1] and 0 or run + 1
    if run > widest or run == widest and degree >= 180 and degree - run < 180 then
      widest, middle = run, degree + 1 - run / 2
    end
  end
  return middle
end

---@param degrees number
---@return number
local function rounded(degrees)
  return floor(degrees * 1e9 + 0.5) / 1e9
end

---@param shapes formic.Shapes Their edges are shorter than a degree.
---@param xy any Their points, in degrees.
---@return number longitude
---@return number? latitude Nil if the map has so much of the globe that it has no middle.
return function(shapes, xy)
  local cut, west, east, south, north, most = widest_gap(shapes, xy), 360, 0, 90, -90, 0
  for point = 0, shapes.first_point[shapes.first_part[shapes.count]] - 1 do
    local longitude, latitude = (xy[2 * point] - cut) % 360, xy[2 * point + 1]
    west, east, south, north = min(west, longitude), max(east, longitude), min(south, latitude), max(north, latitude)
    most = max(most, xy[2 * point])
  end
  local span, from_equator = east - west, max(south, -north)
  if span > 180 and from_equator >= POLAR or span > WIDEST and from_equator >= 0 then
    return 0, north > 0 and 90 or -90
  elseif span > WIDEST then
    return most > 270 and 180 or 0, nil
  end
  return rounded((cut + (west + east) / 2 + 180) % 360 - 180), rounded((south + north) / 2)
end
