-- `self:travel`, as language/verbs/travel.lua has it.
local array_items = require("formic.compile.lower.array_items")
local array_reads = require("formic.compile.lower.array_reads")
local array_verbs = require("formic.compile.lower.array_verbs")
local array_writes = require("formic.compile.lower.array_writes")
local checks = require("formic.compile.lower.checks")
local constants = require("formic.compile.lower.constants")
local flow = require("formic.compile.lower.flow")
local heap = require("formic.compile.lower.heap")
local heap_library = require("formic.compile.lower.heap_library")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local lists = require("formic.compile.lower.lists")
local liveness = require("formic.compile.lower.liveness")
local rows = require("formic.language.verbs")
local running = require("formic.compile.lower.running")
local tables = require("formic.compile.lower.tables")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

---A list of any sort.
---@class formic.Itinerary
---@field length formic.Value
---@field visit fun(index: formic.Operand, go: fun(place: formic.Value)) From 1. It passes over the dead.
---@field shift fun()

---@param b formic.Toolkit
---@param list formic.Value One array.
---@return formic.Itinerary
local function of_ids(b, list)
  array_writes.check_access(b, list)
  return {
    length = values.number(array_items.count(b, list)),
    visit = function(index, go)
      flow.divide(b, array_reads.item(b, list, index), types.is_present, function(id)
        flow.divide(b, rows.of.world.get.lower(b, nil, id)[1], types.is_present, go)
      end)
    end,
    shift = function()
      array_verbs.shift(b, list)
    end,
  }
end

---@param b formic.Toolkit
---@param list formic.Value One table.
---@return formic.Itinerary
local function of_places(b, list)
  local atom, first = list.atoms[1], values.number(1)
  if not tables.is_plain(atom) then
    b:refuse("it travels through a list that has a metatable", "give it a plain list")
  end
  return {
    length = tables.length(b, heap.holds(atom) and atom or tables.as_list(atom), list),
    visit = function(index, go)
      flow.divide(b, tables.read(b, list, values.number(index)), types.is_present, go)
    end,
    shift = function()
      local _ = heap.holds(atom) and heap_library.remove(b, list, first) or lists.remove(b, atom, first)
    end,
  }
end

---@param b formic.Toolkit
---@param says table<string, string>
---@param given formic.Value
---@return formic.Value[] point
local function point_of(b, says, given)
  given = checks.expect_shown(b, given, function(atom)
    return types.lua_type(atom) == "table" or atom.sort == "cell" or atom.sort == "entity"
  end, says.no_place)
  return flow.split(b, given, function(place, atom)
    if atom.sort ~= "step" and types.lua_type(atom) == "table" then
      b:refuse("it travels through tables of its own", "list cells, as world:cell gives them")
    end
    local point = {}
    for i, axis in ipairs(b.space.axes) do
      local at = views.read(b, place, b:lift(axis))
      point[i] = atom.sort == "entity" and at or b:arithmetic("+", at, values.number(0.5))
    end
    return point
  end)
end

---@param b formic.Toolkit
---@param op string
---@param ... formic.Operand
---@return formic.Operand
local function real(b, op, ...)
  return b:emit(op, { type = "f64", ... })
end

---@param b formic.Toolkit
---@param last formic.Operand
---@param most number
---@param body fun(index: formic.Operand, exit: formic.Label)
local function up_to(b, last, most, body)
  local index = ir.result("i32", 1, math.max(most, 1))
  infer.loop(b, "for", { 1, last, 1, results = { index } }, most, function(exit)
    body(index, exit)
  end)
end

---@param b formic.Toolkit
---@param says table<string, string>
---@param self formic.Value
---@param way formic.Itinerary
---@param distance formic.Value
---@return formic.Value[]
local function follow(b, says, self, way, distance)
  local most, at, left = assert(way.length.high), {}, running.new(b, distance.real)
  local reached = running.new(b, 0, 0, most)
  for i, start in ipairs(b:point_of(self)) do
    at[i] = running.new(b, start.real)
  end
  up_to(b, way.length.int, most, function(index, exit)
    way.visit(index, function(place)
      local point, offset = point_of(b, says, place), {}
      for i, axis in ipairs(b.space.axes) do
        offset[i] = b.space.short_way(b, b:real(nil, nil, "subtract", { point[i].real, at[i]:get() }), axis)
      end
      local far = real(b, "sqrt", b:square(offset).real)
      flow.branch(b, b:compare(far, ">", left:get()), function()
        for i, along in ipairs(at) do
          local step = real(b, "multiply", real(b, "divide", offset[i].real, far), left:get())
          along:set(real(b, "add", along:get(), step))
        end
        flow.jump(b, exit)
      end)
      for i, along in ipairs(at) do
        along:set(point[i].real)
      end
      left:set(real(b, "subtract", left:get(), far))
    end)
    reached:set(index)
  end)
  local move = { relative = false, solid = self.atoms[1].kind.solid }
  for i, along in ipairs(at) do
    move[i] = along:get()
  end
  local done = b:act("move", self, move)
  local has_moved = b.mode == "parallel" or values.test(b, done[1], types.is_truthy)
  up_to(b, b:select(has_moved, reached:get(), 0), most, way.shift)
  return done
end

---@param b formic.Toolkit
---@param says table<string, string>
---@param self formic.Value
---@param given formic.Value
---@param distance formic.Value
---@return formic.Value[]
return function(b, says, self, given, distance)
  checks.fail_if(b, not self.atoms[1].kind.continuous, says.grid:format(types.describe(self.atoms[1])))
  given = checks.expect_shown(b, given, function(atom)
    local has_ids = atom.sort == "array" and atom.form ~= "array" and atom.field.field.type == "id"
    return has_ids or atom == types.NIL or types.lua_type(atom) == "table"
  end, says.no_list)
  return flow.split(b, given, function(list, atom)
    constants.check_frozen(b, list)
    checks.fail_if(b, atom.sort == "frozen", says.frozen)
    if atom == types.NIL then
      return b:act("refuse", self, {})
    end
    local done
    liveness.holding(b, list, function()
      done = follow(b, says, self, (atom.sort == "array" and of_ids or of_places)(b, list), distance)
    end)
    return done
  end)
end
