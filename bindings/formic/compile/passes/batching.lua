-- Marks as `batched` the births and deaths of each kind that nothing in the layer looks for or counts. A turn only
-- notes those, and the kind learns of them at the end: see src/backend/native/pending.h.
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")

---@param callback formic.Callback
return function(callback)
  if callback.mode ~= "sequential" then
    return
  end
  local all = effects.of(callback.body)
  local rest = effects.of_those(callback, function(instruction)
    return instruction.op ~= "spawn" or instruction.results -- `world:spawn` gives its newborn at once
  end)
  -- Ids go by the order of birth, across kinds, and a rota looks for newborns between turns.
  local born = all.writes.births or {}
  local mixed = next(born, (next(born))) ~= nil
  ir.walk_all(callback, function(instruction)
    local kind = instruction.op == "die" and instruction.kind or instruction.op == "spawn" and instruction.young
    local unlinks = instruction.op == "die" and (kind.from or kind.links[1])
    if
      kind
      and not (kind.solid or kind.has_events or unlinks)
      and not ((mixed or callback.layer.newborns) and born[kind])
    then
      instruction.batched = not rest:may("reads", "births", kind) and not all:may("writes", "victims", kind) or nil
    end
  end)
end
