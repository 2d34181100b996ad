-- Turns a live run into frames for browsers. The server draws them, so their size does not grow with the world.
local Canvas = require("formic.ui.picture.canvas")
local Viewer = require("formic.ui.interface.viewer")
local C = require("formic.base.ffi")
local deflate = require("formic.ui.page.deflate")
local json = require("formic.formats.json")
local library = require("formic.ui.picture.libraries")
local wording = require("formic.base.wording")
local theme = require("formic.ui.picture.theme")

local MOST_EVENTS, EVENTS_AT_ONCE, ROWS_IN_A_FRAME, FASTEST_DEFLATE = 50, 4096, 4096, 1

---@class formic.WebView
---@field x number These three are a formic.Camera.
---@field y number
---@field scale number
---@field width integer
---@field height integer
---@field point number Pixels to a point.
---@field pose? { turn: number, tilt: number, axis: integer, slice: integer } Of a volume.

---@class formic.Browser
---@field serial integer
---@field reader formic.HistoryReader
---@field heard integer How many events had come when its last frame was made.
---@field wanted? boolean It has asked for a frame.
---@field view? formic.WebView
---@field shown? string The state in its last frame.
---@field described? string The model as it knows it.
---@field notice? string

---@class formic.Frames: formic.Viewer
---@field zlib any
---@field model table
---@field described string
---@field state string Differs whenever there is something new to show.
---@field events table[] The latest.
---@field heard integer
---@field canvas? formic.Canvas
---@field drawn? { key: string, bytes: string } Browsers with the same view share a picture.
---@field hashed? { serial: integer, hash: string }
local Frames = setmetatable({}, Viewer)
Frames.__index = Frames

---@param live formic.Live
---@return formic.Frames
function Frames.new(live)
  return setmetatable({ live = live, zlib = library("zlib", "serving"), events = {}, heard = 0 }, Frames)
end

---@param serial integer
---@return formic.Browser
function Frames:browser(serial)
  return { serial = serial, reader = self.live.history:reader(), heard = self.heard }
end

---It holds nothing that a slider changes, so the page keeps its controls while one is dragged.
---@param outline formic.Outline
function Frames:describe(outline)
  local model = require("formic.ui.interface.describe")(outline)
  for _, param in ipairs(model.params) do
    param.value = outline.params[param.name].default
  end
  model.controller, model.messages = outline.controller, {}
  for _, name in ipairs(wording.names(outline.messages)) do
    local message = outline.messages[name]
    model.messages[#model.messages + 1] = message.handled and { name = name, fields = message.fields } or nil
  end
  if self.model and json.encode(self.model.measures) ~= json.encode(model.measures) then
    self.live.history:restart_readers()
  end
  self.model, self.described = model, json.encode(model)
end

---Catches up with the session.
function Frames:poll()
  if select(2, self:follow()) then
    self:describe(self.frame.outline)
  end
  for _ = 1, EVENTS_AT_ONCE do
    local name, fields = self.live:receive()
    if not name then
      break
    elseif name ~= "statistics" then
      self.heard = self.heard + 1
      self.events[self.heard % MOST_EVENTS] = { name = name, fields = fields or {} }
    end
  end
  self.state = ("%d %d %s"):format(self.frame.serial, self.heard, self:stuck() ~= nil)
end

---Each browser turns a volume for itself.
---@param view? formic.WebView
function Frames:pose_for(view)
  for key, value in pairs(self.scene.first_pose) do
    self.scene.pose[key] = view and view.pose and view.pose[key] or value
  end
end

---@param view formic.WebView
---@return string deflated
function Frames:picture(view)
  local key = self.frame.serial .. json.encode(view)
  if self.drawn and self.drawn.key == key then
    return self.drawn.bytes
  end
  local canvas = self.canvas
  if not canvas or canvas.width ~= view.width or canvas.height ~= view.height then
    canvas = Canvas.new(view.width, view.height)
  end
  self.canvas, canvas.scale = canvas, 1
  canvas:fill(0, 0, view.width, view.height, theme.backdrop)
  canvas.scale = view.point
  self:pose_for(view)
  self.scene:draw(self.frame.snapshot, canvas, view)

  local size = 4 * view.width * view.height
  self.drawn = { key = key, bytes = deflate(self.zlib, canvas.pixels, size, FASTEST_DEFLATE) }
  return self.drawn.bytes
end

---@return table[] entries For the scene as it was last drawn.
function Frames:legend()
  local entries = {}
  for i, shading in ipairs(self.scene.shadings) do
    local part = shading.part
    entries[i] = { swatches = shading.swatches, ramp = shading.ramp, low = shading.low, high = shading.high }
    entries[i].part = {
      role = part.role,
      name = part.name,
      shape = part.shape,
      directed = part.directed,
      colour = part.colour,
      field = part.field,
      scale = part.scale,
    }
  end
  return entries
end

---@return string
function Frames:hash()
  if not self.hashed or self.hashed.serial ~= self.frame.serial then
    self.hashed = { serial = self.frame.serial, hash = bit.tohex(C.fmi_snapshot_hash(self.frame.snapshot), 16) }
  end
  return self.hashed.hash
end

---@param browser formic.Browser
---@return boolean
function Frames:has_news(browser)
  return browser.shown ~= self.state or browser.reader.taken < self.live.history.count
end

---@param values table<string, any>
---@param names string[]
---@return any[]
local function in_order(values, names)
  local list = {}
  for i, name in ipairs(names) do
    list[i] = values[name] == nil and json.NULL or values[name]
  end
  return list
end

---@param browser formic.Browser
---@return any[][] rows Those that it lacks: a tick, and then the measures.
---@return boolean fresh Whether it must first drop those that it has.
function Frames:rows_for(browser)
  local history, rows = self.live.history, {}
  local first, last, fresh = history:take(browser.reader, ROWS_IN_A_FRAME)
  for place = first, last do
    rows[#rows + 1] = { history.ticks[place], unpack(in_order(history:measures(place), self.model.measures)) }
  end
  return rows, fresh
end

---@param browser formic.Browser
---@return string bytes As src/web/page/remote.js reads them.
function Frames:frame_for(browser)
  local frame, names, view = self.frame, self.model.measures, self.scene.sheet and browser.view
  local pixels = view and self:picture(view) or ""
  local head = {
    model = browser.described ~= self.described and self.model or nil,
    tick = frame.tick,
    seed = frame.seed,
    paused = frame.paused,
    stopped = frame.stopped,
    rate = frame.rate,
    speed = frame.speed,
    stuck = self:stuck() ~= nil,
    error = frame.error and frame.error.message,
    notice = browser.notice or frame.notice,
    hash = (frame.paused or frame.stopped) and self:hash() or nil,
    measures = in_order(frame.measures, names),
    params = in_order(frame.params, wording.names(frame.outline.params)),
    width = view and view.width,
    height = view and view.height,
    legend = view and self:legend(),
    events = {},
  }
  head.rows, head.fresh = self:rows_for(browser)
  for number = math.max(browser.heard, self.heard - MOST_EVENTS) + 1, self.heard do
    table.insert(head.events, self.events[number % MOST_EVENTS])
  end
  browser.wanted, browser.shown, browser.described, browser.heard = false, self.state, self.described, self.heard
  return json.encode(head) .. "\n" .. pixels
end

return Frames
