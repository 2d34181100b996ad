-- The files that lie beside a data file and are part of what it says.
local paths = require("formic.files.paths")

local side_files = {}

-- By extension. An ending with a plus follows the whole name, and others take the extension's place.
local ENDINGS = {}
for extensions, endings in pairs({
  shp = ".shx .dbf .prj .cpg",
  gpkg = "+-wal",
  ["tif tiff"] = "+.aux.xml +.msk .tfw .tifw .tiffw .wld",
  ["jpg jpeg"] = "+.aux.xml .jgw .jpgw .jpegw .wld .prj",
  ["jp2 gif bmp"] = "+.aux.xml .j2w .gfw .bpw .wld .prj",
  ["bil bip bsq flt img dat bin raw envi dem"] = "+.aux.xml .hdr +.hdr .prj .blw .ige",
  ["nc hgt xyz"] = "+.aux.xml",
  grd = "+.aux.xml .gri",
  sdat = "+.aux.xml .sgrd .prj",
  rst = "+.aux.xml .rdc .ref",
}) do
  for extension in extensions:gmatch("%S+") do
    ENDINGS[extension] = endings
  end
end

---@class formic.SideFile
---@field path string
---@field ending string As in the list that it was looked for by.

---Letters may be in either case.
---@param path string
---@param endings? string By default, those that GDAL reads with such a file.
---@param exists? fun(path: string): any For files that are not on the disk.
---@return formic.SideFile[]
function side_files.find(path, endings, exists)
  local stem, extension = path:match("^(.*)%.(%w+)$")
  local found = {}
  for ending in (stem and (endings or ENDINGS[extension:lower()]) or ""):gmatch("%S+") do
    local base, tail = ending:find("^%+") and path or stem, ending:match("^%+?(.*)")
    for _, spelt in ipairs({ tail, tail:upper(), tail:sub(1, 2):upper() .. tail:sub(3) }) do
      if (exists or paths.is_file)(base .. spelt) then
        found[#found + 1] = { path = base .. spelt, ending = ending }
        break
      end
    end
  end
  return found
end

---Those that a reader of formic's own leaves to world_file.lua. Each is a data file with a digest of its own.
---@param path string
---@param content formic.Content
---@return formic.SideFile[]
function side_files.of_own(path, content)
  local endings = content.white and ".wld .pngw .pgw .prj +.aux.xml" or content.transform and ".prj"
  return endings and not content.from_library and side_files.find(path, endings) or {}
end

---@param path string Of a file that has been replaced.
---@param endings string
function side_files.remove(path, endings)
  for _, side in ipairs(side_files.find(path, endings)) do
    os.remove(side.path)
  end
end

return side_files
