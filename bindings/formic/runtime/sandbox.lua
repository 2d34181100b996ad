-- The globals that a model sees: Lua's own, less what would make one run differ from the next.
-- This keeps honest models deterministic. It is no defence against hostile ones, which have `io` and `os`.
local copy = require("formic.copy")
local errors = require("formic.runtime.errors")
local guards = require("formic.runtime.guards")
local lengths = require("formic.runtime.lengths")
local order = require("formic.runtime.order")
local session = require("formic.runtime.session")

local sandbox = {}

local KEPT = [[_VERSION assert collectgarbage error getmetatable ipairs pcall rawequal rawget select tonumber tostring
  type unpack xpcall]]

---@param writer function
---@param name string
---@return function writer One that refuses a frozen table as its first argument.
local function checking(writer, name)
  local label = "given to " .. name
  return function(target, ...)
    if type(target) ~= "table" then
      errors.fail("%s needs a table, got %s", name, type(target))
    end
    return writer(guards.write(target, label), ...)
  end
end

---@return table
local function table_library()
  local library = copy(table) --[[@as table]]
  for _, name in ipairs({ "insert", "remove", "concat", "getn", "foreachi" }) do
    library[name] = library[name] and lengths.checking(library[name])
  end
  for _, name in ipairs({ "insert", "remove", "sort" }) do
    library[name] = checking(library[name], "table." .. name)
  end
  library.clear, library.new = checking(require("table.clear"), "table.clear"), require("table.new")
  library.foreach = nil
  function library.move(source, first, last, to, target)
    return table.move(source, first, last, to, guards.write(target or source, "given to table.move"))
  end
  return library
end

---An iterator or coroutine made at load would carry state from one callback to the next.
---@param what string
---@param func function
---@return function
local function for_loading_only(what, func)
  if session.frozen then
    return func
  end
  return function(...)
    if session.frozen then
      errors.fail("%s made while the model loaded is frozen; keep state in `memory` or `model:globals`", what)
    end
    return func(...)
  end
end

---@return table
local function coroutine_library()
  local library = copy(coroutine)
  function library.resume(thread, ...)
    if session.frozen_values[thread] then
      errors.fail("a coroutine made while the model loaded is frozen; keep state in `memory` or `model:globals`")
    end
    return coroutine.resume(thread, ...)
  end
  function library.wrap(body)
    return for_loading_only("a coroutine", coroutine.wrap(body))
  end
  return library
end

---Only the first thread's load is heard, so that a model's top level prints once.
---@param func function
---@return function
local function heard_once(func)
  return function(...)
    if session.frozen or session.worker == 0 then
      return func(...)
    end
  end
end

---@return table
function sandbox.create()
  local env = {}
  for name in KEPT:gmatch("%S+") do
    env[name] = _G[name]
  end
  env._G, env.pairs, env.next, env.print = env, order.pairs, order.next, heard_once(print)
  env.math, env.table, env.coroutine = require("formic.runtime.maths"), table_library(), coroutine_library()
  env.bit, env.string = require("formic.runtime.bits"), copy(string)
  env.io, env.os = require("formic.runtime.disk").libraries()
  env.debug = { traceback = debug.traceback, getinfo = debug.getinfo }
  env.rawset, env.io.write = checking(rawset, "rawset"), heard_once(env.io.write)

  function env.setmetatable(target, meta)
    if type(meta) == "table" and type(meta.__newindex) == "table" then
      guards.write(meta.__newindex, "__newindex")
    end
    return setmetatable(type(target) == "table" and guards.write(target, "given to setmetatable") or target, meta)
  end
  function env.string.gmatch(subject, pattern)
    return for_loading_only("an iterator", string.gmatch(subject, pattern))
  end
  getmetatable("").__index = env.string -- as in plain Lua, a string's methods are the `string` that the model sees
  function env.os.exit()
    errors.fail("a model cannot end the process; call world:stop()")
  end
  env.os.setlocale = nil
  return env
end

---Freezes all that can be reached from some values.
---@param pending any[]
function sandbox.freeze(pending)
  local seen = session.frozen_values
  ---@param value any
  local function reach(value)
    local kind = type(value)
    if (kind == "table" or kind == "function" or kind == "thread" or kind == "cdata") and not seen[value] then
      seen[value] = true
      pending[#pending + 1] = value
    end
  end
  reach(getmetatable(""))
  while #pending > 0 do
    local value = table.remove(pending)
    seen[value] = true
    if type(value) == "table" then
      reach(debug.getmetatable(value))
      for key, item in next, value do
        reach(key)
        reach(item)
      end
    elseif type(value) == "function" and errors.is_from_model(value) then
      for i = 1, debug.getinfo(value, "u").nups do
        local name, upvalue = debug.getupvalue(value, i)
        reach(not name:find("^__formic_") and upvalue)
      end
    end
  end
  session.frozen = true
end

return sandbox
