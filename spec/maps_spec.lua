local formats = require("formic.formats")
local support = require("spec.support")

local FILES = {
  ["room.map"] = "type octile\nheight 3\nwidth 4\nmap\n.@..\n.@..\n....\n",
  ["hill.asc"] = "ncols 4\nnrows 3\nxllcorner 100\nyllcorner 200\ncellsize 5\n1 2 3 4\n5 -9999 7 8\n9 10 11 300.5\n",
  ["glider.rle"] = "x = 3, y = 3\nbo$2bo$3o!",
  ["people.csv"] = "X;Y;Mood;age;ill\n0;1;Glad;30;yes\n2;2;sad;;0\n",
  ["old.csv"] = "x,y,age\n0,0,1\n2,0,300\n",
  ["walled.csv"] = "x,y\n1,0\n",
  ["typo.csv"] = "x,y,agee\n0,0,1\n",
}
local folder = support.folder(FILES)

local function model(space, rest)
  local source = [[local formats, model = require("formic.formats"), require("formic").model("m")
    model:space({ cell = { on = "bool", n = "u8", h = "f32", soil = { "sand", "clay" } }, %s })
    local scent = model:channel("scent")
    local Person = model:kind("person", {capacity = 9, state = { mood = { "sad", "glad" }, age = "u8", ill = "bool" }})
    %s
    return model]]
  return support.write(folder .. "/model.lua", source:format(space, rest or ""))
end

local function setup(space, body)
  return support.open_file(model(space, "model:setup(function(world) " .. body .. " end)"))
end

local function picture(world, field, value)
  local text = ""
  for cell = 0, 11 do
    text = text .. (world:cell(cell % 4, math.floor(cell / 4))[field] == (value or true) and "#" or ".")
    text = text .. (cell % 4 == 3 and " " or "")
  end
  return text
end

describe("maps in a model", function()
  after_each(support.close_worlds)

  it("takes rock and the size of the space from a file beside the model", function()
    assert.equal(".#.. .#.. .... ", picture(setup('rock = "room.map"', ""), "rock"))
    assert.equal(".... .#.. .... ", picture(setup('width = 4, height = 3, rock = "hill.asc"', ""), "rock"))
    formats.write(folder .. "/plan.png", formats.read(folder .. "/room.map"), { black = 1, white = 0 })
    assert.equal(".#.. .#.. .... ", picture(setup('rock = formats.read("plan.png")', ""), "rock"))
  end)

  it("pastes into fields of every sort, around a wrapped edge and past gaps", function()
    local world = setup(
      "width = 4, height = 3, wrap = true",
      [[world:paste("glider.rle", "on", 2, 1); world:paste(formats.read("glider.rle"), "soil")
        world:cell(1, 1).h = 0.5; world:paste("hill.asc", "h")]]
    )
    assert.equal("#.## ...# #... ", picture(world, "on"))
    assert.equal(".#.. ..#. ###. ", picture(world, "soil", "clay"))
    assert.same({ 0.5, 300.5 }, { world:cell(1, 1).h, world:cell(3, 2).h })
  end)

  it("spawns an entity for each row", function()
    local world = setup('rock = "room.map"', 'assert(world:spawn_from(Person, "people.csv") == 2)')
    assert.same({
      { id = 1, x = 0, y = 1, mood = "glad", age = 30, ill = true },
      { id = 2, x = 2, y = 2, mood = "sad", age = 0, ill = false },
    }, world:entities("person"))
  end)

  it("writes fields and channels back, in the place of the raster it read", function()
    local path = model(
      'rock = "room.map"',
      [[model:setup(function(world) world:paste("hill.asc", scent); world:cell(0, 0).h = 0.1 end)
        model:after(function(world) formats.write("scent.asc", world:grid(scent)) end)]]
    )
    local out = support.folder()
    support.succeed(
      { support.program, "run", path, "--ticks", 1, "--grid", "h=h.asc", "--grid", "rock=r.rle" },
      { cwd = out }
    )
    local header = "ncols 4\nnrows 3\nxllcorner 100\nyllcorner 200\ncellsize 5\nNODATA_value -9999\n"
    assert.equal(header .. "1 0 3 4\n5 -9999 7 8\n9 10 11 300.5\n", support.read(folder .. "/scent.asc"))
    assert.equal(header .. "0.1 0 0 0\n0 0 0 0\n0 0 0 0\n", support.read(out .. "/h.asc"))
    assert.equal("x = 4, y = 3\nbo$bo!\n", support.read(out .. "/r.rle"))
  end)

  it("says which line of the model and of the data is at fault", function()
    local top = 'local grid, rows = formats.read("hill.asc"), formats.read("old.csv") '
    for body, message in pairs({
      ['world:paste("glider.rle", "on", 2, 0)'] = "a grid of 3 by 3 cells at 2, 0 does not fit",
      ['world:paste("hill.asc", "n")'] = "300.5 does not fit cell.n",
      ['world:paste("old.csv", "n")'] = "which is a table with a header",
      ['world:paste("hill.asc", "sent")'] = 'did you mean "scent"',
      ['world:paste("none.asc", "n")'] = "cannot read " .. folder .. "/none.asc",
      ['world:spawn_from(Person, "old.csv")'] = "old.csv:3: 300 does not fit person.age",
      ['world:spawn_from(Person, "walled.csv")'] = "walled.csv:2: cannot spawn a person at 1, 0",
      ['world:spawn_from(Person, "typo.csv")'] = 'typo.csv:1: a person has no field "agee"',
      ["grid.width = 1"] = "frozen",
      ["rows[1].x = 1"] = "frozen",
      ['end) model:cells(function() formats.read("hill.asc")'] = "reading a file is not allowed in a cell rule",
      ['end) model:cells(function(_, world) world:paste(grid, "h")'] = "world:paste is not allowed in a cell rule",
    }) do
      local path = model('rock = "room.map"', top .. "model:setup(function(world) " .. body .. " end)")
      local result = support.formic({ "run", path })
      assert.matches("model.lua:5: ", result.stderr, 1, true)
      assert.matches(message, result.stderr, 1, true)
    end
    assert.error_matches(function()
      setup('width = 9, height = 3, rock = "room.map"', "")
    end, "the rock's map is 4 by 3 cells, but the space is 9 by 3")
  end)
end)
