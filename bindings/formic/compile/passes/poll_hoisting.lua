-- Looks out for an interruption once before an innermost loop of bounded length, and not in each of its rounds, so that
-- a C compiler can keep what the loop reads in registers and take many rounds at once. No result depends on where a run
-- is interrupted, and such a loop soon ends.
local Builder = require("formic.compile.ir.builder")
local effects = require("formic.compile.ir.effects")
local ir = require("formic.compile.ir.instructions")

local MOST_ROUNDS = 2 ^ 16

---@param loop formic.Instruction
---@return boolean brief Whether nothing in a round can take long: it has no loop, call, query, search or action.
local function has_brief_rounds(loop)
  local all, brief = effects.of(loop.blocks[1]), true
  ir.walk(loop.blocks[1], function(inner)
    brief = brief
      and not (
        inner.blocks and inner.op ~= "if"
        or inner.callee
        or inner.source
        or inner.channel
        or inner.op == "count_links"
        or inner.op == "nth_link"
      )
  end)
  for part in pairs(all.writes) do
    brief = brief and (part == "variable" or part == "field" or part == "foreign" or part == "staging")
  end
  return brief and not (all.acts or all.reads.goals)
end

---@param callback formic.Callback
return function(callback)
  Builder.rewrite_all(callback, function(b, loop)
    local counter = loop.op == "for" and loop.results[1]
    local is_short = counter and counter.type ~= "f64" and counter.high - counter.low < MOST_ROUNDS
    -- One over links goes through memory that is there already.
    if (is_short or loop.op == "each_link") and (loop.blocks[1][1] or {}).op == "poll" and has_brief_rounds(loop) then
      b:append(table.remove(loop.blocks[1], 1))
    end
  end)
end
