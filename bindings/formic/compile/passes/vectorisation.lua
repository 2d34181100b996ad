-- Gives a cell rule a second form, `callback.vector`, which takes the turns of a block of cells in a row at once. It is
-- a graph without branches (vector/flatten.lua), so it works out every path for every cell and keeps what its own
-- path gives. That is sound as no turn reads what another writes, and a draw depends only on its cell and on how many
-- came before. It stores nothing until the end. If any of the cells would fail, it stores nothing at all, and they take
-- their turns one by one, which finds the earliest error.
--
-- The nodes are put in stages by the bytes that a lane needs, so that a count of neighbours goes 32 cells at a time
-- even if doubles follow. Where little happens in most places, as ahead of a fire, a cheaper form is tried first.
local Graph = require("formic.compile.vector.graph")
local effects = require("formic.compile.ir.effects")
local fields = require("formic.compile.fields")
local flatten = require("formic.compile.vector.flatten")
local ir = require("formic.compile.ir.instructions")
local spaces = require("formic.language.spaces")

---@class formic.GraphNode
---@field width integer The bytes of a lane, if it varies.
---@field kept integer Those that it takes on its way to another stage.
---@field stage integer
---@field share? number Of the cells that are guessed to need it.

---@class formic.VectorRule
---@field nodes formic.GraphNode[] Those that are needed.
---@field doubts formic.GraphNode[]
---@field writes { field: formic.FieldRef, value: any, stage: integer }[]
---@field stages { number: integer, width: integer }[] In order.
---@field lanes integer The cells in a block.
---@field cost number A guess, in instructions for each cell,
---@field scalar_cost number and the same for single turns.
---@field idle? formic.VectorRule To try first. It doubts any cell that draws, or does something else that is costly.
---@field odd? formic.VectorRule Among hexagons, that for odd rows, where it differs.
---@field only_idle? boolean It is itself such a form, and there is no other.
---@field margin formic.Inset In cells from the edges.
---@field interior formic.VectorRule The same for blocks beyond the margin, where tests for an edge have been decided.
---@field narrow? boolean A block is a whole row, and what its further lanes work out is dropped.
---@field flat boolean It never asks where a cell is.
---@field columns? table<string, formic.LaneColumn> These two are of a driver: see vector/turns.lua.
---@field deposits? table[]

-- A `together` driver that looks at no other entity goes the same way, with a lane for each entity.
local SORTS = { cell = require("formic.compile.vector.rules"), parallel = require("formic.compile.vector.turns") }
SORTS.sequential = SORTS.parallel

local VECTOR_BYTES = 32

-- The form for idle cells is tried first if it costs no more than this share of what it may save.
local IDLE_SHARE = 1 / 6

-- In cells from an edge.
local USUAL_INSET, WIDEST_INSET = 2, 17

-- A block overhangs no shorter row, and none in a plane of fewer.
local NARROWEST = 8

-- The nodes that give a cell's coordinates.
local ORIGINS = { x = "column", y = "row", z = "plane" }

-- The C compiler's time grows faster than this number does.
local MOST_NODES = 2500

-- In instructions: for one cell in scalar code, for one vector, and further for each lane of a vector.
local COSTS = {
  narrow = { 0, 0, 0 },
  inside = { 0, 0, 0 },
  select = { 1, 2, 0 },
  nth_draw = { 10, 22, 0 },
  draw_below = { 2, 2, 0 },
  unit = { 3, 7, 0 },
  below = { 2, 6, 0 },
  quotient = { 4, 8, 0 },
  divide = { 12, 14, 0 },
  sqrt = { 24, 26, 0 },
  gather = { 2, 3, 3 },
  constant_item = { 1, 3, 3 },
  exp = { 50, 70, 0 },
  log = { 60, 90, 0 },
  pow = { 150, 200, 0 },
  sin = { 80, 120, 0 },
  cos = { 80, 120, 0 },
  sin_heading = { 65, 95, 0 },
  cos_heading = { 65, 95, 0 },
  wrap_degrees = { 12, 12, 0 },
}
local SIMPLE, BY_LANE = { 1, 1, 0 }, { 70, 10, 75 }

