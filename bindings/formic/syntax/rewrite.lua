-- Puts the guards of runtime/guards.lua into a model's source. Only text within lines is added, so every line keeps
-- its number.
local arithmetic = require("formic.language.arithmetic")
local calls = require("formic.syntax.calls")
local comparisons = require("formic.syntax.comparisons")
local lazy = require("formic.syntax.lazy")
local tree = require("formic.syntax.tree")

jit.off(true, true) -- a file is read once, so compiling this would cost more than it saves

local GUARDS =
  [[poll enter write forward key global upvalue frozen pow negate unsign length same call method indexed site
  shape test outcome answer ask asked plain equal hold release real modulo later renew for_new within actor
  sources stored unseen
  receiver passing loop surplus picked]]
local SHORT_LOOP = 64

-- The guards that take the place of operators.
local OPERATORS = { ["^"] = "pow", ["%"] = arithmetic.needed and "modulo" or nil }

---@param node formic.Node
---@return number?
local function literal(node)
  if node.tag == "Unary" and node.operator == "-" then
    return literal(node.value) and -literal(node.value)
  end
  return node.tag == "Number" and node.value or nil
end

---@param node formic.Node
---@return boolean
local function may_be_minus_zero(node)
  return node.tag ~= "Number" and (literal(node) or 0) == 0
end

---@param loop formic.Node
---@param defined table<string, boolean>
---@return boolean
local function ends_soon(loop, defined)
  local values = loop.values
  if loop.tag == "ForIn" then
    return calls.is_iterator(values[1], defined)
  end
  local from, to = values and literal(values[1]), values and literal(values[2])
  return from and to and #values == 2 and to - from < SHORT_LOOP or false
end

---@param node formic.Node
---@return boolean
local function has_fixed_keys(node)
  for _, item in ipairs(node.items or {}) do
    if not item.key or item.key.tag ~= "String" then
      return false
    end
  end
  return node.tag == "Table"
end

---@param node formic.Node A table that has fixed keys.
---@return string keys With a space after each.
local function spelt_keys(node)
  local keys = ""
  for _, item in ipairs(node.items) do
    keys = keys .. item.key.value:gsub("[%s%c]", "?") .. " "
  end
  return keys
end

---@param variable formic.Variable One that is `compared`.
---@return string name Of the local that holds what it was read from.
local function owner_of(variable)
  return "__formic_owner" .. variable.last
end

---@param node formic.Node An operand of a comparison.
---@return string owner, string key Code for them, which must come straight after the operand.
local function origin(node)
  if not node.compared then
    return "nil", "nil"
  elseif node.tag == "Index" then
    local key = node.element and "0" or node.key.name or ("%q"):format(node.key.value):gsub("\n", "n")
    return node.object.variable and node.object.name or "__formic_release()", key
  end
  local owner, key = origin(assert(comparisons.inner(node)))
  return node.tag == "Name" and owner_of(node.variable) or owner, key
end

local MAY_BE_ARRAY = { Name = true, Index = true, Call = true, Method = true, Vararg = true, Paren = true }

