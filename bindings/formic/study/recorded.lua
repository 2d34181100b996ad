-- Checks what a sweep is asked to keep of its runs, besides the measures.
local wording = require("formic.base.wording")

---@param option string
---@param what string
---@param given string[] Each is a name, or several with commas between.
---@param known string[]
---@return string[] names In the model's order, and each once.
local function choose(option, what, given, known)
  local is_known, wanted, names = {}, {}, {}
  for _, name in ipairs(known) do
    is_known[name] = true
  end
  for _, word in ipairs(given) do
    wanted[word] = true
    for name in (is_known[word] and "" or word .. ","):gmatch("%s*([^,]-)%s*,") do
      if not is_known[name] then
        error(('%s: the model has no %s "%s"; %s'):format(option, what, name, wording.suggest(name, known)), 0)
      end
      wanted[name] = true
    end
  end
  for _, name in ipairs(known) do
    names[#names + 1] = wanted[name] and name or nil
  end
  return names
end

---Sets a study's `track`, `entities`, `recorded` and `tables`.
---@param study formic.Study
---@param arguments formic.StudyOptions
---@param outline formic.Outline
return function(study, arguments, outline)
  local kinds = {}
  for i, kind in ipairs(outline.kinds) do
    kinds[i] = kind.name
  end
  study.track = choose("--track", "measure", arguments.track, outline.measures)
  study.entities = choose("--entities", "kind", arguments.entities, kinds)
  study.recorded = {
    ["--track"] = study.track[1] and table.concat(study.track, ","),
    ["--entities"] = study.entities[1] and table.concat(study.entities, ","),
  }
  study.tables = { "failures.csv", "summary.csv", "results.csv", study.design.sample and "problem.json" }
  for _, kind in ipairs(study.entities) do
    table.insert(study.tables, require("formic.study.entity_table").name(kind))
  end
end
