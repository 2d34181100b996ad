-- Drives a headless Chromium through ChromeDriver. The specs and scripts/bench share it.
local ffi = require("ffi")
local json = require("dkjson")

local Browser = {}
Browser.__index = Browser

local PATIENCE = 60 -- seconds; only a failure takes as long

local function quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

local function output(command)
  local pipe = assert(io.popen(command))
  local text = pipe:read("*a")
  pipe:close()
  return text
end

pcall(ffi.cdef, "int usleep(unsigned);")

---Calls a function until it returns something.
function Browser.await(what, func)
  local deadline = os.time() + PATIENCE
  repeat
    local result = func()
    if result then
      return result
    end
    ffi.C.usleep(25000)
  until os.time() > deadline
  error("gave up waiting for " .. what, 2)
end

---Starts a program in the background, and waits until it prints something. It ends within ten minutes in any case.
---@return { found: string, stop: fun(), pid: integer, log: fun(): string }
function Browser.launch(words, pattern)
  local log, quoted = os.tmpname(), {}
  for i, word in ipairs(words) do
    quoted[i] = quote(word)
  end
  local format = [[timeout -k 5 600 sh -c 'echo "pid $$"; exec "$@"' sh %s >%s 2>&1 </dev/null & echo $!]]
  local guard, process = output(format:format(table.concat(quoted, " "), log)):match("%d+"), {}
  function process.log()
    return output("cat " .. log)
  end
  local function running()
    return output(("grep -sv ') Z' /proc/%s/stat"):format(guard)) ~= ""
  end
  function process.stop()
    if running() then
      os.execute("kill " .. guard)
      Browser.await(words[1] .. " to end", function()
        return not running()
      end)
    end
    os.remove(log)
  end
  process.found = Browser.await(words[1] .. " to start", function()
    local alive = running()
    return process.log():match(pattern) or not alive and error(words[1] .. " ended: " .. process.log())
  end)
  process.pid = tonumber(process.log():match("^pid (%d+)"))
  return process
end

function Browser:call(path, body, method)
  local data = body and "-H 'Content-Type: application/json' --data-binary " .. quote(json.encode(body)) or ""
  local command = "curl -sS --noproxy '*' -m 120 -X %s %s %s"
  local text = output(command:format(method or body and "POST" or "GET", data, quote(self.base .. path)))
  local value = assert(json.decode(text), text).value
  if type(value) == "table" and value.error and value.stacktrace then
    error(("%s: %s"):format(path, value.message), 2)
  end
  return value
end

function Browser.open()
  local driver = Browser.launch({ "chromedriver", "--port=0" }, "started successfully on port (%d+)")
  local self = setmetatable({ driver = driver, base = "http://127.0.0.1:" .. driver.found }, Browser)
  local flags = { "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync" }
  flags[#flags + 1] = "--disable-background-networking"
  flags[#flags + 1] = "--disable-component-update"
  flags[#flags + 1] = "--disable-dev-shm-usage"
  flags[#flags + 1] = output("id -u") == "0\n" and "--no-sandbox" or nil -- it does not start as root otherwise
  local wanted = { ["goog:chromeOptions"] = { args = flags }, ["goog:loggingPrefs"] = { browser = "ALL" } }
  wanted.timeouts = { script = 110000 }
  local ok, session = pcall(self.call, self, "/session", { capabilities = { alwaysMatch = wanted } })
  if not ok then
    driver.stop()
    error(session, 0)
  end
  self.base = self.base .. "/session/" .. session.sessionId
  self:resize(1280, 800)
  return self
end

function Browser:close()
  pcall(self.call, self, "", nil, "DELETE")
  self.driver.stop()
end

function Browser:devtools(command, params)
  return self:call("/goog/cdp/execute", { cmd = command, params = params })
end

function Browser:resize(width, height, phone)
  local metrics = { width = width, height = height, deviceScaleFactor = phone and 2 or 1, mobile = phone or false }
  self:devtools("Emulation.setDeviceMetricsOverride", metrics)
  self:devtools("Emulation.setTouchEmulationEnabled", { enabled = phone or false })
end

function Browser:visit(url)
  self:call("/url", { url = "about:blank" })
  self:call("/url", { url = url })
end

---Runs the body of a function of JavaScript, and waits for its result if that is a promise.
function Browser:run(script, ...)
  return self:call("/execute/sync", { script = script, args = { ... } })
end

function Browser:text(selector)
  return self:run("return document.querySelector(arguments[0])?.textContent ?? ''", selector)
end

---Waits until an element's text has a Lua pattern, and returns the match.
function Browser:await_text(selector, pattern)
  local text
  local ok, result = pcall(Browser.await, "text", function()
    text = self:text(selector)
    return text:match(pattern)
  end)
  return ok and result
    or error(("%s should have %s, but has %q: %s"):format(selector, pattern, tostring(text), result), 2)
end

---Waits until a model's page shows a tick, and returns the hash beside it.
---@param tick integer
---@return string
function Browser:hash_at(tick)
  self:await_text("#tick", "^" .. tick .. "$")
  return self:await_text("#hash", "^%x+$")
end

function Browser:element(selector)
  return "/element/" .. select(2, next(self:call("/element", { using = "css selector", value = selector })))
end

function Browser:click(selector)
  self:call(self:element(selector) .. "/click", { selector = selector })
end

local function special(code)
  return string.char(0xee, 0x80, 0x80 + code)
end
Browser.KEYS = { enter = special(7), home = special(0x11), right = special(0x14) }

function Browser:press(selector, keys)
  self:call(self:element(selector) .. "/value", { text = keys })
end

---Types over what an input holds, then presses Enter.
function Browser:fill(selector, text)
  self:press(selector, special(9) .. "a" .. special(0) .. text .. Browser.KEYS.enter)
end

---The warnings and errors that the console has shown since the last call.
function Browser:complaints()
  local found = {}
  for _, entry in ipairs(self:call("/se/log", { type = "browser" })) do
    found[#found + 1] = (entry.level == "SEVERE" or entry.level == "WARNING") and entry.message or nil
  end
  return found
end

function Browser:screenshot(path)
  local pipe = assert(io.popen("base64 -d >" .. quote(path), "w"))
  pipe:write(self:call("/screenshot"))
  pipe:close()
end

---How many colours the scene shows.
function Browser:colours()
  return self:run([[
    const scene = document.getElementById("scene");
    const { data } = scene.getContext("2d").getImageData(0, 0, scene.width, scene.height);
    return new Set(new Uint32Array(data.buffer)).size;
  ]])
end

return Browser
