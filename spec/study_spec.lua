-- Studies that grow, that branch from a save, and that are spread over the nodes of a cluster.
local lfs = require("lfs")
local support = require("spec.support")

-- Each run that begins adds a line to `log`. The run that $VICTIM names, as A/SEED, obeys $TROUBLE in its second tick.
local MODEL = support.model([[
local p = model:params({ a = 1, b = 0.5, files = false })
model:space({ width = 1, height = 1 })
local state = model:globals({ total = "f64" })
local function put(path, mode, text)
  local file = assert(io.open(path, mode))
  file:write(text)
  file:close()
end
model:after(function(world)
  local name = p.a .. "-" .. world.seed
  state.total = state.total + p.a * world:random() + p.b
  if world.tick == 1 then put("log", "a", name .. "\n") end
  if p.files then
    put("each", "w", name .. " " .. world.tick)
    put("only" .. name, "w", name)
    put("rows" .. name, "a", world.tick)
  end
  if world.tick == 2 and os.getenv("VICTIM") == name then
    assert(os.execute(os.getenv("TROUBLE")) == 0, "no luck")
  end
end)
model:measure("total", function() return state.total end)]])

local KILL = "TROUBLE='kill -KILL $(cut -d\" \" -f4 /proc/$PPID/stat) $PPID' "
local HOLD = "TROUBLE='touch held; until [ -e go ]; do sleep 0.01; done' "
local SWEEP = support.quote(support.program) .. " sweep m.lua --backend lua --ticks 3 --out out "

local folder

local function start(source)
  folder = support.folder({ ["m.lua"] = source or MODEL, log = "" })
end

local function shell(line)
  return support.shell(line, { cwd = folder, timeout = 60 })
end

local function succeed(line)
  local result = shell(line)
  assert.equal(0, result.status, result.stderr)
  return result
end

local function read(name)
  return support.read(folder .. "/" .. name)
end

---The runs begun since the last call.
local function made()
  return succeed("sort log | xargs; : > log").stdout:sub(1, -2)
end

---All that a user sees of a study.
local function outcome()
  local files = "grep -r '' . --exclude=log --exclude=held --exclude=go --exclude-dir=journal"
  return succeed(files .. " | sort -s -t: -k1,1").stdout
end

local function at_once(options)
  local earlier = folder
  start()
  succeed(SWEEP .. options)
  local seen = outcome()
  folder = earlier
  return seen
end

local function await(condition)
  return ("until %s; do sleep 0.01; done; "):format(condition)
end

