-- Writes the runner of a driver. It takes the turns in batches, and goes through each batch once for each stage.
local fields = require("formic.compile.fields")
local fill = require("formic.compile.emit.fill")
local ir = require("formic.compile.ir.instructions")
local prefetches = require("formic.compile.emit.native.prefetches")
local state = require("formic.compile.emit.native.state")
local together = require("formic.compile.emit.native.together")
local turn_blocks = require("formic.compile.emit.native.turn_blocks")

-- Other members of the state may take work to find, so this names only those that it reads.
local PACKER = [[
static void $name_pack(const fm_context *context, fmi_packed_turn *restrict turns, uint32_t begin, uint32_t end) {
  const fm_world *world = context->world;
  const $name_state all = {$members}, *state = &all;
  for (int32_t self = begin; self < (int32_t)end; self++) turns[self] = (fmi_packed_turn){$row, $place};
}
]]

local EACH = "for (uint64_t at = first; at < stop; at++) { $entry const int32_t self = $slot, source = $source;"

-- Opens what is done for a turn that is still to come. Each such block looks less far ahead than the one before.
local LATER = "lead -= lead > 8 ? 4 : 0; if (at + lead < end) { const int32_t self = at + lead;"

local SINGLY = [[
static __attribute__((noinline)) void $name_singly(fm_context *context, const fmi_layer *layer, uint32_t begin,
                                                   uint32_t end) {
  $name_state all = $name_begin(context), *state = &all;
]]

local LOOP = [[
  fmn_turn *turn = &all.turn;
  const $order *order = (const $order *)context->order;
  const uint32_t acting = $kind.kind->acting;
  const uint32_t *origin = $sortable ? $kind.kind->origin : 0;
  const bool fetching = $fetching && !origin;
  const uint32_t batch = $staged || $ahead || fetching ? FMN_BATCH : FMN_POLL;
  struct { $carried int32_t self; } rows[FMN_BATCH];
  uint64_t streams[FMN_BATCH] = {0}, drawn[$made * FMN_BATCH + 1];
  turn->ahead = $ahead;
  $limit
  $prologue
  for (uint64_t first = begin; first < end && !*(volatile int32_t *)context->halt; first += batch) {
    const uint64_t stop = end - first < batch ? end : first + batch;
    if (fetching && order) $each $rows }
    if ($ahead) {
      $each
        turn->source = source;
        streams[at - first] = fmn_stream(turn);
      }
      fmn_draw_ahead(turn, streams, drawn);
      $normals
    }
    if ($staged) $each
      fmn_take(turn, source, 0, $ahead ? drawn + (at - first) : 0);
      $early
    }
    if (fetching) { $nearby }
    $each
      if (fetching) { uint32_t lead = 28; $interleaved }
      $searches
      if ($skip) continue;
      fmn_take(turn, source, $draws, $ahead ? drawn + (at - first) : 0);
      turn->held = $holds ? FMN_MAY_HOLD : FMN_BUFFERS;
      if (FMN_UNLIKELY($name_turn(state, $arguments) < 0)) goto done;
      $arrival
    }
  }
done:
  $epilogue;
}
]]

---@param w formic.Writer
---@param name string
---@return string source
local function packer(w, name)
  local packed, parts, outer = w.callback.packed, { name = name, row = "(uint32_t)self", place = "0" }, w.pointers
  w.pointers, w.packer = {}, name .. "_pack"
  for _, read in ipairs(packed) do
    local array = read.field and state.array(w, read.field) or state.coordinates(w, read.kind, read.axis)
    parts[packed[read].word] = ("%s | (uint32_t)%s[self] << %d"):format(
      parts[packed[read].word],
      array,
      packed[read].shift
    )
  end
  local needed, members = w.pointers, {}
  w.pointers = outer
  for i, pointer in ipairs(needed) do
    members[i] = (".%s = %s"):format(pointer.name, pointer.source)
    state.pointer(w, pointer.name, pointer.ctype, pointer.source)
  end
  parts.members = table.concat(members, ", ")
  return fill(PACKER, parts)
end

