-- Metatables, by LuaJIT's rules. A table's metatable is a value like any other, so it is nearly always known while
-- compiling, and then `a + b` or `a:length()` is only the call of a helper.
local checks = require("formic.compile.lower.checks")
local closures = require("formic.compile.lower.closures")
local comparisons = require("formic.compile.lower.comparisons")
local constants = require("formic.compile.lower.constants")
local flow = require("formic.compile.lower.flow")
local purity = require("formic.compile.lower.purity")
local tables = require("formic.compile.lower.tables")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local wording = require("formic.base.wording")

local LONGEST_CHAIN = 50

-- On LuaJIT these are called from a guard or from C, which takes up a level of the stack.
local INDIRECT = { __mod = true, __pow = true, __unm = true, __tostring = true }

local metatables = {}

---@param atom formic.Atom
---@return boolean
local function may_have_one(atom)
  return types.is_table(atom) and not tables.is_plain(atom)
end

---@param value formic.Value
---@return boolean may Whether it may be a table that has a metatable.
function metatables.may_have(value)
  for _, atom in ipairs(value.atoms) do
    if may_have_one(atom) then
      return true
    end
  end
  return false
end

---@param b formic.Lowering
---@param value formic.Value
---@param event string Such as "__add".
---@return formic.Value handler Nil for anything but a table.
function metatables.handler(b, value, event)
  return metatables.may_have(value)
      and flow.divide(b, value, may_have_one, function(table)
        return flow.divide(b, tables.metatable(b, table), types.is_present, function(metatable)
          return { tables.read(b, metatable, b:lift(event)) }
        end)
      end)[1]
    or values.none
end

---@param b formic.Lowering
---@param event string
---@param handler formic.Value
---@param ... formic.Value
---@return formic.Value[] result A list of one.
local function call(b, event, handler, ...)
  local arguments = { ... }
  return flow.split(b, handler, function(one, atom)
    if not closures.is_own(atom) then
      b:refuse("a metatable has a handler that is no function of the model's", "wrap it in a function of your own")
    end
    b.metamethods = b.metamethods + 1
    return { closures.call(b, one, arguments, { direct = not INDIRECT[event] })[1] or values.none }
  end)
end

---@param b formic.Lowering
---@param value formic.Value
---@param event string
---@param otherwise fun(value: formic.Value): formic.Value[] For a value that has no handler.
---@param use fun(handler: formic.Value, table: formic.Value): formic.Value[]?
---@return formic.Value[]
local function dispatch(b, value, event, otherwise, use)
  if not metatables.may_have(value) then
    return otherwise(value)
  end
  return flow.divide(b, value, may_have_one, function(table)
    return flow.divide(b, metatables.handler(b, table, event), types.is_present, function(handler)
      return use(handler, table)
    end, function()
      return otherwise(table)
    end)
  end, otherwise)
end

---@param b formic.Lowering
---@param object formic.Value
---@param key formic.Value It may be missing.
---@param depth integer
local function check_fallback(b, object, key, depth)
  for _, atom in ipairs(object.atoms) do
    if atom.sort == "frozen" and constants.is_parameters(b, atom.value) then
      local known, name = types.known(key)
      for _, each in ipairs(key.atoms) do
        known, name = known or each.value ~= nil, rawget(atom.value, each.value) == nil and each.value or name
      end
      b:refuse(
        known and "there is no parameter " .. wording.describe(name) or "it names a parameter at run time",
        wording.suggest(name, wording.names(atom.value))
      )
    end
  end
  if depth > LONGEST_CHAIN then
    b:refuse("a chain of `__index` or `__newindex` tables may have no end", "give each object its class directly")
  end
end

---@param b formic.Lowering
---@param handler formic.Value Of `__index` or `__newindex`.
---@return formic.Value
local function table_or_function(b, handler)
  return checks.expect(b, handler, function(atom)
    return types.is_table(atom)
      or types.is_function(atom)
      or b:refuse("`__index` or `__newindex` may be " .. types.describe(atom), "make it a table or a function")
  end, tostring)
end

---@param handler formic.Atom
---@return boolean is Whether it is the `__index` of a file's records, which finds a heading in any case.
local function is_of_records(handler)
  return handler.sort == "function" and purity.is_of_formats(handler.value)
end

---@param b formic.Lowering
---@param object formic.Value Records, and perhaps other tables, which it is not when this runs.
---@param key formic.Value One that the record lacks.
---@return formic.Value[]
local function read_records(b, object, key)
  local records = values.narrow(object, function(atom)
    local metatable = atom.sort == "frozen" and debug.getmetatable(atom.value)
    if atom.sort ~= "frozen" then
      b:refuse("it may take a table of its own for a file's record", "keep the two apart")
    end
    return metatable and type(metatable.__index) == "function" and purity.is_of_formats(metatable.__index)
  end)
  return flow.split(b, constants.as_constant(b, key), function(_, name)
    if name.sort == "text" then
      b:refuse("it names a record's column by a string that is made at run time", "choose among the columns with `if`")
    end
    return {
      constants.map(b, records, function(record)
        if rawget(record, name.value) == nil then
          return record[name.value]
        end
      end),
    }
  end)
end

