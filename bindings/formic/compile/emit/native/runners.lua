-- Writes a callback's turn, and the loop by which the core has it take many.
local appliers = require("formic.compile.emit.native.appliers")
local drivers = require("formic.compile.emit.native.drivers")
local fill = require("formic.compile.emit.fill")
local rotas = require("formic.compile.emit.native.rotas")
local vectors = require("formic.compile.emit.native.vectors")

local TURN = [[
FMI_INLINE int32_t $name_turn($name_state *state$parameters) {
  fmn_turn *turn = &state->turn;
  int32_t status = 1;
  $body
  return status;
}
]]

local RUNNER = [[
static void $name(fm_context *context, const fmi_layer *layer, uint32_t begin, uint32_t end) {
  $name_state all = $name_begin(context), *state = &all;
]]

local ALONE = RUNNER .. "  $name_turn(state);\n}\n"

-- The rows are numbered through all the planes, of which a space without a depth has one.
local ROW = "y = $deep ? line % $height : line, z = $deep ? line / $height : 0"

-- A row is walked as a border, an interior and a border. Without a margin it is all interior.
local CELLS = RUNNER
  .. [[
  for (uint32_t at = begin; at < end && !*(volatile int32_t *)context->halt;) {
    const int32_t line = at / $width, $place, row = line * $width, stop = end - row < $width ? end - row : $width;
    const int32_t left = $amid ? $margin : $width;
    const int32_t right = stop < $width - $margin ? stop : $width - $margin;
    for (int32_t next = at - row; next < stop;) {
      if (next >= left && next < right) {
        $independent
        for (int32_t x = next; x < right; x++) {
          const int32_t cell = row + x, interior = 1;
          $take
        }
        next = right;
      } else if ($margin) {
        const int32_t x = next++, cell = row + x, interior = 0;
        $take
      }
    }
    at = row + stop;
  }
}
]]

local SINGLE_CELLS = RUNNER
  .. [[
  const uint32_t *order = context->order;
  fmn_turn *turn = &all.turn;
  $prologue
  for (uint32_t first = begin; first < end && !*(volatile int32_t *)context->halt; first += FMN_POLL) {
    const uint32_t stop = end - first < FMN_POLL ? end : first + FMN_POLL;
    for (uint32_t at = first; at < stop; at++) {
      const uint32_t index = $index;
      const int32_t cell = index, x = index % $width, line = index / $width, $place;
      fmn_take(turn, cell, 0, 0);
      if (FMN_UNLIKELY($name_turn(state, $arguments) < 0)) goto done;
    }
  }
done:
  $epilogue;
}
]]

local FLAT_CELLS = RUNNER
  .. [[
  for (uint32_t at = begin; at < end && !*(volatile int32_t *)context->halt; at += FMN_POLL) {
    const int32_t stop = end - at < FMN_POLL ? end : at + FMN_POLL, x = 0, y = 0, z = 0, interior = 1;
    $independent
    for (int32_t cell = at; cell < stop; cell++) { $take }
  }
}
]]

