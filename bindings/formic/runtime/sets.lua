-- The sets that verbs return, and their methods. A set is a small record, which names its plan: see sets/plans.lua.
local C = require("formic.base.ffi")
local constants = require("formic.base.constants")
local direction = require("formic.language.direction")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local methods = require("formic.runtime.methods")
local names = require("formic.runtime.sets.names")
local no_space = require("formic.language.no_space")
local plans = require("formic.runtime.sets.plans")
local record = require("formic.runtime.sets.record")
local says = require("formic.language.sets").says
local session = require("formic.language.session")
local sorts = require("formic.language.parameters")
local view = require("formic.runtime.view")
local wording = require("formic.base.wording")

local describe, fail, istype, type = wording.describe, errors.fail, ffi.istype, type
local context, registers, list = session.context, session.registers, plans.list
local Set, closures, spare = record.Set, record.closures, record.spare
local CONE_SLACK = require("formic.language.sets").CONE_SLACK
local SIZE = ffi.sizeof(Set, 0) --[[@as integer]]

-- Keys of a plan's tables.
local CLOSURE, NONE = {}, {}

local UNKEYED = { count = true, any = true, all = true, pick = true, sample = true, shuffled = true }
local OF_ANY_VALUE = { values = true, tally = true }

---Where the candidates of some sets come from. Each has a place, a whole number. Its functions should be compiled anew
---for each source: see base/fresh.lua.
---@class formic.Candidates
---@field full boolean It serves setup, middleware and measures, where a set can be kept.
---@field yields integer How many values `member` gives. Of three or four, all but the first are offsets.
---@field member fun(set: any, at: integer): any, any, any, any
---@field has? fun(set: any, at: integer): boolean Whether a place has a member, unless all do.
---@field is_whole? fun(set: any): boolean Whether all are known to have one just now.
---@field size? fun(set: any): integer How many do, if that needs no search. With it comes
---@field nth? fun(set: any, n: integer): integer the place of each, from 0.
---@field skip? fun(set: any, at: integer): integer From a place without a member, a later one. None between has one.
---@field next? fun(cursor: any): any, any, any If it has a quicker way to yield them all in turn, and then nil.
---@field in_line? formic.Candidates That of only those in line with the asker, which has
---@field count? fun(set: any): integer this, for the number of its places.
---@field renew? fun(set: any) If its places can change: it brings them up to date, before each step or final method.
---@field way? formic.Way If it yields `other, link`. With it come
---@field links? formic.Candidates what its links are, as far as naming goes, and
---@field offsets? fun(asker: formic.Receiver): formic.SetOffsets what stands in for the offsets that it does not yield.
---@field role? "entity"|"cell"|"link" That of its members. Without one they are values, and keys are optional.
---@field columns? formic.Columns With a role.
---@field on_grid? boolean Its members are at whole coordinates.
---@field in_runs? boolean Its sums are the core's totals.
---@field roots? table<any, integer> The number of the first plan, by asker.

local sets = {}

-- An object must be made after its type's methods are set, so this is filled in last.
local pool = {}
local pooled = constants(pool)

---@param full boolean
---@return any set
local function blank(full)
  if not full then
    return (pooled.take())
  elseif spare.count == 0 then
    return (Set(0))
  end
  spare.count = spare.count - 1
  return spare[spare.count + 1]
end

---@param source formic.Candidates
---@return formic.Candidates
function sets.source(source)
  source.roots = setmetatable({}, {
    __index = function(roots, asker)
      roots[asker] = plans.root(source, asker ~= NONE and asker or nil).number
      return roots[asker]
    end,
  })
  source = constants(source, function()
    return false
  end)
  return source
end

---@param source formic.Candidates
---@param first integer The place of the first candidate,
---@param last integer and of the last, which is one less if there are none.
---@param asker? formic.Receiver That of the entity or cell that the offsets are from. An entity's slot goes in `_row`.
---@param tail? integer How many numbers it is to have room for.
---@return any set
function sets.new(source, first, last, asker, tail)
  local set = tail and Set(tail) or blank(source.full)
  set._plan, set._passing, set._spilt = source.roots[asker or NONE], false, tail ~= nil
  set._first, set._last, set._room = first, last, -1
  set._epoch, set._taken = registers.epoch, tail and -1 or context.cursors
  return set
end

---@param set any
---@return table
local function closures_of(set)
  closures[set] = closures[set] or {}
  return closures[set]
end

