-- Chooses a `method` for each query on a grid that has one faster than the core's. Each falls back on the core.
--
--   "mirror"    counts solids in their byte mirror; its `alive` becomes whether the asker counts itself
--   "presence"  tells whether a solid is in one cell, from a byte
--   "occupant"  finds the solid in one cell; a loop over it becomes a pick and an `if`
--   "tally"     counts from a `tally` of each cell, with `alive` as for a mirror. Another query goes by the
--               method `lister` unless that count is 0
--   "screen"    the same for a filter in a longer or a continuous reach, from a tally of coarse cells
--   "chain"     walks the chain of those in one cell, where none moves or is born
--   "links"     walks their lists, where some do
--   "linked"    the same in any reach, from lists by bin
--   "bin"       lists one cell from its bin of the index, or picks from there
--   "scan"      lists a short reach from the bins of the index. With `lattice` it goes by the cells alone, in a layer
--               that finds one of the kind in each
--   "rows"      lists the solids around a hexagon from their cells. Their order owes nothing to the index
--   "glance"    sees that the bins in reach are empty
--
-- The last four go by the bins, and are only for a space without a depth.
--
-- A query from an entity gains that one's cell as a point from its fourth operand on, and a draw of a free cell within
-- a constant reach from its third.
--
-- Once a kind changes, the order of its neighbours depends on when its index was last built, which is whenever a query
-- finds it out of date. So if any query can tell the order, one that does without the index is marked `uses_index`.
local Builder = require("formic.compile.ir.builder")
local C = require("formic.base.ffi")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")
local spaces = require("formic.language.spaces")

local MIRROR_REACH, TALLY_REACH, SCREEN_REACH, SCAN_REACH, LONGEST_GLANCE = 7, 5, 2, 5, 2 ^ 20

-- Each costs a pass over the kind and the cells, and a little at each change.
local MOST_TALLIES = 4

---@class formic.CellTally
---@field kind formic.KindDeclaration
---@field filter? formic.FieldRef
---@field value integer
---@field shift integer It counts in squares of 2 ^ shift cells.
---@field window integer The fewest squares that a query must find empty to gain by it, or 0 if one counts from it.

---What a layer keeps of a kind, as `callback.by_cell[kind]`: see src/world/lookups.h.
---@class formic.CellTables
---@field [integer] formic.CellTally
---@field occupants? boolean
---@field linked? "by_cell"|"by_bin"

---@param query formic.Instruction
---@return integer? reach In cells, if it is a constant and all concerned stand on the grid.
local function reach_of(query)
  if not query.placed or query.kind.continuous or query.source == "near" and query.asker.continuous then
    return nil
  end
  local radius = query.source == "near" and query[2] or 0
  return type(radius) == "number" and radius >= 0 and radius <= LONGEST_GLANCE and math.floor(radius) or nil
end

---@param query formic.Instruction
---@param space table
---@return boolean by_rows Whether it lists in the order of the cells, if its radius is below FMI_ROWS_RADIUS.
local function may_go_by_rows(query, space)
  return space.shape == "hex" and query.kind.solid and query.source == "near" and query.fold ~= "count"
end

---@param query formic.Instruction
---@param space table
---@return boolean
local function goes_by_rows(query, space)
  return may_go_by_rows(query, space) and (reach_of(query) or math.huge) < C.FMI_ROWS_RADIUS
end

