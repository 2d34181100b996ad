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

---@param model string
---@param set string
---@param ticks integer
---@return fun(): number milliseconds
local function ticks_of(model, set, ticks)
  local options = ("--backend native --threads 1 --ticks %d --every 1000"):format(ticks)
  return timing.profiled(timing.command("networks/" .. model, set, options):gsub(" bench ", " run "), 1)
end

local function rewiring()
  local ticks = 44 -- the holes are closed in every eleventh
  for _, how in ipairs({ "together", "ordered", "middleware" }) do
    local with, without = ticks_of("rewiring", "rewiring=" .. how, ticks), ticks_of("rewiring", "", ticks)
    local ratio, ms, plain_ms = timing.ratio(with, without, 3)
    local detail = ("at best %.2f ms a tick, without %.2f ms"):format(ms / ticks, plain_ms / ticks)
    timing.report(("rewiring 1%%, %s, time over none"):format(how), ratio, "<= 2", detail)
  end
end

local function hub()
  local edits = 4000000
  local ratio, ms, small_ms = timing.ratio(ticks_of("hub", "", 2), ticks_of("hub", "spokes=10000", 200), 3)
  local detail = ("at best %.0f ns an edit, and %.0f ns"):format(1e6 * ms / edits, 1e6 * small_ms / edits)
  timing.report("a hub of a million, time over one of 10,000", ratio, nil, detail)
end

local function memory()
  local info = timing.output("build/formic info scripts/bench.d/networks/rewiring.lua --backend lua")
  local each = tonumber(info:match("\n  links +%S+ %S+ +(%d+) bytes")) / tonumber(info:match("contact +up to (%d+)"))
  timing.report("bytes for a link, over 40", each / 40, "<= 1", ("%.1f bytes"):format(each))
end

return function()
  outbreak()
  rewiring()
  hub()
  memory()
end
