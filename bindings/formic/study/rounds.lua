-- What a command does between two rounds of runs, when it has seized the folder: see shares.lua. It may be killed at
-- any point, and then the next goes through the same steps.
local Records = require("formic.study.records")
local Roster = require("formic.study.roster")
local appends = require("formic.study.appends")
local folders = require("formic.files.folders")
local manifest = require("formic.study.manifest")
local paths = require("formic.files.paths")
local plan = require("formic.study.plan")
local record = require("formic.study.record")
local run_folders = require("formic.study.run_folders")
local wording = require("formic.base.wording")

local rounds = {}

---@param folder formic.SweepFolder
---@return table<string, string> stored The plan, of today's format.
local function adopt(folder)
  local stored = plan.read(folder.journals)
  if next(stored) then
    plan.check(folder.path, stored, folder.study)
    return stored.format == "1" and require("formic.study.format1")(folder, stored) or stored
  end
  for _, name in ipairs({ "manifest.json", "journal/runs-1", unpack(folder.study.tables) }) do
    if paths.exists(folder.path .. "/" .. name) then
      error(("%s/%s is from something else; %s"):format(folder.path, name, plan.ADVICE), 0)
    end
  end
  stored = plan.terms(folder.study)
  stored.format, stored.roster = tostring(plan.FORMAT), folder.roster.id
  return stored
end

---@param folder formic.SweepFolder
---@param stored table<string, string>
---@param stale boolean Whether the tables that are there must go.
local function list_tables(folder, stored, stale)
  local names = {}
  if stale then
    os.remove(folder.path .. "/results.csv") -- first, since it tells that the others are whole
  end
  for name in (stored.tables or ""):gmatch("([^/]+)/") do
    names[name] = not stale or nil
    if stale then
      os.remove(folder.path .. "/" .. name)
    end
  end
  for _, name in ipairs(folder.study.tables) do
    names[name] = true
  end
  stored.tables = table.concat(wording.names(names), "/") .. "/"
end

---Makes the folder that of this command's roster, and finds which runs are open.
---@param folder formic.SweepFolder
---@param whole formic.Share
---@param retry? string The job for which failed runs are to be open again.
function rounds.prepare(folder, whole, retry)
  local stored, journals, roster = adopt(folder), folder.journals, folder.roster
  roster:store(journals)
  stored.written = nil
  plan.write(journals, stored)
  folder:catch_up()
  stored.journals = tostring(#folder.records.journals)
  if retry then
    stored.forgotten, stored.retried = stored.journals, retry
    plan.write(journals, stored)
    folder:catch_up()
  end
  list_tables(folder, stored, stored.roster ~= roster.id or folder.records.open > 0)
  manifest(folder)
  if stored.roster ~= roster.id then
    local earlier = Roster.load(journals, stored.roster)
    if not earlier then
      error(("%s/roster-%s is damaged; %s"):format(journals, stored.roster, plan.ADVICE), 0)
    end
    run_folders.put_aside(folder, earlier)
  end
  stored.roster = roster.id
  plan.fix(stored, folder.study, folder.study.design.names, folder.study.set)
  plan.write(journals, stored)
  run_folders.arrange(folder)
  folders.make(appends.parent(journals))
  if folder.records.open > 0 then
    appends.take_back(folder, { whole })
  end
end

---Opens the runs again whose entities are no longer as they were stored.
---@param folder formic.SweepFolder
---@param fetch formic.Fetch
---@return boolean any
local function reopen_damaged(folder, fetch)
  local journal
  for run = 0, folder.study.entities[1] and folder.roster.runs - 1 or -1 do
    if folder.records.marks[run] == Records.DONE and not record.is_intact(folder, fetch(run)) then
      journal = journal or folder:new_journal()
      journal:append(run, "lost", {})
    end
  end
  if journal then
    journal:publish()
  end
  return journal ~= nil
end

---Writes the tables of a folder that is prepared and has no open runs.
---@param folder formic.SweepFolder
---@return integer? failures Nil if some runs have to be made again.
---@return integer? left How many of the model's files stay in their runs' folders.
function rounds.conclude(folder)
  local read = folder.records:reader()
  ---@type formic.Fetch
  local function fetch(run)
    folder.presence:beat()
    return read(run)
  end
  if reopen_damaged(folder, fetch) then
    return nil
  end
  local failures = require("formic.study.tables")(folder, fetch)
  local left, stored = require("formic.study.deliver")(folder), plan.read(folder.journals)
  manifest(folder, failures)
  stored.written, stored.failed = folder.request, tostring(failures)
  plan.write(folder.journals, stored)
  folder.presence:tidy()
  return failures, left
end

return rounds
