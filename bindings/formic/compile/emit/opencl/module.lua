-- Puts a layer and its actions together as one OpenCL program, with the plan that the host runs it by.
local Arrays = require("formic.compile.emit.opencl.arrays")
local C = require("formic.base.ffi")
local Program = require("formic.compile.emit.opencl.program")
local Writer = require("formic.compile.emit.writer")
local array_rows = require("formic.compile.emit.array_rows")
local core = require("formic.core")
local effects = require("formic.compile.ir.effects")
local ffi = require("ffi")
local fields = require("formic.compile.fields")
local fill = require("formic.compile.emit.fill")
local operations = require("formic.compile.ir.operations")
local plan_stages = require("formic.compile.emit.opencl.stages")
local resolution = require("formic.compile.emit.opencl.resolution")
local types = require("formic.language.types")
local write = require("formic.compile.emit.opencl.callback")

local module = {}

-- OpenCL promises this much room for a kernel's arguments, of which kernels/turn.cl takes some buffers.
local ARGUMENT_BYTES, COMMON_BUFFERS = 1024, 22

---@class formic.LayerPlan An fmi_layer_plan as plain data.
---@field access? integer[]
---@field source? string
---@field [string] any

---@param name string
---@return string
local function kernel_file(name)
  return ffi.string(C.fmi_kernel_text("kernels/" .. name .. ".cl"))
end

