-- Writes the code that carries out each action of a layer, for kernels/resolve.cl to call.
local C = require("formic.base.ffi")
local array_fields = require("formic.compile.emit.opencl.array_fields")
local effects = require("formic.compile.ir.effects")
local fields = require("formic.compile.fields")
local fill = require("formic.compile.emit.fill")
local types = require("formic.language.types")

local resolution = {}

local TARGET = "turn->targets[turn->record]"

---@param program formic.KernelProgram
---@param kind formic.KindDeclaration
---@param slot string
---@param reason? string The site that holds it.
---@return string code The end of a death.
local function bury(program, kind, slot, reason)
  program.arrays:note(C.FMI_WRITES, program.arrays:built_in(kind, "flags"))
  local cell = kind.solid and ("fmn_cell_under(fmn_point_of(%s, %s))"):format(program:points(kind), slot)
  local code = ("fmn_count_death(turn, %d, %s)"):format(kind.number, cell or -1)
  if not reason then
    return code
  end
  local reasons, ids = program:bind("DEATH_REASONS", 0, "fmk_death_reason"), program:built_in(kind, "id")
  return ("(fmn_record_reason(turn, %s, %s[%s], %s), %s)"):format(reasons, ids, slot, reason, code)
end

---@type table<string, fun(program: formic.KernelProgram, emission: formic.Emission): string> Each gives statements.
local CASES = {}

function CASES.refuse()
  return "return 0;"
end

function CASES.move()
  return "return fmn_go(turn, fmn_own_points(turn), SOLID, turn->source, fmn_op_of(code) == FMN_MOVE, "
    .. "fmn_carried_point(turn));"
end

function CASES.kill(program, emission)
  local slot, kind = emission.op == "kill" and TARGET or "turn->source", assert(emission.kind)
  local flags = program:built_in(kind, "flags")
  return ("return fmn_mark_dead(%s, %s) && %s;"):format(flags, slot, bury(program, kind, slot, emission.reason))
end
CASES.die = CASES.kill

function CASES.swap(program, emission)
  local kind = assert(emission.kind)
  return ("return fmn_swap(turn, %s, %s, %s);"):format(program:built_in(kind, "flags"), program:points(kind), TARGET)
end

function CASES.spawn(program)
  program:note_position(program.kind)
  return "return fmn_reserve_birth(turn, code);"
end

function CASES.set_cell(program, emission)
  local ref = assert(emission.field)
  return ("%s[%s] = %s; return 1;"):format(program:column(ref), TARGET, program.stored(ref, "FMN_VALUE(0)"))
end

function CASES.add_to_cell(program, emission)
  local ref, row = assert(emission.field), emission.field.row
  local cell = ("%s[%s]"):format(program:column(ref), TARGET)
  local misfits = row.low and ("!(sum >= %.1f && sum <= %.1f && fmn_whole(sum))"):format(row.low, row.high)
    or row.overflow and "fmn_overflows_f32(sum)"
  local value = row.low and "sum" or row.overflow and "fmn_round_f32(sum)" or "fmn_canonical(sum)"
  local site = program:site({ where = emission.where }, { "", types.misfit(ref.field, nil, row.overflow, "") })
  local format =
    "const double sum = FMN_VALUE(0) + %s; if (%s) return fmn_fail(turn, %d, sum, 0, 0); %s = %s; return 1;"
  return format:format(cell, misfits or "false", site, cell, program.stored(ref, value))
end

function CASES.deposit(program, emission)
  local values = program:bind("DEPOSITS", emission.channel.number, "float")
  local parts, failures = emission.channel.rally and #program.axes or 1, {}
  for i = 0, parts - 1 do
    failures[i + 1] = ("fmn_add_share(turn, %s + %d * place + %d, FMN_VALUE(%d) * part) < 0"):format(
      values,
      parts,
      i,
      i
    )
  end
  return ("return %s ? -1 : 1;"):format(table.concat(failures, " || "))
end

function CASES.perform(_, emission)
  return ("return fmn_apply%d(turn, %s);"):format(emission.action.number, TARGET)
end

