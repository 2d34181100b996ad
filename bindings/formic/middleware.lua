-- Ready-made middleware, for `model:before` and `model:after`. None of it changes the state of a world.
local C = require("formic.base.ffi")
local array_columns = require("formic.formats.array_columns")
local chains = require("formic.runtime.sets.chains")
local check = require("formic.language.check")
local csv = require("formic.formats.csv.writer")
local disk = require("formic.runtime.disk")
local errors = require("formic.language.errors")
local ffi = require("ffi")
local handles = require("formic.language.handles")
local paths = require("formic.files.paths")
local session = require("formic.language.session")
local status = require("formic.base.status")
local wording = require("formic.base.wording")

require("formic.base.headers")("src/engine/threads.h")

local middleware = {}

local LONGEST_WAIT, LONGEST_NAP = 3600, 0.01

---Ticks that a rewind or a recovery repeats have been waited for and written already.
---@return boolean
local function replaying()
  return session.world.replaying ~= 0
end

---@param func function
---@param resumed? fun(world: any)
---@return function func
local function observer(func, resumed)
  session.observers[func] = resumed or function() end
  return func
end

---Gives up at an interrupt, which then ends the tick.
---@param time number
local function sleep_until(time)
  local halt = ffi.cast("int32_t *", session.halt)
  while not replaying() and halt[0] == 0 and C.fmi_now() < time do
    C.fmi_sleep(math.max(0, math.min(time - C.fmi_now(), LONGEST_NAP)))
  end
end

---Waits in every tick.
---@param seconds number
---@return function
function middleware.delay(seconds)
  check.between(seconds, 0, LONGEST_WAIT, "the seconds of middleware.delay")
  return observer(function()
    sleep_until(C.fmi_now() + seconds)
  end)
end

---Waits for as long as it takes to keep ticks `seconds` apart.
---@param seconds number
---@return function
function middleware.minimum_tick_time(seconds)
  check.between(seconds, 0, LONGEST_WAIT, "the seconds of middleware.minimum_tick_time")
  return observer(function(_, private)
    sleep_until((private.last or C.fmi_now()) + seconds)
    private.last = C.fmi_now()
  end)
end

---@param path any
---@param what string
---@return string
local function check_path(path, what)
  if type(path) ~= "string" or path == "" or path:find("%z") then
    errors.fail("%s needs the path of a file first, got %s", what, wording.describe(path))
  end
  return path
end

---A real snapshot can be taken only between ticks. This has the members of one that a scene reads.
---@return table snapshot
local function snapshot()
  local world, kinds, links = session.world, {}, {}
  status.check(C.fmi_channels_fetch(world, status.error))
  for i = 0, world.kind_count + world.link_count - 1 do
    local kind = world.kinds[i]
    kinds[i] = { id = kind.id, x = kind.x, y = kind.y, z = kind.z, flags = kind.flags, table = kind.table }
    kinds[i].count, kinds[i].continuous = kind.used, kind.continuous
  end
  table.move(kinds, world.kind_count, world.kind_count + world.link_count - 1, 0, links)
  return {
    space = world.space,
    tick = world.tick,
    rock = world.rock,
    cell = world.cell,
    fields = world.fields,
    kinds = kinds,
    links = links,
  }
end

---Records the scene as a GIF or a video, which is complete once the world is closed.
---@param path string
---@param options? { every?: integer, fps?: number, pixels?: integer }
---@return function
function middleware.record(path, options)
  local Recorder = require("formic.ui.picture.recorder")
  local complaint = Recorder.check_name(check_path(path, "middleware.record"))
  if complaint then
    errors.fail("middleware.record %s", complaint)
  end
  options = check.options(options == nil and {} or options, { "every", "fps", "pixels" }, "middleware.record")
  local every = check.count(options.every or 1, 1, "`every` of middleware.record")
  local settings = {
    fps = options.fps and check.between(options.fps, 1, 240, "`fps` of middleware.record"),
    pixels = options.pixels and math.floor(check.between(options.pixels, 16, 8192, "`pixels` of middleware.record")),
  }
  local recorder, picture, outline
  return observer(function(world, private)
    outline = outline or require("formic.model.outline")(session.model)
    if not require("formic.ui.picture.sheet").of(outline) then
      local instead = "record its charts with formic run --record"
      errors.fail("%s", require("formic.language.no_space").complaint("middleware.record", instead))
    elseif replaying() or world.tick % every ~= 0 then
      return
    elseif private.started then
      return recorder:add(picture:draw(outline, snapshot()))
    elseif recorder then
      recorder:close()
    end
    -- A finished recording cannot be added to, so after a reload or a load the rest goes in a file of its own.
    local later = world.tick > every and paths.is_file(disk.current(path))
    local name = later and paths.beside(path, ("%d"):format(world.tick)) or path
    local started = Recorder.new(disk.writing(name, "OUTPUT", "middleware.record", { owner = settings }), settings.fps)
    recorder, picture = started, require("formic.ui.picture.picture").new(settings.pixels)
    recorder:add(picture:draw(outline, snapshot()))
    private.started = true
    disk.at_end(function(ending)
      started:close(ending)
    end)
  end)
