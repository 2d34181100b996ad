-- Moves each file that only one run wrote to where the model asked for it, unless something is there already. The
-- journal remembers them, so that one goes back, if it is unchanged, when a study grows and other runs write it too.
local Overlay = require("formic.files.overlay")
local Records = require("formic.study.records")
local contents = require("formic.files.contents")
local folders = require("formic.files.folders")
local pair_files = require("formic.study.pair_files")
local paths = require("formic.files.paths")
local run_folders = require("formic.study.run_folders")
local wording = require("formic.base.wording")

local PIECE = 2 ^ 20

---@param path string
---@return string? digest
local function digest_of(path)
  local file, digest = paths.is_file(path) and io.open(path, "rb"), ""
  if not file then
    return nil
  end
  for piece in file:lines(PIECE) do
    digest = contents.digest(digest .. contents.digest(piece))
  end
  file:close()
  return digest
end

---@param from string
---@param to string
local function move(from, to)
  if not os.rename(from, to) then -- they may be on different file systems
    contents.copy(from, to)
    os.remove(from)
  end
end

---@param folder formic.SweepFolder
---@return table<string, integer|false> writers By a file's path in a run's folder: the run, if it is the only one.
---@return integer count
local function find_writers(folder)
  local parent, writers, count = run_folders.parent(folder), {}, 0
  for _, path in ipairs(folders.list(parent)) do
    local name, relative = path:match("^/([^/]*)/(.*)", #parent + 1)
    local run = name and run_folders.number(folder.roster, name)
    if run then
      -- What a failed run wrote may be half done, and --retry writes it again.
      writers[relative], count =
        writers[relative] == nil and folder.records.marks[run] == Records.DONE and run, count + 1
    end
  end
  return writers, count
end

---@param folder formic.SweepFolder
---@return integer left How many files stay in the runs' folders.
return function(folder)
  local list, parent = folder.journals .. "/delivered", run_folders.parent(folder)
  local delivered, writers, left = pair_files.read(list), find_writers(folder)
  for relative, entry in pairs(delivered) do
    local name, digest = entry:match("^(%S+) (%x*)$")
    local run, intended = name and folder.roster:named(name), Overlay.intended(relative)
    if run and writers[relative] ~= nil and writers[relative] ~= run then
      local home = run_folders.of(folder, run) .. "/" .. relative
      if paths.is_free(home) and digest_of(intended) == digest then
        folder:confirm()
        folders.make(home:match("(.*)/"))
        move(intended, home)
        left = left + 1
      end
      writers[relative] = false
    end
  end
  local due = {}
  for _, relative in ipairs(wording.names(writers)) do
    local run, target, type = writers[relative], paths.find(Overlay.intended(relative))
    if run and type == "free" then
      local path = run_folders.of(folder, run) .. "/" .. relative
      due[#due + 1] = { from = path, to = target }
      delivered[relative] = not relative:find("\n") and folder.roster:name(run) .. " " .. (digest_of(path) or "") or nil
      folder.presence:beat()
    end
  end
  if due[1] then
    folder:confirm()
    pair_files.write(list, delivered)
  end
  for _, file in ipairs(due) do
    local from = file.from
    folder:confirm()
    move(from, file.to)
    repeat
      from = from:match("(.*)/")
    until #from < #parent or not os.remove(from)
  end
  return left - #due
end
