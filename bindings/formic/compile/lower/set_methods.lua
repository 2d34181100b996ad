-- What the rows of the verbs may do with a set: loop over it, make a value of it, or call one of its methods.
local candidates = require("formic.compile.lower.set_candidates")
local choices = require("formic.compile.lower.set_choices")
local flow = require("formic.compile.lower.flow")
local geometry = require("formic.compile.lower.set_geometry")
local keys = require("formic.compile.lower.set_keys")
local set_lists = require("formic.compile.lower.set_lists")
local set_values = require("formic.compile.lower.set_values")
local sets = require("formic.compile.lower.sets")
local totals = require("formic.compile.lower.set_totals")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local methods = {}

---@param b formic.Lowering
---@param value formic.Value Only ever a set.
---@param use fun(set: formic.Chain): formic.Value[]?
---@return formic.Value[]
local function using(b, value, use)
  return set_values.open(b, value, function(set)
    return candidates.use(b, set, function()
      return use(set)
    end)
  end)
end

---@param b formic.Lowering
---@param value formic.Value Only ever a set.
---@param round formic.Round
function methods.loop(b, value, round)
  using(b, value, function(set)
    sets.each(b, sets.simplified(set, false), round)
  end)
end

---@param set formic.Chain
---@param test? formic.Value|formic.FieldRef As the sort `filter` gives it,
---@param wanted? formic.Value with this.
---@return formic.Chain
local function narrowed(set, test, wanted)
  return sets.with(set, test and { form = wanted and sets.FIELD or sets.TEST, true, test, wanted })
end

---What a verb that gives a set comes to.
---@param b formic.Lowering
---@param round? formic.Round Of the `for` that the call stands in.
---@param set formic.Chain
---@param test? formic.Value A function.
---@return formic.Value[]?
function methods.give(b, round, set, test)
  if round then
    return sets.each(b, sets.simplified(narrowed(set, test), false), round)
  end
  return { set_values.make(b, narrowed(candidates.fix(b, set), test)) }
end

---@param name string
---@return formic.SetMethod
local function final(name)
  return totals[name] or choices[name] or set_lists.methods[name]
end

---A final method, for a verb that has been given a function as its test or its key.
---@param b formic.Lowering
---@param name string
---@param set formic.Chain
---@param test? formic.Value|formic.FieldRef As the sort `filter` gives it,
---@param wanted? formic.Value with this.
---@param key? any A function, a formic.FieldRef, or what else the method takes.
---@return formic.Value[]
function methods.finish(b, name, set, test, wanted, key)
  key = type(key) == "table" and key.field and b:lift(key.field.name) or key
  return final(name)(b, sets.simplified(narrowed(set, test, wanted), true), key)
end

---@param b formic.Lowering
---@param round? formic.Round Of the `for` that the call stands in.
---@param name string
---@param value formic.Value One set.
---@param first? formic.Value
---@param second? formic.Value
---@return formic.Value[]
function methods.stage(b, round, name, value, first, second)
  local function give(set)
    if round then
      return candidates.use(b, set, function()
        sets.each(b, sets.simplified(set, false), round)
      end)
    end
    return { set_values.make(b, set) }
  end
  return set_values.open(b, value, function(set)
    if name == "where" then
      return keys.test(b, set, name, first or values.none, second or values.none, true, give)
    end
    local source, argument = set[1], first or values.none
    local stage = source.form.stage and source.form.stage(b, name, argument, unpack(source))
    return give(sets.with(set, stage or geometry.stages[name](b, set, argument)))
  end)
end

---@param b formic.Lowering
---@param set formic.Chain
---@param name "count"|"any"|"all"
---@param test formic.Value
---@param value formic.Value
---@return formic.Value[]
local function ask(b, set, name, test, value)
  local function answer(passing)
    local results = totals[name == "count" and name or "any"](b, sets.simplified(passing, true))
    return name == "all" and { values.boolean(b:negation(values.test(b, results[1], types.is_truthy))) } or results
  end
  local is_optional = name == "count" or name == "any" and not set[1].form.plain
  return flow.divide(b, test, function(atom)
    return is_optional and atom == types.NIL
  end, function()
    return answer(set)
  end, function(given)
    return keys.test(b, set, name, given, value, name ~= "all", answer)
  end)
end

---@param b formic.Lowering
---@param name string Of a final method.
---@param value formic.Value One set.
---@param first? formic.Value
---@param second? formic.Value
---@return formic.Value[]
function methods.final(b, name, value, first, second)
  return using(b, value, function(set)
    if name == "count" or name == "any" or name == "all" then
      return ask(b, set, name, first or values.none, second or values.none)
    elseif name == "sample" or name == "shuffled" or name == "pick" and not first then
      return final(name)(b, sets.simplified(set, true), first)
    end
    return keys.key(b, set, name, first or values.none, name ~= "values" and name ~= "tally", function(key, ref)
      return final(name)(b, sets.simplified(set, true), key, ref)
    end)
  end)
end

return methods
