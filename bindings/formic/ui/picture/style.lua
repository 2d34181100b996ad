-- Decides how each part of a model is drawn: as its `look` says, and otherwise by its declarations.
local colours = require("formic.base.colours")
local theme = require("formic.ui.picture.theme")

local NAMED = colours.NAMED
local SHAPES = { "circle", "triangle", "diamond", "square" }
local HEADINGS = { { "vx", "vy", "vz" }, { "dx", "dy", "dz" } }
local LINK_OPACITY, LINK_WIDTH = 0.75, 1.2

---A part of the scene. It has one colour, or colours by `values`, or a `ramp`. An array is coloured by its contents,
---and has the one colour while it is as it started.
---@class formic.Part
---@field role "cells"|"channel"|"rally"|"link"|"kind"
---@field name string
---@field place integer Of the kind, link kind or channel, from 0.
---@field field? formic.Field
---@field column? integer Of the field, from 0.
---@field colour? integer
---@field opacity? integer A colour, as opaque as those of an array are.
---@field values? table<integer, integer> By the number that the field stores.
---@field groups? boolean Give each value a colour for as long as there are few.
---@field ramp? integer[]
---@field signed_ramp? integer[] Takes over if there are values below zero.
---@field min? number
---@field max? number
---@field scale? "linear"|"log"
---@field shape? string
---@field size? number
---@field heading? integer[] The columns of a vector; or those of degrees, -1, and those of pitch.
---@field fills? boolean Its entities are tiles of their cells.
---@field ends? integer[] The places of the kinds that a link joins.
---@field directed? boolean
---@field width? number In points.

---@generic T
---@param fields T[] Or kinds.
---@param name? string
---@return T?, integer? column
local function find(fields, name)
  for i, field in ipairs(fields) do
    if field.name == name then
      return field, i - 1
    end
  end
end

---@param fields formic.Field[]
---@param types string[] In order of preference. An array comes after them all.
---@return string? name
local function first_of(fields, types)
  for _, type in ipairs(types) do
    for _, field in ipairs(fields) do
      if field.type:find(type) and not field.memory and not field.shape then
        return field.name
      end
    end
  end
  for _, field in ipairs(fields) do
    if field.shape and not field.memory then
      return field.name
    end
  end
end

---@param field formic.Field
---@return integer? count
local function named_values(field)
  return field.type == "bool" and 2 or field.names and #field.names
end

---@param colour integer
---@return integer[] ramp, integer[] signed_ramp
local function glow(colour)
  local other = (colour == NAMED.blue or colour == NAMED.sky) and NAMED.red or NAMED.blue
  local light = colours.fade(colours.mix(colour, 0xffffffff, 0.3), 0.92)
  return { colours.fade(colour, 0), colours.fade(colour, 0.36), colours.fade(colour, 0.72), light }, {
    other,
    colours.fade(other, 0.5),
    colours.fade(theme.floor, 0),
    colours.fade(colour, 0.5),
    colour,
  }
end

---@param role string
---@param name string
---@param place integer
---@param asked table
---@return formic.Part
local function new_part(role, name, place, asked)
  return {
    role = role,
    name = name,
    place = place,
    ramp = asked.ramp,
    min = asked.min,
    max = asked.max,
    scale = asked.scale,
  }
end

---@param part formic.Part
---@param asked table
---@param default fun(value: integer): integer
local function colour_values(part, asked, default)
  local count = named_values(part.field)
  part.values = {}
  for value = 0, (count or 0) - 1 do
    part.values[value] = part.ramp and colours.along(part.ramp, value / math.max(1, count - 1)) or default(value)
  end
  for value, colour in pairs(asked.colours or {}) do
    part.values[value] = colour
  end
  part.ramp = nil
end

