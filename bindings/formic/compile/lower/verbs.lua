-- Lowers a call of a verb from its row in language/verbs/: the checks on its caller and arguments, then its `lower`.
local arguments = require("formic.compile.lower.arguments")
local array_sets = require("formic.compile.lower.array_sets")
local array_verbs = require("formic.compile.lower.array_verbs")
local callers = require("formic.language.callers")
local checks = require("formic.compile.lower.checks")
local depth = require("formic.language.depth")
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local no_space = require("formic.language.no_space")
local picked_ids = require("formic.language.picked_ids")
local rows = require("formic.language.verbs")
local sorts = require("formic.language.parameters")
local spaces = require("formic.language.spaces")
local surplus = require("formic.language.surplus")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local WRITES = require("formic.language.sets").says.writes

-- The classes of the verbs that a key or a test may call.
local LOOKING = { anyone = true, looking = true, surveying = true }

local verbs = {}

---@param b formic.Lowering
---@param row formic.Verb
---@param subject formic.Value One thing.
---@param given formic.Value[]
---@param round? formic.Round
---@return formic.Value[]
local function lower(b, row, subject, given, round)
  local lacking = spaces.refusal(b.model.space, row)
  if lacking then
    checks.fail_if(b, true, lacking)
  end
  local name = row.of == "action" and types.describe(subject.atoms[1]) or row.name
  local is_barred = row.buffered and subject.atoms[1].access == "other" and not callers.modes[b.mode].free
  local complaint = is_barred and callers.READ_ONLY:format(name)
    or callers.refusal(row, b.mode, row.of == "action" and name or nil)
  if complaint or b.looking and not LOOKING[row.callers] then
    b:refuse_mistake(complaint or WRITES)
  elseif not row.lower then
    b:refuse(("`%s` works with files and grids, which only Lua has"):format(name), "call it in a layer of its own")
  end
  local function check(place, taken, owner, checked, count)
    local parameter = row.parameters[place]
    if not parameter then
      return row.loop and row.lower(b, round, subject, unpack(checked, 1, count))
        or not row.loop and row.lower(b, subject, unpack(checked, 1, count))
        or {}
    end
    local sort, offered = sorts[parameter.sort], {}
    local function go(...)
      local all, gives = { unpack(checked, 1, count) }, math.max(sort.gives, select("#", ...))
      table.move({ ... }, 1, gives, count + 1, all)
      if parameter.sort == "radius" and row.has_manhattan then
        all[count + 2], gives = row.manhattan or false, 2
      end
      local fields_of = sort.owns and fields.owner((...).link or ...) or owner
      return check(place + 1, taken + depth.taken(b.model.space, sort), fields_of, all, count + gives)
    end
    for i = 1, depth.taken(b.model.space, sort) + (sort.peeks or 0) do
      offered[i] = given[taken + i] or values.none
    end
    local use = { verb = name, what = parameter.what or parameter.name, owner = owner, subject = subject }
    use.says, use.accepts = sort.says, sort.accepts
    local function present(first)
      return arguments[parameter.sort](b, use, go, first, unpack(offered, 2))
    end
    if parameter.optional or parameter.nullable then
      return flow.divide(b, offered[1], types.is_present, present, function()
        return go()
      end)
    end
    return present(offered[1])
  end
  return check(1, 0, { sort = "cell" }, {}, 0)
end

---@param b formic.Lowering
---@param subject formic.Value One thing.
---@param name string
---@param loop? boolean
---@return formic.Verb
local function row_of(b, subject, name, loop)
  local atom = subject.atoms[1]
  local row = not fields.find(b.model, atom, name) and (rows.of[types.is_set(atom) and "set" or atom.sort] or {})[name]
  if not row or row.member then
    b:refuse_mistake(("%s has no verb `%s`"):format(types.describe(atom), name))
  elseif row.loop and not loop and row.of == "store" then
    b:refuse(("it keeps the loop `%s` as a value"):format(name), "write the call directly after `for ... in`")
  end
  return no_space.form(b.model.space, row --[[@as formic.Verb]])
end

---@param b formic.Lowering
---@param subject formic.Value One thing.
---@param name string
---@return formic.Value subject An array has the methods of the set of its elements.
local function receiver_of(b, subject, name)
  return subject.atoms[1].sort == "array" and rows.of.set[name] and array_sets(b, subject) or subject
end

---@param b formic.Lowering
---@param subject formic.Value One thing.
---@param call formic.Node
local function check_surplus(b, subject, call)
  local atom = subject.atoms[1]
  local role = call.surplus and (types.is_set(atom) and "set" or atom.sort == "array" and "array")
  local complaint = role and surplus.complaint(call.name, role)
  if complaint then
    checks.fail_if(b, true, complaint)
  end
end

---@param b formic.Lowering
---@param subject formic.Value One thing.
---@param call formic.Node
local function check_picked(b, subject, call)
  local atom = subject.atoms[1]
  local holds_ids = call.mover and atom.sort == "array" and atom.field.row.name == "id"
  local complaint = holds_ids and picked_ids.complaint(call.mover.verb)
  if complaint then
    local is_entity = values.test(b, b.frame.bindings[call.mover] --[[@as formic.Value]], function(mover)
      return mover.sort == "entity"
    end)
    checks.fail_if(b, is_entity, complaint)
  end
end

---@param b formic.Lowering
---@param subject formic.Value One thing.
---@param call formic.Node
---@param given formic.Value[]
---@return formic.Value[]
function verbs.call(b, subject, call, given)
  local name = call.name
  check_surplus(b, subject, call)
  check_picked(b, subject, call)
  if subject.atoms[1].sort == "array" and array_verbs[name] then
    return array_verbs[name](b, subject, given[1] or values.none, given[2] or values.none) or {}
  end
  subject, b.verb_call = receiver_of(b, subject, name), call
  return lower(b, row_of(b, subject, name), subject, given)
end

---@param atom formic.Atom
---@param name string
---@return boolean is Whether it has a verb of that name that loops.
function verbs.is_loop(atom, name)
  local row = (rows.of[(types.is_set(atom) or atom.sort == "array") and "set" or atom.sort] or {})[name]
  return row and row.loop or false
end

---@param b formic.Lowering
---@param subject formic.Value One thing.
---@param call formic.Node Of a verb that loops.
---@param given formic.Value[]
---@param round formic.Round
function verbs.loop(b, subject, call, given, round)
  check_surplus(b, subject, call)
  subject = receiver_of(b, subject, call.name)
  lower(b, row_of(b, subject, call.name, true), subject, given, round)
end

---@param b formic.Lowering
---@param action formic.Atom One of the model's own.
---@param given formic.Value[]
---@return formic.Value[]
function verbs.perform(b, action, given)
  return lower(b, rows.of.action.call, values.of(action), given)
end

---@param b formic.Lowering
---@param given formic.Value[]
---@return formic.Value[]
function verbs.random(b, given)
  return lower(b, rows.of.math.random, values.none, given)
end

return verbs
