-- Says which nodes stand at each end of a network's edges: its own, some of them, or the rows of a table of nodes.
local ffi = require("ffi")
local values = require("formic.runtime.imports.values")
local wording = require("formic.base.wording")

---@class formic.Side
---@field rows formic.SourceRows The nodes.
---@field ends any[] For each end that they stand at, a node's row for each edge.
---@field name? integer The column that holds their names.
---@field vertices? formic.Vertices

local sides = {}

-- What NetworkX and igraph call the half that a node is in, and what `--links` does.
local HALVES = { "kind", "bipartite", "type" }
local FIRST = { [0] = true, [1] = false, [false] = true, [true] = false, ["False"] = true, ["True"] = false }

---@param network formic.Linkage
---@param nodes formic.SourceRows
---@return formic.Side
function sides.one(network, nodes)
  local from, to = ffi.new("uint32_t[?]", network.count), ffi.new("uint32_t[?]", network.count)
  for edge = 0, network.count - 1 do
    from[edge], to[edge] = network.ends[2 * edge], network.ends[2 * edge + 1]
  end
  local vertices = network.points and { xy = network.points, crs = network.crs }
  return { rows = nodes, ends = { from, to }, name = nodes:find("node"), vertices = vertices }
end

---@param nodes formic.SourceRows
---@param link formic.LinkDeclaration
---@return table<integer, boolean>? is_first Whether each node is of the `from` kind, if a column says so of them all.
local function halves(nodes, link)
  for _, heading in ipairs(HALVES) do
    local column, is_first = nodes:find(heading), {}
    for node = 0, column and nodes.count - 1 or -1 do
      local value = values.number(nodes.value(node, column --[[@as integer]]))
      is_first[node] = value == link.from.name or value ~= link.to.name and FIRST[value]
      if is_first[node] == nil then
        column = nil
        break
      end
    end
    if column then
      return is_first
    end
  end
end

---@param all formic.Side
---@param at integer Which end.
---@param edges formic.SourceRows
---@param has fun(node: integer): boolean
---@return formic.Side
local function some_of(all, at, edges, has)
  local places, chosen, count = ffi.new("uint32_t[?]", all.rows.count), ffi.new("uint32_t[?]", all.rows.count), 0
  for node = 0, all.rows.count - 1 do
    if has(node) then
      places[node], chosen[count], count = count, node, count + 1
    end
  end
  local ends = all.ends[at]
  for edge = 0, edges.count - 1 do
    ends[edge] = places[ends[edge]]
  end
  return { rows = all.rows:select(count, chosen), ends = { ends }, name = all.name }
end

---In an edge list each column has names of its own, so that person 1 may be of household 1.
---@param all formic.Side It is used up.
---@param edges formic.SourceRows
---@param link formic.LinkDeclaration It joins two kinds.
---@param network formic.Linkage
---@return formic.Side[] from_and_to
function sides.split(all, edges, link, network)
  local nodes, from, to, is_edge_list = all.rows, all.ends[1], all.ends[2], network.edge_list
  local is_first, stands = not is_edge_list and halves(nodes, link), ffi.new("uint8_t[?]", nodes.count)
  for edge = 0, edges.count - 1 do
    if is_first and is_first[from[edge]] == is_first[to[edge]] then
      local kind = is_first[from[edge]] and link.from or link.to
      edges:fail(edge, "this joins two of the kind %s, but the link joins two kinds", wording.describe(kind.name))
    elseif is_first and is_first[to[edge]] then
      if link.directed and network.directed then
        local format = "this points from %s to %s, but the link points the other way; leave it out with `where`"
        edges:fail(edge, format, wording.a(link.to.name), wording.a(link.from.name))
      end
      from[edge], to[edge] = to[edge], from[edge]
    end
    stands[from[edge]] = bit.bor(stands[from[edge]], 1)
    stands[to[edge]] = bit.bor(stands[to[edge]], 2)
  end
  for node = 0, is_edge_list and -1 or nodes.count - 1 do
    stands[node] = is_first and (is_first[node] and 1 or 2) or stands[node]
    if stands[node] == 0 or stands[node] == 3 then
      local format = "it is at %s of the edges, so it may be %s or %s; give each node a `kind`, which is one of those"
      local which = stands[node] == 0 and "neither end" or "both ends"
      nodes:fail(node, format, which, wording.a(link.from.name), wording.a(link.to.name))
    end
  end
  local both = {}
  for at = 1, 2 do
    both[at] = some_of(all, at, edges, function(node)
      return bit.band(stands[node], at) ~= 0
    end)
  end
  return both
