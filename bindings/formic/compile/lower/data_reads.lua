-- What a callback asks of `formic.formats` and of the things that it gives. Those never change, so the answers are
-- built into the code.
local callers = require("formic.language.callers")
local checks = require("formic.compile.lower.checks")
local evaluation = require("formic.compile.lower.evaluation")
local flow = require("formic.compile.lower.flow")
local loader = require("formic.runtime.loader")
local numbers = require("formic.compile.lower.numbers")
local packed = require("formic.compile.packed")
local raster = require("formic.formats.raster")
local types = require("formic.compile.lower.types")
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
---@return number bytes
local function most_bytes(b)
  return b.options.holds_files and 2 ^ 28 or 2 ^ 25
end

---@param b formic.Lowering
---@return any
local function refuse_size(b)
  local reason = ("it needs over %d MiB of a file's data"):format(most_bytes(b) / 2 ^ 20)
  return b:refuse(reason, b.options.holds_files and "use a smaller file" or "keep what it needs in fields")
end

---@param b formic.Lowering
---@param source formic.Raster
---@return formic.PackedRaster
function data_reads.raster(b, source)
  return packed.raster(source, most_bytes(b)) or refuse_size(b)
end

---@param b formic.Lowering
---@param block formic.Packed
---@return formic.Packed
function data_reads.within_limit(b, block)
  return #block.bytes <= most_bytes(b) and block or refuse_size(b)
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

---@param b formic.Lowering
---@param arguments formic.Value[]
---@return formic.Value[]
local function get(b, arguments)
  local x, y = arguments[2] or values.none, arguments[3] or values.none
  local are_numbers = b:both(values.test(b, x, types.is_number), values.test(b, y, types.is_number))
  checks.fail_describing(b, b:negation(are_numbers), function(...)
    return NO_PLACE:format(...)
  end, x, y)
  return flow.split(b, arguments[1], function(_, atom)
    local grid = data_reads.raster(b, assert(raster.behind(atom.value)))
    return read_cell(b, grid, values.narrow(x, types.is_number), values.narrow(y, types.is_number))
  end)
end

---@param name string Of a function of `formic.formats` that gives a grid or records.
---@param func function
---@return formic.Builtin
local function at_export(name, func)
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
      return { b:lift((e:call(func, ...))) }
    end)
  end
end

---@param value? formic.Value
---@param test fun(table: table): any
---@return boolean is Whether it is always a constant table that passes.
local function is_always(value, test)
  return value ~= nil
    and value == values.narrow(value, function(atom)
      return atom.sort == "frozen" and test(atom.value)
    end)
end

---@param func function Not the model's own.
---@param subject? formic.Value The first argument that it is given.
---@return formic.Builtin? lower
function data_reads.find(func, subject)
  local formats = loader.module("formic.formats") or {}
  if func == formats.read or func == formats.grid then
    return at_export(func == formats.read and "formats.read" or "formats.grid", func)
  end
  local is_get = is_always(subject, function(grid)
    return raster.behind(grid) and grid.get == func
  end)
  return is_get and get or nil
end

return data_reads
