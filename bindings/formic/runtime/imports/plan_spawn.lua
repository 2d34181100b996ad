-- Works out what `world:spawn_from` is to spawn. It reads nothing of the world's state.
local Block = require("formic.runtime.imports.block")
local Rows = require("formic.runtime.imports.source_rows")
local edge_headings = require("formic.formats.networks.edge_headings")
local matching = require("formic.runtime.imports.matching")
local points = require("formic.runtime.imports.points")
local values = require("formic.runtime.imports.values")
local wording = require("formic.base.wording")

---@param rows formic.SourceRows
---@param kind formic.KindDeclaration
---@param choices formic.ColumnChoices
---@return boolean is_used Whether any column stands for a field or a place.
local function is_used(rows, kind, choices)
  for _, key in ipairs(matching.keys(kind.fields, points.keys())) do
    local heading = choices[key] or key
    if type(heading) ~= "string" or rows:find(heading) then
      return true
    end
  end
  return false
end

---An OpenStreetMap id is a node's name. A table of edges stands for its nodes, unless its rows give an entity anything.
---@param rows formic.SourceRows
---@param kind formic.KindDeclaration
---@param source any
---@param choices formic.ColumnChoices
---@return formic.SourceRows
local function with_nodes(rows, kind, source, choices)
  local sheet = rows.sheet
  local osm_id = sheet and sheet.ways and rows:find("osm_id")
  if osm_id then
    return rows:with("node", function(row)
      return rows.value(row, osm_id)
    end)
  elseif sheet and not sheet.shapes and not is_used(rows, kind, choices) and edge_headings.ends(rows.names) then
    if not next(choices) then
      matching.fillings(wording.a(kind.name), kind.fields, rows, choices) -- one may have been meant to
    end
    local network = require("formic.runtime.link_source")(source, { directed = false })
    return Rows.of_sheet(network.nodes, rows.path, "node")
  end
  return rows
end

---@param kind formic.KindDeclaration
---@param source any
---@param columns any
---@return formic.ImportPlan
return function(kind, source, columns)
  local choices = matching.check("spawn_from", columns, matching.keys(kind.fields, points.keys()))
  local rows = Rows.of_source(source, "spawn_from")
  if not rows:find("node") then
    rows = with_nodes(rows, kind, source, choices)
  end
  local block = Block.new("fmi_import_rows", rows.path)
  local fillings = matching.fillings(wording.a(kind.name), kind.fields, rows, choices)
  points.plan(block, block.head, rows, kind, choices, rows:find("node") and true)
  values.plan(block, block.head, rows, kind.fields, fillings)
  return block:finish()
end
