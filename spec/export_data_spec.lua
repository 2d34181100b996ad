local json = require("formic.formats.json")
local support = require("spec.support")

local function collection(features)
  return json.encode({ type = "FeatureCollection", features = features })
end

local function feature(type, coordinates, properties)
  return { type = "Feature", properties = properties, geometry = { type = type, coordinates = coordinates } }
end

local function files()
  local districts, roads = {}, {}
  for i, name in ipairs({ "Ash", "Elm", "Oak", "Yew", "Fir", "Box" }) do
    local x, y = 4 + (i - 1) % 3 / 8, 52 + math.floor((i - 1) / 3) / 8
    local ring = { { x, y }, { x + 0.125, y }, { x + 0.125, y + 0.125 }, { x, y + 0.125 }, { x, y } }
    local hole =
      { { x + 0.02, y + 0.02 }, { x + 0.1, y + 0.02 }, { x + 0.05, y + i / 70 + 0.02 }, { x + 0.02, y + 0.02 } }
    local properties = { Name = name, Pop = i ~= 2 and 100 * i or nil, Owner = "unpublished" .. i, Price = 987654.321 }
    districts[i] = feature("Polygon", { ring, hole }, properties)
    local line = { { x + 0.01, y + 0.01 }, { x + 0.06, y + 0.03 }, { 4.2, 52.13 } }
    roads[i] = feature("LineString", line, { highway = i == 4 and "footway" or "residential", lanes = i })
  end
  return {
    ["districts.geojson"] = collection(districts),
    ["roads.geojson"] = collection(roads),
    ["hill.csv"] = "1,300.5,\n4,-0,6\n",
    ["rain_01.csv"] = "1,2,3\n4,,1\n",
    ["rain_02.csv"] = "0,0,3\n2,2,\n",
    ["people.csv"] = "id,x,y,age,owner\n31,1,2,31,unpublished\n58,3.5,4,58,unpublished\n7,5,6,7,unpublished\n",
    ["friends.csv"] = "from,to,years\n31,58,3\n58,7,1\n7,7,2\n31,58,9\n",
  }
end

local TOP = [[local formats = require("formic.formats")
local p = model:params({ left = { 1, min = 0, max = 9, step = 1 }, month = { 1, min = 1, max = 2, step = 1 },
  lanes = 2, least = 250, pace = 1, file = "hill.csv" })
local map, hill = formats.read("districts.geojson"), formats.read(p.file)
local rains = { formats.read("rain_01.csv"), formats.read("rain_02.csv") }
model:space({ map = map, width = 30, cell = { district = "u8", pop = "f32", h = "f64", rain = "u8", dry = "bool" } })
local Scent, g = model:channel("scent", {}), model:globals({ made = "u32", left_out = "u32", total = "f64" })
local names = { "Ash", "Elm", "Oak", "Yew", "Fir", "Box" }
local District = model:kind("district", { capacity = 20, continuous = true, state = { people = "u32", name = names } })
local Person = model:kind("person", { capacity = 99, continuous = true, state = { age = "u8", v = "f64", at = names } })
local Node = model:kind("node", { capacity = 30, continuous = true })
local Border = model:link("border", { from = District, capacity = 30 })
local Friend = model:link("friend", { from = Person, capacity = 9, state = { years = "u8" } })
local Guest = model:kind("guest", { capacity = 2 })
local Knows = model:link("knows", { from = Guest, capacity = 2 })
local Road = model:link("road", { from = Node, capacity = 30, state = { length = "f32" } })
]]

