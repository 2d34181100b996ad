-- The files that the runs of a sweep write. A run has a folder that only its worker knows, so that nothing is spoilt if
-- another makes it at the same time. That moves to runs/ when the run ends, and is named there by the setting's number.
-- The folders of runs that the study does not ask for just now lie in the journal, under names that no design changes.
local Records = require("formic.study.records")
local folders = require("formic.files.folders")
local paths = require("formic.files.paths")
local plan = require("formic.study.plan")

local run_folders = {}

---@param folder formic.SweepFolder
---@return string path Of the folder that holds those of finished runs.
function run_folders.parent(folder)
  return folder.path .. "/runs"
end

---@param folder formic.SweepFolder
---@return string path
local function aside(folder)
  return folder.journals .. "/aside"
end

---@param folder formic.SweepFolder
---@param run integer
---@return string path
function run_folders.of(folder, run)
  local setting, seed = folder.roster:split(run)
  return ("%s/setting-%d-seed-%.0f"):format(run_folders.parent(folder), setting + 1, seed)
end

---@param folder formic.SweepFolder
---@param run integer
---@param worker? integer By default, this process.
---@return string path
function run_folders.private(folder, run, worker)
  return ("%s/%d/%s"):format(folder.presence.path, worker or folder.worker, folder.roster:name(run))
end

---@param roster formic.Roster
---@param name string Of a folder in runs/.
---@return integer? run
function run_folders.number(roster, name)
  local setting, seed = name:match("^setting%-([1-9]%d*)%-seed%-(%d+)$")
  return setting and roster:run(tonumber(setting) - 1, tonumber(seed) --[[@as integer]])
end

---Where a run has two folders, either is whole.
---@param from string
---@param to string
---@param scrap? string If given, a folder that is there already moves here and is removed.
local function move(from, to, scrap)
  folders.make(to:match("(.*)/"))
  local replaced = scrap and os.rename(to, scrap)
  local ok, _, errno = os.rename(from, to)
  paths.check(not ok and paths.is_free(to) and errno or 0, to)
  if replaced then
    folders.remove(scrap --[[@as string]])
  end
  folders.remove(from)
end

---Gives the files of a run that has ended their place, before its record says so.
---@param folder formic.SweepFolder
---@param run integer
---@param ok boolean
---@param worker? integer
function run_folders.settle(folder, run, ok, worker)
  local own = run_folders.private(folder, run, worker)
  if paths.exists(own) then
    -- A command that was silent for a while may have been overtaken by one that numbers the settings otherwise.
    local current = plan.read(folder.journals).roster == folder.roster.id
    local target = current and run_folders.of(folder, run) or aside(folder) .. "/" .. folder.roster:name(run)
    move(own, target, ok and own .. "-replaced" or nil)
  end
end

---@param folder formic.SweepFolder
---@param roster formic.Roster That by which runs/ is numbered.
function run_folders.put_aside(folder, roster)
  local parent = run_folders.parent(folder)
  for _, name in ipairs(folders.names(parent)) do
    local run = run_folders.number(roster, name)
    if run then
      folder:confirm()
      move(parent .. "/" .. name, aside(folder) .. "/" .. roster:name(run))
    end
  end
  os.remove(parent)
end

---Leaves in runs/ the folders of just those runs that are finished.
---@param folder formic.SweepFolder
function run_folders.arrange(folder)
  local roster, parent = folder.roster, run_folders.parent(folder)
  for _, name in ipairs(folders.names(aside(folder))) do
    local run = roster:named(name)
    if run then
      folder:confirm()
      move(aside(folder) .. "/" .. name, run_folders.of(folder, run))
    end
  end
  os.remove(aside(folder))
  for _, name in ipairs(folders.names(parent)) do
    local run = run_folders.number(roster, name)
    if run and folder.records.marks[run] == Records.OPEN then
      folder:confirm()
      folders.remove(parent .. "/" .. name)
    end
  end
end

return run_folders
