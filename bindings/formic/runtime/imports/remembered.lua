-- Keeps the plans that a verb has made of data files, since every reset asks for the same ones again.
local copy = require("formic.base.copy")
local data_files = require("formic.runtime.data_files")
local session = require("formic.language.session")
local shown = require("formic.formats.shown")

local MOST_KEPT, DEEPEST = 4, 3 -- plans for one kind, link or field; levels of options

---@type table<any, { source: any, options: any, loads: formic.Load[], plan: any }[]> By target, the newest first.
local kept = {}

---@param value any
---@return boolean is Whether it is what a file gave, and can no longer change.
local function is_settled(value)
  local content = session.frozen_values[value] and shown.behind(value)
  return content and (not content.edges or is_settled(value.nodes) and is_settled(value.edges)) or false
end

---@param value any
---@param depth integer
---@return any snapshot Nil if a function or a list of the model's own is in it, which may give something else later.
local function snapshot(value, depth)
  if type(value) == "string" or type(value) == "number" or type(value) == "boolean" then
    return value
  elseif type(value) ~= "table" or debug.getmetatable(value) or depth > DEEPEST then
    return nil
  elseif rawget(value, 1) ~= nil then
    return is_settled(value) and value or nil
  end
  local own = copy(value)
  for key, item in pairs(value) do
    own[key] = snapshot(item, depth + 1)
    if own[key] == nil then
      return nil
    end
  end
  return own
end

---@param old any A snapshot.
---@param new any
---@return boolean
local function is_same(old, new)
  if rawequal(old, new) then
    return true
  elseif type(old) ~= "table" or type(new) ~= "table" or old[1] ~= nil or debug.getmetatable(new) then
    return false
  end
  for key, item in pairs(old) do
    if not is_same(item, new[key]) then
      return false
    end
  end
  for key in pairs(new) do
    if old[key] == nil then
      return false
    end
  end
  return true
end

---@generic T
---@param make fun(target: any, source: any, options: any): T It depends on these and on the files that it loads alone.
---@param target any
---@param source any
---@param options any
---@return T plan Not to be changed.
return function(make, target, source, options)
  kept[target] = kept[target] or {}
  local plans = kept[target]
  for i, old in ipairs(plans) do
    if rawequal(old.source, source) and is_same(old.options, options) then
      if data_files.load_again(old.loads) then
        return old.plan
      end
      table.remove(plans, i)
      break
    end
  end
  local loads, plan = data_files.noting_loads(make, target, source, options)
  local own = snapshot(options, 1)
  if (type(options) == "nil" or own ~= nil) and (type(source) == "string" or is_settled(source)) then
    table.insert(plans, 1, { source = source, options = own, loads = loads, plan = plan })
    plans[MOST_KEPT + 1] = nil
  end
  return plan
end
