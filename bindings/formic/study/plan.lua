-- The file that says which study a folder holds, and how far that has come. Only one who has seized it writes this.
--
-- Besides the terms that `plan.terms` gives, it has:
--   roster            the id of the last that was asked for, by which runs/ is numbered
--   journals          how many there were when the last round began
--   forgotten         the failures in the journals up to this one were to be tried again
--   retried           the job that asked for that
--   tables            the names of those that may be in the folder, with a slash after each
--   written, failed   a digest of the command whose tables are complete, and how many of its runs failed
--   format1_roster, format1_journals   see format1.lua
local C = require("formic.base.ffi")
local Roster = require("formic.study.roster")
local contents = require("formic.files.contents")
local ffi = require("ffi")
local pair_files = require("formic.study.pair_files")
local wording = require("formic.base.wording")

local plan = { FORMAT = 2, ADVICE = "choose another --out, or delete that folder" }

local FIXED = "fixed "
local KEPT = "%s holds a sweep made %s, and a run records only what it was asked for. To go on with that study, "
  .. "ask for the same; to record something else, the runs must be made again, in another --out"
local RECORDING = { every = "0", track = "", entities = "" } -- each as it is when not given
local CHANGES = {
  version = "another version of formic",
  model = "a different model file",
  ticks = "--ticks %s",
  save = "another --resume",
}

---@param journals string
---@return table<string, string> stored Empty in a new folder.
function plan.read(journals)
  return pair_files.read(journals .. "/plan")
end

---@param journals string
---@param stored table<string, string>
function plan.write(journals, stored)
  pair_files.write(journals .. "/plan", stored)
end

---@param study formic.Study
---@return table<string, string> terms All that results depend on, apart from parameters, seeds and other files.
function plan.terms(study)
  return {
    version = ffi.string(C.fm_version()),
    model = contents.digest(study.options.source),
    ticks = wording.number(study.ticks),
    every = wording.number(study.every or 0),
    track = study.recorded["--track"] or "",
    entities = study.recorded["--entities"] or "",
    save = study.branch and study.branch.digest or "",
  }
end

---Notes the values that all runs have. The tables do not show them, so those of other values would look alike.
---@param stored table<string, string>
---@param study formic.Study
---@param varied string[]
---@param set table<string, formic.ParamValue>
function plan.fix(stored, study, varied, set)
  for name in pairs(study.params) do
    local values = set[name] ~= nil and set or study.usual
    stored[FIXED .. name] = contents.digest(Roster.spell(values[name]))
  end
  for _, name in ipairs(varied) do
    stored[FIXED .. name] = nil
  end
end

---@param path string The folder's.
---@param change string
function plan.refuse(path, change)
  error(("%s holds a sweep made with %s; %s"):format(path, change, plan.ADVICE), 0)
end

---Raises unless a folder's plan is that of the same study, whatever settings and seeds each asks for.
---@param path string The folder's.
---@param stored table<string, string>
---@param study formic.Study
function plan.check(path, stored, study)
  local terms, fixed = plan.terms(study), {}
  if stored.format ~= "1" and stored.format ~= tostring(plan.FORMAT) then
    plan.refuse(path, CHANGES.version)
  end
  for _, key in ipairs(wording.names(terms)) do
    local was = stored[key] or ""
    if was ~= terms[key] and RECORDING[key] then
      local how = was == RECORDING[key] and "without --" .. key or ("with --%s %s"):format(key, was)
      error(KEPT:format(path, how), 0)
    elseif was ~= terms[key] then
      plan.refuse(path, CHANGES[key]:format(was))
    end
  end
  plan.fix(fixed, study, study.design.names, study.set)
  for _, key in ipairs(wording.names(fixed)) do
    if (stored[key] or fixed[key]) ~= fixed[key] then
      plan.refuse(path, ('other --set values, as for "%s"'):format(key:sub(#FIXED + 1)))
    end
  end
end

return plan
