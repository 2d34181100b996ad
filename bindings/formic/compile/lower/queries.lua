-- Every query is a source, a filter and either a fold or a loop: see ir/operations.lua.
local checks = require("formic.compile.lower.checks")
local flow = require("formic.compile.lower.flow")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local numbers = require("formic.compile.lower.numbers")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

-- A thread's scratch holds this many lists of the largest kind, and one more for a query within them.
local MOST_LISTS = 3

---The operands and attributes of a `fold` or an `each`.
---@class formic.QuerySource
---@field source string
---@field most? number The most that it goes through, if that is less than its kind's capacity.
---@field offsets? formic.Value[] What it yields after an entity.
---@field [integer] formic.Operand
---@field [string] any

local queries = {}

---@param b formic.Lowering
---@return boolean at_once Whether what a query finds can change while the callback runs.
function queries.is_at_once(b)
  return b.mode == "full" or b.mode == "sequential" or b.mode == "apply"
end

---@param b formic.Lowering
---@param entity formic.Value One thing.
---@return formic.Operand condition Nobody dies while a layer's actions are buffered, and only the living are found.
function queries.is_alive(b, entity)
  return not queries.is_at_once(b) or b:emit("alive", { entity.ref, kind = entity.atoms[1].kind })
end

---Fails if a radius is negative or NaN.
---@param b formic.Lowering
---@param radius formic.Value
---@return formic.Value radius
function queries.radius(b, radius)
  local wrong = b:negation(numbers.compare(b, radius, ">=", values.number(0)))
  checks.fail_if(b, wrong, "a radius must be 0 or more, got " .. checks.SHOWN, radius.real)
  return radius
end

---@param b formic.Lowering
---@param kind formic.KindDeclaration
---@param radius formic.Value
---@return number? most That can be within it, if they are solid.
function queries.most_near(b, kind, radius)
  return kind.solid and radius.high and b.space.most_within(math.ceil(radius.high)) or nil
end

---@param b formic.Lowering
---@param asker formic.Value
---@param kind formic.KindDeclaration
---@param radius formic.Value
---@param manhattan boolean
---@return formic.QuerySource source The others within a radius.
function queries.near(b, asker, kind, radius, manhattan)
  local from = asker.atoms[1].kind
  local source = { asker.ref, queries.radius(b, radius).real, queries.is_alive(b, asker), source = "near" }
  source.asker, source.kind, source.placed, source.manhattan = from, kind, kind, manhattan
  source.most = queries.most_near(b, kind, radius)
  source.offsets = b.space.offsets(b, radius, not (from.continuous or kind.continuous))
  return source
end

---@param source formic.QuerySource
---@param field? formic.FieldRef
---@param wanted? formic.Value As it is stored.
---@return formic.QuerySource source With that filter, if there is one.
function queries.filtered(_, source, field, wanted)
  source.filter, source[#source + 1] = field, wanted and (wanted.int or wanted.real)
  return source
end

---@param b formic.Lowering
---@param source formic.QuerySource It gains its results.
---@return fun(): formic.Value[] yielded
local function yields(b, source)
  local offsets = source.offsets or {}
  source.results, source.offsets, source.most = { ir.result("i32", 0, 2 ^ 31 - 1) }, nil, nil
  for i, offset in ipairs(offsets) do
    source.results[i + 1] = not offset.constant and offset.real or nil
  end
  return function()
    return { views.entity(b, source.kind, source.results[1]), unpack(offsets) }
  end
end

---@param b formic.Lowering
---@param source formic.QuerySource
---@param fold "count"|"sum"|"pick"|"nearest"
---@param field? formic.FieldRef To sum.
---@return formic.Value[]
function queries.fold(b, source, fold, field)
  source.fold, source.field = fold, field
  if fold == "count" or fold == "sum" then
    local most = math.min(source.most or math.huge, source.kind and source.kind.capacity or 2 ^ 31 - 1)
    source.most, source.offsets = nil, nil
    return {
      fold == "count" and numbers.whole(b, 0, most, "fold", source) or numbers.real(b, nil, nil, "fold", source),
    }
  end
  local yielded = yields(b, source)
  source.type = "bool"
  return flow.branch(b, b:emit("fold", source), yielded, function()
    return { values.none }
  end)
end

---@param b formic.Lowering
---@param source formic.QuerySource Of entities.
---@param round formic.Round
function queries.each(b, source, round)
  local listed, most = source.source ~= "kind", math.min(source.most or math.huge, source.kind.capacity)
  if listed and b.lists == MOST_LISTS then
    b:refuse(
      ("it nests over %d loops over neighbours"):format(MOST_LISTS),
      "use `count`, `pick` or `nearest` innermost"
    )
  end
  local yielded = yields(b, source)
  b.listings = listed and (b.listings or 0) + 1 or b.listings
  infer.loop(b, "each", source, most, function(exit)
    b.lists = b.lists + (listed and 1 or 0)
    if not listed or b.lists > 1 then
      b:emit("poll")
    end
    local given = yielded()
    -- A layer closes the holes of only the kind that it drives, and the end of a tick those among all entities.
    local has_holes = source.kind.from or not listed and b.mode ~= "measure" and source.kind ~= b.callback.kind
    local alive = has_holes and b:emit("alive", { given[1].ref, kind = source.kind }) or queries.is_alive(b, given[1])
    flow.branch(b, alive, function()
      round(exit, given)
      return b.flow and {} or b.stop()
    end)
  end)
end

return queries
