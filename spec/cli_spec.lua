local support = require("spec.support")

local formic, rows = support.formic, support.rows
local SPACE = "model:space({ width = 2, height = 2 })\n"

local function file(declarations)
  return support.model_file(support.model(SPACE .. declarations))
end

describe("formic", function()
  it("has help for every command", function()
    local help = formic({ "--help" })
    assert.equal(0, help.status)
    for _, name in ipairs({ "run", "bench", "info", "verify", "new", "devices" }) do
      assert.matches("\n%s+" .. name .. "%s", help.stdout)
      assert.matches("^Usage: formic " .. name, formic({ name, "--help" }).stdout)
    end
    assert.equal("formic " .. require("formic").version .. "\n", formic({ "--version" }).stdout)
  end)

  it("exits with 2 on wrong usage", function()
    local wrong = { "", "rnu", "run", "run a b", "run a --tick 3", "run a --ticks -1", "run a --ticks 1.5" }
    for _, words in ipairs({ "--threads 0", "--every 0", "--seed x", "--set size", "--backend steam" }) do
      wrong[#wrong + 1] = "run a " .. words
    end
    for _, words in ipairs(wrong) do
      local result = support.shell(support.quote(support.program) .. " " .. words)
      assert.same({ 2, "" }, { result.status, result.stdout }, words)
      assert.matches("^formic: .*%-%-help", result.stderr)
    end
  end)

  it("exits with 1 on a file that it cannot read or write", function()
    local folder, model = support.folder({ ["binary.lua"] = "\0\1\2\255" }), file("")
    for _, case in ipairs({
      { "No such file", "run", folder .. "/absent.lua" },
      { "directory", "run", folder },
      { "binary.lua:1:", "run", folder .. "/binary.lua" },
      { "cannot write", "run", model, "--csv", folder .. "/absent/out.csv" },
      { "No space left", "run", model, "--csv", "/dev/full" },
      { "would overwrite", "run", model, "--csv", model },
    }) do
      local result = formic({ unpack(case, 2) })
      assert.equal(1, result.status)
      assert.matches(case[1], result.stderr, 1, true)
    end
    assert.matches("return model", support.read(model))
  end)
end)

describe("formic run", function()
  local COUNTING = [[
    local p = model:params({ step = 1, label = "none", stop = 1e9 })
    model:after(function(world) if world.tick == p.stop then world:stop() end end)
    model:measure("z", function(world) return world.tick * p.step end)
    model:measure("a", function() return p.label end)
  ]]

  it("prints the first row, every Nth and the last, with the measures in order", function()
    local result = formic({ "run", file(COUNTING), "--ticks=5", "--every=2", "--set=step=0.5", "--set=label=a=b" })
    assert.same(
      { status = 0, stderr = "", stdout = 'tick,z,a\n0,0,"a=b"\n2,1,"a=b"\n4,2,"a=b"\n5,2.5,"a=b"\n' },
      result
    )
  end)

  it("makes 100 ticks with seed 1 by default, and ends when the model stops", function()
    local default = formic({ "run", file(COUNTING), "--hash" }).stdout
    assert.equal(101, #rows(default))
    assert.matches("^" .. ("%x"):rep(16) .. "$", rows(default)[1].hash)
    assert.equal(default, formic({ "run", file(COUNTING), "--hash", "--seed=1" }).stdout)
    assert.equal(7, rows(formic({ "run", file(COUNTING), "--every=50", "--set=stop=7" }).stdout)[2].tick)
  end)

  it("says in a profile that a layer began on LuaJIT", function()
    local function profile(backend, ticks)
      local words =
        { "run", "examples/life.lua", "--backend", backend, "--ticks", ticks, "--every", ticks, "--profile" }
      return support.formic(words).stderr
    end
    assert.matches("cells at life.lua:%d+ +native ", profile("native", 1)) -- which also fills the cache
    local mixed = profile("auto", 5000)
    assert.matches("setup at life.lua:%d+ +lua .*cells at life.lua:%d+ +native%* .*%* on lua up to tick %d+", mixed)
  end)

  it("says that it skips a controller, unless the run is live", function()
    local model = file("model:controller({ update = function() end })")
    local plain = formic({ "run", model, "--ticks=1" })
    assert.same({ 0, "tick\n0\n1\n" }, { plain.status, plain.stdout })
    assert.matches("^formic: the model's controller is skipped[^\n]*add %-%-rate 30[^\n]*\n$", plain.stderr)
    assert.same({ status = 0, stdout = plain.stdout, stderr = "" }, formic({ "run", model, "--ticks=1", "--rate=30" }))
  end)

  it("writes the same rows to --csv", function()
    local path = support.folder() .. "/out.csv"
    assert.equal("", formic({ "run", file(COUNTING), "--csv", path }).stdout)
    assert.equal(formic({ "run", file(COUNTING) }).stdout, support.read(path))
  end)

  it("quotes text, defuses formulas, and writes numbers that read back exactly", function()
    local model = file([[
      local values = { 'a,"b"\nc', "=1+1", "+1", "-1", "@x", " =x", "\tx", -1, 0.1 + 0.2, 2 ^ 53, 0 / 0, -1 / 0, false }
      model:measure("=a,b", function(world) return values[world.tick] end)
    ]])
    local expected = [[tick,"'=a,b"|0,|1,"a,""b""|c"|2,"'=1+1"|3,"'+1"|4,"'-1"|5,"'@x"|6,"' =x"|7,"']]
      .. '\tx"|8,-1|9,0.30000000000000004|10,9007199254740992|11,NaN|12,-Inf|13,false|'
    assert.equal(expected, (formic({ "run", model, "--ticks=13" }).stdout:gsub("\n", "|")))
  end)

  it("shows progress on a terminal, and nowhere else", function()
    -- Each tick waits for the clock, so the run is long on any machine.
    local model = file("model:before(function() os.execute('sleep 0.3') end)")
    local command = ("%s run %s --ticks 5 --every 9"):format(support.quote(support.program), model)
    local output = support.succeed(
      ("%s 2>%s.log >/dev/null & script -qec %s /dev/null; wait"):format(command, model, support.quote(command))
    )
    assert.matches("tick %d of 5 %(%d+%%%).* left\r\27%[K5\r\n$", output)
    assert.equal("", support.read(model .. ".log"))
  end)
end)

describe("Ctrl-C", function()
  -- The model interrupts its own process, so that the signal comes when it is known to be stuck.
  local function interrupted(layer, stuck)
    local model = file(([[
      local ffi = require("ffi")
      ffi.cdef("int getpid(void);")
      local A = model:kind("a", { capacity = 100 })
      model:setup(function(world) for _ = 1, 100 do world:spawn(A, 0, 0) end end)
      local function spin() return spin() end
      %s
        if world.tick < 3 then return end
        if not self or self.id == 1 then io.popen("sleep 0.1; kill -INT " .. ffi.C.getpid()) end
        %s
      end)
    ]]):format(layer, stuck))
    local result = formic({ "run", model, "--threads", 3 }, { timeout = 60 })
    assert.same({ 130, "tick\n0\n1\n2\n" }, { result.status, result.stdout }, result.stderr)
    return result.stderr
  end

  for _, stuck in ipairs({
    "while true do end",
    "repeat until false",
    "for _ = 1, math.huge do end",
    "::again:: goto again",
    "while true do pcall(spin) end",
  }) do
    it(("stops `%s` on every thread, keeping the rows"):format(stuck), function()
      assert.matches("model.lua:%d+: interrupted", interrupted("model:drive(A, function(self, world)", stuck))
    end)
  end

  it("stops endless tail calls in middleware", function()
    assert.matches("model.lua:6: interrupted", interrupted("model:before(function(world)", "spin()"))
  end)

  it("stops a model that is stuck inside one library call", function()
    local stuck = "string.find(('a'):rep(99), ('a*'):rep(40) .. 'b')"
    assert.matches("interrupted", interrupted("model:before(function(world)", stuck))
  end)
end)

describe("formic bench", function()
  it("prints one row of times, and runs no measure", function()
    local result = formic({ "bench", file("model:measure('m', error)"), "--repeat", 3 })
    assert.matches("^runs,first_ms,median_ms\n3,[%d.]+,[%d.]+\n$", result.stdout)
  end)
end)

describe("formic info", function()
  it("prints the budget without running the model", function()
    local result = formic({ "info", file("model:kind('ant', { capacity = 1e6 }) model:setup(error)") })
    assert.equal(0, result.status, result.stderr)
    assert.matches("ant", result.stdout)
    assert.matches("%d Mi?B", result.stdout)
  end)
end)

describe("formic new", function()
  it("writes a model that runs, and overwrites nothing", function()
    local here = { cwd = support.folder({ ["mine.lua"] = "precious" }) }
    assert.equal(0, formic({ "new", "herd" }, here).status)
    assert.is_true(rows(formic({ "run", "herd.lua" }, here).stdout)[101].meals > 0)
    assert.equal(1, formic({ "new", "mine" }, here).status)
    assert.equal("precious", support.read(here.cwd .. "/mine.lua"))
  end)
end)