---@param b formic.Lowering
---@param object formic.Value It is only ever a table.
---@param key formic.Value
---@param depth? integer
---@return formic.Value
function metatables.index(b, object, key, depth)
  local member = tables.read(b, object, key)
  if not (types.may_be(member, "nil") and metatables.may_have(object)) then
    return member
  end
  check_fallback(b, object, key, depth or 0)
  return flow.divide(b, member, types.is_present, function(present)
    return { present }
  end, function(none)
    return dispatch(b, object, "__index", function()
      return { none }
    end, function(handler, table)
      return flow.divide(b, table_or_function(b, handler), types.is_table, function(further)
        return { metatables.index(b, further, key, (depth or 0) + 1) }
      end, function(func)
        return flow.divide(b, func, is_of_records, function()
          return read_records(b, table, key)
        end, function(own)
          return call(b, "__index", own, table, key)
        end)
      end)
    end)
  end)[1]
end

---@param b formic.Lowering
---@param object formic.Value One table.
---@param key formic.Value
---@param value formic.Value
---@param write fun(object: formic.Value) Writes without asking a metatable.
---@param depth? integer
function metatables.assign(b, object, key, value, write, depth)
  local handler = object.atoms[1].sort ~= "frozen" and metatables.handler(b, object, "__newindex") or values.none
  local handled = values.test(b, handler, types.is_present)
  handled = handled and b:both(handled, b:negation(values.test(b, tables.read(b, object, key), types.is_present)))
  flow.branch(b, handled, function()
    check_fallback(b, object, key, depth or 0)
    flow.split(b, table_or_function(b, values.narrow(handler, types.is_present)), function(one, atom)
      if types.is_table(atom) then
        metatables.assign(b, one, key, value, write, (depth or 0) + 1)
      else
        call(b, "__newindex", one, object, key, value)
      end
    end)
  end, function()
    write(object)
  end)
end

---Arithmetic or `..`, for which the left operand's handler comes before the right one's.
---@param b formic.Lowering
---@param event string
---@param left formic.Value
---@param right formic.Value
---@param plain fun(left: formic.Value, right: formic.Value): formic.Value For operands that have no handler.
---@return formic.Value
function metatables.operate(b, event, left, right, plain)
  return dispatch(b, left, event, function(first)
    return dispatch(b, right, event, function(second)
      return { plain(first, second) }
    end, function(handler, table)
      for _, atom in ipairs(first.atoms) do
        if types.lua_type(atom) == "cdata" then
          b:refuse("it computes with " .. types.describe(atom), "use one of its fields instead")
        elseif types.is_string(atom) then
          texts.methods(b)
        end
      end
      return call(b, event, handler, first, table)
    end)
  end, function(handler, table)
    return call(b, event, handler, table, right)
  end)[1]
end

---@param b formic.Lowering
---@param value formic.Value
---@param event "__unm"|"__tostring"
---@param plain fun(b: formic.Lowering, value: formic.Value): formic.Value For one that has no handler.
---@return formic.Value
function metatables.unary(b, value, event, plain)
  return dispatch(b, value, event, function(rest)
    return { plain(b, rest) }
  end, function(handler, table)
    return call(b, event, handler, table, event == "__unm" and table or nil)
  end)[1]
end

---A comparison has a handler only if both operands are tables, and have the same one.
---@param b formic.Lowering
---@param event string
---@param left formic.Value
---@param right formic.Value
---@param otherwise fun(): formic.Operand
---@return formic.Operand condition
local function compare(b, event, left, right, otherwise)
  local handler = metatables.may_have(right) and metatables.handler(b, left, event) or values.none
  local handled = values.test(b, handler, types.is_present)
  handled = handled and b:both(handled, comparisons.equal(b, handler, metatables.handler(b, right, event)))
  if not handled then
    return otherwise()
  end
  local result = flow.branch(b, handled, function()
    local first, second = values.narrow(left, may_have_one), values.narrow(right, may_have_one)
    local given = call(b, event, values.narrow(handler, types.is_present), first, second)[1]
    return { values.boolean(values.test(b, given, types.is_truthy)) }
  end, function()
    return { values.boolean(otherwise()) }
  end)[1]
  return values.test(b, result, types.is_truthy)
end

---@param b formic.Lowering
---@param left formic.Value
---@param right formic.Value
---@return formic.Operand condition
function metatables.equal(b, left, right)
  local same = comparisons.equal(b, left, right)
  if not (metatables.may_have(left) and metatables.may_have(right)) then
    return same
  end
  local result = flow.branch(b, same, function()
    return { values.boolean(true) }
  end, function()
    return { values.boolean(compare(b, "__eq", left, right, function()
      return false
    end)) }
  end)[1]
  return values.test(b, result, types.is_truthy)
end

---@param b formic.Lowering
---@param left formic.Value
---@param operator string
---@param right formic.Value
---@return formic.Value
function metatables.order(b, left, operator, right)
  if operator:find(">") then -- Lua works out `a > b` as `b < a`
    left, right, operator = right, left, operator:gsub(">", "<")
  end
  local function plain()
    return values.test(b, comparisons.order(b, left, operator, right), types.is_truthy)
  end
  if operator == "<" then
    return values.boolean(compare(b, "__lt", left, right, plain))
  end
  return values.boolean(compare(b, "__le", left, right, function()
    return b:negation(compare(b, "__lt", right, left, function()
      return b:negation(plain())
    end))
  end))
end

return metatables
