-- The tables that a later command replaces, which may have been mistyped. They move to earlier/ROSTER, with their
-- manifest and figures, and stay until newer tables have all their runs.
local Roster = require("formic.study.roster")
local contents = require("formic.files.contents")
local folders = require("formic.files.folders")
local pair_files = require("formic.study.pair_files")
local paths = require("formic.files.paths")
local plan = require("formic.study.plan")

local earlier = {}

---@param folder formic.SweepFolder
---@return string path Of the list with the digest of each figure that was drawn in the folder, by its name.
local function figure_list(folder)
  return folder.journals .. "/figures"
end

---@param folder formic.SweepFolder
---@param id string A roster's.
---@return string path
local function home_of(folder, id)
  return folder.path .. "/earlier/" .. id
end

---@param folder formic.SweepFolder
---@param name string
---@param home string
---@return boolean moved
local function move(folder, name, home)
  local path = folder.path .. "/" .. name
  if not paths.exists(path) then
    return false
  end
  folders.make(home)
  paths.check(select(3, os.rename(path, home .. "/" .. name)) or 0, home)
  return true
end

---A figure that has been changed is the user's, and stays.
---@param folder formic.SweepFolder
---@param figures table<string, string> Digests by name.
---@param home string
---@return boolean any
local function move_figures(folder, figures, home)
  local any = false
  for name, digest in pairs(figures) do
    local bytes = contents.read(folder.path .. "/" .. name, contents.LARGEST_DATA)
    any = bytes and contents.digest(bytes) == digest and move(folder, name, home) or any
  end
  return any
end

---@param folder formic.SweepFolder
---@param id string That of the roster that the tables were made for.
---@param names string[] Those that they may have.
---@return string? home Nil if there were no tables.
function earlier.keep(folder, id, names)
  local home = home_of(folder, id)
  local whole = paths.exists(folder.path .. "/results.csv")
  if whole then
    move(folder, "manifest.json", home)
    move(folder, "results.csv", home) -- before the others, since it tells that they are whole
  end
  for _, name in ipairs(names) do
    move(folder, name, home)
  end
  move_figures(folder, pair_files.read(figure_list(folder)), home)
  return whole and home or nil
end

---Has the figures that lie beside the tables share their fate.
---@param folder formic.SweepFolder
---@param drawn string[] Paths.
---@return string? home Where they are, if a later command took the folder while they were drawn.
function earlier.note_figures(folder, drawn)
  local here, figures, new = assert(paths.find(folder.path .. "/results.csv")):match(".*/"), nil, {}
  for _, path in ipairs(drawn) do
    local parent, name = (paths.find(path) or ""):match("^(.*/)([^\n]+)$")
    local bytes = parent == here and paths.is_file(path) and contents.read(path, contents.LARGEST_DATA)
    if bytes then
      figures, new[name] = figures or pair_files.read(figure_list(folder)), contents.digest(bytes)
      figures[name] = new[name]
    end
  end
  if figures then
    pair_files.write(figure_list(folder), figures)
  end
  local stored, home = plan.read(folder.journals), home_of(folder, folder.roster.id)
  local current = stored.written and stored.roster == folder.roster.id
  return not current and move_figures(folder, new, home) and home or nil
end

---Removes those whose runs are all in the tables that have just been written. Other files that lie with them stay.
---@param folder formic.SweepFolder
function earlier.prune(folder)
  local names = { "manifest.json", "problem.json", unpack(folder.study.tables) }
  for name in pairs(pair_files.read(figure_list(folder))) do
    names[#names + 1] = name
  end
  local parent = folder.path .. "/earlier"
  for _, id in ipairs(folders.names(parent)) do
    local roster = Roster.load(folder.journals, id)
    if roster and folder.roster:includes(roster) then
      for _, name in ipairs(names) do
        os.remove(home_of(folder, id) .. "/" .. name)
      end
      os.remove(home_of(folder, id))
      os.remove(parent)
    end
  end
end

return earlier
