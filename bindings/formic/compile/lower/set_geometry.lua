-- The stages of a set that go by its members' offsets from whoever asked for it.
local checks = require("formic.compile.lower.checks")
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local numbers = require("formic.compile.lower.numbers")
local says = require("formic.language.sets").says
local offsets = require("formic.compile.lower.offsets")
local sorts = require("formic.language.parameters")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

local CONE_SLACK = require("formic.language.sets").CONE_SLACK

local geometry = {
  ---It tests nothing, but follows a source that gives offsets. Its arguments are the asker and, if the offsets lead
  ---from a point within a cell to others, that point. Among hexagons they are the asker and its row.
  ---@type formic.SetStage
  ASKER = {},
}

---@type formic.SetStage
local WITHIN = {
  pure = true,
  test = function(b, member, radius)
    return numbers.compare(
      b,
      offsets.square(b, { unpack(member, 2) }),
      "<=",
      numbers.arithmetic(b, "*", radius, radius)
    )
  end,
}

---@type formic.SetStage
local WITHIN_HEXAGONS = {
  pure = true,
  test = function(b, member, radius, row)
    return numbers.compare(b, b.space.hexagons.distance(b, row, { unpack(member, 2) }), "<=", radius)
  end,
}

---@type formic.SetStage
geometry.IN_LINE = {
  pure = true,
  test = function(b, member, x, y, z)
    local function stays(offset, from)
      if not from then
        return numbers.compare(b, offset, "==", values.number(0))
      end
      local edge = numbers.floor(b, from)
      local low = numbers.arithmetic(b, "-", edge, from)
      local high = numbers.arithmetic(b, "-", numbers.arithmetic(b, "+", edge, values.number(1)), from)
      return b:both(numbers.compare(b, offset, ">=", low), numbers.compare(b, offset, "<", high))
    end
    local same_x, same_y = stays(member[2], x), stays(member[3], y)
    if not member[4] then
      return b:either(same_x, same_y)
    end
    return b:either(b:both(same_x, same_y), b:both(b:either(same_x, same_y), stays(member[4], z)))
  end,
}

---@type formic.SetStage
local IN_CONE = {
  pure = true,
  test = function(b, member, heading, half)
    local dx, dy = member[2].real, member[3].real
    local turn = b:emit("turn_between", { heading.real, b:emit("heading_of", { dx, dy }) })
    local there = b:both(b:compare(dx, "==", 0), b:compare(dy, "==", 0))
    return b:either(there, b:compare(b:emit("abs", { turn }), "<=", half.real))
  end,
}

---Its arguments are the least cosine, and the three parts of the cone's axis.
---@type formic.SetStage
local IN_DEEP_CONE = {
  pure = true,
  test = function(b, member, cosine, ...)
    local along
    for i, part in ipairs({ ... }) do
      local product = numbers.arithmetic(b, "*", part, member[i + 1])
      along = along and numbers.arithmetic(b, "+", along, product) or product
    end
    local length = numbers.real(b, nil, nil, "sqrt", { offsets.square(b, { unpack(member, 2) }).real })
    return numbers.compare(b, along, ">=", numbers.arithmetic(b, "*", cosine, length))
  end,
}

---@param b formic.Lowering
---@param set formic.Chain
---@param name string
---@return formic.SetPart
local function asker_of(b, set, name)
  checks.fail_if(b, not (set[2] and set[2].form == geometry.ASKER), says.no_asker:format(name))
  return set[2]
end

---Each gives the stage that the method of its name adds.
---@type table<string, fun(b: formic.Lowering, set: formic.Chain, ...: formic.Value): formic.SetPart>
geometry.stages = {}

function geometry.stages.within(b, set, radius)
  local asker = asker_of(b, set, "within")
  return b.space.hexagons and { form = WITHIN_HEXAGONS, radius, asker[2] } or { form = WITHIN, radius }
end

function geometry.stages.in_line(b, set)
  local asker = asker_of(b, set, "in_line")
  return { form = geometry.IN_LINE, unpack(asker, 2, b.space.hexagons and 1 or #asker) }
end

function geometry.stages.in_cone(b, set, angle)
  local asker = asker_of(b, set, "in_cone")[1]
  local heading, pitch = unpack(flow.split(b, asker, function(one, atom)
    local missing = sorts.heading.says.missing:format("in_cone", types.describe(atom))
    checks.fail_if(b, not (atom.kind and atom.kind.heading), missing)
    local function load(name)
      return views.load(b, one, assert(fields.find(b.model, atom, name)))
    end
    return { load("heading"), b.space.sizes.z and load("pitch") }
  end))
  local half = numbers.arithmetic(b, "/", angle, values.number(2))
  if not pitch then
    return { form = IN_CONE, heading, half }
  end
  local cosine = numbers.real(b, -1, 1, "cos_heading", { b:emit("min", { half.real, 180 }) })
  cosine = numbers.arithmetic(b, "-", cosine, values.number(CONE_SLACK))
  return { form = IN_DEEP_CONE, cosine, unpack(offsets.direction(b, values.number(1), heading, pitch)) }
end

return geometry
