-- What each final method of a set works out. Compiled anew for each plan, method and key: see base/fresh.lua.
--
-- Each is given the set, and the key or `sample`'s number. Those that choose a member give its place, or nil. None
-- returns from within a loop, since LuaJIT would compile that loop as a way back to its interpreter.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local sets = require("formic.language.sets")
local session = require("formic.language.session")
local sort_by_keys = require("formic.runtime.sets.sort_by_keys")
local wording = require("formic.base.wording")

local abs, describe, fail, min, type = math.abs, wording.describe, errors.fail, math.min, type
local context, says, NAN, SUM_RUN = session.context, sets.says, 0 / 0, sets.SUM_RUN

---@class formic.SetWalk How one method goes through the sets of one plan.
---@field verb string
---@field visit fun(set: any, at: integer): boolean, any, any, any, any Whether a place has a member, and its yield.
---@field key fun(key: any, member: any, dx: any, dy: any, dz: any): any False if there is none.
---@field member fun(set: any, at: integer): any, any, any, any
---@field size fun(set: any): integer? The number of members, if that is known without visiting them. If so,
---@field nth fun(set: any, n: integer): integer this gives the place of each, from 0.
---@field in_runs boolean
---@field scratch fun(): table, table Two lists that nothing else is using.

---@param count integer
---@return integer choice From 0. A choice of one draws nothing.
local function choose(count)
  return count > 1 and C.fmi_random_below(context, count) or 0
end

