-- How C spells the methods of passes/query_selection.lua.
local by_cell = require("formic.compile.emit.native.by_cell")
local state = require("formic.compile.emit.native.state")

---@class formic.QueryMethod
---@field spell? fun(w: formic.Writer, query: formic.Instruction, core: string): string A template of what `core` gives.
---@field fetches? fun(w: formic.Writer, query: formic.Instruction): string[] Prefetch what it will read at `x`, `y`.

---@type table<string, formic.QueryMethod>
local methods = {
  mirror = {},
  presence = {},
  occupant = {},
  tally = {},
  screen = {},
  chain = {},
  links = {},
  linked = {},
  bin = {},
  scan = {},
  glance = {},
  rows = {},
}

-- A table by cell of fewer bytes stays in a near cache.
local FAR_BYTES = 2 ^ 19

---@param w formic.Writer
---@param query formic.Instruction
---@return string cells They are null if the field has no mirror.
local function mirror_of(w, query)
  local number, filter = query.kind.number, query.filter
  local name = ("mirrored_%d_%s"):format(number, filter and filter.number or "all")
  local column = filter and "&" .. state.column(filter, "world") or "0"
  local source = ("fmi_mirror_use(context->world, &world->kinds[%d], %s)"):format(number, column)
  return state.pointer(w, name, "const uint8_t *", source)
end

function methods.mirror.spell(w, query, core)
  local cells, wanted = mirror_of(w, query), query.filter and "$" .. #query or "0"
  if w.space.sizes.z then
    local count = "__builtin_expect(%s && %s >= 0 && %s < 255, 1) ? "
      .. "fmi_cube_count_byte_values(SPACE, %s, $a4, $reach, $manhattan, %s + 1) - $3 : %s"
    return count:format(cells, wanted, wanted, cells, wanted, core)
  end
  local test = "%s && %s >= 0 && %s < 255 && (!SPACE.wrap || fmi_square_inside(SPACE, $4, $5, $reach))"
  local shape = query.manhattan and "mirror_diamond" or "square"
  local count = ("fmi_count_%s(SPACE, %s, $4, $5, $reach, %s + 1) - $3"):format(shape, cells, wanted)
  return ("__builtin_expect(%s, 1) ? %s : %s"):format(test:format(cells, wanted, wanted), count, core)
end

function methods.mirror.fetches(w, query)
  if w.space.sizes.z then
    return { ("fmn_fetch_planes(%s, SPACE, x, y, %d);"):format(mirror_of(w, query), query.reach) }
  end
  return { ("fmn_fetch_rows(%s, 1, fmi_mirror_stride(SPACE), x, y, %d);"):format(mirror_of(w, query), query.reach) }
end

---@param w formic.Writer
---@param query formic.Instruction
---@return string
local function chains_of(w, query)
  local number = query.kind.number
  return state.pointer(w, "chains" .. number, "fmi_chains", ("fmi_chain(&world->kinds[%d])"):format(number))
end

---@param query formic.Instruction
---@return string template The slot that is left out.
local function skipped(query)
  return query.asker == query.kind and "$1" or "UINT32_MAX"
end

---@param query formic.Instruction
---@return string template Its cell's x, y and z.
local function point(query)
  return query.asker and "$p4" or "$p1"
end

---@param query formic.Instruction
---@return string template
local function cell_of(query)
  return ("fmi_cube_index(SPACE, %s)"):format(point(query))
end

