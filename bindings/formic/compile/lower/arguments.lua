-- Checks the arguments of a verb, in the order and the words of language/parameters.lua, which has a row for each sort.
--
-- An argument may be one of several kinds or fields, and what follows is lowered once for each. So a check hands its
-- values on to a function, and returns what that does.
local array_items = require("formic.compile.lower.array_items")
local array_types = require("formic.language.array_types")
local array_writes = require("formic.compile.lower.array_writes")
local checks = require("formic.compile.lower.checks")
local depth = require("formic.language.depth")
local errors = require("formic.language.errors")
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local links = require("formic.language.links")
local numbers = require("formic.compile.lower.numbers")
local no_space = require("formic.language.no_space")
local queries = require("formic.compile.lower.queries")
local rows = require("formic.language.verbs")
local set_keys = require("formic.compile.lower.set_keys")
local sorts = require("formic.language.parameters")
local tables = require("formic.compile.lower.tables")
local wording = require("formic.base.wording")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

---One parameter of one call.
---@class formic.Argument
---@field says table<string, string>
---@field verb? string
---@field what? any As formic.Use has them.
---@field accepts? string
---@field owner? any The formic.FieldOwner whose fields it may name.
---@field subject? formic.Value What the verb is called on.
---@field parent? formic.Value Whose values the fields that are left out take.

---The cell under a point.
---@class formic.Spot
---@field x formic.Operand
---@field y formic.Operand
---@field z? formic.Operand
---@field inside formic.Operand

---@alias formic.Next fun(...: any): formic.Value[]?

---@type table<string, fun(b: formic.Lowering, use: formic.Argument, go: formic.Next, ...: formic.Value): any>
local arguments = {}

---@param b formic.Lowering
---@param value formic.Value
---@param what string
---@return formic.Value
local function number(b, value, what)
  return checks.expect_shown(b, value, types.is_number, sorts.number.says.wrong, what)
end

---@param ... string
---@return fun(atom: formic.Atom): boolean
local function is(...)
  local first, second = ...
  return function(atom)
    return atom.sort == first or atom.sort == second
  end
end

---@param atom formic.Atom
---@return boolean
local function is_filter(atom)
  return types.lua_type(atom) == "string" or types.lua_type(atom) == "function"
end

---@param b formic.Lowering
---@param use formic.Argument
---@param value formic.Value It may be wanted as an entity.
---@param test fun(atom: formic.Atom): any
---@return formic.Value
local function expect_entity(b, use, value, test)
  return checks.expect(b, value, test, function(shown, atom)
    return use.says.wrong:format(use.verb, shown .. errors.no_entity(types.lua_type(atom)))
  end)
end

function arguments.any(_, _, go, value)
  return go(value)
end

function arguments.number(b, use, go, value)
  return go(number(b, value, use.what))
end

---@param b formic.Lowering
---@param value formic.Value
---@param wrong string
---@param what string
---@return formic.Value
local function finite(b, value, wrong, what)
  value = checks.expect_shown(b, value, types.is_number, wrong, what)
  checks.fail_unless_finite(b, value, wrong:format(what, checks.SHOWN))
  return value
end

function arguments.finite(b, use, go, value)
  return go(finite(b, value, sorts.finite.says.wrong, use.what))
end

function arguments.radius(b, use, go, value)
  return go(number(b, value, use.says.what))
end

function arguments.range(b, use, go, first, last)
  return flow.divide(b, last, types.is_present, function(given)
    local low = number(b, first, use.says.a)
    return go(low, number(b, given, use.says.b))
  end, function()
    return flow.divide(b, first, types.is_present, function(given)
      return go(values.number(1), number(b, given, use.says.n))
    end, function()
      return go()
    end)
  end)
end

---@param b formic.Lowering
---@param value? formic.Value It is offered only in a space with a depth.
---@param what "z"|"dz"|"vz"
---@return formic.Value?
local function third(b, value, what)
  return value and checks.expect_shown(b, value, types.is_number, depth.says.number, what)
