-- A game with its own loop and job system: hounds track a hare around a wall by its scent.
local field = require("formic.field")

local FRAMES, CHUNKS = 900, 8

-- The level spans 128 x 64 metres around (0, 0), in cells of 2 metres.
local grid = field.grid({
  width = 64,
  height = 32,
  origin_x = -64,
  origin_y = -32,
  cell_size = 2,
  rock = function(column, row)
    return column == 32 and row >= 6 and row < 26
  end,
})
local scent = grid:channel({ evaporate = 0.01, diffuse = 0.8, radius = 1 })
local dropped = scent:batch()

local hare = { x = 40, y = 0 }
local hounds = { { x = -50, y = -9 }, { x = -40, y = 3 }, { x = -55, y = 20 } }

-- Stands in for the game's thread pool: jobs run in no fixed order, and the outcome does not depend on it.
local function run_jobs(count, job)
  local order = {}
  for i = 1, count do
    table.insert(order, math.random(i), i)
  end
  for _, i in ipairs(order) do
    job(i)
  end
end

local function walk(animal, dx, dy)
  local column, row = grid:cell(animal.x + dx, animal.y + dy)
  if column and row and not grid:is_rock(column, row) then
    animal.x, animal.y = animal.x + dx, animal.y + dy
  end
end

local function track(i)
  local hound = hounds[i]
  local dx, dy = scent:gradient(hound.x, hound.y)
  local slope = math.sqrt(dx * dx + dy * dy)
  if slope > 0 then
    walk(hound, 0.3 * dx / slope, 0)
    walk(hound, 0, 0.3 * dy / slope)
  end
end

local function diffuse(chunk)
  scent:step_chunk(chunk, CHUNKS)
end

math.randomseed(os.time())
for frame = 1, FRAMES do
  walk(hare, 0, 0.02)
  dropped:add(hare.x, hare.y, 1)
  run_jobs(#hounds, track)

  scent:apply(dropped)
  run_jobs(CHUNKS, diffuse)
  scent:finish_step()

  if frame % 150 == 0 then
    local furthest = 0
    for _, hound in ipairs(hounds) do
      local dx, dy = hound.x - hare.x, hound.y - hare.y
      furthest = math.max(furthest, math.sqrt(dx * dx + dy * dy))
    end
    print(("frame %d: scent %.3f, the last hound is %.1f m from the hare"):format(frame, scent:total(), furthest))
  end
end
