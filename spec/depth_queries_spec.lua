-- The queries of a space with a depth, against brute force.
local support = require("spec.support")

local function run(constants, declarations, ticks, threads)
  local source = support.model(constants .. "\n" .. declarations)
  return support.open(source, { threads = threads or 1, backend = "lua" }):step(ticks)
end

local BRUTE = [[
local function short(offset, size)
  return not WRAP and offset or offset > size / 2 and offset - size or offset < -size / 2 and offset + size or offset
end
local function offset(from, to)
  return short(to.x - from.x, W), short(to.y - from.y, H), short(to.z - from.z, D)
end
local function gauge(metric, dx, dy, dz)
  dx, dy, dz = math.abs(dx), math.abs(dy), math.abs(dz)
  return metric == "round" and dx * dx + dy * dy + dz * dz or metric == "4" and dx + dy + dz or math.max(dx, dy, dz)
end
local function is_marked(other)
  return other.caste == 1
end

local function check_entities(self, world, Kind, r, four, round, field)
  local metric, value = four == "4" and four or round and "round", field and 1
  local limit, expected, count, least = gauge(metric, r, 0, 0), {}, 0, math.huge
  for other in world:each(Kind) do
    local length = gauge(metric, offset(self, other))
    if other ~= self and length <= limit and (not field or is_marked(other)) then
      expected[other.id], count, least = length, count + 1, math.min(least, length)
    end
  end
  local function check(other, dx, dy, dz)
    local x, y, z = offset(self, other)
    assert(expected[other.id], "it is out of reach, or was met twice")
    assert(dx == x and dy == y and dz == z, "its offset is wrong")
    return expected[other.id]
  end
  assert(self["count" .. four](self, Kind, r, field, value) == count, "count")
  assert(count == 0 and not self["pick" .. four](self, Kind, r, field, value)
    or check(self["pick" .. four](self, Kind, r, field, value)), "pick")
  assert(count == 0 and not self["nearest" .. four](self, Kind, r, field, value)
    or check(self["nearest" .. four](self, Kind, r, field, value)) == least, "nearest")
  assert(count == 0 or not field or check(self["nearest" .. four](self, Kind, r, is_marked)) == least, "by a test")
  for other, dx, dy, dz in self["neighbours" .. four](self, Kind, r, field, value) do
    check(other, dx, dy, dz)
    expected[other.id], count = nil, count - 1
  end
  assert(count == 0, "neighbours")
end
]]

