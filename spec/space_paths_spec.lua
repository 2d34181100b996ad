-- Paths and channels among hexagons and in three dimensions, as a model uses them.
local compare = require("spec.compare")
local support = require("spec.support")

local function run(declarations, ticks)
  return support.open(support.model(declarations), { threads = 1, backend = "lua" }):step(ticks or 0)
end

-- The lengths are worked out again by relaxing every step until none gains.
local WAYS = [[
local function is_rock(x, y, z) return (x * 7 + y * 3 + (z or 0) * 5) % 6 == 4 end
model:space({ shape = not D and "hex" or nil, width = W, height = H, depth = D, wrap = WRAP, rock = is_rock,
  cell = { way = "f64", toll = "u8" } })
local function at(world, cell, dx, dy, dz)
  local other = world:cell(cell.x + dx, cell.y + dy, D and cell.z + dz)
  return other and not other.rock and other
end
local function step_length(world, cell, dx, dy, dz)
  if not D then
    return at(world, cell, dx, dy) and (dy == 0 or dx == 0 or dx == cell.y % 2 * 2 - 1) and 1
  end
  for i = 0, 7 do
    if not at(world, cell, dx * (i % 2), dy * (math.floor(i / 2) % 2), dz * math.floor(i / 4)) then return nil end
  end
  return math.sqrt(dx * dx + dy * dy + dz * dz)
end
local function key(cell) return cell.x + W * (cell.y + H * (D and cell.z or 0)) end
local function with(costs, ...)
  local list = { ... }
  list[#list + 1] = costs
  return unpack(list)
end
local function check(world, costs)
  local best, gained = { [0] = 0 }, true
  local function price(to) return costs and to.toll or 1 end
  while gained do
    gained = false
    for cell in world:cells():where("rock", false) do
      for i = D and 0 or 9, D and 26 or 17 do
        local dx, dy, dz = i % 3 - 1, math.floor(i / 3) % 3 - 1, math.floor(i / 9) - 1
        local length, to = i ~= 13 and step_length(world, cell, dx, dy, dz), at(world, cell, dx, dy, dz)
        local total = length and best[key(to)] and best[key(to)] + length * price(to)
        if total and total < (best[key(cell)] or math.huge) - 1e-9 then best[key(cell)], gained = total, true end
      end
    end
  end
  world:distances("way", { { 0, 0, 0 } }, costs)
  for cell in world:cells() do
    local expected, z = best[key(cell)], D and cell.z
    local length, steps
    if D then
      length, steps = world:path(cell.x, cell.y, z, 0, 0, 0, costs)
    else
      length, steps = world:path(cell.x, cell.y, 0, 0, costs)
    end
    assert((length == nil) == (expected == nil) and (cell.way == math.huge) == (expected == nil))
    if expected and expected > 0 then
      assert(math.abs(length - expected) < 1e-9 and math.abs(cell.way - expected) < 1e-9 and key(steps[#steps]) == 0)
      local dx, dy, dz = world:downhill(with(costs, "way", cell.x, cell.y, z))
      local to = at(world, cell, dx, dy, dz)
      assert(math.abs(to.way + step_length(world, cell, dx, dy, dz) * price(to) - expected) < 1e-9)
      assert(#steps == 1 or best[key(steps[1])] < expected and best[key(steps[2])] < best[key(steps[1])])
    end
  end
end
model:setup(function(world)
  for cell in world:cells() do cell.toll = world:random(1, 5) end
  check(world)
  check(world, { cost = "toll" })
end)
]]

describe("among hexagons and in three dimensions", function()
  after_each(support.close_worlds)

  it("path, distances and downhill find the shortest and the cheapest ways", function()
    for _, size in ipairs({ "7, 6, nil", "2, 8, nil", "4, 3, 5", "2, 1, 4" }) do
      for _, wrap in ipairs({ "false", "true" }) do
        run(("local WRAP, W, H, D = %s, %s\n"):format(wrap, size) .. WAYS)
      end
    end
  end)

  it("a step through a cube has the length of its diagonal", function()
    run([[
      model:space({ width = 4, height = 4, depth = 4 })
      model:setup(function(world)
        local length, steps = world:path(0, 0, 0, 1, 2, 3)
        assert(length == 1 + math.sqrt(2) + math.sqrt(3) and #steps == 3 and steps[3].z == 3)
      end)]])
  end)

  it("a channel gives each of six neighbours a sixth of what it shares", function()
    for _, space in ipairs({ 'shape = "hex"', "depth = 5" }) do
      run("model:space({ width = 5, height = 5, " .. space .. [[ })
        local scent, deep = model:channel("scent", { diffuse = 0.75 }), ]] .. tostring(space == "depth = 5") .. [[

        model:setup(function()
          if deep then scent:deposit(2, 2, 2, 8) else scent:deposit(2, 2, 8) end
        end)
        model:diffuse()
        model:after(function(world)
          local centre = world:cell(2, 2, deep and 2 or nil)
          local around = deep and centre:neighbours4(1) or centre:neighbours(1)
          assert(around:count(function(cell) return scent:sample(cell.x, cell.y, deep and cell.z) == 1 end) == 6)
          assert(scent:total() == 8)
        end)]], 1)
    end
  end)

  it("a rally field and a gradient have three parts, and z may not be left out", function()
    local model = [[
      model:space({ width = 3, height = 3, depth = 3 })
      local scent, call = model:channel("scent"), model:rally("call")
      model:setup(function(world)
        call:deposit(1, 1, 2, 4, 5, 6)
        scent:deposit(1, 1, 2, 8)
        assert(table.concat({ call:sample(1, 1, 2) }, " ") == "4 5 6" and select(3, call:total()) == 6)
        assert(table.concat({ scent:gradient(1, 1, 1) }, " ") == "0 0 4")
        %s
      end)]]
    run(model:format(""))
    support.raises("so z must be a number too, got nil", run, model:format("scent:sample(1, 1)"))
    support.raises("so vz must be a number too, got nil", run, model:format("call:deposit(1, 1, 1, 4, 5)"))
  end)

  it("compiled code agrees with lua", function()
    for _, case in ipairs({ { "hex", 5, "native" }, { "scents", 5, "native" }, { "scents", 4, "opencl" } }) do
      local source = require("spec.random_" .. case[1])(case[2], { together = case[3] == "opencl" })
      local difference, refusals = compare.run(source, case[3], 5)
      assert.is_nil(difference)
      assert.same({}, refusals)
    end
  end)
end)
