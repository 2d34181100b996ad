-- `table.sort`. src/backend/native/sorting.h chooses the steps, so the comparison is lowered only once.
local calls = require("formic.compile.lower.calls")
local checks = require("formic.compile.lower.checks")
local comparisons = require("formic.compile.lower.comparisons")
local constants = require("formic.compile.lower.constants")
local flow = require("formic.compile.lower.flow")
local heap = require("formic.compile.lower.heap")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local lists = require("formic.compile.lower.lists")
local liveness = require("formic.compile.lower.liveness")
local metatables = require("formic.compile.lower.metatables")
local tables = require("formic.compile.lower.tables")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local SORTED, SWAP, DISORDER = 0, 2, 3 -- as fmn_sort_step has them

---@param b formic.Lowering
---@param order? formic.Atom A function.
---@param first formic.Value
---@param second formic.Value
---@return formic.Operand condition That `first` goes before `second`.
local function goes_before(b, order, first, second)
  local result
  if order then
    result = calls.call(b, order, { first, second }, {})[1]
  elseif types.only(first, "number") or values.test(b, first, types.is_string) == true then
    result = comparisons.order(b, first, "<", second)
  else
    b:allow_bail_out("it sorts a list that may hold more than numbers or strings", "give it a comparison function")
    result = metatables.order(b, first, "<", second)
  end
  return values.test(b, result or values.none, types.is_truthy)
end

---@param b formic.Lowering
---@param list formic.Value One that may have items.
---@param order? formic.Atom
local function sort(b, list, order)
  local atom, where = list.atoms[1], b.where
  local length = tables.length(b, atom, list)
  local sorter, answer, edits = b:emit("sort_begin", { length.int }), { type = "bool" }, b.edits
  infer.loop(b, "loop", {}, math.huge, function(exit)
    local places = { ir.result("i32", 0, heap.MOST_ITEMS), ir.result("i32", 0, heap.MOST_ITEMS) }
    local step = b:emit("sort_step", { sorter, b:emit("get", { variable = answer, type = "bool" }), results = places })
    flow.jump_if(b, b:compare(step, "==", SORTED), exit)
    checks.fail_if(b, b:compare(step, "==", DISORDER), "invalid order function for sorting")
    b:emit("poll")
    local first, second = tables.item(b, list, places[1]), tables.item(b, list, places[2])
    flow.branch(b, b:compare(step, "==", SWAP), function()
      tables.replace(b, list, places[1], second)
      tables.replace(b, list, places[2], first)
    end, function()
      b:emit("set", { goes_before(b, order, first, second), variable = answer })
    end)
    if (atom.last_edit or 0) > edits then
      b.where = where
      b:refuse("the comparison function of table.sort changes the list", "change it before or after the sort")
    end
  end)
  lists.note_edit(b, atom)
end

---@param b formic.Lowering
---@param arguments formic.Value[]
---@return formic.Value[]
return function(b, arguments)
  local given = arguments[2] or values.none
  local order = types.only(given, "closure") or types.only(given, "function")
  if not (order and calls.is_own(order) or types.only(given, "nil")) then
    b:refuse(
      "it gives table.sort a comparison that varies, or is not the model's own function",
      "write `function(a, b) return ... end` in the call"
    )
  end
  return flow.split(b, arguments[1] or values.none, function(list, atom)
    constants.check_frozen(b, list)
    if not (atom.sort == "table" or heap.holds(atom) and types.is_table(atom)) then
      b:refuse_mistake("it sorts " .. types.describe(atom) .. ", which is no list made in the callback")
    elseif tables.may_reorder(b, atom) then
      liveness.holding(b, list, function()
        sort(b, list, order)
      end)
    end
  end)
end
