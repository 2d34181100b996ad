-- Names the tables by cell that passes/query_selection.lua has chosen, and keeps them up where a turn changes a kind.
local state = require("formic.compile.emit.native.state")

local by_cell = {}

---@param w formic.Writer
---@param tally formic.CellTally
---@return string code An array, or null.
function by_cell.tally(w, tally)
  local number, filter = tally.kind.number, tally.filter
  local column = filter and "&" .. state.column(filter, "world") or "0"
  local source = "fmi_tally(context, &world->kinds[%d], %s, %d, %d, %d)"
  source = source:format(number, column, tally.value, tally.shift, tally.window)
  local name = ("tally_%d_%s_%d_%d"):format(number, filter and filter.number or "all", tally.value, tally.shift)
  return state.pointer(w, name, "uint32_t *", source)
end

---@param w formic.Writer
---@param kind formic.KindDeclaration
---@return string code An array, or null.
function by_cell.occupants(w, kind)
  local source = ("fmi_occupants(context, &world->kinds[%d])"):format(kind.number)
  return state.pointer(w, "occupants" .. kind.number, "uint32_t *", source)
end

---@param w formic.Writer
---@param kind formic.KindDeclaration
---@return string links An fmi_bin_lists.
---@return string heads Where those of the cells begin among its words.
function by_cell.links(w, kind)
  local pointer = ("&world->kinds[%d]"):format(kind.number)
  local by_bin = w.callback.by_cell[kind].linked == "by_bin"
  local source = ("{.words = fmi_links_room(context, %s, %s), .by_bin = %s}"):format(pointer, by_bin, by_bin)
  return state.pointer(w, "links" .. kind.number, "fmi_bin_lists", source),
    state.pointer(w, "heads" .. kind.number, "uint32_t", ("fmi_first_head(%s)"):format(pointer))
end

---@param w formic.Writer
---@param kind formic.KindDeclaration
---@return formic.CellTables
local function tables_of(w, kind)
  return w.callback.mode == "sequential" and (w.callback.by_cell or {})[kind] or {}
end

---@param w formic.Writer
---@param kind formic.KindDeclaration
---@param slot string
---@param change string Of its share in each tally: -1 before it changes, and 1 after.
---@param field? formic.FieldRef If only that changes.
function by_cell.recount(w, kind, slot, change, field)
  for _, tally in ipairs(tables_of(w, kind)) do
    if not field or tally.filter == field then
      local values = tally.filter and state.array(w, tally.filter) or "0"
      local format = "fmn_tally(KIND%d, %d, %s, %s, %s, %d, %s, %s);"
      w:line(
        format,
        kind.number,
        tally.shift,
        by_cell.tally(w, tally),
        state.kind(w, kind),
        values,
        tally.value,
        slot,
        change
      )
    end
  end
end

---@param w formic.Writer
---@param kind formic.KindDeclaration
---@param slot string
---@param done string Whether it has come to its place.
local function occupy(w, kind, slot, done)
  if tables_of(w, kind).occupants then
    local occupants = by_cell.occupants(w, kind)
    w:line(
      "if (%s && %s) %s[fmn_cell_of(SPACE, %s, %s)] = %s;",
      done,
      occupants,
      occupants,
      state.kind(w, kind),
      slot,
      slot
    )
  end
end

---@param w formic.Writer
---@param move formic.Instruction
---@param spell fun() Writes the move itself.
function by_cell.around_move(w, move, spell)
  local kind, slot, from = move.kind, w:operand(move[1]), {}
  for i, axis in ipairs(tables_of(w, kind).linked and w.space.axes or {}) do
    from[i] = move.started and w:operand(move[2 + #w.space.axes + i])
      or w:temporary("i32", ("%s[%s]"):format(state.coordinates(w, kind, axis), slot))
  end
  by_cell.recount(w, kind, slot, "-1")
  spell()
  by_cell.recount(w, kind, slot, "1")
  occupy(w, kind, slot, w:name(move))
  if from[1] then
    local links, heads = by_cell.links(w, kind)
    local format = "if (%s) fmn_relink(SPACE, &%s, %s, %s, %s, %s, %s, %s);"
    w:line(format, w:name(move), links, heads, state.kind(w, kind), slot, from[1], from[2], from[3] or 0)
  end
end

---@param w formic.Writer
---@param birth formic.Instruction
function by_cell.after_birth(w, birth)
  local kind = birth.young
  local slot = state.kind(w, kind) .. ".kind->used - 1"
  if not next(tables_of(w, kind)) then
    return
  end
  w:line("if (%s) {", w:name(birth))
  by_cell.recount(w, kind, slot, "1")
  occupy(w, kind, slot, "1")
  if tables_of(w, kind).linked then
    local links, heads = by_cell.links(w, kind)
    w:line("fmn_link_newborn(SPACE, &%s, %s, %s, %s);", links, heads, state.kind(w, kind), slot)
  end
  w:line("}")
end

return by_cell
