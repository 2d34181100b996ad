-- Writes random models that generate, measure and travel networks, for comparing back ends. All should translate.
-- luacheck: no max line length

-- stylua: ignore start
local GRAMMAR = {
  one = { "Road", "Arc" },
  any = { "Road", "Arc", "Member" },
  generator = {
    '"ring"', '"ring", { k = world:random(0, 5) }', '"lattice", { width = world:random(1, 6) }',
    '"lattice", { width = 1, wrap = world:chance(0.5) }', '"erdos_renyi", { p = world:uniform(0, 0.1) }',
    '"watts_strogatz", { k = 4, p = world:random() }', '"barabasi_albert", NEWCOMERS', '"configuration", { degree = "wanted" }',
    'world:chance(0.1) and "complete" or "ring"', "<general>",
  },
  general = { '"erdos_renyi", { links = world:random(0, 30) }', '"within", { radius = world:uniform(0, 3) }' },
  generate = { "a = a + world:generate(<one>, <generator>)", "world:generate(Member, <general>)" },
  weight = { "", ', "length"', ', world:chance(0.5) and "length" or nil' },
  town = { "world:each(Town):pick()", "world:get(world:random(40))" },
  survey = {
    "a = a + world:clustering(<any>)", "a = a + math.min(world:mean_path(<any>), 99)",
    "do\nlocal count, largest = world:components(<any>)\na = a + count + largest / 8\nend",
  },
  change = {
    "<generate>", "<generate>", 'world:components(<any>, "part")\na = a + world:sum(Town, "part")', "world:each(Town):pick():die()",
    'world:spawn(Town, <point>, { wanted = 2 })', "for link in world:each(<any>) do\nlink.length = world:random(0, 5)\nif world:chance(0.3) then link:die() end\nend",
  },
  look = {
    "a = a + (world:each(Town):pick():clustering(<one>))",
    "do\nlocal length, steps = world:route(<one>, world:each(Town):pick(), world:each(Town):pick()<weight>)\nfor i, step in ipairs(steps or {}) do\na = a + length + i * step.wanted\nend\nend",
    "do\nlocal length, steps = world:route(Member, world:each(Town):pick(), world:each(Car):pick()<weight>)\na = a + (length and #steps + steps[1].id + steps[#steps].x or 0)\nend",
  },
  drive = {
    "if #self.way == 0 then\nlocal _, steps = world:route(<one>, self:nearest(Town, math.huge), world:each(Town):pick()<weight>)\nself.way = steps or {}\nend\nself:travel(self.way, world:uniform(0, 6))",
    "if #self.way < 9 then self.way:push(<town>) end\nself:travel(self.way, 2)",
    "do\nlocal _, steps = world:route(Road, self:nearest(Town, math.huge), (world:each(Town):pick()))\nif steps then\nself:travel(steps, 5)\na = a + #steps\nend\nend",
    "do\nlocal _, steps = world:path(<here>, <point>)\nself:travel(steps, world:uniform(0, 4))\na = a + #steps + (steps[1] and steps[1].x or 0)\nend",
    "do\nlocal way = self:cells(2):sample(3)\nself:travel(way, 3)\na = a + #way\nend",
  },
  step = { "<survey>", "<change>", "<change>", "<look>" },
  mistake = { "", "", "", "", "", "", "", "", 'world:generate(Road, "ring", { k = world:random(50, 99) })', 'world:generate(Arc, "erdos_renyi", { p = a + 2 })', 'world:generate(Member, "ring")' },
}
-- stylua: ignore end

local MODEL = [[
local model = require("formic").model("networks")
model:space({ width = 9, height = 8, depth = $depth, wrap = $wrap })
local Town = model:kind("town", { capacity = 60, continuous = $continuous, state = { wanted = "u8", part = "u8" } })
local Car = model:kind("car", {
  capacity = 9,
  continuous = true,
  state = { sum = "f64", part = "i32", way = require("formic").list("id", 60) },
})
local Road = model:link("road", { from = Town, capacity = 1800, state = { length = "f32" } })
local Arc = model:link("arc", { from = Town, capacity = 3600, directed = true, state = { length = "u8" } })
local Member = model:link("member", { from = Town, to = Car, capacity = 540, directed = $directed, state = { length = "f64" } })
local G, NEWCOMERS = model:globals({ sum = "f64" }), { m = 2 }
model:setup(function(world)
  local a = 0
  for i = 1, 36 do
    world:spawn(i % 4 == 0 and Car or Town, <point>)
  end
  for town in world:each(Town) do
    town.wanted = world:random(0, 4)
  end
  world:generate(Road, <generator>)
  world:generate(Arc, <generator>)
  world:generate(Member, <general>)
  G.sum = a
end)
model:before(function(world)
  local a = 0
  <step>
  <change>
  <step>
  <look>
  <survey>
  if world.tick == 4 then
    <mistake>
  end
  G.sum = a
end)
model:drive(Car, { order = "$order" }, function(self, world)
  local a = 0
  <look>
  <drive>
  <drive>
  self.sum = self.sum + a
end)
model:measure("survey", function(world)
  local a = 0
  <survey>
  <look>
  return a
end)
return model
]]

---@param seed integer
return function(seed)
  local _, one_of = require("spec.dice")(seed)
  local deep, continuous = seed % 4 == 0, one_of({ "true", "false" })
  local point = "world:?(0, 8), world:?(0, 7)" .. (deep and ", world:?(0, 2)" or "")
  local places = {
    point = point:gsub("?", continuous == "true" and "uniform" or "random"),
    here = "self.x, self.y" .. (deep and ", self.z" or ""),
  }
  local function expand(template)
    return (template:gsub("<(%a+)>", function(name)
      return places[name] or expand(one_of(GRAMMAR[name]))
    end))
  end
  return expand((MODEL:gsub("%$(%a+)", {
    depth = deep and "3" or "nil",
    wrap = one_of({ "true", "false" }),
    continuous = continuous,
    directed = one_of({ "true", "false" }),
    order = one_of({ "together", "shuffled" }),
  })))
end
