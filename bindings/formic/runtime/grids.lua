-- Copies grids into a cell field or a channel, and those or the rock out of the world.
local C = require("formic.base.ffi")
local array_types = require("formic.language.array_types")
local data_files = require("formic.runtime.data_files")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local raster = require("formic.formats.raster")
local session = require("formic.language.session")
local spaces = require("formic.language.spaces")
local status = require("formic.base.status")
local wording = require("formic.base.wording")
local types = require("formic.language.types")

local FAINTEST, LARGEST_F32 = 1e-20, 3.4028234663852886e38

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

---The copy lies on the map where the first raster of its size that the model read does.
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
  for _, file in ipairs(data_files.read) do
    local map = file.content
    if map and map.cellsize and not copy.cellsize and map.width == copy.width and map.height == copy.height then
      copy.xllcorner, copy.yllcorner, copy.cellsize = map.xllcorner, map.yllcorner, map.cellsize
    end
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

---@param layer string
---@param path? string Without one, it only checks the name.
function grids.write(layer, path)
  if path then
    require("formic.formats.dispatch").write(path, copy_of(layer), {})
  elseif layer ~= "rock" then
    find(layer, "rock")
  end
end

---@param column formic.Column
---@return fun(cell: integer, value: number)
local function field_writer(column)
  local set, names, boolean = column.set, column.field.names, column.type == "bool"
  return function(cell, value)
    if boolean then
      set(cell, value ~= 0)
    else
      set(cell, names and names[value + 1] or value)
    end
  end
end

---@param channel formic.ChannelDeclaration
---@return fun(cell: integer, value: number)
local function channel_writer(channel)
  local values, rock = channel_values(channel), session.world.rock
  return function(cell, value)
    if math.abs(value) > LARGEST_F32 then
      local format = "%s does not fit %s, which holds numbers up to 3.4e38"
      errors.fail(format, wording.describe(value), tostring(channel.handle))
    end
    values[cell] = (math.abs(value) < FAINTEST or rock ~= nil and rock[cell] ~= 0) and 0 or value
  end
end

---@param grid any
---@param layer any
---@param x any
---@param y any
---@param z any
function grids.paste(grid, layer, x, y, z)
  local space = session.space
  local source, column, channel = data_files.raster(grid, "paste"), find(layer)
  local width, height, values = source.width, source.height, source.values
  local is_whole = space.depth and not (x or y or z)
  if is_whole and (width ~= space.width or width * height ~= space.cells) then
    local format = "the space has a depth, so a grid of %d by %d cells needs x, y and z; "
      .. "only one of %d by %d, with the planes one below another, fills the whole space"
    errors.fail(format, width, height, space.width, space.cells / space.width)
  end
  x, y = x or 0, y or 0
  local left, top, plane = spaces.locate(space, x, y, is_whole and 0 or z)
  if not (is_whole or left and top and space.fits(left, top, width, height)) then
    local at, size = ("%s, %s"):format(x, y), ("%d by %d"):format(space.width, space.height)
    if space.depth then
      at, size = at .. ", " .. z, size .. " by " .. space.depth
    end
    errors.fail("a grid of %d by %d cells at %s does not fit the space of %s", width, height, at, size)
  end
  local write = column and field_writer(column) or channel_writer(assert(channel))
  for row = 0, height - 1 do
    for at = 0, width - 1 do
      local value = values[row * width + at]
      if value == value then
        local under_x, under_y = space.locate(left + at, top + row, plane)
        write(is_whole and row * width + at or space.index(assert(under_x), assert(under_y), plane), value)
      end
    end
  end
  if channel then
    status.check(C.fmi_channels_upload(session.world, status.error))
  end
end

return grids
