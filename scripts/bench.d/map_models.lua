-- Models that take their space and contents from a file: the processor time to open and to reset one, and its peak of
-- memory, each in a fresh process.
local timing = require("scripts.timing")

local FOLDER = "build/map-models"

local MODEL = [[
local model = require("formic").model("map")
local map = require("formic.formats").read(%q)
model:space({ map = map, width = %s, cell = { class = "u32" } })
local Place = model:kind("place", { capacity = %s, continuous = true, state = { people = "u32" } })
local Tie = model:link("tie", { from = Place, capacity = %s, state = { length = "f32" } })
model:setup(function(world) %s end)
model:drive(Place, { order = "together" }, function(self) self.people = self.people + 1 end)
return model
]]

local ON_POLYGONS =
  'world:paint(map, "class") world:spawn_from(Place, map) world:link_from(Tie, map, { touching = "queen" })'
local CASES = {
  { "polygons-%d.shp", { 5000, 50000, 500000 }, "1000", "#map", "4 * #map", ON_POLYGONS },
  { "roads-%d.shp", { 20000, 200000 }, "1000", "6 * #map", "5 * #map", "world:link_from(Tie, map)" },
  { "raster-%d.tif", { 1e6, 1e7 }, "nil", "1", "1", 'world:paste(map, "class")' },
}

local RUN = [[LUA_PATH='bindings/?.lua;bindings/?/init.lua;;' LUA_CPATH='build/lua/?.so;;' luajit -e '
  local world = require("formic").open("%s/model.lua", { threads = %d, backend = "lua" })
  local opened = os.clock()
  for _ = 1, 3 do world:reset() end
  local peak = io.open("/proc/self/status"):read("*a"):match("VmHWM:%%s*(%%d+)")
  print(("%%9.2f %%10.0f %%9.0f"):format(opened, 1000 * (os.clock() - opened) / 3, peak / 1024))']]

return function()
  if not io.open(FOLDER .. "/raster-10000000.tif") then
    local command = "mkdir -p %s && cd %s && /usr/bin/python3 ../../scripts/bench.d/map_models.py"
    assert(os.execute(command:format(FOLDER, FOLDER)) == 0)
  end
  print(("%-22s %7s %9s %10s %9s"):format("map", "threads", "open (s)", "reset (ms)", "peak (MB)"))
  for _, case in ipairs(CASES) do
    for _, size in ipairs(case[2]) do
      local name, file = case[1]:format(size), assert(io.open(FOLDER .. "/model.lua", "w"))
      file:write(MODEL:format(name, unpack(case, 3)))
      file:close()
      for _, threads in ipairs({ 1, 16 }) do
        io.write(("%-22s %7d %s"):format(name, threads, timing.output(RUN:format(FOLDER, threads))))
      end
    end
  end
end
