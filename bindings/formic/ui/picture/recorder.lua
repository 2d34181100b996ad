-- Records pictures of a run, in the format that the file's name asks for.
local Draft = require("formic.files.draft")
local backups = require("formic.files.backups")
local gif = require("formic.ui.picture.gif")
local paths = require("formic.files.paths")
local video = require("formic.ui.picture.video")

---@alias formic.Encoder { add: fun(canvas: formic.Canvas), close: fun() }

---@class formic.Recorder
---@field path string
---@field fps number
---@field damaged? boolean Whether a frame could not be written.
---@field draft? formic.Draft
---@field encoder? formic.Encoder
local Recorder = {}
Recorder.__index = Recorder

local FPS = 20
local FORMATS = { gif = gif, mp4 = video, mkv = video, mov = video, webm = video }

---@param path string
---@return { open: fun(draft: formic.Draft, first: formic.Canvas, fps: number): formic.Encoder }?
local function format_of(path)
  return FORMATS[paths.extension(path)]
end

---@param path string
---@return string? complaint
function Recorder.check_name(path)
  return not format_of(path) and ("needs a file that ends in .gif, .mp4, .mkv, .mov or .webm, got '%s'"):format(path)
    or nil
end

---@param path string
---@param fps? number
---@return formic.Recorder
function Recorder.new(path, fps)
  return setmetatable({ path = path, fps = fps or FPS }, Recorder)
end

---@param canvas formic.Canvas As large as the first.
function Recorder:add(canvas)
  if not self.encoder then
    local draft = Draft.open(self.path)
    self.encoder, self.draft = assert(format_of(self.path)).open(draft, canvas, self.fps), draft
    draft:pin()
  end
  self.damaged = true
  self.encoder.add(canvas)
  self.damaged = false
end

---Gives the recording its name. This must be called, since nothing of a recorder is finalised.
---@param ending? formic.Ending
function Recorder:close(ending)
  local encoder, draft = self.encoder, self.draft
  self.encoder, self.draft = nil, nil
  if not (encoder and draft) then
    return
  end
  local ok, problem = pcall(function()
    encoder.close()
    if not self.damaged then
      draft:redirect(backups.for_ending(self.path, ending))
      draft:commit()
    end
  end)
  draft:discard()
  if not ok then
    error(problem, 0)
  end
end

return Recorder
