-- Writes a sweep's tables, in the order of the runs whoever made them.
local Summary = require("formic.study.summary")
local TableFile = require("formic.study.table_file")
local csv = require("formic.formats.csv.writer")
local record = require("formic.study.record")
local statistics = require("formic.study.statistics")

---Gives a run's record or, if it failed, its message; and whether that is of format 1.
---@alias formic.Fetch fun(run: integer): boolean, string[], boolean?

---In a sample, a setting keeps its rows even if it has no number, since an analysis goes by their places.
---@param study formic.Study
---@param samples formic.Samples
---@param names string[]
---@param prefix string
---@param file formic.TableFile
local function put_samples(study, samples, names, prefix, file)
  for place, name in ipairs(names) do
    local sample = samples[place]
    if sample or study.design.sample then
      local cells, figures = { csv.heading(name), sample and sample.n or 0 }, sample and { statistics.describe(sample) }
      for i = 1, 4 do
        cells[i + 2] = csv.value(figures and figures[i])
      end
      file:put(prefix .. table.concat(cells, ","))
    end
  end
end

---@param study formic.Study
---@param summary formic.Summary
---@param names string[]
---@param prefix string
---@param file formic.TableFile
local function put_summary(study, summary, names, prefix, file)
  if not study.every then
    return put_samples(study, summary.last, names, prefix, file)
  end
  local ticks, last_tick = summary:ticks(), study.first_tick + study.ticks
  ticks[#ticks + 1] = not summary.at[last_tick] and last_tick or nil
  for _, tick in ipairs(ticks) do
    put_samples(study, summary.at[tick] or {}, names, prefix .. csv.value(tick) .. ",", file)
  end
end

---@param study formic.Study
---@param cells string[]
---@param prefix string
---@param file formic.TableFile
---@param is_format1? boolean It did not record a stop at the last tick.
local function put_rows(study, cells, prefix, file, is_format1)
  local width, last, stopped = record.layout(study, cells)
  local ending = stopped and "true" or is_format1 and "" or "false"
  for first = 1, last, width do
    file:put(
      prefix .. table.concat(cells, ",", first, first + width - 1) .. "," .. (first == last and ending or "false")
    )
  end
end

---Writes what SALib calls the problem.
---@param folder formic.SweepFolder
---@param headings string[] Of results.csv.
local function write_problem(folder, headings)
  local design = folder.study.design
  local problem = { num_vars = #design.sample, names = {}, bounds = {} }
  for i, range in ipairs(design.sample) do
    problem.names[i], problem.bounds[i] = headings[1 + #design.names - #design.sample + i], { range.from, range.to }
  end
  local text = require("formic.formats.json").encode(problem, { indent = true })
  require("formic.files.contents").replace(folder.path .. "/problem.json", text .. "\n")
end

---@param folder formic.SweepFolder
---@param fetch formic.Fetch
---@return integer failures
return function(folder, fetch)
  local study, design, failed = folder.study, folder.study.design, 0
  ---@param name string
  ---@param headings string[]
  ---@return formic.TableFile
  local function open(name, headings)
    return TableFile.open(folder.path .. "/" .. name, headings)
  end
  local headings, names = record.headings(study)
  local figures = { "tick", "measure", "n", "mean", "sd", "ci_low", "ci_high" }
  local results = open("results.csv", headings)
  local summaries = open("summary.csv", TableFile.headings(design, { unpack(figures, study.every and 1 or 2) }))
  local failures = open("failures.csv", TableFile.headings(design, { "seed", "error" }))
  local gap = csv.value(study.every and study.first_tick + study.ticks) .. (","):rep(#names + 1)
  for setting = 0, design.count - 1 do
    local prefix, summary = TableFile.prefix(design, setting), Summary.new()
    for place = 0, study.seeds - 1 do
      local start = prefix .. csv.value(study.first_seed + place) .. ","
      local ok, cells, is_format1 = fetch(setting * study.seeds + place)
      if ok then
        put_rows(study, cells, start, results, is_format1)
        summary:add(study, cells)
      else
        failures:put(start .. cells[1])
        failed = failed + 1
        if design.sample then
          results:put(start .. gap)
        end
      end
    end
    put_summary(study, summary, names, prefix, summaries)
  end
  for place in ipairs(study.entities) do
    require("formic.study.entity_table").write(folder, fetch, place)
  end
  folder:confirm()
  if design.sample then
    write_problem(folder, headings)
  end
  failures:finish(failed > 0)
  summaries:finish(true)
  results:finish(true) -- last, since it shows that all are there
  return failed
end
