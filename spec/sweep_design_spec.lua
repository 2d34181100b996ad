require("formic")
local Design = require("formic.study.design")
local Engine = require("formic.engine.engine")
local sample = require("formic.study.sample")
local support = require("spec.support")
local vary = require("formic.study.vary")

local engine = Engine.plan({
  threads = 1,
  path = support.model_file([[local model = require("formic").model("m")
    local p = model:params({
      label = "none", on = false, size = 1, rate = 0, share = 0.5,
      speed = 1.0,
      pull = { value = -1.0, max = 9 },
      doors = { 0, step = 1, max = 9 },
      gain = { 1, step = 0.5 },
      floor = { 1, min = 0.5 },
      sides = { 4, choices = { 8, 4, 6, 20 } },
    })
    model:measure("size", function() return p.size end)
    return model]]),
})
engine:close()

---@param words string[] Those of --vary.
local function design(words, method, file)
  local options = { vary = {}, sample = method and assert(sample.parse(method)) }
  options.design = file and support.folder({ ["d.csv"] = file }) .. "/d.csv"
  for i, word in ipairs(words) do
    options.vary[i] = assert(vary.parse(word))
  end
  return Design.new(options, engine.outline.params, {}, engine.program.sources)
end

local function settings(made)
  local all = {}
  for i = 1, made.count do
    all[i] = made:setting(i - 1)
  end
  return all
end

local function column(made, place)
  local values = {}
  for i, setting in ipairs(settings(made)) do
    values[i] = setting[place or 1]
  end
  return values
end

local function tally(values, key)
  local counts = {}
  for _, value in ipairs(values) do
    value = key and key(value) or value
    counts[value] = (counts[value] or 0) + 1
  end
  return counts
end

local function refused(message, ...)
  local ok, problem = pcall(design, ...)
  assert.is_false(ok, message)
  assert.matches(message, tostring(problem), 1, true)
end

describe("--vary", function()
  it("keeps text as it is written", function()
    for list, expected in pairs({
      ["1.1,1.10,01,1,1e0"] = { "1.1", "1.10", "01", "1", "1e0" },
      ["08:30, 17:00"] = { "08:30", "17:00" },
      ["08:30:15"] = { "08:30:15" },
      ["true,TRUE,a=b"] = { "true", "TRUE", "a=b" },
      ['"a, b",""," ""c"" ",5" nail,"x"y'] = { "a, b", "", ' "c" ', '5" nail', '"x"y' },
    }) do
      assert.same(expected, column(design({ "label=" .. list })))
    end
    assert.same({ "1:2" }, column(design({ "label=1:2", "share=0:1" }, "lhs:1")))
  end)

  it("reads numbers, ranges and booleans", function()
    assert.same({ 8, 23, 1.1, -2 }, column(design({ "size=08:30:15,1.10,-2" })))
    assert.same({ true, false }, column(design({ "on=TRUE,false" })))
    refused("1.10 comes twice", { "size=1.1,1.10" })
    refused("True comes twice", { "on=true,True" })
    refused("needs --sample", { "size=08:30" })
    refused("must be true or false", { "on=0:1:1" })
  end)
end)

describe("--design", function()
  it("passes over row labels and columns that are no parameters", function()
    for _, file in ipairs({
      "size,rate,note\n2,0.25,baseline\n4,0.5,doubled\n",
      '"size","rate"\n"1",2,0.25\n"2",4,0.5\n',
      "Unnamed: 0,size,rate\n0,2,0.25\n1,4,0.5\n",
      'Run;Size;Cost;RATE\n1;02;1,234.5;0,25\nb;"4";7;0,5\n',
    }) do
      local made = design({}, nil, file)
      assert.same({ { "size", "rate" }, { { 2, 0.25 }, { 4, 0.5 } } }, { made.names, settings(made) })
    end
    assert.matches('the column "note" is no parameter', design({}, nil, "size,note\n1,a\n").notes[1])
  end)

  it("refuses a row of totals, and says that a column stands for no option", function()
    refused('d.csv:4: the row "Total" seems to sum up the others', {}, nil, ",size\na,2\nb,4\nTotal,6\n")
    refused('d.csv:4: the row "Sum" seems to sum up the others', {}, nil, "note,size\na,2\nb,4\nSum,6\n")
    assert.equal(3, design({}, nil, "label,size\nnone,2\nsome,4\ntotal,6\n").count)
    assert.matches("only --ticks gives the runs their ticks", design({}, nil, "size,Ticks\n1,5\n").notes[1], 1, true)
  end)

  it("keeps text as it is written", function()
    local made = design({}, nil, 'label;size\n1.10;1\n1,10;2\n007;3\nNA;4\nTRUE;5\n;6\n" a ";7\n1e3;8\n')
    assert.same({ "1.10", "1,10", "007", "NA", "TRUE", "", " a ", "1e3" }, column(made))
  end)

  it("refuses a misspelt column, and a table with no parameter", function()
    refused('d.csv:1: the model has no parameter "rtae"; did you mean "rate"?', {}, nil, "size,rtae\n1,2\n")
    refused('no parameter "alpha"', {}, nil, "alpha,omega\n1,2\n")
    refused('d.csv:3: the parameter "rate" must be a number', {}, nil, "size,rate\n1,2\n2,\n")
  end)
end)

