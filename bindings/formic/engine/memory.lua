-- The memory that a run needs besides its world, and whether the machine has it all.
local C = require("formic.base.ffi")
local ffi = require("ffi")

require("formic.base.headers")("src/world/link_core.h")
require("formic.base.headers")("src/world/paths.h")

---What a model's compiled code reserves.
---@class formic.Scratch
---@field ways integer The ways whose steps a thread may hold at once.
---@field scans integer The copies of the store that may be held at once.
---@field lists number Bytes for the lists of callbacks that run on one thread.
---@field parallel_lists number Bytes on each thread for those of the others.

---@alias formic.MemoryPart { name: string, bytes: number }

local memory = {}

local SEARCH_BYTES = assert(ffi.sizeof("fmi_path_node")) + assert(ffi.sizeof("fmi_path_entry"))
local NODE_BYTES = 24 -- see src/network/graph.h
local STEP_BYTES = assert(ffi.sizeof("int32_t"))
local RECORD_BYTES = assert(ffi.sizeof("fmi_record")) + assert(ffi.sizeof("fmi_shape"))

local PATH_VERBS = { path = true, distances = false }
local NETWORK_VERBS = { route = true, clustering = true, components = false, mean_path = false }

---@param bytes number
---@return string
function memory.size(bytes)
  return ffi.string(C.fmi_format_size(bytes).text)
end

---@param engine formic.Engine
---@param verbs table<string, boolean> As runtime/may_search.lua takes them.
---@return integer count The threads that may call them.
local function searchers(engine, verbs)
  local searches =
    engine.states:ask({ module = "formic.runtime.may_search", paths = engine.program.code, verbs = verbs })
  return searches.parallel and engine:state_count() or searches.any and 1 or 0
end

---@param world any
---@return number nodes Of its largest network.
local function most_nodes(world)
  local most = 0
  for i = world.kind_count, world.kind_count + world.link_count - 1 do
    local ends = world.kinds[i].links.ends
    most = math.max(most, ends[0].slots + (ends[0] ~= ends[1] and ends[1].slots or 0))
  end
  return most
end

---@param engine formic.Engine
---@param scratch? formic.Scratch
---@param searching fun(engine: formic.Engine, verbs: table<string, boolean>): integer How many threads may call them.
---@return formic.MemoryPart[] parts, number bytes With those of the world.
local function parts_for(engine, scratch, searching)
  scratch = scratch or { ways = 0, scans = 0, lists = 0, parallel_lists = 0 }
  local counts = scratch.ways + (engine.world.space.depth > 0 and 1 or 0)
  local world = engine.world
  local path_bytes, node_bytes =
    world.space.cells * (SEARCH_BYTES + counts * STEP_BYTES), most_nodes(world) * NODE_BYTES
  local parts = {
    { name = "path searches", bytes = searching(engine, PATH_VERBS) * path_bytes },
    { name = "network searches", bytes = node_bytes > 0 and searching(engine, NETWORK_VERBS) * node_bytes or 0 },
    { name = "lists in compiled code", bytes = scratch.lists + scratch.parallel_lists * engine:state_count() },
    { name = "copies of the store", bytes = scratch.scans * world.store.capacity * RECORD_BYTES },
  }
  local bytes = tonumber(world.budget.total)
  for _, part in ipairs(parts) do
    bytes = bytes + part.bytes
  end
  return parts, bytes
end

---@param engine formic.Engine
---@param scratch? formic.Scratch Nil if no code is compiled.
---@return formic.MemoryPart[] parts, number bytes With those of the world.
function memory.needed(engine, scratch)
  return parts_for(engine, scratch, searchers)
end

---@param engine formic.Engine
---@param scratch? formic.Scratch
---@return string? problem
function memory.shortage(engine, scratch)
  local limit = tonumber(C.fmi_memory_limit()) --[[@as number]]
  -- Nearly every run fits even if all its threads search, and need not read its source to find out.
  if select(2, parts_for(engine, scratch, engine.state_count)) <= limit then
    return nil
  end
  local parts, bytes = memory.needed(engine, scratch)
  local largest = { name = "the world", bytes = tonumber(engine.world.budget.total) }
  for _, part in ipairs(parts) do
    largest = part.bytes > largest.bytes and part or largest
  end
  local message = "this run would need %s of memory (%s of it for %s) and there is %s; make the space or the "
    .. "capacities smaller%s"
  local threads = engine:state_count() > 1 and ", or use fewer threads" or ""
  return bytes > limit
      and message:format(memory.size(bytes), memory.size(largest.bytes), largest.name, memory.size(limit), threads)
    or nil
end

return memory
