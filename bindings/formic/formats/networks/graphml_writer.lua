-- Writes a network as GraphML. igraph's writer would rename the nodes, and keep only 15 digits of a number.
local buffer = require("string.buffer")
local parsing = require("formic.formats.parsing")
local sheet = require("formic.formats.sheet")
local wording = require("formic.base.wording")

local ESCAPES = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;" }
ESCAPES["\t"], ESCAPES["\n"], ESCAPES["\r"] = "&#9;", "&#10;", "&#13;"
-- Both Java and Python read these.
local UNBOUNDED = { [math.huge] = "Infinity", [-math.huge] = "-Infinity" }

---@param value formic.SheetValue
---@return string
local function spelt(value)
  if type(value) == "number" then
    return value ~= value and "NaN" or UNBOUNDED[value] or wording.number(value)
  end
  return (
    tostring(value):gsub('[%z\1-\31<>&"]', function(letter)
      return ESCAPES[letter]
        or parsing.fail(nil, "XML cannot hold the byte %d of %s", letter:byte(), wording.describe(value))
    end)
  )
end

---@param rows formic.Sheet
---@return table<integer, string> types For each column that has a value.
local function types_of(rows)
  local types = {}
  local value_at = sheet.cells(rows)
  for place = 1, #rows.names do
    for row = 0, rows.count - 1 do
      local value = value_at(row, place)
      local known, is_number = types[place], type(value) == "number"
      local sort = is_number and (wording.is_whole(value, -2 ^ 53, 2 ^ 53) and "long" or "double") or type(value)
      local both_numbers = (known == "long" or known == "double") and (sort == "long" or sort == "double")
      if value ~= nil then
        types[place] = (not known or known == sort) and sort or both_numbers and "double" or "string"
      end
    end
  end
  return types
end

---@param out string.buffer
---@param rows formic.Sheet
---@param noun "node"|"edge"
---@param skipped table<string, boolean>
---@return fun(row: integer) finish Ends an element whose tag has been begun.
local function declare_keys(out, rows, noun, skipped)
  local types, ids, value_at = types_of(rows), {}, sheet.cells(rows)
  for place, name in ipairs(rows.names) do
    if not skipped[name] then
      ids[place] = noun:sub(1, 1) .. place
      local form = '  <key id="%s" for="%s" attr.name="%s" attr.type="%s"/>\n'
      out:putf(form, ids[place], noun, spelt(name), types[place] or "double")
    end
  end
  return function(row)
    for place = 1, #rows.names do
      local value = value_at(row, place)
      if ids[place] and value ~= nil then
        out:put('<data key="', ids[place], '">', spelt(value), "</data>")
      end
    end
    out:put("</", noun, ">\n")
  end
end

---@param network formic.Network Without the heading `node`, the nodes are numbered from 1.
---@return string bytes
return function(network)
  local out, names, seen, named = buffer.new(), {}, {}, nil
  out:put('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
  local finish_node = declare_keys(out, network.nodes, "node", { node = true })
  local finish_edge = declare_keys(out, network.edges, "edge", { from = true, to = true, directed = network.both_ways })
  out:putf('  <graph edgedefault="%s">\n', network.directed == false and "undirected" or "directed")
  for place, name in ipairs(network.nodes.names) do
    named = name == "node" and place or named
  end
  local node_value = sheet.cells(network.nodes)
  for node = 0, network.nodes.count - 1 do
    local name = spelt(named and node_value(node, named) or node + 1)
    if seen[name] then
      parsing.fail(nil, "two nodes are called %s, and GraphML needs a name for each", name)
    end
    names[#names + 1], seen[name] = name, true
    out:put('    <node id="', name, '">')
    finish_node(node)
  end
  local ends = network.ends
  for edge = 0, network.edges.count - 1 do
    out:put('    <edge source="', names[ends[2 * edge] + 1], '" target="', names[ends[2 * edge + 1] + 1], '"')
    out:put(network.both_ways and network.both_ways[edge] == 1 and ' directed="false">' or ">")
    finish_edge(edge)
  end
  return out:put("  </graph>\n</graphml>\n"):tostring()
end
