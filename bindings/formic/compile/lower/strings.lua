-- What Lua does with strings: `..`, `tostring`, `tonumber` and a part of the `string` library.
local checks = require("formic.compile.lower.checks")
local flow = require("formic.compile.lower.flow")
local metatables = require("formic.compile.lower.metatables")
local numbers = require("formic.compile.lower.numbers")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local FARTHEST = 2 ^ 30
local LONGEST_PRINTED = 99 -- the greatest width

local strings = {}

---@param b formic.Lowering
---@param atom formic.Atom
local function refuse_to_show(b, atom)
  b:refuse("it makes a string of " .. types.describe(atom), "use one of its fields, such as `id`, instead")
end

---@param b formic.Lowering
---@param value formic.Value
---@return formic.Value
function strings.tostring(b, value)
  return flow.divide(b, value, types.is_string, function(string)
    return { string }
  end, function(rest)
    return flow.split(b, rest, function(one, atom)
      if atom.id > types.NUMBER.id then
        refuse_to_show(b, atom)
      end
      return { atom == types.NUMBER and texts.of_number(b, one) or b:lift(tostring(atom.value)) }
    end)
  end)[1]
end

---As Lua's `tostring`, which gives whatever a `__tostring` does.
---@param b formic.Lowering
---@param value formic.Value
---@return formic.Value
function strings.shown(b, value)
  return metatables.unary(b, value, "__tostring", strings.tostring)
end

---Fails unless a value is a string, or a number, which Lua converts.
---@param b formic.Lowering
---@param value? formic.Value
---@param format string A message, with %s for the type it had.
---@return formic.Value
function strings.coerce(b, value, format)
  value = checks.expect_type(b, value, function(atom)
    if types.lua_type(atom) == "cdata" then
      refuse_to_show(b, atom)
    end
    return atom == types.NUMBER or types.is_string(atom)
  end, format)
  return strings.tostring(b, value)
end

---@param b formic.Lowering
---@param left formic.Value
---@param right formic.Value
---@return formic.Value
function strings.concatenate(b, left, right)
  local format = "attempt to concatenate a %s value"
  texts.methods(b)
  left = strings.coerce(b, left, format)
  return texts.join(b, left, strings.coerce(b, right, format))
end

---@param b formic.Lowering
---@param value formic.Value
---@return formic.Value
function strings.tonumber(b, value)
  for _, atom in ipairs(value.atoms) do
    if types.lua_type(atom) == "cdata" then
      b:refuse("it makes a number of " .. types.describe(atom), "use one of its fields, such as `id`, instead")
    end
  end
  value = texts.spelt(b, value)
  return values.select(b, values.test(b, value, types.is_number), values.narrow(value, types.is_number), values.none)
end

---@param b formic.Lowering
---@param conversion string Such as "%5.2f".
---@param value? formic.Value
---@return formic.Value
local function convert(b, conversion, value)
  local known, constant = types.known(value or values.none)
  local zeros, width = conversion:match("^%%(0?)(%d?%d?)[di]$")
  checks.fail_if(b, not value, "bad argument to 'format' (value expected)")
  ---@cast value -nil
  if known and type(constant) == "number" then
    local ok, text = pcall(string.format, conversion, constant)
    return ok and b:lift(text) or b:refuse_mistake(text)
  elseif conversion == "%s" then
    return strings.tostring(b, strings.shown(b, value))
  elseif not width and not conversion:find("^%%[-+0 ]?%d?%d?%.?%d?[efg]$") then
    b:refuse(("its format has `%s`"):format(conversion), "use %d, %s, %e, %f or %g")
  end
  local number = numbers.coerce(b, value, "bad argument to 'format' (number expected, got %s)")
  if not width then
    local is_short = conversion:sub(-1) ~= "f" or types.within(number, -1e80, 1e80)
    local longest = is_short and LONGEST_PRINTED or math.huge
    return texts.of(b, longest, b:emit("printed", { conversion, number.real }))
  end
  local least = tonumber(width) or 0
  local longest = number.whole and math.max(#("%d"):format(number.low), #("%d"):format(number.high)) or 20
  local text = b:emit("whole_text", { number.int or number.real, least, zeros == "0" })
  return texts.of(b, math.max(least, longest), text, longest < 10 and { number, format = conversion } or nil)
end

---The functions of `string` that compile, which are also a string's methods.
---@type table<string, fun(b: formic.Lowering, subject: formic.Value, ...: formic.Value): formic.Value>
strings.library = { len = texts.length }

function strings.library.format(b, subject, ...)
  local known, format = types.known(subject)
  if not known then
    b:refuse("its format is chosen at run time", "call string.format with a constant format in each case")
  end
  local result, from, taken = b:lift(""), 1, 0
  for first, conversion, stop in format:gmatch("()(%%[^%a%%]*.?)()") do
    taken = taken + (conversion == "%%" and 0 or 1)
    local piece = conversion == "%%" and b:lift("%") or convert(b, conversion, (select(taken, ...)))
    result, from = texts.join(b, texts.join(b, result, b:lift(format:sub(from, first - 1))), piece), stop
  end
  return texts.join(b, result, b:lift(format:sub(from)))
end

---@param b formic.Lowering
---@param place formic.Value Within a string.
---@param name string
---@return formic.Value whole
local function small_place(b, place, name)
  if types.only(place, "number") and place.whole and types.within(place, -FARTHEST, FARTHEST) then
    return place
  end
  b:allow_bail_out(
    ("it gives string.%s a place that may not be a small whole number"):format(name),
    "take it from an integer field or a `for` loop, or bound it with %"
  )
  local wrong = ("the place that string.%s is given must be a small whole number"):format(name)
  local number = checks.expect(b, place, types.is_number, function()
    return wrong
  end)
  local at = number.int or number.real
  checks.fail_if(b, b:negation(b:both(b:is_whole(at), b:is_within(at, -FARTHEST, FARTHEST))), wrong)
  return values.number(b:to_whole(at, -FARTHEST, FARTHEST))
end

---`string.byte` for one place.
---@param b formic.Lowering
---@param subject? formic.Value
---@param place? formic.Value
---@return formic.Values
function strings.byte(b, subject, place)
  subject = strings.coerce(b, subject, "bad argument #1 to 'byte' (string expected, got %s)")
  local at, length = small_place(b, place or values.number(1), "byte").int, texts.length(b, subject).int
  local index = b:select(b:compare(at, "<", 0), b:plus(length, at), b:plus(at, -1))
  return flow.branch(b, b:both(b:compare(index, ">=", 0), b:compare(index, "<", length)), function()
    return { values.number(b:emit_whole(0, 255, "byte", { texts.span(b, subject), index })) }
  end)
end

function strings.library.sub(b, subject, first, last)
  first = small_place(b, first or values.none, "sub")
  last = last and not types.only(last, "nil") and small_place(b, last, "sub") or values.number(-1)
  local known, text = types.known(subject)
  if known and first.constant and last.constant then
    return b:lift(text:sub(first.constant, last.constant))
  end
  local longest = math.min(
    texts.longest(subject),
    last.low >= 0 and last.high or math.huge,
    first.high < 0 and -first.low or math.huge
  )
  return texts.of(b, longest, b:emit("cut", { texts.span(b, subject), first.int, last.int }))
end

return strings
