-- Shows on the intermediate form that each pass fires where it may, and holds back where it must.
require("formic")
local Engine = require("formic.engine.engine")
local compare = require("spec.compare")
local rotate = require("spec.pass_rotation")
local support = require("spec.support")

-- luacheck: no max line length
local HEAD = [[
model:space({ width = 12, height = 9, cell = { moss = "u8", damp = "f32" } })
local FIELDS = { mass = "f64", age = "u8", size = "f32", sex = { "f", "m" } }
local Snail = model:kind("snail", { capacity = 400, state = FIELDS })
local Stone = model:kind("stone", { capacity = 400, state = FIELDS, solid = true })
local Spore = model:kind("spore", { capacity = 40000, state = FIELDS })
local Feed = model:action("feed", { target = "self", apply = function(snail) snail.mass = snail.mass + 1 snail:move(0, 0) end })
local Tax = model:action("tax", { target = Snail, apply = function(snail, other) snail.mass, other.mass = other.mass, snail.mass + 1 return other.age > 0 end })
local Slay = model:action("slay", { target = Snail, apply = function(_, other) other:die() return other.age > 0 end })
model:setup(function(world)
  for i = 1, 90 do
    local x, y = world:random_empty()
    world:spawn(({ Snail, Stone, Spore })[i % 3 + 1], x, y, { age = i % 4, size = 0.1, sex = i > 40 and "f" or "m" })
    world:cell(x, y).moss, world:cell(x, y).damp = i % 5, 0.1
  end
end)
]]

