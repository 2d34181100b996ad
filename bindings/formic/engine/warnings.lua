-- Points out what is legal in a model but is probably a slip.

local PLACES = { before = "first", after = "last" }

---@type table<string, boolean> A command may load its model many times.
local said = {}

---@param format string
---@param ... any
local function warn(format, ...)
  local text = format:format(...)
  if not said[text] then
    io.stderr:write("warning: ", text, "\n")
  end
  said[text] = true
end

---@param outline formic.Outline
return function(outline)
  local diffuses, frame = false, outline.space.frame
  if frame and frame.lacks_prj then
    local format = "%s has no .prj, so its units are taken as metres, but they look like degrees; "
      .. 'read it with formats.read(path, { crs = "EPSG:4326" }), or { crs = false } if they are not'
    warn(format, frame.lacks_prj)
  end
  for _, layer in ipairs(outline.layers) do
    diffuses = diffuses or layer.type == "diffuse"
    if layer.displaced then
      local format = "%s: model:%s runs %s in the tick, not between the layers around it; "
        .. "to run it where it is written, use model:step"
      warn(format, layer.where, layer.type, PLACES[layer.type])
    end
  end
  for _, channel in ipairs(outline.channels) do
    if not diffuses and (channel.evaporate > 0 or channel.diffuse > 0) then
      warn('"%s" will neither spread nor fade; the model has no model:diffuse()', channel.name)
    end
  end
end
