-- What is shown over the scene: an error, notices and the help.
local Failure = require("formic.base.failure")
local colours = require("formic.base.colours")
local contents = require("formic.files.contents")
local labels = require("formic.ui.picture.labels")
local theme = require("formic.ui.picture.theme")

local PADDING, LINE, AROUND, MOST_CALLERS = 16, 19, 2, 4
local CODE, BODY, FAINT = { size = 12, face = "mono" }, { size = 13 }, { size = 12, colour = theme.faint }

local overlays = {}

---@class formic.ShownError
---@field full string
---@field title string
---@field cause string
---@field entity? string
---@field callers formic.Place[]
---@field needs_reset? boolean
---@field excerpt { number: integer, text: string, at_fault: boolean }[]

---@param failure formic.Failure
---@return formic.ShownError
function overlays.read_error(failure)
  failure = Failure.new(failure)
  local shown = {
    full = tostring(failure),
    title = failure.file and failure.file:match("[^/]*$") .. (failure.line and ", line " .. failure.line or "")
      or "Error",
    cause = failure:cause() .. (failure.note and "\n" .. failure.note or ""),
    entity = failure.entity,
    callers = table.move(failure.traceback or {}, 2, 1 + MOST_CALLERS, 1, {}),
    needs_reset = failure.needs_reset,
    excerpt = {},
  }
  if failure.line then
    local number = 0
    for line in ((contents.read(failure.file) or "") .. "\n"):gmatch("(.-)\r?\n") do
      number = number + 1
      if math.abs(number - failure.line) <= AROUND then
        table.insert(
          shown.excerpt,
          { number = number, text = line:gsub("\t", "  "), at_fault = number == failure.line }
        )
      end
    end
  end
  return shown
end

---@param window formic.Window
---@param view formic.Box
---@param shown formic.ShownError
function overlays.error(window, view, shown)
  local canvas, width = window.canvas, math.min(760, view.w - 24)
  local room = width - 2 * PADDING
  local lines, code = canvas:wrap(shown.cause, BODY, room, 8), #shown.excerpt > 0 and LINE * #shown.excerpt + 12 or 0
  local fields = shown.entity and canvas:wrap("In the turn of " .. shown.entity, FAINT, room, 3) or {}
  local height = 44 + LINE * (#lines + #fields + #shown.callers) + code + 44 + (shown.callers[1] and 6 or 0)
  local box =
    { x = math.floor(view.x + (view.w - width) / 2), y = view.y + view.h - height - 16, w = width, h = height }
  box.y = math.max(view.y + 4, box.y)
  local x, y = box.x + PADDING, box.y + 44
  window.controls:card(box, theme.error)
  canvas:text(shown.title, x, box.y + 24, { size = 14, face = "bold", colour = theme.error, room = room })
  for _, line in ipairs(lines) do
    canvas:text(line, x, y + LINE / 2, BODY)
    y = y + LINE
  end
  for _, line in ipairs(fields) do
    canvas:text(line, x, y + LINE / 2, FAINT)
    y = y + LINE
  end
  canvas:fill(x, y + 8, room, code, theme.well, 5)
  for i, line in ipairs(shown.excerpt) do
    local middle = y + 14 + LINE * (i - 0.5)
    canvas:fill(x, middle - LINE / 2, room, LINE, line.at_fault and colours.fade(theme.error, 0.22) or 0)
    canvas:text(tostring(line.number), x + 38, middle, { size = 12, face = "mono", colour = theme.faint, align = 1 })
    CODE.room, CODE.colour = room - 58, line.at_fault and theme.text or theme.faint
    canvas:text(line.text, x + 50, middle, CODE)
  end
  CODE.room, CODE.colour = room, theme.faint
  for i, caller in ipairs(shown.callers) do
    local line = ("from %s: %s"):format(Failure.where(caller):match("[^/]*$"), caller.source or "")
    canvas:text(line, x, y + code + 14 + LINE * (i - 0.5), CODE)
  end
  local advice = shown.needs_reset and "The run waits at tick %s."
    or "Nothing is lost: the run waits at tick %s. Mend the file and save it to go on."
  local style = { size = 12, colour = theme.faint, room = room }
  canvas:text(advice:format(labels.short(window.frame.tick)), x, box.y + height - 19, style)
end

---@param window formic.Window
---@param view formic.Box
---@param notices string[]
function overlays.notices(window, view, notices)
  local canvas, y = window.canvas, view.y + 14
  for _, notice in ipairs(notices) do
    local lines, width = canvas:wrap(notice, BODY, math.min(520, view.w - 60), 5), 0
    for _, line in ipairs(lines) do
      width = math.max(width, canvas:measure(line, BODY) + 24)
    end
    local box = { x = math.floor(view.x + view.w - width - 14), y = y, w = width, h = LINE * #lines + 14 }
    window.controls:card(box, theme.warning)
    for i, line in ipairs(lines) do
      canvas:text(line, box.x + 12, y + 7 + LINE * (i - 0.5), BODY)
    end
    y = y + box.h + 8
  end
end

local HELP = {
  { "Space", "run or pause" },
  { ".  and  ,", "one tick on, or back" },
  { "]  and  [", "faster, or slower" },
  { "Ctrl+R", "reset; with Shift, on the next seed" },
  { "Drag the timeline", "go back, then run on from there" },
  { "Wheel,  +  and  −", "zoom" },
  { "Drag, arrow keys", "pan; in 3-D, turn" },
  { "Right drag, Shift+arrows", "pan in 3-D" },
  { "X, Y, Z;  Page Up, Down", "choose a slice; move it" },
  { "Home", "show the whole space" },
  { "Click", "inspect and follow; Esc lets go" },
  { "Click the legend", "hide or show a part" },
  { "Ctrl+P,  Ctrl+S", "save a picture, or the state" },
  { "Ctrl+C", "copy the error" },
  { "Ctrl+Q", "quit" },
}

---@param window formic.Window
---@param box formic.Box The whole window.
function overlays.help(window, box)
  local canvas, row = window.canvas, math.min(26, (box.h - 110) / #HELP)
  local width, height = 500, 100 + row * #HELP
  local x, y = math.floor((box.w - width) / 2), math.floor((box.h - height) / 2)
  canvas:box(box, 0xb0000000)
  window.controls:card({ x = x, y = y, w = width, h = height })
  canvas:text("Keys and mouse", x + 24, y + 28, { size = 15, face = "bold" })
  for i, line in ipairs(HELP) do
    canvas:text(line[1], x + 24, y + 50 + row * (i - 0.5), { colour = theme.accent })
    canvas:text(line[2], x + 205, y + 50 + row * (i - 0.5))
  end
  local advice = "Edit the model's file and save it: the same run takes the new code."
  canvas:text(advice, x + 24, y + height - 24, { size = 12, colour = theme.faint })
end

return overlays
