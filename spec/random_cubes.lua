-- Random models with a depth, aimed at what the compiler does by axis: stencils in rows that are long enough for
-- vectors, moves that are held back or made in line, packed and fetched turns, and the counts of solids.
local dice = require("spec.dice")

-- luacheck: no max line length
local HEAD = [[
local formic = require("formic")
local model = formic.model("cubes")
model:space({ width = %d, height = %d, depth = %d, wrap = %s, rock = %s,
  cell = { n = "u8", heat = "f32", lit = "bool", v = "f64" } })
local state = { v = "f64", n = "u8", trail = formic.array("i32", 2) }
local Ant = model:kind("ant", { capacity = %d, state = state })
local Cow = model:kind("cow", { capacity = %d, solid = true, state = state })
local Bird = model:kind("bird", { capacity = 3000, continuous = true, heading = true, state = state })
local Graze = model:action("graze", { target = "cell", apply = function(eater, cell)
  eater.v, cell.n = eater.v + cell.x + 3 * cell.y + 7 * cell.z, (cell.n + 1) %% 4
  return cell.lit
end })
local Hop = model:action("hop", { target = Ant, apply = function(_, ant) ant:move(1, 0, -1) return ant.n ~= 1 end })
local function note(v, a, b, c, d)
  return (v * 31 + (a ~= a and 7 or a == true and 5 or a or 3) + (b or 0) * 2 + (c or 0) * 4 + (d or 0) * 8) %% 100003
end
local function who(v, member, dx, dy, dz)
  return note(v, member and (member.z * 16 + member.y) * 64 + member.x + member.n, dx, dy, dz)
end
local function is_odd(member) return member.n %% 2 == 1 end
local function rise(_, dx, dy, dz) return dx + 2 * dy + 4 * dz end
model:setup(function(world)
  for cell in world:cells() do
    cell.n, cell.heat, cell.lit = world:random(0, 3), world:random(), world:chance(0.4)
  end
  for i = 1, math.min(40, world.width * world.height * world.depth / 3) do
    local x, y, z = world:random_empty()
    if x then
      world:spawn(Ant, x, y, z, { n = i %% 4 })
      world:spawn(Cow, x, y, z, { n = i %% 3 })
      world:spawn(Bird, x + world:random(), y + 0.5, z + world:random(), { n = i %% 4, heading = i * 45, pitch = i * 30 })
    end
  end
end)
]]

-- In these, K is a kind, R a radius, F either "4" or nothing, D a whole offset, and S a step that is drawn.
local CELL_RULES = {
  'cell.n = cell:count@F(@R, "lit", true) % 4',
  'local n = cell:count(1, "n", 1) cell.lit = n > 5 and n < 9',
  'if cell.n == 0 and cell:neighbours4(1):where("n", 2):any() then cell.n = 2 elseif cell.n == 2 then cell.n = 3 end',
  'cell.heat = (cell.heat + cell:neighbours@F(1):sum("heat")) / 27',
  "local other = world:cell(cell.x + @D, cell.y + @D, cell.z + @D) cell.n = other and other.n or 1",
  "cell.n = world:cell(cell.x, (cell.y + @D) % world.height, (cell.z + @D) % world.depth).n",
  "if cell.z > 0 and cell.y < world.height - 1 then cell.lit = world:cell(cell.x, cell.y + 1, cell.z - 1).lit end",
  "cell.v = cell.v + cell.x + cell.y * 100 + cell.z * 10000",
  "cell.lit = cell.z == @R or world:chance(0.1)",
  'cell.v = who(cell.v, cell:neighbours@F(@R):max_by("n"))',
  "cell.v = note(cell.v, cell:neighbours(@R):in_line():sum(rise))",
  "for one in cell:entities(@K) do cell.v = who(cell.v, one) end",
  "cell.lit = cell:entities(Cow):any()",
}

local LOOKS = {
  "for other, dx, dy, dz in self:neighbours@F(@K, @R) do v = who(v, other, dx, dy, dz) end",
  "v = who(v, self:nearest@F(@K, @R))",
  "v = who(v, self:nearest(@K, math.huge, is_odd))",
  'v = who(v, self:pick@F(@K, @R, "n", 1))',
  'v = note(v, self:count@F(Cow, @R), self:count@F(Cow, @R, "n", self.n), self:count(@K, @R))',
  "for other, dx, dy, dz in self:here(@K) do v = who(v, other, dx, dy, dz) end",
  "v = note(v, self:neighbours(@K, 3):within(2):sum(rise), self:neighbours(@K, 3):in_line():count())",
  "for cell, dx, dy, dz in self:cells@F(@R) do v = who(v, cell, dx, dy, dz) end",
  "for cell, dx, dy, dz in self:cells(@R):in_line() do v = who(v, cell, dx, dy, dz) end",
  "v = who(v, self:cells(1):where(function(cell) return not cell:entities(Cow):any() end):pick())",
  "v = note(v, self:random_empty@F(@R))",
  "v = note(v, world:random_empty())",
  'v = note(v, self:cell():count@F(@R, "n", 2), world:contains(self.x + @D, self.y, self.z + @D) and 1 or 0)',
  "local other = self:pick(@K, 4) if other then v = note(v, self:distance(other), self:offset(other)) end",
  "local far = world:cell(self.x + @D, self.y + @D, self.z + @D) if far then v = note(who(v, far), self:distance(far)) end",
  "for i = 1, 3 do local cell = world:cell(self.x, self.y, self.z + i) if not cell or cell.lit then break end v = v + i end",
}