-- By pass: a pattern of the listing that shows its work, or begins with "no " if its absence does; the callbacks where
-- it fires; and those where it `holds` back. A callback begins with the kind that it drives, or "cells".
local CASES = {
  action_inlining = {
    "no = perform",
    "Snail: self.mass = self.mass / 2 Tax(self, self:pick(Snail, 2)) Tax(self, self) self.size = self.mass",
    holds = { "Snail: Feed(self)", "Snail: Slay(self, self:pick(Snail, 1))" },
  },
  filter_pushdown = {
    "each[^\n]*filter=",
    "Snail: for s in self:neighbours(Snail, 2) do if s.age == 1 and world:chance(0.5) then self.age = 1 self.mass = s.id end end",
    "Snail: for s in self:neighbours(Spore, 2) do if s.sex ~= self.sex then goto on end self.mass = s.id ::on:: end",
    holds = {
      "Snail: for s in self:neighbours(Snail, 2) do if world:chance(0.5) and s.age == 1 then self.mass = s.id end end",
      "Snail: for s in self:neighbours(Snail, 2) do if s.age == self.age then self.age = s.id % 4 end end",
      "Snail: for s in self:neighbours(Snail, 2) do if s.age == 1 then Tax(self, s) self.mass = s.id else break end end",
    },
  },
  search_unrolling = {
    "no = for ",
    "Snail: local n = 0 for i = 1, self.age % 4 do if world:cell(i, self.y).moss == 0 then break end n = i end self.mass = n",
    "Snail: local n = 0 for i = 1, 2 do for j = 1, 2 do if self.age == j then break end n = i + self.age end if n == 3 then break end end self.mass = n",
    holds = {
      "Snail: for i = 1, self.age do if world:cell(self.x, 0).moss == i then break end end",
      "Snail: local t = {} for i = 1, 3 do t[#t + 1] = self.mass + i if self.age == i then break end end self.mass = t[#t]",
    },
  },
  check_elimination = {
    "no = alive self",
    "Snail: if self.age > 8 then self:die() end self:move(1, 0)",
    holds = { "Snail: if self.age > 8 then self:kill(self:pick(Snail, 1)) end self:move(1, 0)" },
  },
  value_numbering = {
    "no = look.*= look",
    "Snail: local cell = self:cell() self.mass = cell.moss if self.age > 1 then self.size = cell.moss end",
    holds = {
      "Snail: local cell = self:cell() local was = cell.moss world:set(0, 0, 'moss', 1) self.mass = was + cell.moss",
      "Snail: local cell = self:cell() if self.age > 1 then goto on end self.size = cell.moss ::on:: self.mass = cell.moss",
    },
  },
  dead_code = {
    "no = fold",
    "Snail: local unused = world:count(Snail, 'age', 1)",
    holds = { "Snail: local unused = self:count(Spore, 1)" }, -- it fixes the bins of the index
  },
  loop_idioms = {
    "no = each",
    "Snail: local n = 0 for s in self:neighbours(Stone, 2) do if s.sex == self.sex then n = n + 1 end end self.mass = n",
    "Snail: local n = 0.1 for _ in self:neighbours(Stone, 2) do n = n + 1 end self.mass = n",
    "Snail: for _ in self:cell():entities(Stone) do return end self.mass = self.mass + 1",
    "Stone: local n = 0 for _ in self:neighbours(Stone, 2) do n = n + 1 end self:move(n % 2, 1) local s = self:pick(Stone, 3) self.mass = s and s.id or 0",
    holds = {
      "Snail: local n = 0 for s in self:neighbours(Stone, 2) do if s.size == 0.1 then n = n + 1 end end self.mass = n",
      "Snail: local n = 0 for s in self:neighbours(Stone, 2) do if s.age == n then n = n + 1 end end self.mass = n",
    },
  },
  stencil_unrolling = {
    "no = fold",
    "cells: cell.moss = cell:count4(2, 'damp', 0.1)",
    holds = { "cells: cell.moss = world:cell(1, 1):count(1, 'moss', cell.moss)" },
  },
  index_set_splitting = {
    "select interior",
    "cells: local most = 0 for other in cell:neighbours(1) do most = math.max(most, other.moss) end cell.moss = most % 7",
    holds = { "cells: local other = world:cell(cell.x + cell.moss, 0) cell.damp = other and other.damp or 0.1" },
  },
  move_inlining = {
    "place self",
    "Snail: self:move_to(self.age * 5, self.y - 1)",
    holds = { "Snail: self:move(1, self:count(Snail, 1) % 2)", "Stone: self:move(0, -1)" },
  },
  query_selection = {
    'method="[mctlop]%l+[^d"]"',
    "Snail: self.mass = self:count(Stone, 3, 'age', self.age)",
    "Snail: for spore in self:cell():entities(Spore) do self.mass = spore.id end",
    "Snail: self:move(1, 0) self.mass = self:count(Snail, 1, 'age', 2)",
    "Snail: self:move(1, 0) local s = self:pick(Snail, 0) self.mass = s and s.id or 0",
    "Stone: self:move(1, 0) for s in world:cell(self.x, 0):entities(Stone) do self.mass = s.id end",
    holds = {
      "Snail: self:move(1, 0) local s = self:pick(Snail, 0) or self:pick(Snail, 1) self.mass = s and s.id or 0",
    },
  },
  scalar_promotion = {
    "finally",
    "Snail: self.mass = self.mass / 2 if self.age == 1 then return end self.mass = self.mass + 3",
    holds = {
      "Snail: self.mass = self.mass + 1 self.size = world:sum(Snail, 'mass') % 9",
      "Snail: self.mass = self.mass / 2 Feed(self)",
    },
  },
  batching = {
    "batched",
    "Spore: if self.age == 3 then self:spawn_at(Spore, self.x + 1, 0) self:die() end",
    holds = { "Spore: if world:count(Spore) < 32 then self:spawn(Spore) end" },
  },
  position_promotion = {
    "variable=%$x_",
    "Stone: for d = -1, 1 do if self:move(d, 1) then self.mass = self.x elseif d == 0 then break end end self.size = self.y",
    holds = { "Stone: self:move(1, 0) self.mass = self.x", "Stone: if self:move(1, 0) then Feed(self) end" },
  },
  predictive_commoning = {
    "no %%(%d+)[^\n]*= get variable=%$best[^\n]*\n[^\n]*look %%%1,",
    "Snail: local best for c in self:cells(1) do if not best or c.moss + c.damp > best.moss + best.damp then best = c end end self.mass = best.x",
    holds = {
      "Snail: local best = self:cell() for c in self:cells(1) do world:set(c.x, c.y, 'moss', 2) if c.moss > best.moss then best = c end end self.mass = best.x",
    },
  },
  loop_versioning = {
    "unrolled",
    "Snail: for c, dx in self:cell():neighbours(1) do if c.moss == 4 then self.mass = self.mass + dx if dx > 0 then break end end end",
    holds = { "Snail: for c in self:cells(self.age) do self.mass = c.moss end" },
  },
  if_conversion = {
    "no \n *if ",
    "Snail: if self.age > 1 then world:set(self.x, self.y - 9, 'moss', world:random(0, 3)) self.mass = self.mass + 1 end",
    "Snail: local here = self:cell() if self.age > 1 and here.moss > 2 then self.mass = self.mass + 1 end",
    holds = {
      "Snail: local m = 0 if self.age > 1 then m = world:random(1, 6) m = self.age % m end self.mass = m",
      "Snail: local above = world:cell(self.x, self.y - 1) self.mass = above and above.moss or 0",
      "Snail: local best = 9 for i = 1, self.age do if self.sex == 'f' and i < best then best = i end end self.mass = best",
    },
  },
  strength_reduction = {
    "unit_steps",
    "Snail: self.age = world:random() >= 0.3 and 1 or 2",
    holds = { "Snail: self.age = world:random() >= self.size and 1 or 2" },
  },
  tabulation = {
    "no = pow",
    "Snail: self.mass = (1 - 0.15) ^ (self.age % 9 / 2)",
    holds = { "Snail: self.mass = 0.85 ^ self.size", "Snail: self.mass = self.age ^ (self.x + 0.5)" },
  },
  vectorisation = {
    "lanes=",
    "cells: for i = 1, 3 do if cell.moss > i and world:chance(0.5) then cell.damp = cell.damp + i end end",
    "cells: if cell.damp > 0.5 then while world:chance(0.5) do cell.damp = cell.damp / 2 end end",
    holds = {
      "cells: while world:chance(0.5) do cell.moss = 1 end",
      "Snail: self.mass = self.mass / 2 + 1 self:move(1, 0)",
      "cells: cell.moss = 0 for _ in cell:entities(Snail) do cell.moss = 1 end",
    },
  },
  independence = {
    "flat, independent",
    "cells: cell.moss = (cell.moss + 1) % 9",
    holds = { "cells: local t = { 1, 2 } t[cell.moss % 2 + 1] = 3 cell.moss = t[1] + cell.x" },
  },
  poll_hoisting = {
    "\n  poll[^\n]*\n[^\n]*= for",
    "Snail: for i = 1, 100 do self.mass = self.mass / 2 + i end",
    holds = {
      "Snail: for i = 1, 1e9 do self.mass = self.mass / 2 + i end",
      "Snail: for i = 1, 100 do self.mass = self.mass + self:count(Snail, i) end",
    },
  },
  draw_hoisting = {
    "ahead=2",
    "Snail: self.mass = world:random() - world:random()",
    "Snail: self.mass = world:normal(self:count(Snail, 1), self.age) if self.age == 3 then self.size = world:normal(0, 1) end",
    holds = { "Snail: self.mass = world:random() if self.age > 1 then return end self.size = world:random()" },
  },
  loop_fission = {
    "draw early",
    "Spore: self:move(world:random(-1, 1), 0) self.age = self:cell().moss",
    holds = { "Snail: assert(self.age < 200) self:move(world:random(-1, 1), 0)" },
  },
  turn_packing = {
    "slot_bits=24",
    "Spore: self.mass = self:cell().moss + self.age",
    holds = { "Snail: Feed(self) self.mass = self:cell().moss + self.age" },
  },
  prefetching = {
    "fetched",
    "Spore: self.size = self:cell().damp",
    holds = { "Snail: self.size = self:cell().damp" },
  },
}