-- A result that needs fewer bytes than it was worked out in is packed into them, if that saves this many instructions
-- of those that follow from it.
local WORTH_PACKING = 5

-- These give the right low bits whatever is cut from their operands.
local MODULAR = { add = true, subtract = true, multiply = true, select = true, band = true, bor = true, bxor = true }

---@return formic.Inset
local function no_inset()
  return { x = 0, y = 0, z = 0 }
end

---@param inset formic.Inset
---@return boolean
local function is_inset(inset)
  return inset.x + inset.y + inset.z > 0
end

---@param low number
---@param high number
---@return integer bytes That hold the range, with a sign or without.
local function bytes_for(low, high)
  local bytes = 1
  while bytes < 8 and not (low >= 0 and high < 256 ^ bytes or low >= -256 ^ bytes / 2 and high < 256 ^ bytes / 2) do
    bytes = bytes * 2
  end
  return bytes
end

---@param ref? formic.FieldRef
---@return integer
local function bytes_of(ref)
  return ref and (ref.row.real and 8 or ref.row.bytes) or 1
end

---@param node formic.GraphNode It varies.
---@return integer bytes That its result needs.
local function own_bytes(node)
  return ir.WHOLE[node.type] and bytes_for(Graph.range(node)) or 8
end

---@param node formic.GraphNode It varies.
---@param given fun(operand: any): integer The bytes in which an operand that varies arrives.
---@return integer
local function width_of(node, given)
  if node.by_lane or not ir.WHOLE[node.type] then
    return 8
  end
  local width, low, high = math.max(own_bytes(node), bytes_of(node.field)), 0, 0
  for _, operand in ipairs(node) do
    width = math.max(
      width,
      type(operand) == "table" and operand.varies and given(operand) or 1,
      ir.is_whole(operand) and 1 or 8
    )
    if width < 8 and not MODULAR[node.op] then
      local least, most = Graph.range(operand)
      low, high = math.min(low, least), math.max(high, most)
    end
  end
  return math.max(width, bytes_for(low, high))
end

---A field of f32 rounds what it is given anyway.
---@param f formic.Flattening
---@param value any
---@param done table
---@return any
local function unrounded(f, value, done)
  if Graph.is(value, "select") and value.type == "f64" then
    done[value] = done[value] or f:select(value[1], unrounded(f, value[2], done), unrounded(f, value[3], done))
    return done[value]
  end
  return Graph.is(value, "round_f32") and value.varies and f:real("flush_f32", value[1]) or value
end

