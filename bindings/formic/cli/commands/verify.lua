local C = require("formic.base.ffi")
local Engine = require("formic.engine.engine")
local options = require("formic.cli.options")
local progress = require("formic.cli.progress")
local run_files = require("formic.cli.run_files")
local saves = require("formic.engine.saves")

local command = { summary = "Check that a model gives the same state however it is run." }

---@class formic.Variant
---@field label string
---@field threads integer
---@field jit? boolean
---@field backend? string
---@field resumes? boolean
---@field advice string Where to look if it differs.

local UNREPEATABLE = "look there for the clock, files, addresses or ffi"
local KEPT_OUTSIDE = "the model keeps something that a save does not hold; keep state in `memory` or `model:globals`"
local PER_THREAD = "look there for something that each thread keeps for itself, or for files or ffi"
local OURS = "the model repeats itself otherwise, so this is probably a fault in formic; please report it"

---@type formic.Variant
local REFERENCE = { label = "1 thread", threads = 1, advice = UNREPEATABLE }

---@type formic.Variant
local INTERPRETED = { label = "the JIT off", threads = 1, jit = false, advice = OURS }

---@type formic.Variant[]
local VARIANTS = {
  { label = "2 threads", threads = 2, advice = PER_THREAD },
  { label = "3 threads", threads = 3, advice = PER_THREAD },
  { label = "16 threads", threads = 16, advice = PER_THREAD },
  INTERPRETED,
  { label = "a save and resume", threads = 1, resumes = true, advice = KEPT_OUTSIDE },
  { label = "the native back end", threads = 2, backend = "native", advice = OURS .. ", and use --backend lua" },
}

---@param parser any
function command.declare(parser)
  options.model(parser, { threads = true, backend = true })
  options.ticks(parser)
  options.seed(parser)
end

---Goes on in new Lua states, with nothing but what a save holds.
---@param engine formic.Engine
local function resume(engine)
  local save = saves.to_string(engine)
  engine:replace(engine:version(), function(other)
    saves.from_string(other, save)
  end)
end

