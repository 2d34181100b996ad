-- Gathers the measures of a setting over its seeds.
local record = require("formic.study.record")
local statistics = require("formic.study.statistics")

---@alias formic.Samples table<integer, formic.Sample> By place in a row. One that had no number is missing.

---@class formic.Summary
---@field last formic.Samples Of each run's last row.
---@field at table<integer, formic.Samples> By tick, if rows are kept with --every.
local Summary = {}
Summary.__index = Summary

---@return formic.Summary
function Summary.new()
  return setmetatable({ last = {}, at = {} }, Summary)
end

---@param samples formic.Samples
---@param cells string[]
---@param first integer Where the row begins.
---@param width integer
local function add_row(samples, cells, first, width)
  for place = 1, width - 1 do
    local value = record.number(cells[first + place])
    if value then
      samples[place] = statistics.add(samples[place], value)
    end
  end
end

---@param study formic.Study
---@param cells string[] The record of a run that did not fail.
function Summary:add(study, cells)
  local width, last = record.layout(study, cells)
  add_row(self.last, cells, last, width)
  for first = 1, study.every and last or 0, width do
    local tick = tonumber(cells[first]) --[[@as integer]]
    self.at[tick] = self.at[tick] or {}
    add_row(self.at[tick], cells, first, width)
  end
end

---@return integer[] ticks Those of `at`, in order.
function Summary:ticks()
  local ticks = {}
  for tick in pairs(self.at) do
    ticks[#ticks + 1] = tick
  end
  table.sort(ticks)
  return ticks
end

return Summary
