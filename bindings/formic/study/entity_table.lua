-- Joins the entities that the runs have stored into one table for a kind, a block at a time.
local TableFile = require("formic.study.table_file")
local entity_store = require("formic.study.entity_store")
local record = require("formic.study.record")

local entity_table = {}

---@param kind string
---@return string name Of its file.
function entity_table.name(kind)
  return ("entities-%s.csv"):format((kind:gsub("[^%w_.\128-\255-]", "_")))
end

---@param block string
---@return string[]
local function items_of(block)
  local items = {}
  for item in block:gmatch("(%Z*)%z") do
    items[#items + 1] = item
  end
  return items
end

---Adds the headings that are new, each after the one that it follows, so that the elements of an array stay together.
---@param all string[]
---@param headings string[]
---@return string[]
local function merge(all, headings)
  local known, followers, previous = {}, {}, nil
  for _, name in ipairs(all) do
    known[name] = true
  end
  for _, name in ipairs(headings) do
    if known[name] then
      previous = name
    else
      followers[previous or true] = followers[previous or true] or {}
      table.insert(followers[previous or true], name)
    end
  end
  local merged = followers[true] or {}
  for _, name in ipairs(all) do
    merged[#merged + 1] = name
    table.move(followers[name] or {}, 1, #(followers[name] or {}), #merged + 1, merged)
  end
  return merged
end

---@param headings string[] Those of one run.
---@param all string[]
---@return fun(row: string): string spread Gives a row an empty cell for each column that the run lacks.
local function spreader(headings, all)
  local places = {}
  for place, name in ipairs(headings) do
    places[name] = place + 1 -- the tick is first
  end
  return function(row)
    local cells, open = {}, false
    for piece in (row .. ","):gmatch("([^,]*),") do
      cells[#cells + (open and 0 or 1)] = open and cells[#cells] .. "," .. piece or piece
      open = open ~= (select(2, piece:gsub('"', "")) % 2 == 1)
    end
    local spread = { cells[1] }
    for place, name in ipairs(all) do
      spread[place + 1] = cells[places[name]] or ""
    end
    return table.concat(spread, ",")
  end
end

---@param folder formic.SweepFolder
---@param fetch formic.Fetch
---@param place integer That of the kind in `study.entities`.
function entity_table.write(folder, fetch, place)
  local study = folder.study
  ---@param visit fun(setting: integer, seed: integer): fun(block: string): boolean?
  local function each_run(visit)
    for run = 0, study.runs - 1 do
      local ok, cells = fetch(run)
      local take = visit(math.floor(run / study.seeds), study.first_seed + run % study.seeds)
      if ok and not entity_store.read(folder, record.address(study, cells, place), take) then
        error(("the entities in %s changed while they were read; run the command again"):format(folder.journals), 0)
      end
    end
  end

  -- A parameter may set the length of an array, so settings can differ in their columns.
  local all, latest = {}, nil
  local function note_headings(block)
    all, latest = block == latest and all or merge(all, items_of(block)), block
    return true
  end
  each_run(function()
    return note_headings
  end)

  local headings, whole = TableFile.headings(study.design, { "seed", "tick" }, all), table.concat(all, "\0") .. "\0"
  local file = TableFile.open(folder.path .. "/" .. entity_table.name(study.entities[place]), headings)
  each_run(function(setting, seed)
    local prefix, spread, first = ("%s%.0f,"):format(TableFile.prefix(study.design, setting), seed), nil, true
    return function(block)
      if first then
        spread, first = block ~= whole and spreader(items_of(block), all), false
        return
      end
      local rows = items_of(block)
      for i, row in ipairs(rows) do
        rows[i] = spread and spread(row) or row
      end
      file:put(prefix .. table.concat(rows, "\n" .. prefix))
    end
  end)
  file:finish(true)
end

return entity_table
