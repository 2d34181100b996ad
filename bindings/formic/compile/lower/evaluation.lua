-- Works out, while compiling, the Lua values that a call is given: a path, a table of options, a function, a list that
-- the callback has filled. A call that may be given one of a few is lowered for each. Whatever could differ from one
-- run to another is refused, and so is a parameter that may change.
local Failure = require("formic.base.failure")
local closures = require("formic.compile.lower.closures")
local constants = require("formic.compile.lower.constants")
local flow = require("formic.compile.lower.flow")
local heap = require("formic.compile.lower.heap")
local heap_types = require("formic.compile.lower.heap_types")
local loader = require("formic.runtime.loader")
local purity = require("formic.compile.lower.purity")
local rereads = require("formic.compile.lower.rereads")
local slicing = require("formic.compile.lower.slicing")
local slots = require("formic.compile.lower.slots")
local sources = require("formic.compile.sources")
local tables = require("formic.compile.lower.tables")
local tree = require("formic.syntax.tree")
local types = require("formic.compile.lower.types")
local wording = require("formic.base.wording")

local MOST_CASES, MOST_NUMBERS, DEEPEST = 1024, 32, 16

local ADVICE = "a page holds only what is known when it is exported, so make that a constant"

---One call whose arguments are being worked out.
---@class formic.Evaluation
---@field b formic.Lowering
---@field name string Of the verb or the function.
---@field cases integer
---@field depth integer
---@field has_function? boolean It has met one, which could compare the tables that it uses.
---@field met table<formic.Atom, boolean> The tables of the present case.
---@field places table<formic.Atom|integer, any> A number for each table met, so that equal ones stay apart.
local Evaluation = {}
Evaluation.__index = Evaluation

---@alias formic.Continuation fun(value: any): formic.Value[]?

local NOTHING, RESULT, memo = {}, {}, {}

---A model is compiled many times over for a page. Equal things come out as one, so each is planned once.
---@param keys any[]
---@param count integer
---@param make fun(): ...
---@return any ...
local function remembered(keys, count, make)
  local place = memo
  for i = 1, count do
    local key = keys[i] == nil and NOTHING or type(keys[i]) == "number" and ("\0%a"):format(keys[i]) or keys[i]
    place[key] = place[key] or {}
    place = place[key]
  end
  place[RESULT] = place[RESULT] or { make() }
  return unpack(place[RESULT], 1, 3)
end

---@param what string
---@return any
function Evaluation:refuse(what)
  return self.b:refuse(("what `%s` is given depends on %s"):format(self.name, what), ADVICE)
end

---Calls a function of formic's or of the model's, unless it has been called with the same before.
---@param func function
---@param ... any
---@return any, any, any
function Evaluation:call(func, ...)
  local arguments, count = { ... }, select("#", ...)
  return remembered({ func, ... }, count + 1, function()
    local ok, first, second, third = pcall(func, unpack(arguments, 1, count))
    if not ok then
      self.b:refuse(Failure.of(first).text, ("a page needs all that `%s` may be given"):format(self.name))
    end
    return first, second, third
  end)
end

---@param found formic.Dependencies
function Evaluation:check(found)
  local b = self.b
  if found.impurity then
    self:refuse(found.impurity)
  end
  for _, name in ipairs(wording.names(found.params)) do
    if b.options.variable and b.options.variable(name, b.callback) then
      self:refuse("the parameter " .. name)
    end
  end
end

---@param atom formic.Atom
---@return boolean
local function has_varying_keys(atom)
  return tables.grows(atom) or heap.holds(atom) and next(atom.varying) ~= nil
end

