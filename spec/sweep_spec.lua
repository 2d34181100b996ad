local lfs = require("lfs")
local support = require("spec.support")

-- Each run that begins adds a line to the file `log`, naming its rank. `trouble` strikes seed 2 of the setting a = 2,
-- which a run tells by its first draw, and only while the file `armed` exists. With `wait`, no run ends until
-- two ranks have begun one.
local MODEL = [[
local ffi, formats, extra = require("ffi"), require("formic.formats"), require("extra")
ffi.cdef("int getpid(void); int getppid(void); int kill(int, int); int usleep(unsigned);")
local model = require("formic").model("m")
local p = model:params({ a = { 1, max = 50 }, b = 0.5, name = "x", on = false, trouble = "", victim = 0, wait = false })
model:space({ width = 3, height = 1, cell = { h = "f64" } })
local state = model:globals({ total = "f64", draw = "f64" })
local function alone()
  local log = io.open("log")
  local ranks = log:read("*a")
  log:close()
  return not ranks:find("[^\n" .. ranks:sub(1, 1) .. "]")
end
model:setup(function(world)
  local log = io.open("log", "a")
  log:write(os.getenv("OMPI_COMM_WORLD_RANK") or os.getenv("SLURM_ARRAY_TASK_ID") or "-", "\n")
  log:close()
  world:paste("data.csv", "h")
  state.draw = world:random(1, 1e9)
  while p.wait and alone() do ffi.C.usleep(5000) end
  if p.a == 2 and state.draw == p.victim and io.open("armed") then
    if p.trouble == "error" then error("no luck") end
    if p.trouble == "edit" then os.execute(": > data.csv") end
    if p.trouble == "crash" then ffi.C.kill(ffi.C.getpid(), 9) end
    if p.trouble == "kill" or p.trouble == "interrupt" then
      os.execute("rm armed")
      ffi.C.kill(ffi.C.getppid(), p.trouble == "kill" and 9 or 2)
      while true do end
    end
  end
end)
model:after(function(world)
  state.total = state.total + p.a * world:random() + p.b + world:sum_cells("h") + extra
  if p.on and world.tick == 3 then world:stop() end
end)
model:measure("draw", function() return state.draw end)
model:measure("total", function() return state.total end)
model:measure("label", function() return p.name ~= "x" and p.name .. '\t"\\n\n' or nil end)
return model]]

local function study()
  return support.folder({ ["model.lua"] = MODEL, ["extra.lua"] = "return 1", ["data.csv"] = "1,2,3\n", armed = "" })
end

local function line(options)
  return support.quote(support.program) .. " sweep model.lua --out out " .. options
end

local function sweep(folder, options)
  return support.shell(line(options), { cwd = folder, timeout = 60 })
end

local function results(folder, name)
  return support.read(folder .. "/out/" .. (name or "results.csv"))
end

local function begun(folder)
  return select(2, support.read(folder .. "/log"):gsub("\n", ""))
end

local function finished(options)
  local folder = study()
  support.succeed(line(options), { cwd = folder })
  return folder
end

local GRID = "--vary a=1,2,3 --seeds 20 --ticks 5 "
local clean = finished(GRID)
local VICTIM = ("--set victim=%d "):format(support.rows(results(clean))[2].draw)

