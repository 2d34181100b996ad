-- Scheduled events: their order, their capacity, who may schedule them, and their place in the state.
local Engine = require("formic.engine.engine")
local compare = require("spec.compare")
local saves = require("formic.engine.saves")
local support = require("spec.support")

-- `log` gets a word for each event. Each case is a value of the parameter `case`.
local CASES = support.model([[
  local p = model:params({ case = 1 })
  local NAMES = { "A", "B", "P", "Q", "R", "Z", "turn" }
  local Man = model:kind("man", { capacity = 9, state = { turns = "u8" } })
  local G = model:globals({ names = formic.list(NAMES, 20), times = formic.list("f64", 20),
    ticks = formic.list("u32", 20) })
  local Say = model:event("say", { target = "world", args = { name = NAMES } })
  local Tell = model:event("tell", { target = Man, args = { name = NAMES } })
  local function note(world, name) G.names:push(name) G.times:push(world.time) G.ticks:push(world.tick) end
  model:setup(function(world)
    if p.case == 7 then
      Say:at(48, nil, { name = "A" })
      Tell:at(48, world:spawn(Man), { name = "Z" })
    elseif p.case == 8 then
      for _, name in ipairs({ "P", "Q", "R", "Z" }) do Tell:at(5, world:spawn(Man), { name = name }) end
      Tell:cancel(world:get(2))
    elseif p.case == 9 then
      Say:at(10.5, nil, { name = "Z" }) Say:at(10, nil, { name = "P" }) Say:after(10, nil, { name = "Q" })
    elseif p.case == 10 then
      Say:at(1e6, nil, { name = "A" })
    else
      Say:after(0, nil, { name = "R" })
    end
  end)
  model:on(Say, function(world, nobody, args)
    assert(nobody == nil)
    note(world, args.name)
    if args.name == "A" and p.case == 7 then
      Say:after(0, nil, { name = "B" })
    elseif args.name == "A" then
      Say:after(2e-6, nil, { name = "Q" })
      Say:after(1e-6, nil, { name = "P" })
    elseif args.name == "R" then
      world:spawn(Man)
    end
  end)
  model:on(Tell, function(world, _, args) note(world, args.name) end)
  model:drive(Man, { order = "ordered" }, function(self, world)
    if p.case == 8 and world.tick == 3 and self.id == 4 then self:die() end
    if p.case == 1 and world.tick == 1 then
      note(world, "turn")
      Tell:after(0, self, { name = "B" })
    end
  end)
  model:measure("log", function()
    local text = ""
    for i, name in ipairs(G.names) do text = text .. name .. "@" .. G.times[i] .. "/" .. G.ticks[i] .. " " end
    return text
  end)
  model:measure("time", function(world) return world.time end)
]])

