-- The verbs that draw random numbers.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local wording = require("formic.base.wording")

local NO_PROBABILITY = "p in chance(p) must be from 0 to 1, got %s; 30%% is 0.3, and `world:random() < p` takes any p"

local drawn, tobit = require("formic.language.results").number, bit.tobit

---@param on formic.Receiver
---@param a? number
---@param b number
---@return number
local function random(on, _, a, b)
  if not a then
    return (C.fm_random(on.context))
  elseif tobit(a) == a and tobit(b) == b and a <= b and b - a < 2 ^ 30 then
    return a + C.fmi_random_below(on.context, tobit(b) - tobit(a) + 1)
  end
  return (drawn(C.fmi_random_between(on.context, a, b)))
end

---@param b formic.Toolkit
---@param first? formic.Value
---@param last? formic.Value
---@return formic.Value[]
local function lower_random(b, _, first, last)
  if not (first and last) then
    return { b:real(0, 1 - 2 ^ -53, "unit", { b:emit("draw") }) }
  end
  local high = math.min(math.floor(last.high or math.huge), 2 ^ 53)
  local low = math.min(math.max(math.ceil(first.low or -math.huge), -2 ^ 53), high)
  local number
  if first.whole and last.whole and first.high <= last.low then
    local span =
      b:emit("subtract", { last.int, first.int, type = "i64", low = last.low - first.high, high = high - low })
    local count = first.constant and last.constant and high - low < 2 ^ 53 and high - low + 1 or b:plus(span, 1)
    number = b:whole(low, high, "add", { first.int, b:emit_whole(0, high - low, "below", { b:emit("draw"), count }) })
  else
    number = b:whole(low, high, "to_whole", { b:emit("between", { first.real, last.real }) })
  end
  return { b:drawn(number, last.bound) }
end

---With bounds that are sure to do, it is a plain draw and the arithmetic of fmi_uniform, which the passes see through.
---@param b formic.Toolkit
---@param low formic.Value
---@param high formic.Value
---@return formic.Value[]
local function lower_uniform(b, _, low, high)
  if not (low.high and high.low and low.high <= high.low and high.high - low.low < math.huge) then
    return { b:real(low.low, high.high, "uniform", { low.real, high.real }) }
  end
  local span = b:arithmetic("-", high, low)
  local part = b:real(nil, nil, "multiply", { span.real, lower_random(b)[1].real })
  -- Rounding can reach the upper bound, unless it does not for the greatest draw.
  local most = low.constant and high.constant and low.constant + span.constant * (1 - 2 ^ -53)
  if most and most < high.constant then
    return { b:real(low.low, most, "add", { low.real, part.real }) }
  end
  local sum = b:real(nil, nil, "add", { low.real, part.real }).real
  return { b:real(low.low, high.high, "select", { b:emit("less", { sum, high.real }), sum, low.real }) }
end

---@param b formic.Toolkit
---@param cell formic.Operand Or less than 0.
---@return formic.Value[]
local function place_or_nil(b, cell)
  return b:branch(b:compare(cell, ">=", 0), function()
    return { b.space.coordinates(b, cell) }
  end, function()
    return { b.none }
  end)
end

---The row of a distribution that the core has as a public function of the same name, which checks its parameters.
---@param name string
---@param names string[] Of its parameters.
---@param result string
---@param summary string
---@param range? fun(b: formic.Toolkit, draw: table, first: formic.Value): formic.Value Emits it, with its bounds.
---@return table
local function distribution(name, names, result, summary, range)
  local parameters, symbol = {}, "fm_" .. name
  for i, each in ipairs(names) do
    parameters[i] =
      { name = each, sort = "number", what = ("%s in %s(%s)"):format(each, name, table.concat(names, ", ")) }
  end
  local function of_one(on, _, a)
    return (drawn(C[symbol](on.context, a)))
  end
  local function of_two(on, _, a, b)
    return (drawn(C[symbol](on.context, a, b)))
  end
  return {
    name = name,
    of = "world",
    parameters = parameters,
    results = { result },
    summary = summary,
    on_device = true,
    run = names[2] and of_two or of_one,
    lower = function(b, _, first, second)
      local draw = { first.real, second and second.real }
      return { range and range(b, draw, first) or b:real(nil, nil, name, draw) }
    end,
  }
end

---@param b formic.Toolkit
---@param draw table
---@param trials formic.Value
---@return formic.Value
local function lower_binomial(b, draw, trials)
  local most = math.max(math.min(math.floor(trials.high or math.huge), 2 ^ 53), 0)
  return b:whole(0, most, "to_whole", { b:emit("binomial", draw) })
