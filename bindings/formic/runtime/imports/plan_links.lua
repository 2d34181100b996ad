-- Works out what `world:link_from` is to link, and to spawn. It reads nothing of the world's state.
local Block = require("formic.runtime.imports.block")
local Rows = require("formic.runtime.imports.source_rows")
local copy = require("formic.base.copy")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local links = require("formic.language.links")
local matching = require("formic.runtime.imports.matching")
local points = require("formic.runtime.imports.points")
local shown = require("formic.formats.shown")
local sides = require("formic.runtime.imports.sides")
local values = require("formic.runtime.imports.values")
local wording = require("formic.base.wording")

local OPTIONS, ENDS = { "touching", "where", "key", "columns", "nodes" }, { "from", "to" }

---@param link formic.LinkDeclaration
---@param name string
---@param given any One value for both ends, or { from =, to = }.
---@return any[] by_end
local function for_each_end(link, name, given)
  if type(given) ~= "table" or rawget(given, "from") == nil and rawget(given, "to") == nil then
    if name == "nodes" and given ~= nil and link.from ~= link.to then
      errors.fail("the link joins two kinds, so `nodes` needs a table for each: { from = ..., to = ... }")
    end
    return { given, given }
  end
  local complaint = link.from == link.to and "needs just one value, since the link joins entities of one kind"
    or wording.unknown_option(given, ENDS, "end")
  return complaint and errors.fail("`%s` %s", name, complaint) or { given.from, given.to }
end

local OWN_NAMES = "; to go by a column `%s` of a table of nodes, give that table as `nodes`, "
  .. 'or spawn_from it with { code = "%s" } and give the key "code"'

---@param kind formic.KindDeclaration
---@param name any
---@return formic.Field field, integer number
local function key_field(kind, name)
  local names = {}
  for i, field in ipairs(kind.fields) do
    if field.name == name and (field.shape or field.type == "bool") then
      errors.fail("%s.%s cannot be a key, which is one number or one name of an enum", kind.name, name)
    elseif field.name == name then
      return field, i - 1
    end
    names[i] = field.name
  end
  local advice = (name == "id" or name == "name") and OWN_NAMES:format(name, name)
    or "; " .. wording.suggest(name, names)
  return errors.fail("`key` needs a field of %s, got %s%s", wording.a(kind.name), wording.describe(name), advice), 0
end

---A node that no edge needs may have any name.
---@param block formic.PlanBlock
---@param side formic.Side
---@param edges integer How many.
---@param field formic.Field
---@param column integer
---@return integer offset
local function plan_keys(block, side, edges, field, column)
  local nodes, encode = side.rows, values.encoder(side.rows, column, field, true)
  local needed, seen, keys, offset = ffi.new("bool[?]", nodes.count), {}, block:array("double", nodes.count)
  for _, ends in ipairs(side.ends) do
    for edge = 0, edges - 1 do
      needed[ends[edge]] = true
    end
  end
  for node = 0, nodes.count - 1 do
    local key = needed[node] and (encode(node) or nodes:fail(node, "its key, %s, is empty", nodes.names[column]))
    if key and seen[key] then
      local first, second = nodes.word(seen[key], column), nodes.word(node, column)
      local format = "two nodes have the same %s, %s and %s; a key must be unique"
      nodes:fail(node, format, field.name, wording.describe(first), wording.describe(second))
    elseif key and key == key then
      seen[key] = node
    end
    keys[node] = key or math.huge
  end
  return offset
end

---@param block formic.PlanBlock
---@param out any The `fmi_import_nodes`.
---@param side formic.Side
---@param kind formic.KindDeclaration
---@param options { choices: formic.ColumnChoices, key: any, edges: integer }
local function plan_nodes(block, out, side, kind, options)
  local nodes, choices, key = side.rows, copy(options.choices), nil
  if options.key ~= nil then
    key, out.key_column = key_field(kind, options.key)
    local column = choices[key.name] and matching.chosen(nodes, key.name, choices[key.name])
      or nodes:find(key.name)
      or side.name
      or nodes:fail(nil, 'no column has the key "%s"; name one with columns = { %s = HEADING }', key.name, key.name)
    choices[key.name], out.keys = nodes.names[column], plan_keys(block, side, options.edges, key, column)
  end
  -- What is wrong with their fields and places matters only if they are to be spawned.
  local refusal = block:attempt(function()
    local fillings = matching.fillings(wording.a(kind.name), kind.fields, nodes, choices)
    points.plan(block, out.rows, nodes, kind, choices, side.vertices or true)
    values.plan(block, out.rows, nodes, kind.fields, fillings, key)
  end)
  if refusal then
    out.rows, out.refusal = { count = nodes.count }, block:text(refusal)
  end
end

---@param network formic.Linkage
---@param nodes formic.SourceRows
---@param source any
---@return formic.SourceRows
local function edges_of(network, nodes, source)
  local edges
  if network.edges then
    edges = Rows.of_sheet(network.edges, network.path, not network.edge_list and "edge" or nil)
    edges = edges:select(network.count, network.rows)
    local origin = edges.origin
    edges = network.records
        and edges:from_records(function(edge)
          return network.records[origin(edge) + 1]
        end)
      or edges:as_in(source)
    if network.edge_list and not network.edges.key then -- it was made of records, which know their own lines
      local given = Rows.of_source(source, "link_from")
      edges.unit = given.unit
      function edges.line(edge)
        return given.line(origin(edge))
      end
    end
  else
    edges = nodes:select(network.count)
    edges.names = {}
    function edges.line(edge)
      return nodes.line(network.ends[2 * edge])
    end
  end
  return network.lengths and edges:with("length", function(edge)
    return network.lengths[edge]
  end) or edges
