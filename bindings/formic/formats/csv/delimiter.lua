-- Works out what parts the cells of a CSV file.
local cells = require("formic.formats.csv.cells")
local csv_rows = require("formic.formats.csv.rows")

local DELIMITERS, SAMPLE_ROWS, SAMPLE_CELLS = { "\t", ";", ",", "|" }, 200, 1e4

---@param source string
---@param delimiter string
---@return formic.Row[] rows The first that are no comments.
local function sample(source, delimiter)
  local rows, count = {}, 0
  for row in csv_rows.rows({ source = source, delimiter = delimiter, width = 1 }) do
    if not row.comment then
      rows[#rows + 1], count = row, count + #row
    end
    if #rows == SAMPLE_ROWS or count > SAMPLE_CELLS and #rows > 9 then
      break
    end
  end
  return rows
end

---@param rows formic.Row[]
---@return integer width
---@return integer count Of the rows that have it.
local function usual_width(rows)
  local counts, best = { 0 }, 1
  for _, row in ipairs(rows) do
    counts[#row] = (counts[#row] or 0) + 1
    best = #row > 1 and (best == 1 or counts[#row] >= counts[best]) and #row or best
  end
  return best, counts[best]
end

---Blanks also stand between the words of a text, so they part cells only in rows of numbers and quoted texts, or in
---rows with several numbers under a header that is as wide.
---@param rows formic.Row[] Parted by blanks.
---@return integer sure, integer likely How many rows are of the first sort, and of either.
local function count_spaced(rows)
  local sure, likely = 0, 0
  for _, row in ipairs(rows) do
    local bare = 0
    for place, word in ipairs(row) do
      bare = bare + (not row[-place] and cells.is_text(word) and 1 or 0)
    end
    sure = sure + (#row > 1 and bare == 0 and 1 or 0)
    likely = likely + (#row > 1 and (bare == 0 or #row == #rows[1] and cells.count_numbers(row) > 1) and 1 or 0)
  end
  return sure, likely
end

---@param source string
---@return string delimiter
local function find_delimiter(source)
  local delimiter, best, parted = ",", 0, 0
  for _, candidate in ipairs(DELIMITERS) do
    local ok, rows = pcall(sample, source, candidate)
    local width, count = usual_width(ok and rows or {})
    -- Decimal commas can fill as many rows as the true delimiter does, so commas must do better to win.
    local score = ok and (width > 1 and count or 0) or source:find(candidate, 1, true) and 0.5 or 0
    if score > best then
      delimiter, best, parted = candidate, score, 0
      for _, row in ipairs(ok and rows or {}) do
        parted = parted + (row.filled > 1 and 1 or 0)
      end
    end
  end
  local ok, rows = pcall(sample, source, " ")
  local sure, likely = count_spaced(ok and rows or {})
  local has_decimal_commas = delimiter == "," and sure == parted and sure > 0
  return ok and (has_decimal_commas or likely > parted and 3 * likely >= #rows) and " " or delimiter
end

---@param source string
---@return formic.Delimited
return function(source)
  local stated = source:match('^"?[sS][eE][pP]=([\t;,|])"?\n')
  source = stated and "#" .. source or source
  local delimiter = stated or find_delimiter(source)
  return { source = source, delimiter = delimiter, width = usual_width(sample(source, delimiter)) }
end
