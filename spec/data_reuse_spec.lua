-- What is made of data files is not made again by each thread, reset or setting, and is never stale.
local Engine = require("formic.engine.engine")
local formats = require("formic.formats")
local shown = require("formic.formats.shown")
local support = require("spec.support")

local ROWS = 3000

local function ages(count, age)
  return "age\n" .. (age .. "\n"):rep(count)
end

describe("data files", function()
  after_each(support.close_worlds)

  it("give records whose rows are known in any order", function()
    local lines = { "name,n,on,note" }
    for row = 1, 600 do
      lines[row + 1] = ("p%d,%s,%s,%s"):format(row, row % 3 == 0 and "" or row, row % 2 == 0, row == 599 and "z" or "")
    end
    local list = formats.read(support.folder({ ["a.csv"] = table.concat(lines, "\n") }) .. "/a.csv")
    assert.same({ name = "p599", n = 599, on = false, note = "z" }, list[599])
    assert.same({ name = "p258", on = true }, list[258])
    assert.is_nil((select(2, shown.behind(list))))
    assert.same({ 0, 1, 1, 400, 2 }, (select(2, shown.behind({ list[1], list[2], list[2], list[401], list[3] }))))
    assert.is_nil((shown.behind(setmetatable({}, getmetatable(list[1])))))
  end)

  it("give other threads records only if they can see them", function()
    local folder = support.folder({ ["a.csv"] = ages(ROWS, 7) })
    local function heap(code)
      local source = [[
        local model = require("formic").model("people")
        local people = require("formic.formats").read("a.csv")
        local Person = model:kind("person", { capacity = #people, state = { age = "u8" } })
        local extra = function() return 1 end
        model:setup(function(world) world:spawn_from(Person, people) assert(people[1].age == 7) end)
        model:measure("age", function(world) return world:sum(Person, "age") + people[2].age end)
        %s
        model:drive(Person, { order = "together" }, function(self) self.age = self.age + extra() end)
        return model]]
      local engine =
        Engine.open({ path = folder .. "/m.lua", source = source:format(code), threads = 2, backend = "lua" })
      engine:step(1)
      local age, bytes = engine:named_measures().age, engine.states:ask({ name = "heap" }, 1, 1)
      engine:close()
      return bytes, age
    end
    local least, age = heap("")
    assert.equal(8 * ROWS + 7, age)
    for _, code in ipairs({
      "extra = function() return people[1].age end",
      "local t model:after(function() if not t then t = { people[1] } end end) extra = function() return t[1].age end",
      "local same = people extra = function() return same[1].age end",
      "local t = { map = people } extra = function() return t.map[1].age end",
      "local own = { ['set' .. 'up'] = function(_, f) extra = f end } own:setup(function() return people[1].age end)",
    }) do
      local bytes, sum = heap(code)
      assert.same({ 14 * ROWS + 7, true }, { sum, bytes > least + 100 * ROWS }, code)
    end
  end)

  it("give other threads records after a module has failed to read its own", function()
    local folder = support.folder({
      ["a.csv"] = ages(2, 7),
      ["broken.csv"] = "age\n1\n2\n3\n4\n5\n1O\n",
      ["missing.lua"] = 'local rows = require("formic.formats").read("none.csv") return #rows',
      ["broken.lua"] = 'local rows = require("formic.formats").read("broken.csv") return #rows',
      ["m.lua"] = [[
        local model = require("formic").model("people")
        assert(not pcall(require, "broken") and not pcall(require, "missing"))
        assert(require("formic.formats").read("a.csv")[1].age == 7)
        model:drive(model:kind("person", { capacity = 1 }), function() end)
        return model]],
    })
    Engine.open({ path = folder .. "/m.lua", threads = 2, backend = "lua" }):close()
  end)

  it("follow a file that changes its format, and do not swap what was read for it", function()
    local function opened(source)
      local folder = support.folder({
        ["net.txt"] = "1 2\n2 3\n",
        ["m.lua"] = ([[
          local model, source = require("formic").model("ties"), %s
          local Tie = model:link("tie", { from = model:kind("node", { capacity = 3 }), capacity = 2 })
          model:setup(function(world) world:link_from(Tie, source) end)
          model:measure("ties", function(world) return world:count(Tie) end)
          return model]]):format(source),
      })
      return support.open_file(folder .. "/m.lua", { backend = "lua" }), folder .. "/net.txt"
    end
    local world, path = opened('"net.txt"')
    support.write(path, "graph [\n node [ id 1 ]\n node [ id 2 ]\n edge [ source 1 target 2 ]\n]\n")
    world:reset()
    assert.equal(1, world:measure("ties"))
    world, path = opened('require("formic.formats").read("net.txt")')
    support.write(path, "1 3\n")
    assert.error_matches(function()
      world:reset()
    end, "has changed since formats.read read it")
  end)

  it("are planned again when a file, an option or a list differs", function()
    local folder = support.folder({
      ["a.csv"] = "age,years\n1,10\n",
      ["b.csv"] = "from,to,w\n1,2,1\n2,3,2\n",
      ["m.lua"] = [[
        local model = require("formic").model("people")
        local Person = model:kind("person", { capacity = 20, state = { age = "u8" } })
        local formats = require("formic.formats")
        local Node = model:kind("node", { capacity = 3 })
        local Tie = model:link("tie", { from = Node, capacity = 2 })
        model:setup(function(world)
          local columns, own = { age = "age" }, formats.read("a.csv")
          world:spawn_from(Person, "a.csv", columns)
          columns.age = "years"
          world:spawn_from(Person, "a.csv", columns)
          world:spawn_from(Person, own)
          own[1].age = 100
          world:spawn_from(Person, own)
          world:link_from(Tie, "b.csv", { where = function(edge) return edge.w <= world:sum(Person, "age") - 111 end })
        end)
        model:measure("all", function(world) return world:sum(Person, "age") .. " " .. world:count(Tie) end)
        return model]],
    })
    local world = support.open_file(folder .. "/m.lua", { backend = "lua" })
    for _ = 1, 2 do
      assert.equal("112 1", world:measure("all"))
      world:reset()
    end
    support.write(folder .. "/a.csv", "age,years\n2,20\n")
    world:reset()
    assert.equal("124 2", world:measure("all"))
  end)

  it("stay parsed between the engines of a sweep", function()
    local cache, folder = require("formic.formats.parse_cache"), support.folder({ ["a.csv"] = ages(5, 41) })
    local path, hold_data = folder .. "/a.csv", require("formic.study.hold_data")
    local source = 'require("formic.formats").read("a.csv") return require("formic").model("none")'
    local function is_parsed()
      local block = cache.hold(path, cache.digest(path))
      return block ~= nil and not cache.release(block)
    end
    hold_data.close(Engine.open({ path = folder .. "/m.lua", source = source, threads = 1, backend = "lua" }))
    assert.is_true(is_parsed())
    hold_data.let_go()
    assert.is_false(is_parsed())
  end)
end)
