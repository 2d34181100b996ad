-- Hands a text to igraph, and takes back its nodes, edges and attributes.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local new_table = require("table.new")
local parsing = require("formic.formats.parsing")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/igraph.h")
require("formic.base.headers")("src/formats/csv.h")
ffi.cdef("size_t strlen(const char *text);")

local spelt = ffi.new("double[1]")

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
---@param is_numeric? fun(name: string): boolean
---@return formic.ListedColumn[] columns, integer count
local function columns_of(graph, part, is_numeric)
  local columns, count = {}, C.fmi_igraph_count(graph, part)
  for place, name, is_text in attributes(graph, part) do
    local values = new_table(count + 1, 0)
    if is_text then
      local numeric = is_numeric and is_numeric(name)
      for row = 1, count do
        local text = C.fmi_igraph_text(graph, part, place, row - 1)
        local spelling = numeric and C.fmi_csv_spell(text, ffi.C.strlen(text), spelt) or C.FMI_CSV_TEXT
        local is_plain = spelling == C.FMI_CSV_POINT or spelling == C.FMI_CSV_WHOLE
        values[row] = is_plain and spelt[0] or text[0] ~= 0 and ffi.string(text) or nil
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
---@param is_numeric? fun(name: string): boolean Picks attributes of text whose plain numbers are to be given as such.
---@return formic.ListedNetwork
return function(reader, text, size, is_numeric)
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
  listed.nodes, listed.node_count = columns_of(graph, C.FMI_IGRAPH_NODES, is_numeric)
  listed.edges, listed.edge_count = columns_of(graph, C.FMI_IGRAPH_EDGES, is_numeric)
  for place, name, is_text in attributes(graph, C.FMI_IGRAPH_WHOLE) do
    listed.notes[name] = is_text and ffi.string(C.fmi_igraph_text(graph, C.FMI_IGRAPH_WHOLE, place, 0)) or nil
  end
  listed.ends = parsing.allocate("uint32_t", 2 * listed.edge_count)
  C.fmi_igraph_ends(graph, listed.ends)
  C.fmi_igraph_free(ffi.gc(graph, nil))
  return listed
end
