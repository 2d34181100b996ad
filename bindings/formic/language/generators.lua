-- The generators of `world:generate` and their options, for both back ends. They are run by src/network/generate.c.
local no_space = require("formic.language.no_space")
local wording = require("formic.base.wording")

local HUGE = math.huge

---@class formic.GeneratorOption
---@field name string
---@field sort "number"|"boolean"|"field"
---@field wanted string What it must be, in words.
---@field low? number
---@field high? number
---@field whole? boolean
---@field default? number|boolean Without one, it must be given.

---@class formic.Generator
---@field [integer] formic.GeneratorOption In the order in which its function of C takes them.
---@field bipartite? boolean It can link two kinds.
---@field spatial? boolean

local CHANCE = { name = "p", sort = "number", wanted = "a chance from 0 to 1", low = 0, high = 1 }

---@param name string
---@param low integer
---@param meaning string
---@param default? integer
---@return formic.GeneratorOption
local function count(name, low, meaning, default)
  local wanted = ("a whole number from %d, %s"):format(low, meaning)
  return { name = name, sort = "number", wanted = wanted, low = low, high = 2 ^ 53, whole = true, default = default }
end

local NEAREST = "the nodes that each is linked to"

local generators = {
  ---@type table<string, formic.Generator>
  named = {
    complete = { bipartite = true },
    ring = { count("k", 0, NEAREST, 2) },
    lattice = {
      count("width", 1, "the nodes in a row", 0),
      { name = "wrap", sort = "boolean", wanted = "true or false", default = false },
    },
    erdos_renyi = {
      { name = "p", sort = "number", wanted = CHANCE.wanted, low = 0, high = 1, default = -1 },
      count("links", 0, "how many to make", -1),
      bipartite = true,
    },
    watts_strogatz = { count("k", 0, NEAREST), CHANCE },
    barabasi_albert = { count("m", 1, "the links of each newcomer") },
    configuration = { { name = "degree", sort = "field", wanted = "the name of the field that holds it" } },
    within = {
      { name = "radius", sort = "number", wanted = "a distance, not below 0", low = 0, high = HUGE },
      bipartite = true,
      spatial = true,
    },
  },
  NO_TABLE = "the options of world:generate must be a plain table such as { k = 4 }, got %s",
}

---@param name any
---@param link formic.LinkDeclaration
---@param space { absent?: boolean }
---@return string? complaint Unless that is a generator which suits them.
function generators.refusal(name, link, space)
  local generator = generators.named[name]
  if not generator then
    local names = wording.names(generators.named)
    return ("there is no generator %s; %s"):format(wording.describe(name), wording.suggest(name, names))
  elseif link.from ~= link.to and not generator.bipartite then
    local format = '"%s" links those of one kind, but "%s" joins two; use "complete", "erdos_renyi" or "within"'
    return format:format(name, link.name)
  elseif generator.spatial and space.absent then
    return no_space.complaint(('the generator "%s"'):format(name))
  end
end

---@param name string A generator's.
---@param options table Only its keys matter.
---@return string? complaint
function generators.unknown_option(name, options)
  local names = {}
  for i, option in ipairs(generators.named[name]) do
    names[i] = option.name
  end
  local complaint = wording.unknown_option(options, names)
  return complaint and ('the generator "%s" %s'):format(name, complaint)
end

---@param name string A generator's.
---@param option formic.GeneratorOption
---@return string format With %s for the value.
function generators.misfit(name, option)
  return ('"%s" needs `%s`: %s; got %%s'):format(name, option.name, option.wanted)
end

return generators
