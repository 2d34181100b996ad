-- Has a world's model translated, compiled and loaded.
local C = require("formic.ffi")
local ffi = require("ffi")

require("formic.headers")("src/native/compiler.h")

-- Translating takes some milliseconds and compiling takes a core, neither of which a short run should pay for.
local WORTH_COMPILING, LOOK_EVERY = 0.05, 0.005

---@class formic.Native
---@field code? formic.NativeCode
---@field build? any
---@field problem? string Why there is no compiled code.
---@field started? boolean
---@field wait number Seconds from the first tick until compiling is worth it.
---@field due? number
local Native = {}
Native.__index = Native

local failure = ffi.new("fm_error") --[[@as any]]

---@param wait? number
---@return formic.Native
function Native.new(wait)
  return setmetatable({ wait = wait or WORTH_COMPILING }, Native)
end

---@return string? problem
function Native.missing_compiler()
  return C.fmi_find_compiler(ffi.new("char[4096]"), failure) ~= C.FM_OK and ffi.string(failure.message) or nil
end

---@param engine formic.Engine
---@param skipped table<integer, boolean>
---@return formic.NativeCode
function Native:translate(engine, skipped)
  self.code = self.code
    or engine.states:ask({
      module = "formic.compile.native.request",
      skipped = skipped,
      tunables = engine.options.tunables,
    })
  return self.code
end

---@return boolean due Whether the run has now gone on long enough to start.
function Native:is_due()
  self.due = self.due or C.fmi_now() + self.wait
  return not self.started and C.fmi_now() >= self.due
end

function Native:restart_wait()
  if not self.started then
    self.due = nil
  end
end

---@param engine formic.Engine
---@param skipped table<integer, boolean>
function Native:start(engine, skipped)
  self.started, self.problem = true, Native.missing_compiler()
  local source, out = not self.problem and self:translate(engine, skipped).source, ffi.new("fmi_build *[1]")
  if source and C.fmi_build_start(source, #source, out, failure) ~= C.FM_OK then
    self.problem = ffi.string(failure.message)
  elseif source then
    self.build = ffi.gc(out[0], C.fmi_build_destroy)
  end
end

---@return boolean
function Native:is_ready()
  if not self.started or C.fmi_now() < self.due then
    return false
  end
  self.due = C.fmi_now() + LOOK_EVERY
  return not self.build or C.fmi_build_ready(self.build)
end

---Waits for the compiler, and has the world run its code from now on.
---@param engine formic.Engine
function Native:finish(engine)
  if self.build and C.fmi_build_finish(self.build, engine.world, failure) ~= C.FM_OK then
    self.problem = ffi.string(failure.message)
  end
end

function Native:close()
  if self.build then
    C.fmi_build_destroy(ffi.gc(self.build, nil))
    self.build = nil
  end
end

return Native
