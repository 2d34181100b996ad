-- The rows of types, verbs and spaces, and what follows from them.
local support = require("spec.support")

local callers = require("formic.language.callers")
local sorts = require("formic.language.parameters")
local spaces = require("formic.language.spaces")
local types = require("formic.language.types")
local verbs = require("formic.language.verbs")

describe("the verbs' rows", function()
  after_each(support.close_worlds)

  for path, update in pairs(require("scripts.reference")) do
    it("are what " .. path .. " says", function()
      local present = support.read(path)
      assert.is_true(update(present) == present, "it is stale: run scripts/build, then scripts/write-reference")
    end)
  end

  it("name only classes of callers and sorts of parameter that there are", function()
    for _, verb in ipairs(verbs.list) do
      assert.equal(not verb.deep and verb or nil, verbs.of[verb.of][verb.name])
      assert.is_table(callers.classes[verb.callers], verb.name)
      for _, parameter in ipairs(verb.parameters) do
        assert.is_table(sorts[parameter.sort], verb.name)
      end
    end
  end)

  it("decide which of the world's verbs a measure may call, before any argument is looked at", function()
    local world = support.open(
      support.model([[
        model:space({ width = 4, height = 4 })
        for name in model:params({ names = "" }).names:gmatch("%S+") do
          model:measure(name, function(world) return tostring((select(2, pcall(world[name], world)))) end)
        end]]),
      { backend = "lua", params = { names = "spawn set stop emit paste distances count cell" } }
    )
    for name in ("spawn set stop emit paste distances"):gmatch("%S+") do
      assert.matches(callers.refusal(verbs.of.world[name], "measure"), world:measure(name), 1, true)
    end
    assert.matches("count needs a kind", world:measure("count"))
    assert.matches("two finite numbers", world:measure("cell"))
  end)
end)

describe("the types' rows", function()
  after_each(support.close_worlds)

  it("are listed for the editor", function()
    local alias = '"' .. table.concat(types.declarable, '"|"') .. '"|string[]'
    assert.matches("formic.FieldType " .. alias, support.read("bindings/formic/meta/model.lua"), 1, true)
  end)

  for _, row in ipairs(types.list) do
    if row.numeric and row.low then
      it("agree with the core on the ends of " .. row.name, function()
        local function after_adding(start, amount)
          local model = support.model(
            ([[
            model:space({ width = 1, height = 1, cell = { n = "%s" } })
            model:setup(function(world) world:cell(0, 0).n = %.0f world:add(0, 0, "n", %.0f) end)
            model:measure("n", function(world) return world:cell(0, 0).n end)]]):format(
              row.name,
              start,
              amount
            )
          )
          local ok, world = pcall(support.open, model, { backend = "lua", threads = 1 })
          return ok and world:measure("n")
        end
        assert.equal(row.high, after_adding(row.low, row.high - row.low))
        assert.is_false(after_adding(row.high, 1))
        assert.is_false(after_adding(row.low, -1))
      end)
    end
  end
end)

describe("a square space", function()
  local walled, wrapped =
    spaces.of({ width = 5, height = 3, wrap = false }), spaces.of({ width = 5, height = 3, wrap = true })

  it("numbers its cells row by row", function()
    for index = 0, walled.cells - 1 do
      assert.equal(index, walled.index(walled.coordinates(index)))
    end
    assert.same({ 2, 1 }, { walled.coordinates(7) })
    assert.equal(10, walled.row_end(7))
  end)

  it("joins its edges only if it wraps", function()
    assert.same({ 4, 0 }, { wrapped.locate(-0.5, 3) })
    assert.is_nil((walled.locate(-0.5, 3)))
    assert.same({ -1, 1 }, { wrapped.short_way(4, -2) })
    assert.same({ 4, -2 }, { walled.short_way(4, -2) })
  end)
end)
