-- The options that commands share.
local Engine = require("formic.engine.engine")
local wording = require("formic.base.wording")

local options = {}

---@param command any
---@param name string
---@param description string
---@param low number
---@param high? number
---@return any option
function options.whole(command, name, description, low, high)
  high = high or Engine.LARGEST_SEED
  return command:option(name, description):argname("N"):convert(function(word)
    local value = tonumber(word)
    if wording.is_whole(value, low, high) then
      return value
    end
    return nil, ("%s needs a whole number from %d to %.0f, got '%s'"):format(name, low, high, word)
  end)
end

---Adds the options that say what runs a model.
---@param command any
---@param without? { threads?: boolean, backend?: boolean }
function options.running(command, without)
  without = without or {}
  if not without.threads then
    options.whole(command, "--threads", "How many threads to use (default: all cores).", 1, Engine.MOST_THREADS)
  end
  if not without.backend then
    command:option("--backend", "What runs the layers (default: auto)."):choices(Engine.BACKENDS)
    command:option("--device", "The OpenCL device: a number from `formic devices`, or part of its name.")
  end
end

---Values end up in tables and manifests, which other programs read as UTF-8.
---@param option string
---@param word string
---@return string? complaint
function options.encoding_complaint(option, word)
  if word:find("[\128-\255]") and not require("formic.formats.utf8")(word) then
    local shown = word:gsub("[\128-\255]", "?")
    return ("%s %s is not UTF-8; set the terminal to UTF-8, or save the script so"):format(option, shown)
  end
  return nil
end

---Adds MODEL and the options that say how to open it.
---@param command any
---@param without? { threads?: boolean, backend?: boolean }
function options.model(command, without)
  command:argument("model", "The model's Lua file."):argname("MODEL")
  command:option("--set", "Give a parameter a value."):argname("NAME=VALUE"):count("*"):convert(function(word)
    local name, value = word:match("^([^=]+)=(.*)$")
    local complaint = options.encoding_complaint("--set", word)
    if name and not complaint then
      return { name, value }
    end
    return nil, complaint or ("--set needs NAME=VALUE, got '%s'"):format(word)
  end)
  options.running(command, without)
end

---@param command any
function options.ticks(command)
  options.whole(command, "--ticks", "How many ticks to make.", 0):default("100")
end

---@param command any
function options.seed(command)
  options.whole(command, "--seed", "The seed of all random numbers (default: 1).", 0)
end

---@param name string
---@param unit string
---@return fun(word: string): number?, string?
local function not_negative(name, unit)
  return function(word)
    local value = tonumber(word)
    if value and value >= 0 and value < math.huge then
      return value
    end
    return nil, ("%s needs a number of %s, 0 or more, got '%s'"):format(name, unit, word)
  end
end

---Adds the options of a live run.
---@param command any
function options.live(command)
  command:option("--resume", "Start from a save, by default with its seed and parameters."):argname("FILE")
  command
    :option("--rate", "Run live at so many ticks a second; 0 is flat out (default: 30).")
    :argname("HZ")
    :convert(not_negative("--rate", "ticks a second"))
  command:option("--log", "Run live, and log every input for `formic replay`."):argname("FILE")
  command
    :option("--rewind", "The memory that a live run may use for going back (default: 256).")
    :argname("MIB")
    :convert(not_negative("--rewind", "MiB"))
end

---@param arguments table
---@return formic.SessionOptions
function options.session(arguments)
  return {
    rate = arguments.rate,
    log = arguments.log,
    rewind = arguments.rewind,
    resume = arguments.resume,
    watch = arguments.watch,
    report_slow_layers = true,
  }
end

---Exits over options that do not go together.
---@param command string
---@param complaint string
function options.misuse(command, complaint)
  io.stderr:write(("formic: %s\nSee `formic %s --help`.\n"):format(complaint, command))
  os.exit(2)
end

---@param arguments table
---@return formic.EngineOptions
function options.engine(arguments)
  local params = {}
  for _, pair in ipairs(arguments.set) do
    params[pair[1]] = pair[2]
  end
  return {
    path = arguments.model,
    params = params,
    seed = arguments.seed,
    threads = arguments.threads,
    backend = arguments.backend,
    device = arguments.device,
    profile = arguments.profile,
    outputs = require("formic.cli.run_files").outputs(arguments),
    watch = true,
  }
end

return options