-- A block at the edge of a row loads past that edge, which the first row and the last do not allow. So in the rows near
-- them, the cells at the edges go singly, as do those of a block that has a doubt. A rule that never asks where it is
-- sees all the cells as one row.
local BLOCKS = [[
#if FMN_VECTORS
$forms
static __attribute__((noinline)) bool $name_singly(fm_context *context, int32_t line, int32_t from, int32_t to) {
  $name_state all = $name_begin(context), *state = &all;
  const int32_t $place;
  for (int32_t x = from; x < to; x++) {
    const int32_t cell = line * $width + x;
    fmn_take(&all.turn, cell, 0, 0);
    if ($often && x >= $margin && x < $width - $margin && $amid) {
      const int32_t interior = 1;
      if (FMN_UNLIKELY($name_turn(state, $arguments) < 0)) return false;
    } else {
      const int32_t interior = 0;
      if (FMN_UNLIKELY($name_turn(state, $arguments) < 0)) return false;
    }
  }
  return true;
}
]] .. RUNNER .. [[
  for (uint32_t at = begin; at < end && !*(volatile int32_t *)context->halt;) {
    const int64_t line = at / $row, $place, row = line * $row, stop = end - row < $row ? end - row : $row;
    const bool inner = $inner, ends = $ends;
    $rows
    const int64_t left = ends ? $reach : 0, right = stop < $row - left ? stop : $row - left;
    const int64_t last = (right < $row - $reach ? right : $row - $reach) - $lanes;
    int64_t x = at - row;
    if (right - (x > left ? x : left) >= $lanes) {
      if (x < left && !$name_singly(context, line, x, left)) return;
      for (x = x > left ? x : left; x < right;) {
        if (inner && x >= $reach) {
          while (x <= last && $name_block(state, row + x, x, y, z, 0, 0)) x += $lanes;
          if (x == right) break;
        }
        const int64_t from = x < right - $lanes ? x : right - $lanes;
        const bool taken = $name_block(state, row + from, from, y, z, x - from, FMN_ANY_EDGE);
        if (!taken && !$name_singly(context, line, x, from + $lanes)) return;
        x = from + $lanes;
      }
    }
    if (x < stop && !$name_singly(context, line, x, stop)) return;
    at = row + stop;
  }
}
#else
$scalar#endif
]]

-- The rows of a cube are so short that their ends are much of the work. This takes the whole rows that follow in a
-- plane, with code for each end, and stops at the first doubt.
local WHOLE_ROWS = [[
if (inner && at == row) {
  for (int64_t next = y; ; next++) {
    const int64_t y = next, first = at;
    if (!($inner) || $ends || end - at < $row || !$name_block(state, first, 0, y, z, 0, FMN_LEFT)) break;
    int64_t x = $lanes;
    for (; x <= $row - $reach - $lanes; x += $lanes) {
      if (FMN_UNLIKELY(!$name_block(state, first + x, x, y, z, 0, 0))) break;
    }
    if (x > $row - $reach - $lanes) {
      for (int64_t from; x < $row; x = from + $lanes) {
        from = x < $row - $lanes ? x : $row - $lanes;
        if (FMN_UNLIKELY(!$name_block(state, first + from, from, y, z, x - from, FMN_RIGHT))) break;
      }
    }
    at = first + x;
    if (x < $row) break;
  }
  if (at != row) continue;
}
]]

-- With fewer, that code would save less than it takes to compile.
local MANY_CELLS = 2 ^ 15

-- The same where each is one block. Its further lanes stay among this thread's cells, since others write theirs.
local NARROW_ROWS = [[
if (at == row) {
  for (int64_t next = y; next < SPACE.height && end - at >= $lanes; next++, at += $row) {
    const int64_t y = next;
    if ($ends) break;
    if (FMN_UNLIKELY(!($inner ? $name_block(state, at, 0, y, z, 0, FMN_LEFT | FMN_RIGHT)
                              : $name_block(state, at, 0, y, z, 0, FMN_ANY_EDGE)))) break;
  }
  if (at != row) continue;
}
]]

local FORM = [[
FMI_INLINE bool $name_$form($name_state *state, const int64_t cell, const int64_t x, const int32_t y,
                            const int32_t z, const int64_t done, const int edges) {
  fmn_turn *turn = &state->turn;
  $body
}
]]

---@param w formic.Writer
---@param rule formic.VectorRule
---@return string source Of the function that takes a block, and gives whether it could.
local function forms(w, rule)
  local name, body, idle = w.callback.name, vectors(w), ""
  if rule.interior ~= rule then
    body = ("if (!edges) {\n%s\n}\n%s"):format(vectors(w, rule.interior), body)
  end
  if rule.idle then
    idle = fill(FORM, { name = name, form = "idle", body = vectors(w, rule.idle) })
    body = ("if (%s_idle(state, cell, x, y, z, done, edges)) return true;\n%s"):format(name, body)
  end
  return idle .. fill(FORM, { name = name, form = "block", body = body })
end

local TAKE_CELL = "fmn_take(&all.turn, cell, 0, 0); if (FMN_UNLIKELY($name_turn(state, $arguments) < 0)) return;"

