-- How C spells errors, fields, draws, channels and paths.
local Writer = require("formic.compile.emit.writer")
local by_cell = require("formic.compile.emit.native.by_cell")
local events = require("formic.compile.emit.native.events")
local ir = require("formic.compile.ir.instructions")
local scalars = require("formic.compile.emit.scalars")
local state = require("formic.compile.emit.native.state")

---@type table<string, formic.Spelling>
local spellings = {
  id = "$kind.id[$1]",
  has_turn = "turn->source == $1 && turn->context->kind == $kind.kind",
  alive = "!($kind.flags[$1] & FMI_DEAD)",
  refused = "($kind.flags[$1] & FMI_REFUSED) != 0",
  population = "$kind.kind->live",
  draws_made = "turn->draws",
  redraw = "turn->draws = $1",
  unit_steps = "$1 >> 11",
  stop = "fmi_stop(turn->context)",
  significand = "__builtin_frexp($r1, (int[1]){0})",
  exponent = "$1 != 0 && fmn_finite($r1) ? __builtin_ilogb($r1) + 1 : 0",
  ldexp = "__builtin_ldexp($r1, $2)",
  path_step = "fmi_workspace_steps(turn->context, $path)[$1]",
  distances_goal = "fmi_distances_goal(fmi_workspace_paths(turn->context), $1)",
}

function spellings.fail(w, fail)
  if #fail == 1 then
    return state.fail_if(w, w:operand(fail[1]), fail, fail.parts[1])
  end
  local format, arguments = { "%s" }, { Writer.quote(fail.parts[1]) }
  for i = 2, #fail do
    local shown = ir.type_of(fail[i]) == "span" and w:operand(fail[i]) .. ".bytes"
      or ("FMI_SHOWN(%s)"):format(w:real(fail[i]))
    format[i], arguments[i] = "%s%s", shown .. ", " .. Writer.quote(fail.parts[i])
  end
  state.include(w, "src/backend/native/texts.h")
  local code = '(fmi_fail(&turn->context->error, FM_INVALID, "%s", %s), %s)'
  w:leave_if(
    w:operand(fail[1]),
    code:format(table.concat(format), table.concat(arguments, ", "), state.failure(w, fail))
  )
end

function spellings.find(w, find)
  state.include(w, "src/world/ids.h")
  local number = find.kind.number
  local run = state.pointer(w, "ids" .. number, "fmi_id_run", ("fmi_id_run_of(&world->kinds[%d])"):format(number))
  local whole = ("fmi_find_in_run($kind.kind, %s, $kind.flags, $1)"):format(run)
  return w:fill(ir.is_whole(find[1]) and whole or "fmi_whole($1) ? " .. whole .. " : FM_NONE", find)
end

function spellings.finally(w)
  w.exit = nil
  return "finally:"
end

function spellings.select(w, choice)
  if not choice.unpredictable or choice.type == "bool" then
    return scalars.select(w, choice)
  end
  local test, yes, no = unpack(choice) ---@type any, any, any
  if choice.type == "f64" and type(test) == "table" and test.op == "less" and yes ~= 0 and no ~= 0 then
    local extreme = test[1] == yes and test[2] == no and "lesser" or test[1] == no and test[2] == yes and "greater"
    if extreme then
      return w:fill("fmn_" .. extreme .. "($r2, $r3)", choice)
    end
  end
  return w:fill(choice.type == "f64" and "fmn_either_real($1, $2, $3)" or "fmn_either_int($1, $2, $3)", choice)
end

-- Under a predicate the operands may be anything, so these wrap round rather than overflow.
for name, operator in pairs({ add = "+", subtract = "-", multiply = "*" }) do
  spellings[name] = function(w, sum)
    return sum.predicate and w:fill("(uint64_t)$1 " .. operator .. " (uint64_t)$2", sum) or scalars[name](w, sum)
  end
end

function spellings.canonical(w, number)
  return w:fill(w.callback.mode == "cell" and "fmn_canonical($r1)" or "fmn_canonical_by_branch($r1)", number)
end

function spellings.draw(w, draw)
  local template = draw.predicate and "fmn_draw_if(turn, $of_entity, $predicate)" or "fmn_draw(turn, $of_entity)"
  return w:fill(template, draw)
