-- Links as a model uses them: views, sets, verbs and drivers.
require("formic")
local compare = require("spec.compare")
local support = require("spec.support")

-- People have the ids 1 to 6, and `n` ten times that. Clubs are 7 and 8.
local HEAD = [[
local Person = model:kind("person", { capacity = 50, state = { n = "i32", both = "u8" }, memory = { secret = "u8" } })
local Club = model:kind("club", { capacity = 5, state = { n = "i32", chair = "id" } })
local Knows = model:link("knows", { from = Person, capacity = 15,
  state = { w = "i32", both = "u8", sort = { "kin", "work" }, log = formic.list("u8", 4) } })
local Follows = model:link("follows", { from = Person, directed = true, capacity = 30, state = { w = "i32" } })
local Member = model:link("member", { from = Person, to = Club, capacity = 30 })
local Funds = model:link("funds", { from = Person, to = Club, directed = true, capacity = 30 })
local function ids(set) return table.concat(set:values("id"), " ") end
local function same(expected, actual)
  if expected ~= actual then error(("expected %s, got %s"):format(tostring(expected), tostring(actual)), 2) end
end
local function cast(world) return world:get(1), world:get(2), world:get(3), world:get(4), world:get(5), world:get(6) end
model:setup(function(world)
  for i = 1, 8 do world:spawn(i <= 6 and Person or Club, { n = 10 * i }) end
  local a, b, c, d = cast(world)
  d:link(Knows, a, { w = 4 }) a:link(Knows, b, { w = 2, sort = "work" })
  c:link(Knows, a, { w = 3, log = { 7, 8 } }) b:link(Knows, c, { w = 5 })
  a:link(Follows, b, { w = 1 }) b:link(Follows, a, { w = 2 }) c:link(Follows, a, { w = 3 })
  a:link(Member, world:get(8)) world:get(7):link(Member, a) b:link(Member, world:get(7)) c:link(Funds, world:get(7))
end)
]]

local function model(declarations)
  return support.model(HEAD .. declarations)
end

local STEP = "model:step(function(world) local a, b, c, d, e, f = cast(world)\n%s\nend)"

---Runs some code as middleware, on the reference back end.
local function holds(code)
  support.open(model(STEP:format(code)), { backend = "lua", threads = 1 }):step(1)
end

---Runs layers for some ticks, and then checks the result in a measure.
local function leaves(layers, ticks, code)
  local check = "\nmodel:measure('ok', function(world) local a, b, c, d, e, f = cast(world)\n%s\nreturn true end)"
  assert.is_true(support.open(model(layers .. check:format(code))):step(ticks):measure("ok"))
end

after_each(support.close_worlds)

describe("a link", function()
  it("has its ends, an id of its own and its fields", function()
    holds([[
      local link = d:link_to(Knows, a)
      same(a, link.from) same(d, link.to) same(1, link.id) same(4, link.w) same("kin", link.sort)
      same(link, a:link_to(Knows, d))
      same(false, link == a:link_to(Knows, b) or link == a or link == 1 or a == link)
      same(c, c:link_to(Follows, a).from) same(7, c:link_to(Follows, a).id) same(nil, a:link_to(Follows, c))
      same(a, world:get(7):link_to(Member, a).from)
      same(nil, a:link_to(Knows, a)) same(nil, a:link_to(Knows, nil))
      link.w = 9 link.log:push(5)
      same(9, a:link_to(Knows, d).w) same(5, a:link_to(Knows, d).log[1]) same(8, a:link_to(Knows, c).log[2])
      same('knows { id = 1, from = 1, to = 4, both = 0, log = { 5 }, sort = "kin", w = 9 }', tostring(link))
      same(true, link:die()) same(false, link:die()) same(nil, a:link_to(Knows, d)) same(9, link.w)
      same("knows", Knows.name) same(15, Knows.capacity)]])
  end)

  it("is counted, summed and gone through as an entity is", function()
    holds([[
      same("1 2 3 4", ids(world:each(Knows))) same(4, world:count(Knows)) same(1, world:count(Knows, "sort", "work"))
      same(14, world:sum(Knows, "w")) same(4, world:mean(Knows, "w", "sort", "kin")) same(18, world:sum(Follows, "id"))
      same(3, world:count(Knows, function(link) return link.from == a end))
      same("3 4", ids(world:each(Knows):where("to", c))) same(5, world:each(Knows):max_by("w").w)
      a:die()
      same("4", ids(world:each(Knows))) same(5, world:sum(Knows, "w")) same(4, world:each(Knows):pick().id)
      same(0, world:count(Follows)) same(1, world:count(Member)) same(0, a:degree(Knows))]])
  end)
end)

