-- Writes random models in a space with a depth, for comparing back ends. Every layer should translate.
-- luacheck: no max line length

-- stylua: ignore start
local GRAMMAR = {
  radius = { "0", "1", "1", "1", "1.5", "2", "2", "3", "5", "world:random(0, 3)", "world:uniform(0, 3)" },
  small = { "1", "1", "1", "2", "3" },
  sight = { "<radius>", "<radius>", "<radius>", "math.huge" },
  four = { "", "", "4" },
  kind = { "Crab", "Worm", "Coral", "Fish" },
  filter = { "", "", ', "caste", 1', ', "caste", world:random(0, 2)', ", is_busy" },
  stage = { "", "", "", ":within(1)", ":within(1.8)", ":within(world:uniform(0, 3))", ":in_line()", ":within(2):in_line()" },
  one = { "world:random(-1, 1)" },
  near = { "x + <one>, y + <one>, z + <one>", "x, y, z + world:random(-9, 9)", "x, y, z" },
  stencil = {
    'a = a + cell:count<four>(1, "silt", 1)', 'a = a + cell:count<four>(<small>, "silt", cell.silt)', "a = a + cell.z % 2 + cell.y",
    'a = a + cell:neighbours<four>(<small>):sum("silt")', 'a = a + cell:neighbours(1):within(1.5):count("silt", 2)',
    "for other, dx, dy, dz in cell:neighbours<four>(1) do\na = a + other.silt * (dx + 3 * dy + 9 * dz)\nend",
    'if world:chance(0.5) then\na = a + cell:count(1, "heat", 0)\nend',
    "do\nlocal above = world:cell(cell.x, cell.y, cell.z + 1)\na = a + (above and above.silt or world.depth)\nend",
  },
  from_cell = {
    'a = a + cell:count<four>(<radius>, "silt", 1)', 'a = a + cell:count<four>(<radius>, "heat", 0)', "a = a + cell:entities(<kind>):count()",
    "for other, dx, dy, dz in cell:neighbours<four>(<small>)<stage> do\na = mix(a, other.x + 50 * other.y + 7 * other.z, dx, dy, dz)\nend",
    'a = mix(a, 0, select(2, cell:neighbours(<radius>)<stage>:max_by("silt")))', 'a = a + world:cell(x, y, z):count(2, "silt", 0)',
    "a = a + (world:contains(<near>) and 1 or 0) + (cell.rock and 2 or 0)",
  },
  look = {
    "a = a + self:count<four>(<kind>, <radius><filter>)", "a = a + self:count(<kind>, <sight><filter>)",
    "for other, dx, dy, dz in self:neighbours<four>(<kind>, <radius><filter>)<stage> do\na = mix(a, other.id, dx, dy, dz)\nend",
    "for other in self:neighbours(<kind>, <small><filter>) do\na = mix(a, self:distance(other) + other.z, self:offset(other))\nend",
    "a = found(a, self:nearest<four>(<kind>, <sight><filter>))", "a = found(a, self:pick<four>(<kind>, <radius><filter>))",
    "a = found(a, self:pick(<kind>, 1))", "a = found(a, self:pick(<kind>, 0))", "a = found(a, self:here(<kind>):within(0.8):pick())",
    "for cell, dx, dy, dz in self:cells<four>(<radius>)<stage> do\na = mix(a, cell.silt + self:distance(cell), dx, dy, dz)\nend",
    "a = mix(a, 0, select(2, self:cells<four>(<radius>)<stage>:pick()))", "a = mix(a, 0, self:random_empty<four>(<radius>))",
    'a = a + self:cell().z + self:neighbours(<kind>, 2):sum("z")', "a = mix(a, 0, world:random_empty())",
    "a = a + self:neighbours(<kind>, <radius>):sum(function(_, dx, dy, dz)\nreturn dx * dy - dz\nend)",
  },
  act = {
    "self:move(<one>, <one>, <one>)", "self:move(<one>, <one>, <one>)", "self:move(0, 0, world:random(-20, 20))",
    'do\nlocal best, dx, dy, dz = self:cells(<small>):max_by("silt")\nself:move(dx, dy, dz)\nend',
    "do\nlocal x, y, z = self:random_empty(<small>)\nif x then\nself:move_to(x, y, z)\nend\nend",
    "self:move_to(self:cells(1):pick())", "self:move_to(self:pick(<kind>, 2))", "self:swap(self:pick(<kind>, 2))",
    "if world:chance(0.05) then\nself:die()\nend", "if world:chance(0.1) then\nself:kill(self:nearest(<kind>, 1))\nend",
    'world:set(<near>, "silt", world:random(0, 2))', 'world:add(<near>, "sum", 1)', "Burrow(self, world:cell(<near>))",
    "if world:chance(0.1) then\nself:spawn(Worm)\nend", "if world:chance(0.1) then\nself:spawn_at(<young>, <floored>, { caste = 1 })\nend",
  },
  young = { "Worm", "Crab", "Fish" },
  floored = { "math.floor(x) + <one>, math.floor(y), math.floor(z) + <one>" },
  angle = { "0", "90", "45", "-90", "world:uniform(-400, 400)" },
  cone = { "0", "90", "180", "400", "world:uniform(0, 360)" },
  swim = {
    "self:forward(world:uniform(-1, 2))", "self:forward(1)", "self:turn(<angle>)", "self.pitch = self.pitch + <angle>",
    "do\nlocal other = self:nearest(<kind>, <sight>)\nif other then\nself:face(other)\nend\nend", "self:face(<near>)", "self:face(self:cell())",
    "a = mix(a, self:towards(<near>))", "do\nlocal cell = self:ahead(<small>, <angle>)\na = a + (cell and cell.z + cell.silt or 9)\nend",
    "a = a + self:neighbours(<kind>, <radius>):in_cone(<cone>):count()", 'a = a + self:cells(2):in_cone(<cone>):sum("silt")',
    "self:move(world:uniform(-1, 1), 0.25, world:uniform(-1, 1))",
  },
}
-- stylua: ignore end

