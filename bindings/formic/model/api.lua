-- `require "formic"` as a model sees it: the declarations.
local check = require("formic.model.check")
local errors = require("formic.runtime.errors")
local fields = require("formic.model.fields")
local handles = require("formic.model.handles")
local params = require("formic.model.params")
local session = require("formic.runtime.session")
local text = require("formic.text")

---@class formic.KindDeclaration
---@field name string
---@field number integer From 0.
---@field capacity integer
---@field solid boolean
---@field continuous boolean
---@field fields formic.Field[]
---@field handle any
---@field members table
---@field where string

---@class formic.ActionDeclaration
---@field name string
---@field number integer From 0.
---@field target "self"|"cell"|"entity"
---@field kind? formic.KindDeclaration
---@field fields formic.Field[]
---@field apply function
---@field members table
---@field where string

---@class formic.ChannelDeclaration
---@field name string
---@field number integer From 0, in order of name.
---@field rally boolean
---@field evaporate number
---@field diffuse number
---@field radius number
---@field handle any
---@field members table
---@field where string

---@class formic.LayerDeclaration
---@field type "setup"|"before"|"after"|"drive"|"cells"|"diffuse"|"measure"
---@field func function
---@field where string
---@field name? string Of a measure.
---@field kind? formic.KindDeclaration
---@field order? string
---@field actions? integer
---@field backend? string

---@class formic.SpaceDeclaration
---@field width integer
---@field height integer
---@field wrap boolean
---@field fields formic.Field[]
---@field rock? function|string
---@field where string

---@class formic.Declarations
---@field name string
---@field where string
---@field params table<string, formic.Param>
---@field space formic.SpaceDeclaration
---@field kinds formic.KindDeclaration[]
---@field actions formic.ActionDeclaration[]
---@field channels formic.ChannelDeclaration[]
---@field globals formic.Field[]
---@field global_access table
---@field setup? formic.LayerDeclaration
---@field layers formic.LayerDeclaration[] In the order they run.
---@field measures formic.LayerDeclaration[]
---@field callbacks function[]
---@field look? table
---@field param_tables table<string, any>[] What `model:params` returned.
---@field messages table<string, formic.MessageOutline>
---@field handlers table<string, { func: function, where: string }>
---@field controller? formic.ControllerDeclaration
---@field store? { capacity: integer, where: string }

local ENTITY_FIELDS = { x = true, y = true, id = true, refused = true }
local CELL_FIELDS = { x = true, y = true, rock = true }
local ORDERS, BACKENDS = { "together", "shuffled", "ordered" }, { "auto", "lua", "native", "opencl" }
local STAGES = { before = 1, after = 3 }

---@type table<string, fun(model: formic.Declarations, ...: any): any>
local declare = {}

---@param list { name: string }[]
---@param name any
---@param what string
---@return string name
local function unused(list, name, what)
  check.name(name, "model:" .. what)
  for _, item in ipairs(list) do
    if item.name == name then
      errors.fail('the %s "%s" is declared twice', what, name)
    end
  end
  return name
end

---@param model formic.Declarations
---@param func any
---@param what string
---@return function
local function callback(model, func, what)
  table.insert(model.callbacks, check.type(func, "function", what))
  return func
end

---@param model formic.Declarations
---@param type string
---@param func any
---@return formic.LayerDeclaration
local function layer(model, type, func)
  return { type = type, func = callback(model, func, "the last argument of model:" .. type), where = errors.where() }
end

---@param model formic.Declarations
---@param handle any
---@return formic.KindDeclaration?
local function kind_of(model, handle)
  for _, kind in ipairs(model.kinds) do
    if rawequal(kind.handle, handle) then
      return kind
    end
  end
end