local function layer(callback, order)
  local driven, body = callback:match("^(%a+): (.*)$")
  return driven == "cells" and ("model:cells(function(cell, world) %s end)\n"):format(body)
    or ("model:drive(%s, { order = '%s' }, function(self, world) %s end)\n"):format(driven, order or "shuffled", body)
end

local function shows_work(pattern, callback, order)
  local engine =
    Engine.open_empty({ path = "model", source = support.model(HEAD .. layer(callback, order)), backend = "lua" })
  local code = rotate(0, function()
    local request =
      { module = "formic.compile.requests.native", skipped = { [0] = true }, seconds = 60, listing = true }
    return engine.states:ask(request)
  end)
  engine:close()
  local listing = assert((code.listing .. "\n\n"):match("callback layer1.-\n\n"), callback)
  return (listing:find((pattern:gsub("^no ", ""))) == nil) == (pattern:find("^no ") ~= nil), listing
end

describe("the compiler's passes", function()
  local layers = {}
  for _, name in ipairs({ unpack(require("formic.compile.passes").names, 2) }) do
    local case = assert(CASES[name], name)
    it(name .. " fires where it may, and holds back where it must", function()
      for i = 2, #case do
        assert.is_true(shows_work(case[1], case[i]))
      end
      for _, callback in ipairs(case.holds) do
        assert.is_false(shows_work(case[1], callback))
      end
    end)
    for i = 2, #case do
      layers[#layers + 1] = layer(case[i])
    end
  end

  it("change no result where they fire", function()
    local difference, refusals, trace = compare.run(support.model(HEAD .. table.concat(layers)), "native", 4)
    assert.is_nil(difference)
    assert.same({}, refusals)
    assert.is_nil(trace.problem)
  end)

  it("set no variable in a round of a search that Lua would not reach, though another search lies within", function()
    -- Once the inner loop is written out, the outer one uses `n` as often as the whole callback did.
    local body = "Snail: local n = 0 if self.mass == 1 then n = 5 end for i = 1, 2 do for j = 1, 2 do "
      .. "if self.age == j then break end n = i end if self.age + 1 == i then break end end self.mass = n"
    assert.is_true(shows_work("no = for ", body))
    assert.is_nil((compare.run(support.model(HEAD .. layer(body)), "native", 1)))
  end)

  it("read no field of a cell that may lie past a wall", function()
    local WALK = "Snail: local c = self:cell() for d = 1, 30 do if c and c.moss < d then c = world:cell(%s) end end "
      .. "self.age = c and c.x or 0"
    local CARRIED = "no %%(%d+)[^\n]*= get variable=%$c_.*look %%%1,"
    assert.is_true(shows_work(CARRIED, WALK:format("d % 12, self.y")))
    assert.is_false(shows_work(CARRIED, WALK:format("self.x, self.y - d")))
  end)

  it("tabulate a function of a small count, and still work it out for a large one", function()
    local body = "Snail: self.mass = 0.99 ^ (self:count(Spore, self.age * 4) * 2)"
    local crowd = "model:before(function(world) for _ = 1, 300 do world:spawn(Spore, 5, 5) end end) "
    assert.is_true(shows_work("= constant_item.*= pow", body))
    assert.is_nil((compare.run(support.model(HEAD .. crowd .. layer(body)), "native", 1)))
  end)

  it("count by adding a condition, unless the variable was set after it was read", function()
    local LOOP = "Snail: local n = 0 for i = 1, 9 do if self.age < i then %s end end self.mass = n"
    local counts, stale = LOOP:format("n = n + 1"), LOOP:format("local m = n n = 5 self.size = n n = m + 1")
    assert.is_true(shows_work("no = select", counts))
    assert.is_nil((compare.run(support.model(HEAD .. layer(counts) .. layer(stale)), "native", 1)))
  end)

  it("read no constant array ahead of the test that guards its index", function()
    local body = "Snail: local k if self.age > 7 then k = self.age % 4 + 9 end for s in self:neighbours(Snail, 2) do "
      .. "if s.age ~= 1 then goto on end if not k then break end self.mass = self.mass + s.id * 0.9 ^ k ::on:: end"
    assert.is_true(shows_work("= each[^\n]*filter=.*= constant_item", body))
  end)

  it("leave a failed turn's fields and place as they stood", function()
    local failing = "Snail: self.mass = self.mass + 7.25 self:move_to(3, 4) self.age = self.age - 9 self.mass = 0"
    assert.is_true(shows_work("place self.*finally", failing))
    local function report(backend)
      return compare.trace(support.model(HEAD .. layer(failing)), { backend = backend, ticks = 1 }).report
    end
    assert.equal(report("lua"), report("native"))
    assert.matches("7.25", report("native"), 1, true)
  end)
end)

describe("an `ordered` driver", function()
  local function is_vectorised(body)
    return (shows_work("lanes=", "Snail: " .. body, "ordered"))
  end

  it("is vectorised only if no turn reaches another's row", function()
    assert.is_true(is_vectorised("self:move(1, 0) self.mass = self.mass / 2 + self.x"))
    assert.is_false(is_vectorised("self.mass = self.mass / 2 + world:sum(Snail, 'mass')"))
  end)
end)

describe("a table with many whole keys", function()
  local TALLY = "Snail: local t = %s for c in self:cells(1) do t[c.moss] = %s + 1 end self.mass = t[self.age] or 0 %s"
  local array = TALLY:format("{}", "(t[c.moss] or 0)", "for k, n in pairs(t) do self.size = k * n end")
  local update = TALLY:format("{ [0] = 0, 0, 0, 0, 0 }", "t[c.moss]", "")
  local mixed = TALLY:format("{ name = 1 }", "(t[c.moss] or 0)", "")

  it("is an array, unless it has other keys or gains none", function()
    assert.is_true(shows_work("set_item", array))
    assert.is_false(shows_work("set_item", update))
    assert.is_false(shows_work("set_item", mixed))
  end)

  it("gives what Lua gives", function()
    local difference, refusals = compare.run(support.model(HEAD .. layer(array) .. layer(update)), "native", 2)
    assert.is_nil(difference)
    assert.same({}, refusals)
  end)
end)

describe("drivers that go through the cells around them", function()
  for _, seed in ipairs({ 1, 3, 19 }) do
    it("give what Lua gives in random model " .. seed, function()
      local difference, refusals = compare.run(require("spec.random_walkers")(seed), "native", 6)
      assert.is_nil(difference)
      assert.same({}, refusals)
    end)
  end
end)

describe("short loops within one another", function()
  it("give what Lua gives in a random model", function()
    local difference, refusals = compare.run(require("spec.random_searches")(11), "native", 3)
    assert.is_nil(difference)
    assert.same({}, refusals)
  end)
end)
