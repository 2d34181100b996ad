-- A space with a depth in compiled code, against the `lua` back end. spec/depth_spec.lua has what the answers must be.
local formic = require("formic")
local compare = require("spec.compare")
local rotate = require("spec.pass_rotation")
local support = require("spec.support")

-- luacheck: no max line length

---Expects every callback to compile, and to do what Lua does.
local function same(source, backend, ticks)
  local difference, refusals, trace = rotate(0, function()
    return compare.run(source, backend, ticks)
  end)
  assert.same({}, refusals)
  assert.is_nil(difference)
  assert.is_nil(trace.problem)
end

local STENCILS = [[
model:space({ width = 50, height = 26, depth = 26, wrap = true, cell = { n = "u8", lit = "bool" } })
model:setup(function(world)
  for cell in world:cells() do cell.n, cell.lit = world:random(0, 3), world:chance(0.3) end
end)
model:cells(function(cell, world)
  local lit, far = cell:count(1, "lit", true), world:cell(cell.x + 2, cell.y - 1, cell.z + 1)
  cell.lit = lit > 5 and lit < 9 or cell.z == 0 and cell:neighbours4(1):where("n", 2):any()
  cell.n = far.n
end)
]]

local HEAD = [[
model:space({ width = 6, height = 4, depth = 5, wrap = WRAP, cell = { n = "u8" }, rock = function(x, y, z) return x + y == 2 * z end })
local state = { v = "f64", n = "u8" }
local Ant = model:kind("ant", { capacity = 2000, state = state })
local Cow = model:kind("cow", { capacity = 120, solid = true, state = state })
local Bird = model:kind("bird", { capacity = 400, continuous = true, heading = true, state = state })
local function who(v, member, dx, dy, dz)
  return (v * 31 + (member and (member.z * 4 + member.y) * 6 + member.x + member.n or 1) + (dx or 0) + 2 * (dy or 0) + 4 * (dz or 0)) % 100003
end
model:setup(function(world)
  for i = 1, 200 do
    local x, y, z = world:random_empty()
    world:spawn(i % 9 == 0 and Cow or Ant, x, y, z, { n = i % 3 })
    if i % 4 == 0 then world:spawn(Bird, x + 0.5, y + 0.25, z + world:random(), { n = i % 30, heading = i * 5, pitch = i * 7 }) end
  end
end)
]]

local ONE_AT_A_TIME = [[
model:drive(Ant, { order = "shuffled" }, function(self, world)
  self:move(world:random(-1, 1), world:random(-1, 1), world:random(-1, 1))
  self.v = who(self.v, self:pick(Ant, 0)) + self:count(Ant, 1, "n", 1) + self:count4(Ant, 2)
  if world:chance(0.1) then self:clone() elseif world:chance(0.1) then self:die() end
end)
model:drive(Cow, { order = "shuffled" }, function(self, world)
  self:move(0, world:random(-1, 1), world:random(-1, 1))
  self:kill(self:pick(Ant, 0, "n", 2))
  for cell, dx, dy, dz in self:cells(2):in_line() do self.v = who(self.v, cell:entities(Cow):pick(), dx, dy, dz) end
  self.v = self.v + self:count(Cow, 1, "n", self.n)
end)
]]

local TOGETHER = [[
model:drive(Bird, function(self, world)
  local v = who(self.v, self:ahead(1.5, 45)) + self:neighbours(Ant, 2):in_cone(100):count() + self:cell():count4(2, "n", 1)
  for other, dx, dy, dz in self:neighbours(Bird, 1.5) do v = who(v, other, dx, dy, dz) end
  local prey = self:nearest(Ant, 3, "n", 1)
  if prey then self:face(prey) end
  self.v = v
  self:forward(0.8)
  world:set(self.x, self.y, self.z + 1, "n", 1)
  if world:chance(0.1) then self:spawn_at(Cow, self:random_empty(1)) end
end)
]]

local MISTAKES = [[
model:space({ width = 3, height = 3, depth = 3, wrap = true })
local Ant = model:kind("ant", { capacity = 2, continuous = true, heading = true })
model:setup(function(world) world:spawn(Ant, 1, 1, 1) end)
model:drive(Ant, function(self, world)
  local case = world.seed
  if case == 1 then self:move(1, 0)
  elseif case == 2 then self:move(1, 0, 0 / 0)
  elseif case == 3 then self:move_to(1, 1)
  elseif case == 4 then world:cell(self.x, self.y)
  elseif case == 5 then world:cell(self.x, self.y, self.z / 0)
  elseif case == 6 then self:face(0, 0, self.z / 0)
  elseif case == 7 then self:spawn_at(Ant, 1, 1, {})
  else self:cell():neighbours(case * 100):count() end
end)
]]

describe("a space with a depth", function()
  after_each(support.close_worlds)

  it("has its stencils worked out for many cells at once", function()
    local listing = support.formic({ "info", support.model_file(support.model(STENCILS)), "--ir" }).stdout
    assert.matches("cell,[^\n]* lanes=32", listing)
    same(support.model(STENCILS), "native", 2)
  end)

  it("compiles turns that move, breed and look for others", function()
    same(support.model(HEAD:gsub("WRAP", "true") .. ONE_AT_A_TIME .. TOGETHER), "native", 4)
  end)

  it("runs a `together` layer on a device", function()
    same(support.model(HEAD:gsub("WRAP", "false") .. TOGETHER), "opencl", 4)
  end)

  it("words a missing or a wrong z alike on every back end", function()
    local said = {}
    for _, backend in ipairs({ "lua", "native" }) do
      local world = formic.open_string(support.model(MISTAKES), { backend = backend, threads = 1 })
      said[backend] = {}
      for case = 1, 8 do
        local ok, problem = pcall(world.step, world:reset(case))
        assert.is_false(ok)
        said[backend][case] = tostring(problem):match("[^\n]*")
      end
      world:close()
    end
    assert.matches("dz must be a number too, got nil", said.lua[1])
    assert.same(said.lua, said.native)
  end)

  it("agrees with Lua on a random model", function()
    same(require("spec.random_cubes")(3), "native", 3)
  end)
end)