function declare.params(model, defaults)
  table.insert(model.param_tables, params.declare(model.params, defaults))
  return model.param_tables[#model.param_tables]
end

function declare.space(model, options)
  check.options(options, { "width", "height", "wrap", "cell", "rock" }, "model:space")
  if model.space then
    errors.fail("the space is declared twice")
  end
  model.space = {
    width = check.count(options.width, 1, "the space's width"),
    height = check.count(options.height, 1, "the space's height"),
    wrap = check.flag(options.wrap, "wrap"),
    fields = fields.add({}, options.cell, "cell", { reserved = CELL_FIELDS }),
    rock = type(options.rock) == "string" and options.rock or options.rock and callback(model, options.rock, "rock"),
    where = errors.where(),
  }
end

function declare.kind(model, name, options)
  local what = ('the kind "%s"'):format(unused(model.kinds, name, "kind"))
  check.options(options, { "capacity", "state", "memory", "solid", "continuous" }, what)
  local list = fields.add({}, options.state, name, { reserved = ENTITY_FIELDS })
  local handle, members = handles.new("kind", name)
  table.insert(model.kinds, {
    name = name,
    number = #model.kinds,
    capacity = check.count(options.capacity, 0, "the capacity of " .. what),
    solid = check.flag(options.solid, "solid"),
    continuous = check.flag(options.continuous, "continuous"),
    fields = fields.add(list, options.memory, name, { reserved = ENTITY_FIELDS, memory = true }),
    handle = handle,
    members = members,
    where = errors.where(),
  })
  return handle
end

function declare.globals(model, types)
  fields.add(model.globals, check.type(types, "table", "the argument of model:globals"), "globals")
  return model.global_access.handle
end

function declare.action(model, name, options)
  local what = ('the action "%s"'):format(unused(model.actions, name, "action"))
  check.options(options, { "target", "args", "apply" }, what)
  local kind = kind_of(model, options.target)
  if not kind and options.target ~= "cell" and options.target ~= "self" then
    errors.fail('the target of %s must be a kind, "cell" or "self", got %s', what, text.describe(options.target))
  end
  local handle, members = handles.new("action", name, {
    __call = function(action, source, target, args)
      if not session.context then
        handles.too_early(what)
      end
      return (action._emit(source, target, args))
    end,
  })
  table.insert(model.actions, {
    name = name,
    number = #model.actions,
    target = kind and "entity" or options.target,
    kind = kind,
    fields = fields.add({}, options.args, name),
    apply = callback(model, options.apply, "`apply` of " .. what),
    members = members,
    where = errors.where(),
  })
  return handle
end

function declare.setup(model, func)
  if model.setup then
    errors.fail("the setup is declared twice")
  end
  model.setup = layer(model, "setup", func)
end

---@param model formic.Declarations
---@param type string
---@param allowed string[]
---@param options any
---@param func any
---@return formic.LayerDeclaration, table options
local function add_layer(model, type, allowed, options, func)
  if func == nil then
    options, func = nil, options
  end
  options = check.options(options or {}, allowed, "model:" .. type)
  local added = layer(model, type, func)
  added.backend = check.choice(options.backend or "auto", BACKENDS, "backend")
  added.actions = options.actions and check.count(options.actions, 1, "actions")
  local place = #model.layers + 1
  while place > 1 and (STAGES[model.layers[place - 1].type] or 2) > (STAGES[type] or 2) do
    place = place - 1
  end
  table.insert(model.layers, place, added)
  return added, options
end

function declare.drive(model, handle, options, func)
  local kind = kind_of(model, handle)
    or errors.fail("model:drive needs a kind from model:kind first, got %s", text.describe(handle))
  local added, given = add_layer(model, "drive", { "order", "actions", "backend" }, options, func)
  added.kind, added.order = kind, check.choice(given.order or "together", ORDERS, "order")
end

for _, type in ipairs({ "cells", "before", "after" }) do
  declare[type] = function(model, options, func)
    add_layer(model, type, type == "cells" and { "actions", "backend" } or { "backend" }, options, func)
  end
end

function declare.diffuse(model, options)
  add_layer(model, "diffuse", { "backend" }, options or {}, function() end)
end

---@param model formic.Declarations
---@param name any
---@param options any
---@param rally boolean
---@return any handle
local function add_channel(model, name, options, rally)
  local role = rally and "rally field" or "channel"
  local what = ('the %s "%s"'):format(role, unused(model.channels, name, "channel"))
  options = options == nil and {} or options
  check.options(options, rally and { "evaporate", "radius" } or { "evaporate", "diffuse", "radius" }, what)
  local handle, members = handles.new(role, name)
  for _, verb in ipairs({ "sample", "gradient", "total", "deposit" }) do
    members[verb] = function()
      handles.too_early(what)
    end
  end
  table.insert(model.channels, {
    name = name,
    rally = rally,
    evaporate = check.between(options.evaporate or 0, 0, 1, "`evaporate` of " .. what),
    diffuse = check.between(options.diffuse or 0, 0, 1, "`diffuse` of " .. what),
    radius = check.between(options.radius or 0, 0, require("formic.ffi").FM_FIELD_MAX_RADIUS, "`radius` of " .. what),
    handle = handle,
    members = members,
    where = errors.where(),
  })
  return handle
end

function declare.channel(model, name, options)
  return add_channel(model, name, options, false)
end

function declare.rally(model, name, options)
  return add_channel(model, name, options, true)
end

function declare.channels(model, definitions)
  for key in pairs(check.type(definitions, "table", "the argument of model:channels")) do
    check.name(key, "each channel")
  end
  local channels = {}
  for _, name in ipairs(text.names(definitions)) do
    channels[name] = add_channel(model, name, definitions[name], false)
  end
  return setmetatable(channels, {
    __index = function(_, name)
      errors.fail("there is no channel %s; %s", text.describe(name), text.suggest(name, text.names(channels)))
    end,
  })
end

function declare.measure(model, name, func)
  if unused(model.measures, name, "measure") == "tick" or name == "hash" then
    errors.fail('the output has a column "%s" of its own; give the measure another name', name)
  end
  local measure = layer(model, "measure", func)
  measure.name = name
  table.insert(model.measures, measure)
end

for _, extend in ipairs((require("formic.folder")("formic.model.declarations"))) do
  extend(declare, callback)
end

---@type table<table, formic.Declarations>
local models = {}

local Model = setmetatable({}, {
  __index = function(_, name)
    errors.fail("a model has no %s; %s", text.describe(name), text.suggest(name, text.names(declare)))
  end,
})
for name, func in pairs(declare) do
  Model[name] = function(self, ...)
    if not models[self] then
      errors.fail("call it with a colon: model:%s(...)", name)
    elseif session.frozen then
      errors.fail("model:%s belongs at the top level of the file, not in a callback", name)
    end
    return func(models[self], ...)
  end
end

---@return table access Its `get` and `set` are replaced once the world is open.
local function global_access()
  local access = {}
  function access.get(_, _)
    handles.too_early("a global")
  end
  access.set = access.get
  access.handle = require("ffi").metatype(require("ffi").typeof("struct {}"), {
    __index = function(_, name)
      if name == "_role" then
        return "globals"
      end
      return (access.get(name))
    end,
    __newindex = function(_, name, value)
      access.set(name, value)
    end,
    __tostring = function()
      return "the globals"
    end,
  })()
  return access
end

local api = {}

api.module = setmetatable({}, {
  __index = function(_, name)
    errors.fail('in a model, formic has no %s; did you mean "model"?', text.describe(name))
  end,
})

---@param name string
---@return table
function api.module.model(name)
  local model = setmetatable({}, { __index = Model })
  models[model] = {
    name = check.name(name, "formic.model"),
    where = errors.where(),
    params = {},
    param_tables = {},
    messages = {},
    handlers = {},
    kinds = {},
    actions = {},
    channels = {},
    globals = {},
    global_access = global_access(),
    layers = {},
    measures = {},
    callbacks = {},
  } --[[@as any]] -- its space is still to come
  return model
end

---@param returned any What the model's file returned.
---@param last_line string
---@return formic.Declarations
function api.finish(returned, last_line)
  local model = models[returned]
  if not model then
    errors.fail_at(last_line, "the file must end with `return model`, but it returned %s", text.describe(returned))
  elseif not model.space then
    errors.fail_at(model.where, "the model has no space; declare model:space({ width = 100, height = 100 })")
  end
  for name in pairs(session.inherited) do
    if not model.params[name] then
      session.overrides[name] = nil
    end
  end
  params.check_overrides(model.params, model.where)
  table.sort(model.channels, function(a, b)
    return a.name < b.name
  end)
  for i, channel in ipairs(model.channels) do
    channel.number = i - 1
  end
  return model
end

return api
