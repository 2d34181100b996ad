-- The usual slips of a modeller get advice, in the same words on every back end.
require("formic")
local Engine = require("formic.engine.engine")
local Failure = require("formic.base.failure")
local support = require("spec.support")

local HEAD = [[
model:space({ width = 9, height = 9, cell = { n = "u8" } })
local Cow = model:kind("cow", { capacity = 9, continuous = true, heading = true,
  state = { age = "u8", fat = "u8", pal = "id", q = formic.list("u8", 5), ids = formic.list("id", 5) } })
local Farm = model:kind("farm", { capacity = 9, memory = { fat = "u8" } })
local Feed = model:action("feed", { target = Cow, apply = function() end })
local KINDS, LIST = { Cow, Farm }, { 1, 2 }
local function add(_, a, b) return a + b end
local STACK = { push = add, move_to = add }
local CALLABLE = setmetatable({}, { __call = function() end })
local function numbered(list) return ipairs(list) end
local function drop(list) return list:pop(1) end
local function aged(parent, age) parent:clone({ age = age }) end
model:setup(function(world)
  world:spawn(Cow, 1, 1, { pal = 2, q = { 7, 8 } })
  world:spawn(Farm, 2, 2)
end)
]]

local IF_ID = "; if it is an `id`, find its entity with world:get"

-- Those without words are no mistakes. The cow has the id 1, and its pal is the farm.
local CASES = {
  { "self.q:pop(1)", "too many arguments to pop(); remove(i) takes out" },
  { "drop(self.q)", "too many arguments to pop()" },
  { "self.q:shift(1)", "too many arguments to shift()" },
  { "self.q:push(1, 2)", "too many arguments to push(value); push one value at a time" },
  { "self.q:insert(1, 2, 3)", "too many arguments to insert(i, value)" },
  { "self.q:remove(1, 2)", "too many arguments to remove(i)" },
  { "self.q:clear(1)", "too many arguments to clear()" },
  { "self.q:find(7, 2)", "too many arguments to find(value)" },
  { "self.q:sample(1, 2)", "too many arguments to sample(n)" },
  { "self:neighbours(Cow, 5)\n:in_cone(5, 60)\n:count()", "in_cone(angle); the reach is the radius of the verb" },
  { "for _ in self:cells(2):in_line(2) do end", "too many arguments to in_line()" },
  { "local near = self:cells(2) near:within(1, 2)", "too many arguments to within(r)" },
  { "self:here(Cow):count('age', 1, 2)", "count takes one test" },
  { "self.ids:push(self:neighbours(Farm, 5):pick()) self.q:push(self.q:max_by()) assert(#self.q == 3)" },
  { "assert(STACK:push(1, 2) == 3 and self:cell():count(1, 'n', 0) > 0)" },

  { "for _ in ipairs(self:cells(1)) do end", "a set is no list or function; write `for member in set do`" },
  { "for _ in pairs(self:cells(1)) do end", "a set is no list or function" },
  { "for _ in numbered(self:cells(1)) do end", "a set is no list or function" },
  { "for _ in LIST do end", "write `for _, item in ipairs(list) do`" },
  { "local list = { 1 } for _ in list do end", "write `for _, item in ipairs(list) do`" },
  { "for _ in CALLABLE do end" },

  { "self.age = self.pal.age", "a number value" .. IF_ID },
  { "local pal = self.pal self.age = pal.age", "a number value" .. IF_ID },
  { "self:move_to(self.pal)", "move_to needs an entity, a cell, or x and y, got 2" .. IF_ID },
  { "self:face(self.pal)", "face needs an entity, a cell, or x and y, got 2" .. IF_ID },
  { "self:towards(self.pal)", "got 2" .. IF_ID },
  { "self.ids:push(2) self:move_to(self.ids:pick())", "move_to would take an id and its index for x and y" },
  {
    "local ids = self.ids ids:push(2)\nself:face(ids\n:where(function() return true end):max_by())",
    "face would take",
  },
  { "self.ids:push(2) local id = self.ids:pick() self:move_to(id and world:get(id))" },
  { "self:move_to(self.q:max_by())" },
  { "local near = self:cells(1) self:move_to(near:pick())" },
  { "self.ids:push(2) assert(STACK:move_to(self.ids:pick()) == 3)" },
  { "self:kill(self.pal)", "kill needs an entity, got 2" .. IF_ID },
  { "Feed(self, self.pal)", "must be a cow, got 2" .. IF_ID },

  { "self:spawn(KINDS[self.id], { age = 1 }) self:count(KINDS[self.id], 1, 'fat', 1)" },
  { "self:spawn(KINDS[self.pal], { age = 1 })", 'a farm has no field "age"' },
  { "self:count(KINDS[self.pal], 1, 'age', 1)", 'a farm has no field "age"' },
  { "self:count(KINDS[self.pal], 1, 'fat', 1)", "farm.fat is memory" },
  { "self:neighbours(KINDS[self.pal], 5):sum('age')", 'a farm has no field "age"' },
  { "self.age = world:get(self.pal).fat", "farm.fat is memory" },
}
local WITH_FULL_ACCESS = {
  { "world:get(1):clone({ age = 0 })" },
  { "world:get(2):clone({ age = 0 })", 'a farm has no field "age"' },
  { "aged(world:get(2), nil) aged(world:get(2), 1)", 'a farm has no field "age"' },
}

