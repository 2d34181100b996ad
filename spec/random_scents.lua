-- Writes random models with channels, rally fields and paths in three dimensions, or else among hexagons, for
-- comparing back ends. Every layer should translate. What stands between « and » is left out among hexagons.
-- luacheck: no max line length

-- stylua: ignore start
local GRAMMAR = {
  at = { "x, y«, z»", "x, y«, z»", "x + 1, y - 1«, z + 1»", "x - 2.5, y + 0.5«, z - 1.5»", "world:uniform(-1, W + 1), y«, world:uniform(-1, 5)»" },
  costs = { "", "", ', { cost = "toll" }' },
  goals = { "{ { 0, 0«, 0» }, { x = W - 1, y = 1«, z = world.depth - 1» } }", "Ant", '"toll", 1' },
  look = {
    "a = mix(a, scent:gradient(<at>))", "a = mix(a, scent:sample(<at>))", "a = mix(a, call:sample(<at>))", "a = mix(a, call:total())",
    "a = a + scent:total()", 'a = mix(a, world:downhill("way", <at><costs>))',
  },
  deposit = { "scent:deposit(<at>, world:uniform(0, 9))", "scent:deposit(<at>, 1)", "call:deposit(<at>, 1, world:random()«, a % 3»)" },
  search = { "do\nlocal length, steps = world:path(<at>, 1, 0«, 0»<costs>)\nfor _, step in ipairs(steps or {}) do\na = mix(a + length, step.x, step.y«, step.z»)\nend\nend" },
  mistake = {
    "scent:sample(x, 0 / 0«, z»)", "scent:gradient(x, y«, a / 0»)", "call:deposit(x, y«, z», 1, 2«, 0 / 0»)", "scent:deposit(x, y«, 1 / 0», 1)",
    "scent:deposit(x, y«, z», 1 / 0)", 'world:downhill("way", x, y«, 0 / 0»)', 'world:downhill("way", x, y«, z», { cost = "free" })',
    "scent:sample(x, y)", "call:deposit(x, y«, z», 1, 2)",
  },
}
-- stylua: ignore end

local MODEL = [[
local model = require("formic").model("scents")
local W, H = $width, $height
local fields = { way = "$type", toll = "u8", free = "u8", sum = "f64" }
model:space({ shape = $shape, width = W, height = H«, depth = $depth», wrap = $wrap, cell = fields, rock = $rock })
local Ant = model:kind("ant", { capacity = 70, continuous = $continuous, state = { sum = "f64" } })
local scent = model:channel("scent", { diffuse = 0.6, evaporate = 0.1, radius = $spread })
local call = model:rally("call", { evaporate = 0.3, radius = $spread })
local function mix(a, x, y, z)
  return a / 2 + x + 5 * (y or 9) + 17 * (z or 9)
end
model:setup(function(world)
  for cell in world:cells() do
    local x, y, a = cell.x, cell.y, 1«
    local z = cell.z»
    cell.toll = world:random(1, 9)
    <deposit>
  end
  for _ = 1, 70 do
    world:spawn(Ant, world:random_empty())
  end
  world:distances("way", <goals><costs>)
end)
model:cells(function(cell, world)
  local x, y, a = cell.x, cell.y, cell.sum«
  local z = cell.z»
  <look>
  <$extra>
  cell.sum = a
end)
model:drive(Ant, { order = "$order" }, function(self, world)
  local x, y, a = self.x, self.y, self.sum«
  local z = self.z»
  a = mix(a, scent:gradient(x, y«, z»))
  <deposit>
  self.sum = a
end)
model:drive(Ant, { order = "$order" }, function(self, world)
  local x, y, a = self.x, self.y, self.sum«
  local z = self.z»
  <look>
  <deposit>
  <$last>
  <look>
  self.sum = a
  self:move(world:downhill("way", x, y«, z»<costs>))
  if world.tick == 4 then
    $mistake
  end
end)
model:diffuse()
return model
]]

---@param seed integer
---@param options? { together?: boolean }
return function(seed, options)
  local random, one_of = require("spec.dice")(seed)
  local together, deep = options and options.together, seed % 4 ~= 0
  local function expand(template)
    return (template:gsub("<(%a+)>", function(name)
      return expand(one_of(GRAMMAR[name]))
    end))
  end
  local choices = {
    shape = { deep and "nil" or '"hex"' },
    width = { 2, 4, 7, 19, 40 },
    height = { 2, 4, 6 },
    depth = { 1, 2, 3, 5 },
    wrap = { "true", "false" },
    rock = { "nil", "function(x, y, z) return (x * 5 + y * 3 + (z or 0)) % 7 == 2 end" },
    type = { "f32", "f64" },
    continuous = { tostring(deep and random(2) == 1) },
    spread = { 0, 0, 1, 2.5, 9 },
    order = together and { "together" } or { "together", "together", "shuffled", "ordered" },
    extra = { "look", "deposit" },
    last = together and { "look" } or { "look", "search" },
    mistake = { seed % 3 == 0 and "<mistake>" or "" },
  }
  local source = expand((MODEL:gsub("%$(%a+)", function(name)
    return one_of(choices[name])
  end)))
  return (source:gsub("«(.-)»", deep and "%1" or ""))
end
