-- Finds the nodes and the links that a source of `world:link_from` stands for.
local contents = require("formic.files.contents")
local copy = require("formic.base.copy")
local data_files = require("formic.runtime.data_files")
local derived = require("formic.formats.derived")
local disk = require("formic.runtime.disk")
local errors = require("formic.language.errors")
local parsing = require("formic.formats.parsing")
local session = require("formic.language.session")
local shown = require("formic.formats.shown")
local signatures = require("formic.formats.signatures")
local wording = require("formic.base.wording")

---Nodes, links and rows count from 0, in arrays of `uint32_t`. Loops and repeats are left in.
---@class formic.Linkage
---@field path? string
---@field nodes formic.Sheet
---@field node_count integer
---@field node_rows? any The row of `nodes` for each node; nil for the same.
---@field points? any Of roads: x and y for each node, in the file's coordinates.
---@field crs? string
---@field count integer Of the links.
---@field ends any Two nodes for each link.
---@field edges? formic.Sheet
---@field rows? any The row of `edges` for each link; nil for the same.
---@field lengths? any Of roads: metres for each link.
---@field directed? boolean As the file says.
---@field edge_list? boolean
---@field records? table[] Those of `edges`, where they have more than its columns.

---@class formic.LinkSourceOptions
---@field touching? "queen"|"rook"
---@field where? fun(record: table): any
---@field directed boolean Whether the link is.
---@field bipartite? boolean Whether it joins two kinds, so that no edge has a reverse.
---@field ends? formic.EndHeadings

local LINE, SHELL, EDGE_LIST = 1, 2, "formic.formats.networks.edge_list"

---Whatever text no library reads is an edge list, though `formats.read` may take it for a grid or a table.
---@param path string Relative to the model.
---@param ends? formic.EndHeadings
---@return formic.Content
local function load(path, ends)
  local signature = signatures.find(disk.current(session.beside_model(path)))
  local is_list = not signature or ends and signature.reader == EDGE_LIST
  return (data_files.load(path, is_list and { reader = EDGE_LIST, ends = ends } or nil))
end

