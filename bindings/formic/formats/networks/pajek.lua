-- Reads Pajek. igraph takes the numbers, labels and coordinates. It would refuse attributes that Pajek itself lacks,
-- such as NetworkX writes, and give all edges the direction of the last, so those are noted and taken out first.
local buffer = require("string.buffer")
local contents = require("formic.files.contents")
local encoding = require("formic.formats.encoding")
local ffi = require("ffi")
local igraph = require("formic.formats.networks.igraph")
local network = require("formic.formats.networks.network")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

local pajek = {}

ffi.cdef("size_t strspn(const char *text, const char *letters);")

local BLANK, QUOTE, STAR, PERCENT, NINE, NEWLINE = (' "*%9\n'):byte(1, -1)
local DIRECTED = { arcs = true, arcslist = true, edges = false, edgeslist = false, matrix = true }
-- The network's name, and what a project holds besides. Each has a *Vertices of its own.
local PASSED_OVER = { network = true, partition = true, vector = true, permutation = true, vertices = true }
PASSED_OVER.cluster, PASSED_OVER.description = true, true
local SHAPES = { ellipse = true, box = true, diamond = true, triangle = true, cross = true, empty = true, house = true }
SHAPES.man, SHAPES.woman = true, true

---@class formic.PajekScan
---@field text string
---@field line integer
---@field plain integer Up to here there are only numbers.
---@field out string.buffer What igraph is given.
---@field section? string
---@field node_count? integer
---@field first_mode? integer How many vertices are of the first of two sorts.
---@field matrix? boolean
---@field marks boolean[] For each edge so far, whether it is directed.
---@field axes table<integer, integer> How many coordinates each node has. igraph makes the others 0.
---@field first_weight? integer The first edge that has one.
---@field nodes table A list of columns for the further attributes, and their values by name.
---@field edges table

