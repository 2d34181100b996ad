-- Lowers assignments.
local array_writes = require("formic.compile.lower.array_writes")
local checks = require("formic.compile.lower.checks")
local classes = require("formic.runtime.classes")
local closures = require("formic.compile.lower.closures")
local constants = require("formic.compile.lower.constants")
local expressions = require("formic.compile.lower.expressions")
local flow = require("formic.compile.lower.flow")
local frames = require("formic.compile.lower.frames")
local heap = require("formic.compile.lower.heap")
local lists = require("formic.compile.lower.lists")
local liveness = require("formic.compile.lower.liveness")
local metatables = require("formic.compile.lower.metatables")
local slots = require("formic.compile.lower.slots")
local tables = require("formic.compile.lower.tables")
local tree = require("formic.syntax.tree")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

---@param b formic.Lowering
---@param target formic.Node A name.
---@return formic.Slot
local function slot_of(b, target)
  frames.at(b, target)
  local slot = target.variable and b.frame.bindings[target.variable] --[[@as formic.Slot?]]
  local reason = "it writes to `%s`, which is no local of this callback"
  return slot or b:refuse(reason:format(target.name), "keep what changes in a field, or in one of model:globals")
end

---@param target formic.Node An index.
---@param node formic.Node
---@return boolean
local function is_its_length(target, node)
  local variable = node.operator == "#" and node.value.variable
  return variable and variable == target.object.variable or false
end

---@param b formic.Lowering
---@param object formic.Value One thing, and no table that the callback made.
---@param key formic.Value One thing.
---@param value formic.Value
local function write_view(b, object, key, value)
  if object.atoms[1].sort == "array" then
    return array_writes.element(b, object, key, value)
  end
  local ref = views.writable(b, object, key)
  if ref.field.shape then
    return array_writes.assign(b, views.load(b, object, ref), value)
  end
  views.store(b, object, ref, views.encode(b, ref.field, value))
end

---@param b formic.Lowering
---@param place { object: formic.Value, key: formic.Value, appends: boolean, pops: boolean, number: integer }
---@param value formic.Value
---@param edits integer How often lists had been changed before the key was worked out.
local function write_member(b, place, value, edits)
  local among_lists = not (place.appends or place.pops) and values.narrow(place.object, tables.grows).atoms[1]
  for _, atom in ipairs(among_lists and place.object.atoms or {}) do
    if atom.slots and types.is_table(atom) and type(atom.shape[1]) ~= "string" then
      tables.as_list(atom)
    end
  end
  local function write(object, key, is_first)
    local atom = object.atoms[1]
    local appends = place.appends and is_first
    checks.fail_if(b, types.is_string(atom), "attempt to index a string value")
    constants.check_frozen(b, object)
    if atom.sort == "frozen" and values.narrow(place.object, types.is_known, false).atoms[1] then
      b:allow_bail_out("it may write to a table that is frozen", "copy that table first")
      checks.fail_if(b, true, "cannot write to a table that is frozen")
    elseif heap.holds(atom) and types.is_table(atom) then
      heap.write(b, object, key, value)
    elseif not (atom.slots and types.is_table(atom)) then
      write_view(b, object, key, value)
    elseif appends and (atom[types.may_be(value, "nil") and "last_edit" or "last_removal"] or 0) > edits then
      heap.promote(b, atom, "it changes a list while it appends to it", "put the new item in a local first")
    elseif appends then
      lists.put(b, tables.as_list(atom), key, tables.moved(b, value), tables.site(b, place.number))
    elseif place.pops and is_first and tables.grows(atom) then
      lists.remove(b, atom)
    else
      tables.write(b, object, key, value)
    end
  end
  flow.split(b, place.object, function(object)
    local keys = heap.holds(object.atoms[1]) and heap.merged_key(b, object, place.key)
    flow.split(b, keys or constants.as_constant(b, place.key), function(key)
      metatables.assign(b, object, key, value, function(target)
        write(target, key, target == object)
      end)
    end)
  end)
end

---`class.__index = class` changes nothing in a frozen class: see runtime/classes.lua.
---@param atom formic.Atom
---@return boolean
local function is_own_index(atom)
  return atom.sort == "frozen" and classes.is_own_index(atom.value)
end

