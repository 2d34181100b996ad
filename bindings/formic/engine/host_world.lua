-- A world as a host program holds it.
local Engine = require("formic.engine.engine")
local Failure = require("formic.base.failure")
local Timeline = require("formic.engine.timeline")
local options_of = require("formic.engine.host_options")
local saves = require("formic.engine.saves")
local wording = require("formic.base.wording")

---@class formic.HostWorld
---@field tick integer The ticks made so far.
---@field stopped boolean Whether the model has called `world:stop()`.
local World = {}

local BROKEN = "this world failed in the middle of a tick; rewind, load or reset it first"

---@type table<formic.HostWorld, formic.Timeline>
local timelines = setmetatable({}, { __mode = "k" })

---@param ok any
---@param format string
---@param ... any
local function demand(ok, format, ...)
  if not ok then
    Failure.raise("misuse", format, ...)
  end
end

---@param world formic.HostWorld
---@param even_broken? boolean
---@return formic.Engine
local function engine_of(world, even_broken)
  local engine = timelines[world] and timelines[world].engine
  local problem = not engine and "call a world's functions with a colon, as in world:step()"
    or not engine.world and "this world is closed"
    or not even_broken and engine.world.broken ~= 0 and BROKEN
  demand(not problem, "%s", problem)
  return engine
end

---@param what string
---@param names string[]
---@param wanted any
---@return integer place
local function place_of(what, names, wanted)
  for place, name in ipairs(names) do
    if name == wanted then
      return place
    end
  end
  return Failure.raise(
    "misuse",
    "the model has no %s %s; %s",
    what,
    wording.describe(wanted),
    wording.suggest(wanted, names)
  )
end

---Makes some ticks, or fewer if the model stops. If one fails this raises; then rewind, load or reset the world.
---@param ticks? integer 1 by default.
---@return formic.HostWorld self
function World:step(ticks)
  engine_of(self)
  ticks = ticks == nil and 1 or ticks
  demand(wording.is_whole(ticks, 0, 2 ^ 53), "step needs a whole number of ticks, got %s", wording.describe(ticks))
  timelines[self]:step(ticks --[[@as integer]])
  return self
end

---Empties the world and runs the setup again.
---@param seed? integer By default, the one it had.
---@return formic.HostWorld self
function World:reset(seed)
  engine_of(self, true)
  local ok = seed == nil or wording.is_whole(seed, 0, Engine.LARGEST_SEED)
  demand(ok, "a seed must be a whole number from 0 to 2^53 - 1, got %s", wording.describe(seed))
  timelines[self]:reset(seed)
  return self
end

---@param path any
local function check_path(path)
  demand(type(path) == "string" and not path:find("%z"), "a save needs a path, got %s", wording.describe(path))
end

---Replaces the file in one step, once the new one is on the disk.
---@param path string
---@return formic.HostWorld self
function World:save(path)
  local engine = engine_of(self)
  check_path(path)
  saves.write(engine, path)
  return self
end

---Takes the state, the seed and the parameters of a save. If that raises, the world is as it was.
---@param path string
---@return formic.HostWorld self
---@return string? dropped What the save held and the model has no place for.
function World:load(path)
  engine_of(self, true)
  check_path(path)
  return self, timelines[self]:load(path)
end

---Reads the model's files again and keeps the state. If that raises, the world is as it was.
---@return formic.HostWorld self
---@return string? dropped What the new code has no place for.
function World:reload()
  local engine, timeline = engine_of(self), timelines[self]
  return self, timeline:reload(engine:version_on_disk(timeline:draft().params))
end

---Goes back to the state of some ticks ago. The run goes on from there with the newest code.
---@param ticks integer
---@return formic.HostWorld self
function World:rewind(ticks)
  local now = engine_of(self, true):tick()
  local first, last = timelines[self]:range()
  demand(wording.is_whole(ticks, 0, 2 ^ 53), "rewind needs a whole number of ticks, got %s", wording.describe(ticks))
  demand(now - ticks >= first, "cannot rewind %.0f ticks from tick %.0f; the earliest kept is %.0f", ticks, now, first)
  timelines[self]:seek(math.min(now - ticks, last))
  return self
end

---@param name string
---@return number|string|boolean|nil
function World:measure(name)
  local engine = engine_of(self)
  local place = place_of("measure", engine.outline.measures, name)
  return engine:measure(place, place)[place]
end

---@return string hash Sixteen hexadecimal digits that cover all state.
function World:hash()
  return engine_of(self):hash()
end

---@param kind string
---@return table[] entities A copy of each, in order of id: `id`, its coordinates and its fields.
function World:entities(kind)
  local engine, names = engine_of(self), {}
  for i, declared in ipairs(engine.outline.kinds) do
    names[i] = declared.name
  end
  return engine.states:ask({ module = "formic.runtime.copy_rows", kind = place_of("kind", names, kind) })
end

---@param link string
---@return table[] links A copy of each, in order of id: `id`, the ids of the entities `from` and `to`, and its fields.
function World:links(link)
  local engine, names = engine_of(self), {}
  for i, declared in ipairs(engine.outline.links) do
    names[i] = declared.name
  end
  return saves.links(engine, place_of("link kind", names, link))
end

---@param x number
---@param y number
---@param z? number If the space has a depth.
---@return table? cell A copy: its coordinates, `rock` and its fields. Nil outside the space.
function World:cell(x, y, z)
  local engine = engine_of(self)
  demand(not engine.outline.space.absent, require("formic.language.no_space").complaint("`cell`"))
  demand(type(x) == "number" and type(y) == "number" and (x + y) * 0 == 0, "cell needs two finite numbers")
  z = engine.outline.space.depth and z or nil
  local has_z = not engine.outline.space.depth or type(z) == "number" and z * 0 == 0
  demand(has_z, require("formic.language.depth").says.finite, "z", wording.describe(z))
  return engine.states:ask({ module = "formic.runtime.copy_rows", x = x, y = y, z = z })
end

---Frees the world's threads and memory now. The garbage collector would, but it cannot see how large they are.
function World:close()
  demand(timelines[self], "call it with a colon: world:close()")
  timelines[self]:close()
end

for name, method in pairs(World) do
  World[name] = Failure.for_host(method)
end

local read = Failure.for_host(function(world, key)
  return Engine[key](engine_of(world, true))
end)

local meta = {}

function meta.__index(world, key)
  if key == "tick" or key == "stopped" then
    return read(world, key)
  end
  return World[key]
end

---@param path string
---@param source? string
---@param options? formic.OpenOptions
---@return formic.HostWorld
return function(path, source, options)
  local world, engine = setmetatable({}, meta), Failure.for_host(Engine.open)(options_of("open", path, source, options))
  timelines[world] = Timeline.new(engine, { rewind = options and options.rewind })
  return world
end
