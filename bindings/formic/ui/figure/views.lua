-- Chooses the panels that show a measure, by what the sweep varied.
local Axis = require("formic.ui.figure.axis")
local Factor = require("formic.ui.figure.factor")
local colours = require("formic.base.colours")
local panel = require("formic.ui.figure.panel")
local statistics = require("formic.study.statistics")

local views = {}

local NAMED = colours.NAMED
local LINES = { NAMED.blue, NAMED.red, NAMED.green, NAMED.purple, NAMED.orange, NAMED.sky, NAMED.brown, NAMED.black }
local FAINT_LINE, MOST_DOTS, MOST_LEVELS, MOST_BINS, LEAST_IN_A_BIN = 0xff7fa9c9, 2000, 25, 10, 5

---Gives some panels one vertical axis that holds all they show.
---@param title string
---@param panels table[] They lack only that.
---@return formic.Panel[] panels
local function share_y(title, panels)
  local low, high, whole = math.huge, -math.huge, true
  ---@param points formic.Estimate[]
  ---@param thin? boolean
  local function include(points, thin)
    for _, point in ipairs(points) do
      if point.y then
        local least, most = not thin and point.low or point.y, not thin and point.high or point.y
        low, high, whole = math.min(low, least), math.max(high, most), whole and least % 1 == 0 and most % 1 == 0
      end
    end
  end
  for _, one in ipairs(panels) do
    include(one.dots or {})
    for _, curve in ipairs(one.curves) do
      include(curve.points, curve.thin)
    end
  end
  for _, one in ipairs(panels) do
    one.y = Axis.numeric(title, low <= high and low or 0, low <= high and high or 1, { whole = whole })
  end
  return panels
end

---@param finding formic.Measured
---@param setting integer
---@param x number
---@return formic.Estimate
local function estimate_of(finding, setting, x)
  local mean, margin = finding.means[setting], finding.margins[setting]
  return { x = x, y = mean, low = margin and mean - margin, high = margin and mean + margin }
end

---@param dots { x: number, y: number }[]
---@return { x: number, y: number }[] dots An even share, if they are many.
local function thinned(dots)
  local kept, count = {}, math.min(#dots, MOST_DOTS)
  for i = 1, count do
    kept[i] = dots[math.ceil(i * #dots / count)]
  end
  return kept
end

---@param finding formic.Measured
---@return formic.Panel[] panels Each seed's value, and their mean.
function views.seeds(finding)
  local runs = finding.runs
  local x = Axis.numeric("seed", runs[1].x, runs[#runs].x, { whole = true })
  local points = { estimate_of(finding, 1, x.low), estimate_of(finding, 1, x.high) }
  local curve = { points = points, colour = LINES[1], smooth = true }
  return share_y(finding.name, { { x = x, dots = thinned(runs), curves = { curve } } })
end

---@param finding formic.Measured
---@param factor formic.Factor
---@return formic.Panel[] panels For a sweep that varied nothing else.
function views.curve(finding, factor)
  local x, points = factor:axis(), {}
  for setting, value in ipairs(factor.values) do
    points[factor.places[value]] = estimate_of(finding, setting, factor:along(x, setting))
  end
  return share_y(finding.name, { { x = x, curves = { { points = points, colour = LINES[1] } } } })
end

---@param finding formic.Measured
---@param across formic.Factor
---@param up formic.Factor
---@return formic.Panel[]
function views.heat_map(finding, across, up)
  local x, x_step = across:cell_axis()
  local y, y_step = up:cell_axis()
  local cells, low, high = {}, math.huge, -math.huge
  for setting = 1, #across.values do
    local mean = finding.means[setting]
    if mean then
      cells[#cells + 1] = { x = across:along(x, setting), y = up:along(y, setting), value = mean }
      low, high = math.min(low, mean), math.max(high, mean)
    end
  end
  local bar = Axis.numeric(finding.name, low, high, { margin = 0 })
  return { { x = x, y = y, curves = {}, cells = cells, steps = { x = x_step, y = y_step }, bar = bar } }
end

---Settings are no independent draws, so their bars show a spread and not an interval.
---@param finding formic.Measured
---@param factor formic.Factor
---@return formic.Panel panel Every setting's mean, and the mean of those at each value or in each bin.
local function effect(finding, factor)
  local x, dots, groups, points = factor:axis(), {}, {}, {}
  local count = #factor.values
  local binned = factor.numeric and (#factor.levels > MOST_LEVELS or #factor.levels > count / 2)
  local bins = binned and math.min(MOST_BINS, math.floor(count / LEAST_IN_A_BIN)) or #factor.levels
  local edge_to_edge = factor:axis(0)
  for setting, value in ipairs(factor.values) do
    local at, mean = factor:along(x, setting), finding.means[setting]
    if mean then
      local bin = binned and math.min(bins, math.floor(edge_to_edge:share(at) * bins) + 1) or factor.places[value]
      local group = groups[bin] or {}
      groups[bin], group.xs, group.ys = group, statistics.add(group.xs, at), statistics.add(group.ys, mean)
      dots[#dots + 1] = { x = at, y = mean }
    end
  end
  for bin = 1, bins > 1 and bins or 0 do
    local group = groups[bin]
    if group then
      local mean, sd = statistics.describe(group.ys)
      sd = sd and sd < math.huge and sd or nil
      points[#points + 1] = { x = statistics.mean(group.xs), y = mean, low = sd and mean - sd, high = sd and mean + sd }
    end
  end
  return { x = x, dots = thinned(dots), curves = { { points = points, colour = LINES[1] } } }
end

---@param finding formic.Measured
---@param factors formic.Factor[]
---@return formic.Panel[] panels One for each.
function views.effects(finding, factors)
  local panels = {}
  for i, factor in ipairs(factors) do
    panels[i] = effect(finding, factor)
  end
  return share_y(finding.name, panels)
end

---@param count integer Of the settings.
---@return boolean few Whether each can have a colour, a name and an interval against the tick.
function views.has_bands(count)
  return count <= #LINES
end

---@param factors formic.Factor[]
---@param setting integer
---@return string?
local function label_of(factors, setting)
  local words = {}
  for i, factor in ipairs(factors) do
    words[i] = factor.name .. " = " .. Factor.spell(factor.values[setting])
  end
  return words[1] and table.concat(words, ", ")
end

---@param finding formic.Measured
---@param factors formic.Factor[]
---@param count integer Of the settings.
---@return formic.Panel panel A line against the tick for each. Many are coloured by their one parameter, or not at all.
function views.courses(finding, factors, count)
  local many, curves, first, last = not views.has_bands(count), {}, math.huge, -math.huge
  local bar = many and #factors == 1 and factors[1].numeric and factors[1]:axis(0) or nil
  for setting = 1, count do
    local points = finding.courses[setting]
    if points then
      local shade = bar and colours.along(panel.RAMP, bar:share(factors[1]:along(bar, setting)))
      local curve = { points = points, colour = many and (shade or FAINT_LINE) or LINES[setting], smooth = true }
      curves[#curves + 1], curve.thin, curve.label = curve, many, not many and label_of(factors, setting) or nil
      first, last = math.min(first, points[1].x), math.max(last, points[#points].x)
    end
  end
  local x = Axis.numeric("tick", first, last, { whole = true, margin = 0.02 })
  return share_y(finding.name, { { x = x, curves = curves, bar = bar } })[1]
end

return views
