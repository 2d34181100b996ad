-- What a third axis changes in the verbs. Its geometry is in spaces/cube.lua.
local depth = {}

---The first two take "z" or "dz", and what was given.
depth.says = {
  number = "the space has a depth, so %s must be a number too, got %s",
  finite = "the space has a depth, so %s must be a finite number too, got %s",
  amount = "the space has a depth, so deposit takes x, y, z and then the amount",
  position = "the space has a depth, so a position must be three finite numbers x, y and z, got %s, %s and %s",
}

local NEEDS_DEPTH = "that needs a space with a `depth`"

---Advice on a name that a view lacks, by the subject of its verbs.
---@type table<string, table<string, string>>
depth.lacking = {
  entity = { z = NEEDS_DEPTH, pitch = NEEDS_DEPTH .. ", and a continuous kind with `heading = true`" },
  cell = { z = NEEDS_DEPTH },
  world = { depth = NEEDS_DEPTH },
}

---@param space { depth?: integer|false } A model's, or its declaration.
---@param sort formic.Sort
---@return integer count The arguments that it takes there.
function depth.taken(space, sort)
  return #sort.arguments + (space.depth and sort.third and 1 or 0)
end

---@param space { depth?: integer|false }
---@param row formic.Verb
---@return integer count The results that it has there.
function depth.results(space, row)
  return #row.results + (space.depth and row.third and 1 or 0)
end

return depth
