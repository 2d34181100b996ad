-- Writes random models on hexagons, for comparing back ends. Every layer should translate.
-- luacheck: no max line length

-- stylua: ignore start
local GRAMMAR = {
  radius = { "0", "1", "1", "1", "1.5", "2", "2", "3", "5", "9", "world:random(0, 4)", "world:uniform(0, 3)" },
  sight = { "<radius>", "<radius>", "<radius>", "math.huge" },
  kind = { "Bee", "Bee", "Ant", "Comb" },
  filter = { "", "", ', "caste", 1', ', "caste", world:random(0, 2)', ", is_busy" },
  stage = { "", "", "", ":within(1)", ":within(math.sqrt(3))", ":within(world:uniform(0, 3))", ":in_line()", ":within(2):in_line()" },
  stencil = {
    'a = a + cell:count(1, "wax", 1)', 'a = a + cell:count(<small>, "wax", cell.wax)', "a = a + cell.y % 2",
    'a = a + cell:neighbours(<small>):sum("wax")', 'a = a + cell:neighbours(1):within(1):count("wax", 2)',
    "for other, dx, dy in cell:neighbours(<small>) do\na = a + other.wax * (dx + 3 * dy)\nend",
    'if world:chance(0.5) then\na = a + cell:count(1, "heat", 0)\nend',
  },
  small = { "1", "1", "2", "3", "4" },
  from_cell = {
    'a = a + cell:count(<radius>, "wax", 1)', 'a = a + cell:count(<radius>, "heat", 0)', "a = a + cell:entities(<kind>):count()",
    "for other, dx, dy in cell:neighbours(<radius>)<stage> do\na = mix(a, other.x + 50 * other.y, dx, dy)\nend",
    'a = mix(a, 0, select(2, cell:neighbours(<radius>)<stage>:max_by("wax")))', 'a = a + world:cell(x, y):count(2, "wax", 0)',
  },
  look = {
    "a = a + self:count(<kind>, <radius><filter>)", "a = a + self:count(<kind>, <sight><filter>)",
    "for other, dx, dy in self:neighbours(<kind>, <radius><filter>)<stage> do\na = mix(a, other.id, dx, dy)\nend",
    "for other in self:neighbours(<kind>, <radius><filter>) do\na = mix(a, self:distance(other), self:offset(other))\nend",
    "a = found(a, self:nearest(<kind>, <sight><filter>))", "a = found(a, self:pick(<kind>, <radius><filter>))",
    "a = found(a, self:pick(<kind>, 1))", "a = a + self:here(<kind>):within(1):count()",
    "for cell, dx, dy in self:cells(<sight>)<stage> do\na = mix(a, cell.wax + self:distance(cell), dx, dy)\nend",
    "a = mix(a, 0, select(2, self:cells(<radius>)<stage>:pick()))", "a = mix(a, 0, self:random_empty(<radius>))",
  },
  step = {
    "self:move(world:random(-1, 1), world:random(-1, 1))", 'self:move(world:downhill("way", self.x, self.y<costs>))',
    'do\nlocal best, dx, dy = self:cells(<radius>):max_by("wax")\nself:move(dx, dy)\nend',
    "do\nlocal x, y = self:random_empty(<small>)\nif x then\nself:move_to(x, y)\nend\nend",
    "if world:chance(0.1) then\nself:die()\nend", "if world:count(Bee) < W * H / 3 and world:chance(0.2) then\nself:spawn_at(Bee, x + 1, y)\nend",
  },
  costs = { "", ', { cost = "toll" }' },
  scent = {
    "a = mix(a, 0, scent:gradient(x, y))", "a = a + scent:sample(x + 1, y - 1)", "a = mix(a, 0, call:sample(x, y))",
    "scent:deposit(x, y, world:uniform(0, 9))", "call:deposit(x, y + 1, 1, world:random())", "a = mix(a, scent:total(), call:total())",
    'a = mix(a, 0, world:downhill("way", x, y<costs>))',
  },
  search = { "do\nlocal length, steps = world:path(x, y, 0, 0<costs>)\nfor _, step in ipairs(steps or {}) do\na = mix(a, length, step.x, step.y)\nend\nend" },
}
-- stylua: ignore end

