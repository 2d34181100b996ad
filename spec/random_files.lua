-- Writes random models that take their entities and links from data files, for comparing back ends. It writes the
-- files too, into the build's folder: tables, grids, edge lists and GraphML, and for an even seed polygons, which need
-- GDAL. The drivers should translate, and for a page so should the rest.
-- luacheck: no max line length
local lfs = require("lfs")

-- stylua: ignore start
local GRAMMAR = {
  people = {
    'world:spawn_from(Person, DIR .. "people.csv", { code = "id" })',
    'world:spawn_from(Person, PEOPLE, { code = "id", wealth = "age", tags = { "age", "id" } })',
    'world:spawn_from(Person, PEOPLE, { code = "id", x = false, y = false, mood = false })',
    'world:link_from(Knows, DIR .. "knows.csv", { nodes = DIR .. "people.csv", key = "code" })',
    'world:link_from(Knows, DIR .. "net.graphml", { key = "code" })',
  },
  link = {
    'world:link_from(Knows, DIR .. "knows.csv", { key = "code" })',
    'world:link_from(Knows, EDGES, { key = "code", where = function(edge) return edge.weight > 2 end, columns = { weight = "since" } })',
    'world:link_from(Knows, DIR .. "pairs.txt", { key = "code" })',
    'world:link_from(Follows, DIR .. "net.graphml", { key = "code" })',
    'world:link_from(Follows, DIR .. "knows.csv", { nodes = PEOPLE })',
    'world:link_from(Member, DIR .. "members.csv", { key = { from = "code", to = "node" } })',
  },
  change = {
    "note(<link>)", "note(<link>)", "note(world:spawn_from(Visitor, SOME))",
    'G.sum = G.sum + world:sum_cells("h")\nworld:paste(<grid>, "h", world:random(5), world.tick % 3)\nG.sum = G.sum + world:cell(4, 2).h',
    "for link in world:each(Knows) do\nif world:chance(0.4) then link:die() end\nend",
    "for visitor in world:each(Visitor) do\nif world:chance(0.5) then visitor:die() end\nend",
  },
  region = {
    'world:paint(MAP, "h", "pop")\nworld:paint({ MAP[2], MAP[7] }, "h")\nworld:spawn_from(Region, MAP)',
    'world:spawn_from(Region, MAP, { size = "pop" })\nnote(world:link_from(Border, MAP, { touching = <contact> }))',
    'note(world:link_from(Border, DIR .. "map.geojson", { touching = <contact>, key = "size", columns = { size = "pop" } }))',
  },
  grid = { "GRIDS[1]", "GRIDS[2]", "GRIDS[3]", "GRIDS[world:random(3)]" },
  place = { "self.x", "self.y - 2", "world:uniform(-2, 6)", "world:random(7) - 2", "self.age % 5", "world.tick", "-0.5", "1 / (self.age % 2)" },
  record = { "PEOPLE[world:random(#PEOPLE)]", "PEOPLE[self.age % 8 + 1]", "SOME[world.tick % 2 + 1]", "EDGES[world:random(20)]" },
  read = {
    "(<grid>:get(<place>, <place>) or 0.25)", "(<grid>:get(<place>, <place>) or self.wealth % 3)", "(<record>.age or 7)", "(<record>.AGE or <record>.Weight or 2)",
    '(<record>.mood == "sad" and 1 or 2)', "(<record>.ill and 3 or 5)", '(<record>[self.ill and "X" or "since"] or 1)',
  },
  feature = { "MAP[world:random(12)]", "MAP[self.age % 12 + 1]", "MAP[5]" },
  shape = {
    "self.wealth = self.wealth + <feature>.geometry:area() / 1e7 + <feature>.geometry:length() / 1e4 + <feature>.POP % 7",
    "self.wealth = self.wealth + select(2, <feature>.geometry:centroid()) - select(3, <feature>.geometry:bounds())",
    "self.mood = <feature>.geometry:contains(world:uniform(7, 7.2), world:uniform(48, 48.3)) and 'glad' or 'sad'",
    "self.mood = <feature>.geometry:contains(<feature>.geometry:centroid()) and 'glad' or 'sad'",
    "local x, y = world:random_point(<feature>)\nself:move_to(math.floor(x), math.floor(y))", "world:random_point(<feature>)",
    "if self.ill then\nlocal x, y = world:random_point(<feature>)\nself.wealth = self.wealth + x - y\nend",
  },
  contact = { '"queen"', '"rook"' },
  mistake = {
    "", "", "", "", "", "", "", 'world:spawn_from(Club, DIR .. "people.csv")',
    'world:each(Person):pick():die()\nworld:link_from(Knows, DIR .. "net.graphml")',
    'for person in world:each(Person) do person.code = 0 end\nworld:link_from(Knows, EDGES, { key = "code" })',
  },
}
-- stylua: ignore end

