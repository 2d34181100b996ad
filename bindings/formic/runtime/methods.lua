-- Makes the functions that a model calls from the verbs' rows. Each is written out as source and compiled for one class
-- of views or one handle, so that LuaJIT takes all that it looks up as constant: see base/fresh.lua.
local C = require("formic.base.ffi")
local callers = require("formic.language.callers")
local constants = require("formic.base.constants")
local depth = require("formic.language.depth")
local errors = require("formic.language.errors")
local links = require("formic.language.links")
local no_space = require("formic.language.no_space")
local session = require("formic.language.session")
local spaces = require("formic.language.spaces")
local sorts = require("formic.language.parameters")
local verbs = require("formic.language.verbs")

-- This runs once for each verb, so compiling it would only waste time.
jit.off(true, true)

local context, residence = session.context, session.world.residence

-- A trace that begins at a function and enters a loop is shared by all who call that function, whatever loop they want.
-- But LuaJIT begins none at a function that takes `...`.
local DEFERRING = [[local %s = ...
local prepare = %s
return function(...) local finish, first, second = prepare(...) return finish(first, second) end]]

local methods = {}

---@param members table What is particular to it. Verbs that are called with a colon need one of two things: `handle`,
---the one object that has them; or `is`, which tells a view of the class, and `subject`, which makes it `run`'s `self`.
---@return formic.Receiver
function methods.receiver(members)
  members.context, members.world, members.registers = context, session.world, session.registers
  members.space, members.cells = session.space, session.cells
  return constants(members) --[[@as any]]
end

---Middleware and measures leave a world's arrays on its device until they use one. Every view comes from a verb of
---`world`, so that is where the arrays are fetched.
local function fetch()
  local needed = context.mode == C.FMI_MEASURE and C.FMI_READY_TO_READ or C.FMI_READY_TO_WRITE
  if residence.ready < needed and C.fmi_device_touch(context) < 0 then
    errors.fail_core()
  end
end
jit.on(fetch)
methods.fetch = residence ~= nil and fetch or function() end

---@param prefix string
---@param first integer
---@param count integer
---@return string[]
local function numbered(prefix, first, count)
  local names = {}
  for i = 1, count do
    names[i] = prefix .. first + i - 1
  end
  return names
end

---@param verb formic.Verb
---@param on formic.Receiver
---@param line fun(format: string, ...: any)
local function check_caller(verb, on, line)
  if on.handle or on.is then
    local test = on.handle and "rawequal(self, on.handle)" or "on.is(self)"
    line("if not %s then fail(%q, name, on.label, name) end", test, verbs.NEEDS_COLON)
  end
  if on.subject then
    line("self = on.subject(self)")
  end
  if verb.buffered and verb.of == "entity" and on.access == "other" then
    line("if not is_free(on.context) then fail(%q, name) end", callers.READ_ONLY)
  elseif verb.buffered and verb.of == "link" and on.access == "other" then
    line("if not is_free(on.context) then fail(%q) end", links.says.read_only)
  end
  local class, allowed = callers.classes[verb.callers], 0
  for mode in pairs(class.modes) do
    allowed = allowed + 2 ^ callers.modes[mode].constant
  end
  if verb.callers ~= "anyone" then
    line("if band(rshift(%d, on.context.mode), 1) == 0 then refuse() end", allowed)
  end
  if class.changes or verb.callers == "sending" then
    line("check_writable()")
  end
  if class.changes then
    line("on.registers.changed = 1") -- it is cleared before each turn of middleware
  end
end

