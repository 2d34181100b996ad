-- Readies a GeoPackage for GDAL.
local parsing = require("formic.formats.parsing")

---@param files formic.StagedFile[]
---@param plan formic.DatasetPlan
return function(files, plan)
  if files[2] and files[2].size > 0 then
    local format =
      "%s may hold changes that are not in it yet; close the program that has it open, or open and close it"
    parsing.fail(nil, format, files[2].path:match("[^/]*$"))
  end
  files[2], plan.options = nil, { "IMMUTABLE=YES" }
  files[1].path = files[1].path:gsub("%.%w+$", "") .. ".gpkg"
end