---@param walk formic.SetWalk
---@return table<string, function> folds
return function(walk)
  local verb, visit, value_of, member_at = walk.verb, walk.visit, walk.key, walk.member
  local size, nth, in_runs, scratch = walk.size, walk.nth, walk.in_runs, walk.scratch
  local folds = {}

  ---@return number
  local function number(key, member, dx, dy, dz)
    local value = value_of(key, member, dx, dy, dz)
    if type(value) == "number" then
      return value
    end
    return value == true and 1 or value == false and 0 or fail(says.no_number, verb, describe(value))
  end

  ---@return number
  local function comparable(key, member, dx, dy, dz)
    local value = number(key, member, dx, dy, dz)
    return value == value and value or fail(says.nan, verb)
  end

  ---@param set any
  ---@return integer[] places From 0.
  ---@return integer count
  local function gather(set)
    local places, count = scratch(), 0
    for at = set._first, set._last do
      if visit(set, at) then
        places[count], count = at, count + 1
      end
    end
    return places, count
  end

  ---@param set any
  ---@param places integer[]
  ---@param count integer
  ---@return any[]
  local function list_of(set, places, count)
    local list = {}
    for i = 1, count do
      list[i] = member_at(set, places[i - 1])
    end
    return list
  end

  function folds.count(set)
    local count = size(set)
    if count then
      return count
    end
    count = 0
    for at = set._first, set._last do
      if visit(set, at) then
        count = count + 1
      end
    end
    return count
  end

  ---`any`, and `all`, whose set is of those that fail.
  function folds.any(set)
    local count = size(set)
    if count then
      return count > 0
    end
    local found = false
    for at = set._first, set._last do
      if visit(set, at) then
        found = true
        break
      end
    end
    return found == (verb == "any")
  end
  folds.all = folds.any

  ---`sum` and `mean`.
  function folds.sum(set, key)
    local total, run, count = 0, 0, 0
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        run, count = run + number(key, member, dx, dy, dz), count + 1
        if in_runs and bit.band(count, SUM_RUN - 1) == 0 then
          total, run = total + run, 0
        end
      end
    end
    return verb == "mean" and (total + run) / count or total + run
  end
  folds.mean = folds.sum

  ---The sums are of differences from the first value, so that a large mean costs no precision.
  function folds.sd(set, key)
    local first, sum, squares, count = 0, 0, 0, 0
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        local value = number(key, member, dx, dy, dz)
        first = count == 0 and value or first
        local difference = value - first
        sum, squares, count = sum + difference, squares + difference * difference, count + 1
      end
    end
    local variance = count < 2 and NAN or (squares - sum * sum / count) / (count - 1)
    return (math.sqrt(variance < 0 and 0 or variance))
  end

  ---`min` and `max`.
  function folds.min(set, key)
    local least, best, found = verb == "min", verb == "min" and math.huge or -math.huge, false
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        local value = number(key, member, dx, dy, dz)
        if least and value < best or not least and value > best or value ~= value then
          best = value
        end
        found = true
      end
    end
    return found and best or nil
  end
  folds.max = folds.min

  function folds.mean_heading(set, key)
    local sines, cosines, count = 0, 0, 0
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        local angle = number(key, member, dx, dy, dz)
        angle = abs(angle) < math.huge and angle or fail(says.no_angle, verb, describe(angle))
        sines, cosines, count = sines + C.fm_sin_heading(angle), cosines + C.fm_cos_heading(angle), count + 1
      end
    end
    local least = count * sets.CANCELLED
    return sines * sines + cosines * cosines > least * least and C.fm_heading_of(sines, cosines / -1) or nil
  end

  ---`min_by` and `max_by`.
  function folds.min_by(set, key)
    local least, best, place, ties = verb == "min_by", verb == "min_by" and math.huge or -math.huge, 0, 0
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        local value = comparable(key, member, dx, dy, dz)
        if least and value < best or not least and value > best then
          best, place, ties = value, at, 1
        elseif value == best then
          ties = ties + 1
          place = choose(ties) == 0 and at or place
        end
      end
    end
    return ties > 0 and place or nil
  end
  folds.max_by = folds.min_by

  ---For `self:nearest` with a test. As the core does, it draws once among all that are as near.
  function folds.nearest(set, key)
    local places, best, ties = scratch(), math.huge, 0
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      local gauge = passed and value_of(key, member, dx, dy, dz)
      if passed and gauge <= best then
        ties = gauge < best and 1 or ties + 1
        places[ties - 1], best = at, gauge
      end
    end
    return ties > 0 and places[choose(ties)] or nil
  end

  ---Inversion, as `world:choice` does it.
  local function pick_by_weight(set, key)
    local places, sums = scratch()
    local total, count = 0, 0
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        local weight = number(key, member, dx, dy, dz)
        total = total + (weight >= 0 and weight or fail(says.weight, verb, describe(weight)))
        places[count], sums[count], count = at, total, count + 1
      end
    end
    if total == 0 then
      return nil
    elseif total == math.huge then
      fail(says.total, verb, describe(total))
    end
    local unit, place = C.fm_random(context), 0
    for i = 0, count - 1 do
      if unit < sums[i] / total then
        place = places[i]
        break
      end
    end
    return place
  end

  local function pick_evenly(set)
    local count = size(set)
    if count then
      return count > 0 and nth(set, choose(count)) or nil
    end
    local places, passed = gather(set)
    return passed > 0 and places[choose(passed)] or nil
  end
  folds.pick = value_of and pick_by_weight or pick_evenly

  ---The first steps of a shuffle. Where the members need no visit, only those that it has moved are noted.
  function folds.sample(set, n)
    local count = size(set)
    if count and n < (set._last - set._first + 1) / 4 then
      local list, moved = {}, {}
      for i = 0, min(n, count) - 1 do
        local other = i + choose(count - i)
        list[i + 1], moved[other] = member_at(set, nth(set, moved[other] or other)), moved[i] or i
      end
      return list
    end
    local places, passed = gather(set)
    for i = 0, min(n, passed) - 1 do
      local other = i + choose(passed - i)
      places[i], places[other] = places[other], places[i]
    end
    return (list_of(set, places, min(n, passed)))
  end

  ---As `world:shuffle` does it.
  function folds.shuffled(set)
    local places, count = gather(set)
    for last = count - 1, 1, -1 do
      local other = choose(last + 1)
      places[last], places[other] = places[other], places[last]
    end
    return (list_of(set, places, count))
  end

  function folds.sorted(set, key)
    local places, keys = scratch()
    local count = 0
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        places[count], keys[count], count = at, comparable(key, member, dx, dy, dz), count + 1
      end
    end
    return (list_of(set, sort_by_keys(places, keys, count), count))
  end

  function folds.values(set, key)
    local list, count = {}, 0
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        local value = value_of(key, member, dx, dy, dz)
        if type(value) ~= "nil" then
          list[count + 1], count = value, count + 1
        end
      end
    end
    return list
  end

  function folds.tally(set, key)
    local counts = {}
    for at = set._first, set._last do
      local passed, member, dx, dy, dz = visit(set, at)
      if passed then
        local value = value_of(key, member, dx, dy, dz)
        local sort = type(value)
        if sort == "string" or sort == "boolean" or sort == "number" and value == value then
          counts[value] = (counts[value] or 0) + 1
        elseif sort ~= "nil" then
          fail(says.untallied, verb, describe(value))
        end
      end
    end
    return counts
  end

  return folds
end
