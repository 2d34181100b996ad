-- A save says where its space lay, so that its entities are never put down on another map.
local ffi = require("ffi")

local saved_frames = {}

---@param snapshot any
---@param frame? formic.MapFrame It must outlive the snapshot's use.
---@return any snapshot
function saved_frames.set(snapshot, frame)
  if frame then
    snapshot.frame = { frame.west, frame.north, frame.cell, frame.crs or "" }
  end
  return snapshot
end

---Fails if both lie on a map, and in different places.
---@param snapshot any
---@param frame? formic.MapFrame
function saved_frames.check(snapshot, frame)
  local old = snapshot.frame
  if not frame or old.cell == 0 then
    return
  end
  local crs, slack, cause = ffi.string(old.crs), frame.cell / 1000, nil
  if crs ~= "" and frame.crs and crs ~= frame.crs then
    local same = require("formic.formats.gis.crs").same
    cause = not require("formic.formats.parsing").naming("the map", same, crs, frame.crs)
      and "it is projected differently"
  end
  if not cause and math.abs(old.cell - frame.cell) * math.max(frame.width, frame.height) > slack then
    cause = ("its cells are %.9g m wide, and were %.9g m"):format(frame.cell_size, old.cell * frame.metres)
  elseif not cause and math.max(math.abs(old.west - frame.west), math.abs(old.north - frame.north)) > slack then
    local format = "its corner is at %.12g, %.12g, and was at %.12g, %.12g"
    cause = format:format(frame.west, frame.north, old.west, old.north)
  end
  if cause then
    error(("the space's map has changed: %s; start afresh, or go back to the earlier map"):format(cause), 0)
  end
end

return saved_frames
