-- The features of a vector file, one of which is chosen at run time: the methods of its geometry, and
-- `world:random_point`. What each that may be chosen gives is worked out while compiling.
local Failure = require("formic.base.failure")
local checks = require("formic.compile.lower.checks")
local constants = require("formic.compile.lower.constants")
local ffi = require("ffi")
local flow = require("formic.compile.lower.flow")
local ir = require("formic.compile.ir.instructions")
local numbers = require("formic.compile.lower.numbers")
local packed = require("formic.compile.packed")
local shown = require("formic.formats.shown")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local without_folders = require("formic.compile.without_folders")

local MOST_FAILURES = 64

local features = {}

---Calls a function for each thing that a value may be, and fails for those for which that does.
---@param b formic.Lowering
---@param given formic.Value
---@param func function
---@return formic.Value value What is left of it.
---@return table<formic.Atom, any[]> results
local function for_each(b, given, func)
  local results, problems, failures = {}, {}, 0
  for _, atom in ipairs(given.atoms) do
    if not types.is_known(atom) then
      b:refuse(("it may take %s for a feature"):format(types.describe(atom)), "give it a record of a vector file")
    end
    local outcome = { pcall(func, atom.value) }
    if table.remove(outcome, 1) then
      results[atom] = outcome
    else
      local text = Failure.of(outcome[1]).text
      problems[atom], failures = b.options.holds_files and without_folders(text) or text, failures + 1
    end
    if failures > MOST_FAILURES then
      b:refuse(problems[atom], "choose among a list of the other features")
    end
  end
  local rest = checks.expect(b, given, function(atom)
    return results[atom]
  end, function(_, atom)
    return problems[atom]
  end)
  return rest, results
end

---@param b formic.Lowering
---@param given formic.Value
---@return formic.Value[]
function features.random_point(b, given)
  local feature, areas = for_each(b, given, require("formic.runtime.places").area_of)
  local pieces, size = {}, 0
  local start = values.by_tag(b, feature, function(atom, place)
    pieces[place], size = ffi.string(unpack(areas[atom])), size + areas[atom][2]
    return size - areas[atom][2]
  end)
  local y = ir.result("f64")
  local draw = { start, packed = packed.within_limit(b, packed.of(table.concat(pieces), size)), results = { y } }
  return { numbers.real(b, nil, nil, "random_point", draw), values.number(y) }
end

---@param b formic.Lowering
---@param func function A method that takes no arguments.
---@param given formic.Value
---@return formic.Values
local function measure(b, func, given)
  local geometry, results = for_each(b, given, func)
  local count = values.by_tag(b, geometry, function(atom)
    return math.max(#results[atom], 1)
  end)
  local least, most = ir.range(count)
  local found = { count = least ~= most and count or nil }
  for place = 1, most do
    found[place] = constants.map(b, geometry, function(value)
      return results[b:atom_of(value)][place]
    end)
  end
  return found
end

---@param b formic.Lowering
---@param geometry formic.Value Of one file.
---@param x formic.Operand
---@param y formic.Operand
---@return formic.Value[]
local function contains(b, geometry, x, y)
  local sheet, rows = nil, {}
  local place = values.by_tag(b, geometry, function(atom, at)
    sheet, rows[at] = require("formic.formats.gis.geometry").behind(atom.value)
    return at - 1
  end)
  local shapes = require("formic.formats.gis.shapes").select(assert(sheet).shapes, rows)
  local parts = shapes.first_part[shapes.count]
  local test = { place, x, y, count = shapes.count }
  test.first_part = packed.of(shapes.first_part, 4 * (shapes.count + 1), "u32")
  test.first_point = packed.of(shapes.first_point, 4 * (parts + 1), "u32")
  test.roles = packed.of(shapes.roles, parts, "u8")
  test.packed = packed.within_limit(b, packed.of(shapes.xy, 16 * shapes.first_point[parts], "f64"))
  local near = true ---@type formic.Operand
  local box = measure(b, require("formic.formats.gis.geometry").methods.bounds, geometry)
  for side, value in ipairs(box[4] and box or { values.none }) do
    local is_number, at = values.test(b, value, types.is_number), side % 2 == 1 and x or y
    near = b:both(near, is_number and b:both(is_number, b:compare(at, side > 2 and "<" or ">", value.real)))
  end
  return flow.branch(b, near, function()
    return { values.boolean(b:emit("contains", test)) }
  end, function()
    return { values.boolean(false) }
  end)
end

---@param b formic.Lowering
---@param geometry formic.Value
---@param x formic.Operand
---@param y formic.Operand
---@return formic.Value[]
local function contains_by_file(b, geometry, x, y)
  local sheet = shown.behind(geometry.atoms[1].value)
  return flow.divide(b, geometry, function(atom)
    return shown.behind(atom.value) == sheet
  end, function(alike)
    return contains(b, alike, x, y)
  end, function(others)
    return contains_by_file(b, others, x, y)
  end)
end

---@param b formic.Lowering
---@param func function One of the methods of a geometry.
---@param arguments formic.Value[] The first is always a geometry.
---@return formic.Values
function features.method(b, func, arguments)
  if func ~= require("formic.formats.gis.geometry").methods.contains then
    return measure(b, func, arguments[1])
  end
  local x, y = checks.expect_numbers(b, "contains needs two numbers, got %s and %s", arguments[2], arguments[3])
  return contains_by_file(b, arguments[1], x.real, y.real)
end

return features