---@param given formic.Value[]
---@param names string[] How a refusal speaks of each.
---@param go fun(constants: any[]): formic.Value[]?
---@param nodes? formic.Node[] The expressions of those that may be lists which the callback has filled.
---@return formic.Value[]
function Evaluation:all(given, names, go, nodes)
  local found = {}
  local function from(place)
    if place > #given then
      return go({ unpack(found, 1, #given) }) or {}
    end
    local function take(constant)
      found[place] = constant
      return from(place + 1)
    end
    local node = nodes and nodes[place]
    for _, atom in ipairs(node and given[place].atoms or {}) do
      if atom.sort ~= "frozen" and types.is_table(atom) and has_varying_keys(atom) then
        return self:list(assert(node), take)
      end
    end
    return self:value(given[place], names[place], take)
  end
  return from(1)
end

---A part of the model's source, and the frame in which its names have their meaning.
---@class formic.Excerpt
---@field nodes formic.Node[]
---@field text string The body of a function that gives the value.
---@field source formic.Source
---@field live function
---@field bound fun(variable: formic.Variable): formic.Value? Nil for an upvalue of `live`.

---@param excerpt formic.Excerpt
---@return formic.Variable[] variables Those that it uses and does not declare.
function Evaluation:free_in(excerpt)
  local free, own, by_name = {}, {}, {}
  local function visit(node)
    for _, variable in
      ipairs(node.variables or node.parameters or { node.tag == "LocalFunction" and node.variable or nil })
    do
      own[variable] = true
    end
    for _, target in ipairs(node.targets or { node.target }) do
      if target.tag == "Name" and not own[target.variable or false] then
        self:refuse(("`%s`, which it changes"):format(target.name))
      end
    end
    local variable = node.tag == "Name" and node.variable
    if variable and not (own[variable] or free[variable]) then
      if by_name[node.name] then
        self:refuse(("two variables named `%s`"):format(node.name))
      end
      free[#free + 1], free[variable], by_name[node.name] = variable, true, true
    end
    tree.each_child(node, visit)
  end
  for _, node in ipairs(excerpt.nodes) do
    visit(node)
  end
  return free
end

---@param text string Of a function.
---@param globals table
---@param ... any
---@return any result
local function run(text, globals, ...)
  local chunk, problem = loader.standard.load("return " .. text, nil, nil, globals)
  return (chunk or error(problem, 0))()(...)
end

---@param excerpt formic.Excerpt
---@param go formic.Continuation
---@return formic.Value[]
function Evaluation:excerpt(excerpt, go)
  local free, given, names, shown = self:free_in(excerpt), {}, {}, {}
  for i, variable in ipairs(free) do
    local upvalue = sources.upvalue(excerpt.live, variable.name)
    given[i] = excerpt.bound(variable) or { constant_value = upvalue, is_constant = true }
    names[i], shown[i] = variable.name, "`" .. variable.name .. "`"
  end
  return self:all(given, shown, function(found)
    local globals, text = getfenv(excerpt.live), ("function(%s) %s end"):format(table.concat(names, ", "), excerpt.text)
    rereads.check_given(self.b, found, #free)
    local keys = { purity, text, globals, unpack(found, 1, #free) }
    self:check(remembered(keys, #free + 3, function()
      return purity.of_code(excerpt.nodes, excerpt.source, function(name)
        for i, variable in ipairs(free) do
          if variable == name.variable then
            return true, found[i]
          end
        end
        return not name.variable, not name.variable and globals[name.name] or nil
      end)
    end))
    local result = self:call(run, text, globals, unpack(found, 1, #free))
    purity.vouch_for(result)
    constants.freeze(result)
    return go(result)
  end)
end

---@param object formic.Value One function that the callback has made and kept: see closures.lua.
---@param go formic.Continuation
---@return formic.Value[]
function Evaluation:closure(object, go)
  local b, atom = self.b, object.atoms[1]
  self.has_function = true
  local function member(key)
    local slot = (atom.slots or atom.members)[key or false]
    return slot
      and (
        heap.holds(atom) and heap.read_member(b, object, key) or slots.load(b, slot, atom.pooled and object.ref or nil)
      )
  end
  return flow.split(b, member(types.CODE), function(_, code)
    local node, parameters = code.node, {}
    for i, parameter in ipairs(node.parameters) do
      parameters[i] = parameter.name
    end
    parameters[#parameters + 1] = node.vararg and "..." or nil
    local body = code.source.text:sub(node.body.after + 1, node.last)
    return self:excerpt({
      nodes = { node },
      text = ("return function(%s) %s"):format(table.concat(parameters, ", "), body),
      source = code.source,
      live = code.live,
      bound = function(variable)
        return member(variable.key)
      end,
    }, go)
  end)
end

---@param object formic.Value One table that the callback has made, whose keys are known.
---@param name string
---@param go formic.Continuation
---@param node? formic.Node The expression that gives it.
---@return formic.Value[]
function Evaluation:table(object, name, go, node)
  local keys, members, names, nodes = tables.keys(self.b, object.atoms[1]), {}, {}, {}
  for i, key in ipairs(keys) do
    members[i], names[i] =
      tables.read(self.b, object, self.b:lift(key)), type(key) == "string" and "`" .. key .. "`" or name
    for _, item in ipairs(node and node.tag == "Table" and node.items or {}) do
      nodes[i] = item.key and item.key.tag == "String" and item.key.value == key and item.value or nodes[i]
    end
  end
  local atom = object.atoms[1]
  local was_met = self.met[atom]
  if was_met and self.has_function and (atom.pooled or heap.holds(atom)) then
    self:refuse(name .. ", which it cannot tell from another table of the same line")
  elseif not self.places[atom] then
    table.insert(self.places, atom)
    self.places[atom] = #self.places
  end
  self.met[atom] = true
  local results = self:all(members, names, function(found)
    local entries = { tables, self.places[atom] }
    for i, key in ipairs(keys) do
      entries[2 * i + 1], entries[2 * i + 2] = key, found[i]
    end
    return go((remembered(entries, 2 * #keys + 2, function()
      local made = {}
      for i, key in ipairs(keys) do
        made[key] = found[i]
      end
      return constants.freeze(made)
    end)))
  end, nodes)
  self.met[atom] = was_met
  return results
end

---@param ... any
---@return any ...
local function as_it_is(...)
  return ...
end

---@param count integer
---@param name string
function Evaluation:count_cases(count, name)
  self.cases = self.cases + count - 1
  if self.cases > MOST_CASES then
    self:refuse(name .. ", which may be too many things")
  end
end

---@param value formic.Value|{ is_constant: boolean, constant_value: any }
---@param name string
---@param go formic.Continuation
---@param node? formic.Node The expression that gives it.
---@return formic.Value[]
function Evaluation:value(value, name, go, node)
  local b = self.b
  if value.is_constant then
    return go(value.constant_value) or {}
  end
  self:count_cases(#value.atoms, name)
  return flow.split(b, closures.kept(b, value), function(one, atom)
    if self.depth == DEEPEST then
      self:refuse(name .. ", which holds itself")
    end
    local depth = self.depth
    local function finish(constant)
      self.depth = depth
      return go(constant)
    end
    self.depth = depth + 1
    if types.is_kept_function(atom) then
      return self:closure(one, finish)
    elseif atom.sort ~= "frozen" and tables.is_plain(atom) and not has_varying_keys(atom) then
      return self:table(one, name, finish, node)
    end
    local options, count, place = constants.tabulate(b, { one }, as_it_is)
    if not options or atom == types.NUMBER and count > MOST_NUMBERS then
      return self:refuse(name .. ", which is known only at run time")
    end
    self:count_cases(count, name)
    return flow.switch(b, count, function(first)
      return b:compare(place, "<", first - 1)
    end, function(at)
      return finish(options[at])
    end)
  end)
end

---@param b formic.Lowering
---@param value formic.Value
---@return boolean is Whether it is only ever a table in which nothing lies that could be changed.
local function holds_constants(b, value)
  for _, atom in ipairs(value.atoms) do
    if atom.sort == "table" and atom.shape.held_table then
      return false
    end
    local places = { atom.items }
    for _, slot in pairs(atom.slots or atom.members or {}) do
      places[#places + 1] = slot
    end
    for _, slot in ipairs(places) do
      local held = heap.holds(atom) and heap_types.read(b, slot) or b.flow[slot]
      if not types.is_table(atom) or held and (types.may_be(held, "table") or types.may_be(held, "heap")) then
        return false
      end
    end
  end
  return true
end

---@param variable formic.Variable One that holds a number now.
---@return boolean is Whether the source shows that it has held no table before.
local function is_only_counted(variable)
  for _, node in ipairs(variable.writes and { variable.value or variable.writes[1], unpack(variable.writes) } or {}) do
    if node.tag ~= "Number" and (not node.operator or node.operator == "and" or node.operator == "or") then
      return false
    end
  end
  return true
end

---@param node formic.Node
---@return boolean
local function is_vararg(node)
  return node.tag == "Vararg"
end

---Runs the statements that have filled a list.
---@param node formic.Node The expression that gives it.
---@param go formic.Continuation
---@return formic.Value[]
function Evaluation:list(node, go)
  local b, frame = self.b, self.b.frame
  local function bound(variable)
    local found = frame.bindings[variable] --[[@as any]]
    return found and (found.atoms and found or slots.load(b, found))
  end
  local nodes = slicing(frame.node, node, function(variable)
    local value = bound(variable)
    return types.known(value) and not variable.assigned and "constant"
      or types.only(value, "number") and is_only_counted(variable) and "number"
      or not variable.assigned and holds_constants(b, value) and "constants"
      or "other"
  end, b.verb_call.object.variable)
  if not nodes then
    return self:refuse("a list that is changed in ways that it cannot follow")
  end
  local texts = {}
  for i, statement in ipairs(nodes) do
    texts[i] = frame.source.text:sub(statement.first, statement.last) .. ";\n"
  end
  table.insert(nodes, node)
  for _, part in ipairs(nodes) do
    if tree.any(part, is_vararg) then
      self:refuse("`...`, which it cannot follow")
    end
  end
  return self:excerpt({
    nodes = nodes,
    text = ("%sreturn (%s)"):format(table.concat(texts), frame.source.text:sub(node.first, node.last)),
    source = frame.source,
    live = frame.live,
    bound = function(variable)
      local value = bound(variable)
      local may_differ = value and (variable.assigned or types.may_be(value, "table") or types.may_be(value, "heap"))
      may_differ = may_differ or value and types.may_be(value, "closure")
      return may_differ and self:refuse(("`%s`, which is known only at run time"):format(variable.name)) or value
    end,
  }, go)
end

---@param options any Its functions will be called.
function Evaluation:check_options(options)
  if type(options) == "table" and constants.is_parameters(self.b, options) then
    self:check(purity.of(options))
  end
  for _, value in pairs(type(options) == "table" and options or { options }) do
    self:check(self:call(purity.of, value))
  end
end

---@param b formic.Lowering
---@param value formic.Value
---@param atom formic.Atom One thing that it may be.
---@return boolean varies Whether that is a table made in the callback, and not all of it is known.
local function has_varying_items(b, value, atom)
  local is_made = atom.sort ~= "frozen" and types.is_table(atom)
  if not is_made or has_varying_keys(atom) then
    return is_made
  end
  for _, key in ipairs(tables.keys(b, atom)) do
    if value.atoms[2] or not types.known(tables.read(b, value, b:lift(key))) then
      return true
    end
  end
  return false
end

local evaluation = {}

---@class formic.EvaluatedArgument
---@field value? formic.Value
---@field name string How a refusal speaks of it.
---@field node? formic.Node For one that may be, or may name, a list which the callback has filled.
---@field options? boolean Its members may be functions that will be called, or parameters.

---@param b formic.Lowering
---@param name string Of the verb or the function.
---@param arguments formic.EvaluatedArgument[]
---@param go fun(e: formic.Evaluation, ...: any): formic.Value[]?
---@return formic.Value[]
function evaluation.each(b, name, arguments, go)
  local e, found = setmetatable({ b = b, name = name, cases = 1, depth = 0, met = {}, places = {} }, Evaluation), {}
  local function from(place)
    local argument = arguments[place]
    if not argument then
      return go(e, unpack(found, 1, #arguments)) or {}
    end
    local function take(constant)
      found[place] = constant
      if argument.options then
        e:check_options(constant)
      else
        e:check(e:call(purity.of_records, constant))
      end
      return from(place + 1)
    end
    for _, atom in ipairs(argument.value and argument.node and not argument.options and argument.value.atoms or {}) do
      if has_varying_items(b, argument.value, atom) then
        return e:list(argument.node, take)
      end
    end
    return argument.value and e:value(argument.value, argument.name, take, argument.node) or take(nil)
  end
  return from(1)
end

return evaluation
