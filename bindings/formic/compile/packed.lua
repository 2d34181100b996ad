-- Data that is built into compiled code as one string of bytes. A C compiler reads that some hundred times faster than
-- a list of numbers.
local C = require("formic.base.ffi")
local contents = require("formic.files.contents")
local ffi = require("ffi")
local types = require("formic.language.types")

---@class formic.Packed
---@field name string In C. It follows from the bytes.
---@field bytes string
---@field type? formic.TypeRow Of its items, if it is one array.

---@class formic.PackedRaster: formic.Packed
---@field width integer
---@field height integer
---@field has_gaps boolean
---@field gap number What stands for no data.
---@field low number Of the other values.
---@field high number

local packed = { MOST_ON_A_PAGE = 2 ^ 28 }

---@param b formic.Lowering
---@param size number In bytes.
local function check_size(b, size)
  local most = b.options.holds_files and packed.MOST_ON_A_PAGE or 2 ^ 25
  if size > most then
    local advice = b.options.holds_files and "use a smaller file" or "keep what it needs in fields"
    b:refuse(("it needs over %d MiB of a file's data"):format(most / 2 ^ 20), advice)
  end
end

---@param start any A pointer, or a string.
---@param size integer
---@param type? string That of a field.
---@return formic.Packed
function packed.of(start, size, type)
  local bytes = ffi.string(start, size)
  return { name = "fmn_packed_" .. contents.digest(bytes), bytes = bytes, type = types.named[type] }
end

---@param b formic.Lowering
---@param block formic.Packed
---@return formic.Packed block
function packed.within_limit(b, block)
  check_size(b, #block.bytes)
  return block
end

---@type table<formic.Raster, formic.PackedRaster>
local rasters = setmetatable({}, { __mode = "k" })

---@param b formic.Lowering
---@param source formic.Raster
---@return formic.PackedRaster
function packed.raster(b, source)
  if not rasters[source] then
    require("formic.base.headers")("src/backend/native/packing.h")
    local raster = require("formic.runtime.grids").for_core(source)
    local packing = C.fmi_packing_for(raster)
    local row = types.by_constant[tonumber(packing.type)]
    local size = source.width * source.height * row.bytes
    check_size(b, size)
    local room = ffi.new("double[?]", math.ceil(size / 8))
    C.fmi_pack_raster(raster, packing, room)
    local result = packed.of(room, size, row.name) --[[@as formic.PackedRaster]]
    result.width, result.height, result.has_gaps = source.width, source.height, packing.has_gaps
    result.gap, result.low, result.high = packing.gap, packing.low, packing.high
    rasters[source] = result
  end
  return rasters[source]
end

-- Digits are escaped too, so an escape needs no leading zeros.
local ESCAPES = {}
for byte = 0, 255 do
  ESCAPES[string.char(byte)] = ("\\%o"):format(byte)
end

---@param bytes string
---@return string literal In C.
function packed.literal(bytes)
  return '"' .. bytes:gsub("[^A-Za-z]", ESCAPES) .. '"'
end

return packed
