-- Takes over a folder of format 1. Its plan has only a digest of the design, by which its journals number their runs,
-- so the settings come from its manifest: the same words may be read otherwise today. Nothing that format 1 wrote is
-- changed before the new plan is there.
local Design = require("formic.study.design")
local Journal = require("formic.study.journal")
local Roster = require("formic.study.roster")
local appends = require("formic.study.appends")
local contents = require("formic.files.contents")
local csv = require("formic.formats.csv.writer")
local folders = require("formic.files.folders")
local paths = require("formic.files.paths")
local plan = require("formic.study.plan")
local run_folders = require("formic.study.run_folders")
local wording = require("formic.base.wording")

local ESCAPED = { n = "\n", t = "\t" }
local WORDS = { ["true"] = true, ["false"] = false }

---Reads JSON as formats/json.lua lays it out.
---@param text string
---@param at integer
---@return any value, integer at
local function decode(text, at)
  local opening
  opening, at = text:match("^[%s,:]*(.)()", at)
  if opening == '"' then
    local pieces = {}
    while true do
      local plain, mark, after = text:match('^([^"\\]*)(.)()', at)
      pieces[#pieces + 1] = plain
      if mark == '"' then
        return table.concat(pieces), after
      end
      local code, letter = text:match("^u00(%x%x)", after), text:sub(after, after)
      pieces[#pieces + 1] = code and string.char(tonumber(code, 16)) or ESCAPED[letter] or letter
      at = after + (code and 5 or 1)
    end
  elseif opening == "[" or opening == "{" then
    local items = {}
    while not text:find("^%s*[%]}]", at) do
      local key = #items + 1
      if opening == "{" then
        key, at = decode(text, at)
      end
      items[key], at = decode(text, at)
    end
    return items, text:match("^%s*.()", at)
  end
  local word, after = text:match("^([^%s,%]}]+)()", at - 1)
  return tonumber(word) or WORDS[word], after
end

---@param folder formic.SweepFolder
---@return formic.Design design, table<string, formic.ParamValue> set
local function read_manifest(folder)
  local manifest, params = decode(contents.load(folder.path .. "/manifest.json"), 1), folder.study.params
  ---@param name string
  ---@param value any
  ---@return formic.ParamValue
  local function typed(name, value) -- an infinite number is written as text
    return params[name] and type(params[name].default) == "number" and tonumber(value) or value
  end
  local design, set = setmetatable({ axes = {}, names = {}, count = 1 }, Design), {}
  for i, axis in ipairs(manifest.varied) do
    design.axes[i], design.count = { names = axis.names, rows = {} }, design.count * #axis.values
    table.move(axis.names, 1, #axis.names, #design.names + 1, design.names)
    for row, values in ipairs(axis.values) do
      for place, name in ipairs(axis.names) do
        values[place] = typed(name, values[place])
      end
      design.axes[i].rows[row] = { values = values }
    end
  end
  for i, word in ipairs(manifest.command) do
    if word == "--set" then
      local name = manifest.command[i + 1]:match("^[^=]*")
      set[name] = typed(name, manifest.fixed[name])
    end
  end
  return design, set
end

---@param value formic.ParamValue
---@return string cell As format 1 spelled it, with no second apostrophe before a formula.
local function spell(value)
  return (
    csv.value(value):gsub("^\"''", type(value) == "string" and value:find("^'+%s*[=+%-@\t\r\n]") and "\"'" or "%0")
  )
end

---@param stored table<string, string>
---@param design formic.Design
---@param set table<string, formic.ParamValue>
---@return boolean
local function matches(stored, design, set)
  local lines = {}
  for i, name in ipairs(wording.names(set)) do
    lines[i] = name .. "=" .. spell(set[name])
  end
  return design:digest(spell) == stored.design and contents.digest(table.concat(lines, "\n")) == stored.set
end

---@param folder formic.SweepFolder
---@param roster formic.Roster
local function convert_appends(folder, roster)
  local lines, old = {}, folder.journals .. "/appends"
  if paths.is_file(old) then
    for line in io.lines(old) do
      local name, rest = line:match("^(%S*)(.*)")
      local run = run_folders.number(roster, name)
      lines[#lines + 1] = (run and roster:name(run) or "") .. rest .. "\n"
    end
    folders.make(appends.parent(folder.journals))
    contents.replace(appends.parent(folder.journals) .. "/0", table.concat(lines))
  end
end

---Gives the folder a plan of today's format, or raises and changes nothing.
---@param folder formic.SweepFolder
---@param stored table<string, string>
---@return table<string, string> stored
return function(folder, stored)
  local study, known, design, set = folder.study, pcall(read_manifest, folder)
  -- Today's values are the better where they are the same, since a manifest has no negative zero.
  local same = known and design:digest() == study.design:digest() and matches(stored, study.design, study.set)
  if same or not known or not matches(stored, design, set) then
    design, set = study.design, study.set
  end
  if not matches(stored, design, set) then
    plan.refuse(folder.path, "other --vary, --design or --set values, which its manifest.json no longer gives")
  end
  local roster, count = Roster.new(design, set, study.usual, 1, tonumber(stored.seeds) --[[@as integer]]), 0
  while paths.exists(Journal.path_of(folder.journals, count + 1)) do
    count = count + 1
  end
  stored.format, stored.design, stored.set, stored.seeds = tostring(plan.FORMAT), nil, nil, nil
  stored.roster, stored.format1_roster = roster.id, roster.id
  stored.journals, stored.format1_journals = tostring(count), tostring(count)
  stored.tables = "failures.csv/summary.csv/results.csv/"
  plan.fix(stored, study, design.names, set)
  plan.check(folder.path, stored, study)
  roster:store(folder.journals)
  convert_appends(folder, roster)
  folder:write_plan(stored)
  os.remove(folder.journals .. "/ledger")
  os.remove(folder.journals .. "/appends")
  return stored
end
