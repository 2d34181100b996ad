-- The methods of a set. A stage, which is marked `loop`, gives another set: see runtime/sets/stages.lua.
-- The rest are final, and runtime/sets/folds.lua has what each works out.
local ROUND = { "member: any", "dx: number", "dy: number" }
local TEST, OPTIONAL_TEST = { sort = "test" }, { sort = "test", optional = true }
local KEY = { sort = "key" }

---@param name string
---@param parameters formic.Parameter[]
---@param summary string
---@return formic.Verb
local function stage(name, parameters, summary)
  return {
    name = name,
    of = "set",
    parameters = parameters,
    results = ROUND,
    third = "dz: number",
    summary = summary,
    loop = true,
    run = function(on, set, first, second)
      return (on.stages[name](set, first, second))
    end,
    lower = function(b, round, set, first, second)
      return b:set_stage(round, name, set, first, second)
    end,
  }
end

---@param name string
---@param parameters formic.Parameter[]
---@param results string[]
---@param summary string
---@return formic.Verb
local function final(name, parameters, results, summary)
  local sort = parameters[1] and parameters[1].sort
  return {
    name = name,
    of = "set",
    parameters = parameters,
    results = results,
    third = results == ROUND and "dz: number" or nil,
    summary = summary,
    defers = true,
    run = function(on, set, first, second)
      if sort == "test" then
        set = on.tested(set, name, first, second)
      end
      if sort == "key" then
        return on.fold(set, name, first), set, first
      end
      return on.fold(set, name), set, first
    end,
    lower = function(b, set, first, second)
      return b:set_final(name, set, first, second)
    end,
  }
end

---Advice for a call with too many arguments. A key and a test have their own.
local SURPLUS = {
  within = "it measures from the asker; put any other condition in `:where(...)`",
  in_line = "the reach is the radius of the verb, as in self:cells(r):in_line()",
  in_cone = "the reach is the radius of the verb, as in self:neighbours(Kind, r):in_cone(angle)",
  sample = "put `:where(...)` before it to filter, or use pick(weight) to weigh",
  shuffled = "put `:where(...)` before it to filter, or use sample(n) to take only some",
}

local rows = {
  stage("where", { TEST }, "Those that pass a test, or whose field has a value."),
  stage("within", { { name = "r", sort = "extent", what = "the radius" } }, "Those within a straight-line distance."),
  stage("in_line", {}, "Those in the asker's own row or column of cells."),
  stage(
    "in_cone",
    { { name = "angle", sort = "extent", what = "the angle" } },
    "Those within `angle / 2` degrees of the asker's heading, or at its very point."
  ),

  final("count", { OPTIONAL_TEST }, { "count: integer" }, "How many there are, or how many pass."),
  final("any", { OPTIONAL_TEST }, { "any: boolean" }, "Whether any does. It stops at the first."),
  final("all", { TEST }, { "all: boolean" }, "Whether none fails. It stops at the first."),

  final("sum", { KEY }, { "sum: number" }, "0 for none."),
  final("mean", { KEY }, { "mean: number" }, "NaN for none."),
  final("sd", { KEY }, { "sd: number" }, "The sample's standard deviation. NaN for fewer than two."),
  final("min", { KEY }, { "least: number?" }, "Nil for none, and NaN if any is."),
  final("max", { KEY }, { "greatest: number?" }, "The same."),
  final(
    "mean_heading",
    { KEY },
    { "heading: number?" },
    "The mean of angles in degrees, in [0, 360). Nil for none, or if they cancel."
  ),

  final("min_by", { KEY }, ROUND, "What a loop would yield for the least, or nil. Ties are broken at random."),
  final("max_by", { KEY }, ROUND, "The same for the greatest."),
  final(
    "pick",
    { { name = "weight", sort = "key", optional = true } },
    ROUND,
    "The same for one chosen at random, in proportion to a key if one is given. Nil if all weights are 0."
  ),

  final("sample", { { sort = "size" } }, { "members: any[]" }, "A list of up to `n` distinct ones, in random order."),
  final("shuffled", {}, { "members: any[]" }, "A list of all, in random order."),
  final("sorted", { KEY }, { "members: any[]" }, "A list of all, ascending. Ties keep the set's order."),
  final("values", { KEY }, { "values: any[]" }, "A list of the key's values, less any that are nil."),
  final("tally", { KEY }, { "counts: table<any, integer>" }, "A table of how many have each of those values."),
}
for _, row in ipairs(rows) do
  row.surplus = SURPLUS[row.name]
end

return rows
