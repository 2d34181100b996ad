-- A plan is what some sets have in common: a source, the class of the asker, and stages. Those that a model has used
-- form a tree, and each keeps the functions that were made for it, so a chain finds its loop by a few look-ups.
--
-- A function that was made while the model loaded belongs to the plan. Any other is a closure, which the set holds.
local fresh = require("formic.base.fresh")
local record = require("formic.runtime.sets.record")
local session = require("formic.language.session")

local registers = session.registers

-- Past these, a model that builds chains as it runs has its stages and keys treated as closures.
local MOST_PLANS, MOST_STAGES, MOST_FUNCTIONS = 2000, 8, 32

---@class formic.SetPlan
---@field number integer
---@field source formic.Candidates
---@field asker? formic.Receiver
---@field passes? fun(set: any, member: any, dx: any, dy: any, dz: any): boolean Unless it has no stages.
---@field depth integer How many stages it has,
---@field values integer how many numbers they are given,
---@field closures integer and how many closures.
---@field calls boolean Some stage calls a function.
---@field overflows? boolean Its last stage is a closure that stands for any number of them.
---@field rest? formic.SetPlan The one that follows it so.
---@field functions integer How many of the top level's it has been given.
---@field next table<string, table<any, formic.SetLink>> By method, and by its test.
---@field folds table<string, table<any, function>> By method, and by its key.
---@field step? function

---@class formic.SetLink What a stage makes of a plan.
---@field plan formic.SetPlan
---@field encode? fun(value: any): number Of a field's value.
---@field takes_closure? boolean
---@field keeps? formic.Keeps Where the plan overflows.
---@field negated? boolean

local plans = {
  ---@type formic.SetPlan[]
  list = {},
}

local BY_METHOD = {
  __index = function(tables, method)
    tables[method] = {}
    return tables[method]
  end,
}

---@param plan table
---@return formic.SetPlan
local function add(plan)
  plan.number, plan.functions = #plans.list + 1, 0
  plan.next, plan.folds = setmetatable({}, BY_METHOD), setmetatable({}, BY_METHOD)
  plans.list[plan.number] = plan
  return plan
end

---@param source formic.Candidates
---@param asker? formic.Receiver
---@return formic.SetPlan
function plans.root(source, asker)
  return add({ source = source, asker = asker, depth = 0, values = 0, closures = 0, calls = false })
end

---@param plan formic.SetPlan
---@param stage formic.PlanStage
---@return formic.SetPlan
local function extended(plan, stage)
  local is_closure = stage.test == "closure"
  local closures = plan.closures + (is_closure and 1 or 0)
  return add({
    source = plan.source,
    asker = plan.asker,
    passes = fresh("formic.runtime.sets.stages")(
      stage,
      plan.source.yields,
      is_closure and closures or plan.values,
      plan.passes
    ),
    depth = plan.depth + 1,
    values = plan.values + stage.values,
    closures = closures,
    calls = plan.calls or is_closure or stage.test == "call",
  })
end

---@param plan formic.SetPlan
---@param stage formic.PlanStage
---@return formic.SetLink
function plans.link(plan, stage)
  local fits = plan.depth < MOST_STAGES and plan.values + stage.values <= record.VALUES and #plans.list < MOST_PLANS
  if fits and not plan.overflows then
    return { plan = extended(plan, stage) }
  end
  local rest = plan.overflows and plan or plan.rest
  if not rest then
    rest = extended(plan, { test = "closure", values = 0 })
    rest.overflows, plan.rest = true, rest
  end
  local _, keeps = fresh("formic.runtime.sets.stages")(stage, plan.source.yields, 0)
  return { plan = rest, keeps = keeps, negated = stage.negated or false }
end

---@param plan formic.SetPlan
---@param func function
---@return boolean adopted Whether it is to belong to the plan.
function plans.adopts(plan, func)
  if session.frozen_values[func] and plan.functions < MOST_FUNCTIONS then
    plan.functions = plan.functions + 1
    return true
  end
  return false
end

---@type table<integer, table[]> By the depth of final methods within each other.
local lists = {}

---@return table, table
local function scratch()
  local level = registers.looking
  lists[level] = lists[level] or { {}, {} }
  return lists[level][1], lists[level][2]
end

---@param plan formic.SetPlan
---@param verb string
---@param key? string|function|boolean See walks.lua.
---@return function
function plans.fold(plan, verb, key)
  return fresh("formic.runtime.sets.walks").fold(plan, verb, key, scratch)
end

---@param plan formic.SetPlan
---@return function
function plans.step(plan)
  plan.step = fresh("formic.runtime.sets.walks").step(plan)
  return plan.step
end

return plans
