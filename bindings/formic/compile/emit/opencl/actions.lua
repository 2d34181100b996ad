-- How a kernel spells actions. A turn emits them as records, and an `apply` acts at once: see kernels/actions.cl.
local C = require("formic.base.ffi")
local array_fields = require("formic.compile.emit.opencl.array_fields")

local WIDEST_DEPOSIT, LAST_SUBJECT, LAST_SITE = 31, 2 ^ 8 - 1, 2 ^ 16 - 1

-- As in kernels/actions.cl.
local MOVE, MOVE_TO, SPAWN, SPAWN_AT, SOLID = 1, 2, 3, 4, 8

---One place in a layer that emits an action.
---@class formic.Emission
---@field op string
---@field stage integer
---@field where string
---@field site integer
---@field payload? integer How many numbers it carries.
---@field variant? integer What the kernels know of a move or a birth.
---@field kind? formic.KindDeclaration That moves, dies, is born or is aimed at.
---@field field? formic.FieldRef
---@field action? formic.ActionDeclaration
---@field channel? formic.ChannelDeclaration
---@field reason? string The code of a death's.

---@type table<string, formic.Spelling>
local spellings = {}

---@param w formic.Writer
---@param action formic.Instruction
---@param emission table Its `stage`, and what else is particular to it.
---@return string code The word that its records carry.
local function code_of(w, action, emission)
  local program, subject = w.program, (emission.kind or emission.channel or { number = 0 }).number
  emission.op, emission.where = emission.op or action.op, action.where
  local object = (emission.field or emission.action or { number = 0 }).number
  local key =
    table.concat({ emission.op, action.where, emission.variant or 0, emission.reason or 0, subject, object }, " ")
  emission.site = program:add("sites", key, { where = action.where, message = "" })
  if emission.site > LAST_SITE then
    w.refuse(action, "it is too large once its helper functions are written out", "split the layer in two")
  end
  program:add("emissions", key, emission)
  program.emitted[action] = program.emitted[action] or {}
  table.insert(program.emitted[action], emission)
  return ("%.0fu"):format(emission.site * 2 ^ 16 + subject * 2 ^ 8 + (emission.variant or 0) * 2 ^ 3 + emission.stage)
end

---@param w formic.Writer
---@param action formic.Instruction
---@return string code
local function refusal(w, action)
  return code_of(w, action, { op = "refuse", stage = C.FMK_SELVES })
end

---@param w formic.Writer
---@param action formic.Instruction
---@param template string Of a call that starts a record.
---@param first? integer The first of the operands that the record carries,
---@param place? integer and where it goes.
local function emit(w, action, template, first, place)
  w:leave_if(w:fill("(" .. template .. ") < 0", action), w:fill("$failed", action))
  for i = first or math.huge, #action do
    w:line("FMN_VALUE(%d) = %s;", (place or 0) + i - first, w:real(action[i]))
  end
end

function spellings.refuse(w, action)
  return w.callback.action and "0" or emit(w, action, ("fmn_emit(turn, %s)"):format(refusal(w, action)))
end

