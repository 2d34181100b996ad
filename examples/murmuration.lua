-- Flocking in three dimensions. Each starling steers toward those in sight, away from the closest, and along their way.
-- They start in all directions, and end in nearly one.
local formic = require("formic")

local model = formic.model("murmuration")
local p = model:params({
  size = 60,
  birds = 600,
  vision = { 8, min = 0, max = 30 },
  cohere = { 0.02, min = 0, max = 0.2 },
  separate = { 0.3, min = 0, max = 1 },
  match = { 0.2, min = 0, max = 1 },
})
model:space({ width = p.size, height = p.size, depth = p.size, wrap = true })

local Bird = model:kind("bird", {
  capacity = p.birds,
  continuous = true,
  state = { vx = "f64", vy = "f64", vz = "f64" },
})

function Bird:fly(vx, vy, vz)
  local speed = math.sqrt(vx * vx + vy * vy + vz * vz)
  self.vx, self.vy, self.vz = vx / speed, vy / speed, vz / speed
  self:move(self.vx, self.vy, self.vz)
end

model:setup(function(world)
  for _ = 1, p.birds do
    local bird = world:spawn(Bird, world:uniform(0, p.size), world:uniform(0, p.size), world:uniform(0, p.size))
    bird:fly(world:normal(0, 1), world:normal(0, 1), world:normal(0, 1))
  end
end)

model:drive(Bird, function(self)
  local seen, ax, ay, az = 0, 0, 0, 0
  for other, dx, dy, dz in self:neighbours(Bird, p.vision) do
    local pull = dx * dx + dy * dy + dz * dz < 9 and p.cohere - p.separate or p.cohere
    seen = seen + 1
    ax = ax + pull * dx + p.match * other.vx
    ay = ay + pull * dy + p.match * other.vy
    az = az + pull * dz + p.match * other.vz
  end
  seen = math.max(seen, 1)
  self:fly(self.vx + ax / seen, self.vy + ay / seen, self.vz + az / seen)
end)

model:measure("polarisation", function(world)
  return math.sqrt(world:mean(Bird, "vx") ^ 2 + world:mean(Bird, "vy") ^ 2 + world:mean(Bird, "vz") ^ 2)
end)

model:look({ kinds = { bird = { colour = "white", size = 2 } } })

return model
