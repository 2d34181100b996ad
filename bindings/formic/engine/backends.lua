-- Decides what runs each layer of a world.
local C = require("formic.base.ffi")
local Device = require("formic.engine.device")
local Native = require("formic.engine.native")
local memory = require("formic.engine.memory")
local status = require("formic.base.status")

---@class formic.Placement
---@field backend string
---@field reason? string

---@class formic.Backends
---@field engine formic.Engine
---@field native formic.Native
---@field pending boolean Whether `poll` still has something to do between ticks.
---@field switched_after? integer The last tick that was made before the compiler was done, under `auto`.
---@field early_setup? "finished"|"overtaken" What became of a setup that began on LuaJIT, under `auto`.
---@field uncompiled { place: integer, reason?: string, action?: string }[] The layers that are left on LuaJIT,
---and not by choice, or that emit an action which is. One that has no reason is compiled, but may bail out.
---@field chosen_device? formic.Device
local Backends = {}
Backends.__index = Backends

---@param refusal { where: string, reason: string, advice?: string }
---@return string
local function explain(refusal)
  return ("%s: %s%s"):format(refusal.where, refusal.reason, refusal.advice and "; " .. refusal.advice or "")
end

---@param engine formic.Engine
---@return formic.Backends
function Backends.new(engine)
  local native = Native.new(engine.options.compile_after)
  return setmetatable({ engine = engine, pending = false, native = native, uncompiled = {} }, Backends)
end

---@param layer formic.LayerOutline
---@return string
function Backends:wanted(layer)
  return layer.backend ~= "auto" and layer.backend or self.engine.options.backend or "auto"
end

---@return table<integer, formic.LayerOutline> layers By place, with the setup at 0.
function Backends:layers()
  return { [0] = self.engine.outline.setup, unpack(self.engine.outline.layers) }
end

---@param layer formic.LayerOutline
---@return boolean
function Backends:asks_for_device(layer)
  return self:wanted(layer) == "opencl" or self:wanted(layer) == "auto" and self.engine.options.device ~= nil
end

---@return formic.Device
function Backends:device()
  if not self.chosen_device then
    local wish = { asked = {}, lazy = {}, required = self.engine.options.backend == "opencl" }
    for place, layer in ipairs(self.engine.outline.layers) do
      if layer.middleware then
        wish.lazy[place] = self:wanted(layer) ~= "native"
      elseif (layer.parallel or layer.type == "diffuse") and self:asks_for_device(layer) then
        wish.asked[place], wish.diffuses = layer.parallel or nil, wish.diffuses or not layer.parallel
        wish.wanted, wish.required = true, wish.required or self:wanted(layer) == "opencl"
      end
    end
    wish.wanted = wish.wanted or wish.required
    self.chosen_device = Device.new(self.engine, wish)
  end
  return self.chosen_device
end

---@return formic.Skipped skipped What stays on LuaJIT by choice, or runs on a device.
---@return boolean wanted
---@return boolean required
function Backends:wants_native()
  local skipped, wanted, required = {}, false, self.engine.options.backend == "native"
  for place, layer in pairs(self:layers()) do
    if layer.type ~= "diffuse" then
      local device = self:device()
      skipped[place] = self:wanted(layer) == "lua" or device:runs(place) or device:leaves_lazy(place) or nil
      wanted, required = wanted or not skipped[place], required or self:wanted(layer) == "native"
    end
  end
  -- On LuaJIT, a measure fetches from a device only what it looks at.
  skipped.measures = self.engine.options.backend == "lua" or self:device().wish.wanted or nil
  return skipped, wanted, required
end

---Waits for the compiler, has the world run its code, and notes what it left out.
function Backends:install_native()
  local native, skipped = self.native, self:wants_native()
  native:finish(self.engine)
  self.pending, self.switched_after = false, self.pending and self.engine:tick() or nil
  for place = 0, #self.engine.outline.layers do
    local layer, refusal = self:layers()[place], native.code and native.code.refusals[place]
    if layer and layer.type ~= "diffuse" and not skipped[place] and (refusal or native.problem) then
      table.insert(self.uncompiled, { place = place, reason = refusal and explain(refusal) or native.problem })
    elseif native.code and native.code.slow_actions[place] then
      local action = native.code.actions[native.code.slow_actions[place]]
      table.insert(self.uncompiled, { place = place, action = action.name, reason = explain(assert(action.refusal)) })
    elseif place == 1 and native.code and native.code.slow_handler then
      table.insert(self.uncompiled, { place = place, reason = explain(native.code.slow_handler) })
    elseif place > 0 and self.engine.world.layers[place - 1].attempt ~= nil then
      table.insert(self.uncompiled, { place = place })
    end
  end
end

---Sets up the back ends of a world that is open.
function Backends:attach()
  local shortage = memory.shortage(self.engine)
  if shortage then
    error(("%s: %s"):format(self.engine.options.path, shortage), 0)
  end
  self.native:size_up(self.engine.outline)
  self.native:choose_tunables(self.engine.options.varied or {}, self.engine.read_at_load)
  local skipped, wanted, required = self:wants_native()
  required = required and not self.engine.options.replacing
  if required then
    self.native:advance(self.engine, skipped, math.huge)
    self:install_native()
    if self.native.problem then
      error("the native back end cannot run: " .. self.native.problem, 0)
    end
  end
  self.pending = wanted and not required
