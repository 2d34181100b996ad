-- Writes the runner of a driver that has a form for vectors: see compile/vector/turns.lua.
local fill = require("formic.compile.emit.fill")
local state = require("formic.compile.emit.native.state")
local vectors = require("formic.compile.emit.native.vectors")

---@class formic.Writer
---@field lane_sources? table<formic.LaneColumn, string> The arrays that a block loads such columns from,
---@field lane_targets? table<formic.LaneColumn, string> and the places where it stores its lanes of them.

-- The turns of a block that has a doubt go singly. So do the rest, once that has happened too often.
local BLOCKS = [[
#if FMN_VECTORS
FMI_INLINE bool $name_block($name_state *state, const int64_t cell$parameters) {
  fmn_turn *turn = &state->turn;
  const int64_t x = 0, y = 0, z = 0, done = 0, edges = 0;
  $block
}
#endif
$opening
  uint32_t at = begin;
#if FMN_VECTORS
  fmn_turn *turn = &all.turn;
  if (*(volatile int32_t *)context->halt) return;
  $prologue
  end = end < $kind.kind->acting ? end : $kind.kind->acting;
  for (uint32_t doubted = 0; at + $lanes <= end && doubted <= 4 * $lanes + (at - begin) / 4; at += $lanes) {
    $arrays
    if (FMN_UNLIKELY(!$name_block(state, at$arguments))) {
      $name_singly(context, layer, at, at + $lanes);
      if (context->error.status) return;
      doubted += $lanes;
      continue;
    }
    for (int32_t lane = 0; lane < $lanes; lane++) { $deposits }
  }
#endif
  if (at < end) $name_singly(context, layer, at, end);
}
]]

local DEPOSIT = "if (%s >= 0) fmn_add_deposit(turn, at + lane, $site, $channel, %d, %s, %s, %s, %s);"

---@param w formic.Writer
---@param opening string Of a runner.
---@param destinations table<string, string> The arrays that a move writes, by axis.
---@return string source It calls the runner whose name ends in `_singly`.
return function(w, opening, destinations)
  local callback, rule = w.callback, assert(w.callback.vector)
  local kind = assert(callback.kind)
  local parts = { name = callback.name, lanes = rule.lanes, kind = state.kind(w, kind), arrays = "", deposits = "" }
  parts.opening, parts.parameters, parts.arguments = fill(opening, parts), "", ""
  local moves = callback.mode == "sequential" and w.effects:may("writes", "position", kind)
  parts.prologue = moves and parts.kind .. ".kind->index.valid = 0;" or ""
  w.lane_sources, w.lane_targets = { [rule.columns.id] = "turn->ids" }, {}
  for axis, array in pairs(destinations) do
    local column = rule.columns[axis]
    w.lane_sources[column] = state.coordinates(w, kind, axis)
    w.lane_targets[column] = ("(%s *)%s + cell"):format(column.row.ctype, array)
  end
  for _, outputs in ipairs(rule.deposits) do
    local lanes = {}
    for i, column in ipairs(outputs) do
      w.lane_targets[column], lanes[i] = column.name, column.name .. "[lane]"
      parts.arrays = ("%s %s %s[%d];"):format(parts.arrays, column.row.ctype, column.name, rule.lanes)
      parts.parameters = ("%s, %s *%s"):format(parts.parameters, column.row.ctype, column.name)
      parts.arguments = ("%s, %s"):format(parts.arguments, column.name)
    end
    local code = DEPOSIT:format(lanes[1], #lanes - 1, lanes[1], lanes[2], lanes[3] or "0", lanes[4] or "0")
    parts.deposits = parts.deposits .. w:fill(code, outputs.deposit)
  end
  parts.block = vectors(w)
  return fill(BLOCKS, parts)
end