---@param verb formic.Verb
---@param line fun(format: string, ...: any)
---@return string[] values, integer arguments, string? filter The variable that says whether there is a filter.
local function check_parameters(verb, line)
  local values, columns, taken, last, filter = {}, "on.cells.columns", 0, 0, nil
  for i, parameter in ipairs(verb.parameters) do
    local sort = sorts[parameter.sort]
    local takes = depth.taken(session.space, sort)
    local arguments = numbered("a", taken + 1, takes + (sort.peeks or 0))
    local given = numbered("v", #values + 1, sort.gives)
    local check = ("check%d(on, use%d, %s)"):format(i, i, table.concat({ columns, unpack(arguments) }, ", "))
    if #given > 0 then
      line("local %s", table.concat(given, ", "))
      check = table.concat(given, ", ") .. " = " .. check
    end
    line(
      (parameter.optional or parameter.nullable) and 'if type(%s) ~= "nil" then %s end' or "%.0s%s",
      arguments[1],
      check
    )
    table.move(given, 1, #given, #values + 1, values)
    if parameter.sort == "radius" and verb.has_manhattan then
      values[#values + 1] = tostring(verb.manhattan or false)
    end
    last, taken = math.max(last, taken + #arguments), taken + takes
    columns, filter =
      sort.owns and given[1] .. "._columns" or columns, parameter.sort == "filter" and given[1] or filter
  end
  return values, last, filter
end

---@param verb formic.Verb
---@param on formic.Receiver
---@return string source Of a function.
local function write(verb, on)
  if verb.member then
    return ("function(self) return (run(on, %s)) end"):format(on.subject and "on.subject(self)" or "self")
  end
  local lines, has_self = {}, on.handle or on.is
  ---@param format string
  ---@param ... any
  local function line(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  check_caller(verb, on, line)
  local values, count, filter = check_parameters(verb, line)
  if verb.of == "world" and residence ~= nil and verb.on_device ~= true then
    line("if %s then fetch() end", verb.on_device and filter or "true")
  end
  if verb.fails_later then
    line("on.context.site = on.registers.site")
  end
  -- A trace may hold only so many tail calls, so there is one only where the number of results varies.
  local call = ("run(%s)"):format(table.concat({ "on", has_self and "self" or "nil", unpack(values) }, ", "))
  if verb.defers then
    line("local finish, first, second = %s return finish, first, second", call)
  else
    local results = depth.results(session.space, verb)
    line((verb.loop or results == 1) and "return (%s)" or results > 1 and "return %s" or "%s", call)
  end
  local arguments = numbered("a", 1, count)
  if has_self then
    table.insert(arguments, 1, "self")
  end
  return ("function(%s)\n%s\nend"):format(table.concat(arguments, ", "), table.concat(lines, "\n"))
end

---@param verb formic.Verb
---@param on formic.Receiver
---@return function method Or the reader of a member.
function methods.make(verb, on)
  local lacking = spaces.refusal(session.space, verb)
  if lacking then
    return function()
      errors.fail("%s", lacking)
    end
  end
  verb = no_space.form(session.space, verb)
  local label = verb.of == "action" and on.label or nil
  ---@type table<string, any>
  local scope = { on = on, run = verb.run, name = verb.name, fail = errors.fail, fetch = fetch }
  scope.is_free, scope.check_writable = callers.is_free, require("formic.language.sets").check_writable
  scope.band, scope.rshift, scope.type, scope.rawequal = bit.band, bit.rshift, type, rawequal
  function scope.refuse()
    errors.fail("%s", callers.refusal(verb, callers.mode(), label))
  end
  for i, parameter in ipairs(verb.parameters) do
    scope["check" .. i] = sorts[parameter.sort].check
    ---@type formic.Use
    local use = { verb = label or verb.name, what = parameter.what or parameter.name or parameter.sort }
    scope["use" .. i] = use
  end
  local names, values = {}, {}
  for name, value in pairs(scope) do
    names[#names + 1], values[#values + 1] = name, value
  end
  local source = (verb.defers and DEFERRING or "local %s = ...\nreturn %s"):format(
    table.concat(names, ", "),
    write(verb, on)
  )
  return assert(loadstring(source, "@bindings/formic/runtime/methods.lua"))(unpack(values))
end

return methods
