-- Planes of square cells, stored one after another. Opposite faces may be joined.
local check = require("formic.language.check")
local errors = require("formic.language.errors")
local square = require("formic.language.spaces.square")

local abs, floor, fmod, shorter, wrapped = math.abs, math.floor, math.fmod, square.shorter, square.wrapped

local cube = { lowering = square.lowering }

---@param options table
---@param map? formic.Raster That of the rock: one plane, which all are like, or each of them, one below another.
---@return { width: integer, height: integer, depth: integer, wrap: boolean }
function cube.declare(options, map)
  local depth = check.count(options.depth, 1, "the space's depth")
  local is_stacked = map and type(options.height) == "number" and map.height == options.height * depth
  if is_stacked and options.width ~= nil and options.width ~= assert(map).width then
    errors.fail("the rock's map is %d cells wide, which the space is not; leave out width", assert(map).width)
  end
  local plane = is_stacked and { width = assert(map).width, height = options.height } or map
  local declared = square.declare(options, plane --[[@as formic.Raster]]) --[[@as table]]
  declared.depth = depth
  return declared
end

---@param declared { width: integer, height: integer, depth: integer, wrap: boolean }
---@return formic.Space
function cube.new(declared)
  local WIDTH, HEIGHT, DEPTH, WRAP = declared.width, declared.height, declared.depth, declared.wrap
  local plane = square.new(declared)
  local contains, locate = plane.contains, plane.locate
  local space = {
    axes = { "x", "y", "z" },
    sizes = { x = WIDTH, y = HEIGHT, z = DEPTH },
    width = WIDTH,
    height = HEIGHT,
    depth = DEPTH,
    cells = WIDTH * HEIGHT * DEPTH,
    row_end = plane.row_end,
    metric = plane.metric,
    fits = plane.fits,
  }

  function space.contains(x, y, z)
    return contains(x, y) and z >= 0 and z < DEPTH
  end

  function space.locate(x, y, z)
    x, y = locate(x, y)
    if x and z >= 0 and z < DEPTH then
      return x, y, floor(z)
    elseif WRAP then
      return x, y, (wrapped(z, DEPTH))
    end
    return nil, nil, nil
  end

  function space.index(x, y, z)
    return (z * HEIGHT + y) * WIDTH + x
  end

  function space.coordinates(index)
    local row = floor(index / WIDTH)
    local z = floor(row / HEIGHT)
    return index - row * WIDTH, row - z * HEIGHT, z
  end

  function space.short_way(dx, dy, dz)
    if WRAP then
      return shorter(dx, WIDTH), shorter(dy, HEIGHT), (shorter(dz, DEPTH))
    end
    return dx, dy, dz
  end

  function space.short_way_from_afar(dx, dy, dz)
    if WRAP and (abs(dx) >= WIDTH or abs(dy) >= HEIGHT or abs(dz) >= DEPTH) then
      dx, dy, dz = fmod(dx, WIDTH), fmod(dy, HEIGHT), fmod(dz, DEPTH)
    end
    return space.short_way(dx, dy, dz)
  end

  function space.area(loop)
    return require("formic.base.fresh")("formic.language.spaces.cube_area")(declared, loop)
  end

  return space
end

return cube
