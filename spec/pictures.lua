-- Reads pictures back, with ffmpeg as the independent decoder.
local support = require("spec.support")

local pictures = {}

local Image = {}
Image.__index = Image

---@return string colour Such as "56b4e9".
function Image:at(x, y)
  local offset = 3 * (math.floor(y) * self.width + math.floor(x))
  return ("%02x%02x%02x"):format(self.bytes:byte(offset + 1, offset + 3))
end

---How many pixels have a colour, and the box around them.
---@param box? { left?: integer, top?: integer, right?: integer, bottom?: integer } Where to look.
function Image:find(colour, box)
  box = box or {}
  local wanted = colour:gsub("%x%x", function(digits)
    return string.char(tonumber(digits, 16))
  end)
  local found = { count = 0, left = math.huge, top = math.huge, right = -1, bottom = -1 }
  local place = self.bytes:find(wanted, 1, true)
  while place do
    local x, y = (place - 1) / 3 % self.width, math.floor((place - 1) / 3 / self.width)
    local inside = x >= (box.left or 0) and x <= (box.right or x) and y >= (box.top or 0) and y <= (box.bottom or y)
    if place % 3 == 1 and inside then
      found.count, found.left, found.right = found.count + 1, math.min(found.left, x), math.max(found.right, x)
      found.top, found.bottom = math.min(found.top, y), y
    end
    place = self.bytes:find(wanted, place + 1, true)
  end
  return found
end

function pictures.image(width, height, bytes)
  return setmetatable({ width = width, height = height, bytes = bytes }, Image)
end

---Every frame of a picture or a recording.
function pictures.frames(path)
  local command = "ffmpeg -v error -i %s -fps_mode passthrough -c:v ppm -pix_fmt rgb24 -f image2pipe -"
  local stream = support.succeed(command:format(support.quote(path)))
  local frames, at = {}, 1
  while at <= #stream do
    local width, height, start = stream:match("^P6\n(%d+) (%d+)\n255\n()", at)
    at = start + 3 * width * height
    frames[#frames + 1] = pictures.image(tonumber(width), tonumber(height), stream:sub(start, at - 1))
  end
  return frames
end

---What a canvas holds.
function pictures.of_canvas(canvas)
  local pixels = require("ffi").string(canvas.pixels, 4 * canvas.width * canvas.height)
  return pictures.image(canvas.width, canvas.height, (pixels:gsub("(.)(.)(.).", "%3%2%1")))
end

return pictures
