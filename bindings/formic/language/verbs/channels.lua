-- The verbs of channels and rally fields.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local results = require("formic.language.results")

local checked, outcome = results.number, results.outcome

---@param on formic.Receiver
---@param first number
---@return number, number, number?
local function vector(on, first)
  if on.space.depth then
    return checked(first), on.context.second, on.context.third
  end
  return checked(first), on.context.second
end

---@param on formic.Receiver
---@param first number
---@return number, number?, number?
local function value_of(on, first)
  if on.rally then
    return vector(on, first)
  end
  return (checked(first))
end

---@param instruction table
---@param ... formic.Value? Those of a missing axis are nil.
---@return table instruction With those as further operands.
local function with_reals(instruction, ...)
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    instruction[#instruction + 1] = value and value.real
  end
  return instruction
end

local NO_GRADIENT = "%s holds vectors, so it has no gradient; use sample"

---@param op string
---@return function lower
local function reading(op)
  return function(b, self, ...)
    local channel = b:declaration(self.atoms[1])
    b:fail_if(op == "gradient" and channel.rally or false, NO_GRADIENT:format(b.describe(self.atoms[1])))
    local read, parts = with_reals({ channel = channel, results = {} }, ...), {}
    for i = 2, (channel.rally or op == "gradient") and #b.space.axes or 1 do
      read.results[i - 1] = b.result("f64", -1e60, 1e60)
      parts[i] = b.number(read.results[i - 1])
    end
    parts[1] = b:real(-1e60, 1e60, op, read)
    return parts
  end
end

return {
  {
    name = "deposit",
    of = "channel",
    callers = "depositing",
    parameters = { { sort = "point" }, { sort = "amount" } },
    results = { "done: boolean?" },
    summary = "An action on a cell, refused on rock and outside. A rally field takes `vx, vy`. "
      .. "With a `radius`, it is shared among the floor cells in reach.",
    buffered = true,
    fails_later = true,
    run = function(on, _, x, y, z, amount, amount_y, amount_z)
      local done = outcome(on, C.fmi_deposit(on.context, on.number, x, y, z or 0, amount, amount_y, amount_z))
      if on.context.mode == C.FMI_CELL_RULE then
        return nil
      end
      return done
    end,
    lower = function(b, self, x, y, z, amount, amount_y, amount_z)
      return b:for_actor(function(actor)
        local deposit = with_reals({ kind = actor and actor.atoms[1].kind }, x, y, z, amount, amount_y, amount_z)
        deposit.channel = b:declaration(self.atoms[1])
        return b:outcome(b:emit("deposit", deposit))
      end)
    end,
  },
  {
    name = "sample",
    of = "channel",
    callers = "looking",
    parameters = { { sort = "point" } },
    results = { "value: number", "vy: number" },
    third = "vz: number",
    summary = "0 outside. A rally field gives a number for each axis.",
    run = function(on, _, x, y, z)
      return value_of(on, C.fmi_channel_sample(on.context, on.number, x, y, z or 0))
    end,
    lower = reading("sample"),
  },
  {
    name = "gradient",
    of = "channel",
    callers = "looking",
    parameters = { { sort = "point" } },
    results = { "dx: number", "dy: number" },
    third = "dz: number",
    summary = "`(E - W) / 2, (S - N) / 2`, where rock or the outside counts as the cell itself.",
    run = function(on, _, x, y, z)
      if on.rally then
        errors.fail(NO_GRADIENT, on.label)
      end
      return vector(on, C.fmi_channel_gradient(on.context, on.number, x, y, z or 0))
    end,
    lower = reading("gradient"),
  },
  {
    name = "total",
    of = "channel",
    callers = "looking",
    results = { "total: number", "vy: number" },
    third = "vz: number",
    summary = "A rally field gives a number for each axis.",
    run = function(on)
      return value_of(on, C.fmi_channel_total(on.context, on.number))
    end,
    lower = reading("channel_total"),
  },
}
