-- The loop that gives each entity or cell its turn. Compiled anew for each layer: see base/fresh.lua.
local C = require("formic.base.ffi")
local aim_cell = require("formic.runtime.aim_cell")
local session = require("formic.language.session")
local world = require("formic.runtime.world")

local band, max, min = bit.band, math.max, math.min
local context, registers, space = session.context, session.registers, session.space

-- From about here on, a kind and the cells under it no longer fit the nearest caches.
local PREFETCH_FROM = 32768

---@alias formic.Turns fun(first: integer, stop: integer): any

local turns = {}

---@param source integer
local function begin_turn(source)
  context.source, context.draws, context.top, context.views, context.cursors = source, 0, 0, 0, 0
end

---@param layer formic.LayerDeclaration
---@return formic.Turns
local function follow_rota(layer)
  local drivers, selves = assert(layer.funcs), {}
  for i, kind in ipairs(layer.kinds) do
    selves[i] = kind.handle._own(0)
  end
  return function()
    for _ = 1, math.huge do
      local member = C.fmi_next_turn(context) + 1
      if member == 0 then
        return
      end
      local self, slot = selves[member], context.source
      begin_turn(slot)
      self._slot = slot
      drivers[member](self, world)
    end
  end
end

---@param layer formic.LayerDeclaration
---@return formic.Turns
function turns.drive(layer)
  if layer.funcs then
    return follow_rota(layer)
  end
  local drive, kind = layer.func, layer.kind.handle._pointer
  local self, flags = layer.kind.handle._own(0), kind.flags
  return function(first, stop)
    local order, acting = context.order, kind.acting
    local in_order, prefetch = order == nil, acting >= PREFETCH_FROM
    for turn = first, stop - 1 do
      local slot = in_order and turn or order[turn]
      if prefetch then
        C.fmi_prefetch(context, turn, stop)
      end
      if slot < acting and band(flags[slot], C.FMI_DEAD) == 0 then
        begin_turn(slot)
        self._slot = slot
        drive(self, world)
      end
    end
  end
end

---@param layer formic.LayerDeclaration
---@return formic.Turns
function turns.cells(layer)
  local rule, cell, length = layer.func, session.cells._own(0, 0, 0), space.row_end(0)
  if layer.order == "shuffled" then
    return function(first, stop)
      local order = context.order
      for turn = first, stop - 1 do
        local index = order[turn]
        begin_turn(index)
        aim_cell(cell, index)
        rule(cell, world)
      end
    end
  end
  return function(first, stop)
    -- LuaJIT gives up on a function that enters a compiled `while`, and would interpret it on every call.
    for row = first - space.coordinates(first), stop - 1, length do
      aim_cell(cell, row)
      for index = max(first, row), min(stop, row + length) - 1 do
        begin_turn(index)
        cell._cell, cell._x = index, index - row
        rule(cell, world)
      end
    end
  end
end

---@param layer formic.LayerDeclaration
---@return fun(first?: integer) turns Without `first`, it takes only the event that compiled code has come to.
function turns.events(layer)
  local handlers, events = {}, session.world.events
  for _, handler in ipairs(layer.handlers) do
    handlers[handler.event.number] = handler.event.handle._handle
  end
  return function(first)
    if not first then
      return handlers[events.handled.type]()
    end
    for _ = 1, math.huge do
      local number = C.fmi_next_event(context)
      if number < 0 then
        return
      end
      handlers[number]()
    end
  end
end

---@param layer formic.LayerDeclaration
---@return formic.Turns
function turns.alone(layer)
  local middleware = layer.type ~= "setup" and layer.type ~= "measure"
  return function()
    registers.epoch, registers.changed = bit.tobit(registers.epoch + 1), 0
    if not middleware then
      return (layer.func(world, nil))
    end
    local private = session.private[layer] or require("formic.runtime.private").new()
    session.private[layer] = private
    layer.func(world, private.table)
    private:check(layer.where)
  end
end

return turns
