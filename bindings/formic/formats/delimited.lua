-- Cuts CSV text into rows of cells, and works out what parts them.
local input = require("formic.formats.input")

local QUOTE, NEWLINE, HASH = ('"\n#'):byte(1, -1)
local DELIMITERS, SAMPLE_ROWS = { "\t", ";", ",", "|" }, 200

---The cells that were quoted are also at their negative places.
---@class formic.Row: { [integer]: string }
---@field line integer
---@field filled integer How many cells are not empty.
---@field after_gap boolean Whether an empty row comes before it.
---@field comment boolean Whether it starts with `#`.

---@param source string
---@param at integer Just after the opening quote.
---@param line integer
---@return string cell, integer after
local function quoted(source, at, line)
  local stop = at - 2
  repeat
    stop = source:find('"', stop + 2, true) or 0
    if stop == 0 then
      input.fail(line, "a quote is opened here and never closed")
    end
  until source:byte(stop + 1) ~= QUOTE
  return source:sub(at, stop - 1):gsub('""', '"'), stop + 1
end

---@param source string
---@param delimiter string
---@param most number
---@return formic.Row[] rows Without the empty ones.
local function split(source, delimiter, most)
  local rows, at, line, gap = {}, 1, 1, false
  local ending = "[\n" .. delimiter .. "]"
  while at <= #source and #rows < most do
    local row = { line = line, filled = 0, after_gap = gap, comment = source:byte(at) == HASH }
    repeat
      local cell, opened = nil, not row.comment and source:match('^ *"()', at)
      if opened then
        cell, at = quoted(source, opened, line)
        line, row[-#row - 1] = line + select(2, cell:gsub("\n", "")), cell
      end
      local stop = source:find(ending, at) or #source + 1
      local bare = input.trim(source:sub(at, stop - 1))
      if cell and bare ~= "" then
        input.fail(line, 'text follows a closing quote; inside quotes, write a quote as ""')
      end
      cell, at = cell and input.trim(cell) or bare, stop + 1
      row[#row + 1], row.filled = cell, row.filled + (cell ~= "" and 1 or 0)
    until at > #source + 1 or source:byte(stop) == NEWLINE
    line, gap = line + 1, row.filled == 0
    rows[#rows + 1] = not gap and row or nil
  end
  return rows
end

---@param rows formic.Row[]
---@return integer width The most common number of cells; one only if no row has more.
---@return integer count
local function usual_width(rows)
  local counts, best = { 0 }, 1
  for _, row in ipairs(rows) do
    if not row.comment then
      counts[#row] = (counts[#row] or 0) + 1
      best = #row > 1 and (best == 1 or counts[#row] >= counts[best]) and #row or best
    end
  end
  return best, counts[best]
end

---@param source string
---@return formic.Row[] rows, integer width
return function(source)
  local stated = source:match('^"?[sS][eE][pP]=([\t;,|])"?\n')
  source = stated and "#" .. source or source
  local delimiter, best = stated or ",", 0
  for _, candidate in ipairs(stated and {} or DELIMITERS) do
    local ok, rows = pcall(split, source, candidate, SAMPLE_ROWS)
    local width, count = usual_width(ok and rows or {})
    -- Decimal commas can fill as many rows as the true delimiter does, so commas must do better to win.
    local score = not ok and source:find(candidate, 1, true) and 0.5 or width > 1 and count or 0
    if score > best then
      delimiter, best = candidate, score
    end
  end
  local rows = split(source, delimiter, math.huge)
  return rows, (usual_width(rows))
end
