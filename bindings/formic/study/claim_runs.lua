-- A worker takes shares of the runs and makes them, until none is to be had.
local C = require("formic.base.ffi")
local Runner = require("formic.study.runner")
local run_folders = require("formic.study.run_folders")

-- Short runs are begun in batches that take about this long, since each costs a trip or two over the network.
local BATCH_SECONDS, LARGEST_BATCH = 0.05, 256

---@param folder formic.SweepFolder
---@param worker integer
---@param place number See `Shares:take`.
---@param note any This worker's, in worker_pool.lua.
---@param options formic.EngineOptions
return function(folder, worker, place, note, options)
  local shares, records, runner, journal, batch = folder.shares, folder.records, Runner.new(folder, options), nil, 1

  ---@param share formic.Share
  ---@return integer passed
  local function make_batch(share)
    local run, due, made, late = records:skip(share.first, share.busy, 0), C.fmi_now() + BATCH_SECONDS, 0, false
    while run < share.busy and not late and C.fmi_caught_signal() == 0 do
      journal, note.run = journal or folder:new_journal(), run
      local ok, cells = runner:make(run)
      run_folders.settle(folder, run, ok)
      journal:append(run, ok and "ok" or "failed", cells)
      note.run, made, late = -1, made + 1, C.fmi_now() > due
      run = records:skip(run + 1, share.busy, 0)
    end
    batch = late and math.ceil(made / 2) or math.min(2 * batch, LARGEST_BATCH)
    if journal then
      journal:publish()
    end
    return run
  end

  local share = shares:take(records, worker, place)
  while share and C.fmi_caught_signal() == 0 do
    local passed = make_batch(share)
    share = shares:advance(share, records, passed, batch)
    if not share then
      share, batch = shares:take(records, worker, place), 1
    end
  end
  runner:close()
end
