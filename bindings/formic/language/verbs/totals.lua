-- The verbs that count or add up a whole kind, or all the cells.
local C = require("formic.base.ffi")
local narrow, type = require("formic.language.sets").narrow, type

local FILTER = { sort = "filter", optional = true }
local SUM = { { sort = "any_kind" }, { sort = "summable_field" }, FILTER }

---@param on formic.Receiver
---@param kind any Nil for the cells.
---@param column? formic.Column|function
---@param wanted? number
---@return any set Of those that pass the filter.
local function passing(on, kind, column, wanted)
  on.fetch()
  return (narrow(on.views(kind or on.cells).each(), column, wanted))
end

---@param summed formic.Column|string|function
---@param column? formic.Column|function
---@return boolean needs Whether it is more than the core can add up.
local function needs_set(summed, column)
  return type(summed) ~= "cdata" or type(column) == "function"
end

---@param summed formic.Column|string|function
---@return string|function
local function key_of(summed)
  return type(summed) == "cdata" and summed.field.name or summed --[[@as any]]
end

---@param on formic.Receiver
---@param kind any Nil for the cells.
---@param column? formic.Column
---@param wanted? number
---@return integer
local function count(on, _, kind, column, wanted)
  if not column then
    return kind._pointer.live
  elseif type(column) == "function" then
    return (passing(on, kind, column):count())
  end
  return (C.fmi_total_count(on.context, kind and kind._pointer, column.pointer, wanted))
end

---@param on formic.Receiver
---@param kind any Nil for the cells.
---@param summed formic.Column
---@param column? formic.Column
---@param wanted? number
---@return number
local function sum(on, _, kind, summed, column, wanted)
  if needs_set(summed, column) then
    return (passing(on, kind, column, wanted):sum(key_of(summed)))
  elseif not column then
    return (C.fmi_total_sum(on.context, kind and kind._pointer, summed.pointer))
  end
  return (C.fmi_total_sum_where(on.context, kind and kind._pointer, summed.pointer, column.pointer, wanted))
end

---@param b formic.Toolkit
---@param kind? formic.KindDeclaration Nil for the cells.
---@param field? formic.FieldRef
---@param wanted? formic.Value
---@return formic.Value[]
local function lower_count(b, _, kind, field, wanted)
  if kind and not field then
    return { b:whole(0, kind.capacity, "population", { kind = kind }) }
  elseif not wanted then
    return b:finish_set("count", b.sources.each(b, kind), field)
  end
  return b:fold(b:filtered({ source = kind and "kind" or "cells", kind = kind }, field, wanted), "count")
end

---@param summed formic.FieldRef|formic.Value
---@param field? formic.FieldRef|formic.Value
---@return boolean needs_loop Whether either is more than a field, which is all that the core can go by.
local function needs_loop(summed, field)
  return not summed.field or field ~= nil and not field.field
end

---@param b formic.Toolkit
---@param kind? formic.KindDeclaration Nil for the cells.
---@param summed any A formic.FieldRef, or a key.
---@param field? any A formic.FieldRef, or a test.
---@param wanted? formic.Value
---@return formic.Value[]
local function lower_sum(b, _, kind, summed, field, wanted)
  if needs_loop(summed, field) then
    return b:finish_set("sum", b.sources.each(b, kind), field, wanted, summed)
  end
  local all = { source = kind and "kind" or "cells", kind = kind, placed = summed.axis and kind }
  return b:fold(b:filtered(all, field, wanted), "sum", summed)
end

return {
  {
    name = "count",
    of = "world",
    callers = "looking",
    parameters = { { sort = "any_kind" }, { sort = "filter", optional = true } },
    results = { "count: integer" },
    summary = "How many are alive.",
    on_device = true,
    run = count,
    lower = lower_count,
  },
  {
    name = "sum",
    of = "world",
    callers = "looking",
    parameters = SUM,
    results = { "sum: number" },
    summary = "Of a [key](sets.md#keys-and-tests). True counts as 1.",
    on_device = "unfiltered",
    run = sum,
    lower = lower_sum,
  },
  {
    name = "mean",
    of = "world",
    callers = "looking",
    parameters = SUM,
    results = { "mean: number" },
    summary = "`sum` over `count`. The mean of nobody is NaN.",
    on_device = "unfiltered",
    run = function(on, self, kind, summed, column, wanted)
      if needs_set(summed, column) then
        return (passing(on, kind, column, wanted):mean(key_of(summed)))
      end
      return sum(on, self, kind, summed, column, wanted) / count(on, self, kind, column, wanted)
    end,
    lower = function(b, self, kind, summed, field, wanted)
      if needs_loop(summed, field) then
        return b:finish_set("mean", b.sources.each(b, kind), field, wanted, summed)
      end
      local total = lower_sum(b, self, kind, summed, field, wanted)[1]
      return { b:arithmetic("/", total, lower_count(b, self, kind, field, wanted)[1]) }
    end,
  },
  {
    name = "count_cells",
    of = "world",
    callers = "looking",
    parameters = { { sort = "filter" } },
    results = { "count: integer" },
    summary = "How many cells pass.",
    on_device = true,
    run = function(on, self, column, wanted)
      return (count(on, self, nil, column, wanted))
    end,
    lower = function(b, self, field, wanted)
      return lower_count(b, self, nil, field, wanted)
    end,
  },
  {
    name = "sum_cells",
    of = "world",
    callers = "looking",
    parameters = { { sort = "summable_field" }, FILTER },
    results = { "sum: number" },
    summary = "As `sum`, over the cells.",
    on_device = "unfiltered",
    run = function(on, self, summed, column, wanted)
      return (sum(on, self, nil, summed, column, wanted))
    end,
    lower = function(b, self, summed, field, wanted)
      return lower_sum(b, self, nil, summed, field, wanted)
    end,
  },
}
