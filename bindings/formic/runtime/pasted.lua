-- What a grid that is copied from the world takes over from pasted rasters: see src/world/gaps.h.
local C = require("formic.base.ffi")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local raster_places = require("formic.runtime.raster_places")
local session = require("formic.language.session")

require("formic.base.headers")("src/world/gaps.h")

local pasted = {}

---A resumed run has not read the files of the setup, so the world keeps their place.
function pasted.note_place()
  local gaps, map = session.world.gaps, raster_places.first(session.space.width, session.space.height)
  if map and gaps ~= nil and gaps.place == nil then
    local numbers = ("%.17g "):rep(6):format(unpack(map.transform))
    if not C.fmi_gaps_place(gaps, ("%s%.17g\n%s"):format(numbers, map.yllcorner or 0, map.crs or "")) then
      errors.fail("there is no memory to paste a grid")
    end
  end
end

---Puts a copy on the map, where the first raster of its size that the model read lies.
---@param copy formic.Raster
function pasted.place(copy)
  local gaps, numbers = session.world.gaps, {}
  local noted = gaps ~= nil and gaps.place ~= nil and copy.height == session.space.height and ffi.string(gaps.place)
  for word in (noted or ""):match("[^\n]*"):gmatch("%S+") do
    numbers[#numbers + 1] = parsing.number(word)
  end
  local map = raster_places.first(copy.width, copy.height)
  if noted and #numbers == 7 then
    local south = table.remove(numbers)
    raster.place(copy, numbers)
    copy.yllcorner, copy.crs = copy.yllcorner and south, noted:match("\n(.+)")
  elseif map then
    raster.place_like(copy, map)
  end
end

---A model gets each cell's value from a copy, as it does from the cell. Only a file shows where there is no data.
---@param copy formic.Raster
---@param layer string
---@param first integer The copy's first cell.
function pasted.add_gaps(copy, layer, first)
  if session.world.gaps == nil then
    return
  end
  local values, count = raster.blank("grid", copy.width, copy.height).values, copy.width * copy.height
  ffi.copy(values, copy.values, count * ffi.sizeof("double"))
  if C.fmi_gaps_blank(session.world.gaps, layer, first, count, values) then
    copy.with_gaps = require("formic.base.copy")(copy)
    copy.with_gaps.values = values
  end
end

return pasted
