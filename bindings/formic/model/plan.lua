-- Turns a model's declarations into the core's description of a world.
local C = require("formic.base.ffi")
local array_types = require("formic.language.array_types")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local status = require("formic.base.status")

local TYPES = require("formic.language.types").named

local plan = {}

---Raises the failure to reserve a world's memory, at the declaration that is likely to need most of it.
---@param model formic.Declarations
function plan.fail_for_memory(model)
  local cells = require("formic.language.spaces").of(model.space).cells
  local most, where = cells * (1 + array_types.bytes(model.space.fields)), model.space.where
  for _, declarations in ipairs({ model.kinds, model.links, { model.store }, model.layers, model.events }) do
    for _, declared in ipairs(declarations) do
      ---@cast declared table
      local weight = declared.actions or (declared.capacity or 0) * (declared == model.store and 100 or 30)
      weight = weight + (declared.fields and (declared.capacity + 512) * array_types.bytes(declared.fields) or 0)
      if weight > most then
        most, where = weight, declared.where
      end
    end
  end
  errors.fail_at(where, "%s", status.failure().text)
end

---@param model formic.Declarations
---@param threads integer
---@return any world An `fm_world *` with no memory yet.
function plan.world(model, threads)
  local anchors = {}
  ---@param type string
  ---@param items table
  ---@return any
  local function array(type, items)
    anchors[#anchors + 1] = ffi.new(type .. "[?]", #items + 1)
    for i, item in ipairs(items) do
      anchors[#anchors][i - 1] = item
    end
    return anchors[#anchors]
  end

  ---@param list formic.Field[]
  ---@return table
  local function columns(list)
    local items = {}
    for i, field in ipairs(list) do
      local names = field.names and array("const char *", field.names)
      items[i] = { name = field.name, type = TYPES[field.type].constant, memory = field.memory, names = names }
      items[i].array = array_types.desc(field.shape)
    end
    return { items = array("fm_column_desc", items), count = #items }
  end

  local kinds, actions, channels, layers, types = {}, {}, {}, {}, {}
  for i, channel in ipairs(model.channels) do
    local field = { channel.rally, channel.evaporate, channel.diffuse, channel.radius, channel.neighbours }
    channels[i] = { channel.name, field }
  end
  for i, kind in ipairs(model.kinds) do
    kinds[i] = { kind.name, kind.capacity, columns(kind.fields), kind.solid, kind.continuous, kind.heading }
  end
  local links = {}
  for i, link in ipairs(model.links) do
    links[i] = { link.name, link.capacity, columns(link.fields), link.from.number, link.to.number, link.directed }
  end
  local alone = {}
  for i, action in ipairs(model.actions) do
    alone[i] = action.alone
    local target, kind = "FM_TARGET_" .. action.target:upper(), action.kind and action.kind.number or 0
    actions[i] = { action.name, target, kind, columns(action.fields), C.fmi_host_apply }
  end
  for i, layer in ipairs(model.layers) do
    local driven = {}
    for place, kind in ipairs(layer.kinds or {}) do
      driven[place] = kind.number
    end
    layers[i] =
      { kinds = array("int32_t", driven), kind_count = #driven, newborns = layer.newborns, actions = layer.actions }
    layers[i].order = layer.order and "FM_" .. layer.order:upper()
    types[i] = layer.middleware and "FMI_MIDDLEWARE" or "FMI_" .. layer.type:upper()
  end

  local desc = ffi.new("fm_world_desc", {
    width = model.space.absent and 0 or model.space.width,
    height = model.space.absent and 0 or model.space.height,
    wrap = model.space.wrap,
    cell = columns(model.space.fields),
    globals = columns(model.globals),
    kinds = array("fm_kind_desc", kinds),
    kind_count = #kinds,
    actions = array("fm_action_desc", actions),
    action_count = #actions,
    channels = array("fm_channel_desc", channels),
    channel_count = #channels,
    layers = array("fm_layer_desc", layers),
    layer_count = #layers,
    store_capacity = model.store and model.store.capacity or 0,
    threads = threads,
  })
  local refused, out = ffi.new("fmi_declaration", "space"), ffi.new("fm_world *[1]") --[[@as any]]
  local has_rock = model.space.rock ~= nil
  ---@type any
  local extras = ffi.new("fmi_world_extras", array("fmi_layer_type", types), has_rock, refused, array("bool", alone))
  extras.shape, extras.depth = model.space.shape and "FMI_HEXAGONS" or "FMI_SQUARES", model.space.depth or 0
  local events = {}
  for i, event in ipairs(model.events) do
    local kind = event.kind and event.kind.number or 0
    events[i] = { event.name, "FMI_AT_" .. event.target:upper(), kind, columns(event.fields), event.capacity }
  end
  extras.events, extras.event_count = array("fmi_event_desc", events), #events
  extras.links, extras.link_count = array("fmi_link_desc", links), #links
  if C.fmi_world_plan(desc, extras, out, status.error) ~= C.FM_OK then
    local among = model[ffi.string(refused.among)] or model.space
    errors.fail_at((among[refused.number + 1] or among).where, "%s", status.failure().text)
  end
  anchors = nil
  return out[0]
end

return plan
