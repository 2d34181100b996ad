-- Reads GraphML. igraph would pass over some of it in silence, so the text is looked through and rewritten first.
local buffer = require("string.buffer")
local contents = require("formic.files.contents")
local encoding = require("formic.formats.encoding")
local ffi = require("ffi")
local igraph = require("formic.formats.networks.igraph")
local network = require("formic.formats.networks.network")
local parsing = require("formic.formats.parsing")
local wording = require("formic.base.wording")

local graphml = {}

ffi.cdef("char *strstr(const char *text, const char *word);")

local SELDOM = 1000 -- bytes from one to the next
local ESCAPES = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;" }
local OLD_NAMESPACE = "(graphdrawing%.org/xmlns)/graphml%f[\"']" -- of early yEd and Boost
local TRUTHS = { ["true"] = true, ["1"] = true, yes = true, ["false"] = false, ["0"] = false, no = false }
local NUMERIC = { int = true, integer = true, long = true, float = true, double = true }

---@param text string
---@param at integer Where a tag begins.
---@return table<string, string> attributes Their values are still escaped.
---@return integer after, boolean empty
local function read_tag(text, at)
  local attributes = {}
  at = text:match("^<[^%s/>]*()", at)
  while true do
    local name, _, value, after = text:match("^%s*([^%s=/>]+)%s*=%s*([\"'])(.-)%2()", at)
    if not name then
      local slash, stop = text:match("^%s*(/?)>()", at)
      return attributes,
        stop or parsing.fail(parsing.line_at(text, at), "this tag is not well-formed XML"),
        slash == "/"
    end
    attributes[name], at = value, after
  end
end

---Several times as fast as `string.find`, where the word's first letter is common.
---@param text string
---@param word string
---@param at integer
---@return integer? start
local function search(text, word, at)
  local bytes = ffi.cast("const char *", text)
  local found = ffi.C.strstr(bytes + (at - 1), word)
  return found ~= nil and tonumber(found - bytes) + 1 or nil
end

---Faster still, by a letter that markup seldom has.
---@param text string
---@param word string
---@param letter string One of the word's.
---@param at integer
---@return integer? start
local function search_by(text, word, letter, at)
  local before = word:find(letter, 1, true) - 1
  local found = text:find(letter, at + before, true)
  for _ = 1, #text / SELDOM do
    if not found or text:byte(found - before) == word:byte() then
      break
    end
    found = text:find(letter, found + 1, true)
  end
  return found and search(text, word, found - before)
end

