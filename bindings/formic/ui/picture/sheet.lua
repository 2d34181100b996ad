-- The form of a model's scene, and the size in cells of the sheet that it lies on: see src/view/scene.h.
local sheet = {}

local NETWORK_SIDE, HEX_ROW, HEX_HEIGHT = 100, math.sqrt(3) / 2, 2 / math.sqrt(3)
local TURN, TILT, LETTERING = 30, 30, 0.1

---@class formic.SceneSheet
---@field form "square"|"hex"|"volume"|"network"
---@field width number
---@field height number
---@field sides integer[] Of the space along x, y and z, in cells.

---How a volume is seen.
---@class formic.Pose
---@field turn number In degrees, at tick 0.
---@field tilt number
---@field spin number Degrees of turn to a tick.
---@field axis integer That the slice is across, from 0, or -1 for no slice.
---@field slice integer

---@param outline formic.Outline
---@return formic.SceneSheet? sheet Nil if there is nothing to place: no space, and no links that are drawn.
function sheet.of(outline)
  local space = outline.space
  local width, height, depth = space.width, space.height, space.depth
  if space.absent then
    local asked = outline.look and outline.look.links or {}
    for _, link in ipairs(outline.links) do
      if asked[link.name] ~= false then
        local side = NETWORK_SIDE
        return { form = "network", width = side, height = side, sides = { side, side, 1 } }
      end
    end
    return nil
  end
  local sides = { width, height, depth or 1 }
  if depth then
    -- It holds the box however that is turned, so that turning never changes the scale.
    local level, whole = math.sqrt(width ^ 2 + height ^ 2), math.sqrt(width ^ 2 + height ^ 2 + depth ^ 2)
    return { form = "volume", width = level + LETTERING * whole, height = whole, sides = sides }
  elseif space.shape == "hex" then
    local across = width + (height > 1 and 0.5 or 0)
    return { form = "hex", width = across, height = (height - 1) * HEX_ROW + HEX_HEIGHT, sides = sides }
  end
  return { form = "square", width = width, height = height, sides = sides }
end

---@param outline formic.Outline
---@param parts formic.Part[]
---@return formic.Pose pose As the look has it. By default there is a slice if there is anything for one to show.
function sheet.pose(outline, parts)
  local look, depth = outline.look or {}, outline.space.depth or 1
  local view, shows = look.view or {}, outline.space.rock
  for _, part in ipairs(parts) do
    shows = shows or part.role ~= "kind" and part.role ~= "link"
  end
  local slice = look.slice or look.slice == nil and shows and { axis = 2, at = math.floor(depth / 2) }
  local pose = { turn = view.turn or TURN, tilt = view.tilt or TILT, spin = view.spin or 0 }
  pose.axis, pose.slice = slice and slice.axis or -1, slice and slice.at or 0
  return pose
end

---@param whole formic.SceneSheet
---@param pose formic.Pose
---@return { width: number, height: number } size Of the middle of the sheet that the scene takes, however far it spins.
function sheet.taken(whole, pose)
  if whole.form ~= "volume" then
    return whole
  end
  local x, y, z = unpack(whole.sides)
  local sine, cosine = math.abs(math.sin(math.rad(pose.turn))), math.abs(math.cos(math.rad(pose.turn)))
  local across, away = x * cosine + y * sine, x * sine + y * cosine
  if pose.spin ~= 0 then
    across, away = math.sqrt(x ^ 2 + y ^ 2), math.sqrt(x ^ 2 + y ^ 2)
  end
  local height = away * math.abs(math.sin(math.rad(pose.tilt))) + z * math.cos(math.rad(pose.tilt))
  local margin = LETTERING * math.max(across, height)
  return { width = across + margin, height = height + margin }
end

return sheet
