-- Gathers from a sweep's results what its figure shows.
local Summary = require("formic.study.summary")
local record = require("formic.study.record")
local statistics = require("formic.study.statistics")

---What is known of a measure, or of another column of the results. Only finite numbers are kept.
---@class formic.Measured
---@field name string
---@field means table<integer, number> Over the runs' last rows, by setting, from 1.
---@field margins table<integer, number> Half the width of each interval.
---@field gaps? boolean Some runs gave no number.
---@field runs { x: number, y: number }[] The seeds and values of the first setting.
---@field courses table<integer, formic.Estimate[]> Against the tick, for some settings.

local findings = { MOST_COURSES = 64 }

local MOST_TICKS = 1000

---@param x number
---@param sample? formic.Sample
---@return formic.Estimate
local function estimate(x, sample)
  if not sample then
    return { x = x }
  end
  local mean, _, low, high = statistics.describe(sample)
  local bounded = high and math.abs(high - low) < math.huge
  return { x = x, y = math.abs(mean) < math.huge and mean or nil, low = bounded and low, high = bounded and high }
end

---Leaves out the odd ticks at which some runs stopped, since only those runs have rows there.
---@param study formic.Study
---@param summary formic.Summary
---@return integer[] ticks
local function ticks_to_draw(study, summary)
  local all, regular, kept = summary:ticks(), {}, {}
  for i, tick in ipairs(all) do
    local shared = i == 1 or tick % study.every == 0 or tick == study.first_tick + study.ticks or study.seeds == 1
    regular[#regular + 1] = shared and tick or nil
  end
  local stride = math.ceil(#regular / MOST_TICKS)
  for i, tick in ipairs(regular) do
    kept[#kept + 1] = ((i - 1) % stride == 0 or i == #regular) and tick or nil
  end
  return kept
end

---@param study formic.Study
---@param fetch formic.Fetch
---@param setting integer From 0.
---@param all formic.Measured[] They get the runs of the first setting.
---@return formic.Summary
local function summarise(study, fetch, setting, all)
  local summary = Summary.new()
  for place = 0, study.seeds - 1 do
    local ok, cells = fetch(setting * study.seeds + place)
    if ok then
      summary:add(study, cells)
    end
    for column, finding in ipairs(ok and setting == 0 and all or {}) do
      local value = record.number(cells[select(2, record.layout(study, cells)) + column])
      if value and math.abs(value) < math.huge then
        table.insert(finding.runs, { x = study.first_seed + place, y = value })
      end
    end
  end
  return summary
end

---@param study formic.Study
---@param fetch formic.Fetch
---@return formic.Measured[]
function findings.gather(study, fetch)
  local all, stride = {}, math.ceil(study.design.count / findings.MOST_COURSES)
  for place, name in ipairs((select(2, record.headings(study)))) do
    all[place] = { name = name, means = {}, margins = {}, runs = {}, courses = {} }
  end
  for setting = 1, study.design.count do
    local summary = summarise(study, fetch, setting - 1, all)
    local ticks = study.every and (setting - 1) % stride == 0 and ticks_to_draw(study, summary) or {}
    for place, finding in ipairs(all) do
      local last, course = estimate(0, summary.last[place]), {}
      finding.means[setting], finding.margins[setting] = last.y, last.y and last.high and last.high - last.y or nil
      finding.gaps = finding.gaps or not last.y or summary.last[place].n < study.seeds
      for i, tick in ipairs(place <= #study.measures and ticks or {}) do
        course[i] = estimate(tick, summary.at[tick][place])
        finding.courses[setting] = course[i].y and course or finding.courses[setting]
      end
    end
  end
  return all
end

return findings
