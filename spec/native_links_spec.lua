-- Links in compiled code, against the `lua` back end. spec/networks_spec.lua has what the answers must be.
require("formic")
local Engine = require("formic.engine.engine")
local compare = require("spec.compare")
local support = require("spec.support")

-- `note` folds an answer into a number, so a layer's hash shows them all. The first person is a hub of several runs.
-- The people's capacity is large enough for their fields to be fetched ahead.
local HEAD = [[
model:space({ width = 9, height = 7 })
local of_person = { v = "f64", n = "u8", both = "u8" }
local Person = model:kind("person", { capacity = 70000, continuous = true, heading = true, state = of_person })
local Club = model:kind("club", { capacity = 9, state = { v = "f64" } })
local state = { w = "u8", on = "bool", both = "u8", log = formic.ring("u8", 3) }
local Knows = model:link("knows", { from = Person, capacity = 4000, state = state })
local Owes = model:link("owes", { from = Person, to = Club, directed = true, capacity = 2000, state = state })
local G = model:globals({ v = "f64" })
local function note(v, a, b, c)
  return (v * 31 + (a ~= a and 7 or a == true and 5 or a or 3) + (b or 0) * 2 + (c or 0) * 4) % 100003
end
local function who(v, other, link)
  return note(v, other and other.id, link and link.id)
end
local function weigh(other, link)
  return other.n + link.w
end
model:setup(function(world)
  for i = 1, 700 do
    local one = world:spawn(i % 100 == 0 and Club or Person, i % 9, i % 7)
    if i % 100 ~= 0 then
      one.n = i % 5
      one:link(Knows, world:get(1), { w = i % 4, log = { i % 9 } })
      one:link(Knows, world:each(Person):pick(), { w = i % 3, on = true })
      one:link(Owes, world:each(Club):pick(), { w = 1 })
    end
  end
end)
]]

local function driver(kind, order, body)
  local format = 'model:drive(%s, { order = "%s" }, function(self, world)\n%s\nend)\n'
  return format:format(kind, order, body)
end

---Expects every callback to compile, and to do what Lua does.
local function same(layers, backend)
  local difference, refusals, trace = compare.run(support.model(HEAD .. layers), backend, 2)
  assert.same({}, refusals)
  assert.is_nil(difference)
  assert.is_nil(trace.problem)
  return trace
end

local READS = [[
local near = self:linked(Knows)
local v = note(self.v, self:degree(Knows), near:count("on"), near:where("to", self):sum("n"))
v = note(note(v, near:any("n", 3), near:max("v")), near:in_cone(170):within(4):mean(weigh), 0.9 ^ near:count("w", 1))
v = who(who(who(v, near:pick()), near:in_line():pick("w")), near:min_by(weigh))
for other, link in near do
  v = note(v, link == other:link_to(Knows, self), link.from.n, link.log:sum())
end
for club in self:linked(Owes) do
  v = note(v, club:linked_from(Owes):sum("n"), world:count(Knows, "on"), world:count(Owes) / Owes.capacity)
end
self.v, self.n = v, v % 5 - v % 1
]]

local LINK_READS = [[
self.w = (self.w + self.from.n + self.to:linked(Knows):sum("w")) % 4
self.log:push(self.from:degree(Owes))
if world:chance(0.02) then self:die() end
]]

local CHURN = [[
model:step(function(world)
  for _ = 1, 20 do
    local link = world:each(Knows):pick()
    link:die()
    G.v = who(G.v, link.to, link.from:link(Knows, world:each(Person):pick(), { w = link.w }))
  end
  world:each(Person):where("n", 4):pick():die()
end)
]]

local MORTAL = [[
if self.id > 1 and world:chance(0.03) then self:die() elseif world:chance(0.03) then self:spawn(Person) end
]]

