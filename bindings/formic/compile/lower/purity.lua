-- Finds what a value's functions may depend on besides constants and their arguments, so that the compiler can tell
-- whether it may run them. It errs towards finding too much.
local errors = require("formic.language.errors")
local handles = require("formic.language.order").handles
local loader = require("formic.runtime.loader")
local session = require("formic.language.session")
local sources = require("formic.compile.sources")
local tree = require("formic.syntax.tree")

---@class formic.Dependencies
---@field params table<string, boolean>
---@field impurity? string The first thing found that may change during a run, or from one to the next.

local BASE = "assert error getmetatable ipairs next pairs pcall rawequal rawget select tonumber tostring type unpack"

---@type table<function, boolean>
local PURE = { [loader.standard.string.gmatch] = true }
for name in BASE:gmatch("%S+") do
  PURE[loader.standard[name]] = true
end
for _, library in ipairs({ "formic.runtime.maths", "formic.runtime.bits", "formic.runtime.table_library", "string" }) do
  for name, func in pairs(require(library)) do
    PURE[func] = not name:find("^random")
  end
end

---@type table<any, boolean>
local vouched = {}

local purity = {}

---@param func function
---@return boolean is Whether it belongs to `formic.formats`, or to what that gives, and writes no file.
function purity.is_of_formats(func)
  return debug.getinfo(func, "S").source:find("^@bindings/formic/formats[/.]") ~= nil
    and func ~= (loader.module("formic.formats") or {}).write
end

---@class formic.Search: formic.Dependencies
---@field seen table<any, boolean>
local Search = {}
Search.__index = Search

---@param value any
---@return boolean
local function is_parameters(value)
  for _, params in ipairs(session.model.param_tables) do
    if rawequal(value, params) then
      return true
    end
  end
  return false
end

---@param name? string
function Search:taint(name)
  self.impurity = self.impurity or name and "`" .. name .. "`" or "a function that it cannot look into"
end

---@param value any
---@param name? string What the source calls it.
function Search:value(value, name)
  local sort = type(value)
  if
    sort == "nil"
    or sort == "number"
    or sort == "string"
    or sort == "boolean"
    or self.seen[value]
    or vouched[value]
  then
    return
  end
  self.seen[value] = true
  if is_parameters(value) then
    for key in next, value do
      self.params[key] = true
    end
  elseif handles[value] or rawequal(value, session.model.global_access.handle) then
    self:taint(name)
  elseif sort == "table" then
    self:value(debug.getmetatable(value), name)
    for key, item in next, value do
      self:value(key, name)
      self:value(item, name)
    end
  elseif sort == "function" and errors.is_from_model(value) then
    local node, source = sources.find(value)
    if not node then
      return self:taint(nil)
    end
    self:code(node, assert(source), function(use)
      return sources.outside(value, node, use)
    end)
  elseif sort ~= "cdata" and not (sort == "function" and (PURE[value] or purity.is_of_formats(value))) then
    self:taint(name)
  end
end

---@alias formic.Resolver fun(name: formic.Node): boolean, any Whether a name is from outside, and then its value.

---Follows a name and its constant keys as far as they lead through tables, so that `math.floor` is not all of `math`.
---@param node formic.Node
---@param resolve formic.Resolver
---@return boolean found, any value
function Search:follow(node, resolve)
  if node.tag == "Name" then
    return resolve(node)
  elseif node.tag ~= "Index" or node.key.tag ~= "String" then
    return false, nil
  end
  local found, holder = self:follow(node.object, resolve)
  if not found or type(holder) ~= "table" or rawget(holder, node.key.value) == nil then
    return false, nil
  elseif is_parameters(holder) then
    self.params[node.key.value] = true
  end
  return true, rawget(holder, node.key.value)
end

---@param node formic.Node
---@param source formic.Source
---@param resolve formic.Resolver
function Search:code(node, source, resolve)
  local found, value = self:follow(node, resolve)
  if found then
    return self:value(value, source.text:sub(node.first, node.last))
  elseif node.tag == "Method" then
    self:value(rawget(loader.standard.string, node.name), node.name)
  end
  tree.each_child(node, function(child)
    self:code(child, source, resolve)
  end)
end

---@return formic.Search
local function new_search()
  return setmetatable({ params = {}, seen = {} }, Search)
end

---@param value any It was made by code that has been looked into, and has no source of its own.
function purity.vouch_for(value)
  vouched[value or false] = true
end

---@param value any
---@return formic.Dependencies
function purity.of(value)
  local search = new_search()
  search:value(value)
  return search
end

---A record may get the values that it lacks from its `__index`. Its methods are never called.
---@param source any Of a verb.
---@return formic.Dependencies
function purity.of_records(source)
  local search, followed = new_search(), {}
  local function follow(holder)
    if type(holder) == "function" or is_parameters(holder) then
      return search:value(holder, "__index")
    end
    local meta = type(holder) == "table" and debug.getmetatable(holder)
    if meta and not followed[meta] then
      followed[meta] = true
      follow(rawget(meta, "__index"))
    end
  end
  local lists = type(source) == "table" and { source, rawget(source, "edges"), rawget(source, "nodes") } or {}
  for _, list in pairs(lists) do
    follow(list)
    for _, record in ipairs(type(list) == "table" and list or {}) do
      follow(record)
    end
  end
  return search
end

---@param nodes formic.Node[]
---@param source formic.Source
---@param resolve formic.Resolver
---@return formic.Dependencies
function purity.of_code(nodes, source, resolve)
  local search = new_search()
  for _, node in ipairs(nodes) do
    search:code(node, source, resolve)
  end
  return search
end

return purity
