local support = require("spec.support")

local HEAD = [[local p = model:params({ n = 1 }) require("rule")
model:space({ width = p.n, height = 2, cell = { soil = { "sand", "clay" } } })
local A = model:kind("a", { capacity = 1, state = { mood = { "happy", "sad" }, age = "u8" } })
model:kind("b", { capacity = 1, memory = { mood = { "calm" } } }) model:globals({ season = { "wet", "dry" } })
model:action("x", { target = A, args = { how = { "hard" } }, apply = print }) model:message("m", { to = { "all" } })
]]
local HAPY = 'warning: model.lua:6: the enum `mood` is never "hapy"; did you mean "happy"?\n'

---The condition is on line 6, in a driver that has no entities to run for.
local function source(condition)
  return support.model(("%smodel:drive(A, function(self) if %s then self.age = 1 end end)"):format(HEAD, condition))
end

local function folder_with(condition, rule)
  return support.folder({ ["model.lua"] = source(condition), ["rule.lua"] = rule or "" })
end

local function warnings(folder, command, ...)
  local result = support.formic({ command, "model.lua", ... }, { cwd = folder })
  assert.equal(0, result.status, result.stderr)
  return (result.stderr:gsub("formic: [^\n]*\n", ""))
end

describe("a misspelt enum name in a comparison", function()
  it("gets one warning, however many threads and runs load the model", function()
    local folder = folder_with('self.mood == "hapy"')
    assert.equal(HAPY, warnings(folder, "info"))
    assert.equal(HAPY, warnings(folder, "run", "--threads=3", "--ticks=1"))
    assert.equal(HAPY, warnings(folder, "verify", "--ticks=1"))
    assert.equal(HAPY, warnings(folder, "sweep", "--vary=n=1,2,3", "--seeds=2", "--threads=2", "--out=out"))
  end)

  it("is found on either side of == and ~=, in brackets and in a constant", function()
    for _, condition in ipairs({
      '"hapy" ~= self.mood',
      "(self:nearest(A, 1).mood) == ('hapy')",
      '(function() local HAPPY = "hapy" return self.mood == HAPPY end)()',
    }) do
      assert.equal(HAPY, warnings(folder_with(condition), "info"), condition)
    end
  end)

  it("is found for cells, globals, arguments and messages, and in modules", function()
    local rule = 'return function(t)\nreturn t.soil == "snad", t.season == "Dry",\nt.how == "soft", t.to == "al" end'
    assert.equal(
      'warning: rule.lua:2: the enum `soil` is never "snad"; did you mean "sand"?\n'
        .. 'warning: rule.lua:2: the enum `season` is never "Dry"; did you mean "dry"?\n'
        .. 'warning: rule.lua:3: the enum `how` is never "soft"; the choices are hard\n'
        .. 'warning: rule.lua:3: the enum `to` is never "al"; did you mean "all"?\n',
      warnings(folder_with("true", rule), "info")
    )
  end)

  it("is not seen in a name of any enum so called, in other fields, or in other forms", function()
    local rule = [[return function(t)
      local changing = "hapy"
      changing = "sad"
      return t.mood == "sad", t.mood == "calm", t.age == "old", t.other == "hapy", t.mood < "hapy",
        t["mood"] == "hapy", t.mood == changing, t.mood == "hap" .. "py", t.mood == nil
    end]]
    assert.equal("", warnings(folder_with("true", rule), "info"))
  end)

  it("is pointed out before a setup that fails", function()
    local folder = folder_with('self.mood == "hapy" then end end) model:setup(function(self) if error("no")')
    local result = support.formic({ "run", "model.lua" }, { cwd = folder })
    assert.same({ 1, HAPY }, { result.status, result.stderr:sub(1, #HAPY) })
  end)

  it("is pointed out again after a reload only if its file has changed", function()
    local folder = folder_with('self.mood == "hapy"')
    support.write(folder .. "/edited.lua", source('self.mood == "hapy"') .. "-- edited\n")
    local script = [[%s run model.lua --watch >rows 2>errors &
      await() { until [ "$(grep -c "$1" "$2")" -ge "$3" ]; do sleep 0.02; done; }
      await '^1$' rows 1
      cp model.lua same.lua; mv same.lua model.lua; await reloaded errors 1
      mv edited.lua model.lua; await reloaded errors 2
      kill $!; wait]]
    support.succeed(script:format(support.quote(support.program)), { cwd = folder, timeout = 60 })
    local said = support.read(folder .. "/errors"):gsub("formic: (%a+)[^\n]*", "%1")
    assert.matches(HAPY .. "reloaded\n" .. HAPY .. "reloaded\n", said, 1, true)
    assert.equal(2, select(2, said:gsub("warning:", "")))
  end)
end)
