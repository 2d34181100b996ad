-- Finishes a sweep whose runs are all marked.
local Journal = require("formic.study.journal")
local RunStatus = require("formic.study.run_status")
local record = require("formic.study.record")

---@param folder formic.SweepFolder
---@return boolean written False if runs were marked but their records are lost; those are open again.
return function(folder)
  local study, whole = folder.study, true
  local has, fetch = Journal.index(folder.journals, study.runs)
  for run = 0, study.runs - 1 do
    if not has(run) or study.entities[1] and not record.is_intact(folder, fetch(run)) then
      folder.status:mark(run, RunStatus.OPEN)
      whole = false
    end
  end
  if whole then
    folder.files_left = require("formic.study.run_folders").deliver(folder)
    require("formic.study.manifest")(folder, require("formic.study.tables")(folder, fetch))
  end
  return whole
end
