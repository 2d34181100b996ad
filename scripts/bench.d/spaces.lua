-- Models on hexagons and in three dimensions on `native`, each against the same rules in plain C.
local timing = require("scripts.timing")

return function()
  timing.pairs("scripts/bench.d/spaces", "<= 1.3")
end