local DEEP_HEAD = [[
model:space({ width = 3, height = 3, depth = 3 })
local Cow = model:kind("cow", { capacity = 20 })
local Knows = model:link("knows", { from = Cow, capacity = 9, state = { w = "f32" } })
local Wean = model:event("wean", { target = Cow })
local Scent = model:channel("scent", {})
model:on(Wean, function() end)
model:setup(function(world) world:spawn(Cow, 1, 1, 1) end)
]]
local NEWBORN = "got true; only world:spawn gives the newborn"
local WITH_LINKS_AND_DEPTH = {
  { "world:mean_path(Knows, 'w')", "mean_path takes no weight" },
  { "world:clustering(Knows, 'w')", "clustering takes no weight" },
  { "self:clustering(Knows, function() return 1 end)", "clustering takes no weight" },
  { "self:link(Knows, self:clone())", NEWBORN },
  { "Wean:after(1, self:spawn(Cow))", NEWBORN },
  { "self:link(Knows, world:spawn(Cow, 0, 0, 0)) assert(world:mean_path(Knows) == 1)" },
  { "Knows(self, self)", 'the link kind "knows" cannot be called; make a link with self:link' },
  { "Wean(self)", 'the event "wean" cannot be called; schedule it' },
  { "Cow({})", 'the kind "cow" cannot be called; make an entity with world:spawn' },
  { "Scent(1, 1, 1)", 'the channel "scent" cannot be called' },
  { "Scent:deposit(self.x, self.y, 1)", "the space has a depth, so deposit takes x, y, z and then the amount" },
}

---@return string[] errors For each case, which the seed chooses.
local function errors_on(backend, layer, cases)
  local lines = { layer }
  for seed, case in ipairs(cases) do
    lines[#lines + 1] = ("if world.seed == %d then %s end"):format(seed, case[1])
  end
  local source = support.model(table.concat(lines, "\n") .. " end)")
  local engine, errors = Engine.open_empty({ path = "model", source = source, backend = backend, threads = 1 }), {}
  local placement = engine.backends:placement(engine.outline.layers[1])
  assert.equal(backend, placement.backend, placement.reason)
  for seed in ipairs(cases) do
    engine:reset(seed)
    local ok, problem = pcall(engine.step, engine, 1)
    errors[seed] = ok and "" or tostring(Failure.of(problem)):gsub("%l+ '%l+' %((a number value)%)", "%1")
  end
  engine:close()
  return errors
end

local function check(layer, cases, backends)
  local expected = errors_on("lua", layer, cases)
  for i, case in ipairs(cases) do
    assert.is_truthy(case[2] and expected[i]:find(case[2], 1, true) or expected[i] == (case[2] or ""), expected[i])
  end
  for _, backend in ipairs(backends) do
    assert.same(expected, errors_on(backend, layer, cases))
  end
end

describe("a slip", function()
  it("in a driver gets the same advice everywhere", function()
    check(HEAD .. "model:drive(Cow, function(self, world)", CASES, { "native", "opencl" })
  end)

  it("in the fields of a clone is an error only for a kind that lacks them", function()
    check(HEAD .. "model:step(function(world)", WITH_FULL_ACCESS, { "native" })
  end)

  it("with links, events or a depth gets the same advice everywhere", function()
    check(
      DEEP_HEAD .. 'model:drive(Cow, { order = "ordered" }, function(self, world)',
      WITH_LINKS_AND_DEPTH,
      { "native" }
    )
  end)

  it("that needs a depth says so", function()
    for _, read in ipairs({ "self.z", "self.pitch", "self:cell().z", "world.depth" }) do
      local source = HEAD .. "model:drive(Cow, function(self, world) return " .. read .. " end)"
      support.raises("that needs a space with a `depth`", function()
        support.open(support.model(source)):step(1)
      end)
    end
  end)

  it("that replaces a declaration is told how to call it", function()
    local function loading(text)
      return support.open(support.model(text)):close()
    end
    support.raises("`model:step(function(world) ... end)`", loading, "function model:step() end")
    support.raises("`model:setup(function(world) ... end)`", loading, "model.setup = function() end")
    loading("model.params = model:params({ n = 1 }) assert(model.params.n == 1)")
    loading("model.size = 3 function model:area() return self.size ^ 2 end assert(model:area() == 9)")
  end)
end)
