-- No command destroys data.
local lfs = require("lfs")
local support = require("spec.support")

local PEOPLE = "x,y\n0,0\n1,1\n"

local function model(more)
  return support.model([[
    local formats, middleware = require("formic.formats"), require("formic.middleware")
    local p = model:params({ step = 1 })
    model:space({ width = 4, height = 4, wrap = true, cell = { h = "f32" } })
    local Walker = model:kind("walker", { capacity = 9 })
    local totals = model:globals({ n = "f64" })
    model:setup(function(world) world:spawn(Walker, 0, 0) end)
    model:drive(Walker, function(self, world) self:move(world:random(-1, 1), 1) end)
    model:after(function() totals.n = totals.n + p.step end)
    model:measure("n", function() return totals.n end)
  ]] .. (more or ""))
end

local function at(tick, statement)
  return ("model:after(function(world) if world.tick == %d then %s end end)\n"):format(tick, statement)
end

local LOG = 'model:after(middleware.log_csv("tracks.csv", Walker, { "x" }))\n'

local here

local function start(more, files)
  files = files or {}
  files["m.lua"], files["people.csv"] = model(more), PEOPLE
  here = support.folder(files)
end

local function shell(line)
  local script = line:gsub("formic", function()
    return support.quote(support.program)
  end)
  return support.shell(script, { cwd = here, env = { TMPDIR = here } })
end

local function succeed(line)
  local result = shell(line)
  assert.equal(0, result.status, line .. "\n" .. result.stderr)
  return result
end

local function refuse(line, text)
  local result = shell(line)
  assert.equal(1, result.status, line .. "\n" .. result.stderr)
  assert.matches(text, result.stderr, 1, true)
end

local function read(name)
  return support.read(here .. "/" .. name)
end

local function listing()
  return (succeed("LC_ALL=C ls -A").stdout:gsub("\n", " "))
end

