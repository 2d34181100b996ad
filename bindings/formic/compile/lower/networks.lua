-- Generators, metrics and routes, as language/verbs/networks.lua has them. Each is a call into the core.
local arguments = require("formic.compile.lower.arguments")
local checks = require("formic.compile.lower.checks")
local fields = require("formic.compile.fields")
local flow = require("formic.compile.lower.flow")
local generators = require("formic.language.generators")
local ir = require("formic.compile.ir.instructions")
local language = require("formic.language.networks")
local numbers = require("formic.compile.lower.numbers")
local set_lists = require("formic.compile.lower.set_lists")
local sorts = require("formic.language.parameters")
local tables = require("formic.compile.lower.tables")
local types = require("formic.compile.lower.types")
local values = require("formic.compile.lower.values")
local views = require("formic.compile.lower.views")

local networks = {}

---@param b formic.Lowering
---@param complaint? string
local function refuse(b, complaint)
  if complaint then
    checks.fail_if(b, true, complaint)
  end
end

---@param link formic.LinkDeclaration
---@param name string Of a function in src/network/network.h, after `fmi_`.
---@param given table Its operands, and its other attributes: see `network` in ir/operations.lua.
---@return table call
local function call_of(link, name, given)
  given.call, given.link, given.kind, given.partner = name, link, link.from, link.to
  return given
end

---@param link formic.LinkDeclaration
---@return integer
local function most_nodes(link)
  return link.from.capacity + (link.to ~= link.from and link.to.capacity or 0)
end

---@param b formic.Lowering
---@param verb string
---@param kind formic.KindDeclaration|formic.LinkDeclaration
---@param name formic.Value
---@param go fun(ref: formic.FieldRef): formic.Value[]?
---@return formic.Value[]
local function with_numeric_field(b, verb, kind, name, go)
  local owner = fields.owner(kind)
  return arguments.field(
    b,
    { says = sorts.numeric_field.says, accepts = "numeric", verb = verb, owner = owner },
    go,
    name
  )
end

---@param b formic.Lowering
---@param name string The generator's.
---@param option formic.GeneratorOption
---@param given formic.Value
---@return formic.Value value
local function take_option(b, name, option, given)
  local misfit = generators.misfit(name, option)
  local function check(present)
    local value = checks.expect_shown(b, present, function(atom)
      return types.lua_type(atom) == (option.sort == "field" and "string" or option.sort)
    end, misfit)
    if option.sort == "number" then
      local suits = b:both(b:compare(value.real, ">=", option.low), b:compare(value.real, "<=", option.high))
      suits = b:both(suits, not option.whole or b:is_whole(value.int or value.real))
      checks.fail_if(b, b:negation(suits), misfit:format(checks.SHOWN), value.real)
    end
    return { value }
  end
  return option.default == nil and check(given)[1]
    or flow.divide(b, given, types.is_present, check, function()
      return { b:lift(option.default) }
    end)[1]
end

---@param b formic.Lowering
---@param link formic.LinkDeclaration
---@param name string
---@param options formic.Value One thing.
---@return formic.Value[]
local function generate(b, link, name, options)
  local atom, keys = options.atoms[1], {}
  if atom ~= types.NIL and not tables.is_plain(atom) then
    b:refuse("the options of a generator are no plain table", "write them as { k = 4 }")
  end
  for _, key in ipairs(atom == types.NIL and {} or tables.keys(b, atom)) do
    keys[key] = true
  end
  local stray = generators.unknown_option(name, keys)
  if stray then
    b:refuse_mistake(stray)
  end
  local generator = generators.named[name]
  local call = call_of(link, "generate_" .. name, { made = link, draws = true })
  call.placed, call.asker = generator.spatial and link.to or nil, generator.spatial and link.from or nil
  for i, option in ipairs(generator) do
    local value =
      take_option(b, name, option, atom == types.NIL and options or tables.read(b, options, b:lift(option.name)))
    if option.sort == "field" then
      return with_numeric_field(b, "generate", link.from, value, function(ref)
        local by_field = call_of(link, call.call, { made = link, draws = true, columns = { "weight" }, weight = ref })
        return { numbers.whole(b, 0, link.capacity, "network", by_field) }
      end)
    end
    call[i] = option.sort == "number" and value.real or b:select(values.test(b, value, types.is_truthy), 1, 0)
  end
  return { numbers.whole(b, 0, link.capacity, "network", call) }
