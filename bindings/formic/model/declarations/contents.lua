-- What a world holds: its space, kinds, globals and store.
local check = require("formic.language.check")
local declaring = require("formic.model.declaring")
local errors = require("formic.language.errors")
local fields = require("formic.model.fields")
local handles = require("formic.language.handles")
local kind_methods = require("formic.language.kind_methods")
local spaces = require("formic.language.spaces")
local verbs = require("formic.language.verbs")

local SPACE_OPTIONS = { "width", "height", "depth", "shape", "wrap", "cell", "rock", "map", "cell_size", "crs" }

---@class formic.KindDeclaration
---@field name string
---@field number integer From 0.
---@field capacity integer
---@field solid boolean
---@field continuous boolean
---@field heading boolean
---@field has_events? boolean It is the target of one, so the core must hear of each death.
---@field fields formic.Field[]
---@field links formic.LinkDeclaration[] Those that have it at an end.
---@field methods table<string, function>
---@field method_ends table<string, string> The file and line of each one's `end`.
---@field handle any
---@field members table
---@field where string

---@class formic.Selection
---@field content formic.Raster|formic.Sheet
---@field rows? integer[] Of its features, from 0, if not all.

---@class formic.SpaceDeclaration
---@field width integer
---@field height integer
---@field depth? integer
---@field shape? "hex"
---@field wrap boolean
---@field absent? boolean The model declared none: see language/no_space.lua.
---@field fields formic.Field[]
---@field rock? formic.Raster|fun(x: integer, y: integer, z?: integer): any
---@field map? formic.Selection
---@field frame? formic.MapFrame
---@field where string

---@param model formic.Declarations
---@param kind formic.KindDeclaration
---@param name any
---@param func any
local function add_method(model, kind, name, func)
  if type(name) ~= "string" or type(func) ~= "function" then
    errors.fail('the kind "%s" cannot be changed, except to give it a method; keep other values in locals', kind.name)
  elseif model.finished then
    errors.fail(
      'the method `%s` of the kind "%s" belongs at the top level of the file, not in a callback',
      name,
      kind.name
    )
  end
  kind_methods.define(kind, name, declaring.callback(model, func, "a method"))
end

---@type table<string, formic.Declarer>
local declare = {}

function declare.space(model, options)
  check.options(options, SPACE_OPTIONS, "model:space")
  local is_hex = options.shape ~= nil and check.choice(options.shape, { "square", "hex" }, "the space's shape") == "hex"
  if is_hex and options.depth ~= nil then
    errors.fail("a space of hexagons is flat, so it can have no depth; leave out `shape` or `depth`")
  end
  local rock = options.rock
  local is_grid = type(rock) == "string" or type(rock) == "table"
  local grid, frame, map
  if options.map ~= nil then
    frame, map, grid = require("formic.model.space_map")(model, options, is_grid and rock or nil)
  elseif options.cell_size ~= nil or options.crs ~= nil then
    errors.fail("`%s` of model:space needs a `map`", options.crs ~= nil and "crs" or "cell_size")
  elseif is_grid then
    grid = model.read_raster(rock, "rock, if it is no function,")
  end
  local sizes = frame and { width = frame.width, height = frame.height, wrap = options.wrap } or options
  local space = spaces.shape(options).declare(sizes, grid)
  space.frame, space.map = frame, map
  space.shape = is_hex and "hex" or nil
  if space.depth then
    verbs.deepen()
    for _, kind in ipairs(model.kinds) do
      fields.deepen(kind)
    end
  end
  space.fields = fields.add({}, options.cell, "cell", { of = "cell" })
  space.rock, space.where = grid or rock and declaring.callback(model, rock, "rock"), errors.where()
  model.space = space
end

function declare.kind(model, name, options)
  local what = ('the kind "%s"'):format(declaring.unused(model.kinds, name, "kind"))
  declaring.unshared(model.links, name)
  check.options(options, { "capacity", "state", "memory", "solid", "continuous", "heading" }, what)
  local list = fields.add(fields.built_in(name, options), options.state, name, { of = "entity" })
  local place = #model.kinds + 1
  local handle, members = handles.new("kind", name, {
    __newindex = function(_, key, value)
      add_method(model, model.kinds[place], key, value)
    end,
  })
  table.insert(model.kinds, {
    name = name,
    number = #model.kinds,
    capacity = check.count(options.capacity, 0, "the capacity of " .. what),
    solid = check.flag(options.solid, "solid"),
    continuous = check.flag(options.continuous, "continuous"),
    heading = options.heading or false,
    fields = fields.add(list, options.memory, name, { of = "entity", memory = true }),
    links = {},
    methods = {},
    method_ends = {},
    handle = handle,
    members = members,
    where = errors.where(),
  })
  if model.space and model.space.depth then
    fields.deepen(model.kinds[place])
  end
  members.capacity = model.kinds[place].capacity
  return handle
end

function declare.globals(model, types)
  fields.add(model.globals, check.type(types, "table", "the argument of model:globals"), "globals")
  return model.global_access.handle
end

function declare.store(model, options)
  check.options(options, { "capacity" }, "model:store")
  model.store = { capacity = check.count(options.capacity, 1, "the store's capacity"), where = errors.where() }
end

return declare
