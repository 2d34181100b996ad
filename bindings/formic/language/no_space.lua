-- A model without `model:space`. The core gives it one cell for its entities to stand in, which nothing may show.
local copy = require("formic.base.copy")

local no_space = {
  ---What stands in for the declaration.
  SPACE = { width = 1, height = 1, wrap = false, absent = true },
}

local FORMAT = "%s needs a space, and the model has none; %sdeclare one with model:space({ width = 100, height = 100 })"

---@param what string
---@param instead? string What to do, if the model is to stay without one.
---@return string
function no_space.complaint(what, instead)
  return FORMAT:format(what, instead and instead .. ", or " or "")
end

no_space.PLACED = no_space.complaint("a position in world:spawn", "write world:spawn(Kind [, fields])")

-- Most of an entity's verbs need a space, and most of the world's do not.
local OF_ANY_ENTITY = { id = true, refused = true, uuid = true, die = true, kill = true, spawn = true, clone = true }
for name in ("linked linked_from degree link_to link unlink clustering"):gmatch("%S+") do
  OF_ANY_ENTITY[name] = true
end
local OF_A_SPATIAL_WORLD = {}
local SPATIAL = [[width height random_empty cell cells contains count_cells sum_cells set add paste grid path distances
  downhill paint random_point]]
for name in SPATIAL:gmatch("%S+") do
  OF_A_SPATIAL_WORLD[name] = true
end

local INSTEAD = { neighbours = "use world:each", count = "use world:count", spawn_at = "use self:spawn" }

---@param space { absent?: boolean } A model's.
---@param row? formic.Verb
---@return string? complaint If the verb or member needs a space that the model lacks.
function no_space.refusal(space, row)
  if space.absent and row then
    local needs = row.of == "entity" and not OF_ANY_ENTITY[row.name]
      or row.of == "world" and OF_A_SPATIAL_WORLD[row.name]
    return needs and no_space.complaint("`" .. row.name .. "`", INSTEAD[row.name]) or nil
  end
end

---@param space { absent?: boolean } A model's.
---@param row formic.Verb
---@return formic.Verb row The form that the verb has there.
function no_space.form(space, row)
  if not (space.absent and row.of == "world" and row.name == "spawn") then
    return row
  end
  local form = copy(row)
  form.parameters = { { sort = "kind" }, { sort = "no_position" }, { sort = "fields" } }
  function form.run(on, world, kind)
    return (row.run(on, world, kind, 0, 0))
  end
  function form.lower(b, world, kind, stored)
    return row.lower(b, world, kind, b.number(0), b.number(0), nil, stored)
  end
  return form
end

return no_space
