-- Works out what `world:spawn_from` is to spawn. It reads nothing of the world's state.
local Block = require("formic.runtime.imports.block")
local Rows = require("formic.runtime.imports.source_rows")
local matching = require("formic.runtime.imports.matching")
local points = require("formic.runtime.imports.points")
local values = require("formic.runtime.imports.values")
local wording = require("formic.base.wording")

---@param kind formic.KindDeclaration
---@param source any
---@param columns any
---@return formic.ImportPlan
return function(kind, source, columns)
  local choices = matching.check("spawn_from", columns, matching.keys(kind.fields, points.keys()))
  local rows = Rows.of_source(source, "spawn_from")
  local osm_id = rows.sheet and rows.sheet.ways and not rows:find("node") and rows:find("osm_id")
  local value_at = rows.value
  rows = osm_id and rows:with("node", function(row)
    return value_at(row, osm_id)
  end) or rows
  local block = Block.new("fmi_import_rows", rows.path)
  local fillings = matching.fillings(wording.a(kind.name), kind.fields, rows, choices)
  points.plan(block, block.head, rows, kind, choices, rows:find("node") and true)
  values.plan(block, block.head, rows, kind.fields, fillings)
  return block:finish()
end
