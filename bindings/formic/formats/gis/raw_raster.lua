-- Checks that a raster of bare numbers has its header and all its cells, since GDAL reads those that ENVI's lacks as 0.
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")

local BYTES = { 1, 2, 4, 4, 8, [12] = 2, [13] = 4, [14] = 8, [15] = 8 } -- by ENVI's data type

---@param files formic.StagedFile[]
return function(files)
  local header
  for _, file in ipairs(files) do
    header = file.ending and file.ending:find("hdr$") and ffi.string(file.bytes, file.size):lower() or header
  end
  if not header then
    parsing.fail(nil, "%s, which gives its size, is missing", files[1].path:match("[^/]*$"):gsub("%.%w+$", ".hdr"))
  end
  ---@param key string
  ---@return number
  local function number(key)
    return tonumber(header:match("\n%s*" .. key .. "%s*=%s*(%d+)")) or 0
  end
  local cells = number("samples") * number("lines") * number("bands")
  local needed = number("header offset") + cells * (BYTES[number("data type")] or 0)
  if files[1].size < needed then
    parsing.fail(nil, "it is cut short: it has %d bytes of %.0f; copy it again", files[1].size, needed)
  end
end
