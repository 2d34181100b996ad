-- How C spells queries. The core lists what it finds in the context, from `top` on, above the outer loops' lists.
local by_cell = require("formic.compile.emit.native.by_cell")
local ir = require("formic.compile.ir.instructions")
local methods = require("formic.compile.emit.native.methods")
local state = require("formic.compile.emit.native.state")

---@type table<string, formic.Spelling>
local spellings = {
  rows = "$kind.kind->used",
  living_before = "fmi_living_before(turn->context, $kind.kind, $1)",
  nth_living = "$kind.kind->used == $kind.kind->live ? (int32_t)$1 : fmi_nth_living(turn->context, $kind.kind, $1)",
}

---@param w formic.Writer
---@param query formic.Instruction
---@return string arguments The column and the value of its filter, as the core takes them.
local function filter_of(w, query)
  return query.filter and ("&%s, %s"):format(state.column(query.filter), w:real(query[#query])) or "0, 0"
end

---@param w formic.Writer
---@param kind formic.KindDeclaration
---@return boolean
local function is_linked(w, kind)
  local tables = (w.callback.by_cell or {})[kind]
  return tables ~= nil and tables.linked ~= nil
end

function spellings.use_index(w, query)
  local kind = state.kind(w, query.kind)
  if is_linked(w, query.kind) then
    w:line("fmn_use_links(turn, &%s, %s.kind);", by_cell.links(w, query.kind), kind)
  elseif w.callback.mode == "sequential" or w.callback.mode == "full" then
    w:line("fmi_use_index(turn->world, %s.kind);", kind)
  end
end

---@param w formic.Writer
---@param query formic.Instruction Of entities within reach, or in a cell.
---@return string count
local function ask(w, query)
  if query.uses_index and (is_linked(w, query.kind) or query.method or query.fold == "count") then
    spellings.use_index(w, query)
  end
  local call = "fmn_drew(turn, fmi_%s(fmn_core_at(turn, $top), $asker.kind, $1, $kind.kind, $r2, $manhattan, %s))"
  local core = query.source == "in_cell" and "$fmi_in_cell(fmn_core_at(turn, $top), $a1, $kind.kind)"
    or query.source == "here" and "fmi_here(fmn_core_at(turn, $top), $asker.kind, $1, $kind.kind)"
    or call:format(query.fold or "neighbours", filter_of(w, query))
  return w:fill(query.method and methods[query.method].spell(w, query, core) or core, query)
end

---@param w formic.Writer
---@param query formic.Instruction
---@param at string A place in the list.
---@param any? string Whether anything is there. If not, what lies there is stale, and may fit no integer.
local function define_found(w, query, at, any)
  local found = state.found(w)
  for i, member in ipairs({ "slot", "x", "y", "z" }) do
    local guard = any and i > 1 and ("!%s ? 0 : "):format(any) or ""
    w:define(query.results[i], ("%s%s.%s[%s]"):format(guard, found, member, at))
  end
end

---@param w formic.Writer
---@param query formic.Instruction Over a whole kind, or all the cells.
---@return string
local function total(w, query)
  local start = ("(turn->context, %s, "):format(query.kind and state.kind(w, query.kind) .. ".kind" or "0")
  if query.fold == "count" then
    return ("fmi_total_count%s%s)"):format(start, filter_of(w, query))
  elseif query.filter then
    return ("fmi_total_sum_where%s&%s, %s)"):format(start, state.column(query.field), filter_of(w, query))
  end
  return ("fmi_total_sum%s&%s)"):format(start, state.column(query.field))
end

local COUNT_IN_SQUARE = "fmi_square_inside(SPACE, $a1, @reach) ? "
  .. "fmn_count_around(SPACE, @cells, $a1, @reach, $manhattan, $4) : "
local COUNT_IN_CUBE = "fmi_cube_count_byte_values(SPACE, @cells, $a1, @reach, $manhattan, $5) "
  .. "- (@cells[fmi_cube_index(SPACE, $a1)] == $5)"

function spellings.fold(w, query)
  if query.source == "around" then
    local last = #w.space.axes
    local core = ("$fmi_cell_count(turn->context, $a1, $r%d, $manhattan, %s)"):format(last + 1, filter_of(w, query))
    local radius, wanted = query[last + 1], query[last + 2]
    local short = type(radius) == "number" and radius >= 0 and radius < 8
    if short and query.filter.row.ctype == "uint8_t" and ir.is_whole(wanted) and ir.within(wanted, 0, 255) then
      local count = last == 3 and COUNT_IN_CUBE or COUNT_IN_SQUARE .. core
      local reach = math.floor(radius --[[@as number]])
      core = count:gsub("@(%a+)", { cells = state.array(w, query.filter, true), reach = reach })
    end
    return w:fill(core, query)
  elseif query.source == "kind" or query.source == "cells" then
    return state.remembered(w, query, total(w, query), query.filter and query[#query])
  end
  w:define(query, ask(w, query))
  if query.results then
    define_found(w, query, w.top, w:name(query))
  end
end

function spellings.random_empty_near(w, draw)
  return w:fill(
    draw[3] and "fmn_random_empty_near(turn, $of_entity, $asker, SPACE, $1, $3, $4, $2, $manhattan)"
      or "fmn_drew(turn, fmi_random_empty_near(fmn_core(turn), $asker.kind, $1, $2, $manhattan))",
    draw
  )
end

function spellings.each(w, loop)
  local outer, at, body = w.top, w:name(nil, "i"), loop.blocks[1]
  if loop.source == "kind" then
    local stop = w:temporary("i32", w:fill(loop[1] and "$1" or "$kind.kind->used", loop))
    local first = loop.kind.from and w:fill("fmi_first_living(turn->context, $kind.kind)", loop) or "0"
    return w:braces(("for (int32_t %s = %s; %s < %s; %s++)"):format(at, first, at, stop, at), body, function()
      w:define(loop.results[1], at)
    end)
  end
  local stop = w:name()
  w:line("const uint32_t %s = %s + (%s);", stop, outer, ask(w, loop))
  w.top = stop
  w:braces(("for (uint32_t %s = %s; %s < %s; %s++)"):format(at, outer, at, stop, at), body, function()
    define_found(w, loop, at)
  end)
  w.top = outer
end

return spellings
