-- Reads a raster's band or a vector file's layer with GDAL.
local C = require("formic.base.ffi")
local crs = require("formic.formats.gis.crs")
local ffi = require("ffi")
local gdal = require("formic.formats.gis.gdal")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local staging = require("formic.formats.gis.staging")
local status = require("formic.base.status")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/formats/dataset.h")

---How GDAL is to read a file.
---@class formic.DatasetPlan
---@field name string What the file is taken for.
---@field drivers string
---@field options? string[] GDAL's, for opening it.
---@field merged? boolean Whether to give the features of all layers, as one sheet.
---@field only_rasters? boolean GDAL would also offer a netCDF file's axes, as a layer of features.
---@field logical? string[] The text columns whose T and F are booleans.
---@field id_column? string For the features' ids, if they have their own.
---@field clamps? boolean Whether GDAL gives the nearest int64 for a longer whole number.
---@field crs? string|false In place of GDAL's answer.
---@field explain? fun(problem: string) It may fail with better words than GDAL's.
---@field check? fun(content: any) It fails if GDAL has lost something.
---@field degrees_assumed? boolean Whether GDAL says WGS 84 of a file that names no system.

local dataset = { MOST_FEATURES = 5e6, MOST_BYTES = 2 ^ 30 }

-- The formats that need a look before GDAL gets them. Each module amends the plan, and perhaps the files.
local PREPARERS = {
  ["ESRI Shapefile"] = "formic.formats.gis.shapefile",
  ENVI = "formic.formats.gis.raw_raster",
  netCDF = "formic.formats.gis.netcdf",
  GeoJSON = "formic.formats.gis.geojson",
  GPKG = "formic.formats.gis.geopackage",
}

