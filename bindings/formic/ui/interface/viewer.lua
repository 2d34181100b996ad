-- What the window and the served page have in common: each extends this. It follows a live run, and turns what the user
-- does to the scene into inputs. Other commands go straight to the live run, which checks them.
local Scene = require("formic.ui.picture.scene")
local lookup = require("formic.ui.interface.lookup")

local STUCK_SECONDS = 2

---@class formic.Viewer
---@field live formic.Live
---@field frame formic.Frame The newest.
---@field scene formic.Scene
local Viewer = {}
Viewer.__index = Viewer

---Catches up with the live run, and writes an error that is new to standard error.
---@return boolean new_frame, boolean new_outline
function Viewer:follow()
  local old, frame = self.frame, self.live:poll()
  if frame == old then
    return false, false
  end
  self.frame = frame
  if frame.error and frame.error.message ~= (old and old.error and old.error.message) then
    io.stderr:write("formic: ", frame.error.message, "\n")
  end
  local new_outline = not old or old.outline ~= frame.outline
  if new_outline then
    require("formic.engine.warnings")(frame.outline)
    self.scene = Scene.new(frame.outline, self.scene)
  end
  return true, new_outline
end

---@return number? seconds That the tick or load under way has taken, if that is long enough to tell the user.
function Viewer:stuck()
  local busy = self.live:busy()
  return busy > STUCK_SECONDS and busy or nil
end

---Finds what the scene shows at a point of its sheet, and sends the controller a click there, if it shows anything.
---The click is at that very point among squares, and otherwise at the middle of the cell or at the entity.
---@param x number
---@param y number
---@param button string
---@param zoom? { scale: number, point: number } Pixels to a cell and to a point. Without it, no entity is hit.
---@return { id?: number, cell?: integer[] }? hit
---@return boolean sent, string? problem
function Viewer:click(x, y, button, zoom)
  local scene, state = self.scene, self.frame.snapshot
  scene:compose(state, zoom and zoom.scale or 1, zoom and zoom.point or 1)
  local cell, square = lookup.cell(scene, x, y), scene.sheet.form == "square"
  local place, slot
  if zoom and (cell or not square) then
    place, slot = lookup.entity(scene, x, y, zoom.scale)
  end
  local at, centre, id = square and cell and { x, y } or cell, square and 0 or 0.5, nil
  if place and slot then
    id = tonumber(state.kinds[place].id[slot])
    if not cell or scene.sheet.form == "volume" then
      at, centre = lookup.position(state, place, slot)
    end
  end
  if not at then
    return nil, true
  end
  local click = { button = button, id = id }
  for i, axis in ipairs({ "x", "y", "z" }) do
    click[axis] = at[i] and at[i] + centre
  end
  return id and { id = id } or { cell = cell }, self.live:input("click", click)
end

return Viewer
