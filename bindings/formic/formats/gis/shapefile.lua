-- Checks that a shapefile's parts are all there and agree, since GDAL reads what it can of those that do not.
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")

local HEADER, RECORD_HEADER, INDEX_ENTRY, DBF_ENTRY = 100, 8, 8, 32
local SYSTEM_LANGUAGE = 0x57 -- in a .dbf, which then may hold UTF-8 as well as Windows-1252

---@param file formic.StagedFile
---@param first integer From 0.
---@param last integer The byte of least weight, which may come before the first.
---@return integer
local function number_at(file, first, last)
  local number = 0
  for at = first, last, first < last and 1 or -1 do
    number = number * 256 + (at < file.size and ffi.cast("uint8_t *", file.bytes)[at] or 0)
  end
  return number
end

---@param file formic.StagedFile
---@return string
local function name_of(file)
  return file.path:match("[^/]*$")
end

---@param file formic.StagedFile
---@param needed integer
local function check_whole(file, needed)
  if file.size < needed then
    parsing.fail(nil, "%s is cut short: it has %d bytes of %d; copy it again", name_of(file), file.size, needed)
  end
end

---@param dbf formic.StagedFile
---@param plan formic.DatasetPlan
local function survey_columns(dbf, plan)
  for at = DBF_ENTRY, number_at(dbf, 9, 8) - DBF_ENTRY, DBF_ENTRY do
    local entry = ffi.string(dbf.bytes + at, DBF_ENTRY)
    local sort, width, decimals = entry:sub(12, 12), entry:byte(17, 18)
    if sort == "L" then -- GDAL 3.6 gives these as text
      table.insert(plan.logical, entry:sub(1, 11):match("^[^%z ]*"))
    elseif sort == "N" and width > 18 and decimals == 0 then -- and these as reals, which would round long ids
      plan.options[1] = "ADJUST_TYPE=YES"
    end
  end
end

---@param files formic.StagedFile[]
---@param plan formic.DatasetPlan
return function(files, plan)
  local shp, parts = files[1], {}
  for _, file in ipairs(files) do
    parts[file.ending or ".shp"] = file
  end
  if number_at(shp, 0, 3) ~= 9994 then
    parsing.fail(nil, "this is no shapefile: it does not begin as one does")
  end
  for _, part in ipairs({ { ".shx", "the index" }, { ".dbf", "the attributes" } }) do
    if not parts[part[1]] then
      local format = "%s, which holds %s, is missing; a shapefile is several files, which must stay together"
      parsing.fail(nil, format, name_of(shp):gsub("%.%w+$", part[1]), part[2])
    end
  end
  local shx, dbf = parts[".shx"], parts[".dbf"]
  check_whole(shx, math.max(2 * number_at(shx, 24, 27), HEADER))
  local shapes, rows =
    math.floor((math.max(2 * number_at(shx, 24, 27), HEADER) - HEADER) / INDEX_ENTRY), number_at(dbf, 7, 4)
  local last = HEADER + (shapes - 1) * INDEX_ENTRY
  local reach = shapes > 0 and 2 * (number_at(shx, last, last + 3) + number_at(shx, last + 4, last + 7)) + RECORD_HEADER
    or 0
  check_whole(shp, math.max(reach, HEADER))
  check_whole(dbf, math.max(number_at(dbf, 9, 8) + rows * number_at(dbf, 11, 10), DBF_ENTRY))
  if rows ~= shapes then
    local format = "%s has %d rows, but %s lists %d shapes; they are not parts of one shapefile"
    parsing.fail(nil, format, name_of(dbf), rows, name_of(shx), shapes)
  end
  plan.options, plan.logical = {}, {}
  survey_columns(dbf, plan)
  local cpg, language = parts[".cpg"], number_at(dbf, 29, 29)
  local named = cpg and cpg.size > 0 and ffi.string(cpg.bytes, cpg.size):gsub("^\239\187\191", ""):match("%w[%w _-]*%w")
  local page = named and (named:upper():match("^ANSI (%d+)$") or named:upper():match("^OEM (%d+)$"))
  if
    named == "65001"
    or (named or ""):upper():find("^UTF.?8$")
    or not named and (language == 0 or language == SYSTEM_LANGUAGE)
  then
    table.insert(plan.options, "ENCODING=") -- the bytes as they are
  elseif page then
    table.insert(plan.options, "ENCODING=CP" .. page)
  end
end