end

function arguments.point(b, _, go, x, y, z)
  return go(number(b, x, "x"), number(b, y, "y"), third(b, z, "z"))
end

function arguments.step(b, _, go, dx, dy, dz)
  return go(number(b, dx, "dx"), number(b, dy, "dy"), third(b, dz, "dz"))
end

---Gives one formic.Spot.
function arguments.position(b, use, go, ...)
  local point, is_finite = {}, true ---@type formic.Value[], formic.Operand
  for i, value in ipairs({ ... }) do
    local is_number = values.test(b, value, types.is_number)
    is_number = b:both(is_number, value.low ~= nil or is_number and b:emit("is_finite", { value.real }))
    is_finite, point[i] = b:both(is_finite, is_number), value
  end
  checks.fail_describing(b, b:negation(is_finite), function(...)
    return (point[3] and depth.says.position or use.says.wrong):format(...)
  end, ...)
  for i, value in ipairs(point) do
    point[i] = values.narrow(value, types.is_number)
  end
  return go(b.space.locate(b, unpack(point)))
end

function arguments.birthplace(b, use, go, x, y, z)
  checks.fail_if(
    b,
    b:negation(values.test(b, x, types.is_present)),
    use.says.missing:format(wording.a(use.owner.kind.name))
  )
  checks.fail_if(b, values.test(b, y, types.is_table), use.says.cut)
  return arguments.point(b, use, go, x, y, z)
end

function arguments.no_position(b, use, go, x, y, after)
  checks.fail_if(b, values.test(b, x, types.is_number), use.says.wrong)
  checks.fail_if(b, values.test(b, y, types.is_present), use.says.wrong)
  checks.fail_if(b, values.test(b, after, types.is_present), use.says.wrong)
  return go()
end

---@param test fun(atom: formic.Atom): boolean
---@return function check For a handle that passes. It gives the declaration.
local function declared(test)
  return function(b, use, go, value)
    return flow.split(b, checks.expect_shown(b, value, test, use.says.wrong, use.verb), function(_, atom)
      return go(views.declaration(b, atom))
    end)
  end
end

arguments.kind, arguments.link_kind = declared(is("kind")), declared(is("link kind"))
arguments.any_kind = declared(is("kind", "link kind"))

-- These give a formic.Way.
for name, inward in pairs({ outward = false, inward = true }) do
  arguments[name] = function(b, use, go, value)
    local kind = use.subject.atoms[1].kind
    return arguments.link_kind(b, use, function(link)
      local way = links.way(link, kind, inward)
      return go(way or checks.fail_if(b, true, links.no_way(use.verb, link, kind)))
    end, value)
  end
end

function arguments.entity(b, use, go, value)
  return flow.split(b, expect_entity(b, use, value, is("entity")), function(entity, atom)
    return go(atom.kind, entity)
  end)
end

---@param b formic.Lowering
---@param place formic.Value One entity or cell.
---@param centred boolean Whether a cell stands for its centre.
---@return formic.Value x, formic.Value y, formic.Value? z
local function point_of(b, place, centred)
  local function along(axis)
    local at = views.read(b, place, b:lift(axis))
    return centred and place.atoms[1].sort == "cell" and numbers.arithmetic(b, "+", at, values.number(0.5)) or at
  end
  return along("x"), along("y"), b.space.sizes.z and along("z")
end

function arguments.place(b, use, go, value)
  return flow.split(b, expect_entity(b, use, value, is("entity", "cell")), function(place)
    return go(point_of(b, place, false))
  end)
end

---@param b formic.Lowering
---@param use formic.Argument
---@param goal formic.Value
---@param y formic.Value
---@return formic.Value goal An entity, a cell, or a number that has a `y`.
local function expect_goal(b, use, goal, y)
  goal = expect_entity(b, use, goal, function(atom)
    return types.is_number(atom) or is("entity", "cell")(atom)
  end)
  local is_alone = b:both(values.test(b, goal, types.is_number), b:negation(values.test(b, y, types.is_present)))
  checks.fail_if(b, is_alone, use.says.wrong:format(use.verb, checks.SHOWN .. errors.IF_ID), goal.real)
  return goal