end

---@param kind any
---@param given any
---@return string[] names
local function logged_fields(kind, given)
  local names = {}
  if not (handles.is(kind, "kind") or handles.is(kind, "link kind")) then
    errors.fail("middleware.log_csv needs a kind or a link kind second, got %s", wording.describe(kind))
  elseif type(given) ~= "table" or #given == 0 then
    errors.fail(
      'middleware.log_csv needs a list of fields third, such as { "x", "y" }, got %s',
      wording.describe(given)
    )
  end
  for _, name in ipairs(given) do
    check.name(name, "each field of middleware.log_csv")
    names[#names + 1] = name ~= "id" and name or nil
  end
  return names
end

---@param kind any
---@param names string[]
---@return formic.TableColumn[] places
local function places_of(kind, names)
  local known, fields = { "x", "y", "refused", unpack(kind._columns.names) }, {}
  if handles.is(kind, "link kind") then
    known = { "from", "to", unpack(kind._columns.names) }
  elseif session.space.depth then
    table.insert(known, 3, "z")
  end
  for i, name in ipairs(names) do
    check.choice(name, known, "a field of middleware.log_csv")
    fields[i] = { name = name }
    for _, column in ipairs(kind._columns.list) do
      fields[i] = column.field.name == name and column.field or fields[i]
    end
  end
  return array_columns.spread(fields)
end

---@param places formic.TableColumn[]
---@return string
local function header_of(places)
  local header = { "tick", "id" }
  for i, place in ipairs(places) do
    header[i + 2] = csv.heading(place.heading)
  end
  return table.concat(header, ",")
end

---@param value any That of a field, or the end of a link.
---@param index? integer
---@param inner? integer
---@return any element Nil beyond the end of a list.
local function value_at(value, index, inner)
  if not index then
    return handles.is(value, "entity") and value.id or value
  elseif index <= #value then
    return value_at(value[index], inner)
  end
  return nil
end

---@param world any
---@param kind any
---@param places formic.TableColumn[]
---@return string
local function rows_of(world, kind, places)
  local rows, row = {}, { csv.value(world.tick) }
  for entity in chains.loop(world:each(kind)) do
    row[2] = csv.value(entity.id)
    for i, place in ipairs(places) do
      row[i + 2] = csv.value(value_at(entity[place.field.name], place.row, place.column))
    end
    rows[#rows + 1] = table.concat(row, ",") .. "\n"
  end
  return table.concat(rows)
end

---Writes a row of `tick`, `id` and the chosen fields for each entity of a kind, or each link of a link kind.
---@param path string
---@param kind any
---@param fields string[]
---@param options? { every?: integer }
---@return function
function middleware.log_csv(path, kind, fields, options)
  check_path(path, "middleware.log_csv")
  local names = logged_fields(kind, fields)
  options = check.options(options == nil and {} or options, { "every" }, "middleware.log_csv")
  local every = check.count(options.every or 1, 1, "`every` of middleware.log_csv")
  local log = require("formic.runtime.tick_log").new(path)
  local places
  local function write(world, private)
    if replaying() or world.tick % every ~= 0 then
      return
    elseif not private.started then
      places = places_of(kind, names)
      log:start(header_of(places), world.tick <= every and 0 or world.tick)
      private.started = true
    end
    log:add(world.tick, rows_of(world, kind, places))
  end
  return observer(write, function(world)
    if world.tick > 0 and world.tick % every == 0 then
      places = places_of(kind, names)
      log:compare(header_of(places), world.tick, rows_of(world, kind, places))
    end
  end)
end

return middleware