local MODEL = [[
local model = require("formic").model("reef")
local W, H, D = $width, $height, $depth
local fields = { silt = "u8", heat = "f32", sum = "f64" }
model:space({ width = W, height = H, depth = D, wrap = $wrap, cell = fields, rock = $rock })
local STATE, CELLS = { caste = "u8", sum = "f64" }, W * H * D
local Crab = model:kind("crab", { capacity = CELLS, solid = true, state = STATE })
local Worm = model:kind("worm", { capacity = 20 * CELLS + 99, state = STATE })
local Coral = model:kind("coral", { capacity = CELLS, state = STATE })
local Fish = model:kind("fish", { capacity = 20 * CELLS + 99, continuous = true, heading = true, state = STATE })
local function mix(a, value, dx, dy, dz)
  return (a * 3 + value + 5 * (dx or 9) + 17 * (dy or 9) + 29 * (dz or 9)) % 65521
end
local function found(a, other, dx, dy, dz)
  return other and mix(a, other.id, dx, dy, dz) or a + 1
end
local function is_busy(other, dx, _, dz)
  return other.caste > dx - dz
end
local Burrow = model:action("burrow", {
  target = "cell",
  apply = function(source, cell)
    cell.sum = cell.sum + cell.z
    return source:move_to(cell) and cell.silt > 0
  end,
})
model:setup(function(world)
  for cell in world:cells() do
    cell.silt, cell.heat = world:random(0, 2), world:random(0, 1) / 3
    if world:chance($density) then
      world:spawn(Coral, cell.x, cell.y, cell.z, { caste = world:random(0, 2) })
    end
    if world:chance($density) then
      world:spawn(Crab, cell.x, cell.y, cell.z, { caste = world:random(0, 2) })
    end
  end
  for _ = 1, math.ceil(CELLS * $density) do
    local x, y, z = world:uniform(0, W), world:uniform(0, H), world:uniform(0, D)
    world:spawn(Worm, math.floor(x), math.floor(y), world:random(0, D - 1), { caste = world:random(0, 2) })
    world:spawn(Fish, x, y, z, { caste = world:random(0, 2), heading = <angle>, pitch = <angle> })
  end
end)
model:cells(function(cell, world)
  local a = 0
  <stencil>
  <stencil>
  cell.silt = a % 3
end)
model:cells({ order = "$order" }, function(cell, world)
  local x, y, z, a = cell.x, cell.y, cell.z, cell.sum
  <from_cell>
  cell.sum = a
end)
model:drive(Coral, { order = "$order" }, function(self, world)
  local a = self.sum
  <look>
  <look>
  self.sum = a
end)
model:drive($movers, { order = "$order" }, function(self, world)
  local x, y, z, a = self.x, self.y, self.z, self.sum
  <look>
  <act>
  <$second>
  self.sum, self.caste = a, world:random(0, 2)
end)
model:drive(Fish, { order = "$order" }, function(self, world)
  local x, y, z, a = self.x, self.y, self.z, self.sum
  <look>
  <swim>
  <swim>
  <$third>
  self.sum = a
end)
model:measure("z", function(world)
  return world:sum(Worm, "z") + world:mean(Fish, "z")
end)
return model
]]

---@param seed integer
---@param options? { together?: boolean }
return function(seed, options)
  local random, one_of = require("spec.dice")(seed)
  local function expand(template)
    return (template:gsub("<([%a_]+)>", function(name)
      return expand(one_of(GRAMMAR[name]))
    end))
  end
  local choices = {
    width = { 1, 2, 3, 4, 7, 12, 37 },
    height = { 1, 2, 4, 5, 6 },
    depth = { 1, 2, 3, 5, 6 },
    wrap = { tostring(random(2) == 1) },
    rock = { "nil", "nil", "function(x, y, z) return (x * 5 + y * 3 + z) % 7 == 2 end" },
    density = { 0.03, 0.2, 0.6 },
    order = options and options.together and { "together" } or { "together", "together", "shuffled", "ordered" },
    movers = { "Crab", "Worm" },
    second = { "look", "act" },
    third = { "swim", "act" },
  }
  return expand((MODEL:gsub("%$(%a+)", function(name)
    return one_of(choices[name])
  end)))
end
