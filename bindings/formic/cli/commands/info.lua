local C = require("formic.base.ffi")
local Engine = require("formic.engine.engine")
local Timeline = require("formic.engine.timeline")
local memory = require("formic.engine.memory")
local options = require("formic.cli.options")
local params = require("formic.model.params")
local section = require("formic.cli.section")
local wording = require("formic.base.wording")

local command = { summary = "Describe a model, and the memory it needs, without running it." }

---@param parser any
function command.declare(parser)
  options.model(parser)
  parser:flag("--ir", "Print the intermediate form of the compiled callbacks instead.")
end

---@param outline formic.Outline
---@return string[][]
local function param_rows(outline)
  local rows = {}
  for i, name in ipairs(wording.names(outline.params)) do
    local param = outline.params[name]
    local range = (param.min or param.max) and ("%s to %s"):format(param.min or "any", param.max or "any")
    range = param.choices and "one of " .. params.list(param.choices) or range
    rows[i] = { name, tostring(param.value), range or "", param.help and (param.help:gsub("%s+", " ")) }
  end
  return rows
end

---@param engine formic.Engine
---@return string[][]
local function state_rows(engine)
  local outline = engine.outline
  local space = outline.space
  local traits = (space.wrap and ", wrapped" or "") .. (space.rock and ", with rock" or "")
  traits = (space.frame and (" cells of %.6g m"):format(space.frame.cell_size) or "") .. traits
  local rows = { { "space", section.extent(space, space.shape) .. traits, section.fields(space.fields) } }
  rows[1] = space.absent and { "space", "none" } or rows[1]
  for _, kind in ipairs(outline.kinds) do
    traits = (kind.solid and ", solid" or "") .. (kind.continuous and ", continuous" or "")
    traits = traits .. (kind.heading and ", with a heading" or "")
    rows[#rows + 1] =
      { "kind " .. kind.name, ("up to %d%s"):format(kind.capacity, traits), section.fields(kind.fields) }
    rows[#rows + 1] = kind.methods[1] and { "", "methods", table.concat(kind.methods, ", ") }
  end
  for _, link in ipairs(outline.links) do
    local size = ("up to %d, %s"):format(link.capacity, section.ends(link.from, link.to, link.directed))
    rows[#rows + 1] = { "link kind " .. link.name, size, section.fields(link.fields) }
  end
  for _, channel in ipairs(outline.channels) do
    local rates = ("evaporate %s, diffuse %s, radius %s"):format(channel.evaporate, channel.diffuse, channel.radius)
    rates = rates .. (channel.neighbours == 8 and ", 8 neighbours" or "")
    rows[#rows + 1] = { (channel.rally and "rally field " or "channel ") .. channel.name, "", rates }
  end
  for _, event in ipairs(outline.events) do
    local size = ("up to %d pending, on %s"):format(event.capacity, event.target)
    rows[#rows + 1] = { "event " .. event.name, size, section.fields(event.fields) }
  end
  rows[#rows + 1] = outline.globals[1] and { "globals", "", section.fields(outline.globals) }
  rows[#rows + 1] = { "store", ("up to %d records"):format(engine.world.store.capacity) }
  return rows
end

---@param engine formic.Engine
---@return string[][]
local function layer_rows(engine)
  local rows = {}
  local layers = { unpack(engine.outline.layers) }
  if engine.outline.setup then
    table.insert(layers, 1, engine.outline.setup)
  end
  for _, layer in ipairs(layers) do
    local placement = engine.backends:placement(layer)
    local threads = (layer.parallel or layer.type == "diffuse") and "all threads" or "one thread"
    if layer.type ~= "events" then
      rows[#rows + 1] = { layer.label, layer.where, threads, placement.backend, placement.reason }
    end
    for _, on in ipairs(layer.type == "events" and engine.backends:handler_placements() or {}) do
      rows[#rows + 1] = { "on " .. on.name, on.where, threads, on.placement.backend, on.placement.reason }
    end
  end
  for _, action in ipairs(engine.backends:action_placements()) do
    rows[#rows + 1] = { "action " .. action.name, action.where, "", action.placement.backend, action.placement.reason }
  end
  return rows
end

---@param engine formic.Engine
---@return string[][]
local function measure_rows(engine)
  local rows = {}
  for i, measure in ipairs(engine.backends:measure_placements()) do
    rows[i] = { measure.name, measure.where, measure.placement.backend, measure.placement.reason }
  end
  return rows
end

---@param name string
---@param bytes any
---@return string[]
local function size_row(name, bytes)
  bytes = assert(tonumber(bytes))
  return { name, memory.size(bytes), ("%.0f bytes"):format(bytes) }
end

---@param engine formic.Engine
local function print_memory(engine)
  local budget, rows = engine.world.budget, {}
  for _, part in ipairs({ "cells", "fields", "entities", "index", "links", "actions", "store", "events", "total" }) do
    local is_optional = part == "links" or part == "events"
    rows[#rows + 1] = (not is_optional or engine.outline[part][1]) and size_row(part, budget[part]) or nil
  end
  section.print("Memory reserved for the world (pages count only once they are used)", rows)

  local parts, bytes = memory.needed(engine, engine.backends:scratch())
  rows = {}
  for i, part in ipairs(parts) do
    rows[i] = size_row(part.name, part.bytes)
  end
  rows[#rows + 1] = size_row("with the world", bytes)
  section.print(("Scratch for a run on %d thread%s"):format(engine.threads, engine.threads > 1 and "s" or ""), rows)

  section.print("Memory for each thread, besides", {
    size_row("lists of neighbours, at most", budget.per_thread),
    size_row("Lua heap, as loaded", engine.states:ask({ name = "heap" })),
  })
  rows = {}
  for i, kind in ipairs(engine.outline.kinds) do
    rows[i] = size_row(kind.name, C.fmi_tree_bytes(engine.world.kinds + (i - 1)))
  end
  section.print("Memory for each search tree, if queries meet a crowd", rows)
  section.print("Memory for buffered actions, if a `together` layer acts on every link", {
    budget.link_actions > 0 and size_row("at most", budget.link_actions) or nil,
  })
  section.print("Memory for a live run or a host program, besides", {
    size_row("rewind, at most", Timeline.USUAL_MIB * 2 ^ 20),
  })
end

---@param arguments table
function command.run(arguments)
  local engine = Engine.plan(options.engine(arguments))
  local outline = engine.outline
  if arguments.ir then
    local request = { module = "formic.compile.requests.native", skipped = {}, seconds = math.huge, listing = true }
    print(engine.states:ask(request).listing)
    return engine:close()
  end
  require("formic.engine.warnings")(outline)
  print(("Model %s (%s)"):format(outline.name, arguments.model))
  section.print("Parameters", param_rows(outline))
  section.print("State", state_rows(engine))
  section.print("Layers, in the order they run", layer_rows(engine))
  section.print("Measures", measure_rows(engine))
  print_memory(engine)
  local shortage = memory.shortage(engine)
  if shortage then
    error(("%s: %s"):format(arguments.model, shortage), 0)
  end
  engine:close()
end

return command