end

function arguments.site(b, use, go, value)
  return flow.split(b, expect_entity(b, use, value, is("entity", "cell")), function(place)
    return go(point_of(b, place, use.subject.atoms[1].kind.continuous))
  end)
end

function arguments.destination(b, use, go, goal, y, z)
  return flow.divide(b, expect_goal(b, use, goal, y), types.is_number, function(x)
    return arguments.point(b, use, go, x, y, z)
  end, function(place)
    return arguments.site(b, use, use.subject.atoms[1].kind.continuous and go or function(x, row, plane)
      return go(numbers.floor(b, x), numbers.floor(b, row), plane and numbers.floor(b, plane))
    end, place)
  end)
end

function arguments.goal(b, use, go, goal, y, z)
  return flow.split(b, expect_goal(b, use, goal, y), function(one, atom)
    if types.is_number(atom) then
      local wrong = sorts.finite.says.wrong
      return go(finite(b, one, wrong, "x"), finite(b, y, wrong, "y"), z and finite(b, z, depth.says.finite, "z"))
    end
    return go(point_of(b, one, true))
  end)
end

---Gives a formic.FieldRef.
function arguments.heading(b, use, go)
  local atom = use.subject.atoms[1]
  checks.fail_if(b, not atom.kind.heading, use.says.missing:format(use.verb, types.describe(atom)))
  return go(fields.find(b.model, atom, "heading"))
end

function arguments.own_heading(b, use, go)
  if views.is_read_only(b, use.subject.atoms[1]) then
    b:refuse_mistake(use.says.other:format(use.verb))
  end
  return arguments.heading(b, use, go)
end

---Gives a formic.FieldRef.
function arguments.field(b, use, go, name)
  local named, kind = {}, use.owner.sort == "entity" and use.owner.kind
  for _, ref in ipairs(fields.all(b.model, use.owner)) do
    named[ref.field.name] = (b.mode == "full" or b.mode == "measure" or not ref.field.memory) and ref or nil
  end
  local names = wording.names(named)
  for axis, ref in pairs(use.accepts == "summable" and kind and fields.axes(b.model, kind) or {}) do
    named[axis] = ref
  end
  name = texts.match(b, checks.expect_shown(b, name, types.is_string, use.says.name), wording.names(named))
  return flow.split(b, name, function(one, atom)
    checks.expect(b, one, is("string"), function(shown)
      return ("there is no field %s; %s"):format(shown, wording.suggest(nil, names))
    end)
    local ref = named[atom.value] or views.unnamed(b, use.owner, atom.value)
    if ref.axis and b.model.space.absent then
      checks.fail_if(b, true, no_space.complaint("`" .. ref.axis .. "`"))
    elseif ref.field.shape then
      checks.fail_if(b, true, array_types.not_single(ref.field, use.verb))
    elseif use.accepts and not ref.row[use.accepts] then
      checks.fail_if(b, true, use.says.wrong:format(use.verb, wording.describe(atom.value), ref.field.type))
    end
    return go(ref)
  end)
end
arguments.numeric_field, arguments.real_field = arguments.field, arguments.field

---Gives a formic.FieldRef, or else a set's key: a function, or the name of a built-in member that is no coordinate.
function arguments.summable_field(b, use, go, key)
  return flow.divide(b, key, function(atom)
    local row = atom.sort == "string" and not fields.find(b.model, use.owner, atom.value)
    row = row and rows.of[use.owner.sort][atom.value]
    return types.is_function(atom) or row and row.member and not (use.owner.kind and b.space.sizes[atom.value])
  end, function(keys)
    return flow.split(b, keys, function(one)
      set_keys.check_no_end(b, use.verb, one)
      return go(one)
    end)
  end, function(name)
    return arguments.field(b, use, go, name)
  end)
