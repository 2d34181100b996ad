-- Finds the statements that make the value of an expression, such as the loop that fills a list, so that they can be
-- run apart from the rest of their function.
local calls = require("formic.syntax.calls")
local tree = require("formic.syntax.tree")

-- These verbs change nothing that they are given, even as a part of these expressions.
local READERS = { paint = true, paste = true, spawn_from = true, link_from = true }
local WRAPPERS = { Index = true, Paren = true, Table = true }

local ITERATORS = { ipairs = true, pairs = true }
local LOOPS = { For = true, ForIn = true, Repeat = true, While = true }

---"constants" is a table that the callback has made, with nothing in it that could be changed.
---@alias formic.Holding "constant"|"constants"|"number"|"other"

---@param node formic.Node
---@param visit fun(node: formic.Node, parent: formic.Node)
local function walk(node, visit)
  tree.each_child(node, function(child)
    visit(child, node)
    walk(child, visit)
  end)
end

---@param statement formic.Node
---@return formic.Variable[] variables Those that it declares for the statements after it.
local function declared_by(statement)
  return statement.tag == "Local" and statement.variables
    or { statement.tag == "LocalFunction" and statement.variable or nil }
end

---@param func formic.Node
---@param expression formic.Node
---@return table<formic.Variable, formic.Node> blocks Of the variables declared on the way to the expression.
local function homes_in(func, expression)
  local homes = {}
  walk(func, function(block)
    local is_around = block.tag == "Block" and block.after < expression.first and expression.last <= block.last
    for _, statement in ipairs(is_around and block or {}) do
      for _, variable in ipairs(statement.last < expression.first and declared_by(statement) or {}) do
        homes[variable] = block
      end
    end
  end)
  return homes
end

---@param node formic.Node
---@param expression formic.Node
---@return boolean
local function lies_in(node, expression)
  return node.first >= expression.first and node.last <= expression.last
end

---@param node formic.Node
---@param parent formic.Node
---@return boolean is Whether it calls Lua's own `pairs` or `ipairs` for a loop.
local function is_iteration(node, parent)
  local callee = parent.tag == "ForIn" and node.callee
  return callee and ITERATORS[callee.name] and calls.is_standard(callee, {}) or false
end

---@param statement formic.Node
---@param followed table<formic.Variable, formic.Holding>
---@param expression formic.Node What that changes counts only if the statement may run it more than once.
---@param world? formic.Variable
---@return boolean may Whether it may make or change what those variables hold.
local function may_change(statement, followed, expression, world)
  local found, targets, parents = false, {}, {}
  for _, variable in ipairs(declared_by(statement)) do
    found = found or followed[variable] ~= nil
  end
  local is_repeated = tree.any(statement, function(node)
    return node.tag == "Label" or LOOPS[node.tag] and lies_in(expression, node)
  end)
  local function is_given(node)
    local parent = parents[node]
    if WRAPPERS[parent.tag] then
      return is_given(parent)
    end
    return parent.tag == "Method" and READERS[parent.name] and world ~= nil and parent.object.variable == world
  end
  local function visit(node, parent)
    parents[node] = parent
    for _, target in ipairs(node.targets or { node.target }) do
      targets[target] = true
    end
    local holding = node.tag == "Name" and followed[node.variable or false]
    if holding and (is_repeated or not lies_in(node, expression)) then
      local is_item = parent.tag == "Index" and not targets[parent] or is_iteration(parent, parents[parent])
      local is_read = holding == "number"
        or parent.operator == "#"
        or is_given(node)
        or is_item and holding == "constants"
      found = found or targets[node] or not is_read
    end
  end
  visit(statement, statement)
  walk(statement, visit)
  return found
end

---@param node formic.Node
---@return boolean
local function is_return(node)
  return node.tag == "Return"
end

---@param func formic.Node
---@param expression formic.Node
---@param holding fun(variable: formic.Variable): formic.Holding What one that is in scope holds at the expression.
---@param world? formic.Variable One that holds the world.
---@return formic.Node[]? statements Of one block, in order. Nil if it cannot tell.
return function(func, expression, holding, world)
  local homes, followed, chosen, block = homes_in(func, expression), {}, {}, nil
  local is_clear = true
  local function follow(node)
    local home = node.tag == "Name" and homes[node.variable or false]
    if home and (node.variable.assigned or holding(node.variable) ~= "constant") then
      followed[node.variable], is_clear, block = holding(node.variable), is_clear and home == (block or home), home
    end
  end
  follow(expression)
  walk(expression, follow)
  repeat
    local has_grown = false
    for _, statement in ipairs(block or {}) do
      is_clear = is_clear and (statement.first > expression.last or statement.tag ~= "Label")
      if
        statement.first <= expression.last
        and not chosen[statement]
        and may_change(statement, followed, expression, world)
      then
        is_clear = is_clear and statement.last < expression.first and not tree.any(statement, is_return)
        chosen[statement], has_grown = true, true
        walk(statement, follow)
        for _, variable in ipairs(declared_by(statement)) do
          followed[variable] = followed[variable] or "other"
        end
      end
    end
  until not has_grown
  local statements = {}
  for _, statement in ipairs(block or {}) do
    statements[#statements + 1] = chosen[statement] and statement or nil
  end
  return is_clear and statements or nil
end
