require("formic")
local headings = require("formic.formats.headings")

local function each_pair(list, expected)
  for heading, name in list:gmatch("%s*([^=,]+)=([%w_]+)") do
    assert.equal(expected, headings.misspelt({ heading }, { name }) ~= nil, heading .. " beside " .. name)
  end
end

describe("an unused column", function()
  it("is a misspelling if a slip of the hand or the ear makes it of a name", function()
    each_pair(
      [[welth=wealth, Rate =rate, ages=age, aeg=age, agee=age, ag=age, agr=age, rat=rate, rtae=rate, sise=size,
      ewalth=wealth, wwealth=wealth, ealth=wealth, wea1th=wealth, colour=color, cities=city, classes=class, âge=age,
      birth-rate=birth_rate, birthRate=birth_rate, birth.rte=birth_rate, brithrate=birth_rate, age (years)=age,
      neighbours=neighbor, tolerence=tolerance, birt74=bir74, MEDIAN_INC=median_income, X_=x]],
      true
    )
  end)

  it("is none if it is another word, or another of a series", function()
    each_pair(
      [[nempty=empty, empty=nempty, bir79=bir74, name=age, wage=age, age=wage, date=rate, race=rate, note=rate,
      site=size, health=wealth, weight=height, z=x, vy=vx, ix=id, xy=x, lon=lat, set=sex, ratio=rate,
      status=state, home_y=home_x,
      min_speed=max_speed, death_rate=birth_rate, females=males, pop2020=pop2010, Unnamed: 0=name, 年齢=age,
      population=population_change, nwbir74=bir74, emigration=immigration]],
      false
    )
  end)

  it("is named with the nearest of the names that have no column", function()
    assert.same({ "speeds", "speed" }, { headings.misspelt({ "note", "speeds" }, { "age", "speed_st", "speed" }) })
    assert.same({}, { headings.misspelt({ "ages" }, { "wealth" }) })
  end)
end)
