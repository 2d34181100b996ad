-- The sources of the sets that the verbs give. Each verb's function gives a set of its source and its asker.
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local geometry = require("formic.compile.lower.set_geometry")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local numbers = require("formic.compile.lower.numbers")
local queries = require("formic.compile.lower.queries")
local sets = require("formic.compile.lower.sets")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

---@class formic.SetSource
---@field depends? fun(b: formic.Toolkit, ...: any): table The attributes of a query that reads all that decides who its
---candidates are. Without it they never change.
---@field bounded? fun(b: formic.Toolkit, ...: any): formic.SetPart The same for good, if that takes no list.

local CELLS = { sort = "cell" }

local sources = {}

local entities = fields.owner

---@return formic.FieldOwner
local function cells()
  return CELLS
end

---A source's last two arguments become its filter. The core applies that before the first round.
---@param count integer Of its other arguments.
---@return function absorb
local function filtering(count)
  return function(source, stage, at_once)
    local suits = at_once and stage.form == sets.FIELD and stage[1] and not stage[2].field.memory
    if suits and #source == count then
      local filtered = { form = source.form, unpack(source) }
      filtered[count + 1], filtered[count + 2] = stage[2], stage[3]
      return filtered
    end
  end
end

---@param b formic.Toolkit
---@param ref? formic.FieldRef
---@param wanted? formic.Value
---@param round formic.Round
---@return formic.Round round For those that pass the filter, where the loop has none of its own.
local function passing(b, ref, wanted, round)
  return not ref and round
    or function(exit, member)
      flow.branch(b, sets.FIELD.test(b, member, true, ref, wanted), function()
        round(exit, member)
        return b.flow and {} or b.stop()
      end)
    end
end

---@param b formic.Toolkit
---@param kind formic.KindDeclaration
---@param asker formic.Value
---@param radius formic.Value
---@param manhattan boolean
---@param ref? formic.FieldRef
---@param wanted? formic.Value
---@return formic.QuerySource
local function near(b, kind, asker, radius, manhattan, ref, wanted)
  return queries.filtered(b, queries.near(b, asker, kind, radius, manhattan), ref, wanted)
end

local NEAR = { owner = entities, absorb = filtering(4) }

function NEAR.each(b, round, ...)
  queries.each(b, near(b, ...), round)
end

function NEAR.most(b, kind, _, radius)
  return math.min(queries.most_near(b, kind, radius) or math.huge, kind.capacity)
end

function NEAR.query(b, kind, ...)
  local query = near(b, kind, ...)
  query.uses_index = kind.solid or nil -- as the loop would: see passes/loop_idioms.lua
  return query
end

function NEAR.depends(_, kind, asker, _, _, ref)
  return { kind = kind, placed = kind, asker = asker.atoms[1].kind, filter = ref }
end

---@param b formic.Toolkit
---@param asker formic.Value An entity.
---@param kind formic.KindDeclaration Of those whom it asks for.
---@return formic.SetPart
local function point_of(b, asker, kind)
  if b.space.hexagons then
    return { form = geometry.ASKER, asker, b:coordinate(asker, "y") }
  elseif not (kind.continuous or asker.atoms[1].kind.continuous) then
    return { form = geometry.ASKER, asker }
  end
  return { form = geometry.ASKER, asker, unpack(b:point_of(asker)) }
end

---@param b formic.Toolkit
---@param asker formic.Value
---@param kind formic.KindDeclaration
---@param radius formic.Value
---@param manhattan boolean
---@param ref? formic.FieldRef
---@param wanted? formic.Value
---@return formic.Chain
function sources.neighbours(b, asker, kind, radius, manhattan, ref, wanted)
  return { { form = NEAR, kind, asker, queries.radius(b, radius), manhattan, ref, wanted }, point_of(b, asker, kind) }
end

local IN_CELL = { owner = entities }

function IN_CELL.each(b, round, kind, cell)
  queries.each(b, { cell.x, cell.y, cell.z, source = "in_cell", kind = kind, placed = kind }, round)
end

function IN_CELL.query(b, kind, cell)
  local query = { cell.x, cell.y, cell.z, source = "in_cell", kind = kind, placed = kind }
  query.most, query.uses_index = IN_CELL.most(b, kind), kind.solid or nil
  return b.has_heap and query or nil -- a kernel counts only those near an entity
end

function IN_CELL.most(_, kind)
  return kind.solid and not kind.continuous and 1 or kind.capacity
end

function IN_CELL.depends(_, kind)
  return { kind = kind, placed = kind }
end

---@param cell formic.Value
---@param kind formic.KindDeclaration
---@return formic.Chain
function sources.entities(_, cell, kind)
  return { { form = IN_CELL, kind, cell } }
end

local HERE = { owner = entities, most = IN_CELL.most }

function HERE.each(b, round, kind, asker)
  local from, one = asker.atoms[1].kind, values.number(1)
  if kind.continuous and queries.is_at_once(b) then -- a round may move those who are still to come
    local offsets = b.space.offsets(b, one, false)
    return queries.each(
      b,
      { asker.ref, source = "here", asker = from, kind = kind, placed = kind, offsets = offsets },
      round
    )
  end
  local spot, own = b:spot_of(asker), b:point_of(asker)
  IN_CELL.each(b, function(exit, member)
    local other = member[1]
    flow.branch(b, from ~= kind or b:negation(b:compare(other.ref, "==", asker.ref)), function()
      local yielded = { other }
      for i, axis in ipairs(b.space.axes) do
        local at = kind.continuous and b:coordinate(other, axis) or values.number(spot[axis])
        yielded[i + 1] = numbers.arithmetic(b, "-", at, own[i])
      end
      round(exit, yielded)
      return b.flow and {} or b.stop()
    end)
  end, kind, spot)
