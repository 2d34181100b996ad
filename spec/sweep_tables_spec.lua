local lfs = require("lfs")
local support = require("spec.support")

local SERIES = [[local model = require("formic").model("series")
local p = model:params({ stop = 9, fail = 9, label = "x", gain = 0.5 })
local VALUES = { [0] = 7, 2, 0 / 0, "text", 9, nil, 9, true }
model:step(function(world)
  assert(p.fail > 2, "no luck")
  if world.tick == p.stop then world:stop() end
end)
model:measure("v", function(world) return VALUES[world.tick] end)
model:measure("word", function() return p.label end)
model:measure("y", function(world) return p.gain * p.stop + world:random(0, 1) end)
return model]]

local HERD = [[local model = require("formic").model("herd")
local p = model:params({ cows = 40, genes = 1 })
model:space({ width = 12, height = 12, wrap = true })
local Cow = model:kind("cow", {
  capacity = p.cows + 1,
  continuous = true,
  state = { a = require("formic").array("u8", p.genes), mood = { "calm", 'a "sad", cow' }, seed = "f64" },
})
model:kind("wolf", { capacity = 1 })
model:setup(function(world)
  for _ = 1, p.cows do world:spawn(Cow, 12 * world:random(), 12 * world:random(), { mood = 'a "sad", cow' }) end
end)
model:drive(Cow, { order = "shuffled" }, function(self, world)
  for other in self:neighbours(Cow, 2) do self.seed = self.seed / 2 + other.x end
  self:move(world:random(), world:random())
  if world:random() < 0.05 then self:die() end
end)
model:measure("near", function(world)
  local count = world:random()
  for cow in world:each(Cow) do count = count + cow:count(Cow, 3) end
  return count
end)
return model]]

local function formic(folder, words)
  return support.shell(support.quote(support.program) .. " " .. words .. " --backend lua", { cwd = folder })
end

---@return fun(name: string): string read, string folder
local function sweep(source, options, status)
  local folder = support.folder({ ["model.lua"] = source })
  local result = formic(folder, "sweep model.lua --out out --threads 1 " .. options)
  assert.equal(status or 0, result.status, result.stderr)
  return function(name)
    return support.read(folder .. "/out/" .. name)
  end, folder
end

local function cells(text, ...)
  local lines = {}
  for i, row in ipairs(support.rows(text)) do
    local picked = {}
    for place, name in ipairs({ ... }) do
      picked[place] = row[name]
    end
    lines[i] = table.concat(picked, " ")
  end
  return lines
end

describe("--track", function()
  local FIGURES = { "tick", "v_min", "v_max", "v_mean", "v_peak_tick", "stopped" }

  it("covers every tick, counts only numbers and booleans, and takes the first peak", function()
    local read = sweep(SERIES, "--vary stop=1,7,9 --ticks 7 --track word,v")
    local rows = cells(read("results.csv"), unpack(FIGURES))
    assert.same({ "1 2 7 4.5 0 true", "7 1 9 5.6 4 true", "7 1 9 5.6 4 false" }, rows)
    assert.matches(
      ",v_peak_tick,word_min,word_max,word_mean,word_peak_tick,stopped\n.*,4,,,,,false\n$",
      read("results.csv")
    )
    assert.matches("\n9,v_max,1,9,,,\n9,v_mean,1,5.6,,,\n9,v_peak_tick,1,4,,,\n$", read("summary.csv"))
  end)

  it("gives each row of --every the figures so far", function()
    local rows = cells(sweep(SERIES, "--set stop=5 --every 3 --track v")("results.csv"), unpack(FIGURES))
    assert.same({ "0 7 7 7 0 false", "3 2 7 4.5 0 false", "5 2 9 6 4 true" }, rows)
  end)

  it("leaves a model's own names to it", function()
    local source = SERIES:gsub('"word"', '"v_max"'):gsub('"y"', '"stopped"')
    local header = sweep(source, "--ticks 0 --track v")("results.csv"):match("[^\n]*")
    assert.equal("seed,tick,v,v_max,stopped,v_min,v_max_,v_mean,v_peak_tick,stopped_", header)
  end)
end)