---@param w formic.Writer
---@param query formic.Instruction
---@return string template The cell, the slot that is left out, and the filter.
local function sought(w, query)
  local filter = query.filter
  local test = filter and ("%s, FM_%s, $r%d"):format(state.array(w, filter, true), filter.field.type:upper(), #query)
    or "0, 0, 0"
  return ("%s, %s, %s"):format(cell_of(query), skipped(query), test)
end

---@param w formic.Writer
---@param query formic.Instruction
---@param list string A template that lists slots, and gives their number or else less than 0.
---@param core string
---@return string template
local function from_list(w, query, list, core)
  local listed = w:temporary("i32", w:fill(list, query))
  local chosen = ("fmn_choose_listed(turn, $of_entity, %s.slot + $top, %s)"):format(state.found(w), listed)
  return ("FMN_UNLIKELY(%s < 0) ? %s : %s"):format(listed, core, query.type == "bool" and chosen or listed)
end

---@param w formic.Writer
---@param array string By cell.
---@param size integer Of an item.
---@param reach integer
---@return string[] fetches
local function fetch_if_far(w, array, size, reach)
  local fetch = ("fmn_fetch_rows(%s, %d, SPACE.width, x, y, %d);"):format(array, size, reach)
  return { w.space.cells * size >= FAR_BYTES and fetch or nil }
end

---@param model formic.Declarations
---@param solid formic.KindDeclaration
---@return boolean alone Whether no other kind is solid.
local function is_alone(model, solid)
  local alone = true
  for _, kind in ipairs(model.kinds) do
    alone = alone and (kind == solid or not kind.solid)
  end
  return alone
end

---@param w formic.Writer
---@param query formic.Instruction
---@return string cells
---@return string template Whether one of the kind is in the cell.
local function presence_of(w, query)
  local model = w.callback.model
  if not is_alone(model, query.kind) then
    local cells = mirror_of(w, { kind = query.kind } --[[@as any]])
    return cells, ("%s[fmn_mirror_place(SPACE, %s)]"):format(cells, point(query))
  end
  local cells = state.pointer(w, "blocked", "const uint8_t *", "world->blocked")
  local rock = model.space.rock and (" - %s[@]"):format(state.pointer(w, "rock", "uint8_t *", "world->rock")) or ""
  return cells, (("(%s[@]%s)"):format(cells, rock):gsub("@", cell_of(query)))
end

function methods.presence.spell(w, query)
  return (select(2, presence_of(w, query)))
end

function methods.presence.fetches(w, query)
  local cells = presence_of(w, query)
  return w.pointers.blocked and fetch_if_far(w, cells, 1, w.callback.fetched.reach) or {}
end

function methods.occupant.spell(w, query, core)
  local occupants, _, present = by_cell.occupants(w, query.kind), presence_of(w, query)
  local list = ("fmn_list_occupant(%s, %s.slot + $top, %s)"):format(occupants, state.found(w), sought(w, query))
  -- The slot is one of the kind's even if nobody is there, so that its row may be read before that is known.
  local spelled = "FMN_UNLIKELY(!%s) ? (%s.slot[$top] = 0, %s) : (%s != 0) & %s"
  return spelled:format(occupants, state.found(w), core, present, list)
end

function methods.occupant.fetches(w, query)
  return fetch_if_far(w, by_cell.occupants(w, query.kind), 4, w.callback.fetched.reach)
end

function methods.tally.spell(w, query, core)
  local tally = by_cell.tally(w, query.tally)
  local count = ("fmn_sum_tally(SPACE, %s, %s, $reach, $manhattan) - %s"):format(
    tally,
    point(query),
    query.asker and "$3" or "0"
  )
  if query.fold == "count" then
    return ("FMN_UNLIKELY(!%s) ? %s : %s"):format(tally, core, count)
  end
  local list = query.lister and methods[query.lister].spell(w, query, core) or core
  return ("%s && %s == 0 ? 0 : %s"):format(tally, count, list)
end

function methods.tally.fetches(w, query)
  return fetch_if_far(w, by_cell.tally(w, query.tally), 4, math.max(query.reach, w.callback.fetched.reach))
end

function methods.screen.spell(w, query, core)
  local none = "fmn_none_tallied(SPACE, %d, %s, $p4, $reach, $3) ? 0 : %s"
  return none:format(query.tally.shift, by_cell.tally(w, query.tally), core)
end

function methods.screen.fetches()
  return {}
end

function methods.links.spell(w, query, core)
  local links, heads = by_cell.links(w, query.kind)
  local list = ("fmn_list_links(&%s, %s, $kind.kind, %s.slot + $top, %s, %s, %s)"):format(
    links,
    heads,
    state.found(w),
    w.effects:may("writes", "deaths", query.kind) and "$kind.flags" or "0",
    sought(w, query),
    query.source == "in_cell" and not query.fold
  )
  return from_list(w, query, list, core)
end

function methods.links.fetches(w, query)
  local links, heads = by_cell.links(w, query.kind)
  local head = ("%s.words, %s + 2 * fmi_cell_index(SPACE, x, y)"):format(links, heads)
  local own = ("%s, %s"):format(head, query.kind == w.callback.kind and "fmi_link_of_slot(self)" or "0")
  return { ("fmn_fetch_heads(%s);"):format(own), ("fmn_fetch_links(%s);"):format(own) }
end

function methods.chain.spell(w, query, core)
  local list = "fmn_list_chain(%s, %s.slot + $top, $kind.flags, %s, %s)"
  return from_list(
    w,
    query,
    list:format(chains_of(w, query), state.found(w), sought(w, query), query.source == "in_cell"),
    core
  )
end

function methods.chain.fetches(w, query)
  local chains = chains_of(w, query)
  return {
    ("fmn_fetch_rows(%s.head, 4, SPACE.width, x, y, %d);"):format(chains, w.callback.fetched.reach),
    ("fmn_fetch_chain(%s, %s.flags, fmi_cell_index(SPACE, x, y));"):format(chains, state.kind(w, query.kind)),
  }
end

function methods.bin.spell(w, query, core)
  if query.source == "in_cell" then
    local list = "fmn_list_cell(&$kind.kind->index, $kind.flags, $1, $2, UINT32_MAX, %s.slot + $top)"
    return ("fmi_index_plain(&$kind.kind->index) ? %s : %s"):format(list:format(state.found(w)), core)
  end
  local pick = ("fmn_pick_here(turn, $of_entity, $kind, $4, $5, %s, $top)"):format(skipped(query))
  return ("fmn_few_here(&$kind.kind->index, $4, $5) ? %s : %s"):format(pick, core)
end

function methods.bin.fetches(w, query)
  return {
    w:fill("fmn_fetch_bin(&$kind.kind->index, x, y);", query),
    w:fill("fmn_fetch_entries(&$kind.kind->index, x, y);", query),
  }
end

---@param w formic.Writer
---@param query formic.Instruction
---@return string slots They are null unless one of the kind stands in every cell.
local function lattice_of(w, query)
  local source = ("fmi_lattice(world, &world->kinds[%d])"):format(query.kind.number)
  return state.pointer(w, "lattice" .. query.kind.number, "const uint32_t *", source)
end

---@param w formic.Writer
---@param query formic.Instruction
---@return string code How far it looks at first.
local function first_reach(w, query)
  local source = ("fmn_first_reach(&world->kinds[%d], %d)"):format(query.kind.number, query.reach)
  local name = ("first%d_%d"):format(query.kind.number, query.reach)
  return query.fold == "nearest" and query.reach > 1 and state.pointer(w, name, "int32_t", source) or "$reach"
end

---@param w formic.Writer
---@param query formic.Instruction
---@return string template An fmn_reach.
local function reach_of(w, query)
  local filter = query.filter
  local test = filter and ("%s, FM_%s, $r%d"):format(state.array(w, filter, true), filter.field.type:upper(), #query)
    or "0, 0, 0"
  local offsets = query.results ~= nil and (query.results[2] or query.results[3]) ~= nil
  local reach = "(fmn_reach){SPACE, %s, $reach, $manhattan, %s, %s, %s, %s, %s}"
  return reach:format(
    query.asker and "$a4" or "$a1",
    offsets,
    skipped(query),
    test,
    query.fold == "nearest",
    query.kind.solid or false
  )
end

---@param w formic.Writer
---@param answer string A template that gives less than 0 if it cannot answer.
---@param otherwise string
---@return string template
local function or_else(w, answer, otherwise)
  local name = w:name()
  return ("({ const int32_t %s = %s; FMN_UNLIKELY(%s < 0) ? %s : %s; })"):format(name, answer, name, otherwise, name)
end

function methods.scan.spell(w, query, core)
  local reach, picks = ("%s, %s, $top"):format(reach_of(w, query), state.found(w)), query.fold == "pick"
  local list = (picks and "fmn_pick_near(turn, $of_entity, $kind, %s)" or "fmn_list_near($kind, %s)"):format(reach)
  if query.fold == "nearest" then
    list = ("fmn_nearest_near(turn, $of_entity, $kind, %s, %s)"):format(reach, first_reach(w, query))
  elseif query.lattice then
    local slots, call = lattice_of(w, query), picks and "fmn_pick_lattice(turn, $of_entity, " or "fmn_list_lattice("
    list = ("%s ? %s%s, %s, %s) : %s"):format(slots, call, slots, query.asker == query.kind, reach, list)
  end
  state.include(w, "src/backend/native/scans.h")
  return or_else(w, list, core)
end

function methods.linked.spell(w, query, core)
  local links, heads = by_cell.links(w, query.kind)
  local taken = query.asker and query.asker.solid and not w.effects:may("writes", "deaths", query.asker) or false
  local linked = "(fmn_linked){&%s, %s, %s, %s, turn->world->blocked}"
  local ask = ("fmn_ask_linked(turn, $of_entity, %s, $kind, %s, %s, %s, %s, %s, $top)"):format(
    linked:format(links, heads, w.effects:may("writes", "deaths", query.kind), taken),
    reach_of(w, query),
    query.asker and "$r2" or "0",
    first_reach(w, query),
    query.type == "bool",
    state.found(w)
  )
  state.include(w, "src/backend/native/linked_scans.h")
  return or_else(w, ask, core)
end

function methods.linked.fetches(w, query)
  local links, heads = by_cell.links(w, query.kind)
  local own, fetches = query.kind == w.callback.kind and "fmi_link_of_slot(self)" or "0", {}
  for i, later in ipairs({ "false", "true" }) do
    local fetch = "fmn_fetch_linked(&%s, %s, SPACE, x, y, %s, %s, %s, %s);"
    fetches[i] = w:fill(
      fetch:format(links, heads, first_reach(w, query), query.kind.solid and "turn->world->blocked" or "0", own, later),
      query
    )
  end
  return fetches
end

function methods.scan.fetches(w, query)
  -- The turns of a `together` layer go in the order of their own kind's index.
  if w.callback.mode == "parallel" and query.kind == w.callback.kind then
    return {}
  end
  local fetch = w:fill("fmn_fetch_near(&$kind.kind->index, SPACE, x, y, " .. first_reach(w, query) .. ", %s);", query)
  if not query.lattice then
    return { fetch:format(false), fetch:format(true) }
  end
  local slots = lattice_of(w, query)
  return {
    ("if (%s) fmn_fetch_rows(%s, 4, SPACE.width, x, y, %d); else %s"):format(
      slots,
      slots,
      query.reach,
      fetch:format(false)
    ),
    ("if (!%s) %s"):format(slots, fetch:format(true)),
  }
end

function methods.rows.spell(w, query, core)
  local present, found = presence_of(w, query), state.found(w)
  local is_blocked = is_alone(w.callback.model, query.kind)
  local rock = is_blocked and w.callback.model.space.rock and state.pointer(w, "rock", "uint8_t *", "world->rock")
  local list = ("fmn_list_by_rows((fmn_occupied){%s, %s, %s, %s, %s}, %s, %s, $top)"):format(
    by_cell.occupants(w, query.kind),
    present,
    is_blocked and "SPACE.width" or "fmi_mirror_stride(SPACE)",
    rock or "0",
    query.asker.solid and not w.effects:may("writes", "deaths", query.asker),
    reach_of(w, query),
    found
  )
  if query.fold then
    list = ("fmn_choose_near(turn, $of_entity, %s, %s, $top, %s)"):format(reach_of(w, query), found, list)
  end
  state.include(w, "src/backend/native/hex_scans.h")
  return or_else(w, list, core)
end

function methods.rows.fetches(w, query)
  return fetch_if_far(w, by_cell.occupants(w, query.kind), 4, math.max(query.reach, w.callback.fetched.reach))
end

function methods.glance.spell(_, _, core)
  return "fmi_none_near(&$kind.kind->index, SPACE, $4, $5, $reach) ? 0 : " .. core
end
methods.glance.fetches = methods.bin.fetches

return methods
