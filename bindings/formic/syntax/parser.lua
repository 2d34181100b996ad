-- Parses Lua that LuaJIT has accepted into a tree, and ties each name to its declaration.
local calls = require("formic.syntax.calls")
local comparisons = require("formic.syntax.comparisons")
local conditions = require("formic.syntax.conditions")
local lex = require("formic.syntax.lexer")
local picked_ids = require("formic.language.picked_ids")
local surplus = require("formic.language.surplus")
local tree = require("formic.syntax.tree")
local verbs = require("formic.language.verbs")

jit.off(true, true) -- a file is read once, so compiling this would cost more than it saves

---A statement or expression. Its other members depend on `tag`: see where each is made below.
---@class formic.Node
---@field tag string
---@field first integer Its first byte in the source.
---@field last integer
---@field line integer
---@field [string] any

---@class formic.Variable
---@field name string
---@field owner formic.Node The function that declares it.
---@field value? formic.Node What it was declared with.
---@field assigned? boolean
---@field writes? formic.Node[] What it is assigned. Where that is not one node, the target stands in.
---@field loops integer How many loops are around its declaration.
---@field settled? number The byte after which it is not assigned again, once the code has got there.
---@field parameter? integer Its place among the parameters.
---@field last? integer The last byte of its name, for one that `local` declares.
---@field compared? boolean See comparisons.lua.
---@field key? table Its member in a stored function: see compile/lower/closures.lua.
---@field carries? boolean See conditions.lua.

-- The binding power to the left and to the right.
local BINARY = { ["or"] = { 1, 1 }, ["and"] = { 2, 2 }, [".."] = { 5, 4 }, ["^"] = { 10, 9 } }
for operators, power in pairs({ ["< > <= >= ~= =="] = 3, ["+ -"] = 6, ["* / %"] = 7 }) do
  for operator in operators:gmatch("%S+") do
    BINARY[operator] = { power, power }
  end
end
local UNARY, UNARY_POWER = { ["not"] = true, ["-"] = true, ["#"] = true }, 8
local LITERALS = { ["nil"] = "Nil", ["true"] = "True", ["false"] = "False", ["..."] = "Vararg" }
local LOOPS = { ["while"] = true, ["repeat"] = true, ["for"] = true }
local ENDS_BLOCK = { ["end"] = true, ["else"] = true, ["elseif"] = true, ["until"] = true, eof = true }

---@class formic.Parser
---@field tokens formic.Token[]
---@field at integer
---@field token formic.Token
---@field previous formic.Token
---@field scope table<string, formic.Variable>
---@field owner formic.Node
---@field loops integer How many are open.
---@field equalities formic.Node[]
---@field calls formic.Node[]
---@field defined table<string, boolean> The keys and globals that are given a function.
local Parser = {}
Parser.__index = Parser

---@return formic.Token
function Parser:take()
  self.at = self.at + 1
  self.previous, self.token = self.token, self.tokens[self.at]
  return self.previous
end

---@param type string
---@return formic.Token?
function Parser:accept(type)
  return self.token.type == type and self:take() or nil
end

---@param type string
---@return formic.Token
function Parser:expect(type)
  return self:accept(type)
    or error({ line = self.token.line, message = ("formic cannot read the syntax near '%s'"):format(self.token.text) })
end

---@param tag string
---@param start formic.Token|formic.Node
---@param node table
---@return formic.Node
function Parser:finish(tag, start, node)
  node.tag, node.first, node.last, node.line = tag, start.first, self.previous.last, node.line or start.line
  return node
end

function Parser:enter()
  self.scope = setmetatable({}, { __index = self.scope })
end

function Parser:leave()
  self.scope = getmetatable(self.scope).__index
end

---@param name string
---@param value? formic.Node
---@return formic.Variable
function Parser:declare(name, value)
  self.scope[name] = { name = name, owner = self.owner, value = value, loops = self.loops }
  return self.scope[name]
end

