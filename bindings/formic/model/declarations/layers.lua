-- The setup, the layers and the measures.
local check = require("formic.language.check")
local declaring = require("formic.model.declaring")
local drivers = require("formic.model.declarations.drivers")
local errors = require("formic.language.errors")

---@class formic.LayerDeclaration
---@field type "setup"|"before"|"step"|"after"|"drive"|"cells"|"diffuse"|"measure"|"events"|"on"
---@field func function Absent where there are `funcs` or `handlers`.
---@field where string
---@field name? string Of a measure.
---@field kinds? formic.KindDeclaration[] Those that it drives.
---@field kind? formic.KindDeclaration The only one, unless it follows a rota: see src/world/rota.h.
---@field funcs? function[] If it does, the driver of each kind.
---@field handlers? formic.LayerDeclaration[] Of the layer of events: one for each, with its `event`.
---@field event? formic.EventDeclaration
---@field order? string
---@field newborns? boolean
---@field actions? integer
---@field backend? string
---@field middleware? boolean
---@field written? integer Its place among the layers in the file.

local ORDERS, BACKENDS = { "together", "shuffled", "ordered" }, { "auto", "lua", "native", "opencl" }
local STAGES = { before = 1, after = 3 }

---@param model formic.Declarations
---@param type string
---@param func any
---@return formic.LayerDeclaration
local function layer(model, type, func)
  return {
    type = type,
    func = declaring.callback(model, func, "the last argument of model:" .. type),
    where = errors.where(),
  }
end

---@param model formic.Declarations
---@param type string
---@param allowed string[]
---@param options any
---@param func any
---@param kinds? formic.KindDeclaration[] Those that it drives.
---@return formic.LayerDeclaration, table options
local function add_layer(model, type, allowed, options, func, kinds)
  if func == nil then
    options, func = nil, options
  end
  options = check.options(options or {}, allowed, "model:" .. type)
  local added = kinds
      and { type = type, kinds = kinds, funcs = drivers.functions(model, kinds, func), where = errors.where() }
    or layer(model, type, func)
  added.backend = check.choice(options.backend or "auto", BACKENDS, "backend")
  added.actions = options.actions and check.count(options.actions, 1, "actions")
  local place = #model.layers + 1
  added.written = place
  while place > 1 and (STAGES[model.layers[place - 1].type] or 2) > (STAGES[type] or 2) do
    place = place - 1
  end
  table.insert(model.layers, place, added)
  return added, options
end

---@type table<string, formic.Declarer>
local declare = {}

function declare.setup(model, func)
  model.setup = layer(model, "setup", func)
end

function declare.drive(model, driven, options, func)
  if drivers.driven(model, options) then
    errors.fail("model:drive takes several kinds as a list, as in model:drive({ Cop, Citizen }, ...)")
  end
  local kinds, usual = drivers.kinds(model, driven), drivers.driven(model, driven) and "together" or "shuffled"
  local added, given = add_layer(model, "drive", { "order", "newborns", "actions", "backend" }, options, func, kinds)
  drivers.set_order(added, given, check.choice(given.order or usual, ORDERS, "order"))
  if not kinds[2] and not added.newborns then
    added.kind, added.func, added.funcs = kinds[1], added.funcs[1], nil
  end
end

function declare.cells(model, options, func)
  local added, given = add_layer(model, "cells", { "order", "actions", "backend" }, options, func)
  added.order = check.choice(given.order or "together", ORDERS, "order")
end

for _, type in ipairs({ "before", "step", "after" }) do
  declare[type] = function(model, options, func)
    add_layer(model, type, { "backend" }, options, func).middleware = true
  end
end

function declare.diffuse(model, options)
  add_layer(model, "diffuse", { "backend" }, options or {}, function() end)
end

function declare.measure(model, name, func)
  if declaring.unused(model.measures, name, "measure") == "tick" or name == "hash" then
    errors.fail('the output has a column "%s" of its own; give the measure another name', name)
  end
  local measure = layer(model, "measure", func)
  measure.name = name
  table.insert(model.measures, measure)
end

return declare