---@param query formic.Instruction
---@param reach integer
---@param space table
---@return boolean
local function counts_bytes(query, reach, space)
  local filtered = not query.filter or query.filter.row.ctype == "uint8_t" and ir.is_whole(query[#query])
  return filtered
    and not (space.wrap and 2 * reach >= math.min(space.width, space.height, space.depth or math.huge) and reach > 0)
end

---@param b formic.Builder
---@param query formic.Instruction
---@param own boolean Whether the asker sees its fields as others do.
---@return formic.Operand
local function counts_itself(b, query, own)
  if query.asker ~= query.kind or not query.filter then
    return query.asker == query.kind and query[3]
  end
  local held = b:emit_whole(0, 255, own and "read" or "look", { query[1], field = query.filter })
  return b:both(query[3], b:emit("equal", { held, query[#query] }))
end

---@param tables formic.CellTables
---@param query formic.Instruction
---@param shift integer
---@return formic.CellTally?
local function tally_for(tables, query, shift)
  local value = query.filter and query[#query] or 0
  value = query.filter and type(query[#query]) == "boolean" and (query[#query] and 1 or 0) or value
  if type(value) ~= "number" or value < 0 or value > 255 or value % 1 ~= 0 then
    return nil
  end
  for _, tally in ipairs(tables) do
    if tally.filter == query.filter and tally.value == value and tally.shift == shift then
      return tally
    end
  end
  if #tables < MOST_TALLIES then
    tables[#tables + 1] = { kind = query.kind, filter = query.filter, value = value, shift = shift, window = 2 ^ 30 }
    return tables[#tables]
  end
end

---What a layer does with a kind.
---@class formic.KindUse
---@field stirs boolean Some move or are born while it runs,
---@field changes boolean or die.
---@field lists_near boolean A query can tell the order of those in several cells,
---@field lists_here boolean or in one.
---@field needs_index boolean A query that the links cannot answer can tell their order, or decide it.
---@field keeps boolean It can have tables by cell.

---The core counts solids without the index where it can, on every back end, and the links must know when it does.
---@param query formic.Instruction
---@param space table
---@return boolean
local function needs_index(query, space)
  local reach, filter = reach_of(query), query.filter
  if may_go_by_rows(query, space) then
    return true
  elseif query.fold ~= "count" then
    local may_be_short = not reach or reach <= SCAN_REACH or query.fold == "nearest"
    return query.kind.continuous or query.asker ~= nil and query.asker.continuous or not may_be_short
  elseif not query.kind.solid or query.source ~= "near" or query.uses_index then
    return false
  end
  local mirrored = reach and reach <= MIRROR_REACH and counts_bytes(query, reach, space)
  return not mirrored or filter ~= nil and not ir.within(query[#query], 0, 254)
end

---@param callback formic.Callback
---@return table<formic.KindDeclaration, formic.KindUse>
local function survey(callback)
  local all, mode, uses = effects.of(callback.body), callback.mode, {}
  local at_once = mode == "sequential" or mode == "full"
  ir.walk_all(callback, function(query)
    local kind = query.source and query.placed
    if kind and not uses[kind] then
      local stirs = at_once and (all:may("writes", "position", kind) or all:may("writes", "births", kind))
      uses[kind] = { stirs = stirs, changes = stirs or at_once and all:may("writes", "deaths", kind) }
      -- Neither an action that is not in line nor a turn that LuaJIT takes over would keep a table up.
      local alone = mode == "sequential" and not all.writes.anything and not callback.may_bail_out
      uses[kind].keeps = mode == "parallel" or mode == "cell" or alone
    end
    if kind and needs_index(query, callback.model.space) then
      uses[kind].needs_index = true
    end
    if kind and query.fold ~= "count" and not goes_by_rows(query, callback.model.space) then
      uses[kind][reach_of(query) == 0 and "lists_here" or "lists_near"] = true
    end
  end)
  return uses
end

---@param callback formic.Callback
---@param query formic.Instruction
---@param reach integer
---@param use formic.KindUse
---@return string? method
local function choose(callback, query, reach, use)
  local kind, counts, tables = query.kind, query.fold == "count", callback.by_cell[query.kind]
  local bytes, sequential = counts_bytes(query, reach, callback.model.space), callback.mode == "sequential"
  local only_here = sequential and use.keeps and reach == 0 and not use.lists_near
  if kind.solid and counts then
    local mirrored = bytes and reach <= MIRROR_REACH and query.source == "near"
    return query.source == "in_cell" and not query.filter and "presence" or mirrored and "mirror" or nil
  elseif kind.solid and reach == 0 and use.keeps then
    tables.occupants = true
    return "occupant"
  elseif goes_by_rows(query, callback.model.space) then
    local space = callback.model.space
    local fits = use.keeps and not (space.wrap and 2 * reach >= math.min(space.width, space.height))
    tables.occupants = tables.occupants or fits
    return fits and "rows" or nil
  elseif tables.linked == "by_cell" and reach == 0 then
    return "links"
  elseif only_here and use.lists_here then
    return "chain"
  end
  -- Only a filter makes it likely that a listing is empty.
  query.tally = use.keeps
      and bytes
      and reach <= TALLY_REACH
      and (counts or query.filter)
      and tally_for(tables, query, 0)
    or nil
  if callback.model.space.depth then
    return query.tally and "tally" or only_here and not use.stirs and "chain" or nil
  end
  query.lister = tables.linked == "by_bin" and reach <= SCAN_REACH and "linked" or query.asker and "scan" or nil
  return query.tally and "tally"
    or query.lister == "linked" and "linked"
    or only_here and not use.stirs and "chain"
    or (query.source == "in_cell" or query.fold == "pick" and reach == 0) and not query.filter and "bin"
    or query.asker and reach <= SCAN_REACH and "scan"
    or query.asker and query.asker ~= kind and "glance"
    or nil
end

---@param query formic.Instruction
---@param reach integer
---@param use formic.KindUse
---@param space table
---@return boolean
local function may_be_lattice(query, reach, use, space)
  local fits = reach > 0 and 2 * reach < math.min(space.width, space.height)
  return fits and use.keeps and not use.changes and query.kind.capacity >= space.width * space.height
end

---@param callback formic.Callback
---@param query formic.Instruction
---@param use formic.KindUse
---@return integer? reach In the coarse cells of the query's tally, if it has gained one.
local function screen(callback, query, use)
  local suits = use.keeps and query.source == "near" and query.filter
  suits = suits and not (query.kind.solid and query.fold == "count") -- whether that uses the index is the core's to say
  if not (suits and query.filter.row.ctype == "uint8_t" and ir.within(query[2], 0, LONGEST_GLANCE)) then
    return nil
  end
  -- An offset may have been rounded down to the radius.
  local radius, shift = select(2, ir.range(query[2])) + 1e-5, 0
  while radius >= SCREEN_REACH * 2 ^ shift do
    shift = shift + 1
  end
  query.tally = tally_for(callback.by_cell[query.kind], query, shift)
  return query.tally and math.floor(radius / 2 ^ shift) + 1
end

---@param b formic.Builder
---@param query formic.Instruction It gains the point of its asker's cell.
---@param first integer The place of those among its operands.
---@param space table
local function add_place(b, query, first, space)
  for i, axis in ipairs(spaces.of(space).axes) do
    local last = spaces.of(space).sizes[axis] - 1
    local at = { query[1], kind = query.asker, axis = axis, type = "f64", low = 0, high = last + 1 }
    local whole = query.asker.continuous and b:to_whole(b:emit("position", at), 0, last)
      or b:emit_whole(0, last, "position", at)
    table.insert(query, first + i - 1, whole)
  end
end

---@param callback formic.Callback
return function(callback)
  local space, uses = callback.model.space, survey(callback)
  local used = {}
  ir.walk_all(callback, function(instruction)
    for i = 1, #instruction do
      used[type(instruction[i]) == "table" and instruction[i]] = true
    end
  end)
  callback.by_cell = {}
  for kind, use in pairs(uses) do
    local lists = use.lists_near or use.lists_here and not kind.solid
    lists = lists and not (use.lists_near and space.depth)
    local linked = callback.mode == "sequential" and use.keeps and use.stirs and lists and not use.needs_index
    callback.by_cell[kind] = { linked = linked and (use.lists_near and "by_bin" or "by_cell") or nil }
  end
  return Builder.rewrite_all(callback, function(b, query)
    local reach, use = reach_of(query), uses[query.placed]
    local tells = use and (use.changes and use.lists_near or use.stirs and use.lists_here and not query.kind.solid)
    tells = tells or use and callback.whole ~= nil -- a query of another handler may
    if query.op == "use_index" then
      return not tells
    elseif query.op == "random_empty_near" and not query.asker.continuous and type(query[2]) == "number" then
      if ir.is_whole(query[2]) and ir.within(query[2], 0, 2 ^ 10) and not space.depth then
        add_place(b, query, 3, space)
      end
      return false
    elseif not use then
      return false
    end
    if query.op == "each" then
      query.results[1].is_listed = true -- see `in_known_row` in ir/operations.lua
    end
    local method = reach and choose(callback, query, reach, use)
    local is_far = not reach or reach > SCAN_REACH
    if callback.by_cell[query.kind].linked == "by_bin" and query.fold ~= "count" and is_far then
      method, reach = "linked", SCAN_REACH
    end
    local coarse_reach = not method and screen(callback, query, use)
    method, reach = method or coarse_reach and "screen" or nil, coarse_reach or reach or 0
    -- The core counts solids without the index where it can, on every back end.
    local counts_solids = query.kind.solid and query.fold == "count" and query.source == "near"
    query.uses_index = tells and (query.uses_index or not counts_solids) or nil
    local scans = method == "scan" or method == "tally" and query.lister and query.asker and query.fold ~= "count"
    query.lattice = scans and may_be_lattice(query, reach, use, space) or nil
    if
      (scans or method == "linked" or method == "rows")
      and query.results
      and not (used[query.results[2] or 0] or used[query.results[3] or 0])
    then
      query.results = { query.results[1] } -- nobody wants the offsets
    end
    query.method, query.reach = method, method and reach
    if query.tally then
      local window = method == "tally" and query.fold == "count" and 0 or (2 * reach + 1) ^ #spaces.of(space).axes
      query.tally.window = math.min(query.tally.window, window)
    end
    if query.asker and (method == "mirror" or query.tally) then
      query[3] = counts_itself(b, query, callback.mode == "sequential" and query[1] == callback.inputs.self)
    end
    if method and query.asker then
      add_place(b, query, 4, space)
    end
    if method == "occupant" and query.op == "each" then
      local body = query.blocks[1]
      query.fold, query.blocks, query.type = "pick", nil, "bool"
      b:emit("if", { b:emit("fold", query), blocks = { body, {} } })
      return true
    end
  end)
end