end

function arguments.numeric_global(b, use, go, name)
  use.owner = { sort = "globals" }
  return arguments.field(b, use, go, name)
end

---Gives a formic.FieldRef, or nil.
function arguments.costs(b, use, go, options)
  options = checks.expect_shown(b, options, function(atom)
    return types.lua_type(atom) ~= "string"
  end, use.says.wrong, use.verb)
  local function without()
    return go(nil)
  end
  return flow.split(b, options, function(table, atom)
    if types.lua_type(atom) ~= "table" then
      return without()
    elseif not tables.is_plain(atom) then
      b:refuse("the options of a search are no plain table", "write them as { cost = field }")
    end
    for _, key in ipairs(tables.keys(b, atom)) do
      if key ~= "cost" then
        b:refuse_mistake(use.says.unknown:format(use.verb, wording.describe(key)))
      end
    end
    local numeric = { says = sorts.numeric_field.says, accepts = "numeric", verb = use.verb, owner = use.owner }
    return flow.divide(b, tables.read(b, table, b:lift("cost")), types.is_present, function(name)
      return arguments.field(b, numeric, go, name)
    end, without)
  end)
end

function arguments.value_and_costs(b, use, go, value, options)
  local function take(marked, given)
    return arguments.costs(b, use, function(cost)
      return go(marked, cost)
    end, given)
  end
  return flow.divide(b, options, types.is_present, function(given)
    return take(value, given)
  end, function(none)
    return flow.divide(b, value, function(atom)
      return types.lua_type(atom) == "table"
    end, function(given)
      return take(none, given)
    end, function(marked)
      return take(marked, none)
    end)
  end)
end

function arguments.assignment(b, use, go, name, value)
  return arguments.field(b, use, function(ref)
    return go(ref, views.encode(b, ref.field, value))
  end, name)
end

---Gives a formic.FieldRef and what is stored there, or else a function.
function arguments.filter(b, use, go, test, value, extra)
  checks.fail_if(b, values.test(b, extra, is_filter), use.says.second)
  return flow.divide(b, test, types.is_function, function(functions)
    checks.fail_if(b, values.test(b, value, types.is_present), use.says.second)
    return flow.split(b, functions, function(one)
      return go(one)
    end)
  end, function(name)
    return arguments.field(b, use, function(ref)
      return go(ref, set_keys.wanted(b, ref.field, value))
    end, name)
  end)
end

function arguments.test(b, use, go, test, value, extra)
  local has_more = b:both(values.test(b, test, types.is_function), values.test(b, value, types.is_present))
  checks.fail_if(b, b:either(values.test(b, extra, is_filter), has_more), use.says.second:format(use.verb))
  return go(test, value)
end

function arguments.key(b, use, go, key, extra)
  checks.fail_if(b, values.test(b, extra, types.is_present), use.says.filter:format(use.verb))
  return go(key)
end

function arguments.extent(b, use, go, value)
  value = checks.expect_shown(b, value, types.is_number, use.says.wrong, use.what, use.verb)
  local wrong = b:negation(numbers.compare(b, value, ">=", values.number(0)))
  checks.fail_if(b, wrong, use.says.wrong:format(use.what, use.verb, checks.SHOWN), value.real)
  return go(value)
end

function arguments.size(b, use, go, value)
  value = checks.expect_shown(b, value, types.is_number, use.says.wrong, use.verb)
  local suits = b:both(numbers.compare(b, value, ">=", values.number(0)), b:is_whole(value.int or value.real))
  checks.fail_if(b, b:negation(suits), use.says.wrong:format(use.verb, checks.SHOWN), value.real)
  return go(value)
end

function arguments.no_filter(b, use, go, filter)
  checks.fail_if(b, values.test(b, filter, is_filter), use.says.wrong:format(use.what))
  return go()
end

arguments.no_weight = arguments.no_filter

