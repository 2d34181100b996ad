-- The real window, on an X server of its own, worked by xdotool and read back from the server's screen.
local C = require("formic.ui.picture.rasteriser")
local lfs = require("lfs")
local pictures = require("spec.pictures")
local support = require("spec.support")

local MODEL = [[
local model = require("formic").model("demo")
local p = model:params({ paint = { 0, min = 0, max = 10, step = 1 } })
model:space({ width = 10, height = 10, cell = { painted = "bool" } })
local Dot = model:kind("dot", { capacity = 10, state = { age = "u32", mood = { "calm", "cross" } } })
model:setup(function(world) world:spawn(Dot, 5, 3) end)
model:drive(Dot, function(self)
  self.age = self.age + 1
  self.mood = "calm"
end)
model:cells(function(cell) cell.painted = cell.y == 0 and cell.x < p.paint end)
model:measure("age", function(world) return world:sum(Dot, "age") end)
model:message("drop", { x = "f64", y = "f64" })
model:on("drop", function(world, at) world:spawn(Dot, math.floor(at.x), math.floor(at.y)) end)
model:controller({ on = {
  click = function(control, at) if at.button == "right" then control:send("drop", { x = at.x, y = at.y }) end end,
  key = function(control, pressed) if pressed.key == "d" then control:send("drop", { x = 0, y = 9 }) end end,
} })
model:look({ floor = "#000030", cells = "#0000ff",
  kinds = { dot = { field = "mood", colours = { calm = "#00ff00", cross = "#ff00ff" } } } })
return model
]]
local FLOOR, PAINT, CALM, CROSS, ERROR, KNOB = "000030", "0000ff", "00ff00", "ff00ff", "ff8a5c", "e6e9ef"
local WIDTH, HEIGHT = 800, 560

local function wait_for(what, condition)
  local deadline = C.fmi_now() + 30
  repeat
    local result = condition()
    if result then
      return result
    end
    C.fmi_sleep(0.03)
  until C.fmi_now() > deadline
  error("waited in vain for " .. what, 2)
end

