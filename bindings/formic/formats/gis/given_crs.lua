-- The option `crs` of `formats.read`, which counts in place of whatever the file says.
local crs = require("formic.formats.gis.crs")
local parsing = require("formic.formats.parsing")

---@param content formic.Content It has just been read.
---@param given string|false
return function(content, given)
  local wkt = given and crs.spelt_out(given) or nil
  if content.cells and not content.shapes then
    require("formic.formats.gis.table_features").convert(
      content --[[@as formic.Sheet]],
      wkt and wkt:find("^GEO") ~= nil
    )
  elseif content.from_library and content.values and not content.transform and wkt then
    parsing.fail(nil, "it does not say where its cells lie, so it can have no `crs`")
  end
  content.crs, content.crs_given = wkt, true
end
