-- Files that a careless reader takes for something else.
local formats = require("formic.formats")
local ffi = require("ffi")
local support = require("spec.support")

local folder = support.folder()

local function read(name, bytes)
  return formats.read(support.write(folder .. "/" .. name, bytes))
end

local function content(result)
  local lines = {}
  for y = 0, (result.height or 0) - 1 do
    local cells = {}
    for x = 0, result.width - 1 do
      cells[x + 1] = result:get(x, y) or "-"
    end
    lines[y + 1] = table.concat(cells, " ")
  end
  return result.width and table.concat(lines, "/") or result
end

---Each case is a text and what it holds, or the start of its error from the colon on.
local function check(name, cases)
  for _, case in ipairs(cases) do
    local ok, result = pcall(read, name, case[1])
    if type(case[2]) == "string" and case[2]:find("^:") then
      assert.is_false(ok, case[1])
      assert.matches(name .. case[2], result, 1, true)
    else
      assert.same(case[2], ok and content(result) or result, case[1])
      assert.equal(case.rule, case.rule and result.rule, case[1])
    end
  end
end

local GLIDER = "0 1 0/0 0 1/1 1 1"

describe("a Life pattern", function()
  it("has its blocks and points where the file puts them, under any name", function()
    for _, name in ipairs({ "a.lif", "a.txt", "a.csv" }) do
      check(name, {
        {
          "#Life 1.05\n#D Two\n#N\n#P -1 -1\n**\n.\n*\n#P 2 0\n.*\n",
          "1 1 0 0 0/0 0 0 0 1/1 0 0 0 0",
          rule = "B3/S23",
        },
        { "#Life 1.05\n#R 23/36\n#P 0 0\n*.\n\n#P 0 0\n.*\n", "1 1", rule = "23/36" },
        { "A glider\n#Life 1.06\n0 -1\n1\t0\n-1 1\n0 1\n1 1\n1 1\n", GLIDER },
        { "#Life 1.05\nx = 3, y = 3\nbo$2bo$3o!\n", GLIDER },
        { "#Life 1.06\n0 0\n1 0.5\n", ":3: a place is two whole numbers" },
        { "#Life 1.05\n#P 1\n*\n", ":2: a place is two whole numbers" },
        { "#Life 1.06\n0 0\n99999 99999\n", ":3: a grid of 100000 by 100000 cells is over the limit" },
        { "#Life 1.06\n", ":1: the pattern has no cells" },
      })
    end
    check(
      "a.life",
      { { "0 0\n2 0\n", "1 0 1" }, { "#P 0 0\n*\n#P 2 0\n*\n", "1 0 1" }, { "*\n\n.*\n", "1 0/0 0/0 1" } }
    )
  end)

  it("in RLE may have any prose after it, and its rule on a line of its own", function()
    check("a.rle", {
      { "x = 1, y = 1\no!\nx = 1 is its column.\nx = 4, y = 2 is far!\nx = 0, y = 0\nis its corner!\n", "1" },
      { "o!\nx = 1, y = 2 is near\n", "1" },
      { "#r 23/36\n#R 5 -3\nx = 1, y = 1\no!", "1", rule = "23/36" },
      { "#r 23/36\nx = 1, y = 1, rule = B3/S23\no!", "1", rule = "B3/S23" },
      { "x = 1, y = 1\no!\n#N Next\nx = 2, y = 1\n#C\n2o!\n", ":4: a second pattern begins here" },
    })
  end)
end)

