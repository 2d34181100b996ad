-- Shares out the runs among workers, on one machine or many. It needs no locks, which a cluster's file system may keep
-- to each node: a share is an empty file whose name says all, and of those who try to rename it only one succeeds.
--
--     FIRST-BUSY-STOP-EPOCH-SWEEP-COMMAND-WORKER
--
-- The worker is making the runs from FIRST up to BUSY. Those from there up to STOP are next, unless another takes them.
-- Only the journals say what is finished. A share's runs may have been made by others before its EPOCH began, but not
-- since, so one who has read the journals after seeing the epoch knows which are open.
--
-- A round lasts until no share is left. Then one command seizes the folder, with a single share that has everything: it
-- writes the tables, or deals out what is still open. So a share that gets lost costs only time.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local folders = require("formic.files.folders")
local paths = require("formic.files.paths")

---@class formic.Share
---@field first integer
---@field busy integer
---@field stop integer
---@field epoch string
---@field sweep string A digest of the plan and the roster, within which runs have these numbers.
---@field command string See presence.lua.
---@field worker integer From 1, or one of the numbers below.

---@class formic.Shares
---@field path string
---@field sweep string
---@field presence formic.Presence
---@field epochs table<string, boolean> Those that this process has read the journals for.
local Shares = { FREE = 0, SEIZED = -1, MENDING = -2 }
Shares.__index = Shares

local ENOENT, EEXIST, ENOTEMPTY = 2, 17, 39

---@param journals string
---@param sweep string
---@param presence formic.Presence
---@return formic.Shares
function Shares.new(journals, sweep, presence)
  return setmetatable({ path = journals .. "/shares", sweep = sweep, presence = presence, epochs = {} }, Shares)
end

---@param share formic.Share
---@return string
local function name_of(share)
  local format = "/%d-%d-%d-%s-%s-%s-%d"
  return format:format(share.first, share.busy, share.stop, share.epoch, share.sweep, share.command, share.worker)
end

---@return string
function Shares.new_epoch()
  return bit.tohex(C.fmi_random_tag(), 12)
end

---@param first integer
---@param busy integer
---@param stop integer
---@param epoch string
---@param worker integer
---@return formic.Share share One of this command's, which is not in the folder yet.
function Shares:own(first, busy, stop, epoch, worker)
  local command = self.presence.id
  return {
    first = first,
    busy = busy,
    stop = stop,
    epoch = epoch,
    sweep = self.sweep,
    command = command,
    worker = worker,
  }
end

