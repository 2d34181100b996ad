-- Who may call what. A mode is the sort of callback that is running, and each verb names a class of callers.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local session = require("formic.language.session")

local callers = {}

---@alias formic.Mode "idle"|"full"|"measure"|"sequential"|"parallel"|"cell"|"apply"

local ONE_AT_A_TIME = 'give the layer order = "shuffled"'

---@class formic.ModeRow
---@field constant integer
---@field place string
---@field free? boolean It has full access: it may change whatever it can see, at once.
---@field remedy? string What a refusal advises in the end, if full access would allow the thing.

---@type table<formic.Mode, formic.ModeRow>
callers.modes = {
  idle = { constant = C.FMI_IDLE, place = "the rock function" },
  full = { constant = C.FMI_FULL, place = "setup or middleware", free = true },
  measure = { constant = C.FMI_MEASURE, place = "a measure, which only reads" },
  sequential = { constant = C.FMI_SEQUENTIAL, place = "a `shuffled` or `ordered` layer", free = true },
  parallel = {
    constant = C.FMI_PARALLEL,
    place = "a `together` driver, which changes others only through actions",
    remedy = ONE_AT_A_TIME,
  },
  cell = { constant = C.FMI_CELL_RULE, place = "a cell rule, which writes only its own cell", remedy = ONE_AT_A_TIME },
  apply = { constant = C.FMI_APPLY, place = "an action's `apply`, which touches only its source and target" },
}

---@class formic.Callers
---@field modes table<formic.Mode, boolean>
---@field changes? boolean A call from middleware counts as a change to the world: see runtime/private.lua.
---@field qualified? boolean A refusal says "world:spawn", since other subjects have like verbs that are allowed.

---@type table<string, formic.Callers>
callers.classes = {
  anyone = { modes = { full = true, measure = true, sequential = true, parallel = true, cell = true, apply = true } },
  looking = { modes = { full = true, measure = true, sequential = true, parallel = true, cell = true } },
  sending = { modes = { full = true, sequential = true, parallel = true } },
  acting = { modes = { full = true, sequential = true, parallel = true }, changes = true },
  moving = { modes = { full = true, sequential = true, parallel = true, apply = true }, changes = true },
  depositing = { modes = { full = true, sequential = true, parallel = true, cell = true }, changes = true },
  increasing = {
    modes = { full = true, sequential = true, parallel = true, cell = true, apply = true },
    changes = true,
  },
  surveying = { modes = { full = true, measure = true, sequential = true }, qualified = true },
  writing = { modes = { full = true, sequential = true }, changes = true, qualified = true },
}

callers.classes.scheduling = callers.classes.increasing

local NOT_ITS_OWN = "its view is read-only; change others through actions (%s), or " .. ONE_AT_A_TIME

---Said of an action on a view of another entity, and of a write to one, without full access. They take a name.
callers.READ_ONLY = "cannot make another entity %s: " .. NOT_ITS_OWN:format("self:kill, model:action")
callers.UNWRITABLE = "cannot write `%s` of another entity: " .. NOT_ITS_OWN:format("model:action")

---@type table<string, boolean> The roles of the values whose calls a layer may buffer.
callers.ACTORS = { entity = true, link = true, world = true, channel = true, ["rally field"] = true, action = true }

---@param mode formic.Mode
---@param what string
---@param advice? string
---@return string complaint
local function complaint(mode, what, advice)
  local row = callers.modes[mode]
  advice = advice and row.remedy and advice .. ", or " .. row.remedy or advice or row.remedy
  return ("%s is not allowed in %s%s"):format(what, row.place, advice and "; " .. advice or "")
end

---@param verb formic.Verb
---@param mode formic.Mode
---@param name? string That of a model's own action.
---@return string? complaint Unless the verb may be called in that mode.
function callers.refusal(verb, mode, name)
  local class = callers.classes[verb.callers]
  if class.modes[mode] then
    return nil
  end
  name = name or class.qualified and verb.of .. ":" .. verb.name or verb.name
  return complaint(mode, name, mode ~= "measure" and verb.advice or nil)
end

---@return formic.Mode mode Of the callback that is running on this thread.
function callers.mode()
  for name, mode in pairs(callers.modes) do
    if mode.constant == session.context.mode then
      return name
    end
  end
  return "idle"
end

local FULL, SEQUENTIAL = C.FMI_FULL, C.FMI_SEQUENTIAL

---@param context any An `fm_context *`.
---@return boolean free Whether the callback that it is running has full access.
function callers.is_free(context)
  return context.mode == SEQUENTIAL or context.mode == FULL
end

---Fails, since the running callback may not do something.
---@param what string
---@param advice? string
function callers.forbid(what, advice)
  errors.fail("%s", complaint(callers.mode(), what, advice))
end

return callers