end

function HERE.depends(_, kind, asker)
  return { kind = kind, placed = kind, asker = asker.atoms[1].kind }
end

---@param b formic.Toolkit
---@param asker formic.Value
---@param kind formic.KindDeclaration
---@return formic.Chain
function sources.here(b, asker, kind)
  if not (kind.continuous or asker.atoms[1].kind.continuous) then
    return sources.neighbours(b, asker, kind, values.number(0), false)
  end
  return { { form = HERE, kind, asker }, point_of(b, asker, kind) }
end

---@param b formic.Toolkit
---@param kind formic.KindDeclaration
---@param count formic.Value
---@return formic.SetPlaces
local function living(b, kind, count)
  return {
    count = count,
    at = function(index)
      return { views.entity(b, kind, b:emit_whole(0, 2 ^ 31 - 1, "nth_living", { index, kind = kind })) }
    end,
  }
end

---@param kind formic.KindDeclaration
---@return integer
local function capacity(_, kind)
  return kind.capacity
end

---Those in a kind's first rows. The newborn come after them.
local ROWS = { owner = entities, most = capacity, whole = true }

function ROWS.each(b, round, kind, rows)
  queries.each(b, { rows.int, source = "kind", kind = kind }, round)
end

function ROWS.places(b, kind, rows)
  return living(b, kind, numbers.whole(b, 0, kind.capacity, "living_before", { rows.int, kind = kind }))
end

local KIND = { owner = entities, most = capacity, whole = true, absorb = filtering(1) }

function KIND.each(b, round, kind, ref, wanted)
  queries.each(b, { source = "kind", kind = kind }, passing(b, ref, wanted, round))
end

function KIND.query(b, kind, ref, wanted)
  return queries.filtered(b, { source = "kind", kind = kind }, ref, wanted)
end

function KIND.places(b, kind, ref)
  return not ref and living(b, kind, numbers.whole(b, 0, kind.capacity, "population", { kind = kind })) or nil
end

function KIND.depends(_, kind)
  return { op = "rows", kind = kind }
end

function KIND.bounded(b, kind)
  return { form = ROWS, kind, numbers.whole(b, 0, 2 ^ 31 - 1, "rows", { kind = kind }) }
end

local ALL_CELLS = { owner = cells, whole = true, absorb = filtering(0) }

function ALL_CELLS.each(b, round, ref, wanted)
  local spot = {}
  local function along(i, exit)
    local axis = b.space.axes[i]
    if not axis then
      return passing(b, ref, wanted, round)(exit, { views.cell(b, spot.x, spot.y, spot.z) })
    end
    local size = b.space.sizes[axis]
    local at = ir.result("i32", 0, size - 1)
    infer.loop(b, "for", { 0, size - 1, 1, results = { at } }, size, function(own)
      if axis == "y" then
        b:emit("poll")
      end
      spot[axis] = at
      along(i - 1, exit or own)
    end)
  end
  along(#b.space.axes)
end

function ALL_CELLS.most(b)
  return b.space.cells
end

function ALL_CELLS.query(b, ref, wanted)
  return queries.filtered(b, { source = "cells" }, ref, wanted)
end

function ALL_CELLS.places(b, ref)
  local function at(index)
    local x, y, z = b.space.coordinates(b, index)
    return { views.cell(b, x.int, y.int, z and z.int) }
  end
  return not ref and { count = values.number(b.space.cells), at = at } or nil
end

---@param kind? formic.KindDeclaration Nil for the cells.
---@return formic.Chain
function sources.each(_, kind)
  return { { form = kind and KIND or ALL_CELLS, kind } }
end

---@param asker formic.Value An entity or a cell.
---@param manhattan boolean
---@return "square"|"manhattan"|"continuous"
function sources.metric(asker, manhattan)
  local kind = asker.atoms[1].kind
  return manhattan and "manhattan" or kind and kind.continuous and "continuous" or "square"
end

---@param centre formic.Value A cell.
---@param radius formic.Value
---@param metric "square"|"manhattan"|"continuous"
---@param by_offset boolean
---@param in_line? boolean
---@return formic.AreaLowering
local function area_of(centre, radius, metric, by_offset, in_line)
  local area = { spot = centre, radius = radius, by_offset = by_offset, in_line = in_line }
  area.manhattan, area.continuous = metric == "manhattan", metric == "continuous"
  return area
end

local AREA = { owner = cells }

function AREA.each(b, round, ...)
  b.space.area(b, area_of(...), round)
end

function AREA.most(b, ...)
  return b.space.most_in(area_of(...))
end

function AREA.absorb(source, stage)
  return stage.form == geometry.IN_LINE and { form = AREA, source[1], source[2], source[3], source[4], true } or nil
end

---@param b formic.Toolkit
---@param asker formic.Value An entity, whose own cell is among them, or a cell, which is not.
---@param radius formic.Value
---@param manhattan boolean
---@return formic.Chain
function sources.around(b, asker, radius, manhattan)
  local kind, centre = asker.atoms[1].kind, asker
  queries.radius(b, radius)
  if kind then
    local spot = b:spot_of(asker)
    centre = views.cell(b, spot.x, spot.y, spot.z)
  else
    b.space.check_reach(b, radius)
  end
  return {
    { form = AREA, centre, radius, sources.metric(asker, manhattan), not kind },
    { form = geometry.ASKER, asker, b.space.hexagons and values.number(centre.y) },
  }
end

return sources
