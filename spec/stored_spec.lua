-- Files that earlier releases wrote. Saves of formats 1 and 2 are in saves_spec.lua and array_state_spec.lua.
local support = require("spec.support")

local function replay(name)
  local words = { support.program, "replay", support.root .. "/spec/fixtures/" .. name }
  return support.succeed(words, { cwd = support.folder() })
end

describe("format version 4 of the save, with a pasted raster,", function()
  it("is written the same, goes on to its hash, and keeps a pasted raster's gaps and place", function()
    local folder, fixture = support.folder(), support.root .. "/spec/fixtures/version4-pasted"
    local function run(...)
      return support.succeed({ support.program, "run", fixture .. ".lua", "--backend", "lua", ... }, { cwd = folder })
    end
    run("--ticks", 2, "--save", "new.save")
    assert.equal(support.read(fixture .. ".save"), support.read(folder .. "/new.save"))
    local rows = run("--ticks", 1, "--resume", fixture .. ".save", "--hash", "--grid", "level=level.asc")
    assert.matches("\n3,eeb1888457b25d20\n$", rows)
    local expected = support.read(fixture .. ".asc"):gsub("%-9999 2 7", "3 2 7")
    assert.equal(expected, support.read(folder .. "/level.asc"))
  end)
end)

describe("format version 4 of the save, with a map,", function()
  after_each(support.close_worlds)

  it("is written the same, and opens only where its space lay", function()
    local fixture, path = "spec/fixtures/version4-map", support.folder() .. "/new.save"
    local world = support.open_file(fixture .. ".lua", { backend = "lua" })
    world:step(2):save(path)
    assert.equal(support.read(fixture .. ".save"), support.read(path))
    assert.equal(2, world:reset(2):load(fixture .. ".save"):cell(1, 1).visits)
    local finer = support.open(support.read(fixture .. ".lua"):gsub("cell_size = 25", "cell_size = 20") .. "")
    support.raises("its cells are 20 m wide, and were 25 m", finer.load, finer, fixture .. ".save")
  end)
end)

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
end)

describe("a sweep's folder", function()
  local function sweep(folder, options)
    local line = support.quote(support.program) .. " sweep model.lua --ticks 5 " .. options
    local result = support.shell(line, { cwd = folder })
    return result.status == 0 and result.stderr or error(result.stderr, 0)
  end

  for _, name in ipairs({ "version1.sweep", "version2.sweep" }) do
    local function copied()
      local folder = support.folder()
      support.succeed({ "cp", "-r", "spec/fixtures/" .. name, "spec/fixtures/model.lua", folder })
      return folder
    end

    -- Format 1 did not record whether a run stopped at its last tick.
    local function as_known(results)
      return name == "version1.sweep" and results:gsub("(\n[12],[12],5,[^\n]*)false", "%1") or results
    end

    it(name .. " still gives its results from the journal", function()
      local folder, results = copied(), as_known(support.read("spec/fixtures/version2.sweep/results.csv"))
      assert(os.remove(("%s/%s/results.csv"):format(folder, name)))
      local journals = support.succeed("cat */journal/runs-*", { cwd = folder })
      sweep(folder, "--vary rate=1,2 --seeds 2 --out " .. name)
      assert.equal(results, support.read(("%s/%s/results.csv"):format(folder, name)))
      assert.equal(journals, support.succeed("cat */journal/runs-*", { cwd = folder }))
    end)

    it(name .. " grows", function()
      local folder, options = copied(), "--vary rate=3,2,1 --seeds 3 --out "
      assert.matches("resuming after 4 of 9 runs", sweep(folder, options .. name))
      sweep(folder, options .. "new")
      local grown = support.read(("%s/%s/results.csv"):format(folder, name))
      assert.equal(as_known(support.read(folder .. "/new/results.csv")), grown)
    end)
  end
end)
