require("formic")
local compare = require("spec.compare")
local support = require("spec.support")

local HEAD = [[local Person = model:kind("person", { capacity = 50, state = { coins = "i32" } })
model:setup(function(world) world:spawn(Person) world:spawn(Person, { coins = 5 }) end)
model:measure("coins", function(world) return world:sum(Person, "coins") end)
]]
local EARN = "model:drive(Person, function(self, world) self.coins = self.coins + world:random(9) end)\n"
local ADVICE = "needs a space, and the model has none; "

local function model(declarations)
  return support.model(HEAD .. declarations)
end

after_each(support.close_worlds)

describe("a model with no space", function()
  it("has entities without a position, also in errors", function()
    assert.same({ { id = 1, coins = 0 }, { id = 2, coins = 5 } }, support.open(model("")):entities("person"))
    support.fails(model("model:drive(Person, function(self) self.coins = 0.5 end) --!"), "person { id = 1, coins = 0 }")
  end)

  it("is saved, inspected and resumed", function()
    local path, save = support.model_file(model(EARN)), support.folder() .. "/a.save"
    local function hash(...)
      return support.formic({ "run", path, "--hash", "--backend", "lua", ... }).stdout:match("(%x+)\n$")
    end
    hash("--ticks", 3, "--save", save)
    assert.equal(assert(hash("--ticks", 6)), hash("--ticks", 3, "--resume", save))
    assert.matches("space +none", support.formic({ "inspect", save }).stdout)
    assert.matches("^id,coins\n1,", support.formic({ "inspect", save, "--entities", "person" }).stdout)
    assert.matches("has no cells", support.formic({ "inspect", save, "--cells" }).stderr)
    support.write(path, model("model:space({ width = 1, height = 1 })"))
    assert.matches("would gain its space", support.formic({ "run", path, "--resume", save }).stderr)
  end)

  it("is reloaded and rewound", function()
    local path = support.model_file(model(EARN))
    local world = support.open_file(path)
    world:step(2)
    local before = world:hash()
    support.write(path, model("model:drive(Person, function(self) self.coins = 1 end)"))
    world:step(1)
    world:reload()
    world:step(1)
    assert.equal(2, world:measure("coins"))
    world:rewind(2)
    assert.equal(before, world:hash())
    support.raises(ADVICE, world.cell, world, 0, 0)
  end)

  it("spawns from a table", function()
    local folder = support.folder({
      ["model.lua"] = model('model:step(function(world) world:spawn_from(Person, world.tick .. ".csv") end)'),
      ["1.csv"] = "coins\n10\n20\n",
      ["2.csv"] = "x,coins\n0,1\n",
    })
    local world = support.open_file(folder .. "/model.lua", { backend = "lua" })
    world:step(1)
    assert.equal(35, world:measure("coins"))
    world:step(1)
    assert.equal(36, world:measure("coins"))
  end)

  it("has its charts for a picture, and for the frames of a recording", function()
    local path, folder = support.model_file(model(EARN)), support.folder()
    local words = { "run", path, "--ticks", 2, "--backend", "lua", "--png", "a.png", "--plot", "b.png" }
    assert.equal(0, support.formic({ "run", path, "--ticks", 2, "--record", "c.gif" }, { cwd = folder }).status)
    assert.equal(0, support.formic(words, { cwd = folder }).status)
    assert.is_true(support.read(folder .. "/a.png") == support.read(folder .. "/b.png"))
    local frames = require("spec.pictures").frames(folder .. "/c.gif")
    assert.same({ 3, 800 }, { #frames, frames[3].width })
    assert.is_true(frames[3]:find("56b4e9").count > frames[1]:find("56b4e9").count + 100)
  end)

  for _, line in ipairs({
    'model:kind("rock", { capacity = 1, solid = true })',
    'model:kind("bird", { capacity = 1, continuous = true })',
    'model:channel("scent")',
    'model:action("dig", { target = "cell", apply = print })',
    "model:cells(print)",
    'model:brush("Dig", print)',
    'model:look({ cells = "red" })',
    "model:drive(Person, function(self) self.x = 1 end)",
  }) do
    it("refuses " .. line, function()
      support.fails(model(line .. " --!"), ADVICE)
    end)
  end

  it("refuses each use of a position in the same words on every back end", function()
    local lines = {
      "self.coins = self.y",
      "self:move(1, 0)",
      "for _ in self:neighbours4(Person, 1) do end",
      "self.coins = world.width",
      'self.coins = world:sum(Person, "x")',
      "world:cell(0, 0)",
      "world:spawn(Person, 0, 0)",
      "world:spawn(Person, nil, nil, {})",
    }
    local source = "model:step(function(world) local self = world:get(1)\n"
    for n, line in ipairs(lines) do
      source = source .. ("if world.seed == %d then %s end\n"):format(n, line)
    end
    local path = support.model_file(model(source .. "end)"))
    for n in ipairs(lines) do
      local said = support.formic({ "run", path, "--seed", n, "--backend", "lua" }).stderr
      assert.matches(("^formic: [^\n]*:%d: [^\n]*%s"):format(4 + n, ADVICE), said)
      assert.equal(said, support.formic({ "run", path, "--seed", n, "--backend", "native" }).stderr)
    end
  end)

  it("gives one result on random models", function()
    for seed = 1, 2 do
      local difference, refusals = compare.run(require("spec.random_no_space")(seed), "native", 4)
      assert.is_nil(difference)
      assert.same({}, refusals)
    end
  end)
end)