---@param node formic.Node An assignment.
---@return string? targets As runtime/array_copies.lua wants them, if one store may change an array that another reads.
local function exchanged(node)
  local letters, members, arrays = "", 0, false
  for i, target in ipairs(node.targets) do
    local value, is_member = node.values[math.min(i, #node.values)], target.tag == "Index"
    letters, members = letters .. (is_member and "m" or "v"), members + (is_member and 1 or 0)
    arrays = arrays or is_member and (MAY_BE_ARRAY[value.tag] or value.operator == "and" or value.operator == "or")
  end
  return members > 1 and arrays and letters or nil
end

---@class formic.Rewriter
---@field defined table<string, boolean> See parser.lua.
---@field source string
---@field copied integer
---@field output string[]
---@field owner formic.Node
---@field depths table<formic.Node, integer>
---@field site fun(line: integer): integer
---@field opening integer The place in `output` before the latest statement of the top level.
---@field needs { globals: string[], modules: string[] } What its functions read and require.
local Rewriter = {}
Rewriter.__index = Rewriter

---Adds text after a byte of the source. Calls come in the order of the source.
---@param after integer
---@param addition string
function Rewriter:add(after, addition)
  table.insert(self.output, self.source:sub(self.copied + 1, after))
  table.insert(self.output, addition)
  self.copied = after
end

---@param node formic.Node
---@param guard string
---@param extra? string|integer Another argument.
function Rewriter:wrap(node, guard, extra)
  self:add(node.first - 1, (" __formic_%s("):format(guard))
  self:visit(node)
  self:add(node.last, extra and (", %s)"):format(extra) or ")")
end

---@param node formic.Node
---@return string
function Rewriter:quote(node)
  return ("%q"):format((self.source:sub(node.first, node.last):gsub("%s+", " ")))
end

---@param node formic.Node
function Rewriter:children(node)
  tree.each_child(node, function(child)
    self:visit(child)
  end)
end

---@param key? formic.Node
function Rewriter:key(key)
  if key and key.tag ~= "String" and key.tag ~= "Number" then
    self:wrap(key, "key")
  end
end

---@param statement formic.Node
---@param target formic.Node
function Rewriter:guard_name(statement, target)
  local owner = target.variable and target.variable.owner
  if calls.is_global(target) then
    self:add(statement.first - 1, (" __formic_global(%q);"):format(target.name))
  elseif owner and owner ~= self.owner then
    self:add(statement.first - 1, (" __formic_upvalue(__formic_born%d, %q);"):format(self.depths[owner], target.name))
  end
end

---@param node formic.Node A comparison that is `checked`.
function Rewriter:comparison(node)
  self:add(node.first - 1, node.operator == "==" and " (__formic_equal(" or " (not __formic_equal(")
  self:visit(node.left)
  self:add(node.at - 1, (", %s, %s,"):format(origin(node.left)))
  self.copied = node.at + 1
  self:visit(node.right)
  local owner, key = origin(node.right)
  self:add(node.last, (", %s, %s, %s, %s))"):format(owner, key, node.literal, node.spelt))
end

---A table made by this very call is not frozen, and LuaJIT can avoid making it as long as nobody looks it up.
---@param node? formic.Node
---@return boolean
function Rewriter:is_new_table(node)
  local variable = node and node.variable
  local value = variable and variable.owner == self.owner and not variable.assigned and variable.value or node
  return value ~= nil and value.tag == "Table"
end

---@param call formic.Node
function Rewriter:receiver(call)
  calls.mark_chain(call.object, call.name)
  self:need("modules", (lazy.module(call) or ""):match("^[%w_.-]+$"))
  if call.mover then
    self:add(call.object.first - 1, " __formic_picked(__formic_indexed(")
  end
  if call.surplus then
    self:add(call.object.first - 1, " __formic_surplus(__formic_indexed(")
  end
  if call.within then
    self:add(call.object.first - 1, " __formic_within(")
  end
  if call.passing then
    self:add(call.object.first - 1, " __formic_receiver(")
    self:wrap(call.object, "indexed", self:quote(call.object))
    self:add(call.object.last, (", %q, %d)"):format(call.name, call.passing))
  elseif call.object and calls.DEFERRED[call.name] then
    self:wrap(call.object, "site", self.site(call.line))
  elseif call.unseen then
    self:wrap(call.callee, "unseen")
  elseif call.callee and call.callee.name == "setmetatable" and self:is_new_table(call.arguments[1]) then
    self:wrap(call.callee, "for_new")
  else
    self:visit(call.object or call.callee)
  end
  if call.within then
    self:add(call.object.last, (", %q, %d)"):format(call.name, self.site(call.within)))
  end
  if call.surplus then
    self:add(call.object.last, (", %s), %q)"):format(self:quote(call.object), call.name))
  end
  if call.mover then
    local rest = (", %s), %q, %s, %q)"):format(self:quote(call.object), call.name, call.mover.name, call.mover.verb)
    self:add(call.object.last, rest)
  end
end

---@param call formic.Node One that `acts`.
---@return string subject Code for what may buffer it.
function Rewriter:actor(call)
  if not call.object then
    return call.callee.name
  end
  return ("__formic_actor(%s, %q, %d)"):format(call.object.name, call.name, call.within and self.site(call.within) or 0)
end

---@param call formic.Node
function Rewriter:arguments(call)
  for i, argument in ipairs(call.arguments) do
    if i == #call.arguments and call.bracketed and self.owner.outer and has_fixed_keys(argument) then
      self:wrap(argument, "shape", ("%d, %q"):format(self.site(call.line), spelt_keys(argument)))
    else
      self:visit(argument)
    end
  end
end

---Makes a call's arguments the last ones of a guard that has been opened before it.
---@param call formic.Node
function Rewriter:pass_arguments(call)
  local head = call.object or call.callee
  local line_ends = self.source:sub(head.last + 1, call.open - 1):gsub("[^\r\n]", " ")
  self:add(head.last, line_ends .. (call.arguments[1] and "," or ""))
  self.copied = call.bracketed and call.open or call.open - 1
  self:arguments(call)
  self:add(call.last, call.bracketed and "" or ")")
end

---Hands a tail call to runtime/tail_calls.lua.
---@param call formic.Node
function Rewriter:tail_call(call)
  local head, site = call.object or call.callee, self.site(call.line)
  local start = call.acts and (" __formic_answer(__formic_wanted, %s, __formic_%%s, "):format(self:actor(call))
    or " __formic_%s("
  if call.object then
    self:add(call.first - 1, start:format("method") .. ("%d, %q, __formic_indexed("):format(site, call.name))
  else
    self:add(call.first - 1, start:format("call") .. ("%d, %s, ("):format(site, self:quote(head)))
  end
  self:receiver(call)
  self:add(head.last, call.object and (", %s)"):format(self:quote(head)) or ")")
  self:pass_arguments(call)
end

---@param call formic.Node One that `asks`.
---@param wanted string
function Rewriter:ask(call, wanted)
  self:add(call.first - 1, (" __formic_ask(%s, "):format(wanted))
  self:pass_arguments(call)
end

---By tag. Each takes the rewriter and the node.
local RULES = {}

function RULES.Function(self, node)
  local outer = self.owner
  self.owner, self.depths[node] = node, (self.depths[outer] or 0) + 1
  if node.asked then
    self:add(node.body.after, " local __formic_wanted = __formic_asked();")
  end
  if node.shares_writes then
    self:add(node.body.after, (" local __formic_born%d = __formic_frozen();"):format(self.depths[node]))
  end
  local function may_recurse(part)
    return calls.may_recurse(part, self.defined)
  end
  if tree.any(node.body, may_recurse) then
    self:add(node.body.after, (" __formic_enter(%d);"):format(self.site(node.line or 1)))
  end
  self:visit(node.body)
  self.owner = outer
end

function RULES.Block(self, block)
  for _, statement in ipairs(block) do
    if not self.owner.outer then
      self:add(statement.first - 1, "")
      self.opening = #self.output
    end
    local code, may_show = lazy.initialiser(statement, block, self.source)
    if code and self.owner.outer then
      local before = self.output[self.opening]
      self.output[self.opening] = (" __formic_later(function() %s end, %s);%s"):format(code, may_show, before)
    end
    self:visit(statement)
  end
end

function RULES.While(self, loop)
  local guarded = loop.tag == "ForIn" and calls.may_be_set(loop.values[1], self.defined)
  tree.each_child(loop, function(child)
    if child == loop.body then
      -- LuaJIT hoists a global's look-up out of a loop only if no upvalue, such as a guard, is first read after it.
      self:add(child.after, ends_soon(loop, self.defined) and " do local _ = __formic_poll end " or " __formic_poll();")
    end
    if guarded and child ~= loop.body then
      calls.mark_chain(child == loop.values[1] and child or nil)
      self:add(child.first - 1, child == loop.values[1] and " __formic_loop(" or "")
      self:visit(child)
      return self:add(child.last, child == loop.values[#loop.values] and ")" or "")
    elseif loop.tag == "For" and (child == loop.values[1] or child == loop.values[3]) and may_be_minus_zero(child) then
      return self:wrap(child, "unsign")
    end
    self:visit(child)
  end)
end
RULES.Repeat, RULES.For, RULES.ForIn = RULES.While, RULES.While, RULES.While

---@param list "globals"|"modules"
---@param name? string
function Rewriter:need(list, name)
  local names = self.needs[list]
  if name and self.owner.outer and not names[name] then
    names[#names + 1], names[name] = name, true
  end
end

function RULES.Name(self, node)
  self:need("globals", not node.variable and node.name or nil)
  if node.variable and node.variable.carries and not node.kept then
    self:add(node.first - 1, " __formic_plain(")
    self:add(node.last, ")")
  end
end

function RULES.Local(self, node)
  for _, variable in ipairs(node.variables) do
    if variable.compared then
      self:add(variable.last, ", " .. owner_of(variable))
    end
  end
  for i, value in ipairs(node.values) do
    local key = not self.owner.outer and value.callee and value.callee.key
    if key and key.value == "read" and node.variables[i] then
      value.unseen = require("formic.syntax.first_thread")(node.variables[i])
    end
    self:visit(value)
    if node.variables[i] and node.variables[i].compared then
      self:add(value.last, (", %s "):format((origin(value)))) -- the next statement may follow without a space
    end
  end
end

function RULES.Index(self, node)
  if node.compared and not node.object.variable then
    self:wrap(node.object, "hold", self:quote(node.object))
  else
    self:visit(node.object)
  end
  self:visit(node.key)
end

function RULES.Goto(self, node)
  self:add(node.first - 1, " __formic_poll();")
end

function RULES.Assign(self, node)
  if node.own_index then
    local name, line_ends = node.values[1].name, self.source:sub(node.first, node.last):gsub("[^\r\n]", " ")
    self:add(node.first - 1, (" __formic_own_index(%s, %q)%s"):format(name, name, line_ends))
    self.copied = node.last
    return
  end
  local outer, only = node.targets[1].variable, #node.targets + #node.values == 2 and node.values[1]
  if only and outer and outer.owner ~= self.owner then
    local name, depth = outer.name, self.depths[outer.owner]
    self:add(only.first - 1, (" __formic_renew(__formic_born%d, %q, %s, ("):format(depth, name, name))
    self:visit(only)
    return self:add(only.last, ")) do end ") -- the next statement may begin with a bracket
  end
  for _, target in ipairs(node.targets) do
    self:guard_name(node, target)
  end
  for _, target in ipairs(node.targets) do
    if target.tag == "Index" then
      self:wrap(target.object, self:is_new_table(target.object) and "forward" or "write", self:quote(target.object))
      self:key(target.key)
    end
  end
  local targets = self.owner.outer and exchanged(node)
  if targets then
    self:add(node.values[1].first - 1, (" __formic_sources.%s%d("):format(targets, self.site(node.line)))
  end
  for _, value in ipairs(node.values) do
    self:visit(value)
  end
  if targets then
    self:add(node.last, ") do __formic_stored() end ") -- the next may be a semicolon or a bracket
  end
end

function RULES.Define(self, node)
  local object = node.target.object
  self:guard_name(node, node.target)
  if object then
    local path, part = "", object
    while part.object do
      path, part = "." .. part.key.value .. path, part.object
    end
    self:add(node.first - 1, (" __formic_write(%s, %s);"):format(part.name .. path, self:quote(object)))
  end
  self:visit(node.value)
end

function RULES.Table(self, node)
  for _, item in ipairs(node.items) do
    self:key(item.key)
    self:visit(item.value)
  end
end

function RULES.Binary(self, node)
  if node.checked then
    return self:comparison(node)
  elseif node.operator == "*" and arithmetic.needed then
    self:visit(node.left)
    return self:wrap(node.right, "real")
  elseif not OPERATORS[node.operator] then
    return self:children(node)
  end
  self:add(node.first - 1, (" (__formic_%s("):format(OPERATORS[node.operator])) -- in brackets, to be no tail call
  self:visit(node.left)
  self:add(node.at - 1, ",")
  self.copied = node.at
  self:visit(node.right)
  self:add(node.last, "))")
end

function RULES.Unary(self, node)
  local length = node.operator == "#"
  if node.operator == "not" or not length and (literal(node) or 0) ~= 0 then
    return self:children(node)
  end
  local named = node.value.tag == "Name" or node.value.tag == "Index"
  self:add(node.first - 1, length and " (__formic_length(" or " (__formic_negate(")
  self.copied = node.first
  self:visit(node.value)
  self:add(node.last, length and (", %s))"):format(named and self:quote(node.value)) or "))")
end

function RULES.Return(self, node)
  local call = #node.values == 1 and node.values[1]
  local is_standard = call and call.callee and calls.is_standard(call.callee, self.defined)
  if is_standard or call and calls.ends_chain(call, self.defined) then
    self:wrap(call, "same") -- so that an error has this frame's line
  elseif call and call.asks then
    self:ask(call, "__formic_wanted")
  elseif call and calls.may_leave_model(call) then
    self:tail_call(call)
  elseif node.answers then
    self:wrap(node.values[1], "plain", "__formic_wanted")
    for i = 2, #node.values do
      self:visit(node.values[i])
    end
  else
    self:children(node)
  end
end

function RULES.Call(self, node)
  if node.asks then
    return self:ask(node, "true")
  elseif node.acts then
    self:add(node.first - 1, (" __formic_outcome(%s, "):format(self:actor(node)))
  elseif node.begins_chain then
    node.passing = self.site(node.line)
    self:add(node.first - 1, (" __formic_passing(%d, "):format(node.passing))
  end
  self:receiver(node)
  self:arguments(node)
  if node.acts or node.passing then
    self:add(node.last, ")")
  end
end
RULES.Method = RULES.Call

---@param node formic.Node
function Rewriter:visit(node)
  local rule = RULES[node.tag] or Rewriter.children
  if not node.tested then
    return rule(self, node)
  end
  self:add(node.first - 1, " __formic_test(")
  rule(self, node)
  self:add(node.last, ")")
end

---@param source string
---@param chunk formic.Node The parsed source.
---@param site fun(line: integer): integer Gives a number to a place in the source.
---@return string code A chunk that takes the guards and returns the source's own chunk, then the globals that its
---functions read and the modules that they require, each as a string of words.
---@return fun(): string with_shared_guards A function may have 60 upvalues. For code that the guards take over that,
---this gives a form in which they share one, which is a little slower.
return function(source, chunk, site)
  local rewriter = setmetatable(
    { source = source, copied = 0, output = {}, depths = {}, site = site, defined = chunk.defined },
    Rewriter
  )
  local globals, modules = {}, {}
  rewriter.needs = { globals = globals, modules = modules }
  rewriter:visit(chunk)
  rewriter:add(#source, ("\nend, %q, %q"):format(table.concat(globals, " "), table.concat(modules, " ")))
  local body, header, shared = "return function(...) " .. table.concat(rewriter.output), {}, {}
  for guard in GUARDS:gmatch("%S+") do
    header[#header + 1] = ("local __formic_%s = (...).%s; "):format(guard, guard)
    shared["__formic_" .. guard] = "__formic_guards." .. guard
  end
  local own_index = "local __formic_own_index = (...).own_index; " -- runtime/classes.lua looks for this upvalue
  return own_index .. table.concat(header) .. body,
    function()
      return own_index .. "local __formic_guards = ...; " .. body:gsub("__formic_%w+", shared)
    end
end
