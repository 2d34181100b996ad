-- Calls GDAL, which is loaded at its first use: see src/formats/gdal.h.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/gdal.h")

local gdal = {}

---@type { scope: any, owned: any[] }?
local current

---Nothing is declared to the FFI by name, since a host program may declare the same functions in its own way.
---@param types table<string, string> The type of a pointer to each function of GDAL or PROJ.
---@return table<string, fun(...): any> functions To call only within `gdal.call`.
function gdal.functions(types)
  return setmetatable({}, {
    __index = function(functions, name)
      assert(current and types[name], name)
      local address = C.fmi_gdal_symbol(name)
      if address == nil then
        parsing.fail(nil, "this needs GDAL 3.6 or later, and the library lacks %s", name)
      end
      functions[name] = ffi.cast(types[name], address)
      return functions[name]
    end,
  })
end

---@param outer any
---@param ok boolean
---@param ... any
---@return any ...
local function leave(outer, ok, ...)
  local owned = assert(current).owned
  for i = #owned, 1, -2 do
    owned[i](owned[i - 1])
  end
  C.fmi_gdal_leave(assert(current).scope)
  current = outer
  if not ok then
    error((...), 0)
  end
  return ...
end

---Runs a function with GDAL loaded, silent and off the network. It fails as a reader does, by `parsing.fail`.
---@param work function
---@param ... any
---@return any ...
function gdal.call(work, ...)
  local scope, outer = ffi.new("fmi_gdal_scope"), current
  local problem = status.problem(C.fmi_gdal_enter(scope, status.error))
  if problem then
    parsing.fail(nil, "%s", problem)
  end
  current = { scope = scope, owned = {} }
  return leave(outer, pcall(work, ...))
end

---Has an object freed when the present call ends, unless it is NULL. The newest go first.
---@param object any
---@param free fun(object: any)
---@return any object
function gdal.own(object, free)
  if object ~= nil then
    table.insert(assert(current).owned, object)
    table.insert(assert(current).owned, free)
  end
  return object
end

---Keeps a value from the garbage collector until the present call ends, for one that C knows only by its address.
---@generic T
---@param value T
---@return T value
function gdal.keep(value)
  return gdal.own(value, type)
end

---@return string? message The first failure that GDAL has reported in the present call.
function gdal.failure()
  local message = ffi.string(assert(current).scope.failure)
  return message ~= "" and message or nil
end

---Fails with GDAL's reason after the text.
---@param format string
---@param ... any
---@return any never
function gdal.fail(format, ...)
  local cause = gdal.failure()
  return parsing.fail(nil, "%s%s", format:format(...), cause and ": " .. cause or "")
end

---Only within a call, as long as which the list is kept.
---@param list string[]
---@return any words As C has such a list.
function gdal.words(list)
  local words = ffi.new("const char *[?]", #list + 1) --[[@as any]]
  for i, word in ipairs(gdal.keep(list)) do
    words[i - 1] = word
  end
  return gdal.keep(words)
end

return gdal