local BODY = [[
local function load(world, Kind, path, columns)
  return world:spawn_from(Kind, path, columns)
end
model:setup(function(world)
  world:paint(map, "district")
  world:paint({ map[1], map[3] }, "pop", "pop")
  world:paste(hill, "h", p.left, world:random(5))
  world:paste("hill.csv", Scent, 0, 0)
  world:paste("rain_0" .. p.month .. ".csv", "rain", 7, 5)
  world:paste(formats.grid(4, 2, function(x, y) return x > y end), "dry", 1, 1)
  g.made = load(world, District, map, { people = "pop" }) + load(world, Person, "people.csv")
  local made, loops, repeats = world:link_from(Friend, "friends.csv", { key = "age" })
  g.made, g.left_out = g.made + made + world:link_from(Border, map, { touching = "rook" }), 10 * loops + repeats
  local fewest = p.lanes
  world:link_from(Road, "roads.geojson", {
    where = function(road) return road.lanes >= fewest and not road.highway:find("^foot") end,
  })
  local large = {}
  for _, district in ipairs(map) do
    if (district.pop or 0) > p.least then
      large[#large + 1] = district
    end
  end
  for _, district in pairs(large) do
    g.total = g.total + district.pop
  end
  world:spawn_from(District, large)
  local pair = {}
  for i = 1, 2 do
    pair[#pair + 1] = map[i]
  end
  local grower = { paint = function(_, list) list[#list + 1] = map[6] end }
  grower:paint(pair)
  world:paint(pair, "district")
  do
    local function pairs(list) list[#list + 1] = map[4] end
    local some, n, limit = {}, 0, { last = { 1 } }
    limit.last[1] = 2
    for i = 1, limit.last[1] do some[#some + 1] = map[i] end
    limit.last = nil
    pairs(some)
    n = some
    n[#n + 1] = map[5]
    n = 7
    world:paint(some, "pop", "pop")
    local long, short = {}, {}
    world:link_from(Friend, "friends.csv", {
      key = "age",
      where = function(tie) return (tie.years > 2 and long or short) == short end,
    })
  end
  local adults = {}
  for _, person in ipairs(formats.read("people.csv")) do
    adults[#adults + 1] = person.age > 18 and person or nil
  end
  world:link_from(Knows, "friends.csv", { nodes = adults, where = function(tie) return tie.years > 2 end })
  g.total = g.total + (formats.read("people.csv")[1] == formats.read("people.csv")[1] and 1 or 2)
  for _, district in ipairs(formats.read("districts.geojson")) do
    for _ = 1, world:random(3) do
      local x, y = world:random_point(district)
      world:spawn(Person, x, y, { at = district.Name, v = district.geometry:area() / world.cell_size ^ 2 })
    end
  end
end)
model:step(function(world)
  world:paste(("rain_%02d.csv"):format(world.tick % 2 + 1), "rain", world.tick, 2)
  if world.tick % 5 == 0 then
    local before = world:count(Person)
    world:spawn_from(Person, "people.csv")
    g.total = g.total + world:count(Person) - before + world:sum(Person, "age") + world:cell(world.tick, 2).rain
  end
end)
model:drive(Person, function(self, world)
  local sums = { twice = function(x) return 2 * x end }
  self.v = sums.twice(self.v) + (rains[world:random(2)]:get(1, 1) or 7)
  local district = map[world:random(#map)]
  local shape = district.geometry
  local west, south, east, north = shape:bounds()
  local x, y = shape:centroid()
  self:move_to(world:random_point(district))
  self.at = district.name
  self.v = self.v + p.pace * (district.POP or -1) + shape:length() + x * y + (hill:get(self.x - 9, self.y / 9) or 0.5)
  self.v = self.v * (shape:contains(world:uniform(west, east), world:uniform(south, north)) and 0.5 or 0.25)
end)]]

describe("a model with data files", function()
  local folder, path

  setup(function()
    folder = support.folder(files())
    path = support.write(folder .. "/model.lua", support.model(TOP .. BODY))
  end)

  local function hash_of(...)
    local result = support.formic({ "run", path, "--ticks", 12, "--every", 12, "--hash", ... })
    assert.equal(0, result.status, result.stderr)
    return result.stdout:match("(%x+\n)$")
  end

  it("compiles a driver that reads grids, records and geometries", function()
    assert.matches("drive person[^\n]* native\n", support.formic({ "info", path, "--backend", "native" }).stdout)
    assert.equal(hash_of("--backend", "lua"), hash_of("--backend", "native"))
  end)

  it("fails in compiled code as it does on LuaJIT", function()
    local failing = support.write(
      folder .. "/failing.lua",
      support.model(TOP .. [[
      local mixed = { map[1], formats.read("roads.geojson")[1] }
      model:step(function(world)
        hill:get(1, world.seed > 1 and 1 or nil)
        world:random_point(mixed[world.seed - 1])
      end)]])
    )
    for seed, words in pairs({ "two numbers, got 1 and nil", [3] = "roads.geojson has no area", [4] = "got nil" }) do
      local said = support.formic({ "run", failing, "--seed", seed, "--backend", "native" }).stderr
      assert.matches(words, said, 1, true)
      assert.equal(support.formic({ "run", failing, "--seed", seed, "--backend", "lua" }).stderr, said)
    end
  end)

  it("exports what it uses of them, and reaches the hash of formic run", function()
    local site = support.folder()
    local own = folder:match("[^/]+$")
    local export = { "export", path, "--web", site, "--set", "lanes=3", "--set", ("file=../%s/hill.csv"):format(own) }
    local result = support.formic(export, { timeout = 300 })
    assert.equal(0, result.status, result.stderr)
    local fixed = {}
    for name in result.stderr:gmatch("(%w+) is fixed") do
      fixed[#fixed + 1] = name
    end
    assert.same({ "file", "lanes", "least" }, fixed)
    assert.equal(
      hash_of("--backend", "lua", "--seed", 5, "--set", "lanes=3", "--set", "left=7", "--set", "month=2"),
      support.succeed({ "node", "spec/page_hash.js", site, 12, 5, "left=7", "month=2" })
    )

    local script = [[cat "$0"/*; sed -n "s/.*wasm: '\(.*\)' };/\1/p" "$0/source.js" | base64 --decode |
      node -e 'process.stdout.write(zlib.inflateSync(fs.readFileSync(0)))']]
    local bytes, ffi = support.succeed({ "sh", "-c", script, site }), require("ffi")
    assert.truthy(bytes:find("friends.csv", 1, true), "the WebAssembly was not decoded")
    for _, private in ipairs({ own, "unpublished", ffi.string(ffi.new("double[1]", 987654.321), 8) }) do
      assert.is_nil(bytes:find(private, 1, true), private)
    end
  end)

  it("is refused, by line, for whatever the export cannot know", function()
    local function where(test)
      return ('world:link_from(Road, "roads.geojson", { where = function(road) %s end })'):format(test)
    end
    local cases = {
      { where("return world:chance(0.5)"), "depends on `world`" },
      { where("return math.random() < 0.5"), "depends on `math.random`" },
      { where("return road.lanes > g.made"), "depends on `g`" },
      { 'world:link_from(Road, "roads.geojson", { where = is_new })', "depends on `Scent`" },
      { "local n = world:random(99) " .. where("return road.lanes > n"), "depends on `n`" },
      { "local n = 0 " .. where("n = n + 1 return true"), "`n`" },
      { "local seen = {} " .. where("seen.any = true return true"), "frozen" },
      { 'world:paste("rain_" .. world.seed .. ".csv", "h")', "its source, which is known only at run time" },
      { 'world:paste("rain_0" .. world:random(3) .. ".csv", "h")', "rain_03.csv" },
      {
        "local some = {} for _, d in ipairs(map) do if world:chance(0.5) then some[#some + 1] = d end end "
          .. "world:spawn_from(District, some)",
        "depends on `world`",
      },
      {
        "local some = {} for _, d in ipairs(map) do some[#some + 1] = d; world:spawn_from(District, some) end",
        "a list that is changed",
      },
      {
        "local left = {} for i, d in ipairs(map) do left[i] = d end "
          .. "for _ = 1, 3 do world:spawn_from(District, { table.remove(left) }) end",
        "a list that is changed",
      },
      {
        "local own = { { x = 1, y = 1 } } for _, row in ipairs(own) do row.x = world:random(9) end "
          .. "world:spawn_from(Person, own)",
        "depends on `world`",
      },
      { where('formats.write("out.asc", hill) return true'), "depends on `formats.write`" },
      { 'local rows = formats.read("people.csv") ' .. where("rows[1].age = 0 return true"), "frozen" },
      { "g.made = people()[1] == people()[1] and 1 or 2", "reads more than once" },
      { "local seen = {} for _ = 1, 2 do seen[people()[1]] = true end", "reads more than once" },
      { "local a, b = people(), people() " .. where("return a ~= b"), "reads more than once" },
      {
        "local all = {} for i = 1, world:random(2) + 1 do all[i] = {} end local a, b = all[1], all[2] "
          .. where("return a ~= b"),
        "cannot tell from another",
      },
      { "world:spawn_from(Person, defaults)", "depends on `g`" },
      { 'table.sort(formats.read("people.csv"))', "it changes what it has read" },
      { 'world:shuffle(formats.read("people.csv"))', "it changes what it has read" },
      { "world:locate(4.1, 52.1)", "`locate` needs PROJ" },
      { "world:lonlat(1, 1)", "`lonlat` needs PROJ" },
    }
    local helpers = {
      "local function is_new() return Scent:total() == 0 end",
      'local function people() return formats.read("people.csv") end',
      "local defaults = { { x = 1, y = 1 }, setmetatable({}, { __index = function() return g.made end }) }",
    }
    local lines = { TOP .. table.concat(helpers, "\n") }
    for i, case in ipairs(cases) do
      lines[i + 1] = ("model:step(function(world) %s end)"):format(case[1])
    end
    local refused = support.write(folder .. "/refused.lua", support.model(table.concat(lines, "\n")))
    local said = support.formic({ "export", refused, "--web", support.folder() }).stderr
    local first = select(2, TOP:gsub("\n", "")) + #helpers
    for i, case in ipairs(cases) do
      assert.matches(case[2], said:match(("refused%%.lua:%d: [^\n]*"):format(first + i)) or said, 1, true)
    end
  end)
end)
