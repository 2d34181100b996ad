-- Ordinary models on `native`, each against the same rules in plain C. FORMIC_BENCH_MODELS names other pairs' folder.
local timing = require("scripts.timing")

return function()
  local ratios, logs, worst = timing.pairs(os.getenv("FORMIC_BENCH_MODELS") or "scripts/bench.d/ordinary", "<= 2"), 0, 0
  for _, ratio in ipairs(ratios) do
    logs, worst = logs + math.log(ratio), math.max(worst, ratio)
  end
  local detail = ("of %d models; the worst is %.2fx"):format(#ratios, worst)
  timing.report("geometric mean", math.exp(logs / #ratios), "<= 1.3", detail)
end
