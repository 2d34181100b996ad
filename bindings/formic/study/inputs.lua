-- The modules and data files that a sweep's runs have used. Each is noted in a file of its own, so that workers on
-- different machines never undo each other's notes.
local contents = require("formic.files.contents")
local folders = require("formic.files.folders")
local pair_files = require("formic.study.pair_files")
local plan = require("formic.study.plan")

local inputs = {}

local CHANGED = "%s has changed since the sweep in %s began; undo that, " .. plan.ADVICE

---@type table<string, string> The digest of each file that this process has noted.
local known = {}

---@param folder formic.SweepFolder
---@return string prefix What the model's folder adds to a relative path.
local function home_of(folder)
  return folder.study.options.path:match(".*/") or ""
end

---@param folder formic.SweepFolder
---@return table<string, string> digests By path from the model's folder.
function inputs.all(folder)
  local parent, all = folder.journals .. "/used", pair_files.read(folder.journals .. "/inputs") -- that of format 1
  for _, note in ipairs(folders.names(parent)) do
    for name, digest in pairs(note:find("^%x+$") and pair_files.read(parent .. "/" .. note) or {}) do
      all[name] = all[name] or digest
    end
  end
  return all
end

---@param folder formic.SweepFolder
---@param path string
local function refuse(folder, path)
  local names = { path }
  for i, side in ipairs(require("formic.formats.side_files").find(path)) do
    names[i + 1] = side.path
  end
  error(CHANGED:format(table.concat(names, " or "), folder.path), 0)
end

---A digest covers side files only if a library read the file. One that has gained some is caught by `inputs.note`.
---@param folder formic.SweepFolder
function inputs.check(folder)
  for name, digest in pairs(inputs.all(folder)) do
    local path = name:find("^/") and name or home_of(folder) .. name
    local parse_cache = require("formic.formats.parse_cache")
    if parse_cache.digest(path) ~= digest and parse_cache.file_digest(path) ~= digest then
      refuse(folder, path)
    end
  end
end

---Notes a file that a run has used, and fails if other runs used another version of it.
---@param folder formic.SweepFolder
---@param path string
---@param digest string
function inputs.note(folder, path, digest)
  if known[path] == digest then
    return
  end
  local home, parent = home_of(folder), folder.journals .. "/used"
  local name = path:sub(1, #home) == home and path:sub(#home + 1) or path
  local note = parent .. "/" .. contents.digest(name)
  local noted = pair_files.read(note)[name]
  if not noted then
    folders.make(parent)
    pair_files.write(note, { [name] = digest })
  elseif noted ~= digest then
    refuse(folder, path)
  end
  known[path] = digest
end

return inputs