describe("--sample", function()
  it("gives whole numbers only to whole parameters, and says when it had to guess", function()
    for word, expected in pairs({
      ["size=1:5"] = "whole, said",
      ["rate=0:100"] = "whole, said",
      ["doors=0:1"] = "whole",
      ["size=0:1"] = "fractions, said",
      ["size=1.0:5"] = "fractions",
      ["size=5e-1:5"] = "fractions",
      ["share=0:5"] = "fractions",
      ["speed=0:5"] = "fractions",
      ["pull=0:5"] = "fractions",
      ["gain=0:5"] = "fractions",
      ["floor=1:5"] = "fractions",
    }) do
      local made = design({ word }, "lhs:8")
      local whole = tally(column(made), function(value)
        return value % 1
      end)[0] == 8
      assert.equal(expected, (whole and "whole" or "fractions") .. (made.notes[1] and ", said" or ""), word)
    end
  end)

  it("makes whole numbers and choices equally likely, both ends included", function()
    local made = design({ "size=-1:3", "sides=4:8" }, "lhs:30")
    assert.same({ [-1] = 6, [0] = 6, 6, 6, 6 }, tally(column(made, 1)))
    assert.same({ [4] = 10, [6] = 10, [8] = 10 }, tally(column(made, 2)))
    assert.same({ 32, 32, 32, 32 }, tally(column(design({ "size=1:4" }, "sobol:32"))))
  end)

  it("uses each stratum of a hypercube once", function()
    local made = design({ "share=0:50", "speed=0:50", "gain=0:50" }, "lhs:50")
    for place = 1, 3 do
      local strata = tally(column(made, place), math.ceil)
      assert.same({ 50, ("1"):rep(50) }, { #strata, table.concat(strata) })
    end
    assert.not_same(tally(column(made, 1)), tally(column(made, 2)))
  end)

  it("lays Saltelli's design out as SALib does, and grows it at the end", function()
    local words = { "share=0:1", "speed=10:20", "size=100:999" }
    local small, large = settings(design(words, "sobol:4")), settings(design(words, "sobol:8"))
    assert.same({ 32, 64, small }, { #small, #large, { unpack(large, 1, 32) } })
    for first = 1, 64, 8 do
      local a, b = large[first], large[first + 7]
      for i = 1, 3 do
        assert.not_equal(a[i], b[i])
        for j = 1, 3 do
          assert.same(i == j and { b[j], a[j] } or { a[j], b[j] }, { large[first + i][j], large[first + 3 + i][j] })
        end
      end
    end
  end)

  it("spreads Sobol's points evenly along every axis and over every pair of axes", function()
    local next_point, points = require("formic.study.sobol")(12), {}
    for i = 1, 256 do
      points[i] = next_point()
    end
    for i = 1, 12 do
      for j = i, 12 do
        local boxes = tally(points, function(point)
          return i == j and math.ceil(256 * point[i]) or 4 * math.floor(4 * point[i]) + math.ceil(4 * point[j])
        end)
        assert.equal(i == j and ("1"):rep(256) or ("16"):rep(16), table.concat(boxes))
      end
    end
  end)

  it("is the same in every release", function()
    local words = { "share=0:1", "size=1:9", "speed=-5:5", "gain=0:3", "rate=0:1", "floor=1:2" }
    assert.same(
      { "39087eae7015b4dc", "38f67e13e46b4943" },
      { design(words, "lhs:20"):digest(), design(words, "sobol:16"):digest() }
    )
  end)

  it("is repeated for each listed value", function()
    local made, alone = design({ "share=0:1", "size=2:4:2" }, "lhs:2"), column(design({ "share=0:1" }, "lhs:2"))
    assert.same({ "size", "share" }, made.names)
    assert.same({ { 2, alone[1] }, { 2, alone[2] }, { 4, alone[1] }, { 4, alone[2] } }, settings(made))
  end)

  it("refuses what cannot be drawn", function()
    refused("needs a range to draw from", { "size=1,2" }, "lhs:4")
    refused("the first is less", { "size=5:1" }, "lhs:4")
    refused("the first is less", { "size=1:inf" }, "lhs:4")
    refused("no other value beside it", { "size=1:5,7" }, "lhs:4")
    refused("must be at most 9", { "doors=0:10" }, "lhs:4")
    refused("none of the choices", { "sides=9:19" }, "lhs:4")
    refused("the limit is 1000000", { "size=1:5" }, "sobol:999999999999")
    for _, word in ipairs({ "lhs", "lhs:0", "lhs:1.5", "grid:4" }) do
      assert.is_nil((sample.parse(word)))
    end
  end)
end)