---@param outline formic.Outline
---@param asked table
---@return formic.Part?
local function cell_part(outline, asked)
  local fields, alone = outline.space.fields, #outline.kinds + #outline.channels == 0
  local name = asked.field or first_of(fields, { "enum", "bool", "^[uif]%d" })
  if not name then
    return nil
  end
  local part = new_part("cells", name, 0, asked)
  part.field, part.column = find(fields, name)
  if part.field.shape then
    part.colour, part.opacity = asked.colour or NAMED.none, colours.fade(NAMED.white, alone and 1 or 0.4)
  elseif named_values(part.field) or asked.colours then
    colour_values(part, asked, function(value)
      if value == 0 then
        return NAMED.none
      end
      local bright = part.field.type == "bool" and NAMED.sky or colours.cells(value)
      return asked.colour or alone and bright or colours.fade(colours.cells(value), 0.7)
    end)
  elseif not part.ramp and alone and not asked.colour then
    part.ramp, part.signed_ramp = colours.RAMPS.viridis, colours.RAMPS.diverging
  elseif not part.ramp then
    local colour = asked.colour or colours.fade(NAMED.sand, #outline.channels > 0 and 1 or 0.4)
    part.ramp, part.signed_ramp = { colours.fade(colour, 0), colour }, select(2, glow(colour))
  end
  return part
end

---@param kind table
---@param asked table
---@return integer[]? columns
local function heading_of(kind, asked)
  local function column(name)
    local field, place = find(kind.fields, name)
    return field and not field.shape and place or nil
  end
  if kind.heading and asked.heading == nil then
    return { column("heading"), -1, column("pitch") }
  end
  for _, names in ipairs(asked.heading == nil and HEADINGS or { asked.heading or nil }) do
    if column(names[1]) and column(names[2]) then
      return { column(names[1]), column(names[2]), column(names[3]) }
    end
  end
end

---Colours a kind or a link kind by one of its fields.
---@param part formic.Part
---@param fields formic.Field[]
---@param name string
---@param asked table
---@param default fun(number: integer): integer
local function colour_by(part, fields, name, asked, default)
  part.field, part.column = find(fields, name)
  if part.field.shape then
    part.opacity = NAMED.white
  elseif named_values(part.field) or asked.colours then
    colour_values(part, asked, function(value)
      return default(value + 1)
    end)
  elseif not part.ramp then
    part.groups = not (asked.min or asked.max or asked.scale or asked.colour) and part.field.type:find("^[ui]8") ~= nil
    -- Without its darkest end, which would be lost on the floor.
    part.ramp = asked.colour and { colours.fade(asked.colour, 0.2), asked.colour }
      or { unpack(colours.RAMPS.viridis, 2) }
  end
end

---@param outline formic.Outline
---@param place integer
---@param asked table
---@return formic.Part
local function kind_part(outline, place, asked)
  local kind, only = outline.kinds[place], #outline.kinds == 1
  local part = new_part("kind", kind.name, place - 1, asked)
  -- Heat maps take the strong hues, so those who walk on them start from white.
  local on_heat = #outline.channels > 0
  local function default(number)
    return on_heat and ({ NAMED.white, NAMED.orange, NAMED.sky, NAMED.yellow })[number]
      or colours.entities(on_heat and number == 5 and 6 or number)
  end
  local space = outline.space
  local tile = space.depth and "circle" or space.shape == "hex" and "hexagon" or "square"
  part.colour, part.size = asked.colour or default(place), asked.size
  part.heading = (not space.absent or asked.heading) and heading_of(kind, asked) or nil
  part.shape = asked.shape or part.heading and "arrow" or only and kind.solid and tile or SHAPES[(place - 1) % 4 + 1]
  part.fills = kind.solid and part.shape == tile
  local types = { "enum", "u8", "bool", not part.heading and "^[uif]%d" or nil }
  local name = asked.field or only and not asked.colour and first_of(kind.fields, types)
  if name then
    colour_by(part, kind.fields, name, asked, default)
  end
  return part
end

---@param outline formic.Outline
---@param place integer
---@param asked table
---@return formic.Part
local function link_part(outline, place, asked)
  local link = outline.links[place]
  local part = new_part("link", link.name, place - 1, asked)
  local colour = place == 1 and NAMED.grey or colours.links(place - 1)
  part.colour, part.width = asked.colour or colours.fade(colour, LINK_OPACITY), asked.width or LINK_WIDTH
  part.ends = { select(2, find(outline.kinds, link.from)), (select(2, find(outline.kinds, link.to))) }
  part.directed = link.directed
  if asked.field then
    colour_by(part, link.fields, asked.field, asked, function(number)
      return number == 1 and part.colour or colours.links(number - 1)
    end)
  end
  return part
end

---@param channel table
---@param place integer
---@param number integer Among those of its sort.
---@param asked table
---@return formic.Part
local function channel_part(channel, place, number, asked)
  local part = new_part(channel.rally and "rally" or "channel", channel.name, place - 1, asked)
  part.colour = asked.colour
    or channel.rally and colours.mix(colours.lines(number + 3), theme.floor, 0.25)
    or colours.channels(number)
  part.scale = part.scale or "log"
  if not part.ramp then
    part.ramp, part.signed_ramp = glow(part.colour)
  end
  return part
end

---@param group table?
---@param name string
---@return table|false asked False if it is not to be drawn.
local function asked_for(group, name)
  local asked = group and group[name]
  return asked ~= false and (asked or {})
end

---@param outline formic.Outline
---@return formic.Part[] parts From the bottom up.
return function(outline)
  local look, parts, counts = outline.look or {}, {}, { [true] = 0, [false] = 0 }
  for place, channel in ipairs(outline.channels) do
    local asked = asked_for(look.channels, channel.name)
    counts[channel.rally] = counts[channel.rally] + 1
    parts[#parts + 1] = asked and channel_part(channel, place, counts[channel.rally], asked) or nil
  end
  local cells = asked_for(look, "cells")
  local part = cells and cell_part(outline, cells)
  if cells and part then
    -- Cells that the look colours lie under the channels. Others are mostly empty, and would be hidden there.
    table.insert(parts, (part.ramp and cells.ramp or cells.colours) and 1 or #parts + 1, part)
  end
  for place, link in ipairs(outline.links) do
    local asked = asked_for(look.links, link.name)
    parts[#parts + 1] = asked and link_part(outline, place, asked) or nil
  end
  for place, kind in ipairs(outline.kinds) do
    local asked = asked_for(look.kinds, kind.name)
    parts[#parts + 1] = asked and kind_part(outline, place, asked) or nil
  end
  return parts
end
