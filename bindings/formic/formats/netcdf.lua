-- Readies a netCDF file for GDAL. Its library reads a classic file's header in pieces, and in memory fails where the
-- last passes the end, as it does in a small file.
local ffi = require("ffi")
local gdal = require("formic.formats.gdal")

local SMALL, PIECE = 2 ^ 16, 2 ^ 12

---@param files formic.StagedFile[]
return function(files)
  local file = files[1]
  if file.size < SMALL and ffi.string(file.bytes, 3) == "CDF" then
    local padded = gdal.keep(ffi.new("char[?]", file.size + PIECE))
    ffi.copy(padded, file.bytes, file.size)
    file.bytes, file.size = padded, file.size + PIECE
  end
end
