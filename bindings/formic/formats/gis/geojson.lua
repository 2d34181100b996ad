-- Readies GeoJSON for GDAL, however an editor has saved it.
local C = require("formic.base.ffi")
local crs = require("formic.formats.gis.crs")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local parsing = require("formic.formats.parsing")
local status = require("formic.base.status")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/formats/formats.h")

local G = gdal.functions({
  OGR_G_CreateGeometryFromJson = "void *(*)(const char *)",
  OGR_G_DestroyGeometry = "void (*)(void *)",
})

local MARGIN = 2 ^ 12 -- at either end, where a collection has its own members

---@param text string
---@return string? failure
local function try_geometry(text)
  gdal.own(G.OGR_G_CreateGeometryFromJson(text), G.OGR_G_DestroyGeometry)
  return gdal.failure()
end

---GDAL does not say which geometry is broken, so each is tried alone.
---@param file formic.StagedFile
---@param problem string
local function explain(file, problem)
  if problem:find("^At line") then
    local line, cause = problem:match("^At line (%d+), (.*)")
    parsing.fail(tonumber(line), "this GeoJSON is broken or cut short at %s", cause)
  end
  local text, count = ffi.string(file.bytes, file.size), 0
  for at, rest in text:gmatch('()"geometry"%s*:%s*()') do
    local shape = text:match("^%b{}", rest)
    local failure = shape and shape:find('"type"') and gdal.call(try_geometry, shape)
    count = count + 1
    if failure then
      local line = parsing.line_at(text, at --[[@as integer]])
      parsing.fail(
        line,
        "the geometry of feature %d is broken: %s",
        count,
        (failure:gsub("^GeoJSON: ", ""):gsub("%s*Feature gets.*", ""))
      )
    end
  end
end

---@param content formic.Sheet
---@return boolean
local function lacks_a_shape(content)
  local first_part = content.shapes.first_part
  for row = 0, content.count - 1 do
    if first_part[row] == first_part[row + 1] then
      return true
    end
  end
  return false
end

---@param text string
---@param word string
---@param around? string A pattern that must match from the byte before it.
---@return integer
local function count_of(text, word, around)
  local count, at = 0, text:find(word, 1, true)
  while at do
    count = count + ((not around or text:find(around, at - 1)) and 1 or 0)
    at = text:find(word, at + 1, true)
  end
  return count
end

---A feature may lack a member, and may have foreign ones, but not one that looks like the one that it lacks.
---@param text string Some of its features lack the member.
---@param member string
local function refuse_misspelt(text, member)
  local seen = {}
  for at, name in text:gmatch('()"([%w_ -]+)"%s*:%s*{') do
    local word = name:lower()
    if
      not seen[word]
      and word ~= member
      and (word:sub(1, 4) == member:sub(1, 4) or wording.edits(word, member) < 3)
    then
      local line = parsing.line_at(text, at --[[@as integer]])
      parsing.fail(line, 'a feature has no "%s", and "%s" looks like a misspelling of that', member, name)
    end
    seen[word] = true
  end
end

---GDAL drops the properties of a feature that does not say that it is one, a null ring, and a point with a NaN.
---@param file formic.StagedFile
---@param content formic.Sheet
local function check(file, content)
  local text = ffi.string(file.bytes, file.size)
  local count = count_of(text, 'Feature"')
  if count < content.count and text:find('"FeatureCollection"', 1, true) then
    parsing.fail(nil, 'only %d of its %d features have "type": "Feature"', count, content.count)
  end
  for _, member in ipairs({ "geometry", "properties" }) do
    local of_systems = member == "properties" and count_of(text, 'crs"', '^"crs"%s*:%s*{') or 0
    if count_of(text, member .. '"', '^"' .. member .. '"%s*:') - of_systems < math.min(count, content.count) then
      refuse_misspelt(text, member)
    end
  end
  local null = lacks_a_shape(content) and text:find('"coordinates"%s*:%s*%[[%s%[]*null')
  if null then
    parsing.fail(parsing.line_at(text, null), "these coordinates have a null in place of a ring or a part")
  end
  for start, pair in (text:find("NaN", 1, true) and text or ""):gmatch('()"coordinates"%s*:%s*%[([^%[%]]*)') do
    local x, y = pair:match("([^,]*),([^,]*)")
    if x and not x:find("NaN") ~= not y:find("NaN") then
      parsing.fail(parsing.line_at(text, start --[[@as integer]]), "one of a point's coordinates is NaN")
    end
  end
end

---@param files formic.StagedFile[]
---@param plan formic.DatasetPlan
return function(files, plan)
  local file = files[1]
  local start = ffi.string(file.bytes, math.min(file.size, 4))
  if start:find("%z") then
    local out = ffi.new("fmi_bytes") --[[@as any]]
    local charset = start:find("^[\254%z]") and "UTF-16BE" or "UTF-16LE"
    local problem = status.problem(C.fmi_text_decode(charset, file.bytes, file.size, out, status.error))
    file.bytes, file.size = gdal.own(out.data, C.fmi_bytes_free), tonumber(out.size) --[[@as integer]]
    if problem then
      parsing.fail(nil, "%s; save the file as UTF-8", problem)
    end
  end
  if ffi.string(file.bytes, math.min(file.size, 3)) == "\239\187\191" then
    file.bytes, file.size = file.bytes + 3, file.size - 3
  end
  local size = math.min(file.size, MARGIN)
  local head, tail = ffi.string(file.bytes, size), ffi.string(file.bytes + file.size - size, size)
  if not head:find("^[%s\30]*{") and head:find("%S") then
    parsing.fail(
      parsing.line_at(head, head:find("%S") or 1),
      "GeoJSON begins with {; remove what comes before, or put a list of features in a FeatureCollection"
    )
  end
  local before = head:gsub('"features"%s*:.*', "")
  local system = before:match('"crs"%s*:%s*(%b{})') or tail:match('%]%s*,%s*"crs"%s*:%s*(%b{})')
  local name = system and system:match('"name"%s*:%s*"([^"\\]*)"')
  if name then
    crs.open(name) -- GDAL takes one that it does not know for WGS 84
  elseif before:gsub('"properties"%s*:%s*%b{}', ""):find('"crs"%s*:%s*null') then
    plan.crs = false
  end
  local is_esri = head:find('"spatialReference"') or head:find('"attributes"')
  plan.options, plan.id_column = { "DATE_AS_STRING=YES", "ARRAY_AS_STRING=YES" }, "id"
  plan.clamps = true
  plan.degrees_assumed = not system and not is_esri
  if not is_esri and not head:find('"type"%s*:%s*"%u') and head:find("^%s*{") then
    local text = ffi.string(file.bytes, file.size)
    if not text:find('"features"%s*:%s*%[') then
      parsing.fail(nil, "this is JSON, but not GeoJSON: it has no features")
    end
    text = text:gsub("{", '{"type":"FeatureCollection",', 1) -- GDAL knows a file only by its start
    file.bytes, file.size = gdal.keep(ffi.new("char[?]", #text + 1, text)), #text
  end
  function plan.check(content)
    check(file, content)
  end
  function plan.explain(problem)
    explain(file, problem)
  end
end
