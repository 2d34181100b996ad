-- A model's way to the disk. Each file is claimed, and goes to an overlay in a sweep or a check of the model.
local Overlay = require("formic.files.overlay")
local Claims = require("formic.files.claims")
local contents = require("formic.files.contents")
local model_logs = require("formic.runtime.model_logs")
local paths = require("formic.files.paths")
local session = require("formic.language.session")

local disk = {}

---@type formic.Claims?
local claims

---@type formic.Overlay?
local overlay

---@type table<string, any> The writer of each file, by absolute name. Claims know all of a model's writers as one.
local owners = {}

---@type fun(ending: formic.Ending)[] What is left to do when the run ends.
local finishers = {}

---@type table<string, boolean> The paths outside its overlay that this run of a sweep has appended to.
local appended = {}

local wrote_while_loading = false

---@return formic.Overlay?
function disk.overlay()
  if not claims then
    session.outputs = session.outputs or {}
    claims, overlay = Claims.new(session.outputs.run), session.outputs.overlay and Overlay.new(session.outputs.overlay)
  end
  return overlay
end

---@param path string
---@param use formic.FileUse
---@param who string
---@return boolean first
function disk.claim(path, use, who)
  disk.overlay()
  return assert(claims):add(path, use, who)
end

---@param path string
---@return string path Of the file that the model sees there.
function disk.current(path)
  return disk.overlay() and assert(overlay):current(path) or path
end

---Called before a file is read.
---@param path string
---@param what? string
---@return string path The one to read.
function disk.reading(path, what)
  disk.claim(path, "INPUT", what or "the model's data file")
  return disk.current(path)
end

---Called before a file is written.
---@param path string
---@param use formic.FileUse
---@param who string
---@param settings? { owner?: any, keeping?: boolean } An `owner` shares the file with no other writer in the model.
---@return string path The one to write.
---@return boolean first Whether this run has not written it before.
function disk.writing(path, use, who, settings)
  local owner, first = settings and settings.owner or disk, disk.claim(path, use, who)
  local name, type = paths.find(path)
  if name and (type == "file" or type == "free") then
    if (owners[name] or owner) ~= owner then
      error(("%s would overwrite %s, which the model also writes; give each a file of its own"):format(who, path), 0)
    end
    owners[name] = owner
  end
  wrote_while_loading = wrote_while_loading or not session.frozen
  return overlay and overlay:writable(path, settings and settings.keeping) or path, first
end

---@param use formic.FileUse
---@param who string
---@return (fun(side: string))? claim For an output's side files. Nil in an overlay, where they replace nothing.
function disk.side_claim(use, who)
  if not disk.overlay() then
    return function(side)
      disk.claim(side, use, who)
    end
  end
end

---Called before a run of a sweep appends to a file outside its overlay. The file is listed with the size that it had.
---@param path string
---@return boolean first Whether this run has not written it before.
function disk.appending(path)
  local first = disk.claim(path, "IO_WRITE", "the model")
  local name, type = paths.find(path)
  if not appended[path] and (session.frozen or session.worker == 0) and (type == "file" or type == "free") then
    -- A file that the top level opens serves the later runs too.
    local run = session.frozen and assert(overlay).folder:match("[^/]*$") or ""
    local list = contents.append(session.outputs.appends)
    list:write(("%s %d %s\n"):format(run, paths.size(path), name))
    list:close()
    appended[path] = true
  end
  return first
end

---@param path string From `disk.writing`.
---@return file* file Emptied.
function disk.stream(path)
  return assert(claims):stream(path)
end

---Completes the run's recordings, and flushes its files.
---@param ending formic.Ending
---@return boolean wrote_while_loading
function disk.finish(ending)
  local due, problem = finishers, nil
  finishers = {}
  model_logs.flush()
  for _, finisher in ipairs(due) do
    local ok, cause = pcall(finisher, ending)
    problem = problem or not ok and cause or nil
  end
  if problem then
    error(problem, 0)
  end
  return wrote_while_loading
end

---@type userdata?
local keeper

---Closing the state ends the run too. Lua then finalises the newest objects first, so load any library before this.
---@param finisher fun(ending: formic.Ending) Called once, when the run ends.
function disk.at_end(finisher)
  finishers[#finishers + 1], keeper = finisher, newproxy(true)
  getmetatable(keeper).__gc = function(collected)
    if collected == keeper then
      local ok, problem = pcall(disk.finish, session.world.broken == 0 and "done" or "cut short")
      io.stderr:write(ok and "" or ("formic: %s\n"):format(problem))
    end
  end
end

---Sends the files of the next run to another folder.
---@param folder string
function disk.switch_overlay(folder)
  disk.overlay()
  model_logs.close_leftovers()
  overlay, owners, appended = Overlay.new(folder), {}, {}
end

return disk
