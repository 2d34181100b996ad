-- The methods that choose one member of a set, and give what a loop would have for it.
local checks = require("formic.compile.lower.checks")
local flow = require("formic.compile.lower.flow")
local keys = require("formic.compile.lower.set_keys")
local list_draws = require("formic.compile.lower.list_draws")
local offsets = require("formic.compile.lower.offsets")
local places = require("formic.compile.lower.set_places")
local queries = require("formic.compile.lower.queries")
local running = require("formic.compile.lower.running")
local says = require("formic.language.sets").says
local sets = require("formic.compile.lower.sets")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

---@type table<string, formic.SetMethod>
local choices = {}

---@param b formic.Lowering
---@param condition formic.Operand
---@param member fun(): formic.Value[]
---@return formic.Value[] member Or nil.
local function if_any(b, condition, member)
  return flow.branch(b, condition, member, function()
    return { values.none }
  end)
end

for method, beats in pairs({ min_by = "<", max_by = ">" }) do
  choices[method] = function(b, set, key)
    local best, ties = running.new(b, 0), running.new(b, 0, 0, math.max(sets.most(b, set), 1))
    local chosen = running.saved(b)
    local function consider(member, number, may_be_first)
      local held = best:get()
      local function take()
        chosen:save(member)
      end
      flow.branch(b, b:compare(number, beats .. "=", held), function()
        flow.branch(b, b:compare(number, "==", held), function()
          local tied = values.number(ties:add(1))
          flow.branch(b, b:compare(may_be_first and places.choose(b, tied) or list_draws.index(b, tied), "==", 0), take)
        end, function()
          best:set(number)
          ties:set(1)
          take()
        end)
        b.block[#b.block].stays = true -- most rounds fall short of the best, and should not pay for a draw
      end)
    end
    sets.offer(b, set, function(_, member)
      local rank, is_ranked = running.new(b, 0), false
      sets.test(b, set, member, function()
        local number = keys.ordered(b, method, key, member)
        is_ranked = number.whole and types.within(number, -2 ^ 52, 2 ^ 52) or false
        if not is_ranked then
          return consider(member, running.start_as_worst(best, number, beats, 0), true)
        end
        -- The best starts as worse than any whole key, and one that fails a test counts as worse still. So the tests
        -- need no branch of their own.
        running.start_as_worst(best, number, beats, 1)
        rank:set(running.start_as_worst(rank, number, beats, 2))
      end)
      if is_ranked then
        consider(member, rank:get(), false)
      end
    end)
    return if_any(b, b:compare(ties:get(), ">", 0), function()
      return chosen:load()
    end)
  end
end

---@param b formic.Lowering
---@param set formic.Chain
---@param key formic.Value
---@return formic.Value[]
local function pick_by_weight(b, set, key)
  local sum = running.new(b, 0)
  local all = places.of(b, set, function(member)
    local weight = keys.number(b, "pick", key, member)
    local wrong = b:negation(b:compare(weight.real, ">=", 0))
    checks.fail_if(b, wrong, says.weight:format("pick", checks.SHOWN), weight.real)
    return weight
  end, function(weight)
    sum:add(weight.real)
  end)
  local total = values.number(sum:get())
  checks.fail_unless_finite(b, total, says.total:format("pick", checks.SHOWN))
  return if_any(b, b:compare(total.real, ">", 0), function()
    local unit, so_far = b:emit("unit", { b:emit("draw"), low = 0, high = 1 - 2 ^ -53 }), running.new(b, 0)
    local found = all.find(function(member)
      return b:compare(unit, "<", b:emit("divide", { so_far:add(member[1].real), total.real }))
    end)
    return { unpack(found, 2) }
  end)
end

function choices.pick(b, set, key)
  local query = not (key or set[1].form.whole) and sets.query(b, set)
  if query and query.source == "near" then
    query.uses_index = nil
    return queries.fold(b, query, "pick")
  elseif key then
    return pick_by_weight(b, set, key)
  end
  local all = places.of(b, set)
  return if_any(b, b:compare(all.count.int, ">", 0), function()
    return all.at(places.choose(b, all.count))
  end)
end

local GAUGES = { continuous = offsets.square, square = offsets.longest, manhattan = offsets.steps }

---@param b formic.Lowering
---@param member formic.Value[]
---@param metric "square"|"manhattan"|"continuous"|formic.Value Among hexagons, the row of the asker.
---@return formic.Value gauge It grows with the distance.
local function gauge(b, member, metric)
  if type(metric) == "table" then
    return assert(b.space.hexagons).steps(b, metric, { unpack(member, 2) })
  end
  return GAUGES[metric](b, { unpack(member, 2) })
end

---What `self:nearest` does with a test.
---@param b formic.Lowering
---@param set formic.Chain
---@param metric "square"|"manhattan"|"continuous"|formic.Value Among hexagons, the row of the asker.
---@return formic.Value[]
function choices.nearest(b, set, metric)
  local most = sets.most(b, set)
  local least, ties = running.new(b, math.huge), running.new(b, 0, 0, most)
  local all = places.of(b, set, function(member)
    return gauge(b, member, metric)
  end, function(number)
    local held = least:get()
    local nearer = b:compare(number.real, "<", held)
    ties:set(b:select(nearer, 0, ties:get()))
    ties:add(b:compare(number.real, "<=", held))
    least:set(b:select(nearer, number.real, held))
  end)
  local count = values.number(ties:get())
  return if_any(b, b:compare(count.int, ">", 0), function()
    local wanted, passed = places.choose(b, count), running.new(b, 0, 0, most)
    local found = all.find(function(member)
      return b:compare(passed:add(b:compare(member[1].real, "==", least:get())), ">", wanted)
    end)
    return { unpack(found, 2) }
  end)
end

return choices
