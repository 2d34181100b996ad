-- Starts this process's workers and looks after them. They are processes, so a run that crashes takes no other along.
local C = require("formic.base.ffi")
local copy = require("formic.base.copy")
local csv = require("formic.formats.csv.writer")
local ffi = require("ffi")
local review = require("formic.study.review")
local run_folders = require("formic.study.run_folders")
local work = require("formic.study.claim_runs")

require("formic.base.headers")("src/os/process.h")

-- What a worker leaves for its parent, in memory that they share: the run in flight or -1, and what ended it.
local Note = ffi.typeof("struct { int32_t run; char problem[1020]; }")

-- One death may be the machine's doing. Two in the same run are the run's.
local DEATHS_TO_FAIL, MOST_IDLE_DEATHS, REPORT_SECONDS = 2, 10, 0.25

---@class formic.WorkerPool
---@field folder formic.SweepFolder
---@field launch formic.Launch
---@field size integer
---@field notes any
---@field deaths table<integer, integer> By run; -1 for those between runs.
---@field living table<integer, integer> The process of each worker, by its number from 1.
---@field options formic.EngineOptions For the next worker.
---@field problem? string
local WorkerPool = {}
WorkerPool.__index = WorkerPool

---@param folder formic.SweepFolder
---@param launch formic.Launch Its cores that are left over, if there are few runs, go to the runs as threads.
---@param slow_layers? formic.SlowLayers Only the first worker gets it, so that a sweep reports once.
---@return formic.WorkerPool
function WorkerPool.new(folder, launch, slow_layers)
  local portion = math.ceil(folder.records.open / launch.ranks)
  local size, options = math.max(math.min(launch.cores, portion), 1), copy(folder.study.options)
  options.threads, options.slow_layers = math.floor(launch.cores / size), slow_layers
  local notes = ffi.cast(ffi.typeof("$ *", Note), C.fmi_memory_share(size * ffi.sizeof(Note)))
  if notes == nil then
    error("cannot start the workers: " .. ffi.string(C.fmi_system_error()), 0)
  end
  local self = { folder = folder, launch = launch, size = size, notes = notes, options = options }
  self.deaths, self.living = {}, {}
  return setmetatable(self, WorkerPool)
end

---@param number integer
function WorkerPool:start(number)
  local note = self.notes[number - 1]
  note.run, note.problem[0] = -1, 0
  local process = C.fmi_worker_start()
  if process == 0 then
    local place = (self.launch.rank + (number - 1) / self.size) / self.launch.ranks
    self.folder.worker = number
    local ok, problem = pcall(work, self.folder, number, place, note, self.options)
    if not ok and C.fmi_caught_signal() == 0 then
      ffi.copy(note.problem, tostring(problem):sub(1, ffi.sizeof(note.problem) - 1))
    end
    os.exit(ok and C.fmi_caught_signal() == 0 and 0 or 1)
  elseif process < 0 then
    self.problem = "cannot start a worker: " .. ffi.string(C.fmi_system_error())
  else
    self.living[number], self.options.slow_layers = process, nil
  end
end

---@param spare integer The runs that are to be had.
function WorkerPool:fill(spare)
  for number = 1, self.size do
    if spare > 0 and not self.living[number] and not self.problem then
      self:start(number)
      spare = spare - 1
    end
  end
end

---@param number integer
---@param status integer
function WorkerPool:note_death(number, status)
  local folder, run = self.folder, self.notes[number - 1].run
  local how = status < 0 and "was killed by signal " .. -status or "exited with status " .. status
  self.deaths[run] = (self.deaths[run] or 0) + 1
  if run < 0 and self.deaths[run] >= MOST_IDLE_DEATHS then
    self.problem = "workers keep dying between runs; the last " .. how
  elseif run >= 0 and self.deaths[run] >= DEATHS_TO_FAIL then
    run_folders.settle(folder, run, false, number)
    local journal = folder:new_journal()
    journal:append(run, "failed", { csv.text("the process that made this run " .. how) })
    journal:publish()
  end
end

---@return boolean
function WorkerPool:has_room()
  for number = 1, self.size do
    if not self.living[number] then
      return true
    end
  end
  return false
end

---@return boolean
function WorkerPool:is_stopping()
  return self.problem ~= nil or C.fmi_caught_signal() ~= 0
end

---Waits a while for a worker to end.
---@return boolean died
function WorkerPool:reap()
  local status = ffi.new("int32_t[1]")
  local ended = C.fmi_worker_wait(REPORT_SECONDS, status)
  for number, process in pairs(self.living) do
    if process == ended then
      local note = self.notes[number - 1]
      self.living[number] = nil
      if note.problem[0] ~= 0 then
        self.problem = self.problem or ffi.string(note.problem)
      elseif not self:is_stopping() and (status[0] ~= 0 or note.run >= 0) then
        self:note_death(number, status[0])
        return true
      end
    end
  end
  return false
end

---@param spare integer
---@param report fun()
function WorkerPool:supervise(spare, report)
  local presence = self.folder.presence
  local due = C.fmi_now() + presence.interval
  self:fill(spare)
  while next(self.living) and not self:is_stopping() do
    local died = self:reap()
    presence:beat()
    -- Runs come free when another command dies, or when a batch turns out slow.
    if not self:is_stopping() and (died or C.fmi_now() >= due and self:has_room()) then
      self:fill(review(self.folder, self.living).spare)
      due = C.fmi_now() + presence.interval
    end
    report()
  end
end

---Returns when no worker finds anything to take.
---@param spare integer
---@param report fun() Called a few times a second.
function WorkerPool:work(spare, report)
  local ok, problem = pcall(self.supervise, self, spare, report)
  self.problem = self.problem or not ok and problem or nil
  for _, process in pairs(self.living) do
    C.fmi_worker_stop(process)
  end
  while next(self.living) do
    self:reap()
  end
  if self.problem then
    error(self.problem, 0)
  end
end

return WorkerPool