end

---@param b formic.Lowering
---@param link formic.LinkDeclaration
---@param names formic.Value
---@param options formic.Value
---@return formic.Value[]
function networks.generate(b, link, names, options)
  return flow.split(b, names, function(_, name)
    if name.sort ~= "string" then
      b:refuse("a generator's name is no constant string", "write it out, or take it from a parameter")
    end
    refuse(b, generators.refusal(name.value, link, b.model.space))
    return flow.split(b, options, function(table)
      return generate(b, link, name.value, table)
    end)
  end)
end

---@param b formic.Lowering
---@param name string As `call_of` takes it.
---@param link formic.LinkDeclaration
---@param entity? formic.Value
---@return formic.Value
function networks.metric(b, name, link, entity)
  return numbers.real(b, nil, nil, "network", call_of(link, name, { entity and entity.ref }))
end

---@param b formic.Lowering
---@param link formic.LinkDeclaration
---@param names? formic.Value
---@return formic.Value[]
function networks.components(b, link, names)
  local function count(field, other_field)
    local largest = ir.result("i64", 0, most_nodes(link))
    local call =
      { columns = { "field", "other_field" }, field = field, other_field = other_field, results = { largest } }
    return {
      numbers.whole(b, 0, most_nodes(link), "network", call_of(link, "components", call)),
      values.number(largest),
    }
  end
  if not names then
    return count()
  end
  return flow.split(b, names, function(_, name)
    if name.sort ~= "string" or b.looking then
      b:refuse("it labels components in a key, or in a field that has no constant name", "label them beforehand")
    end
    local ends, complaint = language.labelled_ends(link, name.value)
    refuse(b, b.mode == "measure" and language.NO_LABELS or complaint)
    local function ref(kind)
      return kind and fields.find(b.model, { sort = "entity", kind = kind }, name.value) or nil
    end
    return count(ref(ends[1]), ref(ends[2]))
  end)
end

---@param b formic.Lowering
---@param link formic.LinkDeclaration
---@param from? formic.Value One entity.
---@param to? formic.Value
---@param weight? formic.FieldRef
---@return formic.Value[]
local function route(b, link, from, to, weight)
  if not (from and to) then
    return { values.none }
  end
  local call = call_of(link, "route", { columns = { "weight" }, weight = weight, results = { ir.result("f64") } })
  for _, entity in ipairs({ from, to }) do
    local side, complaint = language.side_of(link, entity.atoms[1].kind)
    refuse(b, complaint)
    call[#call + 1], call[#call + 2] = side, entity.ref
  end
  local most, even = most_nodes(link), from.atoms[1].kind
  local odd, count = even == link.from and link.to or link.from, b:emit_whole(-1, most, "network", call)
  return flow.branch(b, b:compare(count, ">=", 0), function()
    local steps = set_lists.counted(b, count, most, function(index)
      local slot = b:emit("route_step", { index })
      local is_second = odd ~= even and b:compare(b:emit_whole(0, 1, "remainder", { index, 2 }), "==", 1)
      return flow.branch(b, is_second, function()
        return { views.entity(b, even, slot) }
      end, function()
        return { views.entity(b, odd, slot) }
      end)[1]
    end)
    return { values.number(call.results[1]), steps }
  end, function()
    return { values.none }
  end)
end

---@param b formic.Lowering
---@param link formic.LinkDeclaration
---@param from? formic.Value One entity.
---@param to? formic.Value
---@param weight formic.Value
---@return formic.Value[]
function networks.route(b, link, from, to, weight)
  weight = checks.expect_shown(b, weight, function(atom)
    return types.is_string(atom) or atom == types.NIL or atom == types.NUMBER or atom.sort == "link"
  end, language.NO_WEIGHT)
  return flow.divide(b, weight, types.is_string, function(name)
    return with_numeric_field(b, "route", link, name, function(ref)
      return route(b, link, from, to, ref)
    end)
  end, function()
    return route(b, link, from, to)
  end)
end

return networks
