-- Writes a model's declarations and rock as C: `fmw_exported` of src/web/wasm/model.h.
local Writer = require("formic.compile.emit.writer")
local array_types = require("formic.language.array_types")

local quote, real = Writer.quote, Writer.real_literal

---@generic T
---@param ctype string
---@param items T[]
---@param write fun(item: T): string
---@return string code An array, with one more item that is zero.
local function array(ctype, items, write)
  local parts = {}
  for i, item in ipairs(items) do
    parts[i] = write(item) .. ",\n"
  end
  return ("(%s const[]){%s{0}}"):format(ctype, table.concat(parts))
end

---@param fields formic.Field[]
---@return string code An fm_columns.
local function columns(fields)
  local items = array("fm_column_desc", fields, function(field)
    local names = field.names and array("const char *", field.names, quote) or "0"
    local shape = table.concat(array_types.desc(field.shape), ", ")
    return ("{%s, FM_%s, %s, %s, {%s}}"):format(
      quote(field.name),
      field.type:upper(),
      field.memory == true,
      names,
      shape
    )
  end)
  return ("{%s, %d}"):format(items, #fields)
end

---@param kind formic.KindDeclaration
---@return string
local function describe_kind(kind)
  return ("{%s, %d, %s, %s, %s, %s}"):format(
    quote(kind.name),
    kind.capacity,
    columns(kind.fields),
    kind.solid,
    kind.continuous,
    kind.heading
  )
end

---@param link formic.LinkDeclaration
---@return string
local function describe_link(link)
  local format = "{.name = %s, .capacity = %d, .columns = %s, .from = %d, .to = %d, .directed = %s}"
  return format:format(
    quote(link.name),
    link.capacity,
    columns(link.fields),
    link.from.number,
    link.to.number,
    link.directed
  )
end

---@param action formic.ActionDeclaration
---@return string
local function describe_action(action)
  local format, kind = "{%s, FM_TARGET_%s, %d, %s, apply%d}", action.kind and action.kind.number or 0
  return format:format(quote(action.name), action.target:upper(), kind, columns(action.fields), action.number)
end

---@param event formic.EventDeclaration
---@return string
local function describe_event(event)
  local format, kind = "{%s, FMI_AT_%s, %d, %s, %d}", event.kind and event.kind.number or 0
  return format:format(quote(event.name), event.target:upper(), kind, columns(event.fields), event.capacity)
end

---@param channel formic.ChannelDeclaration
---@return string
local function describe_channel(channel)
  local format = "{%s, {.rally = %s, .evaporate = %s, .diffuse = %s, .radius = %s, .neighbours = %d}}"
  return format:format(
    quote(channel.name),
    channel.rally,
    real(channel.evaporate),
    real(channel.diffuse),
    real(channel.radius),
    channel.neighbours
  )
end

---@param layer formic.LayerDeclaration
---@return string
local function describe_layer(layer)
  local format = "{.kinds = %s, .kind_count = %d, .order = FM_%s, .newborns = %s, .actions = %.0f}"
  local kinds, order = layer.kinds or {}, (layer.order or "together"):upper()
  local numbers = array("int32_t", kinds, function(kind)
    return tostring(kind.number)
  end)
  return format:format(numbers, #kinds, order, layer.newborns == true, layer.actions or 0)
end

---@param layer formic.LayerDeclaration
---@return string
local function layer_type(layer)
  return layer.middleware and "FMI_MIDDLEWARE" or "FMI_" .. layer.type:upper()
end

---@param world any An open `fm_world *`.
---@return integer[] lengths Of floor and of rock, in turn.
local function rock_runs(world)
  local runs = { 0 }
  for cell = 0, world.rock ~= nil and world.space.cells - 1 or -1 do
    if (world.rock[cell] ~= 0) ~= (#runs % 2 == 0) then
      runs[#runs + 1] = 0
    end
    runs[#runs] = runs[#runs] + 1
  end
  return runs
end

---@param model formic.Declarations
---@param world any Its open `fm_world *`.
---@return string source It must follow the callbacks.
return function(model, world)
  local space = model.space
  local width, height = space.absent and 0 or space.width, space.absent and 0 or space.height
  return table.concat({
    "const fmw_model fmw_exported = {",
    (".desc = {.width = %d, .height = %d, .wrap = %s, .threads = 1,"):format(width, height, space.wrap),
    (".store_capacity = %d,"):format(model.store and model.store.capacity or 0),
    (".cell = %s, .globals = %s,"):format(columns(space.fields), columns(model.globals)),
    (".kind_count = %d, .kinds = %s,"):format(#model.kinds, array("fm_kind_desc", model.kinds, describe_kind)),
    (".action_count = %d,"):format(#model.actions),
    (".actions = %s,"):format(array("fm_action_desc", model.actions, describe_action)),
    (".channel_count = %d,"):format(#model.channels),
    (".channels = %s,"):format(array("fm_channel_desc", model.channels, describe_channel)),
    (".layer_count = %d, .layers = %s},"):format(#model.layers, array("fm_layer_desc", model.layers, describe_layer)),
    (".extras = {.shape = FMI_%s, .depth = %d,"):format(space.shape and "HEXAGONS" or "SQUARES", space.depth or 0),
    (".event_count = %d, .events = %s,"):format(#model.events, array("fmi_event_desc", model.events, describe_event)),
    (".rock = %s, .types = %s, .alone = %s},"):format(
      space.rock ~= nil,
      array("fmi_layer_type", model.layers, layer_type),
      array("bool", model.actions, function(action)
        return tostring(action.alone)
      end)
    ),
    (".extras.link_count = %d, .extras.links = %s,"):format(
      #model.links,
      array("fmi_link_desc", model.links, describe_link)
    ),
    (".rock = %s};"):format(array("uint32_t", rock_runs(world), tostring)),
  }, "\n")
end
