local Browser = require("spec.browser")
local support = require("spec.support")

-- It builds a string and uses the store, so it could not be exported.
local SOURCE = support.model([[
local p = model:params({ size = 48, pace = { 1, min = 1, max = 4, step = 1 }, label = "plain" })
model:space({ width = p.size, height = p.size, cell = { noise = "u8" } })
local Trail = model:channel("trail", { evaporate = 0.1, diffuse = 0.5 })
local Walker = model:kind("walker", { capacity = 40, continuous = true, memory = { steps = "u32" } })
model:setup(function(world)
  for _ = 1, 20 do
    world:spawn(Walker, world:random_empty())
  end
end)
model:drive(Walker, function(self, world)
  self:move(world:uniform(-p.pace, p.pace), world:uniform(-p.pace, p.pace))
  self.steps = self.steps + 1
  Trail:deposit(self.x, self.y, 1)
end)
model:diffuse()
model:after(function(world) world.store:set({ "tick" }, { world.tick }) end)
model:message("add", { count = "u8", who = "string" })
model:message("added", { by = "string" })
model:on("add", function(world, message)
  for _ = 1, message.count do
    world:spawn(Walker, 0, 0)
  end
  world:emit("added", { by = message.who })
end)
model:controller({ on = {
  click = function(control, at) control:send("add", { count = 1, who = "a click at " .. math.floor(at.x / 10) }) end,
  key = function(control, press) control:send("add", { count = 1, who = "the key " .. press.key }) end,
} })
model:measure("walkers", function(world) return world:count(Walker) end)
model:measure("status", function(world) return p.label .. " " .. world.tick end)
]])

local servers = {}

