-- The `lua` back end against plain C, and on two threads.
local timing = require("scripts.timing")

return function()
  timing.against_c("lua", function(case)
    return case.size == "large" and (case.model == "flocking" and "<= 1.5" or "<= 6") or nil
  end)
  timing.two_threads("lua", ">= 1.7")
end
