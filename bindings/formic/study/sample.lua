-- Spreads settings over the ranges of some parameters: a Latin hypercube, or Saltelli's design on Sobol's sequence.
local draws = require("formic.study.sample_draws")

---@class formic.SampleChoice
---@field method "lhs"|"sobol"
---@field size integer

---@class formic.Interval
---@field name string
---@field from number
---@field to number
---@field whole? boolean
---@field choices? number[] The only values that it may take, in order.

local sample = { MOST_SETTINGS = 1e6, MOST_PARAMETERS = 100 }

local SHUFFLES, MOST_PRODUCTS = 10, 1e8

---@param word string Such as "lhs:100".
---@return formic.SampleChoice? choice, string? complaint
function sample.parse(word)
  local method, size = word:lower():match("^(%a+):(%d+)$")
  if (method == "lhs" or method == "sobol") and tonumber(size) >= 1 then
    return { method = method, size = tonumber(size) }
  end
  return nil, ("--sample needs lhs:N or sobol:N, where N is 1 or more, got '%s'"):format(word)
end

---@param choice formic.SampleChoice
---@param parameters integer
---@return number settings
function sample.count(choice, parameters)
  return choice.size * (choice.method == "sobol" and 2 * parameters + 2 or 1)
end

---@param interval formic.Interval
---@param share number From 0 up to 1.
---@return number value Each whole number or choice takes an equal part of the shares.
local function value_at(interval, share)
  local from, to, choices = interval.from, interval.to, interval.choices
  if choices then
    return choices[math.floor(share * #choices) + 1]
  end
  return math.min(to, from + (interval.whole and math.floor(share * (to - from + 1)) or share * (to - from)))
end

---@param size integer
---@param draw fun(): number
---@return integer[] strata The numbers from 0, in a random order.
local function shuffled(size, draw)
  local strata = {}
  for i = 1, size do
    local other = math.floor(draw() * i) + 1
    strata[i] = strata[other]
    strata[other] = i - 1
  end
  return strata
end

---@param strata integer[]
---@param earlier integer[][]
---@return number covariance The greatest in size with any of the others, times their length.
local function likeness(strata, earlier)
  local middle, greatest = (#strata - 1) / 2, 0
  for _, other in ipairs(earlier) do
    local sum = 0
    for i = 1, #strata do
      sum = sum + (strata[i] - middle) * (other[i] - middle)
    end
    greatest = math.max(greatest, math.abs(sum))
  end
  return greatest
end

---A small hypercube's columns may be correlated by chance, so each takes the best of some shuffles.
---@param size integer
---@param intervals formic.Interval[]
---@return number[][] settings
local function latin_hypercube(size, intervals)
  local draw, settings, columns = draws("hypercube"), {}, {}
  local shuffles = size <= 1e4 and size * #intervals * #intervals * SHUFFLES <= MOST_PRODUCTS and SHUFFLES or 1
  for place, interval in ipairs(intervals) do
    local best, least = {}, math.huge
    for _ = 1, shuffles do
      local strata = shuffled(size, draw)
      local cost = shuffles > 1 and likeness(strata, columns) or 0
      if cost < least then
        best, least = strata, cost
      end
    end
    columns[place] = best
    -- With one offset for all strata, the counts of any two whole numbers differ by one at most.
    local common = (interval.whole or interval.choices) and draw()
    for i, stratum in ipairs(best) do
      settings[i] = settings[i] or {}
      settings[i][place] = value_at(interval, math.min((stratum + (common or draw())) / size, 1 - 2 ^ -53))
    end
  end
  return settings
end

---For each point: A; A with each value of B in turn; B with each value of A in turn; and B. That is SALib's order.
---@param size integer
---@param intervals formic.Interval[]
---@return number[][] settings
local function saltelli(size, intervals)
  local count, settings = #intervals, {}
  local next_point = require("formic.study.sobol")(2 * count)
  ---@param base number[]
  ---@param other number[]
  ---@param place? integer
  local function add(base, other, place)
    local values = { unpack(base) }
    if place then
      values[place] = other[place]
    end
    settings[#settings + 1] = values
  end
  for _ = 1, size do
    local point, a, b = next_point(), {}, {}
    for place, interval in ipairs(intervals) do
      a[place], b[place] = value_at(interval, point[place]), value_at(interval, point[count + place])
    end
    add(a, b)
    for place = 1, count do
      add(a, b, place)
    end
    for place = 1, count do
      add(b, a, place)
    end
    add(b, a)
  end
  return settings
end

---@param choice formic.SampleChoice
---@param intervals formic.Interval[]
---@return number[][] settings
function sample.settings(choice, intervals)
  return (choice.method == "lhs" and latin_hypercube or saltelli)(choice.size, intervals)
end

return sample