local MODEL = [[
local formic, formats = require("formic"), require("formic.formats")
local model, DIR = formic.model("files"), $folder
local PEOPLE, EDGES, MAP = formats.read(DIR .. "people.csv"), formats.read(DIR .. "knows.csv"), $map
local SOME = { PEOPLE[3], PEOPLE[1] }
local GRIDS = { formats.read(DIR .. "small.csv"), formats.read(DIR .. "wide.csv"), formats.read(DIR .. "real.csv") }
model:space({ $space, cell = { h = "f64" } })
local Person = model:kind("person", {
  capacity = 60,
  continuous = $continuous,
  state = { code = "f64", age = "u8", wealth = "f32", mood = { "sad", "glad" }, ill = "bool", tags = formic.list("u16", 2) },
})
local Visitor = model:kind("visitor", { capacity = 99, state = { age = "u8" } })
local Club = model:kind("club", { capacity = 5, state = { node = "u8" } })
local Region = model:kind("region", { capacity = 12, continuous = $continuous, state = { size = "u32" } })
local Knows = model:link("knows", { from = Person, capacity = 400, state = { weight = "f32" } })
local Follows = model:link("follows", { from = Person, capacity = 400, directed = true, state = { weight = "u8" } })
local Member = model:link("member", { from = Person, to = Club, capacity = 99, directed = $directed })
local Border = model:link("border", { from = Region, capacity = 66 })
local G = model:globals({ sum = "f64" })
local function note(made, loops, repeats)
  G.sum = G.sum + made + (loops or 0) / 64 + (repeats or 0) / 4096
end
model:setup(function(world)
  note(<people>)
  note(<link>)
  $regions
end)
model:before(function(world)
  <change>
  <change>
  if world.tick == 4 then
    <mistake>
  end
end)
model:drive(Person, { order = "$order" }, function(self, world)
  self.wealth = self.wealth / 2 + self:linked(Knows):sum("weight") + self:degree(Follows) + self:degree(Member) + #self.tags
  self.ill = self:linked(Knows):any("ill") and world:chance(0.8)
end)
model:drive(Person, { order = "$order" }, function(self, world)
  self.wealth = self.wealth + <read> * <read> + world:cell(self.x, self.y).h
  $shapes
  self.wealth = self.wealth - <read> * world:uniform(0, 1)
end)
model:measure("sum", function(world)
  return G.sum + world:sum(Person, "wealth") + world:count(Border) + world:sum(Region, "x")
end)
return model
]]

