-- Refuses the other ways to write a network, which could be read as a list of edges that it does not have.
local cells = require("formic.formats.csv.cells")
local parsing = require("formic.formats.parsing")
local paths = require("formic.files.paths")
local wording = require("formic.base.wording")

local lookalikes = {}

local OTHERS = {
  adjlist = "an adjacency list",
  dl = "UCINET's DL",
  dot = "Graphviz's DOT",
  gexf = "GEXF",
  gv = "Graphviz's DOT",
  lgl = "LGL",
  sif = "Cytoscape's SIF",
  tgf = "the Trivial Graph Format",
}
local WIDEST, FEW, MANY, EPOCH_SECONDS = 4, 3, 10, 1e8
local NAME_THEM = "begin the file with a header that calls the ends from and to"

---@param path string
function lookalikes.refuse_format(path)
  local other = OTHERS[paths.extension(path)]
  if other then
    parsing.fail(nil, "this file is %s; save it as GraphML, or as a list of edges", other)
  end
end

---@param rows formic.Row[]
---@param top integer The first row of its cells.
---@param left integer Their first column.
---@return boolean is_binary, boolean is_hollow Whether the cells are all 0 or 1; whether their diagonal is 0.
local function survey(rows, top, left)
  local is_binary, is_hollow = true, true
  for number = top, #rows do
    is_binary = is_binary and table.concat(rows[number], "", left):find("^[01]+$") ~= nil
    is_hollow = is_hollow and cells.number(rows[number][left + number - top] or "") == 0
  end
  return is_binary, is_hollow
end

---@param rows formic.Row[] The first of a file whose ends have no known headings.
---@return boolean
local function is_matrix(rows)
  local first, second = rows[1], rows[2]
  if #first < 3 or not second then
    return false
  end
  local is_labelled = first[2] == second[1] and first[3] == (rows[3] or {})[1] and cells.number(second[2] or "")
  if is_labelled and (first[1] == "" or cells.is_text(first[1])) and (#rows == #first or #first > WIDEST) then
    return true
  end
  local top = (first[1] == "" or cells.count_numbers(first) == 0) and 2 or 1
  local left = top == 2 and (first[1] == "" or cells.is_text(second[1])) and 2 or 1
  local width, is_binary, is_hollow = #first - left + 1, survey(rows, top, left)
  return width > 2 and (#rows - top + 1 == width and (is_binary or is_hollow) or top == 2 and #rows > 2 and is_binary)
end

---@param row formic.Row
local function refuse_width(row)
  local format = "these %d columns look like a matrix; list an edge on each line, under the headings from and to"
  parsing.fail(row.line, format, #row)
end

---@param rows formic.Row[]
function lookalikes.refuse_matrix(rows)
  if is_matrix(rows) then
    refuse_width(rows[1])
  end
end

---@param rows formic.Row[]
---@param one integer
---@param other integer
---@return integer count Of the names that both columns have.
local function count_shared(rows, one, other)
  local has, count = {}, 0
  for _, row in ipairs(rows) do
    has[row[one] or ""] = true
  end
  for _, row in ipairs(rows) do
    local name = row[other] or ""
    count, has[name] = count + (has[name] and 1 or 0), nil
  end
  return count
end

---Contacts are often listed as a time and two people. The less the first column looks like times, the more names
---the other two must share.
---@param rows formic.Row[]
---@return boolean
local function begins_with_times(rows)
  local earliest, are_stamps, are_later, has_loops = cells.number(rows[1][1]) or -math.huge, true, true, false
  for _, row in ipairs(rows) do
    local time = cells.number(row[1])
    are_stamps = are_stamps and (time and time >= EPOCH_SECONDS or row[1]:find("^%d+[-/:]%d") ~= nil)
    are_later, has_loops = are_later and (time or -math.huge) >= earliest, has_loops or row[2] == row[3]
  end
  local least = count_shared(rows, 1, 1) >= MANY and are_later and MANY or math.huge
  if not has_loops then
    least = are_stamps and 1 or are_later and FEW or least
  end
  return rows[1][3] ~= nil and count_shared(rows, 1, 2) == 0 and count_shared(rows, 2, 3) >= least
end

---Without a header the ends are the first two columns, unless the third seems to hold a node or a part of a name.
---@param rows formic.Row[]
---@param delimiter string
function lookalikes.refuse_columns(rows, delimiter)
  local first = rows[1]
  local is_text = first[3] and cells.is_text(first[2]) and cells.is_text(first[3]) and not first[3]:find("^%d+[-/:]%d")
  local shared = first[3] and count_shared(rows, 3, 1) + count_shared(rows, 3, 2) or 0
  if #first > WIDEST then
    refuse_width(first)
  elseif first[1]:find("^%([^)]*$") or is_text and delimiter == " " and cells.is_text(first[1]) then
    local format = "%s may be a node or a part of one; part the cells by tabs, or %s"
    parsing.fail(first.line, format, wording.describe(first[2]), NAME_THEM)
  elseif is_text and shared > 0 or begins_with_times(rows) then
    parsing.fail(first.line, "the third column seems to hold nodes; %s", NAME_THEM)
  end
end

---Some lists begin with how many nodes and edges they have.
---@param result formic.Network Of a list without a header.
---@param first formic.Row
function lookalikes.refuse_counts(result, first)
  local nodes, edges = cells.number(first[1]), cells.number(first[2])
  local has_counts = #first == 2 and edges == result.edges.count - 1 and edges >= MANY
  if has_counts and nodes and nodes <= result.nodes.count and nodes >= result.nodes.count - 2 then
    parsing.fail(first.line, "these may be counts of nodes and edges; put `#` before them, or %s", NAME_THEM)
  end
end

return lookalikes
