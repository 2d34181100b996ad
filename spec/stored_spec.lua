-- Files that earlier releases wrote. Saves of formats 1 and 2 are in saves_spec.lua and array_state_spec.lua.
local support = require("spec.support")

local function replay(name)
  local words = { support.program, "replay", support.root .. "/spec/fixtures/" .. name }
  return support.succeed(words, { cwd = support.folder() })
end

describe("format version 3 of the save", function()
  after_each(support.close_worlds)

  it("still opens, goes on to its hash, and is written the same", function()
    for name, hash in pairs({ hex = "5781536a6d615562", depth = "a515cbd12eb96b28" }) do
      local options = { params = { deep = name == "depth" }, backend = "lua" }
      local world = support.open_file("spec/fixtures/version3.lua", options)
      local stored, path = ("spec/fixtures/version3-%s.save"):format(name), support.folder() .. "/new.save"
      world:step(3):save(path)
      assert.equal(support.read(stored), support.read(path))
      assert.equal(hash, world:reset(2):load(stored):step(4):hash())
    end
  end)
end)

describe("format version 2 of the input log", function()
  it("brings back a field that a reload dropped", function()
    assert.matches("\n10,7,f359869f55c704e5\n$", replay("version2.log"))
  end)
end)

describe("format version 1", function()
  it("of the input log still replays to its hash", function()
    assert.matches("\n14,62,c19e074bd3c8354c\n$", replay("version1.log"))
  end)

  it("of the input log still starts a field afresh that a reload dropped and another brought back", function()
    assert.matches("\n10,2,ec5785a4ccd65a2f\n$", replay("version1-dropped.log"))
  end)

  it("of a sweep's folder still gives its results from the journal", function()
    local folder, fixture = support.folder(), "spec/fixtures/version1.sweep"
    support.succeed({ "cp", "-r", fixture, "spec/fixtures/model.lua", folder })
    assert(os.remove(folder .. "/version1.sweep/results.csv"))
    local words = { "sweep", "model.lua", "--vary", "rate=1,2", "--seeds", 2, "--ticks", 5, "--out", "version1.sweep" }
    local result = support.formic(words, { cwd = folder })
    assert.equal(0, result.status, result.stderr)
    local results = support.read(fixture .. "/results.csv"):gsub("\n", ",false\n"):gsub("false", "stopped", 1)
    assert.equal(results, support.read(folder .. "/version1.sweep/results.csv"))
    assert.equal(support.read(fixture .. "/journal/runs-1"), support.read(folder .. "/version1.sweep/journal/runs-1"))
    assert.equal("ledger\nplan\nruns-1\n", support.succeed({ "ls", folder .. "/version1.sweep/journal" }))
  end)
end)