---@param block any An `fmi_growing` of texts that end with a zero.
---@return string[]
local function texts_of(block)
  local texts = {}
  for text in (block.size > 0 and ffi.string(block.data, block.size) or ""):gmatch("(%Z*)%z") do
    texts[#texts + 1] = text
  end
  return texts
end

---@param block any An `fmi_growing`.
---@param c_type string
---@return any pointer
local function take(block, c_type)
  local data = C.fmi_growing_take(block)
  return parsing.hold(data ~= nil and data or parsing.fail(nil, "there is no memory to read it"), c_type)
end

---@param features any An `fmi_features`, which is left empty.
---@return formic.Sheet
function dataset.sheet(features)
  local shapes = {
    count = features.count,
    first_part = take(features.first_part, "uint32_t"),
    first_point = take(features.first_point, "uint32_t"),
    roles = take(features.roles, "uint8_t"),
    xy = take(features.xy, "double"),
  }
  local names, uses = texts_of(features.names), { geometry = true }
  for place, name in ipairs(names) do -- `geometry` is the shape's key, and a shapefile cuts names so that they clash
    local count = 1
    while uses[names[place]] or names[place]:lower() == "geometry" do
      names[place], count = ("%s_%d"):format(name, count), count + 1
    end
    uses[names[place]] = true
  end
  local cells = take(features.cells, "double")
  return { names = names, line = 0, count = features.count, c_type = "double", cells = cells, shapes = shapes }
end

---@param band any An `fmi_band`, which is left empty.
---@return formic.Raster
local function raster_of(band)
  local result = { width = band.width, height = band.height, c_type = ffi.string(band.c_type) }
  result.values, band.values = parsing.hold(band.values, result.c_type), nil
  result.single, result.nodata = band.single or nil, band.has_nodata and band.nodata or nil
  local t = band.transform
  raster.place(result, band.has_transform and { t[0], t[1], t[2], t[3], t[4], t[5] } or nil)
  return result
end

---@param names string[]
---@return string
function dataset.listed(names)
  local shown = {}
  for i = 1, math.min(#names, 20) do
    shown[i] = wording.describe(names[i])
  end
  return table.concat(shown, ", ") .. (#names > #shown and " and more" or "")
end

---@param names string[] Of the layers, of which the choice has not picked one.
---@param wanted? string
---@return any never
function dataset.refuse_layers(names, wanted)
  if #names == 0 then
    parsing.fail(nil, "it holds no raster and no layer of features")
  elseif wanted then
    parsing.fail(nil, "it has no layer %s; it has %s", wording.describe(wanted), dataset.listed(names))
  end
  local format = "it has %d layers, %s; choose one, as in formats.read(path, { layer = %s })"
  return parsing.fail(nil, format, #names, dataset.listed(names), wording.describe(names[1]))
end

---@param choices string[] Of bands.
---@param wanted? integer
local function refuse_bands(choices, wanted)
  local described = {}
  for i, choice in ipairs(choices) do
    described[#described + 1] = #choice > 1 and i <= 20 and ("%d is %s"):format(i, wording.describe(choice:sub(2)))
      or nil
  end
  local bands = ("%d band%s"):format(#choices, #choices == 1 and "" or "s")
    .. (described[1] and " (" .. table.concat(described, ", ") .. ")" or "")
  if wanted then
    parsing.fail(nil, "it has no band %d; it has %s", wanted, bands)
  end
  parsing.fail(nil, "it has %s; choose one, as in formats.read(path, { band = 1 })", bands)
end

---@param name string As GDAL opens it.
---@param staged string That of the file itself.
---@param choice formic.ReadOptions
---@param plan formic.DatasetPlan
---@return formic.Raster|formic.Sheet
local function read(name, staged, choice, plan)
  local drivers = {}
  for driver in plan.drivers:gmatch("[^,]+") do
    drivers[#drivers + 1] = driver
  end
  local lists = { gdal.words(drivers), gdal.words(plan.options or {}), gdal.words(plan.logical or {}) }
  local request = ffi.new("fmi_dataset_request", {
    name = name,
    drivers = lists[1],
    options = lists[2],
    layer = choice.layer,
    band = choice.band or 0,
    merged = plan.merged or false,
    only_rasters = plan.only_rasters or false,
    most_cells = raster.MOST_CELLS,
    rules = { dataset.MOST_FEATURES, dataset.MOST_BYTES, lists[3], plan.id_column, plan.clamps or false },
  })
  local out = gdal.own(ffi.new("fmi_dataset"), C.fmi_dataset_free)
  local code = C.fmi_dataset_read(request, out, status.error)
  local problem = status.problem(code)
  if problem then
    problem = problem:gsub(staged:match(".*/"):gsub("%p", "%%%0"), ""):gsub("%s*\n%s*", " ")
    problem = problem:find("not recognized as") and "it is damaged, or is something else" or problem
    if code == C.FM_IO and plan.explain then
      plan.explain(problem)
    end
    parsing.fail(nil, "%s%s", code == C.FM_IO and ("it cannot be read as %s: "):format(plan.name) or "", problem)
  end
  local content = out.band.values ~= nil and raster_of(out.band) or out.features.whole and dataset.sheet(out.features)
  if content then
    if content.shapes and choice.band then
      parsing.fail(nil, "it holds features, so it has no bands to choose from")
    end
    local beyond = plan.degrees_assumed and (out.features.farthest[0] > 360 or out.features.farthest[1] > 90.001)
    content.crs = out.crs.size > 0 and not beyond and ffi.string(out.crs.data, out.crs.size) or nil
    local corner = out.in_degrees and content.transform
    if corner and math.abs(corner[1]) < 400 and math.abs(corner[4]) < 100 then
      content.crs = crs.WGS84
    elseif plan.crs ~= nil then
      content.crs = plan.crs or nil
    end
    return content
  end
  local choices, names = texts_of(out.choices), {}
  if choices[1] and choices[1]:find("^b") then
    refuse_bands(choices, choice.band)
  end
  if #choices == 1 and choices[1] == "r1" then
    parsing.fail(nil, "it has no layers to choose from")
  end
  for i, item in ipairs(choices) do
    local inner, last = item:find("^s"), select(2, item:find(staged, 1, true))
    -- Such as NETCDF:"FILE":rain, or GTIFF_DIR:2:FILE.
    names[i] = inner and (item:match('^"?:/*(.+)', (last or 0) + 1) or item:match(":(.-):")) or item:sub(2)
    if inner and last and (choice.layer == names[i] or #choices == 1 and not choice.layer) and name == staged then
      return read(item:sub(2), staged, { band = choice.band }, plan)
    end
  end
  return dataset.refuse_layers(names, choice.layer)
end

---Only within `gdal.call`.
---@param files formic.StagedFile[]
---@param choice formic.ReadOptions
---@param plan formic.DatasetPlan
---@return formic.Raster|formic.Sheet
function dataset.read_staged(files, choice, plan)
  plan = require("formic.base.copy")(plan)
  local preparer = PREPARERS[plan.drivers:match("[^,]*")]
  if preparer then
    require(preparer)(files, plan)
  end
  local prj
  for _, file in ipairs(files) do
    local start = ffi.string(file.bytes, math.min(file.size, 2 ^ 16))
    if file.ending == ".prj" then -- GDAL would take one that it cannot read for none
      local ok, result = pcall(crs.of_prj, (start:gsub("^\239\187\191", "")))
      if not ok then
        parsing.fail(
          nil,
          "%s is damaged; mend or remove it: %s",
          file.path:match("[^/]*$"),
          (result --[[@as any]]).message or result
        )
      end
      prj = result
    elseif file.ending == "+.msk" and not start:find("^[IM][IM].?%z") then -- and open this with any driver
      parsing.fail(nil, "its mask %s is no TIFF", file.path)
    end
  end
  local name = staging.show(files)
  local content = read(name, name, choice, plan)
  content.crs = content.crs or prj
  if plan.check then
    plan.check(content)
  end
  return content
end

---@param path string
---@param choice formic.ReadOptions
---@param signature formic.Signature|formic.DatasetPlan
---@return formic.Raster|formic.Sheet
function dataset.read(path, choice, signature)
  if signature.advice then
    parsing.fail(nil, "this file is %s; %s", signature.name, signature.advice)
  end
  return gdal.call(function()
    return dataset.read_staged(staging.load(path), choice, signature --[[@as formic.DatasetPlan]])
  end)
end

return dataset
