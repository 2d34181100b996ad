-- What a sweep is to run, from what was asked for and a first look at the model.
local Design = require("formic.study.design")
local Engine = require("formic.engine.engine")
local copy = require("formic.base.copy")
local contents = require("formic.files.contents")

---Run r has the setting floor(r / seeds) and the seed first_seed + r % seeds.
---@class formic.Study
---@field options formic.EngineOptions
---@field params table<string, formic.Param>
---@field measures string[]
---@field design formic.Design
---@field seeds integer
---@field ticks integer
---@field every? integer
---@field runs integer
---@field command string[]
---@field first_seed integer
---@field first_tick integer
---@field branch? formic.Branch
---@field set table<string, formic.ParamValue> From --set.
---@field usual table<string, formic.ParamValue> The values that parameters surely have if they are given none.
---@field notes string[] For the user.
---@field track string[] The measures that are followed over every tick.
---@field entities string[] The kinds whose entities are kept.
---@field recorded table<string, string> The options that change what a record holds, if they were given.
---@field tables string[] The files that it may write in its folder.

---@param base formic.EngineOptions
---@param arguments formic.DesignOptions
---@param ranges boolean
---@return table<string, any>
local function first_setting(base, arguments, ranges)
  local values = copy(base.inherited or {})
  for name, word in pairs(Design.first_words(arguments, ranges)) do
    values[name] = word
  end
  return values
end

---Where parameters are declared in several calls, a default may be worked out from another parameter.
---@param outline formic.Outline
---@param inherited table<string, formic.ParamValue>
---@return table<string, formic.ParamValue>
local function usual_values(outline, inherited)
  local usual = {}
  for name, param in pairs(outline.params) do
    if inherited[name] ~= nil then
      usual[name] = inherited[name]
    elseif outline.param_calls == 1 then
      usual[name] = param.default
    end
  end
  return usual
end

---Loads the model with its defaults or, should those not work alone, with the first setting.
---@param base formic.EngineOptions
---@param arguments formic.DesignOptions
---@return formic.Outline, formic.Program
local function inspect(base, arguments)
  local ok, engine = pcall(Engine.plan, base)
  if not ok then
    local first = copy(base)
    first.inherited = first_setting(base, arguments, false)
    ok, engine = pcall(Engine.plan, first)
    first.inherited = first_setting(base, arguments, true)
    engine = ok and engine or Engine.plan(first)
  end
  require("formic.study.hold_data").close(engine)
  require("formic.engine.warnings")(engine.outline)
  return engine.outline, engine.program
end

---@class formic.StudyOptions: formic.DesignOptions
---@field track string[]
---@field entities string[]
---@field seeds formic.Seeds
---@field resume? string
---@field ticks integer
---@field every? integer

---@param base formic.EngineOptions
---@param arguments formic.StudyOptions
---@param command string[] For the manifest: the command that makes this sweep again.
---@return formic.Study
return function(base, arguments, command)
  local source, problem = contents.read(base.path)
  base.source, base.threads = source or error(problem, 0), 1
  local branch = arguments.resume and require("formic.study.branch").read(arguments.resume)
  base.inherited = branch and branch.params
  local outline, program = inspect(base, arguments)
  base.program = program
  local design = Design.new(arguments, outline.params, base.params, program.sources)
  local runs = design.count * arguments.seeds.count
  if runs > Design.MOST_RUNS then
    error(("this sweep has %.0f runs, and the limit is %.0f; split it"):format(runs, Design.MOST_RUNS), 0)
  end
  base.varied = require("formic.study.varied")(design)
  local study = {
    options = base,
    params = outline.params,
    measures = outline.measures,
    design = design,
    seeds = arguments.seeds.count,
    ticks = arguments.ticks,
    every = arguments.every,
    runs = runs,
    command = command,
    first_seed = arguments.seeds.first,
    first_tick = branch and branch.tick or 0,
    branch = branch,
    set = {},
    usual = usual_values(outline, base.inherited or {}),
  }
  for name in pairs(base.params) do
    study.set[name] = outline.params[name].value
  end
  require("formic.study.recorded")(study, arguments, outline)
  study.notes = branch and require("formic.study.check_branch")(study) or {}
  return study
end
