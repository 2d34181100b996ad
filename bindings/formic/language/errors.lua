-- Makes the record of an error in a model's Lua state, with the model's own lines.
local C = require("formic.base.ffi")
local Failure = require("formic.base.failure")
local session = require("formic.language.session")
local wording = require("formic.base.wording")

local DEEPEST = 200 -- frames, since each takes longer to find than the last

local errors = {
  ---Advice for a number that is used as an entity.
  IF_ID = "; if it is an `id`, find its entity with world:get",
}

---@type table<string, string> The path of each of the model's files, by Lua's name for it, which may be cut short.
local paths = {}

---@param chunk function
---@param path string
function errors.register(chunk, path)
  paths[debug.getinfo(chunk, "S").short_src] = path
  paths[path] = path
end

---@param func function
---@return boolean
function errors.is_from_model(func)
  return paths[debug.getinfo(func, "S").short_src] ~= nil
end

---@param most integer
---@return string[] wheres The lines of the model that are running, from the innermost.
local function running(most)
  local wheres, depth = {}, session.registers.depth
  for level = 2, DEEPEST do
    local frame = #wheres < most and debug.getinfo(level, "Slf")
    if not frame then
      break
    elseif frame.func == session.tail_caller then
      depth = depth - 1
      wheres[#wheres + 1] = session.sites[session.registers.called[depth % 256]]
    elseif paths[frame.short_src] and frame.currentline > 0 then
      wheres[#wheres + 1] = paths[frame.short_src] .. ":" .. frame.currentline
    end
  end
  return wheres
end

---@return string place The innermost line of the model that is running.
function errors.where()
  return running(1)[1] or session.where
end

---@param where string
---@param words string
---@param code? string
---@return formic.Failure
function errors.new(where, words, code)
  local place = Failure.place(where)
  return Failure.new({ code = code, file = place.file, line = place.line, text = words })
end

---@param where string
---@param format string
---@param ... any
function errors.fail_at(where, format, ...)
  error(errors.new(where, format:format(...)), 0)
end

---@param format string
---@param ... any
---@return any never
function errors.fail(format, ...)
  error(errors.new(errors.where(), format:format(...)), 0)
end

---Raises the error that the core left in the context.
function errors.fail_core()
  local failure = session.context.error
  failure.status = 0
  errors.fail("%s", require("ffi").string(failure.message))
end

---@param lua_type string That of a value that was wanted as an entity.
---@return string advice
function errors.no_entity(lua_type)
  return lua_type == "number" and errors.IF_ID
    or lua_type == "boolean" and "; only world:spawn gives the newborn, not an entity's `spawn` or `clone`"
    or ""
end

---@param message string LuaJIT's.
---@return string advice
local function advice_for(message)
  local verb = message:match("attempt to call method '([%w_]+)' %(a [nbs][uot]")
  if verb then
    return ('; a field named "%s" hides the verb of that name, so rename the field'):format(verb)
  elseif message:find("^attempt to index .*a number value%)?$") then
    return errors.IF_ID
  end
  return ""
end

---Reads what LuaJIT or the model's own `error` has raised. Nothing else takes a message apart.
---@param raised any
---@return formic.Failure
local function read(raised)
  if type(raised) ~= "string" then
    local meta = type(raised) == "table" and getmetatable(raised)
    raised = type(meta) == "table" and meta.__tostring and tostring(raised)
      or "the model raised " .. wording.describe(raised) .. " as an error"
  end
  if raised == "stack overflow" or raised:find(":0: stack overflow$") then
    return errors.new(session.sites[session.registers.entered] or errors.where(), "stack overflow")
  end
  for colon, line, rest in raised:gmatch("():(%d+): ()") do
    local path = paths[raised:sub(1, colon - 1)]
    if path then
      return errors.new(path .. ":" .. line, wording.of_views(raised:sub(rest)))
    end
  end
  return Failure.new({ text = wording.of_views((raised:gsub("^bindings/formic/[%w_/]+%.lua:%d+: ", ""))) })
end

---The message handler of every call into the model. Of several that one error passes, the first completes its record.
---@param raised any
---@return formic.Failure
function errors.explain(raised)
  local failure = Failure.is(raised) and raised or read(raised)
  session.registers.looking = 0 -- no key of a set is running any more
  if failure.subject then
    return failure
  end
  local turn = session.context and C.fmi_whose_turn(session.context) or { kind = C.FM_NONE, slot = C.FM_NONE }
  failure.subject, failure.text = { kind = turn.kind, slot = turn.slot }, failure.text .. advice_for(failure.text)
  local where, wheres = failure.file and Failure.where(failure) or errors.where(), running(DEEPEST)
  if not where then
    return failure
  end
  for first, other in ipairs(wheres) do
    if other == where then -- `error` with a level blames a caller
      return failure:trace({ unpack(wheres, first) }, session.sources)
    end
  end
  failure:trace({ where, unpack(wheres) }, session.sources)
  failure.traceback = wheres[1] and failure.traceback or nil
  return failure
end

---@param value any
---@return any value What a model's own `pcall` gets for it.
function errors.for_model(value)
  return Failure.is(value) and value:headline() or value
end

return errors
