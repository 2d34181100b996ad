-- Boids in a wrapped cube: each steers toward its neighbours, away from the closest, and along their heading.
local formic = require("formic")

local model = formic.model("cube_flock")
local p = model:params({ size = 120, birds = 10000, vision = 8, cohere = 0.03, separate = 0.015, match = 0.05 })
model:space({ width = p.size, height = p.size, depth = p.size, wrap = true })

local state = { vx = "f64", vy = "f64", vz = "f64", seen = "i32" }
local Bird = model:kind("bird", { capacity = p.birds, continuous = true, state = state })

model:setup(function(world)
  for _ = 1, p.birds do
    local heading = { vx = world:uniform(-1, 1), vy = world:uniform(-1, 1), vz = world:uniform(-1, 1) }
    world:spawn(Bird, world:uniform(0, p.size), world:uniform(0, p.size), world:uniform(0, p.size), heading)
  end
end)

model:drive(Bird, function(self)
  local seen, ax, ay, az = 0, 0, 0, 0
  for other, dx, dy, dz in self:neighbours(Bird, p.vision) do
    local pull = dx * dx + dy * dy + dz * dz < 1 and p.cohere - p.separate or p.cohere
    seen = seen + 1
    ax = ax + pull * dx + p.match * other.vx
    ay = ay + pull * dy + p.match * other.vy
    az = az + pull * dz + p.match * other.vz
  end
  local n = math.max(seen, 1)
  local vx, vy, vz = self.vx + ax / n, self.vy + ay / n, self.vz + az / n
  local speed = math.sqrt(vx * vx + vy * vy + vz * vz)
  self.vx, self.vy, self.vz, self.seen = vx / speed, vy / speed, vz / speed, seen
  self:move(self.vx, self.vy, self.vz)
end)

model:measure("seen", function(world)
  return world:mean(Bird, "seen")
end)

return model