---@param f formic.Flattening
---@param rule formic.VectorRule It gains its nodes.
---@return boolean supported
local function keep_needed(f, rule)
  local needed = {}
  for _, doubt in ipairs(f.doubts) do
    rule.doubts[#rule.doubts + 1], needed[doubt] = not needed[doubt] and doubt or nil, true
  end
  for _, write in ipairs(rule.writes) do
    needed[type(write.value) == "table" and write.value] = true
  end
  for place = #f.nodes, 1, -1 do
    for _, operand in ipairs(needed[f.nodes[place]] and f.nodes[place] or {}) do
      needed[type(operand) == "table" and operand] = true
    end
  end
  for _, node in ipairs(f.nodes) do
    if needed[node] and node.unsupported then
      return false
    end
    rule.nodes[#rule.nodes + 1] = needed[node] and node or nil
  end
  return not needed[true] and #rule.nodes <= MOST_NODES
end

---Stages go from narrow to wide, and begin again with the users of what has been packed.
---@param rule formic.VectorRule
local function plan_stages(rule)
  local gains, widths = {}, {}
  for place = #rule.nodes, 1, -1 do
    local node, sources = rule.nodes[place], {}
    for _, operand in ipairs(node.varies and width_of(node, own_bytes) < 8 and node or {}) do
      sources[#sources + 1] = type(operand) == "table" and operand.varies and operand or nil
    end
    for _, source in ipairs(sources) do
      gains[source] = (gains[source] or 0) + (1 + (gains[node] or 0)) / #sources
    end
  end
  local function stage_for(width, operands)
    local round = 0
    for _, operand in ipairs(operands) do
      if type(operand) == "table" and operand.varies then
        round = math.max(round, math.floor(operand.stage / 16) + (operand.kept < operand.width and 1 or 0))
      end
    end
    widths[round * 16 + width] = width
    return round * 16 + width
  end
  -- A test for an edge is made in the lanes of the narrowest load, or it alone would lengthen the blocks at the edges.
  local narrowest = 8
  for _, node in ipairs(rule.nodes) do
    local is_source = node.varies and node.op ~= "inside" and not node[1]
    narrowest = is_source and math.min(narrowest, width_of(node, own_bytes)) or narrowest
  end
  for _, node in ipairs(rule.nodes) do
    if node.varies then
      node.width = node.op == "inside" and narrowest
        or width_of(node, function(operand)
          return operand.kept
        end)
      local packed = node.op ~= "inside"
        and (gains[node] or 0) * (node.width - own_bytes(node)) >= WORTH_PACKING * node.width
      node.kept, node.stage = packed and own_bytes(node) or node.width, stage_for(node.width, node)
    end
  end
  for _, write in ipairs(rule.writes) do
    local value = write.value
    write.stage = stage_for(math.max(bytes_of(write.field), type(value) == "table" and value.kept or 1), { value })
  end
  for number, width in pairs(widths) do
    table.insert(rule.stages, { number = number, width = width })
    rule.lanes = math.max(rule.lanes, VECTOR_BYTES / width)
  end
  table.sort(rule.stages, function(a, b)
    return a.number < b.number
  end)
end

---@param callback formic.Callback
---@param inset formic.Inset
---@param idle? boolean
---@param parity? 1
---@return formic.VectorRule?
local function plan(callback, inset, idle, parity)
  local by_row = callback.mode == "cell" and callback.model.space.shape == "hex"
  local f = flatten(callback, SORTS[callback.mode], inset, idle, parity or by_row and 0 or nil)
  if not f then
    return nil
  end
  local rule = { nodes = {}, doubts = {}, writes = {}, stages = {}, lanes = 0 }
  rule.columns, rule.deposits = f.columns, f.deposits
  -- A field that no path writes after all is still stored, since its two arrays may change places.
  local written = effects.of(callback.body)
  for _, ref in ipairs(callback.mode == "cell" and fields.all(callback.model, { sort = "cell" }) or {}) do
    if written:may("writes", "field", ref) then
      f:set(ref, f:get(ref))
    end
  end
  for _, place in ipairs(f.places) do
    local is_field = type(place) == "table" and place.row and f.held[place] ~= nil
    local is_kept = f.columns and Graph.is(f.held[place], "near") and f.held[place] == f.initial[place]
      or is_field and callback.mode == "cell" and not written:may("writes", "field", place) -- other threads read it
    if is_field and not is_kept then
      local value = f:number(f.held[place])
      value = place.row.overflow and unrounded(f, value, {}) or value
      rule.writes[#rule.writes + 1] = { field = place, value = value }
    end
  end
  if not keep_needed(f, rule) then
    return nil
  end
  plan_stages(rule)
  local scalar, vector = f.scalar_cost + #rule.writes, 0
  for _, node in ipairs(rule.nodes) do
    if node.varies then
      local cost = node.by_lane and BY_LANE or COSTS[node.op] or SIMPLE
      scalar = scalar + cost[1] * (node.share or 0)
      vector = vector + cost[2] * node.width / VECTOR_BYTES + cost[3] * (node.by_lane and node.share or 1)
    end
  end
  rule.cost, rule.scalar_cost = vector, scalar
  if f.by_parity and not parity then
    rule.odd = plan(callback, inset, idle, 1)
    if not rule.odd then
      return nil
    end
    rule.lanes = math.max(rule.lanes, rule.odd.lanes)
  end
  return rule
end

---@param rule formic.VectorRule
---@param margin formic.Inset It is widened to what the loads and the tests for an edge reach.
---@param inset formic.Inset It is widened to where tests of a cell's place are likely to be decided.
local function measure(rule, margin, inset)
  if rule.odd then
    measure(rule.odd, margin, inset)
    inset.y = math.max(inset.y, 1) -- it asks for its row
  end
  for _, node in ipairs(rule.nodes) do
    for axis, origin in pairs(ORIGINS) do
      local tested = node.op == "inside" and node.axis == axis and math.abs(node.offset)
      local shifted = node.op == "add" and Graph.is(node[1], origin) and tonumber(node[2])
      margin[axis] = math.max(margin[axis], math.abs(node["d" .. axis] or tested or 0))
      local reach = tested or shifted and math.abs(shifted) + 1 or node.op == origin and USUAL_INSET or 0
      inset[axis] = math.max(inset[axis], reach <= WIDEST_INSET and reach or 0)
    end
  end
end

---@param callback formic.Callback
---@return formic.VectorRule? rule With its `interior` and its `margin`, if it is worth having.
local function plan_whole(callback)
  local margin, inset, space = no_inset(), no_inset(), spaces.of(callback.model.space)
  local edge = plan(callback, inset)
  if not edge then
    return nil
  end
  measure(edge, margin, inset)
  local placed, interior = is_inset(inset), edge
  for axis, size in pairs(space.sizes) do
    inset[axis] = size > 4 * inset[axis] and inset[axis] or 0
  end
  if is_inset(inset) then
    interior = plan(callback, inset) or edge
    measure(interior, margin, no_inset())
    for axis in pairs(ORIGINS) do
      margin[axis] = math.max(margin[axis], inset[axis])
    end
  end
  edge.interior, edge.margin, edge.lanes = interior, margin, math.max(edge.lanes, interior.lanes)
  edge.flat = not (placed or is_inset(margin))
  return interior.cost <= interior.scalar_cost and edge or nil
end

---The turns of a block that has no doubt change nothing but their own rows. If none can reach the row of another, it
---makes no difference that they are taken at once.
---@param callback formic.Callback Of a driver whose actions take effect at once.
---@return boolean
local function keeps_to_itself(callback)
  local kind, all = assert(callback.kind), effects.of(callback.body)
  local keeps = callback.layer.order == "ordered" and not (kind.solid or callback.may_bail_out)
  keeps = keeps and not all:may("writes", "victims", kind) and not all:may("writes", "foreign")
  ir.walk_all(callback, function(instruction)
    local op = instruction.op
    local finds = op == "find" or instruction.link or op == "nth_living" or instruction.source and instruction.kind
    local strays = finds or op == "spawn" and instruction.results
    keeps = keeps and not (strays or op == "write" and instruction[1] ~= callback.inputs.self)
  end)
  return keeps
end

---Where rows are short in a plane they are few, but in a cube they are not. There a block may be at both edges, and
---even overhang its row.
---@param rule formic.VectorRule It may become `narrow`.
---@param space formic.Space
---@return boolean
local function fits(rule, space)
  if rule.flat or not space.depth then
    return rule.flat or space.width >= rule.lanes + 2 * rule.margin.x
  end
  rule.narrow = space.width <= rule.lanes and math.min(space.width, space.height) >= NARROWEST
  return rule.narrow or space.width >= rule.lanes
end

---@param callback formic.Callback
return function(callback)
  local suits = SORTS[callback.mode] and (callback.mode ~= "sequential" or callback.kind and keeps_to_itself(callback))
  local rule = suits and plan_whole(callback)
  local idle = callback.mode == "cell" and plan(callback, no_inset(), true)
  if idle and idle.cost <= IDLE_SHARE * (rule and rule.interior.cost or idle.scalar_cost) then
    if not rule then
      rule, idle.only_idle, idle.interior, idle.margin, idle.flat = idle, true, idle, no_inset(), true
    end
    local inset = no_inset()
    measure(idle, rule.margin, inset)
    rule.idle, rule.lanes = rule ~= idle and idle or nil, math.max(rule.lanes, idle.lanes)
    rule.flat = rule.flat and not (is_inset(inset) or is_inset(rule.margin))
  end
  if rule and rule.writes[1] and fits(rule, spaces.of(callback.model.space)) then
    callback.vector = rule
  end
end