end

---Called between ticks while `pending`.
function Backends:poll()
  local seconds = not self.native.translated and self.native:next_slice()
  if seconds then
    self.native:advance(self.engine, (self:wants_native()), seconds)
  end
  if self.native:is_ready() then
    self:install_native()
  end
end

---Runs the setup. In a large world the compiler starts first, and its code takes over if it is ready in time.
function Backends:set_up()
  local engine, native = self.engine, self.native
  if self.pending and engine.outline.setup and native.expected >= native.wait then
    self:poll()
  end
  if self.pending and native.build and not native.code.refusals[0] and not native.code.slow_actions[0] then
    self.early_setup = native:race_setup(engine) and "overtaken" or "finished"
    if self.early_setup == "finished" then
      return
    end
    self:install_native()
  end
  self.early_setup = self.pending and "finished" or self.early_setup
  engine:check(C.fm_world_reset(engine.world, engine.seed, status.error))
end

---@param name string
---@return boolean follows Whether all layers would see a new value of a parameter. Kernels hold constants.
function Backends:follows(name)
  return not self:device().wish.wanted and (self.native.tunables[name] ~= nil or not self.native.started)
end

---What runs a layer now; or, of a world that is only planned, what would.
---@param layer formic.LayerOutline
---@return formic.Placement
function Backends:placement(layer)
  local device, place = self:device(), 0
  while self:layers()[place] ~= layer do
    place = place + 1
    assert(place <= #self.engine.outline.layers, "no such layer")
  end
  if layer.type == "diffuse" then
    local asked = device.wish.diffuses
    return { backend = asked and not device.problem and "opencl" or "cpu", reason = asked and device.problem or nil }
  elseif device:runs(place) then
    return { backend = "opencl" }
  elseif self:wanted(layer) == "lua" then
    return { backend = "lua", reason = "as asked" }
  elseif device:leaves_lazy(place) then
    return { backend = "lua", reason = "so that it fetches from the device only when it looks" }
  end
  -- A run that has ended must not wait for a translation that it never used.
  local code = self.native.code or not (self.pending or self.native.problem) and self:code() or nil
  local placement = self:place(code and code.refusals[place])
  if self:asks_for_device(layer) and (layer.type == "cells" or layer.type == "drive") then
    local refusal = device.refusals[place]
    placement.reason = refusal and explain(refusal)
      or not layer.parallel and ("only `together` %s run on a device"):format(
        layer.type == "cells" and "cell rules" or "drivers"
      )
      or device.problem
      or device.shortcoming
  end
  return placement
end

---@return formic.NativeCode
function Backends:code()
  return (assert(self.native:translate(self.engine, (self:wants_native()), math.huge)))
end

---@return formic.Scratch? scratch That of the compiled code, if a run would use any.
function Backends:scratch()
  local _, wanted = self:wants_native()
  return wanted and self:place().backend == "native" and self:code().scratch or nil
end

---@param refusal? formic.Refusal
---@return formic.Placement
function Backends:place(refusal)
  if refusal then
    return { backend = "lua", reason = explain(refusal) }
  elseif self.pending then
    return { backend = "lua", reason = "the run was too short to wait for the compiler" }
  end
  local problem = self.native.problem or Native.missing_compiler() or memory.shortage(self.engine, self:code().scratch)
  return { backend = problem and "lua" or "native", reason = problem }
end

---@return { name: string, where: string, placement: formic.Placement }[]
function Backends:action_placements()
  local _, wanted = self:wants_native()
  local list = {}
  for i, action in ipairs(self:code().actions) do
    local placement = self:device():applies(i - 1) and { backend = "opencl" }
      or wanted and self:place(action.refusal)
      or { backend = "lua", reason = "as asked" }
    list[i] = { name = action.name, where = action.where, placement = placement }
  end
  return list
end

---@return { name: string, where: string, placement: formic.Placement }[]
function Backends:handler_placements()
  local outline, list = self.engine.outline, {}
  local is_asked = outline.events[1] and self:wanted(outline.layers[1]) == "lua"
  for i, handler in ipairs(outline.events[1] and self:code().handlers or {}) do
    local placement = is_asked and { backend = "lua", reason = "as asked" } or self:place(handler.refusal)
    list[i] = { name = handler.name, where = handler.where, placement = placement }
  end
  return list
end

---@return { name: string, where: string, placement: formic.Placement }[]
function Backends:measure_placements()
  local skipped, wanted = self:wants_native()
  local list = {}
  for i, measure in ipairs(self:code().measures) do
    local placement = wanted and not skipped.measures and self:place(measure.refusal) or { backend = "lua" }
    list[i] = { name = measure.name, where = measure.where, placement = placement }
  end
  return list
end

return Backends
