-- Writes random models with networks: directed or not, within a kind and between two, with hubs, births, deaths and
-- rewiring. A few misuse a link or fill a link kind, and so end in an error.
-- luacheck: no max line length

-- In a statement, $L is a link kind that `self` can follow, $O the kind at its other end, and $I one that leads to `self`.
-- stylua: ignore start
local GRAMMAR = {
  small = { "0", "1", "2", "world:random(0, 4)", "(self.id % 3)" },
  other = { "self:linked($L):pick()", "world:each($O):pick()", "world:each($O):pick()", 'self:linked($L):max_by("w")', "world:each($O):min_by(by_id)" },
  set = { "self:linked($L)", "self:linked($L)", "self:linked_from($I)", "<set>:where(<test>)", "<set><near>" },
  near = { "" },
  test = { '"mood", "ill"', '"on"', '"w", <small>', '"n", <small>', '"to", self', '"id", self.friend', "is_strong", "function(other, link) return link.w + other.n > self.n % 5 end", "function(other) return other.id > self.id end" },
  key = { '"n"', '"w"', '"trust"', '"on"', '"id"', "weigh", "function(_, link) return link.id % 7 + #link.log end", "function(other, link) return link.from == other and link.pair[1] or link.to.n end" },
  number = {
    "<small>", "self:degree($L)", "<set>:count()", "<set>:count(<test>)", "(<set>:any(<test>) and 1 or 0)", "(<set>:all(<test>) and 1 or 0)",
    "<set>:sum(<key>)", "whole(<set>:mean(<key>))", "whole(<set>:sd(<key>))", "(<set>:min(<key>) or 1)", "(<set>:max(<key>) or 1)",
    "(<set>:pick() or self).n", "(<set>:pick(<key>) or self).id", "(<set>:min_by(<key>) or self).id", "weigh(<set>:max_by(<key>))",
    "(<set>:sample(2)[2] or self).n", "(<set>:sorted(<key>)[1] or self).id", "(<set>:shuffled()[1] or self).id", "#<set>:values(<key>)", '(<set>:tally("mood").ill or 0)',
    "weight_of(self:link_to($L, (<other>)))", "<total>", "G.total",
  },
  total = { "world:count(<link>)", 'world:count(<link>, "on")', 'world:count(<link>, "w", world:random(0, 4))', 'world:sum(<link>, "w")', 'world:sum(<link>, "trust", "on")', 'whole(world:mean(<link>, "trust"))', "world:count(<link>, has_ill_end)", 'world:sum(<link>, "id")', "weight_of(world:each(<link>):pick())", 'weight_of(world:each(<link>):max_by("trust"))' },
  link = { "Knows", "Follows", "Member", "Owes" },
  fields = { "", ", { w = <small> }", ", { w = whole(<number>) % 9, on = true, trust = world:random() }", ", { pair = { 1, <small> }, log = { 3 } }" },
  mistake = { "self:linked(A)", "self:count(Knows, 1)", 'self:linked($L):sum("both")', 'self:linked($L):sum("nn")', 'self:linked($L):sum("to")', "self:link_to($L, 3)", "self:link_to(Member, self)", "self:linked_from(Owes):count() + self:degree(Owes)", "self:linked($L):within(-1)" },
  looks = {
    "self.n = whole(self.n + <number>) % 97", "self.n = whole(<number> + <number>) % 7", "self.friend = <other>", 'self.mood = <set>:any("mood", "ill") and world:chance(0.5) and "ill" or "well"',
    "for other, link in <set> do\nself.n = (self.n * 3 + other.n + link.w + link.id) % 89\nend",
    "for other in <set> do\nif other.n > 3 then\nself.friend = other\nbreak\nend\nend",
    "for _, link in self:linked($L) do\nfor second, onward in link.from:linked(Knows) do\nself.n = (self.n + second.n + (onward == link and 1 or 0)) % 83\nend\nend",
    "if <number> % 2 < 1 then\n<looks>\nelse\n<looks>\nend", "if world:random() < 0.0007 then\nlocal _ = <mistake>\nend",
  },
  acts = {
    "<looks>", "self:link($L, (<other>)<fields>)", "self:link($L, <other>)", "if world:chance(0.3) then\nself:unlink($L, <other>)\nend",
    "if world:chance(0.3) then\nself:unlink($L, self:linked($L):pick())\nself:link($L, world:each($O):pick()<fields>)\nend",
    "for other, link in self:linked($L) do\nif (link.w + world.tick) % 5 == 0 then\nself:unlink($L, other)\nend\nend",
    "for other in self:linked($L) do\nif world:chance(0.1) then\nself:unlink($L, other)\nself:link($L, other<fields>)\nself:link($L, world:each($O):pick())\nend\nend",
    "if world:chance(0.1) and world:count(A) + world:count(B) < ROOM then\nself:spawn(<kind>)\nend", "if world:chance(0.03) then\nself:die()\nend",
    "if world:chance(0.03) then\nself:kill(<other>)\nend", "Rewire:after(2 * world:random(), self:linked(<to_a>):pick())", "<meet>(self, world:each(A):pick(), { n = <small> })", "<meet>(self, self:linked(<to_a>):pick())",
    "if <number> % 2 < 1 then\n<acts>\nelse\n<acts>\nend",
  },
  free = {
    "<acts>", "<acts>", "local made = self:link($L, (<other>)<fields>)\nif made then\nmade.w = made.id % 5\nmade.log:push(self.n)\nend",
    "for other, link in <set> do\nlink.w, other.n = other.n % 9, link.w\nend", "for _, link in <set> do\nif world:chance(0.1) then\nG.total = G.total + (link:die() and 1 or 0) + (link:die() and 5 or 0)\nend\nend",
    "for other in self:linked($L) do\nif world:chance(0.02) then\nself:kill(self:linked($L):pick())\nend\nself.n = (self.n + other.id) % 50\nend",
    "local held = self:linked($L)\n<acts>\nself.n = (held:count() + (held:pick() or self).id) % 61", "G.total = G.total + (self:unlink($L, <other>) and 1 or 0)",
    "if world:chance(0.1) and world:count(A) + world:count(B) < ROOM then\nself:link($L, world:spawn($O<place>)<fields>)\nend",
  },
  of_link = {
    "self.w = (self.w + self.from.n + self.to.id) % 9", "self.trust = (self.trust + world:random()) / 2", "self.on = self.from.mood == self.to.mood", "self.log:push(self.to.n)",
    "self.pair[world:random(2)] = self.id % 100", "self.w = (self.from:degree(Knows) + <total>) % 9", 'self.w = self.from:linked(Knows):sum("w") % 9',
    "self.w = weight_of(self.from:link_to(Follows, self.from:linked(Knows):pick())) % 9", "if world:chance(0.2) then\n<of_link>\nend",
  },
  link_acts = { "<of_link>", "<of_link>", "if world:chance(0.05) then\nself:die()\nend", 'world:increase("total", self.w)' },
  link_free = {
    "<link_acts>", "<link_acts>", "self.from.n, self.to.n = self.to.n, self.from.n", "if world:chance(0.01) then\nself.to:die()\nend",
    "if world:chance(0.1) then\nself:die()\nself.from:link(Knows, world:each(A):pick(), { w = self.w })\nend",
    "if world:chance(0.1) then\nlocal other = world:each(<link>):pick()\nif other then\nother:die()\nend\nend",
  },
  applied = {
    "other.n = (other.n + args.n) % 50", "if self:degree($L) < 6 then\nself:link($L, other, { w = args.n })\nend", "self:unlink($L, other)",
    "local link = self:link_to($L, other) or self:link($L, other)\nif link then\nlink.w = (link.w + 1) % 9\nlink.log:push(args.n)\nend",
    "local link = self:link_to($L, other)\nif link and link.w > 2 then\nlink:die()\nend", "if world:chance(0.05) then\nother:die()\nend",
  },
  kind = { "A", "B" },
  place = { "" },
}

