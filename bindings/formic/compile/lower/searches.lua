-- The steps of `world:path` and the goals of `world:distances`, as runtime/path_search.lua has them.
local arguments = require("formic.compile.lower.arguments")
local checks = require("formic.compile.lower.checks")
local flow = require("formic.compile.lower.flow")
local heap_library = require("formic.compile.lower.heap_library")
local infer = require("formic.compile.lower.infer")
local ir = require("formic.compile.ir.instructions")
local liveness = require("formic.compile.lower.liveness")
local metatables = require("formic.compile.lower.metatables")
local numbers = require("formic.compile.lower.numbers")
local queries = require("formic.compile.lower.queries")
local slots = require("formic.compile.lower.slots")
local sorts = require("formic.language.parameters")
local tables = require("formic.compile.lower.tables")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

local MOST_CELLS = 1e8
local NO_GOALS = "the goals must be a list of places, a kind, or a field and its value; got %s"
local NO_GOAL = "a goal must be a cell, an entity, { x, y } or { x = x, y = y }, got %s"

local searches = {}

---@param b formic.Lowering
---@return integer cells
local function searched_cells(b)
  if b.space.cells > MOST_CELLS then
    b:refuse(("it searches a space of over %d cells"):format(MOST_CELLS), "search in a layer of its own")
  end
  return b.space.cells
end

---The steps stay in the thread's scratch, where each call has room of its own.
---@param b formic.Lowering
---@param from formic.Operand A cell, or -1.
---@param to formic.Operand
---@param cost? formic.FieldRef
---@return formic.Value[]
function searches.path(b, from, to, cost)
  local cells, site = searched_cells(b), tables.site(b, "path")
  local steps, count = tables.atom(b, site), ir.result(ir.whole_type(0, cells), 0, cells)
  if liveness.is_held(b.flow, steps, b.dying) then
    b:refuse("the steps of one path are kept while the next is found", "keep what is needed of them in locals")
  end
  steps.shape.grows, steps.longest, steps.slots.length = true, cells, steps.slots.length or slots.new({ member = true })
  steps.slots.removed = steps.slots.removed or slots.new({ member = true }) -- from its front
  slots.store(b, steps.slots.removed, values.number(0))
  function steps.item(place)
    local index = b:emit_whole(0, cells, "add", { place, slots.load(b, steps.slots.removed).int })
    local x, y, z =
      b.space.coordinates(b, b:emit("path_step", { index, path = steps.shape, low = 0, high = cells - 1 }))
    return values.of(b:atom("step", { sort = "step", deep = z ~= nil }), { x = x.int, y = y.int, z = z and z.int })
  end
  local search = { from, to, path = steps.shape, cost = cost, results = { count } }
  local length = numbers.real(b, -1, cost and math.huge or 2 * cells, "find_path", search)
  slots.store(b, steps.slots.length, values.number(count))
  return flow.branch(b, b:compare(length.real, ">=", 0), function()
    return { length, values.of(steps) }
  end, function()
    return { values.none }
  end)
end

---@param b formic.Lowering
---@param goal formic.Value
local function add_place(b, goal)
  goal = checks.expect_shown(b, goal, function(atom)
    return types.lua_type(atom) == "table" or atom.sort == "cell" or atom.sort == "entity"
  end, NO_GOAL)
  flow.split(b, goal, function(one, atom)
    local point = {}
    for i, axis in ipairs(b.space.axes) do
      local named = (types.is_table(atom) and metatables.index or views.read)(b, one, b:lift(axis))
      point[i] = flow.divide(b, named, types.is_truthy, function(given)
        return { given }
      end, function()
        return { metatables.index(b, one, values.number(i)) }
      end)[1]
    end
    arguments.position(b, { says = sorts.position.says }, function(spot)
      local message, shown = ("the goal %s lies outside the space"):format(checks.SHOWN:rep(#point, ", ")), {}
      for i, at in ipairs(point) do
        shown[i] = at.real
      end
      checks.fail_if(b, b:negation(spot.inside), message, unpack(shown))
      b:emit("distances_goal", { b.space.index(b, spot.x, spot.y, spot.z) })
    end, unpack(point))
  end)
end

---@param b formic.Lowering
---@param list formic.Value One table.
local function add_list(b, list)
  local atom = list.atoms[1]
  if not tables.is_plain(atom) then
    b:refuse("the goals have a metatable", "give them as a plain list")
  end
  local keys = not (tables.grows(atom) or atom.sort == "heap") and tables.keys(b, atom)
  for place, key in ipairs(keys or {}) do
    if key ~= place then
      b:refuse("the goals have names or gaps", "give them as a plain list")
    end
    local absent = b:negation(values.test(b, tables.read(b, list, values.number(1)), types.is_present))
    local stray = absent and b:both(absent, values.test(b, tables.read(b, list, b:lift(key)), types.is_present))
    checks.fail_if(b, place > 1 and stray, NO_GOALS:format("a table"))
  end
  local last = keys and values.number(#keys) or tables.length(b, atom, list)
  flow.branch(b, atom.sort == "heap" and b:compare(last.int, "==", 0), function()
    local first = heap_library.next(b, list, values.none)[1]
    checks.fail_if(b, values.test(b, first, types.is_present), NO_GOALS:format("a table"))
  end)
  local place = ir.result("i32", 1, math.max(last.high, 1))
  infer.loop(b, "for", { 1, last.int, 1, results = { place } }, last.high, function(exit)
    flow.divide(b, tables.read(b, list, values.number(place)), types.is_present, function(goal)
      add_place(b, goal)
    end, function()
      flow.jump(b, exit) -- as ipairs does
    end)
  end)
end

---@param b formic.Lowering
---@param ref formic.FieldRef
---@param value formic.Value
local function add_marked(b, ref, value)
  local is_default = ref.field.type == "bool" and b:negation(values.test(b, value, types.is_present))
  local marked = flow.branch(b, is_default, function()
    return { values.boolean(true) }
  end, function()
    return { ref.field.type == "bool" and values.narrow(value, types.is_present) or value }
  end)[1]
  local wanted = views.encode(b, ref.field, marked)
  local cell = ir.result("i32", 0, b.space.cells - 1)
  infer.loop(b, "for", { 0, cell.high, 1, results = { cell } }, b.space.cells, function()
    flow.branch(b, b:compare(b:emit("look", { cell, field = ref, type = "f64" }), "==", wanted.real), function()
      b:emit("distances_goal", { cell })
    end)
  end)
end

---@param b formic.Lowering
---@param ref formic.FieldRef
---@param goals formic.Value
---@param value formic.Value
---@param cost? formic.FieldRef
function searches.distances(b, ref, goals, value, cost)
  searched_cells(b)
  b:emit("distances_begin")
  goals = checks.expect_shown(b, goals, function(atom)
    return types.is_string(atom) or types.is_table(atom) or atom.sort == "kind"
  end, NO_GOALS)
  flow.split(b, goals, function(one, atom)
    if types.is_string(atom) then
      arguments.field(b, { says = sorts.field.says, owner = { sort = "cell" } }, function(marks)
        add_marked(b, marks, value)
      end, one)
    elseif atom.sort == "kind" then
      queries.each(b, { source = "kind", kind = views.declaration(b, atom) }, function(_, given)
        add_place(b, given[1])
      end)
    else
      add_list(b, one)
    end
  end)
  b:emit("distances_fill", { field = ref, cost = cost })
end

return searches
