-- The CPU time of an event with a million pending, over that of a plain C binary heap; and a queue against SimPy.
require("formic")
local Engine = require("formic.engine.engine")
local timing = require("scripts.timing")

local FOLDER, QUEUE = "scripts/bench.d/events/", "examples/queue.lua"
local HOLD_TICKS, QUEUE_TICKS, ROUNDS = 2, 100000, 3

local HOLDS = {
  { "on the world", { on_entities = false } },
  { "on entities", { on_entities = true } },
  { "on entities, with `due`", { on_entities = true, asks = true } },
}

---@param engine formic.Engine
---@param ticks integer
---@return number seconds Of the ticks after a new setup.
local function run(engine, ticks)
  engine:reset()
  local start = os.clock()
  engine:step(ticks)
  return os.clock() - start
end

local function hold()
  local _, program = timing.plain_c(FOLDER .. "hold.c", "")
  for _, case in ipairs(HOLDS) do
    local engine = Engine.open_empty({ path = FOLDER .. "hold.lua", params = case[2], backend = "native", threads = 1 })
    local command = ("%s %d %d"):format(program, HOLD_TICKS, case[2].on_entities and 1 or 0)
    local ours, plain = unpack(timing.best_of(ROUNDS, {
      function()
        return 1e9 * run(engine, HOLD_TICKS) / engine:measure(1, 1)[1]
      end,
      function()
        return assert(tonumber(timing.output(command)))
      end,
    }))
    timing.report("an event " .. case[1], ours / plain, "<= 1.5", ("%.0f ns, C %.0f ns"):format(ours, plain))
    engine:close()
  end
end

---@return string? python One that has SimPy.
local function find_python()
  for _, python in ipairs({ "python3", "/usr/bin/python3" }) do
    if os.execute(python .. " -c 'from simpy import Environment' 2>/dev/null") == 0 then
      return python
    end
  end
end

local function queue()
  local python = find_python()
  if not python then
    return print("skipped: the queue against SimPy, which is not installed (Debian: python3-simpy3)")
  end
  local simpy = timing.best_of(ROUNDS, {
    function()
      return assert(tonumber(timing.output(("%s %sshop.py %d"):format(python, FOLDER, QUEUE_TICKS)):match("%S+")))
    end,
  })[1]
  for _, backend in ipairs({ "native", "lua" }) do
    local engine = Engine.open_empty({ path = QUEUE, backend = backend, threads = 1 })
    local ours = timing.best_of(ROUNDS, {
      function()
        return run(engine, QUEUE_TICKS)
      end,
    })[1]
    local detail = ("%.1f ms, SimPy %.0f ms"):format(1000 * ours, 1000 * simpy)
    timing.report("queue, SimPy over " .. backend, simpy / ours, nil, detail)
    engine:close()
  end
end

return function()
  hold()
  queue()
end
