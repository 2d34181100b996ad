-- Lowers expressions and calls.
local array_items = require("formic.compile.lower.array_items")
local array_reads = require("formic.compile.lower.array_reads")
local bounds = require("formic.compile.lower.bounds")
local checks = require("formic.compile.lower.checks")
local closures = require("formic.compile.lower.closures")
local constants = require("formic.compile.lower.constants")
local data_reads = require("formic.compile.lower.data_reads")
local flow = require("formic.compile.lower.flow")
local frames = require("formic.compile.lower.frames")
local guards = require("formic.compile.lower.guards")
local handles = require("formic.language.handles")
local library = require("formic.compile.lower.library")
local liveness = require("formic.compile.lower.liveness")
local maths = require("formic.runtime.maths")
local metatables = require("formic.compile.lower.metatables")
local narrowing = require("formic.compile.lower.narrowing")
local numbers = require("formic.compile.lower.numbers")
local slots = require("formic.compile.lower.slots")
local sources = require("formic.compile.sources")
local strings = require("formic.compile.lower.strings")
local tables = require("formic.compile.lower.tables")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local unpacking = require("formic.compile.lower.unpacking")
local values = require("formic.compile.lower.values")
local verbs = require("formic.compile.lower.verbs")
local views = require("formic.compile.lower.views")

local NO_LIST, at = require("formic.language.sets").says.no_list, frames.at

local expressions = {}

---LuaJIT reads a local that is an operand only once the other operands are known, and those may call a function
---that writes it.
---@param b formic.Lowering
---@param node formic.Node An operand that has just been lowered.
---@param value formic.Value Its value.
---@return fun() check To call once the others have been.
function expressions.held(b, node, value)
  while node.tag == "Paren" or node.operator == "and" or node.operator == "or" do
    node = node.value or node.right
  end
  local variable = node.tag == "Name" and node.variable
  local count, release = b.outer_writes[variable], liveness.hold(b, value)
  return function()
    release()
    if count ~= b.outer_writes[variable] then
      b:refuse(
        ("it uses `%s` in the same expression as a call that writes it"):format(variable.name),
        "put the call's result in a local first"
      )
    end
  end
end

---@param b formic.Lowering
---@param object formic.Value
---@param key formic.Value
---@return formic.Value
local function index(b, object, key)
  return flow.divide(b, checks.indexable(b, object), types.is_table, function(table)
    return { metatables.index(b, table, key) }
  end, function(rest)
    return flow.divide(b, rest, types.is_string, function()
      return { metatables.index(b, b:lift(texts.methods(b)), key) }
    end, function(others)
      return flow.split(b, others, function(view, atom)
        if atom.sort == "array" then
          return { array_reads.index(b, view, key) }
        end
        return flow.split(b, constants.as_constant(b, key), function(name)
          return { views.read(b, view, name) }
        end)
      end)
    end)
  end)[1]
end

-- What to write instead of a standard function that does not compile.
local INSTEAD = {
  print = "put it behind a parameter, as in `if p.verbose then`, or in a layer of its own",
  pcall = "test for what may go wrong with `if` instead",
}

---@param b formic.Lowering
---@param first formic.Value
---@param arguments formic.Values
---@return formic.Values
local function with_first(b, first, arguments)
  return { first, count = arguments.count and b:plus(arguments.count, 1), unpack(arguments) }
end

---@param b formic.Lowering
---@param callee formic.Value
---@param arguments formic.Value[]
---@param node formic.Node
---@param call formic.Call
---@return formic.Value[]
function expressions.apply(b, callee, arguments, node, call)
  return flow.split(b, callee, function(one, atom)
    at(b, node)
    if atom.sort == "action" then
      return guards.outcome(b, node, verbs.perform(b, atom, arguments))
    elseif atom.value == maths.random then
      return verbs.random(b, arguments)
    elseif atom.sort == "function" and library[atom.value] then
      return flow.by_length(b, arguments, function(given)
        array_reads.check_arguments(b, atom.value, given)
        return library[atom.value](b, given)
      end)
    elseif closures.is_own(atom) then
      local how = { dying = call.dying, tail = call.tail, asked = node.asks, direct = not node.asks }
      return closures.call(b, one, arguments, how)
    elseif atom.sort == "function" then
      local read = data_reads.find(atom.value, arguments[1], node)
      if read then
        return read(b, arguments)
      end
      local name = (node.object and node.name or b.frame.source.text:sub(node.first, node.last)):match("^[%w_.]*")
      b:refuse(
        ("%s has no compiled form"):format(name == "" and "the function that it calls" or "`" .. name .. "`"),
        INSTEAD[name] or "work its result out while the model loads, or put this line in a layer of its own"
      )
    elseif types.is_table(atom) then
      local handler = checks.expect(b, metatables.handler(b, one, "__call"), types.is_function, function()
        return "attempt to call a table value"
      end)
      return expressions.apply(b, handler, with_first(b, one, arguments), node, call)
    end
    checks.fail_if(b, types.is_set(atom), NO_LIST)
    local complaint = handles.uncallable(atom.sort, types.describe(atom))
    return checks.fail_if(b, true, complaint or ("attempt to call a %s value"):format(types.lua_type(atom)))
  end)
