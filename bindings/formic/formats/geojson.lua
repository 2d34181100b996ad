-- Readies GeoJSON for GDAL, however an editor has saved it.
local encoding = require("formic.formats.encoding")
local ffi = require("ffi")
local gdal = require("formic.formats.gdal")

local MARGIN = 2 ^ 12 -- at either end, where a collection has its own members

---@param files formic.StagedFile[]
---@param plan formic.DatasetPlan
return function(files, plan)
  local file = files[1]
  local head = ffi.string(file.bytes, math.min(file.size, MARGIN))
  if head:find("^\239\187\191") then
    file.bytes, file.size = file.bytes + 3, file.size - 3
  elseif head:sub(1, 4):find("%z") then
    local text = encoding(ffi.string(file.bytes, file.size))
    file.bytes, file.size = gdal.own(ffi.new("char[?]", #text + 1, text), type), #text
  end
  local size = math.min(file.size, MARGIN)
  local before = ffi.string(file.bytes, size):gsub('"features"%s*:.*', ""):gsub('"properties"%s*:%s*%b{}', "")
  local named = before:match('"crs"%s*:%s*(.)')
    or ffi.string(file.bytes + file.size - size, size):match('%]%s*,%s*"crs"%s*:%s*(.)')
  plan.options, plan.id_column = { "DATE_AS_STRING=YES", "ARRAY_AS_STRING=YES" }, "id"
  plan.degrees_assumed = not named and not before:find('"spatialReference"')
  if named == "n" then
    plan.crs = false
  end
end
