-- Reads `--vary NAME=VALUES`. What a value means depends on the parameter's type, so ranges wait until that is known.
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

---@class formic.Vary
---@field name string
---@field items string[]
---@field where string

local vary = {}

---Counts in whole numbers where it can, so that 0.1:0.3:0.1 ends on 0.3 itself.
---@param from number
---@param to number
---@param step number
---@return string[]? words, string? complaint
local function range(from, to, step)
  local scale = 1
  ---@param value number
  ---@return number
  local function scaled(value)
    return math.floor(value * scale + 0.5)
  end
  for _ = 0, 15 do
    if scaled(from) / scale == from and scaled(step) / scale == step then
      from, to, step = scaled(from), to * scale, scaled(step)
      break
    end
    scale = scale < 1e15 and scale * 10 or 1
  end
  local last, words = math.floor((to - from) / step + 1e-9), {}
  if step == 0 or last < 0 then
    return nil, "its STEP never leads from FROM to TO"
  elseif last >= 1e6 then
    return nil, "a range may have a million values at most"
  end
  for i = 0, last do
    words[i + 1] = wording.number((from + i * step) / scale)
  end
  return words
end

---@param list string Ends with a comma.
---@param at integer
---@return string? item Nil if it is empty, unless it is in quotes.
---@return integer next
local function next_item(list, at)
  local from = list:match('^%s*"()', at)
  local quoted, stop = "", from
  while stop do
    local piece, after = list:match('^([^"]*)"()', stop)
    if not piece then
      break
    elseif list:find("^%s*,", after) then
      return quoted .. piece, list:find(",", after, true) + 1
    end
    quoted, stop = quoted .. piece .. '"', list:sub(after, after) == '"' and after + 1 or nil
  end
  local comma = assert(list:find(",", at, true))
  local item = parsing.trim(list:sub(at, comma - 1))
  return item ~= "" and item or nil, comma + 1
end

---@param word string Such as "size=1,2,3", "size=1:3:1" or 'place="Bath, Somerset",Hull'.
---@return formic.Vary? varied, string? complaint
function vary.parse(word)
  local name, list = word:match("^([^=]+)=(.+)$")
  if not name then
    return nil, ("--vary needs NAME=A,B,C or NAME=FROM:TO:STEP, got '%s'"):format(word)
  end
  local varied, at = { name = name, items = {}, where = "--vary " .. word }, 1
  list = list .. ","
  while at <= #list do
    local item
    item, at = next_item(list, at)
    if not item then
      return nil, varied.where .. ": a value is empty"
    end
    table.insert(varied.items, item)
  end
  return varied
end

---@param varied formic.Vary Of a parameter that is a number.
---@return string[]? words With the values of each range in its place.
---@return string? complaint
function vary.expand(varied)
  local words = {}
  for _, item in ipairs(varied.items) do
    ---@type string[]?, string?
    local values, complaint = { item }, nil
    if item:find("^[-+.%d][^:]*:") then
      local from, to, step = item:match("^([^:]+):([^:]+):([^:]+)$")
      from, to, step = parsing.number(from or ""), parsing.number(to or ""), parsing.number(step or "")
      values = nil
      complaint =
        "a range is three numbers, FROM:TO:STEP; one without a step needs --sample, and no other value beside it"
      if from and to and step then
        values, complaint = range(from, to, step)
      end
    end
    if not values then
      return nil, complaint
    end
    table.move(values, 1, #values, #words + 1, words)
  end
  return words
end

return vary
