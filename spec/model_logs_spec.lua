-- A file that a model opens with "w" outlasts the times when its code runs again.
local support = require("spec.support")

local HEADER = 'local file = assert(io.open(LOG, "w")) file:write("h") '

local LOGS = {
  ["at the top"] = HEADER .. "model:after(function(world) file:write(world.tick) end)",
  ["as the default output"] = 'io.output(LOG) io.write("h") model:after(function(world) io.write(world.tick) end)',
  ["for its header alone"] = HEADER .. [[file:close()
    model:after(function(world) local log = io.open(LOG, "a") log:write(world.tick) log:close() end)]],
  ["in middleware"] = [[model:after(function(world, private)
    private.file = private.file or io.open(LOG, "w") private.file:write(world.tick == 1 and "h" or "", world.tick)
    private.file:flush() end)]],
}

local log

local function source(more)
  return support.model(([[local LOG = %q
    local p = model:params({ n = 1 })
    model:space({ width = 2, height = 2 })
    model:drive(model:kind("walker", { capacity = 1 }), function() end)
  ]]):format(log) .. more)
end

local function start(more)
  local folder = support.folder()
  log = folder .. "/log"
  local path = support.write(folder .. "/m.lua", source(more))
  return support.open_file(path, { threads = 3, backend = "lua" }), path
end

local function written()
  support.close_worlds()
  return support.read(log)
end

describe("a model's log", function()
  after_each(support.close_worlds)

  for where, text in pairs(LOGS) do
    it("goes on after a reload, if it was opened " .. where, function()
      local world, path = start(text)
      world:step(2):reload():reload():step(2)
      support.write(path, source(text .. ' error("typo")'))
      support.raises("typo", world.reload, world)
      world:step(1)
      assert.equal("h12345", written())
    end)

    it("loses nothing to a rewind, if it was opened " .. where, function()
      start(text):step(3):rewind(1):step(1)
      assert.matches("^h123.*3$", written())
    end)
  end

  it("is not emptied by the controller's state", function()
    local _, path = start(LOGS["at the top"]:gsub('"h"', "tostring(p.n)") .. " model:controller({})")
    support.close_worlds()
    local result = support.formic({ "run", path, "--ticks", "5", "--rate", "0", "--threads", "2", "--set", "n=7" })
    assert.same({ 0, "712345" }, { result.status, written() })
  end)

  it("starts afresh at a reset, if middleware opened it", function()
    start(LOGS["in middleware"]):step(3):reload():reset():step(1)
    assert.equal("h1", written())
  end)

  it("is not mistaken for a file that is written whole each time", function()
    local world = start('model:after(function(world) local f = io.open(LOG, "w") f:write(world.tick) f:close() end)')
    world:step(2):reload():step(1)
    assert.equal("3", written())
    local other, path = start('io.open(LOG, "w"):write(1)')
    support.write(path, source('io.open(LOG, "w"):write(2)'))
    other:reload()
    assert.equal("2", written())
  end)
end)
