-- Checks that what a model has declared suits its space, which may have come first or last.
local errors = require("formic.language.errors")

---@param model formic.Declarations
return function(model)
  local space = model.space
  for _, kind in ipairs(model.kinds) do
    if space.shape == "hex" and kind.continuous then
      local format = 'a space of hexagons holds only grid kinds; leave `continuous` out of the kind "%s"'
      errors.fail_at(kind.where, format, kind.name)
    end
  end
  local six = space.shape == "hex" and "among hexagons" or space.depth and "in three dimensions"
  for _, channel in ipairs(model.channels) do
    local given, what = channel.neighbours, tostring(channel.handle)
    if six and given ~= 0 and given ~= 6 then
      errors.fail_at(channel.where, "%s %s spreads to six neighbours; leave out `neighbours`", six, what)
    elseif not six and given == 6 then
      errors.fail_at(channel.where, "`neighbours` of %s must be 4 or 8, got 6, which needs hexagons or a depth", what)
    end
    channel.neighbours = six and 0 or given
  end
end