---@param text string
---@param name string
---@param at integer
---@return integer? start Of the next tag of that name.
local function find_tag(text, name, at)
  local start = search_by(text, "<" .. name, name:match("[pn]") or "<", at)
  while start and not text:find("^[%s/>]", start + #name + 1) do
    start = search(text, "<" .. name, start + 1)
  end
  return start
end

---@param text string
---@return string line_ends
local function only_line_ends(text)
  return (text:gsub("[^\n]+", ""))
end

---@param text string
---@return string text Without comments and CDATA, so that every `<` begins a tag.
local function plain_markup(text)
  local pieces, at, start = {}, 1, search_by(text, "<!", "!", 1)
  while start do
    local comment, after = text:match("^<!%-%-(.-)%-%->()", start)
    local data, past = text:match("^<!%[CDATA%[(.-)%]%]>()", start)
    if comment or data then
      pieces[#pieces + 1] = text:sub(at, start - 1) .. (comment and only_line_ends(comment) or data:gsub(".", ESCAPES))
      at = after or past
    elseif text:find("^<!ENTITY", start) then
      parsing.fail(parsing.line_at(text, start), "entities of a file's own are not read; write out what they stand for")
    elseif not text:find("^<!%a", start) then
      parsing.fail(parsing.line_at(text, start), "a comment or CDATA is opened here and never closed")
    end
    start = text:find("<!", math.max(at, start + 2), true)
  end
  return at == 1 and text or table.concat(pieces) .. text:sub(at)
end

---Has igraph keep every attribute as text, under a name that no other has: TYPE, a number, a colon and its own name.
---@param head string What comes before the graph.
---@return string head
local function rewrite_keys(head)
  local pieces, at, start = {}, 1, find_tag(head, "key", 1)
  while start do
    local key, after, empty = read_tag(head, start)
    local inner, past = head:match("^(.-)</key%s*>()", after)
    inner, past = not empty and inner or "", not empty and past or after
    pieces[#pieces + 1] = head:sub(at, start - 1) .. only_line_ends(head:sub(start, after - 1))
    local name = key["yfiles.type"] and "" or key["attr.name"] or key.id or ""
    name = ("%s%d:%s"):format((key["attr.type"] or ""):match("^%a*"):lower(), #pieces, name)
    for owner in ((key["for"] or "all") == "all" and "graph node edge" or key["for"]):gmatch("%a+") do
      local form = '<key id="%s" for="%s" attr.name="%s" attr.type="string">%s</key>'
      pieces[#pieces + 1] = form:format((key.id or ""):gsub('"', "&quot;"), owner, name:gsub('"', "&quot;"), inner)
    end
    at, start = past, find_tag(head, "key", past)
  end
  return table.concat(pieces) .. head:sub(at)
end

---yEd keeps a node's place and label in elements of its own.
---@param head string
---@param body string
---@return string head, string body
local function rewrite_drawings(head, body)
  local key, data = '<key id="y:%s" for="node" attr.name="%s" attr.type="%s"/>', '<data key="y:%s">%s</data>'
  head = head .. key:format("x", "x", "double") .. key:format("y", "y", "double") .. key:format("label", "label", "")
  body = body:gsub("(<y:Geometry.-)(</node>)", function(drawing, closing)
    local box, label = read_tag(drawing, 1), drawing:match("<y:NodeLabel[^>]*>([^<\n]*)") or ""
    local point = data:format("x", box.x or "") .. data:format("y", box.y or "")
    return drawing .. point .. data:format("label", label) .. closing
  end)
  return head, body
end

---@param text string
---@param at integer Where the graph's tag ends.
---@return table<integer, boolean>? marks
local function find_marks(text, at)
  if not search(text, "directed", at) then
    return nil
  end
  local marks, edge, start = {}, 1, find_tag(text, "edge", at)
  while start do
    local attributes, after = read_tag(text, start)
    marks[edge] = TRUTHS[(attributes.directed or ""):lower()]
    if attributes.directed and marks[edge] == nil then
      parsing.fail(parsing.line_at(text, start), "an edge's `directed` must be true or false")
    end
    edge, start = edge + 1, find_tag(text, "edge", after)
  end
  return marks
end

---igraph numbers nodes as they are first named, also by an edge, and takes a node that comes twice for one.
---@param text string
---@param at integer Where the graph's tag ends.
---@return string nodes All of them, empty and in order, if any comes after an edge.
local function nodes_ahead(text, at)
  local edge, tags = find_tag(text, "edge", at), {}
  local start = edge and find_tag(text, "node", edge) and find_tag(text, "node", at)
  while start do
    local node, after = read_tag(text, start)
    tags[#tags + 1] = node.id and ('<node id="%s"/>'):format((node.id:gsub('"', "&quot;")))
    start = find_tag(text, "node", after)
  end
  return table.concat(tags)
end

---@param name string As `rewrite_keys` gives it.
---@return boolean
local function is_numeric(name)
  return NUMERIC[name:match("^%a*")] or false
end

---@param word string
---@param sort string
---@return formic.SheetValue value, boolean fits
local function typed(word, sort)
  local number = sort ~= "boolean" and tonumber(word)
  if number then -- a long identifier keeps its digits
    return math.abs(number) >= 2 ^ 53 and word:match("^%s*(%-?%d+)%s*$") or number == number and number or nil, true
  end
  word = parsing.trim(word):lower()
  return TRUTHS[word], word == "" or sort == "boolean" and TRUTHS[word] ~= nil
end

---libxml2 leaves one entity in the value of an XML attribute.
---@param text string
---@return string
local function unescaped(text)
  return text:find("&", 1, true) and text:gsub("&#38;", "&") or text
end

---Keys of one name become one column: NetworkX writes a key for each type that an attribute's values have.
---@param keyed formic.ListedColumn[]
---@param count integer
---@param noun string
---@return formic.ListedColumn[]
local function type_columns(keyed, count, noun)
  local columns, by_name = {}, {}
  for _, column in ipairs(keyed) do
    local sort, name = unescaped(column.name):match("^(%a*)%d+:(.*)")
    local values, earlier = column.values, by_name[name]
    for row = 1, (NUMERIC[sort] or sort == "boolean") and count or 0 do
      local word, fits = values[row], true
      if type(word) == "string" then
        values[row], fits = typed(word, sort)
      end
      if not fits then
        local format = "%s %d has %s as its `%s`, whose key says %s; correct one of them"
        parsing.fail(nil, format, noun, row, wording.describe(word), name, sort)
      end
    end
    for row = 1, earlier and count or 0 do
      if earlier[row] == nil then
        earlier[row] = values[row]
      end
    end
    if name ~= "" and not earlier then
      columns[#columns + 1], by_name[name] = { name = name, values = values }, values
    end
  end
  return columns
end

---@param bytes string
---@return string text In an encoding that agrees with ASCII. libxml2 follows the one that it declares.
local function narrow(bytes)
  local declared = bytes:match("^<%?xml[^>]-encoding%s*=%s*[\"']([%w_-]+)")
  if bytes:find("^<[?g]") and not (declared or ""):lower():find("^utf%-?16") then
    return bytes
  end
  return (encoding(bytes, true):gsub("^(%s*)<%?xml.-%?>", "%1"))
end

---@param path string
---@return formic.Network
function graphml.read(path)
  local text = plain_markup(narrow(contents.load(path)))
  local start = find_tag(text, "graph", 1) or parsing.fail(1, "there is no <graph> in this GraphML file")
  local graph, after, empty = read_tag(text, start)
  local second, hyperedge = find_tag(text, "graph", after), find_tag(text, "hyperedge", after)
  if second or hyperedge then
    local problem = second and "a second or nested graph begins here; keep one flat graph to a file"
      or "a hyperedge cannot be a link; make it a node with an edge to each of its members"
    parsing.fail(parsing.line_at(text, second or hyperedge --[[@as integer]]), problem)
  end
  local default = graph.edgedefault and graph.edgedefault:lower()
  if default and default ~= "directed" and default ~= "undirected" then
    parsing.fail(parsing.line_at(text, start), 'a graph\'s `edgedefault` must be "directed" or "undirected"')
  end
  local head, body, skipped = text:sub(1, start - 1):gsub(OLD_NAMESPACE, "%1"), text, after - 1
  if head:find("yfiles.type", 1, true) then
    skipped, head, body = 0, rewrite_drawings(head, text:sub(after))
  end
  local out = buffer.new(2 * #head + #body + 100):put(rewrite_keys(head), '<graph edgedefault="directed"')
  out:put(only_line_ends(text:sub(start, after - 1)), empty and "/>" or ">", nodes_ahead(text, after))
  local bytes, size = out:putcdata(ffi.cast("const char *", body) + skipped, #body - skipped):ref()
  local listed = igraph("graphml", bytes, size, is_numeric)
  out:free()
  local stray = listed.warnings:match("[Uu]nknown attribute key '(.-)'")
  if stray then
    parsing.fail(
      nil,
      "a <data> has the key %s, which no <key> before the graph declares for it",
      wording.describe(stray)
    )
  elseif listed.warnings:find("XML entity") then
    parsing.fail(nil, "it has an entity that XML does not know; write the letter itself, and `&` as &amp;")
  end
  local ids = network.take(listed.nodes, "id") or {}
  for row = 1, listed.node_count do
    ids[row] = unescaped(ids[row] --[[@as string?]] or "")
  end
  network.take(listed.edges, "id")
  listed.nodes = type_columns(listed.nodes, listed.node_count, "node")
  listed.edges = type_columns(listed.edges, listed.edge_count, "edge")
  local result = network.pack(listed, network.names(ids), default == "directed", find_marks(text, after))
  for name, note in pairs(listed.notes) do
    result.crs = name:find("^%a*%d+:crs$") and note ~= "" and note or result.crs -- as OSMnx writes it
  end
  return result
end

return graphml
