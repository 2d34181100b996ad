-- The sets of one kind of entity or link. Compiled anew for each class of views: see base/fresh.lua.
local C = require("formic.base.ffi")
local constants = require("formic.base.constants")
local ffi = require("ffi")
local session = require("formic.language.session")
local sets = require("formic.runtime.sets")

local band, context, new, tobit = bit.band, session.context, sets.new, bit.tobit
local SLOTS = ffi.typeof("uint32_t *")
local found_slot, found_x, found_y = context.found.slot, context.found.x, context.found.y
local found_z = context.found.z ~= nil and context.found.z

---@param handle any The kind's.
---@param make fun(slot: integer): any
---@param full boolean
---@return table
return function(handle, make, full)
  local kind = handle._pointer
  local flags, on_grid = kind.flags, kind.continuous == 0

  ---An entity can die before a set comes to it. Nothing dies in the middle of a parallel layer.
  ---@param slot integer
  ---@return boolean
  local function alive(slot)
    return band(flags[slot], C.FMI_DEAD) == 0
  end

  ---@return integer
  local function dead()
    return (tobit(kind.used - kind.live))
  end

  ---A set notes how many slots were dead that it knows to be none of its own.
  ---@param set any
  ---@return boolean
  local function is_whole(set)
    return dead() == set._dead
  end

  ---@param members table
  ---@return formic.Candidates
  local function source(members)
    members.full, members.columns, members.is_whole = full, handle._columns, is_whole
    members.role, members.on_grid = handle._role == "kind" and "entity" or "link", on_grid
    return sets.source(members)
  end

  ---@param set any
  ---@param at integer
  ---@return boolean
  local function has_found(set, at)
    return is_whole(set) or (alive(set._slots[at]))
  end

  local around = source({
    yields = found_z and 4 or 3,
    has = has_found,
    member = function(set, at)
      if found_z then
        return make(set._slots[at]), set._xs[at], set._ys[at], set._zs[at]
      end
      return make(set._slots[at]), set._xs[at], set._ys[at]
    end,
  })

  local in_cell = source({
    yields = 1,
    has = has_found,
    member = function(set, at)
      return (make(set._slots[at]))
    end,
  })

  ---Results wait on a stack, and those that it has no room for are copied out.
  ---@param count integer
  ---@param asker? formic.Receiver
  ---@return any set
  local function spill(count, asker)
    local set, top = new(asker and around or in_cell, 0, count - 1, asker, (found_z and 4 or 3) * count), context.top
    local xs, ys, slots = set._tail, set._tail + count, ffi.cast(SLOTS, set._tail + 2 * count)
    ffi.copy(xs, found_x + top, 8 * count)
    ffi.copy(ys, found_y + top, 8 * count)
    ffi.copy(slots, found_slot + top, 4 * count)
    set._xs, set._ys, set._slots = xs, ys, slots
    if found_z then
      set._zs = set._tail + 3 * count
      ffi.copy(set._tail + 3 * count, found_z + top, 8 * count)
    end
    return set
  end

  local living = source({
    yields = 1,
    in_runs = true,
    has = function(_, at)
      return (alive(at))
    end,
    member = function(_, at)
      return (make(at))
    end,
    size = function(set)
      return (C.fmi_living_before(context, kind, set._last + 1))
    end,
    nth = function(set, n)
      return is_whole(set) and n or C.fmi_nth_living(context, kind, n)
    end,
    skip = function(_, at)
      return at == 0 and C.fmi_first_living(context, kind) or at + 1
    end,
  })

  return constants({
    make = make,

    ---The set of those that the last query found.
    ---@param count integer
    ---@param asker? formic.Receiver That of the entity which asked,
    ---@param slot? integer and its slot.
    found = function(count, asker, slot)
      local top = tobit(context.top)
      local set
      if top + count > C.FMI_FOUND_STACK then
        set = spill(count, asker)
      else
        set = new(asker and around or in_cell, top, top + count - 1, asker)
        set._room, context.top = top + count, top + count
        set._xs, set._ys, set._slots = found_x, found_y, found_slot
        if found_z then
          set._zs = found_z
        end
      end
      set._dead = dead()
      -- On a grid of squares it has no heading, and its offsets are whole and mean the same from anywhere.
      if asker and (asker.continuous or not on_grid or asker.space.hexagons) then
        set._row, set._x, set._y = slot, asker.xs[slot], asker.ys[slot]
        if found_z then
          set._z = asker.zs[slot]
        end
      end
      return set
    end,

    ---That of the living, in order of id.
    each = function()
      local set = new(living, 0, kind.used - 1)
      set._dead = 0
      return set
    end,
  })
end