local APPLY = [[
static bool $name(fm_context *context, const fm_act *act) {
  $name_state all = $name_begin(context);
  const int32_t source = act->source.slot, target = act->cell < 0 ? act->target.slot : act->cell;
  const int32_t x = fmi_cell_x(SPACE, target), y = fmi_cell_y(SPACE, target), z = fmi_cell_z(SPACE, target);
  const int32_t kept = $name_turn(&all, $arguments);
  context->draws = all.turn.draws;
  return kept > 0;
}
]]

local BY_MODE = { full = ALONE, measure = ALONE, cell = CELLS, sequential = SINGLE_CELLS, apply = APPLY }

---@param space formic.Space
---@param template string A test of an `$axis`, with its `$size` and `$margin`.
---@param margins table<string, integer>
---@return string condition Whether it holds for each axis but x.
local function of_row(space, template, margins)
  local tests = {}
  for i, axis in ipairs({ unpack(space.axes, 2) }) do
    tests[i] = fill(template, { axis = axis, size = space.sizes[axis], margin = margins[axis] })
  end
  return table.concat(tests, " && ")
end

local AMID = "$axis >= $margin && $axis < $size - $margin"

---@param space formic.Space
---@param rule formic.VectorRule
---@return string condition Whether the blocks of a row may load from beyond the first cell or the last.
local function at_end(space, rule)
  local overhang = rule.narrow and math.ceil(rule.lanes / space.width) or 1
  local rows = ("(y <= %d || y >= %d)"):format(rule.margin.y, space.height - rule.margin.y - overhang)
  return space.depth and ("%s && (z <= %d || z >= %d)"):format(rows, rule.margin.z, space.depth - rule.margin.z - 1)
    or rows
end

---@param w formic.Writer
---@return string source
return function(w)
  local callback, space = w.callback, w.space
  local parts = { name = callback.name, width = space.width, parameters = "" }
  parts.place = fill(ROW, { deep = space.sizes.z and 1 or 0, height = space.height })
  for _, name in ipairs(w:input_names()) do
    parts.parameters = ("%s, const %s %s"):format(parts.parameters, w:ctype(callback.inputs[name].type), name)
  end
  parts.arguments = table.concat(w:input_names(), ", ")
  for _, instruction in ipairs(callback.body) do
    w.exit = instruction.op == "finally" and "{ status = %s; goto finally; }" or w.exit
  end
  if callback.inputs.self or callback.inputs.member then
    local driver = (callback.inputs.self and drivers or rotas)(w, parts, RUNNER)
    return fill(TURN, parts) .. driver
  end
  parts.body, parts.take = w:body(callback.body), fill(TAKE_CELL, parts)
  parts.index = callback.layer and callback.layer.order == "shuffled" and "order[at]" or "at"
  parts.prologue, parts.epilogue = table.concat(w.stale), table.concat(w.settlements, "; ")
  parts.margin, parts.independent = callback.margin or 0, callback.independent and "FMN_INDEPENDENT" or ""
  parts.amid = of_row(space, AMID, { y = parts.margin, z = parts.margin })
  parts.scalar = fill(callback.flat and FLAT_CELLS or BY_MODE[callback.mode], parts)
  local rule = callback.vector
  if not rule then
    return fill(TURN, parts) .. parts.scalar .. (callback.mode == "apply" and appliers.loop(w, parts.arguments) or "")
  end
  parts.forms, parts.often = forms(w, rule), rule.only_idle and 1 or 0
  parts.lanes, parts.reach = rule.lanes, rule.margin.x
  parts.inner, parts.ends = of_row(space, AMID, rule.margin), at_end(space, rule)
  parts.row = callback.flat and rule.flat and space.cells or space.width
  local has_sides = parts.reach <= math.min(parts.lanes, space.width - parts.lanes)
  local is_cube = space.depth and space.cells >= MANY_CELLS and not rule.flat
  parts.rows = fill(rule.narrow and NARROW_ROWS or is_cube and has_sides and WHOLE_ROWS or "", parts)
  return fill(TURN .. BLOCKS, parts)
end