---@param set any
---@param plan formic.SetPlan Its own.
---@return any set One that the caller may change.
local function own(set, plan)
  if set._passing then
    return set
  end
  local copy = blank(plan.source.full)
  ffi.copy(copy, set, SIZE)
  copy._taken, copy._room = context.cursors, -1
  if set._spilt then
    record.lenders[copy] = set._taken < 0 and set or record.lenders[set]
  end
  if plan.closures > 0 then
    table.move(closures[set], 1, plan.closures, 1, closures_of(copy))
  end
  return copy
end

---@param set any
---@param link formic.SetLink
---@param p any
---@param q any
---@param r any
---@param s any
---@return function closure For the stages that the set's plan has no room for, and this one.
local function overflowing(set, link, p, q, r, s)
  local plan, keeps, negated = link.plan, assert(link.keeps), link.negated
  local before = set._plan == plan.number and closures[set][plan.closures]
  local asker = { _row = set._row, _x = set._x, _y = set._y, _z = set._z }
  return function(member, dx, dy, dz)
    return (not before or before(member, dx, dy, dz)) and not keeps(asker, p, q, member, dx, dy, dz, r, s) == negated
  end
end

---@param set any
---@param plan formic.SetPlan Its own.
---@param link formic.SetLink
---@param p? number|function What the stage is given,
---@param q? number if anything.
---@param r? number These two come together.
---@param s? number
---@return any set
local function follow(set, plan, link, p, q, r, s)
  set = own(set, plan)
  if link.keeps then
    p, q, r = overflowing(set, link, p, q, r, s), nil, nil
  end
  if type(p) == "function" then
    closures_of(set)[link.plan.closures] = p
  elseif p then
    set._values[plan.values] = p
  end
  if q then
    set._values[plan.values + 1] = q
  end
  if r then
    set._values[plan.values + 2], set._values[plan.values + 3] = r, s
  end
  set._plan = link.plan.number
  return set
end

---@param plan formic.SetPlan
---@param verb string
---@param test any
---@return formic.SetLink
local function link_test(plan, verb, test)
  local source, links, stage, named = plan.source, plan.next[verb], { values = 0, negated = verb == "all" }, nil
  if type(test) == "function" and plans.adopts(plan, test) then
    stage.test, stage.detail = "call", test
  elseif type(test) == "function" then
    stage.test, test = "closure", CLOSURE
  elseif type(test) == "string" then
    named, stage.values = names.find(source, verb, test), 1
    stage.test, stage.of_link = named.column and "field" or "member", named.of_link
    stage.detail = named.column and { column = named.column, row = source.role == "cell" and "_cell" or "_slot" }
      or test
  elseif type(test) == "nil" and not source.role then
    stage.test, test = "value", NONE
  else
    fail(source.role and says.no_test or says.no_name, verb, describe(test))
  end
  if not links[test] then
    links[test] = plans.link(plan, stage)
    links[test].encode, links[test].takes_closure = named and named.encode, test == CLOSURE
  end
  return links[test]
end

---@param entries table What a plan has for a method.
---@param given any A key or a test.
---@return any entry If there is one yet.
local function look_up(entries, given)
  if type(given) == "nil" then
    return entries[NONE]
  end
  return entries[given] or type(given) == "function" and not session.frozen_values[given] and entries[CLOSURE]
end

---@param set any
---@param verb string
---@param test any
---@param value any
---@return any set Of those that pass; or for `all`, that fail.
local function where(set, verb, test, value)
  local plan = list[set._plan]
  local link = look_up(plan.next[verb], test) or link_test(plan, verb, test)
  return (follow(set, plan, link, link.encode and link.encode(value) or link.takes_closure and test))
end

---@param plan formic.SetPlan
---@param verb string
---@param values integer
---@param test? string Its name in sets/stages.lua, if that is not the verb's.
---@return formic.SetLink
local function link_by_offset(plan, verb, values, test)
  local source, asker = plan.source, plan.asker or fail(says.no_asker, verb)
  if source.offsets and session.space.absent then
    fail("%s", no_space.complaint("`" .. verb .. "`"))
  elseif verb == "in_cone" and not (asker.kind and asker.kind._columns.heading) then
    fail(sorts.heading.says.missing, verb, asker.label)
  end
  local whole = source.role == "cell" or source.on_grid and not asker.continuous
  local offsets = source.offsets and source.offsets(asker)
  plan.next[verb][NONE] = plans.link(plan, { test = test or verb, detail = whole, values = values, offsets = offsets })
  return plan.next[verb][NONE]
