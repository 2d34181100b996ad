-- An axis of a figure: where a value lies along it, and its marks.
local labels = require("formic.ui.picture.labels")

---@alias formic.AxisMark { value: number, label: string, lines?: string[] }

---@class formic.FigureAxis
---@field title string
---@field low number
---@field high number
---@field names? string[] Those of the values 1, 2 and so on, which then are all that it has.
---@field whole? boolean No mark falls between whole numbers.
---@field log? boolean `low` and `high` are logarithms.
local Axis = {}
Axis.__index = Axis

---@param title string
---@param low number
---@param high number
---@param options? { whole?: boolean, log?: boolean, margin?: number } The margin is a share of the range.
---@return formic.FigureAxis
function Axis.numeric(title, low, high, options)
  options = options or {}
  if options.log then
    low, high = math.log10(low), math.log10(high)
  end
  low, high = math.max(-1e300, math.min(1e300, low)), math.max(-1e300, math.min(1e300, high))
  if high - low <= math.max(math.abs(high) * 1e-12, 1e-290) then
    local room = math.max(math.abs(high) > 1e-290 and math.abs(high) / 10 or 1, options.whole and 1 or 0)
    low, high = low - room, high + room
  end
  local margin = (high - low) * (options.margin or 0.05)
  local self = { title = title, low = low - margin, high = high + margin, whole = options.whole, log = options.log }
  return setmetatable(self, Axis)
end

---@param title string
---@param names string[]
---@return formic.FigureAxis
function Axis.named(title, names)
  return setmetatable({ title = title, low = 0.5, high = #names + 0.5, names = names }, Axis)
end

---@param value number
---@return number share 0 at its start, and 1 at its end.
function Axis:share(value)
  return math.max(0, math.min(1, ((self.log and math.log10(value) or value) - self.low) / (self.high - self.low)))
end

---@param most number About how many there is room for.
---@return formic.AxisMark[] marks
function Axis:marks(most)
  local marks, span = {}, self.high - self.low
  local step = self.names and math.ceil(#self.names / most) or labels.round_up(span / most)
  step = (self.whole or self.log) and math.max(1, step) or step
  if self.names then
    for value = 1, #self.names, step do
      marks[#marks + 1] = { value = value, label = self.names[value] }
    end
    return marks
  end
  for count = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) do
    local value = self.log and tonumber(("1e%d"):format(count * step)) or count * step
    marks[#marks + 1] = { value = value, label = self.log and labels.short(value) or labels.mark(value, step) }
  end
  return marks
end

return Axis
