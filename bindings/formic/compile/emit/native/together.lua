-- Works out what the core may assume of a `together` driver: see fmi_footprint in src/world/layout.h.
local effects = require("formic.compile.ir.effects")
local fields = require("formic.compile.fields")
local ir = require("formic.compile.ir.instructions")
local operations = require("formic.compile.ir.operations")

---@class formic.Footprint
---@field moves "FMI_MOVES_BUFFERED"|"FMI_MOVES_IN_PLACE"|"FMI_MOVES_ASIDE"
---@field sortable boolean
---@field queries_own boolean Whether it may use the index of its own kind.
---@field in_blocks boolean Whether a form for vectors may be used. It neither buffers moves nor counts actions, and
---takes the turns by slot.
---@field statement string That tells `layer`.

---@param block formic.Block
---@param known table<formic.Function, number>
---@return number most The actions that it can emit.
local function most_actions(block, known)
  local most = 0
  for _, instruction in ipairs(block) do
    local callee, inner = instruction.callee, 0
    if callee and not known[callee] then
      known[callee] = effects.of(callee.body).acts and math.huge or 0 -- for a call of itself
      known[callee] = most_actions(callee.body, known)
    end
    for _, nested in ipairs(instruction.blocks or {}) do
      inner = math.max(inner, most_actions(nested, known))
    end
    inner = inner > 0 and instruction.op ~= "if" and math.huge or inner
    most = most + inner + (callee and known[callee] or operations[instruction.op].acts and 1 or 0)
  end
  return most
end

---A move that is never buffered is not counted either, so the layer's budget must be out of reach.
---@param callback formic.Callback
---@return boolean
local function is_within_budget(callback)
  local capacity = callback.kind.capacity
  local budget = callback.layer.actions or math.min((4 + #callback.model.channels) * capacity, 2 ^ 30)
  return most_actions(callback.body, {}) * capacity <= budget
end

---@param instruction formic.Instruction
---@return boolean by_slot Whether it relies on its kind lying in order of id.
local function goes_by_slot(instruction)
  return instruction.op == "find"
    or instruction.op == "nth_living"
    or instruction.source == "kind" and instruction.fold ~= "count"
end

---@param turns formic.Effects
---@param refs formic.FieldRef[]
---@return string bits
local function columns_used(turns, refs)
  local bits = "0"
  for _, ref in ipairs(refs) do
    if turns:may("reads", "field", ref) or turns:may("looks", "field", ref) or turns:may("writes", "field", ref) then
      bits = ("%s | 1ull << %d"):format(bits, ref.number)
    end
  end
  return bits
end

---@param callback formic.Callback
---@return formic.Footprint
return function(callback)
  local kind, seen = assert(callback.kind), { search = false, id = false, poll = false }
  ir.walk_all(callback, function(instruction)
    seen[instruction.op] = seen[instruction.op] or (instruction.kind or kind) == kind
    seen.by_slot = seen.by_slot or instruction.link or instruction.kind == kind and goes_by_slot(instruction)
    local tallied = instruction.method == "tally" and instruction.fold == "count"
    seen.search = seen.search or instruction.kind == kind and instruction.source ~= nil and not tallied
  end)
  -- Actions wait for the end of the layer, and a population is no way to reach an entity.
  local turns = effects.of_those(callback, function(instruction)
    return not operations[instruction.op].acts and instruction.op ~= "population"
  end)
  -- Work that LuaJIT may have to do again is left as LuaJIT would do it.
  local plain = kind.solid or callback.may_bail_out
  local moves = (plain or not seen.move or not is_within_budget(callback)) and "FMI_MOVES_BUFFERED"
    or turns:may("reads", "births", kind) and "FMI_MOVES_ASIDE"
    or "FMI_MOVES_IN_PLACE"
  local queries_own = turns:may("writes", "index", kind)
  local sortable = not plain and not seen.by_slot and queries_own
  local columns = columns_used(turns, fields.all(callback.model, { sort = "entity", kind = kind }))
  local cell_columns = columns_used(turns, fields.all(callback.model, { sort = "cell" }))
  local channels = "0"
  for _, channel in ipairs(callback.model.channels) do
    if channel.number < 64 and turns:may("reads", "channel", channel) then
      channels = ("%s | 1ull << %d"):format(channels, channel.number)
    end
  end
  local statement = "  layer->footprint = (fmi_footprint){.columns = %s, .cell_columns = %s, .channels = %s, "
    .. ".moves = %s, .sortable = %s, .searches = %s, .reads_ids = %s, .posts = %s, .loops = %s};\n"
  local posts = seen.emit or seen.die or seen.kill or false
  return {
    moves = moves,
    sortable = sortable,
    queries_own = queries_own,
    in_blocks = not (callback.may_bail_out or queries_own) and is_within_budget(callback),
    statement = statement:format(
      columns,
      cell_columns,
      channels,
      moves,
      sortable,
      seen.search,
      seen.id,
      posts,
      seen.poll
    ),
  }
end
