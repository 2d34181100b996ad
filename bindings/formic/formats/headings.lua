-- Finds the field or parameter that a column's heading stands for, or was meant to.
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

local headings = {
  ---The pairs that give a place, in order of preference.
  PLACES = {
    degrees = "_longitude _latitude, longitude latitude, lon lat, long lat, lng lat",
    map = "_easting _northing, easting northing",
    cells = "x y",
  },
}

local KEYBOARD, ALIKE = { "qwertyuiop", "asdfghjkl", "zxcvbnm" }, { "aeiouy", "csz", "ckq", "o0", "il1" }
local SHORTEST, SHORT, LONG, LONGEST = 3, 4, 8, 100
local DBASE_LETTERS = 10
local TIMES = " year yy month mon mm week day dd doy hour hr hh hhmm minute min second sec time tick step "
local CODES = " code id no key fips zip postcode state county country province region district department dept zone "

---@param heading string
---@param names string[]
---@return string? name The same, or else the same but for case and blanks in place of `_`.
function headings.match(heading, names)
  local folded, found = parsing.trim(heading):lower():gsub(" ", "_"), nil
  for _, name in ipairs(names) do
    if name == heading then
      return name
    end
    found = found or name:lower() == folded and name or nil
  end
  return found
end

---@param name string
---@return string[] words In lower case, with `?` for a letter outside ASCII, and without a unit such as "(km)".
local function words_of(name)
  local words = {}
  name = name:gsub("%s*[(%[]%D[^)%]]*[)%]]%s*$", ""):gsub("%?", ""):gsub("[\194-\244][\128-\191]+", "?")
  for word in name:gsub("(%l)(%u)", "%1 %2"):lower():gmatch("[%w?]+") do
    words[#words + 1] = word
  end
  return words
end

---@param heading string
---@return "time"|"code"|nil subject What its words say that the column holds. A code goes first, as in `day_code`.
function headings.subject(heading)
  local subject
  for _, word in ipairs(words_of(heading)) do
    word = word:gsub("%d+$", "")
    if CODES:find(" " .. word .. " ", 1, true) or word:find("code$") or word:find("fp$") then
      return "code"
    end
    subject = subject or TIMES:find(" " .. word:gsub("s$", "") .. " ", 1, true) and "time" or nil
  end
  return subject
end

---@param a string
---@param b string
---@return boolean near Whether the letters sound alike, or lie side by side on a keyboard.
local function confusable(a, b)
  for _, letters in ipairs(ALIKE) do
    if letters:find(a, 1, true) and letters:find(b, 1, true) then
      return true
    end
  end
  for _, keys in ipairs(KEYBOARD) do
    if keys:find(a .. b, 1, true) or keys:find(b .. a, 1, true) then
      return true
    end
  end
  return a == "?"
end

---Most short words are one letter from another word, and another first letter nearly always makes one: `race` and
---`date` are no slips for `rate`, nor is `nempty` one for `empty`.
---@param typed string
---@param meant string
---@return boolean
local function is_slip(typed, meant)
  if typed == meant or #meant < SHORTEST or math.abs(#typed - #meant) > 2 then
    return typed == meant
  elseif typed == meant .. "es" or typed == meant:gsub("y$", "ies") or meant == typed:gsub("y$", "ies") then
    return true
  end
  local at, edits = 1, wording.edits(typed, meant)
  while typed:byte(at) == meant:byte(at) do
    at = at + 1
  end
  local letter, wanted = typed:sub(at, at), meant:sub(at, at)
  local changed = #typed == #meant and typed:sub(at + 1) == meant:sub(at + 1)
  if edits > 1 then
    return edits == 2 and at > 1 and #meant >= LONG
  elseif changed then
    return letter == "?" or (at > 1 or #meant >= LONG) and (#meant > SHORT or confusable(letter, wanted))
  end
  return at > 1 or #typed == #meant or #typed < #meant and #typed > SHORT and wanted ~= "n"
end

---@param heading string
---@param name string
---@return boolean
local function is_misspelling(heading, name)
  local typed, meant = words_of(heading), words_of(name)
  local letters, wanted = table.concat(typed), table.concat(meant)
  if letters == wanted then
    return true
  elseif letters:find("%d") and wanted:find("%d") and letters:gsub("%D", "") ~= wanted:gsub("%D", "") then
    return false -- another year, or another of a series
  elseif #heading == DBASE_LETTERS and name:lower():find(heading:lower(), 1, true) == 1 then
    return name:find("^%w", DBASE_LETTERS + 1) ~= nil -- as a shapefile cuts a name short
  elseif #typed ~= #meant then
    return is_slip(letters, wanted)
  end
  for place, word in ipairs(typed) do
    if not is_slip(word, meant[place]) then
      return false
    end
  end
  return true
end

---A column that the model does not use is passed over, unless this finds it. That is an error.
---@param unused string[] The headings that stand for nothing.
---@param unfilled string[] The fields or parameters that have no column.
---@return string? heading The first that looks like a misspelling.
---@return string? name What it looks like.
function headings.misspelt(unused, unfilled)
  for _, heading in ipairs(unused) do
    local best, least = nil, math.huge
    for _, name in ipairs(#heading <= LONGEST and unfilled or {}) do
      local edits = is_misspelling(heading, name) and wording.edits(heading:lower(), name:lower()) or math.huge
      if edits < least then
        best, least = name, edits
      end
    end
    if best then
      return heading, best
    end
  end
  return nil, nil
end

return headings
