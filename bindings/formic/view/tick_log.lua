-- A CSV file whose rows start with their tick. When a run goes on from an earlier tick, or under a reloaded model, the
-- rows before that tick stay and the rest are replaced.
local C = require("formic.view.native")

---@class formic.TickLog
---@field path string
---@field header string
---@field tick number Of the last rows.
---@field file? file*
local TickLog = {}
TickLog.__index = TickLog

---@param path string
---@return formic.TickLog
function TickLog.new(path)
  return setmetatable({ path = path }, TickLog)
end

---@param file file* Just past its header.
---@param tick number
---@return integer offset Of the first row that is incomplete or at `tick` or later.
local function find_tick(file, tick)
  local low, high = file:seek(), file:seek("end")
  local function row_from(offset)
    file:seek("set", offset - 1)
    local _ = file:read("*L")
    return file:seek(), file:read("*L")
  end
  while low < high do
    local middle = math.floor((low + high) / 2)
    local _, row = row_from(middle)
    if (tonumber(row and row:match("^(%d+),.*\n")) or math.huge) < tick then
      low = middle + 1
    else
      high = middle
    end
  end
  return (row_from(low))
end

---@param ok any
---@param cause? string
function TickLog:check(ok, cause)
  if not ok then
    error(("cannot write %s: %s"):format(self.path, (cause or "it cannot be cut short"):gsub("^.*: ", "")), 0)
  end
end

---@param header string
---@param tick number The first that will be written. 0 starts the file afresh.
function TickLog:start(header, tick)
  if self.file then
    self.file:close()
  end
  local old, kept = tick > 0 and io.open(self.path, "rb"), nil
  if old then
    local heading = old:seek("end") and old:seek("set") and old:read("*L")
    kept = heading == header .. "\n" and find_tick(old, tick) or nil
    old:close()
    if heading and not kept then
      -- Rows of other columns cannot share the file, and must not be lost.
      self.path = self.path:gsub("%.?[^./]*$", ("-%d%%0"):format(tick), 1)
    end
  end
  self:check(not kept or C.fmi_cut_file(self.path, kept))
  local file, cause = io.open(self.path, kept and "ab" or "wb")
  self:check(file, cause)
  self.file, self.header = file, header
  self:add(tick - 1, kept and "" or header .. "\n", true)
end

---@param tick number
---@param rows string
---@param starting? boolean
function TickLog:add(tick, rows, starting)
  if not starting and tick <= self.tick then
    self:start(self.header, tick)
  end
  self.tick = tick
  self:check(self.file:write(rows))
  self:check(self.file:flush())
end

return TickLog
