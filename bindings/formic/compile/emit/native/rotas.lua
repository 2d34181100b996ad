-- Writes the runner of a driver that follows a rota: see src/world/rota.h. It takes the turns in batches, so that it
-- knows the kind of each well before it has to branch on that.
local fill = require("formic.compile.emit.fill")
local ir = require("formic.compile.ir.instructions")
local prefetches = require("formic.compile.emit.native.prefetches")
local state = require("formic.compile.emit.native.state")

-- The slot of a kind whose turn it is not is 0, since passes take it that the row of an input exists.
local EACH =
  "for (uint32_t at = 0; at < count; at++) { const int32_t member = batch[at].kind, slot = batch[at].slot, $selves;"

local LOOP = [[
  fmn_turn *turn = &all.turn;
  fmi_rota *rota = &turn->world->rota;
  fmi_kind *const kinds[] = {$kinds};
  const int64_t *const ids[] = {$ids};
  const bool fetching = $fetching;
  $tables
  fm_entity batch[FMN_BATCH];
  uint64_t streams[FMN_BATCH] = {0}, drawn[$made * FMN_BATCH + 1];
  turn->ahead = $ahead;
  $prologue
  for (uint32_t count; !*(volatile int32_t *)context->halt;) {
    if (!(count = fmi_rota_take(rota, context->order, $members, $newborns, batch, FMN_BATCH))) break;
    if (fetching) $each $rows }
    if ($ahead) {
      $each
        turn->ids = ids[member];
        turn->source = slot;
        streams[at] = fmn_stream(turn);
      }
      fmn_draw_ahead(turn, streams, drawn);
      $normals
    }
    if (fetching) { $nearby }
    $each
      if ($mortal && !fmi_alive(kinds[member], slot)) continue;
      context->kind = kinds[member];
      context->ids = turn->ids = ids[member];
      fmn_take(turn, slot, 0, $ahead ? drawn + at : 0);
      if (FMN_UNLIKELY($name_turn(state, $arguments) < 0)) goto done;
    }
  }
done:
  $epilogue;
}
]]

---A branch on the kind would cost more than fetching saves, so the arrays of each are looked up in a table.
---@param w formic.Writer
---@return string declaration
---@return string statements That fetch the row of a turn.
local function rows(w)
  local lists, most, statements = {}, 0, {}
  for i, self in ipairs(ir.selves(w.callback)) do
    local items = {}
    for place, array in ipairs(prefetches.row(w, self)) do
      items[place] = ("{(const char *)%s, sizeof *%s}"):format(array, array)
    end
    lists[i], most = ("{%s}"):format(items[1] and table.concat(items, ", ") or "{0}"), math.max(most, #items)
  end
  for i = 1, most do
    statements[i] =
      fill("fmn_fetch((void *)((uintptr_t)rows[member][$i].array + slot * rows[member][$i].size));", { i = i - 1 })
  end
  local declaration = "const struct { const char *array; size_t size; } rows[][%d] = {%s};"
  return declaration:format(math.max(most, 1), table.concat(lists, ", ")), table.concat(statements, " ")
end

---@param w formic.Writer
---@param parts table For the template of the turn too, whose `body` it gains.
---@param opening string Of a runner.
---@return string source
return function(w, parts, opening)
  local callback, selves, kinds, ids = w.callback, {}, {}, {}
  state.include(w, "src/world/rota.h")
  parts.body, parts.mortal = w:body(callback.body), false
  for i, self in ipairs(ir.selves(callback)) do
    local kind = state.kind(w, self.kind)
    selves[i] = ("%s = slot & -(member == %d)"):format(w:operand(self.input), i - 1)
    kinds[i], ids[i] = kind .. ".kind", kind .. ".id"
    parts.mortal = parts.mortal or w.effects:may("writes", "victims", self.kind)
  end
  parts.members, parts.kinds, parts.ids = #kinds, table.concat(kinds, ", "), table.concat(ids, ", ")
  parts.each, parts.newborns = fill(EACH, { selves = table.concat(selves, ", ") }), callback.layer.newborns
  parts.ahead, parts.made, parts.normals = prefetches.draws(w)
  parts.fetching, parts.tables, parts.rows, parts.nearby = false, "", "", ""
  if callback.fetched then
    parts.fetching = ("%s->live >= %d"):format(table.concat(kinds, "->live + "), callback.fetched.fewest)
    parts.tables, parts.rows = rows(w)
    parts.nearby = prefetches.nearby(w, parts.each, "fmi_$axis(kinds[member], slot)")
  end
  parts.prologue, parts.epilogue = table.concat(w.stale), table.concat(w.settlements, "; ")
  return fill(opening .. LOOP, parts)
end
