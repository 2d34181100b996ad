-- What a figure is drawn on. Lengths are in points. The layout never asks a font, so an SVG needs none installed.

---@class formic.Lettering
---@field size number
---@field align? number 0 puts the place at the start of the text, and 1 at its end.
---@field upright? boolean It reads upwards.

---@class formic.Paper
---@field fill fun(x: number, y: number, w: number, h: number, colour: integer)
---@field line fun(xs: number[], ys: number[], width: number, colour: integer)
---@field band fun(xs: number[], tops: number[], bottoms: number[], colour: integer) The xs go up.
---@field dot fun(x: number, y: number, diameter: number, colour: integer)
---@field text fun(text: string, x: number, y: number, lettering: formic.Lettering, colour?: integer) By its middle.
---@field save fun(path: string)

local paper = { INK = 0xff1a1a1a, WHITE = 0xffffffff }

local CHARACTER = "[%z\1-\127\194-\244][\128-\191]*"

---@param text string
---@param size number
---@return number width A little more than most fonts take.
function paper.width(text, size)
  local ems = 0
  for character in text:gmatch(CHARACTER) do
    ems = ems + (#character > 2 and 1 or character:find("[ijlftrI.,:;' -]") and 0.38 or 0.64)
    ems = ems + (character:find("[mwMW]") and 0.3 or character:find("%u") and 0.08 or 0)
  end
  return ems * size
end

---@param text string
---@param size number
---@param room number
---@return string text If it does not fit, its two ends, which most often tell names apart.
function paper.fit(text, size, room)
  if paper.width(text, size) <= room then
    return text
  end
  local characters, short = {}, "…"
  for character in text:gmatch(CHARACTER) do
    characters[#characters + 1] = character
  end
  for kept = 1, #characters - 1 do
    local start = table.concat(characters, "", 1, math.ceil(kept / 2))
    local longer = start .. "…" .. table.concat(characters, "", #characters - math.floor(kept / 2) + 1)
    if paper.width(longer, size) > room then
      break
    end
    short = longer
  end
  return short
end

---@param text string
---@param size number
---@param room number
---@return string[] lines
function paper.wrap(text, size, room)
  local lines = {}
  for word in text:gmatch("%S+") do
    local joined = lines[1] and lines[#lines] .. " " .. word
    local fits = joined and paper.width(joined, size) <= room
    lines[#lines + (fits and 0 or 1)] = fits and joined or word
  end
  return lines
end

return paper
