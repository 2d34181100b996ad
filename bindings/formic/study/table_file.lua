-- One table of a sweep, while it is written. It gets its name only when it is whole.
local Draft = require("formic.files.draft")
local csv = require("formic.formats.csv.writer")

local BYTES_AT_ONCE = 2 ^ 16

---@class formic.TableFile
---@field path string
---@field draft formic.Draft
---@field pieces string[]
---@field size integer Of the pieces.
local TableFile = {}
TableFile.__index = TableFile

---@param names string[]
---@param taken table<string, boolean>
---@return string[] names Each with as many "_" added as make it free. They are taken from then on.
local function free_names(names, taken)
  local free = {}
  for i, name in ipairs(names) do
    while taken[name] do
      name = name .. "_"
    end
    free[i], taken[name] = name, true
  end
  return free
end

---@param design formic.Design
---@param fixed string[] The columns after the parameters. A parameter of such a name gets "_param" added.
---@param added? string[] The last columns, which give way to all others.
---@return string[] headings
function TableFile.headings(design, fixed, added)
  local taken, varied = {}, {}
  for _, name in ipairs(fixed) do
    taken[name] = true
  end
  for i, name in ipairs(design.names) do
    varied[i] = taken[name] and name .. "_param" or name
  end
  varied = free_names(varied, taken)
  local headings = free_names({ design.sample and "setting" or nil }, taken)
  for _, part in ipairs({ varied, fixed, free_names(added or {}, taken) }) do
    table.move(part, 1, #part, #headings + 1, headings)
  end
  return headings
end

---@param design formic.Design
---@param setting integer From 0.
---@return string prefix The cells with which each of its rows begins.
function TableFile.prefix(design, setting)
  local prefix = design.sample and csv.value(setting + 1) .. "," or ""
  for _, value in ipairs(design:setting(setting)) do
    prefix = prefix .. csv.value(value) .. ","
  end
  return prefix
end

---@param path string
---@param headings string[]
---@return formic.TableFile
function TableFile.open(path, headings)
  local self = setmetatable({ path = path, draft = Draft.open(path), pieces = {}, size = 0 }, TableFile)
  local header = {}
  for i, name in ipairs(headings) do
    header[i] = csv.heading(name)
  end
  self:put(table.concat(header, ","))
  return self
end

function TableFile:flush()
  self.draft:write(table.concat(self.pieces, "\n") .. (self.pieces[1] and "\n" or ""))
  self.pieces, self.size = {}, 0
end

---@param rows string One or more, without the last one's end.
function TableFile:put(rows)
  self.pieces[#self.pieces + 1], self.size = rows, self.size + #rows
  if self.size >= BYTES_AT_ONCE then
    self:flush()
  end
end

---@param keep boolean If not, an earlier table of that name goes too.
function TableFile:finish(keep)
  if keep then
    self:flush()
    self.draft:commit()
  else
    self.draft:discard()
    os.remove(self.path)
  end
end

return TableFile
