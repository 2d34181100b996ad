-- PNG files, through libpng. A grid is the grey levels of one. A pixel that is wholly transparent has no data.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/formats.h")

local floor = math.floor

local png = { STALE = "+.aux.xml", SIGNATURE = "^\137PNG" }

local PALETTE, TYPE_BYTE, FEW_COLOURS = 3, 26, 32

---@param red integer
---@param green integer
---@param blue integer
---@return integer luma That of ITU-R BT.601.
local function luma(red, green, blue)
  return floor((299 * red + 587 * green + 114 * blue + 500) / 1000)
end

---@param level integer
---@param taken table<integer, boolean>
---@return integer level The nearest that is free; if it can be, on the same side of the half, which rock goes by.
local function free_level(level, taken)
  local best, least = level, math.huge
  for other = 0, 255 do
    local cost = math.abs(other - level) + ((other < 128) == (level < 128) and 0 or 256)
    if not taken[other] and cost < least then
      best, least = other, cost
    end
  end
  return best
end

---A picture with few colours is a map of classes, which must not merge just because they are equally bright.
---@param image any An `fmi_png_image` of 8-bit colours.
---@param most integer
---@return table<integer, integer>? levels By colour, as 0xRRGGBB. Nil if there are more colours.
local function class_levels(image, most)
  local samples, channels, levels, greys, colours = image.samples, image.channels, {}, {}, {}
  for at = 0, (image.width * image.height - 1) * channels, channels do
    local colour = samples[at] * 65536 + samples[at + 1] * 256 + samples[at + 2]
    if not levels[colour] and (channels == 3 or samples[at + 3] > 0) then
      levels[colour] = luma(samples[at], samples[at + 1], samples[at + 2])
      table.insert(colour == levels[colour] * 0x010101 and greys or colours, colour)
      if #greys + #colours > most then
        return nil
      end
    end
  end
  table.sort(colours)
  local taken, crowded = {}, {}
  for _, colour in ipairs(table.move(colours, 1, #colours, #greys + 1, greys)) do
    crowded[#crowded + 1], taken[levels[colour]] = taken[levels[colour]] and colour or nil, true
  end
  for _, colour in ipairs(crowded) do
    levels[colour] = free_level(levels[colour], taken)
    taken[levels[colour]] = true
  end
  return levels
end

---@param bytes string
---@return formic.Raster
function png.read(bytes)
  local image = ffi.new("fmi_png_image") --[[@as any]]
  local problem = status.problem(C.fmi_png_decode(bytes, #bytes, raster.MOST_CELLS, image, status.error))
  local samples, channels, deep = ffi.gc(image.samples, C.fmi_bytes_free), image.channels, image.depth == 16
  ---@cast samples any
  if problem then
    parsing.fail(nil, "cannot read this PNG: %s", problem)
  end
  local alpha = channels % 2 == 0
  local c_type = alpha and "float" or deep and "uint16_t" or "uint8_t"
  local result = raster.new(image.width, image.height, c_type)
  local classes = channels > 2
    and not deep
    and class_levels(image, bytes:byte(TYPE_BYTE) == PALETTE and 256 or FEW_COLOURS)
  ---@param at integer
  ---@return integer
  local function sample(at)
    return deep and samples[2 * at] * 256 + samples[2 * at + 1] or samples[at]
  end
  for cell = 0, result.width * result.height - 1 do
    local at = cell * channels
    local grey = sample(at)
    if channels > 2 then
      local green, blue = sample(at + 1), sample(at + 2)
      grey = classes and classes[grey * 65536 + green * 256 + blue] or luma(grey, green, blue)
    end
    result.values[cell] = alpha and sample(at + channels - 1) == 0 and 0 / 0 or grey
  end
  C.fmi_bytes_free(ffi.gc(samples, nil))
  result.white = deep and 65535 or 255
  return result
end

---@param samples any As in an `fmi_png_image`.
---@param width integer
---@param height integer
---@param channels integer
---@param depth integer
---@return string
function png.encode(samples, width, height, channels, depth)
  local image = ffi.new("fmi_png_image", width, height, channels, depth, samples)
  local out = ffi.new("fmi_bytes") --[[@as any]]
  local problem = status.problem(C.fmi_png_encode(image, out, status.error))
  ffi.fill(samples, 0) -- `image` holds only an address, so this keeps the samples alive until here
  local encoded = ffi.string(out.data, out.size)
  C.fmi_bytes_free(out.data)
  return problem and parsing.fail(nil, "cannot write this PNG: %s", problem) or encoded
end

---@param place formic.Raster
---@return string? xml By which a GIS puts the picture on the map.
local function description_of(place)
  if not (place.transform and place.crs) then
    return nil
  end
  local form = "<PAMDataset>\n<SRS>%s</SRS>\n<GeoTransform>%s</GeoTransform>\n</PAMDataset>\n"
  local system = place.crs:gsub("[&<]", { ["&"] = "&amp;", ["<"] = "&lt;" })
  return form:format(system, ("%.17g, %.17g, %.17g, %.17g, %.17g, %.17g"):format(unpack(place.transform)))
end

---@param source formic.Raster
---@param options formic.WriteOptions
---@param path string
---@return string bytes
---@return table<string, string> beside An .aux.xml by its path, if the grid lies on the earth.
function png.write(source, options, path)
  local low, high, whole, gaps = raster.survey(source)
  local exact = whole and low >= 0 and high <= 65535 and not (options.black or options.white)
  local top = exact and (high > 255 or source.white == 65535) and 65535 or 255
  local black, white = options.black or exact and 0 or low, options.white or exact and top or high
  local cells, channels, size = source.width * source.height, gaps and 2 or 1, top > 255 and 2 or 1
  local samples = ffi.new("uint8_t[?]", cells * channels * size)
  for cell = 0, cells - 1 do
    local value, at = source.values[cell], cell * channels * size
    if value - value == 0 then
      local share = white ~= black and (value / 2 - black / 2) / (white / 2 - black / 2) or 0
      local grey = floor(math.min(math.max(share, 0), 1) * top + 0.5)
      ffi.fill(samples + at, channels * size, 255)
      samples[at], samples[at + size - 1] = size == 2 and floor(grey / 256) or grey, grey % 256
    end
  end
  local beside = { [path .. ".aux.xml"] = description_of(source) }
  return png.encode(samples, source.width, source.height, channels, 8 * size), beside
end

return png
