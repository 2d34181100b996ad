-- The figure of a finished sweep: some panels for each measure, and a caption.
local Factor = require("formic.ui.figure.factor")
local findings = require("formic.ui.figure.findings")
local panel = require("formic.ui.figure.panel")
local paper = require("formic.ui.figure.paper")
local views = require("formic.ui.figure.views")

local figure = {}

local PAPERS = { png = "formic.ui.figure.png_paper", svg = "formic.ui.figure.svg_paper" }
local MOST_ACROSS, MARGIN, CAPTION, LINE, GREY = 4, 8, 9, 13, 0xff555555

---@param path string
---@return string? format
function figure.format_of(path)
  local format = path:lower():match("%.(%a+)$")
  return PAPERS[format] and format or nil
end

---Raises at once if it could not be drawn in the end.
---@param study formic.Study
---@param paths string[]
function figure.check(study, paths)
  if not study.measures[1] then
    error("there is nothing to plot; declare a measure with model:measure(name, function(world) ... end)", 0)
  end
  for _, path in ipairs(paths) do
    local ok, problem = pcall(function()
      return figure.format_of(path) == "png" and require("formic.ui.picture.font").get("regular", 12)
    end)
    if not ok then
      error(tostring(problem) .. ". --plot FILE.svg needs no font", 0)
    end
  end
end

---@param study formic.Study
---@param factors formic.Factor[]
---@return fun(finding: formic.Measured): formic.Panel[] view Of the runs' last rows.
---@return string caption
local function choose_view(study, factors)
  local design, several = study.design, study.seeds > 1
  local each = several and ("Means of %d seeds"):format(study.seeds) or "One run of each setting"
  local opening, interval = each .. ", at the last tick", several and ", with 95% intervals." or "."
  if not factors[1] then
    return views.seeds,
      "Each seed's value at the last tick" .. (several and ", and the mean with its 95% interval." or ".")
  elseif #factors == 1 then
    return function(finding)
      return views.curve(finding, factors[1])
    end, opening .. interval
  elseif not design.sample and #factors == 2 and #factors[1].levels * #factors[2].levels < 2 * design.count then
    return function(finding)
      return views.heat_map(finding, factors[1], factors[2])
    end, opening .. "."
  end
  return function(finding)
    return views.effects(finding, factors)
  end,
    opening .. " (grey). Blue: the mean and standard deviation of the settings at each value, or in each bin."
end

---@param study formic.Study
---@return string
local function course_caption(study)
  local count = study.design.count
  local stride = math.ceil(count / findings.MOST_COURSES)
  local which = stride > 1 and ("one setting in %d"):format(stride) or count > 1 and "each setting" or nil
  if study.seeds == 1 then
    return which and "Against the tick: " .. which .. "." or "One run."
  end
  local format = "Against the tick: the mean%s over those of its %d runs that have not stopped%s."
  return format:format(
    which and " of " .. which or "",
    study.seeds,
    views.has_bands(count) and ", with its 95% interval" or ""
  )
end

---@param groups formic.Panel[][] Those of each measure.
---@return formic.Panel[][] rows A measure that has several panels begins a row.
local function arrange(groups)
  local rows, total, most = {}, 0, 1
  for _, group in ipairs(groups) do
    total, most = total + #group, math.max(most, #group)
  end
  local across = most > 1 and math.ceil(most / math.ceil(most / MOST_ACROSS)) or total == 4 and 2 or 3
  for i, group in ipairs(groups) do
    for place, one in ipairs(group) do
      local begins = place == 1 and (i == 1 or #group > 1 or #groups[i - 1] > 1)
      if begins or #rows[#rows] == across then
        rows[#rows + 1] = {}
      end
      table.insert(rows[#rows], one)
    end
  end
  return rows
end

---@param rows formic.Panel[][]
---@param caption string
---@param path string
local function draw(rows, caption, path)
  local widths, width = {}, 2 * MARGIN
  for _, row in ipairs(rows) do
    for column, one in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, panel.width(one))
    end
  end
  for _, column in ipairs(widths) do
    width = width + math.ceil(column)
  end
  local lines, top = paper.wrap(caption, CAPTION, width - 4 * MARGIN), MARGIN + #rows * panel.HEIGHT
  local height = top + #lines * LINE + MARGIN
  local sheet = require(PAPERS[figure.format_of(path)])(width, height)
  sheet.fill(0, 0, width, height, paper.WHITE)
  for i, row in ipairs(rows) do
    local x = MARGIN
    for column, one in ipairs(row) do
      panel.draw(sheet, one, x, MARGIN + (i - 1) * panel.HEIGHT)
      x = x + widths[column]
    end
  end
  for i, line in ipairs(lines) do
    sheet.text(line, 2 * MARGIN, top + (i - 0.5) * LINE, { size = CAPTION }, GREY)
  end
  sheet.save(path)
end

---@param study formic.Study
---@param fetch formic.Fetch
---@param paths string[]
---@return boolean drawn False if no measure had a number.
function figure.write(study, fetch, paths)
  local factors, groups, shown = Factor.all_of(study.design), {}, {}
  local view, caption = choose_view(study, factors)
  for _, finding in ipairs(findings.gather(study, fetch)) do
    local has_course = next(finding.courses) ~= nil
    local group = next(finding.means) and (factors[1] or not has_course) and view(finding) or {}
    shown.last, shown.courses = shown.last or group[1] ~= nil, shown.courses or has_course
    shown.gaps = shown.gaps or group[1] ~= nil and finding.gaps
    group[#group + 1] = has_course and views.courses(finding, factors, study.design.count) or nil
    groups[#groups + 1] = group[1] and group or nil
  end
  caption = caption .. (shown.gaps and " Runs that failed or gave no number are left out." or "")
  caption = (shown.last and caption or "") .. " " .. (shown.courses and course_caption(study) or "")
  for _, path in ipairs(groups[1] and paths or {}) do
    draw(arrange(groups), caption, path)
  end
  return groups[1] ~= nil
end

return figure