local SPACES = {
  { "", "", near = { "" }, place = { "" } },
  { "model:space({ width = 9, height = 7, wrap = true })", "", near = { ":within(3)", ":in_line()" }, place = { ", world:random(0, 8), world:random(0, 6)" } },
  { "model:space({ width = 9, height = 7 })", ", continuous = true, heading = true", near = { ":within(3.5)", ":in_line()", ":in_cone(170)" }, place = { ", world:uniform(0, 9), world:uniform(0, 7)" } },
  { 'model:space({ width = 9, height = 8, wrap = true, shape = "hex" })', "", near = { ":within(3)", ":in_line()" }, place = { ", world:random(0, 8), world:random(0, 7)" } },
  { "model:space({ width = 5, height = 4, depth = 3, wrap = true })", ", continuous = true, heading = true", near = { ":within(2)", ":in_line()", ":in_cone(170)" }, place = { ", world:uniform(0, 5), world:uniform(0, 4), world:uniform(0, 3)" } },
}

-- By kind: the link kinds that it can follow, each with the kind that it finds, and those that lead to it.
local WAYS = {
  A = { outward = { "Knows A", "Knows A", "Follows A", "Member B", "Owes B" }, inward = { "Knows", "Follows", "Member" }, to_a = { "Knows", "Follows" }, meet = { "Meet", "Heed" } },
  B = { outward = { "Member A" }, inward = { "Member", "Owes" }, to_a = { "Member" }, meet = { "Join" } },
}