describe("an output", function()
  after_each(support.close_worlds)

  it("replaces no input, however it is spelled", function()
    start('formats.read("people.csv") require("part")', { ["part.lua"] = "return 1" })
    succeed("mkdir d; ln -s ../people.csv d/soft; ln people.csv hard")
    for _, words in ipairs({ "--csv ./people.csv", "--save d/../people.csv", "--log d/soft", "--png hard" }) do
      refuse("formic run m.lua " .. words, "would overwrite the model's data file")
    end
    refuse("formic run m.lua --csv part.lua", "--csv would overwrite the model's file part.lua")
    refuse("formic run m.lua >> people.csv", "would overwrite the model's data file")
    refuse("formic run m.lua >> m.lua", "/m.lua; choose another name")
    succeed("formic run m.lua --ticks 1 --log run.log --rate 0 --save s")
    refuse("formic replay run.log --csv people.csv", "--csv would overwrite the model's data file")
    refuse("formic replay run.log --save ./run.log", "would overwrite the log")
    refuse("formic run m.lua --resume s --csv ./s", "would overwrite the save")
    refuse("formic inspect s --cells --csv ./s", "would overwrite the save")
    assert.same({ PEOPLE, PEOPLE, "return 1" }, { read("people.csv"), read("hard"), read("part.lua") })
    succeed("formic run m.lua --ticks 1 --resume s --save ./s")
  end)

  it("replaces no side file of an input, and nor do its own side files", function()
    local grid, prj = "ncols 4\nnrows 4\nxllcorner 0\nyllcorner 0\ncellsize 1\n" .. ("1 "):rep(16), 'PROJCS["one"]'
    local files = { ["a.shp"] = "", ["a.dbf"] = "kept", ["b.asc"] = grid, ["b.prj"] = prj, ["c.txt"] = grid }
    files["c.prj"] = 'PROJCS["another"]'
    start('formats.read("b.asc") formats.read("c.txt")', files)
    refuse("formic run m.lua --grid h=c.asc", "--grid would overwrite the model's data file c.prj")
    refuse("formic run m.lua --grid h=d.asc --csv d.prj", "give each a file of its own")
    support.write(here .. "/n.lua", model('formats.read("a.shp")'))
    refuse("formic run n.lua --csv a.dbf", "--csv would overwrite the model's data file a.dbf")
    assert.same({ "kept", files["c.prj"] }, { read("a.dbf"), read("c.prj") })
  end)

  it("that cannot hold a rotated grid is refused before the run", function()
    start('formats.read("r.png")', { ["r.pgw"] = "1 0.1 0.1 -1 0 0" })
    local formats = require("formic.formats")
    formats.write(here .. "/r.png", formats.grid(4, 4, math.max))
    local result = shell("formic run m.lua --grid h=h.asc")
    assert.matches("the grid is rotated", result.stderr)
    assert.equal("", result.stdout)
  end)

  it("replaces no other output, but may share a device", function()
    start(LOG)
    succeed("mkdir d; ln -s out dangling")
    for _, words in ipairs({
      "--csv out --save ./out",
      "--csv dangling --log d/../out",
      "--grid h=a.png --png ./a.png",
      "--grid h=a.asc --grid rock=a.asc",
      "--save shown > shown",
      "--save /dev/stdout > shown",
    }) do
      refuse("formic run m.lua " .. words, "give each a file of its own")
    end
    assert.equal("d dangling m.lua people.csv shown ", listing())
    refuse("formic run m.lua --csv tracks.csv", "give each a file of its own")
    succeed("formic run m.lua --ticks 1 --rate 0 --csv /dev/null --log /dev/null --png /dev/null")
    succeed("echo kept > both; formic run m.lua --ticks 1 --rate 0 --csv /dev/stdout --log /dev/stdout >> both")
    assert.matches("^kept\ntick,n\nformic%-log.*\n1,1\n", read("both"))
    start(LOG .. LOG)
    refuse("formic run m.lua", "give each a file of its own")
  end)

  it("gives back a file that turns out to be an input", function()
    for _, reader in ipairs({ 'formats.read("people.csv")', 'for _ in io.lines("people.csv") do end' }) do
      start(at(3, reader))
      for _, words in ipairs({ "--csv", "--rate 0 --log", "--checkpoint-every 1 --save" }) do
        refuse(("formic run m.lua %s people.csv"):format(words), "would overwrite the model's data file")
        assert.equal(PEOPLE, read("people.csv"))
      end
      start(LOG:gsub("tracks", "people") .. at(3, reader))
      refuse("formic run m.lua", "middleware.log_csv would overwrite the model's data file")
      assert.same({ PEOPLE, "m.lua people.csv " }, { read("people.csv"), listing() })
    end
    start(at(3, 'pcall(formats.read, "t.asc")'), { ["t.asc"] = "precious" })
    refuse("formic run m.lua --grid h=t.asc", "--grid would overwrite")
    assert.equal("precious", read("t.asc"))
  end)

  it("gives back a file that the model turns out to write", function()
    for _, writer in ipairs({ 'io.open("people.csv", "a")', 'pcall(io.open, "people.csv", "a")' }) do
      start(at(2, writer))
      refuse("ln people.csv hard; formic run m.lua --csv hard", "which --csv writes")
      assert.same({ PEOPLE, "hard m.lua people.csv " }, { read("people.csv"), listing() })
    end
  end)

  it("is streamed in place, and keeps its owner", function()
    start(LOG, { rows = "old", log = "old", ["tracks.csv"] = "old", save = "old" })
    shell("chown 1234:1234 save")
    local STAT = "stat -c %i rows log tracks.csv; stat -c %u:%g save"
    local before = succeed(STAT).stdout
    succeed("formic run m.lua --ticks 1 --rate 0 --csv rows --log log --save save")
    assert.same({ before, "tick,n\n0,0\n1,1\n" }, { succeed(STAT).stdout, read("rows") })
  end)

  it("of the model's own may be one that it has looked for", function()
    start(
      [[if not io.open("c.asc") then formats.write("c.asc", formats.grid(4, 4, math.max)) end
      assert(formats.read("c.asc").width == 4)]]
        .. at(1, 'io.open("h.asc") formats.write("h.asc", world:grid("h"))')
    )
    succeed("formic run m.lua --ticks 1 --threads 2 && formic run m.lua --ticks 1 --threads 2")
  end)

  it("of the model's own spares its inputs too", function()
    for _, writer in ipairs({
      'io.open("people.csv", "w")',
      'io.output("./people.csv")',
      'os.remove("people.csv")',
      'os.rename("other", "people.csv")',
      'io.open("m.lua", "a")',
      'formats.write("link.asc", world:grid("h"))',
    }) do
      start('formats.read("people.csv")' .. at(1, writer), { other = "" })
      assert(lfs.link("people.csv", here .. "/link.asc", true))
      refuse("formic run m.lua", "would overwrite the model's")
      assert.equal(PEOPLE, read("people.csv"))
    end
  end)

  it("of a host program does", function()
    start(at(2, 'formats.read("people.csv")'))
    local world = support.open_file(here .. "/m.lua")
    world:save(here .. "/people.csv")
    support.raises("the save would overwrite the model's data file", world.step, world, 2)
    world:reset()
    support.raises("the save would overwrite the model's data file", world.save, world, here .. "/./people.csv")
    assert.equal(PEOPLE, read("people.csv"))
  end)
end)