---@return string
local function preamble()
  local lines, cases = {}, {}
  for i, name in ipairs({ "FMI_DEAD", "FMI_REFUSED", "FMI_REFUSED_NOW" }) do
    lines[i] = ("#define %s %d\n"):format(name, C[name])
  end
  for i, row in ipairs(types.list) do
    local name = "FM_" .. row.name:upper()
    lines[#lines + 1], cases[i] = ("#define %s %d\n"):format(name, C[name]), ("X(%s, %s)"):format(name, row.ctype)
  end
  lines[#lines + 1] = ("#define FMN_TYPES(X) %s\n"):format(table.concat(cases, " "))
  return table.concat(lines) .. kernel_file("types") .. core.read("src/backend/opencl/protocol.h")
end

---@return string source Of the kernels that are the same for every model.
function module.arrays_source()
  return preamble() .. kernel_file("arrays")
end

---A field that a turn writes while others look at it is kept in the turn, and then goes to the array's second buffer.
---An array field is written there from the start.
---@param program formic.KernelProgram
---@param callback formic.Callback
---@return formic.FieldRef[] swapped
local function choose_swapped(program, callback)
  local swapped = {}
  local turn = effects.of_those(callback, function(instruction)
    local is_total = instruction.source == "kind" or instruction.source == "cells" -- the host's, before the layer
    return not (operations[instruction.op].acts or is_total)
  end)
  local own = { sort = program.kind and "entity" or "cell", kind = program.kind }
  for _, ref in ipairs(fields.all(program.model, own)) do
    program.swapped[ref] = turn:may("writes", "field", ref) and turn:may("looks", "field", ref)
    swapped[#swapped + 1] = program.swapped[ref] and ref or nil
  end
  return swapped
end

local TURN = [[
FMN_INLINE void fmn_take_turn(fmn_turn *turn) {
  $place
  $loads
  if ($call < 0) fmn_report_failure(turn);
  $stores
  if (OWN_RECORDS) turn->tallies[turn->source] = turn->emitted << 8 | turn->stages;
}
]]

local CELL = "const int x = turn->number, line = get_global_id(1), y = DEEP ? line % HEIGHT : line, "
  .. "z = DEEP ? line / HEIGHT : 0; turn->number = turn->source = line * WIDTH + x;"

-- The turn of a cell that is at least `margin` from every edge is compiled apart: see passes/index_set_splitting.lua.
local CALLS = {
  drive = "turn->source < turn->frame.of.actors && $name(turn, turn->source)",
  cell = "$name(turn, turn->source, x, y, z, 0)",
  split = "(x >= $margin && y >= $margin && x < WIDTH - $margin && y < HEIGHT - $margin"
    .. " && (!DEEP || (z >= $margin && z < DEPTH - $margin))"
    .. " ? $name(turn, turn->source, x, y, z, 1) : $name(turn, turn->source, x, y, z, 0))",
}

---@param program formic.KernelProgram
---@param callback formic.Callback
---@param swapped formic.FieldRef[]
---@return string source
local function turn_source(program, callback, swapped)
  local kind, loads, stores = program.kind, {}, {}
  for i, ref in ipairs(swapped) do
    program.arrays:note(C.FMI_SWAPS, program.arrays:of_field(ref))
    local next = program:column(ref, "NEXT") .. "[turn->source]"
    local own = ref.field.shape and next or "turn->own" .. ref.number
    loads[i] = ("%s = %s[turn->source];"):format(own, program:column(ref))
    stores[i] = own ~= next and ("%s = %s;"):format(next, own) or ""
  end
  for _, near in ipairs(kind and not kind.from and program.nearby or {}) do
    program:note_position(assert(kind))
    loads[#loads + 1] = ("FMN_FETCH_AROUND(%s, %d)"):format(near.array, near.size)
  end
  for _, number in ipairs(kind and program:binds("STARTS", kind.number) and program.arrays.owned[kind.number] or {}) do
    loads[#loads + 1] = program:binds("ARRAY", number) and ("FMN_FETCH_ROW(turn->array%d)"):format(number) or nil
  end
  return fill(TURN, {
    place = kind and "if (turn->frame.of.listed) turn->source = turn->order[turn->number];" or CELL,
    call = fill(CALLS[kind and "drive" or callback.margin and "split" or "cell"], callback),
    loads = table.concat(loads, " "),
    stores = table.concat(stores, " "),
  })
end

-- The two kernels of a stage. Their numbers are those of src/backend/opencl/resident.h.
local STEPS = {
  [C.FMK_FREELY] = { [2] = "fmn_act_freely(turn, %d)" },
  [C.FMK_IN_CHAINS] = { "fmn_list_chains(turn, %d)", "fmn_follow_chain(turn, %d)" },
  [C.FMK_IN_ROUNDS] = { "fmn_take_round(turn, %d, true)", "fmn_take_round(turn, %d, false)" },
}

---@param stages formic.Stages
---@return string source
local function kernels(stages)
  local lines = {}
  local function add(number, work)
    lines[#lines + 1] = work and ("FMN_KERNEL(step%d, %s)"):format(number, work) or nil
  end
  for stage = 0, C.FMK_STAGES - 1 do
    for step = 1, 2 do
      local format = (STEPS[stages.ways[stage + 1]] or {})[step]
      add(2 * stage + step - 1, format and format:format(stage))
    end
  end
  for i, work in ipairs({ "take_turn", "list_births", "mark_birth", "bear" }) do
    add(2 * C.FMK_STAGES + i - 1, (i == 1 or stages.bears) and ("fmn_%s(turn)"):format(work) or nil)
  end
  return table.concat(lines, "\n")
end

local SETTINGS = [[
#define WIDTH $width
#define HEIGHT $height
#define DEPTH $depth
#define DEEP $deep
#define WRAP $wrap
#define HEXAGONS $hexagons
#define HAS_ROCK $rock
#define HAS_OBSTACLES $obstacles
#define KINDS $kinds
#define SCALARS $scalars
#define DRIVES $drives
#define OWN_KIND $kind
#define CONTINUOUS $continuous
#define SOLID $solid
#define MORTAL $mortal
#define OWN_RECORDS $records
#define POOLS $pools
#define SPREADS $spreads
#define MOST_MOVES $moves
#define OWN_ZS $zs
#define OWN_FIELDS $members
#define ARRAYS(X) $arrays
]]

---@param program formic.KernelProgram
---@param stages formic.Stages
---@param swapped formic.FieldRef[]
---@param mortal boolean Whether the layer's own kind is.
---@return string source
local function settings(program, stages, swapped, mortal)
  local space, kind, arrays, members = program.model.space, program.kind or {}, {}, {}
  for i, binding in ipairs(program.bindings) do
    arrays[i] = ("X(%s, %s)"):format(binding.ctype, binding.name)
  end
  for i, ref in ipairs(swapped) do
    members[i] = ref.field.shape and "" or ("%s own%d;"):format(ref.ctype, ref.number)
  end
  return fill(SETTINGS, {
    width = space.width,
    height = space.height,
    depth = space.depth or 1,
    deep = space.depth and 1 or 0,
    zs = program.own_zs or 0,
    wrap = space.wrap,
    hexagons = space.shape == "hex",
    rock = program.arrays.rock ~= nil,
    obstacles = program.arrays.blocked ~= nil,
    kinds = math.max(#fields.kinds(program.model), 1),
    scalars = math.max(#program.scalars, 1),
    drives = program.kind ~= nil,
    kind = kind.number or 0,
    continuous = kind.continuous == true,
    solid = kind.solid == true,
    mortal = mortal,
    records = stages.own_records,
    pools = stages.pools,
    spreads = stages.spreads == true,
    moves = stages.most_moves,
    members = table.concat(members, " "),
    arrays = table.concat(arrays, " "),
  })
end

---Raises a formic.Refusal if the layer cannot run on a device.
---@param callback formic.Callback A `together` driver or a cell rule.
---@param applies formic.Callback[] Of the actions that it performs.
---@return formic.LayerPlan
function module.plan(callback, applies)
  local program, all, kind = Program.new(callback), Arrays.effects_of(callback, applies), callback.kind
  local arrays, mortal, swapped = program.arrays, all.writes.deaths or {}, choose_swapped(program, callback)
  local code, actions = { write(callback, program) }, {}
  for i, apply in ipairs(applies) do
    code[i + 1], actions[i] = write(apply, program), apply.action.number
  end
  local plan = plan_stages(program, callback, applies) --[[@as table]]
  code[#code + 1] = turn_source(program, callback, swapped)
  for _, apply in ipairs(applies) do
    code[#code + 1] = resolution.apply(program, apply, mortal)
  end
  code[#code + 1] = resolution.dispatch(program)

  arrays:note_writes(all.writes, C.FMI_SHIFTS, C.FMI_GROWS)
  arrays:note(C.FMI_READS, all.reads.occupancy and arrays.blocked)
  if kind then
    arrays:note(C.FMI_READS, arrays:built_in(kind, "id"))
    arrays:note(plan.refuses and C.FMI_WRITES or 0, arrays:built_in(kind, "flags"))
  end
  if kind and not kind.from and callback.model.space.depth then -- its x and y are among every kernel's arguments
    program.own_zs = program:bind("ARRAY", arrays:built_in(kind, "z"), kind.continuous and "double" or "int")
  end
  local frame = ffi.sizeof("fmk_frame") + ffi.sizeof("fmk_census") * math.max(#fields.kinds(callback.model), 1)
  if frame + 8 * (COMMON_BUFFERS + #program.bindings + math.max(#program.scalars, 1)) > ARGUMENT_BYTES then
    local reason = "its fields, globals and kinds are more than a kernel's arguments can hold"
    Writer.refuse(callback, reason, "split the layer in two")
  end

  plan.source = table.concat({
    preamble(),
    array_rows.types(callback.model),
    settings(program, plan, swapped, mortal[kind] == true),
    program.uses_maths and core.read("src/base/maths_tables.h") .. core.read("src/base/maths_portable.h") or "",
    core.read("src/base/random.h"),
    program.uses_maths and core.read("src/base/distributions.h") or "",
    kernel_file("numbers"),
    kernel_file("space"),
    kernel_file("turn"),
    kernel_file("queries"),
    kernel_file("slopes"),
    kernel_file("actions"),
    table.concat(code),
    kernel_file("footprint"),
    kernel_file("resolve"),
    kernels(plan),
  }, "\n")
  plan.access, plan.bindings, plan.scalars, plan.sites = arrays.bits, program.bindings, program.scalars, program.sites
  plan.actions, plan.guesses, plan.constants = actions, program.guesses, program.constants
  plan.reports = all.fails or all.writes.output ~= nil
  return plan
end

return module
