local ffi = require("ffi")
local pictures = require("spec.pictures")
local support = require("spec.support")

local WALKER = [[
local middleware = require("formic.middleware")
local model = require("formic").model("walker")
local p = model:params({ fail = -1, more = false })
model:space({ width = 8, height = 4 })
local Walker = model:kind("walker", { capacity = 2, state = { mood = { "calm", "a, b" }, odd = "bool" } })
model:setup(function(world) world:spawn(Walker, 0, 1) world:spawn(Walker, 0, 3, { mood = "a, b" }) end)
model:drive(Walker, function(self, world)
  assert(world.tick ~= p.fail, "tripped")
  self.odd = world.tick % 2 == 1
  self:move(1, 0)
  if self.y == 3 and world.tick == 2 then self:die() end
end)
model:measure("tick_squared", function(world) return world.tick ^ 2 end)
model:look({ kinds = { walker = "#f00" }, caption = false })
-- more
return model
]]

local function run(more, words, folder)
  folder = folder or support.folder()
  support.write(folder .. "/model.lua", (WALKER:gsub("%-%- more", more)))
  return support.formic({ "run", "model.lua", "--ticks", 4, unpack(words or {}) }, { cwd = folder }), folder .. "/"
end

local function walkers(frames)
  local places = {}
  for i, frame in ipairs(frames) do
    local box = frame:find("ff0000")
    places[i] = ("%d %d"):format((box.left + box.right) / 20, box.bottom / 10)
  end
  return places
end

