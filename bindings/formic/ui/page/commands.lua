-- Carries out what a browser of `formic serve` sends. A command is only ever read as names, numbers and text.
local wording = require("formic.base.wording")

local LONGEST_SIDE, MOST_PIXELS, MOST_RATE = 4100, 2e6, 1e9
local BOOLEANS, BUTTONS = { ["true"] = true, ["false"] = false }, { left = true, middle = true, right = true }

---@alias formic.WebCommand table<string, string>

---@param form string As a browser encodes one.
---@return formic.WebCommand
local function decode(form)
  local function unescape(part)
    return (
      part:gsub("%+", " "):gsub("%%(%x%x)", function(digits)
        return string.char(tonumber(digits, 16))
      end)
    )
  end
  local command = {}
  for pair in form:gmatch("[^&]+") do
    local key, value = pair:match("^([^=]*)=?(.*)$")
    command[unescape(key)] = unescape(value)
  end
  return command
end

---@param command formic.WebCommand
---@param key string
---@param low number
---@param high number
---@param whole? boolean
---@return number
local function number(command, key, low, high, whole)
  local value = tonumber(command[key] or "")
  if not (value and value >= low and value <= high) or whole and value % 1 ~= 0 then
    local format = "`%s` must be a %s from %s to %s"
    error(format:format(key, whole and "whole number" or "number", wording.number(low), wording.number(high)), 0)
  end
  return value
end

---Text that does not spell the type stays text, for the session to refuse.
---@param word? string
---@param sort string As Lua's `type` gives it.
---@return any
local function typed(word, sort)
  local value = sort == "number" and tonumber(word or "")
  if sort == "boolean" and BOOLEANS[word] ~= nil then
    return BOOLEANS[word]
  end
  return value and math.abs(value) < math.huge and value or word
end

---It returns what the live run's senders do.
---@alias formic.Obey fun(browser: formic.Browser, command: formic.WebCommand, frames: formic.Frames): boolean?, string?

---@type table<string, formic.Obey>
local COMMANDS = {}

for _, name in ipairs({ "pause", "resume", "step" }) do
  COMMANDS[name] = function(_, _, frames)
    return frames.live:send(name)
  end
end

function COMMANDS.reset(_, command, frames)
  return frames.live:reset(command.seed and number(command, "seed", 0, 2 ^ 53 - 1, true))
end

function COMMANDS.speed(_, command, frames)
  return frames.live:speed(number(command, "rate", 0, MOST_RATE))
end

function COMMANDS.set(_, command, frames)
  local param = frames.frame.outline.params[command.name]
  return frames.live:set(command.name, typed(command.value, type(param and param.default)))
end

function COMMANDS.send(_, command, frames)
  local declared, fields = frames.frame.outline.messages[command.name], {}
  if not declared then
    error("the model has no message " .. wording.describe(command.name), 0)
  end
  for _, field in ipairs(declared.fields) do
    local sort = require("formic.language.types").named[field.type].lua_type
    fields[field.name] = typed(command["field." .. field.name], sort)
  end
  return frames.live:send(command.name, fields)
end

function COMMANDS.click(browser, command, frames)
  local sheet = frames.scene.sheet or { width = 0, height = 0 }
  local x, y = number(command, "x", 0, sheet.width), number(command, "y", 0, sheet.height)
  if BUTTONS[command.button] and frames.scene.sheet then
    frames:pose_for(browser.view)
    return select(2, frames:click(x, y, command.button, browser.view))
  end
end

function COMMANDS.key(_, command, frames)
  return frames.live:input("key", { key = (command.key or ""):sub(1, 16) })
end

function COMMANDS.view(browser, command)
  local width = number(command, "width", 1, LONGEST_SIDE, true)
  browser.view = {
    width = width,
    height = number(command, "height", 1, math.min(LONGEST_SIDE, math.floor(MOST_PIXELS / width)), true),
    x = number(command, "x", -2 ^ 40, 2 ^ 40),
    y = number(command, "y", -2 ^ 40, 2 ^ 40),
    scale = number(command, "scale", 1e-9, LONGEST_SIDE),
    point = number(command, "point", 0.01, 16),
    pose = command.turn and {
      turn = number(command, "turn", -360, 360),
      tilt = number(command, "tilt", -90, 90),
      axis = number(command, "axis", -1, 2, true),
      slice = number(command, "slice", 0, 2 ^ 31 - 1, true),
    },
  }
end

---What is wrong with a command is shown to the browser that sent it.
---@param browser formic.Browser
---@param form string
---@param frames formic.Frames
return function(browser, form, frames)
  local command = decode(form)
  if command["do"] == "next" then
    browser.wanted = true
    return
  end
  local ok, result, problem = pcall(COMMANDS[command["do"]] or function()
    error("there is no command " .. wording.describe(command["do"]), 0)
  end, browser, command, frames)
  if not ok or command["do"] ~= "view" then -- showing a notice changes the view
    browser.notice = not ok and tostring(result):sub(1, 500) or problem
  end
  browser.shown = nil
end