describe("a matrix", function()
  it("may be parted by blanks", function()
    for _, name in ipairs({ "a.txt", "a.csv" }) do
      check(name, {
        { "5.0e-01 1.000000000000000000e+00\n3 -1.5e+00\n", "0.5 1/3 -1.5" },
        { "Sugar, by Epstein\n# a b c\n  1  0 nan \n 1\t 1 3 # last\n", "1 0 -/1 1 3" },
        { "Sugar map\n1 0 2\n0 1 1\n", "1 0 2/0 1 1" },
        { "0,5 1,5\n2,25 3\n", "0.5 1.5/2.25 3" },
        { "1\n2\n", "1/2" },
        { "Inf,1\n2,-inf\n", "inf 1/2 -inf" },
        { "inf inf inf\ninf 1 inf\ninf inf inf\n", "inf inf inf/inf 1 inf/inf inf inf" },
        { "Inf,Inf\n1,2\n", "inf inf/1 2" },
        { "inf\n1\n", { { inf = 1 } } },
        { "100\n110\n101\n", "100/110/101" },
        { "1111\n1001\n1111\n", ":1: each digit may be a cell" },
        { "0012\n0134\n", ":1: each digit may be a cell" },
        { "1 2 3\n4 5\n6 7 8\n", ":2: this row has 2 cells" },
        { "1 2 3\n4 x 6\n6 7 8\n", ':2: "x" is not a number' },
        { "people\n1 250\n13 000\n", ":2: blanks may part cells or thousands" },
      })
    end
  end)

  it("never has its labels read as cells", function()
    check("a.csv", {
      { ",0,1,2\n0,5,6,7\n1,8,9,4\n", "5 6 7/8 9 4" },
      { "Unnamed: 0,0,1\n0,5,6\n", "5 6" },
      { '"","2010","2020"\n"7",5,6\n', "5 6" },
      { ",1,2\n1,5,6\n2,8,9\n", ":1: the first row and column may be labels" },
      { ",17,4\n17,0,6\n4,6,0\n", ":1: the first row and column may be labels" },
      { ";2010;2020\n0;5;6\n1;8;9\n", ":1: the first row and column may be labels" },
      { ",8.5,9,9.5\n50.1,5,2,7\n50,8,9,4\n", ":1: the first row and column may be labels" },
      { ",0,1,2\n7,5,6,1\n3,8,9,1\n9,1,1,1\n", ":1: the first row and column may be labels" },
      { ",0,1\na,5,6\nb,8,9\n", ":1: the first row and column may be labels" },
      { "0,1,2,3,4\n5,1,7,2,2\n", ":1: this row counts from 0" },
      { "0,1,2\n0.5,1.0,2.5\n", ":1: this row counts from 0" },
      { ",10,20,30\n100,5,6,7\n200,8,9,4\n", ":1: the first row and column may be labels" },
      { ",2010,2020\n7,5,6\n3,8,9\n5,1,1\n", ":1: the first row and column may be labels" },
      { '"1","2","3"\n5,6,7\n8,9,4\n', "5 6 7/8 9 4" },
      { '"1","2"\n"3","4"\n', "1 2/3 4" },
      { "0,1,2,3,4\n1,2,3,4,3\n", "0 1 2 3 4/1 2 3 4 3" },
      { "0,1,2,3,4\n1,2,3,4,0\n", "0 1 2 3 4/1 2 3 4 0" },
      { "0,1,2,3,4\n,,,,5\n2,3,4,5,6\n", "0 1 2 3 4/- - - - 5/2 3 4 5 6" },
      { "0,1,2\n0.5,1.5,2.5\n", "0 1 2/0.5 1.5 2.5" },
      { "1000\n1000\n1000\n", "1000/1000/1000" },
      { "NA,1,2\n1,5,6\n2,8,9\n", "- 1 2/1 5 6/2 8 9" },
      { ",1,2,3\n4,5,6,7\n8,9,10,11\n", "- 1 2 3/4 5 6 7/8 9 10 11" },
      { ",0,1\n0,1,1\n0,0,1\n", "- 0 1/0 1 1/0 0 1" },
      { "0,1,2,3,4\n5,6,7,8,9\n", "0 1 2 3 4/5 6 7 8 9" },
    })
  end)
end)

