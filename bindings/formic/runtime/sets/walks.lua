-- Goes through the sets of one plan. Compiled anew for each plan's loop, and for each of its final methods and keys, so
-- that no two share a trace: see base/fresh.lua.
local errors = require("formic.language.errors")
local fresh = require("formic.base.fresh")
local names = require("formic.runtime.sets.names")
local poll = require("formic.runtime.poll")
local says = require("formic.language.sets").says
local session = require("formic.language.session")
local spare = require("formic.runtime.sets.record").spare

local context, registers, type = session.context, session.registers, type

local CHOOSING = { min_by = true, max_by = true, pick = true, nearest = true }

local walks = {}

---@param set any A passing one. It gives back its room, and its place in the pool, if those are the last taken.
---@param full boolean
local function free(set, full)
  if context.top == set._room then
    context.top = set._first
  end
  if full and set._taken >= 0 then
    spare.count = spare.count + 1
    spare[spare.count] = set
  elseif not full and context.cursors == set._taken then
    context.cursors = set._taken - 1
  end
end

---@param plan formic.SetPlan
---@return fun(cursor: any): any, any, any, any step Its cursor is a set that nothing else holds, which it uses up.
function walks.step(plan)
  local source, calls = plan.source, plan.calls
  local passes = plan.passes --[[@as function]]
  local full, has, is_whole, member_at = source.full, source.has, source.is_whole, source.member
  local skip = source.skip

  ---@return boolean
  local function tested(cursor, member, dx, dy, dz)
    if not calls then
      return (passes(cursor, member, dx, dy, dz))
    end
    local level = registers.looking
    registers.looking = level + 1
    local passed = passes(cursor, member, dx, dy, dz)
    registers.looking = level
    return passed
  end

  local function next_passing(cursor)
    local found, member, dx, dy, dz = false, nil, nil, nil, nil
    for at = cursor._at, cursor._last do
      if not has or has(cursor, at) then
        member, dx, dy, dz = member_at(cursor, at)
        if tested(cursor, member, dx, dy, dz) then
          found, cursor._at = true, at + 1
          break
        end
      end
    end
    if found then
      return member, dx, dy, dz
    end
    return nil
  end

  local function next_candidate(cursor)
    local at, last = cursor._at, cursor._last
    if has and not (is_whole and is_whole(cursor)) then
      while at <= last and not has(cursor, at) do
        at = skip and skip(cursor, at) or at + 1
      end
    end
    if at > last then
      return nil
    end
    cursor._at = at + 1
    local member, dx, dy, dz = member_at(cursor, at)
    return member, dx, dy, dz
  end

  local renew = source.renew
  local next = passes and next_passing or source.next or next_candidate
  return function(cursor)
    if full and cursor._epoch ~= registers.epoch then -- a coroutine can keep a loop
      errors.fail("%s", says.kept)
    end
    if renew then
      renew(cursor)
    end
    local member, dx, dy, dz = next(cursor)
    if type(member) == "nil" then
      free(cursor, full)
    end
    return member, dx, dy, dz
  end
end

---@param plan formic.SetPlan
---@param key? string|function|boolean A name, a function of the plan's own, true for a closure, or nil for none.
---@return (fun(closure: any, member: any, dx: any, dy: any, dz: any): any)|false
local function reader(plan, key)
  local call = fresh("formic.runtime.sets.calls")[plan.source.yields]
  if not key then
    return false
  elseif type(key) == "string" and names.is_of_link(plan.source, key) then
    return function(_, _, link)
      return link[key]
    end
  elseif type(key) == "string" then
    return function(_, member)
      return member[key]
    end
  elseif key == true then
    return call
  end
  return function(_, member, dx, dy, dz)
    return (call(key, member, dx, dy, dz))
  end
end

---@param plan formic.SetPlan
---@param verb string
---@param key? string|function|boolean As `reader` takes it.
---@param scratch fun(): table, table
---@return fun(set: any, given: any): any, any, any, any
function walks.fold(plan, verb, key, scratch)
  local source, passes, choosing = plan.source, plan.passes or false, CHOOSING[verb] or false
  local full, has, is_whole, member_at = source.full, source.has, source.is_whole, source.member
  local size, nth, calls = source.size, source.nth, plan.calls or key and type(key) ~= "string" or false
  -- A function that the top level made has nowhere to keep a view, so one will do for all the members.
  local recycles = not (full or plan.closures > 0 or key == true or verb == "values")

  local fold = fresh("formic.runtime.sets.folds")({
    verb = verb,
    key = reader(plan, key),
    member = member_at,
    in_runs = source.in_runs,
    scratch = scratch,
    visit = function(set, at)
      if recycles then
        context.views = set._views
      end
      if has and not has(set, at) then
        return false
      end
      local member, dx, dy, dz = member_at(set, at)
      return not passes or passes(set, member, dx, dy, dz), member, dx, dy, dz
    end,
    size = function(set)
      if passes then
        return nil
      elseif not has or is_whole and is_whole(set) then
        return set._last - set._first + 1
      end
      return size and (size(set))
    end,
    nth = function(set, n)
      return nth and nth(set, n) or set._first + n
    end,
  })[verb]

  local renew = source.renew
  return function(set, given)
    if renew then
      renew(set)
    end
    if calls then
      poll() -- keys may call each other without end
    end
    local level = registers.looking
    registers.looking, set._views = level + 1, context.views
    local result = fold(set, given)
    registers.looking = level
    if set._passing then
      free(set, full)
    end
    if choosing and result then
      return member_at(set, result)
    end
    return result
  end
end

return walks
