-- Tells from the headings of a table of edges which of its columns are their ends.
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

---Headings that the model expects of the two ends.
---@class formic.EndHeadings
---@field from string
---@field to string
---@field required? boolean It has named them. Otherwise they are the names of its kinds.

local headings = {}

-- The likeliest come first. Case, marks between words, and `id`, `node` or `name` beside a word do not matter.
local PAIRS = [[from/to source/target source/destination source/dest src/dst src/dest src/tgt src/trg src/target
  origin/destination origin/dest orig/dest sender/receiver sender/recipient ego/alter tail/head parent/child
  node1/node2 nodea/nodeb id1/id2 v1/v2 u/v i/j exporter/importer]]

local ATTRIBUTES = {}
for word in ("t time timestamp datetime date day week month year weight count distance duration"):gmatch("%S+") do
  ATTRIBUTES[word] = true
end

headings.ADVICE = 'call the columns of the ends from and to, or name them with columns = { from = "...", to = "..." }'

---@param heading string
---@return string
local function stem_of(heading)
  local word = heading:lower():gsub("%W", "")
  if word:find("^node%w$") then
    return word
  end
  return (word:gsub("(.)n?id$", "%1"):gsub("(.)node$", "%1"):gsub("(.)name$", "%1"):gsub("^node(..)", "%1"))
end

-- Headings that differ only so may also be of dates, so they count only among the first columns.
local TWINS, TWINS_WITHIN = "from/to source/target origin/destination start/end 1/2 a/b", 3

---@param first string
---@param second string
---@return boolean twins Such as from_station and to_station, or person1 and person2.
local function are_twins(first, second)
  first, second = first:lower(), second:lower()
  for from, to in TWINS:gmatch("(%w+)/(%w+)") do
    local before, after = first:match("^(%a%a%a.*)" .. from .. "$"), #from > 1 and first:match("^" .. from .. "(.*)")
    if before and second == before .. to or after and second == to .. after then
      return true
    end
  end
  return false
end

---@param names string[]
---@param expected? formic.EndHeadings
---@return integer? from, integer? to The places of the first pair of headings that is known for ends.
function headings.ends(names, expected)
  local places = {}
  for place = #names, 1, -1 do
    places[stem_of(names[place])] = place
  end
  for place, name in ipairs(names) do
    places[name:lower()] = place
  end
  local own_from = expected and (places[expected.from:lower()] or places[stem_of(expected.from .. "id")])
  local own_to = expected and (places[expected.to:lower()] or places[stem_of(expected.to .. "id")])
  if expected and expected.required then
    return own_to ~= own_from and own_to and own_from or nil, own_to
  end
  for from, to in PAIRS:gmatch("(%w+)/(%w+)") do
    if places[from] and places[to] then
      return places[from], places[to]
    end
  end
  if own_from and own_to then
    return own_from, own_to
  end
  for place = 2, math.min(#names, TWINS_WITHIN) do
    if are_twins(names[place - 1], names[place]) then
      return place - 1, place
    end
  end
  return nil, nil
end

---@param names string[] None of them is known for an end.
---@param line? integer
---@return integer from, integer to The first two that are not known for something else.
function headings.first_two(names, line)
  local places = {}
  for place, name in ipairs(names) do
    local is_label = place == 1 and #names > 2 and (name == "" or name:find("^Unnamed: 0"))
    places[#places + 1] = not is_label and not ATTRIBUTES[name:lower()] and place or nil
  end
  if not places[2] or places[1] + 1 < #names and names[places[1]]:lower() == "id" then
    local problem = places[2] and "the column `id` may be of edges or of nodes" or "no two columns seem to hold nodes"
    parsing.fail(line, "%s; %s", problem, headings.ADVICE)
  end
  return places[1], places[2]
end

---@param names string[]
---@param expected formic.EndHeadings
---@param line? integer
function headings.refuse(names, expected, line)
  local from, to = wording.describe(expected.from), wording.describe(expected.to)
  parsing.fail(
    line,
    "the ends need two columns called %s and %s, but there are %s",
    from,
    to,
    table.concat(names, ", ")
  )
end

return headings
