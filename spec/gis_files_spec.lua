-- The rasters and vector files that GDAL reads and writes. spec/gis_files.py makes most of them.
require("formic")
local formats = require("formic.formats")
local lfs = require("lfs")
local shown = require("formic.formats.shown")
local support = require("spec.support")

local SPECS, NORTH_UP = support.root .. "/spec/", { 1000, 10, 0, 5000, 0, -10 }

local folder

local function read(name, options)
  return formats.read(folder .. "/" .. name, options)
end

local function refuses(name, text, options)
  support.raises(name, read, name, options)
  support.raises(text, read, name, options)
end

local function put(name, text)
  support.write(folder .. "/" .. name, text)
  return name
end

local function cells(grid)
  local list = {}
  for cell = 0, grid.width * grid.height - 1 do
    list[cell + 1] = grid:get(cell % grid.width, math.floor(cell / grid.width)) or "gap"
  end
  return list
end

local function attributes(records)
  local list = {}
  for i, record in ipairs(records) do
    list[i] = {}
    for key, value in pairs(record) do
      if key ~= "geometry" then
        list[i][key] = value
      end
    end
  end
  return list
end

local function collection(geometry, members, properties)
  local format =
    '{"type": "FeatureCollection", %s"features": [\n{"type": "Feature", "properties": %s, "geometry": %s}]}'
  return format:format(members or "", properties or "{}", geometry)
end

local POINT = '{"type": "Point", "coordinates": [1, 2]}'

local function listing()
  return support.succeed({ "ls", "-AR", folder })
end

setup(function()
  folder = support.folder()
  support.succeed({ "/usr/bin/python3", SPECS .. "gis_files.py" }, { cwd = folder })
end)

after_each(support.close_worlds)