local HEAD = [[
local formic = require("formic")
local model = formic.model("links")
%s
local PEOPLE, CAPACITY = %d, %d
local ROOM = PEOPLE + 30
local OF_ENTITY = { n = "u8", friend = "id", mood = { "well", "ill" }, both = "u8" }
local OF_LINK = { w = "u8", trust = "f32", on = "bool", both = "u8", pair = formic.array("u8", 2), log = formic.ring("u8", 3) }
local A = model:kind("a", { capacity = 4 * ROOM, state = OF_ENTITY%s })
local Knows = model:link("knows", { from = A, capacity = CAPACITY, state = OF_LINK })
local B = model:kind("b", { capacity = 4 * ROOM, state = OF_ENTITY%s })
local Follows = model:link("follows", { from = A, directed = true, capacity = 20000, state = OF_LINK })
local Member = model:link("member", { from = A, to = B, capacity = 20000, state = OF_LINK })
local Owes = model:link("owes", { from = A, to = B, directed = true, capacity = 20000, state = OF_LINK })
local G = model:globals({ total = "u32" })
local Rewire = model:event("rewire", { target = A, capacity = 20000 })
local function whole(x) return x == x and math.floor(x) or 0 end
local function by_id(entity) return entity.id end
local function is_strong(_, link) return link.w > 1 end
local function has_ill_end(link) return link.from.mood == "ill" or link.to.mood == "ill" end
local function weigh(other, link) return other and other.n + link.w or 0 end
local function weight_of(link) return link and link.w + 1 or 0 end
]]

local SETUP = [[
model:setup(function(world)
for i = 1, PEOPLE do
world:spawn(i % 4 == 0 and B or A<place>, { n = i % 11, mood = i % 5 == 0 and "ill" or "well" })
end
local hub, club = world:get(2), world:get(8)
for self in world:each(A) do
self:link(Knows, world:each(A):pick(), { w = world:random(0, 8), on = world:chance(0.5) })
self:link(Follows, world:each(A):pick(), { trust = world:random() })
self:link(Member, world:each(B):pick(), { w = <small> })
self:link(Owes, world:each(B):pick(), { w = <small>, on = true })
if PEOPLE > 100 or world:chance(0.3) then
hub:link(Knows, self, { w = <small> })
self:link(Follows, hub)
club:link(Member, self)
end
end
end)]]
-- stylua: ignore end

---@param options? { together?: boolean } With it, every layer that has turns is `together`, and none acts.
return function(seed, options)
  local random, one_of = require("spec.dice")(seed)
  local space, on_device, own = SPACES[seed % #SPACES + 1], options and options.together, {}
  local function expand(template)
    return (
      template:gsub("<([%a_]+)>", function(rule)
        return expand(one_of(own[rule] or space[rule] or GRAMMAR[rule]))
      end)
    )
  end
  local function statements(count, rule, kind)
    local lines = {}
    own = WAYS[kind]
    for i = 1, count do
      local link, other = one_of(own.outward):match("(%a+) (%a)")
      local text = expand("<" .. rule .. ">"):gsub("%$(%u)", { L = link, O = other, I = one_of(own.inward) })
      lines[i] = "do\n" .. text .. "\nend"
    end
    return table.concat(lines, "\n")
  end

  local people = random(8) == 1 and 720 or 20 + random(20) -- the first makes hubs of several runs
  local parts = { HEAD:format(space[1], people, random(8) == 1 and 2 * people or 20000, space[2], space[2]) }
  local function add(format, ...)
    parts[#parts + 1] = format:format(...)
  end
  local function drive(driven, kind, rules)
    local order = on_device and "together" or one_of({ "together", "together", "shuffled", "ordered" })
    local newborns = order ~= "together" and driven == kind and random(4) == 1 and ", newborns = true" or ""
    local body = statements(3, rules[on_device and 1 or order == "together" and 2 or 3], kind)
    add('model:drive(%s, { order = "%s"%s }, function(self, world)\n%s\nend)', driven, order, newborns, body)
  end

  for name, link in ("Meet Knows, Heed Follows, Join Member"):gmatch("(%a+) (%a+)") do
    add('local %s = model:action("%s", { target = A, args = { n = "u8" },', name, name:lower())
    local applied = expand(("do\n<applied>\nend\n"):rep(2)):gsub("%$L", link)
    add("apply = function(self, other, args, world)\n%sreturn world:chance(0.7)\nend })", applied)
  end
  add(
    "model:on(Rewire, function(world, self)\nif world:chance(10 / PEOPLE) then\n%s\nend\nend)",
    statements(1, "free", "A")
  )
  add("%s", expand(SETUP))
  drive("A", "A", { "looks", "acts", "free" })
  drive(one_of(GRAMMAR.link), "A", { "of_link", "link_acts", "link_free" })
  local kind = one_of(GRAMMAR.kind)
  add("model:step(function(world)\nfor self in world:each(%s) do\nif world:chance(10 / PEOPLE) then", kind)
  add("%s\nend\nend\nend)", statements(2, "free", kind))
  drive("B", "B", { "looks", "acts", "free" })
  add('model:measure("links", function(world)\nreturn %s\nend)', expand("<total> + <total>"))
  return table.concat(parts, "\n") .. "\nreturn model\n"
end
