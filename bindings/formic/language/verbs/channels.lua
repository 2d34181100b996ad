-- The verbs of channels and rally fields.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local results = require("formic.language.results")

local checked, outcome = results.number, results.outcome

---@param on formic.Receiver
---@param first number
---@return number, number?
local function one_or_two(on, first)
  if on.rally then
    return checked(first), on.context.second
  end
  return (checked(first))
end

local NO_GRADIENT = "%s holds vectors, so it has no gradient; use sample"

---@param op string
---@return function lower
local function reading(op)
  return function(b, self, x, y)
    local channel = b:declaration(self.atoms[1])
    b:fail_if(op == "gradient" and channel.rally or false, NO_GRADIENT:format(b.describe(self.atoms[1])))
    local second = (channel.rally or op == "gradient") and b.result("f64", -1e60, 1e60) or nil
    local first = b:real(-1e60, 1e60, op, { x and x.real, y and y.real, channel = channel, results = { second } })
    return { first, second and b.number(second) }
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
    run = function(on, _, x, y, _, amount, amount_y)
      local done = outcome(on, C.fmi_deposit(on.context, on.number, x, y, 0, amount, amount_y, 0))
      if on.context.mode == C.FMI_CELL_RULE then
        return nil
      end
      return done
    end,
    lower = function(b, self, x, y, _, amount, amount_y)
      return b:for_actor(function(actor)
        local deposit = { x.real, y.real, amount.real, amount_y.real, kind = actor and actor.atoms[1].kind }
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
    summary = "0 outside. A rally field gives two numbers.",
    run = function(on, _, x, y)
      return one_or_two(on, C.fmi_channel_sample(on.context, on.number, x, y, 0))
    end,
    lower = reading("sample"),
  },
  {
    name = "gradient",
    of = "channel",
    callers = "looking",
    parameters = { { sort = "point" } },
    results = { "dx: number", "dy: number" },
    summary = "`(E - W) / 2, (S - N) / 2`, where rock or the outside counts as the cell itself.",
    run = function(on, _, x, y)
      if on.rally then
        errors.fail(NO_GRADIENT, on.label)
      end
      return checked(C.fmi_channel_gradient(on.context, on.number, x, y, 0)), on.context.second
    end,
    lower = reading("gradient"),
  },
  {
    name = "total",
    of = "channel",
    callers = "looking",
    results = { "total: number", "vy: number" },
    summary = "A rally field gives two numbers.",
    run = function(on)
      return one_or_two(on, C.fmi_channel_total(on.context, on.number))
    end,
    lower = reading("channel_total"),
  },
}
