-- `formic run --png`, `--record` and `--plot`.
local Draft = require("formic.files.draft")
local backups = require("formic.files.backups")
local options = require("formic.cli.options")
local paths = require("formic.files.paths")

local output = {}

local FEWEST_PIXELS, MOST_PIXELS, MOST_FPS = 16, 8192, 240

---@param parser any
---@param name string
---@param description string
local function png_option(parser, name, description)
  parser:option(name, description):argname("FILE"):convert(function(path)
    local ending = paths.extension(path)
    if ending ~= "" and ending ~= "png" then
      return nil, ("%s writes a PNG, so it needs a file that ends in .png, got '%s'"):format(name, path)
    end
    return path
  end)
end

---@param parser any
function output.declare(parser)
  png_option(parser, "--png", "Draw the last tick in a PNG file.")
  parser:option("--record", "Draw each row's tick as a frame of a .gif or .mp4."):argname("FILE"):convert(function(path)
    local complaint = require("formic.ui.picture.recorder").check_name(path)
    return not complaint and path or nil, complaint and "--record " .. complaint
  end)
  png_option(parser, "--plot", "Chart the measures in a PNG file.")
  options.whole(parser, "--pixels", "The most pixels along a picture (default: 800).", FEWEST_PIXELS, MOST_PIXELS)
  options.whole(parser, "--fps", "The frames per second of a recording (default: 20).", 1, MOST_FPS)
end

---A finished recording or chart cannot be added to, and that of a resumed run lacks the ticks before the save.
---@param path string
---@param arguments table
---@param ending formic.Ending
local function spare_earlier(path, arguments, ending)
  if arguments.resume and ending == "done" then
    backups.keep_earlier(path)
  end
end

---What draws the run. `note` takes in a row of the table.
---@alias formic.Drawer { note: fun(), draw: (fun(): formic.Canvas), of_state: boolean }

---@param engine formic.Engine
---@param pixels? integer
---@return formic.Drawer
local function scene_drawer(engine, pixels)
  local picture = require("formic.ui.picture.picture").new(pixels)
  return {
    of_state = true,
    note = function() end,
    draw = function()
      return picture:draw(engine.outline, engine:snapshot())
    end,
  }
end

---@param engine formic.Engine
---@param pixels? integer
---@return formic.Drawer
local function plot_drawer(engine, pixels)
  local plot = require("formic.ui.picture.plot").new(engine.outline, pixels)
  return {
    of_state = false,
    note = function()
      plot:add(engine.outline, engine:tick(), engine:named_measures())
    end,
    draw = function()
      return plot:draw()
    end,
  }
end

---@param path string
---@param drawer formic.Drawer
---@param engine formic.Engine
---@param arguments table
---@return formic.RunWatcher
local function last_picture(path, drawer, engine, arguments)
  return {
    finish = function(ending)
      if not drawer.of_state then
        spare_earlier(path, arguments, ending)
      elseif engine.world.broken ~= 0 then
        return
      end
      drawer.draw():write_png(backups.for_ending(path, ending))
    end,
  }
end

---@param path string
---@param drawer formic.Drawer
---@param arguments table
---@return formic.RunWatcher
local function recording(path, drawer, arguments)
  local recorder = require("formic.ui.picture.recorder").new(path, arguments.fps)
  return {
    row = function()
      recorder:add(drawer.draw())
    end,
    finish = function(ending)
      spare_earlier(path, arguments, ending)
      recorder:close(ending)
    end,
  }
end

---`--png` and `--record` share a drawer, so that they agree in colours and in the places of nodes. For a model with
---nothing to place, it is that of `--plot`.
---@param engine formic.Engine
---@param arguments table
---@param watchers formic.RunWatcher[]
function output.start(engine, arguments, watchers)
  local drawers = {} ---@type table<function, formic.Drawer>
  for _, name in ipairs({ "png", "plot", "record" }) do
    local path, make = arguments[name], plot_drawer
    if path then
      Draft.probe(path)
      if name ~= "plot" and require("formic.ui.picture.sheet").of(engine.outline) then
        make = scene_drawer
      end
      if not drawers[make] then
        drawers[make] = make(engine, arguments.pixels)
        watchers[#watchers + 1] = { row = drawers[make].note, finish = function() end }
      end
      watchers[#watchers + 1] = name == "record" and recording(path, drawers[make], arguments)
        or last_picture(path, drawers[make], engine, arguments)
    end
  end
end

return output
