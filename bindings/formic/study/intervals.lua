-- What `--vary NAME=FROM:TO` means for a parameter. Lua has one type of number, so whether a parameter is whole must
-- be told from how it was declared and how its range was written.
local Failure = require("formic.base.failure")
local params = require("formic.model.params")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

local intervals = {}

local BEFORE_A_DEFAULT = { ["{"] = true, ["="] = true, ["-"] = true, value = true }

---@param name string
---@param param formic.Param
---@param sources table<string, string>
---@return boolean pointed Whether the default is written like 1.0, in the table that `model:params` is given.
local function has_point(name, param, sources)
  local place = Failure.place(param.where)
  local tokens = sources[place.file] and require("formic.syntax.lexer")(sources[place.file]) or {}
  for at, token in ipairs(tokens) do
    if token.line >= (place.line or 1) and token.text == name and tokens[at + 1].type == "=" then
      repeat
        at = at + 1
      until not BEFORE_A_DEFAULT[tokens[at].text]
      return tokens[at].type == "number" and tokens[at].text:find(".", 1, true) ~= nil
    end
  end
  return false
end

---@param interval formic.Interval
---@param param formic.Param
---@param sources table<string, string>
---@return string? note If it had to guess.
local function decide(interval, param, sources)
  local name, from, to = interval.name, wording.number(interval.from), wording.number(interval.to)
  for _, number in ipairs({ interval.from, interval.to, param.default, param.min or 0, param.max or 0 }) do
    if
      number % 1 ~= 0 and math.abs(number --[[@as number]]) < math.huge
    then
      return nil
    end
  end
  if param.step then
    interval.whole = param.step % 1 == 0
    return nil
  elseif has_point(name, param, sources) then
    return nil
  end
  interval.whole = interval.from < -1 or interval.to > 1
  local format = interval.whole and "%s is sampled in whole numbers; for fractions, write --vary %s=%s.0:%s.0"
    or "%s is sampled in fractions; for whole numbers, declare it with `step = 1`"
  return format:format(name, name, from, to)
end

---@param text string
---@return boolean
function intervals.is_one(text)
  return text:find("^[^:]+:[^:]+$") ~= nil
end

---@param text string Such as "0:10".
---@param name string
---@param param formic.Param One that is a number.
---@param sources table<string, string> The model's files.
---@return formic.Interval? interval
---@return string? remark What is wrong, or else what the user should know.
function intervals.read(text, name, param, sources)
  local first, second = text:match("^(.*):(.*)$")
  local from, to = parsing.number(first), parsing.number(second)
  if not (from and to and from < to and to - from < math.huge) then
    return nil, "a range to sample is two numbers, FROM:TO, of which the first is less"
  end
  local interval = { name = name, from = from, to = to }
  if param.choices then
    interval.choices = {}
    for _, choice in ipairs(param.choices) do
      interval.choices[#interval.choices + 1] = choice >= from and choice <= to and choice or nil
    end
    table.sort(interval.choices)
    if not interval.choices[1] then
      return nil, ('none of the choices of "%s" is in that range: %s'):format(name, params.list(param.choices))
    end
    return interval
  end
  local demand = params.demand(param, from) or params.demand(param, to)
  if demand then
    return nil, ('the parameter "%s" must be %s'):format(name, demand)
  end
  return interval, not text:find(".", 1, true) and decide(interval, param, sources) or nil
end

return intervals