---Writes the early part of a turn and the rest, which is passed those results of the first that it uses.
---@param w formic.Writer
---@param parts table
local function write_stages(w, parts)
  local early, late, used, members, stores = {}, {}, {}, {}, {}
  parts.draws = 0
  for _, instruction in ipairs(w.callback.body) do
    table.insert(instruction.early and early or late, instruction)
    parts.draws = parts.draws + (instruction.early and instruction.op == "draw" and 1 or 0)
  end
  ir.walk(late, function(instruction)
    for i = 1, #instruction do
      used[type(instruction[i]) == "table" and instruction[i]] = true
    end
    used[instruction.predicate or false] = true
  end)
  parts.staged, parts.early = early[1] ~= nil, w:body(early)
  for _, result in ipairs(early) do
    if used[result] then
      local ctype, name = w:ctype(result.type), w:name(result)
      members[#members + 1] = ("%s %s;"):format(ctype, name)
      stores[#stores + 1] = ("rows[at - first].%s = %s;"):format(name, name)
      parts.parameters = ("%s, const %s %s"):format(parts.parameters, ctype, name)
      parts.arguments = ("%s, rows[at - first].%s"):format(parts.arguments, name)
    end
  end
  parts.early, parts.carried, parts.body = parts.early .. table.concat(stores), table.concat(members), w:body(late)
end

---@param w formic.Writer
---@param footprint? formic.Footprint
---@return table<string, string> arrays By axis: those in which a turn leaves the move that it has held back.
local function destinations(w, footprint)
  local kind, arrays = assert(w.callback.kind), {}
  for _, axis in ipairs(w.space.axes) do
    local shadow = state.column(fields.axes(w.callback.model, kind)[axis], "world") .. ".shadow"
    local aside = footprint and footprint.moves == "FMI_MOVES_ASIDE"
    arrays[axis] = aside and state.pointer(w, "next_" .. axis, "void *", shadow) or state.coordinates(w, kind, axis)
  end
  return arrays
end

-- An index of this many no longer fits the nearer caches.
local LARGE_INDEX = 65536

local SEARCH = [[
if (!origin && FMI_LOAD($index.valid) && $index.population >= $large && at + 16 < end) {
  const int32_t first = $first, second = $second, third = $third;
  fmn_fetch(&$x[first]); fmn_fetch(&$y[first]);
  fmi_index_fetch_bins(&$index, $x[second], $y[second], $radius);
  fmi_index_fetch_entries(&$index, $x[third], $y[third], $radius);
  $patch
}
]]

---A search of a large index waits for memory three times over, so the turns before it ask for each of those.
---@param w formic.Writer
---@param slot string Of the turn at `at`.
---@return string statements
local function searches_ahead(w, slot)
  local callback, statements, seen = w.callback, {}, {}
  local own = assert(callback.kind)
  ir.walk(callback.body, function(query)
    local kind = query.source == "near" and not query.method and query[1] == callback.inputs.self and query.kind
    if not kind or kind.capacity < LARGE_INDEX or seen[kind] or query.filter and callback.mode == "parallel" then
      return
    end
    local parts = { index = state.kind(w, kind) .. ".kind->index", large = LARGE_INDEX, patch = "" }
    for name, lead in pairs({ first = 16, second = 8, third = 3 }) do
      parts[name] = ("({ const uint64_t now = at, at = now + %d; %s; })"):format(lead, slot)
    end
    parts.x, parts.y = state.coordinates(w, own, "x"), state.coordinates(w, own, "y")
    parts.radius = w:real(query.fold ~= "nearest" and select(2, ir.range(query[2])) or 0)
    if kind == own and callback.mode == "sequential" and w.effects:may("writes", "position", own) then
      parts.patch = ("fmn_fetch_patch(&%s, third);"):format(parts.index)
    end
    statements[#statements + 1], seen[kind] = fill(SEARCH, parts), true
  end)
  return table.concat(statements)
end

---@param w formic.Writer
---@param parts table For the template of the turn too, whose `body` it gains.
---@param opening string Of a runner.
---@return string source
return function(w, parts, opening)
  local callback, packed = w.callback, w.callback.packed
  write_stages(w, parts)
  local footprint = callback.mode == "parallel" and together(callback) or nil
  -- Only turns that query their own kind follow its index, where they meet the newborn too.
  local by_bin = footprint and footprint.queries_own
  parts.limit = footprint and not by_bin and "end = end < acting ? end : acting;" or ""
  local slot = by_bin and "order ? order[at] : at"
    or packed and ("state->packed.row & %.0fu"):format(2 ^ callback.slot_bits - 1)
    or callback.layer.order == "shuffled" and "order[at]"
    or "at"
  w.footprint, parts.sortable = footprint, footprint ~= nil and footprint.sortable
  parts.each = fill(EACH, {
    slot = slot,
    source = "origin ? origin[self] : self",
    entry = packed and "state->packed = order[at];" or "",
  })
  parts.holds = footprint ~= nil and footprint.moves ~= "FMI_MOVES_BUFFERED"
  local arrays = footprint and not callback.kind.from and destinations(w, footprint)
  local arrival = "fmn_arrive(turn, %s, KIND%d, self, %s, %s, %s);"
  parts.arrival = arrays
      and arrival:format(state.kind(w, callback.kind), callback.kind.number, arrays.x, arrays.y, arrays.z or 0)
    or ""
  parts.kind = state.kind(w, callback.kind)
  parts.ahead, parts.made, parts.normals = prefetches.draws(w)
  parts.order, parts.fetching = packed and "fmi_packed_turn" or "uint32_t", callback.fetched ~= nil
  parts.searches = (packed or w.space.sizes.z) and "" or searches_ahead(w, slot)
  parts.rows, parts.nearby, parts.interleaved = "", "", ""
  if callback.fetched then
    -- Where the turns go by slot, memory works on the later ones while the processor works on this.
    local interleaves = slot == "at" and not parts.staged
    parts.fetching = "acting >= " .. callback.fetched.fewest
    for _, array in ipairs(interleaves and {} or prefetches.row(w, ir.selves(callback)[1])) do
      parts.rows = ("%s fmn_fetch(&%s[self]);"):format(parts.rows, array)
    end
    parts[interleaves and "interleaved" or "nearby"] = prefetches.nearby(w, interleaves and LATER or parts.each)
  end
  -- A layer starts with no dead, so only one that kills others as it goes meets any.
  parts.skip = by_bin and "source >= acting"
    or not footprint and w.effects:may("writes", "victims", callback.kind) and parts.kind .. ".flags[self] & FMI_DEAD"
    or "0"
  parts.prologue = ("if (%s) fmn_count_ids(turn, acting);"):format(packed and "1" or "origin") .. table.concat(w.stale)
  parts.epilogue = table.concat(w.settlements, "; ")
  if callback.vector and (not footprint or footprint.in_blocks) then
    return fill(SINGLY .. LOOP, parts) .. turn_blocks(w, opening, arrays or destinations(w))
  end
  return (packed and packer(w, callback.name) or "") .. fill(opening .. LOOP, parts)
end
