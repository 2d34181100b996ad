-- Serves a request to find how parameters reach a loaded model's setup, and how they reach all the rest.
local contents = require("formic.files.contents")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local session = require("formic.language.session")
local util = require("jit.util")

-- The members of a model's declarations that play no part in a sweep's ticks, or that only list the others again.
local APART = { setup = true, callbacks = true, params = true, param_tables = true, controller = true, look = true }

-- Unlike middleware, the functions in these folders hold no values of the model's, and would lead to everything.
local MACHINERY = { base = true, files = true, formats = true, language = true, model = true, runtime = true }

---@class formic.Survey
---@field digest string Of all the values within reach, except parameters and capacities.
---@field capacities string
---@field read table<string, boolean> The parameters that its code reads by name.
---@field words table<string, boolean> Every string within reach.
---@field hidden? boolean Whether it may read parameters in other ways too.

local function sample()
  return session.model
end

---@param code any
---@param at integer
---@return integer operation, integer a, integer b, integer c
local function instruction(code, at)
  local word = assert(util.funcbc(code, at))
  return bit.band(word, 255),
    bit.band(bit.rshift(word, 8), 255),
    bit.rshift(word, 24),
    bit.band(bit.rshift(word, 16), 255)
end

local GET_UPVALUE, GET_FIELD = instruction(sample, 1), instruction(sample, 2)

---@param code any A function, or the prototype of one within it.
---@param holders table<string, boolean> The names of the upvalues that are tables of parameters.
---@param survey formic.Survey
local function read_code(code, holders, survey)
  local info = util.funcinfo(code)
  for at = 1, info.bytecodes - 1 do
    local operation, register, _, upvalue = instruction(code, at)
    if operation == GET_UPVALUE and holders[util.funcuvname(code, upvalue)] then
      local following, _, source, key = instruction(code, at + 1)
      if following == GET_FIELD and source == register then
        survey.read[util.funck(code, -1 - key)] = true
      else
        survey.hidden = true
      end
    end
  end
  for number = 1, info.gcconsts do
    local constant = util.funck(code, -number)
    if type(constant) == "proto" then
      read_code(constant, holders, survey)
    elseif type(constant) == "string" then
      survey.words[constant] = true
    end
  end
end

---@param value any
---@return string
local function spell(value)
  local sort = type(value)
  return sort == "number" and ("%.17g"):format(value)
    or sort == "string" and '"' .. value
    or sort == "boolean" and tostring(value)
    or sort
end

---@param value any
---@return boolean Whether it is a C type, or a part of the engine's world.
local function is_engines(value)
  return (tostring(value):find("^ctype") or tostring(value):find("^cdata<struct fmi?_")) ~= nil
end

---What cannot be looked into, or put in order, is spelled by its address, and so differs from one load to the next.
---@param root any
---@return formic.Survey
local function survey_of(root)
  local model, survey, parts, capacities = session.model, { read = {}, words = {} }, {}, {}
  local pending, seen, is_params, is_declared = { root }, { [model] = 0, [_G] = 0 }, {}, {}
  for name, module in pairs(package.loaded) do
    seen[module] = name:find("^formic") and 0 or nil
  end
  for _, values in ipairs(model.param_tables) do
    is_params[values] = true
  end
  for _, list in ipairs({ model.kinds, model.links, model.events, { model.store } }) do
    for _, declaration in ipairs(list) do
      is_declared[declaration] = true
    end
  end
  ---@param value any
  local function reach(value)
    local sort = type(value)
    parts[#parts + 1], survey.hidden = spell(value), survey.hidden or is_params[value]
    if sort == "string" then
      survey.words[value] = true
    elseif sort == "thread" then
      parts[#parts + 1] = tostring(value)
    elseif sort == "cdata" and not is_engines(value) then
      local ok, bytes = pcall(ffi.string, value, ffi.sizeof(value))
      parts[#parts + 1] = ok and tostring(value):find("^cdata<[^*&]*>") and contents.digest(bytes) or tostring(value)
    elseif (sort == "table" or sort == "function") and not is_params[value] then
      if not seen[value] then
        pending[#pending + 1] = value
        seen[value] = #pending
      end
      parts[#parts + 1] = seen[value]
    end
  end
  for _, value in ipairs(pending) do
    if type(value) == "table" then
      local keys, spelled = {}, {}
      for key in next, value do
        keys[#keys + 1], spelled[key] = key, spell(key) == type(key) and tostring(key) or spell(key)
      end
      table.sort(keys, function(a, b)
        return spelled[a] < spelled[b]
      end)
      for _, key in ipairs(keys) do
        if key == "capacity" and (is_declared[value] or rawget(value, "_role")) then
          capacities[#capacities + 1] = spell(rawget(value, key))
        else
          reach(key)
          reach(rawget(value, key))
        end
      end
      reach(debug.getmetatable(value))
    else
      local info, holders, own = debug.getinfo(value, "uS"), {}, errors.is_from_model(value)
      parts[#parts + 1] = info.short_src .. info.linedefined
      local sealed = info.what == "C" or not own and MACHINERY[info.short_src:match("formic/(%a+)/")]
      for i = 1, sealed and 0 or info.nups do
        local name, upvalue = debug.getupvalue(value, i)
        if own and is_params[upvalue] then
          holders[name] = true
        elseif not name:find("^__formic_") then
          reach(upvalue)
        end
      end
      if own then
        reach(getfenv(value))
        read_code(value, holders, survey)
      end
    end
  end
  survey.digest, survey.capacities = contents.digest(table.concat(parts, "\0")), table.concat(capacities, " ")
  return survey
end

---@return { setup: formic.Survey, rest: formic.Survey }
return function()
  local rest = {}
  for key, value in pairs(session.model) do
    rest[key] = not APART[key] and value or nil
  end
  -- What a data file gave may be out of sight.
  local files = package.loaded["formic.runtime.data_files"]
  for i, file in ipairs(files and files.read or {}) do
    rest[i] = file.digest
  end
  return { setup = survey_of({ session.model.setup }), rest = survey_of(rest) }
end