describe("compiled links", function()
  it("are read as in Lua, while layers of every order make and remove them", function()
    same(
      [[
      local Meet = model:action("meet", { target = Person, apply = function(self, other, _, world)
        local link = self:link_to(Knows, other) or self:link(Knows, other)
        if link then link.w = (link.w + self:degree(Knows)) % 4 end
        if link and link.w == 3 then link:die() end
        return world:chance(0.6)
      end })
      ]]
        .. driver("Person", "together", READS .. MORTAL .. [[
          if world:chance(0.1) then self:unlink(Knows, near:pick()) end
          if world:chance(0.1) then self:link(Knows, (world:each(Person):pick()), { log = { 1, 2 } }) end
          if world:chance(0.1) then Meet(self, near:pick()) end]])
        .. driver("Knows", "together", LINK_READS)
        .. driver(
          "Owes",
          "shuffled",
          "self.to.v = note(self.to.v, self.id) if self.id % 50 == 0 then self.to:die() end"
        )
        .. driver("Person", "shuffled", MORTAL .. [[
          local held = self:linked(Knows)
          for other, link in held do
            if world:chance(0.05) then
              G.v = who(note(G.v, self:unlink(Knows, other), link.w), other, self:link(Knows, other))
              self:link(Knows, world:each(Person):pick())
            elseif other.id > 1 and world:chance(0.01) then
              G.v = note(G.v, self:kill(other), self:degree(Knows))
            end
          end
          if world:chance(0.1) then Meet(self, world:each(Person):pick()) end
          G.v = who(note(G.v, held:count(), held:sum("w"), self:degree(Knows)), held:pick())
          G.v = who(G.v, held:sample(3)[2], held:sorted("w")[1])]])
        .. CHURN
        .. 'model:measure("w", function(world) return world:each(Knows):sum(function(link) return link.to.n end) end)',
      "native"
    )
  end)

  it("of a hub are hidden from a held set if they are newer, and from an `apply` that has killed it", function()
    same(
      [[
      local function is(expected, actual) if expected ~= actual then error("a wrong answer") end end
      local Slay = model:action("slay", { target = Person, args = { keep = "bool" }, apply = function(self, hub, args)
        local link, degree = self:link_to(Knows, hub), self:degree(Knows)
        self:kill(hub)
        is(degree - 1, self:degree(Knows)) is(0, hub:degree(Knows))
        is(nil, self:link_to(Knows, hub)) is(nil, hub:link_to(Knows, self)) is(nil, self:link(Knows, hub))
        is(false, self:unlink(Knows, hub)) is(false, link:die())
        return args.keep
      end })
      model:step(function(world)
        local hub = world:get(1)
        if not hub then return end
        local held, all = hub:linked(Knows), world:count(Knows)
        local newest = held:max(function(_, link) return link.id end)
        for left = 692, 1, -1 do
          is(left, held:count()) is(true, held:any()) is(math.min(left, 3), #held:sample(3))
          local other, link = held:pick()
          if left % 2 == 0 then for first, its in held do other, link = first, its break end end
          G.v = who(G.v, other, link)
          is(true, link.id <= newest) is(false, Slay(other, hub)) is(true, hub:unlink(Knows, other))
          hub:link(Knows, other)
        end
        is(0, held:count()) is(false, held:any()) is(nil, (held:pick())) is(692, hub:degree(Knows))
        for leaf = 2, 99 do
          local length, steps = world:route(Knows, hub, world:get(leaf))
          is(1, length) is(leaf, steps[1].id)
        end
        is(true, Slay(world:get(2), hub, { keep = true })) is(all - 692, world:count(Knows))
        while world:each(Knows):any() do
          local oldest = world:each(Knows):min("id")
          for link in world:each(Knows) do is(oldest, link.id) link:die() break end
        end
      end)]],
      "native"
    )
  end)

  it("are taken back where a layer bails out", function()
    local layer = driver(
      "Person",
      "ordered",
      [[
      self:unlink(Knows, self:linked(Knows):pick())
      local made = self:link(Knows, self.id % 5 == 0 and world:spawn(Person, 0, 0) or nil, { w = 2 })
      for _, link in self:linked(Owes) do link.w = link.w + 1 end
      if made and self.id % 3 > 0 then made.to:die() end
      if self.id % 7 == 0 then self:die() end
      local seen = {}
      for i = 1, self.id == 650 and 3000 or 2 do seen["k" .. i] = i end
      self.v = seen.k1]]
    )
    assert.is_string(compare.with_heap(4096, same, layer, "native").bail_outs[1])
  end)

  it("are read in a kernel, while the CPU changes them and entities are born and die on either side", function()
    same(
      driver("Person", "together", READS)
        .. CHURN
        .. driver("Person", "together", MORTAL)
        .. driver("Knows", "together", LINK_READS),
      "opencl"
    )
  end)

  it("leave a layer that changes them on the CPU, and say why", function()
    local source = support.model(HEAD .. driver("Person", "together", "self:unlink(Knows, self)"))
    local _, refusals = compare.trace(source, { backend = "opencl", ticks = 0 })
    assert.matches("`unlink` has no compiled form on a device", refusals[1], 1, true)
  end)

  it("fail in Lua's words", function()
    local cases = {
      "self:linked(Person)",
      "self:count(Knows, 1)",
      "self:linked_from(Owes)",
      "self:link(Owes, self)",
      "self:link_to(Knows, 3)",
      "self:link(Knows, self, 3)",
      "self:link(Knows, self, { w = -1 })",
      'self:linked(Knows):sum("both")',
      'self:linked(Knows):sum("nn")',
      'self:linked(Knows):sum("to")',
      'world:sum(Knows, "from")',
      'self:linked(Knows):where("to", true)',
      "self:kill(self:link_to(Knows, self:linked(Knows):pick()))",
      "self.v = self:link_to(Knows, self:linked(Knows):pick())",
      "for _, link in self:linked(Knows) do link.log[9] = 1 end",
      "for other in world:each(Person) do for third in world:each(Person) do other:link(Knows, third) end end",
    }
    local lines, reports = {}, {}
    for i, case in ipairs(cases) do
      lines[i] = ("if world.seed == %d then %s end"):format(i, case)
    end
    local source = support.model(HEAD .. driver("Person", "ordered", table.concat(lines, "\n")))
    for _, backend in ipairs({ "lua", "native" }) do
      local engine = Engine.open_empty({ path = "model", source = source, backend = backend, threads = 1 })
      local placement = engine.backends:placement(engine.backends:layers()[1])
      assert.equal(backend, placement.backend, placement.reason)
      reports[backend] = {}
      for seed, case in ipairs(cases) do
        engine:reset(seed)
        local ok, problem = pcall(engine.step, engine, 1)
        assert.is_false(ok, case)
        reports[backend][seed] = tostring(problem)
      end
      engine:close()
    end
    assert.same(reports.lua, reports.native)
  end)
end)
