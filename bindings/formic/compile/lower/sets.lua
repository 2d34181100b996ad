-- Goes through a set. Its source gives a loop, and each of its stages an `if` within that, so that a chain becomes the
-- loop that a modeller would have written. set_values.lua has what a set is between its verb and its use.
local closures = require("formic.compile.lower.closures")
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local library = require("formic.compile.lower.library")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

---Where a set's candidates come from. Each function is given the arguments of its formic.SetPart last.
---@class formic.SetSource
---@field each fun(b: formic.Toolkit, round: formic.Round, ...: any) Lowers one loop, and one round within it.
---@field most fun(b: formic.Toolkit, ...: any): number How many it may give.
---@field plain? boolean It gives values, not views. So a key is optional, and cannot be a name.
---@field owner? fun(...: any): formic.FieldOwner Of the views that it gives.
---@field whole? boolean It is all of a kind or all the cells, whose sums go in runs.
---@field query? fun(b: formic.Toolkit, ...: any): formic.QuerySource? The same, as the core can fold it.
---@field absorb? fun(source: formic.SetPart, stage: formic.SetPart, at_once: boolean): formic.SetPart? One source that
---does the work of both. `at_once` says that nothing is written until the loop has ended.
---@field places? fun(b: formic.Toolkit, ...: any): formic.SetPlaces? If it can give any one without a loop.
---@field way? fun(...: any): formic.Way If it gives `other, link`.
---@field stage? fun(b: formic.Toolkit, name: string, argument: formic.Value, ...: any): formic.SetPart That of a method
---which goes by offsets, if it gives none itself.

---@class formic.SetStage
---@field test? fun(b: formic.Lowering, member: formic.Value[], ...: any): formic.Operand
---@field pure? boolean It neither draws nor fails, so a later stage may go first.

---Members by their number from 0.
---@class formic.SetPlaces
---@field count formic.Value
---@field at fun(index: formic.Operand): formic.Value[]

---@class formic.Lowering
---@field looking? boolean It is within a key or a test.
---@field copies? integer How many times the sets around have this code lowered.

local sets = {}

---@param b formic.Lowering
---@param member formic.Value[]
---@param name string That of a field or a built-in member, which set_keys.lua has checked.
---@return formic.Value view The member itself, or the link that led to it.
local function holder(b, member, name)
  local link = member[2] and types.only(member[2], "link")
  local is_end = (name == "from" or name == "to") and not fields.find(b.model, member[1].atoms[1], name)
  return link and (is_end or fields.find(b.model, link, name)) and member[2] or member[1]
end

---@param b formic.Lowering
---@param key formic.Value One function or name.
---@param member formic.Value[]
---@return formic.Value
local function apply(b, key, member)
  local atom = key.atoms[1]
  if atom.sort == "string" then
    return views.read(b, holder(b, member, atom.value), key)
  end
  local builtin, outer = library[atom.value], b.looking
  if not (builtin or closures.is_own(atom)) then
    b:refuse(
      "a key or a test is no function of the model's own",
      "call it from one, as in `function(x) return f(x) end`"
    )
  end
  b.looking = true
  local ok, results = pcall(builtin or closures.call, b, builtin and member or key, { unpack(member) }, {})
  b.looking = outer
  return ok and (results[1] or values.none) or error(results, 0)
end

---@param b formic.Lowering
---@param key? formic.Value Functions or names. Without one, a member is its own key.
---@param member formic.Value[]
---@return formic.Value
function sets.apply(b, key, member)
  return not key and member[1]
    or flow.split(b, assert(key), function(one)
      return { apply(b, one, member) }
    end)[1]
end

---Keeps those for which a key is true, or else those for which it is not.
---@type formic.SetStage
sets.TEST = {
  test = function(b, member, passes, key)
    local holds = values.test(b, sets.apply(b, key, member), types.is_truthy)
    return passes and holds or not passes and b:negation(holds)
  end,
}

---@param b formic.Lowering
---@param member formic.Value[]
---@param ref formic.FieldRef
---@param wanted formic.Value As it is stored.
---@return formic.Operand
local function holds_value(b, member, ref, wanted)
  local view, row = holder(b, member, ref.field.name), ref.row
  local load = { view.ref, field = ref, type = row.real and "f64" or row.name == "bool" and "bool" or nil }
  local op = view.atoms[1].access == "other" and "look" or "read"
  views.check_memory(b, view, ref)
  local stored = load.type and b:emit(op, load) or b:emit_whole(math.min(row.low or 0, 0), assert(row.high), op, load)
  return b:compare(stored, "==", row.overflow and b:emit("round_f32", { wanted.real }) or wanted.int or wanted.real)
end

---Keeps those whose field has a value, or else those whose field has not.
---@type formic.SetStage
sets.FIELD = {
  test = function(b, member, passes, ref, wanted)
    local holds = holds_value(b, member, ref, wanted)
    return passes and holds or not passes and b:negation(holds)
  end,
}

---@param set formic.Chain
---@param stage? formic.SetPart
---@return formic.Chain set Another, with that stage last.
function sets.with(set, stage)
  local longer = { untracked = set.untracked, unpack(set) }
  longer[#longer + 1] = stage
  return longer
end

---@param set formic.Chain
---@param at_once boolean Whether nothing is written until its loop has ended.
---@return formic.Chain set The same, with a source that does as much of the work as it can.
function sets.simplified(set, at_once)
  local simple, is_first = { set[1] }, true
  for i = 2, #set do
    local stage, absorb = set[i], simple[1].form.absorb
    local source = stage.form.test and is_first and absorb and absorb(simple[1], stage, at_once)
    if source then
      simple[1] = source
    elseif stage.form.test then
      simple[#simple + 1], is_first = stage, is_first and stage.form.pure or false
    end
  end
  return simple
end

---@param b formic.Lowering
---@param set formic.Chain
---@return number most
function sets.most(b, set)
  return set[1].form.most(b, unpack(set[1]))
end

---@param b formic.Lowering
---@param set formic.Chain One that has been simplified.
---@return formic.QuerySource? query If the core can fold it.
function sets.query(b, set)
  return not set[2] and set[1].form.query and set[1].form.query(b, unpack(set[1])) or nil
end

---@param b formic.Lowering
---@param set formic.Chain One that has been simplified.
---@param member formic.Value[] One of its candidates.
---@param passed fun() What to do if it passes the stages. It may end the flow.
function sets.test(b, set, member, passed)
  local function from(place)
    local stage = set[place]
    if not stage then
      passed()
      return b.flow and {} or b.stop()
    end
    return flow.branch(b, stage.form.test(b, member, unpack(stage)), function()
      return from(place + 1)
    end)
  end
  from(2)
end

---@param b formic.Lowering
---@param set formic.Chain One that has been simplified.
---@param round formic.Round For each of its candidates, whether it passes or not.
function sets.offer(b, set, round)
  set[1].form.each(b, round, unpack(set[1]))
end

---@param b formic.Lowering
---@param set formic.Chain One that has been simplified.
---@param round formic.Round
function sets.each(b, set, round)
  sets.offer(b, set, function(exit, member)
    sets.test(b, set, member, function()
      round(exit, member)
    end)
  end)
end

return sets
