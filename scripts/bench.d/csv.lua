-- Reading a CSV table, in CPU time: against LuaJIT cutting the same text into numbers, and at ten times the size.
require("formic")
local dispatch = require("formic.formats.dispatch")
local timing = require("scripts.timing")

local ROWS = 1e6

---@param rows integer
---@return string
local function table_of(rows)
  local lines = { "x,y,county,wealth" }
  math.randomseed(1)
  for row = 1, rows do
    lines[row + 1] = ('%d,%d,"%05d",%.3f'):format(math.random(999), math.random(999), row % 56000, 1e3 * math.random())
  end
  return table.concat(lines, "\n")
end

---@param work function
---@param text string
---@return fun(): number milliseconds
local function timed(work, text)
  return function()
    collectgarbage()
    local start = os.clock()
    work("table.csv", text)
    return 1000 * (os.clock() - start)
  end
end

---@param _ string
---@param text string
---@return number sum
local function cut(_, text)
  local sum = 0
  for word in text:gmatch("[%d.]+") do
    sum = sum + tonumber(word)
  end
  return sum
end

return function()
  local large, small = table_of(ROWS), table_of(ROWS / 10)
  local times = timing.best_of(3, { timed(dispatch.parse, large), timed(cut, large), timed(dispatch.parse, small) })
  timing.report("a million rows, over gmatch", times[1] / times[2], "<= 1", ("%.0f ms"):format(times[1]))
  timing.report("a million rows, over a tenth", times[1] / times[3], "<= 12", ("a tenth %.0f ms"):format(times[3]))
end
