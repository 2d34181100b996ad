-- The files that a command's options name, and what becomes of those that its model writes.
local Claims = require("formic.files.claims")
local contents = require("formic.files.contents")
local folders = require("formic.files.folders")
local paths = require("formic.files.paths")

local run_files = {}

-- Any other command runs a model only to check, time, describe or repeat it, or gives each run a folder of its own.
local WRITING_COMMANDS = { run = true, view = true, serve = true }

---@type formic.Claims?
local claims

---@type string[]
local scratch_folders = {}

---@return formic.Claims claims Those of this command, which all its engines share.
function run_files.claims()
  claims = claims or Claims.new()
  return claims
end

---Claims what the options name before the model is loaded, since its top level may open files too.
---@param arguments table
function run_files.claim(arguments)
  local list = run_files.claims()
  ---@param path? string
  ---@param use formic.FileUse
  ---@param who string
  local function add(path, use, who)
    if path then
      list:add(path, use, who)
    end
  end
  add(arguments.model, "INPUT", "the model's file")
  add(arguments.file, "INPUT", arguments.command == "replay" and "the log" or "the save")
  add(arguments.design, "INPUT", "the design")
  add(arguments.resume, "RESUMED", "the save")
  add("/dev/stdout", "OUTPUT", "standard output")
  add("/dev/stderr", "OUTPUT", "standard error")
  add(arguments.save, "SAVE", "the save")
  add(arguments.log, "OUTPUT", "the log")
  for _, option in ipairs({ "csv", "png", "plot", "record" }) do
    add(arguments[option], "OUTPUT", "--" .. option)
  end
  for _, option in ipairs({ "grid", "entities", "links" }) do
    for i, wanted in ipairs(arguments.command == "run" and arguments[option] or {}) do
      add(wanted.path, "OUTPUT", "--" .. option .. (i == 1 and "" or " number " .. i))
    end
  end
end

---@param arguments table
---@return formic.Outputs
function run_files.outputs(arguments)
  local overlay = not WRITING_COMMANDS[arguments.command] and folders.temporary() or nil
  scratch_folders[#scratch_folders + 1] = overlay
  return { run = run_files.claims().run, overlay = overlay }
end

---Copies the files of an overlay to where the model asked for them, unless something is there already.
---@param overlay string
function run_files.deliver(overlay)
  local left = {}
  for _, path in ipairs(folders.list(overlay)) do
    local intended = require("formic.files.overlay").intended(path:sub(#overlay + 2))
    if select(2, paths.find(intended)) == "free" then
      contents.copy(path, intended)
    else
      left[#left + 1] = intended
    end
  end
  if left[1] then
    table.sort(left)
    local others = left[2] and (" and %d more"):format(#left - 1) or ""
    local format = "formic: the model's own %s%s stayed as before; move a file away to have it written again\n"
    io.stderr:write(format:format(left[1], others))
  end
end

---Keeps what `--csv` and `--log` held before a run that was cut short. The model might yet have read it.
---@param arguments table
function run_files.keep_emptied(arguments)
  for _, option in ipairs({ "csv", "log" }) do
    if arguments[option] and not arguments.resume then
      run_files.claims():keep_emptied(arguments[option])
    end
  end
end

function run_files.remove_scratch()
  while #scratch_folders > 0 do
    folders.remove(table.remove(scratch_folders))
  end
end

return run_files
