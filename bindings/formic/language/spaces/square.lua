-- A plane of square cells, stored row by row, whose opposite edges may be joined.
local check = require("formic.language.check")
local errors = require("formic.language.errors")

local abs, floor, fmod = math.abs, math.floor, math.fmod

local square = {}

---@param options table
---@param map? formic.Raster That of the rock.
---@return { width: integer, height: integer, wrap: boolean }
function square.declare(options, map)
  local width, height = options.width, options.height
  if map then
    width, height = width == nil and map.width or width, height == nil and map.height or height
  end
  local declared = {
    width = check.count(width, 1, "the space's width"),
    height = check.count(height, 1, "the space's height"),
    wrap = check.flag(options.wrap, "wrap"),
  }
  if map and (width ~= map.width or height ~= map.height) then
    local format = "the rock's map is %d by %d cells, but the space is %.0f by %.0f; leave out width and height"
    errors.fail(format, map.width, map.height, width, height)
  end
  return declared
end

---@param at number
---@param size integer
---@return integer
local function wrapped(at, size)
  at = fmod(floor(at), size)
  return at < 0 and at + size or at + 0
end

---@param offset number
---@param size integer
---@return number
local function shorter(offset, size)
  return offset > size / 2 and offset - size or offset < size / -2 and offset + size or offset
end

square.wrapped, square.shorter = wrapped, shorter

---@param declared { width: integer, height: integer, wrap: boolean }
---@return formic.Space
function square.new(declared)
  local WIDTH, HEIGHT, WRAP = declared.width, declared.height, declared.wrap
  local space = {
    axes = { "x", "y" },
    sizes = { x = WIDTH, y = HEIGHT },
    width = WIDTH,
    height = HEIGHT,
    cells = WIDTH * HEIGHT,
  }

  function space.contains(x, y)
    return x >= 0 and x < WIDTH and y >= 0 and y < HEIGHT
  end

  function space.locate(x, y)
    if x >= 0 and x < WIDTH and y >= 0 and y < HEIGHT then
      return floor(x), floor(y)
    elseif WRAP then
      return wrapped(x, WIDTH), (wrapped(y, HEIGHT))
    end
    return nil, nil
  end

  function space.index(x, y)
    return y * WIDTH + x
  end

  function space.coordinates(index)
    local y = floor(index / WIDTH)
    return index - y * WIDTH, y
  end

  function space.row_end(index)
    return (floor(index / WIDTH) + 1) * WIDTH
  end

  function space.short_way(dx, dy)
    if WRAP then
      return shorter(dx, WIDTH), (shorter(dy, HEIGHT))
    end
    return dx, dy
  end

  function space.short_way_from_afar(dx, dy)
    if WRAP and (abs(dx) >= WIDTH or abs(dy) >= HEIGHT) then
      dx, dy = fmod(dx, WIDTH), fmod(dy, HEIGHT)
    end
    return space.short_way(dx, dy)
  end

  function space.metric(continuous, manhattan)
    return manhattan and "manhattan" or continuous and "euclidean" or "chebyshev"
  end

  function space.is_block(x, y, r)
    return not WRAP or x >= r and y >= r and x < WIDTH - r and y < HEIGHT - r
  end

  function space.fits(x, y, width, height)
    return width + (WRAP and 0 or x) <= WIDTH and height + (WRAP and 0 or y) <= HEIGHT
  end

  function space.area(loop)
    return require("formic.base.fresh")("formic.language.spaces.square_area")(declared, loop, space.hexagons)
  end

  return space
end

---@param declared { width: integer, height: integer, wrap: boolean }
---@return formic.SpaceLowering
function square.lowering(declared)
  return require("formic.language.spaces.square_lowering")(declared)
end

return square
