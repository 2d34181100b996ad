-- Reads GML.
local C = require("formic.base.ffi")
local contents = require("formic.files.contents")
local encoding = require("formic.formats.encoding")
local igraph = require("formic.formats.networks.igraph")
local network = require("formic.formats.networks.network")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/formats/gml.h")

local gml = {}

-- GML spells the letters of Latin-1 as HTML does. These are 160 to 255.
local LATIN = [[nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3
  acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig
  Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash
  Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc
  euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute
  thorn yuml]]
local CODES, last = { quot = 34, amp = 38, apos = 39, lt = 60, gt = 62 }, 159
for name in LATIN:gmatch("%S+") do
  CODES[name], last = last + 1, last + 1
end

---@param entity string
---@return string? letter In UTF-8.
local function letter_of(entity)
  local code = CODES[entity]
    or tonumber(entity:match("^#(%d+)$") or entity:match("^#[xX]%x+$") and "0" .. entity:sub(2))
  if not code or code < 9 or code > 0x10FFFF then
    return nil
  end
  local tail, room = "", 128
  while code >= room do
    tail, code, room = string.char(128 + code % 64) .. tail, math.floor(code / 64), room == 128 and 32 or room / 2
  end
  return string.char(room == 128 and code or 256 - 2 * room + code) .. tail
end

---@param columns formic.ListedColumn[]
local function decode(columns)
  for _, column in ipairs(columns) do
    for row, value in pairs(column.values) do
      if type(value) == "string" and value:find("\1", 1, true) then
        column.values[row] = value:gsub("\1(#?%w+);", letter_of):gsub("\1", "&")
      end
    end
  end
end

---A node's drawing gives its coordinates, unless it has some of its own.
---@param columns formic.ListedColumn[]
local function name_axes(columns)
  local has = {}
  for _, column in ipairs(columns) do
    has[column.name] = true
  end
  for _, column in ipairs(columns) do
    local axis = column.name:match("^G([xyz])$")
    column.name = axis and (has[axis] and "graphics_" or "") .. axis or column.name
  end
end

---igraph takes only small whole numbers as ids, so others have come as attributes.
---@param listed formic.ListedNetwork
---@param words string[] The nodes' ids.
local function join_by_name(listed, words)
  local nodes = {}
  for row, word in ipairs(words) do
    nodes[word] = nodes[word] and parsing.fail(nil, "two nodes have the id %s", wording.describe(word)) or row - 1
  end
  for at, key in ipairs({ "source", "target" }) do
    local named = network.take(listed.edges, "G" .. key) or {}
    for edge = 1, listed.edge_count do
      listed.ends[2 * edge + at - 3] = nodes[named[edge] or ""]
        or parsing.fail(nil, "edge %d has the %s %s, which is no node's id", edge, key, wording.describe(named[edge]))
    end
  end
end

---@param path string
---@return formic.Network
function gml.read(path)
  local text = encoding(contents.load(path), true)
  if text:find("^%s*<") then
    parsing.fail(nil, "this is geographic GML, and no network; convert it with `ogr2ogr -f GPKG`")
  end
  local prepared = parsing.allocate("char", 6 * #text + 32)
  local survey = C.fmi_gml_prepare(text, false, prepared)
  if survey.has_names then
    survey = C.fmi_gml_prepare(text, true, prepared)
  end
  if survey.second_graph > 0 then
    parsing.fail(survey.second_graph, "a second graph begins here; keep one to a file")
  elseif survey.repeated_key > 0 then
    parsing.fail(survey.repeated_key, "this node or edge has had this key already, with another value; keep one")
  end
  local listed = igraph("gml", prepared, tonumber(survey.size) --[[@as integer]])
  if text:find("&", 1, true) then
    decode(listed.nodes)
    decode(listed.edges)
  end
  name_axes(listed.nodes)
  local names, said, marks = network.take(listed.nodes, "id") or {}, network.take(listed.edges, "directed"), {}
  if survey.has_names then
    names = network.take(listed.nodes, "Gid") or {}
  end
  for row = 1, listed.node_count do
    if not names[row] then
      parsing.fail(nil, "node %d has no `id`; give it a whole number", row)
    end
  end
  if survey.has_names then
    join_by_name(listed, names)
    names = network.names(names)
  end
  for edge, mark in pairs(said or {}) do
    marks[edge] = tonumber(mark) == 1 or tostring(mark):lower() == "true"
  end
  return network.pack(listed, names, survey.directed, said and marks)
end

return gml
