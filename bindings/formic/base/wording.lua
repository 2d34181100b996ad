-- The wording that messages share.
local ffi = require("ffi")

local wording = {}

---@type table<number, string> By the number of a C type.
local labels = {}

---Has messages speak of "a wolf", where `tostring` gives all its fields.
---@param ctype ffi.ctype*
---@param label string
function wording.label(ctype, label)
  labels[tonumber(ctype)] = label
end

local MISUSES = {
  ["^attempt to compare "] = "compare",
  ["^attempt to perform arithmetic "] = "do arithmetic on",
  ["^attempt to get length "] = "take the length of",
  ["^attempt to concatenate "] = "concatenate",
  ["^attempt to call "] = "call",
  [" is not callable$"] = "call",
}

---LuaJIT speaks of a view by the number of its C type, and the compiler as cdata. This gives both one message.
---@param message string
---@return string
function wording.of_views(message)
  local is_view = message:find("cdata value$") or message:find("compare cdata ") or message:find(" with cdata$")
  for number in message:gmatch("'struct (%d+)'") do
    is_view = is_view or labels[tonumber(number)]
  end
  for pattern, verb in pairs(is_view and MISUSES or {}) do
    if message:find(pattern) then
      return ("attempt to %s an entity, a cell or another view; use one of its fields"):format(verb)
    end
  end
  return message
end

---C's `fmi_format_number` is only for messages: it rounds ties the other way and follows the locale, which would change
---the digits in CSV files, and with them the digest of a stored sweep's design.
---@param value number
---@return string text With the fewest digits that read back as the same number.
local function shortest(value)
  local text = ("%.15g"):format(value)
  if tonumber(text) == value then
    return text
  end
  text = ("%.16g"):format(value)
  return tonumber(text) == value and text or ("%.17g"):format(value)
end

---A value as a message should show it.
---@param value any
---@return string
function wording.describe(value)
  local kind = type(value)
  if kind == "string" then
    return '"' .. (#value > 60 and value:sub(1, 57) .. "..." or value):gsub("%c", " ") .. '"'
  elseif kind == "table" or kind == "function" or kind == "thread" or kind == "userdata" then
    return "a " .. kind
  elseif kind == "number" and value - value == 0 then
    return shortest(value)
  end
  return kind == "cdata" and labels[tonumber(ffi.typeof(value))] or tostring(value)
end

---@param noun string
---@return string
function wording.a(noun)
  return (noun:find("^[aeio]%a") and "an " or "a ") .. noun
end

---The shortest text that reads back as the same number.
---@param value number
---@return string
function wording.number(value)
  if value % 1 == 0 and math.abs(value) <= 2 ^ 53 then
    return ("%d"):format(value)
  elseif value ~= value then
    return "NaN"
  elseif math.abs(value) == math.huge then
    return value > 0 and "Inf" or "-Inf"
  end
  return shortest(value)
end

---@param map table
---@return string[] keys The keys that are strings, in order.
function wording.names(map)
  local names = {}
  for key in pairs(map) do
    names[#names + 1] = type(key) == "string" and key or nil
  end
  table.sort(names)
  return names
end

---How many letters must be added, dropped, changed or swapped to turn one word into the other.
---@param a string
---@param b string
---@return integer
function wording.edits(a, b)
  local rows = {}
  for i = 0, #a do
    local row = { [0] = i }
    rows[i] = row
    for j = 1, #b do
      row[j] = i == 0 and j
        or math.min(row[j - 1] + 1, rows[i - 1][j] + 1, rows[i - 1][j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
      end
    end
  end
  return rows[#a][#b]
end

---@param name any
---@param choices string[]
---@return string? choice The one that the name is likely a misspelling of.
function wording.nearest(name, choices)
  local best, least = nil, math.huge
  for _, choice in ipairs(type(name) == "string" and #name < 100 and choices or {}) do
    local distance = wording.edits(name:lower(), choice:lower())
    if distance < least and distance <= math.max(1, #name / 2) then
      best, least = choice, distance
    end
  end
  return best
end

---The end of a message about an unknown name: the nearest choice, or else all of them.
---@param name any
---@param choices string[]
---@param listed? string[] The choices worth listing, if there are some and not all.
---@return string
function wording.suggest(name, choices, listed)
  local best = wording.nearest(name, choices)
  if best then
    return ('did you mean "%s"?'):format(best)
  end
  listed = listed and listed[1] and listed or choices
  if #listed == 0 then
    return "there are none"
  end
  return "the choices are " .. table.concat(listed, ", ", 1, math.min(#listed, 20)) .. (#listed > 20 and ", ..." or "")
end

---@param options table
---@param allowed string[]
---@param noun? string What a key is, if no option.
---@return string? complaint About the first key that is not allowed.
function wording.unknown_option(options, allowed, noun)
  local known, unknown = {}, {}
  for _, name in ipairs(allowed) do
    known[name] = true
  end
  for key in pairs(options) do
    unknown[#unknown + 1] = not known[key] and tostring(key) or nil
  end
  table.sort(unknown)
  local first = unknown[1]
  return first
    and ("has no %s %s; %s"):format(noun or "option", wording.describe(first), wording.suggest(first, allowed))
end

---@param value any
---@param low number
---@param high number
---@return boolean
function wording.is_whole(value, low, high)
  return type(value) == "number" and value >= low and value <= high and value % 1 == 0
end

return wording
