-- Makes the runs of one worker. A world is reset for each seed, and opened again only if a setting needs that.
local C = require("formic.base.ffi")
local Engine = require("formic.engine.engine")
local Failure = require("formic.base.failure")
local appends = require("formic.study.appends")
local contents = require("formic.files.contents")
local copy = require("formic.base.copy")
local csv = require("formic.formats.csv.writer")
local hold_data = require("formic.study.hold_data")
local inputs = require("formic.study.inputs")
local record = require("formic.study.record")
local run_folders = require("formic.study.run_folders")

local INPUTS_SINCE = { module = "formic.study.inputs_since" }
local FINISH_FILES = { name = "finish_files", ending = "done" }

---@class formic.Runner
---@field study formic.Study
---@field folder formic.SweepFolder
---@field options formic.EngineOptions Those that all settings share.
---@field setting? integer
---@field engine? formic.Engine
---@field problem? string Why the setting could not be opened.
local Runner = {}
Runner.__index = Runner

---@param folder formic.SweepFolder
---@param options formic.EngineOptions
---@return formic.Runner
function Runner.new(folder, options)
  return setmetatable({ study = folder.study, folder = folder, options = copy(options) }, Runner)
end

function Runner:close()
  if self.engine then
    hold_data.close(self.engine)
  end
  self.engine, self.problem, self.setting = nil, nil, nil
end

---@param setting integer
---@param overlay string The folder of the run that is next.
function Runner:open(setting, overlay)
  self:close()
  local study, options = self.study, copy(self.options)
  options.params = copy(options.params)
  options.outputs = { run = study.options.outputs.run, overlay = overlay, appends = appends.list(self.folder) }
  for place, value in ipairs(study.design:setting(setting)) do
    options.params[study.design.names[place]] = value
  end
  local ok, engine = pcall(Engine.open_empty, options)
  self.setting = setting
  if not ok then
    self.problem = Failure.of(engine):headline()
    return
  end
  self.engine, self.options.program = engine, engine.program -- later settings need not parse it again
  if table.concat(engine.outline.measures, "\0") ~= table.concat(study.measures, "\0") then
    self.problem = "this setting declares other measures than the first, so it does not fit the table"
  end
  for path, source in pairs(engine.program.sources) do
    if path ~= study.options.path and require("formic.files.overlay").new(overlay):current(path) == path then
      inputs.note(self.folder, path, contents.digest(source))
    end
  end
end

---@param setting integer
---@return boolean done Whether the open world could take the setting as it is.
function Runner:change_setting(setting)
  if not self.engine or self.problem then
    return false
  end
  local design, changed = self.study.design, {}
  local old = design:setting(assert(self.setting))
  for place, value in ipairs(design:setting(setting)) do
    if value ~= old[place] or value == 0 and 1 / value ~= 1 / old[place] then
      changed[design.names[place]] = value
    end
  end
  self.setting = setting
  return self.engine:set_params(changed)
end

---@param engine formic.Engine
---@param folder formic.SweepFolder
---@param seed integer
---@return string[] cells
local function simulate(engine, folder, seed)
  if folder.study.branch then
    folder.study.branch:start(engine, seed)
  else
    engine:reset(seed)
  end
  return record.make(engine, folder)
end

---Notes the data files that a run has read, and completes the files that it has written.
---@param engine formic.Engine
---@param overlay string The run's folder.
---@return string? problem
function Runner:finish(engine, overlay)
  local read_back = false
  for _, used in ipairs(engine.states:ask(INPUTS_SINCE) or {}) do
    if used.path:sub(1, #overlay + 1) == overlay .. "/" then
      read_back = true
    else
      inputs.note(self.folder, used.path, used.digest)
    end
  end
  if engine:state_count() > 1 then
    engine.states:ask(FINISH_FILES, 1, engine:state_count() - 1)
  end
  local ok, outcome = pcall(engine.states.ask, engine.states, FINISH_FILES)
  -- A file that the top level wrote is this run's alone, and what it read back would otherwise stay in memory.
  if outcome or read_back then
    self:close()
  end
  return not ok and outcome or nil
end

---@param run integer
---@return boolean ok, string[] cells Or the message.
function Runner:make(run)
  local setting, seed = self.folder.roster:split(run)
  local overlay = run_folders.private(self.folder, run)
  if setting ~= self.setting and not self:change_setting(setting) then
    self:open(setting, overlay)
  elseif self.engine then
    self.engine.states:ask({ module = "formic.study.next_run", folder = overlay }, 0, self.engine:state_count() - 1)
  end
  local engine, ok, result = self.engine, false, self.problem --[[@as any]]
  if engine and not self.problem then
    ok, result = pcall(simulate, engine, self.folder, seed)
    hold_data.let_go()
  end
  if not ok and C.fmi_caught_signal() ~= 0 then
    error("interrupted", 0)
  elseif not ok and Failure.of(result).code == "journal" then
    error(result, 0)
  end
  local problem = engine and self:finish(engine, overlay)
  if ok and problem then
    ok, result = false, problem
  end
  if ok then
    return true, result
  end
  -- A message names a file of the run's where that is about to be, and not by the worker that made it.
  local message = Failure.of(result):headline():gsub(overlay:gsub("%p", "%%%0"), function()
    return run_folders.of(self.folder, run)
  end)
  return false, { csv.text(message) }
end

return Runner