---@return string
local function lines(first, count, line_at)
  local list = { first }
  for i = 1, count do
    list[#list + 1] = line_at(i)
  end
  return table.concat(list, "\n") .. "\n"
end

---A grid of 4 by 3 uneven quadrilaterals, in degrees.
local function polygons(random)
  local corners = {}
  for i = 0, 19 do
    corners[i] = ("[%.3f,%.3f]"):format(
      7 + i % 5 / 10 + random(30) / 1000,
      48 + math.floor(i / 5) / 10 + random(30) / 1000
    )
  end
  return lines('{"type":"FeatureCollection","features":[', 12, function(i)
    local at = i - 1 + math.floor((i - 1) / 4)
    local ring = table.concat({ corners[at], corners[at + 1], corners[at + 6], corners[at + 5], corners[at] }, ",")
    local format = '{"type":"Feature","properties":{"pop":%d},"geometry":{"type":"Polygon","coordinates":[[%s]]}}%s'
    return format:format(100 * i + random(99), ring, i < 12 and "," or "]}")
  end)
end

---@return table<string, string> texts By name.
local function files(random, one_of)
  local count, codes = 8 + random(40), {}
  for i = 1, count do
    table.insert(codes, random(i), 100 + 7 * i)
  end
  local function pair(between)
    return one_of(codes) .. between .. one_of(codes)
  end
  local function grid(value)
    local width = 2 + random(3)
    return lines(("1,"):rep(width) .. "2", 1 + random(3), function()
      return ("."):rep(width):gsub(".", function()
        return (random(5) > 1 and value() or "") .. ","
      end) .. value()
    end)
  end
  local graph = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="w" for="edge" attr.name="weight" attr.type="int"/>'
    .. ('<graph edgedefault="%s">'):format(one_of({ "directed", "undirected" }))
  return {
    ["people.csv"] = lines("id,x,y,Age,mood,ill,comment", count, function(i)
      local age, mood = random(90), one_of({ "sad", "Glad" })
      return table.concat({ codes[i], random(8), random(5), age, mood, one_of({ "yes", "no", "" }), "none" }, ",")
    end),
    ["knows.csv"] = lines("source,target,weight,since", 20 + random(60), function()
      return ("%s,%d,%d"):format(pair(","), random(5), 1990 + random(30))
    end),
    ["pairs.txt"] = lines("# from to", 20 + random(60), function()
      return pair("\t")
    end),
    ["members.csv"] = lines("from,to", 30, function()
      return one_of(codes) .. "," .. random(4)
    end),
    ["net.graphml"] = lines(graph, count + 40, function(i)
      return codes[i] and ('<node id="%d"/>'):format(codes[i])
        or ('<edge source="%s"><data key="w">%d</data></edge>'):format(pair('" target="'), random(9))
    end) .. "</graph></graphml>\n",
    ["small.csv"] = grid(function()
      return one_of({ 0, 254, 255, random(200) })
    end),
    ["wide.csv"] = grid(function()
      return one_of({ -random(300), 32767, random(70000) })
    end),
    ["real.csv"] = grid(function()
      return one_of({ "-0", random(99) / 4, random(99) / one_of({ 8, 10 }) })
    end),
    ["map.geojson"] = polygons(random),
  }
end

---@param seed integer
return function(seed)
  local random, one_of = require("spec.dice")(seed)
  local build = os.getenv("FORMIC_BUILD") or "build"
  local folder = ("%s/files-%d/"):format(build:find("^/") and build or lfs.currentdir() .. "/" .. build, seed)
  lfs.mkdir(folder)
  for name, text in pairs(files(random, one_of)) do
    local file = assert(io.open(folder .. name, "w"))
    assert(file:write(text))
    assert(file:close())
  end
  local function expand(template)
    return (template:gsub("<(%a+)>", function(name)
      return expand(one_of(GRAMMAR[name]))
    end))
  end
  local is_mapped = seed % 2 == 0
  local source = expand((MODEL:gsub("%$(%a+)", {
    folder = "@",
    map = is_mapped and 'formats.read(DIR .. "map.geojson")' or "nil",
    space = is_mapped and "map = MAP, width = 30"
      or one_of({ "width = 9, height = 6", "width = 9, height = 6, wrap = true" }),
    shapes = is_mapped and "do <shape> end\ndo <shape> end\ndo <shape> end" or "",
    regions = is_mapped and "<region>" or "",
    continuous = one_of({ "true", "false" }),
    directed = one_of({ "true", "false" }),
    order = one_of({ "together", "shuffled" }),
  })))
  return (source:gsub("@", { ["@"] = ("%q"):format(folder) }))
end