end

---A node of an edge list is named by the first line that has it.
---@param nodes formic.SourceRows
---@param edges formic.SourceRows
---@param network formic.Linkage
local function name_by_edges(nodes, edges, network)
  local lines = ffi.new("uint32_t[?]", nodes.count + 1, 1)
  for at = 2 * network.count - 1, 0, -1 do
    lines[network.ends[at]] = edges.line(bit.rshift(at, 1))
  end
  nodes.unit = edges.unit
  function nodes.line(node)
    return lines[node]
  end
end

---A network that the model has made, or whose lists it has changed, is a list of edges and a table of nodes.
---@param source table
---@param link formic.LinkDeclaration
---@return boolean
local function is_rebuilt(source, link)
  local whole, nodes, some_nodes = shown.behind(source), shown.behind(source.nodes)
  local edges, some_edges = shown.behind(source.edges)
  if not edges and source.directed == false and link.directed then
    errors.fail(
      "the network is undirected and the link is directed; list each edge both ways, and leave `directed` out"
    )
  end
  return not (whole and whole.nodes == nodes and whole.edges == edges) or (some_nodes or some_edges) ~= nil
end

---A key of `columns` is a field of the link if it has one, and else of the nodes.
---@param link formic.LinkDeclaration
---@param columns any
---@return formic.ColumnChoices of_edges, formic.ColumnChoices of_nodes
local function part_choices(link, columns)
  local keys = matching.keys(link.from.fields, matching.keys(link.fields, points.keys()))
  keys = table.move({ "node", "from", "to" }, 1, 3, #keys + 1, keys)
  keys = link.to ~= link.from and matching.keys(link.to.fields, keys) or keys
  local of_edges, of_nodes = {}, copy(matching.check("link_from", columns, keys))
  for _, key in ipairs(matching.keys(link.fields)) do
    of_edges[key], of_nodes[key] = of_edges[key] or of_nodes[key], nil
  end
  return of_edges, of_nodes
end

---@param link formic.LinkDeclaration
---@param choices formic.ColumnChoices It loses those of the ends.
---@return formic.EndHeadings?
local function take_ends(link, choices)
  local from, to = choices.from, choices.to
  if from == nil and to == nil then
    return link.from ~= link.to and { from = link.from.name, to = link.to.name } or nil
  elseif type(from) ~= "string" or type(to) ~= "string" then
    return errors.fail("`columns` needs a heading for both `from` and `to`, or for neither")
  end
  choices.from, choices.to = nil, nil
  return { from = from, to = to, required = true }
end

---@param link formic.LinkDeclaration
---@param source any
---@param options any
---@return formic.ImportPlan
return function(link, source, options)
  options = type(options) == "nil" and {} or options
  local complaint = type(options) ~= "table" and "needs a table of options, got " .. wording.describe(options)
    or wording.unknown_option(options, OPTIONS)
  if complaint then
    errors.fail("link_from %s", complaint)
  end
  local keys, tables = for_each_end(link, "key", options.key), for_each_end(link, "nodes", options.nodes)
  local of_edges, of_nodes = part_choices(link, options.columns)
  local two_kinds = link.from ~= link.to
  local of_ends, of_links = source, source -- where the records are, if the source has any
  if Rows.is_network(source) then
    of_ends, of_links = source.nodes, source.edges
    if is_rebuilt(source, link) then
      source, tables[1] = source.edges, tables[1] or not two_kinds and source.nodes or nil
    end
  end
  local network = require("formic.runtime.link_source")(source, {
    touching = options.touching,
    where = options.where,
    directed = link.directed,
    bipartite = two_kinds,
    ends = take_ends(link, of_nodes),
  })
  if (network.points or not network.edges) and (two_kinds or options.nodes ~= nil) then
    local what = two_kinds and "a link between two kinds" or "`nodes`"
    errors.fail("%s: %s needs a network or an edge list, and this has features", network.path, what)
  end
  local nodes = Rows.of_sheet(network.nodes, network.path, "node")
  nodes.crs = network.crs
  nodes = nodes:select(network.node_count, network.node_rows):as_in(of_ends)
  local edges, block = edges_of(network, nodes, of_links), Block.new("fmi_import_network", network.path)
  if network.edge_list then
    name_by_edges(nodes, edges, network)
  end
  local fillings = matching.fillings(links.label(link.name), link.fields, edges, of_edges)
  values.plan(block, block.head.edges, edges, link.fields, fillings)

  local all, placed = sides.one(network, nodes), 0
  for at, side in ipairs(two_kinds and sides.split(all, edges, link, network) or { all }) do
    local listed = tables[at] ~= nil and Rows.of_source(tables[at], "`nodes`")
    if listed and (listed.count > 0 or edges.count > 0) then
      local named = of_nodes.node and listed.names[matching.chosen(listed, "node", of_nodes.node)]
      local key = type(keys[at]) == "string" and keys[at] or nil
      side = sides.listed(side, listed, edges, named and { named } or { "id", "node", "name", key })
    end
    local given = { choices = of_nodes, key = keys[at], edges = edges.count }
    plan_nodes(block, block.head.nodes[at - 1], side, link[ENDS[at]], given)
    if options.touching and network.node_rows then
      block.head.nodes[0].all = network.nodes.count
      block.head.nodes[0].places = block:add(network.node_rows, 4 * network.node_count)
    end
    for _, ends in ipairs(side.ends) do
      block.head.ends[placed], placed = block:add(ends, ffi.sizeof(ends) --[[@as integer]]), placed + 1
    end
  end
  return block:finish()
end
