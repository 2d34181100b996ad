-- What a file gives compiled code, as a block of bytes. A page holds it as one string, which a C compiler reads far
-- faster than a list of numbers. A library finds it by name among the blocks that the process shares.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local types = require("formic.language.types")

---@class formic.Packed
---@field name string In C. It follows from the bytes.
---@field start any It holds the shared block.
---@field size integer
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
  local most = b.options.holds_files and packed.MOST_ON_A_PAGE or 2 ^ 27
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
  local name = "fmn_packed_" .. bit.tohex(C.fmi_bytes_digest(ffi.cast("const char *", start), size), 16)
  local found = C.fmi_shared_find(name)
  local block = found ~= nil and parsing.hold(found, "uint8_t") or parsing.allocate("uint8_t", size)
  if found == nil then
    ffi.copy(block, start, size)
    assert(C.fmi_shared_publish(block, name, "", 0), "there is no memory for what a file gives")
  end
  return { name = name, start = block, size = size, type = types.named[type] }
end

---@param b formic.Lowering
---@param block formic.Packed
---@return formic.Packed block
function packed.within_limit(b, block)
  check_size(b, block.size)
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