end

---Those that may give any number of values.
---@type table<string, fun(b: formic.Lowering, node: formic.Node, call: formic.Call, head?: any): formic.Values>
local MANY = {}

---@param b formic.Lowering
---@param node formic.Node A call.
---@param callee formic.Value
---@return formic.Values
local function arguments_of(b, node, callee)
  local release = liveness.hold(b, callee)
  local arguments = expressions.list(b, node.arguments)
  release()
  return arguments
end

---@param b formic.Lowering
---@param node formic.Node A call of one argument.
---@param test fun(atom: formic.Atom): any
---@return formic.Value? list If it is `unpack` of tables that pass the test, which is then left to the caller.
---@return any results Otherwise.
local function unpacked(b, node, test)
  local func = expressions.one(b, node.callee)
  local given = arguments_of(b, node, func)
  if unpacking.takes(b, func, given, test) then
    return given[1], nil
  end
  return nil, expressions.apply(b, func, given, node, {})
end

---@param callee? formic.Value If that has been lowered already.
function MANY.Call(b, node, call, callee)
  callee = callee or expressions.one(b, node.callee)
  if unpacking.is_extreme(callee) and #node.arguments == 1 and unpacking.may_be(node.arguments[1]) then
    local list, results = unpacked(b, node.arguments[1], types.is_table)
    return list and unpacking.extreme(b, node, callee, list) or expressions.apply(b, callee, results, node, call)
  end
  return expressions.apply(b, callee, arguments_of(b, node, callee), node, call)
end

---@param b formic.Lowering
---@param node formic.Node A method call.
---@return formic.Value object
function expressions.receiver(b, node)
  local object = expressions.one(b, node.object)
  at(b, node)
  object = checks.indexable(b, object)
  at(b, node, sources.line_at(b.frame.source, node.open - 1))
  return views.expect_method(b, object, node.name)
end

---@param b formic.Lowering
---@param node formic.Node A method call.
---@return fun(atom: formic.Atom): any test Whether a thing finds a function there, and not a verb.
function expressions.has_method(b, node)
  return function(atom)
    return types.is_table(atom) or types.is_string(atom) or views.method(b, atom, node.name, node.within)
  end
end

---@param atom formic.Atom
---@return boolean
local function is_of_a_kind(atom)
  return atom.sort == "entity" or atom.sort == "kind"
end

---@param b formic.Lowering
---@param object formic.Value
---@param node formic.Node
---@return formic.Value method Of a table, a string or an entity.
---@return table<formic.Atom, table<formic.Atom, boolean>> owners For each thing that it may be, those that may have it.
local function look_up(b, object, node)
  local owners, name = {}, b:lift(node.name)
  local function find(holder, selves)
    local method = (is_of_a_kind(holder.atoms[1]) and views.read or metatables.index)(b, holder, name)
    for _, atom in ipairs(method.atoms) do
      for _, self in ipairs(selves.atoms) do
        b.within(owners, atom)[self] = true
      end
    end
    return { method }
  end
  local method = flow.divide(b, object, expressions.has_method(b, node), function(self)
    return flow.divide(b, self, types.is_string, function(string)
      return find(b:lift(texts.methods(b)), string)
    end, function(table)
      return flow.divide(b, table, function(atom)
        return types.is_known(atom) and atom.sort ~= "kind"
      end, function(frozen)
        return find(frozen, frozen)
      end, function(made)
        return flow.split(b, made, function(one)
          return find(one, one)
        end)
      end)
    end)
  end, function()
    return { values.none }
  end)[1]
  return method, owners
end