---@param b formic.Lowering
---@param parent formic.Value
---@param ref formic.FieldRef
---@return formic.Value number What is stored in its field.
local function inherited(b, parent, ref)
  local value = views.load(b, parent, ref)
  if ref.field.shape then
    return values.number(array_items.name(b, value, ref))
  end
  return ref.row.numeric and value or views.encode(b, ref.field, value)
end

---Gives a list of what is stored in each field, though the `lua` back end gives nothing.
function arguments.fields(b, use, go, given)
  return flow.split(b, given, function(table, atom)
    if atom ~= types.NIL and not tables.is_plain(atom) then
      b:refuse(("it gives %s as the fields"):format(types.describe(atom)), "give a plain table, such as { energy = 1 }")
    end
    local stored, lacking = {}, {}
    for _, key in ipairs(atom == types.NIL and {} or tables.keys(b, atom)) do
      if not fields.find(b.model, use.owner, key) then
        lacking[#lacking + 1] = views.other_kinds_have(b, use.owner, key) and key
          or b:refuse_mistake("there is no field " .. wording.describe(key))
      end
    end
    for i, ref in ipairs(fields.all(b.model, use.owner)) do
      local value = atom == types.NIL and values.none or tables.read(b, table, b:lift(ref.field.name))
      stored[i] = flow.divide(b, value, types.is_present, function(present)
        return { ref.field.shape and array_writes.for_birth(b, ref, present) or views.encode(b, ref.field, present) }
      end, function()
        return { use.parent and inherited(b, use.parent, ref) or values.number(0) }
      end)[1].real
    end
    for _, key in ipairs(lacking) do
      local is_given = values.test(b, tables.read(b, table, b:lift(key)), types.is_present)
      checks.fail_if(b, is_given, views.no_field(use.owner.kind, key))
    end
    return go(stored)
  end)
end

function arguments.changed_fields(b, use, go, given)
  return arguments.fields(b, { says = use.says, owner = use.subject.atoms[1], parent = use.subject }, go, given)
end

---Gives a span, or false.
function arguments.reason(b, use, go, reason)
  reason = checks.expect_shown(b, reason, function(atom)
    return atom == types.NIL or types.is_string(atom)
  end, use.says.wrong)
  return flow.split(b, reason, function(one, atom)
    return go(atom ~= types.NIL and texts.span(b, one))
  end)
end

---@param b formic.Lowering
---@param value formic.Value
---@param is_offset formic.Operand
---@return formic.Value value Nil where it is the offset that follows an entity from `nearest` or `pick`.
local function unless_offset(b, value, is_offset)
  if is_offset == true then
    return values.narrow(
      values.select(b, values.test(b, value, types.is_number), values.none, value),
      types.is_number,
      false
    )
  end
  return values.select(b, b:both(values.test(b, value, types.is_number), is_offset), values.none, value)
end

---@param b formic.Lowering
---@param value formic.Value
---@return formic.Value value Nil where it is the link that follows an entity from a `linked` set.
local function unless_link(b, value)
  return flow.divide(b, value, is("link"), function()
    return { values.none }
  end, function(other)
    return { other }
  end)[1]
end

function arguments.reason_or_offset(b, use, go, reason, dy)
  return arguments.reason(b, use, go, unless_offset(b, unless_link(b, reason), values.test(b, dy, types.is_number)))
end

function arguments.link_fields(b, use, go, given, dy)
  given = unless_offset(b, unless_link(b, given), values.test(b, dy, types.is_number))
  given = checks.expect_shown(b, given, function(atom)
    return not types.is_number(atom)
  end, use.says.wrong, types.describe(use.owner))
  return arguments.fields(b, use, go, given)
end

function arguments.amount(b, use, go, amount, vy, vz)
  if views.declaration(b, use.subject.atoms[1]).rally then
    amount = number(b, amount, "vx")
    return go(amount, number(b, vy, "vy"), third(b, vz, "vz"))
  end
  checks.fail_if(b, values.test(b, vy, types.is_present), use.says.vector:format(types.describe(use.subject.atoms[1])))
  if b.model.space.depth then
    checks.fail_if(b, b:negation(values.test(b, amount, types.is_present)), depth.says.amount)
  end
  return go(number(b, amount, "the amount"), values.number(0), vz and values.number(0))
end

---Gives the source, the target or nil, and the stored arguments.
function arguments.parties(b, use, go, sources, target, given, dy)
  local action = views.declaration(b, use.subject.atoms[1]) --[[@as formic.ActionDeclaration]]
  local function take(source, aim, table)
    table = unless_offset(b, unless_link(b, table), #action.fields == 0 or values.test(b, dy, types.is_number))
    table = checks.expect_shown(b, table, function(atom)
      return not types.is_number(atom)
    end, sorts.fields.says.wrong, use.verb)
    return arguments.fields(
      b,
      { says = sorts.fields.says, owner = { sort = "args", action = action } },
      function(stored)
        return go(source, aim, stored)
      end,
      table
    )
  end
  return arguments.entity(b, { says = sorts.entity.says, verb = use.verb }, function(_, source)
    checks.fail_if(b, views.is_read_only(b, source.atoms[1]), use.says.other:format(use.verb))
    if action.target == "self" then
      return flow.split(b, target, function(one, atom)
        local other = atom.sort == "entity"
          and (atom.kind ~= source.atoms[1].kind or b:negation(b:compare(one.ref, "==", source.ref)))
        checks.fail_if(b, other, use.says.not_self:format(use.verb))
        return take(source, source, (atom.sort == "entity" or atom == types.NIL) and given or one)
      end)
    end
    target = checks.expect(b, target, function(atom)
      return atom == types.NIL or atom.sort == action.target and atom.kind == action.kind
    end, function(shown, atom)
      shown = shown .. (action.kind and errors.no_entity(types.lua_type(atom)) or "")
      return use.says.target:format(use.verb, wording.a(action.kind and action.kind.name or "cell"), shown)
    end)
    return flow.divide(b, target, types.is_present, function(aim)
      return take(source, aim, given)
    end, function()
      return take(source, nil, given)
    end)
  end, sources)
end

---Gives an operand.
function arguments.event_target(b, use, go, target)
  local event, label = views.declaration(b, use.subject.atoms[1]), types.describe(use.subject.atoms[1])
  target = checks.expect(b, target, function(atom)
    return atom == types.NIL or event.target ~= "world" and atom.sort == event.target and atom.kind == event.kind
  end, function(shown, atom)
    shown = shown .. (event.kind and errors.no_entity(types.lua_type(atom)) or "")
    return event.target == "world" and use.says.world:format(label, shown)
      or use.says.wrong:format(label, wording.a(event.kind and event.kind.name or "cell"), shown)
  end)
  return go(flow.split(b, target, function(one, atom)
    if atom == types.NIL then
      return { values.number(event.target == "world" and 0 or -1) }
    elseif not event.kind then
      return { values.number(one.ref) }
    end
    return { values.select(b, queries.is_alive(b, one), views.read(b, one, b:lift("id")), values.number(-1)) }
  end)[1].int)
end

---Gives a list of what is stored in each.
function arguments.event_args(b, use, go, given, dy)
  local event = views.declaration(b, use.subject.atoms[1])
  local owner = { sort = "args", action = event }
  given = checks.expect_shown(b, unless_offset(b, given, values.test(b, dy, types.is_number)), function(atom)
    return atom == types.NIL or types.is_table(atom) or atom.sort == "link" or atom.action == event
  end, use.says.wrong, types.describe(use.subject.atoms[1]))
  return flow.split(b, given, function(one, atom)
    if atom.action ~= event then
      return arguments.fields(b, { says = use.says, owner = owner }, go, atom.sort == "link" and values.none or one)
    end
    local stored = {}
    for i, field in ipairs(event.fields) do
      stored[i] = views.encode(b, field, views.read(b, one, b:lift(field.name))).real
    end
    return go(stored)
  end)
end

return arguments