local MODEL = [[
local model = require("formic").model("hive")
local W, H, COMBS = $width, $height, $combs
local fields = { wax = "u8", heat = "f32", way = "f64", toll = "u8", sum = "f64" }
model:space({ shape = "hex", width = W, height = H, wrap = $wrap, cell = fields, rock = $rock })
local STATE = { caste = "u8", sum = "f64" }
local Bee = model:kind("bee", { capacity = W * H, solid = true, state = STATE })
local Ant = model:kind("ant", { capacity = 3 * W * H, state = STATE })
local Comb = model:kind("comb", { capacity = W * H, solid = COMBS < 1, state = STATE })
local scent = model:channel("scent", { diffuse = 0.6, evaporate = 0.1, radius = $spread })
local call = model:rally("call", { evaporate = 0.3, radius = $spread })
local function mix(a, value, dx, dy)
  return (a * 3 + value + 5 * (dx or 9) + 17 * (dy or 9)) % 65521
end
local function found(a, other, dx, dy)
  return other and mix(a, other.id, dx, dy) or a + 1
end
local function is_busy(other, dx)
  return other.caste > dx
end
model:setup(function(world)
  for cell in world:cells() do
    cell.wax, cell.heat, cell.toll = world:random(0, 2), world:random(0, 1) / 3, world:random(1, 4)
    if COMBS == 1 or world:chance(COMBS) then
      world:spawn(Comb, cell.x, cell.y, { caste = world:random(0, 2) })
    end
    if world:chance($density) then
      world:spawn(Bee, cell.x, cell.y, { caste = world:random(0, 2) })
    end
  end
  for _ = 1, math.ceil(3 * W * H * $density) do
    world:spawn(Ant, world:random(0, W - 1), world:random(0, H - 1), { caste = world:random(0, 2) })
  end
  world:distances("way", { { 0, 0 }, { W - 1, H - 1 } }<costs>)
end)
model:cells(function(cell, world)
  local a = 0
  <stencil>
  <stencil>
  cell.wax = a % 3
end)
model:cells(function(cell, world)
  local x, y, a = cell.x, cell.y, cell.sum
  <from_cell>
  <scent>
  cell.sum = a
end)
model:drive(Comb, { order = "$order" }, function(self, world)
  local a = self.sum
  <look>
  <look>
  a = found(a, self:nearest(<kind>, <sight>, is_busy))
  self.sum = a
end)
model:drive($movers, { order = "$order" }, function(self, world)
  local x, y, a = self.x, self.y, self.sum
  <look>
  <scent>
  <step>
  <look>
  <$last>
  self.sum, self.caste = a, world:random(0, 2)
end)
model:diffuse()
return model
]]

---@param seed integer
---@param options? { together?: boolean }
return function(seed, options)
  local random, one_of = require("spec.dice")(seed)
  local together, wrap = options and options.together, random(2) == 1
  local function expand(template)
    return (template:gsub("<([%a_]+)>", function(name)
      return expand(one_of(GRAMMAR[name]))
    end))
  end
  local choices = {
    width = { 1, 2, 3, 4, 6, 7, 12, 41, 44, 70 },
    height = wrap and { 2, 4, 6, 12, 14 } or { 1, 2, 5, 12, 13 },
    wrap = { tostring(wrap) },
    rock = { "nil", "nil", "function(x, y) return (x * 5 + y * 3) % 7 == 2 end" },
    density = { 0.03, 0.3, 0.9 },
    spread = { 0, 0, 1, 2.5, 7 },
    order = together and { "together" } or { "together", "shuffled", "ordered" },
    combs = { 1, 1, 0.2 },
    movers = { "Bee", "Bee", "Ant" },
    last = together and { "scent" } or { "scent", "search" },
  }
  return expand((MODEL:gsub("%$(%a+)", function(name)
    return one_of(choices[name])
  end)))
end
