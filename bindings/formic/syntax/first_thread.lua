-- Finds the data files whose records only the first thread can come to see, so that the others need not make them.
local lazy = require("formic.syntax.lazy")
local tree = require("formic.syntax.tree")

jit.off(true, true) -- a file is read once, so compiling this would cost more than it saves

-- The declarations whose function runs on the first thread alone; and those that take a source, with its key.
local SERIAL = { setup = true, before = true, step = true, after = true, measure = true }
local SOURCE_KEYS = { space = "map", look = "source" }

---@param node formic.Node
---@return formic.Node value What a local that never changes was declared with, or else the node.
local function known(node)
  local variable = node.tag == "Name" and node.variable
  return variable and not variable.assigned and variable.value or node
end

---@param node formic.Node
---@param defined table<string, boolean>
---@return string? name If it calls a method of a model.
local function declaration(node, defined)
  local maker = node.tag == "Method" and not defined[node.name] and known(node.object).callee
  local is_model = maker and maker.tag == "Index" and maker.key.value == "model"
  return is_model and lazy.module(known(maker.object)) == "formic" and node.name or nil
end

---Every thread may run these as it loads: see lazy.lua.
---@param node formic.Node
---@param visit fun(assignment: formic.Node) Of a local of the file.
local function each_initialiser(node, visit)
  local target = node.tag == "Assign" and node.targets[1].variable
  if target and not target.owner.outer then
    return visit(node)
  end
  tree.each_child(node, function(child)
    each_initialiser(child, visit)
  end)
end

---@param variable formic.Variable A local of the file.
---@return boolean is_unseen Whether other threads can only count its records, or declare it as a source.
return function(variable)
  local defined, seen = variable.owner.defined, variable.assigned

  ---@param node formic.Node
  ---@param source_key? string Under which a table constructor may hold it.
  local function visit(node, source_key)
    local counted = node.tag == "Unary" and node.operator == "#" and node.value
    local name = declaration(node, defined)
    if counted and counted.tag == "Index" and (counted.key.value == "nodes" or counted.key.value == "edges") then
      counted = counted.key.tag == "String" and counted.object
    end
    if counted and counted.variable == variable then
      return
    elseif node.tag == "Name" then
      seen = seen or node.variable == variable
    elseif name then
      for _, argument in ipairs(node.arguments) do
        if SERIAL[name] and argument.tag == "Function" then
          each_initialiser(argument, visit)
        else
          visit(argument, SOURCE_KEYS[name])
        end
      end
    elseif node.tag == "Table" and source_key then
      for _, item in ipairs(node.items) do
        if item.key then
          visit(item.key)
        end
        if not (item.key and item.key.value == source_key and item.value.variable == variable) then
          visit(item.value, source_key)
        end
      end
    else
      tree.each_child(node, visit)
    end
  end

  visit(variable.owner.body)
  return not seen
end