describe("a resumed run", function()
  local function straight(words)
    return succeed("formic run m.lua " .. words).stdout
  end

  it("continues its table", function()
    start('model:measure("text", function() return "a\\n7,b" end)')
    succeed("formic run m.lua --ticks 5 --csv rows --save half")
    local half, whole = read("rows"), straight("--ticks 10")
    local sizes = { #half, #half + 3, #half + 7, #half - 2, #half - 12, #whole - 12, #whole }
    for _, size in ipairs(sizes) do
      support.write(here .. "/rows", whole:sub(1, size))
      assert.equal("", succeed("formic run m.lua --ticks 5 --csv rows --resume half").stderr)
      assert.equal(whole, read("rows"))
    end
    succeed("formic run m.lua --ticks 8 --every 2 --csv rows")
    succeed("formic run m.lua --ticks 5 --every 2 --csv rows --resume half")
    assert.equal(straight("--ticks 10 --every 2"), read("rows"))
  end)

  it("loses no row that lies past its save", function()
    start(LOG)
    succeed("formic run m.lua --ticks 2 --save half; formic run m.lua --ticks 6 --csv rows")
    local rows, tracks = read("rows"), read("tracks.csv")
    assert.matches("rows after tick 3", succeed("formic run m.lua --ticks 1 --csv rows --resume half").stderr)
    assert.same({ rows, tracks }, { read("rows"), read("tracks.csv") })
    local result = succeed("formic run m.lua --ticks 1 --csv rows --resume half --set step=5")
    assert.matches("kept as rows-earlier", result.stderr, 1, true)
    assert.same({ rows, "tick,n\n0,0\n1,1\n2,2\n3,7\n" }, { read("rows-earlier"), read("rows") })
  end)

  it("refuses the table of another run", function()
    start()
    succeed("formic run m.lua --ticks 5 --save half")
    for text, cause in pairs({
      [PEOPLE] = "its columns are not tick,n",
      ["x,y"] = "its columns are not tick,n",
      ["tick,n\n4,4\nnote\n5,5\n"] = 'it has the line "note"',
      ["tick,n\r\n5,5\r\n"] = "Windows line ends",
      ["tick,n\n5,50\n"] = "its row for tick 5",
      ["tick,n\n2,2\n"] = "its rows stop at tick 2",
      ["tick,n\n7,7\n"] = "its rows begin after",
    }) do
      support.write(here .. "/rows", text)
      refuse("formic run m.lua --resume half --csv rows --grid h=h.asc", cause)
      assert.same({ text, "half m.lua people.csv rows " }, { read("rows"), listing() })
    end
  end)

  it("refuses a table that ended before the save, between two rows", function()
    start()
    succeed("formic run m.lua --ticks 5 --save half; formic run m.lua --ticks 3 --every 10 --csv rows")
    refuse("formic run m.lua --every 10 --resume half --csv rows", "its rows stop at tick 3")
  end)

  it("leaves the log of another run alone", function()
    start(LOG:gsub('"x"', '"x", "y"') .. "model:after(middleware.delay(0))")
    succeed("formic run m.lua --ticks 3 --save half")
    local other = read("tracks.csv"):gsub("3\n$", "2\n")
    support.write(here .. "/tracks.csv", other)
    assert.matches("go to tracks-4.csv", succeed("formic run m.lua --ticks 1 --resume half").stderr, 1, true)
    assert.equal(other, read("tracks.csv"))
    assert.matches("^tick,id,x,y\n4,1,%d,0\n$", read("tracks-4.csv"))
  end)

  it("keeps the files that it cannot continue", function()
    start('local notes = io.open("notes.txt", "w") model:after(function(world) notes:write(world.tick) end)')
    local words = "formic run m.lua --threads 1 --ticks 2 --rate 0 --pixels 16 --log run.log --record a.gif "
    succeed(words .. "--save half")
    local before = { read("run.log"), read("a.gif"), "12", "34" }
    succeed(words .. "--resume half")
    assert.same(
      before,
      { read("run-earlier.log"), read("a-earlier.gif"), read("notes-earlier.txt"), read("notes.txt") }
    )
  end)
end)

describe("a run that does not end well", function()
  local EARLIER = { "a.gif", "a.mp4", "b.gif", "p.png" }
  local RUN = "formic run m.lua --pixels 16 --plot p.png --record "

  local function start_with(statement)
    start('model:after(middleware.record("b.gif", { pixels = 16 }))' .. at(3, statement))
    for _, name in ipairs(EARLIER) do
      support.write(here .. "/" .. name, "earlier")
    end
  end

  local function expect_earlier()
    for _, name in ipairs(EARLIER) do
      assert.equal("earlier", read(name))
    end
  end

  it("leaves the earlier pictures, and its own beside them", function()
    start_with('error("no luck")')
    refuse(RUN .. "a.gif", "a.gif is left as it was; see a-partial.gif")
    expect_earlier()
    assert.equal(3, #require("spec.pictures").frames(here .. "/a-partial.gif"))
  end)

  it("keeps what its table replaced", function()
    start(at(2, 'error("no luck")'))
    refuse("formic run m.lua --csv people.csv", "kept as people-earlier.csv")
    assert.same({ PEOPLE, "tick,n\n0,0\n1,1\n" }, { read("people-earlier.csv"), read("people.csv") })
  end)

  it("leaves them if it is killed, or the disk is full", function()
    start_with('os.execute("kill -KILL $PPID")')
    assert.equal(137, shell(RUN .. "a.mp4").status)
    expect_earlier()
    start(nil, { ["a.png"] = "earlier" })
    refuse("ulimit -f 1; formic run m.lua --ticks 0 --png a.png", "cannot write a.png: File too large")
    assert.same({ "earlier", "a.png m.lua people.csv " }, { read("a.png"), listing() })
  end)
end)

describe("a recording", function()
  it("is completed when a host program ends without closing its world", function()
    start('model:after(middleware.record("a.gif", { pixels = 16 })) model:after(middleware.record("a.mp4"))')
    local host = 'package.path = %q .. package.path package.cpath = %q .. package.cpath require("formic").open("m.lua")'
    local lua_path, c_path = support.root .. "/bindings/?/init.lua;", support.build .. "/lua/?.so;"
    support.write(here .. "/host.lua", host:format(lua_path, c_path) .. ":step(3)")
    succeed("luajit host.lua")
    for _, name in ipairs({ "/a.gif", "/a.mp4" }) do
      assert.equal(3, #require("spec.pictures").frames(here .. name))
    end
  end)
end)

describe("a command that only checks a model", function()
  it("leaves its files alone, and lets it read back what it wrote", function()
    start(LOG .. [[
      io.open("top", "w"):close()
      local function text(path) local file = io.open(path) return file and file:read("*a") end
      local function put(path, mode, what) local file = assert(io.open(path, mode)) file:write(what) file:close() end
    ]] .. at(
      1,
      [[put("added", "a", "+") assert(text("added") == "old+")
        assert(os.remove("gone") and not text("gone") and not os.remove("gone"))
        assert(os.rename("moved", "there") and text("there") == "old" and not text("moved"))
        io.output("shown") io.write("new") io.close() assert(io.lines("shown")() == "new")
        formats.write("h.asc", world:grid("h")) assert(formats.read("h.asc").width == 4)
        assert(text("tracks.csv"):find("^tick,id,x\n1,") and not io.open("no/such", "w"))]]
    ))
    local names = { "added", "gone", "moved", "shown", "top", "h.asc" }
    for _, name in ipairs(names) do
      support.write(here .. "/" .. name, "old")
    end
    support.write(here .. "/tracks.csv", "tick,id,x\n")
    local before = listing()
    succeed("formic verify m.lua --ticks 3 && formic bench m.lua --repeat 1 && formic info m.lua")
    assert.same({ before, "tick,id,x\n" }, { listing(), read("tracks.csv") })
    for _, name in ipairs(names) do
      assert.equal("old", read(name))
    end
    succeed("formic run m.lua --ticks 2")
    assert.same({ "old+", "old" }, { read("added"), read("there") })
  end)
end)

describe("a replay", function()
  it("writes only those of the model's files that are missing", function()
    start(LOG .. at(1, 'io.open("added", "a"):write("+") io.open("new", "w"):write("new")'))
    succeed("formic run m.lua --ticks 2 --log run.log --rate 0 && formic run m.lua --ticks 9 && rm new")
    local tracks = read("tracks.csv")
    assert.matches("added and 1 more stayed", succeed("formic replay run.log").stderr)
    assert.same({ tracks, "++", "new" }, { read("tracks.csv"), read("added"), read("new") })
  end)
end)

describe("a model's shell command", function()
  it("finds the files of its own run", function()
    local statement = [[local name = "a=1 " .. world.seed
      local file = io.open(name, "w") file:write(world.seed) file:close()
      assert(io.popen('cat "./' .. name .. '" people.csv'):read("*a") == world.seed .. io.open("people.csv"):read("*a"))
      assert(os.execute(("gzip -f '%s' && test -f '%s.gz'"):format(name, name)) == 0 and not io.open(name))]]
    start(at(1, statement), { ["a=1 1"] = "earlier", ["a=1 1.gz"] = "earlier" })
    succeed([[formic verify m.lua --ticks 2 && formic sweep m.lua --seeds 2 --ticks 1 --out "it's $ here"]])
    assert.same({ "earlier", "earlier" }, { read("a=1 1"), read("a=1 1.gz") })
    assert.equal("12", succeed("zcat it*/runs/*/*.gz 'a=1 2.gz'").stdout)
  end)
end)

describe("a sweep", function()
  it("takes back what an unfinished run appended to a file of its own", function()
    local append = [[model:after(function(world)
      for _, name in ipairs({ "own" .. world.seed, "all" }) do
        local file = io.open(name, "a") file:write(world.tick) file:close()
      end
      if world.seed == 2 and world.tick == 2 then
        os.execute("rm kill && kill -KILL $PPID")
        assert(not os.getenv("FAIL"))
      end
    end)]]
    start(append, { kill = "", own2 = "old" })
    local SWEEP = "formic sweep m.lua --seeds 2 --ticks 3 --threads 1 --out study"
    refuse("FAIL=1 " .. SWEEP, "1 of 2 runs failed")
    assert.equal("old12", read("own2"))
    succeed(SWEEP .. " --retry")
    assert.same({ "123", "old123", "1231212123" }, { read("own1"), read("own2"), read("all") })
    assert.equal("old12", read("study/journal/own2-earlier"))
  end)

  it("gives each run its own files", function()
    start(LOG .. 'model:after(middleware.record("a.gif", { pixels = 16 }))', { ["tracks.csv"] = "earlier" })
    local result = succeed("formic sweep m.lua --seeds 3 --ticks 9 --threads 2 --out study")
    assert.matches("6 files .* study/runs", result.stderr)
    assert.equal("earlier", read("tracks.csv"))
    for seed = 1, 3 do
      succeed("formic run m.lua --ticks 9 --seed " .. seed)
      for _, name in ipairs({ "tracks.csv", "a.gif" }) do
        assert.equal(read(name), read(("study/runs/setting-1-seed-%d/%s"):format(seed, name)))
      end
    end
  end)

  it("closes the files that each run leaves open", function()
    start(
      'model:after(function(world, private) private.file = io.open("seed", "w") private.file:write(world.seed) end)'
    )
    succeed("ulimit -n 40; formic sweep m.lua --seeds 100 --ticks 1 --threads 1 --backend lua --out study")
    assert.equal("100", read("study/runs/setting-1-seed-100/seed"))
  end)

  it("gives each its own of a file that the top level opens", function()
    start('local file = io.open("seeds", "w") model:after(function(world) file:write(world.seed) end)')
    succeed("formic sweep m.lua --seeds 2 --ticks 2 --threads 1 --out study")
    assert.same(
      { "11", "22" },
      { read("study/runs/setting-1-seed-1/seeds"), read("study/runs/setting-1-seed-2/seeds") }
    )
    assert.equal("m.lua people.csv study ", listing())
  end)

  it("puts a file with a name of its own where the model asked, unless one is there", function()
    local write = [[io.open("out/" .. world.seed, "w"):write("new")
      formats.write(world.seed .. ".asc", world:grid("h")) formats.read(world.seed .. ".asc")]]
    start(at(1, write))
    succeed("mkdir out; printf old > out/2")
    for _ = 1, 2 do
      succeed("formic sweep m.lua --seeds 3 --ticks 2 --out study")
      assert.same({ "new", "old", "new" }, { read("out/1"), read("out/2"), read("out/3") })
      assert.equal("study/runs/setting-1-seed-2/out/2\n", succeed("find study/runs -type f").stdout)
      assert.equal("1.asc 2.asc 3.asc m.lua out people.csv study ", listing())
    end
  end)
end)

describe("formic verify", function()
  it("tries a save and resume", function()
    start([[local ffi = require("ffi")
      ffi.cdef("int setenv(const char *, const char *, int);")
      ffi.C.setenv("DAYS", "", 1)
      model:after(function() ffi.C.setenv("DAYS", os.getenv("DAYS") .. "x", 1) totals.n = #os.getenv("DAYS") end)]])
    refuse(
      "formic verify m.lua --ticks 4",
      "with a save and resume, the state first differs from a run on 1 thread at tick 2"
    )
    refuse("formic verify m.lua --ticks 4", "a save does not hold")
  end)

  it("says what was compiled", function()
    start(at(1, "pcall(math.abs, 1)"))
    local said = succeed("formic verify m.lua --ticks 2").stdout
    assert.matches("ok: the native back end.*\n  compiled: `drive walker.*\n  not compiled: `after` at m.lua:10 ", said)
    local plain = "model:space({ width = 1, height = 1 }) model:after(function() pcall(math.abs, 1) end)"
    support.write(here .. "/m.lua", support.model(plain))
    said = succeed("formic verify m.lua --ticks 2").stdout
    assert.matches("skipped: the native back end, since nothing was compiled", said)
    assert.not_matches("ok: the native", said)
  end)
end)
