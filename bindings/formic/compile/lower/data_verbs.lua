-- The verbs that bring a file's data into the world, for a page. Each is planned while compiling, and what is left is
-- the call into the core that the `lua` back end makes.
local checks = require("formic.compile.lower.checks")
local data_reads = require("formic.compile.lower.data_reads")
local depth = require("formic.language.depth")
local evaluation = require("formic.compile.lower.evaluation")
local ffi = require("ffi")
local fields = require("formic.compile.fields")
local ir = require("formic.compile.ir.instructions")
local numbers = require("formic.compile.lower.numbers")
local packed = require("formic.compile.packed")
local spaces = require("formic.language.spaces")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local without_folders = require("formic.compile.without_folders")

local data_verbs = {}

---@param b formic.Lowering
---@param value formic.Value
---@param place integer Among the arguments of the verb.
---@return formic.EvaluatedArgument
local function source_at(b, value, place)
  return { value = value, name = "its source", node = b.verb_call.arguments[place] }
end

---@param b formic.Lowering
---@param point formic.Value[]
---@return formic.Operand[] operands x, y and z, and whether the grid fills the space instead.
local function corner(b, point)
  local deep, given, are_numbers = b.model.space.depth ~= nil, false, true ---@type boolean, any, any
  local operands = { 0, 0, 0 }
  point = { unpack(point, 1, deep and 3 or 2) }
  for _, value in ipairs(point) do
    given = b:either(given, values.test(b, value, types.is_truthy))
  end
  for i, value in ipairs(point) do
    local is_taken = i == 3 and given or i < 3 and values.test(b, value, types.is_truthy)
    point[i] = values.select(b, is_taken, i == 3 and value or values.narrow(value, types.is_truthy), values.number(0))
    are_numbers = b:both(are_numbers, values.test(b, point[i], types.is_number))
    operands[i] = point[i].real
  end
  checks.fail_describing(b, b:negation(are_numbers), function(...)
    return (deep and depth.says.position or spaces.NO_POSITION):format(...)
  end, unpack(point))
  operands[4] = deep and b:negation(given)
  return operands
end

---@param b formic.Lowering
---@param operands formic.Operand[]
---@param source formic.Raster
---@param column? formic.Column
---@param channel? formic.ChannelDeclaration
local function emit_paste(b, operands, source, column, channel)
  local paste = { packed = packed.raster(b, source), channel = channel, unpack(operands) }
  paste.field = column and fields.find(b.model, { sort = "cell" }, column.field.name)
  b:emit("paste", paste)
end

---@param b formic.Lowering
---@param source formic.Value
---@param layer formic.Value
---@param x? formic.Value
---@param y? formic.Value
---@param z? formic.Value
---@return formic.Value[]
function data_verbs.paste(b, source, layer, x, y, z)
  data_reads.check_page(b, "paste")
  x, y = x or values.none, y or values.none
  local operands = corner(b, { x, y, z or values.none })
  local has_corner = b:either(values.test(b, x, types.is_present), values.test(b, y, types.is_present))
  local arguments = { source_at(b, source, 1), { value = layer, name = "its field" } }
  arguments[3] = { value = values.boolean(has_corner), name = "its corner" }
  return evaluation.each(b, "paste", arguments, function(e, ...)
    emit_paste(b, operands, e:call(require("formic.runtime.grids").plan, ...))
  end)
end

---@param b formic.Lowering
---@param source formic.Value
---@param layer formic.Value
---@param attribute? formic.Value
---@return formic.Value[]
function data_verbs.paint(b, source, layer, attribute)
  data_reads.check_page(b, "paint")
  local arguments =
    { source_at(b, source, 1), { value = layer, name = "its field" }, { value = attribute, name = "its attribute" } }
  return evaluation.each(b, "paint", arguments, function(e, ...)
    local raster, column, channel = e:call(require("formic.runtime.places").plan_paint, ...)
    emit_paste(b, { 0, raster.top, 0, false }, raster, column, channel)
  end)
end

---@param plan formic.ImportPlan
---@param is_network boolean
---@return formic.Packed
local function pack_plan(plan, is_network)
  local network = is_network and ffi.cast("fmi_import_network *", plan.bytes) --[[@as any]]
  for side = 0, network and 1 or -1 do
    local offset = network.nodes[side].refusal
    if offset > 0 then
      local start = ffi.cast("char *", plan.bytes) + offset
      local text = ffi.string(start)
      ffi.fill(start, #text)
      ffi.copy(start, without_folders(text))
    end
  end
  return packed.of(plan.bytes, plan.size)
end

---@param e formic.Evaluation
---@param plan formic.ImportPlan
---@param instruction table
---@return table instruction With what every import has.
local function import(e, plan, instruction)
  instruction.packed = packed.within_limit(e.b, e:call(pack_plan, plan, instruction.made ~= nil))
  instruction.call, instruction.file = e.name, without_folders(plan.name)
  return instruction
end

---@param b formic.Lowering
---@param kind formic.KindDeclaration
---@param source formic.Value
---@param columns? formic.Value
---@return formic.Value[]
function data_verbs.spawn_from(b, kind, source, columns)
  data_reads.check_page(b, "spawn_from")
  local arguments = { source_at(b, source, 2), { value = columns, name = "its columns", options = true } }
  return evaluation.each(b, "spawn_from", arguments, function(e, ...)
    local plan = e:call(require("formic.runtime.imports.plan_spawn"), kind, ...)
    return { numbers.whole(b, 0, kind.capacity, "import", import(e, plan, { young = kind })) }
  end)
end

---@param b formic.Lowering
---@param link formic.LinkDeclaration
---@param source formic.Value
---@param options? formic.Value
---@return formic.Value[]
function data_verbs.link_from(b, link, source, options)
  data_reads.check_page(b, "link_from")
  local arguments = { source_at(b, source, 2), { value = options, name = "its options", options = true } }
  arguments[2].node = b.verb_call.arguments[3]
  return evaluation.each(b, "link_from", arguments, function(e, ...)
    local plan = e:call(require("formic.runtime.imports.plan_links"), link, ...)
    local results = { ir.result("i64", 0, 2 ^ 32), ir.result("i64", 0, 2 ^ 32) }
    local call = import(e, plan, { made = link, young = link.from, partner = link.to, results = results })
    return { numbers.whole(b, 0, link.capacity, "import", call), values.number(results[1]), values.number(results[2]) }
  end)
end

return data_verbs
