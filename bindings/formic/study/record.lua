-- What is kept of a run: a list of cells, spelled as in CSV. First come its rows, each of them a tick, the measures,
-- and four figures for each tracked measure. Then come the word `stopped`, if the model stopped the run, and a cell
-- for each kind whose entities were stored. Only a row begins with a digit.
local TableFile = require("formic.study.table_file")
local csv = require("formic.formats.csv.writer")
local statistics = require("formic.study.statistics")

local record = {}

local STOPPED, FIGURES = "stopped", { "_min", "_max", "_mean", "_peak_tick" }
local NUMBERS = { ["true"] = 1, ["false"] = 0, Inf = math.huge, ["-Inf"] = -math.huge }
local COUNTS = { [true] = 1, [false] = 0 }

---What a measure has been so far.
---@class formic.Track
---@field place integer The measure's, in the model.
---@field sample? formic.Sample
---@field least? number
---@field greatest? number
---@field peak_tick? integer The first at which it was greatest.

---@param study formic.Study
---@return string[] headings Of results.csv.
---@return string[] names Those of them that a row's cells have, after its tick.
function record.headings(study)
  local added = {}
  for _, measure in ipairs(study.track) do
    for _, suffix in ipairs(FIGURES) do
      added[#added + 1] = measure .. suffix
    end
  end
  added[#added + 1] = STOPPED
  local headings = TableFile.headings(study.design, { "seed", "tick", unpack(study.measures) }, added)
  return headings, { unpack(headings, #headings - #added - #study.measures + 1, #headings - 1) }
end

---@param study formic.Study
---@return formic.Track[]
local function start_tracks(study)
  local tracks = {}
  for i, name in ipairs(study.track) do
    tracks[i] = { place = require("formic.model.params").place_among(study.measures, name) }
  end
  return tracks
end

---@param track formic.Track
---@param tick integer
---@param value number|string|boolean|nil
local function follow(track, tick, value)
  value = COUNTS[value] or value
  if type(value) == "number" and value == value then
    track.sample, track.least = statistics.add(track.sample, value), math.min(track.least or value, value)
    if not track.greatest or value > track.greatest then
      track.greatest, track.peak_tick = value, tick
    end
  end
end

---@param cells string[]
---@param track formic.Track
local function add_figures(cells, track)
  local at = #cells
  cells[at + 1], cells[at + 2] = csv.value(track.least), csv.value(track.greatest)
  cells[at + 3], cells[at + 4] = csv.value(track.sample and statistics.mean(track.sample)), csv.value(track.peak_tick)
end

---Runs a world from its present tick to the end.
---@param engine formic.Engine
---@param folder formic.SweepFolder
---@return string[] cells
function record.make(engine, folder)
  local study = folder.study
  local cells, count, tracks = {}, #study.measures, start_tracks(study)
  local last_tick, every = study.first_tick + study.ticks, study.every
  local stores = study.entities[1] and require("formic.study.entity_store").begin_run(folder)
  for tick, last in engine:run_until(last_tick, tracks[1] and 1 or every or math.max(last_tick, 1)) do
    local values = (last or every and (tick == study.first_tick or tick % every == 0)) and engine:measure(1, count)
    for _, track in ipairs(tracks) do
      follow(track, tick, (values or engine:measure(track.place, track.place))[track.place])
    end
    if values then
      local first = #cells + 1
      cells[first] = csv.value(tick)
      for i = 1, count do
        cells[first + i] = csv.value(values[i])
      end
      for _, track in ipairs(tracks) do
        add_figures(cells, track)
      end
      if stores then
        stores.add(engine)
      end
    end
  end
  cells[#cells + 1] = engine:stopped() and STOPPED or nil
  if stores then
    stores.finish(cells)
  end
  return cells
end

---@param study formic.Study
---@param cells string[]
---@return integer width The cells in a row.
---@return integer last Where the last row begins.
---@return boolean stopped A record of format 1 shows it only by ending early.
function record.layout(study, cells)
  local width, filled = 1 + #study.measures + #FIGURES * #study.track, #cells - #study.entities
  local marked = cells[filled] == STOPPED
  local last = filled - (marked and 1 or 0) - width + 1
  return width, last, marked or tonumber(cells[last]) < study.ticks
end

---@param study formic.Study
---@param cells string[]
---@param place integer That of a kind in `study.entities`.
---@return string address Of its rows, for entity_store.lua.
function record.address(study, cells, place)
  return cells[#cells - #study.entities + place]
end

---@param folder formic.SweepFolder
---@param ok boolean
---@param cells string[]
---@return boolean intact Whether the entities that a run stored are still there. If not, it must be made again.
function record.is_intact(folder, ok, cells)
  for place in ipairs(ok and folder.study.entities or {}) do
    local address = record.address(folder.study, cells, place)
    if not require("formic.study.entity_store").read(folder, address, function() end) then
      return false
    end
  end
  return true
end

---@param cell string
---@return number? value Booleans count as 1 and 0. Text, nil and NaN give nil.
function record.number(cell)
  local value = NUMBERS[cell] or tonumber(cell)
  return value == value and value or nil
end

return record
