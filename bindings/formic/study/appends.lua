-- Runs append to the files themselves, since they may share them. Lists of who appended to what, one for each command,
-- let a sweep take back the rows of a run that it has to make again. A line is RUN'S NAME, SIZE BEFORE, PATH.
local Records = require("formic.study.records")
local contents = require("formic.files.contents")
local folders = require("formic.files.folders")
local paths = require("formic.files.paths")

local appends = {}

local SHARED = {}

---@param journals string
---@return string path Of the folder with the lists.
function appends.parent(journals)
  return journals .. "/appended"
end

---@param folder formic.SweepFolder
---@return string path
function appends.list(folder)
  return appends.parent(folder.journals) .. "/" .. folder.presence.id
end

---@param folder formic.SweepFolder
---@return table<string, { run?: string, size: integer, commands: string[] }> files Only those of one run have its name.
local function read(folder)
  local files, parent = {}, appends.parent(folder.journals)
  for _, command in ipairs(folders.names(parent)) do
    for line in io.lines(parent .. "/" .. command) do
      local run, size, name = line:match("^(%S*) (%-?%d+) (.+)")
      local known = name and (files[name] or { run = run, size = math.huge, commands = {} })
      if known and known.run == run then
        files[name], known.size = known, math.min(known.size, tonumber(size) --[[@as integer]])
        table.insert(known.commands, command)
      elseif known then
        files[name] = SHARED
      end
    end
  end
  return files
end

---Something else may have appended since, so a copy is kept.
---@param folder formic.SweepFolder
---@param name string
---@param size integer
---@return string? copy Nil if the file grew meanwhile, and so is not this run's alone.
local function cut(folder, name, size)
  local copy = paths.beside(folder.journals .. name:match("/[^/]*$"), "earlier")
  contents.copy(name, copy)
  if paths.size(name) ~= paths.size(copy) then
    os.remove(copy)
    return nil
  elseif size < 0 then
    os.remove(name)
  else
    contents.cut(name, size)
  end
  return copy
end

---Cuts each file that only an unfinished run has appended to, if whoever made that run has surely stopped.
---@param folder formic.SweepFolder
---@param shares formic.Share[] Those that this process holds. Only their runs are looked at.
function appends.take_back(folder, shares)
  local presence = folder.presence
  for name, file in pairs(read(folder)) do
    local run, held, stopped = file.run and folder.roster:named(file.run), false, true
    for _, share in ipairs(run and folder.records.marks[run] == Records.OPEN and shares or {}) do
      held = held or run >= share.first and run < share.stop
    end
    if held and paths.size(name) > math.max(file.size, 0) then
      for _, command in ipairs(file.commands) do
        stopped = stopped and (command == presence.id or presence:judge(command) == "gone")
      end
      local copy = stopped and cut(folder, name, file.size)
      io.stderr:write(
        copy and ("formic: took an unfinished run's rows out of %s, which is kept as %s\n"):format(name, copy)
          or ("formic: an unfinished run's rows will come twice in %s, since another may be writing it\n"):format(name)
      )
    end
  end
end

return appends
