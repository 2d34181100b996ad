-- How a kernel spells queries: as walks over an index, in kernels/queries.cl, or as totals that the host works out.
local C = require("formic.base.ffi")
local ir = require("formic.compile.ir.instructions")

local MOST_COUNTED_NAMES = 8
local IN_MIDDLEWARE = "work it out in model:before, and keep it in a global"

---@type table<string, formic.Spelling>
local spellings = {
  nth_living = "$1", -- a layer starts with no dead
  use_index = function() end,
}

---@param w formic.Writer
---@param query formic.Instruction
---@return string template
local function metric(w, query)
  if w.callback.model.space.shape == "hex" then
    return ("FMN_HEX_EVEN + (%s[$1] & 1)"):format(w.program:built_in(query.asker, "y"))
  end
  return query.manhattan and "FMN_MANHATTAN" or query.asker.continuous and "FMN_EUCLID" or "FMN_CHEBYSHEV"
end

---@param w formic.Writer
---@param query formic.Instruction
---@return string template Where the asker stands.
local function origin(w, query)
  return ("fmn_point_of(%s, $1)"):format(w.program:points(query.asker))
end

---@param w formic.Writer
---@param query formic.Instruction
---@return string arguments The array, its type, and what a stored value must equal.
local function filter_of(w, query)
  if not query.filter then
    return "0, -1, 0"
  end
  local type = query.filter.field.type
  local wanted = (type == "f32" and "fmn_round_f32(%s)" or "%s"):format(w:real(query[#query]))
  return ("%s, FM_%s, %s"):format(w.program:column(query.filter), type:upper(), wanted)
end

---@param w formic.Writer
---@param query formic.Instruction Of entities within reach, or in a cell.
---@return string code An fmn_walk.
local function new_walk(w, query)
  local program, kind, points = w.program, query.kind, { 0, 0, 0 } ---@type any, any, any[]
  program:note_position(kind)
  local starts, slots = program:bind("STARTS", kind.number, "uint"), program:bind("SLOTS", kind.number, "uint")
  for i, axis in ipairs(w.space.axes) do
    points[i] = program:bind(axis:upper() .. "S", kind.number, "void")
  end
  local whole = not kind.continuous
  local question = whole and "fmn_xyz($p1), 0, FMN_CHEBYSHEV, -1"
    or "fmn_sum(fmn_xyz($p1), fmn_xyz(0.5, 0.5, 0.5)), 0.5, FMN_CHEBYSHEV, -1"
  if query.source == "near" then
    whole = whole and not query.asker.continuous
    question = ("%s, $r2, %s, %s"):format(origin(w, query), metric(w, query), query.asker == kind and "$1" or "-1")
  end
  local template = "fmn_new_walk(%s, %s, fmn_points_of(%s, %s), $census, %s, %s, %s)"
  if w.space.hexagons and kind.solid and query.source == "near" and query.fold ~= "count" then
    template = ("fmn_by_rows(%s, %d)"):format(template, C.FMI_ROWS_RADIUS)
  end
  return w:fill(
    template:format(starts, slots, table.concat(points, ", "), kind.continuous, whole, question, filter_of(w, query)),
    query
  )
end

---The host has totals worked out before the layer, so it must know what to count.
---@param w formic.Writer
---@param query formic.Instruction Over a whole kind, or all the cells.
---@return string
local function total(w, query)
  local program, ref, wanted = w.program, query.field or query.filter, query[#query]
  local number = assert(program.arrays:of_field(ref))
  if ref.axis then
    w.refuse(query, ("it sums `%s` all over the world"):format(ref.axis), IN_MIDDLEWARE)
  elseif query.field and query.filter then
    w.refuse(query, "it takes a sum or a mean with a filter", IN_MIDDLEWARE)
  elseif query.field or type(wanted) == "number" then
    return program:scalar(query.field and "SUM" or "COUNT", number, tonumber(wanted))
  end
  local low, high = ir.range(wanted)
  if ref.field.names then
    low, high = 0, #ref.field.names - 1
  elseif ref.field.type == "bool" then
    low, high = 0, 1
  end
  if not ir.is_whole(wanted) or high - low >= MOST_COUNTED_NAMES then
    w.refuse(query, "it counts a value all over the world that may differ from turn to turn", IN_MIDDLEWARE)
  end
  local code = "0"
  for choice = low, high do
    code = ("%s == %.0f ? %s : %s"):format(w:operand(wanted), choice, program:scalar("COUNT", number, choice), code)
  end
  return code
end

function spellings.fold(w, query)
  if query.source == "around" then
    return w:fill(("fmn_cell_count(%s, $p1, $r%d, $manhattan)"):format(filter_of(w, query), #w.space.axes + 1), query)
  elseif query.source ~= "near" then
    return total(w, query)
  end
  w:define(query, ("fmn_%s(turn, %s)"):format(query.fold, new_walk(w, query)))
  for i, member in ipairs(query.results and { "found", "found_offset.x", "found_offset.y", "found_offset.z" } or {}) do
    w:define(query.results[i], "turn->" .. member)
  end
end

function spellings.each(w, loop)
  if loop.source == "kind" then
    local slot = w:name(loop.results[1], "i")
    local header = w:fill("for (int @ = 0; @ < (int)$census.used; @++)", loop):gsub("@", slot)
    return w:braces(header, loop.blocks[1])
  end
  local outer, name = w.walk, w:name(nil, "walk")
  w:line("fmn_walk %s = %s;", name, new_walk(w, loop))
  w.walk = { name = name, kind = loop.kind }
  local header = (loop.source == "in_cell" and "FMN_EACH_IN_CELL(%s)" or "FMN_EACH_NEIGHBOUR(%s)"):format(name)
  w:braces(header, loop.blocks[1], function()
    for i, member in ipairs({ ".slot", ".offset.x", ".offset.y", ".offset.z" }) do
      w:define(loop.results[i], name .. member)
    end
  end)
  w.walk = outer
end

function spellings.random_empty_near(w, draw)
  return w:fill(("fmn_random_empty_near(turn, %s, $r2, %s)"):format(origin(w, draw), metric(w, draw)), draw)
end

return spellings