---@return string[] names, integer[] ends
function Parser:names()
  local names, ends = {}, {}
  repeat
    names[#names + 1], ends[#ends + 1] = self:expect("name").text, self.previous.last
  until not self:accept(",")
  return names, ends
end

---Gives `within` to the calls that mean a verb if the function around them turns out to be a method that hides it: see
---language/kind_methods.lua.
---@param node formic.Node
---@param name string
---@param line integer The function's last.
local function mark_namesakes(node, name, line)
  if node.tag == "Method" and node.name == name then
    node.within = node.within or line
  end
  tree.each_child(node, function(child)
    mark_namesakes(child, name, line)
  end)
end

---@param key? formic.Node A table's key, or a name.
---@param value formic.Node
function Parser:note_definition(key, value)
  local name = key and (key.tag == "String" and key.value or key.tag == "Name" and not key.variable and key.name)
  local variable = value.tag == "Name" and value.variable
  local func = variable and variable.value or value
  if name and func.tag == "Function" then
    self.defined[name] = true
    if verbs.of.entity[name] then
      mark_namesakes(func, name, func.last_line)
    end
  end
end

---@return formic.Node[]
function Parser:expressions()
  local list = {}
  repeat
    list[#list + 1] = self:expression(0)
  until not self:accept(",")
  return list
end

---@return formic.Node
function Parser:name()
  local token = self:expect("name")
  return self:finish("Name", token, { name = token.text, variable = self.scope[token.text] })
end

---A name used as a key, as in `a.name`.
---@return formic.Node
function Parser:key()
  local token = self:expect("name")
  return self:finish("String", token, { value = token.text })
end

---@param start formic.Token
---@param method? boolean
---@return formic.Node
function Parser:func(start, method)
  local node, outer = { parameters = {}, outer = self.owner }, self.owner
  self.owner = node
  self:enter()
  node.parameters[1] = method and self:declare("self") or nil
  self:expect("(")
  while not self:accept(")") do
    if self:accept("...") then
      node.vararg = true
    else
      table.insert(node.parameters, self:declare(self:expect("name").text))
      self:accept(",")
    end
  end
  for i, variable in ipairs(node.parameters) do
    variable.parameter = i
  end
  node.body = self:block()
  node.last_line = self:expect("end").line
  self:leave()
  self.owner = outer
  return self:finish("Function", start, node)
end

---@return formic.Node
function Parser:table()
  local start, items = self:expect("{"), {}
  while not self:accept("}") do
    local key
    if self:accept("[") then
      key = self:expression(0)
      self:expect("]")
      self:expect("=")
    elseif self.token.type == "name" and self.tokens[self.at + 1].type == "=" then
      key = self:key()
      self:take()
    end
    items[#items + 1] = { key = key, value = self:expression(0) }
    self:note_definition(key, items[#items].value)
    local _ = self:accept(",") or self:accept(";")
  end
  return self:finish("Table", start, { items = items })
end

---@param node table
---@return table node
function Parser:arguments(node)
  node.line, node.open = self.token.line, self.token.first
  if self:accept("(") then
    node.bracketed = true
    node.arguments = self.token.type == ")" and {} or self:expressions()
    self:expect(")")
  else
    node.arguments = { self:simple() }
  end
  return node
end

---@return formic.Node
function Parser:suffixed()
  local start = self.token
  local node
  if self:accept("(") then
    node = { value = self:expression(0) }
    self:expect(")")
    node = self:finish("Paren", start, node)
  else
    node = self:name()
  end
  while true do
    local type = self.token.type
    if self:accept(".") then
      node = self:finish("Index", start, { object = node, key = self:key(), line = self.previous.line })
    elseif self:accept("[") then
      local key = self:expression(0)
      node = self:finish("Index", start, { object = node, key = key, line = self:expect("]").line })
    elseif self:accept(":") then
      node = self:finish("Method", start, self:arguments({ object = node, name = self:expect("name").text }))
      node.surplus = surplus.is_in(node) or nil
      picked_ids.mark(node)
    elseif type == "(" or type == "{" or type == "string" then
      node = self:finish("Call", start, self:arguments({ callee = node }))
      table.insert(self.calls, node)
    else
      return node
    end
  end
end

---@return formic.Node
function Parser:simple()
  local token = self.token
  if LITERALS[token.type] then
    return self:finish(LITERALS[self:take().type], token, {})
  elseif self:accept("number") then
    return self:finish("Number", token, { value = tonumber(token.text) }) -- nil for 1LL and the like
  elseif self:accept("string") then
    return self:finish("String", token, { value = assert(loadstring("return " .. token.text))() })
  elseif self:accept("function") then
    return self:func(token)
  end
  return token.type == "{" and self:table() or self:suffixed()
end

---@param power integer
---@return formic.Node
function Parser:expression(power)
  local start = self.token
  local node
  if UNARY[start.type] then
    node = self:finish("Unary", start, { operator = self:take().type, value = self:expression(UNARY_POWER) })
  else
    node = self:simple()
  end
  while BINARY[self.token.type] and BINARY[self.token.type][1] > power do
    local operator = self:take()
    local right = self:expression(BINARY[operator.type][2])
    node = { operator = operator.type, at = operator.first, left = node, right = right, line = operator.line }
    node = self:finish("Binary", start, node)
    self.equalities[#self.equalities + 1] = (node.operator == "==" or node.operator == "~=") and node or nil
  end
  return node
end

---The statements up to the end of a block, in the current scope. `after` is the last byte before them.
---@return formic.Node
function Parser:block()
  local start, node = self.token, { after = self.previous.last }
  while not ENDS_BLOCK[self.token.type] do
    node[#node + 1] = not self:accept(";") and self:statement() or nil
  end
  return self:finish("Block", start, node)
end

---@param names? string[]
---@return formic.Node, formic.Variable[]
function Parser:scoped(names)
  self:enter()
  local variables = {}
  for i, name in ipairs(names or {}) do
    variables[i] = self:declare(name)
  end
  local body = self:block()
  self:leave()
  return body, variables
end

---@param target formic.Node
---@param value formic.Node
function Parser:assign(target, value)
  local variable = target.variable
  self:note_definition(target.key or target, value)
  if variable then
    variable.assigned, variable.writes = true, variable.writes or {}
    table.insert(variable.writes, value)
    local is_once = variable.owner == self.owner and variable.loops == self.loops
    variable.settled = math.max(variable.settled or 0, is_once and self.previous.last or math.huge)
    variable.owner.shares_writes = variable.owner.shares_writes or variable.owner ~= self.owner
  end
end

---By the token each begins with, which has been taken. Each returns the tag and the members of its node.
---@type table<string, fun(self: formic.Parser, start: formic.Token): string, table>
local STATEMENTS = {}

STATEMENTS["if"] = function(self)
  local node = { clauses = {} }
  repeat
    local condition = self:expression(0)
    self:expect("then")
    table.insert(node.clauses, { condition = condition, body = (self:scoped()) })
  until not self:accept("elseif")
  node.otherwise = self:accept("else") and self:scoped()
  self:expect("end")
  return "If", node
end

STATEMENTS["do"] = function(self)
  local node = { body = (self:scoped()) }
  self:expect("end")
  return "Do", node
end

STATEMENTS["while"] = function(self)
  local node = { condition = self:expression(0) }
  self:expect("do")
  node.body = self:scoped()
  self:expect("end")
  return "While", node
end

STATEMENTS["repeat"] = function(self)
  self:enter()
  local node = { body = self:block() }
  self:expect("until")
  node.condition = self:expression(0)
  self:leave()
  return "Repeat", node
end

STATEMENTS["for"] = function(self)
  local names = self:names()
  local tag = self:take().type == "=" and "For" or "ForIn"
  local node = { values = self:expressions() }
  self:expect("do")
  node.body, node.variables = self:scoped(names)
  self:expect("end")
  return tag, node
end

STATEMENTS["function"] = function(self, start)
  local target, method = self:name(), false
  while self.token.type == "." or self.token.type == ":" do
    method = self:take().type == ":"
    target = self:finish("Index", target, { object = target, key = self:key() })
  end
  local value = self:func(start, method)
  self:assign(target, value)
  return "Define", { target = target, method = method, value = value }
end

STATEMENTS["local"] = function(self, start)
  if self:accept("function") then
    local variable = self:declare(self:expect("name").text)
    variable.value = self:func(start)
    return "LocalFunction", { variable = variable, value = variable.value }
  end
  local names, ends = self:names()
  local node = { values = self:accept("=") and self:expressions() or {}, variables = {} }
  for i, name in ipairs(names) do
    node.variables[i] = self:declare(name, node.values[i])
    node.variables[i].last = ends[i]
  end
  return "Local", node
end

STATEMENTS["return"] = function(self)
  return "Return", { values = (ENDS_BLOCK[self.token.type] or self.token.type == ";") and {} or self:expressions() }
end

STATEMENTS["break"] = function()
  return "Break", {}
end

STATEMENTS["::"] = function(self)
  local node = { label = self:expect("name").text }
  self:expect("::")
  return "Label", node
end

---@return formic.Node
function Parser:statement()
  local start = self.token
  if STATEMENTS[start.type] then
    local outer = self.loops
    self.loops = outer + (LOOPS[start.type] and 1 or 0)
    local tag, node = STATEMENTS[self:take().type](self, start)
    self.loops = outer
    return self:finish(tag, start, node)
  elseif start.text == "goto" and self.tokens[self.at + 1].type == "name" then
    self:take()
    return self:finish("Goto", start, { label = self:take().text })
  end
  local first = self:suffixed()
  if first.tag == "Call" or first.tag == "Method" then
    return first
  end
  local targets = { first }
  while self:accept(",") do
    targets[#targets + 1] = self:suffixed()
  end
  self:expect("=")
  local values = self:expressions()
  for i, target in ipairs(targets) do
    self:assign(target, values[i] or target)
  end
  local object, value = #targets + #values == 2 and first.object, values[1]
  local is_same = object and object.tag == "Name" and value.tag == "Name" and object.name == value.name
  local own_index = is_same and first.key.value == "__index" or nil -- see runtime/classes.lua
  return self:finish("Assign", start, { targets = targets, values = values, own_index = own_index })
end

---Raises `{ line, message }` on syntax it does not know.
---@param source string
---@return formic.Node chunk A function, with `defined` as the parser has it.
return function(source)
  local tokens, chunk = lex(source), { parameters = {}, vararg = true, defined = {} }
  local before = { type = "", text = "", first = 1, last = 0, line = 1 }
  local parser = { tokens = tokens, at = 1, token = tokens[1], previous = before, scope = {}, owner = chunk }
  parser.equalities, parser.calls, parser.defined, parser.loops = {}, {}, chunk.defined, 0
  parser = setmetatable(parser, Parser)
  chunk.body = parser:block()
  parser:expect("eof")
  for _, call in ipairs(parser.calls) do
    local func = calls.local_function(call)
    if func then
      func.calls = func.calls or {}
      table.insert(func.calls, call)
    end
  end
  for _, node in ipairs(parser.equalities) do
    comparisons.mark(node)
  end
  conditions.mark(chunk.body, chunk.defined)
  return parser:finish("Function", before, chunk)
end
