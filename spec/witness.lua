-- Runs a model and writes down all that can be seen of it: hashes, messages, reasons for deaths, and its error.
local Engine = require("formic.host.engine")
local Post = require("formic.live.post")
local text = require("formic.text")

local witness = {}

---A post that keeps what it is told.
local function listener(engine, seen)
  local post = Post.new(engine, {}, true)
  function post.tell(_, name, fields)
    local words = { name }
    for _, key in ipairs(text.names(fields)) do
      local value = fields[key]
      local shown = type(value) == "number" and ("%a"):format(value) or ("%q"):format(value)
      words[#words + 1] = ("%s=%s:%s"):format(key, type(value), shown)
    end
    seen[#seen + 1] = table.concat(words, " ")
  end
  return post
end

local function refusals_of(engine)
  local reasons = {}
  for _, layer in pairs(engine.backends:layers()) do
    reasons[#reasons + 1] = engine.backends:placement(layer).reason
  end
  for _, action in ipairs(engine.backends:action_placements()) do
    reasons[#reasons + 1] = action.placement.reason
  end
  return reasons
end

---@return { seen: string[], problem?: string, refusals: string[] } account An error is in `seen` by its line alone.
function witness.run(source, backend, threads, ticks)
  local account, engine = { seen = {}, refusals = {} }, nil
  local ok, problem = pcall(function()
    engine = Engine.open_empty({ path = "model", source = source, backend = backend, threads = threads })
    account.refusals = backend ~= "lua" and refusals_of(engine) or {}
    local post = listener(engine, account.seen)
    engine:reset()
    for tick = 0, ticks do
      post:during(engine.step, engine, math.min(tick, 1))
      table.insert(account.seen, ("tick %d: %s"):format(tick, engine:hash()))
    end
  end)
  if engine then
    engine:close()
  end
  if not ok then
    account.problem = problem
    table.insert(account.seen, problem:match("^model:%d+:") or problem)
  end
  return account
end

---Compares `native`, on one thread and on three, with `lua`.
---@return string? difference, table expected, table actual
function witness.compare(source, ticks)
  local expected, actual = witness.run(source, "lua", 1, ticks), nil
  for _, threads in ipairs({ 1, 3 }) do
    actual = witness.run(source, "native", threads, ticks)
    for i = 1, math.max(#expected.seen, #actual.seen) do
      if expected.seen[i] ~= actual.seen[i] then
        local format = "lua: %s\nnative on %d: %s\n%s\n%s"
        return format:format(expected.seen[i], threads, actual.seen[i], expected.problem, actual.problem),
          expected,
          actual
      end
    end
  end
  return nil, expected, actual
end

return witness
