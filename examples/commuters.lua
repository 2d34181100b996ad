-- The morning rush in a made-up town, where most live west of the river and work east of it. A tick is 5 seconds.
-- Cars slow down as they crowd towards a corner, so the three bridges jam. The informed set out on the quickest way,
-- and the others on the shortest.
local formats = require("formic.formats")
local formic = require("formic")

local model = formic.model("commuters")
local p = model:params({
  speed = { 11, min = 5, max = 15, step = 0.1, help = "on an empty street, in metres a second" },
  spread = { 10, min = 1, max = 30, step = 1, help = "the minutes over which people set out" },
  informed = { 0.2, min = 0, max = 1, help = "the share who know where the jams are" },
  closed = { "none", choices = { "none", "North Bridge", "Middle Bridge", "South Bridge" } },
})
local TICK, CROWD = 5, 5 -- seconds; and the cars before a corner that halve the speed

local districts = formats.read("data/districts.geojson")
model:space({ map = districts, cell_size = 10, cell = { district = "u8" } })

local District = model:kind("district", { capacity = #districts, continuous = true, state = { jobs = "u16" } })
local Corner = model:kind("corner", { capacity = 200, continuous = true, state = { speed = "f32", cars = "u16" } })
local Street = model:link("street", {
  from = Corner,
  directed = true,
  capacity = 600,
  state = { length = "f32", seconds = "f32" },
})
local Commuter = model:kind("commuter", {
  capacity = 1000,
  continuous = true,
  state = {
    at = { "home", "road", "work" },
    leaves = "u16",
    office = "id",
    minutes = "f32",
    way = formic.list("id", 60),
  },
})

model:setup(function(world)
  world:paint(districts, "district")
  world:spawn_from(District, districts)
  world:link_from(Street, "data/streets.geojson", {
    where = function(street)
      return street.name ~= p.closed
    end,
  })
  for _, district in ipairs(districts) do
    for _ = 1, district.residents do
      local commuter = world:spawn(Commuter, world:random_point(district))
      commuter.office = world:each(District):pick("jobs"):neighbours(Corner, 40):pick().id
      commuter.leaves = math.floor(world:random() * p.spread * 60 / TICK)
    end
  end
end)

model:drive(Corner, function(self)
  self.speed, self.cars = p.speed / (1 + self.cars / CROWD), 0
end)

model:drive(Street, function(street)
  street.seconds = street.length / street.to.speed
end)

model:drive(Commuter, { order = "ordered" }, function(self, world)
  if self.at == "home" and world.tick > self.leaves then
    local start, weight = self:nearest(Corner, 60), world:chance(p.informed) and "seconds" or "length"
    local _, steps = world:route(Street, start, world:get(self.office), weight)
    self:move_to(start.x, start.y)
    self.at, self.way = "road", steps
  end
  if self.at == "road" and #self.way == 0 then
    self.at = "work"
  elseif self.at == "road" then
    local ahead = world:get(self.way[1])
    ahead.cars, self.minutes = ahead.cars + 1, self.minutes + TICK / 60
    self:travel(self.way, ahead.speed * TICK / world.cell_size)
  end
end)

model:after(function(world)
  if world:count(Commuter, "at", "work") == world:count(Commuter) then
    world:stop()
  end
end)

model:measure("driving", function(world)
  return world:count(Commuter, "at", "road")
end)
model:measure("minutes", function(world)
  return world:mean(Commuter, "minutes")
end)

model:look({ kinds = { district = false, corner = false, commuter = { field = "at", size = 1.5 } } })

return model
