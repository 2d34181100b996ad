-- The errors that compiled code raises, in the words of the `lua` back end.
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local flow = require("formic.compile.lower.flow")
local wording = require("formic.base.wording")

local IF_ID, NO_LIST = require("formic.language.errors").IF_ID, require("formic.language.sets").says.no_list

-- Stands in a message for a value that is known only at run time.
local SHOWN = "\1\2"

local checks = { SHOWN = SHOWN }

---@param b formic.Lowering
---@param condition formic.Operand
---@param message string
---@param ... formic.Operand Numbers or spans, each of which takes the place of a checks.SHOWN.
---@return any
function checks.fail_if(b, condition, message, ...)
  if condition then
    local fail = { condition, parts = {} }
    for _, shown in ipairs({ ... }) do
      local at = message:find(SHOWN, 1, true)
      if at then
        fail[#fail + 1], fail.parts[#fail], message = shown, message:sub(1, at - 1), message:sub(at + #SHOWN)
      end
    end
    fail.parts[#fail] = wording.of_views(message)
    b:emit("fail", fail)
  end
  return condition == true and b.stop()
end

---@param b formic.Lowering
---@param value formic.Value A number.
---@param message string With a checks.SHOWN for it.
function checks.fail_unless_finite(b, value, message)
  local finite = value.low ~= nil or not value.constant and b:emit("is_finite", { value.real })
  checks.fail_if(b, b:negation(finite), message, value.real)
end

---Fails, with a message that holds a string.
---@param b formic.Lowering
---@param condition formic.Operand
---@param message string
---@param span fun(): formic.Operand Lowered only on the way out.
function checks.fail_showing(b, condition, message, span)
  flow.branch(b, condition, function()
    checks.fail_if(b, true, message, span())
  end)
end

---@param b formic.Lowering
---@param value formic.Value
---@param atom formic.Atom What it is.
---@return string words, formic.Operand? shown How a message speaks of it.
local function described(b, value, atom)
  if atom.sort == "text" then
    return SHOWN, b:emit("span", { b:emit("text_shown", { b:emit("span", { value.text }) }) })
  elseif atom == types.NUMBER then
    return SHOWN, value.real
  end
  return types.describe(atom), nil
end

---Fails, with a message that shows some values.
---@param b formic.Lowering
---@param condition formic.Operand
---@param message fun(...: string): string
---@param ... formic.Value
function checks.fail_describing(b, condition, message, ...)
  local given = { ... }
  local function describe(place, words, shown)
    if not given[place] then
      return checks.fail_if(b, true, message(unpack(words)), unpack(shown))
    end
    flow.split(b, given[place], function(_, atom)
      local word, operand = described(b, given[place], atom)
      local more = { unpack(shown) }
      words[place], more[#more + 1] = word, operand
      describe(place + 1, words, more)
    end)
  end
  flow.branch(b, condition, function()
    describe(1, {}, {})
  end)
end

---@param b formic.Lowering
---@param format string A message, with %s for each of the two.
---@param x? formic.Value
---@param y? formic.Value
---@return formic.Value x, formic.Value y
function checks.expect_numbers(b, format, x, y)
  x, y = x or values.none, y or values.none
  local are_numbers = b:both(values.test(b, x, types.is_number), values.test(b, y, types.is_number))
  checks.fail_describing(b, b:negation(are_numbers), function(...)
    return format:format(...)
  end, x, y)
  return values.narrow(x, types.is_number), values.narrow(y, types.is_number)
end

---Fails unless a value is one of the things that pass a test.
---@param b formic.Lowering
---@param value? formic.Value
---@param test fun(atom: formic.Atom): any
---@param message fun(shown: string, atom: formic.Atom): string
---@return formic.Value
function checks.expect(b, value, test, message)
  value = value or values.none
  if #value.atoms == 1 and test(value.atoms[1]) then
    return value
  end
  local passing, failing = {}, {}
  for _, atom in ipairs(value.atoms) do
    table.insert(test(atom) and passing or failing, atom)
  end
  for i, atom in ipairs(failing) do
    local condition = i == #value.atoms or b:compare(value.tag, "==", atom.id)
    flow.branch(b, atom.sort ~= "text" or condition, function()
      local words, shown = described(b, value, atom)
      checks.fail_if(b, atom.sort == "text" or condition, message(words, atom), shown)
    end)
  end
  return failing[1] and values.restrict(value, passing) or value
end

---@param b formic.Lowering
---@param value? formic.Value
---@param test fun(atom: formic.Atom): any
---@param format string With a last %s for the value.
---@param ... string For those before it.
---@return formic.Value
function checks.expect_shown(b, value, test, format, ...)
  local words, count = { ... }, select("#", ...)
  return checks.expect(b, value, test, function(shown)
    words[count + 1] = shown
    return format:format(unpack(words))
  end)
end

---@param b formic.Lowering
---@param value? formic.Value
---@param test fun(atom: formic.Atom): any
---@param format string With %s for the Lua type that the value had.
---@return formic.Value
function checks.expect_type(b, value, test, format)
  return checks.expect(b, value, test, function(_, atom)
    return format:format(types.lua_type(atom))
  end)
end

---@param b formic.Lowering
---@param object formic.Value
---@return formic.Value
function checks.indexable(b, object)
  return checks.expect(b, object, function(atom)
    return atom.id > types.NUMBER.id
  end, function(_, atom)
    return ("attempt to index a %s value%s"):format(types.lua_type(atom), atom == types.NUMBER and IF_ID or "")
  end)
end

---@param b formic.Lowering
---@param value? formic.Value It is wanted as a list.
---@return formic.Value
function checks.no_set(b, value)
  return checks.expect(b, value, function(atom)
    return not types.is_set(atom)
  end, function()
    return NO_LIST
  end)
end

return checks