end

---How well a column of a table names the nodes of a side.
---@class formic.Naming
---@field column integer
---@field places any For each node, the row that has its name, plus 1; or 0.
---@field score number How many it names. It is less if a name comes twice.
---@field repeated? integer A row whose name an earlier one has.

---@param side formic.Side
---@param listed formic.SourceRows
---@param column integer
---@return formic.Naming
local function look_up(side, listed, column)
  local by_word, by_number, repeated, found = {}, {}, nil, 0
  for row = 0, listed.count - 1 do
    local word, number = listed.word(row, column), values.number(listed.value(row, column))
    repeated, by_word[word] = repeated or by_word[word] and row, row + 1
    if type(number) == "number" and number == number then
      by_number[number] = by_number[number] and 0 or row + 1
    end
  end
  local places = ffi.new("uint32_t[?]", side.rows.count)
  for node = 0, side.rows.count - 1 do
    places[node] = by_word[side.rows.word(node, side.name)]
      or by_number[values.number(side.rows.value(node, side.name)) or false]
      or 0
    found = found + math.min(places[node], 1)
  end
  return { column = column, places = places, score = found - (repeated and 0.5 or 0), repeated = repeated }
end

local NAME_ONE = 'name the column with columns = { node = "..." }'

---@param side formic.Side
---@param listed formic.SourceRows
---@param edges formic.SourceRows
---@param headings string[]
---@return formic.Naming
local function best_naming(side, listed, edges, headings)
  local best, rival, bytes = nil, nil, 4 * side.rows.count
  for _, heading in ipairs(headings) do
    local column = listed:find(heading)
    local tried = column and look_up(side, listed, column)
    if tried and not (best and best.score >= tried.score) then
      best, rival = tried, nil
    elseif tried and best and tried.score == side.rows.count then
      rival = rival or ffi.string(tried.places, bytes) ~= ffi.string(best.places, bytes) and tried or nil
    end
  end
  -- The ends that `--links` writes are ids, and it gives the links' own too.
  if best and rival and not (edges:find("id") and listed.names[best.column] == "id") then
    local first, second = wording.describe(listed.names[best.column]), wording.describe(listed.names[rival.column])
    listed:fail(nil, "the edges may go by its column %s or by %s; %s", first, second, NAME_ONE)
  end
  return best or look_up(side, listed, listed.names[1] and 1 or listed:fail(nil, "`nodes` needs a column of names"))
end

---Puts the rows of a table in the place of a side's nodes. Their names are in the column that has the most of them.
---@param side formic.Side It is used up.
---@param listed formic.SourceRows
---@param edges formic.SourceRows
---@param headings string[] Those of the columns that may have the names. With none of them, the first has.
---@return formic.Side
function sides.listed(side, listed, edges, headings)
  local naming = best_naming(side, listed, edges, headings)
  local column, places = naming.column, naming.places
  local heading = wording.describe(listed.names[column])
  if naming.repeated then
    local name = wording.describe(listed.word(naming.repeated, column))
    listed:fail(naming.repeated, "%s comes twice in the column %s, which names the nodes", name, heading)
  end
  for edge = 0, edges.count - 1 do
    for _, ends in ipairs(side.ends) do
      if places[ends[edge]] == 0 then
        local name = wording.describe(side.rows.value(ends[edge], side.name))
        edges:fail(edge, "%s is not in the column %s of %s; add it, or %s", name, heading, listed.path, NAME_ONE)
      end
      ends[edge] = places[ends[edge]] - 1
    end
  end
  local named = listed:find("node") and listed
    or listed:with("node", function(row)
      return listed.value(row, column)
    end)
  return { rows = named, ends = side.ends, name = column }
end

return sides
