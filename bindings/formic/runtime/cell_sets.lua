-- The sets of cells. Compiled anew for each class of views: see base/fresh.lua.
local constants = require("formic.base.constants")
local session = require("formic.language.session")
local sets = require("formic.runtime.sets")

local new, space = sets.new, session.space
local coordinates = space.coordinates

---@param make fun(x: integer, y: integer, z?: integer): any
---@param full boolean
---@return table
return function(make, full)
  ---@param members table
  ---@return formic.Candidates
  local function source(members)
    members.full, members.role, members.columns = full, "cell", session.cells.columns
    return sets.source(members)
  end

  ---@param by_offset boolean
  ---@return table<string, function> sets Each makes that of the cells around one, by its metric.
  local function areas(by_offset)
    return constants({}, function(metric)
      local area = space.area({ metric = metric, by_offset = by_offset, make = make })
      local lay, in_line =
        area.lay, source({ yields = 1 + #space.axes, member = area.member_in_line, count = area.count_in_line })
      local around =
        source({ yields = 1 + #space.axes, member = area.member, has = area.has, next = area.next, in_line = in_line })
      return function(asker, slot, x, y, radius, z)
        local set = new(around, 0, 0, asker)
        set._row = slot
        set._last = lay(set, x, y, radius, z) - 1
        return set
      end
    end)
  end

  local all = source({
    yields = 1,
    in_runs = true,
    member = function(_, at)
      return (make(coordinates(at)))
    end,
  })

  return constants({
    make = make,
    within = areas(false),
    around = areas(true),
    each = function()
      return (new(all, 0, space.cells - 1))
    end,
  })
end