---@param object? formic.Value If that has been lowered already.
function MANY.Method(b, node, call, object)
  object = object or expressions.receiver(b, node)
  local releases = { liveness.hold(b, object) }
  frames.at(b, node, sources.line_at(b.frame.source, node.open - 1))
  local method, owners = look_up(b, object, node)
  releases[2] = liveness.hold(b, method)
  if node.chooser then
    b.frame.bindings[node.chooser.mover] = object
  end
  local arguments = expressions.list(b, node.arguments)
  liveness.release(releases)
  return flow.divide(b, object, expressions.has_method(b, node), function()
    local found = values.narrow(method, function(atom)
      return owners[atom]
    end)
    return flow.split(b, found.atoms[1] and found or b.stop(), function(one, func)
      local self = values.narrow(object, function(atom)
        return owners[func][atom]
      end)
      return expressions.apply(b, one, with_first(b, self, arguments), node, call)
    end)
  end, function(others)
    return flow.split(b, others, function(view)
      at(b, node)
      b.dying = call.dying
      return guards.outcome(b, node, verbs.call(b, view, node, arguments))
    end)
  end)
end

---@param b formic.Lowering
---@param node formic.Node A call.
---@param head formic.Value Its function, or the object of its method.
---@return formic.Values
function expressions.finish_call(b, node, head)
  return MANY[node.tag](b, node, {}, head)
end

function MANY.Vararg(b)
  return b.frame.varargs
end

---@type table<string, fun(b: formic.Lowering, node: formic.Node, call: formic.Call): formic.Value>
local ONE = {}

for tag, value in pairs({ Nil = values.none, True = values.boolean(true), False = values.boolean(false) }) do
  ONE[tag] = function()
    return value
  end
end

function ONE.Number(b, node)
  if not node.value then
    at(b, node)
    b:refuse("it has a 64-bit or complex literal", "use a plain number")
  end
  return values.number(node.value)
end

function ONE.String(b, node)
  return b:lift(node.value)
end

function ONE.Paren(b, node)
  return expressions.one(b, node.value)
end

function ONE.Name(b, node)
  local frame = b.frame
  local bound = node.variable and frame.bindings[node.variable] --[[@as any]]
  at(b, node)
  if not bound then
    return node.variable and b:lift(sources.upvalue(frame.live, node.name))
      or metatables.index(b, b:lift(getfenv(frame.live)), b:lift(node.name))
  elseif bound.atoms and types.may_be(bound, "private") then
    b:refuse("it uses its private table", "keep that state in a global, declared with model:globals")
  end
  local value = bound.atoms and bound or slots.load(b, bound)
  value = node.kept and value or guards.plain(b, value)
  if not bound.atoms and value ~= values.none then
    value.holder = not node.variable.assigned and bound or nil
  end
  return value
end

function ONE.Index(b, node)
  local object = expressions.one(b, node.object)
  local check, key = expressions.held(b, node.object, object), expressions.one(b, node.key)
  at(b, node)
  check()
  local value = index(b, object, key)
  b.frame.bindings[node] = node.compared and guards.enum_read(b, object, key, node.element) or nil
  return value
end

function ONE.Function(b, node)
  return values.of(b:atom({}, { sort = "closure", node = node, frame = b.frame }))
end

