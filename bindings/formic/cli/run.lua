local C = require("formic.ffi")
local Engine = require("formic.host.engine")
local csv = require("formic.cli.csv")
local options = require("formic.cli.options")
local progress = require("formic.cli.progress")

local command = { summary = "Run a model and print its measures as CSV." }

---@param parser any
function command.declare(parser)
  options.model(parser)
  options.ticks(parser)
  options.seed(parser)
  options.whole(parser, "--every", "Print a row every N ticks, besides the first and the last.", 1):default("1")
  parser:flag("--hash", "Add a column with the hash of the whole state.")
  parser:flag("--profile", "Afterwards, show the time spent by layer and phase.")
  parser:option("--csv", "Write the rows to a file instead of standard output."):argname("FILE")
end

---@param engine formic.Engine
---@param arguments table
---@return fun(): number write_row Returns the seconds it has taken so far.
local function start_table(engine, arguments)
  for path in pairs(arguments.csv and engine.program.code or {}) do
    if C.fmi_same_file(path, arguments.csv) then
      error(("--csv would overwrite the model's file %s; choose another name"):format(path), 0)
    end
  end
  local write, names, header = csv.open(arguments.csv), engine.outline.measures, { "tick" }
  for i, name in ipairs(names) do
    header[i + 1] = csv.heading(name)
  end
  header[#header + 1] = arguments.hash and "hash" or nil
  write(header)
  local seconds = 0
  return function()
    local start = C.fmi_now()
    local values, row = engine:measure(1, #names), { csv.value(engine:tick()) }
    for i = 1, #names do
      row[i + 1] = csv.value(values[i])
    end
    row[#row + 1] = arguments.hash and engine:hash() or nil
    write(row)
    seconds = seconds + C.fmi_now() - start
    return seconds
  end
end

---@param arguments table
function command.run(arguments)
  local engine = Engine.open(options.engine(arguments))
  local write_row, report = start_table(engine, arguments), progress.start("tick", arguments.ticks)
  local done, measuring = 0, write_row()
  while done < arguments.ticks and not engine:stopped() do
    report(done)
    engine:step(1)
    done = done + 1
    if engine:tick() % arguments.every == 0 or done == arguments.ticks or engine:stopped() then
      measuring = write_row()
    end
  end
  if arguments.profile then
    progress.clear()
    require("formic.cli.profile")(engine, measuring)
  end
  engine:close()
end

return command
