-- Hands a text to igraph, and takes back its nodes, edges and attributes.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local new_table = require("table.new")
local parsing = require("formic.formats.parsing")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/igraph.h")

local TITLES = { graphml = "GraphML", gml = "GML", pajek = "Pajek" }

---@param graph any
---@param part integer
---@return fun(): integer?, string, boolean next_attribute Gives its place, its name and whether it is text.
local function attributes(graph, part)
  local place = -1
  return function()
    place = place + 1
    local name = C.fmi_igraph_attribute(graph, part, place)
    if name == nil then
      return nil, "", false
    end
    return place, ffi.string(name), C.fmi_igraph_is_text(graph, part, place)
  end
end

---@param graph any
---@param part integer
---@return formic.ListedColumn[] columns, integer count
local function columns_of(graph, part)
  local columns, count = {}, C.fmi_igraph_count(graph, part)
  for place, name, is_text in attributes(graph, part) do
    local values = new_table(count + 1, 0)
    if is_text then
      for row = 1, count do
        local text = C.fmi_igraph_text(graph, part, place, row - 1)
        values[row] = text[0] ~= 0 and ffi.string(text) or nil
      end
      columns[#columns + 1] = { name = name, values = values }
    elseif C.fmi_igraph_is_number(graph, part, place) then
      for row = 1, count do
        local number = C.fmi_igraph_number(graph, part, place, row - 1)
        values[row] = number == number and number or nil
      end
      columns[#columns + 1] = { name = name, values = values }
    end
  end
  return columns, count
end

---@param reader "graphml"|"gml"|"pajek"
---@param text any A string, or its bytes.
---@param size? integer
---@return formic.ListedNetwork
return function(reader, text, size)
  local out = ffi.new("fmi_igraph *[1]")
  local code = C.fmi_igraph_read(reader, text, size or #text, out, status.error)
  local said = ffi.string(status.error.message)
  if code == C.FM_UNAVAILABLE then
    parsing.fail(nil, "reading %s needs igraph 0.10; install Debian's libigraph-dev (%s)", TITLES[reader], said)
  elseif code ~= C.FM_OK then
    local line = tonumber(said:match("line (%d+)") or said:match("^%(null%):(%d+)"))
    said = parsing.trim((said:gsub("^%(null%):%d+ : ", ""):gsub("%s+", " "))):gsub("%.$", "")
    parsing.fail(line, "igraph cannot read this as %s: %s", TITLES[reader], said)
  end
  local graph, listed = ffi.gc(out[0], C.fmi_igraph_free), { warnings = said, notes = {} }
  listed.nodes, listed.node_count = columns_of(graph, C.FMI_IGRAPH_NODES)
  listed.edges, listed.edge_count = columns_of(graph, C.FMI_IGRAPH_EDGES)
  for place, name, is_text in attributes(graph, C.FMI_IGRAPH_WHOLE) do
    listed.notes[name] = is_text and ffi.string(C.fmi_igraph_text(graph, C.FMI_IGRAPH_WHOLE, place, 0)) or nil
  end
  listed.ends = parsing.allocate("uint32_t", 2 * listed.edge_count)
  C.fmi_igraph_ends(graph, listed.ends)
  C.fmi_igraph_free(ffi.gc(graph, nil))
  return listed
end
