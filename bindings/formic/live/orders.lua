-- What a simulator does with each thing that the other threads send it.
local saves = require("formic.host.saves")

---@type table<string, fun(self: formic.Simulator, fields: table, name: string)>
local orders = {}

local HANDLER_PATIENCE = 1

function orders.pause(self)
  self.paused, self.steps = true, 0
end

function orders.resume(self)
  self.paused, self.steps = false, 0
  self:forgive()
end

function orders.step(self, fields)
  self.paused, self.steps = true, self.engine:stopped() and 0 or self.steps + (fields.ticks or 1)
  self:forgive()
end

function orders.speed(self, fields)
  self.rate, self.due = fields.rate, 0
end

function orders.reset(self, fields)
  local timeline = self.timeline
  self:try(math.huge, timeline.mark, timeline, true)
  if self:try(self.LOAD_PATIENCE, timeline.reset, timeline, fields.seed) then
    self.error, self.notice, self.steps = nil, nil, 0
    if self.unread then
      self:new_edition()
    end
    self:observe(0)
  end
end

function orders.seek(self, fields)
  self.paused, self.steps = true, 0
  self.target = fields.tick or math.min(self.target or self.engine:tick(), self.timeline.last) - fields.back
end

function orders.reload(self)
  local engine = self.engine
  local problem, waits = self:swap(engine:version_on_disk(self.timeline:draft().params))
  self:watch_files()
  if problem then
    self.unread = self.unread or waits
    self:fail(
      waits and ("%s: the new code waits for a reset: %s"):format(engine.options.path, problem) or problem,
      "file"
    )
    return
  end
  self.error, self.due = nil, 0 -- the edit shows at once, however slow the rate
  self:new_edition()
  if self.observer then
    self.observer.say(("reloaded %s at tick %d"):format(engine.options.path, engine:tick()))
  end
end

function orders.message(self, fields, name)
  local post, timeline = self.post, self.timeline
  if not self:go_on() then
    return
  end
  local declared = self.engine.outline.messages[name]
  if name == "spawn" or declared and declared.handled then
    self:try(HANDLER_PATIENCE, post.during, post, timeline.send, timeline, name, fields)
  else
    self:say(('the message "%s" was dropped, since the model no longer handles it'):format(name))
  end
end

function orders.save(self, fields)
  local ok, problem = pcall(saves.write, self.engine, fields.path)
  self:say(ok and ("saved tick %d in %s"):format(self.engine:tick(), fields.path) or tostring(problem))
end

function orders.fault(self, fields)
  if fields.edition == self.edition then
    self.post.deaf = true
    self:fail(fields.message, "file")
  end
end

return orders
