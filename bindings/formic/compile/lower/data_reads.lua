-- What a callback asks of `formic.formats` and of the things that it gives. Those never change, so the answers are
-- built into the code.
local callers = require("formic.language.callers")
local checks = require("formic.compile.lower.checks")
local constants = require("formic.compile.lower.constants")
local evaluation = require("formic.compile.lower.evaluation")
local features = require("formic.compile.lower.features")
local flow = require("formic.compile.lower.flow")
local loader = require("formic.runtime.loader")
local numbers = require("formic.compile.lower.numbers")
local packed = require("formic.compile.packed")
local raster = require("formic.formats.raster")
local rereads = require("formic.compile.lower.rereads")
local values = require("formic.compile.lower.values")

local NO_PLACE = "grid:get needs a colon and two numbers, got %s and %s"

local data_reads = {}

---Only a page may take files as they are while it is compiled. Any other run finds them as they are when it reads them.
---@param b formic.Lowering
---@param name string
function data_reads.check_page(b, name)
  if not b.options.holds_files then
    b:refuse(("`%s` works with files and grids, which only Lua has"):format(name), "call it in a layer of its own")
  end
end

---@param b formic.Lowering
---@param grid formic.PackedRaster
---@param x formic.Value
---@param y formic.Value
---@return formic.Value[]
local function read_cell(b, grid, x, y)
  local inside = grid.low <= grid.high ---@type formic.Operand
  x, y = x.int or x.real, y.int or y.real
  inside = b:both(inside, b:both(b:compare(x, ">=", 0), b:compare(x, "<", grid.width)))
  inside = b:both(inside, b:both(b:compare(y, ">=", 0), b:compare(y, "<", grid.height)))
  return flow.branch(b, inside, function()
    local row, column = b:to_whole(y, 0, grid.height - 1), b:to_whole(x, 0, grid.width - 1)
    local first = b:emit_whole(0, (grid.height - 1) * grid.width, "multiply", { row, grid.width })
    local read = { b:plus(first, column), packed = grid }
    if grid.type.real then
      local value = numbers.real(b, not grid.has_gaps and grid.low or nil, grid.high, "packed_item", read)
      return { values.select(b, not grid.has_gaps or b:compare(read, "==", read), value, values.none) }
    end
    b:emit_whole(grid.low, grid.has_gaps and grid.gap or grid.high, "packed_item", read)
    return flow.branch(b, not grid.has_gaps or b:compare(read, "<", grid.gap), function()
      return { values.number(b:to_whole(read, grid.low, grid.high)) }
    end, function()
      return { values.none }
    end)
  end, function()
    return { values.none }
  end)
end

---@param source formic.Raster
---@return formic.Builtin
local function getter(source)
  return function(b, arguments)
    local x, y = checks.expect_numbers(b, NO_PLACE, arguments[2], arguments[3])
    return read_cell(b, packed.raster(b, source), x, y)
  end
end

---@param _ formic.Node The call, since two calls give two tables.
---@param func function
---@param ... any
---@return any
local function call_for(_, func, ...)
  return constants.freeze((func(...)))
end

---@param name string Of a function of `formic.formats` that gives a grid or records.
---@param func function
---@param node formic.Node
---@return formic.Builtin
local function at_export(name, func, node)
  return function(b, arguments)
    data_reads.check_page(b, name)
    if name == "formats.read" and b.mode ~= "measure" and not callers.modes[b.mode].free then
      b:refuse_mistake("it reads a file in " .. callers.modes[b.mode].place)
    end
    local given = {}
    for i = 1, 3 do
      given[i] = { value = arguments[i], name = "an argument", options = true }
    end
    return evaluation.each(b, name, given, function(e, ...)
      local result = e:call(call_for, node, func, ...)
      rereads.note(b, result)
      return { b:lift(result) }
    end)
  end
end

---@param value? formic.Value
---@param geometry table The module.
---@return boolean
local function is_always_geometry(value, geometry)
  return value ~= nil
    and value
      == values.narrow(value, function(atom)
        return atom.sort == "frozen" and geometry.behind(atom.value)
      end)
end

---@param func function Not the model's own.
---@param subject? formic.Value The first argument that it is given.
---@param node formic.Node The call.
---@return formic.Builtin? lower
function data_reads.find(func, subject, node)
  local formats = loader.module("formic.formats") or {}
  if func == formats.read or func == formats.grid then
    return at_export(func == formats.read and "formats.read" or "formats.grid", func, node)
  end
  local geometry = package.loaded["formic.formats.gis.geometry"]
  for _, method in pairs(geometry and geometry.methods or {}) do
    if method == func and is_always_geometry(subject, geometry) then
      return function(b, arguments)
        return features.method(b, func, arguments)
      end
    end
  end
  for _, atom in ipairs(subject and subject.atoms or {}) do
    local source = atom.sort == "frozen" and raster.behind(atom.value)
    if source and atom.value.get == func then -- each grid has its own
      return getter(source)
    end
  end
end

return data_reads