describe("formic view", function()
  local folder, env, server, viewer, window

  local function contents(name)
    return lfs.attributes(folder .. "/" .. name) and support.read(folder .. "/" .. name) or ""
  end

  local function xdotool(format, ...)
    return support.shell("xdotool " .. format:format(...), { env = env }).stdout
  end

  ---The screen as Xvfb keeps it: an XWD header, a palette, and four bytes to a pixel.
  local function screen()
    local dump = contents("Xvfb_screen0")
    return pictures.image(WIDTH, HEIGHT, (dump:sub(-4 * WIDTH * HEIGHT):gsub("(.)(.)(.).", "%3%2%1")))
  end

  local function shows(colour, box)
    return wait_for(colour, function()
      local found = screen():find(colour, box)
      return found.count > 20 and found
    end)
  end

  local function lacks(colour, box)
    wait_for("the end of " .. colour, function()
      return screen():find(colour, box).count == 0
    end)
  end

  local function titled(pattern)
    return wait_for("the title " .. pattern, function()
      return xdotool("getwindowname %s", window):match(pattern)
    end)
  end

  local function edit(from, to)
    local source = contents("model.lua"):gsub(from, to)
    assert(os.rename(support.write(folder .. "/new", source), folder .. "/model.lua"))
  end

  local function drag(x, y, to_x)
    xdotool("mousemove %d %d mousedown 1 mousemove %d %d mouseup 1", x, y, to_x, y)
  end

  local function start(options, source)
    support.write(folder .. "/model.lua", source or MODEL)
    os.remove(folder .. "/status")
    local line = "(%s view model.lua --threads 2 %s & echo $! >pid; wait $!; echo $? >status) >out 2>errors &"
    support.succeed(line:format(support.quote(support.program), options), { cwd = folder, env = env })
    window = wait_for("the window", function()
      return xdotool("search --onlyvisible --name 'demo.*formic'"):match("%d+")
    end)
    viewer = contents("pid")
    xdotool("windowmove %s 0 0 windowsize %s %d %d windowfocus %s mousemove 1 1", window, window, WIDTH, HEIGHT, window)
    wait_for("the new size", function()
      local image = screen()
      return image:at(1, 1) == "171b22" and image:at(WIDTH - 1, HEIGHT - 1) == "171b22"
    end)
  end

  local function quit()
    xdotool("key ctrl+q")
    assert.equal(
      "0",
      wait_for("the exit", function()
        return contents("status"):match("%d+")
      end),
      contents("errors")
    )
    viewer = nil
  end

  lazy_setup(function()
    folder = support.folder()
    local line = "Xvfb -displayfd 3 -screen 0 %dx%dx24 -dpi 96 -fbdir . -nolisten tcp -nocursor -noreset"
    server = support.succeed(line:format(WIDTH, HEIGHT) .. " 3>display >log 2>&1 & echo $!", { cwd = folder })
    local display = wait_for("Xvfb", function()
      return contents("display"):match("(%d+)\n")
    end)
    env = { DISPLAY = ":" .. display, SDL_VIDEODRIVER = "x11", SDL_RENDER_DRIVER = "software" }
    env.SDL_FRAMEBUFFER_ACCELERATION = "0"
  end)

  after_each(function()
    if viewer then
      support.shell("kill -KILL " .. viewer)
      viewer = nil
      wait_for("the exit", function()
        return contents("status") ~= ""
      end)
    end
  end)

  lazy_teardown(function()
    support.shell("kill " .. server)
  end)

  it("gives a model with no space the stage for its charts, and a slider for its choices", function()
    start(
      "--rate 100",
      [[local model = require("formic").model("demo")
      local p = model:params({ way = { "on", choices = { "on", "slow", "off" } } })
      model:step(function(world) if p.way == "off" then world:stop() end end)
      model:measure("way", function(world) return world:random() end)
      model:button("Nothing", function() end)
      model:look({ plots = { { x = "way", y = "way" } } })
      return model]]
    )
    xdotool("key Home Left plus ctrl+p mousemove 300 400 click 1")
    wait_for("a chart as tall as the stage", function()
      local line = screen():find("56b4e9", { right = 540, top = 100, bottom = 500 })
      return line.bottom - line.top > 300 and line.right - line.left > 400
    end)
    local knob = shows(KNOB, { left = 595, right = 650, top = 85, bottom = 110 })
    drag((knob.left + knob.right) / 2, (knob.top + knob.bottom) / 2, WIDTH - 1)
    titled("complete at tick")
    quit()
  end)

  it("pauses, follows a slider and an edit, survives mistakes, and rewinds", function()
    start("--rate 100 --log inputs")
    local scene = { right = 560, top = 50, bottom = 490 }
    shows(CALM, scene)
    xdotool("key space")
    local tick = tonumber(titled("paused at tick (%d+)"))
    xdotool("key period")
    titled(("paused at tick %d%%)"):format(tick + 1))

    local floor, knob = shows(FLOOR, scene), shows(KNOB, { left = 600, right = 700, top = 70, bottom = 115 })
    drag((knob.left + knob.right) / 2, (knob.top + knob.bottom) / 2, WIDTH - 1)
    xdotool("key space")
    local paint = shows(PAINT, scene)
    assert.near(floor.right - floor.left, paint.right - paint.left, 2)

    edit('mood = "calm"', 'mood = "cross"')
    shows(CROSS, scene)

    for mistake, message in pairs({
      ["+ + 1"] = "model.lua:7: unexpected symbol",
      ["- 1e9"] = "model.lua:7: .* not fit",
    }) do
      edit("self.age %+ 1", "self.age " .. mistake)
      tick = tonumber(titled("error at tick (%d+)"))
      assert.is_true(tick > 1)
      assert.matches(message, contents("errors"))
      shows(ERROR, scene)
      shows(CROSS, scene)
      edit("self.age [+-][^\n]*", "self.age + 1")
      lacks(ERROR)
      titled("^demo %- formic")
    end

    drag(400, HEIGHT - 18, 1)
    titled("paused at tick 0%)")
    shows(CALM, scene)
    lacks(PAINT, scene)
    quit()
    assert.equal(0, support.formic({ "replay", "inputs" }, { cwd = folder }).status)
  end)

  it("inspects, zooms, and passes clicks and keys to the controller", function()
    start("")
    local scene = { right = 560, top = 50, bottom = 490 }
    local dot, floor = shows(CALM, scene), shows(FLOOR, scene)
    local cell = (floor.right - floor.left) / 10
    xdotool("mousemove %d %d click 3", floor.left + 8.5 * cell, floor.top + 2.5 * cell)
    shows(CALM, { left = floor.left + 8 * cell, right = floor.left + 9 * cell, bottom = floor.top + 3 * cell })
    xdotool("key d")
    shows(CALM, { right = floor.left + cell, top = floor.top + 9 * cell, bottom = floor.bottom })

    local card = { left = 20, right = 60, top = 65, bottom = 200 }
    xdotool("mousemove %d %d click 1", (dot.left + dot.right) / 2, (dot.top + dot.bottom) / 2)
    shows("171b22", card)
    xdotool("key Escape")
    lacks("171b22", card)
    xdotool("click --repeat 4 --delay 1 4")
    wait_for("a larger dot", function()
      return screen():find(CALM, scene).count > 5 * dot.count
    end)
    xdotool("key F1")
    lacks(CALM)
    xdotool("key Escape key ctrl+p")
    quit()
    assert.equal("", contents("errors"))
    assert.matches("demo%-%d+%.png", support.succeed("ls", { cwd = folder }))
  end)

  it("turns a volume, moves its slice, and picks entities and cells in it", function()
    start(
      "--paused --backend lua",
      [[local model = require("formic").model("demo")
      model:space({ width = 6, height = 6, depth = 6, cell = { painted = "bool" } })
      local Dot = model:kind("dot", { capacity = 1 })
      model:setup(function(world) world:spawn(Dot, 5, 5, 5) world:cell(4, 1, 2).painted = true end)
      model:controller({ on = { click = function(_, at) print(at.x, at.y, at.z, at.id) io.stdout:flush() end } })
      model:look({ cells = { colours = { [true] = "#00f" } }, kinds = { dot = "#0f0" },
        view = { tilt = 60, turn = 80 } })
      return model]]
    )
    local scene = { top = 50, bottom = 490 }
    local function click(colour, heard)
      local found = shows(colour, scene)
      xdotool("mousemove %d %d click 1", (found.left + found.right) / 2, (found.top + found.bottom) / 2)
      wait_for(heard, function()
        return contents("out"):find(heard, 1, true)
      end)
    end
    local before = shows(CALM, scene)
    lacks(PAINT, scene)
    drag(300, 100, 500)
    xdotool("key Next")
    assert.is_true(shows(PAINT, scene).count > 100 and shows(CALM, scene).left > before.left + 100)
    click(PAINT, "4.5\t1.5\t2.5\tnil")
    click(CALM, "5.5\t5.5\t5.5\t1")
    quit()
    assert.equal("", contents("errors"))
  end)

  it("points to the picture files when there is no display", function()
    local line = "env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER XDG_RUNTIME_DIR=%s %s view examples/life.lua"
    local result = support.shell(line:format(folder, support.quote(support.program)), { timeout = 20 })
    assert.equal(1, result.status)
    assert.matches("no display.*%-%-png", result.stderr)
  end)
end)
