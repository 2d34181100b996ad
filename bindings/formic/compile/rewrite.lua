-- Puts the guards of runtime/guards.lua into a model's source. Only text within lines is added, so every line keeps
-- its number.
local tree = require("formic.compile.tree")

local GUARDS = "poll enter write forward key global upvalue frozen pow negate start length same site shape"
local SHORT_LOOP = 64

---@param words string
---@return table<string, boolean>
local function set(words)
  local result = {}
  for word in words:gmatch("%S+") do
    result[word] = true
  end
  return result
end

local ITERATORS = set("neighbours neighbours4 cells cells4 entities each")
local DEFERRED = set("add spawn spawn_at deposit") -- these can fail later, when the layer's actions are resolved
local VERBS =
  set([[neighbours neighbours4 count count4 nearest nearest4 pick pick4 distance offset random_empty random_empty4
  cell cells cells4 get entities move move_to die spawn spawn_at set add kill random uniform normal contains each sum
  mean count_cells sum_cells stop uuid deposit sample gradient total]])

---@param node formic.Node
---@return boolean
local function is_global(node)
  return node.tag == "Name" and not node.variable
end

---@param call formic.Node
---@return boolean
local function calls_library(call)
  return call.tag == "Method" and VERBS[call.name]
    or call.tag == "Call" and call.callee.tag == "Index" and is_global(call.callee.object)
end

---@param node formic.Node
---@return boolean
local function may_recurse(node)
  -- Any cycle of calls has one that is not to a finished `local function` above it.
  local variable = node.tag == "Call" and node.callee.variable
  local callee = variable and not variable.assigned and variable.value
  if callee and callee.tag == "Function" and callee.last < node.first then
    return false
  end
  return (node.tag == "Call" or node.tag == "Method") and not calls_library(node)
end

---A tail call leaves no frame, and so no line for an error. Those that may be the model's own recursion are left.
---@param call formic.Node
---@return boolean
local function needs_frame(call)
  if call.tag ~= "Call" or call.callee.tag ~= "Name" then
    return calls_library(call)
  end
  local variable = call.callee.variable
  return not variable or variable.parameter or variable.value ~= nil and variable.value.tag ~= "Function"
end

---@param node formic.Node
---@return number?
local function literal(node)
  if node.tag == "Unary" and node.operator == "-" then
    return literal(node.value) and -literal(node.value)
  end
  return node.tag == "Number" and node.value or nil
end

---@param loop formic.Node
---@return boolean
local function ends_soon(loop)
  local values = loop.values
  if loop.tag == "ForIn" then
    return values[1].tag == "Method" and ITERATORS[values[1].name]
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

---@param node formic.Node
---@return formic.Node
local function unbracketed(node)
  return node.tag == "Paren" and unbracketed(node.value) or node
end

---@param node formic.Node
---@return string? value Of a literal, or of a local that always holds one.
local function string_constant(node)
  local variable = node.tag == "Name" and node.variable
  node = variable and not variable.assigned and variable.value or node
  return node.tag == "String" and node.value or nil
end

---A test of `.field` against a string. Only the model's declarations tell whether that is misspelt.
---@class formic.Comparison
---@field field string
---@field value string
---@field line integer

---@class formic.Rewriter
---@field comparisons formic.Comparison[]
---@field source string
---@field copied integer
---@field output string[]
---@field owner formic.Node
---@field depths table<formic.Node, integer>
---@field site fun(line: integer): integer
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

---@param key formic.Node
function Rewriter:key(key)
  if key.tag == "String" or key.tag == "Number" then
    return
  end
  self:wrap(key, "key")
end

---@param statement formic.Node
---@param target formic.Node
function Rewriter:guard_name(statement, target)
  local owner = target.variable and target.variable.owner
  if is_global(target) then
    self:add(statement.first - 1, (" __formic_global(%q);"):format(target.name))
  elseif owner and owner ~= self.owner then
    self:add(statement.first - 1, (" __formic_upvalue(__formic_born%d, %q);"):format(self.depths[owner], target.name))
  end
end

---@param access formic.Node
---@param other formic.Node
function Rewriter:note_comparison(access, other)
  access = unbracketed(access)
  local dotted = access.tag == "Index" and access.key.last == access.last
  local value = dotted and string_constant(unbracketed(other))
  if value then
    table.insert(self.comparisons, { field = access.key.value, value = value, line = other.line })
  end
end

