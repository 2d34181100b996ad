local Browser = require("spec.browser")
local support = require("spec.support")

local function export(path, ...)
  local folder = support.folder() .. "/site"
  local result = support.formic({ "export", path, "--web", folder, ... }, { timeout = 300 })
  assert.equal(0, result.status, result.stderr)
  return "file://" .. folder .. "/index.html", result, folder
end

local function run(path, ticks, ...)
  local result = support.formic({ "run", path, "--ticks", ticks, "--threads", 1, ... })
  assert.equal(0, result.status, result.stderr)
  return result.stdout
end

local function hash_of(path, ticks, ...)
  return run(path, ticks, "--hash", "--every", ticks, ...):match("(%x+)\n$")
end

local TRAILS = support.model([[
local p = model:params({
  size = 32, pace = { 1, min = 1, max = 3, step = 1 }, fade = { 0.1, min = 0, max = 1 }, spread = 0.2, start = 40,
  laying = true, bias = 0.5, threshold = 1, share = 0.25, kinds = 4, hang = false,
})
local EAGER, SHARE = p.threshold > 1000, p.share
model:space({ width = p.size, height = 24, rock = function(x, y) return x == 5 and y > 3 end })
local Trail = model:channel("trail", { evaporate = p.fade, diffuse = p.spread })
model:channel("other", { evaporate = SHARE })
local Walker = model:kind("<i>walker</i>", { capacity = 50, state = { mood = { "calm", "<b>cross</b>" } } })
model:setup(function(world)
  for _ = 1, p.start do
    world:spawn(Walker, world:random_empty())
  end
end)
model:drive(Walker, function(self, world)
  self:move(world:random(-p.pace, p.pace), world:random(-p.pace, p.pace))
  self.mood = (EAGER or world:random() < p.bias) and "calm" or "<b>cross</b>"
  if p.laying then
    Trail:deposit(self.x, self.y, 1)
  end
  local seen = {}
  seen[world:random(1, p.kinds)] = true
  while p.hang do end
end)
model:diffuse()
model:measure("trail", function() return Trail:total() end)
model:measure("<u>mood</u>", function(world)
  return world:count(Walker, "mood", "calm") > 20 and '=calm, "mostly"' or nil
end)
model:measure("lucky", function(world) return world:random() < 0.5 end)
]])

describe("formic export", function()
  it("names each line that does not translate, and writes nothing", function()
    local path = support.model_file(support.model([[model:space({ width = 4, height = 4 })
      model:after(function(world) print(world.tick) end)
      model:measure("label", function(world) return ("x"):rep(world.tick) end)]]))
    local folder = support.folder()
    local result = support.formic({ "export", path, "--web", folder })
    assert.equal(1, result.status)
    assert.matches(path .. ":2: in model:after: `print` has no compiled form; ", result.stderr, 1, true)
    assert.matches(path .. ':3: in the measure "label": it gives `string.rep` arguments', result.stderr, 1, true)
    assert.matches("formic serve", result.stderr, 1, true)
    assert.equal("", support.succeed({ "ls", folder }))
  end)

  it("refuses a measure that would change the world", function()
    local path = support.model_file(support.model([[model:space({ width = 4, height = 4, cell = { n = "u8" } })
      model:measure("n", function(world) world:cell(0, 0).n = 1 end)]]))
    assert.matches(
      ':2: in the measure "n": a measure only reads',
      support.formic({ "export", path, "--web", support.folder() }).stderr
    )
  end)

  it("refuses a world too large for a page without setting it up", function()
    local words = { "export", "examples/life.lua", "--set", "size=40000", "--web", support.folder() }
    assert.matches("a page has under 2", support.formic(words, { timeout = 30 }).stderr, 1, true)
  end)

  it("says how to get emscripten", function()
    local words = { "env", "PATH=" .. support.folder(), support.program, "export", "examples/life.lua", "--web" }
    table.insert(words, support.folder())
    local result = support.shell(words)
    assert.equal(1, result.status)
    assert.matches("apt install emscripten", result.stderr, 1, true)
  end)

  it("leaves somebody's own site alone", function()
    local folder = support.folder({ ["index.html"] = "mine" })
    local result = support.formic({ "export", "examples/life.lua", "--web", folder })
    assert.equal(1, result.status)
    assert.matches("not from an earlier export", result.stderr, 1, true)
    assert.equal("mine", support.read(folder .. "/index.html"))
  end)
end)

