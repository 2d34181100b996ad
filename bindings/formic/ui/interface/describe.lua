-- What the page needs to know of a model to lay itself out, whichever way the model runs.
local chart = require("formic.ui.picture.chart")
local sheet = require("formic.ui.picture.sheet")
local style = require("formic.ui.picture.style")
local wording = require("formic.base.wording")
local theme = require("formic.ui.picture.theme")

---@param outline formic.Outline
---@return table
return function(outline)
  local look, params = outline.look or {}, {}
  for i, name in ipairs(wording.names(outline.params)) do
    local param = outline.params[name]
    params[i] = { name = name, value = param.value, min = param.min, max = param.max, step = param.step }
    params[i].choices, params[i].help = param.choices, param.help
  end
  return {
    name = outline.name,
    sheet = sheet.of(outline),
    pose = sheet.pose(outline, style(outline)),
    has_rock = outline.space.rock,
    floor = 0xff000000 + (look.floor or theme.floor) % 2 ^ 24,
    rock = 0xff000000 + (look.rock or theme.rock) % 2 ^ 24,
    backdrop = theme.backdrop,
    params = params,
    measures = outline.measures,
    plots = chart.groups(outline),
  }
end
