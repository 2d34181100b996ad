-- One server and a queue, in continuous time. With arrivals at 0.8 and service at 1, a visit takes
-- 1 / (1 - 0.8) = 5 on average.
local formic = require("formic")

local model = formic.model("queue")
local p = model:params({ arrivals = 0.8, service = 1 })

local Customer = model:kind("customer", { capacity = 1000, state = { came = "f64" } })
local shop = model:globals({ line = formic.list("id", Customer.capacity), served = "u32", spent = "f64" })
local Arrive = model:event("arrive", { target = "world" })
local Leave = model:event("leave", { target = Customer })

local function serve(world)
  Leave:after(world:exponential(1 / p.service), world:get(shop.line[1]))
end

model:setup(function()
  Arrive:after(0)
end)

model:on(Arrive, function(world)
  shop.line:push(world:spawn(Customer, { came = world.time }))
  if #shop.line == 1 then
    serve(world)
  end
  Arrive:after(world:exponential(1 / p.arrivals))
end)

model:on(Leave, function(world, customer)
  shop.served, shop.spent = shop.served + 1, shop.spent + world.time - customer.came
  shop.line:shift()
  customer:die()
  if #shop.line > 0 then
    serve(world)
  end
end)

model:measure("waiting", function()
  return #shop.line
end)
model:measure("visit", function()
  return shop.spent / shop.served
end)

return model
