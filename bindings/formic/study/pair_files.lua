-- Small files of the journal's that map names to values: a line for each, VALUE <tab> NAME.
local contents = require("formic.files.contents")
local paths = require("formic.files.paths")
local wording = require("formic.base.wording")

local pair_files = {}

---@param path string
---@return table<string, string> map Empty if there is no such file.
function pair_files.read(path)
  local map = {}
  for value, key in (paths.is_free(path) and "" or contents.load(path)):gmatch("([^\t\n]*)\t([^\n]*)\n") do
    map[key] = value
  end
  return map
end

---@param path string
---@param map table<string, string>
function pair_files.write(path, map)
  local lines = {}
  for i, key in ipairs(wording.names(map)) do
    lines[i] = map[key] .. "\t" .. key .. "\n"
  end
  contents.replace(path, table.concat(lines))
end

return pair_files
