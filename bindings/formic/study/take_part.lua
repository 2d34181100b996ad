-- One command's part in a sweep, from finding what is open to the tables, whoever else is at work in the folder.
local C = require("formic.base.ffi")
local WorkerPool = require("formic.study.worker_pool")
local plan = require("formic.study.plan")
local review = require("formic.study.review")
local rounds = require("formic.study.rounds")
local run_folders = require("formic.study.run_folders")

local MOST_DEALT, SHORTEST_WAIT, LONGEST_WAIT, RANKS_TO_A_WAIT = 256, 0.005, 0.5, 100

---@class formic.SweepVoice
---@field say fun(text: string)
---@field reporter fun(count: (fun(): integer), before: integer, runs: integer): fun() Makes what shows the progress.

---@class formic.Participation
---@field folder formic.SweepFolder
---@field launch formic.Launch
---@field voice formic.SweepVoice
---@field retry? string The job for which failed runs are yet to be opened again.
---@field pool? formic.WorkerPool
---@field report? fun()
---@field beats table<string, number|true> The beat at which each other command was first seen, until it beats again.
---@field joined? boolean Whether it has seen a round of its own sweep.
---@field warned? boolean
local Part = {}
Part.__index = Part

---@return integer finished As far as the shares show, which lag by a batch.
function Part:count_finished()
  local records, shares = self.folder.records, self.folder.shares
  local finished = records.wanted
  for _, share in ipairs(shares:list()) do
    finished = finished - (share.sweep == shares.sweep and records:count_open(share.first, share.stop) or 0)
  end
  return math.max(finished, records.wanted - records.open)
end

---@param spare integer
function Part:work(spare)
  local launch, voice, records = self.launch, self.voice, self.folder.records
  if not self.pool then
    local speaks, before = launch.rank == 0 or launch.array, records.wanted - records.open
    if before > 0 and launch.ranks == 1 then
      voice.say(("resuming after %d of %d runs"):format(before, records.wanted))
    end
    local slow_layers = speaks and require("formic.engine.slow_layers").new(voice.say) or nil
    self.pool = WorkerPool.new(self.folder, launch, slow_layers)
    self.report = speaks
        and voice.reporter(function()
          return self:count_finished()
        end, before, records.wanted)
      or function() end
  end
  self.pool:work(spare, assert(self.report))
  self.beats = {}
end

---@param whole formic.Share
---@return integer? failures Once the tables are written.
function Part:deal_or_conclude(whole)
  local folder, launch, say = self.folder, self.launch, self.voice.say
  rounds.prepare(folder, self.retry, say)
  self.retry = nil
  local records = folder.records
  if records.open > 0 then
    folder:confirm()
    return folder.shares:deal(whole, records, math.min(records.open, launch.ranks * launch.cores, MOST_DEALT))
  end
  local failures, left = rounds.conclude(folder)
  folder.shares:remove(whole)
  if failures and left > 0 then
    local format =
      "%d files of the model's stay in their runs' folders under %s, since a name was taken or a run failed"
    say(format:format(left, run_folders.parent(folder)))
  end
  if failures and records.others then
    say(("%s also keeps runs of other settings or seeds, for a command that asks for them too"):format(folder.path))
  end
  return failures
end

---@param whole formic.Share
---@return integer? failures Once the tables are written.
function Part:lead(whole)
  self.folder.seized = whole
  local ok, outcome = pcall(self.deal_or_conclude, self, whole)
  self.folder.seized = nil
  if not ok and outcome ~= self.folder.TAKEN_OVER then
    error(outcome, 0)
  end
  return ok and outcome or nil
end

---@param beats table<string, number>
---@return boolean Whether each of these commands has been heard from since this one ran out of work.
function Part:are_heard(beats)
  local all = true
  for command, beat in pairs(beats) do
    local first = self.beats[command] or beat
    self.beats[command] = first ~= beat or beat
    all = all and first ~= beat
  end
  return all
end

---@return integer? failures Once the tables are there, or have given way to those of a later command.
function Part:finished()
  local folder = self.folder
  local stored = plan.read(folder.journals)
  if self.retry ~= "" and self.retry == stored.retried then
    self.retry = nil -- another of this job's has asked already
  end
  local failures = folder:finished()
  return (failures == 0 or not self.retry) and failures or nil
end

---@return boolean Whether a later command has taken the folder, when all the runs that this one helped with were made.
function Part:is_overtaken()
  local folder = self.folder
  if not self.joined or plan.read(folder.journals).roster == folder.roster.id then
    return false
  end
  folder:catch_up()
  return folder.records.open == 0
end

---Ranks wait for each other, to take over from one that dies. The tasks of an array give their machines back instead.
---@return integer? failures
---@return "others"|"overtaken"|nil why There are no tables.
function Part:run()
  local folder, launch, wait = self.folder, self.launch, SHORTEST_WAIT
  while C.fmi_caught_signal() == 0 do
    local whole = folder.shares:seize(folder.roster.runs)
    local failures = self:finished()
    if failures or self:is_overtaken() then
      if whole then
        folder.shares:remove(whole)
      end
      return failures, not failures and "overtaken" or nil
    end
    failures = whole and self:lead(whole)
    if failures then
      return failures
    end
    local seen = review(folder, {})
    local leaves = launch.array and not (self.retry or seen.ended or seen.foreign or seen.seized)
    self.joined = self.joined or not (seen.ended or seen.foreign)
    if seen.spare > 0 then
      self:work(seen.spare)
      wait = SHORTEST_WAIT
    elseif leaves and self:are_heard(seen.beats) then
      return nil, "others"
    else
      local lasts = wait >= LONGEST_WAIT and launch.ranks == 1
      if not self.warned and (lasts or seen.foreign and (launch.rank == 0 or launch.array)) then
        self.voice.say(("waiting for another command that is at work in %s"):format(folder.path))
        self.warned = true
      end
      folder.presence:beat()
      C.fmi_sleep(wait)
      wait = math.min(2 * wait, LONGEST_WAIT * math.min(math.ceil(launch.ranks / RANKS_TO_A_WAIT), 10))
    end
  end
  folder:catch_up()
  local records = folder.records
  error(
    ("interrupted after %d of %d runs; the same command resumes"):format(records.wanted - records.open, records.wanted),
    0
  )
end

---@param folder formic.SweepFolder
---@param launch formic.Launch
---@param retry boolean
---@param voice formic.SweepVoice
---@return integer? failures
---@return "others"|"overtaken"|nil why There are no tables.
return function(folder, launch, retry, voice)
  local part = setmetatable({ folder = folder, launch = launch, voice = voice, beats = {} }, Part)
  part.retry = retry and (launch.group or "") or nil
  local failures = part:finished()
  if failures then
    return failures
  end
  folder:enter(launch)
  local ok, outcome, why = pcall(part.run, part)
  folder.presence:leave()
  if not ok then
    error(outcome, 0)
  end
  return outcome, why
end
