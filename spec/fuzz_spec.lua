-- Calls every verb with wrong arguments, in every kind of callback. Errors are fine; a crash or a hang is not.
local support = require("spec.support")

local SEEDS = tonumber(os.getenv("FORMIC_FUZZ_SEEDS")) or 8

local JUNK = [[
local JUNK = {
  0, 1, 3, -1, 0.5, -0.0, -1e-300, 255, 256, 2 ^ 31, -2 ^ 31, 2 ^ 32, 2 ^ 53, -2 ^ 63, 1e308, 1 / 0, -1 / 0, 0 / 0,
  true, false, "", "n", "n", "size", "mood", "calm", "friend", "x", "\0", 1LL, select,
  {}, { n = 1 }, { n = -1 }, { 1, 2 }, { size = 0 / 0 }, { friend = 2 ^ 53 }, { mood = "calm" }, { target = "cell" },
}
]]

local VERBS = support.model(JUNK .. [==[
local p = model:params({ wrap = true })
local FIELDS = { n = "u8", size = "f32", mood = { "calm", "angry" }, friend = "id" }
model:space({ width = 9, height = 5, wrap = p.wrap, cell = FIELDS, rock = function(x, y) return x == y end })
local g, scent, call = model:globals(FIELDS), model:channel("scent", { radius = 2 }), model:rally("call", {})
local kinds = {
  model:kind("a", { capacity = 2000, state = FIELDS, solid = true }),
  model:kind("b", { capacity = 2000, memory = FIELDS, continuous = true, heading = true }),
  model:kind("c", { capacity = 2000, solid = true, continuous = true }),
}
local links = {
  model:link("d", { from = kinds[1], capacity = 4000, state = FIELDS }),
  model:link("e", { from = kinds[1], to = kinds[2], directed = true, capacity = 4000 }),
}
local actions, CALLS = {}, {}

-- Each call is right but for a few of its parts. A letter stands for a receiver or an argument: see `fitting`.
for name, letters in ([=[neighbours:ekn neighbours4:eknfn count:eknfn count4:ekn nearest:ekn nearest4:eknfn pick:eknfn
  pick4:ekn distance:ee random_empty:en random_empty4:en cell:e cells:en cells4:en move:enn move_to:enn die:e uuid:e
  spawn:ekt spawn_at:eknnt kill:ee entities:ck neighbours:cn neighbours4:cn count:cnfn count4:cnfn cell:wnn get:wn
  set:wnnfn add:wnnfn spawn:wknnt random:wnn uniform:wnn normal:wnn random_empty:w contains:wnn each:wk count:wkfn
  sum:wkf mean:wkffn count_cells:wfn sum_cells:wffn deposit:snnn deposit:snnnn sample:snn gradient:snn total:s
  swap:ee clone:et increase:wfn turn:en forward:en towards:ee towards:enn face:ec ahead:enn
  here:ek cells:w where:vfn where:vu within:vn in_line:v in_cone:vn count:v any:vu all:vfn sum:vf sd:vu max:vf tally:vf
  mean_heading:vf max_by:vf pick:v pick:vf sample:vn shuffled:v sorted:vf values:vu nearest:eknu mean:wkuu loop:v
  linked:el linked_from:el degree:el link_to:ele link:elet link:ele unlink:ele each:wl count:wlfn sum:wlf
  write:efn write:cfn write:gfn read:ef read:cf read:gf act:aeet act:aect]=]):gmatch("(%S+):(%a+)") do
  CALLS[#CALLS + 1] = { name = name, letters = letters }
end

local function any(list) return list[math.random(#list + (#list == 0 and 1 or 0))] end

-- What a call returns joins the things to call next, and to call them with.
local function abuse(calls, world, entity, cell, other)
  local fitting = {
    w = { world }, e = { entity }, c = { cell }, k = kinds, l = links, a = actions, s = { scent, call }, g = { g },
    n = { 0, 1, 2, 3 }, f = { "n", "size", "friend" }, t = { {}, { n = 1 } },
    v = {}, u = { type, function(member) return member.n end },
  }
  local things, worked = { world, g, scent, kinds[1], actions[1], entity or g, other }, 0
  local function attempt()
    local chosen, parts = any(CALLS), {}
    for i = 1, 6 do
      local roll = math.random(16)
      parts[i] = any(roll == 1 and things or roll <= 3 and JUNK or roll > 4 and fitting[chosen.letters:sub(i, i)] or {})
    end
    if chosen.name == "write" then
      parts[1][parts[2]] = parts[3]
    elseif chosen.name == "read" then
      return parts[1][parts[2]]
    elseif chosen.name == "loop" and type(parts[1]) == "cdata" then
      for member in parts[1] do things[#things + 1] = member end
    elseif chosen.name == "act" then
      return parts[1](parts[2], parts[3], parts[4])
    else
      return any(fitting[chosen.letters:sub(1, 1)])[chosen.name](unpack(parts, 1, 6))
    end
  end
  for _ = 1, calls do
    local ok, first = pcall(attempt)
    if ok and type(first) == "cdata" then
      local shown = tostring(first)
      table.insert(shown == "a set" and fitting.v or shown:find("^cell") and fitting.c or fitting.e, first)
      things[#things + 1] = first
    end
    worked = worked + (ok and 1 or 0)
  end
  return worked
end

for i, target in ipairs({ "self", "cell", kinds[1] }) do
  actions[i] = model:action("act" .. i, { target = target, args = FIELDS, apply = function(source, party, args, world)
    return abuse(20, world, math.random(2) == 1 and source or party, party, args) % 2 == 0
  end })
end
model:before(function(world)
  for _, kind in ipairs(kinds) do
    for _ = world:count(kind), 3 do world:spawn(kind, world:random(0, 8), world:random(0, 4)) end
  end
  for entity in world:each(kinds[1]) do entity:link(links[1], world:each(kinds[1]):pick()) end
  abuse(400, world, world:get(world:random(9)), world:cell(1, 0))
end)
for _, kind in ipairs(kinds) do
  for _, order in ipairs({ "together", "shuffled" }) do
    model:drive(kind, { order = order, actions = 1e5 }, function(self, world) abuse(20, world, self, self:cell()) end)
  end
end
for _, order in ipairs({ "together", "shuffled" }) do
  model:drive(links[1], { order = order, actions = 1e5 }, function(it, world) abuse(5, world, it.to, nil, it) end)
end
model:cells({ actions = 1000 }, function(cell, world) abuse(5, world, nil, cell) end)
model:diffuse()
model:measure("worked", function(world) return abuse(200, world, world:get(world:random(9)), world:cell(2, 1)) end)
]==])

local HOST = JUNK
  .. [[
local formic, source, seed = require("formic"), io.read("*a"), tonumber(arg[1])
math.randomseed(seed)
local function junk() return JUNK[math.random(#JUNK + 3)] end

-- A tick may still fail as a whole, when a sum does not fit its cell.
local world, worked = formic.open_string(source, { seed = seed, threads = 3, params = { wrap = seed % 2 == 0 } }), 0
for _ = 1, 8 do
  local ok, problem = pcall(world.step, world)
  assert(ok or problem:find("^model:%d+: "), problem)
  worked = worked + (ok and world:measure("worked") or world:reset(math.random(1000)).tick)
end

for _, name in ipairs({ "measure", "entities", "cell", "reset", "hash" }) do
  for _ = 1, 20 do pcall(world[name], math.random(9) > 1 and world or junk(), junk(), junk()) end
end
local DECLARATIONS = {
  "model:space({ width = $, height = 3, wrap = $, cell = $ })",
  "model:space({ width = 3, height = 3, rock = $ })",
  "@ model:kind($, $)",
  "@ model:drive(model:kind('a', { capacity = $ }), { actions = $ }, function() end)",
  "@ model:kind('a', { capacity = 1, state = { [$] = $ } })",
  "@ model:action('a', { target = 'self', args = $, apply = type })",
  "@ model:channel('a', { radius = $ }) model:diffuse($)",
  "@ model:params({ a = $, b = { $, min = $ } })",
  "@ model:globals($) model:measure($, $)",
}
for _, pattern in ipairs(DECLARATIONS) do
  local text = pattern:gsub("@", "model:space({ width = 3, height = 3 })"):gsub("%$", function()
    return ("JUNK[%d]"):format(math.random(#JUNK + 3))
  end)
  local ok, opened = pcall(formic.open_string, source:match("^.-\n}\n") .. text .. " return model", { threads = 1 })
  assert(ok or opened:find("^model:%d+: "), opened)
  if ok then opened:step():close() end
  pcall(formic.open_string, "", { seed = junk(), params = junk(), backend = junk(), device = junk() })
end
print(worked)
]]

describe("wrong use of the Lua API", function()
  for seed = 1, SEEDS do
    it("does not crash the process, with seed " .. seed, function()
      local script = support.folder({ ["host.lua"] = HOST }) .. "/host.lua"
      local env = { LUA_PATH = package.path, LUA_CPATH = package.cpath }
      assert.is_true(tonumber(support.succeed({ "luajit", script, seed }, { stdin = VERBS, env = env })) > 10)
    end)
  end
end)
