-- Colours, as the numbers 0xAARRGGBB. The defaults stay distinct under the common kinds of colour blindness.
local colours = {}

---The first seven are Okabe and Ito's palette.
colours.NAMED = {
  sky = 0xff56b4e9,
  orange = 0xffe69f00,
  green = 0xff009e73,
  yellow = 0xfff0e442,
  red = 0xffd55e00,
  purple = 0xffcc79a7,
  blue = 0xff0072b2,
  white = 0xfff2f4f7,
  grey = 0xff8b93a1,
  black = 0xff000000,
  sand = 0xffc9b380,
  brown = 0xff7a5c3a,
  navy = 0xff14284b,
  none = 0,
}

colours.RAMPS = {
  viridis = { 0xff440154, 0xff3b528b, 0xff21918c, 0xff5ec962, 0xfffde725 },
  magma = { 0xff000004, 0xff51127c, 0xffb73779, 0xfffc8961, 0xfffcfdbf },
  greys = { 0xff000000, 0xffffffff },
  diverging = { 0xff56b4e9, 0xff1c2129, 0xffe69f00 },
}

---@param value string A name, "#rgb", "#rrggbb" or "#rrggbbaa".
---@return integer?
function colours.parse(value)
  local digits = value:match("^#(%x+)$") or ""
  if #digits == 3 then
    digits = digits:gsub(".", "%0%0")
  end
  if #digits == 6 or #digits == 8 then
    return tonumber((#digits == 8 and digits:sub(7) or "ff") .. digits:sub(1, 6), 16)
  end
  return colours.NAMED[value]
end

---@param a integer
---@param b integer
---@param share number Of `b`, 0 to 1.
---@return integer
function colours.mix(a, b, share)
  local mixed = 0
  for shift = 0, 24, 8 do
    local from, to = bit.band(bit.rshift(a, shift), 255), bit.band(bit.rshift(b, shift), 255)
    mixed = mixed + math.floor(from + (to - from) * share + 0.5) * 2 ^ shift
  end
  return mixed
end

---@param colour integer
---@param opacity number 0 to 1.
---@return integer
function colours.fade(colour, opacity)
  return colours.mix(colour % 2 ^ 24, colour, opacity)
end

---@param ramp integer[]
---@param place number 0 to 1.
---@return integer
function colours.along(ramp, place)
  local position = math.max(0, math.min(1, place)) * (#ramp - 1)
  local stop = math.min(math.floor(position), #ramp - 2)
  return colours.mix(ramp[stop + 1], ramp[stop + 2], position - stop)
end

---A series that never ends: after the names come lighter and darker shades of them.
---@param names string[]
---@return fun(place: integer): integer
local function series(names)
  return function(place)
    local round = math.floor((place - 1) / #names)
    local shade = round % 2 == 1 and 0xffffffff or 0xff000000
    return colours.mix(colours.NAMED[names[(place - 1) % #names + 1]], shade, round == 0 and 0 or 0.55 - 0.2 / round)
  end
end

colours.entities = series({ "sky", "orange", "white", "purple", "yellow", "green", "red", "blue" })
colours.lines = series({ "sky", "orange", "green", "purple", "yellow", "red", "white", "blue" })
colours.links = series({ "green", "purple", "yellow", "red", "blue", "sand" })
colours.cells = series({ "green", "red", "grey", "blue", "purple", "yellow", "sky", "orange" })
colours.channels = series({ "green", "blue", "red", "purple", "yellow" })

return colours
