-- The window on a live session. It only polls the session and sends to it, so it never holds the simulator up.
local C = require("formic.ui.picture.rasteriser")
local Camera = require("formic.ui.window.camera")
local Controls = require("formic.ui.window.controls")
local Viewer = require("formic.ui.interface.viewer")
local charts = require("formic.ui.window.charts")
local commands = require("formic.ui.window.commands")
local inspector = require("formic.ui.window.inspector")
local overlays = require("formic.ui.window.overlays")
local sidebar = require("formic.ui.window.sidebar")
local stage = require("formic.ui.window.stage")
local toolbar = require("formic.ui.window.toolbar")

local FRAME_SECONDS, IDLE_SECONDS, NOTICE_SECONDS = 1 / 60, 0.5, 8

---@class formic.Window: formic.Viewer
---@field display formic.WindowDisplay
---@field canvas formic.Canvas
---@field controls formic.Controls
---@field camera formic.WindowCamera
---@field selected? table An entity's `id`, or a `cell`'s coordinates.
---@field following boolean
---@field drag { x: number, y: number, moved: boolean, turns?: boolean }
---@field error? formic.ShownError
---@field notice { text?: string, time: number } The session's.
---@field wishes table<string, { value: any, time: number }?>
---@field said? { text: string, time: number }
---@field asked table<string, any> The values sent while the pointer has been down.
---@field sought? integer
---@field scroll number
---@field legend_width? number
---@field legend_height number
---@field helping boolean
---@field done boolean
local Window = setmetatable({}, Viewer)
Window.__index = Window

---@param text string A notice to show for a moment.
function Window:say(text)
  self.said = { text = text, time = C.fmi_now() }
end

---Takes the answer of one of the session's senders.
---@param ok boolean
---@param problem? string
function Window:sent(ok, problem)
  if ok == false then
    self:say("Not sent: " .. tostring(problem))
  end
end

---A slow tick answers late. Until it does, the controls show and build on what was asked for.
---@param name "paused"|"rate"
---@return any
function Window:expected(name)
  local wish = self.wishes[name]
  if wish and (wish.value == self.frame[name] or C.fmi_now() > wish.time + IDLE_SECONDS and self.live:busy() == 0) then
    self.wishes[name], wish = nil, nil
  end
  if wish then
    return wish.value
  end
  return self.frame[name]
end

---@param name "paused"|"rate"
---@param value any
function Window:expect(name, value)
  self.wishes[name] = { value = value, time = C.fmi_now() }
end

---@param name string
function Window:command(name)
  if commands.NEED_SCENE[name] and not self.scene.sheet then
    return self:say("The model has no space or links to show")
  end
  commands.run[name](self)
end

---@param event formic.WindowEvent
function Window:take_key(event)
  if self.controls.editing and not event.control then
    return self.controls:type(event)
  end
  if event.key and event.key ~= "" and not event.control then
    self:sent(self.live:input("key", { key = event.key }))
  end
  local name = commands.bound_to(event, self.frame.outline.controller)
  if name then
    self:command(name)
  end
end

---Stops after a press or a release, which the controls must see before the pointer moves on.
---@return boolean any
function Window:take_events()
  local controls, any = self.controls, false
  for event in self.display.next_event, self.display do
    any, controls.x, controls.y = true, event.x or controls.x, event.y or controls.y
    if event.type == "quit" then
      self.done = true
    elseif event.type == "wheel" then
      controls.turn = controls.turn + event.turn
    elseif event.type == "key" or event.type == "text" then
      self:take_key(event)
    elseif event.type == "press" then
      controls:stop_editing(true)
      controls.pressed, self.helping = not self.helping and event.button or nil, false
      break
    elseif event.type == "release" then
      controls.released = event.button
      break
    end
  end
  return any
end

function Window:take_frame()
  if not self:follow() then
    return
  end
  local frame = self.frame
  self.error = frame.error and overlays.read_error(frame.error)
  if frame.notice ~= self.notice.text then
    self.notice = { text = frame.notice, time = C.fmi_now() }
  end
  local state = frame.error and "error" or frame.stopped and "complete" or frame.paused and "paused"
  local suffix = state and (" (%s at tick %.0f)"):format(state, frame.tick) or ""
  self.display:set_title(("%s%s - formic"):format(self.frame.outline.name, suffix))
end

---@return string[]
function Window:notices()
  local notices, busy, waiting = {}, self:stuck(), false
  for name, param in pairs(self.frame.outline.params) do
    waiting = waiting or self.frame.params[name] ~= param.value
  end
  notices[1] = (waiting or C.fmi_now() - self.notice.time < NOTICE_SECONDS) and self.notice.text or nil
  if busy then
    notices[#notices + 1] = ("Busy for %d s. If the model is stuck in a loop, mend the file and save it."):format(busy)
  end
  notices[#notices + 1] = self.said and C.fmi_now() - self.said.time < NOTICE_SECONDS and self.said.text or nil
  return notices
end

---@param canvas formic.Canvas
function Window:draw(canvas)
  local width, height = canvas.width / canvas.scale, canvas.height / canvas.scale
  local top, foot = toolbar.HEIGHT, toolbar.TIMELINE_HEIGHT
  local placed = self.scene.sheet ~= nil
  local split = width - sidebar.width(self, width)
  self.canvas, self.controls.canvas, self.controls.blocked = canvas, canvas, self.helping
  local view = { x = 0, y = top, w = split, h = height - top - foot }
  if placed then
    view = stage.draw(self, view)
  end
  canvas:within(view, function()
    (placed and inspector or charts)(self, view)
    overlays.notices(self, view, self:notices())
  end)
  toolbar.draw(self, { x = 0, y = 0, w = width, h = top })
  toolbar.draw_timeline(self, { x = 0, y = height - foot, w = split, h = foot })
  sidebar.draw(self, { x = split, y = top, w = width - split, h = height - top })
  if self.error and not self:stuck() then
    overlays.error(self, view, self.error)
  end
  if self.helping then
    overlays.help(self, { x = 0, y = 0, w = width, h = height })
  end
  self.controls:finish_frame(width)
end

---Shows a session until the window is closed or a signal arrives.
---@param live formic.Live
---@param display formic.WindowDisplay
return function(live, display)
  local self =
    setmetatable({ live = live, display = display, controls = Controls.new(), camera = Camera.new() }, Window)
  self.scroll, self.asked, self.helping, self.following, self.done = 0, {}, false, false, false
  self.notice, self.wishes = { time = 0 }, {}
  -- What a control does shows in the frame after it, so an event earns two.
  local serial, drawn, owed = nil, 0, 2
  while not self.done and C.fmi_caught_signal() == 0 do
    local start = C.fmi_now()
    self:take_frame()
    owed = self.canvas and self:take_events() and 2 or owed
    local canvas = (owed > 0 or self.frame.serial ~= serial or start - drawn > IDLE_SECONDS) and display:begin()
    if canvas then
      self:draw(canvas)
      display:present()
      serial, drawn, owed = self.frame.serial, start, owed - 1
    end
    C.fmi_sleep(math.max(0, start + FRAME_SECONDS - C.fmi_now()))
  end
end
