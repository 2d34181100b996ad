-- Writes random models with events, which every sort of callback schedules, cancels and asks about. A few make a
-- mistake or pass a capacity, and so end in an error. In some, a handler stays on LuaJIT, or has to go back to it.
-- luacheck: no max line length

-- stylua: ignore start
local GRAMMAR = {
  small = { "0", "1", "2", "world:random(0, 4)", "(self.n % 3)" },
  delay = { "0.5", "1", "2", "0.25 + world:random()", "0.3 + world:exponential(1)", "(1 + self.n % 3) / 2" },
  chance = { "world:random() < 0.3", "world:random() < 0.6", "self.n % 2 == 0", "world.time % 1 == 0", "not Ring:due(A_or(self))", "(Tick:due() or 0) > world.time + 0.5" },
  a = { "A_or(self)", "self:pick(A, 2)", "self:nearest(A, 3)", "world:each(A):pick()", "self:neighbours(A, 2):max_by('n')", "nil" },
  b = { "self:pick(B, 2)", "world:each(B):pick()", "self:nearest(B, 4)", "(A_or(self) and self:linked(Knows):pick() or nil)" },
  cell = { "self:cell()", "self:cells(1):pick()", "world:cell(world:random(0, 12), world:random(0, 9)$z)" },
  number = { "<small>", "math.floor(world.time * 4)", "math.floor(2 * (Ring:due(<a>) or 7))", "math.floor(3 * (Grow:due(<cell>) or 1))", "self:count(A, 1)", "(self:pick(B, 2) or self).n", "G.total % 11" },
  mistake = { "Ring:after(-1, <a>)", "Tick:at(world.time - 0.5)", "Wake:after(0 / 0, <b>)", "Ring:after(1, <b>)", "Tick:after(1, self)", "Grow:cancel(self)", "Ring:after(1, (<a>), { n = 256 })", "Ring:due(self.id)", "Ring:after(self.n > 0, <a>)", "Ring:after(1, nil, self.n)" },
  statement = {
    "self.n = (self.n + <number>) % 97", "self.n = <number> % 7", "world:increase('total', <number>)",
    "Ring:after(<delay>, <a>)", "if <chance> then Ring:at(math.floor(world.time) + 1, (<a>), { n = <small>, mood = 'glad', who = self }) end",
    "if <chance> then Wake:after(<delay>, <b>) end", "if <chance> then Grow:after(<delay>, (<cell>), { by = world:random() }) end",
    "if world:random() < 0.05 then Tick:after(<delay>, nil, { big = self.n > 3 }) end", "if world:random() < 0.1 then Ring:after(0, <a>) end",
    "Ring:cancel(<a>)", "Wake:cancel(<b>)", "Grow:cancel(<cell>)", "if world:random() < 0.03 then Tick:cancel() end",
    "if A_or(self) then self:link(Knows, <b>) else Ring:after(<delay>, self:linked(Knows):pick()) end", "if A_or(self) then self:unlink(Knows, <b>) end",
    "Pass(self, (<a>), { n = <small> })", "Nap(self)", "self:move(world:random(-1, 1), world:random(-1, 1)$z)",
    "if world:random() < 0.2 and world:count(B) < 50 then self:spawn(B, { n = <small> }) end", "if world:random() < 0.1 and world:count(A) < 50 then self:spawn(A) end",
    "if world:random() < 0.06 then self:die() end", "if world:random() < 0.06 then self:kill(<a>) end", "if world:random() < 0.06 then self:kill(<b>) end",
    "if <chance> then\n<statement>\nelse\n<statement>\nend", "for other in self:neighbours(A, 1) do if world:random() < 0.2 then Ring:after(<delay>, other) end end",
    "if world:random() < 0.002 then\nlocal _ = <mistake>\nend",
  },
  free = {
    "<statement>", "<statement>", "<statement>", "G.log:push(world.time + <number>)", "for other in self:neighbours(B, 2) do G.log:push(other.id) end",
    "if world:count(A) < 50 then Ring:after(<delay>, world:spawn(A, world:random(0, 11), world:random(0, 8)$z, { n = 3 })) end",
  },
  heap = { "", "local seen = {} for _ = 1, world:random(40) do seen[world:random(1e6) + 0.5] = world.time end for key in pairs(seen) do G.total = G.total + key end" },
}
-- stylua: ignore end

local SPACES = { "", "wrap = true,", 'shape = "hex", wrap = true,', "depth = 2," }

