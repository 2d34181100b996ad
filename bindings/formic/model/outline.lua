-- A model's declarations as plain data, which can cross to another Lua state.
local copy = require("formic.base.copy")
local wording = require("formic.base.wording")

---@class formic.LayerOutline
---@field type string
---@field label string
---@field where string
---@field parallel boolean
---@field backend? string
---@field middleware? boolean
---@field displaced? boolean It is a `before` or an `after` that is written between layers, but does not run there.

---@class formic.SpaceOutline
---@field width integer
---@field height integer
---@field depth? integer
---@field shape? "hex"
---@field wrap boolean
---@field rock boolean
---@field frame? formic.MapFrame
---@field absent? boolean
---@field fields formic.Field[]

---@class formic.KindOutline
---@field name string
---@field capacity integer
---@field solid boolean
---@field continuous boolean
---@field heading boolean
---@field fields formic.Field[]
---@field methods string[]

---@class formic.EventOutline
---@field name string
---@field target string "world", "cell", or the name of a kind.
---@field capacity integer
---@field fields formic.Field[]

---@class formic.LinkOutline
---@field name string
---@field capacity integer
---@field from string The name of a kind.
---@field to string
---@field directed boolean
---@field fields formic.Field[]

---@class formic.Outline
---@field name string
---@field params table<string, formic.Param>
---@field param_calls integer How often the model called `model:params`.
---@field space formic.SpaceOutline
---@field kinds formic.KindOutline[]
---@field links formic.LinkOutline[]
---@field channels formic.ChannelDeclaration[] Only their plain members.
---@field events formic.EventOutline[]
---@field globals formic.Field[]
---@field setup? formic.LayerOutline
---@field layers formic.LayerOutline[]
---@field measures string[]
---@field look? table
---@field lines? formic.LinesOutline[]
---@field about? string
---@field buttons string[] Their labels.
---@field brushes string[]
---@field messages table<string, formic.MessageOutline>
---@field controller boolean
---@field controller_rate? number
---@field heard table<string, boolean> The messages that the controller listens for.

---@param declarations { name: string }[]
---@return string[]
local function names(declarations)
  local list = {}
  for i, declaration in ipairs(declarations) do
    list[i] = declaration.name
  end
  return list
end

---@param layer formic.LayerDeclaration
---@return string
local function label(layer)
  if layer.kinds then
    local kinds = table.concat(names(layer.kinds), ", ")
    return ("drive %s (%s%s)"):format(kinds, layer.order, layer.newborns and ", newborns" or "")
  end
  return layer.order and layer.order ~= "together" and ("cells (%s)"):format(layer.order) or layer.type
end

---@param layer formic.LayerDeclaration
---@return formic.LayerOutline
local function outline_layer(layer)
  return {
    type = layer.type,
    label = label(layer),
    where = layer.where,
    backend = layer.backend or "auto",
    parallel = layer.order == "together",
    middleware = layer.middleware,
  }
end

---@param layer formic.LayerDeclaration
---@param layers formic.LayerDeclaration[]
---@return boolean?
local function is_displaced(layer, layers)
  local side, crossed, beyond = layer.type == "before" and -1 or layer.type == "after" and 1, nil, nil
  for _, other in ipairs(side and layers or {}) do
    if other.written and (other.written - layer.written) * side > 0 then
      crossed = crossed or other.type ~= "before" and other.type ~= "after"
    elseif other.written then
      beyond = beyond or other.type ~= layer.type
    end
  end
  return crossed and beyond
end

---@param declarations table[] Of kinds, links or channels.
---@return table[] copies Without what ties them to this state and this version of the file.
local function plain(declarations)
  local copies = {}
  for i, declaration in ipairs(declarations) do
    local item = copy(declaration)
    item.handle, item.members, item.number, item.where = nil, nil, nil, nil
    item.methods, item.method_ends = item.methods and wording.names(item.methods), nil
    item.links, item.from, item.to = nil, item.from and item.from.name, item.to and item.to.name
    copies[i] = item
  end
  return copies
end

---@param model formic.Declarations
---@return formic.Outline
return function(model)
  local space = copy(model.space) --[[@as table]]
  space.rock, space.map = space.rock ~= nil, nil
  local outline = {
    name = model.name,
    params = model.params,
    param_calls = #model.param_tables,
    space = space,
    globals = model.globals,
    look = model.look,
    messages = model.messages,
    controller = model.controller ~= nil,
    controller_rate = model.controller and model.controller.rate,
    heard = {},
    setup = model.setup and outline_layer(model.setup),
    kinds = plain(model.kinds),
    links = plain(model.links),
    channels = plain(model.channels),
    events = {},
    layers = {},
    measures = names(model.measures),
    about = model.about,
    buttons = names(model.buttons),
    brushes = names(model.brushes),
  }
  if space.frame or model.look and (model.look.borders or model.look.roads) then
    outline.lines = require("formic.model.map_lines").outline(model)
  end
  for i, layer in ipairs(model.layers) do
    outline.layers[i] = outline_layer(layer)
    outline.layers[i].displaced = is_displaced(layer, model.layers)
  end
  for i, event in ipairs(model.events) do
    local target = event.kind and event.kind.name or event.target
    outline.events[i] = { name = event.name, target = target, capacity = event.capacity, fields = event.fields }
  end
  for name in pairs(model.controller and model.controller.on or {}) do
    outline.heard[name] = true
  end
  return outline
end
