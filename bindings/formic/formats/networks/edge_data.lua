-- The edge lists that NetworkX writes by default, whose third column is a Python dictionary: `a b {'weight': 4}`.
local parsing = require("formic.formats.parsing")

local edge_data = {}

local MOST_KNOWN = 1000 -- dictionaries, which mostly recur
local WORDS = { True = true, False = false, inf = math.huge, ["-inf"] = -math.huge }
local ESCAPES = { n = "\n", t = "\t", r = "\r" }

---@param text string
---@param at integer
---@return string? value, integer after
local function quoted(text, at)
  local quote = text:sub(at, at)
  local stop = (quote == "'" or quote == '"') and text:find(quote, at + 1, true)
  if stop and not text:find("\\", at, true) then
    return text:sub(at + 1, stop - 1), stop + 1
  end
  stop = stop and text:find("[\\" .. quote .. "]", at + 1)
  while stop and text:sub(stop, stop) == "\\" do
    stop = text:find("[\\" .. quote .. "]", stop + 2)
  end
  if not stop then
    return nil, at
  end
  return text:sub(at + 1, stop - 1):gsub("\\([ntr\\'\"])", function(letter)
    return ESCAPES[letter] or letter
  end),
    stop + 1
end

---@param text string
---@param at integer
---@return formic.SheetValue value A list, a tuple or a dictionary stays text.
---@return integer? after
local function literal(text, at)
  local inner = text:sub(at, at + 2) == "np." and text:match("^np%.%w+_?%(()", at) -- NumPy 2 prints np.float64(0.5)
  if inner then
    local value, after = literal(text, inner)
    return value, after and text:match("^%)()", after)
  end
  local word, after = text:match("^([%w.+-]+)()", at)
  if word then
    local number = parsing.number(word)
    if number then -- a long identifier keeps its digits
      return math.abs(number) >= 2 ^ 53 and word:match("^%-?%d+$") or number, after
    end
    return WORDS[word], (WORDS[word] ~= nil or word == "None" or word == "nan") and after or nil
  end
  word = text:match("^%b[]", at) or text:match("^%b()", at) or text:match("^%b{}", at)
  if word then
    return word, at + #word
  end
  word, after = quoted(text, at)
  return word, word and after
end

---@param text string
---@return boolean
function edge_data.recognises(text)
  for _, line in parsing.lines(text:sub(1, 2 ^ 16)) do
    if line:find("^[^#]") and line:find("^[^{\"]+[%s,;]{%s*['}]") and line:find("}$") then
      return true
    end
  end
  return false
end

---@param text string What comes before the dictionary.
---@return string? from, string? to
local function ends_in(text)
  local from, to = text:match("^([^%s,;]+) ([^%s,;]+) *$")
  if not from then
    from, to = text:match("^(%b())[%s,;]+(%b())[%s,;]*$") -- the nodes of a lattice are tuples
  end
  local parting = not from and (text:match("\t") or text:match("[;,]"))
  if parting then
    local name = "([^" .. parting .. "]+)"
    from, to = text:match("^" .. name .. parting .. name .. parting .. "? *$")
  elseif not from then
    from, to = text:match("^(%S+) +(%S+) *$")
  end
  return from and parsing.trim(from), to and parsing.trim(to)
end

---@param text string From the opening brace on.
---@param line integer
---@return { n: integer, [integer]: formic.SheetValue } items Keys and values by turns.
local function dictionary(text, line)
  local items, at = { n = 0 }, text:match("^{%s*()")
  while at and text:sub(at) ~= "}" do
    items[items.n + 1], at = quoted(text, at)
    at = items[items.n + 1] and text:match("^%s*:%s*()", at)
    if at then
      items[items.n + 2], at = literal(text, at)
    end
    items.n, at = items.n + 2, at and (at == #text and at or text:match("^%s*,%s*()", at) or text:match("^%s*()}$", at))
  end
  return at and items or parsing.fail(line, "the {...} here is no dictionary of names and plain values")
end

---@param text string
---@return string[] ends Two for each edge.
---@return formic.ListedColumn[] columns
---@return integer[] lines
function edge_data.read(text)
  local ends, columns, by_name, lines, known, known_count = {}, {}, {}, {}, {}, 0
  for number, line in parsing.lines(text) do
    if line ~= "" and line:sub(1, 1) ~= "#" then
      local row, opening = #lines + 1, line:find("{", 1, true)
      local from, to = ends_in(line:sub(1, (opening or 0) - 1))
      if not from then
        parsing.fail(number, "an edge needs two nodes before its {...}; part names that have blanks by tabs")
      elseif not opening and not (tonumber(from) and tonumber(to)) then
        parsing.fail(number, "this line has no {...}, unlike the edges; add {} to it, or put `#` before a remark")
      end
      ends[2 * row - 1], ends[2 * row], lines[row] = from, to, number
      local rest = opening and line:sub(opening) or "{}"
      local items = known[rest] or dictionary(rest, number)
      if not known[rest] and known_count < MOST_KNOWN then
        known[rest], known_count = items, known_count + 1
      end
      for at = 1, items.n, 2 do
        local name = items[at] --[[@as string]]
        if not by_name[name] then
          by_name[name] = {}
          columns[#columns + 1] = { name = name, values = by_name[name] }
        end
        by_name[name][row] = items[at + 1]
      end
    end
  end
  return ends, columns, lines
end

return edge_data
