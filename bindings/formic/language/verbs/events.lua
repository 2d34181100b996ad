-- The verbs of events. The core checks a time, and decides whether to act at once.
local C = require("formic.base.ffi")
local count = require("formic.language.results").count

---@param is_delay boolean
---@return fun(on: formic.Receiver, self: any, when: number, target: integer) run
local function scheduling(is_delay)
  return function(on, _, when, target)
    count(C.fmi_schedule(on.context, on.number, is_delay, when, target))
  end
end

---@param is_delay boolean
---@return function lower
local function lower_scheduling(is_delay)
  return function(b, self, when, target, stored)
    local schedule = { when.real, target, unpack(stored) }
    schedule.event, schedule.is_delay = b:declaration(self.atoms[1]), is_delay
    b:emit("schedule", schedule)
  end
end

return {
  {
    name = "after",
    of = "event",
    callers = "scheduling",
    parameters = {
      { name = "delay", sort = "number", what = "the delay" },
      { sort = "event_target" },
      { sort = "event_args" },
    },
    summary = "Schedules it for `world.time + delay`. A delay below 0, or NaN, is an error.",
    fails_later = true,
    run = scheduling(true),
    lower = lower_scheduling(true),
  },
  {
    name = "at",
    of = "event",
    callers = "scheduling",
    parameters = {
      { name = "time", sort = "number", what = "the time" },
      { sort = "event_target" },
      { sort = "event_args" },
    },
    summary = "Schedules it for that time. One before `world.time`, or NaN, is an error.",
    fails_later = true,
    run = scheduling(false),
    lower = lower_scheduling(false),
  },
  {
    name = "cancel",
    of = "event",
    callers = "scheduling",
    parameters = { { sort = "event_target" } },
    summary = "Drops all that are pending for the target.",
    run = function(on, _, target)
      count(C.fmi_cancel(on.context, on.number, target))
    end,
    lower = function(b, self, target)
      b:emit("cancel", { target, event = b:declaration(self.atoms[1]) })
    end,
  },
  {
    name = "due",
    of = "event",
    parameters = { { sort = "event_target" } },
    results = { "time: number?" },
    summary = "The time of the earliest that is pending for the target, or nil.",
    run = function(on, _, target)
      local time = C.fmi_due(on.context, on.number, target)
      return time >= 0 and time or nil
    end,
    lower = function(b, self, target)
      local time = b:real(nil, nil, "due", { target, event = b:declaration(self.atoms[1]) })
      return { b:choose(b:emit("at_most", { 0, time.real }), time, b.none) }
    end,
  },
}
