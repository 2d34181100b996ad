-- Has a world's model translated, compiled and loaded.
local C = require("formic.base.ffi")
local ffi = require("ffi")
local memory = require("formic.engine.memory")
local spaces = require("formic.language.spaces")
local status = require("formic.base.status")

require("formic.base.headers")("src/backend/native/race.h")

-- Translating takes some milliseconds and compiling takes a core, neither of which a short run should pay for.
local WORTH_COMPILING, LOOK_EVERY = 0.05, 0.005

-- Code that serves one setting of a sweep is worth it only if that lasts about as long as a compiler takes.
local WORTH_COMPILING_FOR_ONE_SETTING = 0.5

-- The translator needs the model's own Lua state, so it works there between ticks. Its first slice is enough for most
-- models. After that it gets a share of the time that the run takes, however long it goes on.
local FIRST_SLICE, SHORTEST_SLICE, SHARE = 0.03, 0.002, 1 / 8

-- About what LuaJIT takes to set up an entity or a cell, or to give it a turn.
local SECONDS_PER_ROW = 5e-8

---@class formic.Native
---@field code? formic.NativeCode
---@field build? any
---@field problem? string Why there is no compiled code.
---@field started? boolean
---@field translated? boolean The compiler has been started, or never will be.
---@field tunables formic.Tunable[] The parameters that the code reads at run time. Also by name.
---@field for_one_setting? boolean Whether other parameters will change too.
---@field wait number Seconds from the first tick until compiling is worth it.
---@field expected number Seconds that a setup or a tick may take on LuaJIT, by the size of the world.
---@field due? number
---@field credit number Seconds that the translator has earned and not used.
---@field polled? number When the run last went on.
---@field gap number The seconds between the last two polls.
local Native = {}
Native.__index = Native

---@param wait? number
---@return formic.Native
function Native.new(wait)
  local native = { wait = wait or WORTH_COMPILING, expected = 0, tunables = {}, credit = 0, gap = math.huge }
  return setmetatable(native, Native)
end

---A large world need not run for a while to show that it is worth compiling.
---@param outline formic.Outline
function Native:size_up(outline)
  local space = outline.space
  local rows = space.fields[1] and spaces.of(space).cells or 0
  for _, kind in ipairs(outline.kinds) do
    rows = rows + kind.capacity
  end
  for _, link in ipairs(outline.links) do
    rows = rows + link.capacity
  end
  self.expected = rows * SECONDS_PER_ROW
end

---Makes variables of as many parameters as it can, so that one library serves all their values.
---@param varied formic.Varied[]
---@param read_at_load table<string, string>
function Native:choose_tunables(varied, read_at_load)
  local tunables = self.tunables
  for _, param in ipairs(varied) do
    if param.bounded and not read_at_load[param.name] and #tunables < C.FMI_VARIABLES then
      tunables[#tunables + 1], tunables[param.name] = param, param
    else
      self.for_one_setting, self.wait = true, WORTH_COMPILING_FOR_ONE_SETTING
    end
  end
end

---@return string? problem
function Native.missing_compiler()
  return status.problem(C.fmi_find_compiler(ffi.new("char[4096]"), status.error))
end

---Goes on with the translation, unless it is done.
---@param engine formic.Engine
---@param skipped formic.Skipped
---@param seconds number
---@return formic.NativeCode? code Nil if it needs more time.
function Native:translate(engine, skipped, seconds)
  self.code = self.code
    or engine.states:ask({
      module = "formic.compile.requests.native",
      skipped = skipped,
      tunables = self.tunables,
      seconds = seconds,
    })
  return self.code
end

---Called before each tick until the compiler has started.
---@return number? seconds How long the translator may now work, if it is time that it did.
function Native:next_slice()
  local now = C.fmi_now()
  local gap = now - (self.polled or now)
  self.due = self.due or now + self.wait - self.expected
  -- One long gap may be a pause, which earns no long slice. Two in a row are slow ticks.
  local longest = math.max(FIRST_SLICE, self.expected, math.min(gap, self.gap) * SHARE)
  self.credit = self.started and math.min(self.credit + gap * SHARE, longest) or longest
  self.polled, self.gap = now, gap > 0 and gap or self.gap
  return now >= self.due and self.credit >= SHORTEST_SLICE and self.credit or nil
end

---Where code would serve only one setting, counts the time before compiling from the next tick.
function Native:restart_wait()
  if self.for_one_setting and not self.started then
    self.due = nil
  end
end

---Translates for some time, and starts the compiler if that was enough.
---@param engine formic.Engine
---@param skipped formic.Skipped
---@param seconds number
function Native:advance(engine, skipped, seconds)
  local began = C.fmi_now()
  if not self.started then
    self.started, self.problem = true, Native.missing_compiler()
  end
  local code, out = not self.problem and self:translate(engine, skipped, seconds) or nil, ffi.new("fmi_build *[1]")
  self.problem = self.problem or code and memory.shortage(engine, code.scratch)
  local source = code and not self.problem and code.source
  if source and C.fmi_build_start(source, #source, out, status.error) ~= C.FM_OK then
    self.problem = status.failure().text
  elseif source then
    self.build = ffi.gc(out[0], C.fmi_build_destroy)
  end
  self.translated, self.polled = code ~= nil or self.problem ~= nil, C.fmi_now()
  self.credit = self.credit - (self.polled - began)
end

---@return boolean
function Native:is_ready()
  if not self.translated or C.fmi_now() < self.due then
    return false
  end
  self.due = C.fmi_now() + LOOK_EVERY
  return not self.build or C.fmi_build_ready(self.build)
end

---Runs the setup on LuaJIT, unless the compiler is done first. One that translates has no effect outside the world.
---@param engine formic.Engine
---@return boolean overtaken If so, the setup is still to be run.
function Native:race_setup(engine)
  local overtaken = ffi.new("bool[1]")
  engine:check(C.fmi_race_setup(self.build, engine.world, engine.seed, overtaken, status.error))
  return overtaken[0]
end

---Waits for the compiler, and has the world run its code from now on.
---@param engine formic.Engine
function Native:finish(engine)
  if self.build then
    self.problem = status.problem(C.fmi_build_finish(self.build, engine.world, status.error))
  end
end

function Native:close()
  if self.build then
    C.fmi_build_destroy(ffi.gc(self.build, nil))
    self.build = nil
  end
end

return Native
