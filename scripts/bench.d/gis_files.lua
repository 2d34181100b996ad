-- `formats.read` of rasters and vector files, over GDAL's own reading in C, as processor time. Each is the second read
-- of a fresh process, after one of a tenth of the size.
local timing = require("scripts.timing")

local FILES = "plain.tif bytes.tif packed.tif polygons.shp polygons.gpkg polygons.geojson points.shp points.gpkg"
local READ = [[LUA_PATH='bindings/?.lua;bindings/?/init.lua;;' LUA_CPATH='build/lua/?.so;;' luajit -e '
  local formats = require("formic.formats")
  formats.read(%q)
  local start = os.clock()
  formats.read(%q)
  print(1000 * (os.clock() - start))']]

return function()
  local folder = "build/gis-files"
  if not io.open(folder .. "/tenth-polygons.geojson") then
    assert(
      os.execute(("mkdir -p %s && cd %s && /usr/bin/python3 ../../scripts/bench.d/gis_files.py"):format(folder, folder))
        == 0
    )
  end
  for name in FILES:gmatch("%S+") do
    local path, tenth = folder .. "/" .. name, folder .. "/tenth-" .. name
    local flags = "-Isrc -Wl,--no-as-needed $(ldd $(command -v gdalinfo) | awk '/libgdal/ { print $3 }')"
    local plain = timing.plain_c("scripts/bench.d/baselines/gdal.c", tenth .. " " .. path, flags)
    local ratio, ms, c_ms = timing.ratio(timing.formic(READ:format(tenth, path)), plain)
    local small = timing.best(timing.formic(READ:format(tenth, tenth)))
    local detail = ("at best %.1f ms, GDAL %.1f ms: %.2fx; %.1f times a tenth"):format(ms, c_ms, ms / c_ms, ms / small)
    timing.report(name .. ", time over GDAL", ratio, "1.3", detail)
  end
end
