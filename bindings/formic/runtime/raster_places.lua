-- Where the first raster of each size that the model has read lies. Those of an earlier run in this state do not count.
local raster = require("formic.formats.raster")
local session = require("formic.language.session")

local raster_places = {}

---@type table<string, formic.Raster>, table<string, formic.Raster> By size. They have no values.
local of_top_level, of_run = {}, {}

---@type integer? Those of the world when `of_run` was begun.
local resets

---@return table<string, formic.Raster>
local function this_run()
  if resets ~= session.world.resets then
    of_run, resets = {}, session.world.resets
  end
  return of_run
end

---@param source formic.Raster It has a place.
function raster_places.note(source)
  local places, size = session.context and this_run() or of_top_level, source.width .. " " .. source.height
  if not places[size] then
    places[size] = { width = source.width, height = source.height, c_type = source.c_type }
    raster.place_like(places[size], source)
  end
end

---@param width integer
---@param height integer
---@return formic.Raster? place
function raster_places.first(width, height)
  local size = width .. " " .. height
  return of_top_level[size] or this_run()[size]
end

return raster_places
