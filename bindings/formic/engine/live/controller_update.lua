-- One update of a model's controller, in the controller's own Lua state, where nothing is frozen.
local C = require("formic.base.ffi")
local Client = require("formic.engine.live.client")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local params = require("formic.model.params")
local session = require("formic.language.session")
local wording = require("formic.base.wording")
local exchange = require("formic.engine.live.exchange")

-- Once the run has ended, it hears messages for so long at a stretch: far less than makes it count as stuck.
local LAST_SECONDS = 0.05

local model = session.model
local declared = model.controller --[[@as formic.ControllerDeclaration]]

---@type formic.Client, formic.Exchange
local client, opened
local control = {}

for _, verb in ipairs({ "send", "set" }) do
  control[verb] = function(self, name, value)
    if self ~= control then
      errors.fail("call it with a colon: control:%s(...)", verb)
    end
    return client[verb](client, name, value)
  end
end

setmetatable(control, {
  __index = function(_, key)
    errors.fail("the control has no %s; %s", wording.describe(key), wording.suggest(key, { "send", "set" }))
  end,
})

---@type formic.Connection
local SNAPSHOTS = {
  get = function(name)
    return client.state.globals[name]
  end,
  set = function(name)
    errors.fail("the controller cannot write the global `%s`; send a message whose handler does", name)
  end,
  verbs = function(channel)
    return {
      sample = function(_, x, y, z)
        return client.state:sample(channel.name, x, y, z)
      end,
    }
  end,
  -- What a controller does is logged as messages, so its draws need not repeat.
  random = function(a, b)
    return b and math.random(a, b) or a and math.random(a) or math.random()
  end,
}

---@param queue any
---@param due number It stops then, or a flood would hold up the updates.
---@return boolean emptied
local function deliver(queue, due)
  repeat
    local letter = exchange.pop(queue)
    if not letter then
      return true
    elseif declared.on[letter[1]] then
      local message = model.messages[letter[1]]
      require("formic.runtime.enums").register(letter[2], message and message.fields or {})
      declared.on[letter[1]](control, letter[2])
    end
  until C.fmi_now() >= due
  return false
end

---@param request { addresses?: table, frame?: formic.Frame, snapshot?: any, due: number, ended?: boolean }
---@return boolean emptied Whether it has heard all that the simulator sent.
return function(request)
  session.where = declared.where
  if request.addresses then
    opened = exchange.open(request.addresses)
    client = Client.new({
      queue = opened.controller_requests,
      settings = opened.controller_settings,
      bell = opened.simulator_bell,
      fail = errors.fail,
    })
    require("formic.model.api").connect(model, SNAPSHOTS)
  end
  if request.frame then
    client:show(request.frame, ffi.cast("fmi_snapshot *", request.snapshot))
    for name, param in pairs(request.frame.outline.params) do
      params.assign(model, name, param.value)
    end
  end
  if request.addresses and declared.initialize then
    declared.initialize(control, client.state)
  end
  if declared.update and not request.ended then
    declared.update(control, client.state)
  end
  -- An update that takes all its time must still hear what is sent.
  local due = math.max(request.due, C.fmi_now() + (request.ended and LAST_SECONDS or 0.25 / declared.rate))
  deliver(opened.events, due)
  return deliver(opened.to_controller, due)
end