---@param b formic.Lowering
---@param node formic.Node
---@param variable formic.Variable
---@return boolean
local function may_read(b, node, variable)
  return tree.any(node, function(part)
    local bound = part.tag == "Name" and part.variable and b.frame.bindings[part.variable] --[[@as any]]
    return part.variable == variable
      or part.tag == "Function"
      or bound and bound.atoms and types.may_be(bound, "closure")
  end)
end

---A new table may take the place of its earlier self, if nothing else in the assignment can see that.
---@param b formic.Lowering
---@param node formic.Node With as many values as targets.
---@param places { slot?: formic.Slot, object?: formic.Value }[]
---@return formic.Value[]
local function evaluate(b, node, places)
  local given, exposed, releases = {}, false, {}
  for _, place in ipairs(places) do
    exposed = exposed or place.object ~= nil and types.may_be(place.object, "table")
  end
  for i, value in ipairs(node.values) do
    local slot = not exposed and places[i].slot
    for later = i + 1, #node.values do
      slot = slot and not may_read(b, node.values[later], node.targets[i].variable) and slot
    end
    given[i] = expressions.one(b, value, slot and { dying = { [slot] = true } } or nil)
    exposed = exposed or types.may_be(given[i], "table")
    releases[i] = liveness.hold(b, given[i])
  end
  liveness.release(releases)
  return given
end

---@param a formic.Node
---@param b formic.Node
---@return boolean same Whether they are written alike, and call nothing but metamethods.
local function is_same(a, b)
  if a.tag ~= b.tag or a.operator ~= b.operator then
    return false
  elseif a.tag == "Index" then
    return is_same(a.object, b.object) and is_same(a.key, b.key)
  elseif a.tag == "Binary" then
    return is_same(a.left, b.left) and is_same(a.right, b.right)
  end
  return a.tag == "Name" and a.variable and a.variable == b.variable
    or (a.tag == "Number" or a.tag == "String") and a.value == b.value
end

---@param node formic.Node
---@return boolean updates Whether it is like `t[k] = t[k] + n`, which fails unless the table has that key already.
local function is_update(node)
  local sum = #node.targets + #node.values == 2 and node.targets[1].tag == "Index" and node.values[1]
  return sum and sum.tag == "Binary" and sum.operator:find("^[-+*]$") and is_same(node.targets[1], sum.left) or false
end

---@param b formic.Lowering
---@param node formic.Node
return function(b, node)
  local places, held, edits, metamethods = {}, {}, b.edits, b.metamethods
  for i, target in ipairs(node.targets) do
    if target.tag == "Name" then
      places[i] = { slot = slot_of(b, target) }
    else
      local object, key = expressions.one(b, target.object), target.key
      frames.at(b, target.object)
      table.insert(held, expressions.held(b, target.object, object))
      places[i] = { object = checks.indexable(b, object), key = expressions.one(b, key), number = i }
      table.insert(held, expressions.held(b, key, places[i].key))
      places[i].appends = key.operator == "+" and key.right.value == 1 and is_its_length(target, key.left)
      places[i].pops = #node.targets + #node.values == 2 and node.values[1].tag == "Nil" and is_its_length(target, key)
    end
  end
  local given = #places == #node.values and evaluate(b, node, places) or expressions.list(b, node.values)
  frames.at(b, node)
  liveness.release(held)
  if b.metamethods == metamethods and is_update(node) then
    places[1].key = tables.as_present(b, places[1].object, places[1].key)
  end
  local objects, waiting = {}, {}
  for i, place in ipairs(places) do
    if place.object and given[i] and i < #places then
      given[i] = array_writes.before_stores(b, given[i])
    end
    objects[i], waiting[i] = liveness.hold(b, place.object), liveness.hold(b, given[i])
  end
  for i = #places, 1, -1 do -- as LuaJIT does
    local place, value = places[i], closures.kept(b, given[i] or values.none)
    waiting[i]()
    if place.slot then
      local variable = node.targets[i].variable
      if not rawget(b.frame.bindings, variable) then
        b.outer_writes[variable] = (b.outer_writes[variable] or 0) + 1
      end
      slots.store(b, place.slot, tables.moved(b, value, place.slot))
    elseif node.own_index then
      flow.branch(b, b:negation(values.test(b, value, is_own_index)), function()
        place.object = values.narrow(value, is_own_index, false)
        write_member(b, place, place.object, edits)
      end)
    else
      write_member(b, place, value, edits)
    end
  end
  liveness.release(objects)
end