describe("formic run", function()
  it("draws the last tick, records each row and charts the measures", function()
    local result, folder =
      run("", { "--png", "a.png", "--record", "a.gif", "--plot", "b.png", "--pixels", 80, "--every", 3 })
    assert.equal("", result.stderr)
    assert.equal(run("", { "--every", 3 }).stdout, result.stdout)
    local still, film = pictures.frames(folder .. "a.png"), pictures.frames(folder .. "a.gif")
    assert.same({ 80, 40, { "4 1" } }, { still[1].width, still[1].height, walkers(still) })
    assert.same({ "0 3", "3 1", "4 1" }, walkers(film))
    for i = 1, #still[1].bytes do
      assert.near(still[1].bytes:byte(i), film[3].bytes:byte(i), 8)
    end
    local chart = pictures.frames(folder .. "b.png")[1]
    local early, late = chart:find("56b4e9", { left = 70, right = 110 }), chart:find("56b4e9", { left = 190 })
    assert.is_true(early.count > 0 and late.count > 0 and late.bottom < early.top)
  end)

  it("records a video with a name that a shell or ffmpeg would misread", function()
    local result, folder = run("", { "--record=-it's:a $film.mp4", "--pixels", 81 })
    assert.equal(0, result.status, result.stderr)
    assert.equal(5, #pictures.frames(folder .. "-it's:a $film.mp4"))
  end)

  it("keeps what it has recorded when the model fails", function()
    local result, folder = run("", { "--record", "a.gif", "--plot", "b.png", "--png", "c.png", "--set", "fail=3" })
    assert.equal(1, result.status)
    assert.matches("tripped", result.stderr)
    assert.same({ 3, 1 }, { #pictures.frames(folder .. "a.gif"), #pictures.frames(folder .. "b.png") })
  end)

  it("refuses a file it cannot write before it runs", function()
    for _, case in ipairs({
      { 2, "ends in .gif", "--record", "a.txt" },
      { 2, "ends in .png", "--png", "model.lua" },
      { 1, "cannot write nowhere/a.png", "--png", "nowhere/a.png" },
      { 1, "a file of its own", "--png", "a.png", "--plot", "a.png" },
    }) do
      local result = run("", { unpack(case, 3) })
      assert.same({ case[1], "" }, { result.status, result.stdout })
      assert.matches(case[2], result.stderr, 1, true)
    end
  end)

  it("says what to install", function()
    local folder = support.folder({ ["libcgif.so.0"] = "", ["libSDL2_ttf-2.0.so.0"] = "" })
    local function bare(...)
      local line = "LD_LIBRARY_PATH=%s PATH=%s %s run examples/flocking.lua --ticks 0 %s %s/%s"
      return support.shell(line:format(folder, folder, support.program, (...), folder, select(2, ...))).stderr
    end
    assert.matches("no caption.*apt install libsdl2%-ttf.*apt install libcgif0", bare("--record", "a.gif"))
    assert.matches("apt install ffmpeg", bare("--record", "a.mp4"), 1, true)
  end)
end)

describe("ready-made middleware", function()
  local LOG = 'model:after(middleware.log_csv("log.csv", Walker, { "x", "mood", p.more and "odd" or nil }))'

  it("logs chosen fields", function()
    local result, folder = run(LOG, { "--set", "more=true", "--ticks", 2 })
    assert.equal(0, result.status, result.stderr)
    local expected = 'tick,id,x,mood,odd\n1,1,1,"calm",true\n1,2,1,"a, b",true\n2,1,2,"calm",false\n'
    assert.equal(expected, support.read(folder .. "log.csv"))
  end)

  it("logs links, with the ids of their ends", function()
    local path = support.folder() .. "/log.csv"
    local source = [[
      local Node = model:kind("node", { capacity = 3 })
      local Road = model:link("road", { from = Node, capacity = 3, state = { load = formic.array("u8", 2) } })
      model:setup(function(world)
        local a, b, c = world:spawn(Node), world:spawn(Node), world:spawn(Node)
        c:link(Road, b, { load = { 4, 5 } }) a:link(Road, c)
      end)
      model:after(require("formic.middleware").log_csv(%q, Road, { "from", "to", "load" }))]]
    support.open(support.model(source:format(path))):step(1):close()
    assert.equal("tick,id,from,to,load_1,load_2\n1,1,2,3,4,5\n1,2,1,3,0,0\n", support.read(path))
  end)

  it("carries a log on from a save, and loses no rows when the columns change", function()
    local whole = support.read(select(2, run(LOG)) .. "log.csv")
    local _, folder = run(LOG, { "--ticks", 2, "--save", "s" })
    for _ = 1, 2 do
      run(LOG, { "--ticks", 2, "--resume", "s" }, folder)
      assert.equal(whole, support.read(folder .. "log.csv"))
    end
    run(LOG, { "--ticks", 1, "--resume", "s", "--set", "more=true" }, folder)
    assert.equal(whole, support.read(folder .. "log.csv"))
    assert.equal('tick,id,x,mood,odd\n3,1,3,"calm",true\n', support.read(folder .. "log-3.csv"))
  end)

  it("logs each tick once through a rewind", function()
    local path = support.folder() .. "/log.csv"
    local world = support.open((WALKER:gsub("%-%- more", (LOG:gsub("log%.csv", path)))))
    world:step(4)
    local whole = support.read(path)
    world:rewind(3)
    world:step(3)
    world:close()
    assert.equal(whole, support.read(path))
  end)

  it("records without the dead, and changes no state", function()
    local result, folder = run('model:after(middleware.record("a.gif", { pixels = 80 }))' .. LOG, { "--hash" })
    assert.equal(run("", { "--hash" }).stdout, result.stdout, result.stderr)
    assert.same({ "1 3", "2 1", "3 1", "4 1" }, walkers(pictures.frames(folder .. "a.gif")))
  end)

  it("waits", function()
    for _, name in ipairs({ "delay", "minimum_tick_time" }) do
      local world, C =
        support.open((WALKER:gsub("%-%- more", "model:before(middleware." .. name .. "(0.03))"))),
        require("formic.base.ffi")
      local start = C.fmi_now()
      world:step(4)
      assert.is_true(C.fmi_now() - start >= 0.12)
      world:close()
    end
  end)

  it("names the line of a mistake", function()
    for call, advice in pairs({
      ["delay(-1)"] = "from 0 to 3600",
      ['record("a.bmp")'] = "ends in .gif",
      ['record("/nowhere/a.gif")'] = "cannot write /nowhere/a.gif",
      ['log_csv("/nowhere/a.csv", Walker, { "x" })'] = "cannot write /nowhere/a.csv",
      ['log_csv("a.csv", Walker, { "mod" })'] = 'did you mean "mood"?',
      ['log_csv("a.csv", "walker", { "x" })'] = "needs a kind",
    }) do
      support.fails((WALKER:gsub("%-%- more", "model:after(middleware." .. call .. ") --!")), advice)
    end
  end)
end)

describe("the declarations of libraries", function()
  it("agree with their headers", function()
    local declared = require("formic.ui.picture.sdl") .. require("formic.ui.picture.gif").DECLARATIONS
    local lines = { "#include <stddef.h>\n#include <SDL2/SDL.h>\n#include <SDL2/SDL_ttf.h>\n#include <cgif.h>" }
    local function claim(expression, value)
      lines[#lines + 1] = ('_Static_assert(%s == %d, "");'):format(expression, value)
    end
    for name in declared:gmatch("(%u[%u%d_]+) = ") do
      claim(name, ffi.C[name])
    end
    for members, name in declared:gmatch("typedef %a+ (%b{}) ([%w_]+);") do
      for member in members:gsub("%b[]", ""):gmatch("([%w_]+)[,;]") do
        if member ~= "room" then
          claim(("offsetof(%s, %s)"):format(name, member), ffi.offsetof(name, member))
        end
      end
    end
    for _, name in ipairs({ "SDL_Event", "SDL_Rect", "CGIF_Config", "CGIF_FrameConfig" }) do
      claim("sizeof(" .. name .. ")", ffi.sizeof(name))
    end
    assert.is_true(#lines > 80)
    support.succeed("cc -fsyntax-only -x c -", { stdin = table.concat(lines, "\n") })
  end)
end)
