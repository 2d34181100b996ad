-- The set of those to whom an entity is linked. Its members are `other, link`.
--
-- Links are made in order of id, and a loop passes over those that are gone. So the candidates that the verb fixed are
-- those below its `horizon`, the row that the next link would have had, and they need never be listed.
local checks = require("formic.compile.lower.checks")
local geometry = require("formic.compile.lower.set_geometry")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local links = require("formic.compile.lower.links")
local no_space = require("formic.language.no_space")
local numbers = require("formic.compile.lower.numbers")
local queries = require("formic.compile.lower.queries")
local rows = require("formic.language.verbs")
local sources = require("formic.compile.lower.set_sources")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

local LAST_ROW = 2 ^ 31 - 1

---A source. Its arguments are the three members of a formic.Way, the asker and the horizon.
local LINKED = {}

function LINKED.way(link, side, other)
  return { link = link, side = side, other = other }
end

function LINKED.owner(_, _, other)
  return { sort = "entity", kind = other }
end

function LINKED.most(_, ...)
  return links.most(LINKED.way(...))
end

---@param link formic.LinkDeclaration
---@param side integer
---@param other formic.KindDeclaration
---@param asker formic.Value
---@param horizon formic.Value
---@return table instruction
local function over(link, side, other, asker, horizon)
  return { asker.ref, horizon.int, link = link, side = side, kind = other }
end

---@param b formic.Lowering
---@param instruction table It gains its results.
---@return fun(): formic.Value[] member
local function yields(b, instruction)
  instruction.results = { ir.result("i32", 0, LAST_ROW), ir.result("i32", 0, LAST_ROW) }
  return function()
    local other, row = unpack(instruction.results)
    return { views.entity(b, instruction.kind, other), views.entity(b, instruction.link, row) }
  end
end

function LINKED.each(b, round, ...)
  local loop = over(...)
  local member = yields(b, loop)
  loop.most = LINKED.most(b, ...)
  for _, result in ipairs(loop.results) do
    result.is_listed = true -- see `in_known_row` in ir/operations.lua
  end
  infer.loop(b, "each_link", loop, loop.most, function(exit)
    b:emit("poll")
    round(exit, member())
  end)
end

function LINKED.places(b, link, side, other, asker, horizon)
  local most = LINKED.most(b, link, side, other)
  return {
    count = numbers.whole(b, 0, most, "count_links", over(link, side, other, asker, horizon)),
    at = function(index)
      local nth = over(link, side, other, asker, horizon)
      local member = yields(b, nth)
      nth[3] = index
      b:emit("nth_link", nth)
      return member()
    end,
  }
end

---@param b any A formic.Toolkit.
---@param asker formic.Value
---@param other formic.KindDeclaration
---@return formic.Chain set One that has offsets from where the asker now stands.
local function around(b, asker, other)
  return sources.neighbours(b, asker, other, values.number(0), false)
end

---@param b any A formic.Toolkit.
---@param member formic.Value[]
---@param asker formic.Value
---@param stage formic.SetPart
---@return formic.Operand
local function passes_by_offset(b, member, asker, stage)
  local point = b:point_of(member[1])
  return stage.form.test(b, { member[1], unpack(rows.of.entity.offset.lower(b, asker, unpack(point))) }, unpack(stage))
end

---It goes by where both stand when it tests.
---@type formic.SetStage
local BY_PLACE = {
  pure = true,
  test = function(b, member, asker, name, argument)
    local stage = geometry.stages[name](b, around(b, asker, member[1].atoms[1].kind), argument)
    return passes_by_offset(b, member, asker, stage)
  end,
}

---The same for a stage that has taken all that it needs of the asker.
---@type formic.SetStage
local BY_OFFSET = {
  pure = true,
  test = function(b, member, asker, form, ...)
    return passes_by_offset(b, member, asker, { form = form, ... })
  end,
}

function LINKED.stage(b, name, argument, _, _, other, asker)
  if b.model.space.absent then
    checks.fail_if(b, true, no_space.complaint("`" .. name .. "`"))
  elseif name ~= "in_cone" then
    return { form = BY_PLACE, asker, name, name == "within" and argument or nil }
  end
  local cone = geometry.stages.in_cone(b, around(b, asker, other), argument)
  return { form = BY_OFFSET, asker, cone.form, unpack(cone) }
end

---@param b formic.Lowering
---@param asker formic.Value
---@param way formic.Way
---@return formic.Chain
return function(b, asker, way)
  local horizon = queries.is_at_once(b) and numbers.whole(b, 0, ir.EXACT, "link_horizon", { link = way.link })
    or values.number(ir.EXACT)
  return { { form = LINKED, way.link, way.side, way.other, asker, horizon } }
end