local function serve(source, ...)
  local path = support.model_file(source)
  local server = Browser.launch({ support.program, "serve", path, "--threads", 1, ... }, "(http://%S+/)\n")
  server.url, server.path, servers[#servers + 1] = server.found, path, server
  server.origin = server.url:match("^http://[^/]+")
  return server
end

local function stop_servers()
  while servers[1] do
    table.remove(servers).stop()
  end
end

local function hash_of(path, ticks, ...)
  local result = support.formic({ "run", path, "--ticks", ticks, "--hash", "--threads", 1, ... })
  return assert(result.stdout:match("(%x+)\n$"), result.stderr)
end

describe("formic serve", function()
  local server

  local function status(url, ...)
    local words = { "curl", "-s", "--noproxy", "*", "--path-as-is", "-m", 60, "-o", "/dev/null", "-w", "%{http_code}" }
    for _, header in ipairs({ ... }) do
      table.insert(words, "-H" .. header)
    end
    table.insert(words, url)
    return support.shell(words).stdout
  end

  setup(function()
    server = serve(SOURCE, "--paused")
  end)
  teardown(stop_servers)

  it("listens on loopback, under a token of its own", function()
    local port, token = server.url:match("^http://127%.0%.0%.1:(%d+)/(%x+)/$")
    assert.equal(32, #token)
    assert.matches(("0100007F:%04X 00000000:0000 0A"):format(port), support.read("/proc/net/tcp"), 1, true)
    assert.is_nil(serve(SOURCE, "--paused").url:find(token, 1, true))
  end)

  it("gives nothing without the token", function()
    assert.equal("200", status(server.url))
    assert.equal("403", status(server.origin .. "/"))
    assert.equal("403", status(server.origin .. "/page.js"))
    assert.equal("403", status(server.origin .. "/" .. ("0"):rep(32) .. "/"))
  end)

  it("gives only the page's own files", function()
    assert.equal("200", status(server.url .. "page.js"))
    for _, path in ipairs({ "model.lua", server.path, "simulator.js", "src/web/page/page.js", "../model.lua" }) do
      assert.matches("^40[34]$", status(server.url .. path))
    end
  end)

  it("opens no WebSocket for another page, or without the token", function()
    local function upgrade(url, origin)
      local key = "Sec-WebSocket-Key: Zm9ybWljIHNwZWMga2V5IQ=="
      return status(url, "Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13", key, origin)
    end
    assert.equal("403", upgrade(server.url .. "socket", "Origin: http://elsewhere.example"))
    assert.equal("403", upgrade(server.url .. "socket", "Origin: null"))
    assert.equal("403", upgrade(server.url .. "socket"))
    assert.equal("403", upgrade(server.origin .. "/socket", "Origin: " .. server.origin))
  end)

  it("says what is wrong with an address or a model", function()
    local taken = support.formic({ "serve", server.path, "--port", server.origin:match("%d+$") })
    assert.equal(1, taken.status)
    assert.matches("in use; choose another with --port", taken.stderr, 1, true)
    assert.matches("numeric address", support.formic({ "serve", server.path, "--host", "here" }).stderr, 1, true)
    local broken = support.formic({ "serve", support.model_file("return +") })
    assert.same({ 1, "" }, { broken.status, broken.stdout })
    assert.matches("model.lua:1:", broken.stderr, 1, true)
  end)

  it("does not grow for a viewer that keeps asking and never reads", function()
    local noise = support.model([[model:space({ width = 400, height = 400, cell = { n = "u8" } })
      model:cells(function(cell, world) cell.n = world:random(0, 255) end)]])
    local noisy = serve(noise, "--rewind", 0, "--backend", "lua", "--rate", 60)
    local script = [[
      exec 3<>/dev/tcp/127.0.0.1/$1
      printf 'GET /%s/socket HTTP/1.1\r\nHost: here\r\nOrigin: http://here\r\nConnection: Upgrade\r\n' $2 >&3
      printf 'Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n' >&3
      printf 'Sec-WebSocket-Key: Zm9ybWljIHNwZWMga2V5IQ==\r\n\r\n' >&3
      read -r _ status _ <&3
      send() { printf "\\x81\\x$(printf %x $((128 + ${#1})))\\0\\0\\0\\0%s" "$1" >&3; }
      unsent() { awk -v port=$(printf :%04X $1) '$2 ~ port && $4 == "01" { print $5 }' /proc/net/tcp; }
      ask() { for _ in $(seq $1); do send do=next; sleep 0.03; done; }
      send 'do=view&width=400&height=400&x=0&y=0&scale=1&point=1'
      for _ in $(seq 100); do # until the network holds no more
        before=$(unsent $1); ask 10
        [ "$before" != "$(unsent $1)" ] || [ "${before%:*}" = 00000000 ] || break
      done
      before=$(awk '/VmRSS/ { print $2 }' /proc/$3/status); ask 100
      echo $status $(($(awk '/VmRSS/ { print $2 }' /proc/$3/status) - before))]]
    local port, token = noisy.url:match(":(%d+)/(%x+)/$")
    local code, kilobytes =
      support.succeed({ "bash", "-c", script, "bash", port, token, noisy.pid }):match("(%d+) (%S+)")
    assert.equal("101", code)
    assert.is_true(tonumber(kilobytes) < 8000, kilobytes) -- a frame is about 300
    noisy.stop()
  end)

  it("leaves the program free of the WebSocket library", function()
    assert.not_matches("websockets", support.succeed({ "ldd", support.program }))
  end)
end)

describe("a served page", function()
  local browser

  ---Runs a script as another viewer, with an open `socket`, and promises of its `frame()` and of why it `closed`.
  local function as_another(script)
    return browser:run([[return (async () => {
      const socket = new WebSocket(new URL("socket", location.href).href.replace("http", "ws"));
      const event = (name) => new Promise((resolve) => socket.addEventListener(name, resolve, { once: true }));
      const closed = event("close").then(({ code, reason }) => `${code} ${reason}`);
      const frame = async () => {
        socket.send("do=next");
        return JSON.parse((await (await event("message")).data.text()).split("\n")[0]);
      };
      await event("open");
      ]] .. script .. "})()")
  end

  setup(function()
    browser = Browser.open()
  end)
  teardown(function()
    browser:close()
  end)
  after_each(function()
    local complaints = browser:complaints()
    browser:call("/url", { url = "about:blank" })
    stop_servers()
    assert.same({}, complaints)
  end)

  it("shows a model with no space, and a menu for a parameter's choices", function()
    local source = [[local p = model:params({ way = { "left", choices = { "left", "right" } } })
      model:measure("way", function() return p.way end)]]
    local server = serve(support.model(source), "--paused")
    browser:visit(server.url)
    assert.equal(hash_of(server.path, 0), browser:hash_at(0))
    browser:press("select[name=way]", "r")
    browser:await_text("#plots", "right")
  end)

  it("runs as formic run does after a slider has moved", function()
    local server = serve(SOURCE, "--paused", "--rate", 100)
    browser:visit(server.url)
    assert.equal(hash_of(server.path, 0), browser:hash_at(0))
    browser:press("input[type=range][name=pace]", Browser.KEYS.right:rep(2))
    browser:fill("input[name=label]", "<b>bold</b>")
    browser:await_text("#plots", "<b>bold</b> 0")
    browser:fill("#seed", "7")
    browser:click("#play")
    browser:await_text("#tick", "%d%d")
    browser:click("#play")
    local hash, tick = browser:await_text("#hash", "^%x+$"), browser:text("#tick"):gsub(",", "")
    local words = { "run", server.path, "--ticks", tick, "--seed", 7, "--set", "pace=3", "--set", "label=<b>bold</b>" }
    assert.equal(hash_of(server.path, tick, unpack(words, 5)), hash)
    assert.equal(support.formic(words).stdout, browser:run("return page.plots.csv()"))
    assert.is_true(browser:colours() > 10)
  end)

  it("is a controller: it sends messages, clicks and keys, and hears what the model emits", function()
    browser:visit(serve(SOURCE, "--paused").url)
    browser:hash_at(0)
    browser:fill(".message input[type=number]", "300")
    browser:await_text("#notice", "300 does not fit add.count")
    browser:press(".message input[type=text]", "<i>me</i>")
    browser:fill(".message input[type=number]", "5")
    browser:await_text("#events", "added by=<i>me</i>")
    browser:await_text("#plots", "walkers25")
    browser:click("#scene")
    browser:await_text("#events", "a click at 2")
    browser:press("#scene", "k")
    browser:await_text("#events", "the key k")
  end)

  it("lets a viewer turn and slice a volume, and clicks on the cell that it sees", function()
    local source = [[model:space({ width = 5, height = 5, depth = 5, rock = function(x) return x == 0 end })
      model:message("at", { cell = "string" })
      model:message("heard", { cell = "string" })
      model:on("at", function(world, at) world:emit("heard", { cell = at.cell }) end)
      model:controller({ on = {
        click = function(control, at) control:send("at", { cell = table.concat({ at.x, at.y, at.z }, " ") }) end,
      } })]]
    browser:visit(serve(support.model(source), "--paused", "--backend", "lua").url)
    browser:hash_at(0)
    browser:press("#slice-axis", "y")
    browser:press("#slice", Browser.KEYS.right)
    browser:run("page.stage.turn(-30, -30)")
    browser:click("#scene")
    browser:await_text("#events", "cell=2.5 3.5 2.5")
  end)

  it("follows the file as it is edited, and shows its errors", function()
    local server = serve(SOURCE, "--paused")
    browser:visit(server.url)
    browser:await_text("#plots", "plain 0")
    browser:click("#step")
    local hash = browser:hash_at(1)
    support.write(server.path, (SOURCE:gsub("model:diffuse%(%)", "model:diffuse(")))
    browser:await_text("#error", "model.lua:%d+:")
    support.write(server.path, (SOURCE:gsub('"walkers"', '"people"')))
    browser:await_text("#plots", "people20")
    assert.same({ "", hash }, { browser:text("#error"), browser:hash_at(1) })
  end)

  it("shows one viewer what another does, and reconnects with all the measures", function()
    browser:visit(serve(SOURCE, "--paused").url)
    browser:hash_at(0)
    browser:run("page.source.socket.close()")
    as_another([[for (const command of ["do=set&name=pace&value=4", "do=step", "do=step"]) socket.send(command);]])
    browser:hash_at(2)
    Browser.await("the slider", function()
      return browser:run("return document.querySelector('input[name=pace]').value") == "4"
    end)
    assert.equal("paused", browser:text("#state"))
    assert.matches(
      '\n0,20,"plain 0"\n1,20,"plain 1"\n2,20,"plain 2"\n',
      browser:run("return page.plots.csv()"),
      1,
      true
    )
  end)

  it("keeps no frames for a slow viewer, who gets the newest when it asks", function()
    browser:visit(serve(SOURCE, "--rate", 200).url)
    local first, frames, last = unpack(as_another([[
      let frames = 0;
      socket.addEventListener("message", () => frames++);
      const first = (await frame()).tick;
      while (!(page.frame.tick > first + 100)) await new Promise((resolve) => setTimeout(resolve, 20));
      return [first, frames, (await frame()).tick];
    ]]))
    assert.equal(1, frames)
    assert.is_true(last > first + 100)
  end)

  it("drops a viewer that sends too much, and refuses what is no command", function()
    local server = serve(SOURCE, "--paused")
    browser:visit(server.url)
    assert.equal("1009 a message is too long", as_another([[socket.send("x".repeat(9000)); return closed;]]))
    assert.equal("1003 a message must be text", as_another([[socket.send(new Uint8Array(4)); return closed;]]))
    local flood = [[for (let i = 0; i < 5000; i++) socket.send("do=next"); return closed;]]
    assert.matches("^100[68] ", as_another(flood)) -- the network may lose the reason along with the unread messages
    for command, complaint in pairs({
      ["do=save&path=x"] = 'no command "save"',
      ["do=set&name=pace&value=math.pi"] = "must be a number",
      ["do=set&name=nothing&value=1"] = "no parameter",
      ["do=reset&seed=-1"] = "`seed` must be a whole number",
      ["do=view&width=4000&height=4000&x=0&y=0&scale=1&point=1"] = "`height` must be",
      ["do=send&name=added"] = "does not handle",
    }) do
      assert.matches(
        complaint,
        as_another(("socket.send(%q); return (await frame()).notice;"):format(command)),
        1,
        true
      )
    end
    assert.equal(hash_of(server.path, 0), browser:hash_at(0))
  end)
end)
