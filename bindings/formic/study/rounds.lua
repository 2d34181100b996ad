-- What a command does between two rounds of runs, when it has seized the folder: see shares.lua. It may be killed at
-- any point, and then the next goes through the same steps.
local Records = require("formic.study.records")
local Roster = require("formic.study.roster")
local appends = require("formic.study.appends")
local earlier = require("formic.study.earlier")
local folders = require("formic.files.folders")
local manifest = require("formic.study.manifest")
local paths = require("formic.files.paths")
local plan = require("formic.study.plan")
local record = require("formic.study.record")
local run_folders = require("formic.study.run_folders")

local rounds = {}

---@param folder formic.SweepFolder
---@param names string[]
local function refuse_any(folder, names)
  for _, name in ipairs(names) do
    if paths.exists(folder.path .. "/" .. name) then
      error(("%s/%s is from something else; move it, or choose another --out"):format(folder.path, name), 0)
    end
  end
end

---@param folder formic.SweepFolder
---@return table<string, string> stored The plan, of today's format.
local function adopt(folder)
  local stored = plan.read(folder.journals)
  if next(stored) then
    plan.check(folder.path, stored, folder.study)
    return stored.format == "1" and require("formic.study.format1")(folder, stored) or stored
  end
  refuse_any(folder, { "manifest.json", "journal/runs-1" })
  stored = plan.terms(folder.study)
  stored.format, stored.roster = tostring(plan.FORMAT), folder.roster.id
  return stored
end

---@param folder formic.SweepFolder
---@param stored table<string, string>
---@return string[] names Those of the tables that may be in the folder.
---@return string[] added Those that this command writes besides.
local function list_tables(folder, stored)
  local names, known, added = {}, {}, {}
  for name in (stored.tables or ""):gmatch("([^/]+)/") do
    names[#names + 1], known[name] = name, true
  end
  for _, name in ipairs(folder.study.tables) do
    added[#added + 1] = not known[name] and name or nil
  end
  return names, added
end

---Makes the folder that of this command's roster, and finds which runs are open.
---@param folder formic.SweepFolder
---@param retry? string The job for which failed runs are to be open again.
---@param say fun(text: string)
function rounds.prepare(folder, retry, say)
  local stored, journals, roster = adopt(folder), folder.journals, folder.roster
  local tables, added = list_tables(folder, stored)
  refuse_any(folder, added)
  roster:store(journals)
  local last = stored.roster == roster.id and roster or Roster.load(journals, stored.roster)
  if not last then
    error(("%s/roster-%s is damaged; %s"):format(journals, stored.roster, plan.ADVICE), 0)
  end
  stored.written = nil
  folder:write_plan(stored)
  folder:catch_up()
  stored.journals = tostring(#folder.records.journals)
  if retry then
    stored.forgotten, stored.retried = stored.journals, retry
    folder:write_plan(stored)
    folder:catch_up()
  end
  folder:confirm()
  if last ~= roster or folder.records.open > 0 then
    local home = earlier.keep(folder, last.id, tables)
    if home and not roster:includes(last) then
      say(("the tables in %s had runs that this command leaves out, so they are kept in %s"):format(folder.path, home))
    end
    tables, added = {}, folder.study.tables
  end
  stored.tables = table.concat(table.move(added, 1, #added, #tables + 1, tables), "/") .. "/"
  manifest(folder)
  if last ~= roster then
    run_folders.put_aside(folder, last)
  end
  stored.roster = roster.id
  plan.fix(stored, folder.study, folder.study.design.names, folder.study.set)
  folder:write_plan(stored)
  run_folders.arrange(folder)
  folders.make(appends.parent(journals))
  if folder.records.open > 0 then
    appends.take_back(folder, { folder.seized })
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
    if folder.presence:beat() then
      folder:confirm()
    end
    return read(run)
  end
  if reopen_damaged(folder, fetch) then
    return nil
  end
  local failures = require("formic.study.tables")(folder, fetch)
  local left, stored = require("formic.study.deliver")(folder), plan.read(folder.journals)
  folder:confirm()
  manifest(folder, failures)
  earlier.prune(folder)
  stored.written, stored.failed = folder.request, tostring(failures)
  folder:write_plan(stored)
  folder.presence:tidy()
  return failures, left
end

return rounds