local SCATTERED = BRUTE
  .. [[
model:space({ width = W, height = H, depth = D, wrap = WRAP, cell = { silt = "u8", heat = "f64" } })
local KINDS, RADII = {}, { 0, 0.7, 1, 1, 1.5, 2, 3, 9, math.huge }
for i, name in ipairs({ "crab", "worm", "fish" }) do
  KINDS[i] = model:kind(name, { capacity = 500, solid = i == 1, continuous = i == 3, state = { caste = "u8" } })
end
local function place(world, Kind)
  local x, y, z = world:uniform(0, W), world:uniform(0, H), world:uniform(0, D)
  if Kind ~= KINDS[3] then
    x, y, z = math.floor(x), math.floor(y), math.floor(z)
  end
  return x, y, z, { caste = world:chance(0.3) and 1 or 0 }
end
model:setup(function(world)
  for cell in world:cells() do
    cell.silt = world:random(0, 1)
    cell.heat = cell.silt
  end
  for i = 1, 75 do
    world:spawn(KINDS[i % 3 + 1], place(world, KINDS[i % 3 + 1]))
  end
end)

local function same_cell(a, b)
  local floor = math.floor
  return floor(a.x) == floor(b.x) and floor(a.y) == floor(b.y) and floor(a.z) == floor(b.z)
end
local function check_cell(self, world, Kind)
  local count = world:count(Kind, function(other) return same_cell(self, other) end)
  assert(self:cell():entities(Kind):count() == count, "cell:entities")
  for other, dx, dy, dz in self:here(Kind) do
    assert(same_cell(self, other) and dx == other.x - self.x and dy == other.y - self.y and dz == other.z - self.z)
  end
  assert(self:here(Kind):count() == count - world:count(Kind, function(other) return other == self end), "here")
end

local function words(set)
  return table.concat(set:values(function(cell, dx, dy, dz)
    return ((((cell.z * H + cell.y) * W + cell.x) * 64 + dx) * 64 + dy) * 64 + dz
  end), " ")
end
-- Goes through a box by z, y and x. An entity meets each cell once, and a cell goes by offset.
local function check_area(world, set, from, r, metric, by_offset)
  local function ends(size)
    local reach = math.min(math.floor(r), 12)
    if WRAP and not by_offset then
      return -math.min(reach, math.floor((size - 1) / 2)), math.min(reach, math.floor(size / 2))
    end
    return -reach, reach
  end
  local all, in_line, within, silted = {}, {}, {}, 0
  for dz = ends(D), select(2, ends(D)) do
    for dy = ends(H), select(2, ends(H)) do
      for dx = ends(W), select(2, ends(W)) do
        local cell, moved = world:cell(from.x + dx, from.y + dy, from.z + dz), gauge("4", dx, dy, dz)
        if cell and gauge(metric, dx, dy, dz) <= gauge(metric, r, 0, 0) and (moved > 0 or not by_offset) then
          local word = ((((cell.z * H + cell.y) * W + cell.x) * 64 + dx) * 64 + dy) * 64 + dz
          all[#all + 1], silted = word, silted + cell.silt
          in_line[#in_line + 1] = moved == gauge(nil, dx, dy, dz) and word or nil
          within[#within + 1] = gauge("round", dx, dy, dz) <= 2.25 and word or nil
        end
      end
    end
  end
  assert(words(set) == table.concat(all, " "), "the cells")
  assert(words(set:in_line()) == table.concat(in_line, " "), "in_line")
  assert(words(set:within(99):in_line()) == table.concat(in_line, " "), "in_line after a stage")
  assert(words(set:within(1.5)) == table.concat(within, " "), "within")
  return silted
end
local function check_cells(self, world, r, four, round)
  local cell, metric = self:cell(), four == "4" and four or round and "round"
  local set = self["cells" .. four](self, r)
  check_area(world, set, cell, r, metric)
  local function is_free(other)
    return not other:entities(KINDS[1]):any()
  end
  local x, y, z = self["random_empty" .. four](self, r)
  assert(set:any(function(other) return is_free(other) and (not x or other == world:cell(x, y, z)) end) == (x ~= nil))
  r = math.min(r, 3)
  local silted = check_area(world, cell["neighbours" .. four](cell, r), cell, r, four, true)
  assert(cell["count" .. four](cell, r, "silt", 1) == silted and cell["count" .. four](cell, r, "heat", 1) == silted)
end

for i, Kind in ipairs(KINDS) do
  for _, order in ipairs({ "together", "shuffled" }) do
    model:drive(Kind, { order = order }, function(self, world)
      for _, Other in ipairs(KINDS) do
        local field = world:chance(0.5) and "caste" or nil
        check_entities(self, world, Other, world:choice(RADII), world:choice({ "", "4" }), i == 3, field)
      end
      check_cell(self, world, world:choice(KINDS))
      if world:chance(0.15) then
        check_cells(self, world, world:choice(RADII), world:choice({ "", "4" }), i == 3)
      end
      local other = world:each(KINDS[3]):pick()
      local length = gauge(i == 3 and "round", offset(self, other))
      assert(self:distance(other) == (i == 3 and math.sqrt(length) or length), "distance")
      assert(select(3, self:offset(other)) == select(3, offset(self, other)), "offset")
      local stride = i == 3 and world:uniform(0, 1) or 1
      self:move(stride * world:random(-1, 1), stride * world:random(-1, 1), stride * world:random(-1, 1))
      if world:chance(0.1) then
        self:spawn_at(Kind, place(world, Kind))
        self:die()
      end
    end)
  end
end
]]

-- So many lie so close that trees of each sort answer. With BY_TEST the same questions go to sets, which only scan.
local CROWDED = BRUTE
  .. [[
model:space({ width = W, height = H, depth = D, wrap = WRAP })
local Bee = model:kind("bee", { capacity = 900, continuous = ROUND, state = { caste = "u8", sum = "f64" } })
local function is_any()
  return true
end
local SHORT = ROUND and 0.4 or 1
model:setup(function(world)
  local function near(size)
    local at = world:uniform(-1, 1.5) % size
    return ROUND and at or math.floor(at)
  end
  for _ = 1, 700 do
    world:spawn(Bee, near(W), near(H), near(D), { caste = world:chance(0.4) and 1 or 0 })
  end
end)
for _, order in ipairs({ "together", "shuffled" }) do
  model:drive(Bee, { order = order }, function(self, world)
    local field, value, r = BY_TEST and is_marked or "caste", not BY_TEST and 1 or nil, self.id % 2 == 0 and SHORT or 4
    local nearest, _, _, dz = self:nearest(Bee, math.huge, field, value)
    local picked, dx = self:pick(Bee, r, field, value)
    self.sum = self.sum + nearest.id + dz + (picked and picked.id + dx or 0) + self:count(Bee, r, field, value)
    local any = BY_TEST and is_any or nil
    self.sum = self.sum + self:nearest(Bee, math.huge, any).id + self:count(Bee, SHORT, any)
    for other, _, _, up in self:neighbours(Bee, SHORT / 2, field, value) do
      self.sum = (self.sum * 3 + other.id + up) % 1021
    end
    if self.id % 40 == 0 then
      check_entities(self, world, Bee, world:choice({ 0, SHORT }), world:choice({ "", "4" }), ROUND, "caste")
    end
    local change = world:random(30)
    if change <= 3 then
      self:move(0, 0, world:random(-1, 1))
      self.caste = world:random(0, 1)
    elseif change <= 5 then
      self:spawn_at(Bee, 1, 0, ROUND and self.id / 1000 or 1, { caste = 1 })
    elseif change == 6 then
      self:die()
    end
  end)
end
]]

-- Enough for threads to share the building of the index.
local NUMEROUS = BRUTE
  .. [[
model:space({ width = W, height = H, depth = D, wrap = WRAP })
local Bee = model:kind("bee", { capacity = 9000, continuous = true })
model:setup(function(world)
  for _ = 1, Bee.capacity do
    world:spawn(Bee, world:uniform(0, W), world:uniform(0, H), world:uniform(0, D))
  end
end)
model:drive(Bee, function(self, world)
  if self.id % 1000 == 0 then
    check_entities(self, world, Bee, 4, "", true)
  end
  self:move(0, 0, world:uniform(0, 9))
end)
]]

describe("with a depth", function()
  after_each(support.close_worlds)

  for _, size in ipairs({ "1, 2, 3, true", "4, 3, 2, false", "7, 6, 8, true", "9, 11, 10, false" }) do
    it("every query agrees with brute force: " .. size, function()
      run("local W, H, D, WRAP = " .. size, SCATTERED, 2)
    end)
  end

  it("so do those among many", function()
    run("local W, H, D, WRAP = 30, 20, 25, true", NUMEROUS, 2, 2)
  end)

  for _, case in ipairs({ "40, 30, 50, true, true", "40, 30, 50, true, false", "9, 8, 7, false, false" }) do
    it("a crowd gives the answers that a scan does: " .. case, function()
      local constants = "local W, H, D, WRAP, ROUND, BY_TEST = " .. case
      assert.equal(run(constants .. ", true", CROWDED, 1):hash(), run(constants .. ", false", CROWDED, 1, 2):hash())
    end)
  end
end)
