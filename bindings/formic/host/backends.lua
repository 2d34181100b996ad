-- Decides what runs each layer of a world.
local C = require("formic.ffi")
local ffi = require("ffi")

---@class formic.Placement
---@field backend string
---@field reason? string

---@class formic.Backends
---@field engine formic.Engine
---@field pending boolean Whether `poll` still has something to do between ticks.
---@field device? string The name of the device in use.
---@field device_problem? string Why `auto` could not use the device it was given.
local Backends = {}
Backends.__index = Backends

Backends.NAMES = { "auto", "lua", "opencl" }

---@param engine formic.Engine
---@return formic.Backends
function Backends.new(engine)
  return setmetatable({ engine = engine, pending = false }, Backends)
end

---@param layer formic.LayerOutline
---@return string
function Backends:wanted(layer)
  return layer.backend ~= "auto" and layer.backend or self.engine.options.backend or "auto"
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

---Sets up the back ends of a world that is open.
function Backends:attach()
  local wanted, required = self:wants_device()
  local world, failure = self.engine.world, ffi.new("fm_error") --[[@as any]]
  if not wanted then
    return
  elseif C.fmi_world_use_device(world, self.engine.options.device, failure) ~= C.FM_OK then
    self.device_problem = ffi.string(failure.message)
    if required then
      error("the opencl back end cannot run: " .. self.device_problem, 0)
    end
    io.stderr:write("formic: using the CPU: ", self.device_problem, "\n")
  end
end

---Called between ticks while `pending`.
function Backends:poll() end

function Backends:close() end

---@param layer formic.LayerOutline
---@return formic.Placement
function Backends:placement(layer)
  if layer.type == "diffuse" then
    return { backend = self:wants_device() and not self.device_problem and "opencl" or "cpu" }
  end
  return { backend = "lua" }
end

return Backends
