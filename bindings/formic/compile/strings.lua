-- What Lua does with strings: `..`, `tostring`, `tonumber` and a part of the `string` library.
local flow = require("formic.compile.flow")
local numbers = require("formic.compile.numbers")
local texts = require("formic.compile.texts")
local values = require("formic.compile.values")

local strings = {}

-- What LuaJIT's %d makes of a number that no integer holds depends on the processor.
local AS_INTEGER = ("fmn_abs(X) < 0x1p63 ? (int64_t)X : (int64_t)(X > 0 ? 0x%xull : X < 0 ? 0x%xull : 0x%xull)"):format(
  require("ffi").cast("int64_t", math.huge),
  require("ffi").cast("int64_t", -math.huge),
  require("ffi").cast("int64_t", 0 / 0)
)

---@param atom formic.Atom
---@return boolean
local function is_number(atom)
  return atom == values.NUMBER
end

---Translates one thing for the strings that a value may be, and another for each of the rest.
---@param unit formic.Unit
---@param value formic.Value
---@param other fun(value: formic.Value, atom: formic.Atom): formic.Value
---@return formic.Value
local function unless_string(unit, value, other)
  return flow.branch(unit, values.test(value, texts.is_string), function()
    return { values.narrow(value, texts.is_string) }
  end, function()
    local rest = values.narrow(value, function(atom)
      return not texts.is_string(atom)
    end)
    return flow.split(unit, rest, function(one, atom)
      return { other(one, atom) }
    end)
  end)[1]
end

---Fails unless a value is a string, or a number, which Lua converts.
---@param unit formic.Unit
---@param value? formic.Value
---@param format string A message, with %s for the type it had.
---@return formic.Value
function strings.coerce(unit, value, format)
  value = unit:expect(value or values.none, function(atom)
    if values.lua_type(atom) == "cdata" or atom.sort == "frozen" and getmetatable(atom.value) then
      unit:refuse("it makes a string of %s", values.describe(atom))
    end
    return is_number(atom) or texts.is_string(atom)
  end, function(atom)
    return format:format(values.lua_type(atom))
  end)
  return unless_string(unit, value, function(number)
    return texts.of_number(unit, number)
  end)
end

---@param unit formic.Unit
---@param a formic.Value
---@param b formic.Value
---@return formic.Value
function strings.concatenate(unit, a, b)
  local format = "attempt to concatenate a %s value"
  texts.methods(unit)
  return texts.join(unit, strings.coerce(unit, a, format), strings.coerce(unit, b, format))
end

---@param unit formic.Unit
---@param value formic.Value
---@return formic.Value
function strings.tostring(unit, value)
  return unless_string(unit, value, function(one, atom)
    if is_number(atom) then
      return texts.of_number(unit, one)
    elseif atom.sort ~= "nil" and atom.sort ~= "boolean" then
      unit:refuse("it makes a string of %s", values.describe(atom))
    end
    return unit:lift(tostring(atom.value))
  end)
end

---@param unit formic.Unit
---@param value formic.Value
---@return formic.Value
function strings.tonumber(unit, value)
  return flow.split(unit, texts.spelt(unit, value), function(one, atom)
    if values.lua_type(atom) == "cdata" then
      unit:refuse("it makes a number of %s", values.describe(atom))
    end
    return { is_number(atom) and one or unit:lift(atom.sort == "string" and tonumber(atom.value) or nil) }
  end)[1]
end

---@param unit formic.Unit
---@param conversion string Such as "%5.2f".
---@param value? formic.Value
---@return formic.Value
local function convert(unit, conversion, value)
  local known, constant = values.known(value or values.none)
  local zeros, width = conversion:match("^%%(0?)(%d?%d?)[di]$")
  unit:fail_if(not value, "bad argument to 'format' (value expected)")
  ---@cast value -nil
  if known and type(constant) == "number" then
    local ok, text = pcall(string.format, conversion, constant)
    return ok and unit:lift(text) or unit:refuse("%s", text)
  elseif conversion == "%s" then
    return strings.tostring(unit, value)
  elseif not width and not conversion:find("^%%[-+0 ]?%d?%d?%.?%d?[efg]$") then
    unit:refuse("`%s` in a format has no compiled form", conversion)
  end
  local number = numbers.coerce(unit, value, "bad argument to 'format' (number expected, got %s)")
  texts.atom(unit)
  if not width then
    return texts.make(unit, math.huge, "fmi_text_printed(%s, %s)", unit.target.quote(conversion), number.real)
  end
  local least = tonumber(width) or 0
  local longest =
    math.max(least, number.whole and math.max(#("%d"):format(number.low), #("%d"):format(number.high)) or 20)
  local whole = number.int or AS_INTEGER:gsub("X", number.real)
  return texts.make(unit, longest, "fmi_text_of_whole(%s, %d, %s)", whole, least, zeros == "0")
end

---The functions of `string` that translate, which are also a string's methods.
---@type table<string, fun(unit: formic.Unit, subject: formic.Value, ...: formic.Value): formic.Value>
strings.library = {}

function strings.library.format(unit, subject, ...)
  local known, format = values.known(subject)
  if not known then
    unit:refuse("a format must be a constant")
  end
  local result, from, taken = unit:lift(""), 1, 0
  for first, conversion, stop in format:gmatch("()(%%[^%a%%]*.?)()") do
    taken = taken + (conversion == "%%" and 0 or 1)
    local piece = conversion == "%%" and unit:lift("%") or convert(unit, conversion, (select(taken, ...)))
    result, from = texts.join(unit, texts.join(unit, result, unit:lift(format:sub(from, first - 1))), piece), stop
  end
  return texts.join(unit, result, unit:lift(format:sub(from)))
end

function strings.library.len(unit, subject)
  return texts.length(unit, subject)
end

function strings.library.sub(unit, subject, first, last)
  local places = { first or values.none, last or values.number(-1) }
  for _, place in ipairs(places) do
    if not (values.only(place, "number") and place.whole and numbers.within(place, -2 ^ 30, 2 ^ 30)) then
      unit:refuse("string.sub translates only for whole numbers whose range is known")
    end
  end
  local known, text = values.known(subject)
  first, last = places[1], places[2]
  if known and first.constant and last.constant then
    return unit:lift(text:sub(first.constant, last.constant))
  end
  local longest = math.min(
    texts.longest(subject),
    last.low >= 0 and last.high or math.huge,
    first.high < 0 and -first.low or math.huge
  )
  return texts.make(unit, longest, "fmi_text_cut(%s, %s, %s)", texts.span(unit, subject), first.int, last.int)
end

return strings
