-- Records pictures of a run, in the format that the file's name asks for.
local Picture = require("formic.view.picture")
local files = require("formic.files")

---@alias formic.Encoder { add: fun(canvas: formic.Canvas), close: fun() }

---@class formic.Recorder
---@field path string
---@field fps number
---@field picture formic.Picture
---@field encoder? formic.Encoder
local Recorder = {}
Recorder.__index = Recorder

local FPS = 20
local FORMATS = { gif = "gif", mp4 = "video", mkv = "video", mov = "video", webm = "video" }

---@param path string
---@return string?
local function format_of(path)
  return FORMATS[path:lower():match("%.(%w+)$")]
end

---@param path string
---@return string? complaint
function Recorder.check_name(path)
  return not format_of(path) and ("needs a file that ends in .gif, .mp4, .mkv, .mov or .webm, got '%s'"):format(path)
    or nil
end

---Raises unless a file can be written there. One that is there already is left as it is.
---@param path string
function Recorder.check_writable(path)
  local existed = files.exists(path)
  local file, problem = io.open(path, "ab")
  if not file then
    error("cannot write " .. problem, 0)
  end
  file:close()
  if not existed then
    os.remove(path)
  end
end

---@param path string
---@param options { fps?: number, pixels?: integer }
---@return formic.Recorder
function Recorder.new(path, options)
  Recorder.check_writable(path)
  return setmetatable({ path = path, fps = options.fps or FPS, picture = Picture.new(options.pixels) }, Recorder)
end

---@param outline formic.Outline
---@param snapshot any
function Recorder:add(outline, snapshot)
  local canvas = self.picture:draw(outline, snapshot)
  self.encoder = self.encoder or require("formic.view." .. format_of(self.path)).open(self.path, canvas, self.fps)
  self.encoder.add(canvas)
end

function Recorder:close()
  local encoder = self.encoder
  self.encoder = nil
  if encoder then
    encoder.close()
  end
end

return Recorder
