-- The verbs that go through a whole network: generators, metrics and routes. They are run by src/network.
local C = require("formic.base.ffi")
local callers = require("formic.language.callers")
local errors = require("formic.language.errors")
local generators = require("formic.language.generators")
local is = require("formic.language.handles").is
local networks = require("formic.language.networks")
local sorts = require("formic.language.parameters")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/network/network.h")

local counted, describe, fail = require("formic.language.results").count, wording.describe, errors.fail

local PAGE, LINK = "networks.md", { sort = "link_kind" }
local SURVEY = "call it in middleware, and keep the answer in a global"

---@param complaint? string
local function refuse(complaint)
  if complaint then
    fail("%s", complaint)
  end
end

---@param on formic.Receiver
---@param name string The generator's.
---@param option formic.GeneratorOption
---@param link any
---@param value any
---@return any value As the core takes it.
local function take_option(on, name, option, link, value)
  local sort = type(value)
  if sort == "nil" and option.default ~= nil then
    return option.default
  elseif sort == "string" and option.sort == "field" then
    local columns = link._declaration.from.handle._columns
    return sorts.numeric_field.check(on, { verb = "generate", what = option.name }, columns, value).pointer
  end
  local suits = sort == option.sort
    and (sort ~= "number" or value >= option.low and value <= option.high and (not option.whole or value % 1 == 0))
  if not suits then
    fail(generators.misfit(name, option), describe(value))
  end
  return value
end

---@param on formic.Receiver
---@param link any
---@param name any
---@param options any
---@return integer
local function generate(on, _, link, name, options)
  refuse(generators.refusal(name, link._declaration, on.space))
  if type(options) == "nil" then
    options = {}
  elseif type(options) ~= "table" or debug.getmetatable(options) then
    fail(generators.NO_TABLE, describe(options))
  end
  refuse(generators.unknown_option(name, options))
  local given = {}
  for i, option in ipairs(generators.named[name]) do
    given[i] = take_option(on, name, option, link, options[option.name])
  end
  return (counted(C["fmi_generate_" .. name](on.context, link._pointer, unpack(given))))
end

---@param on formic.Receiver
---@param link any
---@param name any
---@return integer, integer
local function components(on, _, link, name)
  local columns = {}
  if type(name) ~= "nil" then
    local ends, complaint = networks.labelled_ends(link._declaration, name)
    refuse(not callers.is_free(on.context) and networks.NO_LABELS or complaint)
    require("formic.language.sets").check_writable()
    on.registers.changed = 1
    for side, kind in ipairs(ends) do
      columns[side] = kind and kind.handle._columns.named[name].pointer or nil
    end
  end
  return counted(C.fmi_components(on.context, link._pointer, columns[1], columns[2])), on.context.second
end

---@param link any
---@param kind any
---@return integer side
local function side_of(link, kind)
  local side, complaint = networks.side_of(link._declaration, kind._declaration)
  refuse(complaint)
  return side
end

---@param on formic.Receiver
---@param link any
---@param name any It may be the offset or the link that follows an entity.
---@return any column
local function weight_of(on, link, name)
  if type(name) == "string" then
    return sorts.numeric_field.check(on, { verb = "route", what = "weight" }, link._columns, name).pointer
  elseif type(name) ~= "nil" and type(name) ~= "number" and not is(name, "link") then
    fail(networks.NO_WEIGHT, describe(name))
  end
  return nil
end

---@param on formic.Receiver
---@param link any
---@param from_kind any
---@param from? integer
---@param to_kind any
---@param to? integer
---@param weight any
---@return number?, any[]?
local function route(on, _, link, from_kind, from, to_kind, to, weight)
  weight = weight_of(on, link, weight)
  if not (from and to) then
    return nil
  end
  local side = side_of(link, from_kind)
  local count = C.fmi_route(on.context, link._pointer, side, from, side_of(link, to_kind), to, weight)
  if count == C.FM_NONE then
    return nil
  end
  local steps, declared = require("table.new")(counted(count), 0), link._declaration
  local even, odd = on.views(from_kind), on.views((side == 0 and declared.to or declared.from).handle)
  for i = 1, count do
    steps[i] = (i % 2 == 0 and even or odd).make(C.fmi_route_step(on.context, i - 1))
  end
  return on.context.second, steps
end

---@param name string
---@param function_name string In C.
---@param summary string
---@return formic.Verb
local function mean_of_network(name, function_name, summary)
  return {
    name = name,
    of = "world",
    callers = "surveying",
    advice = SURVEY,
    parameters = { LINK, { sort = "no_weight", what = name } },
    results = { "mean: number" },
    summary = summary,
    page = PAGE,
    run = function(on, _, link)
      return (counted(C["fmi_" .. function_name](on.context, link._pointer)))
    end,
    lower = function(b, _, link)
      return { b.networks.metric(b, function_name, link) }
    end,
  }
end

return {
  {
    name = "generate",
    of = "world",
    callers = "writing",
    advice = "generate in setup or middleware",
    parameters = {
      LINK,
      { name = "name", sort = "any", type = "string" },
      { name = "options", sort = "any", type = "table", optional = true },
    },
    results = { "made: integer" },
    summary = "Links the living by a generator, and says how many links it made.",
    page = PAGE,
    run = generate,
    lower = function(b, _, link, name, options)
      return b.networks.generate(b, link, name, options or b.none)
    end,
  },
  {
    name = "components",
    of = "world",
    callers = "surveying",
    advice = SURVEY,
    parameters = { LINK, { name = "field", sort = "any", type = "string", optional = true } },
    results = { "count: integer", "largest: integer" },
    summary = "How many parts the network falls into, and the size of the largest. It can number them in a field.",
    page = PAGE,
    run = components,
    lower = function(b, _, link, name)
      return b.networks.components(b, link, name)
    end,
  },
  mean_of_network("clustering", "mean_clustering", "The mean of `self:clustering` over all who could have the link."),
  mean_of_network("mean_path", "mean_path", "The mean number of steps, over the pairs that have a way."),
  {
    name = "clustering",
    of = "entity",
    callers = "looking",
    parameters = { { sort = "outward" }, { sort = "no_weight", what = "clustering" } },
    results = { "share: number" },
    summary = "The share of the pairs of its neighbours that are linked, in either direction. With under two it is 0.",
    page = PAGE,
    run = function(on, slot, way)
      return (counted(C.fmi_clustering(on.context, way.pointer, slot)))
    end,
    lower = function(b, self, way)
      return { b.networks.metric(b, "clustering", way.link, self) }
    end,
  },
  {
    name = "route",
    of = "world",
    callers = "looking",
    parameters = {
      LINK,
      { name = "a", sort = "entity", nullable = true },
      { name = "b", sort = "entity", nullable = true },
      { name = "weight", sort = "any", type = "string", optional = true },
    },
    results = { "length: number?", "steps: formic.Entity[]?" },
    summary = "The length of a shortest way, in steps or by a field of the links, and the entities after `a`; or nil.",
    page = PAGE,
    run = route,
    lower = function(b, _, link, _, from, _, to, weight)
      return b.networks.route(b, link, from, to, weight or b.none)
    end,
  },
}
