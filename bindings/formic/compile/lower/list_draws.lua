-- `world:choice` and `world:shuffle`, as language/verbs/list_draws.lua has them.
local array_items = require("formic.compile.lower.array_items")
local array_reads = require("formic.compile.lower.array_reads")
local array_writes = require("formic.compile.lower.array_writes")
local checks = require("formic.compile.lower.checks")
local constants = require("formic.compile.lower.constants")
local flow = require("formic.compile.lower.flow")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local lists = require("formic.compile.lower.lists")
local tables = require("formic.compile.lower.tables")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")

local MOST_UNROLLED = 16 -- weights

local list_draws = {}

---@param atom formic.Atom
---@return boolean
local function is_frozen(atom)
  return atom.sort == "frozen"
end

---@param b formic.Lowering
---@param given formic.Value
---@param wrong string With %s for what it is instead of a table.
---@return formic.Value
local function expect_list(b, given, wrong)
  for _, atom in ipairs(given.atoms) do
    if types.lua_type(atom) == "table" and not types.is_table(atom) then
      b:refuse("it draws from a step of a path, or from the private table", "copy the items into a list")
    end
  end
  return checks.expect_shown(b, given, function(atom)
    return types.is_table(atom) or array_items.is_array(atom)
  end, wrong)
end

---@param b formic.Lowering
---@param list formic.Value
---@return formic.Value
local function length_of(b, list)
  return flow.divide(b, list, is_frozen, function(frozen)
    local length = constants.map(b, frozen, function(items)
      return #items
    end)
    return { length }
  end, function(made)
    return flow.split(b, made, function(one, atom)
      return { array_items.is_array(atom) and values.number(array_items.count(b, one)) or tables.length(b, atom, one) }
    end)
  end)[1]
end

---@param b formic.Lowering
---@param list formic.Value
---@param index formic.Operand From 0, and less than its length.
---@return formic.Value item It may be nil only in a constant list or an array: no other has a length if it has gaps.
local function item_of(b, list, index)
  if types.may_be(list, "array") then
    return flow.split(b, list, function(one, atom)
      return { array_items.is_array(atom) and array_reads.item(b, one, b:plus(index, 1)) or item_of(b, one, index) }
    end)[1]
  end
  local item = tables.read(b, list, values.number(b:plus(index, 1)))
  for _, atom in ipairs(list.atoms) do
    for place = 1, is_frozen(atom) and #atom.value or 0 do
      if rawget(atom.value, place) == nil then
        return item
      end
    end
  end
  item = values.narrow(item, types.is_present)
  return item.atoms[1] and item or b.stop()
end

---@param b formic.Lowering
---@param count formic.Value It is at least 1 here.
---@return formic.Operand index From 0.
function list_draws.index(b, count)
  local high = math.max(assert(count.high), 1)
  return b:emit_whole(0, high - 1, "below", { b:emit("draw"), count.int })
end

---@param weights formic.Value
---@return number[]? shares The running sums over the total, if the weights are constant and sure to do.
local function constant_shares(weights)
  local frozen = types.only(weights, "frozen")
  local given = frozen and frozen.value or {}
  local shares, total = {}, 0
  for place = 1, #given do
    local weight = rawget(given, place)
    if not (type(weight) == "number" and weight >= 0) then
      return nil
    end
    total = total + weight
    shares[place] = total
  end
  for place, sum in ipairs(shares) do
    shares[place] = sum / total
  end
  return total > 0 and total < math.huge and shares or nil
end

---Finds by halving, without a branch, how many shares a draw has reached. It never reaches the last, which is 1.
---@param b formic.Lowering
---@param shares number[]
---@return formic.Operand index
local function search_shares(b, shares)
  local unit = b:emit("unit", { b:emit("draw"), low = 0, high = 1 - 2 ^ -53 })
  local index, left = 0, #shares ---@type formic.Operand, integer
  while left > 1 do
    local half = math.floor(left / 2)
    local share = b:constant_item(shares, b:plus(index, half - 1))
    index, left = b:plus(b:select(b:compare(share, "<=", unit), half, 0), index), left - half
  end
  return index
end