describe("an exported page", function()
  local browser

  setup(function()
    browser = Browser.open()
  end)
  teardown(function()
    browser:close()
  end)
  after_each(function()
    assert.same({}, browser:complaints())
  end)

  for _, name in ipairs({ "ants", "fish", "flocking", "life", "schelling", "wolfsheep" }) do
    it("reaches the hash of formic run in " .. name .. ", and is under 500 KB", function()
      local path = "examples/" .. name .. ".lua"
      local url, _, folder = export(path)
      browser:visit(url .. "#ticks=100&speed=0")
      assert.equal(hash_of(path, 100), browser:hash_at(100))
      assert.is_true(browser:colours() > 2)
      assert.is_true(tonumber(support.succeed("cat * | wc -c", { cwd = folder })) < 500000)
    end)
  end

  it("runs a model with no space, a method and choices, and shows only its charts", function()
    local path = support.model_file(support.model([[local p = model:params({ pay = { 1, choices = { 1, 5, 0.5 } } })
      local Person = model:kind("person", { capacity = 50, state = { coins = "f64" } })
      function Person:earn(world) self.coins = self.coins + p.pay * world:random() end
      model:drive(Person, function(self, world) self:earn(world) end)
      model:step(function(world) world:spawn(Person, { coins = 1 }) end)
      model:measure("coins", function(world) return world:sum(Person, "coins") end)
      model:button("Nothing", function() end)
      model:look({ plots = { { histogram = "coins", of = "person" }, "coins" } })]]))
    local url = export(path)
    browser:visit(url .. "#ticks=20&speed=0&p.pay=2")
    assert.equal(hash_of(path, 20), browser:hash_at(20))
    assert.matches("p.pay=2", browser:text("#notice"), 1, true)
    assert.equal(0, browser:run("return document.querySelector('#scene').clientWidth"))
    assert.equal(1, browser:run("return document.querySelectorAll('#plots canvas').length"))
    browser:press("select[name=pay]", "5")
    browser:click("#reset")
    browser:fill("#until", "30")
    browser:click("#play")
    assert.equal(hash_of(path, 30, "--set", "pay=5"), browser:hash_at(30))
  end)

  local TRIANGLE = '{"type":"Polygon","coordinates":[[[10,60],[10.1,60],[10.1,60.05],[10,60]]]}'
  for name, case in pairs({
    ["a spring layout"] = { "", "" },
    ["a map's borders and scale bar"] = {
      ("model:space({ map = %q, width = 9 })"):format(support.folder({ ["map.geojson"] = TRIANGLE }) .. "/map.geojson"),
      ", world:random_empty()",
    },
    ["a turned volume"] = {
      "model:space({ width = 9, height = 8, depth = 7, wrap = true, rock = function(x, y) return x == y end })",
      ", world:random_empty()",
    },
  }) do
    it("draws " .. name .. " to the same pixels as the window", function()
      local source = support.model(([[%s
        local P = model:kind("p", { capacity = 40 })
        local L = model:link("l", { from = P, capacity = 40, directed = true, state = { w = "f32" } })
        model:setup(function(world)
          for i = 1, 40 do world:spawn(P%s):link(L, world:get(world:random(i)), { w = i }) end
        end)
        model:look({ links = { l = { field = "w" } } })]]):format(unpack(case)))
      browser:visit(export(support.model_file(source)) .. "#ticks=0")
      browser:hash_at(0)
      browser:press("#scene", Browser.KEYS.right .. "x")
      local view = browser:run("return page.stage.view")
      local engine = require("formic.engine.engine").open({ path = "model.lua", source = source, backend = "lua" })
      local scene = require("formic.ui.picture.scene").new(engine.outline)
      local canvas, sum = require("formic.ui.picture.canvas").new(view.width, view.height), 0
      scene.pose.turn, scene.pose.axis, scene.pose.slice = 25, 0, 4
      canvas:fill(0, 0, view.width, view.height, require("formic.ui.picture.theme").backdrop)
      scene:draw(engine:snapshot(), canvas, view)
      engine:close()
      for i = 0, view.width * view.height - 1 do
        sum = sum + bit.band(canvas.pixels[i], 0xff00) * (i % 251)
      end
      Browser.await("the same pixels", function()
        return sum
          == browser:run(
            [[const { canvas } = page.stage;
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          return new Uint32Array(data.buffer).reduce((sum, pixel, i) => sum + (pixel & 0xff00) * (i % 251), 0);]]
          )
      end)
    end)
  end

  it("stays true when a radius leaves the value that it was compiled for", function()
    local path = support.model_file(support.model([[local p = model:params({ radius = 1, wanted = 3 })
      model:space({ width = 20, height = 20, wrap = true, cell = { on = "bool" } })
      model:setup(function(world) for _ = 1, 200 do world:cell(world:random_empty()).on = true end end)
      model:cells(function(cell) cell.on = cell:count(p.radius, "on", true) % 7 >= p.wanted end)]]))
    local url = export(path)
    for _, values in ipairs({ { 1, 2 }, { 2.5, 4 } }) do
      browser:visit(("%s#ticks=7&speed=0&p.radius=%s&p.wanted=%s"):format(url, unpack(values)))
      assert.equal(
        hash_of(path, 7, "--set", "radius=" .. values[1], "--set", "wanted=" .. values[2]),
        browser:hash_at(7)
      )
    end
  end)

  it("fixes every parameter of a model that goes through them while loading", function()
    local path = support.model_file(support.model([[local p, copy = model:params({ chance = 0.5 }), {}
      for name, value in pairs(p) do copy[name] = value end
      model:space({ width = 8, height = 8, cell = { on = "bool" } })
      model:cells(function(cell, world) cell.on = world:random() < copy.chance end)]]))
    local url, result = export(path, "--set", "chance=0.2", "--seed", 9)
    assert.matches("chance is fixed at 0.2: model.lua:2 ", result.stderr, 1, true)
    browser:visit(url .. "#ticks=5")
    assert.equal(hash_of(path, 5, "--set", "chance=0.2", "--seed", 9), browser:hash_at(5))
  end)

  it("names the line of a recursion that the browser has no room for", function()
    local path = support.model_file(support.model([[model:space({ width = 1, height = 1, cell = { v = "f64" } })
      local function down(n) return n > 0 and down(n - 1) * 0.5 + n or 0 end
      model:cells(function(cell, world) cell.v = down(world.tick * 1e5) end)]]))
    browser:visit(export(path) .. "#ticks=1")
    assert.matches("model.lua:%d+: the recursion is too deep.*as a loop", browser:await_text("#error", ".+"))
  end)

  it("reports an error in the words of formic run, but publishes none of the source", function()
    local path = support.model_file(support.model([[model:space({ width = 8, height = 8 })
      local Wolf = model:kind("wolf", { capacity = 3, state = { energy = "u8", weight = "f32" } })
      model:setup(function(world) world:spawn(Wolf, 1, 2, { weight = 1e-7 }) end)
      local function eat(self) self.energy = self.energy + 100 end -- a private remark
      model:drive(Wolf, function(self)
        eat(self) -- a private remark
      end)]]))
    local url, _, folder = export(path)
    browser:visit(url .. "#ticks=9")
    local expected = support.formic({ "run", "model.lua" }, { cwd = path:match(".*/") }).stderr
    assert.matches("energy = 200.*from model.lua:6: eat", expected)
    expected = expected:gsub("(\n  %a+ model%.lua:%d+): [^\n]*", "%1")
    assert.equal(expected, ("formic: %s\n"):format(browser:await_text("#error", ".+")))

    local script = [[cat "$0"/*; sed -n "s/.*wasm: '\(.*\)' };/\1/p" "$0/source.js" | base64 --decode |
      node -e 'process.stdout.write(zlib.inflateSync(fs.readFileSync(0)))']]
    local site = support.shell({ "sh", "-c", script, folder }).stdout
    assert.truthy(site:find("model.lua:4\31model.lua:6", 1, true), "the WebAssembly was not decoded")
    assert.is_nil(site:find("private remark", 1, true))
    assert.is_nil(site:find("self.energy", 1, true))
  end)

  describe("with parameters", function()
    local path, url, result, folder

    setup(function()
      path = support.model_file(TRAILS)
      url, result, folder = export(path)
    end)

    it("fixes those that the file computes with, and publishes no paths", function()
      local fixed = {}
      for name in result.stderr:gmatch("(%w+) is fixed") do
        fixed[#fixed + 1] = name
      end
      assert.same({ "share", "size", "threshold" }, fixed)
      assert.is_nil(support.read(folder .. "/source.js"):find(path, 1, true))
    end)

    it("runs as formic run does with what the controls set, and keeps that in its address", function()
      browser:visit(url .. "#ticks=20&speed=0")
      assert.equal(hash_of(path, 20), browser:hash_at(20))
      browser:press("input[type=range][name=pace]", Browser.KEYS.right)
      browser:press("input[type=range][name=fade]", Browser.KEYS.right:rep(4))
      browser:fill("input[type=number][name=spread]", "0.75")
      browser:fill("input[name=start]", "12.5")
      browser:fill("input[name=bias]", "-1")
      browser:fill("#seed", "9007199254740991")
      browser:hash_at(0)
      browser:click("#play")
      local words =
        "--seed 9007199254740991 --set pace=2 --set fade=0.12 --set spread=0.75 --set start=12.5 --set bias=-1"
      local options = {}
      for word in words:gmatch("%S+") do
        options[#options + 1] = word
      end
      local expected = hash_of(path, 20, unpack(options))
      assert.equal(expected, browser:hash_at(20))

      browser:visit(Browser.await("the address", function()
        return browser:call("/url"):match(".*seed=9007199254740991.*")
      end))
      assert.equal(expected, browser:hash_at(20))
    end)

    it("takes booleans from its address, and says what it ignored there", function()
      browser:visit(url .. "#ticks=9&speed=0&p.laying=false&p.pace=1.5&p.size=9&p.spread=2&seed=x")
      assert.equal(hash_of(path, 9, "--set", "laying=false"), browser:hash_at(9))
      assert.matches("p.pace=1.5, p.size=9, p.spread=2, seed=x", browser:text("#notice"), 1, true)
    end)

    it("plays, pauses, steps and resets by keyboard", function()
      browser:visit(url .. "#ticks=0")
      local first = browser:hash_at(0)
      browser:press("#scene", "sss")
      assert.equal(hash_of(path, 3), browser:hash_at(3))
      browser:press("#scene", " ")
      browser:await_text("#tick", "%d%d")
      browser:press("#scene", " ")
      assert.equal(browser:await_text("#hash", "^%x+$"), hash_of(path, (browser:text("#tick"):gsub(",", ""))))
      browser:press("#scene", "r")
      assert.equal(first, browser:hash_at(0))
    end)

    it("downloads the table that formic run prints, and shows names as text", function()
      local downloads = support.folder()
      browser:visit(url .. "#ticks=30&speed=0")
      browser:hash_at(30)
      browser:devtools("Browser.setDownloadBehavior", { behavior = "allow", downloadPath = downloads })
      browser:click("#csv")
      Browser.await("the download", function()
        return require("lfs").attributes(downloads .. "/spec.csv", "size") ~= 0
          and require("formic.files.paths").exists(downloads .. "/spec.csv")
      end)
      assert.equal(run(path, 30), support.read(downloads .. "/spec.csv"))
      assert.matches("<i>walker</i>:calm<b>cross</b>", browser:text("#legend"), 1, true)
      assert.matches("<u>mood</u>", browser:text("#plots"), 1, true)
    end)

    it("shows an error with its line, and starts again", function()
      browser:visit(url .. "#ticks=4&p.start=51")
      assert.matches("^model.lua:12: .*capacity", browser:await_text("#error", ".+"))
      browser:fill("input[name=start]", "40")
      browser:await_text("#error", "^$")
      browser:click("#play")
      assert.equal(hash_of(path, 4), browser:hash_at(4))
    end)

    it("gets out of a tick that never ends", function()
      browser:visit(url .. "#ticks=2&p.hang=true")
      browser:await_text("#notice", "long time")
      browser:click("input[name=hang]")
      browser:click("#reset")
      assert.equal(hash_of(path, 2), browser:hash_at(2))
    end)

    it("fits a phone", function()
      finally(function()
        browser:resize(1280, 800)
      end)
      browser:resize(360, 740, true)
      browser:visit(url .. "#ticks=1")
      browser:hash_at(1)
      assert.equal(360, browser:run("return document.documentElement.scrollWidth"))
      assert.is_true(browser:run("return document.getElementById('reset').getBoundingClientRect().bottom") < 740)
    end)
  end)
end)
