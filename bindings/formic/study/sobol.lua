-- Sobol's sequence, scrambled. Its direction numbers are derived here: each dimension takes the next primitive
-- polynomial over GF(2) and, of some random first numbers, those that spread its points best against each earlier
-- dimension. Any change to this file changes users' designs.
local draws = require("formic.study.sample_draws")

local band, bxor, lshift, rshift = bit.band, bit.bxor, bit.lshift, bit.rshift

local BITS, CANDIDATES, JUDGED_BITS = 30, 24, 12

---A polynomial is primitive if the powers of x run through every remainder but 0.
---@param polynomial integer A bit for each coefficient.
---@param degree integer
---@return boolean
local function is_primitive(polynomial, degree)
  local power, period = 1, 0
  repeat
    power, period = lshift(power, 1), period + 1
    power = rshift(power, degree) == 1 and bxor(power, polynomial) or power
  until power == 1
  return period == 2 ^ degree - 1
end

---@return fun(): integer, integer next_polynomial Gives each primitive one in turn, and its degree.
local function polynomials()
  local polynomial, degree = 1, 0
  return function()
    repeat
      polynomial = polynomial + 2
      degree = degree + rshift(polynomial, degree + 1)
    until is_primitive(polynomial, degree)
    return polynomial, degree
  end
end

---@param polynomial integer
---@param degree integer
---@param draw fun(): number
---@return integer[] directions The kth is an odd number over 2^k, in BITS bits.
local function directions_of(polynomial, degree, draw)
  local directions = {}
  for k = 1, degree do
    directions[k] = lshift(2 * math.floor(draw() * 2 ^ (k - 1)) + 1, BITS - k)
  end
  for k = degree + 1, BITS do
    directions[k] = rshift(directions[k - degree], degree)
    for back = 1, degree do
      directions[k] = bxor(directions[k], band(rshift(polynomial, degree - back), 1) * directions[k - back])
    end
  end
  return directions
end

---@param directions integer[]
---@return integer[] rows For each leading bit of a coordinate, the bits of the point's number that flip it.
local function rows_of(directions)
  local rows = {}
  for row = 1, JUDGED_BITS do
    rows[row] = 0
    for k = 1, JUDGED_BITS do
      rows[row] = rows[row] + lshift(band(rshift(directions[k], BITS - row), 1), k - 1)
    end
  end
  return rows
end

---The t-value of the first 2^m points in two dimensions: every dyadic box of 2^t points' area holds just that many.
---@param first integer[] Rows. The lowest bit of the kth is bit k, so they are in echelon form already.
---@param second integer[]
---@param m integer
---@return integer
local function t_value(first, second, m)
  local mask, strength, pivots = 2 ^ m - 1, m, {}
  for taken = 0, m - 1 do
    for k = 1, m do
      pivots[k] = k <= taken and band(first[k], mask) or 0
    end
    for added = 1, strength - taken do
      local row = band(second[added], mask)
      for k = 1, m do
        if band(row, lshift(1, k - 1)) ~= 0 then
          if pivots[k] == 0 then
            pivots[k] = row
            break
          end
          row = bxor(row, pivots[k])
        end
      end
      if row == 0 then
        strength = taken + added - 1
        break
      end
    end
  end
  return m - strength
end

---@param dimensions integer
---@return integer[][] directions Of each. They do not depend on how many dimensions follow.
local function derive(dimensions)
  local next_polynomial, draw = polynomials(), draws("directions")
  local all = { {} }
  for k = 1, BITS do
    all[1][k] = lshift(1, BITS - k)
  end
  local rows = { rows_of(all[1]) }
  for dimension = 2, dimensions do
    local polynomial, degree = next_polynomial()
    local least = math.huge
    for _ = 1, CANDIDATES do
      local candidate, cost = directions_of(polynomial, degree, draw), 0
      local own = rows_of(candidate)
      for other = 1, dimension - 1 do
        for m = 4, cost < least and JUDGED_BITS or 0 do
          cost = cost + lshift(1, 2 * t_value(rows[other], own, m))
        end
      end
      if cost < least then
        least, all[dimension], rows[dimension] = cost, candidate, own
      end
    end
  end
  return all
end

---Matoušek's linear scramble: each bit of a coordinate flips some of those after it. Boxes keep their counts.
---@param directions integer[]
---@param draw fun(): number
local function scramble(directions, draw)
  for place = 0, BITS - 1 do
    local flips = math.floor(draw() * 2 ^ place)
    for k, direction in ipairs(directions) do
      directions[k] = bxor(direction, band(rshift(direction, place), 1) * flips)
    end
  end
end

---@param dimensions integer
---@return fun(): number[] next_point Its coordinates lie between 0 and 1.
return function(dimensions)
  local all, draw, digits, number = derive(dimensions), draws("scramble"), {}, 0
  for dimension, directions in ipairs(all) do
    scramble(directions, draw)
    digits[dimension] = math.floor(draw() * 2 ^ BITS)
  end
  return function()
    local point, k = {}, 1
    while band(rshift(number, k - 1), 1) == 1 do -- in Gray's code, one bit changes from each number to the next
      k = k + 1
    end
    for dimension, directions in ipairs(all) do
      point[dimension] = (digits[dimension] + 0.5) / 2 ^ BITS
      digits[dimension] = bxor(digits[dimension], directions[k])
    end
    number = number + 1
    return point
  end
end