end

function spellings.confine(w, at)
  return w:fill(at.type == "f64" and "fmi_confine($1, $size, $wrap, true)" or "fmi_confine_whole($1, $size, $wrap)", at)
end

function spellings.place(w, place)
  -- No such move keeps an index up.
  local stale = state.kind(w, place.kind) .. ".kind->index.valid = 0;"
  w.stale[#w.stale + 1], w.stale[stale] = not w.stale[stale] and stale or nil, true
  for i, axis in ipairs(w.space.axes) do
    w:line("%s[%s] = %s;", state.coordinates(w, place.kind, axis), w:operand(place[1]), w:operand(place[i + 1]))
  end
end

function spellings.poll(w, poll)
  state.fail_if(w, "*" .. state.pointer(w, "halt", "volatile int32_t *", "context->halt"), poll, "interrupted")
end

for _, name in ipairs({ "tick", "seed" }) do
  spellings[name] = function(w)
    return state.pointer(w, name, "int64_t", "world->" .. name)
  end
end

function spellings.parameter(w, parameter)
  local source = ("%s[%d]"):format(w.options.parameters, parameter.number)
  return state.pointer(w, "parameter" .. parameter.number, w:ctype(parameter.type), source)
end

function spellings.rock(w, rock)
  return state.pointer(w, "rock", "uint8_t *", "world->rock") .. w:fill("[$1]", rock)
end

---A coordinate keeps the width of its array, however small the space: narrowing it only adds conversions.
function spellings.position(w, position)
  local stored = state.coordinates(w, position.kind, position.axis) .. w:fill("[$1]", position)
  local ctype = position.kind.continuous and "double" or "int32_t"
  w:line("const %s %s = %s;", ctype, w:name(position), state.unpacked(w, position) or stored)
end

function spellings.argument(w, argument)
  local args = w.callback.whole and events.handled(w) .. "->args" or "turn->context->act.args"
  return ("%s[%d]"):format(args, argument.field.number)
end

function spellings.read(w, read)
  return state.unpacked(w, read) or state.array(w, read.field, read.op == "look") .. w:fill("[$1]", read)
end
spellings.look = spellings.read

function spellings.write(w, write)
  local ref, mode = write.field, w.callback.mode
  if write.predicate then
    return w:line("%s;", w:fill(state.masked_item(w, ref, "$1") .. " = $2", write))
  end
  by_cell.recount(w, ref.kind, w:operand(write[1]), "-1", ref)
  w:line("%s%s;", state.array(w, ref), w:fill("[$1] = $2", write))
  by_cell.recount(w, ref.kind, w:operand(write[1]), "1", ref)
  local row = ref.kind and ("(turn->context, %s.kind, %s"):format(state.kind(w, ref.kind), w:operand(write[1]))
  if state.may_mirror(ref) and mode ~= "parallel" then
    -- Only a count by the field builds its mirror.
    local built = (mode == "apply" or w.effects:may("looks", "field", ref)) and state.column(ref) .. ".mirror.built"
      or state.pointer(
        w,
        ("built_%d_%d"):format(ref.owner, ref.number),
        "bool",
        state.column(ref, "world") .. ".mirror.built"
      )
    w:line("if (FMN_UNLIKELY(%s)) fmi_mirror_write%s, &%s);", built, row, state.column(ref))
  end
  -- A search tree may be sorted by the field. The core sees to the writes of an `apply`.
  if ref.kind and (mode == "full" or mode == "sequential" and w.effects:may("looks", "field", ref)) then
    w:line("if (FMN_UNLIKELY(%s.watched)) fmi_watched_write%s);", state.column(ref), row)
  end
end

---@param w formic.Writer
---@param instruction formic.Instruction
---@param template string Of a number that is NaN on failure.
local function checked_number(w, instruction, template)
  local name = w:define(instruction, w:fill(template, instruction))
  state.fail_core_if(w, ("%s != %s"):format(name, name), instruction)
  w:define(instruction.results and instruction.results[1], "turn->context->second")
  w:define(instruction.results and instruction.results[2], "turn->context->third")
end

for _, name in ipairs({ "between", "uniform", "normal" }) do
  local template = "fmn_drew(turn, fmi_random_$op(fmn_core(turn), $r1, $r2))"
  if name ~= "normal" then
    template = "__builtin_expect(fmi_suits_$op($r1, $r2), 1) ? fmi_$op(fmn_draw(turn, $of_entity), $r1, $r2) : "
      .. template
  end
  spellings[name] = function(w, draw)
    local is_ahead = name == "normal" and w.callback.normals
    checked_number(w, draw, is_ahead and "fmn_normal(turn, $r1, $r2)" or template)
  end
end

for name in ("exponential poisson binomial gamma beta lognormal"):gmatch("%S+") do
  spellings[name] = function(w, draw)
    checked_number(w, draw, ("fmn_drew(turn, fm_$op(fmn_core(turn), %s))"):format(draw[2] and "$r1, $r2" or "$r1"))
  end
end

function spellings.random_empty(w, draw)
  local model = w.callback.model
  local obstacles = model.space.rock ~= nil
  for _, kind in ipairs(model.kinds) do
    obstacles = obstacles or kind.solid
  end
  return w:fill(("fmn_random_empty(turn, $of_entity, SPACE, %s)"):format(obstacles), draw)
end

function spellings.sample(w, read)
  local number, is_inside = read.channel.number, true
  for i, axis in ipairs(w.space.axes) do
    is_inside = is_inside and ir.within(read[i], 0, w.space.sizes[axis] - 1)
  end
  if is_inside and not read.channel.rally then
    -- A device makes the values stale only between layers.
    local source = ("FMI_LOAD(world->fields[%d].stale) ? 0 : world->fields[%d].values"):format(number, number)
    local values, name = state.pointer(w, "values" .. number, "const float *", source), w:name(read)
    w:line("double %s; if (__builtin_expect(%s != 0, 1))", name, values)
    local row = read[3] and "((int64_t)$3 * SPACE.height + (int64_t)$2)" or "(int64_t)$2"
    w:line("%s = %s[%s];", name, values, w:fill(row .. " * SPACE.width + (int64_t)$1", read))
    w:line("else { %s = %s;", name, w:fill("fmi_channel_sample(turn->context, $channel, $rp1)", read))
    state.fail_core_if(w, ("%s != %s"):format(name, name), read)
    return w:line("}")
  end
  state.include(w, "src/backend/native/channels.h")
  checked_number(w, read, ("fmn_sample(turn, $channel, SPACE, %s, $rp1)"):format(read.channel.rally or false))
end

function spellings.gradient(w, read)
  state.include(w, "src/backend/native/channels.h")
  local rock = w.callback.model.space.rock ~= nil
  checked_number(w, read, ("fmn_gradient(turn, $channel, SPACE, %s, $rp1)"):format(rock))
end

function spellings.channel_total(w, total)
  local code = "fmi_channel_total(turn->context, $channel)"
  checked_number(w, total, total.channel.rally and code or state.remembered(w, total, code))
end

---@param search formic.Instruction
---@return string code A pointer to the column of its costs, or a null one.
local function costs_of(search)
  return search.cost and "&" .. state.column(search.cost) or "0"
end

function spellings.downhill(w, downhill)
  local template = ("fmi_downhill(turn->context, &$column, %s, $rp1)"):format(costs_of(downhill))
  local step = w:temporary("i32", w:fill(template, downhill))
  state.fail_core_if(w, step .. " < 0", downhill)
  return step
end

function spellings.find_path(w, search)
  local way, template = w:name(), ("fmi_workspace_way(fmn_core(turn), $path, %s, $1, $2)"):format(costs_of(search))
  w:line("const fmi_way %s = %s;", way, w:fill(template, search))
  state.fail_core_if(w, way .. ".count < 0", search)
  w:define(search.results[1], way .. ".count")
  return way .. ".length"
end

function spellings.distances_begin(w, search)
  state.include(w, "src/world/workspace.h")
  w.scratch.ways = w.scratch.ways or 0
  state.fail_core_if(w, "!fmi_workspace_paths(turn->context)", search)
  return "fmi_distances_begin(fmi_workspace_paths(turn->context))"
end

function spellings.distances_fill(w, search)
  local template = ("fmi_distances_fill(turn->context, &$column, %s) < 0"):format(costs_of(search))
  state.fail_core_if(w, w:fill(template, search), search)
end

return spellings
