-- The .prj that names the coordinate system of a written ESRI ASCII grid. Files of one stem have only one between them.
local contents = require("formic.files.contents")
local parsing = require("formic.formats.parsing")
local side_files = require("formic.formats.side_files")

local SHARERS = ".shp .bil .bip .bsq .flt .sdat .hdr .pgw .pngw .jgw .jpgw .jpegw .j2w .gfw .bpw .wld"

---A GIS reads no WKT 2 and no code from a .prj. Other texts came from such a file, and are copied without GDAL.
---@param system string
---@return string
local function spelt(system)
  local is_foreign = system:find("^%s*%u+CRS%[") or system:find("^%a+:%d+$")
  return is_foreign and require("formic.formats.gis.crs").as_esri(system) or system
end

---@param path string Of the grid.
---@param system? string Without one, a .prj that is there stays, since the user may have made it.
---@return string? path, string? text Nil unless one is to be written.
return function(path, system)
  if not system then
    return nil
  end
  local text, present, sharer = spelt(system), side_files.find(path, ".prj")[1], side_files.find(path, SHARERS)[1]
  local former = present and contents.load(present.path)
  if former == text or sharer and former and require("formic.formats.gis.crs").same(text, former) then
    return nil
  elseif sharer then
    local format = "it would share its .prj with %s, which does not name the grid's coordinate system; "
      .. "give the grid another name, or write it as .tif"
    parsing.fail(nil, format, sharer.path:match("[^/]*$"))
  end
  return present and present.path or path:gsub("%w+$", "prj"), text
end