end

---@param b formic.Toolkit
---@param draw table
---@return formic.Value
local function lower_beta(b, draw)
  return b:real(0, 1, "beta", draw)
end

return {
  {
    name = "random",
    of = "world",
    parameters = { { sort = "range" } },
    results = { "value: number" },
    summary = "In [0, 1); or a whole number from a to b, or from 1 if b is left out. `math.random` is the same stream.",
    on_device = true,
    run = random,
    lower = lower_random,
  },
  {
    name = "random",
    of = "math",
    parameters = { { sort = "range" } },
    results = { "value: number" },
    summary = "As `world:random`.",
    run = random,
    lower = lower_random,
  },
  {
    name = "chance",
    of = "world",
    parameters = { { name = "p", sort = "number", what = "p in chance(p)" } },
    results = { "happens: boolean" },
    summary = "True with probability `p`, as `world:random() < p` is. A `p` outside 0 to 1 is an error.",
    on_device = true,
    run = function(on, _, p)
      if not (p >= 0 and p <= 1) then
        errors.fail(NO_PROBABILITY, wording.describe(p))
      end
      return C.fm_random(on.context) < p
    end,
    lower = function(b, _, p)
      b:fail_if(b:negation(b:is_within(p.real, 0, 1)), NO_PROBABILITY:format(b.SHOWN), p.real)
      return { b.boolean(b:compare(lower_random(b)[1].real, "<", p.real)) }
    end,
  },
  {
    name = "uniform",
    of = "world",
    parameters = {
      { name = "a", sort = "number", what = "a in uniform(a, b)" },
      { name = "b", sort = "number", what = "b in uniform(a, b)" },
    },
    results = { "value: number" },
    summary = "In [a, b).",
    on_device = true,
    run = function(on, _, a, b)
      return (drawn(C.fmi_random_uniform(on.context, a, b)))
    end,
    lower = lower_uniform,
  },
  {
    name = "normal",
    of = "world",
    parameters = {
      { name = "mean", sort = "number", what = "the mean" },
      { name = "sd", sort = "number", what = "the standard deviation" },
    },
    results = { "value: number" },
    summary = "From a normal distribution.",
    on_device = true,
    run = function(on, _, mean, sd)
      return (drawn(C.fmi_random_normal(on.context, mean, sd)))
    end,
    lower = function(b, _, mean, sd)
      return { b:real(nil, nil, "normal", { mean.real, sd.real }) }
    end,
  },
  distribution("lognormal", { "mu", "sigma" }, "value: number", "`math.exp(world:normal(mu, sigma))`."),
  distribution("exponential", { "mean" }, "value: number", "A waiting time. The mean is 1 over the rate."),
  distribution("gamma", { "shape", "scale" }, "value: number", "Its mean is `shape * scale`. Either may be 0."),
  distribution("beta", { "a", "b" }, "value: number", "From 0 to 1, with the mean `a / (a + b)`.", lower_beta),
  distribution("poisson", { "mean" }, "count: integer", "A count of events. It is as quick for any mean."),
  distribution(
    "binomial",
    { "n", "p" },
    "count: integer",
    "How many of `n` trials succeed, each with probability `p`. It is as quick for any `n` up to 2^53.",
    lower_binomial
  ),
  {
    name = "random_empty",
    of = "world",
    callers = "looking",
    results = { "x: integer", "y: integer" },
    third = "z: integer",
    summary = "`x, y` of a cell free of solids and rock, or nil.",
    run = function(on)
      local cell = C.fmi_random_empty(on.context)
      if cell < 0 then
        return nil
      end
      return on.space.coordinates(cell)
    end,
    lower = function(b)
      return place_or_nil(b, b:emit("random_empty"))
    end,
  },
  {
    name = "random_empty",
    of = "entity",
    callers = "looking",
    parameters = { { sort = "radius" } },
    results = { "x: integer?", "y: integer" },
    third = "z: integer",
    summary = "`x, y` of a cell within `r` that is free of solids and rock, or nil.",
    has_manhattan = true,
    run = function(on, slot, radius, manhattan)
      local cell = C.fmi_random_empty_near(on.context, on.pointer, slot, radius, manhattan)
      if cell >= 0 then
        return on.space.coordinates(cell)
      elseif cell ~= C.FM_NONE then
        errors.fail_core()
      end
      return nil
    end,
    lower = function(b, self, radius, manhattan)
      local near = { self.ref, b:radius(radius).real, asker = self.atoms[1].kind, manhattan = manhattan }
      return place_or_nil(b, b:emit("random_empty_near", near))
    end,
  },
}