describe("--entities", function()
  local OPTIONS = "--vary cows=40,0,30 --seeds 3 --ticks 5 --every 2 --entities wolf,cow"
  local read, folder = sweep(HERD, OPTIONS)

  it("has at each kept tick the rows that `formic inspect` gives", function()
    local rows = read("entities-cow.csv")
    assert.matches("^cows,seed,tick,id,x,y,a_1,mood,seed_\n40,1,0,", rows)
    assert.equal("cows,seed,tick,id,x,y\n", read("entities-wolf.csv"))
    for _, tick in ipairs({ 2, 5 }) do
      assert.equal(0, formic(folder, "run model.lua --set cows=30 --seed 2 --save s --ticks " .. tick).status)
      local expected = support.formic({ "inspect", folder .. "/s", "--entities", "cow" }).stdout:match("\n(.+)")
      local found = {}
      for row in rows:gmatch("\n30,2," .. tick .. ",([^\n]*)") do
        found[#found + 1] = row .. "\n"
      end
      assert.equal(expected, table.concat(found))
    end
  end)

  it("is the same on other workers, when every tick is measured, and after its store is damaged", function()
    assert.equal(read("entities-cow.csv"), sweep(HERD, OPTIONS .. " --threads 3 --track near")("entities-cow.csv"))
    local again, other = sweep(HERD, OPTIONS)
    support.write(other .. "/out/journal/entities-1", (again("journal/entities-1"):gsub("sad", "bad", 1):sub(1, -9)))
    os.remove(other .. "/out/journal/entities-2")
    os.remove(other .. "/out/results.csv")
    assert.equal(0, formic(other, "sweep model.lua --out out " .. OPTIONS).status)
    assert.equal(read("entities-cow.csv"), again("entities-cow.csv"))
  end)

  it("leaves cells empty where a setting's array is shorter", function()
    local rows = sweep(HERD, "--vary genes=1,2 --set cows=1 --ticks 0 --entities cow")("entities-cow.csv")
    local expected = 'genes,seed,tick,a_1,a_2,mood,seed_\n1,1,0,0,,"a ""sad"", cow",0\n2,1,0,0,0,"a ""sad"", cow",0\n'
    assert.equal(expected, (rows:gsub("([^,\n]+,[^,]+,[^,]+,)[^,]+,[^,]+,[^,]+,([^\n]*)", "%1%2")))
  end)

  it("is refused for a name that the model lacks, or a folder whose runs did not keep it", function()
    assert.matches('no kind "cov"; did you mean "cow"', formic(folder, "sweep model.lua --out o --entities cov").stderr)
    assert.matches('no measure "far"', formic(folder, "sweep model.lua --out o --track near,far").stderr)
    assert.is_nil(lfs.attributes(folder .. "/o"))
    assert.matches("--track", formic(folder, "sweep model.lua --out out --track near " .. OPTIONS).stderr, 1, true)
  end)
end)

describe("a sample's tables", function()
  it("number the settings, and keep a row for equal ones and for those that fail", function()
    local read = sweep(SERIES, "--vary fail=1:4 --sample lhs:8 --seeds 2 --ticks 1", 1)
    local rows, summary, failures = support.rows(read("results.csv")), support.rows(read("summary.csv")), {}
    assert.same({ 16, 24 }, { #rows, #summary })
    for i, row in ipairs(rows) do
      local setting, ok = math.ceil(i / 2), row.fail > 2
      assert.same({ setting, ok and 2 or "", ok and "false" or "" }, { row.setting, row.v, row.stopped })
      local v = summary[3 * setting - 2]
      assert.same({ setting, "v", ok and 2 or 0, ok and 2 or "" }, { v.setting, v.measure, v.n, v.mean })
      failures[#failures + 1] = not ok and setting .. " " .. row.seed or nil
    end
    assert.same({ 8, failures }, { #failures, cells(read("failures.csv"):gsub(',"[^\n]*', ","), "setting", "seed") })
    local problem = require("dkjson").decode(read("problem.json"))
    assert.same({ num_vars = 1, names = { "fail" }, bounds = { { 1, 4 } } }, problem)
  end)

  it("are the same bytes when a smaller sample has grown into it, by the new runs alone", function()
    local source, options = HERD:gsub("model:setup%(function%(world%)", '%0 print("run")'), "--vary cows=1:30 --ticks 2"
    options = options .. " --seeds 2 --track near --entities cow --sample sobol:"
    local grown, folder = sweep(source, options .. 2)
    local at_once, made =
      sweep(source, options .. 4), formic(folder, "sweep model.lua --out out " .. options .. 4).stdout
    assert.equal(("run\n"):rep(2 * 4), made) -- two more points, each with two different settings
    for _, name in ipairs({ "results.csv", "summary.csv", "entities-cow.csv" }) do
      assert.equal(at_once(name), grown(name))
    end
  end)

  it("have every setting in the summary of the last tick, though its runs stopped sooner", function()
    local summary = sweep(SERIES, "--vary stop=1:4 --sample lhs:4 --ticks 4 --every 2")("summary.csv")
    assert.equal(4, select(2, summary:gsub(",4,y,", "")))
    assert.equal(3, select(2, summary:gsub(",4,y,0,,,,", "")))
  end)
end)

describe("--plot", function()
  ---@return string words Those of the figure, with bars between.
  local function words_of(svg)
    local words = {}
    for text in svg:gmatch(">([^<]*)</text>") do
      words[#words + 1] = text
    end
    return "|" .. table.concat(words, "|") .. "|"
  end
  local LINE = SERIES:gsub('model:measure%("v"[^\n]*', ""):gsub(" %+ world:random%(0, 1%)", "")

  it("is added to a finished study with no new run, and puts each mean and interval where the axis says", function()
    local source = SERIES:gsub('model:measure%("v"[^\n]*', 'model:setup(function() print("run") end)')
    local options = "--vary stop=10,20,40 --seeds 9 --ticks 1"
    local read, folder = sweep(source, options)
    local result = formic(folder, "sweep model.lua --out out --plot " .. options)
    assert.same({ 0, "", "\137PNG" }, { result.status, result.stdout, read("plot.png"):sub(1, 4) })
    local svg = read("plot.svg")
    assert.matches("|5|10|15|20|10|15|20|25|30|35|40|stop|y|Means of 9 seeds", words_of(svg), 1, true)
    local five, ten = svg:match('y="([%d.]+)"[^>]*>5<.-y="([%d.]+)"[^>]*>10<')
    local function value_at(y)
      return 5 + 5 * (five - 3.5 - y) / (five - ten)
    end
    local bars =
      svg:gmatch('points="[%d.]+,([%d.]+) [%d.]+,([%d.]+)"[^\n]*#0072b2[^\n]*\n[^\n]*\n[^\n]*\n<circle [^\n]-cy="(.-)"')
    for _, row in ipairs(support.rows(read("summary.csv"))) do
      local top, bottom, middle = bars()
      assert.near(row.ci_high, value_at(top), 0.01)
      assert.near(row.ci_low, value_at(bottom), 0.01)
      assert.near(row.mean, value_at(middle), 0.01)
    end
  end)

  it("suits the figure to what was varied, and keeps text as text", function()
    for options, expected in pairs({
      ["--vary stop=2,4 --vary gain=1,10"] = "|1|10|2|4|stop|gain|2|20|4|40|10|20|30|40|y|One run",
      ["--vary 'label=<a>&,b\239\191\191\1'"] = "|&lt;a&gt;&amp;|b%?+ |label|y|",
      ["--vary gain=1,10,100,1000"] = "|1|10|100|1,000|gain|y|",
      ["--vary gain=0:1 --vary stop=1:9 --sample lhs:10"] = "|gain|y|.*|stop|y|.*standard",
      ["--vary gain=1,2 --every 1"] = "|gain|y|.*|tick|y|gain = 1|gain = 2|",
      ["--seeds 3"] = "|1|2|3|seed|y|Each seed",
      ["--vary fail=1,3"] = "|fail|y|.*failed",
    }) do
      local read = sweep(LINE, "--ticks 2 --plot out/f.svg " .. options, options:find("fail") and 1)
      assert.matches(expected, words_of(read("f.svg")))
    end
  end)

  it("is refused before any run if it cannot be written", function()
    local folder = support.folder({ ["model.lua"] = LINE })
    assert.matches("ends in .png or .svg", formic(folder, "sweep model.lua --out out --plot f.pdf").stderr)
    assert.matches("cannot write none/f.svg", formic(folder, "sweep model.lua --out out --plot none/f.svg").stderr)
    assert.is_nil(lfs.attributes(folder .. "/out/results.csv"))
  end)
end)
