-- Finds the tree of a live function, and the lines of its parts.
local jit_util = require("jit.util")
local tree = require("formic.syntax.tree")

local sources = {}

---@class formic.Source
---@field path string
---@field text string
---@field chunk formic.Node
---@field starts? integer[] The first byte of each line.
---@field functions? table<integer, formic.Node[]> By their last line.

---@param source formic.Source
---@param byte integer
---@return integer line
function sources.line_at(source, byte)
  if not source.starts then
    source.starts = { 1 }
    for after in source.text:gsub("\r\n", " \n"):gmatch("[\r\n]()") do
      table.insert(source.starts, after)
    end
  end
  local low, high = 1, #source.starts
  while low < high do
    local middle = bit.rshift(low + high + 1, 1)
    if source.starts[middle] <= byte then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---@param source formic.Source
---@param line integer
---@return formic.Node[] functions Those that end on it.
local function ending_on(source, line)
  local function collect(node)
    if node.tag == "Function" and node.outer then
      local last = sources.line_at(source, node.last)
      source.functions[last] = source.functions[last] or {}
      table.insert(source.functions[last], node)
    end
    tree.each_child(node, collect)
  end
  if not source.functions then
    source.functions = {}
    collect(source.chunk)
  end
  return source.functions[line] or {}
end

---@param node formic.Node
---@param func function
---@return boolean alike Whether they have the same parameters, and both or neither make functions.
local function is_like(node, func)
  local info = jit_util.funcinfo(func)
  for i, parameter in ipairs(node.parameters) do
    if debug.getlocal(func, i) ~= parameter.name then
      return false
    end
  end
  local has_children = tree.any(node.body, function(part)
    return part.tag == "Function"
  end)
  return #node.parameters == info.params and not node.vararg == not info.isvararg and has_children == info.children
end

---@param func function
---@return formic.Node? node Nil if it is not the model's own, or if a like one starts and ends on the same lines.
---@return formic.Source? source
function sources.find(func)
  local info, found = debug.getinfo(func, "S"), {}
  local source = require("formic.runtime.loader").tree(info.source:sub(2))
  if not source then
    return nil, nil
  end
  for _, node in ipairs(ending_on(source, info.lastlinedefined)) do
    local starts = node.line <= info.linedefined and info.linedefined <= sources.line_at(source, node.body.after)
    found[#found + 1] = starts and is_like(node, func) and node or nil
  end
  return #found == 1 and found[1] or nil, source
end

---@param func function
---@param name string
---@return any
function sources.upvalue(func, name)
  for i = 1, debug.getinfo(func, "u").nups do
    local found, value = debug.getupvalue(func, i)
    if found == name then
      return value
    end
  end
  return nil -- LuaJIT drops a use that can never run
end

---@param func function One that was made while the model loaded.
---@param node formic.Node Its tree.
---@param name formic.Node A name within that.
---@return boolean is_outside Whether it is a global or an upvalue,
---@return any value and then its value.
function sources.outside(func, node, name)
  if not name.variable then
    return true, getfenv(func)[name.name]
  end
  return tree.captures(node)[name.variable] ~= nil, sources.upvalue(func, name.name)
end

return sources