local HEAD = [[
local model = require("formic").model("events")
model:space({ width = 12, height = 10, $space cell = { food = "f32" } })
local A = model:kind("a", { capacity = 400, solid = $solid, state = { n = "u8" } })
local B = model:kind("b", { capacity = 400, state = { n = "u8" } })
local Knows = model:link("knows", { from = A, to = B, capacity = 4000 })
local G = model:globals({ total = "f64", log = require("formic").ring("f64", 16) })
local Ring = model:event("ring", { target = A, args = { n = "u8", mood = { "calm", "glad" }, who = "id" }, capacity = $capacity })
local Wake = model:event("wake", { target = B })
local Grow = model:event("grow", { target = "cell", args = { by = "f32" } })
local Tick = model:event("tick", { target = "world", args = { big = "bool" } })
function A:is_a() return true end
function B:is_a() return false end
local function A_or(self) if self:is_a() then return self end end
local Pass = model:action("pass", { target = A, args = { n = "u8" }, apply = function(self, other, args, world)
  if args.n == 1 then Ring:cancel(other) end
  Ring:after(0.5 + args.n, other, { n = math.floor(world.time * 8) % 50 })
  self.n = math.floor(Ring:due(other) * 4) % 200
  if world:random() < 0.05 then other:die() end
  return world:random() < 0.5
end })
local Nap = model:action("nap", { target = "self", apply = function(self, _, _, world)
  if self:is_a() then Ring:cancel(self) else Wake:at(world.time + 1.5, self) end
  return self.n % 3 > 0
end })
model:setup(function(world)
  for i = 1, 40 do
    local x, y, z = world:random_empty()
    local born = world:spawn(i % 2 == 0 and A or B, x, y$given_z, { n = i })
    if i % 2 == 0 then Ring:after(i % 5 / 2, born) else Wake:after(world:random() * 3, born) end
  end
  Tick:at(0)
end)
model:measure("next", function(world) return (Tick:due() or -1) + (Ring:due(world:each(A):pick()) or world.time) end)
]]

-- Only a share of the events do much, so that their number stays in bounds.
local HANDLERS = [[
model:on(Ring, function(world, self, args)
G.log:push(world.time + args.n + (args.who or 0) + (args.mood == "glad" and 100 or 0))
if world:random() < 0.1 then Ring:after(1, self, args) end
if world:random() < 0.4 then
<free>
<free>
end
end)
model:on(Wake, function(world, self)
if world:random() < 0.5 then
<free>
<free>
<heap>
end
end)
model:on(Grow, function(world, cell, args)
cell.food = cell.food + args.by + cell.x
local self = cell:entities(B):pick()
if self then
<free>
end
end)
model:on(Tick, function(world, _, args)
local self = world:each(args.big and A or B):pick()
if self then
<free>
end
$last
if not Tick:due() then Tick:after(0.4) end
end)
]]

local CELLS = [[
model:cells({ order = "%s" }, function(cell, world)
  local due = Grow:due(cell)
  if due and world:random() < 0.2 then Grow:cancel(cell) end
  if world:random() < 0.05 then Grow:after(world:random(0, 2), cell, { by = due or world.time }) end
  if world:random() < 0.05 then Wake:after(1, cell:entities(B):pick()) end
  cell.food = cell.food * 0.5 + (due or 0)
end)]]

-- It uses no event, so a device can run it.
local PLAIN = [[
model:drive(B, function(self, world)
  self.n = (self.n + world.time + self:count(A, 1)) % 50
  if world:random() < 0.1 then self:die() end
  if world:random() < 0.1 and world:count(B) < 50 then self:spawn(B) end
end)]]

local LINKS = [[
model:drive(Knows, { order = "%s" }, function(link, world)
  if world:random() < 0.2 then Wake:after(world:random(2), link.to) end
  if world:random() < 0.1 then Ring:cancel(link.from) link:die() end
end)]]

---@param options? { together?: boolean, mixed?: boolean } With `mixed`, a handler stays on LuaJIT.
---@return string source, integer? heap_bytes
return function(seed, options)
  local random, one_of = require("spec.dice")(seed)
  local function expand(template)
    return (template:gsub("<(%a+)>", function(rule)
      return expand(one_of(GRAMMAR[rule]))
    end))
  end
  options = options or {}
  local parts, orders = { HEAD, expand(HANDLERS), PLAIN }, { "together", "together", "shuffled", "ordered" }
  for _, kind in ipairs({ "A", "B" }) do
    local order = options.together and "shuffled" or one_of(orders)
    parts[#parts + 1] = ('model:drive(%s, { order = "%s" }, function(self, world)'):format(kind, order)
    parts[#parts + 1] = expand(order == "together" and ("<statement>\n"):rep(4) or "<free>\n<free>\n<free>\n<heap>\n")
    parts[#parts + 1] = "end)"
  end
  parts[#parts + 1] = CELLS:format(options.together and "shuffled" or one_of(orders))
  parts[#parts + 1] = LINKS:format(options.together and "shuffled" or one_of(orders))
  local space = one_of(SPACES)
  local is_deep = space:find("depth")
  local source = (table.concat(parts, "\n") .. "\nreturn model\n"):gsub("%$([%a_]+)", {
    space = space,
    z = is_deep and ", world:random(0, 1)" or "",
    given_z = is_deep and ", z" or "",
    solid = tostring(random(3) == 1),
    capacity = one_of({ 45, 90, 2000, 2000 }),
    last = options.mixed and "io.write('')" or "",
  })
  return source, random(2) == 1 and 512 or nil
end