describe("self:linked", function()
  it("goes by the other's id, and follows direction", function()
    holds([[
      same("2 3 4", ids(a:linked(Knows))) same("2 3 4", ids(a:linked_from(Knows))) same("", ids(f:linked(Knows)))
      same("2", ids(a:linked(Follows))) same("2 3", ids(a:linked_from(Follows)))
      same("7 8", ids(a:linked(Member))) same("1 2", ids(world:get(7):linked(Member)))
      same("7", ids(c:linked(Funds))) same("3", ids(world:get(7):linked_from(Funds)))
      same(3, a:degree(Knows)) same(1, a:degree(Follows)) same(2, world:get(7):degree(Member))
      for other, link in a:linked(Knows) do same(other.id, link.w) same(link, other:link_to(Knows, a)) end]])
  end)

  it("has the methods of a set, by the other's fields or else the link's", function()
    holds([[
      local set = a:linked(Knows)
      same(90, set:sum("n")) same(9, set:sum("w")) same(3, set:mean("w")) same(1, set:sd("w"))
      same(2, set:min("w")) same(40, set:max("n")) same(2, set:count("sort", "kin")) same("3", ids(set:where("n", 30)))
      same(true, set:any("w", 4)) same(false, set:all("sort", "kin")) same(2, set:tally("sort").kin)
      same(290, set:sum(function(other, link) return other.n * link.w end))
      same("4", ids(set:where("sort", "kin"):where(function(_, link) return #link.log == 0 end)))
      same("3", ids(c:linked(Knows):where("from", a):where("id", 1):pick():linked(Knows):where("to", c)))
      local other, link = set:max_by("w")
      same(d, other) same(1, link.id) same(2, select(2, set:min_by("n")).w)
      same(b, set:pick(function(_, each) return each.sort == "work" end))
      same(d, set:sorted(function(_, each) return -each.w end)[1]) same(3, #set:shuffled()) same(2, #set:sample(2))
      same(a, set:values("from")[3])]])
  end)

  it("does not meet links that are made later, and skips those removed", function()
    holds([[
      local held, met = a:linked(Knows), ""
      for other in held do
        met = met .. other.id
        if other == b then a:unlink(Knows, c) a:link(Knows, c) a:link(Knows, e) a:unlink(Knows, b) end
      end
      same("24", met) same("4", ids(held)) same(1, held:count()) same(d, held:pick())
      same("3 4 5", ids(a:linked(Knows)))
      met = ""
      for other in a:linked(Knows):where("w", 0) do met = met .. other.id e:die() end
      same("3", met)
      for other in a:linked(Knows) do same(true, a:unlink(Knows, other)) end
      same(0, a:degree(Knows))]])
  end)

  it("measures offsets in a space", function()
    local world = support.open(support.model([[model:space({ width = 10, height = 10, wrap = true })
      local Bird = model:kind("bird", { capacity = 9, continuous = true, heading = true, state = { seen = "u32" } })
      local Knows = model:link("knows", { from = Bird, capacity = 9 })
      model:setup(function(world)
        local first = world:spawn(Bird, 0.5, 0.5, { heading = 270 })
        for _, at in ipairs({ { 9.5, 0.7 }, { 0.2, 5 }, { 2, 2 } }) do
          first:link(Knows, world:spawn(Bird, at[1], at[2]))
        end
      end)
      model:drive(Bird, function(self)
        local set = self:linked(Knows)
        self.seen = set:within(3):sum("id") * 100 + set:in_line():sum("id") * 10 + set:in_cone(60):sum("id")
      end)]]))
    assert.equal(652, world:step(1):entities("bird")[1].seen)
  end)

  it("serves a hub as it does any other, also while the hub is rewired", function()
    local world = support.open(support.model([[
      local Node = model:kind("node", { capacity = 40001, state = { n = "f64" } })
      local Tie = model:link("tie", { from = Node, capacity = 20000 })
      model:setup(function(world)
        local hub = world:spawn(Node)
        for i = 1, 40000 do hub:link(Tie, i % 2 == 0 and world:spawn(Node) or world:spawn(Node) and nil) end
      end)
      model:step(function(world)
        local hub = world:get(1)
        for other in hub:linked(Tie) do
          hub:unlink(Tie, other)
          hub:link(Tie, world:get(other.id - 1))
        end
      end)
      model:drive(Node, function(self)
        for other in self:linked(Tie) do
          self.n = self.n + other.id + other:linked(Tie):count() + other:linked(Tie):pick().id % 2 * (self.id - 1)
        end
      end)]]))
    local n = support.column(world:step(1), "node", "n")
    assert.same({ 20000 * 20001 + 20000, 20001, 0, 20001, 0 }, { n[1], n[2], n[3], n[40000], n[40001] })
  end)

  it("meets just those of a list made at the call that are still linked, whatever the loop does to a hub", function()
    local world = support.open(support.model([[
      local Node = model:kind("node", { capacity = 3000 })
      local Tie = model:link("tie", { from = Node, directed = true, capacity = 3000 })
      local G = model:globals({ met = "u32" })
      local function link_id(_, link) return link.id end
      model:setup(function(world)
        local hub = world:spawn(Node)
        for _ = 2, 3000 do world:spawn(Node):link(Tie, world:chance(0.7) and hub or nil) end
      end)
      model:step(function(world)
        local hub = world:get(1)
        local set = hub:linked_from(Tie)
        local others, links, place = set:values("id"), set:values(link_id), 0
        local function next_left()
          repeat
            place = place + 1
            local other = world:get(others[place])
            local link = other and other:link_to(Tie, hub)
          until place > #others or link and link.id == links[place]
          return links[place]
        end
        for other, link in set do
          assert(link.id == next_left() and other.id == others[place])
          G.met = G.met + 1
          local near, far = world:get(other.id + world:random(-2, 3)), world:each(Node):pick()
          if near and near ~= hub and world:chance(0.05) then near:die() elseif near then near:unlink(Tie, hub) end
          far:link(Tie, hub)
        end
        assert(next_left() == nil)
      end)
      model:measure("met", function() return G.met end)]]))
    assert.is_true(world:step(3):measure("met") > 3000)
  end)

  it("makes no garbage in a driver", function()
    local source = support.model([[
      local Node = model:kind("node", { capacity = 2000, state = { n = "i32" } })
      local Tie = model:link("tie", { from = Node, capacity = 6000, state = { w = "i32" } })
      model:setup(function(world)
        for _ = 1, 2000 do world:spawn(Node) end
        for _ = 1, 6000 do world:each(Node):pick():link(Tie, world:each(Node):pick()) end
      end)
      local function strong(_, link) return link.w > 2 end
      model:drive(Node, function(self)
        local n = self:linked(Tie):where(strong):sum("w") + self:degree(Tie)
        for other, link in self:linked(Tie) do n = n + other:link_to(Tie, self).w + link.to.n end
        self.n = n % 100
      end)
      model:drive(Node, { order = "shuffled" }, function(self, world)
        if self:unlink(Tie, self:linked(Tie):pick()) then self:link(Tie, world:each(Node):pick(), { w = 1 }) end
      end)
      model:drive(Tie, function(link) link.w = (link.from.n + link.to.n + 1) % 7 end)
      model:measure("heap", function() collectgarbage("stop") return collectgarbage("count") end)]])
    local world = support.open(source, { backend = "lua", threads = 1 })
    local before = world:step(40):measure("heap")
    local bytes = (world:step(40):measure("heap") - before) * 1024 / (40 * 2000)
    assert.is_true(bytes < 4, bytes .. " for each node and tick") -- the least object has 16
  end)
end)

describe("link and unlink", function()
  it("say at once whether they took effect", function()
    holds([[
      same(12, e:link(Knows, f, { w = 1 }).id)
      same(nil, f:link(Knows, e, { w = 2 })) same(1, e:link_to(Knows, f).w)
      same(nil, e:link(Knows, e)) same(nil, e:link(Knows, nil))
      same(13, a:link(Follows, c).id) same(true, a:unlink(Follows, c)) same(false, a:unlink(Follows, c))
      same(3, c:link_to(Follows, a).w) same(false, a:unlink(Knows, nil))
      same(true, world:get(7):unlink(Member, b))
      f:die()
      same(nil, d:link(Knows, f)) same(nil, f:link(Knows, d))]])
  end)

  it("ignore the link that follows an entity, as other verbs do", function()
    leaves(
      [[local Tag = model:action("tag", { target = Person, args = { n = "u8" },
        apply = function(_, other) other.n = 1 end })
      ]]
        .. STEP:format([[Tag(a, a:linked(Follows):pick()) e:link(Knows, a:linked(Follows):pick())
      a:unlink(Knows, a:linked(Follows):pick()) a:kill(a:linked(Knows):max_by("w"))]]),
      1,
      [[
      same(1, b.n) same("3 5", ids(b:linked(Knows))) same(0, b:link_to(Knows, e).w) same(nil, d)]]
    )
  end)

  it("wait for the end of a `together` layer, where the second of two is refused", function()
    leaves(
      [[model:drive(Person, function(self, world)
      if self.id >= 5 then self:link(Knows, world:get(11 - self.id), { w = self.id, log = { self.id } }) end
      if self.id == 1 then for other in self:linked(Knows) do self:unlink(Knows, other) end end
      self.n = self:degree(Knows)
    end)]],
      1,
      [[
      same(3, a.n) same(0, a:degree(Knows)) same(0, e.n) same(2, world:count(Knows)) same(true, e.refused ~= f.refused)
      local winner, link = e.refused and 6 or 5, e:link_to(Knows, f)
      same(winner, link.w) same(winner, link.log[1]) same(false, a.refused)]]
    )
  end)

  it("leave a newborn none of the links of the dead", function()
    leaves(
      [[model:drive(Person, function(self) if self.id == 2 then self:die() end end)
      model:step(function(world) world:spawn(Person) end)]],
      2,
      [[
      same("3 4", ids(a:linked(Knows))) same(0, world:get(9):degree(Knows)) same(1, c:degree(Knows))
      same(c, a:link_to(Knows, c).to) same("1", ids(world:get(7):linked(Member)))]]
    )
  end)

  for _, order in ipairs({ "together", "ordered" }) do
    it("are undone with the `apply` that called them, in a layer that is " .. order, function()
      local layers = [[local Try = model:action("try", { target = Person, args = { keep = "bool" },
      apply = function(self, other, args)
        local link = self:link_to(Knows, other)
        link.w = link.w + 100 link.log:push(1)
        if not args.keep then self:unlink(Knows, other) other:link(Knows, self, { w = -1 }) end
        local made = other:link(Follows, self, { w = self:degree(Knows) })
        if not args.keep then self:link_to(Follows, other):die() other:die() else made.w = made.w + 10 end
        return args.keep
      end })
      model:drive(Person, { order = "%s" }, function(self, world)
        if self.id == 3 then Try(self, world:get(1)) Try(self, world:get(2), { keep = true }) end
      end)]]
      leaves(
        layers:format(order),
        1,
        [[
        same("2 3 4", ids(a:linked(Knows))) same(3, a:link_to(Knows, c).id) same(3, a:link_to(Knows, c).w)
        same(2, #a:link_to(Knows, c).log) same("2 3", ids(a:linked_from(Follows))) same(2, a:degree(Member))
        same(105, b:link_to(Knows, c).w) same("5 6 7 12", ids(world:each(Follows))) same(12, b:link_to(Follows, c).w)]]
      )
    end)
  end
end)

describe("a driver of links", function()
  it("sees the others as they were, if `together`", function()
    leaves(
      [[model:drive(Knows, function(link, world)
      link.w = link.from:linked(Knows):sum("w") + link.to.n
      if link.id == 2 then link:die() end
    end)]],
      1,
      [[same("49 39 37", table.concat(world:each(Knows):values("w"), " ")) same("3", ids(b:linked(Knows)))]]
    )
  end)

  it("has full access otherwise, and passes over links that are new or gone", function()
    leaves(
      [[model:drive(Knows, { order = "ordered" }, function(link, world)
      link.w, link.from.n = link.from.n, link.from.n + 1
      if link.id == 1 then link.to:link(Knows, world:get(5), { w = -1 }) world:get(2):die() end
    end)]],
      1,
      [[same("10 11 -1", table.concat(world:each(Knows):values("w"), " ")) same(12, a.n)]]
    )
  end)

  it("takes several link kinds in one order, and newborns", function()
    leaves(
      [[local G = model:globals({ turns = "u32" })
    model:drive({ Knows, Follows }, { order = "shuffled", newborns = true }, function(link, world)
      G.turns, link.w = G.turns + 1, 7
      if link.id == 5 then link.from:link(Knows, world:get(6)) end
    end)]],
      1,
      [[same(8, G.turns) same(35, world:sum(Knows, "w")) same(21, world:sum(Follows, "w"))]]
    )
  end)
end)

describe("a misuse of links", function()
  ---@param cases string[] Some code, then part of its error, and so on.
  local function refuses(layer, cases)
    local code = "local function refused(try, text) local _, said = pcall(try) same(true, "
      .. "tostring(said):find(text, 1, true) ~= nil or tostring(said) .. ', not ' .. text) end "
    for i = 1, #cases, 2 do
      code = code .. ("refused(function() %s end, %q)\n"):format(cases[i], cases[i + 1])
    end
    local world = support.open(model(layer:format(code .. 'error("all were")')), { backend = "lua", threads = 1 })
    support.raises(": all were", world.step, world)
  end

  it("is named under full access", function()
    -- stylua: ignore
    refuses(STEP, {
      "a:linked(Person)", 'linked needs a link kind from model:link, got the kind "person"',
      "a:count(Knows, 1)", "needs a space",
      "world:spawn(Knows)", 'spawn needs a kind from model:kind, got the link kind "knows"',
      "world:get(7):linked(Knows)", "linked cannot be called on a club: a knows link joins a person and a person",
      "world:get(7):linked(Funds)", "a funds link points from a person to a club; use linked_from",
      "world:get(7):link(Funds, a)", "call it on the person",
      "a:link(Member, b)", "link needs a club at the other end of a member link, got a person",
      "a:link(Knows, 2)", "link needs an entity, got 2",
      "a:unlink(Knows, a:link_to(Knows, b))", "unlink needs an entity, got a knows link",
      "a:link(Knows, e, { ww = 1 })", 'a knows link has no field "ww"; did you mean "w"?',
      "a:link(Knows, e, { w = 0.5 })", "0.5 does not fit knows.w",
      "a:link(Knows, e, 1)", "the fields of a knows link must come as a table",
      'a:linked(Knows, "n", 1)', "linked takes no filter",
      'a:degree(Knows, "n", 1)', "takes no filter",
      'f:linked(Knows):sum("both")', 'both a person and a knows link have a field "both"',
      'a:linked(Knows):where("srt", "kin")', 'neither a person nor a knows link has a field "srt"; did you mean "sort"',
      'a:linked(Knows):count("sort", "kim")', '"kim"',
      'a:linked(Knows):sum("to")', '"to" is of type entity',
      'a:linked(Knows):sum("log")', "knows.log",
      "a:linked(Knows):within(1)", "`within` needs a space",
      "world:each(Knows):within(1)", "within goes by offsets",
      "a:linked(Knows):any(function(other) a:unlink(Knows, other) end)", "may look and draw, but not write",
      "a:linked(Knows):any(function(_, link) link:die() end)", "may look and draw, but not write",
      "a:link_to(Knows, b).to = c", "`to` of a knows link cannot be written; a link keeps its ends",
      "return a:link_to(Knows, b).x", 'a knows link has no field or verb "x"',
      'return a:link_to(Knows, b).sort == "kim"', 'knows.sort is never "kim"',
      "world:get(7).chair = a:link_to(Knows, b)", "a knows link does not fit club.chair",
      "a:kill(a:link_to(Knows, b))", "kill needs an entity, got a knows link",
    })
  end)

  it("is named in a `together` driver", function()
    -- stylua: ignore
    refuses("model:drive(Person, function(self) local other, link = self:linked(Knows):pick()\n%s\nend)", {
      "link.w = 1", "cannot write `w` of a link that is not the driver's own",
      "link.log:push(1)", "cannot write `log` of a link",
      "link:die()", "cannot make a link die",
      "link.from.n = 1", "cannot write `n` of another entity",
      "other:link(Knows, self)", "cannot make another entity link",
      "if self:link(Knows, other) then return end", "this action is buffered",
      'self:linked(Knows):sum("secret")', "person.secret is memory",
    })
    -- stylua: ignore
    refuses("model:drive(Knows, function(link)\n%s\nend)", {
      "link.to.n = 1", "cannot write `n` of another entity",
      "link.to:unlink(Knows, link.from)", "cannot make another entity unlink",
      "return link.to.secret", "person.secret is memory",
      "if link:die() then return end", "this action is buffered",
    })
  end)

  it("is named in an `apply`, a measure and a declaration", function()
    support.fails(
      model([[local Ask = model:action("ask", { target = "self", apply = function(self)
        self:linked(Knows) --!
      end }) model:drive(Person, function(self) Ask(self) end)]]),
      "linked is not allowed in an action's `apply`"
    )
    support.fails(
      model([[local verb = "deg" .. ("REE"):lower()
      local Ask = model:action("ask", { target = "self", apply = function(self)
        self.n = self[verb](self, Knows) --!
      end }) model:drive(Person, function(self) Ask(self) end)]]),
      'the action "ask" was not known to use links'
    )
    support.fails(
      model('model:measure("m", function(world) world:each(Knows):pick():die() end) --!'),
      "die is not allowed in a measure"
    )
    support.fails(model("model:drive({ Person, Knows }, function() end) --!"), "write a model:drive for each")
    support.fails(model('model:action("cut", { target = Knows, apply = print }) --!'), 'got the link kind "knows"')
    support.fails(
      model([[local Small = model:link("small", { from = Person, capacity = 3 })
      model:drive(Person, function(self, world)
        self:link(Small, world:get(1)) --!
      end)]]),
      'link kind "small" passed its capacity of 3'
    )
  end)
end)

describe("random models with networks", function()
  for seed = 1, 2 do
    it("give one result on `lua` and `native`, with seed " .. seed, function()
      local difference, refusals = compare.run(require("spec.random_links")(seed), "native", 5)
      assert.is_nil(difference)
      assert.same({}, refusals)
    end)
  end
end)