---@param program formic.KernelProgram
---@param kind formic.KindDeclaration
---@return string statements That write a newborn's row.
local function deliver(program, kind)
  local lines = {
    ("const fmk_census census = turn->frame.kinds[%d];"):format(kind.number),
    "if (before >= census.room) return false; const uint slot = census.used + before;",
    ("%s[slot] = turn->frame.of.next_id + turn->number;"):format(program:built_in(kind, "id")),
    ("%s[slot] = 0;"):format(program:built_in(kind, "flags")),
    ("fmn_put(%s, slot, fmn_carried_point(turn));"):format(program:points(kind)),
  }
  for i, ref in ipairs(fields.all(program.model, { sort = "entity", kind = kind })) do
    lines[#lines + 1] = ref.field.shape and array_fields.deliver(program, ref)
      or ("%s[slot] = %s;"):format(
        program:column(ref),
        program.stored(ref, ("FMN_VALUE(%d)"):format(#program.axes + i - 1))
      )
  end
  return table.concat(lines, " ") .. " return true;"
end

local DISPATCH = [[
FMN_INLINE int fmn_carry_out(fmn_turn *turn, uint stage, uint code, int place, double part) {
  switch (fmn_site_of(code)) {
$acts  }
  return 1;
}
FMN_INLINE double fmn_radius_of(uint code) {
  switch (fmn_site_of(code)) {
$radii  }
  return 0;
}
FMN_INLINE bool fmn_write_birth(fmn_turn *turn, uint code, uint before) {
  switch (fmn_site_of(code)) {
$births  }
  return true;
}
]]

---@param program formic.KernelProgram
---@return string source
function resolution.dispatch(program)
  local cases = { acts = "", radii = "", births = "" }
  for _, emission in ipairs(program.emissions) do
    local function add(list, format, ...)
      cases[list] = ("%s  case %d: { %s }\n"):format(cases[list], emission.site, format:format(...))
    end
    add("acts", "if (stage != %d) break; %s", emission.stage, CASES[emission.op](program, emission))
    if emission.channel then
      add("radii", "return %a;", emission.channel.radius)
    elseif emission.op == "spawn" then
      add("births", "%s", deliver(program, emission.kind))
    end
  end
  return fill(DISPATCH, cases)
end

local APPLY = [[
FMN_INLINE int fmn_apply$number(fmn_turn *turn, const int target) {
  const int source = turn->source;
  if ($gone) return 0;
  $saves
  const int result = $name(turn, source, target, fmn_cell_x(target), fmn_cell_y(target), fmn_cell_z(target));
  if (result == 0) { $undoes }
  if (result > 0) { $burials }
  return result;
}
]]

---@param program formic.KernelProgram
---@param apply formic.Callback
---@param mortal table<formic.KindDeclaration, boolean> The kinds that may die in this layer.
---@return string source A function that applies an action, and undoes it if it declines.
function resolution.apply(program, apply, mortal)
  local action, all, saved = assert(apply.action), effects.of(apply.body), 0
  all.writes.anything = nil -- a swap names all that it touches too
  local parts = { number = action.number, name = apply.name, saves = "", undoes = "", burials = "" }
  for party, slot in ipairs({ "source", action.target ~= "self" and "target" or nil }) do
    local kind = party == 1 and apply.kind or action.kind
    local function save(ctype, array)
      saved = saved + 1
      parts.saves = ("%sconst %s before%d = %s[%s]; "):format(parts.saves, ctype, saved, array, slot)
      parts.undoes = ("%s%s[%s] = before%d; "):format(parts.undoes, array, slot, saved)
    end
    for _, ref in ipairs(fields.all(program.model, { sort = kind and "entity" or "cell", kind = kind })) do
      if all:may("writes", "field", ref) then
        array_fields.check_saved(ref, apply)
        save(ref.ctype, program:column(ref))
      end
    end
    if kind and all:may("writes", "position", kind) then
      for _, axis in ipairs(program.axes) do
        save(kind.continuous and "double" or "int", program:built_in(kind, axis))
      end
    end
    if kind and all:may("writes", "deaths", kind) then
      local flags, once = program:built_in(kind, "flags"), party == 2 and kind == apply.kind and "target != source && "
      local burial = bury(program, kind, slot, program.gives_reasons and ("turn->reasons[%d]"):format(party - 1) or nil)
      save("uchar", flags)
      parts.burials = ("%sif (%s%s[%s] & FMI_DEAD) %s; "):format(parts.burials, once or "", flags, slot, burial)
    end
  end
  parts.gone = mortal[action.kind] and program:built_in(action.kind, "flags") .. "[target] & FMI_DEAD" or "false"
  return fill(APPLY, parts)
end

return resolution