describe("a study", function()
  before_each(function()
    start()
  end)

  it("takes a range of seeds", function()
    succeed(SWEEP .. "--seeds 9007199254740990:9007199254740991")
    local row = read("out/results.csv"):match("\n9007199254740991,(3,[^,]*)")
    local alone = support.formic({ "run", "m.lua", "--ticks", 3, "--seed", "9007199254740991" }, { cwd = folder })
    assert.equal(row, alone.stdout:match("([^\n]*)\n$"))
    for _, word in ipairs({ "0", "5:4", "1:", "1:2:3", "1.5", "0:1e7" }) do
      assert.equal(2, shell(SWEEP .. "--seeds " .. word).status, word)
    end
  end)

  it("makes only the new runs as it grows or shrinks, and ends as one made at once", function()
    support.write(folder .. "/d.csv", "b,a\n0.5,4\n0.5,2\n0.5,4\n")
    for _, step in ipairs({
      { "--seeds 1", "1-1" },
      { "--vary a=2,1 --seeds 2:2", "1-2 2-2" },
      { "--design d.csv --seeds 2", "2-1 4-1 4-2" },
      { "--set a=4 --seeds 2", "" },
      { "--vary a=3,4,1,2 --seeds 2", "3-1 3-2" },
    }) do
      succeed(SWEEP .. "--set files=true " .. step[1])
      assert.equal(step[2], made(), step[1])
    end
    os.remove(folder .. "/d.csv")
    assert.equal(at_once("--set files=true --vary a=3,4,1,2 --seeds 2"), outcome())
    assert.equal("1-1 3", read("out/runs/setting-3-seed-1/each"))
  end)

  it("gives equal settings their rows from one run", function()
    support.write(folder .. "/d.csv", "a\n4\n2\n4\n")
    succeed(SWEEP .. "--design d.csv")
    local rows = support.rows(read("out/results.csv"))
    assert.same({ "2-1 4-1", 3, rows[1] }, { made(), #rows, rows[3] })
  end)

  it("does not take a default for a value where it may follow another parameter", function()
    start((MODEL:gsub("b = 0.5, files = false }%)", "files = false }) p.b = model:params({ b = p.a }).b")))
    succeed(SWEEP .. "--vary a=2")
    succeed(SWEEP .. "--vary a=2 --vary b=1")
    assert.equal("2-1 2-1", made())
  end)

  it("knows its runs when a default has changed", function()
    start((MODEL:gsub("a = 1", 'a = tonumber(os.getenv("A"))')))
    succeed(("A=1 %s--vary a=1 && A=2 %s--vary a=1,2"):format(SWEEP, SWEEP))
    assert.equal("1-1 2-1", made())
  end)

  it("keeps the tables and figures that it replaces, until newer ones have all their runs", function()
    succeed(SWEEP .. "--seeds 3 --plot out/f.svg && cp -r out first && echo mine > out/problem.json")
    assert.matches("problem.json is from something else", shell(SWEEP .. "--vary a=1:9 --sample lhs:2").stderr)
    local home = succeed(SWEEP .. "--seeds 2").stderr:match("leaves out, so they are kept in (%S+)")
    succeed(("diff -x journal first %s && [ ! -e out/f.svg ]"):format(home))
    succeed(SWEEP .. "--seeds 2 --plot out/f.svg && echo mine >> out/f.svg && " .. SWEEP .. "--seeds 4")
    assert.equal("f.svg journal manifest.json problem.json results.csv summary.csv\n", succeed("ls out | xargs").stdout)
  end)

  it("resumes with a data file that has side files which its reader does not use", function()
    start((MODEL:gsub("model:space", 'require("formic.formats").read("t.dat") %0')))
    succeed(("printf 'u,v\\n1,2\\n' > t.dat; touch t.prj; %s && %s--seeds 2"):format(SWEEP, SWEEP))
    assert.equal("1-1 1-2", made())
  end)

  it("finds each record after a crash has left zeros in a journal", function()
    succeed(SWEEP .. "--seeds 5 --threads 1")
    local results, journal = read("out/results.csv"), read("out/journal/runs-1")
    support.write(folder .. "/out/journal/runs-1", (journal:gsub("%x+\t1\tok[^\n]*", ("\0"):rep(90))))
    succeed(SWEEP .. "--seeds 3:5")
    assert.equal(results:match("\n3,.*"), read("out/results.csv"):match("\n.*"))
  end)

  it("stops when the disk has no room for entities, and fails no run for it", function()
    start(support.model([[
      model:space({ width = 1, height = 1 })
      local Ant = model:kind("ant", { capacity = 2000 })
      model:setup(function(world) for _ = 1, 2000 do world:spawn(Ant, 0, 0) end end)]]))
    assert.matches("cannot write out/journal/entities", shell("ulimit -f 8; " .. SWEEP .. "--entities ant").stderr)
    succeed(SWEEP .. "--entities ant")
  end)

  it("grows when unfinished, keeps its failures, and has no stale tables meanwhile", function()
    local sweep = SWEEP .. "--set files=true --threads 1 --seeds 2 --vary a="
    assert.equal(1, shell("VICTIM=2-1 TROUBLE=false " .. sweep .. "2").status)
    assert.equal(137, shell("VICTIM=1-2 " .. KILL .. sweep .. "1,2").status)
    assert.equal("earlier\njournal\nmanifest.json\nruns\n", succeed("ls out").stdout)
    assert.matches('"complete": false.*"runs": 4', read("out/manifest.json"))
    made()
    assert.matches("1 of 6 runs failed", shell(sweep .. "3,2,1").stderr)
    assert.same({ "1-2 3-1 3-2", "2-1 2" }, { made(), read("out/runs/setting-2-seed-1/each") })
    assert.matches('^a,seed,error\n2,1,"[^\n]*no luck[^\n]*\n$', read("out/failures.csv"))
    succeed(sweep .. "3,2,1 --retry")
    assert.equal("2-1", made())
    assert.equal(at_once("--set files=true --seeds 2 --vary a=3,2,1"), outcome())
  end)

  it("waits for a command with another design, and then adds to its runs", function()
    local sweep = SWEEP .. "--set files=true --seeds 2 --vary a="
    succeed(
      ("VICTIM=1-2 %s1,2 & %s%s3,1 2>second & %stouch go; wait $! && wait; rm second"):format(
        HOLD .. sweep,
        await("[ -e held ]"),
        sweep,
        await("grep -qs waiting second")
      )
    )
    assert.equal("1-1 1-2 2-1 2-2 3-1 3-2", made())
    assert.matches("^a,[^\n]*\n3,1,", read("out/results.csv"))
    succeed(sweep .. "1,2,3")
    assert.same({ "", at_once("--set files=true --seeds 2 --vary a=1,2,3") }, { made(), outcome() })
  end)
end)

describe("a sweep from a save", function()
  local HERD = support.model([[
    local p = model:params({ size = 8, herd = 6, stride = 1, weight = 2, gain = 1, room = 20, bonus = 0 })
    model:space({ width = p.size, height = p.size })
    local Cow = model:kind("cow", { capacity = p.room, state = { weight = "f64" } })
    local herd, gain = p.herd, p.gain
    model:setup(function(world)
      for _ = 1, herd do world:spawn(Cow, 0, 0, { weight = p.weight + p.stride + gain }) end
    end)
    model:drive(Cow, function(self, world)
      self.weight = self.weight + p.stride * world:random() + gain + p.bonus
    end)
    model:after(function(world, private)
      private.ticks = (private.ticks or 0) + 1
      assert(private.ticks <= 5)
    end)
    model:measure("weight", function(world) return world:sum(Cow, "weight") end)]])
  local RUN = support.quote(support.program) .. " run m.lua --backend lua "

  before_each(function()
    start(HERD)
    succeed(RUN .. "--ticks 5 --seed 2 --set bonus=100 --save warm.save")
  end)

  it("gives each run its own seed and parameters, and a row that `formic run` repeats", function()
    local sweep = SWEEP .. "--resume warm.save --vary gain=1,3 --vary stride=1,2 --threads 1 --every 2 --seeds "
    assert.equal("formic: 8 runs are in out/results.csv\n", succeed(sweep .. 2).stderr)
    local rows, seen = support.rows(read("out/results.csv")), {}
    assert.same({ 24, 5, 6, 8 }, { #rows, rows[1].tick, rows[2].tick, rows[3].tick })
    for i = 3, 24, 3 do
      assert.same({ rows[1].weight }, { rows[i - 2].weight, seen[rows[i].weight] })
      seen[rows[i].weight] = true
    end
    for options, row in pairs({ [""] = rows[6], ["--seed 1 --set gain=3 --set stride=2"] = rows[21] }) do
      assert.equal(
        row.weight,
        support.rows(succeed(RUN .. "--resume warm.save --ticks 3 " .. options).stdout)[4].weight
      )
    end
    assert.matches('"resume": {%s*"digest": "%x+",%s*"path": "warm.save",%s*"tick": 5', read("out/manifest.json"))
    succeed(RUN .. "--ticks 4 --set bonus=100 --save warm.save")
    assert.matches("made with another --resume", shell(sweep .. 3).stderr, 1, true)
  end)

  it("refuses parameters that the save's world cannot take, or that only the setup reads", function()
    for options, message in pairs({
      ["--vary size=8,9"] = "with size=9, cannot load warm.save: the space would change size",
      ["--vary room=20,30,5"] = "with room=5, cannot load warm.save: ",
      ["--vary weight=2,3"] = 'only the setup reads the parameter "weight"',
      ["--set herd=7"] = 'only the setup reads the parameter "herd"',
    }) do
      local result = shell(SWEEP .. "--resume warm.save " .. options)
      assert.equal(1, result.status, options)
      assert.matches(message, result.stderr, 1, true)
    end
    assert.is_nil(lfs.attributes(folder .. "/out"))
  end)
end)

describe("a sweep on nodes whose locks and caches are their own", function()
  local shim, GRID = support.folder() .. "/node.so", "--set files=true --vary a=1,2,3 --seeds 4 "
  local ALL = "1-1 1-2 1-3 1-4 2-1 2-2 2-3 2-4 3-1 3-2 3-3 3-4"
  local expected

  setup(function()
    support.succeed({ "cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", shim, "spec/fixtures/cluster_node.c", "-ldl" })
    expected = at_once(GRID)
  end)
  before_each(function()
    start()
  end)

  local function on(node, variables)
    return ("NODE=%s LD_PRELOAD=%s %s %s%s--threads 1"):format(node, shim, variables or "", SWEEP, GRID)
  end

  local function task(number, restarts)
    local format =
      "SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_COUNT=3 SLURM_ARRAY_TASK_ID=%d SLURM_JOB_ID=%d SLURM_RESTART_COUNT=%d"
    return on(number .. "-" .. (restarts or 0), format:format(number, number, restarts or 0))
  end

  it("makes each run once among the tasks of an array with gaps", function()
    succeed(("%s & %s & %s & wait"):format(task(1), task(4), task(10)))
    assert.same({ ALL, expected }, { made(), outcome() })
  end)

  it("takes over at once from the task that a requeued one was", function()
    assert.equal(137, shell("VICTIM=1-2 " .. KILL .. task(1)).status)
    succeed(task(1, 1))
    assert.same({ (ALL:gsub("1%-2", "1-2 1-2")), expected }, { made(), outcome() })
  end)

  it("changes nothing more when it wakes to find that another has taken the folder", function()
    local stall = "mkdir -p out/journal; mkfifo out/journal/delivered; %s & exec 3> out/journal/delivered; "
    local silence = 'rm out/journal/delivered; touch -d "1 minute ago" out/journal/present/*/who; '
    succeed(stall:format(on("one")) .. silence .. on("two") .. " --seeds 1 3>&-; exec 3>&-; wait $!")
    assert.matches("^a,seed,[^\n]*\n1,1,[^\n]*\n2,1,", read("out/results.csv"))
    assert.matches('"seeds": 1', read("out/manifest.json"))
    succeed(on("one"))
    assert.equal(expected, outcome())
  end)

  it("goes by its own clock where another node stamps its files wrongly", function()
    local Presence = require("formic.study.presence")
    local own, other = Presence.enter(folder, { ranks = 1, restarts = 0 }), Presence.enter(folder, { ranks = 1 })
    other.who.machine = "other"
    other:announce()
    for _, step in ipairs({ { -200, "silent" }, { -199, "alive" }, { 3600, "alive" } }) do
      assert(lfs.touch(other.path .. "/who", os.time() + step[1]))
      assert.equal(step[2], (own:judge(other.id)))
    end
    own.heard[other.id].at = own.heard[other.id].at - 30
    assert.equal("silent", (own:judge(other.id)))
  end)

  it("cuts and loses nothing when it takes a silent node for dead", function()
    local silence = 'kill -STOP $first; touch -d "1 minute ago" out/journal/present/*/who; '
    local said = succeed(
      ("VICTIM=1-1 %s & first=$!; %s%s%s; cp rows1-1 rows; touch go; kill -CONT $first; wait $first"):format(
        HOLD .. on("one"),
        await("[ -e held ]"),
        silence,
        on("two")
      )
    ).stderr
    assert.matches("rows will come twice in [^\n]*rows1%-1", said)
    assert.same({ "1-1 " .. ALL, "12123", "121233" }, { made(), read("rows"), read("rows1-1") })
    succeed("rm rows out/runs/*/only1-1; printf 123 > rows1-1")
    assert.equal(expected, outcome())
  end)
end)
