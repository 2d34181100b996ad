-- Run-length encoded Life patterns, with Golly's letters for more than two states.
local buffer = require("string.buffer")
local parsing = require("formic.formats.parsing")
local raster = require("formic.formats.raster")
local wording = require("formic.base.wording")

local rle = {}

local HEADER = "^[xX]%s*=%s*([^%s,;]*)[%s,;]+[yY]%s*=%s*([^%s,;]*)[%s,;]*(.*)"
local A, X, P, Y, ZERO, NINE = ("AXpy09"):byte(1, -1)
local PLAIN = { b = 0, ["."] = 0, o = 1, x = 1, y = 1, z = 1 }
local LETTERS, LINE_LENGTH, LONGEST_HEADER = 24, 70, 1000

---@param line string
---@return boolean
function rle.recognises(line)
  return line:find("^[xX]%s*=%s*%d+[%s,;]+[yY]%s*=") ~= nil
end

---@class formic.RleParts
---@field width? integer
---@field height? integer
---@field rule? string
---@field line? integer Of the header.
---@field body { [1]: integer, [2]: string }[] Numbered lines.

---@param line string
---@return formic.RleParts? parts Nil unless this is a header.
---@return string? rest What it has besides the size and the rule.
local function read_header(line)
  local width, height, rest = (#line <= LONGEST_HEADER and line or ""):match(HEADER)
  if not (width and width:find("^%d+$") and height:find("^%d+$")) then
    return nil
  end
  local rule = rest:match("%f[%a][rR][uU][lL][eE]%s*=%s*(.+)")
  return { width = tonumber(width), height = tonumber(height), rule = rule, body = {} }, not rule and rest or ""
end

---What comes before the header is a title, and what comes after the `!` is prose, unless it is a header and its runs.
---@param source string
---@return formic.RleParts
local function split(source)
  local parts, ended, rule, second, faulty = { body = {} }, false, nil, nil, nil
  for number, line in parsing.lines(source) do
    local header, rest = read_header(line)
    if header and not parts.line and not (ended and rest ~= "") then
      parts, ended, faulty = header, false, nil
      parts.line = number
    elseif
      header and not ended or second and line:find("^[%w.$%s]*!?$") and line:find("[$!]") and not line:find("%a%s")
    then
      parsing.fail(second or number, "a second pattern begins here; keep one to a file")
    elseif ended then
      second = header and rest == "" and number
        or (line == "" or line:find("^[#%w.$]+$") or line:find("^#")) and second
        or nil
    elseif line:find("^[xX]%s*=") then
      faulty = faulty or { number, line }
    elseif line:find("^#") then
      rule = line:match("^#r%s+(%S+)$") or line:match("^#R%s+([^%s/]*/%S*)$") or rule
    elseif line ~= "" then
      table.insert(parts.body, { number, line:match("^[^!#]*!?") })
      ended = line:find("^[^#!]*!") ~= nil
    end
  end
  if faulty then
    parsing.fail(
      faulty[1],
      "the header must be like `x = 3, y = 3, rule = B3/S23`, got %s",
      wording.describe(faulty[2])
    )
  end
  parts.rule = parts.rule or rule
  if not ended then
    local last = parts.body[#parts.body]
    parsing.fail(last and last[1] or parts.line or 1, "the pattern does not end with `!`; is the file cut short?")
  end
  return parts
end

---@param parts formic.RleParts
---@param visit fun(x: integer, y: integer, count: integer, state: integer, line: integer)
local function each_run(parts, visit)
  local two_states = (parts.rule or ""):match("^[^:]*"):find("^[bBsS]?%d*/?[bBsS]?%d+$") ~= nil
  local x, y, count, prefix = 0, 0, nil, 0
  for _, entry in ipairs(parts.body) do
    local number, line = entry[1], two_states and entry[2]:gsub("[BO]", string.lower) or entry[2]
    for at = 1, #line do
      local byte, letter, following = line:byte(at), line:sub(at, at), line:byte(at + 1) or 0
      local state = byte >= A and byte <= X and prefix * LETTERS + byte - A + 1 or PLAIN[letter]
      if byte >= ZERO and byte <= NINE then
        count = (count or 0) * 10 + byte - ZERO
      elseif byte >= P and byte <= Y and following >= A and following <= X then
        prefix = byte - P + 1
      elseif count == 0 or count and letter == "!" then
        parsing.fail(number, "the count %.0f before `%s` repeats nothing", count, letter)
      elseif state and state > (two_states and 1 or 255) then
        parsing.fail(number, "`%s` is state %d, which the rule does not have", letter, state)
      elseif state then
        visit(x, y, count or 1, state, number)
        x, count, prefix = x + (count or 1), nil, 0
      elseif letter == "$" then
        x, y, count = 0, y + (count or 1), nil
      elseif not letter:find("[%s!]") then
        parsing.fail(number, "%s is no cell; a pattern has b, o, `.`, A to X, `$` and counts", wording.describe(letter))
      end
    end
  end
end

---@param source string
---@return formic.Raster
function rle.read(source)
  local parts, width, height = split(source), 0, 0
  raster.check_size(parts.width or 0, parts.height or 0, parts.line)
  local stated = parts.line and parts.width + parts.height > 0
  each_run(parts, function(x, y, count, state, line)
    if not stated then
      width, height = math.max(width, x + count), y + 1
      raster.check_size(width, height, line)
    elseif state ~= 0 and (x + count > parts.width or y >= parts.height) then
      local format = "a cell at %.0f, %.0f lies outside the header's x = %d, y = %d; correct the header"
      parsing.fail(line, format, x + count - 1, y, parts.width, parts.height)
    end
  end)
  local result = raster.new(stated and parts.width or width, stated and parts.height or height, "uint8_t")
  each_run(parts, function(x, y, count, state)
    for at = x, state ~= 0 and x + count - 1 or -1 do
      result.values[y * result.width + at] = state
    end
  end)
  result.rule, result.states = parts.rule, true
  return result
end

---@param state integer
---@param many boolean
---@return string
local function letters(state, many)
  if not many or state == 0 then
    return many and "." or state == 0 and "b" or "o"
  end
  local prefix = math.floor((state - 1) / LETTERS)
  return (prefix > 0 and string.char(P + prefix - 1) or "") .. string.char(A + (state - 1) % LETTERS)
end

---@param source formic.Raster
---@param options formic.WriteOptions
---@return string
function rle.write(source, options)
  local low, high, whole, gaps = raster.survey(source)
  if gaps or not whole or low < 0 or high > 255 then
    parsing.fail(nil, "RLE holds whole numbers from 0 to 255, and this grid has others or gaps; write it as .asc")
  end
  local rule, width, values = options.rule or source.rule, source.width, source.values
  local out, column, row = buffer.new(), 0, 0
  out:putf("x = %d, y = %d%s\n", width, source.height, rule and ", rule = " .. rule or "")
  ---@param count integer
  ---@param tag string
  local function put(count, tag)
    local run = count > 1 and count .. tag or tag
    if column + #run > LINE_LENGTH then
      out:put("\n")
      column = 0
    end
    out:put(run)
    column = column + #run
  end
  for y = 0, source.height - 1 do
    local start = 0
    for x = 1, width do
      local state = values[y * width + start]
      if x == width and state ~= 0 or x < width and values[y * width + x] ~= state then
        if y > row then
          put(y - row, "$")
        end
        put(x - start, letters(state, high > 1))
        start, row = x, y
      end
    end
  end
  put(1, "!")
  return out:put("\n"):tostring()
end

return rle