describe("a table", function()
  it("keeps codes and quoted text as they are", function()
    check("a.csv", {
      { "c,n\n06037,0\n36061,10\nNA,0.5\n", { { c = "06037", n = 0 }, { c = "36061", n = 10 }, { n = 0.5 } } },
      { '"c","n"\n"01","2.50"\n"11","3"\n', { { c = "01", n = 2.5 }, { c = "11", n = 3 } } },
      { "Hours,n,STATEFP,doy\n00,07,06,001\n", { { hours = 0, n = 7, statefp = "06", doy = 1 } } },
      { '"month","day code"\n"01","01"\n', { { month = 1, ["day code"] = "01" } } },
      { 'price,n\n"1.10",1\n"2.50",2\n', { { price = 1.1, n = 1 }, { price = 2.5, n = 2 } } },
      { "c\n01004\n2A004\n75056\n", { { c = "01004" }, { c = "2A004" }, { c = "75056" } } },
      { "n\n1\n#N/A\n# note\n2\n", { { n = 1 }, {}, { n = 2 } } },
      { "n\n1\n#DIV/0!\n2\n", ':3: "#DIV/0!" is not a number' },
      { "c\n01\n02\nTotal\n", ':4: "Total" is not a number' },
      { "lon,t\n008.5,05\n010,-03\n", { { lon = 8.5, t = 5 }, { lon = 10, t = -3 } } },
      { '" a ",n\n"  north "," 1 "\n north ,2\n', { { a = "  north ", n = 1 }, { a = "north", n = 2 } } },
      { 'a,b,n\n"1.1","7",1\n"1.10","8",2\n', { { a = "1.1", b = 7, n = 1 }, { a = "1.10", b = 8, n = 2 } } },
    })
  end)

  it("drops the labels of its rows, however R and pandas wrote them", function()
    local rows = { { size = 2, rate = 0.25 }, { size = 4, rate = 0.5 } }
    check("a.csv", {
      { '"size","rate"\n"1",2,0.25\n"2",4,0.5\n', rows },
      { '"size" "rate"\n"low" 2 0.25\n"high" 4 0.5\n', rows },
      { "size\trate\n1\t2\t0.25\n2\t4\t0.5\n", rows },
      { "Unnamed: 0.1,Unnamed: 0,size,rate\n0,0,2,0.25\n1,1,4,0.5\n", rows },
      { "...1,size,rate\n1,2,0.25\n2,4,0.5\n", rows },
      { "size,rate\n1,2,0.25\n2,4,0.5\n", rows },
      { "size rate\n2 0.25\n4 0.5\n", rows },
      { '"x"\n"1" 5\n"2" 7\n', { { x = 5 }, { x = 7 } } },
      { ",x\n0,5\n1,7\n", { { x = 5 }, { x = 7 } } },
      { '"","x"\n"a","p"\n', { { x = "p" } } },
      { ",A title\nx,y\n5,7\n", { { x = 5, y = 7 } } },
      { "stop name\nstop 1\nstop 2\n", { { ["stop name"] = "stop 1" }, { ["stop name"] = "stop 2" } } },
      { "size,rate\n1,0,25\n2,0,5\n", ":2: this row has 3 cells, but the header on line 1 has 2; if the first is a" },
      { '"size","rate"\n"1",2,0.25\n4,0.5\n', ":3: this row has 2 cells" },
    })
  end)

  it("may hold anything in a column that spawn_from does not use, but no row of totals", function()
    local path = support.model_file(([[local model = require("formic").model("m")
      local Person = model:kind("person", { capacity = 9, state = { age = "u8" } })
      model:space({ width = 2, height = 2, cell = { level = "u8" } })
      model:setup(function(world)
        world:paste("%s/r.csv", "level")
        world:spawn_from(Person, "%s/people.csv", { x = false })
      end)
      model:measure("sum", function(world) return world:sum(Person, "age") + 100 * world:cell(1, 1).level end)
      return model]]):format(folder, folder))
    support.write(folder .. "/r.csv", '"","V1","V2"\n"1",5,NA\n"2",8,9\n')
    for text, expected in pairs({
      ['age,house,pay,n,n\n1,12,"1,200",a,b\n2,12a,"1,200.5",a,b\n4,3,#DIV/0!,a,b\n'] = "0,907",
      ["plan,age\nnone,1\nsome,2\ntotal,9\n"] = "0,912",
      ["age\n1\n1O\n3\n"] = 'people.csv:3: "1O" is not a number',
      ['age,n\n"1,000",1\n'] = "people.csv:2: the comma in 1,000 may mark",
      ["age,age\n1,2\n"] = 'people.csv:1: two columns stand for "age"',
      ["name,age\nAl,1\nBo,2\nTotal,3\n"] = 'people.csv:4: the row "Total" seems to sum up the others',
      ["n,age\n1,1\n2,3\nMittel,2\n"] = 'people.csv:4: the row "Mittel" seems to sum up the others',
    }) do
      support.write(folder .. "/people.csv", text)
      local result = support.formic({ "run", path, "--ticks", "0", "--threads", "1", "--backend", "lua" })
      assert.matches(expected, result.stdout .. result.stderr, 1, true)
    end
  end)

  it("fills a field whatever blanks are inside the quotes", function()
    local path = support.write(folder .. "/padded.csv", 'ok,sort,n\n"yes ","b ",1\n" no"," "," "\n')
    local world = support.open(
      support.model(([[
      local K = model:kind("k", { capacity = 2, state = { ok = "bool", sort = { "a", "b" }, n = "u8" } })
      model:setup(function(world) world:spawn_from(K, "%s") end)]]):format(path)),
      { backend = "lua", threads = 1 }
    )
    for field, expected in pairs({ ok = { true, false }, sort = { "b", "a" }, n = { 1, 0 } }) do
      assert.same(expected, support.column(world, "k", field))
    end
    world:close()
  end)

  it("gives back the text and the numbers that formic wrote", function()
    local writer = require("formic.formats.csv.writer")
    local texts =
      { "=1+1", "'=1", "''@", "'tis", " -5", "-5", "\tx", ' a,"b"\nc ', " ", "NA", "12", "007", "#1", "1,5" }
    local lines, expected = { "n," .. writer.heading("=label") }, {}
    math.randomseed(3)
    for i = 1, 2000 do
      local number = (math.random() - 0.5) * 10 ^ math.random(-30, 14)
      number = i % 2 == 0 and tonumber(("%." .. math.random(15) .. "g"):format(number)) or number
      expected[i] = { n = number, ["=label"] = texts[i % #texts + 1] }
      lines[i + 1] = writer.value(number) .. "," .. writer.value(expected[i]["=label"])
    end
    assert.same(expected, read("a.csv", table.concat(lines, "\n")))
  end)
end)

describe("a picture", function()
  it("of few colours gives each a level of its own, and black and white their usual ones", function()
    local pixels = { 255, 0, 0, 0, 130, 0, 0, 80, 255, 76, 76, 76, 0, 0, 1, 0, 0, 0, 255, 255, 255, 255, 0, 0 }
    local bytes = require("formic.formats.png").encode(ffi.new("uint8_t[24]", pixels), 8, 1, 3, 8)
    check("a.png", { { bytes, "74 77 75 76 1 0 255 74" } })
  end)
end)

describe("a file of another format", function()
  it("is named, whatever it is called", function()
    check("a.csv", {
      { "PK\3\4\20\0", ": this file is a spreadsheet" },
      { "\208\207\17\224\161\177", ": this file is an Excel workbook" },
      { "\147NUMPY\1\0", ": this file is a NumPy array" },
      { '\239\187\191[\n {"x": 1, "y": 2}\n]', ": this file is JSON" },
      { "[[1, 2],\n[3, 4]]", ": this file is JSON" },
      { "\n\n<!DOCTYPE html>\n<title>a, b</title>", ": this file is an HTML page" },
      { "version https://git-lfs.github.com/spec/v1\n", ": this file is a Git LFS pointer" },
      { "[km],<5\n1,2\n", { { ["[km]"] = 1, ["<5"] = 2 } } },
    })
  end)
end)

describe("a grid that is written from the world", function()
  after_each(support.close_worlds)

  local HEADER = "ncols 4\nnrows 1\nxllcorner 100\nyllcorner 0.1\ndx 30\ndy 20\nNODATA_value -9999\n"

  it("lies where this run's raster does, and not an earlier run's", function()
    support.write(folder .. "/1.asc", HEADER .. "1 2 3 4\n")
    support.write(folder .. "/2.asc", HEADER:gsub("100", "200") .. "1 2 3 4\n")
    local source = support.model([[
      model:space({ width = 4, height = 1, cell = { n = "u8" } })
      model:setup(function(world) world:paste(world.seed .. ".asc", "n") end)
      model:measure("west", function(world) return world:grid("n").xllcorner end)
    ]])
    local world = support.open_file(support.write(folder .. "/tiles.lua", source), { backend = "lua", seed = 1 })
    assert.equal(100, world:measure("west"))
    world:reset(2)
    assert.equal(200, world:measure("west"))
  end)

  it("has no data where only gaps were pasted and the cell is still zero, and keeps oblong cells", function()
    support.write(folder .. "/dem.asc", HEADER .. "-9999 -9999 0 -9999\n")
    local path = support.write(
      folder .. "/model.lua",
      support.model([[
        local formats = require("formic.formats")
        model:space({ width = 4, height = 1, cell = { n = "u8", on = "bool" } })
        local scent = model:channel("scent", {})
        model:setup(function(world)
          for _, layer in ipairs(world.seed == 1 and { "n", "on", scent } or {}) do world:paste("dem.asc", layer) end
          world:paste(formats.grid(3, 1, function(x) return x == 0 and world.seed == 1 and 0 or nil end), "n", 1, 0)
          world:cell(3, 0).n = 5
        end)
        model:after(function(world)
          assert(world:grid("n"):get(0, 0) == 0)
          for name, layer in pairs({ ["n.asc"] = "n", ["on.rle"] = "on", ["on.png"] = "on", ["scent.asc"] = scent }) do
            formats.write(name, world:grid(layer))
          end
        end)]])
    )
    local world = support.open_file(path, { seed = 1, backend = "lua" }):step()
    assert.equal(HEADER .. "-9999 0 0 5\n", support.read(folder .. "/n.asc"))
    for name, cells in pairs({ ["on.rle"] = "0 0 0 0", ["on.png"] = "- - 0 -", ["scent.asc"] = "- - 0 -" }) do
      assert.equal(cells, content(formats.read(folder .. "/" .. name)))
    end
    world:reset(2):step()
    assert.equal("0 - - 5", content(formats.read(folder .. "/n.asc")))
  end)
end)
