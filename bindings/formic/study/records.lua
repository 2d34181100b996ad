-- What one process has learnt from the journals: which of its roster's runs are finished, and where their records lie.
local Journal = require("formic.study.journal")
local Roster = require("formic.study.roster")
local ffi = require("ffi")

local ENOENT, LINES_TO_A_BEAT = 2, 4096

---@class formic.Records
---@field folder string
---@field roster formic.Roster
---@field marks any A byte for each run.
---@field numbers any The journal that holds each run's record.
---@field offsets any
---@field journals { offset: integer, roster?: formic.Roster, is_format1?: boolean }[] How far each has been read.
---@field rosters table<string, formic.Roster|false> By id.
---@field forgotten integer The failures in the journals up to this one do not count.
---@field wanted integer The runs, less those of a setting that equals an earlier one.
---@field open integer
---@field others? boolean Whether the journals hold runs that the roster lacks.
local Records = { OPEN = 0, DONE = 1, FAILED = 2, REPEAT = 3 }
Records.__index = Records

---@param folder string
---@param roster formic.Roster
---@param forgotten integer
---@return formic.Records
function Records.new(folder, roster, forgotten)
  local runs, seeds = roster.runs, roster.seeds
  local self = { folder = folder, roster = roster, forgotten = forgotten, journals = {}, wanted = runs }
  self.rosters = { [roster.id] = roster }
  self.marks, self.numbers = ffi.new("uint8_t[?]", runs), ffi.new("int32_t[?]", runs)
  self.offsets = ffi.new("double[?]", runs)
  for run = 0, runs - 1, seeds do
    if roster:same_as(roster, run) ~= run then
      ffi.fill(self.marks + run, seeds, Records.REPEAT)
      self.wanted = self.wanted - seeds
    end
  end
  self.open = self.wanted
  return setmetatable(self, Records)
end

---@param id? string
---@return formic.Roster?
function Records:roster_of(id)
  if id and not self.rosters[id] then
    self.rosters[id] = Roster.load(self.folder, id)
  end
  return id and self.rosters[id] or nil
end

---Success beats failure, and otherwise a later journal an earlier one.
---@param run integer
---@param outcome string
---@param number integer
---@param offset integer
function Records:note(run, outcome, number, offset)
  local before, later, mark = self.marks[run], number >= self.numbers[run], nil
  if outcome == "ok" and (later or before == Records.FAILED) then
    mark = Records.DONE
  elseif outcome == "failed" and later and before == Records.OPEN and number > self.forgotten then
    mark = Records.FAILED
  elseif outcome == "lost" and later then
    mark = Records.OPEN
  end
  if mark then
    self.open = self.open + (mark == Records.OPEN and 1 or 0) - (before == Records.OPEN and 1 or 0)
    self.marks[run], self.numbers[run], self.offsets[run] = mark, number, offset
  end
end

---Damaged lines are passed over. A line without its end is left for the next time, since it may be under way.
---@param number integer
---@param file file*
---@param beat fun()
function Records:read(number, file, beat)
  local journal, count = self.journals[number], 0
  for line in Journal.lines(file, journal.offset) do
    local offset = journal.offset
    if not journal.roster then
      journal.roster = Journal.is_intact(line) and self:roster_of(line:match("^%x+\troster\t(%x+)$")) or nil
      if not journal.roster then
        break
      end
    end
    local word, outcome = line:match("^%x+\t(%d+)\t(%a+)\t")
    local theirs = tonumber(word) --[[@as integer?]]
    if theirs and theirs < journal.roster.runs and Journal.is_intact(line) then
      local run = self.roster:same_as(journal.roster, theirs)
      if run then
        self:note(run, outcome, number, offset)
      else
        self.others = true
      end
    end
    journal.offset, count = offset + #line + 1, count + 1
    if count % LINES_TO_A_BEAT == 0 then
      beat()
    end
  end
end

---Reads what has been added to the journals. Each is opened afresh, which makes a network file system look again.
---@param plan table<string, string>
---@param beat fun() Called now and then.
function Records:catch_up(plan, beat)
  local unnamed, known = tonumber(plan.format1_journals) or 0, tonumber(plan.journals) or 0
  for number = 1, math.huge do
    local file, problem, errno = io.open(Journal.path_of(self.folder, number), "rb")
    if not file and errno ~= ENOENT then
      error("cannot read " .. problem, 0)
    elseif not file and number > known then
      return
    end
    local is_format1 = number <= unnamed
    self.journals[number] = self.journals[number]
      or { offset = 0, roster = is_format1 and self:roster_of(plan.format1_roster) or nil, is_format1 = is_format1 }
    if file then
      self:read(number, file, beat)
      file:close()
    end
    beat()
  end
end

---@param first integer
---@param stop integer
---@return integer
function Records:count_open(first, stop)
  local marks, count = self.marks, 0
  for run = first, stop - 1 do
    count = count + (marks[run] == Records.OPEN and 1 or 0)
  end
  return count
end

---@param first integer
---@param stop integer
---@param count integer
---@return integer run The first open one after so many that are open, or `stop`.
function Records:skip(first, stop, count)
  local marks = self.marks
  for run = first, stop - 1 do
    if marks[run] == Records.OPEN then
      if count == 0 then
        return run
      end
      count = count - 1
    end
  end
  return stop
end

---@return fun(run: integer): boolean, string[], boolean? fetch Whether a finished run succeeded, its cells, and
---whether they are of format 1.
function Records:reader()
  local file, number, offset
  return function(run)
    run = self.marks[run] == Records.REPEAT and assert(self.roster:same_as(self.roster, run)) or run
    if number ~= self.numbers[run] then
      if file then
        file:close()
      end
      number, offset = self.numbers[run], 0
      file = assert(io.open(Journal.path_of(self.folder, number), "rb"))
    end
    if offset ~= self.offsets[run] then
      file:seek("set", self.offsets[run])
    end
    local line = file:read("*l") or ""
    local theirs = Journal.is_intact(line) and tonumber(line:match("^%x+\t(%d+)\t")) --[[@as integer?]]
    local roster = assert(self.journals[number].roster)
    if not theirs or theirs >= roster.runs or self.roster:same_as(roster, theirs) ~= run then
      error(("%s has changed under this command; run it again"):format(Journal.path_of(self.folder, number)), 0)
    end
    offset = self.offsets[run] + #line + 1
    local ok, cells = Journal.decode(line)
    return ok, cells, self.journals[number].is_format1
  end
end

return Records
