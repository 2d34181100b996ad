-- The standard functions that translate: `math`, `bit` and a few of the base library.
local bit_library = require("formic.runtime.bits")
local flow = require("formic.compile.flow")
local maths = require("formic.runtime.maths")
local numbers = require("formic.compile.numbers")
local tables = require("formic.compile.tables")
local values = require("formic.compile.values")

---@alias formic.Builtin fun(unit: formic.Unit, arguments: formic.Value[]): formic.Value[]

---@type table<function, formic.Builtin>
local library = {}

local INT32 = 2 ^ 31

---Adds a function of numbers. With constant arguments it is simply called.
---@param func function
---@param name string
---@param least integer The arguments it needs.
---@param most number The arguments it reads.
---@param lower fun(unit: formic.Unit, ...: formic.Value): formic.Value, formic.Value?
local function numeric(func, name, least, most, lower)
  library[func] = function(unit, given)
    local arguments, constants = {}, {}
    for i = 1, math.max(least, math.min(most, #given)) do
      if i > least and most < math.huge and values.may_be(given[i], "nil") then
        unit:refuse("it passes %s an optional argument that may be nil", name)
      end
      arguments[i] = numbers.coerce(unit, given[i], name .. " needs a number, got %s")
      constants[#constants + 1] = arguments[i].constant
    end
    if #constants < #arguments then
      return { lower(unit, unpack(arguments)) }
    end
    local results = { func(unpack(constants)) }
    for i, result in ipairs(results) do
      results[i] = values.number(result)
    end
    return results
  end
end

for name in ("sin cos tan asin acos sinh cosh tanh exp log10"):gmatch("%S+") do
  numeric(maths[name], "math." .. name, 1, 1, function(unit, x)
    local bound = x.low and (name == "sin" or name == "cos") and 1 or nil
    return numbers.real(unit, bound and -bound, bound, "fm_%s(%s)", name, x.real)
  end)
end

local function atan(unit, y, x)
  return numbers.real(unit, nil, nil, x and "fm_atan2(%s, %s)" or "fm_atan(%s)", y.real, x and x.real)
end
numeric(maths.atan, "math.atan", 1, 2, atan)
numeric(maths.atan2, "math.atan2", 2, 2, atan)

numeric(maths.log, "math.log", 1, 2, function(unit, x, base)
  local code = base and "B == 2 ? fm_log2(X) : B == 10 ? fm_log10(X) : fm_log(X) / fm_log(B)" or "fm_log(X)"
  return numbers.real(unit, nil, nil, "%s", (code:gsub("[BX]", { B = base and base.real, X = x.real })))
end)

numeric(maths.pow, "math.pow", 2, 2, function(unit, a, b)
  return numbers.arithmetic(unit, "^", a, b)
end)

numeric(maths.sqrt, "math.sqrt", 1, 1, function(unit, x)
  local safe = numbers.within(x, 0, math.huge)
  return numbers.real(unit, safe and math.sqrt(x.low) or nil, safe and math.sqrt(x.high) or nil, "fmn_sqrt(%s)", x.real)
end)

numeric(maths.floor, "math.floor", 1, 1, numbers.floor)

numeric(maths.ceil, "math.ceil", 1, 1, function(unit, x)
  return numbers.arithmetic(unit, "-", values.number(0), numbers.floor(unit, numbers.negate(unit, x)))
end)

numeric(maths.abs, "math.abs", 1, 1, function(unit, x)
  local low, high = x.low and math.max(x.low, -x.high, 0), x.low and math.max(-x.low, x.high)
  if x.whole then
    return numbers.whole(unit, low, high, "%s < 0 ? -(int64_t)%s : %s", x.int, x.int, x.int)
  end
  return numbers.real(unit, low, high, "fmn_abs(%s)", x.real)
end)

numeric(maths.fmod, "math.fmod", 2, 2, function(unit, a, b)
  return numbers.real(unit, nil, nil, "fmn_fmod(%s, %s)", a.real, b.real)
end)

numeric(maths.modf, "math.modf", 1, 1, function(unit, x)
  local whole = numbers.real(unit, x.low and math.floor(x.low), x.high and math.ceil(x.high), "fmn_trunc(%s)", x.real)
  return whole, numbers.real(unit, nil, nil, "fmn_fraction(%s)", x.real)
end)

for name, factor in pairs({ deg = maths.deg(1), rad = maths.rad(1) }) do
  numeric(maths[name], "math." .. name, 1, 1, function(unit, x)
    return numbers.arithmetic(unit, "*", x, values.number(factor))
  end)
end

for name, operator in pairs({ min = "<", max = ">" }) do
  numeric(maths[name], "math." .. name, 1, math.huge, function(unit, a, ...)
    for _, b in ipairs(... and { ... } or { a }) do
      local low, high = a.low and b.low and math[name](a.low, b.low), a.low and b.low and math[name](a.high, b.high)
      if a.whole and b.whole then
        a = numbers.whole(unit, low, high, "%s %s %s ? %s : %s", a.int, operator, b.int, a.int, b.int)
      else
        a = numbers.real(unit, low, high, "fmn_%s(%s, %s)", name, a.real, b.real)
      end
    end
    return a
  end)
end

library[maths.random] = function(unit, arguments)
  return { require("formic.compile.verbs.draws").random(unit, arguments[1], arguments[2]) }
end

---@param value formic.Value
---@return string code The number as LuaJIT's `bit` takes it.
local function bits(value)
  local exact = value.whole and numbers.within(value, -2 ^ 51, 2 ^ 51)
  return exact and ("(uint32_t)%s"):format(value.int) or ("fmn_bits(fmn_floor(%s))"):format(value.real)
end

for name, operator in pairs({ band = " & ", bor = " | ", bxor = " ^ " }) do
  numeric(bit_library[name], "bit." .. name, 1, math.huge, function(unit, ...)
    local codes, low, high = {}, -INT32, INT32 - 1
    for i, value in ipairs({ ... }) do
      codes[i] = bits(value)
      if name == "band" and value.whole and numbers.within(value, 0, INT32 - 1) then
        low, high = 0, math.min(high, value.high)
      end
    end
    return numbers.whole(unit, low, high, "(int32_t)(%s)", table.concat(codes, operator))
  end)
end

for name, code in pairs({
  tobit = "A",
  bnot = "~A",
  bswap = "A << 24 | (A & 0xff00) << 8 | (A >> 8 & 0xff00) | A >> 24",
  lshift = "A << N",
  rshift = "A >> N",
  arshift = "(int32_t)A >> N",
  rol = "A << N | A >> (-N & 31)",
  ror = "A >> N | A << (-N & 31)",
}) do
  local count = code:find("N") and 2 or 1
  numeric(bit_library[name], "bit." .. name, count, count, function(unit, a, n)
    local parts = { A = "(" .. bits(a) .. ")", N = n and "(" .. bits(n) .. " & 31)" }
    return numbers.whole(unit, -INT32, INT32 - 1, "(int32_t)(%s)", (code:gsub("[AN]", parts)))
  end)
end

library[type] = function(unit, arguments)
  return flow.split(unit, arguments[1] or unit:refuse("type needs a value"), function(_, atom)
    return { unit:lift(values.lua_type(atom)) }
  end)
end

library[tonumber] = function(unit, arguments)
  if #arguments ~= 1 or not values.only(arguments[1], "number") then
    unit:refuse("tonumber translates only for a number")
  end
  return arguments
end

library[select] = function(unit, arguments)
  local _, which = values.known(arguments[1] or values.none)
  if which == "#" then
    return { values.number(#arguments - 1) }
  elseif not require("formic.text").is_whole(which, 1, 250) then
    unit:refuse("select needs a constant")
  end
  return { unpack(arguments, which + 1) }
end

library[require("formic.runtime.loader").globals.table.insert] = function(unit, arguments)
  return flow.split(unit, arguments[1] or values.none, function(_, atom)
    if #arguments ~= 2 or atom.sort ~= "table" then
      unit:refuse("table.insert translates only at the end of a list made in the callback")
    end
    tables.append(unit, atom, nil, arguments[2])
  end)
end

library[unpack] = function(unit, arguments)
  return flow.split(unit, arguments[1] or values.none, function(_, atom)
    if #arguments > 1 or tables.grows(atom) or atom.sort ~= "table" and atom.sort ~= "frozen" then
      unit:refuse("unpack translates only for a whole table")
    end
    local results = {}
    for i = 1, tables.length(unit, atom).constant do
      results[i] = tables.read(unit, atom, values.number(i))
    end
    return results
  end)
end

---@param unit formic.Unit
---@param message? formic.Value
---@param default? string
---@return string
local function fixed_message(unit, message, default)
  local atom = message and values.only(message, "string")
  return atom and atom.value or not message and default or unit:refuse("an error's message must be a constant string")
end

library[error] = function(unit, arguments)
  if arguments[2] then
    unit:refuse("error with a level needs Lua's stack")
  end
  return unit:fail_if(true, "%s", fixed_message(unit, arguments[1]))
end

library[assert] = function(unit, arguments)
  local message = fixed_message(unit, arguments[2], "assertion failed!")
  local checked = unit:expect(arguments[1] or values.none, values.is_truthy, function()
    return message
  end)
  return { checked, unpack(arguments, 2) }
end

return library
