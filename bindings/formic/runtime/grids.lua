-- Copies grids into a cell field or a channel, and those or the rock out of the world.
local C = require("formic.base.ffi")
local array_types = require("formic.language.array_types")
local data_files = require("formic.runtime.data_files")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local pasted = require("formic.runtime.pasted")
local raster = require("formic.formats.raster")
local raster_places = require("formic.runtime.raster_places")
local session = require("formic.language.session")
local spaces = require("formic.language.spaces")
local status = require("formic.base.status")
local wording = require("formic.base.wording")
local types = require("formic.language.types")

require("formic.base.headers")("src/world/paste.h")

local grids = {}

---@param channel formic.ChannelDeclaration
---@return any values Fetched, if they were on a device.
local function channel_values(channel)
  status.check(C.fmi_channels_fetch(session.world, status.error))
  return session.world.fields[channel.number].values
end

---@param layer any The name of a cell field or a channel, or a channel.
---@param also? string Another name that the caller takes.
---@return formic.Column? column, formic.ChannelDeclaration? channel
local function find(layer, also)
  local names = { also }
  for _, column in ipairs(session.cells.columns.list) do
    if rawequal(column.field.name, layer) then
      return column.is_array and errors.fail("%s", array_types.not_single(column.field, "a grid")) or column, nil
    end
    names[#names + 1] = column.field.name
  end
  for _, channel in ipairs(session.model.channels) do
    if rawequal(channel.handle, layer) or rawequal(channel.name, layer) then
      if channel.rally then
        errors.fail("%s holds vectors, and a grid holds one number a cell", tostring(channel.handle))
      end
      return nil, channel
    end
    names[#names + 1] = channel.name
  end
  errors.fail("there is no cell field or channel %s; %s", wording.describe(layer), wording.suggest(layer, names))
end
grids.find = find

---@param layer any
---@return any values, boolean single
local function values_of(layer)
  if rawequal(layer, "rock") then
    return session.world.rock, false
  end
  local column, channel = find(layer, "rock")
  if column then
    return ffi.cast(types.named[column.type].ctype .. " *", column.pointer.data), column.type == "f32"
  end
  return channel_values(assert(channel)), true
end

---The copy lies where the space does; or, without a map, where the first raster of its size that the model read does.
---@param layer any
---@param plane? integer Without one, those of a space with a depth lie one below another.
---@return formic.Raster
local function copy_of(layer, plane)
  local space, values, single = session.space, values_of(layer)
  local copy = raster.blank("grid", space.width, plane and space.height or space.cells / space.width)
  local first = plane and space.index(0, 0, plane) or 0
  for cell = 0, values ~= nil and copy.width * copy.height - 1 or -1 do
    copy.values[cell] = values[first + cell]
  end
  copy.single = single
  if space.frame and not space.frame.unplaced then
    copy.crs = space.frame.crs
    raster.place(copy, require("formic.places.projection").transform(space.frame))
  else
    pasted.place(copy)
  end
  if not rawequal(layer, "rock") then
    local column, channel = find(layer)
    pasted.add_gaps(copy, column and column.field.name or assert(channel).name, first)
  end
  return copy
end

---@param layer any
---@param z any
---@return formic.Grid
function grids.show(layer, z)
  local depth = session.space.depth
  if depth and type(z) ~= "nil" and not (type(z) == "number" and z >= 0 and z < depth) then
    errors.fail("grid needs z in [0, %d), or none for all the planes, got %s", depth, wording.describe(z))
  end
  return raster.show(copy_of(layer, depth and z and math.floor(z) or nil))
end

---A long run must not end in a misspelt name, a missing library, a .prj that is another file's, or a rotated .asc.
---@param layer string
---@param path string
function grids.check_writing(layer, path)
  if layer ~= "rock" then
    find(layer, "rock")
  end
  local sample = raster.blank("grid", 1, 1)
  local place = session.space.frame or raster_places.first(session.space.width, session.space.height) or {}
  sample.crs = place.crs
  raster.place(sample, not session.space.frame and place.transform or nil)
  local claim = require("formic.runtime.disk").side_claim("OUTPUT", "--grid")
  require("formic.formats.dispatch").encode(path, sample, {}, claim)
end

---@param layer string
---@param path string
function grids.write(layer, path)
  local claim = require("formic.runtime.disk").side_claim("OUTPUT", "--grid")
  require("formic.formats.dispatch").write(path, copy_of(layer), {}, claim)
end

---@param source formic.Raster
---@return any raster An `fmi_raster`, which does not keep the values alive.
function grids.for_core(source)
  for _, row in ipairs(types.list) do
    if row.ctype == source.c_type and row.numeric then
      local marks = C.FMI_DATA_MARK + (source.painted and 0 or C.FMI_GAP_MARK)
      return ffi.new("fmi_raster", source.values, row.constant, source.width, source.height, 0 / 0, marks)
    end
  end
  error("no field is stored as " .. source.c_type)
end

---@param source any A grid, or the path of one.
---@param layer any
---@param has_corner boolean The model says where it goes, and the map has no say.
---@return formic.Raster raster, formic.Column? column, formic.ChannelDeclaration? channel
function grids.plan(source, layer, has_corner)
  local grid, frame = data_files.raster(source, "paste"), not has_corner and session.space.frame
  return frame and require("formic.places.warp")(frame, grid) or grid, find(layer)
end

---@param source formic.Raster
---@param column? formic.Column
---@param channel? formic.ChannelDeclaration
---@param x any
---@param y any
---@param z any
function grids.apply(source, column, channel, x, y, z)
  local space = session.space
  local fills = space.depth and not (x or y or z)
  x, y, z = x or 0, y or 0, (fills or not space.depth) and 0 or z
  spaces.locate(space, x, y, z)
  local pointer, number = column and column.pointer, channel and channel.number or C.FM_NONE
  if C.fmi_paste(session.context, grids.for_core(source), pointer, number, x, y, z, fills) < 0 then
    errors.fail_core()
  end
  pasted.note_place()
end
jit.off(grids.apply) -- a trace might let go of the source before the call

---@param source any
---@param layer any
---@param x any
---@param y any
---@param z any
function grids.paste(source, layer, x, y, z)
  local planned, column, channel = grids.plan(source, layer, type(x) ~= "nil" or type(y) ~= "nil")
  grids.apply(planned, column, channel, x, y, z)
end

return grids