---@return formic.Share[] shares In the order of their runs.
function Shares:list()
  local list = {}
  for _, name in ipairs(folders.names(self.path)) do
    local first, busy, stop, epoch, sweep, command, worker = name:match("^(%d+)-(%d+)-(%d+)-(%x+)-(%x+)-(%x+)-(-?%d+)$")
    if first then
      local share = { epoch = epoch, sweep = sweep, command = command, worker = tonumber(worker) }
      share.first, share.busy, share.stop = tonumber(first), tonumber(busy), tonumber(stop)
      list[#list + 1] = share
    else
      folders.remove(self.path .. "/" .. name) -- it would keep the round from ever ending
    end
  end
  table.sort(list, function(a, b)
    return a.first < b.first
  end)
  return list
end

---@param share formic.Share
---@param folder? string
function Shares:add(share, folder)
  local path = (folder or self.path) .. name_of(share)
  local errno = C.fmi_create_file(path) < 0 and ffi.errno() or 0
  paths.check((folder or errno ~= ENOENT) and errno or 0, path) -- the round may just have ended, and its folder gone
end

---@param share formic.Share
---@return boolean
function Shares:has(share)
  return paths.exists(self.path .. name_of(share))
end

---@param share formic.Share
---@param changed formic.Share
---@return boolean done False if another has changed it first.
function Shares:change(share, changed)
  local ok, _, errno = os.rename(self.path .. name_of(share), self.path .. name_of(changed))
  paths.check(errno ~= ENOENT and errno or 0, self.path)
  return ok or false
end

---@param share formic.Share
function Shares:remove(share)
  local _, _, errno = os.remove(self.path .. name_of(share))
  paths.check(errno ~= ENOENT and errno or 0, self.path)
end

---A folder can take the name of another only if that is empty.
---@param runs integer
---@return formic.Share? whole Nil while a round is under way.
function Shares:seize(runs)
  local draft, whole = self.presence.path .. "/shares", self:own(0, runs, runs, Shares.new_epoch(), Shares.SEIZED)
  folders.make(draft)
  self:add(whole, draft)
  local ok, _, errno = os.rename(draft, self.path)
  if not ok then
    folders.remove(draft)
    paths.check(errno ~= ENOTEMPTY and errno ~= EEXIST and errno or 0, self.path)
  end
  return ok and whole or nil
end

---Begins a round, with shares that have equally many open runs.
---@param whole formic.Share
---@param records formic.Records
---@param count integer At most the open runs.
function Shares:deal(whole, records, count)
  local first, dealt = 0, 0
  for number = 1, count do
    local size = math.floor(records.open * number / count) - dealt
    local stop = records:skip(first, whole.stop, size)
    local share = self:own(first, first, stop, whole.epoch, Shares.FREE)
    if number < count then
      self:add(share)
    else
      self:change(whole, share) -- last, so that the round cannot end before it has begun
    end
    first, dealt = stop, dealt + size
  end
  self.epochs[whole.epoch] = true
end

---Takes a free share, or else the later half of what another worker has yet to begin.
---@param records formic.Records
---@param worker integer
---@param place number From 0 to 1. Workers that choose far apart seldom load the same setting.
---@return formic.Share? share With one open run begun, if it has any.
function Shares:take(records, worker, place)
  while C.fmi_caught_signal() == 0 do
    local free, held, most = {}, {}, 0
    for _, share in ipairs(self:list()) do
      if share.sweep == self.sweep and self.epochs[share.epoch] then
        table.insert(share.worker == Shares.FREE and free or held, share)
      end
    end
    local spare = {}
    for i, share in ipairs(free[1] and {} or held) do
      spare[i] = records:count_open(share.busy, share.stop)
      most = math.max(most, spare[i])
    end
    local rich = {}
    for i, count in ipairs(spare) do
      rich[#rich + 1] = 2 * count > most and i or nil
    end
    if free[1] then
      local share = free[math.floor(place * #free) + 1]
      local taken = self:own(share.first, records:skip(share.first, share.stop, 1), share.stop, share.epoch, worker)
      if self:change(share, taken) then
        return taken
      end
    elseif rich[1] then
      local chosen = rich[math.floor(place * #rich) + 1]
      local taken = self:split(held[chosen], records, math.floor(spare[chosen] / 2), worker)
      if taken then
        return taken
      end
    else
      return nil
    end
  end
end

---The new share is there before the old one shrinks, so that the round cannot end between the two.
---@param share formic.Share
---@param records formic.Records
---@param left integer How many open runs its worker is to keep, besides those begun.
---@param worker integer
---@return formic.Share? taken
function Shares:split(share, records, left, worker)
  local middle, shrunk = records:skip(share.busy, share.stop, left), require("formic.base.copy")(share)
  local wanted = self:own(middle, share.stop, share.stop, share.epoch, worker)
  local taken = self:own(middle, records:skip(middle, share.stop, 1), share.stop, share.epoch, worker)
  shrunk.stop = middle
  self:add(wanted)
  if self:change(share, shrunk) and self:change(wanted, taken) then
    return taken
  end
  self:remove(wanted)
end

---Moves a worker on in its share, whose end others may have taken meanwhile.
---@param share formic.Share
---@param records formic.Records
---@param passed integer The runs before this are finished, and their records published.
---@param batch integer How many open runs to begin.
---@return formic.Share? share Nil if it is used up, or was taken from a worker that seemed dead.
function Shares:advance(share, records, passed, batch)
  local first = records:skip(passed, share.stop, 0)
  if first == share.stop then
    return self:remove(share)
  end
  local moved = self:own(first, records:skip(first, share.stop, batch), share.stop, share.epoch, share.worker)
  if self:change(share, moved) then
    return moved
  end
  for _, other in ipairs(self:list()) do
    if other.command == share.command and other.worker == share.worker and other.stop < share.stop then
      return self:advance(other, records, passed, batch)
    end
  end
end

return Shares
