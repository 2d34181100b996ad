-- Checks whom a `model:drive` is for, and with which functions.
local check = require("formic.language.check")
local declaring = require("formic.model.declaring")
local errors = require("formic.language.errors")
local wording = require("formic.base.wording")

local drivers = {}

---@param model formic.Declarations
---@param handle any
---@return formic.KindDeclaration? kind That of a link kind has all that a layer needs of one.
function drivers.driven(model, handle)
  return declaring.kind_of(model, handle) or declaring.link_of(model, handle) --[[@as any]]
end

---@param model formic.Declarations
---@param given any A kind or a link kind, or a list of either.
---@return formic.KindDeclaration[] kinds In the order of their declarations, so that of the list has no effect.
function drivers.kinds(model, given)
  local alone = drivers.driven(model, given)
  if alone then
    return { alone }
  elseif type(given) ~= "table" or getmetatable(given) then
    errors.fail("model:drive needs a kind from model:kind first, or a list of kinds, got %s", wording.describe(given))
  end
  local listed, last, kinds = {}, 0, {}
  for key in pairs(given) do
    if not wording.is_whole(key, 1, math.huge) then
      errors.fail("model:drive needs a kind first, or a list of kinds, but this has the key %s", wording.describe(key))
    end
    last = math.max(last, key)
  end
  if last == 0 then
    errors.fail("the list of kinds of model:drive is empty; list them, as in model:drive({ Cop, Citizen }, ...)")
  end
  for i = 1, last do
    local kind = drivers.driven(model, given[i])
      or errors.fail(
        "item %d of model:drive's list must be a kind from model:kind, got %s",
        i,
        wording.describe(given[i])
      )
    if listed[kind] then
      errors.fail('model:drive lists the kind "%s" twice; for a second turn in a tick, add another layer', kind.name)
    end
    listed[kind] = true
  end
  for _, kind in ipairs(model.kinds) do
    kinds[#kinds + 1] = listed[kind] and kind or nil
  end
  local of_entities = kinds[1]
  for _, link in ipairs(model.links) do
    if listed[link] and of_entities then
      errors.fail(
        'the kind "%s" and the link kind "%s" cannot share an order; write a model:drive for each',
        of_entities.name,
        link.name
      )
    end
    kinds[#kinds + 1] = listed[link] and link or nil
  end
  return kinds
end

---@param model formic.Declarations
---@param kinds formic.KindDeclaration[]
---@param given any One function for them all, or a table of them by the kinds' names.
---@return function[] functions One for each kind.
function drivers.functions(model, kinds, given)
  local names, functions, example = {}, {}, {}
  for i, kind in ipairs(kinds) do
    names[i], names[kind.name], example[i] = kind.name, true, kind.name .. " = fn"
  end
  local wanted = ("a function, or one for each kind, as in { %s }"):format(table.concat(example, ", "))
  if type(given) == "function" then
    for i = 1, #kinds do
      functions[i] = given
    end
    declaring.callback(model, given, "a driver")
    return functions
  elseif type(given) ~= "table" then
    errors.fail("the last argument of model:drive must be %s, got %s", wanted, wording.describe(given))
  end
  for key, value in pairs(given) do
    if type(key) ~= "string" or not names[key] and type(value) ~= "function" then
      errors.fail("the last argument of model:drive must be %s", wanted)
    end
  end
  for _, name in ipairs(wording.names(given)) do
    if not names[name] then
      errors.fail(
        'model:drive has a function for "%s", which is none of its kinds; %s',
        name,
        wording.suggest(name, names)
      )
    end
  end
  for i, name in ipairs(names) do
    if given[name] == nil then
      errors.fail('model:drive has no function for the kind "%s"; add `%s`, or take it off the list', name, example[i])
    end
    functions[i] = declaring.callback(model, given[name], ('the driver of "%s"'):format(name))
  end
  return functions
end

---@param layer formic.LayerDeclaration It has its kinds, and gains its `order` and `newborns`.
---@param options table
---@param order string
function drivers.set_order(layer, options, order)
  layer.order, layer.newborns = order, check.flag(options.newborns, "newborns")
  local one_at_a_time = 'order = "shuffled" or "ordered"'
  if order == "together" and layer.kinds[2] then
    errors.fail("a `together` layer drives one kind; write a model:drive for each, or give this one %s", one_at_a_time)
  elseif order == "together" and layer.newborns then
    errors.fail("`newborns` needs %s, since the births of a `together` layer come after its turns", one_at_a_time)
  end
end

return drivers
