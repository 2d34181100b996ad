-- How C spells actions. Each does the common case in line, where it acts at once, and leaves the rest to the core.
local array_fields = require("formic.compile.emit.native.array_fields")
local array_rows = require("formic.compile.emit.array_rows")
local by_cell = require("formic.compile.emit.native.by_cell")
local fields = require("formic.compile.fields")
local ir = require("formic.compile.ir.instructions")
local state = require("formic.compile.emit.native.state")

---@type table<string, formic.Spelling>
local spellings = {}

---@param w formic.Writer
---@param action formic.Instruction
---@param template string Of what a verb in src/world/core.h gives.
local function finish(w, action, template)
  local outcome = w:temporary("i32", w:fill(template, action))
  state.fail_core_if(w, outcome .. " < 0", action)
  w:define(action, outcome .. " != 0")
end

---@param w formic.Writer
---@return boolean
local function buffers(w)
  return w.callback.mode == "parallel"
end

---@param w formic.Writer
---@param kind formic.KindDeclaration
---@return string arguments The kind, and its fmn_pending.
local function pending_of(w, kind)
  local name = "pending" .. kind.number
  local first, source = not w.pointers[name], ("fmn_pending_of(&world->kinds[%d])"):format(kind.number)
  local arguments = ("%s, &%s"):format(state.kind(w, kind), state.pointer(w, name, "fmn_pending", source))
  w.settlements[#w.settlements + 1] = first and ("fmn_settle(turn, %s)"):format(arguments) or nil
  return arguments
end

function spellings.refuse(w, action)
  if w.callback.mode == "sequential" then
    return w:fill("fmn_refuse($kind, $1, $predicate)", action)
  end
  finish(w, action, "fmi_refuse(fmn_core(turn), $kind.kind, $1)")
end

function spellings.move(w, move)
  local kind, axes, tests, quick = move.kind, w.space.axes, {}, nil
  local starts, aims, zeros = { "0", "0", "0" }, { "0", "0", "0" }, {}
  local core = ("$fmi_%s(fmn_core(turn), $kind.kind, $1, $ra3)"):format(move.relative and "move" or "move_to")
  for i, axis in ipairs(axes) do
    local operand, from =
      move[2 + i], move.started and "$" .. 2 + #axes + i or state.coordinates(w, kind, axis) .. "[$1]"
    local sure = ir.is_whole(operand) or kind.continuous and ir.range(operand)
    tests[#tests + 1] = not sure and (kind.continuous and "fmi_finite($%d)" or "fmi_whole($%d)"):format(2 + i) or nil
    -- Far out, the sum of doubles that the core takes is not that of integers.
    if move.relative and (move.single or not buffers(w)) and not ir.within(operand, -2 ^ 52, 2 ^ 52) then
      tests[#tests + 1] = ("fmn_abs($r%d) < 0x1p52"):format(2 + i)
    end
    starts[i], aims[i] = from, ("(int64_t)$%d%s"):format(2 + i, move.relative and " + " .. from or "")
    zeros[i] = ("$r%d * 0"):format(2 + i)
  end
  local way = table.concat(starts, ", ") .. ", " .. table.concat(aims, ", ")
  if move.single then
    quick = ("fmn_buffer_step(turn, SPACE, %s)"):format(way)
  elseif buffers(w) then
    -- One branch finds that all are finite.
    tests = kind.continuous and tests[2] and { table.concat(zeros, " + ") .. " == 0" } or tests
    quick = ("fmn_buffer_move(turn, SPACE, %s, $rp3)"):format(move.relative and "FMI_MOVE" or "FMI_MOVE_TO")
  elseif not kind.continuous and w.callback.mode ~= "apply" then
    local blind = not (move.tested or w.effects:may("reads", "occupancy") or w.effects:may("reads", "births", kind))
    quick = ("fmn_step(turn, $kind, KIND%d, $1, $2, %s, %s)"):format(kind.number, way, blind)
  end
  by_cell.around_move(w, move, function()
    finish(
      w,
      move,
      quick and tests[1] and ("%s ? %s : %s"):format(table.concat(tests, " && "), quick, core) or quick or core
    )
  end)
end

---@param w formic.Writer
---@param death formic.Instruction
---@param template string The kind and slot of the one that dies, whether it is killed, and the reason.
---@return boolean in_line Whether the core need not be asked.
local function begin_death(w, death, template)
  local reason, mode = death[#death], w.callback.mode
  if reason and not w.options.published then -- nobody listens on a page
    local outbox = state.pointer(w, "outbox", "const void *", "world->outbox")
    local text = type(reason) == "string" and w.quote(reason) or w:operand(reason) .. ".bytes"
    local post = ("if (fmn_seldom(%s) && $predicate) fmi_post_reason(fmn_core(turn), %s, "):format(outbox, template)
    w:line("%s%s);", w:fill(post, death), text)
  end
  local kind = death.victim or death.kind
  return not (death.solid or kind.has_events or kind.from or kind.links[1]) and (mode == "sequential" or mode == "full")
end

function spellings.die(w, death)
  by_cell.recount(w, death.kind, w:operand(death[1]), "-1")
  if begin_death(w, death, "$kind.kind, $1, false") then
    local noted = death.batched and ("fmn_note_death(%s, $1, $2 & $predicate)"):format(pending_of(w, death.kind))
    return w:fill(noted or "fmn_remove($kind, $1, $2)", death)
  end
  finish(w, death, "fmi_die(fmn_core(turn), $kind.kind, $1)")
end

function spellings.kill(w, death)
  by_cell.recount(w, death.victim, w:operand(death[3]), "-" .. w:operand(death[2]))
  local quick = begin_death(w, death, "$victim.kind, $3, true")
    and "__builtin_expect($2 && !($victim.flags[$3] & FMI_DEAD), 1) ? fmn_remove($victim, $3, true) : "
  finish(w, death, (quick or "") .. "fmi_kill(fmn_core(turn), $kind.kind, $1, $victim.kind, $3)")
end

---@param w formic.Writer
---@param action formic.Instruction
---@param first integer
---@param template string
---@return string template That runs with the operands from there on in the context.
local function with_values(w, action, first, template)
  local parts = {}
  for i = first, #action do
    parts[#parts + 1] = ("turn->context->values[%d] = %s, "):format(i - first, w:real(action[i]))
  end
  -- A birth or a user's action may depend on whether its source has moved, but one on an entity follows all moves.
  return (buffers(w) and not (action.action and action.action.kind) and "(fmn_release(turn, SPACE), " or "(")
    .. table.concat(parts)
    .. template
    .. ")"
end

function spellings.spawn(w, birth)
  local young, model, first = birth.young, w.callback.model, 3 + #w.space.axes
  local buffered = "fmi_buffer_values($core_from_here, FMI_SPAWN, %d, %d, 0) ? 1 : FMI_ERROR"
  local core = with_values(
    w,
    birth,
    first,
    not birth.kind and "$fmi_place($core_from_here, $young.kind, $ra3)"
      or birth.at_parent and buffers(w) and not array_rows.of_kind(model, young)[1] and buffered:format(
        young.number,
        #birth - first + 1
      )
      or birth.at_parent and "fmi_spawn($core_from_here, $kind.kind, $1, $young.kind)"
      or "$fmi_spawn_at($core_from_here, $kind.kind, $1, $young.kind, $ra3)"
  )
  local placed, add = true, "fmn_add(turn, $young, KIND%d, $2, $rp3)"
  for i, axis in ipairs(birth.at_parent and {} or w.space.axes) do
    local at = birth[2 + i]
    placed = placed and ir.within(at, 0, w.space.sizes[axis] - 1) and (young.continuous or ir.is_whole(at))
  end
  if birth.batched then
    local pending = pending_of(w, young)
    core = ("!$predicate ? 0 : fmn_settled(turn, %s, %s)"):format(pending, core)
    add = ("fmn_note_birth(turn, %s, KIND%%d, $predicate, $2, $rp3)"):format(pending)
  end
  if not placed and young.continuous and not birth.batched then
    placed, add = true, "!fmi_cube_inside(SPACE, $rp3) ? FM_NONE : " .. add
  end
  if placed and not buffers(w) and w.callback.mode ~= "apply" then
    local slot, stores = w:temporary("i32", w:fill(add:format(young.number), birth)), {}
    for i, ref in ipairs(fields.all(model, { sort = "entity", kind = young })) do
      local row = ("%s[%s]"):format(state.array(w, ref), slot)
      stores[i] = ref.field.shape and array_fields.deliver(w, ref, row, birth[first + i - 1]) .. ", "
        or ("%s = %s, "):format(row, w:operand(birth[first + i - 1]))
    end
    core = ("__builtin_expect(%s >= 0, 1) ? (%s1) : %s"):format(slot, table.concat(stores), core)
  end
  finish(w, birth, core)
  by_cell.after_birth(w, birth)
  w:define(birth.results and birth.results[1], w:fill("$young.kind->used - 1", birth))
end

---@param w formic.Writer
---@param change formic.Instruction
---@param place string
---@return string stored, string misfit The condition under which the core must do it instead.
local function sum_in_cell(w, change, place)
  local row, amount = change.field.row, change[4]
  if row.low and ir.is_whole(amount) and ir.within(amount, -2 ^ 40, 2 ^ 40) then
    local sum = w:temporary("i64", w:fill("(int64_t)" .. place .. " + $4", change))
    return sum, ("(%s < %s) | (%s > %s)"):format(sum, w:operand(row.low), sum, w:operand(row.high))
  end
  local sum = w:temporary("f64", w:fill(place .. " + $r4", change))
  if row.low then
    return ("(int64_t)%s"):format(sum), ("!fmi_fits(FM_I32, %s, %s, %s)"):format(w:real(row.low), w:real(row.high), sum)
  elseif row.overflow then
    return ("fmn_round_f32(%s)"):format(sum), ("fmn_overflows_f32(%s)"):format(sum)
  end
  return ("fmn_canonical(%s)"):format(sum), "0"
end

function spellings.set_cell(w, change)
  local adds, ref = change.op == "add_to_cell", change.field
  local core = adds and "fmi_cell_add($core_from_here" or "fmi_cell_set(fmn_core(turn)"
  core = ("%s, $3, %d, $r4)"):format(core, ref.number)
  if buffers(w) then
    local context = adds and "$core_from_here, FMI_ADD" or "fmn_core(turn), FMI_SET"
    return finish(
      w,
      change,
      ("FMN_UNLIKELY($3 < 0) ? %s : fmn_buffer_write(%s, %d, $3, $r4)"):format(core, context, ref.number)
    )
  end
  if change.predicate then
    local place = state.masked_item(w, ref, "$3")
    return finish(w, change, ("FMN_UNLIKELY($predicate & (($3 < 0) | !$2)) ? %s : (%s = $4, 1)"):format(core, place))
  end
  local place, stored, misfit = state.array(w, ref) .. "[$3 < 0 ? 0 : $3]", "$4", "0"
  if adds then
    stored, misfit = sum_in_cell(w, change, place)
  end
  finish(w, change, ("FMN_UNLIKELY(($3 < 0) | !$2 | %s) ? %s : (%s = %s, 1)"):format(misfit, core, place, stored))
end
spellings.add_to_cell = spellings.set_cell

function spellings.link(w, action)
  finish(w, action, with_values(w, action, 4, "fmi_link($core_from_here, $link.kind, $side, $1, $3)"))
  w:define(action.results[1], w:fill("$link.kind->used - 1", action))
end

function spellings.unlink(w, action)
  finish(w, action, "fmi_unlink(fmn_core(turn), $link.kind, $side, $1, $3)")
end

function spellings.swap(w, swap)
  finish(w, swap, ("fmi_swap_places(fmn_core(turn), $kind.kind, $1, %s.kind, $3)"):format(state.kind(w, swap.partner)))
end

function spellings.increase(w, increase)
  local core = w:fill(("fmi_increase(turn->context, %d, $r1)"):format(increase.field.number), increase)
  if not (buffers(w) or w.callback.mode == "cell") then
    state.fail_core_if(w, core .. " < 0", increase)
  elseif ir.is_whole(increase[1]) and ir.within(increase[1], -2 ^ 31, 2 ^ 31 - 1) then
    w:line("fmn_increase_by_whole(turn->context, %d, %s);", increase.field.number, w:operand(increase[1]))
  else
    w:line("%s;", core)
  end
end

function spellings.perform(w, action)
  local declared = action.action
  local core = ("fmn_apply(turn, %d, $kind.kind, $1, $3)"):format(declared.number)
  if buffers(w) then
    local op = declared.kind and "ENTITY" or declared.target:upper()
    local target = declared.kind and ("fmi_real_slot(%s.kind, $3)"):format(state.kind(w, declared.kind))
      or op == "SELF" and "turn->source"
      or "$3"
    core = ("fmn_emit(turn, FMI_ON_%s, %d, %d, %s)"):format(op, declared.number, #action - 3, target)
  end
  finish(w, action, with_values(w, action, 4, core))
end

function spellings.deposit(w, deposit)
  local rally, rock = deposit.channel.rally or false, w.callback.model.space.rock ~= nil
  local first = #w.space.axes + 1
  local code = ("fmi_deposit($core_from_here, $channel, $rp1, $rp%d)"):format(first)
  state.include(w, "src/backend/native/channels.h")
  if buffers(w) or w.callback.mode == "cell" then
    code = ("fmn_buffer_deposit(turn, $site, $channel, SPACE, %s, $rp1, $rp%d)"):format(rally, first)
  elseif not rally then
    local flags = deposit.kind and "$kind.flags" or "0"
    code = ("fmn_deposit(turn, $site, $channel, SPACE, %s, %s, $rp1, $r%d)"):format(rock, flags, first)
  end
  finish(w, deposit, code)
end

return spellings
