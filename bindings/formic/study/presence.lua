-- Tells whether the other commands at work in a sweep's folder still live. Each has a folder of its own in the journal,
-- with a file that says who it is, and that it touches every second or so.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local folders = require("formic.files.folders")
local pair_files = require("formic.study.pair_files")

require("formic.base.headers")("src/os/process.h")

---A command is `silent` if it is on another machine and has missed its beats. It may only be suspended or cut off.
---@alias formic.Life "alive"|"silent"|"gone"

---@class formic.Presence
---@field id string
---@field parent string The folder that holds every command's.
---@field path string
---@field who table<string, string>
---@field interval number The seconds between its beats.
---@field due number
---@field heard table<string, { beat: number, at: number, looked: number }> The times are by this process's clock.
local Presence = {}
Presence.__index = Presence

local ENOENT, SILENCE_SECONDS, LONGEST_INTERVAL, RANKS_A_SECOND = 2, 30, 5, 200

---@param path string
---@return any? info An `fmi_file_info`.
local function stat(path)
  local info = ffi.new("fmi_file_info")
  return C.fmi_file_stat(path, info) == 0 and info or nil
end

---@param process string
---@return string
local function start_of(process)
  return ("%.0f"):format(tonumber(C.fmi_process_start(tonumber(process))))
end

---@param journals string
---@param launch formic.Launch
---@return formic.Presence
function Presence.enter(journals, launch)
  local id, system = bit.tohex(C.fmi_random_tag(), 16), ffi.string(C.fmi_process_system())
  local who = { machine = ffi.string(C.fmi_machine_name()), job = launch.job, restarts = tostring(launch.restarts) }
  who.system, who.process = system ~= "" and system or id, tostring(C.fmi_process_number())
  who.start = start_of(who.process)
  local self = { id = id, parent = journals .. "/present", who = who, due = 0, heard = {} }
  self.path = self.parent .. "/" .. id
  self.interval = math.min(math.ceil(launch.ranks / RANKS_A_SECOND), LONGEST_INTERVAL)
  setmetatable(self, Presence):announce()
  return self
end

function Presence:announce()
  folders.make(self.path)
  pair_files.write(self.path .. "/who", self.who)
end

---Cheap unless a beat is due. One that fails only makes others think this command silent.
---@return boolean due
function Presence:beat()
  if C.fmi_now() < self.due then
    return false
  end
  self.due = C.fmi_now() + self.interval
  local file = io.open(self.path .. "/who", "r+b")
  if file then
    local first = file:read(1)
    file:seek("set")
    file:write(first or "")
    file:close()
  elseif stat(self.parent) then -- another has taken this command for gone, and tidied up
    pcall(self.announce, self)
  end
  return true
end

---Some file systems stamp a file by its writer's clock, so a stamp's age counts only as far as earlier looks allow.
---@param id string
---@param beat number
---@return number seconds
function Presence:silence(id, beat)
  local heard, now = self.heard[id], C.fmi_now()
  if not heard or heard.beat ~= beat then
    self:beat()
    local own = stat(self.path .. "/who")
    local age = math.max(own and tonumber(own.written) / 1e9 - beat or 0, 0)
    heard = { beat = beat, at = math.max(now - age, heard and heard.looked or -math.huge), looked = now }
  end
  self.heard[id], heard.looked = heard, now
  return now - heard.at
end

---@param id string
---@return formic.Life
---@return number? last_beat Of one that is known to live only by its beats.
function Presence:judge(id)
  local path, me = ("%s/%s/who"):format(self.parent, id), self.who
  if id == self.id then
    return "alive"
  end
  local file, _, errno = io.open(path, "rb") -- this makes a network file system look again
  if not file then
    return errno == ENOENT and "gone" or "silent"
  end
  file:close()
  local ok, who = pcall(pair_files.read, path)
  local theirs = stat(path)
  if not ok or not theirs then
    return "alive", 0 -- it is leaving, as the next look will show
  elseif who.machine == me.machine and who.system == me.system then
    return start_of(who.process) == who.start and "alive" or "gone"
  elseif me.job and who.job == me.job and tonumber(who.restarts) < tonumber(me.restarts) then
    return "gone"
  end
  local last_beat = tonumber(theirs.written) / 1e9
  if self:silence(id, last_beat) < SILENCE_SECONDS then
    return "alive", last_beat
  end
  return who.machine == me.machine and "gone" or "silent" -- this machine has been started again
end

---Removes what killed commands have left.
function Presence:tidy()
  for _, id in ipairs(folders.names(self.parent)) do
    local path = self.parent .. "/" .. id
    if stat(path .. "/who") and self:judge(id) == "gone" then
      folders.remove(path)
    end
  end
end

function Presence:leave()
  folders.remove(self.path)
end

return Presence
