-- Makes a network of polygons: a node for each, and an edge for each pair that touch.
local C = require("formic.base.ffi")
local derived = require("formic.formats.derived")
local ffi = require("ffi")
local parsing = require("formic.formats.parsing")
local shapes = require("formic.formats.gis.shapes")
local status = require("formic.base.status")

require("formic.base.headers")("src/formats/touching.h")

---@param source formic.Sheet
---@param rule "queen"|"rook"
---@return { count: integer, ends: any } pairs Of all its features.
local function find_pairs(source, rule)
  local found = ffi.new("fmi_bytes") --[[@as any]]
  local problem = status.problem(C.fmi_touching(shapes.view(source.shapes), rule == "rook", found, status.error))
  local bytes = problem and parsing.fail(nil, "%s", problem) or ffi.gc(found.data, C.fmi_bytes_free)
  local count = tonumber(found.size) / 8
  local ends = parsing.allocate("uint32_t", 2 * count)
  ffi.copy(ends, bytes, found.size)
  return { count = count, ends = ends }
end

---@param source formic.Sheet
---@param rows? integer[] From 0. Nil for all.
---@param rule "queen"|"rook"
---@return formic.Linkage
return function(source, rows, rule)
  local all = derived(source, "touching " .. rule, function()
    return find_pairs(source, rule)
  end)
  if not rows then
    return { nodes = source, node_count = source.count, count = all.count, ends = all.ends }
  end
  local nodes, node_rows = {}, parsing.allocate("uint32_t", #rows)
  for node, row in ipairs(rows) do
    if nodes[row] then
      parsing.fail(nil, "the list has feature %d twice", row + 1)
    end
    nodes[row], node_rows[node - 1] = node - 1, row
  end
  local ends, count = parsing.allocate("uint32_t", 2 * all.count), 0
  for pair = 0, all.count - 1 do
    local from, to = nodes[all.ends[2 * pair]], nodes[all.ends[2 * pair + 1]]
    if from and to then
      ends[2 * count], ends[2 * count + 1], count = from, to, count + 1
    end
  end
  return { nodes = source, node_count = #rows, node_rows = node_rows, count = count, ends = ends }
end
