-- LuaJIT's collector takes one small step for each call that allocates, however much that call allocates. So it falls
-- ever further behind a loop that makes few but large things, unless it is told to do the rest of the work.
local buffer = require("string.buffer")
local ffi = require("ffi")

local garbage = {}

local LARGE = 2 ^ 12

---@type any LuaJIT has this option, though Lua 5.1 does not.
local IS_RUNNING = "isrunning"

---Has the collector do the work that is due for some bytes which were allocated in one call.
---@param bytes number
function garbage.charge(bytes)
  if bytes >= LARGE and collectgarbage(IS_RUNNING) then
    collectgarbage("step", bytes / 1024)
  end
end

---@param work function
function garbage.without_collecting(work)
  local running = collectgarbage(IS_RUNNING)
  collectgarbage("stop")
  local ok, problem = pcall(work)
  collectgarbage(running and "restart" or "stop")
  if not ok then
    error(problem, 0)
  end
end

---Decodes what another Lua state has encoded.
---@param bytes any A pointer.
---@param size any
---@return any value
function garbage.decode(bytes, size)
  local before = collectgarbage("count")
  local value = buffer.decode(ffi.string(bytes, size))
  garbage.charge((collectgarbage("count") - before) * 1024)
  return value
end

return garbage