describe("formic sweep", function()
  it("gives each setting and seed the row that `formic run` does", function()
    local folder = finished("--vary a=2,1 --vary b=0.1:0.3:0.1 --seeds 2 --ticks 4")
    local rows = support.rows(results(folder))
    assert.matches("^a,b,seed,tick,draw,total,label,stopped\n2,0.1,1,4,.*\n1,0.3,2,4,[^\n]*\n$", results(folder))
    assert.equal(12, #rows)
    for _, row in ipairs({ rows[1], rows[4], rows[12] }) do
      local words =
        { "run", "model.lua", "--ticks", 4, "--seed", row.seed, "--set", "a=" .. row.a, "--set", "b=" .. row.b }
      assert.equal(support.rows(support.formic(words, { cwd = folder }).stdout)[5].total, row.total)
    end
  end)

  it("writes the same bytes on any number of workers, and makes each run once", function()
    for _, threads in ipairs({ 1, 3, 16 }) do
      local folder = finished(GRID .. "--threads " .. threads)
      assert.equal(results(clean), results(folder))
      assert.equal(results(clean, "summary.csv"), results(folder, "summary.csv"))
      assert.equal(60, begun(folder))
    end
  end)

  it("crosses a design file with --vary, and keeps rows by --every until a run stops", function()
    local folder = study()
    support.write(folder .. "/d.csv", "\239\187\191My design\r\nA;On\r\n1,5;TRUE\r\n2;false\r\n")
    assert.equal(0, sweep(folder, "--design d.csv --vary b=-0.1:0:0.1 --ticks 5 --every 2").status)
    local keys = results(folder):gsub(",1,(%d),[^\n]*\n", ":%1 ")
    assert.matches("\n1.5,true,-0.1:0 1.5,true,-0.1:2 1.5,true,-0.1:3 1.5,true,0:0 ", keys, 1, true)
    assert.matches(" 2,false,0:0 2,false,0:2 2,false,0:4 2,false,0:5 $", keys)
    assert.matches(
      "^a,on,b,tick,measure,n,mean,sd,ci_low,ci_high\n1.5,true,.0.1,0,draw,1,%d+,,,\n",
      results(folder, "summary.csv")
    )
  end)

  it("loads the model again exactly when a varied parameter has shaped the load", function()
    for top, loads in pairs({
      ["local function f() return p.a end"] = 1,
      ["local a = p.a local function f() return a end"] = 3,
      ["local function g() return p.a end local a = g() local function f() return a end"] = 3,
      ['local q = p local a = q["a"] local function f() return a end'] = 3,
      ["local t = {} for k, v in pairs(p) do t[k] = v end local function f() return t.a end"] = 3,
      ["local function g(q) return q.a end local function f() return g(p) end"] = 1,
      ["local a = rawget(p, 'a') local function f() return a end"] = 3,
      ["local _, a = next(p) local function f() return a end"] = 3,
      ["setmetatable(p, nil) local a = p.a local function f() return a end"] = 3,
      ["local a = require('ffi').new('struct { double a; }', p).a local function f() return a end"] = 3,
      ["local b = model:params({ b = 0 }) local function f() return p.a + b.b end"] = 3,
    }) do
      local source = [[local model = require("formic").model("m")
        local p = model:params({ a = 0 })
        %s
        print("load")
        model:space({ width = 40, height = 40, cell = { n = "u8" } })
        model:cells(function(cell) cell.n = f() end)
        model:measure("n", function(world) return world:sum_cells("n") / 1600 end)
        return model]]
      local folder = support.folder({ ["model.lua"] = source:format(top) })
      local printed = sweep(folder, "--vary a=1,2,3 --ticks 2 --threads 1 --backend lua").stdout
      assert.equal("a,seed,tick,n,stopped\n1,1,2,1,false\n2,1,2,2,false\n3,1,2,3,false\n", results(folder), top)
      assert.equal(("load\n"):rep(1 + loads), printed, top)
    end
  end)

  it("sees a parameter that only some settings read while loading, or that lays the rock", function()
    local space = "model:space({ width = 3, height = 1, rock = %s })"
    for top, expected in pairs({
      [space:format("nil") .. " n = p.width > 1 and p.height or 0"] = { "0", "0", "1", "2" },
      [space:format("function(x) return x < p.height end") .. " rocks = true"] = { "1", "2", "1", "2" },
    }) do
      local source = [[local model = require("formic").model("m")
        local p, n, rocks = model:params({ width = 1, height = 1 }), nil, false
        %s
        model:measure("n", function(world)
          local count = 0
          for x = 0, rocks and 2 or -1 do count = count + (world:cell(x, 0).rock and 1 or 0) end
          return rocks and count or n
        end)
        return model]]
      local folder = support.folder({ ["model.lua"] = source:format(top) })
      support.succeed(line("--vary width=1,2 --vary height=1,2 --ticks 0 --threads 1"), { cwd = folder })
      local rows =
        "width,height,seed,tick,n,stopped\n1,1,1,0,%s,false\n1,2,1,0,%s,false\n2,1,1,0,%s,false\n2,2,1,0,%s,false\n"
      assert.equal(rows:format(unpack(expected)), results(folder), top)
    end
  end)

  it("sees parameters that a declaration goes through", function()
    local source = [[local model = require("formic").model("m")
      model:space({ width = 1, height = 1 })
      local state = model:globals(model:params({ n = "u8" }))
      model:measure("value", function() return state.n end)
      return model]]
    local folder = support.folder({ ["model.lua"] = source })
    support.succeed(line("--vary n=u8,bool --ticks 0 --threads 1"), { cwd = folder })
    assert.equal('n,seed,tick,value,stopped\n"u8",1,0,0,false\n"bool",1,0,false,false\n', results(folder))
  end)

  it("gives the same bytes when each setting is compiled", function()
    local folder = support.folder({ ["model.lua"] = support.read("examples/schelling.lua") })
    local options = "--set size=12 --set agents=99 --vary wanted=5,9 --seeds 3 --ticks 4 --threads 1 --backend "
    support.succeed(line(options .. "lua --out lua") .. " && " .. line(options .. "native"), { cwd = folder })
    assert.equal(support.read(folder .. "/lua/results.csv"), results(folder))
  end)

  it("carries text through unharmed", function()
    assert.matches('\n"é",1,0,%d+,0,"é\t""\\n\n",false\n$', results(finished("--vary name=é --ticks 0")))
  end)

  it("summarises with Student's t", function()
    local sum, squares, rows = 0, 0, support.rows(results(clean))
    for i = 21, 40 do
      sum, squares = sum + rows[i].total, squares + rows[i].total ^ 2
    end
    local sd, row = math.sqrt((squares - sum * sum / 20) / 19), support.rows(results(clean, "summary.csv"))[4]
    assert.same({ 2, "total", 20 }, { row.a, row.measure, row.n })
    assert.near(sum / 20, row.mean, 1e-9)
    assert.near(sd, row.sd, 1e-9)
    assert.near(sum / 20 + 2.093024 * sd / math.sqrt(20), row.ci_high, 1e-6)
    for freedom, t in pairs({ 12.706205, 4.302653, 3.182446, [30] = 2.042272, [500] = 1.964720, [1000] = 1.962339 }) do
      assert.near(t, require("formic.study.statistics").critical(freedom), 1e-6)
    end
  end)

  it("leaves a manifest from which the sweep can be repeated", function()
    local manifest = require("dkjson").decode(results(clean, "manifest.json"))
    assert.same({ MODEL, 60, true, 0.5 }, { manifest.model.source, manifest.runs, manifest.complete, manifest.fixed.b })
    assert.same({ "data.csv", "extra.lua" }, require("formic.base.wording").names(manifest.files))
    local folder = study()
    support.succeed({ support.program, unpack(manifest.command, 2) }, { cwd = folder })
    assert.equal(results(clean), results(folder))
  end)

  for trouble, status in pairs({ kill = 137, interrupt = 130 }) do
    it("resumes after " .. trouble .. ", and repeats only the run in flight", function()
      local folder, options = study(), GRID .. VICTIM .. "--threads 1 --set trouble=" .. trouble
      assert.equal(status, sweep(folder, options).status)
      assert.is_nil(lfs.attributes(folder .. "/out/results.csv"))
      assert.matches("resuming after 21 of 60 runs", sweep(folder, options .. " --threads 3").stderr)
      assert.equal(results(clean), results(folder))
      assert.equal(61, begun(folder))
    end)
  end

  it("makes runs again whose records are damaged", function()
    local folder = finished(GRID .. "--threads 1")
    support.write(
      folder .. "/out/journal/runs-1",
      (results(folder, "journal/runs-1"):gsub("\tok\t5", "\tok\t6", 1):sub(1, -4))
    )
    os.remove(folder .. "/out/results.csv")
    assert.equal(0, sweep(folder, GRID).status)
    assert.equal(results(clean), results(folder))
    assert.equal(62, begun(folder))
  end)

  for trouble, message in pairs({ error = "model.lua:21: no luck", crash = "killed by signal 9" }) do
    it("records a run's " .. trouble .. ", goes on, and tries again when asked", function()
      local folder, options = study(), GRID .. VICTIM .. "--set trouble=" .. trouble
      local result = sweep(folder, options)
      assert.same({ 1, "1 of 60 runs failed" }, { result.status, result.stderr:match("%d+ of %d+ runs failed") })
      assert.matches('^a,seed,error\n2,2,"[^\n]*' .. message .. "[^\n]*\n$", results(folder, "failures.csv"))
      assert.equal((results(clean):gsub("\n2,2,[^\n]*", "")), results(folder))
      os.remove(folder .. "/armed")
      assert.equal(1, sweep(folder, options).status)
      assert.equal(0, sweep(folder, options .. " --retry").status)
      assert.equal(results(clean), results(folder))
      assert.is_nil(lfs.attributes(folder .. "/out/failures.csv"))
    end)
  end

  it("never mixes a changed study into old results", function()
    local folder = finished(GRID)
    local function refused(options, message)
      local result = sweep(folder, options)
      assert.same({ 1, 60, results(clean) }, { result.status, begun(folder), results(folder) })
      assert.matches(message, result.stderr, 1, true)
    end
    refused(GRID .. "--ticks 6", "made with --ticks 5")
    refused(GRID .. "--set b=1", "other --set values")
    for name, message in pairs({
      ["model.lua"] = "a different model",
      ["extra.lua"] = "extra.lua has changed",
      ["data.csv"] = "data.csv has changed",
    }) do
      local old = support.read(folder .. "/" .. name)
      support.write(folder .. "/" .. name, old .. "\n")
      refused(GRID, message)
      support.write(folder .. "/" .. name, old)
    end
    os.remove(folder .. "/out/journal/plan")
    refused(GRID, "is from something else")
    assert.matches("data.csv has changed", sweep(study(), GRID .. VICTIM .. "--threads 1 --set trouble=edit").stderr)
  end)

  it("refuses mistakes before it makes a run", function()
    local folder = study()
    support.write(folder .. "/d.csv", "a,on\n1,true\n2,maybe\n")
    for options, expected in pairs({
      ["--vary a"] = { 2, "needs NAME=A,B,C" },
      ["--vary a=1:5"] = { 2, "a range is three numbers" },
      ["--vary a=5:1:1"] = { 2, "never leads" },
      ["--vary a=1:5:0"] = { 2, "never leads" },
      ["--vary name=caf\233,b"] = { 2, "--vary name=caf?,b is not UTF-8" },
      ["--set name=caf\233"] = { 2, "--set name=caf? is not UTF-8" },
      ["--vary a=1,,2"] = { 2, "a value is empty" },
      ["--vary a=1,1.0"] = { 2, "comes twice" },
      ["--vary a=0:1e12:1"] = { 2, "a million values at most" },
      ["--vary nme=1"] = { 1, 'did you mean "name"' },
      ["--vary a=1,99"] = { 1, "must be at most 50" },
      ["--vary a=1 --set a=2"] = { 1, "given twice" },
      ["--vary a=1,2 --seeds 9000000"] = { 1, "the limit is" },
      ["--design d.csv"] = { 1, 'd.csv:3: the parameter "on" must be true or false' },
      ["--out armed/out"] = { 1, "cannot make the folder" },
    }) do
      local result = sweep(folder, options)
      assert.equal(expected[1], result.status, options)
      assert.matches(expected[2], result.stderr, 1, true)
    end
    assert.is_nil(lfs.attributes(folder .. "/out"))
  end)
end)

describe("a sweep among ranks", function()
  local SHARED = GRID .. "--threads 1 --set wait=true "
  -- All of Open MPI's traffic stays on this machine.
  local MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost:3 -np 3 "
    .. "--mca plm isolated --mca btl self,vader --mca oob_tcp_if_include lo "

  local function ranks_at_work(folder)
    local seen = {}
    for rank in support.read(folder .. "/log"):gmatch("%d+") do
      seen[rank] = true
    end
    return #require("formic.base.wording").names(seen)
  end

  it("is shared under mpirun", function()
    local folder = study()
    support.succeed(MPIRUN .. line(SHARED), { cwd = folder })
    assert.same({ results(clean), 60 }, { results(folder), begun(folder) })
    assert.is_true(ranks_at_work(folder) > 1)
  end)

  it("resumes after a killed rank has ended the job", function()
    local folder, command = study(), MPIRUN .. line(GRID .. VICTIM .. "--threads 1 --set trouble=kill")
    assert.not_equal(0, support.shell(command, { cwd = folder }).status)
    support.succeed(command, { cwd = folder })
    assert.equal(results(clean), results(folder))
    assert.is_true(begun(folder) <= 63)
  end)

  it("takes over from a killed rank if mpirun lets the others live", function()
    local folder = study()
    support.shell(
      MPIRUN .. "--enable-recovery " .. line(GRID .. VICTIM .. "--threads 1 --set trouble=kill"),
      { cwd = folder }
    )
    assert.same({ results(clean), 61 }, { results(folder), begun(folder) })
  end)

  it("is shared by the tasks of a Slurm array, one of which starts late", function()
    local folder = study()
    local task = "SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_COUNT=3 SLURM_ARRAY_TASK_ID=%d "
      .. line(SHARED):gsub("%%", "%%%%")
    support.succeed(
      ("%s & %s && wait $! && %s"):format(task:format(1), task:format(3), task:format(2)),
      { cwd = folder }
    )
    assert.same({ results(clean), 60, 2 }, { results(folder), begun(folder), ranks_at_work(folder) })
  end)
end)
