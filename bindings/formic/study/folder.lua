-- A sweep's output folder, as one command sees it.
local Journal = require("formic.study.journal")
local Presence = require("formic.study.presence")
local Records = require("formic.study.records")
local Roster = require("formic.study.roster")
local Shares = require("formic.study.shares")
local contents = require("formic.files.contents")
local folders = require("formic.files.folders")
local inputs = require("formic.study.inputs")
local paths = require("formic.files.paths")
local plan = require("formic.study.plan")
local wording = require("formic.base.wording")

---@class formic.SweepFolder
---@field path string
---@field journals string
---@field study formic.Study
---@field roster formic.Roster
---@field sweep string A digest of all that its runs depend on.
---@field request string A digest of that and the command, on which its tables depend.
---@field presence formic.Presence
---@field shares formic.Shares
---@field records formic.Records As of the last `catch_up`.
---@field worker? integer The number of this process, if it is a worker.
---@field seized? formic.Share The one with which this command has seized it.
local Folder = { TAKEN_OVER = {} }
Folder.__index = Folder

---Refuses a folder that holds another study.
---@param path string
---@param study formic.Study
---@param claims formic.Claims
---@return formic.SweepFolder
function Folder.open(path, study, claims)
  path = path:gsub("(.)/+$", "%1")
  local folder = setmetatable({ path = path, journals = path .. "/journal", study = study }, Folder)
  folder.roster = Roster.new(study.design, study.set, study.usual, study.first_seed, study.seeds)
  local terms, lines = plan.terms(study), { folder.roster.id }
  for _, key in ipairs(wording.names(terms)) do
    lines[#lines + 1] = terms[key]
  end
  folder.sweep = contents.digest(table.concat(lines, "\n"))
  folder.request = contents.digest(folder.sweep .. table.concat(study.command, "\0"))
  folders.make(folder.journals)
  for _, name in ipairs({ "manifest.json", unpack(study.tables) }) do
    claims:add(path .. "/" .. name, "OUTPUT", "the sweep")
  end
  local stored = plan.read(folder.journals)
  if next(stored) then
    plan.check(path, stored, study)
    inputs.check(folder)
  end
  return folder
end

---@return integer? failures Nil unless the tables that this command asks for are there.
function Folder:finished()
  local stored = plan.read(self.journals)
  if stored.written ~= self.request then
    return nil
  end
  for _, name in ipairs({ "manifest.json", unpack(self.study.tables) }) do
    if not paths.exists(self.path .. "/" .. name) and (name ~= "failures.csv" or stored.failed ~= "0") then
      return nil
    end
  end
  return tonumber(stored.failed) --[[@as integer]]
end

---@param launch formic.Launch
function Folder:enter(launch)
  self.presence = Presence.enter(self.journals, launch)
  self.shares = Shares.new(self.journals, self.sweep, self.presence)
end

---To call before each change to a folder that was seized. Raises `TAKEN_OVER` if this command has been stalled for so
---long that another took it for dead.
function Folder:confirm()
  self.presence:beat()
  if not self.shares:has(assert(self.seized)) then
    error(Folder.TAKEN_OVER)
  end
end

---@param stored table<string, string>
function Folder:write_plan(stored)
  self:confirm()
  plan.write(self.journals, stored)
end

---Brings `records` up to date.
function Folder:catch_up()
  local stored = plan.read(self.journals)
  local forgotten = tonumber(stored.forgotten) or 0
  if not self.records or self.records.forgotten ~= forgotten then
    self.records = Records.new(self.journals, self.roster, forgotten)
  end
  self.records:catch_up(stored, function()
    if self.presence then
      self.presence:beat()
    end
  end)
end

---@return formic.Fetch fetch For a folder that is finished.
function Folder:reader()
  self:catch_up()
  return self.records:reader()
end

---@return formic.Journal
function Folder:new_journal()
  return Journal.new(self.journals, #self.records.journals, self.roster)
end

return Folder
