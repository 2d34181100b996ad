-- Reads --seeds.
local Design = require("formic.study.design")
local Engine = require("formic.engine.engine")
local wording = require("formic.base.wording")

---@class formic.Seeds
---@field first integer
---@field count integer
---@field word string

---@param word string N for 1 to N, or FROM:TO.
---@return formic.Seeds? seeds, string? complaint
return function(word)
  local from, to = word:match("^(.-):(.*)$")
  local first, last = tonumber(from or "1") or -1, tonumber(to or word) or -1
  if not wording.is_whole(first, 0, Engine.LARGEST_SEED) or not wording.is_whole(last, first, Engine.LARGEST_SEED) then
    return nil, ("--seeds needs a number of seeds, such as 100, or a range, such as 101:200, got '%s'"):format(word)
  elseif last - first >= Design.MOST_RUNS then
    return nil, ("--seeds %s is too many: a sweep may have %.0f runs"):format(word, Design.MOST_RUNS)
  end
  return {
    first = first,
    count = last - first + 1,
    word = (first == 1 and "" or ("%.0f:"):format(first)) .. ("%.0f"):format(last),
  }
end