-- A driver that has only these may do without the index.
local GLANCES = {
  "v = who(v, self:pick(@O, 0))",
  'v = who(v, self:pick(@K, 0, "n", 1))',
  "for other in self:here(@O) do v = who(v, other) end",
  "for other in world:cell(self.x, self.y, self.z):entities(@K) do v = who(v, other) end",
  'v = note(v, self:count@F(@O, @R), self:count@F(@K, @R, "n", 2))',
}

local ACTS = {
  "self:move(@S, @S, @S)",
  "self:move(@D, @D, @S) self:move(0, 0, 1)",
  "self:move_to(self:cells(1):pick())",
  "self:move_to(world:random_empty())",
  "if world:chance(0.2) then self:move(0, 1, 1) self:spawn(Ant, { n = 2, trail = { 4, 5 } }) end",
  "if world:chance(0.2) then self:spawn_at(@K, math.floor(self.x) + @S, 0, math.floor(self.z) + @S, { n = 1 }) end",
  "if world:chance(0.1) then self:clone() elseif world:chance(0.1) then self:die() end",
  "self:swap(self:pick(@O, 2))",
  "if world:chance(0.1) then self:kill(self:nearest(@K, 2)) end",
  'world:set(self.x + @D, self.y, self.z + @D, "n", self.n) world:add(self.x, self.y, self.z, "v", 1)',
  "Graze(self, self:cell())",
  "Hop(self, self:pick(Ant, 2))",
}

-- A buffered action has no result.
local RETRY = "if not self:move(0, 0, @S) then self:move(1, 0, @D) end v = who(v, self)"

local FLIGHTS = {
  "self:turn(world:uniform(-40, 40)) self.pitch = self.pitch + @S * 30 self:forward(0.7)",
  "local other = self:nearest(@K, 5) if other then v = note(v, self:towards(other)) self:face(other) end",
  "v = note(v, self:towards(self.x, self.y, self.z + @S)) self:face(1, 0.5, @D)",
  "v = who(who(v, self:ahead(1.5)), self:ahead(2, 90))",
  "v = note(v, self:neighbours(@K, 4):in_cone(90):sum(rise), self:cells(2):in_cone(180):count())",
  "self:move(0.3, -0.6, world:uniform(-2, 2))",
}

---@param seed integer
---@param options? { together?: boolean } With `together`, every layer but the setup can run on a device.
---@return string source
return function(seed, options)
  local roll, choose = dice(seed)
  local together = options and options.together
  local function spell(line, own)
    local words = {
      K = { "Ant", "Cow", "Bird" },
      O = { own },
      R = { 0, 1, 1, 2, 2.5, 4 },
      F = { "", "4" },
      D = { -2, -1, 0, 1, 1 },
      S = { "world:random(-1, 1)" },
    }
    return (line:gsub("@(%u)", function(letter)
      return choose(words[letter])
    end))
  end
  local rock = choose({ "nil", "nil", "function(x, y, z) return (x + 2 * y + 3 * z) % 7 == 0 end" })
  local width, height, depth =
    choose({ 1, 5, 8, 20, 32, 37, 70 }), choose({ 1, 2, 5, 9, 12 }), choose({ 1, 2, 3, 6, 10 })
  if roll(5) == 1 then -- enough cells for whole rows to have code of their own
    width, height, depth = choose({ 32, 33, 50, 64 }), 35, 30
  end
  local capacities = { 3000, 3000, 40000 }
  local parts = { HEAD:format(width, height, depth, roll(2) == 1, rock, choose(capacities), choose(capacities)) }
  for _ = 1, 2 do
    local order = together and "together" or choose({ "together", "together", "together", "shuffled" })
    local body = spell(choose(CELL_RULES)) .. (roll(3) == 1 and "\n" .. spell(choose(CELL_RULES)) or "")
    parts[#parts + 1] = ('model:cells({ order = "%s" }, function(cell, world)\n%s\nend)\n'):format(order, body)
  end
  for _, kind in ipairs({ "Ant", "Cow", "Bird" }) do
    local order, lines = together and "together" or choose({ "together", "shuffled", "ordered" }), {}
    local looks = kind ~= "Bird" and roll(2) == 1 and GLANCES or LOOKS
    for _ = 2, roll(4) do
      lines[#lines + 1] = choose(kind == "Bird" and roll(2) == 1 and FLIGHTS or looks)
    end
    table.insert(lines, roll(#lines + 1), order ~= "together" and roll(6) == 1 and RETRY or choose(ACTS))
    local body = spell("do " .. table.concat(lines, " end\ndo ") .. " end", kind)
    local format =
      'model:drive(%s, { order = "%s" }, function(self, world)\nlocal v = self.v\n%s\nself.v = self.v + v\nend)\n'
    parts[#parts + 1] = format:format(kind, order, body)
  end
  return table.concat(parts) .. 'model:measure("z", function(world) return world:mean(Bird, "z") end)\nreturn model\n'
end
