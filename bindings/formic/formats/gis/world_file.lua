-- The side files that put an ESRI ASCII grid or a PNG on the map: a .prj, a world file, or GDAL's .aux.xml.
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")

---Its six numbers give the size of a cell, and the centre of the first.
---@param text string
---@return number[] transform
local function transform_of(text)
  local n = {}
  for word in text:gmatch("%S+") do
    n[#n + 1] = parsing.number((word:gsub(",", "."))) or parsing.fail(nil, "%q is not a number", word:sub(1, 40))
  end
  if #n ~= 6 or n[1] * n[4] == n[2] * n[3] then
    parsing.fail(nil, "a world file needs six numbers, which give the cells a size")
  end
  return { n[5] - (n[1] + n[3]) / 2, n[1], n[3], n[6] - (n[2] + n[4]) / 2, n[2], n[4] }
end

---@param source formic.Raster It gains what the side file says.
---@param side formic.SideFile
---@param bytes string Those of the side file.
return function(source, side, bytes)
  local text = bytes:gsub("^\239\187\191", "")
  if side.ending == "+.aux.xml" then
    local numbers, system = {}, text:match("<SRS[^>]*>(.-)</SRS>")
    for word in (text:match("<GeoTransform>(.-)<") or ""):gmatch("[^%s,]+") do
      numbers[#numbers + 1] = parsing.number(word)
    end
    raster.place(source, #numbers == 6 and numbers or source.transform)
    source.crs = system and not source.crs_given and system:gsub("&quot;", '"'):gsub("&lt;", "<"):gsub("&amp;", "&")
      or source.crs
  elseif side.ending ~= ".prj" then
    raster.place(source, parsing.naming(side.path, transform_of, text))
  elseif text:find("%S") and not text:find("^%s*LOCAL_CS") and not source.crs_given then
    source.crs = text
  end
end