function ONE.Table(b, node, call)
  local items, length, releases, list, results = {}, 0, {}, nil, nil
  if #node.items == 1 and not node.items[1].key and unpacking.may_be(node.items[1].value) then
    list, results = unpacked(b, node.items[1].value, unpacking.may_grow)
  end
  if list then
    return unpacking.copy(b, node, list)
  end
  for i, item in ipairs(node.items) do
    releases[i] = liveness.hold(b, items[1] and items[#items].value)
    if item.key then
      local given = expressions.one(b, item.key)
      local known, key = types.known(given)
      local varying = (not known or key == nil) and given or nil
      if varying and not b.has_heap then
        at(b, item.key)
        b:refuse("a table is made with a key that varies", "make it empty, and then write `t[key] = value`")
      end
      local check = expressions.held(b, item.key, values.none)
      table.insert(items, { key = key, varying = varying, value = closures.kept(b, expressions.one(b, item.value)) })
      items.varies = items.varies or varying ~= nil
      check()
    else
      local given = i < #node.items and { expressions.one(b, item.value) } or results
      given = given or expressions.list(b, { item.value })
      for _, value in ipairs(given) do
        length = length + 1
        table.insert(items, { key = length, value = closures.kept(b, value) })
      end
    end
  end
  at(b, node)
  liveness.release(releases)
  return tables.construct(b, tables.site(b), items, call.dying)
end

---@param atom formic.Atom
---@return boolean
local function has_known_length(atom)
  return atom.sort == "frozen" or atom.sort == "string" or atom.sort == "step"
end

---@param b formic.Lowering
---@param value formic.Value
---@return formic.Value
local function length_of(b, value)
  return flow.divide(b, value, has_known_length, function(known)
    local length = values.by_tag(b, known, function(atom)
      return atom.value and #atom.value or 0
    end)
    return { values.number(length) }
  end, function(rest)
    return flow.split(b, rest, function(one, atom)
      if atom.sort == "array" then
        return { values.number(array_items.count(b, one)) }
      end
      local message = types.is_set(atom) and NO_LIST
        or ("attempt to get length of a %s value"):format(types.lua_type(atom))
      checks.fail_if(b, not types.is_table(atom) and atom.sort ~= "text", message)
      return { one.text and texts.length(b, one) or tables.length(b, atom, one) }
    end)
  end)[1]
end

function ONE.Unary(b, node)
  local value = expressions.one(b, node.value)
  at(b, node)
  if node.operator == "-" then
    return metatables.unary(b, value, "__unm", numbers.negate)
  elseif node.operator == "not" then
    return narrowing.negated(values.boolean(b:negation(values.test(b, value, types.is_truthy))), value)
  end
  return bounds.measured(b, value, length_of(b, value))
end

---@param b formic.Lowering
---@param node formic.Node
---@return formic.Value
local function short_circuit(b, node)
  local left, is_and, right = expressions.one(b, node.left), node.operator == "and", nil
  local results = flow.divide(b, left, function(atom)
    return types.is_truthy(atom) ~= is_and
  end, function(decisive)
    return { decisive }
  end, function()
    narrowing.assume(b, left, is_and)
    right = expressions.one(b, node.right)
    local enum = guards.enum_behind(b, node.right)
    return { right, node.compared and enum ~= values.none and enum or nil }
  end)
  b.frame.bindings[node] = results[2]
  return narrowing.joined(results[1], is_and, left, right)
end

---Points errors at a node's first line, as a guard that the rewriter has put around it does.
---@param b formic.Lowering
---@param node formic.Node
local function at_start(b, node)
  at(b, node, sources.line_at(b.frame.source, node.first))
end

---@param b formic.Lowering
---@param node formic.Node
---@param value formic.Value The node's.
---@return formic.Value
local function tested(b, node, value)
  if node.tested then
    local where = b.where
    at_start(b, node)
    value, b.where = guards.tested(b, value), where
  end
  return value
end

local EVENTS = { ["+"] = "__add", ["-"] = "__sub", ["*"] = "__mul", ["/"] = "__div", ["%"] = "__mod", ["^"] = "__pow" }
EVENTS[".."] = "__concat"

function ONE.Binary(b, node)
  local operator = node.operator
  if operator == "and" or operator == "or" then
    return short_circuit(b, node)
  end
  local left = expressions.one(b, node.left)
  local check, right = expressions.held(b, node.left, left), expressions.one(b, node.right)
  at(b, node)
  check()
  if operator == "==" or operator == "~=" then
    if node.checked then
      at_start(b, node)
      guards.check_enum(b, guards.enum_behind(b, node.left), right, node)
      guards.check_enum(b, guards.enum_behind(b, node.right), left, node)
    end
    local equal = b:either(metatables.equal(b, left, right), array_reads.equal(b, left, right))
    local result = values.boolean(operator == "==" and equal or operator == "~=" and b:negation(equal))
    return narrowing.compared(result, operator == "==", left, right)
  elseif operator:find("[<>]") then
    return metatables.order(b, left, operator, right)
  end
  return metatables.operate(b, EVENTS[operator], left, right, function(first, second)
    return operator == ".." and strings.concatenate(b, first, second) or numbers.arithmetic(b, operator, first, second)
  end)
end

local PLAIN_CALL = {}

---@param b formic.Lowering
---@param node formic.Node
---@param call? formic.Call What is known of the place where it stands.
---@return formic.Value
function expressions.one(b, node, call)
  if MANY[node.tag] then
    return tested(b, node, MANY[node.tag](b, node, call or PLAIN_CALL)[1] or values.none)
  end
  return tested(b, node, ONE[node.tag](b, node, call or PLAIN_CALL))
end

---@param b formic.Lowering
---@param nodes formic.Node[]
---@param call? formic.Call Only for a list of one node.
---@return formic.Values
function expressions.list(b, nodes, call)
  local list, releases = {}, {}
  for i, node in ipairs(nodes) do
    releases[i] = liveness.hold(b, list[i - 1])
    if i == #nodes and MANY[node.tag] then
      local given = MANY[node.tag](b, node, call or PLAIN_CALL)
      for place, value in ipairs(given) do
        list[#list + 1] = place == 1 and tested(b, node, value) or value
      end
      list.count = given.count and b:plus(given.count, i - 1)
    else
      list[i] = expressions.one(b, node, call)
    end
  end
  liveness.release(releases)
  return list
end

return expressions