---@param ticks integer
---@return integer[] ticks Those after which to resume. Neighbours catch what a model keeps only on every other tick.
local function resume_points(ticks)
  local points = {}
  for _, tick in ipairs({ 0, 1, math.floor(ticks / 2), math.floor(ticks / 2) + 1 }) do
    points[#points + 1] = tick < ticks and tick > (points[#points] or -1) and tick or nil
  end
  return points
end

---@class formic.Trace
---@field hashes string[] After the setup, and then after each layer of each tick.
---@field outline formic.Outline
---@field ticks integer
---@field problem? string The error that ended it.
---@field compiled string[] The layers that ran as compiled code.
---@field interpreted string[] The others.

---@param engine formic.Engine
---@param result formic.Trace
local function note_placements(engine, result)
  local layers = engine.backends:layers()
  ---@param label string
  ---@param where string
  ---@param placement formic.Placement
  local function note(label, where, placement)
    local name = ("`%s` at %s"):format(label, where)
    if placement.backend == "native" then
      table.insert(result.compiled, name)
    else
      table.insert(result.interpreted, ("%s (%s)"):format(name, placement.reason or placement.backend))
    end
  end
  for place = 0, result.ticks > 0 and #engine.outline.layers or 0 do
    local layer = layers[place]
    if layer and layer.type == "events" then
      for _, handler in ipairs(engine.backends:handler_placements()) do
        note("on " .. handler.name, handler.where, handler.placement)
      end
    elseif layer and layer.type ~= "diffuse" then
      note(layer.label, layer.where, engine.backends:placement(layer))
    end
  end
end

---Runs the model, and notes the hash after the setup and after every layer.
---@param arguments table
---@param variant formic.Variant
---@param points? integer[] The ticks after which to save and resume.
---@return formic.Trace
local function trace(arguments, variant, points)
  local given, result = options.engine(arguments), { hashes = {}, ticks = 0, compiled = {}, interpreted = {} }
  given.threads, given.jit, given.backend, given.tracing = variant.threads, variant.jit, variant.backend or "lua", true
  local engine, report = Engine.open_empty(given), progress.start(variant.label .. ": tick", arguments.ticks)
  require("formic.engine.warnings")(engine.outline)
  local hashes, next_point = result.hashes, 1
  local ok, problem = pcall(function()
    engine:reset()
    hashes[1] = engine:hash()
    for tick, last in engine:run_until(arguments.ticks) do
      for i = 1, tick > 0 and #engine.outline.layers or 0 do
        hashes[#hashes + 1] = bit.tohex(engine.world.layers[i - 1].hash, 16)
      end
      result.ticks = tick
      if not last then
        report(tick)
      end
      if not last and points and points[next_point] == tick then
        next_point = next_point + 1
        resume(engine)
      end
    end
  end)
  if ok and variant.backend then
    note_placements(engine, result)
  end
  result.problem, result.outline = not ok and problem or nil, engine.outline
  engine:close()
  run_files.remove_scratch()
  progress.clear()
  if not ok and (variant == REFERENCE or C.fmi_caught_signal() ~= 0) then
    error(problem, 0)
  end
  return result
end

---@param expected formic.Trace
---@param found formic.Trace
---@param label string That of the run that was found.
---@return string? difference
local function compare(expected, found, label)
  local outline, place = expected.outline, 1
  while found.hashes[place] and found.hashes[place] == expected.hashes[place] do
    place = place + 1
  end
  if found.problem and not found.hashes[place] then
    return ("%s\nThat happens with %s, and not on %s"):format(found.problem, label, REFERENCE.label)
  elseif not found.hashes[place] and not expected.hashes[place] then
    return nil
  end
  local count = #outline.layers
  local tick = place == 1 and 0 or math.floor((place - 2) / count) + 1
  local layer = place > 1 and outline.layers[(place - 2) % count + 1] or outline.setup
  local format = "%s: with %s, the state first differs from a run on %s at tick %d, in the layer `%s`"
  return format:format(
    layer and layer.where or outline.name,
    label,
    REFERENCE.label,
    tick,
    layer and layer.label or "setup"
  )
end

---A variant is to blame only if the model repeats itself without it. LuaJIT's compiler may itself vary from run to run,
---so a run with it is put between two without.
---@param arguments table
---@param expected formic.Trace
---@param variant formic.Variant
---@return string advice
local function find_cause(arguments, expected, variant)
  local before, again = trace(arguments, INTERPRETED), trace(arguments, REFERENCE)
  if compare(before, trace(arguments, INTERPRETED), "") then
    return UNREPEATABLE
  elseif compare(before, again, "") then
    return OURS
  end
  return compare(expected, again, "") and UNREPEATABLE or variant.advice
end

---@param variant formic.Variant
---@param found formic.Trace
---@param points? integer[]
local function announce(variant, found, points)
  local label = points and ("%s (at tick %s)"):format(variant.label, table.concat(points, ", ")) or variant.label
  if variant.backend and #found.compiled == 0 then
    print("skipped: the native back end, since nothing was compiled")
  else
    local format = "ok: %s gives the same state as %s, after every layer of %d ticks"
    print(format:format(label, REFERENCE.label, found.ticks))
  end
  for _, name in ipairs(found.compiled) do
    print("  compiled: " .. name)
  end
  for _, name in ipairs(found.interpreted) do
    print("  not compiled: " .. name)
  end
end

---@param arguments table
function command.run(arguments)
  local expected = trace(arguments, REFERENCE)
  local no_compiler = require("formic.engine.native").missing_compiler()
  for _, variant in ipairs(VARIANTS) do
    local points = variant.resumes and resume_points(expected.ticks) or nil
    if variant.backend and no_compiler then
      print("skipped: the native back end, since " .. no_compiler)
    elseif points and #points == 0 then
      print("skipped: a save and resume, since no tick was made")
    else
      local found = trace(arguments, variant, points)
      local difference = compare(expected, found, variant.label)
      if difference then
        error(("%s; %s"):format(difference, find_cause(arguments, expected, variant)), 0)
      end
      announce(variant, found, points)
    end
  end
end

return command