describe("events", function()
  after_each(support.close_worlds)

  local function open(case)
    return support.open(CASES, { params = { case = case }, backend = "lua", threads = 1 })
  end
  local function resumed(world)
    local path = support.folder() .. "/world.save"
    world:save(path)
    return (open(1):load(path))
  end

  it("for the present instant run after those already set for it, in the same tick", function()
    assert.equal("A@48/48 Z@48/48 B@48/48 ", open(7):step(48):measure("log"))
  end)

  it("that tie keep their order, without the cancelled or those of the dead, also after a resume", function()
    local world = open(8):step(2)
    local other = resumed(world)
    assert.equal("P@5/5 R@5/5 ", world:step(9):measure("log"))
    assert.equal("P@5/5 R@5/5 ", other:step(9):measure("log"))
    assert.equal(world:hash(), other:hash())
  end)

  it("at the last instant all run, and the rest wait for a resume", function()
    local world = open(9):step(10)
    assert.same({ "P@10/10 Q@10/10 ", 10 }, { world:measure("log"), world:measure("time") })
    assert.equal("P@10/10 Q@10/10 Z@10.5/11 ", resumed(world):step(5):measure("log"))
  end)

  it("a millionth apart keep their order and their times after a million ticks", function()
    local engine = Engine.open({ path = "model", source = CASES, params = { case = 10 }, backend = "lua", threads = 1 })
    engine:step(1e6 + 1)
    assert.equal("A@1000000/1000000 P@1000000.000001/1000001 Q@1000000.000002/1000001 ", engine:measure(1, 1)[1])
    engine:close()
  end)

  it("give their newborns a turn in the same tick, and one from a layer runs first in the next", function()
    assert.equal("R@0/1 turn@1/1 B@1/2 ", open(1):step(3):measure("log"))
  end)

  it("leave `world.time` as the tick in a model that has none", function()
    local world = support.open(support.model('model:measure("time", function(world) return world.time + 0.5 end)'))
    assert.same({ 0.5, 3.5 }, { world:measure("time"), world:step(3):measure("time") })
  end)

  it("give a compiled `apply` the time of its caller, and name their arguments as `lua` does", function()
    local source = support.model([[
      local Man = model:kind("man", { capacity = 1, state = { times = "f64" } })
      local Ring, Late = model:event("ring", { target = Man }), model:event("late", { target = Man })
      local Stamp = model:action("stamp", { target = "self", apply = function(self, _, _, world)
        self.times = self.times * 100 + world.time
      end })
      model:setup(function(world) Ring:at(0.5, world:spawn(Man)) Late:at(3, world:get(1)) end)
      model:on(Ring, function(_, man) Stamp(man) end)
      model:on(Late, function(_, man, args) Ring:after(1, man, args) end)
      model:drive(Man, { order = "shuffled" }, function(self) Stamp(self) end)
      model:measure("times", function(world) return world:sum(Man, "times") end)]])
    local world = support.open(source, { backend = "native" })
    assert.equal(5102, world:step(2):measure("times"))
    support.raises('got the arguments of the event "late"', world.step, world)
  end)

  it("that actions ask for pass a layer's budget with one error on any threads", function()
    local source = support.model([[
      local Man = model:kind("man", { capacity = 5000 })
      local Ring = model:event("ring", { target = Man, capacity = 1 })
      local Hush = model:action("hush", { target = "self", apply = function(self)
        for _ = 1, 6 do Ring:cancel(self) end
      end })
      model:setup(function(world) for _ = 1, 5000 do world:spawn(Man) end end)
      model:on(Ring, function() end)
      model:drive(Man, function(self) Hush(self) end)]])
    local function fail(threads)
      local world = support.open(source, { backend = "lua", threads = threads })
      return support.raises("this layer scheduled or cancelled over", world.step, world)
    end
    assert.equal(fail(1), fail(3))
    assert.is_nil(fail(1):find("in the turn"))
  end)

  it("give the known mean of a queue's visits, with every handler compiled", function()
    local path = support.model_file(support.model([[
      local Customer = model:kind("customer", { capacity = 100, state = { came = "f64" } })
      local shop = model:globals({ free = "f64", served = "u32", spent = "f64" })
      local Arrive, Leave = model:event("arrive", { target = "world" }), model:event("leave", { target = Customer })
      model:setup(function() Arrive:after(0) end)
      model:on(Arrive, function(world)
        shop.free = math.max(shop.free, world.time) + world:exponential(1e-5)
        Leave:at(shop.free, world:spawn(Customer, { came = world.time }))
        Arrive:after(world:exponential(2e-5))
      end)
      model:on(Leave, function(world, customer)
        shop.served, shop.spent = shop.served + 1, shop.spent + world.time - customer.came
        customer:die()
      end)
      model:measure("served", function() return shop.served end)
      model:measure("visit", function() return shop.spent / shop.served / 1e-5 end)]]))
    local info = support.formic({ "info", path }).stdout
    assert.matches("event leave +up to 1124 pending, on customer", info)
    assert.matches("on arrive +%S+:5 +one thread +native\n +on leave +%S+:10 +one thread +native\n", info)
    assert.matches("\n  events +[%d.]+ KiB", info)
    -- Each tick has 500 times as many births and deaths as the kind has room for.
    local run = support.formic({ "run", path, "--ticks", 2, "--hash", "--profile", "--backend", "native" })
    local last = support.rows(run.stdout)[3]
    assert.near(1e5, last.served, 1500)
    assert.near(2, last.visit, 0.06)
    assert.matches("events at model.lua:5 +native", run.stderr)
    assert.equal(last.hash, support.open_file(path, { backend = "lua" }):step(2):hash())
  end)

  -- Each man keeps the times of his own pending events, so the model checks the queue against plain lists.
  it("agree with lists of their times, under cancelling, ties and deaths, while the queue is full", function()
    local world = support.open(
      support.model([[
        local Man = model:kind("man", { capacity = 30, state = { times = formic.list("f64", 300) } })
        local G = model:globals({ pending = "u32", made = "u32", time = "f64", last = "u32", run = "u32",
          full = "u32" })
        local Ring = model:event("ring", { target = Man, args = { serial = "u32" }, capacity = 300 })
        local function add(world, man)
          local time = world.time + world:random(0, 12) / 4
          G.made, G.pending = G.made + 1, G.pending + 1
          Ring:at(time, man, { serial = G.made })
          man.times:push(time)
        end
        local function fill(world)
          while G.pending < Ring.capacity do add(world, world:each(Man):pick()) end
          G.full = G.full + (pcall(Ring.after, Ring, 1, world:each(Man):pick()) and 0 or 1)
        end
        model:setup(function(world)
          for _ = 1, 30 do world:spawn(Man) end
          fill(world)
        end)
        model:on(Ring, function(world, man, args)
          assert(world.time > G.time or world.time == G.time and args.serial > G.last, "out of order")
          assert(world.time == man.times:min(), "not his first")
          man.times:remove(man.times:find(world.time))
          G.time, G.last, G.pending, G.run = world.time, args.serial, G.pending - 1, G.run + 1
          local other, roll = world:each(Man):pick(), world:random()
          assert(world.tick < 3 or Ring:due(other) == other.times:min(), "the wrong time is due")
          if roll < 0.1 and world.tick > 1 then
            G.pending = G.pending - #other.times
            other.times:clear()
            if roll < 0.05 and world.tick > 2 then Ring:cancel(other) else other:die() world:spawn(Man) end
            assert(world.tick < 3 or not Ring:due(other))
          end
          fill(world)
        end)
        model:measure("run", function() return G.run end)
        model:measure("refused", function() return G.full end)]]),
      { backend = "lua" }
    )
    for _ = 1, 15 do
      world:step():hash()
    end
    assert.is_true(world:measure("run") > 1500)
    assert.equal(world:measure("run") + 1, world:measure("refused"))
  end)

  it("wait for the end of a `together` layer, outlive their source, and are undone with an action", function()
    for order, expected in pairs({ together = "nil 1 3 7 nil 2", shuffled = "5 1 3 7 nil 2" }) do
      local source = support.model([[
        model:space({ width = 2, height = 1 })
        local Man = model:kind("man", { capacity = 3, state = { saw = "f64", late = "f64" } })
        local Ring, Wet = model:event("ring", { target = Man }), model:event("wet", { target = "cell" })
        local Try = model:action("try", { target = Man, args = { keep = "bool" }, apply = function(_, other, args)
          Ring:cancel(other)
          Ring:at(args.keep and 7 or 6, other)
          other.late = Ring:due(other)
          return args.keep
        end })
        model:on(Ring, function() end)
        model:on(Wet, function() end)
        model:setup(function(world) for _ = 1, 3 do world:spawn(Man, 0, 0) end Ring:at(9, world:get(2)) end)
        model:drive(Man, { order = "]] .. order .. [[" }, function(self, world)
          if self.id == 1 then
            Try(self, world:get(2), { keep = true })
            Try(self, world:get(2), { keep = false })
            Ring:at(5, self)
            self.saw = Ring:due(self) or -1
            Ring:cancel(self)
            Ring:after(0, self)
          elseif self.id == 3 then
            Wet:after(2, world:cell(0, 0))
            Ring:after(1, self)
            self:die()
          end
        end)
        model:cells(function(cell) if cell.x == 1 then Wet:after(1, cell) end end)
        model:measure("all", function(world)
          local first, second = world:get(1), world:get(2)
          assert(second.late == 7)
          return ("%s %s %s %s %s %s"):format(first.saw > 0 and first.saw or nil, Ring:due(first),
            Wet:due(world:cell(0, 0)), Ring:due(second), Ring:due(nil), Wet:due(world:cell(1, 0)))
        end)]])
      assert.equal(expected, support.open(source, { backend = "lua" }):step():measure("all"))
    end
  end)

  describe("in a changed model", function()
    local SOURCE = support.model([[
      local Man = model:kind("man", { capacity = 9 })
      local G = model:globals({ sum = "f64" })
      local Pay = model:event("pay", { target = Man, args = { n = "u8" } })
      model:on(Pay, function(world, _, args) G.sum = G.sum + args.n end)
      model:setup(function(world) for i = 4, 1, -1 do Pay:at(i + 0.5, world:spawn(Man), { n = 2 ^ i }) end end)
      model:measure("sum", function() return G.sum end)]])
    local path
    local function start()
      path = support.model_file(SOURCE)
      return support.open_file(path, { backend = "lua" }):step(2)
    end
    local function reload(world, ...)
      local source, edits = SOURCE, { ... }
      for i = 1, #edits, 2 do
        source = source:gsub(edits[i], edits[i + 1])
      end
      support.write(path, source)
      return (select(2, world:reload()))
    end

    it("keep their arguments by name, and rewind", function()
      local world = start()
      assert.is_nil(reload(world, 'n = "u8"', 'a = "bool", n = "f64"'))
      local hash = world:step(3):hash()
      assert.equal(30, world:measure("sum"))
      assert.equal(6, world:rewind(2):measure("sum"))
      assert.equal(hash, world:step(2):hash())
    end)

    it("are dropped with a word, and come back unless their time has passed", function()
      for dropped, edits in pairs({
        ["event pay"] = { "local Pay.-end%)", "" },
        ["pay.n"] = { 'n = "u8"', 'm = "u8"', "args.n", "args.m" },
      }) do
        local world = start()
        assert.equal(dropped, reload(world, unpack(edits)))
        world:step()
        assert.is_nil((reload(world) or ""):match("event"))
        assert.equal(2 + 8 + 16, world:step(2):measure("sum"))
      end
      assert.equal("event pay", reload(start(), "target = Man", 'target = "world"'))
    end)

    it("must fit its capacity and its types", function()
      support.raises('"pay" has 3 pending, more than its capacity of 2', reload, start(), "Man,", "Man, capacity = 2,")
      support.raises("4 does not fit pay.n", reload, start(), '"u8"', '"bool"')
    end)

    it("are listed in a save, which is refused if they are out of order", function()
      local file = support.folder() .. "/world.save"
      start():save(file)
      assert.matches("format version 3.*event pay +3 pending +n: u8", support.formic({ "inspect", file }).stdout)
      local listed = support.formic({ "inspect", file, "--events", "pay" }).stdout
      assert.equal("time,target,n\n2.5,3,4\n3.5,2,8\n4.5,1,16\n", listed)
      local ffi, engine = require("ffi"), Engine.open({ path = path, backend = "lua" })
      local function bytes(time)
        return ffi.string(ffi.new("double[1]", time), 8)
      end
      local save = saves.to_string(engine)
      local at = assert(save:find(bytes(2.5), 1, true))
      for time, fault in pairs({ [9] = "times out of order", [-1] = "a time in the past" }) do
        local changed = ffi.new("char[?]", #save + 1, save:sub(1, at - 1) .. bytes(time) .. save:sub(at + 8))
        require("formic.base.ffi").fmi_save_seal(changed, #save)
        local _, problem = pcall(saves.from_string, engine, ffi.string(changed, #save))
        assert.matches('event "pay" has ' .. fault, tostring(problem), 1, true)
      end
      engine:close()
    end)
  end)

  describe("refuse", function()
    local HEAD = [[local Man = model:kind("man", { capacity = 2, state = { age = "u8" } }) ]]
      .. [[local Ring = model:event("ring", { target = Man, args = { n = "u8" }, capacity = 2 }) ]]
      .. [[local Tick = model:event("tick", { target = "world" }) model:on(Tick, function() end) ]]
      .. [[model:setup(function(world) Ring:at(1.25, world:spawn(Man), { n = 7 }) end) ]]
    local function run(source)
      return support.open(support.model(source), { backend = "lua", threads = 1 }):step(3):measure("m")
    end

    it("a wrong call, and name the event, its time and the line", function()
      for call, text in pairs({
        ["Ring:at(1, man)"] = 'the event "ring" cannot be set for 1, which is in the past; the time is now 1.25',
        ["Tick:at(0 / 0)"] = 'the event "tick" cannot be set for nan',
        ["Ring:after(-1e-300)"] = 'the delay of the event "ring" must be 0 or more',
        ["Ring:after(man)"] = "the delay must be a number, got a man",
        ["Ring:cancel(man.id)"] = 'the target of the event "ring" must be a man, got 1; if it is an `id`',
        ["Tick:after(1, {})"] = 'the event "tick" happens to the world, so its target must be nil',
        ["Ring:after(1, man, { m = 1 })"] = 'the event "ring" has no field "m"',
        ["Ring.after(1, man)"] = "call it with a colon",
        ["Ring(man)"] = "schedule it with its `after` or `at`",
        ["for _ = 1, 3 do Ring:after(1, man) end"] = '"ring" passed its capacity of 2 pending; raise `capacity`',
      }) do
        local message = support.raises(text, run, HEAD .. "model:on(Ring, function(world, man)\n" .. call .. " end)")
        assert.matches("^model:2: ", message)
        local event = '(at tick 2)\n  in the event "ring" at time 1.25, for man { id = 1, age = 0 }, with { n = 7 }\n'
        assert.matches(event, message, 1, true)
      end
    end)

    it("a wrong declaration or caller", function()
      local handled = HEAD .. "model:on(Ring, function() end)\n"
      for source, text in pairs({
        [HEAD] = 'model:1: the event "ring" has no handler',
        [handled .. "model:on(Ring, print)"] = 'model:2: the event "ring" is handled twice',
        [HEAD .. '\nmodel:on("ring", print)'] = "give what model:event returned",
        [handled .. 'model:event("x", {})'] = 'model:2: the target of the event "x" must be a kind, "cell" or "world"',
        [handled .. 'model:event("x", { target = "cell" })'] = "model:2: an event on a cell needs a space",
        [handled .. "Tick:after(1)"] = 'model:2: the event "tick" cannot be used while the model loads',
        [handled .. 'model:measure("m", function() Tick:after(1) end)'] = "model:2: after is not allowed in a measure",
        [handled .. "model:drive(Man, function(self)\nRing:after(9, self) end)"] = 'model:3: the event "ring" passed',
        [handled .. "model:drive(Man, function()\nfor _ = 1, 4000 do Tick:cancel() end end)"] = ":2: this layer",
      }) do
        support.raises(text, run, source)
      end
    end)
  end)

  it("that never advance time can be interrupted", function()
    local path = support.model_file(support.model([[local Spin = model:event("spin", { target = "world" })
      model:setup(function() Spin:at(0.5) end)
      model:on(Spin, function() Spin:after(0) end)
      model:measure("ready", function() assert(io.open("ready", "w")):close() end)]]))
    for _, backend in ipairs({ "lua", "native" }) do
      local script = "timeout -s KILL 60 %s run %s --backend %s & until [ -e ready ]; do sleep 0.02; done; sleep 0.3; "
        .. "kill -TERM $!; wait $!"
      local result = support.shell(script:format(support.program, path, backend), { cwd = support.folder() })
      assert.matches('interrupted %(at tick 1%)\n  in the event "spin" at time 0.5', result.stderr)
    end
  end)

  it("give the same states when compiled, wholly or in part, and beside a device", function()
    local generate = require("spec.random_events")
    local function same(seed, backend, options)
      local source, heap_bytes = generate(seed, options)
      local expected = compare.trace(source, { backend = "lua", ticks = 5, watched = not options })
      local run = { backend = backend, ticks = 5, threads = 3, watched = not options }
      local actual, refusals = compare.with_heap(heap_bytes, compare.trace, source, run)
      assert.same({ unpack(expected) }, { unpack(actual) })
      assert.is_true(#actual > 3)
      return refusals, actual
    end
    local refusals, trace = same(10, "native")
    assert.same({}, refusals)
    assert.is_string(trace.bail_outs[1])
    assert.matches("`io.write`", table.concat((same(5, "native", { mixed = true }))), 1, true)
    assert.same({}, (same(5, "opencl", { together = true })))
  end)
end)
