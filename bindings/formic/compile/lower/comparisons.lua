-- `==`, `<` and their like, for values of any type. metatables.lua sees to handlers.
local checks = require("formic.compile.lower.checks")
local flow = require("formic.compile.lower.flow")
local numbers = require("formic.compile.lower.numbers")
local rereads = require("formic.compile.lower.rereads")
local texts = require("formic.compile.lower.texts")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local comparisons = {}

local WITH_PAYLOAD = { number = true, entity = true, link = true, cell = true, step = true }
local UNORDERED = { ["nil"] = true, boolean = true, string = true, table = true }

---Fails in Lua's words, unless both are numbers.
---@param b formic.Lowering
---@param left formic.Value Of a `<` or a `<=`. The two are not both strings.
---@param right formic.Value
---@return formic.Value left, formic.Value right
local function ordered_numbers(b, left, right)
  local function is(value, name)
    return values.test(b, value, function(atom)
      return types.lua_type(atom) == name
    end)
  end
  local function unordered(value)
    local names = {}
    for _, atom in ipairs(value.atoms) do
      local name = types.lua_type(atom)
      names[#names + 1], names[name] = UNORDERED[name] and not names[name] and name or nil, true
    end
    return names
  end
  for _, first in ipairs(unordered(left)) do
    for _, second in ipairs(unordered(right)) do
      local format = first == second and "attempt to compare two %s values" or "attempt to compare %s with %s"
      local strings = first == "string" and second == "string"
      checks.fail_if(b, not strings and b:both(is(left, first), is(right, second)), format:format(first, second))
    end
  end
  left = numbers.expect(b, left, "attempt to compare %s with number")
  return left, numbers.expect(b, right, "attempt to compare number with %s")
end

---@param b formic.Lowering
---@param left formic.Value
---@param operator "<"|"<="
---@param right formic.Value
---@return formic.Value
function comparisons.order(b, left, operator, right)
  local strings = b:both(values.test(b, left, types.is_string), values.test(b, right, types.is_string))
  return flow.branch(b, strings, function()
    local first = texts.span(b, values.narrow(left, types.is_string))
    local second = texts.span(b, values.narrow(right, types.is_string))
    if type(first) == "string" and type(second) == "string" then
      return { values.boolean(first < second or operator == "<=" and first == second) }
    end
    return { values.boolean(b:compare(b:emit("compare_texts", { first, second }), operator, 0)) }
  end, function()
    local first, second = ordered_numbers(b, left, right)
    return { values.boolean(numbers.compare(b, first, operator, second)) }
  end)[1]
end

---@param atom formic.Atom
---@return boolean
local function has_payload(atom)
  return WITH_PAYLOAD[atom.sort] or atom.pooled
end

---@param b formic.Lowering
---@param p formic.Atom
---@param q formic.Atom
---@param left formic.Value
---@param right formic.Value
---@return formic.Operand condition That the values are equal, given that they are those atoms.
local function same_payload(b, p, q, left, right)
  if p.sort == "entity" and q.sort == "number" then
    local slot = b:select(#left.atoms == 1 or b:compare(left.tag, "==", p.id), left.ref, 0)
    return b:compare(b:emit("id", { slot, kind = p.kind }), "==", right.real)
  elseif p.sort == "number" and q.sort == "entity" then
    return same_payload(b, q, p, right, left)
  elseif p.sort ~= q.sort then
    return false
  elseif p.sort == "number" then
    return numbers.compare(b, left, "==", right)
  elseif p.sort == "step" then
    b:refuse("it compares two steps of a path", "compare their `x` and `y`")
  end
  return (p == q or not p.pooled and p.kind == q.kind) and b:compare(left.ref, "==", right.ref)
end

---@param b formic.Lowering
---@param left formic.Value
---@param right formic.Value
---@return formic.Operand condition That they are the same one of the things that a tag tells all about.
local function same_tag(b, left, right)
  local in_right = {}
  for _, atom in ipairs(right.atoms) do
    in_right[atom] = not has_payload(atom) and atom.sort ~= "text" and atom.sort ~= "array"
  end
  local shared, alone = 0, true
  for _, atom in ipairs(left.atoms) do
    shared, alone = shared + (in_right[atom] and 1 or 0), alone and in_right[atom] ~= false
  end
  local function is_shared(atom)
    return in_right[atom]
  end
  return shared > 0 and b:both(b:compare(left.tag, "==", right.tag), alone or values.test(b, left, is_shared))
end

---@param b formic.Lowering
---@param left formic.Value
---@param right formic.Value
---@return formic.Operand condition It is false for an array, whose contents array_reads.lua compares.
function comparisons.equal(b, left, right)
  rereads.check_compared(b, left, right)
  local equal, made = same_tag(b, left, right), {}
  for side, value in ipairs({ left, right }) do
    local may_be_made = types.may_be(value, "table") or types.may_be(value, "closure") or types.may_be(value, "heap")
    for _, atom in ipairs(may_be_made and value.atoms or {}) do
      made[side] = made[side] or types.is_function(atom) and not atom.value
      made.kept = made.kept or types.is_kept_function(atom)
      made[-side] = made[-side] or types.is_set(atom)
    end
  end
  if made[-1] and made[-2] then
    b:refuse("it compares two sets", "compare their `count`, or what another method gives")
  end
  if made[1] and made[2] and made.kept then -- one function may have been kept twice, as two tables
    b:refuse("it compares functions that it has made and stored", "compare a name or a number instead")
  end
  local function is(value, atom)
    return #value.atoms == 1 or b:compare(value.tag, "==", atom.id)
  end
  for _, p in ipairs(left.atoms) do
    for _, q in ipairs(has_payload(p) and right.atoms or {}) do
      local same = has_payload(q) and same_payload(b, p, q, left, right)
      equal = b:either(equal, same and b:both(b:both(is(left, p), is(right, q)), same) or false)
    end
  end
  local strings = (left.text or right.text) ~= nil
    and b:both(values.test(b, left, types.is_string), values.test(b, right, types.is_string))
  if strings then
    local text, other = left.text and left or right, left.text and right or left
    equal = b:either(equal, b:both(strings, b:emit("same_text", { texts.span(b, text), texts.span(b, other) })))
  end
  return equal
end

return comparisons
