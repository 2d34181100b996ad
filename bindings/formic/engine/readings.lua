-- What a run has read from data files. Repeating its past needs the same again: the contents that `formic.formats`
-- parsed are kept for that, and any other file must not have changed. The other end is runtime/readings.lua.
local parse_cache = require("formic.formats.parse_cache")

---@class formic.Readings
---@field list formic.Reading[] In order of number.
---@field count integer The reads that the present state has seen.
---@field last table<string, integer> The number of each file's latest read.
---@field appended table<string, boolean>
---@field held { name: string, block: any, size: number }[] The oldest first.
---@field holding table<string, boolean> By name.
---@field size number The bytes that are held.
---@field budget number
---@field forgotten? formic.Reading The latest of those that had to go.
---@field longest? integer How long the list may grow, if the usual length is too short.
---@field repeating boolean
local Readings = {}
Readings.__index = Readings

local MOST = 2 ^ 14

---@param reading formic.Reading
---@return string
local function name_of(reading)
  return reading.digest .. reading.path .. (reading.variant or "")
end

---@param budget number In bytes.
---@return formic.Readings
function Readings.new(budget)
  local self = { list = {}, count = 0, last = {}, appended = {}, held = {}, holding = {}, size = 0, budget = budget }
  self.repeating = false
  return setmetatable(self, Readings)
end

---@param room number The bytes that may stay.
function Readings:release(room)
  while self.held[1] and (self.size > room or room == 0 or #self.held > MOST) do
    local oldest = table.remove(self.held, 1)
    parse_cache.release(oldest.block)
    self.size, self.holding[oldest.name] = self.size - oldest.size, nil
  end
end

---@param list formic.Reading[]
function Readings:hold(list)
  for _, reading in ipairs(list) do
    local name = name_of(reading)
    if not reading.raw and not self.holding[name] then
      local block, size = parse_cache.hold(reading.path, reading.digest, reading.variant)
      if block and size > self.budget then
        parse_cache.release(block)
      elseif block then
        table.insert(self.held, { name = name, block = block, size = size })
        self.size, self.holding[name] = self.size + size, true
        self:release(self.budget)
      end
    end
  end
end

---To call before a check, and before an engine's code is replaced.
---@param engine formic.Engine
function Readings:note_appended(engine)
  for path in pairs(engine.states:ask({ name = "appended" })) do
    self.appended[path] = true
  end
end

---Has an engine go on from `count`.
---@param engine formic.Engine
function Readings:attach(engine)
  local past = self.repeating and self.list or nil
  engine.states:ask({ name = "begin_readings", count = self.count, past = past, watching = true })
end

---Gives up the older half of a list that has grown long, as it does if a file changes in every tick.
function Readings:shorten()
  local list, latest, kept = self.list, {}, {}
  for i = 1, MOST / 2 do
    latest[list[i].path] = list[i]
  end
  for i, reading in ipairs(list) do
    if i > MOST / 2 or latest[reading.path] == reading then
      kept[#kept + 1] = reading
    else
      self.forgotten = latest[reading.path]
    end
  end
  self.list, self.longest = kept, #kept + MOST / 2
end

---Takes in what an engine has read since the last call.
---@param engine formic.Engine
---@return formic.Reading[]? new
function Readings:collect(engine)
  if engine.reads[0] == self.count then
    return nil
  end
  local news = engine.states:ask({ name = "readings" }) --[[@as formic.ReadingNews]]
  self.count = engine.reads[0]
  if self.repeating then
    return nil
  end
  local list, first = self.list, news.readings[1]
  while first and list[1] and list[#list].number >= first.number do -- Those are of a future that was given up.
    list[#list] = nil
  end
  table.move(news.readings, 1, #news.readings, #list + 1, list)
  for path, number in pairs(news.last) do
    self.last[path] = number
  end
  self:hold(news.readings)
  if #list >= math.max(self.longest or 0, MOST) then
    self:shorten()
  end
  return news.readings
end

---@param reading formic.Reading
local function refuse(reading)
  local format = "cannot go back, since %s has changed since the run read it; put back what it held, or reset the run"
  error(format:format(reading.path), 0)
end

---Fails unless these reads would find what they found before.
---@param list formic.Reading[]
function Readings:check(list)
  for _, reading in ipairs(list) do
    local certain = reading.raw and self.appended[reading.path] or not reading.raw and self.holding[name_of(reading)]
    if not certain and parse_cache.digest(reading.path) ~= reading.digest then
      refuse(reading)
    end
  end
end

---Fails unless the reads that follow some others, up to the end of a tick, would find what they found before.
---@param count integer
---@param tick integer
function Readings:check_after(count, tick)
  if self.forgotten and count + 1 < self.forgotten.number then
    refuse(self.forgotten)
  end
  local needed, replaced = {}, {}
  for i = #self.list, 1, -1 do
    local reading = self.list[i]
    if reading.tick <= tick and self.last[reading.path] > count and not replaced[reading.path] then
      needed[#needed + 1] = reading
    end
    replaced[reading.path] = replaced[reading.path] or reading.number <= count + 1
  end
  self:check(needed)
end

return Readings
