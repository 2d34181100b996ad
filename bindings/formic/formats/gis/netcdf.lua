-- Readies a classic netCDF file for GDAL. Its library reads the header in pieces, and in memory fails where the last
-- passes the end, so a small file is padded. The padding would stand for what a file has lost, so its size is checked.
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local parsing = require("formic.formats.parsing")

local PIECE = 2 ^ 12
local BYTES = { 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8 } -- by type

---@class formic.NetcdfHeader
---@field file formic.StagedFile
---@field at number
---@field count_size integer The bytes of a count.

---@param header formic.NetcdfHeader
---@param size? integer By default, that of a count.
---@return number
local function take(header, size)
  local bytes, stop, number = ffi.cast("uint8_t *", header.file.bytes), header.at + (size or header.count_size), 0
  if stop > header.file.size then
    parsing.fail(nil, "it is cut short within its header; copy it again")
  end
  for at = header.at, stop - 1 do
    number = number * 256 + bytes[at]
  end
  header.at = stop
  return number
end

---@param header formic.NetcdfHeader
---@param each integer The bytes of one item.
local function skip_items(header, each)
  local size = take(header) * each
  header.at = header.at + size + -size % 4
end

---@param header formic.NetcdfHeader
---@param read fun() For what follows each item's name.
local function each_named(header, read)
  take(header, 4) -- the list's tag
  for _ = 1, take(header) do
    skip_items(header, 1)
    read()
  end
end

---@param header formic.NetcdfHeader
---@return integer bytes Of a value.
local function take_type(header)
  return BYTES[take(header, 4)] or parsing.fail(nil, "its header is damaged")
end

---@param header formic.NetcdfHeader
local function skip_attributes(header)
  each_named(header, function()
    skip_items(header, take_type(header))
  end)
end

---@param file formic.StagedFile
---@param version integer
---@return number header_size, number size Up to the end of its last value.
local function measure(file, version)
  local header = { file = file, at = 4, count_size = version == 5 and 8 or 4 }
  local records, lengths, reach, first_record, slabs, stride = take(header), {}, 0, 0, {}, 0
  each_named(header, function()
    lengths[#lengths + 1] = take(header)
  end)
  skip_attributes(header)
  each_named(header, function()
    local count, has_records = 1, false
    for _ = 1, take(header) do
      local length = lengths[take(header) + 1] or parsing.fail(nil, "its header is damaged")
      count, has_records = count * math.max(length, 1), has_records or length == 0
    end
    skip_attributes(header)
    local size = count * take_type(header)
    take(header) -- the size again, unless that is too large to state
    local stop = take(header, version == 1 and 4 or 8) + size
    if has_records then
      first_record, slabs[#slabs + 1], stride = math.max(first_record, stop), size, stride + size + -size % 4
    else
      reach = math.max(reach, stop)
    end
  end)
  local is_counted = records > 0 and records < 256 ^ header.count_size - 1 -- a stream leaves the count open
  if slabs[1] and is_counted then
    reach = math.max(reach, first_record + (records - 1) * (slabs[2] and stride or slabs[1]))
  end
  return header.at, reach
end

---@param files formic.StagedFile[]
---@param plan formic.DatasetPlan
return function(files, plan)
  local file = files[1]
  local version = ffi.string(file.bytes, math.min(file.size, 4)):match("^CDF(.)")
  if not version then
    return
  elseif version == "\5" then
    function plan.explain(problem)
      parsing.fail(nil, "GDAL cannot read this CDF-5 file; convert it with nccopy -k netCDF-4 (GDAL says: %s)", problem)
    end
  end
  local header_size, needed = measure(file, version:byte())
  if file.size < needed then
    parsing.fail(nil, "it is cut short: it has %d bytes of %.0f; copy it again", file.size, needed)
  elseif file.size < header_size + 16 * PIECE then
    local padded = gdal.keep(ffi.new("char[?]", file.size + PIECE))
    ffi.copy(padded, file.bytes, file.size)
    file.bytes, file.size = padded, file.size + PIECE
  end
end