---@param b formic.Lowering
---@param says table<string, string>
---@param weights formic.Value
---@param count formic.Value Of them.
---@return formic.Operand index
local function scan_weights(b, says, weights, count)
  local sum, reached, last = { type = "f64" }, { type = "i32" }, math.max(assert(count.high), 1) - 1
  local function add_up(visit)
    local function add(index)
      local weight = checks.expect_shown(b, item_of(b, weights, index), types.is_number, says.no_number).real
      local so_far = b:emit("add", { b:emit("get", { variable = sum, type = "f64" }), weight, type = "f64" })
      b:emit("set", { so_far, variable = sum })
      visit(index, weight, so_far)
    end
    b:emit("set", { 0, variable = sum })
    if count.constant and count.constant <= MOST_UNROLLED then
      for index = 0, last do
        add(index)
      end
      return
    end
    local index = ir.result("i32", 0, last)
    infer.loop(b, "for", { 0, b:plus(count.int, -1), 1, results = { index } }, last + 1, function()
      add(index)
    end)
  end
  add_up(function(index, weight)
    local message = says.negative:format(checks.SHOWN, checks.SHOWN)
    checks.fail_if(b, b:negation(b:compare(weight, ">=", 0)), message, b:plus(index, 1), weight)
  end)
  local total = b:emit("get", { variable = sum, type = "f64" })
  local suits = b:both(b:compare(total, ">", 0), b:emit("is_finite", { total }))
  checks.fail_if(b, b:negation(suits), says.total:format(checks.SHOWN), total)
  local unit = b:emit("unit", { b:emit("draw"), low = 0, high = 1 - 2 ^ -53 })
  local function passed()
    return b:emit("get", { variable = reached, type = "i32", low = 0, high = last })
  end
  b:emit("set", { 0, variable = reached })
  add_up(function(_, _, so_far)
    local step = b:select(b:compare(b:emit("divide", { so_far, total }), "<=", unit), 1, 0)
    b:emit("set", { b:plus(passed(), step), variable = reached })
  end)
  return passed()
end

---@param b formic.Lowering
---@param says table<string, string>
---@param list formic.Value
---@param weights? formic.Value
---@return formic.Value item
function list_draws.choice(b, says, list, weights)
  list = expect_list(b, list, says.no_list)
  local count = length_of(b, list)
  checks.fail_if(b, b:compare(count.int, "==", 0), says.empty)
  if not weights then
    return item_of(b, list, list_draws.index(b, count))
  end
  weights = expect_list(b, weights, says.no_weights)
  local length, shares = length_of(b, weights), constant_shares(weights)
  local unequal = says.unequal:format(checks.SHOWN, checks.SHOWN)
  checks.fail_if(b, b:negation(b:compare(count.int, "==", length.int)), unequal, count.int, length.int)
  return item_of(b, list, shares and search_shares(b, shares) or scan_weights(b, says, weights, length))
end

---@param b formic.Lowering
---@param view formic.Value One array.
local function shuffle_array(b, view)
  checks.fail_if(b, view.atoms[1].columns ~= nil, array_reads.says(view).shuffle)
  array_writes.check_access(b, view)
  local outer = array_items.outer(b, view)
  array_items.count_off(b, array_items.count(b, view), 2, function(last)
    local other = b:plus(list_draws.index(b, values.number(last)), 1)
    local moved, drawn = array_items.load(b, view, last), array_items.load(b, view, other)
    array_items.store(b, view, outer, last, drawn)
    array_items.store(b, view, outer, other, moved)
  end, true)
end

---@param b formic.Lowering
---@param says table<string, string>
---@param given formic.Value
---@return formic.Value list
function list_draws.shuffle(b, says, given)
  constants.check_frozen(b, given)
  given = checks.expect(b, expect_list(b, given, says.no_list), function(atom)
    return not is_frozen(atom)
  end, function()
    return says.frozen
  end)
  flow.split(b, given, function(list, atom)
    if array_items.is_array(atom) then
      return shuffle_array(b, list)
    elseif not tables.may_reorder(b, atom) then
      return
    end
    local length = tables.length(b, atom, list)
    local most = math.max(assert(length.high), 2)
    local count = ir.result("i32", 2, most)
    infer.loop(b, "for", { length.int, 2, -1, down = true, results = { count } }, most - 1, function()
      local last, other = b:plus(count, -1), list_draws.index(b, values.number(count))
      local moved, drawn = tables.item(b, list, last), tables.item(b, list, other)
      tables.replace(b, list, last, drawn)
      tables.replace(b, list, other, moved)
    end)
    lists.note_edit(b, atom)
  end)
  return given
end

return list_draws
