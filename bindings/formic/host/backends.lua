-- Decides what runs each layer of a world.
local C = require("formic.ffi")
local Native = require("formic.host.native")
local ffi = require("ffi")

---@class formic.Placement
---@field backend string
---@field reason? string

---@class formic.Backends
---@field engine formic.Engine
---@field native formic.Native
---@field pending boolean Whether `poll` still has something to do between ticks.
---@field device_problem? string Why `auto` could not use the device it was given.
local Backends = {}
Backends.__index = Backends

Backends.NAMES = { "auto", "lua", "native", "opencl" }

---@param engine formic.Engine
---@return formic.Backends
function Backends.new(engine)
  return setmetatable({ engine = engine, pending = false, native = Native.new() }, Backends)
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

---@return boolean wanted, boolean required
function Backends:wants_device()
  local options = self.engine.options
  local wanted, required = options.backend == "opencl", options.backend == "opencl"
  for _, layer in ipairs(self.engine.outline.layers) do
    if layer.type == "diffuse" then
      required = self:wanted(layer) == "opencl"
      wanted = required or self:wanted(layer) == "auto" and options.device ~= nil
    end
  end
  return wanted, required
end

function Backends:attach_device()
  local wanted, required = self:wants_device()
  local failure = ffi.new("fm_error") --[[@as any]]
  if wanted and C.fmi_world_use_device(self.engine.world, self.engine.options.device, failure) ~= C.FM_OK then
    self.device_problem = ffi.string(failure.message)
    if required then
      error("the opencl back end cannot run: " .. self.device_problem, 0)
    end
    io.stderr:write("formic: using the CPU: ", self.device_problem, "\n")
  end
end

---@return table<integer, boolean> skipped The layers that stay on LuaJIT by choice.
---@return boolean wanted
---@return boolean required
function Backends:wants_native()
  local skipped, wanted, required = {}, false, self.engine.options.backend == "native"
  for place, layer in pairs(self:layers()) do
    if layer.type ~= "diffuse" then
      skipped[place] = self:wanted(layer) == "lua" or nil
      wanted, required = wanted or not skipped[place], required or self:wanted(layer) == "native"
    end
  end
  return skipped, wanted, required
end

---Sets up the back ends of a world that is open.
function Backends:attach()
  self:attach_device()
  local skipped, wanted, required = self:wants_native()
  if required then
    self.native:start(self.engine, skipped)
    self.native:finish(self.engine)
    if self.native.problem then
      error("the native back end cannot run: " .. self.native.problem, 0)
    end
  end
  self.pending = wanted and not required
end

---Called between ticks while `pending`.
function Backends:poll()
  if self.native:is_due() then
    self.native:start(self.engine, (self:wants_native()))
  end
  if self.native:is_ready() then
    self.native:finish(self.engine)
    self.pending = false
  end
end

function Backends:close()
  self.native:close()
end

---What runs a layer now; or, of a world that is only planned, what would.
---@param layer formic.LayerOutline
---@return formic.Placement
function Backends:placement(layer)
  if layer.type == "diffuse" then
    return { backend = self:wants_device() and not self.device_problem and "opencl" or "cpu" }
  elseif self:wanted(layer) == "lua" then
    return { backend = "lua", reason = "as asked" }
  end
  for place, other in pairs(self:layers()) do
    if other == layer then
      return self:place(self:code().refusals[place])
    end
  end
  error("no such layer")
end

---@return formic.NativeCode
function Backends:code()
  return self.native:translate(self.engine, (self:wants_native()))
end

---@param refusal? formic.Refusal
---@return formic.Placement
function Backends:place(refusal)
  if refusal then
    return { backend = "lua", reason = ("%s: %s"):format(refusal.where, refusal.reason) }
  elseif self.pending then
    return { backend = "lua", reason = "the run was too short to wait for the compiler" }
  end
  local problem = self.native.problem or Native.missing_compiler()
  return { backend = problem and "lua" or "native", reason = problem }
end

---@return { name: string, where: string, placement: formic.Placement }[]
function Backends:action_placements()
  local _, wanted = self:wants_native()
  local list = {}
  for i, action in ipairs(self:code().actions) do
    local placement = wanted and self:place(action.refusal) or { backend = "lua", reason = "as asked" }
    list[i] = { name = action.name, where = action.where, placement = placement }
  end
  return list
end

return Backends