function spellings.move(w, move)
  local kind, cause = move.kind, move.relative and "FMK_BAD_MOVE" or "FMK_BAD_MOVE_TO"
  if w.callback.layer then
    local variant = move.relative and MOVE or MOVE_TO
    local code = code_of(w, move, { stage = C.FMK_SELVES, variant = variant, kind = kind, payload = #w.space.axes })
    return emit(w, move, ("fmn_emit_place(turn, %s, %s, %s, fmn_xyz($rp3))"):format(code, cause, kind.continuous))
  elseif kind.solid then
    local advice = "have the action set a field, and the entity move by it in its own turn"
    w.refuse(move, "an action moves a solid, to a cell that no claim can foretell", advice)
  end
  local blame = ("(fmn_blame_point(turn, %s, %d, fmn_xyz($rp3)), $failed)"):format(cause, kind.number)
  w:leave_if(w:fill(("!fmn_usable(%s, fmn_xyz($rp3))"):format(kind.continuous), move), w:fill(blame, move))
  return w:fill(("$2 && fmn_go(turn, %s, false, $1, $relative, fmn_xyz($rp3))"):format(w.program:points(kind)), move)
end

function spellings.die(w, death)
  local kind, slot, reason = death.victim or death.kind, death.victim and "$3" or "$1", death[#death]
  if w.callback.action then
    local party = kind == w.callback.kind and slot .. " != source" or "1"
    local noted = reason and (" && (turn->reasons[%s] = %s, 1)"):format(party, w:operand(reason)) or ""
    w.program.gives_reasons = w.program.gives_reasons or reason ~= false
    return w:fill(("$2 && fmn_mark_dead(%s, %s)%s"):format(w.program:built_in(kind, "flags"), slot, noted), death)
  end
  local varies = type(reason) == "table"
  local code = code_of(w, death, {
    stage = death.victim and C.FMK_ENTITIES or C.FMK_DEATHS,
    kind = kind,
    reason = varies and "(uint)FMN_VALUE(0)" or reason and w:operand(reason) or nil,
    payload = varies and 1 or 0,
  })
  local template = death.victim and "fmn_emit_at(turn, %s, $3)" or "fmn_emit(turn, %s)"
  emit(w, death, template:format(code), varies and #death or nil)
end
spellings.kill = spellings.die

function spellings.swap(w, swap)
  if swap.kind.solid ~= swap.partner.solid then
    local reason = "it swaps a solid with one that is not, whose cell no claim can foretell"
    w.refuse(swap, reason, "make both kinds solid, or neither")
  end
  if w.callback.action then
    local program, exchange = w.program, "$2 && !(%s[$3] & FMI_DEAD) && fmn_exchange(%s, $1, %s, $3)"
    local flags = program:built_in(swap.partner, "flags")
    return w:fill(exchange:format(flags, program:points(swap.kind), program:points(swap.partner)), swap)
  end
  local code = code_of(w, swap, { stage = C.FMK_ENTITIES, kind = swap.partner })
  emit(w, swap, ("fmn_emit_at(turn, %s, $3)"):format(code))
end

function spellings.spawn(w, birth)
  if w.callback.action then
    w.refuse(birth, "an action clones, so all must go one at a time", "set a field, and clone by it in a turn")
  end
  local young, variant = birth.young, (birth.at_parent and SPAWN or SPAWN_AT) + (birth.solid and SOLID or 0)
  local payload = array_fields.payload(w.callback.model, young)
  local code = code_of(w, birth, { stage = C.FMK_SELVES, variant = variant, kind = young, payload = payload })
  local place = birth.at_parent and "fmn_xyz(0, 0, 0)" or "fmn_xyz($rp3)"
  emit(
    w,
    birth,
    ("fmn_emit_birth(turn, %s, %s, %s)"):format(code, young.continuous, place),
    3 + #w.space.axes,
    #w.space.axes
  )
  array_fields.carry(w, birth)
end

function spellings.set_cell(w, change)
  local code = code_of(w, change, { stage = C.FMK_CELLS, field = change.field, payload = 1 })
  code = w.callback.model.space.wrap and code or ("$3 < 0 ? %s : %s"):format(refusal(w, change), code)
  emit(w, change, ("fmn_emit_at(turn, %s, $3)"):format(code), 4)
end
spellings.add_to_cell = spellings.set_cell

function spellings.increase(w, increase)
  if w.callback.action then
    w.refuse(increase, "an action adds to a global, so all must go one at a time", "add to a field, and sum that")
  end
  local sums, gains = w.program:bind("INCREASES", 0, "uint"), 2 * increase.field.number * C.FMI_SUM_DIGITS
  local format = "fmn_increase(%s + %d, %s + %d, %d, %s);"
  w:line(format, sums, gains, sums, gains + C.FMI_SUM_DIGITS, C.FMI_SUM_UNITS, w:real(increase[1]))
end

function spellings.perform(w, perform)
  local action = perform.action
  local stage = action.target == "self" and C.FMK_SELVES or action.kind and C.FMK_ENTITIES or C.FMK_CELLS
  local code = code_of(w, perform, { stage = stage, action = action, kind = action.kind, payload = #perform - 3 })
  emit(w, perform, ("fmn_emit_at(turn, %s, $3)"):format(code), 4)
end

function spellings.deposit(w, deposit)
  local channel, axes = deposit.channel, #w.space.axes
  if channel.radius >= WIDEST_DEPOSIT + 1 then
    w.refuse(deposit, ("it deposits with a radius over %d"):format(WIDEST_DEPOSIT), "let diffusion spread it instead")
  elseif channel.number > LAST_SUBJECT then
    w.refuse(deposit, "kernels deposit only on the first 256 channels", "declare this channel earlier")
  end
  local code = code_of(w, deposit, { stage = C.FMK_DEPOSITS, channel = channel, payload = channel.rally and axes or 1 })
  local missed = deposit.kind and not w.callback.model.space.wrap and refusal(w, deposit) or "0"
  emit(
    w,
    deposit,
    ("fmn_emit_deposit(turn, %s, %s, %s, fmn_xyz($rp1), fmn_xyz($rp%d))"):format(
      code,
      missed,
      channel.rally == true,
      axes + 1
    )
  )
end

return spellings
