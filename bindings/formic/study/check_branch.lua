-- Checks, before any run, that a save's world can take a sweep's settings, and that they can still make a difference.
local Engine = require("formic.engine.engine")
local Roster = require("formic.study.roster")
local copy = require("formic.base.copy")
local wording = require("formic.base.wording")

local MOST_VALUES = 6
local SURVEY = { module = "formic.study.survey_params" }

---A value that a parameter is given, and a setting that has it.
---@alias formic.Trial { value: formic.ParamValue, setting: integer }

---@param study formic.Study
---@param setting integer
---@return table<string, formic.ParamValue>
local function params_of(study, setting)
  local params = copy(study.set)
  for place, value in ipairs(study.design:setting(setting)) do
    params[study.design.names[place]] = value
  end
  return params
end

---@param study formic.Study
---@param params table<string, formic.ParamValue>
---@param use fun(engine: formic.Engine): any
---@return any result Nil if the model does not load with these, which its runs will report.
local function with_world(study, params, use)
  local options = copy(study.options)
  options.params, options.backend, options.device, options.varied = params, "lua", nil, {}
  local ok, engine = pcall(Engine.open_empty, options)
  if not ok then
    return nil
  end
  local result
  engine:attempt(function()
    result = use(engine)
  end)
  require("formic.study.hold_data").close(engine)
  return result
end

---@param study formic.Study
---@return table<string, formic.Trial[]> trials Each parameter's first few values, its least and its greatest.
local function choose_trials(study)
  local design, trials, least, greatest, seen = study.design, {}, {}, {}, {}
  for name, value in pairs(study.set) do
    trials[name] = value ~= study.usual[name] and { { value = value, setting = 0 } } or nil
  end
  for place, name in ipairs(design.names) do
    trials[name], seen[place] = {}, {}
  end
  for setting = 0, design.count - 1 do
    for place, value in ipairs(design:setting(setting)) do
      local list = trials[design.names[place]]
      if #list < MOST_VALUES and not seen[place][value] then
        list[#list + 1], seen[place][value] = { value = value, setting = setting }, true
      end
      if type(value) == "number" and not (least[place] and least[place].value <= value) then
        least[place] = { value = value, setting = setting }
      end
      if type(value) == "number" and not (greatest[place] and greatest[place].value >= value) then
        greatest[place] = { value = value, setting = setting }
      end
    end
  end
  for place, name in ipairs(design.names) do
    for _, trial in ipairs({ least[place], greatest[place] }) do
      trials[name][#trials[name] + 1] = not seen[place][trial.value] and trial or nil
    end
  end
  return trials
end

---@param study formic.Study
---@param setting integer
---@return { dropped?: string, read_at_load: table<string, string> }?
local function try_setting(study, setting)
  local params, branch = params_of(study, setting), assert(study.branch)
  return with_world(study, params, function(engine)
    local ok, result = pcall(branch.start, branch, engine, study.first_seed)
    if ok then
      return { dropped = result, read_at_load = engine.read_at_load }
    end
    local changes = {}
    for _, name in ipairs(wording.names(params)) do
      if engine.read_at_load[name] and params[name] ~= branch.params[name] then
        changes[#changes + 1] = ("%s=%s"):format(name, wording.describe(params[name]))
      end
    end
    local format = "with %s, %s. Every run takes its world from the save; for another world, make another save"
    error(changes[1] and format:format(table.concat(changes, " and "), result) or result, 0)
  end)
end

---@param study formic.Study
---@param params table<string, formic.ParamValue>
---@return { setup: formic.Survey, rest: formic.Survey }?
local function survey(study, params)
  return with_world(study, params, function(engine)
    return engine.states:ask(SURVEY)
  end)
end

---@param study formic.Study
---@param name string
---@param surveys { setup: formic.Survey, rest: formic.Survey }[] For some of its values.
---@return string? doubt Raises if there is none.
local function judge(study, name, surveys)
  local first, in_setup, sized, hidden = surveys[1], false, false, false
  for _, other in ipairs(surveys) do
    local setup, rest = other.setup, other.rest
    if rest.read[name] or rest.hidden and rest.words[name] or rest.digest ~= first.rest.digest then
      return nil
    end
    in_setup = in_setup or setup.read[name] or setup.hidden and setup.words[name] or setup.digest ~= first.setup.digest
    sized, hidden = sized or rest.capacities ~= first.rest.capacities, hidden or rest.hidden or false
  end
  local cause = ("which does not run after --resume, so its value in %s stays in effect"):format(
    assert(study.branch).path
  )
  if in_setup and sized then
    return ('"%s" changes only a capacity here. Otherwise only the setup reads it, %s'):format(name, cause)
  elseif in_setup and hidden then
    return ('it seems that only the setup reads "%s", %s'):format(name, cause)
  elseif in_setup then
    error(('only the setup reads the parameter "%s", %s; leave it out, or read it in a layer'):format(name, cause), 0)
  end
end

---@param study formic.Study
---@return string[] notes For the user.
return function(study)
  local branch, notes, tried = assert(study.branch), {}, { [0] = true }
  local first, trials, surveyed = try_setting(study, 0), choose_trials(study), survey(study, params_of(study, 0))
  if first and first.dropped then
    notes[1] = ("dropped from %s, since the model lacks them: %s"):format(branch.path, first.dropped)
  end
  for _, name in ipairs(wording.names(trials)) do
    for _, trial in ipairs((not first or first.read_at_load[name]) and trials[name] or {}) do
      tried[trial.setting] = tried[trial.setting] or try_setting(study, trial.setting)
    end
  end
  for _, name in ipairs(first and surveyed and wording.names(trials) or {}) do
    local params, surveys, values = params_of(study, 0), { surveyed }, {}
    local spelled = { [Roster.spell(params[name])] = true }
    for _, trial in ipairs({ { value = study.usual[name] }, unpack(trials[name]) }) do
      if trial.value ~= nil and not spelled[Roster.spell(trial.value)] then
        values[#values + 1], spelled[Roster.spell(trial.value)] = trial.value, true
      end
    end
    for _, value in ipairs(assert(first).read_at_load[name] and not surveys[1].rest.read[name] and values or {}) do
      params[name] = value
      surveys[#surveys + 1] = survey(study, params)
    end
    notes[#notes + 1] = values[1] ~= nil and judge(study, name, surveys) or nil
  end
  return notes
end
