-- The sets of `other, link` along one way. Compiled anew for each class of views: see base/fresh.lua.
--
-- Such a set copies nothing. A place is a position among the asker's links as they are now, and those that are newer
-- than the set are told by their rows. After a change, a loop goes on from the last other that it met.
local C = require("formic.base.ffi")
local constants = require("formic.base.constants")
local record = require("formic.runtime.sets.record")
local sets = require("formic.runtime.sets")
local verbs = require("formic.language.verbs")

local new, tobit = sets.new, bit.tobit

---@param asker formic.Receiver
---@return formic.SetOffsets
local function offsets(asker)
  local place, offset = record.Set(0), verbs.of.entity.offset.run ---@type any, function
  return function(slot, other)
    place._x, place._y, place._z = asker.xs[slot], asker.ys[slot], asker.zs and asker.zs[slot] or 0
    local dx, dy, dz = offset(asker, slot, other.x, other.y, asker.zs and other.z)
    return place, dx, dy, dz
  end
end

---@param way formic.Way
---@param views "_other"|"_full" The member of each kind that makes them.
---@return table
return function(way, views)
  local other, link, side = way.other.handle, way.link.handle, way.side
  local kind, make_other, make_link = link._pointer, other[views].make, link[views].make
  local links = kind.links

  ---@param set any
  ---@param at integer
  ---@return integer place In the set's run, which it makes the right one.
  local function within_run(set, at)
    local place = at - tobit(set._run.first)
    if place < 0 or place >= tobit(set._run.count) then
      C.fmi_linked_at(kind, side, set._row, at, set._run)
      return at - tobit(set._run.first)
    end
    return place
  end

  ---@param set any
  ---@return boolean
  local function is_whole(set)
    return kind.used == set._rows
  end

  ---@param set any
  local function take_in(set)
    set._edits, set._last = links.edits, C.fmi_degree(kind, side, set._row) - 1
    C.fmi_linked_at(kind, side, set._row, 0, set._run)
  end

  local source = sets.source({
    full = views == "_full",
    yields = 2,
    role = "entity",
    columns = other._columns,
    on_grid = not way.other.continuous,
    way = way,
    links = { role = "link", columns = link._columns },
    offsets = offsets,
    is_whole = is_whole,
    has = function(set, at)
      if is_whole(set) then
        return true
      end
      local place = within_run(set, at)
      return set._run.rows[place] < set._rows
    end,
    size = function(set)
      return (C.fmi_older_links(kind, side, set._row, set._rows))
    end,
    nth = function(set, n)
      return is_whole(set) and n or C.fmi_nth_older_link(kind, side, set._row, set._rows, n)
    end,
    skip = function(set, at)
      return (C.fmi_next_older_link(kind, side, set._row, set._rows, at))
    end,
    member = function(set, at)
      local place = within_run(set, at)
      set._met = tobit(set._run.others[place])
      return make_other(set._met), (make_link(tobit(set._run.rows[place])))
    end,
    renew = function(set)
      if set._edits ~= links.edits then
        take_in(set)
        set._at = set._at > 0 and C.fmi_link_rank(kind, side, set._row, set._met) or 0
      end
    end,
  } --[[@as any]])

  return constants({
    ---@param asker formic.Receiver
    ---@param slot integer
    around = function(asker, slot)
      local set = new(source, 0, 0, asker)
      set._row, set._rows = slot, kind.used
      take_in(set)
      return set
    end,
  })
end
