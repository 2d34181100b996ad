-- Warm particles in a box, as a pipeline that `--backend opencl` splits between the CPU and a device.
-- The layers that name a back end stay where they are put; the physics goes wherever the run is told.
local formic = require("formic")

local model = formic.model("particles")
local p = model:params({ size = 100, particles = 4000, stiffness = 0.2, lift = 0.004, drag = 0.05 })
local BURNER, SIDE = math.floor(p.size / 2), math.ceil(p.size / 10)
model:space({ width = p.size, height = p.size })

local heat = model:channel("heat", { diffuse = 0.8, evaporate = 0.01 })
local Particle = model:kind("particle", {
  capacity = p.particles,
  continuous = true,
  state = { mood = { "sinking", "rising" }, warmth = "f32", vx = "f32", vy = "f32" },
})

model:setup(function(world)
  for _ = 1, p.particles do
    world:spawn(Particle, world:uniform(0, p.size), world:uniform(0, p.size))
  end
end)

-- Environment, on the CPU: a burner on the floor.
model:before({ backend = "lua" }, function()
  for x = BURNER - SIDE, BURNER + SIDE do
    heat:deposit(x, p.size - 1, 4)
  end
end)

-- Decisions, on the CPU. Only `warmth` comes down from the device, and only `mood` goes back.
model:drive(Particle, { backend = "lua" }, function(self, world)
  if self.warmth > 1 then
    self.mood = "rising"
  elseif world:random() > 50 * self.warmth then
    self.mood = "sinking"
  end
end)

local function bounced(at, speed)
  return (at + speed < 0 or at + speed >= p.size) and -0.5 * speed or speed
end

-- Spatial queries and physics: neighbours push each other apart.
model:drive(Particle, function(self)
  local ax, ay = 0, self.mood == "rising" and -p.lift or p.lift
  for _, dx, dy in self:neighbours(Particle, 1.5) do
    local distance = math.max(math.sqrt(dx * dx + dy * dy), 0.01)
    local push = p.stiffness * (1.5 - distance) / distance
    ax, ay = ax - push * dx, ay - push * dy
  end
  self.vx = bounced(self.x, (self.vx + ax) * (1 - p.drag))
  self.vy = bounced(self.y, (self.vy + ay) * (1 - p.drag))
  self.warmth = 0.99 * self.warmth + 0.01 * heat:sample(self.x, self.y)
  self:move(self.vx, self.vy)
end)

model:diffuse()

model:measure("rising", function(world)
  return world:count(Particle, "mood", "rising")
end)
model:measure("warmth", function(world)
  return world:mean(Particle, "warmth")
end)

return model
