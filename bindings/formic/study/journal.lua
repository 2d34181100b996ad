-- The records of finished runs. No file has two writers: each worker appends to one of its own, a line for each run.
--
--     CHECKSUM <tab> roster <tab> ID                 the first line, except in format 1: how the runs are numbered
--     CHECKSUM <tab> RUN <tab> ok <tab> CELL ...     see record.lua
--     CHECKSUM <tab> RUN <tab> failed <tab> MESSAGE
--     CHECKSUM <tab> RUN <tab> lost <tab>            files that an earlier record points to are damaged
--
-- Cells are as CSV shows them, with tabs, line ends and backslashes escaped.
local contents = require("formic.files.contents")
local folders = require("formic.files.folders")
local paths = require("formic.files.paths")

---@alias formic.Outcome "ok"|"failed"|"lost"

---@class formic.Journal
---@field path string
---@field file? file*
local Journal = {}
Journal.__index = Journal

local PIECE = 2 ^ 16
local ESCAPES = { ["\t"] = "\\t", ["\n"] = "\\n", ["\\"] = "\\\\", ["\0"] = "\\0" }
local ESCAPED = { t = "\t", n = "\n", ["\\"] = "\\", ["0"] = "\0" }

---@param folder string
---@param number integer|string
---@return string
function Journal.path_of(folder, number)
  return ("%s/runs-%s"):format(folder, number)
end

---@param text string
function Journal:put(text)
  self.file = self.file or contents.append(self.path)
  contents.write(self.file, self.path, contents.digest(text) .. "\t" .. text .. "\n")
end

---@param folder string
---@param after integer It takes the first number after this that no journal has.
---@param roster formic.Roster
---@return formic.Journal
function Journal.new(folder, after, roster)
  local number = folders.create_numbered(Journal.path_of(folder, ""), after)
  local journal = setmetatable({ path = Journal.path_of(folder, number) }, Journal)
  journal:put("roster\t" .. roster.id)
  return journal
end

---@param run integer
---@param outcome formic.Outcome
---@param cells string[]
function Journal:append(run, outcome, cells)
  for i, cell in ipairs(cells) do
    cells[i] = cell:byte() == 34 and cell:gsub("[\t\n\\%z]", ESCAPES) or cell -- only quoted text needs it
  end
  self:put(("%d\t%s\t%s"):format(run, outcome, table.concat(cells, "\t")))
end

---Over NFS, other machines are sure to see what was written only once the file is closed, and a full disk shows then.
function Journal:publish()
  local file = self.file
  self.file = nil
  if file then
    paths.check(select(3, file:close()) or 0, self.path)
  end
end

---`file:lines` would drop the zeros that a crash can leave in a file, and so lose count of the bytes.
---@param file file*
---@param offset integer
---@return fun(): string? lines Those from there on that have their end.
function Journal.lines(file, offset)
  local piece, at = "", 1
  file:seek("set", offset)
  return function()
    local stop = piece:find("\n", at, true)
    while not stop do
      local more = file:read(math.max(PIECE, #piece - at))
      if not more then
        return nil
      end
      piece, at = piece:sub(at) .. more, 1
      stop = piece:find("\n", 1, true)
    end
    local line = piece:sub(at, stop - 1)
    at = stop + 1
    return line
  end
end

---@param line string
---@return boolean
function Journal.is_intact(line)
  return line:sub(1, 16) == contents.digest(line:sub(18))
end

---@param line string
---@return boolean ok, string[] cells
function Journal.decode(line)
  local status, at = line:match("^%x+\t%d+\t(%a+)\t()")
  local cells = {}
  while at <= #line + 1 do
    local stop = line:find("\t", at, true) or #line + 1
    local cell = line:sub(at, stop - 1)
    cells[#cells + 1], at = cell:byte() == 34 and cell:gsub("\\(.)", ESCAPED) or cell, stop + 1
  end
  return status == "ok", cells
end

return Journal
