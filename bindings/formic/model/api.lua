-- `require "formic"` as a model sees it. The declarations themselves are in declarations/.
local array_types = require("formic.language.array_types")
local check = require("formic.language.check")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local handles = require("formic.language.handles")
local param_reads = require("formic.language.param_reads")
local params = require("formic.model.params")
local session = require("formic.language.session")
local wording = require("formic.base.wording")

---@class formic.Declarations
---@field name string
---@field where string
---@field params table<string, formic.Param>
---@field space formic.SpaceDeclaration
---@field kinds formic.KindDeclaration[]
---@field links formic.LinkDeclaration[]
---@field actions formic.ActionDeclaration[]
---@field events formic.EventDeclaration[]
---@field channels formic.ChannelDeclaration[]
---@field globals formic.Field[]
---@field global_access table
---@field setup? formic.LayerDeclaration
---@field layers formic.LayerDeclaration[] In the order they run.
---@field measures formic.LayerDeclaration[]
---@field callbacks function[]
---@field look? table
---@field read_look? fun() Checks the look, once all that it may name is declared.
---@field read_raster fun(source: any, what: string): formic.Raster
---@field read_source fun(source: any): any, integer[]? Its content, if it has any, and the rows that it chooses.
---@field param_tables table<string, any>[] What `model:params` returned.
---@field messages table<string, formic.MessageOutline>
---@field handlers table<string, { func: function, where: string }>
---@field controller? formic.ControllerDeclaration
---@field about? string
---@field buttons formic.ToolDeclaration[]
---@field brushes formic.ToolDeclaration[]
---@field finished? boolean Its file has returned.
---@field store? { capacity: integer, where: string }

---@alias formic.Declarer fun(model: formic.Declarations, ...: any): any

local DECLARATIONS = { "contents", "links", "layers", "action", "event", "channels", "messages", "look", "interface" }
local ONLY_ONCE = { space = true, store = true, setup = true, controller = true, look = true }

---@type table<string, formic.Declarer>
local declare = {}

function declare.params(model, defaults)
  table.insert(model.param_tables, params.declare(model.params, defaults))
  return model.param_tables[#model.param_tables]
end

for _, file in ipairs(DECLARATIONS) do
  for name, declarer in pairs(require("formic.model.declarations." .. file)) do
    declare[name] = declarer
  end
end

---@type table<table, formic.Declarations>
local models = {}

local Model = check.reads({}, "a model has no")
for name, func in pairs(declare) do
  Model[name] = function(self, ...)
    if not models[self] then
      errors.fail("call it with a colon: model:%s(...)", name)
    elseif session.frozen then
      errors.fail("model:%s belongs at the top level of the file, not in a callback", name)
    elseif ONLY_ONCE[name] and models[self][name] then
      errors.fail("the %s is declared twice", name)
    end
    param_reads.expose_within({ ... })
    return func(models[self], ...)
  end
end

---@param model table
---@param key any
---@param value any
local function add_member(model, key, value)
  if declare[key] and type(value) == "function" then
    local given = (key == "setup" or key == "step") and "function(world) ... end" or "..."
    errors.fail("model:%s cannot be replaced; call it, as in `model:%s(%s)`, or choose another name", key, key, given)
  end
  rawset(model, key, value)
end

---@return table access It refuses until `api.connect`.
local function global_access()
  local access = {}
  function access.get(_, _)
    handles.too_early("a global")
  end
  access.set = access.get
  access.handle = ffi.metatype(ffi.typeof("struct {}"), {
    __index = function(_, name)
      if name == "_role" then
        return "globals"
      end
      return (access.get(name))
    end,
    __newindex = function(_, name, ...) -- see runtime/array_column.lua
      access.set(name, (...))
    end,
    __tostring = function()
      return access.show and access.show() or "the globals"
    end,
  })()
  wording.label(ffi.typeof(access.handle), "the globals")
  return access
end

local api = {}

---@param read_raster fun(source: any, what: string): formic.Raster Reads a map that a declaration names.
---@param read_source fun(source: any): any, integer[]?
---@return table formic
function api.module(read_raster, read_source)
  local module = { turn_between = require("formic.language.headings").turn_between }
  for name, constructor in pairs(array_types.constructors) do
    module[name] = constructor
  end
  function module.model(name)
    local model = setmetatable({}, { __index = Model, __newindex = add_member })
    models[model] = {
      name = check.name(name, "formic.model"),
      where = errors.where(),
      read_raster = read_raster,
      read_source = read_source,
      params = {},
      param_tables = {},
      messages = {},
      handlers = {},
      buttons = {},
      brushes = {},
      kinds = {},
      links = {},
      actions = {},
      events = {},
      channels = {},
      globals = {},
      global_access = global_access(),
      layers = {},
      measures = {},
      callbacks = {},
    } --[[@as any]] -- its space is still to come
    return model
  end
  return setmetatable(module, {
    __index = function(_, name)
      local advice = wording.suggest(name, wording.names(module))
      errors.fail("in a model, formic has no %s; %s", wording.describe(name), advice)
    end,
  })
end

---What stands behind a model's handles: its world, or the snapshots that its controller is sent.
---@class formic.Connection
---@field get fun(name: string): any Reads a global.
---@field set fun(name: string, value: any)
---@field show? fun(): string All the globals.
---@field random fun(a?: number, b?: number): number
---@field verbs fun(channel: formic.ChannelDeclaration): table<string, any>

---Brings the globals, the channels and `math.random` to life. A state does it once.
---@param model formic.Declarations
---@param connection formic.Connection
function api.connect(model, connection)
  local access = model.global_access
  access.get, access.set, access.show, session.random =
    connection.get, connection.set, connection.show, connection.random
  for _, channel in ipairs(model.channels) do
    for name, member in pairs(connection.verbs(channel)) do
      channel.members[name] = member
    end
  end
end

---@param returned any What the model's file returned.
---@param last_line string
---@return formic.Declarations
function api.finish(returned, last_line)
  local model = models[returned]
  if not model then
    errors.fail_at(last_line, "the file must end with `return model`, but it returned %s", wording.describe(returned))
  elseif not model.space then
    require("formic.model.without_space")(model)
  end
  require("formic.model.events").finish(model)
  require("formic.model.with_space")(model)
  model.finished = true
  for i, link in ipairs(model.links) do
    link.number = #model.kinds + i - 1
  end
  for name in pairs(session.inherited) do
    if not model.params[name] then
      session.overrides[name] = nil
    end
  end
  params.check_overrides(model.params, model.where)
  if model.read_look then
    model.read_look()
  end
  table.sort(model.channels, function(a, b)
    return a.name < b.name
  end)
  for i, channel in ipairs(model.channels) do
    channel.number = i - 1
  end
  return model
end

return api