end

local stages = {}

function stages.where(set, test, value)
  return (where(set, "where", test, value))
end

function stages.within(set, radius)
  local plan = list[set._plan]
  if session.space.hexagons then
    local row = plan.source.role == "cell" and set._line
    local link = plan.next.within[NONE] or link_by_offset(plan, "within", row and 2 or 1, "within_hexagons")
    return (follow(set, plan, link, radius, row or nil))
  end
  return (follow(set, plan, plan.next.within[NONE] or link_by_offset(plan, "within", 1), radius * radius))
end

function stages.in_line(set)
  local plan = list[set._plan]
  local source = plan.depth == 0 and plan.source.in_line
  if source then
    set = own(set, plan)
    set._plan, set._last = source.roots[plan.asker], source.count(set) - 1
    return set
  end
  return (follow(set, plan, plan.next.in_line[NONE] or link_by_offset(plan, "in_line", 0)))
end

---@param asker formic.Receiver
---@param column formic.Column
---@param slot integer
---@return number
local function angle_of(asker, column, slot)
  return ((asker.access == "other" and column.seen or column.get)(slot))
end

function stages.in_cone(set, angle)
  local plan, deep = list[set._plan], session.space.depth
  local link = plan.next.in_cone[NONE]
    or link_by_offset(plan, "in_cone", deep and 4 or 2, deep and "in_deep_cone" or nil)
  local asker = plan.asker --[[@as formic.Receiver]]
  local columns = asker.kind._columns
  local heading = angle_of(asker, columns.heading, set._row)
  if not columns.pitch then
    return (follow(set, plan, link, angle / 2, heading))
  end
  local cosine = C.fm_cos_heading(math.min(angle / 2, 180)) - CONE_SLACK
  return (follow(set, plan, link, cosine, direction(1, heading, angle_of(asker, columns.pitch, set._row))))
end

---@param set any
---@param verb "count"|"any"|"all"
---@param test any
---@param value any
---@return any set A passing one, if it is not the same.
local function tested(set, verb, test, value)
  if type(test) == "nil" and (verb == "count" or verb == "any" and list[set._plan].source.role) then
    return set
  end
  set = where(set, verb, test, value)
  set._passing = true
  return set
end

---@param value any
---@return any
local function itself(value)
  return value
end

---@param plan formic.SetPlan
---@param verb string
---@param key any
---@return function fold
local function make_fold(plan, verb, key)
  local source, folds, entry = plan.source, plan.folds[verb], key
  if type(key) == "function" then
    if not (verb == "nearest" or plans.adopts(plan, key)) then
      entry, key = CLOSURE, true
    end
  elseif type(key) == "string" then
    local named = names.find(source, verb, key)
    if not (named.summable or OF_ANY_VALUE[verb]) then
      fail(sorts.summable_field.says.wrong, verb, describe(key), named.type)
    end
  elseif type(key) == "nil" and (UNKEYED[verb] or not source.role) then
    entry, key = NONE, not UNKEYED[verb] and itself or nil
  else
    fail(source.role and says.no_key or says.no_name, verb, describe(key))
  end
  folds[entry] = folds[entry] or plans.fold(plan, verb, key)
  return folds[entry]
end

---@param set any
---@param verb string A final method.
---@param key any
---@return function fold It takes the set, and the key or `sample`'s number.
local function fold(set, verb, key)
  local plan = list[set._plan]
  return look_up(plan.folds[verb], key) or (make_fold(plan, verb, key))
end

---@param set any
---@return any set
local function current(set)
  return set._epoch == registers.epoch and set or fail("%s", says.kept)
end

---@param set any
---@return function step, any cursor
function sets.loop(set)
  local plan = list[current(set)._plan]
  local cursor = own(set, plan)
  cursor._at = cursor._first
  return plan.step or plans.step(plan), cursor
end

local function no_list()
  fail("%s", says.no_list)
end

view.define(Set, {
  role = "set",
  members = { _loop = sets.loop, _fold = fold },
  meta = { __call = no_list, __len = no_list, __ipairs = no_list },
  no_index = says.no_list,
  on = methods.receiver({
    label = "a set",
    is = function(object)
      return (istype(Set, object))
    end,
    subject = current,
    stages = constants(stages),
    tested = tested,
    fold = fold,
  }),
})
pool.take = view.pool(function()
  return Set(0)
end, "cursors")

return sets
