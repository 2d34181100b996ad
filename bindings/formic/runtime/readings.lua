-- Notes what a model finds in the files that it reads, and gives it the same again when the past is repeated. The
-- other end is engine/readings.lua. Reads are numbered; those of measures change no state, and are left out.
local C = require("formic.base.ffi")
local callers = require("formic.language.callers")
local ffi = require("ffi")
local session = require("formic.language.session")

---What a file held from one read on.
---@class formic.Reading
---@field number integer
---@field tick integer
---@field path string
---@field digest string
---@field variant? string Which layer or band was read, or by which reader.
---@field raw? boolean It was read with `io` or as code, so that its content cannot be kept.

---@class formic.ReadingNews
---@field readings formic.Reading[]
---@field last table<string, integer> The number of each file's latest read.

local readings = {
  ---The reads so far. The host looks at this to see whether there is anything to ask for.
  ---@type any
  count = ffi.new("double[1]"),
  ---A model may look at its own log to see whether that needs a header. Such a file always changes, and is no input.
  ---@type table<string, boolean>
  appended = {},
}

---@type table<string, formic.Reading[]>
local script = {}

---@type formic.ReadingNews
local news = { readings = {}, last = {} }

---@type table<string, formic.Reading> The latest of each file.
local known = {}

---@type table<string, table<string, boolean>> The ways in which that has been read.
local variants = {}

-- Contents stay alive until the host has had the chance to hold them, and those of the top level for good.
local alive = { untold = {}, told = {}, top_level = {} }

local watched, stopped = false, false

---@param count integer
---@param past? formic.Reading[] What the coming reads are to find.
---@param watching? boolean Whether somebody will ask for the news of ticks.
function readings.begin(count, past, watching)
  readings.count[0], script, known, watched = count, {}, {}, watching or false
  news.readings, news.last, alive.untold = {}, {}, {}
  for _, reading in ipairs(past or {}) do
    script[reading.path] = script[reading.path] or {}
    table.insert(script[reading.path], reading)
  end
end

---For a controller, which is no part of the state once it has loaded.
function readings.stop()
  stopped = true
end

---@return formic.ReadingNews
function readings.news()
  local result = news
  news, alive.told, alive.untold = { readings = {}, last = {} }, alive.untold, {}
  return result
end

---@return boolean
local function counted()
  local context = session.context
  return not stopped and (not context or context.mode ~= C.FMI_MEASURE and (watched or session.world.tick == 0))
end

---@param path string
---@return string? digest What the next read must find, if it repeats an earlier one.
function readings.expected(path)
  local list = counted() and script[path] or {}
  local place = #list
  while place > 1 and list[place].number > readings.count[0] + 1 do
    place = place - 1
  end
  -- A top level that made the file after a look for it finds it there when it runs again, and so takes another way.
  while not session.context and list[place] and list[place].raw do
    place = place + 1
  end
  return list[place] and list[place].digest
end

---@param path string
---@param digest string
---@param raw? boolean
---@param variant? string
---@return boolean new Whether the host will hear of it.
function readings.note(path, digest, raw, variant)
  if not counted() then
    return false
  end
  -- How many turns a thread gets is left to chance, so their reads take no number of their own.
  local numbered = not session.context or session.context.mode < C.FMI_MEASURE or callers.is_free(session.context)
  local number, before = readings.count[0] + 1, known[path]
  readings.count[0], news.last[path] = numbered and number or number - 1, number
  if
    not before
    or before.digest ~= digest
    or not raw and not variants[path][variant or ""]
    or raw and not before.raw
    or before.raw and not raw and not session.context
  then
    local tick = session.context and tonumber(session.world.tick) or 0
    known[path] = { number = number, tick = tick, path = path, digest = digest, raw = raw, variant = variant }
    variants[path] = before and before.digest == digest and variants[path] or {}
    variants[path][variant or ""] = true
    table.insert(news.readings, known[path])
  end
  return known[path] ~= before
end

---@param content formic.Content What a new reading found.
function readings.keep(content)
  table.insert(session.context and alive.untold or alive.top_level, content)
end

---@type table<string, { stamp: any, digest: string }>
local digests = {}

---Called before a file is read in any other way than by `formic.formats`.
---@param path string
---@param bytes? string What it held, if the state keeps those and does not read it again.
function readings.raw(path, bytes)
  if session.worker ~= 0 or readings.appended[path] or not counted() then
    return
  elseif bytes then
    readings.note(path, require("formic.files.contents").digest(bytes), true)
    return
  end
  local stamp = C.fmi_file_stamp(path)
  if not digests[path] or digests[path].stamp ~= stamp then
    digests[path] = { stamp = stamp, digest = require("formic.formats.parse_cache").digest(path) }
  end
  readings.note(path, digests[path].digest, true)
end

return readings