---@param content formic.Content
---@param ends? formic.EndHeadings
---@return formic.Content
local function reload(content, ends)
  local path, folder = assert(content.path), session.folder
  return load(path:sub(1, #folder) == folder and path:sub(#folder + 1) or path, ends)
end

---@param content formic.Content What `formats.read` took for a grid or a table.
---@param ends? formic.EndHeadings
---@return formic.Content
local function as_edges(content, ends)
  local edges = reload(content, ends)
  if assert(edges.key):match("^%x+") ~= assert(content.key):match("^%x+") then
    errors.fail("%s has changed since formats.read read it; reload the model, or give link_from the path", content.path)
  end
  return edges
end

---@param source any
---@param ends? formic.EndHeadings
---@return any content A network or features, or else a grid.
---@return integer[]? rows Those of its edges or features that the model has chosen.
---@return table[]? records One for each of those, or for all.
local function resolve(source, ends)
  if type(source) == "string" then
    return load(source, ends)
  end
  local content, rows, single = shown.behind(source)
  local records = single and { source } or source
  if content and content.ways and not (rows or shown.is_given(source)) then
    rows = {} -- the model has chosen them all, footways too
    for row = 1, content.count do
      rows[row] = row - 1
    end
  end
  if content and (content.edges or content.shapes) then
    return content, rows, content.shapes and records or nil
  elseif content and content.values then
    return content.path and not content.from_library and as_edges(content, ends) or content
  elseif content and content.of_edges then
    local whole = reload(content)
    if whole.edges and whole.edges.key == content.key then
      return whole, rows, records
    end
  elseif not content and (type(source) ~= "table" or type(source[1]) ~= "table" and next(source) ~= nil) then
    local format = "link_from needs a path, what formats.read gave, or a list of records, got %s"
    errors.fail(format, wording.describe(source))
  end
  if content and not rows and not require("formic.formats.networks.edge_headings").ends(content.names, ends) then
    return as_edges(content, ends)
  end
  local edge_list = require("formic.formats.networks.edge_list")
  return parsing.naming(content and content.path or "the list", edge_list.of_records, records, ends), nil, records
end

---@param sheet formic.Sheet
---@param rows? integer[]
---@param records? table[] One for each of the rows.
---@param where? fun(record: table): any
---@return integer[]? rows
local function narrow(sheet, rows, records, where)
  if not where then
    return rows
  end
  local kept, all = {}, not records and shown.show(sheet)
  for i = 1, rows and #rows or sheet.count do
    local row = rows and rows[i] or i - 1
    kept[#kept + 1] = where(records and records[i] or all[row + 1]) and row or nil
  end
  return kept
end

---@param linkage formic.Linkage
---@param rows? integer[] Of its edges, to keep.
---@param both_ways? any|true Whether each edge is also to be linked in reverse.
---@return formic.Linkage
local function lay_out(linkage, rows, both_ways)
  if not (rows or both_ways) then
    return linkage
  end
  local listed, count = rows and #rows or linkage.count, 0
  local most, given = both_ways and 2 * listed or listed, linkage.ends
  local ends, origins = parsing.allocate("uint32_t", 2 * most), parsing.allocate("uint32_t", most)
  for i = 1, listed do
    local row = rows and rows[i] or i - 1
    local from, to = given[2 * row], given[2 * row + 1]
    ends[2 * count], ends[2 * count + 1], origins[count], count = from, to, row, count + 1
    if both_ways and from ~= to and (both_ways == true or both_ways[row] == 1) then
      ends[2 * count], ends[2 * count + 1], origins[count], count = to, from, row, count + 1
    end
  end
  linkage.count, linkage.ends, linkage.rows = count, ends, origins
  return linkage
end

---@param content formic.Network It has `both_ways`.
---@param rows? integer[]
---@return boolean
local function has_both_sorts(content, rows)
  for _, row in ipairs(rows or {}) do
    if content.both_ways[row] ~= content.both_ways[rows and rows[1]] then
      return true
    end
  end
  return not rows
end

---@param content formic.Network
---@param rows? integer[]
---@param options formic.LinkSourceOptions
---@return formic.Linkage
local function of_network(content, rows, options)
  if content.both_ways and (options.bipartite or not options.directed) and has_both_sorts(content, rows) then
    local format = "%s has both directed and undirected edges, so it needs a directed link within one kind; "
      .. "or keep one sort with `where`"
    errors.fail(format, content.path)
  elseif content.two_mode and not options.bipartite then
    local format = "%s says that it joins two sorts of node, each with numbers of its own; give the link a `to` kind"
    errors.fail(format, content.path)
  end
  local linkage = copy(content) --[[@as formic.Linkage]]
  linkage.node_count, linkage.count = content.nodes.count, content.edges.count
  if content.both_ways and rows and rows[1] and options.bipartite then
    linkage.directed = content.both_ways[rows[1]] == 0
  end
  local doubled = options.directed and not options.bipartite
  return lay_out(linkage, rows, doubled and (content.both_ways or content.directed == false))
end

---@param content formic.Sheet
---@param role integer
---@return boolean
local function has_part(content, role)
  local shapes = content.shapes --[[@as formic.Shapes]]
  for part = 0, shapes.first_part[shapes.count] - 1 do
    if shapes.roles[part] == role then
      return true
    end
  end
  return false
end

---@param content formic.Sheet Of OpenStreetMap.
---@param where? fun(record: table): any
---@param records? table[] All of them.
---@return integer[] rows
---@return table[]? records
local function choose_ways(content, where, records)
  local rows, chosen = require("formic.formats.networks.roads").candidates(content, where), {}
  if not records then
    return rows, nil
  end
  for i, row in ipairs(rows) do
    chosen[i] = records[row + 1]
  end
  return rows, chosen
end

---@param content formic.Sheet
---@param rows? integer[]
---@param records? table[]
---@param options formic.LinkSourceOptions
---@return formic.Linkage
local function of_roads(content, rows, records, options)
  local all = not records and content.rare and shown.show(content) or nil
  if content.ways and not rows then
    rows, records = choose_ways(content, options.where, records or all)
    if not (rows[1] or options.where) then
      errors.fail("%s has no road for cars; choose its ways with `where`", content.path)
    end
  elseif not content.ways and content.count > 0 and not has_part(content, LINE) then
    local advice = has_part(content, SHELL) and '; to link its polygons, give { touching = "queen" } or "rook"' or ""
    errors.fail("%s has no lines to make roads of%s", content.path, advice)
  end
  rows = narrow(content, rows, records, options.where)
  local name = ("roads %s %s"):format(options.directed, rows and contents.digest(table.concat(rows, " ")))
  local linkage = copy(parsing.naming(content.path, derived, content, name, function()
    return require("formic.formats.networks.roads").make(content, rows, options.directed)
  end, rows ~= nil))
  linkage.edges, linkage.records = content, all
  return linkage
end

---@param source any A path, what `formats.read` gave, or a list of records.
---@param options formic.LinkSourceOptions
---@return formic.Linkage
return function(source, options)
  local touching, where = options.touching, options.where
  if touching ~= nil and touching ~= "queen" and touching ~= "rook" then
    errors.fail('`touching` must be "queen" (at a point) or "rook" (along a line), got %s', wording.describe(touching))
  elseif where ~= nil and type(where) ~= "function" then
    errors.fail("`where` must be a function of a record, got %s", wording.describe(where))
  end
  local content, rows, records = resolve(source, options.ends)
  local path, linkage = content.path or type(source) == "table" and (shown.behind(source) or {}).path or "the list", nil
  if content.values then
    errors.fail("link_from needs a network, an edge list, polygons or lines, and this is a grid")
  elseif options.ends and options.ends.required and not content.edge_list then
    errors.fail("`columns` can name `from` and `to` only in an edge list, and %s is none", path)
  elseif touching and not (content.shapes and (content.count == 0 or has_part(content, SHELL))) then
    errors.fail("`touching` needs polygons, and %s has none", path)
  elseif touching then
    rows = narrow(content, rows, records, where)
    linkage = parsing.naming(path, require("formic.formats.networks.touching"), content, rows, touching)
    lay_out(linkage, nil, options.directed or nil)
  elseif content.shapes then
    linkage = of_roads(content, rows, records, options)
  else
    linkage = of_network(content, narrow(content.edges, rows, records, where), options)
  end
  linkage.path, linkage.crs = path, content.crs
  return linkage
end