describe("a raster", function()
  it("gives the values that its numbers stand for", function()
    for name, expected in pairs({
      ["palette.tif"] = { 1, 2, 3, 4, 5, 6 },
      ["signed.tif"] = { -128, -1, 0, 1, 2, 127 },
      ["doubles.tif"] = { 0.1, 1e300, -1e-300, "gap", math.huge, 2 ^ 53 },
      ["long.tif"] = { 2 ^ 53, -2 ^ 40, 3, 4, "gap", 6 },
      ["wide.tif"] = { 2 ^ 24 + 1, "gap", 3, 4, 5, 6 },
      ["singles.tif"] = { 0.5, "gap", 3, 4, 5, 6 },
      ["scaled.tif"] = { -1, 0, "gap", 1, 1.5, 2 },
      ["alpha.tif"] = { 1, "gap", 3, 4, 5, 6 },
      ["mask.tif"] = { 1, 2, "gap", 4, 5, 6 },
      ["side-mask.tif"] = { 1, 2, "gap", 4, 5, 6 },
    }) do
      assert.same(expected, cells(read(name)), name)
    end
  end)

  it("lies in one place in every format, with the north-west first", function()
    for name in ("plain.tif world.tif plain.zip a.img a.bil r.grd a.nc b.sdat c.dat d.asc e.png"):gmatch("%S+") do
      local grid = read(name)
      assert.same({ { 1, 2, 3, 4, 5, 6 }, NORTH_UP, 4980 }, { cells(grid), grid.transform, grid.yllcorner }, name)
      assert.matches("OSGB", grid.crs)
    end
    assert.same({ { 4, 5, 6, 1, 2, 3 }, NORTH_UP }, { cells(read("south-up.tif")), read("south-up.tif").transform })
    assert.same({ { 3, 2, 1, 6, 5, 4 }, NORTH_UP }, { cells(read("east-first.tif")), read("east-first.tif").transform })
    local oblong, rotated, unplaced = read("oblong.tif"), read("rotated.tif"), read("unplaced.tif")
    assert.same({ 30, 20, 4960 }, { oblong.dx, oblong.dy, oblong.yllcorner })
    assert.same({ { 1000, 8, 6, 5000, 6, -8 } }, { rotated.transform, rotated.cellsize })
    assert.same({}, { unplaced.transform, unplaced.crs })
  end)

  it("of climate data is in degrees, and has no layer of its axes", function()
    local rain = read("climate.nc")
    assert.same({ 10, 60, 1 }, { rain.xllcorner, rain.yllcorner, rain.dx })
    assert.truthy(rain.crs:find("WGS 84"))
  end)

  it("of several bands or variables needs a choice", function()
    refuses("bands.tif", 'it has 2 bands (1 is "rain"); choose one')
    refuses("bands.tif", "it has no band 3", { band = 3 })
    refuses("variables.nc", 'it has 2 layers, "Band1", "Band2"; choose one')
    refuses("plain.tif", "it has no layers", { layer = "a" })
    refuses("d.asc", "it has no bands", { band = 2 })
    support.raises('"band"', read, "bands.tif", { bands = 2 })
    assert.same({ 6, 5, 4, 3, 2, 1 }, cells(read("bands.tif", { band = 2 })))
    assert.same({ 6, 5, 4, 3, 2, 1 }, cells(read("variables.nc", { layer = "Band2" })))
  end)

  it("is refused if it is too large, cut short or inexact", function()
    refuses("huge.tif", "200000 by 200000 cells is over the limit")
    refuses("tile.tif", "unpack to more than the limit")
    refuses("bomb.zip", "3815 MiB, over the limit of 512 MiB")
    refuses("cut.tif", "it cannot be read as a TIFF")
    refuses("too-long.tif", "column 1 of row 1 holds a whole number beyond 2^53")
    put("short.hdr", support.read(folder .. "/c.hdr"))
    refuses(put("short.dat", "\1\2\3\4"), "it is cut short")
    local classic = support.read(folder .. "/a.nc")
    refuses(put("short.nc", classic:sub(1, -5)), "it is cut short: it has " .. #classic - 4 .. " bytes")
    refuses(put("short.nc", classic:sub(1, 200)), "it is cut short within its header")
    refuses(put("alone.bil", "\1\2\3\4"), "alone.hdr, which gives its size, is missing")
  end)

  it("is written as a GeoTIFF with its exact values and its place", function()
    for name in ("plain signed doubles long wide singles scaled mask rotated oblong unplaced"):gmatch("%S+") do
      local source = read(name .. ".tif")
      formats.write(folder .. "/copy.tif", source)
      local copy = read("copy.tif")
      assert.same({ cells(source), source.transform, source.crs }, { cells(copy), copy.transform, copy.crs }, name)
    end
    put("copy.tif.aux.xml", "<PAMDataset><GeoTransform>0, 1, 0, 0, 0, -1</GeoTransform></PAMDataset>")
    local marks = formats.grid(3, 2, function(x, y)
      return x > 0 and -9999 * y or nil
    end)
    formats.write(folder .. "/copy.tif", marks, { like = read("d.asc") })
    assert.same({ "gap", 0, 0, "gap", -9999, -9999 }, cells(read("copy.tif")))
    local info = support.succeed({ "gdalinfo", folder .. "/copy.tif" })
    assert.matches("Origin = %(1000.0+,5000.0+%)", info)
    assert.matches("British National Grid", info, 1, true)
  end)

  it("is written as an ESRI grid with a .prj, unless that is another file's", function()
    formats.write(folder .. "/placed.asc", read("plain.tif"))
    assert.matches('^PROJCS%["British_National_Grid"', read("placed.asc").crs)
    formats.write(folder .. "/again.asc", read("placed.asc"))
    formats.write(folder .. "/again.asc", read("unplaced.tif"))
    assert.equal(read("placed.asc").crs, read("again.asc").crs)
    support.raises("would share its .prj with no-prj.shp", formats.write, folder .. "/no-prj.asc", read("plain.tif"))
    assert.is_nil(lfs.attributes(folder .. "/no-prj.prj"))
    put("again.shp", "")
    formats.write(folder .. "/again.asc", read("plain.tif"))
  end)

  it("keeps its place as a PNG, and leaves none to the next of that name", function()
    formats.write(folder .. "/placed.png", read("plain.tif"))
    assert.same({ NORTH_UP, read("plain.tif").crs }, { read("placed.png").transform, read("placed.png").crs })
    formats.write(folder .. "/placed.png", formats.grid(1, 1, math.max))
    assert.is_nil(read("placed.png").transform)
  end)

  it("keeps a system that a TIFF's tags cannot hold", function()
    put("odd.prj", "+proj=ob_tran +o_proj=moll +o_lat_p=45 +o_lon_p=-90 +lon_0=-90 +datum=WGS84")
    formats.write(folder .. "/odd.tif", read(put("odd.asc", support.read(folder .. "/d.asc"))))
    assert.matches("ob_tran", read("odd.tif").crs)
  end)
end)

describe("a shapefile", function()
  local FAR = '{"type": "LineString", "coordinates": [[-35, -8], [-34, -7]]}'
  local TOWNS = { { name = "Málaga", code = "06037" }, { code = "01001" } }

  it("reads the same in any case, encoding or archive", function()
    for name in ("towns.shp UPPER.SHP no-cpg.shp no-prj.shp towns.zip UPPER.ZIP"):gmatch("%S+") do
      local towns = read(name)
      assert.same({ TOWNS, 64 }, { attributes(towns), towns[1].geometry:area() }, name)
      assert.equal(name == "no-prj.shp", shown.behind(towns).crs == nil)
    end
    assert.same({ "Омск", "Œuf" }, { read("cyrillic.shp")[1].NAME, read("latin.shp")[1].name })
    assert.equal("Омск", read("two.zip", { layer = "cyrillic" })[1].name)
    local expected = { { open = true, id = "1234567890123456789" }, { open = false, id = 12 } }
    assert.same(expected, attributes(read("logical.shp")))
  end)

  it("that lacks its .prj gets one warning as a map, if it looks like degrees", function()
    support.succeed("ogr2ogr far.shp " .. put("far.json", collection(FAR)) .. " && rm far.prj", { cwd = folder })
    local function warnings(map)
      local model = 'local model = require("formic").model("m") model:space({ map = %s }) return model'
      put("m.lua", model:format(('require("formic.formats").read(%s)'):format(map)))
      local result = support.shell(support.quote(support.program) .. " info m.lua", { cwd = folder })
      return result.status == 0 and result.stderr
    end
    assert.matches("^warning: [^\n]*far.shp has no .prj[^\n]*\n$", warnings('"far.shp"'))
    assert.same({ "", "" }, { warnings('"far.shp", { crs = false }'), warnings('"no-prj.shp"') })
  end)

  it("names the part that is missing or damaged", function()
    for name, text in pairs({
      ["no-shx.shp"] = "no-shx.shx, which holds the index, is missing",
      ["no-dbf.shp"] = "no-dbf.dbf, which holds the attributes, is missing",
      ["no-dbf.zip"] = "towns.dbf, which holds the attributes, is missing",
      ["cut-shp.shp"] = "cut-shp.shp is cut short",
      ["cut-shx.shp"] = "cut-shx.shx is cut short",
      ["cut-dbf.shp"] = "cut-dbf.dbf is cut short",
      ["few-rows.shp"] = "few-rows.dbf has 1 rows, but few-rows.shx lists 2 shapes",
      ["bad-prj.shp"] = "bad-prj.prj is damaged",
      ["cut.zip"] = "damaged or cut short",
      ["none.zip"] = "holds no shapefile",
      ["two.zip"] = 'it has 2 layers, "cyrillic.shp", "towns.shp"; choose one',
    }) do
      refuses(name, text)
    end
  end)
end)

describe("GeoJSON", function()
  it("keeps its values, however it was saved", function()
    local text = collection(POINT, nil, '{"code": "007", "day": "2020-01-02", "open": true, "id": 9007199254740993}')
    local expected = { { code = "007", day = "2020-01-02", open = true, id = "9007199254740993" } }
    for name, saved in pairs({
      ["plain.json"] = text,
      ["marked.GEOJSON"] = "\239\187\191" .. text,
      ["wide.geojson"] = "\255\254" .. text:gsub(".", "%0\0"),
      ["misnamed.txt"] = text,
      ["late.json"] = text:gsub('"type": "FeatureCollection"', '"note": "' .. ("x"):rep(9000) .. '", %0'),
    }) do
      local places = read(put(name, saved))
      assert.same({ expected, 1, 2 }, { attributes(places), places[1].geometry:centroid() }, name)
    end
    assert.equal(1, #read(put("bare.json", (collection(POINT):gsub("properties", "style")))))
    local numbered = collection(POINT):gsub('"properties"', '"id": 7, %0')
    assert.same({ { id = 7 } }, attributes(read(put("ids.json", numbered))))
  end)

  it("is in WGS 84, unless it says otherwise or cannot be", function()
    local function system(...)
      return shown.behind(read(put("system.json", collection(...)))).crs
    end
    assert.matches("WGS 84", system(POINT))
    assert.matches("OSGB", system(POINT, '"crs": {"type": "name", "properties": {"name": "EPSG:27700"}}, '))
    assert.is_nil(system(POINT, '"crs": null, '))
    assert.is_nil(system((POINT:gsub("2", "2000"))))
  end)

  it("is refused where GDAL would drop or guess", function()
    for text, source in pairs({
      [":2: the geometry of feature 1 is broken: Unsupported"] = collection((POINT:gsub("Point", "Pont"))),
      [":2: the geometry of feature 1 is broken: LinearRing"] = collection(
        '{"type": "Polygon", "coordinates": [[0, 0]]}'
      ),
      [":2: this GeoJSON is broken or cut short"] = collection(POINT):sub(1, -9),
      ["feature 1 has a whole number beyond 63 bits"] = collection(POINT, nil, '{"id": 123456789012345678901234}'),
      ["no coordinate system"] = collection(POINT, '"crs": {"type": "name", "properties": {"name": "ours"}}, '),
      ['0 of its 1 features have "type": "Feature"'] = collection(POINT):gsub('"Feature"', '"feature"'),
      [":2: one of a point's coordinates is NaN"] = collection((POINT:gsub("1", "NaN"))),
      [":1: GeoJSON begins with {"] = "// ours\n" .. collection(POINT),
      [':2: a feature has no "geometry", and "geom" looks'] = collection(POINT):gsub("geometry", "geom"),
      ['no "properties", and "porperties" looks'] = collection(
        POINT,
        '"crs": {"type": "name", "properties": {"name": "EPSG:4326"}}, '
      ):gsub('properties": {}', 'porperties": {"a": 1}'),
      ["JSON, but not GeoJSON"] = '{"a": 1}',
    }) do
      refuses(put("bad.geojson", source), text)
    end
  end)
end)

describe("a GeoPackage", function()
  it("of several layers needs a choice, and is left as it was", function()
    local before = listing()
    refuses("layers.gpkg", 'it has 6 layers, "values", "shapes"')
    refuses("layers.gpkg", 'it has no layer "shape"', { layer = "shape" })
    assert.equal(6, #read("layers.zip", { layer = "shapes" }))
    assert.same({
      {
        fid = 1,
        long = "9007199254740993",
        open = true,
        day = "2020-02-29",
        seen = "2020-02-29T13:05:07.250Z",
        geometry_1 = 0.1,
      },
      { fid = 2, long = 2 ^ 40, open = false, seen = "2021-01-01T00:00:00" },
    }, attributes(read("layers.gpkg", { layer = "values" })))
    assert.equal(before, listing())
  end)

  it("and GeoJSON are written so that they read back the same", function()
    for _, name in ipairs({ "copy.gpkg", "copy.geojson" }) do
      for _, layer in ipairs({ "shapes", "feet" }) do
        local source = read("layers.gpkg", { layer = layer })
        formats.write(folder .. "/" .. name, source)
        local copy = read(name)
        assert.equal(#source, #copy)
        assert.equal(layer == "shapes", shown.behind(copy).crs == nil)
        for i, record in ipairs(source) do
          assert.equal(record.fid, copy[i].fid)
          assert.near(record.geometry:area(), copy[i].geometry:area(), layer == "feet" and 0.01 or 1e-12)
          assert.near(record.geometry:length(), copy[i].geometry:length(), layer == "feet" and 0.01 or 1e-12)
        end
      end
    end
    local info = support.succeed({ "ogrinfo", "-al", folder .. "/copy.gpkg" })
    assert.matches('ID["EPSG",2264]', info, 1, true)
    assert.matches("POLYGON ((0 0,10 0,10 10,0 10,0 0),(2 2,8 2,8 8,2 8,2 2))", info, 1, true)
  end)
end)

describe("a geometry", function()
  local function shapes(layer)
    local list = {}
    for i, record in ipairs(read("layers.gpkg", { layer = layer })) do
      list[i] = record.geometry
    end
    return unpack(list)
  end

  it("has holes, parts, bends and curves, and no heights", function()
    local ring, parts, road, circle, mixed, points = shapes("shapes")
    assert.same({ 64, 64, 5, 5 }, { ring:area(), ring:length(), ring:centroid() })
    assert.same(
      { false, true, false, false },
      { ring:contains(5, 5), ring:contains(1, 2), ring:contains(0, 5), ring:contains(2, 5) }
    )
    assert.same(
      { 4, true, false, 2.75, 0.5 },
      { parts:area(), parts:contains(3, 0.5), parts:contains(1.5, 0.5), parts:centroid() }
    )
    assert.same({ 0, 7, 0, 0, 3, 4 }, { road:area(), road:length(), road:bounds() })
    assert.near(math.pi, circle:area(), 1e-3)
    assert.same({ 4, 9, 1, 1 }, { mixed:area(), mixed:length(), mixed:centroid() })
    assert.same({ 1, 2 }, { points:centroid() })
    assert.equal(64, read("ring.fgb")[1].geometry:area())
    support.raises("area needs a colon", ring.area)
    support.raises("contains needs two numbers", ring.contains, ring, 1)
  end)

  it("may be empty", function()
    for _, empty in ipairs({ shapes("values") }) do
      assert.same(
        { 0, 0, false },
        { empty:area(), empty:length(), empty:contains(0, 0), empty:centroid(), (empty:bounds()) }
      )
    end
  end)

  it("is measured in metres on the ground", function()
    local cell, east, north = shapes("degrees")
    assert.near(558.00, east:length(), 0.005)
    assert.near(1114.12, north:length(), 0.005)
    assert.near(621587.24, cell:area(), 0.01)
    assert.near(cell:area(), shapes("mercator-3857"):area(), 0.01)
    assert.near(cell:length(), shapes("mercator-3395"):length(), 1e-4)
    assert.near(64 * (1200 / 3937) ^ 2, shapes("feet"):area(), 1e-9)
  end)
end)

describe("a model's map", function()
  it("serves every thread, and a rewind after it has changed", function()
    local path = folder .. "/" .. put("kept.gpkg", support.read(folder .. "/layers.gpkg"))
    local source = support.model(([[
      local formats = require("formic.formats")
      local cell = formats.read(%q, { layer = "mercator-3857" })[1].geometry
      local ring = formats.read(%q, { layer = "shapes" })[1].geometry
      model:space({ width = 10, height = 10 })
      local Dot = model:kind("dot", { capacity = 3000, state = { area = "f64" } })
      model:setup(function(world)
        for i = 0, 2999 do world:spawn(Dot, i %% 10, math.floor(i / 10) %% 10) end
      end)
      model:drive(Dot, { order = "together" }, function(self)
        self.area = ring:contains(self.x + 0.5, self.y + 0.5) and cell:area() or 0
      end)
      model:measure("area", function(world) return world:sum(Dot, "area") end)
    ]]):format(path, path))
    local world = support.open(source, { backend = "lua", threads = 3, rewind = 8 })
    world:step(2)
    os.remove(path)
    world:rewind(2):step(1)
    assert.near(30 * 64 * 621587.24, world:measure("area"), 10)
  end)

  it("follows the side files of an ESRI grid as they are now", function()
    local source = support.model(([[
      local formats, path = require("formic.formats"), %q
      model:space({ width = 1, height = 1 })
      model:measure("crs", function() return formats.read(path).crs or "none" end)
    ]]):format(folder .. "/" .. put("moved.asc", support.read(folder .. "/d.asc"))))
    local world = support.open(source, { backend = "lua", threads = 1 })
    put("moved.prj", "one")
    assert.equal("one", world:measure("crs"))
    os.remove(folder .. "/moved.prj")
    assert.equal("none", world:step(1):measure("crs"))
  end)

  it("is refused unread if a part of it is over the limit", function()
    support.succeed("cp towns.shp vast.shp && truncate -s 1T vast.dbf", { cwd = folder })
    local source = support.model(('require("formic.formats").read(%q)'):format(folder .. "/vast.shp"))
    support.raises("vast.dbf: it is larger than 512 MiB", support.open, source)
    refuses("vast.shp", "over the limit of 512 MiB")
    os.remove(folder .. "/vast.dbf")
  end)

  it("has its side files in its digest", function()
    local digest = require("formic.formats.parse_cache").digest
    local path, digests = folder .. "/no-prj.shp", {}
    digests[digest(path)] = true
    for _, name in ipairs({ "no-prj.prj", "no-prj.cpg", "no-prj.dbf", "no-prj.shx" }) do
      put(name, "changed")
      assert.is_nil(digests[digest(path)])
      digests[digest(path)] = true
    end
  end)
end)

describe("the samples", function()
  local SAMPLES = os.getenv("FORMIC_SAMPLES") or support.root .. "/../shared/samples"
  local it = lfs.attributes(SAMPLES .. "/geo") and it or pending

  local function total(list, key)
    local sum = 0
    for _, item in ipairs(list) do
      sum = sum + (tonumber(key and item[key] or item) or 0)
    end
    return sum
  end

  it("give their known values", function()
    local meuse = formats.read(SAMPLES .. "/geo/meuse.tif")
    assert.same({ 80, 115, 263, 655 }, { meuse.width, meuse.height, meuse:get(40, 60), meuse:get(68, 9) })
    assert.same(
      { 1350981, -32768, 178400, 40, 0, 334000, 0, -40 },
      { total(cells(meuse)), meuse.nodata, unpack(meuse.transform) }
    )
    local counties, found = formats.read(SAMPLES .. "/geo/nc.shp"), {}
    for _, county in ipairs(counties) do
      found[#found + 1] = county.geometry:contains(-78.64, 35.78) and county.name or nil
    end
    assert.same(
      { 100, 329962, 667, "Wake" },
      { #counties, total(counties, "BIR74"), total(counties, "sid74"), unpack(found) }
    )
    local stations = formats.read(SAMPLES .. "/geo/cycle_hire.geojson")
    assert.same({ 742, 9055, 9911 }, { #stations, total(stations, "nbikes"), total(stations, "nempty") })
  end)
end)

describe("GDAL", function()
  it("is asked for by name where it is missing, and is not loaded for other files", function()
    local path = folder
      .. "/"
      .. put(
        "needs.lua",
        support.model([[
      local formats = require("formic.formats")
      print(formats.read("d.asc").width, io.open("/proc/self/maps"):read("*a"):find("libgdal"))
      formats.read("plain.tif")]])
      )
    local result = support.formic({ "run", path }, { env = { FORMIC_GDAL_LIBRARY = "/missing/gdal" } })
    assert.matches("^3\tnil\n", result.stdout .. result.stderr)
    assert.matches("plain.tif: this needs GDAL .* Debian's libgdal%-dev", result.stderr)
    put("needs.lua", support.model("model:space({ width = 1, height = 1 })"))
    local arguments = { "run", path, "--backend", "lua", "--grid", "rock=" .. folder .. "/rock.tif" }
    result = support.formic(arguments, { env = { FORMIC_GDAL_LIBRARY = "/missing/gdal" } })
    assert.matches("rock.tif: this needs GDAL", result.stderr)
    assert.equal("", result.stdout) -- before the run, and not after it
  end)

  it("stays off the network, and silent", function()
    put(
      "offline.lua",
      support.model([=[
      local formats, mock = require("formic.formats"), os.getenv("MOCK")
      local function put(name, text) local file = io.open(name, "wb") file:write(text) file:close() return name end
      local function copy(from, to) return put(to, io.open(from, "rb"):read("*a")) end
      local remote = "/vsicurl_streaming/" .. mock .. "/a.tif"
      local virtual = '<VRTDataset rasterXSize="3" rasterYSize="2"><VRTRasterBand dataType="Byte" band="1">'
        .. "<SimpleSource><SourceFilename>" .. remote .. "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
      put("v1.tif.msk", virtual)
      put("v2.tif.aux.xml", '<PAMDataset><Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">' .. remote
        .. "</MDI></Metadata></PAMDataset>")
      for _, ending in ipairs({ ".shx", ".dbf" }) do copy("towns" .. ending, "v3" .. ending) end
      put("v3.prj", mock .. "/a.prj")
      local linked = '{"type": "FeatureCollection", "features": [], '
        .. '"crs": {"type": "%s", "properties": {"%s": "%s/a"}}}'
      for _, path in ipairs({
        mock .. "/a.json", remote, "/vsicurl/" .. mock .. "/a.tif", "/vsizip//vsicurl/" .. mock .. "/a.zip",
        put("v.vrt", virtual), put("v.tif", virtual), copy("plain.tif", "v1.tif"), copy("plain.tif", "v2.tif"),
        copy("towns.shp", "v3.shp"),
        put("v.xml", '<GDAL_WMS><Service name="TMS"><ServerUrl>' .. mock .. "</ServerUrl></Service></GDAL_WMS>"),
        put("v1.json", linked:format("link", "href", mock)), put("v2.json", linked:format("name", "name", mock)),
      }) do
        assert(not pcall(formats.read, path), path)
      end
      put("v4.tif.ovr", virtual)
      assert(formats.read(copy("plain.tif", "v4.tif")).width == 3)
      assert(formats.read("variables.nc", { layer = "Band1" }).width == 3)
      -- PROJ would fetch a grid to shift this datum.
      put("v5.json", '{"type": "Point", "coordinates": [400000, 300000], "crs": {"type": "name", '
        .. '"properties": {"name": "EPSG:27700"}}}')
      formats.write("v6.json", formats.read("v5.json"))
      model:space({ map = "plain.tif" })
      model:setup(function(world) world:lonlat(1, 1) world:locate(-2, 53) end)
    ]=])
    )
    local command = ("%s run offline.lua --threads 1 --ticks 0 >/dev/null"):format(support.build .. "/formic")
    local env = { PROJ_NETWORK = "ON", CPL_DEBUG = "ON", PROJ_USER_WRITABLE_DIRECTORY = folder }
    local function beside_mock(line)
      return support.shell({ "/usr/bin/python3", SPECS .. "offline_mock.py", line }, { cwd = folder, env = env })
    end
    assert.same({ status = 0, stdout = "0 connections\n", stderr = "" }, beside_mock(command))
    assert.matches(
      "^[1-9]",
      beside_mock("echo 400000 300000 | gdaltransform -s_srs EPSG:27700 -t_srs EPSG:4326 >&2").stdout
    )
  end)

  it("is left as a host program had it", function()
    local gdal, ffi = require("formic.formats.gis.gdal"), require("ffi")
    local G = gdal.functions({
      CPLGetConfigOption = "const char *(*)(const char *, const char *)",
      CPLSetThreadLocalConfigOption = "void (*)(const char *, const char *)",
      GDALGetDriverByName = "void *(*)(const char *)",
      VSIReadDir = "char **(*)(const char *)",
    })
    local get, set, driver, list = gdal.call(function()
      return G.CPLGetConfigOption, G.CPLSetThreadLocalConfigOption, G.GDALGetDriverByName, G.VSIReadDir
    end)
    set("GDAL_PAM_ENABLED", "NO")
    assert.matches("OSGB", read("world.tif").crs)
    assert.equal("NO", ffi.string(get("GDAL_PAM_ENABLED", nil)))
    set("GDAL_PAM_ENABLED", nil)
    assert.is_true(
      get("CPL_VSIL_CURL_ALLOWED_FILENAME", nil) == nil and driver("VRT") ~= nil and list("/vsimem/") == nil
    )
  end)
end)