---By tag. Each takes the rewriter and the node.
local RULES = {}

function RULES.Function(self, node)
  local outer = self.owner
  self.owner, self.depths[node] = node, (self.depths[outer] or 0) + 1
  if node.shares_writes then
    self:add(node.body.after, (" local __formic_born%d = __formic_frozen();"):format(self.depths[node]))
  end
  if tree.any(node.body, may_recurse) then
    self:add(node.body.after, (" __formic_enter(%d);"):format(self.site(node.line or 1)))
  end
  self:visit(node.body)
  self.owner = outer
end

function RULES.While(self, loop)
  tree.each_child(loop, function(child)
    if child == loop.body and not ends_soon(loop) then
      self:add(child.after, " __formic_poll();")
    end
    if loop.tag == "For" and child == loop.values[1] and not (child.tag == "Number" or (literal(child) or 0) ~= 0) then
      return self:wrap(child, "start")
    end
    self:visit(child)
  end)
end
RULES.Repeat, RULES.For, RULES.ForIn = RULES.While, RULES.While, RULES.While

function RULES.Goto(self, node)
  self:add(node.first - 1, " __formic_poll();")
end

function RULES.Assign(self, node)
  for _, target in ipairs(node.targets) do
    self:guard_name(node, target)
  end
  for _, target in ipairs(node.targets) do
    local variable = target.object and target.object.variable
    -- A table made by this very call is not frozen, and LuaJIT can avoid making it as long as nobody looks it up.
    local fresh = variable and variable.owner == self.owner and not variable.assigned and variable.value
    if target.tag == "Index" then
      self:wrap(target.object, fresh and fresh.tag == "Table" and "forward" or "write", self:quote(target.object))
      self:key(target.key)
    end
  end
  for _, value in ipairs(node.values) do
    self:visit(value)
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
    if item.key then
      self:key(item.key)
    end
    self:visit(item.value)
  end
end

function RULES.Binary(self, node)
  if node.operator == "==" or node.operator == "~=" then
    self:note_comparison(node.left, node.right)
    self:note_comparison(node.right, node.left)
  end
  if node.operator ~= "^" then
    return self:children(node)
  end
  self:add(node.first - 1, " __formic_pow(")
  self:visit(node.left)
  self:add(node.at - 1, ",")
  self.copied = node.at
  self:visit(node.right)
  self:add(node.last, ")")
end

function RULES.Unary(self, node)
  local length = node.operator == "#"
  if not length and (node.operator ~= "-" or (literal(node) or 0) ~= 0) then
    return self:children(node)
  end
  local named = node.value.tag == "Name" or node.value.tag == "Index"
  self:add(node.first - 1, length and " __formic_length(" or " __formic_negate(")
  self.copied = node.first
  self:visit(node.value)
  self:add(node.last, length and (", %s)"):format(named and self:quote(node.value)) or ")")
end

function RULES.Return(self, node)
  if #node.values == 1 and needs_frame(node.values[1]) then
    return self:wrap(node.values[1], "same")
  end
  self:children(node)
end

function RULES.Call(self, node)
  local last = node.bracketed and self.owner.outer and node.arguments[#node.arguments]
  tree.each_child(node, function(child)
    if child == node.object and DEFERRED[node.name] then
      self:wrap(child, "site", self.site(node.line))
    elseif child == last and has_fixed_keys(child) then
      self:wrap(child, "shape", self.site(node.line))
    else
      self:visit(child)
    end
  end)
end
RULES.Method = RULES.Call

---@param node formic.Node
function Rewriter:visit(node)
  return (RULES[node.tag] or Rewriter.children)(self, node)
end

---@param source string
---@param chunk formic.Node The parsed source. It gets `comparisons`, which spares model/misspelt.lua a walk of its own.
---@param site fun(line: integer): integer Gives a number to a place in the source.
---@return string code A chunk that takes the guards and returns the source's own chunk.
return function(source, chunk, site)
  chunk.comparisons = {}
  local rewriter = setmetatable(
    { source = source, copied = 0, output = {}, depths = {}, site = site, comparisons = chunk.comparisons },
    Rewriter
  )
  for guard in GUARDS:gmatch("%S+") do
    rewriter:add(0, ("local __formic_%s = (...).%s; "):format(guard, guard))
  end
  rewriter:add(0, "return function(...) ")
  rewriter:visit(chunk)
  rewriter:add(#source, "\nend")
  return table.concat(rewriter.output)
end
