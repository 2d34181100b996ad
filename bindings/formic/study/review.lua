-- Looks over the shares of a round: frees those whose workers have died, and says what there is to do.
local Shares = require("formic.study.shares")
local appends = require("formic.study.appends")

---@class formic.Review
---@field spare integer The runs that a worker could take now, or more.
---@field ended? boolean No living command has a share, so the folder can be seized.
---@field foreign? boolean The round is another sweep's.
---@field seized? boolean
---@field beats table<string, number> The last of each command that has a share, and is known to live only by its beats.

---@param folder formic.SweepFolder
---@param orphans formic.Share[]
local function free(folder, orphans)
  local shares, mended = folder.shares, {}
  for _, share in ipairs(orphans) do
    local held = shares:own(share.first, share.stop, share.stop, share.epoch, Shares.MENDING)
    mended[#mended + 1] = shares:change(share, held) and held or nil
  end
  if mended[1] then
    folder:catch_up()
    appends.take_back(folder, mended)
  end
  for _, held in ipairs(mended) do
    shares:change(held, shares:own(held.first, held.first, held.stop, Shares.new_epoch(), Shares.FREE))
  end
end

---@param folder formic.SweepFolder
---@param list formic.Share[]
---@return integer spare
local function count_spare(folder, list)
  local shares, spare, caught_up = folder.shares, 0, false
  for _, share in ipairs(list) do
    if share.sweep == shares.sweep and share.busy < share.stop then
      if not shares.epochs[share.epoch] and not caught_up then
        folder:catch_up()
        caught_up = true
      end
      shares.epochs[share.epoch] = true
      spare = spare
        + math.max(folder.records:count_open(share.busy, share.stop), share.worker == Shares.FREE and 1 or 0)
    end
  end
  return spare
end

---@param folder formic.SweepFolder
---@param working table<integer, any> This command's living workers, by number.
---@return formic.Review
return function(folder, working)
  local shares, presence = folder.shares, folder.presence
  local list, lives, orphans, review = shares:list(), {}, {}, { spare = 0, beats = {}, ended = true }
  for _, share in ipairs(list) do
    local command = share.command
    if not lives[command] then
      lives[command], review.beats[command] = presence:judge(command)
    end
    local dead = lives[command] ~= "alive" or command == presence.id and not working[share.worker]
    review.ended = review.ended and lives[command] ~= "alive"
    review.foreign = review.foreign or share.sweep ~= shares.sweep
    review.seized = review.seized or share.worker == Shares.SEIZED and not dead
    if dead and share.sweep == shares.sweep and share.worker ~= Shares.FREE and share.worker ~= Shares.SEIZED then
      orphans[#orphans + 1] = share
    end
  end
  if review.ended then
    for _, share in ipairs(list) do
      shares:remove(share)
    end
    return { spare = 0, beats = {}, ended = true }
  end
  free(folder, orphans)
  review.spare = count_spare(folder, orphans[1] and shares:list() or list)
  return review
end