---@param text string
---@return string[] words Without their quotes.
local function words_of(text)
  local words, at = {}, text:find("%S")
  while at do
    local word, after = text:match('^"([^"]*)"()', at)
    if not word then
      word, after = text:match("^(%S+)()", at)
    end
    words[#words + 1], at = word, text:find("%S", after)
  end
  return words
end

---@param text string
---@param first integer
---@param stop integer
---@return integer count Of a line's first two words and the numbers that follow them.
---@return integer rest Where the others begin.
local function leading_words(text, first, stop)
  local count, quoted, before = 0, false, BLANK
  for at = first, stop - 1 do
    local byte = text:byte(at)
    if byte > BLANK and before <= BLANK and not quoted then
      if count >= 2 and (byte > NINE or byte == QUOTE) then
        return count, at
      end
      count = count + 1
    end
    quoted, before = quoted ~= (byte == QUOTE), byte
  end
  return count, stop
end

---@param scan formic.PajekScan
---@param columns table
---@param row integer
---@param text string Names and values by turns, perhaps after a shape and before a list of times.
local function note_attributes(scan, columns, row, text)
  local words = words_of((text:gsub("%[[%d%s,*-]+%]%s*$", "")))
  if columns == scan.nodes and SHAPES[words[1]] then
    table.insert(words, 1, "shape")
  end
  if #words % 2 == 1 then
    parsing.fail(
      scan.line,
      "the attribute %s has no value; put a label with blanks in quotes",
      wording.describe(words[#words])
    )
  end
  for place = 1, #words, 2 do
    local name, word = words[place], words[place + 1]
    if not columns[name] then
      columns[name] = {}
      columns[#columns + 1] = { name = name, values = columns[name] }
    end
    columns[name][row] = not word:find("^0%d") and parsing.number(word) or word
  end
end

---@param scan formic.PajekScan
---@param word string?
---@return integer node
local function check_node(scan, word)
  local node = tonumber(word)
  if not wording.is_whole(node, 1, scan.node_count) then
    parsing.fail(scan.line, "%s is no vertex; they are numbered from 1 to %d", wording.describe(word), scan.node_count)
  end
  return node --[[@as integer]]
end

---@param scan formic.PajekScan
---@param line string
local function begin_section(scan, line)
  local name, rest = line:match("^%*%s*(%a*)(.*)")
  name = name:lower()
  if scan.node_count and (name == "network" or name == "vertices" and scan.section) then
    parsing.fail(scan.line, "a second network begins here; keep one to a file")
  elseif name == "vertices" and not scan.node_count then
    local count, first_mode = rest:match("^%s*(%d+)%s*(%d*)")
    scan.node_count, scan.first_mode = tonumber(count), tonumber(first_mode)
    if not count or scan.node_count > network.MOST_DECLARED then
      parsing.fail(scan.line, "*Vertices needs their number, which may be up to %d", network.MOST_DECLARED)
    end
    scan.section = name
    scan.out:put("*Vertices ", count, " ", first_mode)
  elseif PASSED_OVER[name] then
    scan.section = nil
  elseif DIRECTED[name] == nil then
    parsing.fail(scan.line, "%s is no section of a Pajek file; use *Arcs or *Edges", line:match("^%S+"))
  elseif not scan.node_count then
    parsing.fail(scan.line, "*Vertices must come first")
  elseif scan.matrix or name == "matrix" and #scan.marks > 0 then
    parsing.fail(scan.line, "a *Matrix must be the only section of edges; save them as *Arcs")
  else
    scan.section, scan.matrix = name, name == "matrix"
    scan.out:put(scan.matrix and "*Matrix" or "*Arcs")
  end
end

---@param scan formic.PajekScan
---@param first integer
---@param stop integer
local function take_line(scan, first, stop)
  local text, section, marks = scan.text, scan.section, scan.marks
  if section == "matrix" then
    scan.out:put(text:sub(first, stop - 1))
  elseif section == "arcslist" or section == "edgeslist" then
    local words = words_of(text:sub(first, stop - 1))
    for place = 2, #words do
      scan.out:putf("%d %d\n", check_node(scan, words[1]), check_node(scan, (words[place]:gsub("^%-", ""))))
      marks[#marks + 1] = DIRECTED[section]
    end
  elseif section then
    local count, rest = leading_words(text, first, stop)
    scan.out:put(text:sub(first, rest - 1))
    local row = #marks + 1
    if section == "vertices" then
      row = (count > 2 or rest < stop) and check_node(scan, text:match("^%S+", first)) or 0
      scan.axes[row] = count - 2
    else
      marks[row], scan.first_weight = DIRECTED[section], scan.first_weight or count > 2 and row or nil
    end
    if rest < stop then
      note_attributes(scan, section == "vertices" and scan.nodes or scan.edges, row, text:sub(rest, stop - 1))
    end
  end
end

---Most lines of edges hold only numbers, and are passed on as they are.
---@param scan formic.PajekScan
---@param first integer The start of a line.
---@return integer first That of the next which is empty or has more.
local function pass_edges(scan, first)
  local text, marks, start, directed = scan.text, scan.marks, first, DIRECTED[scan.section]
  local bytes, count = ffi.cast("const char *", text) - 1, #marks
  if first >= scan.plain then
    scan.plain = first + tonumber(ffi.C.strspn(bytes + first, "0123456789.- \t\n"))
  end
  local limit, stop = scan.plain, text:find("\n", first, true)
  while stop and stop < limit and bytes[stop - 1] > BLANK do
    count, first = count + 1, stop + 1
    marks[count], stop = directed, text:find("\n", first, true)
    scan.line = scan.line + 1
  end
  scan.out:putcdata(bytes + start, first - start)
  return first
end

---@param text string
---@param visit fun(scan: formic.PajekScan, first: integer, stop: integer)
---@param hasty? boolean Whether to leave plain edges unvisited, but for the first.
---@return formic.PajekScan
local function scan_lines(text, visit, hasty)
  local scan, first =
    { text = text, line = 1, plain = 0, out = buffer.new(#text), marks = {}, axes = {}, nodes = {}, edges = {} }, 1
  while first <= #text do
    local stop, byte = text:find("\n", first, true) or #text + 1, text:byte(first)
    while byte and byte <= BLANK and byte ~= NEWLINE do
      first = first + 1
      byte = text:byte(first)
    end
    if byte == STAR then
      begin_section(scan, text:sub(first, stop - 1))
    elseif first < stop and byte ~= PERCENT then
      visit(scan, first, stop)
    end
    scan.out:put(scan.node_count and "\n" or "%\n") -- igraph takes no empty line first
    scan.line, first = scan.line + 1, stop + 1
    if hasty and scan.marks[1] ~= nil and (scan.section == "arcs" or scan.section == "edges") and first <= #text then
      first = pass_edges(scan, first)
    end
  end
  return scan
end

---Finds the line that igraph, which names none for this, has refused.
---@param scan formic.PajekScan
---@param first integer
---@param stop integer
local function check_ends(scan, first, stop)
  if scan.section == "arcs" or scan.section == "edges" then
    local words = words_of(scan.text:sub(first, stop - 1))
    check_node(scan, words[1])
    check_node(scan, words[2] or "")
  end
end

---@param path string
---@return formic.Network
function pajek.read(path)
  local text = encoding(contents.load(path))
  local scan = scan_lines(text, take_line, true)
  if not scan.node_count then
    parsing.fail(1, "there is no *Vertices in this Pajek file")
  end
  local ok, listed = pcall(igraph, "pajek", scan.out:ref())
  if not ok then
    scan_lines(text, check_ends)
    error(listed, 0)
  end
  local names, labels, weights = {}, network.take(listed.nodes, "name"), network.take(listed.edges, "weight")
  for row = 1, listed.node_count do
    names[row] = row
  end
  if weights and not scan.matrix and scan.first_weight ~= 1 then
    scan = scan_lines(text, take_line)
  end
  if weights and not scan.matrix then
    for edge = 1, listed.edge_count do
      weights[edge] = edge >= scan.first_weight and weights[edge] or 1
    end
  end
  network.take(listed.nodes, "id")
  for axis, column in ipairs(listed.nodes) do
    for row = 1, listed.node_count do
      column.values[row] = axis <= (scan.axes[row] or 0) and column.values[row] or nil
    end
  end
  if labels then
    table.insert(listed.nodes, 1, { name = "label", values = labels })
  end
  if scan.first_mode and not scan.nodes.bipartite then
    local modes = {}
    for row = 1, listed.node_count do
      modes[row] = row <= scan.first_mode and 0 or 1
    end
    table.insert(listed.nodes, { name = "bipartite", values = modes })
  end
  listed.edges[1] = weights and { name = "weight", values = weights }
  table.move(scan.nodes, 1, #scan.nodes, #listed.nodes + 1, listed.nodes)
  table.move(scan.edges, 1, #scan.edges, #listed.edges + 1, listed.edges)
  local directed = scan.matrix and not scan.first_mode or scan.section == "arcs" or scan.section == "arcslist"
  return network.pack(listed, names, directed, not scan.matrix and scan.marks or nil)
end

return pajek
