-- What the window's keys and buttons do.
local paths = require("formic.files.paths")
local slicer = require("formic.ui.window.slicer")

local RATES, ZOOM, PAN, TURN = { 1, 2, 5, 10, 15, 30, 60, 120, 250, 500, 1000 }, 1.5, 60, 5

---@type table<string, fun(window: formic.Window)>
local run = {}

function run.toggle(window)
  local live, paused = window.live, window:expected("paused")
  window:expect("paused", not paused)
  window:sent((paused and live.resume or live.pause)(live))
end

function run.step(window)
  window:sent(window.live:step())
end

function run.back(window)
  window:sent(window.live:rewind(1))
end

function run.reset(window)
  window.selected = nil
  window:sent(window.live:reset())
end

function run.reseed(window)
  local seed = (window.frame.seed + 1) % 2 ^ 53
  window.selected = nil
  window:say(("Seed %.0f"):format(seed))
  window:sent(window.live:reset(seed))
end

function run.faster(window)
  local now, rate = window:expected("rate"), 0
  for i = #RATES, 1, -1 do
    rate = now > 0 and RATES[i] > now and RATES[i] or rate
  end
  window:expect("rate", rate)
  window:sent(window.live:speed(rate))
end

function run.slower(window)
  local now = window:expected("rate")
  local rate = now
  for _, slower in ipairs(RATES) do
    rate = (now == 0 or slower < now) and slower or rate
  end
  window:expect("rate", rate)
  window:sent(window.live:speed(rate))
end

function run.fit(window)
  local scene = window.scene
  window.camera.fitted, scene.pose.turn, scene.pose.tilt = true, scene.first_pose.turn, scene.first_pose.tilt
end

function run.nearer(window)
  window.camera:zoom(ZOOM)
end

function run.farther(window)
  window.camera:zoom(1 / ZOOM)
end

for name, way in pairs({ left = { 1, 0 }, right = { -1, 0 }, up = { 0, 1 }, down = { 0, -1 } }) do
  run["pan " .. name] = function(window)
    window.following = false
    window.camera:pan(PAN * way[1], PAN * way[2])
  end
  run[name] = function(window)
    if window.scene.sheet.form == "volume" then
      return slicer.turn(window.scene.pose, TURN * way[1], -TURN * way[2])
    end
    run["pan " .. name](window)
  end
end

for axis, name in ipairs({ "x", "y", "z" }) do
  run["slice " .. name] = function(window)
    slicer.choose(window.scene, axis - 1)
  end
end

function run.raise(window)
  slicer.move(window.scene, 1)
end

function run.lower(window)
  slicer.move(window.scene, -1)
end

function run.help(window)
  window.helping = not window.helping
end

function run.dismiss(window)
  window.selected, window.helping = window.helping and window.selected or nil, false
end

function run.quit(window)
  window.done = true
end

function run.copy(window)
  if window.error then
    window.display:copy(window.error.full)
    window:say("Copied the error")
  end
end

---@param frame table
---@param ending string
---@return string path Of a file in the current folder that is not there yet.
local function new_path(frame, ending)
  local stem = ("%s-%.0f"):format(frame.outline.name:gsub("[^%w_\128-\255]+", "_"), frame.tick)
  local path, copies = stem .. ending, 1
  while paths.exists(path) do
    copies = copies + 1
    path = ("%s-%d%s"):format(stem, copies, ending)
  end
  return path
end

function run.picture(window)
  local frame = window.frame
  local path, picture = new_path(frame, ".png"), require("formic.ui.picture.picture").new()
  picture.scene, window.scene.chosen = window.scene, nil
  local canvas = picture:draw(frame.outline, frame.snapshot)
  local ok, problem = pcall(canvas.write_png, canvas, path)
  window:say(ok and "Wrote " .. path or tostring(problem))
end

function run.save(window)
  window:sent(window.live:save(new_path(window.frame, ".save")))
end

local KEYS = { space = "toggle", home = "fit", f1 = "help", escape = "dismiss", pageup = "raise", pagedown = "lower" }
local CONTROL_KEYS = { r = "reset", p = "picture", s = "save", c = "copy", q = "quit", w = "quit" }
-- A model with a controller gets these for itself.
local SPARE_KEYS = { r = "reset", f = "fit", h = "help", q = "quit", x = "slice x", y = "slice y", z = "slice z" }
local SHIFTED = { reset = "reseed" }
for _, way in ipairs({ "left", "right", "up", "down" }) do
  SPARE_KEYS[way], SHIFTED[way] = way, "pan " .. way
end
-- Signs go by what is typed, since keyboards have them in different places.
local SIGNS = {
  ["."] = "step",
  [","] = "back",
  ["]"] = "faster",
  ["["] = "slower",
  ["+"] = "nearer",
  ["="] = "nearer",
  ["-"] = "farther",
  ["?"] = "help",
}

local commands = { run = run, NEED_SCENE = {} }
for name in ("fit nearer farther left right up down raise lower picture"):gmatch("%S+") do
  commands.NEED_SCENE[name] = true
end
for name in pairs(run) do
  commands.NEED_SCENE[name] = commands.NEED_SCENE[name] or name:find("^pan ") or name:find("^slice ")
end

---@param event formic.WindowEvent A key or text.
---@param controller boolean
---@return string? name
function commands.bound_to(event, controller)
  local name = event.text and SIGNS[event.text]
    or event.control and CONTROL_KEYS[event.key]
    or KEYS[event.key]
    or not controller and not event.control and SPARE_KEYS[event.key]
  return event.shift and SHIFTED[name] or name or nil
end

return commands
