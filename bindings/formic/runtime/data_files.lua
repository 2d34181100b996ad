-- The data files of the model that this Lua state runs.
local C = require("formic.base.ffi")
local callers = require("formic.language.callers")
local contents = require("formic.files.contents")
local disk = require("formic.runtime.disk")
local parse_cache = require("formic.formats.parse_cache")
local readings = require("formic.runtime.readings")
local session = require("formic.language.session")
local side_files = require("formic.formats.side_files")

---@class formic.DataFile
---@field path string
---@field digest string
---@field content? formic.Content Unless a later version has been read.
---@field sides? string The digests of the side files that have put it on the map.

local data_files = {
  ---@type formic.DataFile[] Each version read, in order.
  read = {},
}

local latest = {}

---@alias formic.Load { path: string, choice?: formic.Choice, key: string }

---@type formic.Load[]?
local noted

---A `together` layer runs on many threads, in no fixed order.
---@param what string
function data_files.check_place(what)
  if session.context and session.context.mode > C.FMI_MEASURE and not callers.is_free(session.context) then
    callers.forbid(what, "do it at the top of the file, in setup or in middleware")
  end
end

---@param path string
---@return string
local function bytes_of(path)
  local ok, bytes = pcall(contents.load, path)
  if not ok then
    readings.note(path, parse_cache.digest(path))
    error(bytes, 0)
  end
  return bytes
end

---@param path string
---@param choice? formic.Choice
---@param stamp? string From before the digest was taken.
---@param digest string
---@return string digest, fun(): formic.Content parse
local function open(path, choice, stamp, digest)
  local dispatch = require("formic.formats.dispatch")
  local read = dispatch.library_reader(path, choice)
  if not read then
    local bytes = bytes_of(path)
    return contents.digest(bytes), function()
      return dispatch.parse(path, bytes, choice)
    end
  end
  if not stamp then
    stamp, digest = parse_cache.stamp(path), parse_cache.digest(path)
  end
  return digest,
    function()
      local content = read()
      return parse_cache.stamp(path) == stamp and content or error(path .. " changed while it was read; try again", 0)
    end
end

---@type table<string, string> The digest of each side file that was a data file of its own.
local sides = {}

---A content that was given earlier never changes, so other side files make another of it.
---@param version formic.DataFile
---@param variant string
---@return formic.Content
local function name_and_place(version, variant)
  local path, content = version.path, assert(version.content)
  local found, texts, digests = side_files.of_own(path, content), {}, ""
  for i, side in ipairs(found) do
    disk.reading(side.path)
    texts[i] = contents.load(side.path)
    readings.raw(side.path, texts[i])
    local digest = contents.digest(texts[i])
    if sides[side.path] ~= digest then
      sides[side.path] = digest
      table.insert(data_files.read, { path = side.path, digest = digest })
    end
    digests = ("%s %s %s"):format(digests, side.ending, digest)
  end
  if version.sides ~= digests then
    content = version.sides and assert(parse_cache.find(path, version.digest, variant)) or content
    version.content, version.sides = content, "unfinished"
    for i, side in ipairs(found) do
      require("formic.formats.gis.world_file")(content --[[@as formic.Raster]], side, texts[i])
    end
    for _, part in ipairs({ content, content.nodes, content.edges }) do
      part.path = path
    end
    content.key, version.sides = content.key .. digests, digests
  end
  return content
end

---Gives what a file holds, or what it held when the past that is being repeated read it. It is parsed only if no
---state has that content, since every thread runs the top level and every reset runs the setup.
---@param path string Relative to the model.
---@param choice? formic.Choice
---@return formic.Content content, string path
function data_files.load(path, choice)
  data_files.check_place("reading a file")
  local asked = path
  path = session.beside_model(path)
  path = disk.reading(path)
  for _, side in ipairs(side_files.find(path)) do
    disk.reading(side.path)
  end
  local variant = parse_cache.variant(choice)
  local name = path .. variant
  local expected, known, parse = readings.expected(path), latest[name], nil
  local stamp = not expected and parse_cache.stamp(path) or nil
  local digest = expected or parse_cache.digest(path)
  local content = known and known.digest == digest and known.content or parse_cache.find(path, digest, variant)
  if not content then
    digest, parse = open(path, choice, stamp, digest)
    if expected and digest ~= expected then
      error(("%s has changed since the run first read it; reload the model"):format(path), 0)
    end
  end
  local new = readings.note(path, digest, nil, variant ~= "" and variant or nil)
  local version = known and known.digest == digest and known or { path = path, digest = digest }
  if version ~= known then
    table.insert(data_files.read, version) -- a sweep must hear of a change even if that broke the file
    version.content = content or parse_cache.publish(path, digest, variant, assert(parse)())
    latest[name] = version
    if known then
      known.content = nil
    end
  end
  if new then
    readings.keep(version.content)
  end
  content = name_and_place(version, variant)
  if content.transform then
    require("formic.runtime.raster_places").note(content --[[@as formic.Raster]])
  end
  if noted then
    table.insert(noted, { path = asked, choice = choice, key = content.key })
  end
  return content, path
end

---@param work function
---@param ... any
---@return formic.Load[] loads That it made.
---@return any result
function data_files.noting_loads(work, ...)
  local loads = {}
  noted = loads
  local result = work(...) -- after an error the list grows in vain, until the next call
  noted = nil
  return loads, result
end

---Stands for the work that made some loads. Either way the reads are numbered as if only that work had been done.
---@param loads formic.Load[]
---@return boolean unchanged If not, the caller must do the work again.
function data_files.load_again(loads)
  local count = readings.count[0]
  for _, old in ipairs(loads) do
    local ok, content = pcall(data_files.load, old.path, old.choice) -- a changed file may need another reader
    if not ok or content.key ~= old.key then
      readings.count[0] = count
      return false
    end
  end
  return true
end

---@param source any A path, or what `formats.read` gave, or some of its records.
---@return formic.Content? content, integer[]? rows As `shown.behind` has them.
function data_files.source(source)
  if type(source) == "string" then
    return (data_files.load(source))
  end
  return require("formic.formats.shown").behind(source)
end

---@param sheet formic.Sheet
---@return formic.Raster? grid If it is a matrix with headings.
local function as_matrix(sheet)
  return require("formic.formats.derived")(sheet, "matrix", function()
    local of_sheet = require("formic.formats.csv.matrix").of_sheet
    local grid = require("formic.formats.parsing").naming(sheet.path, of_sheet, sheet)
    if grid then
      grid.path, grid.key = sheet.path, sheet.key .. " as a grid"
    end
    return { grid = grid }
  end).grid
end

---@param source any A grid, or the path of one.
---@param what string
---@return formic.Raster
function data_files.raster(source, what)
  local content = type(source) == "string" and data_files.load(source)
    or require("formic.formats.raster").behind(source)
  if content and content.names and not content.shapes then
    content = as_matrix(content --[[@as formic.Sheet]]) or content
  end
  if not (content and content.values) then
    local sort = content and (content.shapes and "a vector file" or content.edges and "a network")
    local given = require("formic.base.wording").describe(source)
      .. (content and ", which is " .. (sort or "a table with a header") or "")
    require("formic.language.errors").fail("%s needs a grid or the path of one, got %s", what, given)
  end
  return content --[[@as formic.Raster]]
end

return data_files
