-- Means and their confidence intervals, from portable arithmetic so that every machine prints the same digits.
local C = require("formic.base.ffi")

local statistics = {}

local Z, SERIES_LIMIT = 1.959963984540054, 500

---The chance that Student's t lies within a bound: Abramowitz and Stegun 26.7.3 and 26.7.4.
---@param bound number
---@param freedom integer
---@return number
local function within(bound, freedom)
  local squared_cosine = freedom / (freedom + bound * bound)
  local odd, sine, term, sum = freedom % 2, bound / math.sqrt(freedom + bound * bound), 1, 0
  for power = odd, freedom - 2, 2 do
    sum, term = sum + term, term * squared_cosine * (power + 1) / (power + 2)
  end
  if odd == 0 then
    return sine * sum
  end
  return (C.fm_atan(bound / math.sqrt(freedom)) + sine * math.sqrt(squared_cosine) * sum) * 2 / math.pi
end

local critical = {}

---@param freedom integer
---@return number t That leaves 5% in the two tails.
function statistics.critical(freedom)
  if freedom > SERIES_LIMIT then -- 26.7.5
    local s = Z * Z
    local first, second, third = (s + 1) / 4, ((5 * s + 16) * s + 3) / 96, (((3 * s + 19) * s + 17) * s - 15) / 384
    return Z * (1 + (first + (second + third / freedom) / freedom) / freedom)
  elseif not critical[freedom] then
    local low, high = Z, 13
    for _ = 1, 60 do
      local middle = (low + high) / 2
      if within(middle, freedom) < 0.95 then
        low = middle
      else
        high = middle
      end
    end
    critical[freedom] = high
  end
  return critical[freedom]
end

---@alias formic.Sample { n: integer, sum: number, mean: number, squares: number }

---Welford's update, which keeps its accuracy when the spread is small beside the mean.
---@param sample? formic.Sample
---@param value number
---@return formic.Sample
function statistics.add(sample, value)
  sample = sample or { n = 0, sum = 0, mean = 0, squares = 0 }
  local offset = value - sample.mean
  sample.n, sample.sum = sample.n + 1, sample.sum + value
  sample.mean = sample.mean + offset / sample.n
  sample.squares = sample.squares + offset * (value - sample.mean)
  return sample
end

---@param sample formic.Sample
---@return number
function statistics.mean(sample)
  return sample.squares == 0 and sample.mean or sample.sum / sample.n -- exact for constants and for counts
end

---@param sample formic.Sample
---@return number mean, number? sd, number? low, number? high One value has no spread.
function statistics.describe(sample)
  local mean = statistics.mean(sample)
  if sample.n < 2 then
    return mean
  end
  local sd = math.sqrt(sample.squares / (sample.n - 1))
  local margin = statistics.critical(sample.n - 1) * sd / math.sqrt(sample.n)
  return mean, sd, mean - margin, mean + margin
end

return statistics
