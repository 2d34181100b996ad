-- Hexagons, against brute force that knows only where their centres lie.
local compare = require("spec.compare")
local support = require("spec.support")

local function run(declarations, ticks)
  return support.open(support.model(declarations), { threads = 1, backend = "lua" }):step(ticks or 0)
end

-- Steps are found by a search over cells whose centres lie one apart, on a plane that a wrapped space tiles.
local BRUTE = [=[
local function apart(y, dx, dy)
  return math.sqrt((dx + ((y + dy) % 2 - y % 2) / 2) ^ 2 + 0.75 * dy ^ 2)
end
local STEPS = {}
for y = 0, 1 do
  local known, queue = { [0] = 0 }, { { 0, 0 } }
  for _, from in ipairs(queue) do
    for i = 0, known[from[1] + 100 * from[2]] < 14 and 8 or -1 do
      local dx, dy = i % 3 - 1, math.floor(i / 3) - 1
      local key = from[1] + dx + 100 * (from[2] + dy)
      if apart(y + from[2], dx, dy) == 1 and not known[key] then
        known[key], queue[#queue + 1] = known[from[1] + 100 * from[2]] + 1, { from[1] + dx, from[2] + dy }
      end
    end
  end
  STEPS[y] = known
end
local function steps(y, dx, dy)
  return STEPS[y % 2][dx + 100 * dy] or math.huge
end
local function distance(from, to)
  local least, turns = math.huge, WRAP and 1 or 0
  for i = -turns, turns do
    for j = -turns, turns do
      least = math.min(least, steps(from.y, to.x - from.x + i * W, to.y - from.y + j * H))
    end
  end
  return least
end
local function check_offset(from, to, dx, dy)
  assert((from.x + dx) % W == to.x and (from.y + dy) % H == to.y, "the offset leads elsewhere")
  assert(steps(from.y, dx, dy) == distance(from, to), "the offset is not the shortest")
end
]=]

local QUERIES = [[
model:space({ shape = "hex", width = W, height = H, wrap = WRAP, cell = { wax = "u8", heat = "f64", way = "f64" } })
local Bee = model:kind("bee", { capacity = W * H, solid = true, state = { caste = "u8" } })
local Ant = model:kind("ant", { capacity = ANTS, state = { caste = "u8" } })
model:setup(function(world)
  for cell in world:cells() do
    cell.wax = world:random(0, 1)
    cell.heat = cell.wax
    if world:chance(0.6) then world:spawn(Bee, cell.x, cell.y, { caste = world:random(0, 1) }) end
  end
  for _ = 1, ANTS do
    world:spawn(Ant, world:random(0, W - 1), world:random(0, H - 1), { caste = world:chance(0.2) and 1 or 0 })
  end
end)
local function is_marked(other) return other.caste == 1 end

local function check_entities(self, world, Kind, r)
  local count, marked, near, nearest, met = 0, 0, 0, math.huge, {}
  for other in world:each(Kind) do
    local far = distance(self, other)
    if other ~= self and far <= r then
      count, marked = count + 1, marked + other.caste
      nearest = is_marked(other) and math.min(nearest, far) or nearest
    end
  end
  assert(self:count(Kind, r) == count and self:count(Kind, r, "caste", 1) == marked)
  local last = -math.huge
  for other, dx, dy in self:neighbours(Kind, r) do
    assert(Kind == Ant or r >= 6 or dx + 100 * dy > last, "solids nearby come row by row")
    last = dx + 100 * dy
    assert(not met[other.id] and self:distance(other) == distance(self, other) and self:distance(other) <= r)
    check_offset(self, other, dx, dy)
    check_offset(self, other, self:offset(other))
    met[other.id], count, near = true, count - 1, near + (apart(self.y, dx, dy) < 1.8 and 1 or 0)
  end
  assert(count == 0 and self:neighbours(Kind, r):within(math.sqrt(3)):count() == near)
  for i, filter in ipairs({ "caste", is_marked, "caste" }) do
    local other, dx, dy = self[i == 3 and "pick" or "nearest"](self, Kind, r, filter, i ~= 2 and 1 or nil)
    assert((other ~= nil) == (marked > 0))
    if other then
      check_offset(self, other, dx, dy)
      assert(is_marked(other) and met[other.id] and (i == 3 or distance(self, other) == nearest))
    end
  end
end

local function check_cells(self, world, r)
  local count, free, lined, last = 0, false, 0, -math.huge
  for cell in world:cells() do
    if distance(self, cell) <= r then
      count, free = count + 1, free or not cell:entities(Bee):any()
      lined = lined + ((cell.x == self.x or cell.y == self.y) and 1 or 0)
    end
  end
  assert(self:cells(r):count() == count and self:cells(r):in_line():count() == lined)
  local met = {}
  for cell, dx, dy in self:cells(r) do
    check_offset(self, cell, dx, dy)
    assert(distance(self, cell) <= r and dx + 100 * dy > last and not met[cell.x + W * cell.y])
    met[cell.x + W * cell.y], count, last = true, count - 1, dx + 100 * dy
  end
  local x, y = self:random_empty(r)
  assert(count == 0 and (x ~= nil) == free and (not x or met[x + W * y] and not world:cell(x, y):entities(Bee):any()))
end

-- These go by offset, so on a small wrapped space they meet a cell more than once.
local function check_around(cell, world, r)
  local expected, waxed, near, got = {}, 0, 0, {}
  for dy = -4, 4 do
    for dx = -4, 4 do
      local other = steps(cell.y, dx, dy) <= r and (dx ~= 0 or dy ~= 0) and world:cell(cell.x + dx, cell.y + dy)
      if other then
        expected[#expected + 1], waxed = ("%d %d %d %d"):format(other.x, other.y, dx, dy), waxed + other.wax
        near = near + (apart(cell.y, dx, dy) <= 2 and 1 or 0)
      end
    end
  end
  for other, dx, dy in cell:neighbours(r) do
    got[#got + 1] = ("%d %d %d %d"):format(other.x, other.y, dx, dy)
  end
  assert(table.concat(got, ",") == table.concat(expected, ",") and cell:neighbours(r):within(2):count() == near)
  assert(cell:count(r, "wax", 1) == waxed and cell:count(r, "heat", 1) == waxed)
end

local function check_way(self, world)
  local length, path = world:path(self.x, self.y, 0, 0)
  assert(length == distance(self, { x = 0, y = 0 }) and #path == length and self:cell().way == length)
  for i, step in ipairs(path) do
    assert(distance(path[i - 1] or self, step) == 1)
  end
  local dx, dy = world:downhill("way", self.x, self.y)
  assert(world:cell(self.x + dx, self.y + dy).way == math.max(length - 1, 0))
end

model:before(function(world)
  world:distances("way", { { 0, 0 } })
end)
model:drive(Bee, { order = ORDER }, function(self, world)
  for _, r in ipairs(RADII) do
    check_entities(self, world, Bee, r)
    check_entities(self, world, Ant, r)
    check_cells(self, world, r)
    check_around(self:cell(), world, math.min(r, 4))
  end
  check_way(self, world)
  self:move(world:random(-1, 1), world:random(-1, 1))
end)
]]

-- So many ask that the core turns to its trees, and to its targets for those who are marked.
local CROWD = [[
model:space({ shape = "hex", width = W, height = H, wrap = WRAP, cell = { ants = "u16", marked = "u16" } })
local Ant = model:kind("ant", { capacity = 3000, state = { marked = "bool" } })
model:setup(function(world)
  for i = 1, Ant.capacity do
    local cell = world:spawn(Ant, world:random(0, W - 1), world:random(0, H - 1), { marked = i % 300 == 0 }):cell()
    cell.ants, cell.marked = cell.ants + 1, cell.marked + (i % 300 == 0 and 1 or 0)
  end
end)
model:drive(Ant, function(self, world)
  local r, count, nearest = 2 + self.id % 3, -1, math.huge
  for cell in world:cells() do
    local far = distance(self, cell)
    count = count + (far <= r and cell.ants or 0)
    nearest = cell.marked > (self.marked and far == 0 and 1 or 0) and math.min(nearest, far) or nearest
  end
  assert(self:count(Ant, r) == count)
  check_offset(self, self:pick(Ant, r))
  local other, dx, dy = self:nearest(Ant, math.huge, "marked")
  check_offset(self, other, dx, dy)
  assert(distance(self, other) == nearest)
end)
]]

local function check_queries(width, height, wrap, ants, order, radii)
  local format = "local W, H, WRAP, ANTS, ORDER, RADII = %d, %d, %s, %d, %q, { %s }\n"
  run(format:format(width, height, wrap, ants, order, radii) .. BRUTE .. QUERIES, 1)
  support.close_worlds()
end

describe("a space of hexagons", function()
  after_each(support.close_worlds)

  it("has odd rows to the right", function()
    run([[
      model:space({ shape = "hex", width = 9, height = 9 })
      local Bee = model:kind("bee", { capacity = 1 })
      model:setup(function(world)
        local function around(x, y)
          local names = world:cell(x, y):neighbours(1):values(function(cell) return cell.x .. "," .. cell.y end)
          return table.concat(names, " ")
        end
        assert(around(4, 4) == "3,3 4,3 3,4 5,4 3,5 4,5" and around(4, 5) == "4,4 5,4 3,5 5,5 4,6 5,6")
        assert(world:cell(4, 4):neighbours(2):count() == 18 and world:cell(4, 5):neighbours(2):count() == 18)
        assert(world:spawn(Bee, 0, 0):distance(world:cell(3, 3)) == 5)
      end)]])
  end)

  it("gives each cell of a 4 by 4 torus six distinct and mutual neighbours", function()
    run([[
      model:space({ shape = "hex", width = 4, height = 4, wrap = true })
      model:setup(function(world)
        for cell in world:cells() do
          local met, count = {}, 0
          for other in cell:neighbours(1) do
            assert(not met[other.x + 4 * other.y] and other ~= cell)
            assert(other:neighbours(1):any(function(back) return back == cell end))
            met[other.x + 4 * other.y], count = true, count + 1
          end
          assert(count == 6)
        end
      end)]])
  end)

  it("answers every query as brute force does, at every small size", function()
    for width = 1, 6 do
      for height = 1, 4 do
        local order = (width + height) % 3 == 0 and "together" or "shuffled"
        check_queries(width, height, false, 8, order, "0, 1, 2.5, math.huge")
        if height % 2 == 0 then
          check_queries(width, height, true, 8, order, "1, 2, 3, math.huge")
        end
      end
    end
  end)

  it("answers so away from the edges, and in a crowd", function()
    check_queries(12, 10, true, 10, "shuffled", "1, 2, 4")
    check_queries(11, 9, false, 70, "together", "1, 3")
    check_queries(5, 6, true, 8, "ordered", "2, 3")
    for _, space in ipairs({ "6, 4, true", "5, 6, true", "6, 5, false" }) do
      run(("local W, H, WRAP = %s\n"):format(space) .. BRUTE .. CROWD, 1)
    end
  end)

  it("lets a cell rule wrap an odd number of rows for itself", function()
    local source = support.model([[
      model:space({ shape = "hex", width = 64, height = 9, cell = { odd = "u8" } })
      model:cells(function(cell, world)
        cell.odd = (cell.y + 1) % world.height % 2
      end)]])
    local world = support.open(source, { threads = 1, backend = "native" }):step(1)
    assert.same({ 1, 0, 0 }, { world:cell(40, 6).odd, world:cell(40, 7).odd, world:cell(40, 8).odd })
  end)

  it("passes over the entries that movers have left, without making an integer of NaN", function()
    local path = support.model_file(support.model([[
      model:space({ shape = "hex", width = 20, height = 20, wrap = true })
      local Ant = model:kind("ant", { capacity = 300, state = { met = "f64" } })
      model:setup(function(world)
        for _ = 1, Ant.capacity do world:spawn(Ant, world:random_empty()) end
      end)
      model:drive(Ant, { order = "shuffled" }, function(self, world)
        local near, far = self:pick(Ant, 1), self:pick(Ant, 6)
        self.met = self.met + (near and near.id or 0) + (far and far.id or 0)
        self:move(world:random(-1, 1), world:random(-1, 1))
      end)]]))
    local env = { FORMIC_CC = "cc -fsanitize=float-cast-overflow -fsanitize-undefined-trap-on-error" }
    local function hashes(backend)
      return support.succeed(
        { support.program, "run", path, "--ticks", 2, "--hash", "--backend", backend },
        { env = env }
      )
    end
    assert.equal(hashes("lua"), hashes("native"))
  end)

  it("refuses what has no meaning there", function()
    local space = 'model:space({ shape = "hex", width = 5, height = %d, wrap = true })'
    support.raises("needs an even height, so that its last row fits its first; got 5", run, space:format(5))
    space = space:format(4)
    local drifter = 'model:kind("mote", { capacity = 1, continuous = true })'
    support.raises('holds only grid kinds; leave `continuous` out of the kind "mote"', run, drifter .. space)
    support.raises("spreads to six neighbours", run, space .. 'model:channel("scent", { neighbours = 8 })')
    local source = support.model(space .. "model:cells(function(cell) cell:neighbours4(1):count() end)")
    local difference, _, trace = compare.run(source, "native", 1)
    assert.is_nil(difference)
    assert.matches("`neighbours4` is for squares: .* so use `neighbours`", trace.problem)
  end)
end)
