-- A verb fixes a set's candidates when it is called, but compiled code asks for them only where the set is used, so as
-- to make one loop of it. That gives the same unless something that decides them has changed in between. The flow
-- tracks that, and if it may have, the callback is lowered again with a verb that lists its candidates at once.
-- So it is if they would be listed more than once anyway.
local effects = require("formic.compile.ir.effects")
local flow = require("formic.compile.lower.flow")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local liveness = require("formic.compile.lower.liveness")
local operations = require("formic.compile.ir.operations")
local queries = require("formic.compile.lower.queries")
local running = require("formic.compile.lower.running")
local set_lists = require("formic.compile.lower.set_lists")
local sets = require("formic.compile.lower.sets")
local tables = require("formic.compile.lower.tables")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

---@class formic.Lowering
---@field tracking? boolean Some set counts on what its verb would find.
---@field listings? integer How many loops over what a query lists it has lowered.

local candidates = {}

---It tests nothing. Its arguments are the verb's site and, where the world can change, a value that is "fresh" until
---the candidates may differ.
---@type formic.SetStage
local TRACKED = {}

---Its arguments are the kind, the most that there may be, and a list for each thing that a round is given.
local LISTED = {}

function LISTED.each(b, round, _, most, ...)
  local lists, index = { ... }, ir.result("i32", 0, math.max(most - 1, 0))
  local length = flow.split(b, lists[1], function(list, atom)
    return { tables.length(b, atom, list) }
  end)[1]
  b:emit("poll")
  infer.loop(b, "for", { 0, b:plus(length.int, -1), 1, results = { index } }, most, function(exit)
    local member = {}
    for i, list in ipairs(lists) do
      member[i] = flow.split(b, list, function(one, atom)
        return { tables.may_reorder(b, atom) and tables.item(b, one, index) or b.stop() }
      end)[1]
    end
    flow.branch(b, queries.is_alive(b, member[1]), function()
      round(exit, member)
      return b.flow and {} or b.stop()
    end)
  end)
end

function LISTED.most(_, _, most)
  return most
end

function LISTED.owner(kind)
  return { sort = "entity", kind = kind }
end

---@param b formic.Lowering
---@param set formic.Chain
---@param site formic.Context
---@return formic.SetPart
local function listed(b, set, site)
  local lists, releases = {}, {}
  for i = 1, set[2] and 1 + #b.space.axes or 1 do -- those with an asker have offsets
    lists[i] = set_lists.new(b, b.within(site, i))
    releases[i] = liveness.hold(b, lists[i])
  end
  sets.offer(b, set, function(_, member)
    for i, list in ipairs(lists) do
      set_lists.append(b, list, member[i])
    end
  end)
  liveness.release(releases)
  return { form = LISTED, set[1].form.owner(unpack(set[1])).kind, sets.most(b, set), unpack(lists) }
end

---@param b formic.Lowering
---@param set formic.Chain As a verb has just given it.
---@return formic.Chain set One that may be used at any later point.
function candidates.fix(b, set)
  local source = set[1]
  local query = source.form.depends and source.form.depends(b, unpack(source))
  if not query then
    return set
  end
  -- One call is lowered for each kind and field that it may be given.
  local site = b.origin(tables.site(b, "candidates"))
  site = b.within(b.within(b.within(site, query.kind), query.asker or false), query.filter or false)
  if site.listed then
    return { source.form.bounded and source.form.bounded(b, unpack(source)) or listed(b, set, site), unpack(set, 2) }
  elseif query.placed then
    b:emit("use_index", query)
  end
  site.depth, site.round, site.uses = #b.loops, b.round, site.round == b.round and site.uses or {}
  site.may_share = query.asker and b.has_heap and not b.recursing and sets.most(b, set) <= running.MOST_ROWS
  if not queries.is_at_once(b) then
    return sets.with(set, { form = TRACKED, site })
  end
  local reads = effects.of({ query })
  reads.writes, b.tracking = {}, true
  return sets.with(set, { form = TRACKED, site, values.of(b:atom(site, { sort = "fresh", reads = reads })) })
end

---Lowers a use of a set that has been a value.
---@param b formic.Lowering
---@param set formic.Chain
---@param use fun(): formic.Value[]?
---@return formic.Value[]? results
function candidates.use(b, set, use)
  local site, is_stale
  for _, part in ipairs(set) do
    if part.form == TRACKED then
      site, is_stale = part[1], part[2] and (set.untracked or types.may_be(part[2], "stale"))
    end
  end
  if not site or site.listed then
    return use()
  end
  local function list_if(condition)
    if condition then
      site.listed, b.unsettled = true, true
    end
  end
  list_if(is_stale)
  local here, listings, is_repeated = b.within(b.context, b.position), b.listings, #b.loops > site.depth
  local results = use()
  if site.may_share and b.listings ~= listings then -- the core may count or pick without a list
    site.uses[here] = true
    list_if(is_repeated or next(site.uses, (next(site.uses))))
  end
  return results
end

---@param b formic.Lowering
---@param instruction formic.Instruction It has just been emitted.
function candidates.track(b, instruction)
  local writes = operations[instruction.op].writes
  if not (b.flow and (instruction.callee or writes and not instruction.variable and not instruction.source)) then
    return
  end
  -- What a recursive function does is not yet known.
  local all = not instruction.callee and effects.of({ instruction })
  for slot, type in pairs(b.flow) do
    for _, atom in ipairs(types.may_be(type, "fresh") and type.atoms or {}) do
      if atom.sort == "fresh" and (not all or all:disturbs(atom.reads)) then
        b.flow[slot] = types.join(type, values.of(b:atom("stale", { sort = "stale" })))
      end
    end
  end
end

return candidates
