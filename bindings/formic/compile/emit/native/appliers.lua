-- Tells the core what an action's `apply` may change, so that it remembers no more than that to undo it. Where that is
-- only fields, it also writes a loop over buffered actions that undoes them itself: see fmi_applier in layout.h.
local effects = require("formic.compile.ir.effects")
local fill = require("formic.compile.emit.fill")
local ir = require("formic.compile.ir.instructions")
local state = require("formic.compile.emit.native.state")

local appliers = {}

-- In bytes. The core remembers a longer array, and of a list only the part that is in use.
local LONGEST_REMEMBERED = 256

local LOOP = [[
static uint32_t $name_all(fm_context *context, const fmi_action *const *actions, uint32_t count, uint64_t key) {
  $name_state all = $name_begin(context), *state = &all;
  for (uint32_t i = 0; i < count; i++) {
    const fmi_action *action = actions[i];
    if (FMN_UNLIKELY(action->op != FMI_ON_$op || action->what != $number)) return i;
    if (i + 6 < count) { const int32_t source = actions[i + 6]->source, target = actions[i + 6]->target; $fetches }
    const int32_t source = action->source, target = action->target;
    const int32_t x = fmi_cell_x(SPACE, target), y = fmi_cell_y(SPACE, target), z = fmi_cell_z(SPACE, target);
    if (fmn_begin_action(&all.turn, action, key, $sources, $targets)) {
      $remember
      const int32_t kept = $name_turn(state, $arguments);
      if (kept > 0) continue;
      $undo
      if (FMN_UNLIKELY(kept < 0)) return i;
    }
    fmi_note_refusal($sources.kind, source);
  }
  return count;
}
]]

---@param apply formic.Callback
---@return { party: string, field: formic.FieldRef }[] written
local function written_by(apply)
  local action, written, seen = assert(apply.action), {}, { source = {}, target = {} }
  local kinds = { source = apply.kind, target = action.kind or action.target == "self" and apply.kind or nil }
  ir.walk_all(apply, function(write)
    local field, row = effects.field_written_by(write)
    for i, party in ipairs(field and (field.kind or field.owner == "cell") and { "source", "target" } or {}) do
      local is_other = row and row == apply.inputs[i == 1 and "target" or "source"]
      if field and not is_other and field.kind == kinds[party] and not seen[party][field] then
        written[#written + 1], seen[party][field] = { party = party, field = field }, true
      end
    end
  end)
  return written
end

---@param apply formic.Callback
---@return boolean stays Whether it changes nothing but its parties' fields, no long array, and uses no event or link.
local function stays(apply)
  local all, strays = effects.of(apply.body), false
  if all.writes.events or all.reads.events then
    return false
  end
  ir.walk_all(apply, function(instruction)
    strays = strays or instruction.op == "increase" or instruction.op == "find_link"
  end)
  for _, write in ipairs(written_by(apply)) do
    if (write.field.field.stride or 0) > LONGEST_REMEMBERED then
      return false
    end
  end
  return not (strays or all:may("writes", "position") or all:may("writes", "deaths") or all:may("writes", "births"))
end

---@param w formic.Writer
---@param arguments string Of the turn.
---@return string source
function appliers.loop(w, arguments)
  local apply, remember, undo, mirrors, fetches = w.callback, {}, {}, {}, {}
  local action = assert(apply.action)
  if apply.may_bail_out or not stays(apply) then
    return ""
  end
  for i, write in ipairs(written_by(apply)) do
    local field, array, ctype = write.field, state.array(w, write.field), write.field.ctype
    remember[i] = ("%s old%d = %s[%s];"):format(ctype, i, array, write.party)
    undo[i] = ("%s[%s] = old%d;"):format(array, write.party, i)
    fetches[i] = ("fmn_fetch_rows(%s, sizeof *%s, 0, %s, 0, 0);"):format(array, array, write.party)
    if state.may_mirror(field) then
      local mirror, column =
        "if (%s.mirror.built) fmi_mirror_write(context, %s.kind, %s, &%s);", state.column(field, "context->world")
      mirrors[#mirrors + 1] = mirror:format(column, state.kind(w, field.kind), write.party, column)
    end
  end
  return fill(LOOP, {
    name = apply.name,
    arguments = arguments,
    op = action.kind and "ENTITY" or action.target:upper(),
    number = action.number,
    sources = state.kind(w, apply.kind),
    targets = action.kind and state.kind(w, action.kind) .. ".flags" or "0",
    fetches = table.concat(fetches, " "),
    remember = table.concat(remember, " "),
    undo = table.concat(undo, " ") .. table.concat(mirrors, " "),
  })
end

local DISPATCHER = [[
static uint32_t apply$number_all(fm_context *context, const fmi_action *const *actions, uint32_t count, uint64_t key) {
$cases  return 0;
}
]]

local INSTALLATION = [[
  action = &world->actions[$number];
  action->desc.apply = apply$number;
  action->compiled = $compiled;
  action->written[0] = $source;
  action->written[1] = $target;
  action->stays = $stays;
  action->apply_all = $stays ? apply$number_all : 0;
]]

---@param action formic.ActionDeclaration
---@param applies formic.Callback[] One for each kind of source.
---@return string source
---@return string statements For `fmn_install`.
function appliers.install(action, applies)
  local parts = { number = action.number, compiled = "0", source = "0", target = "0", stays = true, cases = "" }
  for _, apply in ipairs(applies) do
    if apply.kind.number < 64 and not apply.may_bail_out then
      parts.compiled = ("%s | 1ull << %d"):format(parts.compiled, apply.kind.number)
      parts.stays = parts.stays and stays(apply)
      local case = "%s  if (context->kind->number == %d) return %s_all(context, actions, count, key);\n"
      parts.cases = parts.stays and case:format(parts.cases, apply.kind.number, apply.name) or ""
      for _, write in ipairs(written_by(apply)) do
        parts[write.party] = ("%s | 1ull << %d"):format(parts[write.party], write.field.number)
      end
    end
  end
  return fill(DISPATCHER, parts), fill(INSTALLATION, parts)
end

return appliers
