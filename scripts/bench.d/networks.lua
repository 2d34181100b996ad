-- Networks, against plain C over compressed rows.
local timing = require("scripts.timing")

local PEOPLE, CONTACTS = 1000000, 20

-- A case makes two others, as in the example, and the outbreak is over in this many ticks.
local CHANCE, TICKS = 0.1, 24

local function outbreak()
  local set = ("people=%d contacts=%d chance=%s"):format(PEOPLE, CONTACTS, CHANCE)
  local options = ("--backend native --ticks %d --every 1000"):format(TICKS)
  local run = timing.command("outbreak", set, options):gsub(" bench ", " run ") .. " --threads "
  local arguments = table.concat({ PEOPLE, CONTACTS, CHANCE, TICKS }, " ")
  local plain = timing.plain_c("scripts/bench.d/baselines/outbreak.c", arguments)
  local ratio, ms, c_ms = timing.ratio(timing.profiled(run .. 1, 1), plain)
  local detail = ("at best %.2f ms a tick, C %.2f ms: %.2fx"):format(ms / TICKS, c_ms / TICKS, ms / c_ms)
  timing.report("outbreak, time over C", ratio, "<= 1.3", detail)
  timing.second_thread("outbreak", run, TICKS, ">= 1.7")
end

return function()
  outbreak()
end
